//! Each kernel against a plain loop, on every platform, at sizes around its vectors.

use fastrand::Rng;

use super::*;
use crate::generator::vector::Platform;
use crate::generator::vector::tests::{SIZES, ones_of};

fn random_values<T: NarrowValue>(rng: &mut Rng, len: usize, ceiling: usize) -> Vec<T> {
    (0..len).map(|_| T::truncated(rng.u64(..ceiling as u64))).collect()
}

fn split_values<T: NarrowValue>(small: &[T], large: &[T]) -> Vec<u64> {
    small.iter().zip(large.iter().rev()).map(|(&a, &b)| (a ^ b).into()).collect()
}

fn marks_without(values: &[u64]) -> Marks {
    let mut marks = [MISSING; _];
    values.iter().for_each(|&value| marks[value as usize] = 0);
    marks
}

fn check_splits<T: NarrowValue>(rng: &mut Rng, ceiling: usize) {
    for (platform, len) in
        Platform::all().into_iter().flat_map(|platform| SIZES.map(|len| (platform, len)))
    {
        let [small, large] = [(); 2].map(|()| random_values::<T>(rng, len, ceiling));
        let xors = split_values(&small, &large);
        let mut marks = marks_without(&[]);
        strike_each(platform, &small, &large, &mut marks);
        assert!(marks == marks_without(&xors), "{platform:?}, {len} splits below {ceiling}");
        let value = xors.last().map_or(0, |&last| last ^ rng.u64(..2));
        assert_eq!(
            find_split(platform, &small, &large, value as u16),
            xors.iter().position(|&xor| xor == value)
        );
    }
}

/// Screens three spans, with a tile and without, for a total that lags behind the largest.
fn check_screen<T: NarrowValue>(
    rng: &mut Rng,
    platform: Platform,
    ceiling: usize,
    layer_count: usize,
) {
    const MOST_LAG: usize = 70;
    let lag = rng.usize(..=MOST_LAG);
    let small = random_values::<T>(rng, 3 * SPAN_SPLITS, ceiling);
    let large = random_values::<T>(rng, 3 * SPAN_SPLITS + MOST_LAG, ceiling);
    let paired = &large[MOST_LAG - lag..][..3 * SPAN_SPLITS];
    let xors = split_values(&small, paired);
    let mut missing = vec![0; ceiling];
    (0..10 * layer_count).for_each(|_| missing[xors[rng.usize(..xors.len())] as usize] = MISSING);
    missing[ceiling - 1] = MISSING;
    let mut chosen = Targets::default();
    let coverage = chosen.choose(
        platform,
        &set_of(platform, &missing),
        0..ceiling,
        Quota { targets: usize::MAX, layers: layer_count },
    );
    let layers = chosen.layers;
    let is_target = |&value: &usize| missing[value] == MISSING && coverage.covers(value);
    let targets: Vec<_> = xors.iter().map(|&value| value as usize).filter(is_target).collect();

    let mut alone = marks_without(&[]);
    assert!(screen_pairs(platform, &small, paired, &layers, &mut alone));
    let mut tiled = marks_without(&[]);
    let mut tile = Tile::default();
    let mut spans = small
        .chunks(SPAN_SPLITS)
        .zip(large.windows(SPAN_SPLITS + MOST_LAG).rev().step_by(SPAN_SPLITS));
    assert!(tile.fill(platform, &mut spans, ceiling));
    assert!(tile.screen(
        platform,
        &[Screened { lag, layers: &layers, first_mark: 0 }],
        &mut tiled[..]
    ));

    assert!(tiled == alone, "{platform:?}, {layer_count} layers below {ceiling}");
    assert!(targets.iter().all(|&value| tiled[value] == 0), "a target is left");
    assert!(
        tiled.iter().zip(marks_without(&xors)).all(|(&got, least)| got >= least),
        "no split has that value"
    );
}

fn set_of(platform: Platform, marks: &[u8]) -> MissingSet {
    let (mut set, mut all) = (MissingSet::default(), marks_without(&[]));
    all[..marks.len()].copy_from_slice(marks);
    set.fill(marks.len());
    set.remove_struck(platform, &all, 0..marks.len());
    assert!(set.ascending(0).eq((0..marks.len()).filter(|&value| marks[value] == MISSING)));
    set
}

#[test]
fn the_screen_strikes_its_targets() {
    let mut rng = Rng::with_seed(8);
    for (platform, layers) in Platform::all()
        .into_iter()
        .flat_map(|platform| (1..7).map(move |layers| (platform, layers)))
    {
        [2, 256]
            .into_iter()
            .for_each(|ceiling| check_screen::<u8>(&mut rng, platform, ceiling, layers));
        (9..=16).for_each(|bits| check_screen::<u16>(&mut rng, platform, 1 << bits, layers));
    }
}

/// Twins, other twos and single totals, in two passes, on a full tile and then on a short one.
#[test]
fn totals_that_share_a_tile_strike_what_each_would_alone() {
    const MOST_LAG: usize = 140;
    const SPANS: usize = 19;
    let mut rng = Rng::with_seed(10);
    for (platform, ceiling) in Platform::all()
        .into_iter()
        .flat_map(|platform| [4096, 1 << 14, 1 << 15].map(|ceiling| (platform, ceiling)))
    {
        let small = random_values::<u16>(&mut rng, SPANS * SPAN_SPLITS, ceiling);
        let large = random_values::<u16>(&mut rng, SPANS * SPAN_SPLITS + MOST_LAG, ceiling);
        let lags = [3, 67, 9, 20, 76, 140];
        let totals: Vec<(usize, Vec<Layer>)> = (0..5 * lags.len())
            .map(|index| {
                let mut layer = |_| Layer(std::array::from_fn(|_| rng.u8(..16)));
                (lags[index % lags.len()], (0..=index / lags.len()).map(&mut layer).collect())
            })
            .skip(1)
            .collect();
        let screened: Vec<_> = (totals.iter().enumerate())
            .map(|(index, (lag, layers))| Screened {
                lag: *lag,
                layers,
                first_mark: index * ceiling,
            })
            .collect();
        let mut spans = small
            .chunks(SPAN_SPLITS)
            .zip(large.windows(SPAN_SPLITS + MOST_LAG).rev().step_by(SPAN_SPLITS));
        let (mut tile, mut marks) = (Tile::default(), vec![MISSING; totals.len() * ceiling]);
        while tile.fill(platform, &mut spans, ceiling) {
            tile.screen(platform, &screened, &mut marks);
        }
        for ((lag, layers), tiled) in totals.iter().zip(marks.chunks(ceiling)) {
            let mut alone = marks_without(&[]);
            let paired = &large[MOST_LAG - lag..][..small.len()];
            assert!(screen_pairs(platform, &small, paired, layers, &mut alone));
            assert!(tiled == &alone[..ceiling], "{platform:?}, lag {lag}, {} layers", layers.len());
        }
    }
}

#[test]
fn a_set_with_nothing_missing_has_no_targets() {
    for (platform, ceiling) in Platform::all()
        .into_iter()
        .flat_map(|platform| [1, 64, 1 << 16].map(|ceiling| (platform, ceiling)))
    {
        let (mut targets, set) = (Targets::default(), set_of(platform, &vec![0; ceiling]));
        for values in [0..0, 0..ceiling, ceiling..ceiling] {
            let coverage =
                targets.choose(platform, &set, values.clone(), Quota { targets: 5, layers: 2 });
            assert_eq!((targets.layers.len(), coverage.end), (0, values.end));
        }
    }
}

#[test]
fn the_lowest_missing_values_of_each_column_are_the_targets() {
    let mut rng = Rng::with_seed(9);
    let mut targets = Targets::default();
    for (platform, bits) in
        Platform::all().into_iter().flat_map(|platform| (6..=16).map(move |bits| (platform, bits)))
    {
        for _ in 0..20 {
            let end = if rng.bool() { 1 << bits } else { rng.usize(1..=1 << bits) };
            let start = rng.usize(..end);
            let mut marks = vec![0; 1 << bits];
            (0..rng.usize(..300)).for_each(|_| marks[rng.usize(start..1 << bits)] = MISSING);
            marks[(1 << bits) - 1] = if rng.bool() { MISSING } else { 0 };
            let quota = Quota { targets: rng.usize(1..300), layers: rng.usize(1..8) };
            let coverage = targets.choose(platform, &set_of(platform, &marks), start..end, quota);

            let columns = ScreenColumns::on(platform);
            let mut heights = vec![0; columns.count()];
            for (rank, value) in
                (0..marks.len()).filter(|&value| marks[value] == MISSING).enumerate()
            {
                let column = columns.column_of(value as u16);
                let has_room =
                    value < end && rank < quota.targets && heights[column] < quota.layers;
                assert_eq!(coverage.covers(value), has_room, "{platform:?}, value {value}");
                if has_room {
                    assert_eq!(
                        targets.layers[heights[column]].0[column],
                        columns.row_of(value as u16)
                    );
                    heights[column] += 1;
                }
            }
            assert_eq!(Some(targets.layers.len()), heights.into_iter().max());
        }
    }
}

/// Its layer looks like an empty one.
#[test]
fn the_largest_value_alone_is_a_target() {
    let mut marks = vec![0; 1 << 16];
    marks[usize::from(u16::MAX)] = MISSING;
    for platform in Platform::all() {
        let mut targets = Targets::default();
        let coverage = targets.choose(
            platform,
            &set_of(platform, &marks),
            0..marks.len(),
            Quota { targets: 5, layers: 1 },
        );
        assert!(coverage.covers(u16::MAX.into()));
        let mut struck = marks_without(&[]);
        screen_pairs(
            platform,
            &[0x0ff0_u16; SPAN_SPLITS],
            &[0xf00f; SPAN_SPLITS],
            &targets.layers,
            &mut struck,
        );
        assert_ne!(struck[usize::from(u16::MAX)], MISSING, "{platform:?}");
    }
}

#[test]
fn splits_strike_their_values() {
    let mut rng = Rng::with_seed(3);
    check_splits::<u8>(&mut rng, 256);
    (8..=16).for_each(|bits| check_splits::<u16>(&mut rng, 1 << bits));
}

#[test]
fn probes_clear_the_lanes_that_they_hit() {
    let mut rng = Rng::with_seed(5);
    for (platform, count) in
        Platform::all().into_iter().flat_map(|platform| SIZES.map(|count| (platform, count)))
    {
        let heaps = PROBE_BATCH_HEAPS * [1, 4][rng.usize(..2)];
        let view_words = (PROBE_BATCH_HEAPS + heaps) / 64;
        let plane: Vec<u64> = (0..=view_words)
            .map(|_| u64::from(rng.usize(..=count / 32) == 0) << rng.u8(..64))
            .collect();
        let shifts = [(); 2].map(|()| 1 << rng.u8(..64) | 1 << rng.u8(..8) | u64::from(rng.bool()));
        let mut views = Stacked { words: &mut vec![0; 2 * view_words], plane_words: view_words };
        (0..2).for_each(|view| make_view(platform, &plane, shifts[view], views.plane(view)));

        let probe = |_| Probe { rare: rng.u16(..2), view: rng.u16(..2), start: rng.u16(..=256) };
        let probes: Vec<_> = (0..count).map(probe).collect();
        let mut open = Stacked { words: &mut vec![u64::MAX; heaps / 32], plane_words: heaps / 64 };
        clear_hits(platform, &probes, &views, &mut open);
        for rare in 0..2 {
            let mut is_open = vec![true; heaps];
            for probe in probes.iter().filter(|probe| probe.rare == rare) {
                for shift in (0..64).filter(|shift| shifts[probe.view as usize] >> shift & 1 == 1) {
                    for (bit, is_open) in
                        (64 + 8 * probe.start as usize - shift..).zip(&mut is_open)
                    {
                        *is_open &= plane[bit / 64] >> (bit % 64) & 1 == 0;
                    }
                }
            }
            let expected: Vec<usize> = (0..heaps).filter(|&heap| is_open[heap]).collect();
            assert_eq!(
                ones_of(platform, open.plane(rare.into())),
                expected,
                "{platform:?}, {count}"
            );
        }
    }
}

fn check_matches<P: Packed>(rng: &mut Rng, ceiling: u64) {
    for platform in Platform::all() {
        // The highest numbers are next to the absent one, and xors of them can equal it.
        let mut random = |_| P::truncated(rng.u64(..ceiling).wrapping_sub(ceiling / 2));
        let mut window: Vec<P> = (0..P::WINDOW_PARTS).map(&mut random).collect();
        let mut large: Vec<P> = (0..2 * P::WINDOW_PARTS).map(random).collect();
        window.iter_mut().step_by(3).for_each(|value| *value = P::ABSENT);
        large.iter_mut().step_by(5).for_each(|value| *value = P::ABSENT);
        for value in (0..ceiling).map(|value| P::truncated(value.wrapping_sub(ceiling / 2))) {
            let is_match = |(&a, &b): (&P, &P)| a != P::ABSENT && b != P::ABSENT && a ^ b == value;
            let mut indices: Vec<u32> = (0..P::WINDOW_PARTS as u32).step_by(7).collect();
            let mut expected = indices.clone();
            expected.retain(|&index| !window.iter().zip(&large[index as usize..]).any(is_match));
            keep_unmatched(platform, &window, &large, value, &mut indices);
            assert_eq!(indices, expected, "{platform:?}");
        }
    }
}

#[test]
fn only_the_heaps_without_a_match_are_kept() {
    check_matches::<u8>(&mut Rng::with_seed(6), 256);
    check_matches::<u16>(&mut Rng::with_seed(7), 512);
}
