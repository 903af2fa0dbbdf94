//! Each kernel against a plain loop, on every platform, at sizes around its vectors.

use fastrand::Rng;

use super::*;
use crate::base::values::Values;

const SIZES: [usize; 12] = [0, 1, 15, 16, 17, 63, 64, 65, 127, 128, 129, 700];

fn random_taps(rng: &mut Rng, count: usize, offsets: std::ops::Range<usize>, xors: u8) -> Vec<Tap> {
    let mut taps: Vec<_> =
        (0..count).map(|_| Tap { offset: rng.usize(offsets.clone()), xor: rng.u8(..=xors) }).collect();
    taps.sort_unstable();
    taps
}

#[test]
fn gather_marks_what_the_taps_give() {
    let mut rng = Rng::with_seed(1);
    for (pairs, count) in (1..16).flat_map(|pairs| SIZES.map(|count| (pairs, count))) {
        let source: Vec<u8> =
            (0..800).map(|_| if rng.u8(..8) == 0 { ABSENT } else { rng.u8(..=(20 * pairs).min(255) as u8) }).collect();
        let (xors, longest) = ([0, 0, 255][rng.usize(..3)], [800, 1200][rng.usize(..2)]);
        let taps = Taps::new(random_taps(&mut rng, count, 320..longest, xors), pairs);
        let mut expected = vec![Plane::EMPTY; 10 * pairs];
        for (heap, tap) in (0..320).flat_map(|heap| taps.list().iter().map(move |tap| (heap, tap))) {
            let value = (800usize + heap).checked_sub(tap.offset).map(|at| source[at]).filter(|&value| value != ABSENT);
            if let Some(option) = value.map(|value| usize::from(value ^ tap.xor)).filter(|&option| option < 16 * pairs)
            {
                expected[heap / GROUP * 2 * pairs + option / 8].0[heap % GROUP] |= 1 << (option % 8);
            }
        }
        for platform in Platform::all() {
            let mut planes = vec![Plane([7; GROUP]); 10 * pairs];
            gather(platform, &taps, &source, 800, &mut planes);
            for (plane, expected) in planes.iter_mut().zip(&expected).skip(1).step_by(2).filter(|_| pairs == 1) {
                // The highest tracked value may be marked too often.
                plane.0.iter_mut().zip(expected.0).for_each(|(byte, expected)| *byte &= 0x7f | expected);
            }
            assert_eq!(planes, expected, "{platform:?}, {pairs} pairs, {count} taps");
        }
    }
}

#[test]
fn chain_takes_the_mex_of_the_taps() {
    let mut rng = Rng::with_seed(2);
    for round in 0..900 {
        let (pairs, xors) = ([1, 1, 2, 2, 3, 4, 5, 9, 15][round % 9], [0, 1, 15, 31, 127][round % 5]);
        let most = [12, 30, 100, 150][round % 4];
        let (near_count, middle_count) = (rng.usize(..most.min(100)), SIZES[rng.usize(..12)].min(most));
        let near = random_taps(&mut rng, near_count, 1..GROUP, xors);
        let middle = Taps::new(random_taps(&mut rng, middle_count, GROUP..200, xors), pairs);
        let exact = |values: &[u8], at: usize| {
            let is_option =
                |value| near.iter().chain(middle.list()).any(|tap| values[at - tap.offset] ^ tap.xor == value);
            (0..=u8::MAX).find(|&value| !is_option(value)).unwrap()
        };
        let mut expected: Vec<u8> = (0..200).map(|_| rng.u8(..=xors)).collect();
        (200..200 + 5 * GROUP).for_each(|at| expected.push(exact(&expected, at)));
        for (platform, high_share) in
            Platform::all().into_iter().flat_map(|platform| [(platform, 0.0), (platform, 1.0)])
        {
            let mut values = expected.clone();
            values[200..].fill(0);
            chain(platform, &NearTaps::new(near.clone(), pairs, high_share), &middle, &[], &mut values, 200, &exact);
            assert_eq!(values, expected, "{platform:?}, round {round}");
        }
    }
}

fn random_values<T: Lane>(rng: &mut Rng, len: usize, ceiling: usize) -> Vec<T> {
    (0..len).map(|_| T::truncated(rng.u64(..ceiling as u64))).collect()
}

fn split_values<T: Lane>(small: &[T], large: &[T]) -> Vec<u64> {
    small.iter().zip(large.iter().rev()).map(|(&a, &b)| (a ^ b).into()).collect()
}

fn marks_without(values: &[u64]) -> Marks {
    let mut marks = [MISSING; _];
    values.iter().for_each(|&value| marks[value as usize] = 0);
    marks
}

fn check_splits<T: Lane>(rng: &mut Rng, ceiling: usize) {
    for (platform, len) in Platform::all().into_iter().flat_map(|platform| SIZES.map(|len| (platform, len))) {
        let [small, large] = [(); 2].map(|()| random_values::<T>(rng, len, ceiling));
        let xors = split_values(&small, &large);
        let mut marks = marks_without(&[]);
        strike_each(platform, &small, &large, &mut marks);
        assert!(marks == marks_without(&xors), "{platform:?}, {len} splits below {ceiling}");
        let value = xors.last().map_or(0, |&last| last ^ rng.u64(..2));
        assert_eq!(find_split(platform, &small, &large, value as u16), xors.iter().position(|&xor| xor == value));
    }
}

/// Screens three chunks, with a tile and without, for a total that lags behind the largest.
fn check_screen<T: Lane>(rng: &mut Rng, platform: Platform, ceiling: usize, layer_count: usize) {
    const MOST_LAG: usize = 70;
    let lag = rng.usize(..=MOST_LAG);
    let small = random_values::<T>(rng, 3 * CHUNK, ceiling);
    let large = random_values::<T>(rng, 3 * CHUNK + MOST_LAG, ceiling);
    let paired = &large[MOST_LAG - lag..][..3 * CHUNK];
    let xors = split_values(&small, paired);
    let mut missing = vec![0; ceiling.next_multiple_of(MARKS_A_WORD)];
    (0..10 * layer_count).for_each(|_| missing[xors[rng.usize(..xors.len())] as usize] = MISSING);
    missing[ceiling - 1] = MISSING;
    let mut chosen = Targets::default();
    let coverage = chosen.choose(platform, &missing, 0..ceiling, Quota { targets: usize::MAX, layers: layer_count });
    let layers = chosen.layers;
    let is_target = |&value: &usize| missing[value] == MISSING && coverage.covers(value);
    let targets: Vec<_> = xors.iter().map(|&value| value as usize).filter(is_target).collect();

    let mut alone = marks_without(&[]);
    assert!(screen_pairs(platform, &small, paired, &layers, &mut alone));
    let mut tiled = marks_without(&[]);
    let mut tile = Tile::default();
    let mut chunks = small.chunks(CHUNK).zip(large.windows(CHUNK + MOST_LAG).rev().step_by(CHUNK));
    assert!(tile.fill(platform, &mut chunks, ceiling));
    assert!(tile.screen(platform, &[Screened { lag, layers: &layers, first_mark: 0 }], &mut tiled[..]));

    assert!(tiled == alone, "{platform:?}, {layer_count} layers below {ceiling}");
    assert!(targets.iter().all(|&value| tiled[value] == 0), "a target is left");
    assert!(tiled.iter().zip(marks_without(&xors)).all(|(&got, least)| got >= least), "no split has that value");
}

#[test]
fn the_screen_strikes_its_targets() {
    let mut rng = Rng::with_seed(8);
    for (platform, layers) in
        Platform::all().into_iter().flat_map(|platform| (1..7).map(move |layers| (platform, layers)))
    {
        [2, 256].into_iter().for_each(|ceiling| check_screen::<u8>(&mut rng, platform, ceiling, layers));
        (9..=16).for_each(|bits| check_screen::<u16>(&mut rng, platform, 1 << bits, layers));
    }
}

#[test]
fn the_lowest_missing_values_of_each_column_are_the_targets() {
    let mut rng = Rng::with_seed(9);
    let mut targets = Targets::default();
    for (platform, bits) in Platform::all().into_iter().flat_map(|platform| (6..=16).map(move |bits| (platform, bits)))
    {
        for _ in 0..20 {
            let end = if rng.bool() { 1 << bits } else { rng.usize(1..=1 << bits) };
            let start = rng.usize(..end);
            let mut marks = vec![0; 1 << bits];
            (0..rng.usize(..300)).for_each(|_| marks[rng.usize(start..1 << bits)] = MISSING);
            marks[(1 << bits) - 1] = if rng.bool() { MISSING } else { 0 };
            let quota = Quota { targets: rng.usize(1..300), layers: rng.usize(1..8) };
            let coverage = targets.choose(platform, &marks, start..end, quota);

            let columns = Columns::on(platform);
            let mut heights = vec![0; columns.count()];
            for (rank, value) in (0..marks.len()).filter(|&value| marks[value] == MISSING).enumerate() {
                let column = columns.column_of(value as u16);
                let has_room = value < end && rank < quota.targets && heights[column] < quota.layers;
                assert_eq!(coverage.covers(value), has_room, "{platform:?}, value {value}");
                if has_room {
                    assert_eq!(targets.layers[heights[column]].0[column], Layer::of(columns, &[value as u16]).0[0]);
                    heights[column] += 1;
                }
            }
            assert!(targets.layers.len() <= quota.layers.min(heights.iter().max().unwrap() + 1));
        }
    }
}

/// No key stands for it, so no other value's layer may be there to look for it.
#[test]
fn the_largest_value_alone_is_a_target() {
    let mut marks = vec![0; 1 << 16];
    marks[usize::from(u16::MAX)] = MISSING;
    for platform in Platform::all() {
        let mut targets = Targets::default();
        let coverage = targets.choose(platform, &marks, 0..marks.len(), Quota { targets: 5, layers: 1 });
        assert!(coverage.covers(u16::MAX.into()));
        let mut struck = marks_without(&[]);
        screen_pairs(platform, &[0x0ff0_u16; CHUNK], &[0xf00f; CHUNK], &targets.layers, &mut struck);
        assert_ne!(struck[usize::from(u16::MAX)], MISSING, "{platform:?}");
    }
}

#[test]
fn splits_strike_their_values() {
    let mut rng = Rng::with_seed(3);
    check_splits::<u8>(&mut rng, 256);
    (8..=16).for_each(|bits| check_splits::<u16>(&mut rng, 1 << bits));
}

/// `values` at one byte each, or at two.
fn at_width(values: &[u64], width: usize) -> Values {
    let mut stored: Values = values.iter().copied().collect();
    stored.widen(width);
    stored
}

fn ones_of(platform: Platform, plane: &[u64]) -> Vec<usize> {
    let mut places = Vec::new();
    list_ones(platform, plane, &mut places);
    places.into_iter().map(|place| place as usize).collect()
}

#[test]
fn bit_slices_give_the_planes_of_values() {
    const LEN: usize = 5120;
    let mut rng = Rng::with_seed(4);
    for (platform, bits) in Platform::all().into_iter().flat_map(|platform| [3, 5, 8, 10].map(|bits| (platform, bits)))
    {
        let values: Vec<u64> = (0..LEN).map(|_| rng.u64(..1 << bits)).collect();
        let heaps_where = |test: &dyn Fn(u64) -> bool| (0..LEN).filter(|&heap| test(values[heap])).collect::<Vec<_>>();
        let mut slices = BitSlices::default();
        slices.fill(platform, at_width(&values, if bits > 8 { 2 } else { rng.usize(1..=2) }).as_slice(), bits);
        let mut planes = vec![0; (LEN / 64) << bits];
        slices.equal_to(platform, 0, &mut planes, LEN / 64);
        for (value, plane) in (0..).zip(planes.chunks_exact_mut(LEN / 64)) {
            assert_eq!(ones_of(platform, plane), heaps_where(&|other| other == value), "{platform:?}, {value}");
            slices.above(platform, value as usize, plane);
            assert_eq!(ones_of(platform, plane), heaps_where(&|other| other > value), "{platform:?}, {value}");
        }
    }
}

#[test]
fn probes_clear_the_lanes_that_they_hit() {
    let mut rng = Rng::with_seed(5);
    for (platform, count) in Platform::all().into_iter().flat_map(|platform| SIZES.map(|count| (platform, count))) {
        let planes: Vec<u8> = (0..4000).map(|_| u8::from(rng.usize(..=count / 2) == 0) << rng.u8(..8)).collect();
        let shifts = 1 << rng.u8(..64) | 1 << rng.u8(..8) | u64::from(rng.bool());
        let group = ProbeGroup { shifts, starts: (0..count).map(|_| rng.u32(8..3000)).collect() };
        let is_set = |bit: usize| planes[bit / 8] >> (bit % 8) & 1 == 1;
        let is_hit = |heap: usize| {
            let mut shifts = (0..64).filter(|shift| shifts >> shift & 1 == 1);
            shifts.any(|shift| group.starts.iter().any(|&start| is_set(8 * start as usize + heap - shift)))
        };
        let mut open = vec![u64::MAX; 2 * LANES / 64];
        clear_hits(platform, &mut open, &planes, &group, &mut Vec::new());
        let expected: Vec<usize> = (0..2 * LANES).filter(|&heap| !is_hit(heap)).collect();
        assert_eq!(ones_of(platform, &open), expected, "{platform:?}, {count} probes");
    }
}

fn check_matches<P: Packed>(rng: &mut Rng, ceiling: u64) {
    for (platform, len) in Platform::all().into_iter().flat_map(|platform| SIZES.map(|len| (platform, 3 * len))) {
        let [a, b] = [(); 2].map(|()| (0..len).map(|_| P::truncated(rng.u64(..ceiling))).collect::<Vec<_>>());
        for value in (0..ceiling).map(P::truncated) {
            let expected = a.iter().zip(&b).rposition(|(&a, &b)| a ^ b == value);
            assert_eq!(last_match(platform, &a, &b, value), expected, "{platform:?}, {len} places");
        }
    }
}

#[test]
fn the_last_match_is_found() {
    check_matches::<u8>(&mut Rng::with_seed(6), 256);
    check_matches::<u16>(&mut Rng::with_seed(7), 1024);
}

#[test]
fn pages_mark_what_the_taps_give() {
    const PAGES: usize = 20;
    const STRIDE: usize = 1024;
    let mut rng = Rng::with_seed(8);
    for (platform, count) in Platform::all().into_iter().flat_map(|platform| SIZES.map(|count| (platform, count))) {
        let values: Vec<u16> = (0..STRIDE).map(|_| if rng.u8(..8) == 0 { u16::MAX } else { rng.u16(..340) }).collect();
        let mut arrays = vec![0; PAGES * STRIDE];
        spread_pages(platform, &values, &mut arrays, STRIDE);
        // The page that a tap reads, where it starts there, and its xor.
        let taps: Vec<_> =
            (0..count).map(|_| (rng.usize(..PAGES), rng.usize(..=STRIDE - 2 * RUN), rng.u8(..16))).collect();
        let mut expected = [[0; 2 * RUN]; 2];
        for (heap, &(page, start, xor)) in (0..2 * RUN).flat_map(|heap| taps.iter().map(move |tap| (heap, tap))) {
            if usize::from(values[start + heap]) / PAGE == page {
                let option = (values[start + heap] as u8 % 16) ^ xor;
                expected[usize::from(option / 8)][heap] |= 1 << (option % 8);
            }
        }
        let taps = PageTaps::new(taps.iter().map(|&(page, start, xor)| ((page * STRIDE + start) as u32, xor)));
        let mut planes = [[0; 2 * RUN]; 2];
        mark_page(platform, &taps, &arrays, planes.each_mut().map(|plane| &mut plane[..]));
        assert_eq!(planes, expected, "{platform:?}, {count} taps");
    }
}

#[test]
fn tries_take_the_least_value_that_no_tap_gives() {
    const PLANES: usize = 5;
    const UNTRACKED: u16 = 77;
    let mut rng = Rng::with_seed(9);
    for (platform, count) in Platform::all().into_iter().flat_map(|platform| SIZES.map(|count| (platform, count))) {
        let taps: Vec<(usize, u16)> = (0..count / 4).map(|_| (rng.usize(1..200), rng.u16(..64))).collect();
        let marks: Vec<u8> = (0..PLANES * 2 * RUN).map(|_| rng.u8(..) | rng.u8(..)).collect();
        let echoes = [0, rng.usize(..=RUN)];
        let mut expected: Vec<u16> = (0..256).map(|_| if rng.bool() { u16::MAX } else { rng.u16(..64) }).collect();
        for lane in 0..RUN {
            let is_marked = |value: u16| {
                let byte = |echo: &usize| marks[usize::from(value / 8) * 2 * RUN + RUN + lane - echo];
                echoes.iter().any(|echo| byte(echo) >> (value % 8) & 1 == 1)
            };
            let is_near = |value: u16| taps.iter().any(|&(offset, xor)| expected[256 + lane - offset] ^ xor == value);
            expected
                .push((0..8 * PLANES as u16).find(|&value| !is_marked(value) && !is_near(value)).unwrap_or(UNTRACKED));
        }
        let mut free = FreeValues::default();
        free.fill(platform, &marks, 2 * RUN, &echoes);
        let mut values = [&expected[..256], &[0; RUN]].concat();
        try_free_values(platform, &TapStretches::new(taps), &free, &mut values, &|_| UNTRACKED);
        assert_eq!(values, expected, "{platform:?}, {count} taps");
    }
}

#[test]
fn products_add_what_the_moves_give() {
    let mut rng = Rng::with_seed(9);
    for (slices, rows, count) in [(8, 1, 0), (8, 2, 1), (8, 15, 9), (9, 31, 17), (10, 33, 8), (11, 127, 70)] {
        let values: Vec<u16> = (0..5 * LINE).map(|_| rng.u16(..1 << slices)).collect();
        let moves: Vec<u32> = (0..count).map(|_| rng.u32(1..=2 * LINE as u32)).collect();
        let tracked = rows * COLUMNS;
        let mut before = vec![Line::default(); 2 * tracked];
        before.iter_mut().for_each(|line| line.0[rng.usize(..8)] = 1 << rng.u32(..64));
        let mut expected = before.clone();
        for (heap, &taken) in (0..2 * LINE).flat_map(|heap| moves.iter().map(move |taken| (heap, taken))) {
            let option = usize::from(values[2 * LINE + heap - taken as usize]);
            if option < tracked {
                expected[heap / LINE * tracked + option].0[heap % LINE / 64] |= 1 << (heap % 64);
            }
        }
        for platform in Platform::all() {
            let mut words = vec![0; slices * values.len() / 64];
            write_slices(platform, crate::base::values::Slice::U16(&values), &mut words, values.len() / 64);
            let mut options = before.clone();
            add_options(platform, Sliced { words: &words, slices }, 2 * LINE, &moves, rows, &mut options);
            assert!(options == expected, "{platform:?}, {rows} rows, {count} moves");

            let mut planes = vec![[0; RUN]; tracked / 8];
            options_as_bytes(platform, &options[..tracked], 1, &mut planes);
            for (value, heap) in (0..tracked).flat_map(|value| (RUN..2 * RUN).map(move |heap| (value, heap))) {
                let in_bytes = planes[value / 8][heap - RUN] >> (value % 8) & 1;
                assert_eq!(u64::from(in_bytes), options[value].0[heap / 64] >> (heap % 64) & 1, "{platform:?}");
            }
        }
    }
}
