//! When a pattern is called observed.

use fastrand::Rng;

use super::{observe_by_brute_force, pattern, random_pattern};
use crate::base::values::Slice;
use crate::generator::engine::tests::game;
use crate::generator::period::observed::{
    has_seen_every_move, is_convincing, observe, still_rises,
};

#[test]
fn a_pattern_must_cover_half_of_the_heaps() {
    assert!(is_convincing(pattern(10, 1, 0), 20));
    assert!(!is_convincing(pattern(10, 1, 0), 19));
}

#[test]
fn a_pattern_must_cover_three_periods() {
    assert!(is_convincing(pattern(2, 5, 0), 17));
    assert!(!is_convincing(pattern(2, 5, 0), 16));
}

#[test]
fn the_last_heap_must_be_twice_the_longest_move() {
    let finite = game("sub:2,7");
    assert!(has_seen_every_move(finite.shape(), 15));
    assert!(!has_seen_every_move(finite.shape(), 14));
    assert!(!has_seen_every_move(finite.shape(), 0));
    assert!(
        has_seen_every_move(game("sub:squares").shape(), 1),
        "endless rules have no longest move to wait for"
    );
}

#[test]
fn values_rise_if_their_last_third_has_a_new_maximum() {
    assert!(still_rises(Slice::U8(&[0, 0, 0, 0, 1, 0])));
    assert!(!still_rises(Slice::U8(&[0, 0, 0, 1, 0, 0])));
    assert!(!still_rises(Slice::U8(&[0, 0, 0, 1, 1, 1])));
}

#[test]
fn short_sequences_are_observed_as_by_brute_force() {
    let mut rng = Rng::with_seed(1);
    for len in (0..20).cycle().take(500) {
        // The values start below 3, so that this saltus soon lifts them above the preperiod's.
        let saltus = if rng.bool() { 3 } else { 0 };
        let values = random_pattern(&mut rng, saltus, len);
        assert_eq!(observe(Slice::U64(&values)), observe_by_brute_force(&values), "{values:?}");
    }
}
