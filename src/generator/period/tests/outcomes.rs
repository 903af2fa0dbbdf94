//! The period of wins and losses, against listing them.

use fastrand::Rng;

use super::{continued, observe_by_brute_force, pattern};
use crate::base::budget::Budget;
use crate::generator::engine::tests::game;
use crate::generator::period::Proof;
use crate::generator::period::outcomes::{always_winning, from_values, observe};

#[test]
fn outcomes_have_their_own_least_period_and_preperiod() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..300 {
        let preperiod = rng.usize(..6);
        let period = rng.usize(1..7);
        let saltus = [0, 0, 0, 2][rng.usize(..4)];
        let start: Vec<u64> = (0..preperiod + period).map(|_| rng.u64(..2)).collect();
        let losing: Vec<u64> =
            (0..start.len() as u64).filter(|&heap| start[heap as usize] == 0).collect();
        let outcomes: Vec<u64> =
            continued(&start, period, saltus, 30).iter().map(|&value| value.min(1)).collect();

        let of_values = pattern(preperiod as u64, period as u64, saltus).by(Proof::GuySmith);
        let expected = observe_by_brute_force(&outcomes).unwrap().by(Proof::GuySmith);
        assert_eq!(from_values(of_values, &losing), expected, "{start:?} with {of_values}");
    }
}

#[test]
fn wins_after_the_last_loss_must_be_half_of_the_heaps() {
    assert_eq!(always_winning(9, 20), Some(pattern(10, 1, 0)));
    assert_eq!(always_winning(9, 19), None);
}

#[test]
fn outcomes_are_observed_once_every_move_has_been_possible_for_long() {
    let observed = |notation, losing: &[u64]| {
        observe(game(notation).shape(), losing, 15, &Budget::new(1, 1 << 20))
    };
    let every_third = [0, 1, 4, 7, 10, 13];
    assert_eq!(observed("sub:7", &every_third).unwrap(), Some(pattern(1, 3, 0)));
    assert_eq!(observed("sub:8", &every_third).unwrap(), None);
    assert_eq!(observed("sub:7", &[0, 2]).unwrap(), Some(pattern(3, 1, 0)));
    assert_eq!(observed("sub:7", &[0, 2, 13]).unwrap(), None);
}
