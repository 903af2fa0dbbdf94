//! Subtraction games with `primes` or `powers:B` among the moves. The conditions are numbered as in
//! `docs/proofs.md`.
//!
//! There are infinitely many moves, but what a long one does to a periodic sequence depends only on
//! its residue modulo the period. The residues of the primes and of the powers can be listed.

use std::iter::successors;

use num_integer::gcd;

use super::effort::Effort;
use super::recurrence::repeating_end;
use super::{Period, Proof};
use crate::base::error::Result;
use crate::base::values::Slice;
use crate::game::{MoveSet, Named, Run};
use crate::generator::engine::Quantity;

/// What listing the moves takes for each of them, at its peak.
const BYTES_PER_RUN: u64 = 40;
/// A residue takes a division or several.
const STEPS_PER_RESIDUE: u64 = 16;

/// Every other named set has a multiple of each number, and so no period at all.
pub fn applies(set: &MoveSet) -> bool {
    set.largest().is_none()
        && set.names().iter().all(|name| matches!(name, Named::Primes | Named::Powers(_)))
}

/// `values` hold the `quantity` of the first heaps.
pub fn prove(
    values: Slice,
    set: &MoveSet,
    quantity: Quantity,
    effort: &mut Effort,
) -> Result<Option<Period>> {
    let third = values.len() / 3;
    let Some(found) = repeating_end(values, third, third) else { return Ok(None) };
    let claim =
        ResiduesClaim { values, set, quantity, preperiod: found.preperiod, period: found.period };
    Ok(claim.holds(effort)?.then(|| found.by(Proof::Residues)))
}

/// A pattern that `values` follow from the preperiod to their end.
pub(super) struct ResiduesClaim<'a> {
    pub values: Slice<'a>,
    pub set: &'a MoveSet,
    pub quantity: Quantity,
    pub preperiod: u64,
    pub period: u64,
}

impl ResiduesClaim<'_> {
    pub fn holds(&self, effort: &mut Effort) -> Result<bool> {
        let has_two_periods = self.len() >= self.preperiod + 2 * self.period;
        // Most false patterns fail condition 2, and at once.
        Ok(has_two_periods
            && self.no_long_move_meets_its_value(effort)?
            && self.lower_values_recur(effort)?)
    }

    fn len(&self) -> u64 {
        self.values.len() as u64
    }

    fn value(&self, heap: u64) -> u64 {
        self.values.get(heap as usize)
    }

    /// Condition 1: the heaps of the last period reach their lower values without leaving the
    /// periodic part.
    pub fn lower_values_recur(&self, effort: &mut Effort) -> Result<bool> {
        if self.preperiod == 0 {
            // Every option lies in the periodic part, so this is the definition of a value.
            return Ok(true);
        }
        let runs_at_most = self.set.estimate_runs(self.len());
        effort.check_room(runs_at_most.saturating_mul(BYTES_PER_RUN))?;
        effort.spend(runs_at_most)?;
        let moves = self.set.runs(self.len());
        for heap in self.len() - self.period..self.len() {
            if !self.reaches_lower_values(heap, &moves, effort)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn reaches_lower_values(&self, heap: u64, moves: &[Run], effort: &mut Effort) -> Result<bool> {
        let mut missing = self.value(heap);
        effort.check_room(missing)?;
        let mut is_missing = vec![true; missing as usize];
        let mut amounts = moves.iter().flat_map(|run| run.first..=run.last);
        let mut steps = 1;
        while missing > 0
            && let Some(taken) = amounts.next().filter(|&taken| taken <= heap - self.preperiod)
        {
            if let Some(is_missing) = is_missing.get_mut(self.value(heap - taken) as usize) {
                missing -= u64::from(std::mem::take(is_missing));
            }
            steps += 1;
        }
        effort.spend(steps)?;
        Ok(missing == 0)
    }

    /// Condition 2: no long move leads to a heap with the value that the pattern gives to the heap
    /// it came from.
    pub fn no_long_move_meets_its_value(&self, effort: &mut Effort) -> Result<bool> {
        let residues = self.long_residues(effort)?;
        // Two winning heaps may well be a move apart.
        let matters = |&heap: &u64| self.quantity == Quantity::Values || self.value(heap) == 0;
        for heap in (0..self.preperiod + self.period).filter(matters) {
            effort.spend(residues.len() as u64)?;
            if residues
                .iter()
                .any(|residue| self.periodic_value(heap + residue) == self.value(heap))
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// F: the value in the first period at the place of `heap`, which may lie before the preperiod.
    fn periodic_value(&self, heap: u64) -> u64 {
        let place = (heap as i64 - self.preperiod as i64).rem_euclid(self.period as i64);
        self.value(self.preperiod + place as u64)
    }

    /// R: the residues of the long moves, ascending.
    fn long_residues(&self, effort: &mut Effort) -> Result<Vec<u64>> {
        let period = self.period;
        let least_long = self.len() - self.preperiod - period + 1;
        debug_assert!(least_long > period, "a long prime could divide the period");
        effort.check_room(period.saturating_mul(1 + size_of::<u64>() as u64))?;
        let mut occurs = vec![false; period as usize];
        let mut insert = |number: u64| occurs[(number % period) as usize] = true;

        for run in self.set.numbers().iter().filter(|run| run.last >= least_long) {
            effort.spend(run.len().min(period))?;
            (run.first.max(least_long)..=run.last).take(period as usize).for_each(&mut insert);
        }
        for &name in self.set.names() {
            effort.spend(period.saturating_mul(STEPS_PER_RESIDUE))?;
            match name {
                Named::Primes => {
                    (0..period).filter(|&residue| gcd(residue, period) == 1).for_each(&mut insert)
                }
                Named::Powers(base) => {
                    powers_modulo(base, least_long, period).for_each(&mut insert)
                }
                Named::Cubes
                | Named::Factorials
                | Named::Fibonacci
                | Named::Squares
                | Named::Triangular => {
                    (0..period).for_each(&mut insert);
                }
            }
        }
        Ok((0..period).filter(|&residue| occurs[residue as usize]).collect())
    }
}

/// The residues of the first `modulus` powers of `base` from `least` up. Later powers have no
/// others.
pub(super) fn powers_modulo(base: u64, least: u64, modulus: u64) -> impl Iterator<Item = u64> {
    debug_assert!(base >= 2);
    let base = u128::from(base);
    let mut first = 1;
    while first < u128::from(least) {
        first *= base;
    }
    let reduced = move |power: u128| (power % u128::from(modulus)) as u64;
    let next = move |&residue: &u64| Some(reduced(u128::from(residue) * base));
    successors(Some(reduced(first)), next).take(modulus as usize)
}
