//! The window certificate, and the comparisons that it makes through a history with gaps.

use super::{continued, pattern};
use crate::generator::engine::tests::replay::{LATE_PERIOD, computed, holding};
use crate::generator::engine::tests::{by_definition, game};
use crate::generator::engine::{Computation, Snapshot};
use crate::generator::period::window::{
    applies, certifies, end_recurs, holds_at_depth, least_pattern,
};

/// A computation that has all these values, true or not.
fn claiming(notation: &str, values: &[u64]) -> Computation {
    holding(notation, values, &[0..0, 0..values.len() as u64], None)
}

#[test]
fn the_rules_must_be_finite_or_end_in_ones_and_leave_two_heaps_at_most() {
    for notation in ["0.77", "grundy", "0.6[1]", "0.7![1]", "sub:1,3"] {
        assert!(applies(&game(notation)), "{notation}");
    }
    for notation in ["0.F", "0.8[1]", "0.6[01]", "0.6[2]", "lasker", "sub:primes", "allbut:2"] {
        assert!(!applies(&game(notation)), "{notation}");
    }
}

#[test]
fn every_value_of_the_window_is_compared_and_no_other() {
    for spoiled in 0..20 {
        let mut values = continued(&[0, 1, 2, 0, 1, 1, 2], 7, 0, 20);
        values[spoiled] = 3;
        let is_compared = (8..13).contains(&spoiled) || (15..20).contains(&spoiled);
        assert_eq!(
            end_recurs(&claiming("sub:1,3", &values), 7, 5).unwrap(),
            !is_compared,
            "heap {spoiled}"
        );
    }
}

#[test]
fn a_window_cannot_start_before_heap_zero() {
    let constant = claiming("sub:1,3", &[0; 20]);
    assert!(end_recurs(&constant, 7, 13).unwrap());
    assert!(!end_recurs(&constant, 7, 14).unwrap());
}

#[test]
fn a_window_is_compared_across_gaps() {
    let values = by_definition(&game(LATE_PERIOD), 1000);
    let trimmed = holding(LATE_PERIOD, &values, &[0..100, 450..550, 700..710, 900..1000], None);
    let recurring = 1000 - 78 - 403;
    assert!(end_recurs(&trimmed, 78, recurring).unwrap());
    assert!(!end_recurs(&trimmed, 78, recurring + 1).unwrap());
}

#[test]
fn a_difference_counts_even_after_pieces_that_match() {
    let mut values = vec![0; 300];
    values[299] = 1;
    let in_pieces = holding("sub:1,3", &values, &[0..100, 100..200, 200..300], None);
    assert!(!end_recurs(&in_pieces, 7, 250).unwrap());
}

/// With N = n0 + D + p heaps, a game that splits needs n0 > D, and any other n0 > 0.
#[test]
fn the_window_must_start_late_enough() {
    let (depth, shift) = (5, 3);
    for (notation, least_start) in [("0.77", depth + 1), ("0.12", 1)] {
        for start in 0..10 {
            let constant = claiming(notation, &vec![0; (start + depth + shift) as usize]);
            let holds = holds_at_depth(&constant, shift, depth).unwrap();
            assert_eq!(holds, start >= least_start, "{notation} with n0 = {start}");
        }
    }
}

#[test]
fn a_game_without_splits_is_certified_once_its_reach_recurs() {
    let values = by_definition(&game(LATE_PERIOD), 600);
    let reach = computed(LATE_PERIOD, 0).retention().unwrap().reach;
    let needed = (403 + 78 + reach) as usize;
    assert!(certifies(&claiming(LATE_PERIOD, &values[..needed]), 78).unwrap());
    assert!(!certifies(&claiming(LATE_PERIOD, &values[..needed]), 77).unwrap());
    assert!(!certifies(&claiming(LATE_PERIOD, &values[..needed - 1]), 78).unwrap());
}

#[test]
fn endless_rules_are_never_certified() {
    assert!(!certifies(&claiming("sub:squares", &[0; 300]), 1).unwrap());
}

/// Kayles has period 12 from heap 71, so only the depths that the engine reports decide here.
#[test]
fn the_depth_must_cover_each_heap_of_the_last_period() {
    let whole = computed("kayles", 500);
    let values: Vec<u64> = whole.history.tail().iter().collect();
    let is_certified_with = |depths: &[(u64, u64)]| {
        let snapshot = Snapshot { depths: depths.to_vec(), ..whole.snapshot().unwrap() };
        certifies(&holding("kayles", &values, &[0..150, 350..500], Some(snapshot)), 12).unwrap()
    };
    let unknown = u64::MAX;
    assert!(is_certified_with(&[(488, unknown), (500, 10)]));
    assert!(!is_certified_with(&[(489, unknown), (500, 10)]), "heap 488 is in the last period");
    assert!(is_certified_with(&[(500, 243)]));
    assert!(!is_certified_with(&[(500, 244)]), "n0 = 488 - D must exceed D");
    assert!(!is_certified_with(&[]));
}

#[test]
fn the_least_pattern_does_not_depend_on_what_is_held() {
    let values = by_definition(&game(LATE_PERIOD), 1000);
    // Heap 402 is the last that differs from the heap a period later. Landmarks end on each side of
    // it.
    for end in [200, 330, 400, 402, 403, 404, 480, 700] {
        let trimmed = holding(LATE_PERIOD, &values, &[0..100, end - 90..end, 900..1000], None);
        assert_eq!(
            least_pattern(&trimmed, 6 * 78, 26).unwrap(),
            pattern(403, 78, 0),
            "a landmark ends at {end}"
        );
    }
}

#[test]
fn a_landmark_within_the_last_period_has_nothing_to_be_compared_with() {
    let values = by_definition(&game(LATE_PERIOD), 1000);
    let trimmed = holding(LATE_PERIOD, &values, &[0..100, 840..930, 900..1000], None);
    assert_eq!(least_pattern(&trimmed, 78, 26).unwrap(), pattern(403, 78, 0));
}

#[test]
fn the_least_pattern_may_start_just_where_the_window_does() {
    let values = by_definition(&game(LATE_PERIOD), 403 + 78 + 26);
    assert_eq!(
        least_pattern(&claiming(LATE_PERIOD, &values), 78, 26).unwrap(),
        pattern(403, 78, 0)
    );
}

#[test]
fn the_least_pattern_may_start_at_heap_zero() {
    assert_eq!(least_pattern(&computed("sub:1,3,4", 60), 28, 5).unwrap(), pattern(0, 7, 0));
}

/// Heaps 100 and 110 differ from the next. Between them lie nine matches, after which a piece of
/// the history ends.
#[test]
fn a_comparison_goes_on_until_a_whole_reach_has_matched() {
    let reach = 10;
    let mut values = vec![0; 300];
    values[..=100].iter_mut().step_by(2).for_each(|value| *value = 1);
    values[101..=110].fill(2);
    let in_pieces = holding("sub:1,3", &values, &[0..111, 111..300], None);
    assert_eq!(least_pattern(&in_pieces, 1, reach).unwrap(), pattern(111, 1, 0));
}
