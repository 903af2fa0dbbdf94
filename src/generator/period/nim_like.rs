//! Codes that end in `[3]` and leave at most two heaps, such as Lasker's Nim, where the saltus is
//! a power of two. The conditions are numbered as in `docs/proofs.md`.

use super::{Period, Proof, observe};
use crate::base::values::Slice;
use crate::game::{Code, Shape};
use crate::generator::engine::Mex;

pub fn applies(code: &Code, shape: &Shape) -> bool {
    code.takes_any_large_amount() && shape.most_parts <= 2 && !shape.has_unequal_parts
}

pub fn prove(values: Slice, code: &Code) -> Option<Period> {
    let found = observe(values).filter(|found| found.saltus.is_power_of_two())?;
    // A multiple of the period makes more parts small, in the sense of condition 3.
    let claim = |times: u64| Claim {
        values,
        code,
        preperiod: found.preperiod.max(1),
        period: times * found.period,
        saltus: times * found.saltus,
    };
    [1, 2, 4, 8].into_iter().any(|times| claim(times).holds()).then(|| found.by(Proof::NimLike))
}

/// A pattern that `values` follow from the preperiod to their end.
pub(super) struct Claim<'a> {
    pub values: Slice<'a>,
    pub code: &'a Code,
    pub preperiod: u64,
    pub period: u64,
    pub saltus: u64,
}

impl Claim<'_> {
    pub fn holds(&self) -> bool {
        debug_assert!(self.preperiod >= 1 && self.saltus.is_power_of_two());
        let len = self.values.len() as u64;
        if len < 2 * self.preperiod + 3 * self.period + self.code.prefix_len() {
            return false;
        }
        let last_period = len - self.period..len;
        // Every heap of the last period, and every later one, can be reduced to any heap below
        // this.
        let always_reached = last_period.start - self.code.prefix_len();
        let bound = least_missing_from(0, (0..always_reached).map(|heap| self.value(heap)));
        let Some(floor) = bound.checked_sub(self.saltus) else { return false };
        let periodic_values = (self.preperiod..always_reached).map(|heap| self.value(heap));
        let early_max = self.values.take(self.preperiod + self.period).max();

        least_missing_from(floor, periodic_values) >= bound
            && last_period.clone().all(|heap| self.value(heap) > early_max)
            && last_period.clone().all(|heap| self.no_split_can_meet(heap))
            && last_period.clone().all(|heap| {
                least_missing_from(floor, self.steady_options(heap)) >= self.value(heap)
            })
    }

    fn value(&self, heap: u64) -> u64 {
        self.values.get(heap as usize)
    }

    /// The values of the smaller and the larger part of each split of `heap`.
    fn splits(&self, heap: u64) -> impl Iterator<Item = (u64, u64)> {
        let totals = self
            .code
            .prefix()
            .filter(|(_, digit)| digit.leaves(2))
            .map(move |(taken, _)| heap - taken);
        totals.flat_map(move |total| {
            (1..=total / 2).map(move |part| (self.value(part), self.value(total - part)))
        })
    }

    /// Condition 2.
    fn no_split_can_meet(&self, heap: u64) -> bool {
        let saltus = self.saltus;
        !self.splits(heap).any(|(a, b)| {
            let uncancelled = (a / saltus + b / saltus) * saltus + (a ^ b) % saltus;
            uncancelled
                .checked_sub(self.value(heap))
                .is_some_and(|excess| excess.is_multiple_of(2 * saltus))
        })
    }

    /// The values of the steady moves of condition 3.
    fn steady_options(&self, heap: u64) -> impl Iterator<Item = u64> {
        let rests =
            (self.preperiod..heap).filter(move |&rest| self.code.digit(heap - rest).leaves(1));
        let splits = self.splits(heap).filter(|&(small, _)| small < self.saltus);
        rests.map(|rest| self.value(rest)).chain(splits.map(|(small, large)| small ^ large))
    }
}

/// The least value from `floor` up that is not among `values`.
fn least_missing_from(floor: u64, values: impl Iterator<Item = u64>) -> u64 {
    let mut above_floor = Mex::default();
    values
        .filter_map(|value| value.checked_sub(floor))
        .for_each(|excess| above_floor.insert(excess));
    floor + above_floor.take()
}
