//! Proving a stored period again.
//!
//! ```text
//! the stored theorem must cover the game, and every stored value must keep the period
//! take over the values before the preperiod, and compute on from there by the rules:
//!     each new value must be the one that the period gives
//!     the first period that the usual search proves is the least, and must be the stored one
//! ```
//!
//! The periodic part is computed, and not read, because a table may have been filled from the very
//! period that is in doubt. That also gives the witnesses that the window certificate needs.

use std::time::{Duration, Instant};

use super::effort::Effort;
use super::search::prove_stored;
use super::{Period, Proof, Search, SingleRange, pumping, residues, saltus, window};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::base::values::Slice;
use crate::game::{Code, Game};
use crate::generator::engine::{Computation, Quantity, Setup};

/// A preperiod up to this long is computed too, which costs next to nothing.
const SHORT_PREPERIOD_HEAPS: u64 = 1 << 12;
/// Stored values compared between two looks at the flag that cancels.
const HEAPS_PER_CHECK: usize = 1 << 22;
/// `residues` is given this many times the heaps up to the end of the first period, or
/// [`LEAST_HEAPS_FOR_RESIDUES`], or those stored, whichever are most. Its search needs 3 times, and
/// condition 1 seldom more.
const PERIODS_FOR_RESIDUES: u64 = 16;
const LEAST_HEAPS_FOR_RESIDUES: u64 = 1 << 14;

/// What became of a stored period.
#[derive(Debug, PartialEq, Eq)]
pub enum Reproof {
    /// It was proved, and is the least.
    Confirmed,
    /// It is false, not the least, or not proved by its theorem, for this reason.
    Rejected(String),
    /// This limit was reached first.
    CutOff(String),
}

impl Reproof {
    pub fn broken_at(heap: u64) -> Self {
        Self::Rejected(format!("the stored value of heap {heap} breaks it"))
    }
}

/// Tests the `claim` that a table makes about its `stored` values, which reach to the end of the
/// first period. Computing may take `time`.
pub fn prove_again(
    game: &Game,
    stored: Slice,
    claim: Period,
    setup: &Setup,
    time: Duration,
) -> Result<Reproof> {
    debug_assert!(claim.end() <= stored.len() as u64);
    if !theorem_covers(game, claim) {
        let name = claim.proof().unwrap_or_default();
        return Ok(Reproof::Rejected(format!(
            "its theorem, {name}, does not cover such a period of this game"
        )));
    }
    if let Some(heap) = first_stored_exception(stored, claim, &setup.budget)? {
        return Ok(Reproof::broken_at(heap));
    }
    if let Some(closed_form) = SingleRange::of(game.shape()) {
        return Ok(compare(claim, closed_form.proved()));
    }
    match search(game, stored, claim, setup, time) {
        Err(limit @ (Error::Memory { .. } | Error::Limit(_))) => {
            Ok(Reproof::CutOff(limit.to_string()))
        }
        outcome => outcome,
    }
}

fn theorem_covers(game: &Game, claim: Period) -> bool {
    let shape = game.shape();
    let is_finite = shape.longest_move.is_some();
    let rises = claim.saltus > 0;
    claim.proof.is_some_and(|proof| match proof {
        Proof::GuySmith => !rises && is_finite && !shape.has_unequal_parts,
        Proof::Subtraction => !rises && is_finite && shape.most_parts <= 1,
        Proof::AllBut => shape.largest_forbidden.is_some(),
        Proof::Window => !rises && window::applies(game),
        Proof::SingleRange => shape.closed_form.is_some(),
        Proof::NimLike => {
            let ends_in_threes = game.code().is_some_and(Code::takes_any_large_amount);
            let splits_plainly = shape.most_parts <= 2 && !shape.has_unequal_parts;
            ends_in_threes && splits_plainly && claim.saltus.is_power_of_two()
        }
        Proof::Saltus => rises && game.code().is_some_and(saltus::applies),
        Proof::Residues => !rises && game.subtraction_set().is_some_and(residues::applies),
        Proof::Pumping => !rises && game.code().is_some_and(pumping::applies),
    })
}

/// The first stored heap whose value does not follow from the one a period before it.
fn first_stored_exception(stored: Slice, claim: Period, budget: &Budget) -> Result<Option<u64>> {
    for start in (claim.end() as usize..stored.len()).step_by(HEAPS_PER_CHECK) {
        budget.check_stop()?;
        let earlier = stored.skip(start - claim.period as usize);
        let later = stored.skip(start).take(HEAPS_PER_CHECK as u64);
        if let Some(index) = first_mismatch(earlier, claim.saltus, later) {
            return Ok(Some((start + index) as u64));
        }
    }
    Ok(None)
}

/// The first index, within the shorter of the two, at which `later` is not `earlier` plus `gain`.
fn first_mismatch(earlier: Slice, gain: u64, later: Slice) -> Option<usize> {
    match gain {
        0 => earlier.differences(later).next(),
        _ => earlier
            .iter()
            .zip(later.iter())
            .position(|(earlier, later)| earlier.checked_add(gain) != Some(later)),
    }
}

/// The first of the heaps from `heap` on whose value, in `computed`, does not follow from the
/// `stored` ones.
pub fn first_exception(
    stored: Slice,
    claim: Period,
    mut heap: u64,
    mut computed: Slice,
) -> Option<u64> {
    while !computed.is_empty() {
        let (earlier, laps) = claim.reduce(heap);
        let expected = stored.skip(earlier as usize).take(computed.len() as u64);
        // A gain that overflows matches no computed value.
        if let Some(index) = first_mismatch(expected, claim.saltus.saturating_mul(laps), computed) {
            return Some(heap + index as u64);
        }
        heap += expected.len() as u64;
        computed = computed.skip(expected.len());
    }
    None
}

/// The number of heaps from which the theorem must succeed. `None` if a pattern need only last to
/// be proved.
fn heaps_allowed(game: &Game, claim: Period, stored: u64) -> Option<u64> {
    match claim.proof? {
        Proof::Saltus => Some(saltus::most_heaps_used(game.code()?, claim)),
        Proof::Residues => Some(
            claim
                .end()
                .saturating_mul(PERIODS_FOR_RESIDUES)
                .max(LEAST_HEAPS_FOR_RESIDUES)
                .max(stored),
        ),
        // Another theorem stands in for this one, so its failure would refute nothing.
        Proof::NimLike => None,
        Proof::GuySmith
        | Proof::Subtraction
        | Proof::AllBut
        | Proof::Window
        | Proof::SingleRange
        | Proof::Pumping => None,
    }
}

fn search(
    game: &Game,
    stored: Slice,
    claim: Period,
    setup: &Setup,
    time: Duration,
) -> Result<Reproof> {
    let started = Instant::now();
    let trusted =
        stored.take(if claim.preperiod > SHORT_PREPERIOD_HEAPS { claim.preperiod } else { 0 });
    let allowed =
        heaps_allowed(game, claim, stored.len() as u64).unwrap_or(u64::MAX).max(claim.end());
    let mut computation = Computation::new(game, Quantity::Values, setup);
    let mut search = Search::new();
    while computation.len() < allowed {
        let start = computation.len();
        setup.budget.report(start)?;
        if started.elapsed() >= time {
            return Ok(Reproof::CutOff(format!("the time ran out at heap {start}")));
        }
        let until = search.next_stop(start).min(allowed);
        if start < trusted.len() as u64 {
            computation
                .adopt(trusted.take(until).skip(start as usize).take(HEAPS_PER_CHECK as u64))?;
        } else {
            computation.advance(until)?;
        }
        let computed = computation.history.latest(computation.len() - start);
        if let Some(heap) = first_exception(stored, claim, start, computed) {
            return Ok(Reproof::Rejected(format!("by the rules, heap {heap} has another value")));
        }
        if let Some(proved) = search.follow(&computation)? {
            return Ok(compare(claim, proved));
        }
    }
    last_look(&computation, claim)
}

fn last_look(computation: &Computation, claim: Period) -> Result<Reproof> {
    debug_assert!(computation.history.is_whole(), "the games of these theorems need every value");
    let game = computation.game();
    let mut effort = Effort::at_last(&computation.setup.budget, game, computation.len());
    Ok(match prove_stored(game, Quantity::Values, computation.history.tail(), &mut effort)? {
        Some(proved) => compare(claim, proved),
        None => Reproof::Rejected(format!(
            "no theorem proves it from heaps 0 to {}",
            computation.len() - 1
        )),
    })
}

/// Several theorems may prove one period, so only the numbers are compared.
fn compare(claim: Period, proved: Period) -> Reproof {
    if (Period { proof: claim.proof, ..proved }) == claim {
        Reproof::Confirmed
    } else {
        Reproof::Rejected(format!("the game has {proved}, and these are the least"))
    }
}
