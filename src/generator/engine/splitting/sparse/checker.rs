//! Stage 2: candidates become values, up to the first that lacks a witness.
//!
//! Ranges are probed for small witnesses side by side, each as if all candidates before it were
//! right. They are committed in order, which makes that true, and then the few heaps that are left
//! look for deep witnesses in the history.

use std::sync::Arc;

use super::super::held::HeldValues;
use super::super::kernel::{NarrowValue, PROBE_BATCH_HEAPS};
use super::super::{Mask, Space};
use super::guesser::Sequel;
use super::tuning;
use super::unpacker::unpack;
use super::witness::{Unsettled, Witnesses};
use crate::base::error::Result;
use crate::base::values::{Slice, Values};
use crate::generator::engine::{History, Setup};
use crate::generator::vector::{self, Platform};

/// What checking some candidates came to.
#[derive(Default)]
pub struct Checked {
    /// No witness reached back farther.
    pub depth: u64,
    /// The next heap is not its candidate, or that takes a closer look. The later candidates are
    /// void.
    pub stopped: bool,
}

pub struct Checker {
    platform: Platform,
    mask: Mask,
    /// See [`Space::packed_bound`].
    bound: u64,
    /// The bytes of a value in the history.
    width: usize,
    witnesses: Arc<Witnesses>,
}

impl Checker {
    pub fn new(platform: Platform, space: &Space, width: usize, witnesses: Arc<Witnesses>) -> Self {
        Self { platform, mask: space.mask, bound: space.packed_bound(), width, witnesses }
    }
}

impl Sequel for Checker {
    type Result = Probed;
    const REACH: usize = tuning::PROBE_REACH_HEAPS;

    fn costs(&self) -> (f64, u64) {
        self.witnesses.costs()
    }

    fn run(&self, start: u64, mut packed: Values) -> Probed {
        let candidates = packed.as_slice().skip(Self::REACH);
        let count = below_bound(self.platform, self.bound, candidates).len();
        let is_cut_short = count < candidates.len();
        if count == 0 {
            return Probed { is_cut_short, ..Probed::default() };
        }
        let padded = count.next_multiple_of(PROBE_BATCH_HEAPS);
        packed.truncate(Self::REACH + count);
        packed.resize(Self::REACH + padded, u64::MAX);
        let candidates = packed.as_slice().skip(Self::REACH);
        let (mut values, mut ranks) =
            unpack(self.platform, self.mask, start, candidates, self.width);
        values.truncate(count);
        // The padding needs no witness.
        ranks.truncate(count);
        ranks.resize(padded, 0);
        let unsettled =
            self.witnesses.unsettled(self.platform, packed.as_slice(), ranks.as_slice());
        Probed { values, committed: 0, unsettled, is_cut_short }
    }
}

/// A range of candidates, as values, after the search for small witnesses.
#[derive(Default)]
pub struct Probed {
    values: Values,
    /// How many of them the history has.
    committed: usize,
    /// What the others still lack, in order.
    unsettled: Vec<Unsettled>,
    /// Whether the candidate after the values is left to the dense method.
    is_cut_short: bool,
}

impl Probed {
    pub fn is_empty(&self) -> bool {
        self.committed == self.values.len()
    }

    /// Appends the next values to the history: `most` at most, and only up to the first that lacks
    /// a witness.
    pub fn commit(
        &mut self,
        most: u64,
        space: &mut Space,
        history: &mut History,
        setup: &Setup,
    ) -> Result<Checked> {
        let first = history.len();
        let range_start = first - self.committed as u64;
        // They go in on trial, since later ones may have them as witnesses.
        let values = self.values.as_slice().skip(self.committed).take(most);
        history.extend(values)?;
        self.committed += values.len();
        let due = self.unsettled.partition_point(|unsettled| unsettled.index < self.committed);
        let due: Vec<_> = self.unsettled.drain(..due).collect();
        let deep = match history.width() {
            1 => find_deep_witnesses::<u8>(history, space, setup, range_start, &due),
            _ => find_deep_witnesses::<u16>(history, space, setup, range_start, &due),
        };
        history.truncate(deep.first_failure.unwrap_or(history.len()));
        let largest = vector::largest(setup.tuning.platform, history.latest(history.len() - first));
        space.max_value = space.max_value.max(largest);
        let stopped = deep.first_failure.is_some() || self.is_cut_short && self.is_empty();
        Ok(Checked { depth: deep.depth, stopped })
    }
}

/// The candidates before the first that may change the mask or the width, which is left to the
/// dense method.
pub(super) fn below_bound<'a>(platform: Platform, bound: u64, candidates: Slice<'a>) -> Slice<'a> {
    if vector::largest(platform, candidates) < bound {
        return candidates;
    }
    candidates.take(candidates.iter().take_while(|&candidate| candidate < bound).count() as u64)
}

struct DeepWitnesses {
    depth: u64,
    /// The first heap for which no witness was found among the values held.
    first_failure: Option<u64>,
}

fn find_deep_witnesses<T: NarrowValue>(
    history: &History,
    space: &Space,
    setup: &Setup,
    start: u64,
    unsettled: &[Unsettled],
) -> DeepWitnesses {
    debug_assert!(unsettled.is_sorted(), "a witness counts only if all earlier heaps have theirs");
    let held = HeldValues::<T>::new(history);
    let mut deepest = 0;
    for &Unsettled { index, rare } in unsettled {
        let heap = start + index as u64;
        let value = space.mask.unpack(heap, rare, false);
        // One look can take every split, so a cancelled run gives up on this heap and the later
        // ones.
        let depth = match setup.budget.check_stop() {
            Ok(()) => held.find_witness(setup.tuning.platform, space, heap, value),
            Err(_) => None,
        };
        let Some(depth) = depth else {
            return DeepWitnesses { depth: deepest, first_failure: Some(heap) };
        };
        deepest = deepest.max(depth);
    }
    DeepWitnesses { depth: deepest, first_failure: None }
}
