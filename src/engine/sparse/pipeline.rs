//! Many heaps at a time, while no rare heap comes. Stage 1 guesses candidates, and stage 2 checks
//! them: a value enters the history for good only after its witnesses are found.
//!
//! With threads, stage 1 is lent out as a [`Scout`], which guesses the next batch while this one is
//! checked and used.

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
const CHUNK_CYCLES: f64 = 6e6;
/// Chunks after which the driver gets control back.
const CHUNKS_A_BATCH: usize = 8;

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

    /// Guesses `count` more heaps, at most a chunk, and returns their packed values.
    pub fn guess(&mut self, count: usize) -> &[u8] {
        if self.packed.len() + count > self.packed.capacity() {
            self.packed.drain(..self.packed.len() - self.reach);
            self.packed.reserve_exact((self.reach / 2).max(2 * LONGEST_CHUNK));
        }
        self.candidates.append(&mut self.packed, self.end, count);
        self.end += count as u64;
        &self.packed[self.packed.len() - count..]
    }
}

/// Stage 1 on loan, with a batch to guess.
pub struct Scout {
    guesser: Guesser,
    until: u64,
    guesses: Vec<u8>,
    /// The pipeline that lent it, by where that started.
    pipeline: u64,
}

impl Scout {
    pub fn run(&mut self) {
        while self.guesser.end < self.until {
            let count = self.guesser.chunk_len().min((self.until - self.guesser.end) as usize);
            self.guesses.extend_from_slice(self.guesser.guess(count));
        }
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
    /// `None` while it is lent out.
    guesser: Option<Guesser>,
    /// Candidates, of which those from `next` on are still to be checked.
    guesses: Vec<u8>,
    next: usize,
    spare: Vec<u8>,
    checker: Checker,
    chunk_len: usize,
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
        let checker =
            Checker { packed: guesser.packed[guesser.packed.len() - REACH..].to_vec(), unpacker: Unpacker::default() };
        let (chunk_len, start, (guesses, spare)) = (guesser.chunk_len(), history.len(), Default::default());
        Self { guesser: Some(guesser), guesses, next: 0, spare, checker, chunk_len, start }
    }

    fn unchecked(&self) -> usize {
        self.guesses.len() - self.next
    }

    /// Whether there is something to check or a way to guess, under a plan that still suits the values.
    pub fn can_run(&self, len: u64) -> bool {
        self.unchecked() > 0 || self.guesser.is_some() && !self.is_stale(len)
    }

    fn is_stale(&self, len: u64) -> bool {
        len / 8 > self.start
    }

    /// Rare heaps come in bursts, and each wastes what was guessed beyond it. So batches start short after one.
    fn batch_len(&self, space: &Space, len: u64) -> u64 {
        1 << ((len - space.last_rare()) / 4).clamp(LANES as u64, (CHUNKS_A_BATCH * self.chunk_len) as u64).ilog2()
    }

    /// Lends stage 1 out, to guess the next batch up to heap `until`. The first batch is guessed here.
    pub fn lend(&mut self, space: &Space, len: u64, until: u64) -> Option<Scout> {
        let (batch, is_stale) = (self.batch_len(space, len), self.is_stale(len));
        let guesser = self.guesser.as_mut().filter(|guesser| !is_stale && guesser.end + (LANES as u64) < until)?;
        if self.next == self.guesses.len() {
            self.guesses.extend_from_slice(guesser.guess(self.chunk_len.min(batch.min(until - len) as usize)));
        }
        let until = until.min(guesser.end + batch).min(len + 2 * batch);
        self.spare.clear();
        Some(Scout {
            guesser: self.guesser.take()?,
            until,
            guesses: std::mem::take(&mut self.spare),
            pipeline: self.start,
        })
    }

    /// A scout of an earlier pipeline guessed from values that did not hold, and is dropped.
    pub fn take_back(&mut self, Scout { guesser, mut guesses, pipeline, .. }: Scout) {
        if pipeline == self.start && self.guesser.is_none() {
            if self.unchecked() == 0 {
                std::mem::swap(&mut self.guesses, &mut guesses);
            } else {
                self.guesses.drain(..self.next);
                self.guesses.extend_from_slice(&guesses);
            }
            (self.guesser, self.spare, self.next) = (Some(guesser), guesses, 0);
        }
    }

    pub fn run(
        &mut self,
        space: &mut Space,
        witnesses: &mut Witnesses,
        history: &mut History,
        config: &Config,
        until: u64,
    ) -> Result<Checked> {
        let (batch, mut all) = (self.batch_len(space, history.len()), Checked::default());
        let until = until.min(history.len() + batch.max(self.unchecked() as u64));
        while history.len() < until && !all.stopped {
            let count = self.chunk_len.min((until - history.len()) as usize);
            let candidates = match &mut self.guesser {
                _ if self.next < self.guesses.len() => {
                    let first = self.next;
                    self.next = self.guesses.len().min(first + count);
                    &self.guesses[first..self.next]
                }
                Some(guesser) => guesser.guess(count),
                None => break,
            };
            self.checker.packed.extend_from_slice(candidates);
            let checked = self.checker.check(space, witnesses, history, config)?;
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
        self.packed.truncate(REACH + count);
        self.packed.drain(..count);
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
