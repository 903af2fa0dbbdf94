//! Many heaps at a time, while no rare heap comes: candidates for one chunk beside witnesses for
//! the chunk before. A value enters the history for good only after its witnesses are found.

use super::Mask;
use super::held::Held;
use super::space::Space;
use super::witness::{LONGEST_CHUNK, REACH, Witnesses};
use crate::engine::candidates::Candidates;
use crate::engine::kernel::{ABSENT, LANES, Lane};
use crate::engine::{Config, History};
use crate::error::Result;
use crate::values::{Slice, Values};

/// Cycles of stage 1 that a chunk should take. Longer chunks waste more when a rare heap comes.
const CHUNK_CYCLES: f64 = 3e6;
/// Chunks after which the driver gets control back.
const CHUNKS_A_CALL: usize = 16;

/// Stage 1: the least common value that is no option, for heap after heap.
pub struct Guesser {
    candidates: Candidates,
    /// Packed values, certain and then guessed.
    packed: Vec<u8>,
    /// The heap after the last of them.
    end: u64,
    reach: usize,
}

impl Guesser {
    /// Starts at the end of `history`, which must be well beyond the last rare heap.
    pub fn new(space: &Space, history: &History, config: &Config) -> Self {
        let reach = REACH.max(space.reach() as usize);
        let recent = history.latest(reach as u64);
        let mut packed = vec![ABSENT; reach - recent.len()];
        space.mask.pack_all(config.platform, history.len() - recent.len() as u64, recent, &mut packed);
        Self { candidates: Candidates::new(space.taps(), &packed, config), packed, end: history.len(), reach }
    }

    pub fn chunk_len(&self) -> usize {
        ((CHUNK_CYCLES / self.candidates.cycles_a_heap()) as usize).clamp(LANES, LONGEST_CHUNK).next_power_of_two()
    }

    /// Guesses `count` more heaps, at most a chunk.
    pub fn guess(&mut self, count: usize) {
        let kept = self.reach + 2 * LONGEST_CHUNK;
        if self.packed.len() + count > self.packed.capacity() {
            self.packed.drain(..self.packed.len().saturating_sub(kept));
            self.packed.reserve_exact(kept + (kept / 2).max(4 * LONGEST_CHUNK) - self.packed.len());
        }
        self.candidates.append(&mut self.packed, self.end, count);
        self.end += count as u64;
    }

    /// The latest `count` packed values.
    pub fn latest(&self, count: usize) -> &[u8] {
        &self.packed[self.packed.len() - count..]
    }
}

/// Turns packed candidates into values.
#[derive(Default)]
pub struct Unpacker {
    values: Values,
    ranks: Vec<u8>,
}

impl Unpacker {
    /// The values of `packed`, of the heaps from `start` on, which is a whole number of 64s long.
    pub fn unpack(&mut self, config: &Config, mask: Mask, start: u64, packed: &[u8], width: usize) -> Slice<'_> {
        if self.values.len() < packed.len() || self.values.width() != width {
            self.values = Values::zeroed(packed.len(), width);
        }
        self.ranks.resize(packed.len(), 0);
        match &mut self.values {
            Values::U8(values) => mask.unpack_all(config.platform, start, packed, values, &mut self.ranks),
            wider => {
                let values: &mut [u16] = bytemuck::cast_slice_mut(wider.bytes_mut());
                mask.unpack_all(config.platform, start, packed, values, &mut self.ranks);
            }
        }
        self.values.as_slice()
    }
}

pub struct Pipeline {
    guesser: Guesser,
    checker: Checker,
    /// Where the plan was made.
    start: u64,
}

/// What a call of [`Pipeline::run`] did.
#[derive(Default)]
pub struct Checked {
    /// The farthest that a witness reached back.
    pub depth: u64,
    /// The next heap is not its candidate, or that takes a closer look. The pipeline is spent.
    pub stopped: bool,
}

impl Pipeline {
    pub fn new(space: &Space, history: &History, config: &Config, witnesses: &mut Witnesses) -> Self {
        let guesser = Guesser::new(space, history, config);
        witnesses.refresh(config.platform, space, history.head(), history.len(), &guesser.packed);
        Self { guesser, checker: Checker::default(), start: history.len() }
    }

    /// Whether the values may have changed enough to deserve a new plan.
    pub fn is_stale(&self, len: u64) -> bool {
        len / 4 > self.start
    }

    pub fn run(
        &mut self,
        space: &mut Space,
        witnesses: &mut Witnesses,
        history: &mut History,
        config: &Config,
        until: u64,
    ) -> Result<Checked> {
        let Self { guesser, checker, .. } = self;
        let mut all = Checked::default();
        let until_paused = history.len() + (CHUNKS_A_CALL * guesser.chunk_len()) as u64;
        while history.len() < until.min(until_paused) && !all.stopped {
            let guessed = (guesser.end - history.len()) as usize;
            let to_check = guessed.min(LONGEST_CHUNK).min((until - history.len()) as usize);
            // Rare heaps come in bursts, so chunks start short after one.
            let calm = ((history.len() - space.last_rare()) / 4).clamp(LANES as u64, guesser.chunk_len() as u64);
            let wanted = (1 << calm.ilog2()).min(until.saturating_sub(guesser.end)) as usize;
            let to_guess = if to_check == guessed { wanted } else { 0 };
            checker.packed.clear();
            checker.packed.extend_from_slice(&guesser.latest(REACH + guessed)[..REACH + to_check]);
            let ((), checked) =
                config.join(|| guesser.guess(to_guess), || checker.check(space, witnesses, history, config));
            let checked = checked?;
            all = Checked { depth: all.depth.max(checked.depth), stopped: checked.stopped };
        }
        Ok(all)
    }
}

/// Stage 2.
#[derive(Default)]
struct Checker {
    /// [`REACH`] certain values, and then the candidates to check.
    packed: Vec<u8>,
    unpacker: Unpacker,
}

impl Checker {
    /// Appends the candidates to the history, up to the first that lacks a witness.
    fn check(
        &mut self,
        space: &mut Space,
        witnesses: &mut Witnesses,
        history: &mut History,
        config: &Config,
    ) -> Result<Checked> {
        let (start, guessed) = (history.len(), self.packed.len() - REACH);
        // A value past the ceiling may change the mask and the width, so it is left to the scanner.
        let bound = space.mask.pack(space.ceiling().max(2 * space.mask.dropped_bit()));
        let bound = bound.min(space.mask.pack(space.mask.byte_limit() & !(2 * space.mask.dropped_bit() - 1))) as u8;
        let candidates = &self.packed[REACH..];
        let largest = config.platform.vectorize(
            #[inline(always)]
            || candidates.iter().fold(0, |max, &value| value.max(max)),
        );
        let count =
            if largest < bound { guessed } else { candidates.iter().take_while(|&&value| value < bound).count() };
        if count == 0 {
            return Ok(Checked { depth: 0, stopped: guessed > 0 });
        }
        self.packed.truncate(REACH + count);
        self.packed.resize(REACH + count.next_multiple_of(LANES), ABSENT);
        let values = self.unpacker.unpack(config, space.mask, start, &self.packed[REACH..], history.width());
        history.extend(values.take(count as u64))?;
        self.unpacker.ranks[count..].fill(0);

        let unsettled = witnesses.unsettled(config, space, &self.packed, &self.unpacker.ranks);
        let (depth, failure) = match history.width() {
            1 => scan_unsettled(Held::<u8>::new(history), space, config, start, &unsettled),
            _ => scan_unsettled(Held::<u16>::new(history), space, config, start, &unsettled),
        };
        history.truncate(failure.unwrap_or(history.len()));
        if space.mask.pack(space.max_value) & !(space.mask.dropped_bit() - 1) <= largest.into() {
            let certain = history.latest(history.len() - start);
            space.max_value = space.max_value.max(config.platform.vectorize(
                #[inline(always)]
                || certain.max(),
            ));
        }
        Ok(Checked { depth: depth.max(witnesses.depth()), stopped: history.len() < start + guessed as u64 })
    }
}

/// Returns the deepest witness found, and the first heap that has none among the values held.
fn scan_unsettled<T: Lane>(
    held: Held<T>,
    space: &Space,
    config: &Config,
    start: u64,
    unsettled: &[(usize, u64)],
) -> (u64, Option<u64>) {
    let mut deepest = 0;
    for &(index, packed) in unsettled {
        let heap = start + index as u64;
        match held.find_witness(config.platform, space, heap, space.mask.unpack(heap, packed, false)) {
            Some(depth) => deepest = deepest.max(depth),
            None => return (deepest, Some(heap)),
        }
    }
    (deepest, None)
}
