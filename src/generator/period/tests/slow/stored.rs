//! Searches that hold every value.

use fastrand::Rng;

use super::{search, unproved};
use crate::base::values::Values;
use crate::generator::engine::Quantity;
use crate::generator::engine::tests::{OCTAL, by_definition, game, random_code, setup};
use crate::generator::period::tests::{observe_by_brute_force, pattern};
use crate::generator::period::{Proof, observe};
use crate::generator::sequence::{Job, Sequence};
use crate::generator::vector::Platform;

#[test]
fn observing_matches_brute_force() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..6000 {
        // Multiples of 257 have equal bytes, so that matches can begin inside a value.
        let (period, scale, saltus) =
            (rng.usize(1..40), [1, 257, 65_537][rng.usize(..3)], [0, 0, 1, 3][rng.usize(..4)]);
        let mut values: Vec<u64> = (0..period).map(|_| scale * rng.u64(..2)).collect();
        (0..rng.usize(..400)).for_each(|heap| values.push(values[heap] + saltus));
        for _ in 0..rng.usize(..3) {
            let heap = rng.usize(..values.len()) * 2 / 3;
            values[heap] = rng.u64(..3);
        }
        assert_eq!(
            observe(values.iter().copied().collect::<Values>().as_slice()),
            observe_by_brute_force(&values),
            "{values:?}"
        );
    }
}

/// Every proof, made from as few heaps as it can be, holds on many more heaps.
#[test]
fn proved_periods_last_and_are_least() {
    let (mut rng, mut proofs) = (Rng::with_seed(2), std::collections::BTreeMap::new());
    for round in 0..900 {
        let numbers =
            (0..rng.usize(1..5)).map(|_| rng.u64(1..14).to_string()).collect::<Vec<_>>().join(",");
        let (notation, len) = match round % 6 {
            0 => (format!("sub:{numbers}"), 1500),
            1 => (format!("allbut:{numbers}"), 700),
            2 => (format!("0.{}", &random_code(&mut rng, "0 1 2 3", 5)[2..]), 600),
            3 => {
                (format!("{}[3]", random_code(&mut rng, "0 1 2 3 3 3 5 6 7 7", round / 6 % 4)), 700)
            }
            4 if round % 4 == 0 => (random_code(&mut rng, "0 1 2 3 5 7 8 9 A B D F", 2), 200),
            _ => (random_code(&mut rng, OCTAL, 2 + round / 6 % 4), 900),
        };
        let (game, mut first_proof) = (game(&notation), None);
        let mut sequence =
            Sequence::with_setup(&game, Quantity::Values, &setup(Platform::fastest(), 1, 1 << 20));
        for last_heap in 0..len / 4 {
            first_proof = first_proof
                .or(sequence.period(last_heap).unwrap().filter(|found| found.proof.is_some()));
        }
        if let Some(proved) = first_proof {
            assert_eq!(
                observe_by_brute_force(&by_definition(&game, len)),
                Some(unproved(proved)),
                "{notation}: {proved:?}"
            );
            *proofs.entry(proved.proof()).or_insert(0) += 1;
        }
    }
    for name in ["guy-smith", "subtraction", "all-but", "single-range", "saltus"] {
        assert!(proofs[&Some(name)] >= 10, "{proofs:?}");
    }
}

#[test]
fn outcome_periods_match_brute_force() {
    let mut rng = Rng::with_seed(4);
    for round in 0..300 {
        let numbers = (0..4).map(|_| rng.u64(1..13).to_string()).collect::<Vec<_>>().join(",");
        let game = game(
            &[
                format!("sub:{numbers}"),
                format!("allbut:{numbers}"),
                random_code(&mut rng, OCTAL, 3),
            ][round % 3],
        );
        let mut sequence = Sequence::with_setup(
            &game,
            Quantity::for_outcomes(&game),
            &setup(Platform::fastest(), 1, 1 << 20),
        );
        let found = sequence.find_period(300, &Job::new(), true).unwrap();
        let len = if found.is_some_and(|found| found.proof.is_some()) { 1200 } else { 301 };
        let outcomes: Vec<u64> =
            by_definition(&game, len).iter().map(|&value| value.min(1)).collect();
        assert_eq!(found.map(unproved), observe_by_brute_force(&outcomes), "{game}");
    }
}

#[test]
fn patterns_that_break_are_never_proved() {
    for (notation, last_heap) in
        [("0.F6", 1900), ("0.2048", 2000), ("0.01B", 2200), ("sub:factorials", 5000)]
    {
        let found = search(&game(notation), 1 << 20, last_heap).0;
        assert_eq!(found.and_then(|found| found.proof), None, "{notation}");
    }
}

/// The hexadecimal periods are Nowakowski's.
#[test]
fn known_periods_with_a_saltus_or_infinitely_many_moves_are_proved() {
    for (notation, found, proof) in [
        ("0.28", pattern(1, 53, 16), Proof::Saltus),
        ("0.9C", pattern(28, 36, 16), Proof::Saltus),
        ("0.B8", pattern(9, 7, 4), Proof::Saltus),
        ("sub:1,primes", pattern(0, 4, 0), Proof::Residues),
        ("sub:powers:2", pattern(0, 3, 0), Proof::Residues),
    ] {
        assert_eq!(search(&game(notation), 1 << 20, 4000).0, Some(found.by(proof)), "{notation}");
    }
}
