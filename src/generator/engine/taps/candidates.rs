//! The least value that no tap gives, for heap after heap.
//!
//! A tap `(offset, xor)` says that heap n has an option worth `value(n - offset) ^ xor`. The moves
//! of a subtraction game are taps, and so are a splitting game's rare heaps.
//!
//! These are the stages of a [`Pipeline`] for values that fit a byte. The tiers gather the far taps
//! into planes, and the chain does the rest:
//!
//! ```text
//! for each batch of 64 heaps:
//!     middle taps (offset 64 and up): gathered for the whole batch at once
//!     for each heap: add the near taps, and take the mex
//! ```
//!
//! Only the lowest values are tracked in vectors. A heap whose mex lies above them walks every tap.

use std::ops::Range;

use super::chain::{NearTaps, chain};
use super::distant::DistantValues;
use super::gather::{ABSENT, BYTE_BATCH_HEAPS, NARROW_PAIRS, Plane, Tap, Taps, gather};
use super::tuning;
use crate::generator::engine::Setup;
use crate::generator::engine::pipeline::{
    Chain, Check, Costs, Pipeline, Plan, Schedule, Tier, make_room, roomy,
};
use crate::generator::vector::Platform;

/// The kernels follow no value from this one up.
const TRACKED_VALUES: usize = 240;

/// Taps with their price, from which a pipeline can be started.
pub struct Candidates {
    /// By ascending offset.
    taps: Vec<Tap>,
    pairs: usize,
    high_share: f64,
    cycles_per_heap: f64,
}

impl Candidates {
    /// Prices taps, in any order, on values like the latest in `past`.
    pub fn new(mut taps: Vec<Tap>, past: &[u8]) -> Self {
        taps.sort_unstable();
        taps.dedup();
        let shares = ValueShares::of(&past[past.len().saturating_sub(tuning::SAMPLE_HEAPS)..]);
        let (pairs, cycles_per_heap) = choose_pairs(count_near(&taps), taps.len(), &shares);
        Self { taps, pairs, high_share: shares.from(64), cycles_per_heap }
    }

    /// A rough cost, for sizing steps and comparing methods.
    pub fn cycles_per_heap(&self) -> f64 {
        self.cycles_per_heap
    }

    /// Goes on from `first_heap`. `latest` gives any number of the values just before it, with
    /// [`ABSENT`] for those that there are not.
    ///
    /// A value too large for a byte comes out as [`ABSENT`]. Unless every xor is 0, the values
    /// after it mean nothing, and none of the latest [`BYTE_BATCH_HEAPS`] may be absent.
    ///
    /// With `distant`, every xor must be 0, and values from [`TRACKED_VALUES`] up may come out as
    /// absent too.
    pub fn start<R: Send + 'static>(
        self,
        setup: &Setup,
        (first_heap, latest): (u64, impl FnOnce(usize) -> Vec<u8>),
        distant: Option<&DistantValues>,
        check: Check<u8, R>,
    ) -> Pipeline<TapChain, R> {
        let platform = setup.tuning.platform;
        let Self { taps, pairs, high_share, .. } = &self;
        let offsets: Vec<usize> = taps.iter().map(|tap| tap.offset).collect();
        let plan = Plan::new(&offsets, &self.costs(setup, distant, &check), setup);
        let on_chain = plan.chain_moves(taps.len());
        let least_distant = distant.map_or(usize::MAX, DistantValues::least_offset);
        let copied = offsets.partition_point(|&offset| offset < least_distant).max(on_chain);
        let distant_taps = |places: Range<usize>| {
            let list = taps[places.start.max(copied)..places.end.max(copied)].to_vec();
            let values = distant.filter(|_| !list.is_empty())?;
            Some((Taps::new(list, *pairs), values.clone()))
        };
        // Copies that are only a step long can afford room, and then are seldom moved back.
        let room = |reach: usize| Vec::with_capacity(distant.map_or(roomy(reach), |_| 3 * reach));
        let tier_of = |places: Range<usize>, past: &[u8]| {
            let own = taps[places.start.min(copied)..places.end.min(copied)].to_vec();
            let own = Taps::new(own, *pairs);
            let mut values = room(own.reach());
            values.extend_from_slice(&past[past.len() - own.reach()..]);
            TapTier { platform, taps: own, values, distant: distant_taps(places) }
        };
        let (near, middle) = taps[..on_chain].split_at(count_near(taps));
        let mut near = NearTaps::new(near.to_vec(), *pairs, *high_share);
        let mut middle = middle.to_vec();
        near.take_echoes(&mut middle);
        let chain = TapChain {
            platform,
            block_heaps: plan.block_heaps,
            near,
            middle: Taps::new(middle, *pairs),
            walked: taps[..copied].to_vec(),
            distant: distant_taps(0..taps.len()),
            walks: distant.is_none() || 16 * pairs < TRACKED_VALUES,
            next_heap: first_heap,
        };
        let values = latest(chain.reach().max(check.reach));
        Pipeline::new(Schedule::new(plan, (first_heap, values), chain, tier_of, check))
    }

    fn costs<R>(
        &self,
        setup: &Setup,
        distant: Option<&DistantValues>,
        check: &Check<u8, R>,
    ) -> Costs {
        let move_cycles = cycles_per_tap(self.pairs);
        let gathered = self.taps.len() - count_near(&self.taps);
        let reach = self.taps.last().map_or(0, |tap| tap.offset);
        let copies = distant.map_or(3 * reach, |distant| 6 * reach.min(distant.least_offset()));
        Costs {
            batch_heaps: BYTE_BATCH_HEAPS,
            block_heaps: block_heaps(&self.taps, self.cycles_per_heap, setup),
            blocks_per_pass: 2,
            chain_cycles: (self.cycles_per_heap - move_cycles * gathered as f64).max(1.0),
            move_cycles,
            check_cycles: check.cycles,
            least_bytes: (copies + 4 * size_of_val(&self.taps[..])) as u64,
            bytes_per_worker: check.bytes,
            // The planes, and the values in the inboxes and the nearer tiers.
            bytes_per_lead_heap: 2 * self.pairs as u64 + 4,
        }
    }
}

fn count_near(taps: &[Tap]) -> usize {
    taps.partition_point(|tap| tap.offset < BYTE_BATCH_HEAPS)
}

pub struct TapTier {
    platform: Platform,
    taps: Taps,
    values: Vec<u8>,
    distant: Option<(Taps, DistantValues)>,
}

impl Tier<u8, Plane> for TapTier {
    fn push(&mut self, block: &[u8]) {
        make_room(&mut self.values, self.taps.reach(), block.len());
        self.values.extend_from_slice(block);
    }

    fn mark(&self, heap: u64, ahead: usize, blocks: &mut [Vec<Plane>]) {
        let block_heaps = blocks[0].len() / self.taps.planes() * BYTE_BATCH_HEAPS;
        for (done, planes) in (0..).step_by(block_heaps).zip(blocks) {
            let at = self.values.len() + ahead + done;
            gather(self.platform, &self.taps, &self.values, at, planes);
            if let Some((taps, distant)) = &self.distant {
                distant.read(heap + done as u64, |values, at| {
                    gather(self.platform, taps, values, at, planes);
                });
            }
        }
    }
}

pub struct TapChain {
    platform: Platform,
    block_heaps: usize,
    near: NearTaps,
    middle: Taps,
    /// Every tap but the distant ones.
    walked: Vec<Tap>,
    distant: Option<(Taps, DistantValues)>,
    /// Whether untracked values are worked out.
    walks: bool,
    next_heap: u64,
}

impl Chain for TapChain {
    type Value = u8;
    type Mark = Plane;
    type Tier = TapTier;

    fn reach(&self) -> usize {
        self.walked.last().map_or(0, |tap| tap.offset) + BYTE_BATCH_HEAPS
    }

    fn marks_per_block(&self) -> usize {
        self.block_heaps / BYTE_BATCH_HEAPS * self.middle.planes()
    }

    fn append(&mut self, values: &mut Vec<u8>, heaps: usize, marks: &mut [Plane]) {
        let start = values.len();
        values.resize(start + heaps, 0);
        let exact = |values: &[u8], at: usize| match self.walks {
            true => self.walk(&values[..at], self.next_heap + (at - start) as u64),
            false => ABSENT,
        };
        chain(self.platform, &self.near, &self.middle, marks, values, start, &exact);
        self.next_heap += heaps as u64;
    }
}

impl TapChain {
    /// The value of `heap`, which comes after `before`, from every tap in turn.
    fn walk(&self, before: &[u8], heap: u64) -> u8 {
        let mut is_option = [false; 256];
        let mut mark = |taps: &[Tap], values: &[u8], at: usize| {
            for tap in taps.iter().take_while(|tap| tap.offset <= at) {
                let value = values[at - tap.offset];
                is_option[usize::from(if value == ABSENT { value } else { value ^ tap.xor })] =
                    true;
            }
        };
        mark(&self.walked, before, before.len());
        if let Some((taps, distant)) = &self.distant {
            distant.read(heap, |values, at| mark(taps.list(), values, at));
        }
        is_option.iter().position(|&is_option| !is_option).map_or(ABSENT, |mex| mex as u8)
    }
}

fn cycles_per_tap(pairs: usize) -> f64 {
    tuning::CYCLES_PER_TAP + tuning::TAP_CYCLES_PER_PAIR * pairs as f64
}

/// The heaps of a block, which is a power of two. `taps` ascend.
fn block_heaps(taps: &[Tap], cycles_per_heap: f64, setup: &Setup) -> usize {
    let affordable = setup.tuning.threshold(tuning::CYCLES_PER_BLOCK, 0.0) / cycles_per_heap;
    let mut block = (affordable as usize)
        .clamp(4 * BYTE_BATCH_HEAPS, tuning::MOST_BLOCK_HEAPS)
        .next_power_of_two();
    // Longer blocks mean fewer hand-overs, but fewer taps are far enough to share. So a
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
        let walk = restart + tuning::CYCLES_PER_WALKED_TAP * taps as f64;
        chain + cycles_per_tap(pairs) * (taps - near_taps) as f64 + shares.from(16 * pairs) * walk
    };
    let priced = (1..=TRACKED_VALUES / 16).map(|pairs| (pairs, cycles(pairs)));
    priced.min_by(|a, b| a.1.total_cmp(&b.1)).expect("one pair at least")
}
