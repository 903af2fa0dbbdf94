//! Stage 1: the least common value that is no option, for heap after heap.

use super::super::Space;
use super::super::kernel::PROBE_BATCH_HEAPS;
use super::paged::Paged;
use super::tuning;
use crate::base::budget::Budget;
use crate::base::values::{Slice, Values};
use crate::generator::engine::taps::{Candidates, PAGE_BATCH_HEAPS};
use crate::generator::engine::{History, Method, Setup};

pub enum Guesser {
    /// Few taps, on packed values that fit a byte.
    Bytes(Box<ByteGuesser>),
    Pages {
        paged: Box<Paged>,
        /// The latest candidates as bytes, if the values fit.
        narrowed: Option<Vec<u8>>,
    },
}

pub struct ByteGuesser {
    candidates: Candidates,
    /// Packed values, certain and then guessed.
    packed: Vec<u8>,
    /// The heap after the last of them.
    end: u64,
    reach: usize,
}

impl Guesser {
    /// Whether some method can take these values and taps within `copies` times its memory.
    pub fn handles(space: &Space, budget: &Budget, copies: u64) -> bool {
        match space.packed_width() {
            Some(1) => budget.has_scratch(copies * space.tap_bytes()),
            Some(_) => has_room_for_pages(space, budget, copies),
            None => false,
        }
    }

    /// Starts at the end of `history`, which must be well beyond the last rare heap.
    pub fn new(space: &Space, history: &History, setup: &Setup) -> Self {
        debug_assert!(history.len() > space.reach() && Self::handles(space, &setup.budget, 1));
        let reach = tuning::SAMPLE_HEAPS.max(space.reach()) as usize;
        let fits_bytes = space.packed_width() == Some(1);
        let prefers_bytes =
            setup.tuning.methods.takes(Method::ByteTaps, !has_many_far_taps(space, setup));
        if fits_bytes && (prefers_bytes || !has_room_for_pages(space, &setup.budget, 2)) {
            let packed = space.pack_latest(setup.tuning.platform, history, reach);
            let candidates = Candidates::new(space.taps(), &packed, setup);
            return Self::Bytes(Box::new(ByteGuesser {
                candidates,
                packed,
                end: history.len(),
                reach,
            }));
        }
        let packed = space.pack_latest(setup.tuning.platform, history, reach);
        Self::Pages {
            paged: Box::new(Paged::new(space, &packed, setup)),
            narrowed: fits_bytes.then(Vec::new),
        }
    }

    /// Whether no part of the work can go to another thread.
    pub fn is_sequential(&self) -> bool {
        matches!(self, Self::Bytes(bytes) if bytes.candidates.is_sequential())
    }

    pub fn block_len(&self) -> usize {
        let cycles_per_heap = match self {
            Self::Bytes(bytes) => bytes.candidates.cycles_per_heap(),
            Self::Pages { paged, .. } => paged.cycles_per_heap(),
        };
        ((tuning::MOST_CYCLES_PER_BLOCK / cycles_per_heap) as usize)
            .clamp(PROBE_BATCH_HEAPS, tuning::MOST_BLOCK_HEAPS)
            .next_power_of_two()
    }

    /// Guesses `count` more heaps, at most a block, and appends their packed values to `guesses`.
    /// A candidate that is too large for the method comes out as the largest number of its width.
    pub fn guess(&mut self, setup: &Setup, count: usize, guesses: &mut Values) {
        match self {
            Self::Bytes(bytes) => guesses.extend(Slice::U8(bytes.guess(setup, count))),
            Self::Pages { paged, narrowed: Some(narrowed) } => {
                narrowed.clear();
                narrowed.extend(
                    paged.guess(setup, count).iter().map(|&candidate| candidate.min(255) as u8),
                );
                guesses.extend(Slice::U8(narrowed));
            }
            Self::Pages { paged, narrowed: None } => {
                guesses.widen(2);
                guesses.extend(Slice::U16(paged.guess(setup, count)));
            }
        }
    }
}

fn has_room_for_pages(space: &Space, budget: &Budget, copies: u64) -> bool {
    let bytes = Paged::bytes(space);
    bytes <= u32::MAX.into() && budget.has_scratch(copies * bytes)
}

fn has_many_far_taps(space: &Space, setup: &Setup) -> bool {
    let near = space.rare.partition_point(|rare| rare.heap < PAGE_BATCH_HEAPS as u64);
    let near_share = near as f64 / space.rare.len() as f64;
    space.rare.len() * space.splits.len() >= setup.tuning.threshold(tuning::LEAST_PAGED_TAPS, 40)
        && near_share <= setup.tuning.threshold(tuning::MOST_NEAR_SHARE, 0.9)
}

impl ByteGuesser {
    fn guess(&mut self, setup: &Setup, count: usize) -> &[u8] {
        if self.packed.len() + count > self.packed.capacity() {
            self.packed.drain(..self.packed.len() - self.reach);
            self.packed.reserve_exact((self.reach / 2).max(2 * tuning::MOST_BLOCK_HEAPS));
        }
        self.candidates.append(setup, &mut self.packed, self.end, count);
        self.end += count as u64;
        &self.packed[self.packed.len() - count..]
    }
}
