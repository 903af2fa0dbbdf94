//! Stage 2: candidates become values, up to the first that lacks a witness.

use super::super::Space;
use super::super::held::HeldValues;
use super::super::kernel::{NarrowValue, PROBE_BATCH_HEAPS};
use super::tuning;
use super::unpacker::Unpacker;
use super::witness::{Unsettled, Witnesses};
use crate::base::error::Result;
use crate::base::values::{Slice, Values};
use crate::generator::engine::{History, Setup};
use crate::generator::vector::{self, Platform};

/// What checking some candidates came to.
#[derive(Default)]
pub struct Checked {
    /// The farthest that a witness reached back.
    pub depth: u64,
    /// The next heap is not its candidate, or that takes a closer look. The later candidates are
    /// void.
    pub stopped: bool,
}

pub struct Checker {
    /// [`tuning::PROBE_REACH_HEAPS`] certain values, and then the candidates to check.
    packed: Values,
    /// See [`Space::packed_bound`].
    bound: u64,
    unpacker: Unpacker,
}

impl Checker {
    /// `recent` are the latest [`tuning::PROBE_REACH_HEAPS`] packed values.
    pub fn new(recent: Values, space: &Space) -> Self {
        Self { packed: recent, bound: space.packed_bound(), unpacker: Unpacker::default() }
    }

    /// Appends the candidates to the history, up to the first that lacks a witness.
    pub fn check(
        &mut self,
        candidates: Slice,
        space: &mut Space,
        witnesses: &mut Witnesses,
        history: &mut History,
        setup: &Setup,
    ) -> Result<Checked> {
        let platform = setup.tuning.platform;
        let start = history.len();
        let usable = below_bound(platform, self.bound, candidates);
        if usable.is_empty() {
            return Ok(Checked { depth: 0, stopped: true });
        }
        self.append_on_trial(platform, usable, space, history)?;
        let unsettled = witnesses.unsettled(
            setup,
            space,
            self.packed.as_slice(),
            self.unpacker.ranks.as_slice(),
        );
        self.slide_past(usable.len());
        let deep = match history.width() {
            1 => {
                find_deep_witnesses(HeldValues::<u8>::new(history), space, setup, start, &unsettled)
            }
            _ => find_deep_witnesses(
                HeldValues::<u16>::new(history),
                space,
                setup,
                start,
                &unsettled,
            ),
        };
        history.truncate(deep.first_failure.unwrap_or(history.len()));
        space.max_value =
            space.max_value.max(vector::largest(platform, history.latest(history.len() - start)));
        let stopped = history.len() < start + candidates.len() as u64;
        Ok(Checked { depth: deep.depth.max(witnesses.depth()), stopped })
    }

    /// Puts the candidates where later ones can find them as witnesses: the history, and
    /// `self.packed`.
    fn append_on_trial(
        &mut self,
        platform: Platform,
        candidates: Slice,
        space: &Space,
        history: &mut History,
    ) -> Result<()> {
        debug_assert!(
            self.packed.len() == tuning::PROBE_REACH_HEAPS
                && self.packed.width() == candidates.width()
        );
        let count = candidates.len();
        self.packed.extend(candidates);
        self.packed.resize(
            tuning::PROBE_REACH_HEAPS + count.next_multiple_of(PROBE_BATCH_HEAPS),
            u64::MAX,
        );
        let padded = self.packed.as_slice().skip(tuning::PROBE_REACH_HEAPS);
        let values =
            self.unpacker.unpack(platform, space.mask, history.len(), padded, history.width());
        history.extend(values.take(count as u64))?;
        // The padding needs no witness.
        self.unpacker.ranks.truncate(count);
        self.unpacker.ranks.resize(padded.len(), 0);
        Ok(())
    }

    fn slide_past(&mut self, count: usize) {
        self.packed.truncate(tuning::PROBE_REACH_HEAPS + count);
        self.packed.drop_first(count);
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
    held: HeldValues<T>,
    space: &Space,
    setup: &Setup,
    start: u64,
    unsettled: &[Unsettled],
) -> DeepWitnesses {
    debug_assert!(unsettled.is_sorted(), "a witness counts only if all earlier heaps have theirs");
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
