//! The least value that no tap gives, for heap after heap.
//!
//! A tap `(offset, xor)` says that heap n has an option worth `value(n - offset) ^ xor`. The moves
//! of a subtraction game are taps, and so are a splitting game's rare heaps.
//!
//! ```text
//! for each block of heaps:
//!     far taps (they reach back over two blocks): gathered a block ahead, on any thread
//!     for each batch of 64 heaps in the block:
//!         middle taps (offset 64 and up): gathered for the whole batch at once
//!         for each heap: add the near taps, and take the mex
//! ```
//!
//! Only the lowest values are tracked in vectors. A heap whose mex lies above them walks every tap.

use super::chain::{NARROW_PAIRS, NearTaps, chain};
use super::gather::{ABSENT, BYTE_BATCH_HEAPS, Plane, Tap, Taps, gather};
use super::tuning;
use crate::generator::engine::Setup;

/// The kernels follow no value from this one up.
const TRACKED_VALUES: usize = 240;

struct SortedTaps {
    near: NearTaps,
    middle: Taps,
    far: Taps,
}

pub struct Candidates {
    taps: SortedTaps,
    block: usize,
    cycles_per_heap: f64,
    /// Whether untracked values are worked out.
    walks: bool,
    /// The block in hand, after the values that its near and middle taps read.
    local: Vec<u8>,
    gathered: Vec<Plane>,
    ahead: Vec<Plane>,
    /// The first heap of the block in `ahead`.
    ahead_start: Option<u64>,
}

impl Candidates {
    /// Plans for taps, in any order, on values like the latest in `past`.
    pub fn new(mut taps: Vec<Tap>, past: &[u8], setup: &Setup) -> Self {
        taps.sort_unstable();
        taps.dedup();
        let near_count = taps.partition_point(|tap| tap.offset < BYTE_BATCH_HEAPS);
        let shares = ValueShares::of(&past[past.len().saturating_sub(tuning::SAMPLE_HEAPS)..]);
        let (pairs, cycles_per_heap) = choose_pairs(near_count, taps.len(), &shares);
        let block = block_heaps(&taps, cycles_per_heap, setup);
        let far = taps.split_off(taps.partition_point(|tap| tap.offset < 2 * block));
        let middle = taps.split_off(near_count);
        Self {
            taps: SortedTaps {
                near: NearTaps::new(taps, pairs, shares.from(64)),
                middle: Taps::new(middle, pairs),
                far: Taps::new(far, pairs),
            },
            block,
            cycles_per_heap,
            walks: true,
            local: Vec::new(),
            gathered: Vec::new(),
            ahead: Vec::new(),
            ahead_start: None,
        }
    }

    /// Lets values from [`TRACKED_VALUES`] up come out as [`ABSENT`] too. Every xor must be 0.
    pub fn leaving_large_values(self) -> Self {
        Self { walks: 8 * self.taps.far.planes() < TRACKED_VALUES, ..self }
    }

    /// Whether no part of the work can go to another thread.
    pub fn is_sequential(&self) -> bool {
        self.taps.far.is_empty()
    }

    /// A rough cost, for sizing steps and comparing methods.
    pub fn cycles_per_heap(&self) -> f64 {
        self.cycles_per_heap
    }

    /// Appends the values of `count` heaps to `past`, which ends just before heap `start`.
    /// A value too large for a byte comes out as [`ABSENT`]. Unless every xor is 0, the values
    /// after it mean nothing, and none of the last [`BYTE_BATCH_HEAPS`] of `past` may be absent.
    pub fn append(&mut self, setup: &Setup, past: &mut Vec<u8>, start: u64, count: usize) {
        for done in (0..count).step_by(self.block) {
            let len = self.block.min(count - done);
            let lead = self.start_block(past, len);
            self.fill_block(setup, past, start + done as u64, lead, len);
            past.extend_from_slice(&self.local[lead..lead + len]);
        }
    }

    /// Makes room for a block after the values that its near and middle taps read, and returns
    /// where it starts.
    fn start_block(&mut self, past: &[u8], len: usize) -> usize {
        let lead = self.taps.middle.reach().max(BYTE_BATCH_HEAPS);
        self.local.clear();
        self.local.resize(lead.saturating_sub(past.len()), ABSENT);
        self.local.extend_from_slice(&past[past.len().saturating_sub(lead)..]);
        self.local.resize(lead + len.next_multiple_of(BYTE_BATCH_HEAPS), 0);
        lead
    }

    fn fill_block(&mut self, setup: &Setup, past: &[u8], start: u64, lead: usize, len: usize) {
        let Self { taps, local, gathered, ahead, .. } = self;
        if self.ahead_start.take() == Some(start) {
            std::mem::swap(gathered, ahead);
        } else {
            taps.gather_far(setup, past, 0, local.len() - lead, gathered);
        }
        let walks = self.walks;
        let exact = |local: &[u8], at: usize| {
            if walks { taps.walk(past, local, at, at - lead) } else { ABSENT }
        };
        let mut finish_block = || {
            chain(setup.tuning.platform, &taps.near, &taps.middle, gathered, local, lead, &exact)
        };
        if setup.budget.threads > 1 && !taps.far.is_empty() && len == self.block {
            setup.budget.join(finish_block, || taps.gather_far(setup, past, len, len, ahead));
            self.ahead_start = Some(start + len as u64);
        } else {
            finish_block();
        }
    }
}

impl SortedTaps {
    /// Gathers the far taps for `heaps` heaps, from `ahead` past the end of `past` on.
    fn gather_far(
        &self,
        setup: &Setup,
        past: &[u8],
        ahead: usize,
        heaps: usize,
        planes: &mut Vec<Plane>,
    ) {
        let batches = if self.far.is_empty() { 0 } else { heaps / BYTE_BATCH_HEAPS };
        let planes_per_batch = self.far.planes();
        planes.resize(batches * planes_per_batch, Plane::EMPTY);
        let pieces = if setup.budget.threads > 1 { 4 * setup.budget.threads } else { 1 };
        let batches_per_piece = (batches / pieces).max(1).next_multiple_of(4);
        setup.budget.each_piece(planes, batches_per_piece * planes_per_batch, |first, piece| {
            let at = past.len() + ahead + first / planes_per_batch * BYTE_BATCH_HEAPS;
            gather(setup.tuning.platform, &self.far, past, at, piece);
        });
    }

    /// The value of `local[at]`, which lies `ahead` past the end of `past`, from every tap in turn.
    fn walk(&self, past: &[u8], local: &[u8], at: usize, ahead: usize) -> u8 {
        let mut is_option = [false; 256];
        let mut mark = |value: u8, tap: &Tap| {
            is_option[usize::from(if value == ABSENT { value } else { value ^ tap.xor })] = true;
        };
        for tap in self.near.taps().iter().chain(self.middle.list()) {
            mark(local[at - tap.offset], tap);
        }
        let at = past.len() + ahead;
        for tap in self.far.list().iter().take_while(|tap| tap.offset <= at) {
            mark(past[at - tap.offset], tap);
        }
        is_option.iter().position(|&is_option| !is_option).map_or(ABSENT, |mex| mex as u8)
    }
}

/// The heaps of a block, which is a power of two. `taps` ascend.
fn block_heaps(taps: &[Tap], cycles_per_heap: f64, setup: &Setup) -> usize {
    let affordable = setup.tuning.threshold(tuning::CYCLES_PER_BLOCK, 0.0) / cycles_per_heap;
    let mut block = (affordable as usize)
        .clamp(4 * BYTE_BATCH_HEAPS, tuning::MOST_BLOCK_HEAPS)
        .next_power_of_two();
    // Threads meet less often after longer blocks, but fewer taps are far enough to share. So a
    // block doubles while those left to the chain stay below a quarter of one thread's share.
    let on_the_chain = |block: usize| taps.partition_point(|tap| tap.offset < 2 * block);
    while block < tuning::MOST_BLOCK_HEAPS
        && 4 * setup.budget.threads * on_the_chain(2 * block) < taps.len()
    {
        block *= 2;
    }
    block
}

/// For each multiple of 16, the share of a sample's values from there up.
struct ValueShares([f64; 16]);

impl ValueShares {
    fn of(sample: &[u8]) -> Self {
        let mut counts = [0usize; 16];
        for &value in sample.iter().filter(|&&value| value != ABSENT) {
            counts[usize::from(value / 16)] += 1;
        }
        // A value that the sample lacks may still come, so it counts as seen a quarter of a time.
        let seen_from = |pair: usize| counts[pair..].iter().sum::<usize>() as f64 + 0.25;
        Self(std::array::from_fn(|pair| seen_from(pair) / sample.len().max(1) as f64))
    }

    fn from(&self, value: usize) -> f64 {
        self.0[value / 16]
    }
}

/// How many pairs of planes, of 16 values each, to track, and the cycles that a heap then costs.
/// More pairs make every heap dearer, and fewer leave more heaps to walk every tap.
fn choose_pairs(near_taps: usize, taps: usize, shares: &ValueShares) -> (usize, f64) {
    let cycles = |pairs: usize| {
        let (chain, restart) = if pairs <= NARROW_PAIRS {
            let chain = tuning::NARROW_CHAIN_CYCLES + tuning::CHAIN_CYCLES_PER_PAIR * pairs as f64;
            (chain, tuning::NARROW_RESTART_CYCLES)
        } else {
            let pulling = tuning::CYCLES_PER_PULLED_TAP * near_taps as f64 * shares.from(64);
            (tuning::WIDE_CHAIN_CYCLES + pulling, tuning::WIDE_RESTART_CYCLES)
        };
        let per_tap = tuning::CYCLES_PER_TAP + tuning::TAP_CYCLES_PER_PAIR * pairs as f64;
        let walk = restart + tuning::CYCLES_PER_WALKED_TAP * taps as f64;
        chain + per_tap * (taps - near_taps) as f64 + shares.from(16 * pairs) * walk
    };
    let priced = (1..=TRACKED_VALUES / 16).map(|pairs| (pairs, cycles(pairs)));
    priced.min_by(|a, b| a.1.total_cmp(&b.1)).expect("one pair at least")
}
