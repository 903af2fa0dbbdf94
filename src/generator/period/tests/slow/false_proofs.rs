//! Searches for a false proof by `saltus`, `residues` and `pumping`.
//!
//! Each theorem is offered every pattern with which a game's values end, at every number of heaps
//! up to some limit. What it accepts must hold on many more heaps. `cargo test --lib many_games --
//! --ignored --nocapture` runs the long search.

use fastrand::Rng;

use crate::base::values::Slice;
use crate::game::Game;
use crate::generator::engine::tests::{by_definition, compute, setup};
use crate::generator::engine::{Computation, Quantity};
use crate::generator::period::tests::{
    at_leisure, final_patterns, preperiod_of, random_infinite_set, random_repeating_code,
};
use crate::generator::period::{Period, pumping, residues, saltus};
use crate::generator::vector::Platform;

/// The size of a search.
struct Hunt {
    games: usize,
    /// Patterns are offered on up to this many heaps, and followed for `followed`.
    offered: usize,
    followed: u64,
    values_of: fn(&Game, u64) -> Vec<u64>,
}

/// Counts of the patterns offered.
#[derive(Debug, Default)]
struct Bag {
    accepted: u64,
    /// Those that break later, and were refused.
    traps: u64,
}

impl Hunt {
    /// `accepts` gives `None` if the theorem is not about such a pattern.
    fn offer(
        &self,
        game: &Game,
        values: &[u64],
        bag: &mut Bag,
        accepts: impl Fn(Slice, Period) -> Option<bool>,
    ) {
        for len in 2..=self.offered {
            let seen_twice = |found: &Period| found.end() + found.period <= len as u64;
            for found in final_patterns(&values[..len])
                .take_while(|found| 2 * found.period <= len as u64)
                .filter(seen_twice)
                .take(4)
            {
                let Some(is_accepted) = accepts(Slice::U64(&values[..len]), found) else {
                    continue;
                };
                let lasts =
                    preperiod_of(values, found.period as usize, found.saltus) == found.preperiod;
                assert!(lasts || !is_accepted, "{game}: {found} is accepted on {len} heaps");
                bag.accepted += u64::from(is_accepted);
                bag.traps += u64::from(!lasts);
            }
        }
    }

    fn codes(&self, digits: &[&str], applies: fn(&Game) -> bool) -> Vec<Game> {
        let mut rng = Rng::with_seed(1);
        let mut seen = std::collections::HashSet::new();
        let codes = digits.iter().cycle().map(|digits| random_repeating_code(&mut rng, digits));
        codes.filter(|game| applies(game) && seen.insert(game.clone())).take(self.games).collect()
    }

    fn saltus(&self) -> Bag {
        let mut bag = Bag::default();
        let digits = ["0 1 2 3 4 5 6 7 8 9 A B C D E F", "0 1 2 3 4 5 6 7", "0 2 3 3 7 B F"];
        for game in self.codes(&digits, |game| saltus::applies(game.code().unwrap())) {
            let code = game.code().unwrap();
            self.offer(
                &game,
                &(self.values_of)(&game, self.followed),
                &mut bag,
                |values, found| {
                    let pattern = Period { preperiod: found.preperiod.max(1), ..found };
                    let claim = saltus::SaltusClaim { values, code, pattern };
                    (found.saltus > 0).then(|| at_leisure(|effort| claim.holds(effort)))
                },
            );
        }
        bag
    }

    fn pumping(&self) -> Bag {
        let mut bag = Bag::default();
        let digits = ["0 1 2 3 4! 5! 6! 7! 4 5", "0 0 1 1 2 4 5", "0 0 1 1 2 3 4! 8! 9! A! D! 8"];
        for game in self.codes(&digits, |game| pumping::applies(game.code().unwrap())) {
            let code = game.code().unwrap();
            self.offer(
                &game,
                &(self.values_of)(&game, self.followed),
                &mut bag,
                |values, found| {
                    (found.saltus == 0)
                        .then(|| pumping::heaps_needed(code, found).unwrap() <= values.len() as u64)
                },
            );
        }
        bag
    }

    fn residues(&self) -> Bag {
        let mut rng = Rng::with_seed(1);
        let mut bag = Bag::default();
        for _ in 0..self.games {
            let game = random_infinite_set(&mut rng, self.offered as u64 / 3);
            let set = game.subtraction_set().unwrap();
            let values = (self.values_of)(&game, 10 * self.followed);
            let outcomes = values.iter().map(|&value| value.min(1)).collect();
            for (quantity, values) in [(Quantity::Values, values), (Quantity::Outcomes, outcomes)] {
                self.offer(
                    &game,
                    &values,
                    &mut bag,
                    |values, Period { preperiod, period, saltus, .. }| {
                        let claim =
                            residues::ResiduesClaim { values, set, quantity, preperiod, period };
                        (saltus == 0).then(|| at_leisure(|effort| claim.holds(effort)))
                    },
                );
            }
        }
        bag
    }
}

const SHORT: Hunt = Hunt { games: 150, offered: 50, followed: 130, values_of: by_definition };

#[track_caller]
fn assert_well_tried(bag: Bag) {
    println!("{bag:?}");
    assert!(bag.accepted >= 100 && bag.traps >= 100, "{bag:?}");
}

#[test]
fn saltus_proves_nothing_false() {
    assert_well_tried(SHORT.saltus());
}

#[test]
fn pumping_proves_nothing_false() {
    assert_well_tried(SHORT.pumping());
}

#[test]
fn residues_proves_nothing_false() {
    assert_well_tried(SHORT.residues());
}

#[test]
#[ignore = "takes minutes"]
fn nothing_false_is_proved_in_many_games() {
    let values_of = |game: &Game, len| {
        let mut computation =
            Computation::new(game, Quantity::Values, &setup(Platform::fastest(), 1, 1 << 20));
        compute(&mut computation, len, &mut Rng::with_seed(0))
    };
    let long = Hunt { games: 4000, offered: 100, followed: 600, values_of };
    [long.saltus(), long.pumping(), long.residues()].into_iter().for_each(assert_well_tried);
}
