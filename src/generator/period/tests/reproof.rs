//! Proving a stored period again.

use std::time::Duration;

use super::{continued, pattern};
use crate::base::values::Slice;
use crate::generator::engine::tests::{by_definition, game, setup};
use crate::generator::period::pattern::PROOFS;
use crate::generator::period::{Period, Proof, Reproof, prove_again};
use crate::generator::vector::Platform;

const AMPLE_TIME: Duration = Duration::from_secs(600);

/// A game, its period, and every theorem that covers it.
fn true_periods() -> [(&'static str, Period, &'static [Proof]); 10] {
    [
        ("sub:1,3,4", pattern(0, 7, 0), &[Proof::Subtraction, Proof::GuySmith, Proof::Window]),
        (
            "sub:2..4",
            pattern(0, 6, 0),
            &[Proof::SingleRange, Proof::Subtraction, Proof::GuySmith, Proof::Window],
        ),
        ("0.77", pattern(71, 12, 0), &[Proof::GuySmith, Proof::Window]),
        ("allbut:1", pattern(0, 2, 1), &[Proof::AllBut]),
        ("lasker", pattern(1, 4, 4), &[Proof::NimLike, Proof::Saltus]),
        ("0.3F", pattern(0, 6, 3), &[Proof::Saltus]),
        ("0.[003]", pattern(0, 3, 1), &[Proof::Saltus]),
        ("sub:10,11,primes", pattern(17, 12, 0), &[Proof::Residues]),
        ("0.05!", pattern(13, 20, 0), &[Proof::Pumping, Proof::Window]),
        ("0.[1]", pattern(1, 1, 0), &[Proof::Pumping, Proof::Window]),
    ]
}

fn reprove(notation: &str, stored: &[u64], claim: Period, time: Duration) -> Reproof {
    prove_again(
        &game(notation),
        Slice::U64(stored),
        claim,
        &setup(Platform::portable(), 1, 1 << 20),
        time,
    )
    .unwrap()
}

/// The verdict on a table that has the true values to the end of the first period, and no more.
fn judge(notation: &str, claim: Period) -> Reproof {
    reprove(notation, &by_definition(&game(notation), claim.end()), claim, AMPLE_TIME)
}

#[track_caller]
fn assert_rejected(verdict: Reproof, hint: &str) {
    assert!(matches!(&verdict, Reproof::Rejected(reason) if reason.contains(hint)), "{verdict:?}");
}

#[test]
fn a_true_period_is_confirmed_under_the_theorems_that_cover_it() {
    for (notation, found, covering) in true_periods() {
        for (proof, name) in PROOFS {
            let verdict = judge(notation, found.by(proof));
            if covering.contains(&proof) {
                assert_eq!(verdict, Reproof::Confirmed, "{notation} by {name}");
            } else {
                assert_rejected(verdict, "does not cover");
            }
        }
    }
}

#[test]
fn a_period_that_is_not_the_least_is_rejected() {
    for (notation, found, covering) in true_periods() {
        let doubled = pattern(found.preperiod, 2 * found.period, 2 * found.saltus);
        for claim in [doubled, Period { preperiod: found.preperiod + 1, ..found }] {
            assert_rejected(judge(notation, claim.by(covering[0])), &found.to_string());
        }
    }
}

#[test]
fn the_first_stored_value_that_breaks_the_period_is_named() {
    for (notation, claim) in [
        ("sub:1,3,4", pattern(0, 7, 0).by(Proof::Subtraction)),
        ("0.3F", pattern(0, 6, 3).by(Proof::Saltus)),
    ] {
        for heap in [claim.end(), 29] {
            let mut stored = by_definition(&game(notation), 30);
            assert_eq!(reprove(notation, &stored, claim, AMPLE_TIME), Reproof::Confirmed);
            stored[heap as usize] += 1;
            assert_rejected(
                reprove(notation, &stored, claim, AMPLE_TIME),
                &format!("of heap {heap} breaks"),
            );
        }
    }
}

#[test]
fn a_table_that_was_filled_from_a_false_period_is_rejected() {
    for (notation, claim, broken_at) in [
        ("0.16!", pattern(3, 3, 0).by(Proof::Pumping), 15),
        ("0.8B", pattern(1, 2, 1).by(Proof::Saltus), 15),
        ("sub:8,9,16,28,primes", pattern(71, 6, 0).by(Proof::Residues), 124),
    ] {
        let start = by_definition(&game(notation), claim.end());
        for len in [start.len(), 200] {
            let stored = continued(&start, claim.period as usize, claim.saltus, len);
            assert_rejected(
                reprove(notation, &stored, claim, AMPLE_TIME),
                &format!("heap {broken_at} has"),
            );
        }
    }
}

#[test]
fn a_short_preperiod_is_computed_and_a_long_one_is_taken_from_the_table() {
    for (preperiod, hint) in
        [(3, "heap 2 has another"), (4096, "heap 2 has another"), (4097, "period 7 from heap 3")]
    {
        let claim = pattern(preperiod, 7, 0).by(Proof::Subtraction);
        let mut stored = by_definition(&game("sub:1,3,4"), claim.end());
        stored[2] += 1;
        assert_rejected(reprove("sub:1,3,4", &stored, claim, AMPLE_TIME), hint);
    }
}

#[test]
fn a_pattern_that_lasts_but_fails_a_condition_is_rejected() {
    let claim = pattern(0, 2, 0).by(Proof::Residues);
    assert_rejected(
        judge("sub:1000000000000,powers:3", claim),
        "no theorem proves it from heaps 0 to 16383",
    );
}

#[test]
fn without_time_nothing_is_confirmed_or_rejected() {
    let claim = pattern(71, 12, 0).by(Proof::GuySmith);
    let verdict = reprove("0.77", &by_definition(&game("0.77"), 100), claim, Duration::ZERO);
    assert!(matches!(verdict, Reproof::CutOff(_)), "{verdict:?}");
}
