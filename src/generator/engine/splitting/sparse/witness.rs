//! Stage 2: showing, for a block of candidates, that every rare value below each is an option.
//!
//! ```text
//! make a bit plane for each packed common value
//! for each rare value v, on any thread:
//!     open = the heaps whose candidate exceeds v
//!     for each probe in v's list, a small heap i, and each digit b:
//!         open &= !plane[G(i) ^ v] shifted by i + b
//!     while many heaps are open: find a small witness i for one of them, and add it to the list
//!     for each heap still open: find a small witness
//! the heaps that no small witness serves are left to a scan of all their splits
//! ```
//!
//! A list grows only by probes that settled a heap which all the earlier ones missed, so it
//! converges on a greedy cover. It stops growing where a probe would cost more than it saves.

use std::ops::{ControlFlow, Range};

use super::super::Space;
use super::super::kernel::{self, PROBE_BATCH_HEAPS, Packed, ProbeBundle};
use super::small::{PackedBlock, SmallHeaps, SmallMove};
use super::tuning;
use crate::base::values::Slice;
use crate::generator::engine::Setup;
use crate::generator::vector::{self, BitSlices, Platform};

/// A heap of the block, and a packed rare value below its candidate that no small witness serves.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unsettled {
    pub index: usize,
    pub rare: u64,
}

/// What has been learned under one mask.
#[derive(Default)]
pub struct Witnesses {
    lists: Vec<ProbeList>,
    small: SmallHeaps,
    learning: Learning,
    /// A plane for each packed common value, `stride` words apart.
    planes: Vec<u64>,
    stride: usize,
    value_bits: BitSlices,
    rank_bits: BitSlices,
}

/// How much is spent on choosing probes.
///
/// Each rare value learns a list of its own, so the lists share a fixed budget: the more values a
/// game has, the less each may spend. A probe then also settles fewer heaps, so more are left open.
///
/// | Packed values | Witnesses compared | Each tried on | Left open |
/// |---|---|---|---|
/// | 16 | 64 | 64 heaps | one heap in 2048 |
/// | 256 | 5 | 4 heaps | one heap in 256 |
#[derive(Clone, Copy, Default)]
struct Learning {
    is_long_run: bool,
    /// Of the witnesses of one heap, this many are compared, and the best becomes a probe.
    witnesses_compared: usize,
    /// The open heaps that each is tried on.
    sample_heaps: usize,
    /// A list is long enough once it leaves one heap in this many open. Those are cheaper to scan.
    heaps_per_open_heap: usize,
    /// What a probe that needs a new bundle costs, in percent of one that joins an old one.
    new_bundle_percent: usize,
}

impl Learning {
    /// For a game with this many packed values and splitting digits, from heap `start` on.
    fn new(values: usize, digits: usize, start: u64) -> Self {
        let is_long_run = start >= tuning::LONG_RUN_HEAPS;
        let factor = if is_long_run { tuning::LONG_RUN_FACTOR } else { 1 };
        let compared = (tuning::WITNESSES_COMPARED_IN_ALL / values)
            .clamp(tuning::LEAST_WITNESSES_COMPARED, tuning::MOST_WITNESSES_COMPARED);
        let heaps_per_open_heap = (tuning::HEAPS_PER_OPEN_HEAP_IN_ALL / values)
            .clamp(tuning::LEAST_HEAPS_PER_OPEN_HEAP, tuning::MOST_HEAPS_PER_OPEN_HEAP);
        // A bundle is stored once, and shifted once for each digit. The lists of a game with more
        // values are longer, and more probes share that cost.
        let bundle_passes = 1 + tuning::PASSES_PER_SHIFT * digits;
        Self {
            is_long_run,
            witnesses_compared: factor * compared,
            sample_heaps: factor * factor * tuning::SAMPLE_HEAPS_IN_ALL / values,
            heaps_per_open_heap,
            new_bundle_percent: 100 + tuning::BUNDLE_PERCENT_IN_ALL * bundle_passes / values,
        }
    }
}

impl Witnesses {
    /// Prepares for the heaps from `start` on. `recent` are packed values from just before it.
    pub fn refresh(
        &mut self,
        platform: Platform,
        space: &Space,
        head: Slice,
        start: u64,
        recent: Slice,
    ) {
        let values = space.largest_packed() as usize + 1;
        let learning = Learning::new(values, space.splits.len(), start);
        let cached_heaps =
            (8 * tuning::CACHED_PLANE_BYTES / values).saturating_sub(tuning::PROBE_REACH_HEAPS);
        let block_len = cached_heaps
            .clamp(tuning::PROBE_REACH_HEAPS, tuning::MOST_BLOCK_HEAPS)
            .next_power_of_two();
        // An odd number of cache lines keeps the planes out of each other's sets.
        let stride = (tuning::PROBE_REACH_HEAPS + block_len) / 64 + 8;
        if stride != self.stride || learning.is_long_run != self.learning.is_long_run {
            self.lists.iter_mut().for_each(|list| list.bundles.clear());
            self.planes.clear();
        }
        self.learning = learning;
        self.stride = stride;
        self.small = SmallHeaps::new(platform, space, head, start, recent);
    }

    /// The most candidates that one call of [`Self::unsettled`] takes.
    pub fn block_len(&self) -> usize {
        (64 * self.stride - tuning::PROBE_REACH_HEAPS) / PROBE_BATCH_HEAPS * PROBE_BATCH_HEAPS
    }

    /// The farthest that a witness has reached back.
    pub fn depth(&self) -> u64 {
        self.lists.iter().map(|list| list.depth as u64).max().unwrap_or(0)
    }

    /// Returns what still lacks a witness, in order.
    ///
    /// `packed` holds [`tuning::PROBE_REACH_HEAPS`] values and then the block's. `ranks` counts the
    /// rare values below each of the block's. Both are padded to whole [`PROBE_BATCH_HEAPS`], with
    /// absent values and 0.
    pub fn unsettled(
        &mut self,
        setup: &Setup,
        space: &Space,
        packed: Slice,
        ranks: Slice,
    ) -> Vec<Unsettled> {
        debug_assert!(
            packed.len() == tuning::PROBE_REACH_HEAPS + ranks.len()
                && ranks.len() <= self.block_len()
        );
        let platform = setup.tuning.platform;
        let rare_values = vector::largest(platform, ranks) as usize;
        self.lists.resize_with(self.lists.len().max(rare_values), ProbeList::default);
        self.rank_bits.fill(platform, ranks, usize::BITS - rare_values.leading_zeros());
        self.make_planes(setup, packed);

        // Where any large heap may be taken whole, 0 needs no witness.
        let needed = usize::from(space.code.takes_any_large_heap_whole())..rare_values;
        match packed.width() {
            1 => self.settle::<u8>(setup, needed, bytemuck::cast_slice(packed.bytes())),
            _ => self.settle::<u16>(setup, needed, bytemuck::cast_slice(packed.bytes())),
        }

        let mut unsettled = Vec::new();
        for (rare, list) in (0..).zip(&mut self.lists) {
            unsettled.extend(list.unsettled.drain(..).map(|index| Unsettled { index, rare }));
        }
        unsettled.sort_unstable();
        unsettled
    }

    fn settle<P: Packed>(&mut self, setup: &Setup, rare_values: Range<usize>, packed: &[P]) {
        let probing = Probing {
            block: PackedBlock::new(setup.tuning.platform, &self.small, packed),
            learning: self.learning,
            planes: bytemuck::cast_slice(&self.planes),
            plane_bytes: 8 * self.stride,
            rank_bits: &self.rank_bits,
        };
        let lists = self.lists.get_mut(rare_values.clone()).unwrap_or_default();
        let piece_len =
            if setup.budget.threads > 1 { tuning::LISTS_PER_PIECE } else { lists.len().max(1) };
        setup.budget.each_piece(lists, piece_len, |first, lists| {
            let mut work = WorkSpace::default();
            for (value, list) in (rare_values.start + first..).zip(lists) {
                probing.settle(value as u16, list, &mut work);
            }
        });
    }

    fn make_planes(&mut self, setup: &Setup, packed: Slice) {
        let platform = setup.tuning.platform;
        let values = vector::present_values(platform, packed);
        // Planes never go away, since old probes point into them.
        let count = values.next_multiple_of(8).max(self.planes.len() / self.stride);
        self.planes.resize(count * self.stride, 0);
        // With a bit to spare, an absent value matches no plane. Without one it matches the last,
        // which no probe reads.
        let bits = (usize::BITS - count.leading_zeros()).min(8 * packed.width() as u32);
        self.value_bits.fill(platform, packed, bits);
        setup.budget.each_piece(
            &mut self.planes,
            tuning::PLANES_PER_PIECE * self.stride,
            |first, planes| {
                self.value_bits.equal_to(platform, first / self.stride, planes, self.stride);
            },
        );
    }
}

/// What is kept for one rare value.
#[derive(Clone, Default)]
struct ProbeList {
    bundles: Vec<ProbeBundle>,
    /// The farthest that a witness of this value has reached back.
    depth: usize,
    /// The heaps of the current block, by index, that no small witness serves.
    unsettled: Vec<usize>,
}

impl ProbeList {
    fn len(&self) -> usize {
        self.bundles.iter().map(|bundle| bundle.starts.len()).sum()
    }

    fn bundle_of(&self, shifts: u64) -> Option<usize> {
        self.bundles.iter().position(|bundle| bundle.shifts == shifts)
    }

    fn add(&mut self, shifts: u64, start: u32) {
        match self.bundle_of(shifts) {
            Some(bundle) => self.bundles[bundle].starts.push(start),
            None => self.bundles.push(ProbeBundle { shifts, starts: vec![start] }),
        }
    }
}

#[derive(Default)]
struct WorkSpace {
    open_bits: Vec<u64>,
    hits: Vec<u64>,
    /// The indices of the heaps that have no witness yet.
    open: Vec<u32>,
}

/// One block, as each rare value's task sees it.
struct Probing<'a, P> {
    block: PackedBlock<'a, P>,
    learning: Learning,
    planes: &'a [u8],
    plane_bytes: usize,
    rank_bits: &'a BitSlices,
}

impl<P: Packed> Probing<'_, P> {
    fn settle(&self, value: u16, list: &mut ProbeList, work: &mut WorkSpace) {
        self.apply_probes(value, list, work);
        let tolerated = self.block.len() / self.learning.heaps_per_open_heap + 2;
        // Some slack keeps a block that is unlucky from lengthening the list.
        if work.open.len() > 2 * tolerated {
            self.learn_probes(value, list, work, tolerated);
        }
        for &index in &work.open {
            match self.block.each_witness(value, index as usize, ControlFlow::Break).break_value() {
                Some(witness) => list.depth = list.depth.max(witness.depth()),
                None => list.unsettled.push(index as usize),
            }
        }
    }

    /// Leaves in `work.open` the heaps that need `value` and that no probe hits.
    fn apply_probes(&self, value: u16, list: &ProbeList, work: &mut WorkSpace) {
        let platform = self.block.platform;
        work.open_bits.resize(self.block.len() / 64, 0);
        self.rank_bits.above(platform, value.into(), &mut work.open_bits);
        for bundle in &list.bundles {
            kernel::clear_hits(platform, &mut work.open_bits, self.planes, bundle, &mut work.hits);
        }
        work.open.clear();
        vector::list_ones(platform, &work.open_bits, &mut work.open);
    }

    /// Adds probes, each of which settles an open heap and perhaps more, until `tolerated` heaps
    /// are left.
    fn learn_probes(
        &self,
        value: u16,
        list: &mut ProbeList,
        work: &mut WorkSpace,
        tolerated: usize,
    ) {
        let mut room = tuning::MOST_PROBES_PER_LIST.saturating_sub(list.len());
        while work.open.len() > tolerated && room > 0 {
            let index = work.open.swap_remove(work.open.len() / 2) as usize;
            let Some(best) = self.best_witness(value, index, list, &work.open) else {
                list.unsettled.push(index);
                continue;
            };
            let start = usize::from(best.partner) * self.plane_bytes
                + tuning::PROBE_REACH_HEAPS / 8
                - best.offset / 8;
            list.add(best.bit_shifts(), start as u32);
            list.depth = list.depth.max(best.depth());
            self.block.drop_served(&best, &mut work.open);
            room -= 1;
        }
    }

    /// Of the first witnesses of `value` at one heap, the one that would make the best probe.
    fn best_witness(
        &self,
        value: u16,
        index: usize,
        list: &ProbeList,
        open: &[u32],
    ) -> Option<SmallMove> {
        let mut best: Option<(usize, SmallMove)> = None;
        let mut seen = 0;
        let _ = self.block.each_witness(value, index, |rival| {
            let merit = self.merit(&rival, list, open);
            if best.is_none_or(|(best_merit, _)| merit > best_merit) {
                best = Some((merit, rival));
            }
            seen += 1;
            if seen < self.learning.witnesses_compared {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        best.map(|(_, witness)| witness)
    }

    /// The share of the open heaps that a probe would settle, for what it would cost, on some
    /// scale.
    fn merit(&self, rival: &SmallMove, list: &ProbeList, open: &[u32]) -> usize {
        let sample = &open[..open.len().min(self.learning.sample_heaps)];
        let seen = self.block.count_served(rival, sample) * tuning::PROBE_REACH_HEAPS;
        let expected = tuning::PRIOR_HEAPS
            * self.block.small.frequency(rival.partner)
            * rival.echoes.count_ones() as usize;
        let needs_new_bundle =
            !list.bundles.is_empty() && list.bundle_of(rival.bit_shifts()).is_none();
        // To divide by this probe's cost is to multiply by that of the other kind.
        let cheapness = if needs_new_bundle { 100 } else { self.learning.new_bundle_percent };
        (seen + expected) * cheapness
    }
}
