//! One winning move in a huge heap of a code, for when listing the moves in order would never come
//! to one.
//!
//! The proofs of `saltus` and `pumping` show what such a move may look like. It leaves a *free*
//! heap whose value is close to the one wanted, or none. The rest is at most two heaps of nearly
//! the same size, which a repeating digit allows to be small. How close, how nearly and how small
//! is doubled until a move is found.

use std::time::Instant;

use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::game::Code;
use crate::generator::period::Period;
use crate::generator::sequence::Oracle;

pub struct FarMove<'a> {
    pub budget: &'a Budget,
    pub oracle: &'a mut Oracle,
    pub code: &'a Code,
    pub pattern: Period,
    pub heap: u64,
    pub wanted: u64,
    pub deadline: Instant,
}

impl FarMove<'_> {
    /// The heaps that a move to the wanted value leaves, ascending. `None` if the time runs out.
    pub fn find(&mut self) -> Result<Option<Vec<u64>>> {
        for laps in (0..u64::BITS).map(|doublings| 1 << doublings) {
            let width =
                self.pattern.period.saturating_mul(laps).saturating_add(self.pattern.preperiod);
            for free in self.free_heaps(laps, width)? {
                for total in self.totals_beside(free, width) {
                    self.budget.check_stop()?;
                    if Instant::now() > self.deadline {
                        return Ok(None);
                    }
                    if let Some(parts) = self.complete(free, total, width)? {
                        return Ok(Some(parts));
                    }
                }
            }
        }
        Ok(None)
    }

    /// No heap, written 0, then the heaps up to `width`, and those within `laps` periods of where
    /// the pattern comes to the wanted value.
    fn free_heaps(&mut self, laps: u64, width: u64) -> Result<impl Iterator<Item = u64> + use<>> {
        let Period { preperiod, period, saltus, .. } = self.pattern;
        let gain = self.wanted.saturating_sub(self.oracle.value(preperiod)?);
        let centre =
            gain.checked_div(saltus).unwrap_or(0).saturating_mul(period).saturating_add(preperiod);
        let radius = period.saturating_mul(laps);
        let first_far = centre.saturating_sub(radius).max(width.saturating_add(1));
        Ok((0..=width.min(self.heap))
            .chain(first_far..=centre.saturating_add(radius).min(self.heap)))
    }

    /// The tokens that may be left beside `free`: by a digit of the prefix, or a few by a repeating
    /// digit.
    fn totals_beside(&self, free: u64, width: u64) -> impl Iterator<Item = u64> + use<> {
        let others = self.heap - free;
        let few =
            if self.code.block().is_empty() { 0 } else { width.saturating_mul(2).min(others) };
        (others.saturating_sub(self.code.prefix_len())..=others).chain(0..few)
    }

    /// A move to the wanted value that leaves `free`, and `total` tokens in one heap or in two, the
    /// smaller of which is within `width` of half.
    fn complete(&mut self, free: u64, total: u64, width: u64) -> Result<Option<Vec<u64>>> {
        let digit = self.code.digit(self.heap - free - total);
        let near_half = (total / 2).saturating_sub(width).max(1)..=total / 2;
        let may_split = digit.leaves(2 + u32::from(free > 0));
        let wanted_of_rest = self.wanted ^ self.oracle.value(free)?;
        for smaller in [0].into_iter().chain(near_half.take_while(|_| may_split)) {
            if self.oracle.value(smaller)? ^ self.oracle.value(total - smaller)? != wanted_of_rest {
                continue;
            }
            let mut parts: Vec<u64> =
                [free, smaller, total - smaller].into_iter().filter(|&part| part > 0).collect();
            parts.sort_unstable();
            let has_equal_parts = parts.windows(2).any(|pair| pair[0] == pair[1]);
            if digit.leaves(parts.len() as u32) && !(digit.unequal() && has_equal_parts) {
                return Ok(Some(parts));
            }
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::generator::engine::tests::game;
    use crate::generator::sequence::Sequence;

    #[test]
    fn a_huge_heap_has_a_legal_move_to_each_smaller_value() {
        let mut rng = fastrand::Rng::with_seed(1);
        let budget = Budget::new(1, 1 << 30);
        let ample_time = Duration::from_secs(60);
        for notation in [
            "0.28", "0.9C", "0.B8", "0.3F", "0.8", "0.[37]", "0.[8]", "lasker", "0.05!",
            "0.163[1]", "0.[4]",
        ] {
            let game = game(notation);
            let code = game.code().unwrap();
            let mut sequence = Sequence::new(&game);
            let pattern = sequence
                .period(4000)
                .unwrap()
                .filter(|found| found.proof.is_some())
                .expect(notation);
            let mut oracle = Oracle::new(sequence, 1);
            for _ in 0..10 {
                let heap = rng.u64(1 << 40..1 << 62);
                let Some(most) = oracle.value(heap).unwrap().checked_sub(1) else { continue };
                for wanted in [0, most.min(5), rng.u64(..=most), most] {
                    let deadline = Instant::now() + ample_time;
                    let mut far = FarMove {
                        budget: &budget,
                        oracle: &mut oracle,
                        code,
                        pattern,
                        heap,
                        wanted,
                        deadline,
                    };
                    let parts = far.find().unwrap().expect(notation);
                    let digit = code.digit(heap - parts.iter().sum::<u64>());
                    assert!(
                        digit.leaves(parts.len() as u32) && !parts.contains(&0),
                        "{notation}: {heap} to {parts:?}"
                    );
                    assert!(
                        !digit.unequal() || parts.is_sorted_by(|a, b| a < b),
                        "{notation}: {heap} to {parts:?}"
                    );
                    assert_eq!(
                        parts.iter().fold(0, |xor, &part| xor ^ oracle.value(part).unwrap()),
                        wanted
                    );
                }
            }
        }
    }
}
