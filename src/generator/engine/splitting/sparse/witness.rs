//! Stage 2: showing, for a chunk of candidates, that every rare value below each is an option.
//!
//! ```text
//! make a bit plane for each packed common value
//! for each rare value v, on any thread:
//!     open = the heaps whose candidate exceeds v
//!     for each probe in v's list, a small heap i: open &= !plane[G(i) ^ v] shifted by i + b, for each digit b
//!     while many heaps are open: find a small witness i for one of them, and add it to the list
//!     for each heap still open: find a small witness
//! the heaps that no small witness serves are left to a scan of all their splits
//! ```
//!
//! A list grows only by probes that settled a heap which all the earlier ones missed, so it
//! converges on a greedy cover. It stops growing where a probe would cost more than it saves.

use std::ops::{ControlFlow, Range};

use super::small::{Chunk, Move, SmallHeaps};
use crate::base::values::Slice;
use crate::generator::engine::Setup;
use crate::generator::engine::splitting::Space;
use crate::generator::engine::splitting::kernel::{self, LANES, Packed, ProbeGroup};
use crate::generator::vector::{self, BitSlices, Platform};

/// The farthest that a probe reaches back. Planes cover this many heaps before each chunk.
pub const REACH: usize = 4 * LANES;
pub const LONGEST_CHUNK: usize = 32 * LANES;
/// Past this many probes, a list costs more than looking for the witnesses that it would find.
const LONGEST_LIST: usize = 4096;
/// Bytes of planes that stay in L2. Longer chunks would make each probe a load from farther away.
const CACHED_BYTES: usize = 384 << 10;
/// Lists are learned afresh, and with more care, once a run has proved this long.
const LONG_RUN: u64 = 1 << 25;

/// A heap of the chunk, and a packed rare value below its candidate that no small witness serves.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unsettled {
    pub index: usize,
    pub rare: u64,
}

/// What has been learned under one mask.
#[derive(Default)]
pub struct Witnesses {
    lists: Vec<List>,
    small: SmallHeaps,
    care: Care,
    /// A plane for each packed common value, `stride` words apart.
    planes: Vec<u64>,
    stride: usize,
    value_bits: BitSlices,
    rank_bits: BitSlices,
}

/// How much is spent on choosing probes. With more values there are more lists to learn, each is
/// longer, and each probe settles fewer heaps. The constants are from profiles of games with 16 to
/// 280 packed values.
#[derive(Clone, Copy, Default)]
struct Care {
    is_long_run: bool,
    /// The witnesses of one heap that are compared.
    rivals: usize,
    /// The open heaps that each is tried on.
    sample: usize,
    /// One open heap in this many is cheaper to look for than to probe for.
    rarity: usize,
    /// A probe that joins a group counts for this many hundredths of one that would start another.
    group_bonus: usize,
}

impl Care {
    fn new(values: usize, digits: usize, start: u64) -> Self {
        let is_long_run = start >= LONG_RUN;
        let effort = if is_long_run { 4 } else { 1 };
        Self {
            is_long_run,
            rivals: effort * (1280 / values).clamp(4, 64),
            sample: effort * effort * 1024 / values,
            rarity: (40_000 / values).clamp(256, 2048),
            group_bonus: 100 + 800 * (1 + 3 * digits) / values,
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
        let care = Care::new(values, space.splits.len(), start);
        let cached_heaps = (8 * CACHED_BYTES / values).saturating_sub(REACH);
        let chunk_len = cached_heaps.clamp(REACH, LONGEST_CHUNK).next_power_of_two();
        // An odd number of cache lines keeps the planes out of each other's sets.
        let stride = (REACH + chunk_len) / 64 + 8;
        if stride != self.stride || care.is_long_run != self.care.is_long_run {
            self.lists.iter_mut().for_each(|list| list.groups.clear());
            self.planes.clear();
        }
        self.care = care;
        self.stride = stride;
        self.small = SmallHeaps::new(platform, space, head, start, recent);
    }

    /// The most candidates that one call of [`Self::unsettled`] takes.
    pub fn chunk_len(&self) -> usize {
        (64 * self.stride - REACH) / LANES * LANES
    }

    /// The farthest that a witness has reached back.
    pub fn depth(&self) -> u64 {
        self.lists.iter().map(|list| list.depth as u64).max().unwrap_or(0)
    }

    /// Returns what still lacks a witness, in order.
    ///
    /// `packed` holds [`REACH`] values and then the chunk's. `ranks` counts the rare values below
    /// each of the chunk's. Both are padded to whole [`LANES`], with absent values and 0.
    pub fn unsettled(
        &mut self,
        setup: &Setup,
        space: &Space,
        packed: Slice,
        ranks: Slice,
    ) -> Vec<Unsettled> {
        debug_assert!(packed.len() == REACH + ranks.len() && ranks.len() <= self.chunk_len());
        let platform = setup.tuning.platform;
        let rare_values = vector::largest(platform, ranks) as usize;
        self.lists.resize_with(self.lists.len().max(rare_values), List::default);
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
            chunk: Chunk::new(setup.tuning.platform, &self.small, packed),
            care: self.care,
            planes: bytemuck::cast_slice(&self.planes),
            plane_bytes: 8 * self.stride,
            rank_bits: &self.rank_bits,
        };
        let lists = self.lists.get_mut(rare_values.clone()).unwrap_or_default();
        let piece_len = if setup.budget.threads > 1 { 2 } else { lists.len().max(1) };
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
        setup.budget.each_piece(&mut self.planes, 32 * self.stride, |first, planes| {
            self.value_bits.equal_to(platform, first / self.stride, planes, self.stride);
        });
    }
}

/// What is kept for one rare value.
#[derive(Clone, Default)]
struct List {
    groups: Vec<ProbeGroup>,
    /// The farthest that a witness of this value has reached back.
    depth: usize,
    /// The heaps of the current chunk, by index, that no small witness serves.
    unsettled: Vec<usize>,
}

impl List {
    fn len(&self) -> usize {
        self.groups.iter().map(|group| group.starts.len()).sum()
    }

    fn group_of(&self, shifts: u64) -> Option<usize> {
        self.groups.iter().position(|group| group.shifts == shifts)
    }

    fn add(&mut self, shifts: u64, start: u32) {
        match self.group_of(shifts) {
            Some(group) => self.groups[group].starts.push(start),
            None => self.groups.push(ProbeGroup { shifts, starts: vec![start] }),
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

/// One chunk, as each rare value's task sees it.
struct Probing<'a, P> {
    chunk: Chunk<'a, P>,
    care: Care,
    planes: &'a [u8],
    plane_bytes: usize,
    rank_bits: &'a BitSlices,
}

impl<P: Packed> Probing<'_, P> {
    fn settle(&self, value: u16, list: &mut List, work: &mut WorkSpace) {
        self.apply_probes(value, list, work);
        let tolerated = self.chunk.len() / self.care.rarity + 2;
        // Some slack keeps a chunk that is unlucky from lengthening the list.
        if work.open.len() > 2 * tolerated {
            self.learn_probes(value, list, work, tolerated);
        }
        for &index in &work.open {
            match self.chunk.each_witness(value, index as usize, ControlFlow::Break).break_value() {
                Some(witness) => list.depth = list.depth.max(witness.depth()),
                None => list.unsettled.push(index as usize),
            }
        }
    }

    /// Leaves in `work.open` the heaps that need `value` and that no probe hits.
    fn apply_probes(&self, value: u16, list: &List, work: &mut WorkSpace) {
        let platform = self.chunk.platform;
        work.open_bits.resize(self.chunk.len() / 64, 0);
        self.rank_bits.above(platform, value.into(), &mut work.open_bits);
        for group in &list.groups {
            kernel::clear_hits(platform, &mut work.open_bits, self.planes, group, &mut work.hits);
        }
        work.open.clear();
        vector::list_ones(platform, &work.open_bits, &mut work.open);
    }

    /// Adds probes, each of which settles an open heap and perhaps more, until `tolerated` heaps
    /// are left.
    fn learn_probes(&self, value: u16, list: &mut List, work: &mut WorkSpace, tolerated: usize) {
        let mut room = LONGEST_LIST.saturating_sub(list.len());
        while work.open.len() > tolerated && room > 0 {
            let index = work.open.swap_remove(work.open.len() / 2) as usize;
            let Some(best) = self.best_witness(value, index, list, &work.open) else {
                list.unsettled.push(index);
                continue;
            };
            let start = usize::from(best.partner) * self.plane_bytes + REACH / 8 - best.offset / 8;
            list.add(best.bit_shifts(), start as u32);
            list.depth = list.depth.max(best.depth());
            self.chunk.drop_served(&best, &mut work.open);
            room -= 1;
        }
    }

    /// Of the first witnesses of `value` at one heap, the one that would make the best probe.
    fn best_witness(&self, value: u16, index: usize, list: &List, open: &[u32]) -> Option<Move> {
        let mut best: Option<(usize, Move)> = None;
        let mut seen = 0;
        let _ = self.chunk.each_witness(value, index, |rival| {
            let merit = self.merit(&rival, list, open);
            if best.is_none_or(|(best_merit, _)| merit > best_merit) {
                best = Some((merit, rival));
            }
            seen += 1;
            if seen < self.care.rivals { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        best.map(|(_, witness)| witness)
    }

    /// The share of the open heaps that a probe would settle, for what it would cost, on some
    /// scale.
    fn merit(&self, rival: &Move, list: &List, open: &[u32]) -> usize {
        /// How many open heaps the partner's frequency counts for, since a few of them say little.
        const PRIOR_HEAPS: usize = 64;
        let sample = &open[..open.len().min(self.care.sample)];
        let seen = self.chunk.count_served(rival, sample) * REACH;
        let expected = PRIOR_HEAPS
            * self.chunk.small.frequency(rival.partner)
            * rival.echoes.count_ones() as usize;
        let needs_new_group =
            !list.groups.is_empty() && list.group_of(rival.bit_shifts()).is_none();
        (seen + expected) * if needs_new_group { 100 } else { self.care.group_bonus }
    }
}
