//! Who wins each heap of a subtraction game, at one bit a heap.
//!
//! ```text
//! for each word of 64 heaps:
//!     wins = the losing bits shifted by each move of 64 or more
//!     for each heap of the word that does not win, in ascending order:
//!         it loses, and every heap that has a short move to it wins
//! ```
//!
//! 1. Far moves are shifted for a block of many words at once, in vectors.
//! 2. A wide range needs only the latest losing heap that has entered it.
//!
//! With few moves it is bound by the latency of the inner loop, which only losing heaps take.

use std::ops::Range;

use super::kernel;
use super::tuning;
use crate::base::error::Result;
use crate::base::values::{Slice, Value, Values, each_width};
use crate::game::Run;
use crate::generator::engine::{History, Setup};
use crate::generator::vector::Platform;

/// Heaps whose far moves are gathered at once.
const BLOCK_HEAPS: usize = 4096;
const BLOCK_WORDS: usize = BLOCK_HEAPS / 64;

/// A range of at least 64 moves, none below 64.
struct WideRange {
    first: usize,
    last: usize,
    /// The bit up to which earlier losing heaps make it win.
    wins_until: usize,
}

impl WideRange {
    /// Which heaps of the word at bit `at` win by this range. It must be called for word after
    /// word.
    fn wins(&mut self, losing: &[u64], at: usize) -> u64 {
        let by_earlier = !u64::MAX.unbounded_shl(self.wins_until.saturating_sub(at).min(64) as u32);
        let entering = word_at(losing, at - self.first);
        if entering != 0 {
            let latest_loss = at - self.first + entering.ilog2() as usize;
            self.wins_until = latest_loss + self.last + 1;
        }
        // The first losing heap to enter stays in the range for the rest of the word.
        by_earlier | entering | entering.wrapping_neg()
    }
}

/// The moves, by how they are applied.
#[derive(Default)]
struct SortedMoves {
    /// Those below 64, as bits.
    short: u64,
    middle: Vec<usize>,
    /// Those of at least a block.
    far: Vec<usize>,
    wide: Vec<WideRange>,
}

/// The moves of a run from 64 on.
fn long_part(run: &Run) -> Range<usize> {
    run.first.max(64) as usize..run.last as usize + 1
}

impl SortedMoves {
    /// For the heaps after `losing`, which reaches back over every move.
    fn new(runs: &[Run], losing: &[u64]) -> Self {
        let next = 64 * losing.len();
        let mut moves = Self::default();
        for run in runs {
            (run.first..=run.last.min(63)).for_each(|taken| moves.short |= 1 << taken);
            let long = long_part(run);
            if long.len() >= 64 {
                let (first, last) = (long.start, long.end - 1);
                let latest_loss = (next - last..next - first).rfind(|&bit| is_set(losing, bit));
                moves.wide.push(WideRange {
                    first,
                    last,
                    wins_until: latest_loss.map_or(0, |bit| bit + last + 1),
                });
            } else {
                moves.middle.extend(long);
            }
        }
        moves.far =
            moves.middle.split_off(moves.middle.partition_point(|&taken| taken < BLOCK_HEAPS));
        moves
    }

    /// The heaps of the next word that have a short move to heap `bit` of this one.
    fn carry_from(&self, bit: u32) -> u64 {
        self.short >> 1 >> (63 - bit)
    }
}

pub struct Outcomes {
    moves: SortedMoves,
    /// A bit for each heap, and a spare word at the end.
    losing: Vec<u64>,
    /// The words that the moves reach back.
    lead: usize,
    /// The bit of the next heap to hand out.
    next_bit: usize,
    /// What the short moves give the next word.
    carry: u64,
    /// What the far moves give the current block, and how many of its words are used.
    far_wins: [u64; BLOCK_WORDS],
    far_words_used: usize,
}

impl Outcomes {
    pub fn cycles_per_heap(runs: &[Run]) -> f64 {
        let shifts = |run: &Run| if long_part(run).len() >= 64 { 1 } else { long_part(run).len() };
        let (middle, far) =
            runs.split_at(runs.partition_point(|run| run.first < BLOCK_HEAPS as u64));
        let middle: usize = middle.iter().map(shifts).sum();
        let far: usize = far.iter().map(shifts).sum();
        (tuning::OUTCOME_WORD_CYCLES
            + tuning::CYCLES_PER_MIDDLE_SHIFT * middle as f64
            + tuning::CYCLES_PER_FAR_SHIFT * far as f64)
            / 64.0
    }

    pub fn new(runs: &[Run], history: &History, setup: &Setup) -> Result<Self> {
        let lead = (runs.last().map_or(0, |run| run.last) as usize).div_ceil(64) + 1;
        let listed: u64 = runs.iter().map(|run| run.len().min(128)).sum();
        setup.budget.check_scratch(24 * lead as u64 + 16 * listed, "sieving the outcomes")?;
        let latest = history.latest(64 * lead as u64);
        let mut losing = each_width!(Slice, latest, latest => pack_losses(latest, lead));
        let moves = SortedMoves::new(runs, &losing);
        let latest_losses = (0..64).filter(|bit| losing[lead - 1] >> bit & 1 == 1);
        let carry = latest_losses.fold(0, |carry, bit| carry | moves.carry_from(bit));
        losing.push(0);
        let far_wins = [0; BLOCK_WORDS];
        Ok(Self {
            moves,
            losing,
            lead,
            next_bit: 64 * lead,
            carry,
            far_wins,
            far_words_used: BLOCK_WORDS,
        })
    }

    pub fn extend(&mut self, history: &mut History, setup: &Setup, until: u64) -> Result<()> {
        let shifts = self.moves.middle.len() + self.moves.far.len() + self.moves.wide.len();
        let affordable = (64 * tuning::OUTCOME_SHIFTS_PER_STEP / (shifts + 1)) as u64;
        let count =
            affordable.clamp(64, setup.tuning.least_held).min(until - history.len()) as usize;
        self.drop_spent_words();
        let bits = self.next_bit..self.next_bit + count;
        while self.computed_bits() < bits.end {
            self.push_word(setup.tuning.platform);
        }
        self.next_bit = bits.end;
        match history.reserve(count, 0)? {
            Values::U8(tail) => unpack(&self.losing, bits, tail),
            wider => {
                let mut bytes = Vec::new();
                unpack(&self.losing, bits, &mut bytes);
                wider.extend(Slice::U8(&bytes));
            }
        }
        Ok(())
    }

    fn computed_bits(&self) -> usize {
        64 * (self.losing.len() - 1)
    }

    /// Drops the words that no move reaches, once they outnumber the rest.
    fn drop_spent_words(&mut self) {
        let spent = (self.next_bit / 64).saturating_sub(self.lead);
        if spent > self.lead {
            self.losing.drain(..spent);
            self.next_bit -= 64 * spent;
            for range in &mut self.moves.wide {
                range.wins_until = range.wins_until.saturating_sub(64 * spent);
            }
        }
    }

    fn push_word(&mut self, platform: Platform) {
        let at = self.computed_bits();
        let by_far = self.wins_by_far_moves(platform, at);
        let by_middle = self
            .moves
            .middle
            .iter()
            .fold(0, |wins, &taken| wins | word_at(&self.losing, at - taken));
        let by_wide =
            self.moves.wide.iter_mut().fold(0, |wins, range| wins | range.wins(&self.losing, at));
        self.losing[at / 64] = self.take_losses(!(self.carry | by_far | by_middle | by_wide));
        self.losing.push(0);
    }

    fn wins_by_far_moves(&mut self, platform: Platform, at: usize) -> u64 {
        if self.moves.far.is_empty() {
            return 0;
        }
        if self.far_words_used == BLOCK_WORDS {
            let plane = bytemuck::cast_slice(&self.losing);
            self.far_wins = [0; BLOCK_WORDS];
            kernel::or_shifted(platform, &mut self.far_wins, plane, at, &self.moves.far);
            self.far_words_used = 0;
        }
        self.far_words_used += 1;
        self.far_wins[self.far_words_used - 1]
    }

    /// The losing heaps of a word, from those that no earlier word makes win. It sets the carry.
    fn take_losses(&mut self, mut open: u64) -> u64 {
        let mut losses = 0;
        let mut carry = 0;
        while open != 0 {
            let bit = open.trailing_zeros();
            losses |= 1 << bit;
            carry |= self.moves.carry_from(bit);
            open &= !((self.moves.short | 1) << bit);
        }
        self.carry = carry;
        losses
    }
}

/// The bits of the losing heaps in `words` words, which end where `outcomes` do.
fn pack_losses<T: Value>(outcomes: &[T], words: usize) -> Vec<u64> {
    let mut losing = vec![0; words];
    for (word, outcomes) in losing.iter_mut().rev().zip(outcomes.rchunks(64)) {
        let lanes = (64 - outcomes.len()..).zip(outcomes);
        *word =
            lanes.fold(0, |word, (lane, &outcome)| word | u64::from(outcome.into() == 0) << lane);
    }
    losing
}

fn is_set(words: &[u64], bit: usize) -> bool {
    words[bit / 64] >> (bit % 64) & 1 == 1
}

/// The 64 bits from `bit` on.
fn word_at(words: &[u64], bit: usize) -> u64 {
    let both = u128::from(words[bit / 64 + 1]) << 64 | u128::from(words[bit / 64]);
    (both >> (bit % 64)) as u64
}

/// Appends the outcomes of `bits`: 0 for each that is losing, and 1 for the others.
fn unpack(losing: &[u64], bits: Range<usize>, outcomes: &mut Vec<u8>) {
    let outcome = |bit: usize| u8::from(!is_set(losing, bit));
    let whole_start = bits.start.next_multiple_of(8).min(bits.end);
    let whole_end = (bits.end / 8 * 8).max(whole_start);
    let bytes: &[u8] = bytemuck::cast_slice(losing);
    outcomes.extend((bits.start..whole_start).map(outcome));
    outcomes.extend(bytes[whole_start / 8..whole_end / 8].iter().flat_map(|&byte| spread(!byte)));
    outcomes.extend((whole_end..bits.end).map(outcome));
}

/// One byte for each bit.
fn spread(bits: u8) -> [u8; 8] {
    const ONES: u64 = u64::MAX / 255;
    let own_bit = (u64::from(bits) * ONES) & 0x8040_2010_0804_0201;
    // Adding 0x7f carries any set bit into the top of its byte.
    ((own_bit + 0x7f * ONES) >> 7 & ONES).to_le_bytes()
}
