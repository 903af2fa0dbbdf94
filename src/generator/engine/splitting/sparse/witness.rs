//! Stage 2: showing, for a range of candidates, that every rare value below each is an option.
//!
//! ```text
//! make a bit plane for each packed common value
//! for each rare value v:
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
//!
//! Workers take a range each, and share the lists. A probe is a fact about a small heap, so it
//! holds whichever range it was learned on.

use std::ops::{ControlFlow, Range};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::super::Space;
use super::super::kernel::{self, PROBE_BATCH_HEAPS, Packed, ProbeBundle};
use super::small::{PackedBlock, SmallHeaps, SmallMove};
use super::tuning;
use crate::base::values::Slice;
use crate::generator::vector::{self, BitSlices, Platform};

/// A heap of the range, and a packed rare value below its candidate that no small witness serves.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unsettled {
    pub index: usize,
    pub rare: u64,
}

/// What has been learned under one mask.
#[derive(Default)]
pub struct Witnesses {
    /// One for each packed rare value.
    lists: Vec<Mutex<ProbeList>>,
    /// The least of those that needs a witness.
    least_needed: usize,
    small: SmallHeaps,
    learning: Learning,
    packed_values: usize,
    /// The words from one plane to the next.
    stride: usize,
    spare_planes: Mutex<Vec<Planes>>,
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
    /// The same, prepared for the heaps from `start` on. `recent` are packed values from just
    /// before it.
    pub fn refreshed(
        &self,
        platform: Platform,
        space: &Space,
        head: Slice,
        start: u64,
        recent: Slice,
    ) -> Self {
        let values = space.largest_packed() as usize + 1;
        let learning = Learning::new(values, space.splits.len(), start);
        let cached_heaps =
            (8 * tuning::CACHED_PLANE_BYTES / values).saturating_sub(tuning::PROBE_REACH_HEAPS);
        let range_heaps = cached_heaps
            .clamp(tuning::PROBE_REACH_HEAPS, tuning::MOST_RANGE_HEAPS)
            .next_power_of_two();
        // An odd number of cache lines keeps the planes out of each other's sets.
        let stride = (tuning::PROBE_REACH_HEAPS + range_heaps) / 64 + 8;
        let (mut lists, mut spare_planes) = (Vec::new(), Vec::new());
        if stride == self.stride && learning.is_long_run == self.learning.is_long_run {
            // What a worker still holds is given up. After a fork it would never let go.
            let copy = |list: &Mutex<ProbeList>| list.try_lock().map(|list| list.clone()).ok();
            lists.extend(self.lists.iter().map(|list| Mutex::new(copy(list).unwrap_or_default())));
            if let Ok(mut planes) = self.spare_planes.try_lock() {
                spare_planes.append(&mut planes);
            }
        }
        lists.resize_with(space.packed_bound() as usize, Mutex::default);
        Self {
            lists,
            // Where any large heap may be taken whole, 0 needs no witness.
            least_needed: usize::from(space.code.takes_any_large_heap_whole()),
            small: SmallHeaps::new(platform, space, head, start, recent),
            learning,
            packed_values: values,
            stride,
            spare_planes: Mutex::new(spare_planes),
        }
    }

    /// The most candidates that one call of [`Self::unsettled`] takes.
    pub fn longest_range(&self) -> usize {
        (64 * self.stride - tuning::PROBE_REACH_HEAPS) / PROBE_BATCH_HEAPS * PROBE_BATCH_HEAPS
    }

    /// Roughly, the cycles for a heap, and the bytes for a worker: its planes and its ranges.
    pub fn costs(&self) -> (f64, u64) {
        let cycles = tuning::CYCLES_PER_SQUARED_VALUE * self.packed_values.pow(2) as f64;
        (cycles, (8 * self.stride * self.packed_values + 16 * self.longest_range()) as u64)
    }

    /// Returns what still lacks a witness, in order, and the farthest that a witness reached back.
    ///
    /// `packed` holds [`tuning::PROBE_REACH_HEAPS`] values and then the range's. `ranks` counts the
    /// rare values below each of the range's. Both are padded to whole [`PROBE_BATCH_HEAPS`], with
    /// absent values and 0.
    pub fn unsettled(
        &self,
        platform: Platform,
        packed: Slice,
        ranks: Slice,
    ) -> (Vec<Unsettled>, u64) {
        debug_assert!(
            packed.len() == tuning::PROBE_REACH_HEAPS + ranks.len()
                && ranks.len() <= self.longest_range()
        );
        let rare_values = vector::largest(platform, ranks) as usize;
        let mut planes = lock(&self.spare_planes).pop().unwrap_or_default();
        planes.ranks.fill(platform, ranks, usize::BITS - rare_values.leading_zeros());
        planes.fill(platform, packed, self.stride);
        let needed = self.least_needed..rare_values;
        let bytes = packed.bytes();
        let (mut unsettled, depth) = match packed.width() {
            1 => self.settle::<u8>(platform, needed, bytemuck::cast_slice(bytes), &mut planes),
            _ => self.settle::<u16>(platform, needed, bytemuck::cast_slice(bytes), &mut planes),
        };
        lock(&self.spare_planes).push(planes);
        unsettled.sort_unstable();
        (unsettled, depth)
    }

    fn settle<P: Packed>(
        &self,
        platform: Platform,
        rare_values: Range<usize>,
        packed: &[P],
        planes: &mut Planes,
    ) -> (Vec<Unsettled>, u64) {
        let mut work = WorkSpace::default();
        let mut depth = 0;
        let mut settle = |value: usize, list: &mut ProbeList| {
            // A probe may look for a value that this range lacks.
            planes.words.resize(planes.words.len().max(list.planes_read * self.stride), 0);
            let probing = Probing {
                block: PackedBlock::new(platform, &self.small, packed),
                learning: self.learning,
                planes: bytemuck::cast_slice(&planes.words),
                plane_bytes: 8 * self.stride,
                rank_bits: &planes.ranks,
            };
            probing.settle(value as u16, list, &mut work);
            depth = depth.max(list.depth);
        };
        // A list that another worker holds is left till last.
        let mut put_off = Vec::new();
        for value in rare_values {
            match self.lists[value].try_lock() {
                Ok(mut list) => settle(value, &mut list),
                Err(_) => put_off.push(value),
            }
        }
        put_off.into_iter().for_each(|value| settle(value, &mut lock(&self.lists[value])));
        (work.unsettled, depth as u64)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One range, with a bit for each heap.
#[derive(Default)]
struct Planes {
    /// A plane for each packed common value.
    words: Vec<u64>,
    values: BitSlices,
    ranks: BitSlices,
}

impl Planes {
    fn fill(&mut self, platform: Platform, packed: Slice, stride: usize) {
        // Every plane is written, so that none keeps the bits of an earlier range.
        let count = vector::present_values(platform, packed)
            .max(self.words.len() / stride)
            .next_multiple_of(8);
        self.words.resize(count * stride, 0);
        // With a bit to spare, an absent value matches no plane. Without one it matches the last,
        // which no probe reads.
        let bits = (usize::BITS - count.leading_zeros()).min(8 * packed.width() as u32);
        self.values.fill(platform, packed, bits);
        self.values.equal_to(platform, 0, &mut self.words, stride);
    }
}

/// What is kept for one rare value.
#[derive(Clone, Default)]
struct ProbeList {
    bundles: Vec<ProbeBundle>,
    /// One more than the highest plane that a probe reads.
    planes_read: usize,
    /// The farthest that a witness of this value has reached back.
    depth: usize,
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
    unsettled: Vec<Unsettled>,
}

/// One range, as each rare value sees it.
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
        // Some slack keeps a range that is unlucky from lengthening the list.
        if work.open.len() > 2 * tolerated {
            self.learn_probes(value, list, work, tolerated);
        }
        for &index in &work.open {
            match self.block.each_witness(value, index as usize, ControlFlow::Break).break_value() {
                Some(witness) => list.depth = list.depth.max(witness.depth()),
                None => {
                    work.unsettled.push(Unsettled { index: index as usize, rare: value.into() })
                }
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
                work.unsettled.push(Unsettled { index, rare: value.into() });
                continue;
            };
            let start = usize::from(best.partner) * self.plane_bytes
                + tuning::PROBE_REACH_HEAPS / 8
                - best.offset / 8;
            list.add(best.bit_shifts(), start as u32);
            list.planes_read = list.planes_read.max(usize::from(best.partner) + 1);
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
