//! Stage 2: showing, for a range of candidates, that every rare value below each is an option.
//!
//! ```text
//! for each rare value v:
//!     open[v] = the heaps whose candidate exceeds v
//! for each common value c:
//!     for each probe of c, a small heap i, and each digit b:
//!         open[G(i) ^ c] &= !(the plane of c, shifted by i + b)
//! for each rare value v:
//!     while many heaps are open: find a small witness i for one of them, and make it a probe
//!     scan the small parts for all the heaps still open, a window at a time
//! the heaps that no small witness serves are left to a scan of all their splits
//! ```
//!
//! A probe is added only if it settled a heap which all the earlier ones missed, so they converge
//! on a greedy cover. That stops where a probe would cost more than it saves.
//!
//! Workers take a range each, and share the probes. A probe is a fact about a small heap, so it
//! holds whichever range it was learned on.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::super::Space;
use super::super::kernel::{PROBE_BATCH_HEAPS, Packed};
use super::probes::{Planes, Probes};
use super::small::{PackedRange, SmallHeaps, SmallMove};
use super::tuning::{self, PROBE_REACH_HEAPS};
use crate::base::values::Slice;
use crate::generator::engine::Setup;
use crate::generator::vector::{self, Platform};

/// A heap of the range, and a packed rare value below its candidate that no small witness serves.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unsettled {
    pub index: usize,
    pub rare: u64,
}

/// What has been learned under one mask.
#[derive(Default)]
pub struct Witnesses {
    /// A range works with those that there were when it started.
    probes: Mutex<Arc<Probes>>,
    /// For each packed rare value, one more than its count when a worker last set out to add to it.
    claims: Vec<AtomicUsize>,
    /// The least packed rare value that needs a witness.
    least_needed: u16,
    small: SmallHeaps,
    packed_values: usize,
    is_long_run: bool,
    /// For the planes of one range. All that goes with them takes several times as much.
    plane_bytes: usize,
    spare_planes: Mutex<Vec<Planes>>,
}

impl Witnesses {
    /// The same, prepared for the heaps from `start` on. `recent` are packed values from just
    /// before it.
    pub fn refreshed(
        &self,
        setup: &Setup,
        space: &Space,
        head: Slice,
        start: u64,
        recent: Slice,
    ) -> Self {
        let is_long_run = start >= tuning::LONG_RUN_HEAPS;
        // What a worker still holds is given up. After a fork it would never let go.
        let probes = self.probes.try_lock().ok().filter(|_| is_long_run == self.is_long_run);
        Self {
            probes: Mutex::new(probes.map(|probes| Arc::clone(&probes)).unwrap_or_default()),
            claims: (0..space.packed_bound()).map(|_| AtomicUsize::new(0)).collect(),
            // Where any large heap may be taken whole, 0 needs no witness.
            least_needed: space.code.takes_any_large_heap_whole().into(),
            small: SmallHeaps::new(setup.tuning.platform, space, head, start, recent),
            packed_values: space.largest_packed() as usize + 1,
            is_long_run,
            plane_bytes: tuning::CACHED_PLANE_BYTES.min((setup.budget.scratch() / 8) as usize),
            spare_planes: Mutex::default(),
        }
    }

    /// The most candidates for one call of [`Self::unsettled`]. A power of two.
    pub fn longest_range(&self) -> usize {
        let cached_heaps = 8 * self.plane_bytes / self.packed_values;
        1 << cached_heaps.clamp(PROBE_REACH_HEAPS, tuning::MOST_RANGE_HEAPS).ilog2()
    }

    /// Roughly, the cycles for a heap, and the bytes for a worker: its planes and its ranges.
    pub fn costs(&self) -> (f64, u64) {
        let (heaps, values) = (self.longest_range(), self.packed_values);
        let cycles = tuning::CYCLES_PER_SQUARED_VALUE * values.pow(2) as f64;
        (cycles, (Planes::bytes(heaps, values) + 20 * heaps) as u64)
    }

    /// No witness that is found here reaches back farther.
    pub fn depth(&self) -> u64 {
        self.small.depth
    }

    /// Returns what still lacks a witness, in order.
    ///
    /// `packed` holds [`PROBE_REACH_HEAPS`] values and then the range's. `ranks` counts the rare
    /// values below each of the range's. Both are padded to whole [`PROBE_BATCH_HEAPS`], with
    /// absent values and 0.
    pub fn unsettled(&self, platform: Platform, packed: Slice, ranks: Slice) -> Vec<Unsettled> {
        debug_assert_eq!(packed.len(), PROBE_REACH_HEAPS + ranks.len());
        debug_assert!(ranks.len().is_multiple_of(PROBE_BATCH_HEAPS));
        match packed {
            Slice::U8(packed) => self.settle(platform, packed, ranks),
            wider => self.settle::<u16>(platform, bytemuck::cast_slice(wider.bytes()), ranks),
        }
    }

    fn settle<P: Packed>(&self, platform: Platform, packed: &[P], ranks: Slice) -> Vec<Unsettled> {
        let probes = Arc::clone(&lock(&self.probes));
        let mut planes = lock(&self.spare_planes).pop().unwrap_or_default();
        let rare_values = vector::largest(platform, ranks) as usize;
        let mut open_planes =
            probes.open_heaps(platform, (Slice::of(packed), ranks), rare_values, &mut planes);

        let range = PackedRange(packed);
        let tolerated = ranks.len() / (size_of::<P>() * self.heaps_per_open_heap()) + 2;
        let (mut open, mut unsettled) = (Vec::new(), Vec::new());
        for rare in self.least_needed..rare_values as u16 {
            vector::list_ones(platform, open_planes.plane(rare.into()), &mut open);
            // Some slack keeps a range that is unlucky from adding probes.
            if open.len() > 2 * tolerated && self.claim(rare, probes.count(rare)) {
                self.learn(range, rare, probes.count(rare), &mut open, tolerated);
            }
            range.drop_witnessed(platform, &self.small, rare, &mut open);
            let lacking = |index| Unsettled { index: index as usize, rare: rare.into() };
            unsettled.extend(open.drain(..).map(lacking));
        }
        lock(&self.spare_planes).push(planes);
        unsettled.sort_unstable();
        unsettled
    }

    /// With more values a probe settles fewer heaps, so more are left to the scan. This is for a
    /// scan of bytes.
    fn heaps_per_open_heap(&self) -> usize {
        (tuning::HEAPS_PER_OPEN_HEAP_IN_ALL / self.packed_values)
            .clamp(tuning::LEAST_HEAPS_PER_OPEN_HEAP, tuning::MOST_HEAPS_PER_OPEN_HEAP)
    }

    /// Whether this worker is the first to find the `known` probes of `rare` too few. Others would
    /// only close the same gaps again.
    fn claim(&self, rare: u16, known: usize) -> bool {
        self.claims[usize::from(rare)].fetch_max(known + 1, Ordering::Relaxed) <= known
    }

    /// Adds to the `known` probes of `rare`, until `tolerated` heaps are left `open`.
    fn learn<P: Packed>(
        &self,
        range: PackedRange<P>,
        rare: u16,
        known: usize,
        open: &mut Vec<u32>,
        tolerated: usize,
    ) {
        let mut learned = Vec::new();
        // It spends about as much as the scan would, so a short run learns little.
        let affordable = open.len().div_ceil(tuning::SCANS_PER_LEARNED_PROBE);
        let most = affordable.min(tuning::MOST_PROBES_PER_VALUE.saturating_sub(known));
        // A heap without a witness costs every move, so the first one ends the search.
        while open.len() > tolerated
            && learned.len() < most
            && let Some(best) = self.best_witness(range, rare, open)
        {
            range.drop_served(best, open);
            learned.push(best);
        }
        Arc::make_mut(&mut lock(&self.probes)).add(rare, &learned);
    }

    /// Of the first witnesses of the last open heap, the one that would settle the most others.
    fn best_witness<P: Packed>(
        &self,
        range: PackedRange<P>,
        rare: u16,
        open: &[u32],
    ) -> Option<SmallMove> {
        let (&index, others) = open.split_last()?;
        let factor = if self.is_long_run { tuning::LONG_RUN_FACTOR } else { 1 };
        let compared = (tuning::WITNESSES_COMPARED_IN_ALL / self.packed_values)
            .clamp(1, tuning::MOST_WITNESSES_COMPARED)
            * factor;
        let sample_heaps =
            if compared > 1 { factor * factor * tuning::SAMPLED_OPEN_HEAPS } else { 0 };
        let merit = |&rival: &SmallMove| {
            let sample = others.iter().take(sample_heaps);
            let seen = sample.filter(|&&other| range.is_served(other, rival)).count();
            let expected = self.small.frequency(rival.partner) * rival.echoes.count_ones() as usize;
            seen * PROBE_REACH_HEAPS + tuning::PRIOR_HEAPS * expected
        };
        range.likeliest_witnesses(&self.small, rare, index, compared).into_iter().max_by_key(merit)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
