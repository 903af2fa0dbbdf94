//! Stage 1 for many rare heaps or large values.
//!
//! ```text
//! for each block of heaps:
//!     far taps (they reach back over the block): marked a block ahead, on any thread
//!     for each batch of 128 heaps in the block:
//!         middle taps (offset 128 and up): marked for the whole batch
//!         for each heap: try the values that are still free against the near taps
//! ```
//!
//! The splits of one total have the same values under every digit. So a rare heap is a tap for the
//! first splitting digit only, and the other digits *echo* its marks a few heaps later.
//!
//! Only the pages that often hold a candidate are marked. A heap whose candidate lies above them
//! walks every tap.

use super::super::Space;
use super::tuning;
use crate::generator::engine::Setup;
use crate::generator::engine::taps::{
    self, FreeValues, PAGE_BATCH_HEAPS, PAGE_VALUES, PageTaps, Tap, TapVectors,
};
use crate::generator::vector::Platform;

/// Stands for a heap that gives no common option, and for a candidate beyond the pages.
const ABSENT: u16 = u16::MAX;

pub struct Paged {
    /// Packed values: those that the taps read, and then the guesses.
    packed: Vec<u16>,
    /// How many of the guesses have not been handed out.
    ready: usize,
    reach: usize,
    far: TapTier,
    /// The far taps' marks for the next block.
    far_marks: Vec<u8>,
    /// With threads, the far taps leave out the latest block, so that they can be marked beside it.
    looks_ahead: bool,
    chain: PageChain,
}

impl Paged {
    /// `packed` ends with the latest values, and reaches back over every tap.
    pub fn new(space: &Space, packed: &[u16], setup: &Setup) -> Self {
        let platform = setup.tuning.platform;
        let looks_ahead = setup.budget.threads > 1;
        let far_from =
            if looks_ahead { 2 * tuning::PAGE_BLOCK_HEAPS } else { tuning::PAGE_BLOCK_HEAPS };
        let reach = (space.reach() as usize).max(far_from).next_multiple_of(PAGE_BATCH_HEAPS)
            + PAGE_BATCH_HEAPS;
        let packed = [&vec![ABSENT; reach.saturating_sub(packed.len())], packed].concat();

        let taps = EchoedTaps::of(space);
        let pages = Pages::choose(
            space,
            &taps,
            &packed[packed.len().saturating_sub(tuning::SAMPLE_HEAPS as usize)..],
        );
        let far = TapTier::new(platform, taps.reaching(far_from..usize::MAX), pages, &packed);
        let middle =
            TapTier::new(platform, taps.reaching(PAGE_BATCH_HEAPS..far_from), pages, &packed);
        let mut far_marks = Vec::new();
        far.mark_block(setup, 0, &mut far_marks);
        let chain = PageChain::new(&taps, middle, pages, &packed);
        Self { packed, ready: 0, reach, far, far_marks, looks_ahead, chain }
    }

    /// What the arrays of the pages and the taps' lists take up, at most.
    pub fn bytes(space: &Space) -> u64 {
        let taps = (space.splits.len() * space.rare.len() + space.takes.len()) as u64;
        let heaps = 2 * space.reach() + TapTier::LEAST_SLACK_HEAPS as u64;
        (Pages::held(space) as u64 + 4) * (heaps + 8 * taps)
    }

    /// A rough cost, for sizing blocks.
    pub fn cycles_per_heap(&self) -> f64 {
        let page_taps: usize =
            self.far.taps.iter().chain(&self.chain.middle.taps).map(PageTaps::count).sum();
        tuning::PAGE_CHAIN_CYCLES + tuning::CYCLES_PER_MARKED_PAGE * page_taps as f64
    }

    /// The next `count` candidates. Those after an [`ABSENT`] one mean nothing.
    pub fn guess(&mut self, setup: &Setup, count: usize) -> &[u16] {
        let needed = self.reach + self.ready;
        if self.packed.len() > 2 * needed {
            self.packed.drain(..self.packed.len() - needed);
        }
        while self.ready < count {
            self.guess_block(setup);
            self.ready += tuning::PAGE_BLOCK_HEAPS;
        }
        let first = self.packed.len() - self.ready;
        self.ready -= count;
        &self.packed[first..first + count]
    }

    fn guess_block(&mut self, setup: &Setup) {
        let platform = setup.tuning.platform;
        let Self { packed, far, far_marks, chain, .. } = self;
        std::mem::swap(far_marks, &mut chain.far_marks);
        if self.looks_ahead {
            setup.budget.join(
                || chain.guess_block(platform, packed),
                || far.mark_block(setup, tuning::PAGE_BLOCK_HEAPS, far_marks),
            );
            far.push(platform, &packed[packed.len() - tuning::PAGE_BLOCK_HEAPS..]);
        } else {
            chain.guess_block(platform, packed);
            far.push(platform, &packed[packed.len() - tuning::PAGE_BLOCK_HEAPS..]);
            far.mark_block(setup, 0, far_marks);
        }
    }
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
    /// The lowest of those, in which candidates are looked for.
    marked: usize,
}

impl Pages {
    fn held(space: &Space) -> usize {
        space.largest_packed() as usize / PAGE_VALUES + 1
    }

    /// Marks the pages that cost less to mark than their candidates in `sample` would cost to walk
    /// for.
    fn choose(space: &Space, taps: &EchoedTaps, sample: &[u16]) -> Self {
        let held = Self::held(space);
        let walk_cycles = tuning::CYCLES_PER_WALKED_TAP * taps.echoes.len() as f64;
        let mut counts = vec![0usize; held];
        for &value in sample.iter().filter(|&&value| value != ABSENT) {
            counts[usize::from(value) / PAGE_VALUES] += 1;
        }
        let cost = |marked: usize| {
            let share_above = counts[marked..].iter().sum::<usize>() as f64 / sample.len() as f64;
            tuning::CYCLES_PER_MARKED_PAGE * marked as f64 + walk_cycles * share_above
        };
        Self {
            held,
            marked: (1..=held).min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(held),
        }
    }
}

/// Some taps, with the arrays of the pages as far back as they reach.
struct TapTier {
    /// For each page that is marked, what the taps give it, with the arrays starting `reach` before
    /// the first heap.
    taps: Vec<PageTaps>,
    arrays: Vec<u8>,
    /// The room in each array.
    stride: usize,
    /// The heaps in each array.
    len: usize,
    reach: usize,
}

impl TapTier {
    /// Room to append to before the arrays are moved back.
    const LEAST_SLACK_HEAPS: usize = 4 * tuning::PAGE_BLOCK_HEAPS;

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
        let taps = (0..pages.marked).map(for_page).collect();
        let mut tier = Self { taps, arrays: vec![0; pages.held * stride], stride, len: 0, reach };
        tier.push(platform, &packed[packed.len() - reach..]);
        tier
    }

    fn push(&mut self, platform: Platform, values: &[u16]) {
        if self.len + values.len() > self.stride {
            let kept = self.len - self.reach..self.len;
            self.arrays
                .chunks_exact_mut(self.stride)
                .for_each(|array| array.copy_within(kept.clone(), 0));
            self.len = self.reach;
        }
        taps::spread_pages(platform, values, &mut self.arrays[self.len..], self.stride);
        self.len += values.len();
    }

    /// Adds to the planes of `page` the marks of the heaps from `ahead` past the latest value on.
    fn mark(&self, platform: Platform, page: usize, ahead: usize, planes: [&mut [u8]; 2]) {
        if self.taps[page].count() > 0 {
            let arrays = &self.arrays[self.len - self.reach + ahead..];
            taps::mark_page(platform, &self.taps[page], arrays, planes);
        }
    }

    /// Writes the planes of every marked page for a block, on any threads.
    fn mark_block(&self, setup: &Setup, ahead: usize, marks: &mut Vec<u8>) {
        marks.resize(2 * self.taps.len() * tuning::PAGE_BLOCK_HEAPS, 0);
        setup.budget.each_piece(marks, 2 * tuning::PAGE_BLOCK_HEAPS, |first, planes| {
            planes.fill(0);
            let (lower, upper) = planes.split_at_mut(tuning::PAGE_BLOCK_HEAPS);
            self.mark(
                setup.tuning.platform,
                first / (2 * tuning::PAGE_BLOCK_HEAPS),
                ahead,
                [lower, upper],
            );
        });
    }
}

/// The part that one thread must do, batch after batch.
struct PageChain {
    /// The far taps' marks for the block in hand.
    far_marks: Vec<u8>,
    middle: TapTier,
    /// For each plane, the far and middle marks of the batch before, which echo into this one, and
    /// of this batch.
    marks: Vec<[[u8; PAGE_BATCH_HEAPS]; 2]>,
    echoes: Vec<usize>,
    free: FreeValues,
    near: TapVectors,
    every_tap: Vec<Tap<u16>>,
    pages: Pages,
}

impl PageChain {
    fn new(taps: &EchoedTaps, middle: TapTier, pages: Pages, packed: &[u16]) -> Self {
        let mut chain = Self {
            far_marks: Vec::new(),
            middle,
            marks: vec![[[0; PAGE_BATCH_HEAPS]; 2]; 2 * pages.marked],
            echoes: taps.echoes.clone(),
            free: FreeValues::default(),
            near: TapVectors::new(
                taps.spelled_out(PAGE_BATCH_HEAPS).map(|tap| (tap.offset, tap.xor)),
            ),
            every_tap: taps.spelled_out(usize::MAX).collect(),
            pages,
        };
        debug_assert!(chain.near.reach() <= packed.len());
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

    fn guess_block(&mut self, platform: Platform, packed: &mut Vec<u16>) {
        for batch in 0..tuning::PAGE_BLOCK_HEAPS / PAGE_BATCH_HEAPS {
            self.mark_batch(platform, batch);
            self.free.fill(
                platform,
                self.marks.as_flattened().as_flattened(),
                2 * PAGE_BATCH_HEAPS,
                &self.echoes,
            );
            packed.resize(packed.len() + PAGE_BATCH_HEAPS, ABSENT);
            taps::try_free_values(platform, &self.near, &self.free, packed, &|before| {
                self.walk_every_tap(before)
            });
            self.middle.push(platform, &packed[packed.len() - PAGE_BATCH_HEAPS..]);
        }
    }

    fn mark_batch(&mut self, platform: Platform, batch: usize) {
        for ([earlier, latest], far) in
            self.marks.iter_mut().zip(self.far_marks.chunks_exact(tuning::PAGE_BLOCK_HEAPS))
        {
            *earlier = *latest;
            latest.copy_from_slice(&far[batch * PAGE_BATCH_HEAPS..(batch + 1) * PAGE_BATCH_HEAPS]);
        }
        for (page, [[_, lower], [_, upper]]) in self.marks.as_chunks_mut().0.iter_mut().enumerate()
        {
            self.middle.mark(platform, page, 0, [lower, upper]);
        }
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
