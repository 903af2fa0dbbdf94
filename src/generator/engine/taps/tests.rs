//! Each kernel against a plain loop, on every platform, at sizes around its vectors.

use fastrand::Rng;

use super::*;
use crate::generator::vector::Platform;
use crate::generator::vector::tests::SIZES;

fn random_taps(rng: &mut Rng, count: usize, offsets: std::ops::Range<usize>, xors: u8) -> Vec<Tap> {
    let mut taps: Vec<_> = (0..count)
        .map(|_| Tap { offset: rng.usize(offsets.clone()), xor: rng.u8(..=xors) })
        .collect();
    taps.sort_unstable();
    taps
}

#[test]
fn gather_marks_what_the_taps_give() {
    let mut rng = Rng::with_seed(1);
    for (pairs, count) in (1..16).flat_map(|pairs| SIZES.map(|count| (pairs, count))) {
        let source: Vec<u8> = (0..800)
            .map(|_| if rng.u8(..8) == 0 { ABSENT } else { rng.u8(..=(20 * pairs).min(255) as u8) })
            .collect();
        let (xors, longest) = ([0, 0, 255][rng.usize(..3)], [800, 1200][rng.usize(..2)]);
        let taps = Taps::new(random_taps(&mut rng, count, 320..longest, xors), pairs);
        let mut expected = vec![Plane([4; BYTE_BATCH_HEAPS]); 10 * pairs];
        for (heap, tap) in (0..320).flat_map(|heap| taps.list().iter().map(move |tap| (heap, tap)))
        {
            let value = (800usize + heap)
                .checked_sub(tap.offset)
                .map(|at| source[at])
                .filter(|&value| value != ABSENT);
            if let Some(option) = value
                .map(|value| usize::from(value ^ tap.xor))
                .filter(|&option| option < 16 * pairs)
            {
                expected[heap / BYTE_BATCH_HEAPS * 2 * pairs + option / 8].0
                    [heap % BYTE_BATCH_HEAPS] |= 1 << (option % 8);
            }
        }
        for platform in Platform::all() {
            let mut planes = vec![Plane([4; BYTE_BATCH_HEAPS]); 10 * pairs];
            gather(platform, &taps, &source, 800, &mut planes);
            for (plane, expected) in
                planes.iter_mut().zip(&expected).skip(1).step_by(2).filter(|_| pairs == 1)
            {
                // The highest tracked value may be marked too often.
                plane
                    .0
                    .iter_mut()
                    .zip(expected.0)
                    .for_each(|(byte, expected)| *byte &= 0x7f | expected);
            }
            assert_eq!(planes, expected, "{platform:?}, {pairs} pairs, {count} taps");
        }
    }
}

#[test]
fn chain_takes_the_mex_of_the_taps() {
    let mut rng = Rng::with_seed(2);
    for round in 0..900 {
        let (pairs, xors) =
            ([1, 1, 2, 2, 3, 4, 5, 9, 15][round % 9], [0, 1, 15, 31, 127][round % 5]);
        let most = [12, 30, 100, 150][round % 4];
        let (near_count, middle_count) =
            (rng.usize(..most.min(100)), SIZES[rng.usize(..12)].min(most));
        let near = random_taps(&mut rng, near_count, 1..BYTE_BATCH_HEAPS, xors);
        let middle =
            Taps::new(random_taps(&mut rng, middle_count, BYTE_BATCH_HEAPS..200, xors), pairs);
        let exact = |values: &[u8], at: usize| {
            let is_option = |value| {
                near.iter()
                    .chain(middle.list())
                    .any(|tap| values[at - tap.offset] ^ tap.xor == value)
            };
            (0..=u8::MAX).find(|&value| !is_option(value)).unwrap()
        };
        let mut expected: Vec<u8> = (0..200).map(|_| rng.u8(..=xors)).collect();
        (200..200 + 5 * BYTE_BATCH_HEAPS).for_each(|at| expected.push(exact(&expected, at)));
        for (platform, high_share) in
            Platform::all().into_iter().flat_map(|platform| [(platform, 0.0), (platform, 1.0)])
        {
            let mut values = expected.clone();
            values[200..].fill(0);
            chain(
                platform,
                &NearTaps::new(near.clone(), pairs, high_share),
                &middle,
                &[],
                &mut values,
                200,
                &exact,
            );
            assert_eq!(values, expected, "{platform:?}, round {round}");
        }
    }
}

#[test]
fn taps_in_twos_give_the_chain_the_same_values() {
    let mut rng = Rng::with_seed(10);
    let cases = [(1, 1), (2, 2), (4, 2), (1, 3), (2, 4), (4, 4)];
    for (platform, (echo, pairs)) in
        Platform::all().into_iter().flat_map(|platform| cases.map(|case| (platform, case)))
    {
        // Enough taps for the mex to reach the highest planes.
        let (count, largest) = (30 * pairs, if pairs > 2 { 63 } else { 31 });
        let mut middle = random_taps(&mut rng, count, BYTE_BATCH_HEAPS..200, largest);
        let echoed = middle[5..].iter().map(|&tap| Tap { offset: tap.offset + echo, ..tap });
        middle.extend(echoed.collect::<Vec<_>>());
        middle.sort_unstable();
        middle.dedup();
        let mut near =
            NearTaps::new(random_taps(&mut rng, 5, 1..BYTE_BATCH_HEAPS, largest), pairs, 0.0);
        let past: Vec<u8> = (0..300 + 20 * BYTE_BATCH_HEAPS).map(|_| rng.u8(..=largest)).collect();
        let values_with = |near: &NearTaps, middle: &[Tap]| {
            let (mut values, middle) = (past.clone(), Taps::new(middle.to_vec(), pairs));
            chain(platform, near, &middle, &[], &mut values, 300, &|_, _| 40);
            values
        };
        let expected = values_with(&near, &middle);
        near.take_echoes(&mut middle);
        assert!(middle.len() < 15);
        assert_eq!(values_with(&near, &middle), expected, "{platform:?}, echo {echo}");
    }
}

#[test]
fn pages_mark_what_the_taps_give() {
    const PAGES: usize = 10;
    const STRIDE: usize = 1024;
    let mut rng = Rng::with_seed(8);
    for (platform, count) in
        Platform::all().into_iter().flat_map(|platform| SIZES.map(|count| (platform, count)))
    {
        let values: Vec<u16> =
            (0..STRIDE).map(|_| if rng.u8(..8) == 0 { u16::MAX } else { rng.u16(..340) }).collect();
        let mut arrays = vec![0; PAGES * STRIDE];
        spread_pages(platform, &values, &mut arrays, STRIDE);
        // The page that a tap reads, where it starts there, and its xor.
        let taps: Vec<_> = (0..count)
            .map(|_| {
                (rng.usize(..PAGES), rng.usize(..=STRIDE - 2 * PAGE_BATCH_HEAPS), rng.u8(..32))
            })
            .collect();
        let mut expected = [[0; 2 * PAGE_BATCH_HEAPS]; 4];
        for (heap, &(page, start, xor)) in
            (0..2 * PAGE_BATCH_HEAPS).flat_map(|heap| taps.iter().map(move |tap| (heap, tap)))
        {
            if usize::from(values[start + heap]) / PAGE_VALUES == page {
                let option = (values[start + heap] as u8 % 32) ^ xor;
                expected[usize::from(option / 8)][heap] |= 1 << (option % 8);
            }
        }
        let taps = PageTaps::new(
            taps.iter().map(|&(page, start, xor)| ((page * STRIDE + start) as u32, xor)),
        );
        for marked in [2, 4] {
            let mut planes = vec![[0; 2 * PAGE_BATCH_HEAPS]; marked];
            let heaps = planes[0].len();
            mark_page(platform, &taps, &arrays, planes.as_flattened_mut(), heaps, heaps);
            assert_eq!(planes, expected[..marked], "{platform:?}, {count} taps");
        }
    }
}

#[test]
fn tries_take_the_least_value_that_no_tap_gives() {
    const PLANES: usize = 5;
    const UNTRACKED: u16 = 77;
    let mut rng = Rng::with_seed(9);
    for (platform, count) in
        Platform::all().into_iter().flat_map(|platform| SIZES.map(|count| (platform, count)))
    {
        let taps: Vec<(usize, u16)> =
            (0..count / 4).map(|_| (rng.usize(1..200), rng.u16(..64))).collect();
        let marks: Vec<u8> =
            (0..PLANES * 2 * PAGE_BATCH_HEAPS).map(|_| rng.u8(..) | rng.u8(..)).collect();
        let echoes = [0, rng.usize(..=PAGE_BATCH_HEAPS)];
        let mut expected: Vec<u16> =
            (0..256).map(|_| if rng.bool() { u16::MAX } else { rng.u16(..64) }).collect();
        for lane in 0..PAGE_BATCH_HEAPS {
            let is_marked = |value: u16| {
                let byte = |echo: &usize| {
                    marks[usize::from(value / 8) * 2 * PAGE_BATCH_HEAPS + PAGE_BATCH_HEAPS + lane
                        - echo]
                };
                echoes.iter().any(|echo| byte(echo) >> (value % 8) & 1 == 1)
            };
            let is_near = |value: u16| {
                taps.iter().any(|&(offset, xor)| expected[256 + lane - offset] ^ xor == value)
            };
            expected.push(
                (0..8 * PLANES as u16)
                    .find(|&value| !is_marked(value) && !is_near(value))
                    .unwrap_or(UNTRACKED),
            );
        }
        let mut free = FreeValues::default();
        free.fill(platform, &marks, 2 * PAGE_BATCH_HEAPS, &echoes);
        let mut values = [&expected[..256], &[0; PAGE_BATCH_HEAPS]].concat();
        try_free_values(platform, &TapVectors::new(taps), &free, &mut values, &|_| UNTRACKED);
        assert_eq!(values, expected, "{platform:?}, {count} taps");
    }
}
