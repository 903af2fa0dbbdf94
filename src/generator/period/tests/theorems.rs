//! The short theorems of `docs/proofs.md`. Each must prove what its statement allows, and not a
//! heap sooner.

use fastrand::Rng;

use super::{final_patterns, observe_by_brute_force, pattern, random_pattern};
use crate::base::values::Slice;
use crate::generator::engine::tests::{by_definition, game};
use crate::generator::period::{Proof, SingleRange, all_but, guy_smith, subtraction};

/// Whether G(n + `period`) = G(n) can be seen in `values` for all these heaps.
fn repeats(values: &[u64], mut heaps: std::ops::Range<u64>, period: u64) -> bool {
    heaps.all(|heap| {
        values.get((heap + period) as usize).is_some_and(|&later| later == values[heap as usize])
    })
}

#[test]
fn guy_and_smith_need_exactly_their_heaps() {
    let mut rng = Rng::with_seed(1);
    for len in (0..30).cycle().take(450) {
        let values = random_pattern(&mut rng, 0, len);
        let parts = rng.u64(2..4);
        let longest_move = rng.u64(..5);
        let expected = final_patterns(&values).find(|found| {
            let first = found.preperiod.max(1);
            let end = parts * first + (parts - 1) * found.period + longest_move;
            repeats(&values, first..end, found.period)
        });
        assert_eq!(
            guy_smith::prove(Slice::U64(&values), parts, longest_move),
            expected.map(|found| found.by(Proof::GuySmith)),
            "k = {parts}, t = {longest_move}, {values:?}"
        );
    }
}

#[test]
fn without_splits_the_longest_move_must_repeat() {
    let mut rng = Rng::with_seed(2);
    for len in (0..14).cycle().take(420) {
        let values = random_pattern(&mut rng, 0, len);
        let longest_move = rng.u64(1..6);
        let is_subtraction = rng.bool();
        let expected = final_patterns(&values).find(|found| {
            let first = if is_subtraction { found.preperiod } else { found.preperiod.max(1) };
            found.saltus == 0 && repeats(&values, first..first + longest_move, found.period)
        });
        assert_eq!(
            subtraction::prove(Slice::U64(&values), longest_move, is_subtraction),
            expected.map(|found| found.by(Proof::Subtraction)),
            "t = {longest_move}, subtraction: {is_subtraction}, {values:?}"
        );
    }
}

#[test]
fn all_but_games_need_exactly_their_heaps() {
    for (notation, largest) in
        [("allbut:1", 1), ("allbut:2", 2), ("allbut:1,3", 3), ("allbut:2,3,5,7", 7)]
    {
        let values = by_definition(&game(notation), 60);
        let lasting = observe_by_brute_force(&values).unwrap();
        let needed = lasting.end() + 2 * largest + 1;
        for len in 0..needed + 3 {
            let expected = (len >= needed).then(|| lasting.by(Proof::AllBut));
            assert_eq!(
                all_but::prove(Slice::U64(&values).take(len), largest),
                expected,
                "{notation}, {len} heaps"
            );
        }
    }
}

/// The steps are compared in one byte, where the fall from 200 to 44 looks like the rises by 100.
#[test]
fn all_but_games_count_only_the_values_that_truly_recur() {
    assert_eq!(all_but::prove(Slice::U8(&[100, 200, 44, 144, 244]), 1), None);
    assert_eq!(all_but::prove(Slice::U8(&[0, 1, 2]), 0), Some(pattern(0, 1, 1).by(Proof::AllBut)));
}

#[test]
fn a_single_range_matches_the_definition() {
    for notation in ["sub:1", "sub:3", "sub:1..4", "sub:2..5", "sub:3..7", "sub:4..5"] {
        let game = game(notation);
        let range = SingleRange::of(game.shape()).unwrap();
        let values = by_definition(&game, 40);
        let value = |heap: u64| values[heap as usize];
        assert_eq!(
            range.proved(),
            observe_by_brute_force(&values).unwrap().by(Proof::SingleRange),
            "{notation}"
        );
        for heap in 0..25 {
            assert_eq!(range.value(heap), value(heap), "{notation}, heap {heap}");
            let next_change = (heap..).find(|&later| value(later) != value(heap));
            assert_eq!(Some(range.next_change(heap)), next_change, "{notation}, heap {heap}");
            let listed: Vec<u64> = range.values(heap..25).as_slice().iter().collect();
            assert_eq!(listed, values[heap as usize..25], "{notation}, from heap {heap}");
        }
        for wanted in (0..6).chain([u64::MAX]) {
            let places = (0..range.period).filter(|&heap| value(heap) == wanted);
            assert!(range.places_of(wanted).eq(places), "{notation}, value {wanted}");
        }
    }
    assert!(SingleRange::of(game("sub:1,3").shape()).is_none());
}

#[test]
fn a_single_range_is_listed_wide_enough_for_its_largest_value() {
    let range = SingleRange::of(game("sub:1..256").shape()).unwrap();
    assert_eq!(range.values(255..258).as_slice().iter().collect::<Vec<_>>(), [255, 256, 0]);
}
