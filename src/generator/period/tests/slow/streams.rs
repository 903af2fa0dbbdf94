//! Searches that drop most values.

use fastrand::Rng;

use super::search;
use crate::base::values::Values;
use crate::generator::engine::tests::{by_definition, game};
use crate::generator::period::subtraction;

/// Periods from Flammenkamp's tables of octal games and his thesis on subtraction games.
#[test]
fn streams_find_the_least_period_with_little_overshoot() {
    for (notation, preperiod, period) in [
        ("0.16", 105_351, 149_459),
        ("0.56", 326_640, 144),
        ("0.354", 10_061_916, 1180),
        ("sub:26,104,313,417", 18_173, 1_019_643),
    ] {
        for least_held in [1 << 12, 1 << 20] {
            let (found, searched) = search(&game(notation), least_held, 1 << 25);
            let found = found.unwrap();
            assert_eq!(
                (found.preperiod, found.period, found.proof.is_some()),
                (preperiod, period, true),
                "{notation}"
            );
            assert!(searched <= found.end() + found.end() / 4, "{notation} took {searched} heaps");
        }
    }
}

#[test]
fn streamed_and_stored_searches_agree_on_subtraction_games() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..60 {
        let [a, b] = [rng.u64(1..15), rng.u64(15..30)];
        let largest = rng.u64(45..56);
        let game = game(&format!("sub:{a},{b},{},{},{largest}", largest - b, largest - a));
        let (streamed, searched) = search(&game, 1 << 10, 1 << 22);
        let values: Values = by_definition(&game, searched.min(1 << 18)).into_iter().collect();
        if searched < 1 << 18 {
            assert_eq!(streamed, subtraction::prove(values.as_slice(), largest, true), "{game}");
        }
    }
}
