//! Codes without `!` whose values gain a saltus with each period. The terms and the numbers of the
//! conditions are those of `docs/proofs.md`.
//!
//! ```text
//! q = the largest power of two that divides the saltus
//! a value is a high part times q, plus a low part
//! for each heap n of the last two periods:
//!     (1) no move from n has a weight among G(n), G(n) + 2q, G(n) + 4q, ...
//!     (2) level moves give every value below B + s
//!     (3) steady moves give every value from there up to G(n) - 1
//! ```
//!
//! Listing the three-way splits of each heap would take cubic time. So they are taken as a pair and
//! a third heap, and of the pairs with one total only what matters is kept: for (1) the heaviest of
//! each residue modulo 2q, and for (2) and (3) the xors below q.

use std::ops::Range;

use num_integer::gcd;

use super::effort::Effort;
use super::{Period, Proof};
use crate::base::error::Result;
use crate::base::values::Slice;
use crate::game::{Code, Digit};

/// The period is doubled until it is this many times as long, since a larger q makes more moves
/// steady. Of the codes with three digits, none needs more than 4.
const USUAL_MULTIPLE: u64 = 16;
/// Conditions that hold go on holding, so more heaps never hurt. But they cost time, and seldom
/// help beyond this many times the least number, or beyond [`HEAPS_ALWAYS_USED`].
const MOST_EXCESS: u64 = 4;
const HEAPS_ALWAYS_USED: u64 = 1 << 10;

/// No finite code that leaves at most two heaps is known to have a saltus, so no time is spent on
/// it.
pub fn applies(code: &Code) -> bool {
    let may_rise = !code.block().is_empty() || code.most_parts() > 2;
    may_rise && !code.all_digits().any(Digit::unequal)
}

/// `values` follow the pattern `found` from its preperiod to their end.
pub fn prove(
    values: Slice,
    code: &Code,
    found: Period,
    effort: &mut Effort,
) -> Result<Option<Period>> {
    for pattern in multiples(code, found) {
        let values = values.take(heaps_used(code, pattern));
        if (SaltusClaim { values, code, pattern }).holds(effort)? {
            return Ok(Some(found.by(Proof::Saltus)));
        }
    }
    Ok(None)
}

/// With more heaps than this, [`prove`] finds nothing new.
pub fn most_heaps_used(code: &Code, found: Period) -> u64 {
    multiples(code, found).map(|pattern| heaps_used(code, pattern)).max().unwrap_or(0)
}

/// The patterns that follow from `found` and that the theorem is tried on.
fn multiples(code: &Code, found: Period) -> impl Iterator<Item = Period> {
    let block_len = block_len(code);
    let least = block_len / gcd(block_len, found.period.saturating_mul(2));
    // A code that ends in [3] may need a period as long as its prefix.
    let most = USUAL_MULTIPLE.max(match code.takes_any_large_amount() && code.most_parts() <= 2 {
        true => code.prefix_len() / found.period,
        false => 0,
    });
    (0..=most.ilog2()).map_while(move |doublings| {
        let times = 1 << doublings;
        let period = found.period.checked_mul(least * times)?;
        let saltus = found.saltus.checked_mul(least * times)?;
        Some(Period { preperiod: found.preperiod.max(1), period, saltus, proof: None })
    })
}

fn block_len(code: &Code) -> u64 {
    code.block().len().max(1) as u64
}

/// k (n0 + p) + 2p + t.
fn heaps_needed(code: &Code, pattern: Period) -> u64 {
    let for_parts = pattern.end().saturating_mul(code.most_parts().max(1).into());
    for_parts.saturating_add(pattern.period.saturating_mul(2)).saturating_add(code.prefix_len())
}

fn heaps_used(code: &Code, pattern: Period) -> u64 {
    heaps_needed(code, pattern).saturating_mul(MOST_EXCESS).max(HEAPS_ALWAYS_USED)
}

/// The best kind of move that is known to give a value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum MoveKind {
    Neither,
    /// Its value gains the saltus with each period.
    Steady,
    /// It is steady, and can also keep its value for ever.
    Level,
}

/// The best [`MoveKind`] for each value, up to the largest that is of interest.
#[derive(Clone)]
struct Reached(Vec<MoveKind>);

impl Reached {
    fn insert(&mut self, value: u64, kind: MoveKind) {
        if let Some(best) = self.0.get_mut(value as usize) {
            *best = kind.max(*best);
        }
    }

    fn has_all(&self, mut values: Range<u64>, kind: MoveKind) -> bool {
        values.all(|value| self.0.get(value as usize).is_some_and(|&best| best >= kind))
    }
}

/// A pattern that `values` follow from the preperiod to their end. N is their number.
pub(super) struct SaltusClaim<'a> {
    pub values: Slice<'a>,
    pub code: &'a Code,
    pub pattern: Period,
}

impl SaltusClaim<'_> {
    pub fn holds(&self, effort: &mut Effort) -> Result<bool> {
        debug_assert!(
            self.pattern.preperiod >= 1 && self.pattern.saltus >= 1 && applies(self.code)
        );
        let suits_block =
            self.pattern.period.saturating_mul(2).is_multiple_of(block_len(self.code));
        if !suits_block || self.len() < heaps_needed(self.code, self.pattern) {
            return Ok(false);
        }
        // This also keeps the values so small that no weight overflows.
        effort.check_room(self.working_bytes())?;
        // Conditions 2 and 3 come first, since they are the cheaper to fail.
        Ok(self.lower_values_stay_reached(effort)? && self.no_weight_can_meet(effort)?)
    }

    fn working_bytes(&self) -> u64 {
        let close_pairs =
            if self.code.most_parts() > 2 { self.len().saturating_mul(self.unit()) } else { 0 };
        let for_each_heap = self.len() * 2 * size_of::<u64>() as u64;
        let heaviest_pairs = self.unit().saturating_mul(2 * size_of::<Option<u64>>() as u64);
        let reached = self.values.max().saturating_mul(2);
        [close_pairs, heaviest_pairs, reached].into_iter().fold(for_each_heap, u64::saturating_add)
    }

    fn len(&self) -> u64 {
        self.values.len() as u64
    }

    fn value(&self, heap: u64) -> u64 {
        self.values.get(heap as usize)
    }

    fn last_two_periods(&self) -> Range<u64> {
        self.len() - 2 * self.pattern.period..self.len()
    }

    /// q, the unit of the high parts.
    fn unit(&self) -> u64 {
        1 << self.pattern.saltus.trailing_zeros()
    }

    /// The weight of two heaps or groups of heaps together, given the weight of each. That of one
    /// heap is its value.
    fn joint_weight(&self, a: u64, b: u64) -> u64 {
        let low_bits = self.unit() - 1;
        (a & !low_bits) + (b & !low_bits) + ((a ^ b) & low_bits)
    }

    /// A weight modulo 2q. That of a joint weight is the xor of those of its terms.
    fn residue(&self, weight: u64) -> usize {
        (weight & (2 * self.unit() - 1)) as usize
    }

    /// Condition 1.
    pub fn no_weight_can_meet(&self, effort: &mut Effort) -> Result<bool> {
        let three_way_takes: Vec<u64> =
            (0..self.len()).filter(|&taken| self.code.digit(taken).leaves(3)).collect();
        let least_pair = self.least_total_of_a_pair();
        for total in 0..self.len() {
            let heaviest_pairs =
                if total < least_pair { Vec::new() } else { self.heaviest_pairs(total, effort)? };
            for heap in self.last_two_periods().filter(|&heap| heap >= total) {
                let value = self.value(heap);
                let meets =
                    |weight: u64| weight >= value && self.residue(weight) == self.residue(value);

                // The moves that leave `total` tokens, in at most two heaps.
                let digit = self.code.digit(heap - total);
                let one_meets = digit.leaves(u32::from(total > 0)) && meets(self.value(total));
                let two_meet =
                    digit.leaves(2) && heaviest_pairs[self.residue(value)].is_some_and(meets);

                // The moves that leave a pair of `total` tokens and a third heap.
                let takes = &three_way_takes
                    [..three_way_takes.partition_point(|&taken| taken < heap - total)];
                effort.spend(1 + takes.len() as u64)?;
                let three_meet = takes.iter().any(|taken| {
                    let third = self.value(heap - total - taken);
                    let pair = heaviest_pairs[self.residue(value ^ third)];
                    pair.is_some_and(|pair| meets(self.joint_weight(pair, third)))
                });
                if one_meets || two_meet || three_meet {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// No move from the last two periods leaves two heaps that have fewer tokens together.
    fn least_total_of_a_pair(&self) -> u64 {
        let splits_after_any_take = self.code.block().iter().any(|digit| digit.leaves(2));
        if splits_after_any_take || self.code.most_parts() > 2 {
            return 0;
        }
        self.last_two_periods().start.saturating_sub(self.code.prefix_len())
    }

    /// For each residue, the largest weight of two heaps that have `total` tokens together.
    fn heaviest_pairs(&self, total: u64, effort: &mut Effort) -> Result<Vec<Option<u64>>> {
        let pairs = if self.code.most_parts() > 1 { total / 2 } else { 0 };
        effort.spend(pairs + self.unit())?;
        let mut heaviest = vec![None; 2 * self.unit() as usize];
        for smaller in 1..=pairs {
            let weight = self.joint_weight(self.value(smaller), self.value(total - smaller));
            let rival = &mut heaviest[self.residue(weight)];
            *rival = Some(weight).max(*rival);
        }
        Ok(heaviest)
    }

    /// Conditions 2 and 3.
    pub fn lower_values_stay_reached(&self, effort: &mut Effort) -> Result<bool> {
        let early_max = self.values.take(self.pattern.preperiod).max();
        // B + s.
        let level_bound = (early_max / self.unit() + 1) * self.unit() + self.pattern.saltus;
        let close_pairs = self.close_pairs(effort)?;
        let block_len = block_len(self.code) as usize;
        let prefix_len = self.code.prefix_len();

        // Heaps that lie a block apart share the moves of the repeating digits, so these are
        // gathered once.
        for first in self.last_two_periods().take(block_len) {
            let mut by_block = Reached(vec![MoveKind::Neither; self.values.max() as usize]);
            let mut gathered = 0;
            for heap in (first..self.len()).step_by(block_len) {
                for total in gathered..heap - prefix_len {
                    let digit = self.code.digit(heap - total);
                    self.add_steady_moves(
                        &mut by_block,
                        digit,
                        total,
                        MoveKind::Level,
                        &close_pairs,
                        effort,
                    )?;
                }
                gathered = heap - prefix_len;

                effort.spend(by_block.0.len() as u64)?;
                let mut reached = by_block.clone();
                for (taken, digit) in self.code.prefix() {
                    self.add_steady_moves(
                        &mut reached,
                        digit,
                        heap - taken,
                        MoveKind::Steady,
                        &close_pairs,
                        effort,
                    )?;
                }
                let meets_condition_2 = reached.has_all(0..level_bound, MoveKind::Level);
                let meets_condition_3 =
                    reached.has_all(level_bound..self.value(heap), MoveKind::Steady);
                if !meets_condition_2 || !meets_condition_3 {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Adds the steady ways in which `digit` leaves `total` tokens. The tokens taken make each of
    /// them `at_least` this.
    ///
    /// Three heaps of which none is free are left out. That can lose a proof, but never make one.
    fn add_steady_moves(
        &self,
        reached: &mut Reached,
        digit: Digit,
        total: u64,
        at_least: MoveKind,
        close_pairs: &[MoveKind],
        effort: &mut Effort,
    ) -> Result<()> {
        let unit = self.unit();
        effort.spend(1)?;
        if digit.leaves(u32::from(total > 0)) {
            reached.insert(self.value(total), at_least);
        }
        if digit.leaves(2) {
            effort.spend(total / 2)?;
            for smaller in 1..=total / 2 {
                let [a, b] = [smaller, total - smaller].map(|part| self.value(part));
                if a ^ b < unit {
                    reached.insert(a ^ b, self.kind_of_close_pair(smaller).max(at_least));
                } else if a < unit || b < unit {
                    reached.insert(a ^ b, at_least);
                }
            }
        }
        if digit.leaves(3) {
            effort.spend(total * unit)?;
            for (free, pairs) in (1..=total).rev().zip(close_pairs.chunks(unit as usize)) {
                let free_value = self.value(free);
                for (xor, &kind) in (0..).zip(pairs).filter(|&(_, &kind)| kind != MoveKind::Neither)
                {
                    reached.insert(free_value ^ xor, kind.max(at_least));
                }
            }
        }
        Ok(())
    }

    /// Two heaps are *close* if their values have the same high part. In the periodic part they
    /// stay so as both grow.
    fn kind_of_close_pair(&self, smaller: u64) -> MoveKind {
        if smaller >= self.pattern.preperiod { MoveKind::Level } else { MoveKind::Steady }
    }

    /// At `total * q + xor`, the best kind of close pair with that total and that xor. Only
    /// three-way splits need it.
    fn close_pairs(&self, effort: &mut Effort) -> Result<Vec<MoveKind>> {
        if self.code.most_parts() < 3 {
            return Ok(Vec::new());
        }
        let unit = self.unit();
        effort.spend(self.len() * unit)?;
        let mut kinds = vec![MoveKind::Neither; (self.len() * unit) as usize];
        let high_part = |&heap: &u64| self.value(heap) >> unit.ilog2();
        let mut heaps: Vec<u64> = (1..self.len()).collect();
        // The sort is stable, so that the heaps with one high part stay in ascending order.
        heaps.sort_by_key(high_part);
        for group in heaps.chunk_by(|a, b| high_part(a) == high_part(b)) {
            for (place, &smaller) in group.iter().enumerate() {
                effort.spend((group.len() - place) as u64)?;
                for &larger in
                    group[place..].iter().take_while(|&&larger| smaller + larger < self.len())
                {
                    let xor = self.value(smaller) ^ self.value(larger);
                    let best = &mut kinds[((smaller + larger) * unit + xor) as usize];
                    *best = self.kind_of_close_pair(smaller).max(*best);
                }
            }
        }
        Ok(kinds)
    }
}
