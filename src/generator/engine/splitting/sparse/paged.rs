//! Stage 1 for many rare heaps or large values.
//!
//! These are the stages of a [`Pipeline`]. The tiers mark the far taps, and the chain does the
//! rest:
//!
//! ```text
//! for each batch of 128 heaps:
//!     middle taps (offset 128 and up): marked for the whole batch
//!     for each heap: try the values that are still free against the near taps
//! ```
//!
//! The splits of one total have the same values under every digit. So a rare heap is a tap for the
//! first splitting digit only, and the other digits *echo* its marks a few heaps later.
//!
//! Only the half pages that often hold a candidate are marked. A heap whose candidate lies above
//! them walks every tap.

use super::super::Space;
use super::tuning;
use crate::generator::engine::pipeline::{Chain, Check, Costs, Pipeline, Plan, Schedule, Tier};
use crate::generator::engine::taps::{
    self, FreeValues, HALF_PAGE_VALUES, PAGE_BATCH_HEAPS, PAGE_VALUES, PageTaps, Tap, TapVectors,
};
use crate::generator::engine::{History, Setup};
use crate::generator::vector::Platform;

/// Stands for a heap that gives no common option, and for a candidate beyond the pages.
const ABSENT: u16 = u16::MAX;

/// Goes on from the end of `history`, and gives a rough cost in cycles for a heap too. The
/// candidates after an [`ABSENT`] one mean nothing.
pub fn start<R: Send + 'static>(
    space: &Space,
    history: &History,
    setup: &Setup,
    check: Check<u16, R>,
) -> (Pipeline<PageChain, R>, f64) {
    let platform = setup.tuning.platform;
    let reach = (space.reach() as usize).next_multiple_of(PAGE_BATCH_HEAPS) + PAGE_BATCH_HEAPS;
    let count = reach.max(check.reach).max(tuning::SAMPLE_HEAPS as usize);
    let packed: Vec<u16> = space.pack_latest(platform, history, count);
    let taps = EchoedTaps::of(space);
    let half_cycles = tuning::CYCLES_PER_MARKED_VECTOR / platform.vector_bytes() as f64;
    let sample = &packed[count - tuning::SAMPLE_HEAPS as usize..];
    let pages = Pages::choose(space, &taps, sample, half_cycles);
    let costs = Costs {
        batch_heaps: PAGE_BATCH_HEAPS,
        block_heaps: setup.tuning.threshold(tuning::PAGE_BLOCK_HEAPS, PAGE_BATCH_HEAPS),
        blocks_per_pass: setup.tuning.threshold(tuning::PAGE_BLOCKS_PER_PASS, 1),
        chain_cycles: tuning::PAGE_CHAIN_CYCLES,
        move_cycles: half_cycles * pages.marked_halves as f64,
        check_cycles: check.cycles,
        least_bytes: bytes(space),
        bytes_per_worker: check.bytes,
        // The marks, and the arrays of the nearer tiers.
        bytes_per_lead_heap: (pages.planes() + 4 * pages.held) as u64,
    };
    let offsets: Vec<usize> = taps.splits.iter().map(|tap| tap.offset).collect();
    let plan = Plan::new(&offsets, &costs, setup);
    let tier_of = |places: std::ops::Range<usize>, packed: &[u16]| {
        PageTier::new(platform, &taps.splits[places], pages, packed)
    };
    let middle = taps.reaching(0..PAGE_BATCH_HEAPS).len()..plan.chain_moves(offsets.len());
    let chain = PageChain::new(&taps, tier_of(middle, &packed), pages, &plan, &packed, reach);
    let schedule = Schedule::new(plan, (history.len(), packed), chain, tier_of, check);
    (Pipeline::new(schedule), costs.chain_cycles + costs.move_cycles * offsets.len() as f64)
}

/// What the arrays of the pages and the taps' lists take up, at most.
pub fn bytes(space: &Space) -> u64 {
    let taps = (space.splits.len() * space.rare.len() + space.takes.len()) as u64;
    let heaps = 2 * space.reach() + PageTier::LEAST_SLACK_HEAPS as u64;
    (Pages::held(space) as u64 + 4) * (heaps + 8 * taps)
}

/// A game's moves to common values, with each rare heap listed once.
struct EchoedTaps {
    /// By ascending offset.
    splits: Vec<Tap<u16>>,
    /// How much later than the first each splitting digit takes its tokens.
    echoes: Vec<usize>,
    takes: Vec<Tap<u16>>,
}

impl EchoedTaps {
    fn of(space: &Space) -> Self {
        let taken: Vec<usize> = space.splits.iter().map(|&(taken, _)| taken as usize).collect();
        let first = taken[0];
        // An echo reaches back one batch at most. In a longer code every digit has taps of its own.
        let can_echo = taken.iter().all(|taken| taken - first <= PAGE_BATCH_HEAPS);
        let tapped = if can_echo { &taken[..1] } else { &taken[..] };
        let tap = |offset: usize, value: u64| Tap { offset, xor: space.mask.pack(value) as u16 };
        let mut splits: Vec<Tap<u16>> = space
            .rare
            .iter()
            .flat_map(|rare| tapped.iter().map(|taken| tap(rare.heap as usize + taken, rare.value)))
            .collect();
        splits.sort_unstable();
        splits.dedup();
        Self {
            splits,
            echoes: if can_echo {
                taken.iter().map(|taken| taken - first).collect()
            } else {
                vec![0]
            },
            takes: space.common_takes().map(|taken| tap(taken as usize, 0)).collect(),
        }
    }

    /// The splits with these offsets.
    fn reaching(&self, offsets: std::ops::Range<usize>) -> &[Tap<u16>] {
        let count_below = |offset: usize| self.splits.partition_point(|tap| tap.offset < offset);
        &self.splits[count_below(offsets.start)..count_below(offsets.end)]
    }

    /// The splits with offsets below `end`, under every digit, and all the takes.
    fn spelled_out(&self, end: usize) -> impl Iterator<Item = Tap<u16>> {
        let echoed = |tap: &Tap<u16>| {
            let tap = *tap;
            self.echoes.iter().map(move |echo| Tap { offset: tap.offset + echo, ..tap })
        };
        self.reaching(0..end).iter().flat_map(echoed).chain(self.takes.iter().copied())
    }
}

#[derive(Clone, Copy)]
struct Pages {
    /// The pages that the values so far lie in.
    held: usize,
    /// The lowest halves of those, in which candidates are looked for.
    marked_halves: usize,
}

impl Pages {
    fn held(space: &Space) -> usize {
        space.largest_packed() as usize / PAGE_VALUES + 1
    }

    fn planes(self) -> usize {
        self.marked_halves * HALF_PAGE_VALUES / 8
    }

    /// Marks the halves that cost less to mark than their candidates in `sample` would cost to walk
    /// for.
    fn choose(space: &Space, taps: &EchoedTaps, sample: &[u16], half_cycles: f64) -> Self {
        let held = Self::held(space);
        let walk_cycles = tuning::CYCLES_PER_WALKED_TAP * taps.echoes.len() as f64;
        let mut counts = vec![0usize; 2 * held];
        for &value in sample.iter().filter(|&&value| value != ABSENT) {
            counts[usize::from(value) / HALF_PAGE_VALUES] += 1;
        }
        let cost = |marked: usize| {
            let share_above = counts[marked..].iter().sum::<usize>() as f64 / sample.len() as f64;
            half_cycles * marked as f64 + walk_cycles * share_above
        };
        let cheapest = (1..=2 * held).min_by(|&a, &b| cost(a).total_cmp(&cost(b)));
        Self { held, marked_halves: cheapest.unwrap_or(1) }
    }
}

/// Some taps, with the arrays of the pages as far back as they reach.
pub struct PageTier {
    platform: Platform,
    /// For each page that is marked, what the taps give it, with the arrays starting `reach` before
    /// the first heap.
    taps: Vec<PageTaps>,
    planes: usize,
    arrays: Vec<u8>,
    /// The room in each array.
    stride: usize,
    /// The heaps in each array.
    len: usize,
    reach: usize,
}

impl PageTier {
    /// Room to append to before the arrays are moved back.
    const LEAST_SLACK_HEAPS: usize = 8 * tuning::PAGE_BLOCK_HEAPS;

    fn new(platform: Platform, taps: &[Tap<u16>], pages: Pages, packed: &[u16]) -> Self {
        let reach = taps.last().map_or(0, |tap| tap.offset).next_multiple_of(PAGE_BATCH_HEAPS);
        // An odd number of cache lines keeps the arrays out of each other's sets.
        let stride = reach
            + (reach / 2).max(Self::LEAST_SLACK_HEAPS).next_multiple_of(PAGE_BATCH_HEAPS)
            + 64;
        let for_page = |page: usize| {
            let sources = taps.iter().map(|tap| (page ^ (usize::from(tap.xor) / PAGE_VALUES), tap));
            let place =
                |source: usize, tap: &Tap<u16>| (source * stride + reach - tap.offset) as u32;
            let held = sources.filter(|&(source, _)| source < pages.held);
            PageTaps::new(
                held.map(|(source, tap)| {
                    (place(source, tap), (tap.xor % PAGE_VALUES as u16) as u8)
                }),
            )
        };
        let taps = (0..pages.marked_halves.div_ceil(2)).map(for_page).collect();
        let mut tier = Self {
            platform,
            taps,
            planes: pages.planes(),
            arrays: vec![0; pages.held * stride],
            stride,
            len: 0,
            reach,
        };
        tier.push(&packed[packed.len() - reach..]);
        tier
    }

    /// Adds to `marks`, whose planes end with the `heaps` from `ahead` past the latest value on.
    fn add_marks(&self, ahead: usize, marks: &mut [u8], heaps: usize) {
        let stride = marks.len() / self.planes;
        let arrays = &self.arrays[self.len - self.reach + ahead..];
        for (taps, planes) in self.taps.iter().zip(marks.chunks_mut(PAGE_VALUES / 8 * stride)) {
            taps::mark_page(self.platform, taps, arrays, planes, stride, heaps);
        }
    }
}

/// A block's marks are two planes for each marked half, with a byte for each heap.
impl Tier<u16, u8> for PageTier {
    fn push(&mut self, values: &[u16]) {
        if self.len + values.len() > self.stride {
            let kept = self.len - self.reach..self.len;
            self.arrays
                .chunks_exact_mut(self.stride)
                .for_each(|array| array.copy_within(kept.clone(), 0));
            self.len = self.reach;
        }
        taps::spread_pages(self.platform, values, &mut self.arrays[self.len..], self.stride);
        self.len += values.len();
    }

    fn mark(&self, _: u64, ahead: usize, blocks: &mut [Vec<u8>]) {
        let block_heaps = blocks[0].len() / self.planes;
        for (ahead, marks) in (ahead..).step_by(block_heaps).zip(blocks) {
            self.add_marks(ahead, marks, block_heaps);
        }
    }
}

pub struct PageChain {
    middle: PageTier,
    /// For each plane, the far and middle marks of the batch before, which echo into this one, and
    /// of this batch.
    marks: Vec<[[u8; PAGE_BATCH_HEAPS]; 2]>,
    echoes: Vec<usize>,
    free: FreeValues,
    near: TapVectors,
    every_tap: Vec<Tap<u16>>,
    pages: Pages,
    block_heaps: usize,
    reach: usize,
}

impl Chain for PageChain {
    type Value = u16;
    type Mark = u8;
    type Tier = PageTier;

    fn reach(&self) -> usize {
        self.reach
    }

    fn marks_per_block(&self) -> usize {
        self.marks.len() * self.block_heaps
    }

    fn append(&mut self, packed: &mut Vec<u16>, heaps: usize, far_marks: &mut [u8]) {
        let platform = self.middle.platform;
        for batch in (0..heaps).step_by(PAGE_BATCH_HEAPS) {
            self.mark_batch(far_marks, batch);
            let marks = self.marks.as_flattened().as_flattened();
            self.free.fill(platform, marks, 2 * PAGE_BATCH_HEAPS, &self.echoes);
            packed.resize(packed.len() + PAGE_BATCH_HEAPS, ABSENT);
            let walk = |before: &[u16]| self.walk_every_tap(before);
            taps::try_free_values(platform, &self.near, &self.free, packed, &walk);
            self.middle.push(&packed[packed.len() - PAGE_BATCH_HEAPS..]);
        }
    }
}

impl PageChain {
    fn new(
        taps: &EchoedTaps,
        middle: PageTier,
        pages: Pages,
        plan: &Plan,
        packed: &[u16],
        reach: usize,
    ) -> Self {
        let mut chain = Self {
            middle,
            marks: vec![[[0; PAGE_BATCH_HEAPS]; 2]; pages.planes()],
            echoes: taps.echoes.clone(),
            free: FreeValues::default(),
            near: TapVectors::new(
                taps.spelled_out(PAGE_BATCH_HEAPS).map(|tap| (tap.offset, tap.xor)),
            ),
            every_tap: taps.spelled_out(usize::MAX).collect(),
            pages,
            block_heaps: plan.block_heaps,
            reach,
        };
        debug_assert!(chain.near.reach() <= reach);
        chain.mark_heaps_that_echo(taps, packed);
        chain
    }

    /// Marks the latest heaps, as far as they echo into the first batch.
    fn mark_heaps_that_echo(&mut self, taps: &EchoedTaps, packed: &[u16]) {
        for back in 1..=self.echoes.last().copied().unwrap_or(0) {
            for tap in taps.reaching(PAGE_BATCH_HEAPS..usize::MAX) {
                let option = usize::from(packed[packed.len() - back - tap.offset] ^ tap.xor);
                if let Some([_, latest]) = self.marks.get_mut(option / 8) {
                    latest[PAGE_BATCH_HEAPS - back] |= 1 << (option % 8);
                }
            }
        }
    }

    /// Marks the batch that starts `batch` heaps into the block of `far_marks`, if there are any.
    fn mark_batch(&mut self, far_marks: &[u8], batch: usize) {
        let mut far_planes = far_marks.chunks_exact(self.block_heaps);
        for [earlier, latest] in &mut self.marks {
            *earlier = *latest;
            match far_planes.next() {
                Some(far) => latest.copy_from_slice(&far[batch..batch + PAGE_BATCH_HEAPS]),
                None => latest.fill(0),
            }
        }
        let marks = self.marks.as_flattened_mut().as_flattened_mut();
        self.middle.add_marks(0, marks, PAGE_BATCH_HEAPS);
    }

    /// The candidate of the heap after `before`, which lies above the marked pages.
    #[cold]
    fn walk_every_tap(&self, before: &[u16]) -> u16 {
        let beyond = PAGE_VALUES * self.pages.held;
        let mut is_option = vec![false; beyond + 1];
        for tap in &self.every_tap {
            is_option[usize::from(before[before.len() - tap.offset] ^ tap.xor).min(beyond)] = true;
        }
        is_option[..beyond]
            .iter()
            .position(|&is_option| !is_option)
            .map_or(ABSENT, |candidate| candidate as u16)
    }
}
