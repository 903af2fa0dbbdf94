//! The least value that no tap gives, for heap after heap.
//!
//! A tap `(offset, xor)` says that heap n has an option worth `value(n - offset) ^ xor`. The moves
//! of a subtraction game are taps, and so are a splitting game's rare heaps.
//!
//! ```text
//! for each block of heaps:
//!     far taps (they reach back over two blocks): gathered a block ahead, on any thread
//!     for each group of 64 heaps in the block:
//!         middle taps (offset 64 and up): gathered for the whole group at once
//!         for each heap: add the near taps, and take the mex
//! ```
//!
//! Only the lowest values are tracked in vectors. A heap whose mex lies above them walks every tap.

use crate::generator::engine::Setup;
use crate::generator::engine::taps::{self, ABSENT, GROUP, NearTaps, Plane, Tap, Taps};

/// Cycles that a block should take, so that handing work to another thread is lost in it.
const BLOCK_CYCLES: f64 = 3e5;
/// Beyond this, the planes of a block leave L2.
const LONGEST_BLOCK: usize = 1 << 13;
/// Latest values from which the frequency of high values is judged.
const SAMPLE: usize = 1 << 13;
/// The kernels follow no value from this one up.
pub const MOST_TRACKED: usize = 240;

struct SortedTaps {
    near: NearTaps,
    middle: Taps,
    far: Taps,
}

pub struct Candidates {
    taps: SortedTaps,
    block: usize,
    cycles_a_heap: f64,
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
        let near_count = taps.partition_point(|tap| tap.offset < GROUP);
        let shares = Shares::of(&past[past.len().saturating_sub(SAMPLE)..]);
        let (pairs, cycles_a_heap) = choose_pairs(near_count, taps.len(), &shares);
        let mut block = ((setup.tuning.threshold(BLOCK_CYCLES, 0.0) / cycles_a_heap) as usize)
            .clamp(4 * GROUP, LONGEST_BLOCK)
            .next_power_of_two();
        // Longer blocks meet less often, for as long as the taps that one thread must gather stay
        // few.
        let is_shared = |block: usize| {
            4 * setup.budget.threads * taps.partition_point(|tap| tap.offset < 2 * block)
                < taps.len()
        };
        while block < LONGEST_BLOCK && is_shared(2 * block) {
            block *= 2;
        }
        let far = taps.split_off(taps.partition_point(|tap| tap.offset < 2 * block));
        let middle = taps.split_off(near_count);
        Self {
            taps: SortedTaps {
                near: NearTaps::new(taps, pairs, shares.from(64)),
                middle: Taps::new(middle, pairs),
                far: Taps::new(far, pairs),
            },
            block,
            cycles_a_heap,
            walks: true,
            local: Vec::new(),
            gathered: Vec::new(),
            ahead: Vec::new(),
            ahead_start: None,
        }
    }

    /// Lets values from [`MOST_TRACKED`] up come out as [`ABSENT`] too. Every xor must be 0.
    pub fn leaving_large_values(self) -> Self {
        Self { walks: 8 * self.taps.far.planes() < MOST_TRACKED, ..self }
    }

    /// Whether no part of the work can go to another thread.
    pub fn is_sequential(&self) -> bool {
        self.taps.far.is_empty()
    }

    /// A rough cost, for sizing batches and comparing methods.
    pub fn cycles_a_heap(&self) -> f64 {
        self.cycles_a_heap
    }

    /// Appends the values of `count` heaps to `past`, which ends just before heap `start`.
    /// A value too large for a byte comes out as [`ABSENT`]. Unless every xor is 0, the values
    /// after it mean nothing, and none of the last [`GROUP`] of `past` may be absent.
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
        let lead = self.taps.middle.reach().max(GROUP);
        self.local.clear();
        self.local.resize(lead.saturating_sub(past.len()), ABSENT);
        self.local.extend_from_slice(&past[past.len().saturating_sub(lead)..]);
        self.local.resize(lead + len.next_multiple_of(GROUP), 0);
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
        let mut chain = || {
            taps::chain(
                setup.tuning.platform,
                &taps.near,
                &taps.middle,
                gathered,
                local,
                lead,
                &exact,
            )
        };
        if setup.budget.threads > 1 && !taps.far.is_empty() && len == self.block {
            setup.budget.join(chain, || taps.gather_far(setup, past, len, len, ahead));
            self.ahead_start = Some(start + len as u64);
        } else {
            chain();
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
        let groups = if self.far.is_empty() { 0 } else { heaps / GROUP };
        let planes_a_group = self.far.planes();
        planes.resize(groups * planes_a_group, Plane::EMPTY);
        let pieces = if setup.budget.threads > 1 { 4 * setup.budget.threads } else { 1 };
        let groups_a_piece = (groups / pieces).max(1).next_multiple_of(4);
        setup.budget.each_piece(planes, groups_a_piece * planes_a_group, |first, piece| {
            let at = past.len() + ahead + first / planes_a_group * GROUP;
            taps::gather(setup.tuning.platform, &self.far, past, at, piece);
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

/// How a sample's values fall into pairs of planes, 16 values each.
struct Shares([f64; 16]);

impl Shares {
    fn of(sample: &[u8]) -> Self {
        let mut counts = [0usize; 16];
        sample
            .iter()
            .filter(|&&value| value != ABSENT)
            .for_each(|&value| counts[usize::from(value / 16)] += 1);
        // A value that the sample lacks may still come.
        let from = |pair: usize| {
            (counts[pair..].iter().sum::<usize>() as f64 + 0.25) / sample.len().max(1) as f64
        };
        Self(std::array::from_fn(from))
    }

    /// The share of values from a multiple of 16 up.
    fn from(&self, value: usize) -> f64 {
        self.0[value / 16]
    }
}

/// How many pairs of planes to track, and the cycles a heap that it will cost.
/// The constants are rounded from profiles.
fn choose_pairs(near_taps: usize, taps: usize, shares: &Shares) -> (usize, f64) {
    let cost = |pairs: usize| {
        let (chain, redo) = match pairs {
            ..=taps::NARROW_PAIRS => (3.0 + 1.5 * pairs as f64, 3000.0),
            _ => (20.0 + 2.0 * near_taps as f64 * shares.from(64), 200.0),
        };
        let gather = (taps - near_taps) as f64 * (8 + 3 * pairs) as f64 / 160.0;
        chain + gather + shares.from(16 * pairs) * (redo + 16.0 * taps as f64)
    };
    (1..16)
        .map(|pairs| (pairs, cost(pairs)))
        .fold((1, f64::MAX), |best, next| if next.1 < best.1 { next } else { best })
}
