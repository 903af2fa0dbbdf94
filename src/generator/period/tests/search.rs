//! Which theorem a game gets, and what is said when none applies.

use super::{continued, pattern, proved_from};
use crate::Error;
use crate::base::budget::Budget;
use crate::generator::engine::tests::replay::{LATE_PERIOD, computed, holding};
use crate::generator::engine::tests::{by_definition, game, setup};
use crate::generator::engine::{Computation, Quantity, Snapshot};
use crate::generator::period::{Period, Proof, Search, conclude_from_values};
use crate::generator::vector::Platform;

fn conclude_stored(computation: &Computation) -> Option<Period> {
    Search::new().conclude(computation, Some(computation.history.tail())).unwrap()
}

fn conclude_streamed(computation: &Computation) -> Option<Period> {
    Search::new().conclude(computation, None).unwrap()
}

/// Computes as a sequence does, until the search has a proof or there are `most` heaps.
fn follow(notation: &str, least_held: u64, most: u64) -> Option<Period> {
    let setup = setup(Platform::portable(), 1, least_held);
    let mut computation = Computation::new(&game(notation), Quantity::Values, &setup);
    let mut search = Search::new();
    while computation.len() < most {
        computation.advance(search.next_stop(computation.len()).min(most)).unwrap();
        if let Some(found) = search.follow(&computation).unwrap() {
            return Some(found);
        }
    }
    None
}

#[test]
fn each_game_is_proved_by_its_own_theorem_from_just_enough_heaps() {
    for (notation, needed, found, proof) in [
        ("sub:1,3,4", 11, pattern(0, 7, 0), Proof::Subtraction),
        ("0.32", 6, pattern(1, 3, 0), Proof::Subtraction),
        ("0.77", 2 * (71 + 12) + 2, pattern(71, 12, 0), Proof::GuySmith),
        ("allbut:1", 5, pattern(0, 2, 1), Proof::AllBut),
        ("lasker", 2 * (1 + 4) + 2 * 4, pattern(1, 4, 4), Proof::Saltus),
        ("0.28", 270, pattern(1, 53, 16), Proof::Saltus),
        ("0.3F", 65, pattern(0, 6, 3), Proof::Saltus),
        ("0.05!", 2 * 13 + 3 * 20 + 2, pattern(13, 20, 0), Proof::Pumping),
        ("0.163[1]", 2 * 43 + 3 * 64 + 3, pattern(43, 64, 0), Proof::Pumping),
        ("sub:1,primes", 12, pattern(0, 4, 0), Proof::Residues),
    ] {
        let game = game(notation);
        let values = by_definition(&game, needed);
        assert_eq!(proved_from(&game, &values), Some(found.by(proof)), "{notation}");
        assert_eq!(proved_from(&game, &values[..needed as usize - 1]), None, "{notation}");
    }
}

/// Files may hold these under `nim-like`, and `verify` confirms them by `saltus`.
#[test]
fn codes_that_end_in_threes_are_proved_by_saltus() {
    for (notation, found) in [
        ("0.734[3]", pattern(5, 1, 1)),
        ("0.375[3]", pattern(61, 37, 32)),
        ("0.33431[3]", pattern(259, 760, 512)),
        ("0.50301[3]", pattern(1558, 14, 8)),
    ] {
        assert_eq!(follow(notation, 1 << 20, 5000), Some(found.by(Proof::Saltus)), "{notation}");
    }
}

/// Taking one token raises the value by 32, so the saltus must be doubled five times.
#[test]
fn a_long_prefix_before_the_threes_takes_more_doublings() {
    let digit = |place| match place {
        3..=69 if place % 2 == 1 => '1',
        _ if place % 140 == 0 => '0',
        _ => '3',
    };
    let notation = format!("0.{}[3]", (1..=4480).map(digit).collect::<String>());
    assert_eq!(follow(&notation, 1 << 20, 60_000), Some(pattern(4481, 2, 1).by(Proof::Saltus)));
}

#[test]
fn three_parts_need_three_periods() {
    let values = continued(&[0, 1, 2, 3], 3, 0, 3 * (1 + 3) + 1);
    assert_eq!(proved_from(&game("0.F"), &values), Some(pattern(1, 3, 0).by(Proof::GuySmith)));
    assert_eq!(proved_from(&game("0.F"), &values[..12]), None);
}

#[test]
fn no_pattern_proves_a_game_that_has_no_theorem() {
    let repeating = continued(&[0, 1], 2, 0, 60);
    let rising = by_definition(&game("lasker"), 60);
    for notation in ["sub:squares", "sub:powers:3,squares"] {
        assert_eq!(proved_from(&game(notation), &repeating), None, "{notation}");
    }
    for notation in ["0.77", "0.77!", "sub:squares", "sub:primes", "4!.[3]", "0.F!"] {
        assert_eq!(proved_from(&game(notation), &rising), None, "{notation}");
    }
}

#[test]
fn a_short_period_is_proved_while_every_value_is_held() {
    assert_eq!(follow("sub:1,3,4", 1 << 20, 100), Some(pattern(0, 7, 0).by(Proof::Subtraction)));
    assert_eq!(follow("kayles", 1 << 20, 250), Some(pattern(71, 12, 0).by(Proof::GuySmith)));
}

#[test]
fn a_period_longer_than_the_tail_is_proved_in_the_stream() {
    assert_eq!(
        follow("sub:3,12,14,23,26", 256, 5000),
        Some(pattern(173, 1215, 0).by(Proof::Subtraction))
    );
}

/// The tail alone repeats from its start, and would pass for a pattern from heap 0.
#[test]
fn a_tail_is_not_taken_for_all_the_values() {
    let values = by_definition(&game(LATE_PERIOD), 1000);
    let trimmed = holding(LATE_PERIOD, &values, &[0..100, 700..1000], None);
    assert_eq!(Search::new().follow(&trimmed).unwrap(), None);
    assert_eq!(conclude_streamed(&trimmed), Some(pattern(403, 78, 0).by(Proof::Subtraction)));
}

/// The first `len` values of Kayles, trimmed, as if they were those of `notation` and had this
/// witness depth.
fn trimmed_kayles(notation: &str, len: u64, depth: u64) -> Computation {
    let whole = computed("kayles", len);
    let values: Vec<u64> = whole.history.tail().iter().collect();
    let snapshot = Snapshot { depths: vec![(len, depth)], ..whole.snapshot().unwrap() };
    holding(notation, &values, &[0..140, len - 160..len], Some(snapshot))
}

#[test]
fn a_streamed_pattern_is_only_observed_unless_the_certificate_covers_it() {
    let found = pattern(71, 12, 0);
    assert_eq!(conclude_streamed(&trimmed_kayles("0.77", 300, 100)), Some(found.by(Proof::Window)));
    assert_eq!(
        conclude_streamed(&trimmed_kayles("0.77", 300, 200)),
        Some(found),
        "the witnesses lie too deep"
    );
    assert_eq!(
        conclude_streamed(&trimmed_kayles("0.77!", 300, 100)),
        Some(found.by(Proof::Window))
    );
}

#[test]
fn a_streamed_pattern_is_observed_only_if_it_covers_half() {
    // Odd values are common, which keeps the reach short. Their depth is unknown, so nothing is
    // certified.
    let with_len = |len: usize| {
        let mut values = vec![1; len];
        values[199] = 3;
        holding("0.77", &values, &[0..0, 0..len as u64], None)
    };
    assert_eq!(conclude_streamed(&with_len(400)), Some(pattern(200, 1, 0)));
    assert_eq!(conclude_streamed(&with_len(399)), None);
}

#[test]
fn nothing_is_observed_before_every_move_has_been_possible_for_long() {
    // The longest move takes 50, and `pumping` would need 112 heaps for this period.
    let notation = format!("0.3{}4!", "0".repeat(48));
    let start: Vec<u64> = (0..20).map(|heap| heap % 19 % 2).collect();
    let repeating =
        |len| holding(&notation, &continued(&start, 20, 0, len), &[0..0, 0..len as u64], None);
    assert_eq!(conclude_stored(&repeating(100)), None);
    assert_eq!(conclude_stored(&repeating(101)), Some(pattern(0, 20, 0)));

    let budget = Budget::new(1, 1 << 20);
    let from_values = |len| {
        conclude_from_values(&game(&notation), repeating(len).history.tail(), &budget).unwrap()
    };
    assert_eq!([from_values(100), from_values(101)], [None, Some(pattern(0, 20, 0))]);
}

#[test]
fn stored_values_are_proved_if_they_can_be_and_else_observed() {
    assert_eq!(
        conclude_stored(&computed("kayles", 168)),
        Some(pattern(71, 12, 0).by(Proof::GuySmith))
    );
    assert_eq!(conclude_stored(&computed("kayles", 142)), Some(pattern(71, 12, 0)));
    assert_eq!(conclude_stored(&computed("kayles", 141)), None);
}

#[test]
fn looking_for_a_saltus_needs_room_for_two_thirds_of_the_values() {
    let rising: Vec<u64> = (0..90).collect();
    let mut computation = holding("0.[37!]", &rising, &[0..0, 0..90], None);
    // A quarter of the memory is working space.
    computation.setup.budget.memory = 4 * 60;
    assert_eq!(conclude_stored(&computation), Some(pattern(0, 1, 1)));
    computation.setup.budget.memory -= 1;
    let refused = Search::new().conclude(&computation, Some(computation.history.tail()));
    assert!(matches!(refused, Err(Error::Memory { .. })), "{refused:?}");
}
