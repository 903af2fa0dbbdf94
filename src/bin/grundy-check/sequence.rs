//! The value that a file claims for each heap.
//!
//! That is the stored value where there is one. In a gap between landmarks it is a guess, replayed
//! from the landmark before. Past the last stored heap it follows from the claimed period. Nothing
//! here is trusted: all that matters is that a heap has one claimed value, however it is reached.

use std::ops::Range;

use rayon::prelude::*;

use crate::engine::{Engine, Method, Past, Rare};
use crate::failure::{Result, fit_in_memory};
use crate::file::{BATCH_HEAPS, Contents, Piece, batches};
use crate::game::Game;

pub struct Sequence<'a> {
    pub game: &'a Game,
    pub file: Contents,
    pub method: Method<'a>,
    /// The heaps that are not stored, though later ones are.
    pub gaps: Vec<Range<u64>>,
    /// Under `Method::Splitting`, every heap from 1 and below `rare_listed_to` whose claimed value
    /// is rare.
    rare: Vec<Rare>,
    rare_listed_to: u64,
}

impl<'a> Sequence<'a> {
    pub fn new(game: &'a Game, file: Contents) -> Result<Self> {
        let (method, gaps) = (Method::choose(game, &file)?, file.gaps());
        let mut sequence = Self { game, file, method, gaps, rare: Vec::new(), rare_listed_to: 1 };
        // Replay depends on these, so they are listed before anything is replayed.
        sequence.list_rare_below(sequence.gaps.last().map_or(0, |gap| gap.start))?;
        Ok(sequence)
    }

    /// Computes the values below `end` that the file lacks, as a checkpoint made from a table does.
    /// They are then checked like stored ones. Each step chooses a mask afresh, from more values.
    pub fn filled_to(mut self, end: u64) -> Result<Self> {
        while self.file.end() < end {
            fit_in_memory(end)?;
            let start = self.file.end();
            let heaps = start..end.min(start + (start / 2).clamp(1, 1 << 24));
            self.list_rare_below(start)?;
            let rare = self.rare_below(start);
            let mut engine =
                self.method.start(&mut self.reader(), heaps.clone(), rare, heaps.end)?;
            let mut values = Vec::new();
            while let left @ 1.. = heaps.end - start - values.len() as u64 {
                values.extend(engine.next_values(left.min(BATCH_HEAPS))?);
            }
            drop(engine);
            self.file.pieces.push(Piece::from_values(start, &values));
            self = Self::new(self.game, self.file)?;
        }
        Ok(self)
    }

    /// A guess is always common, so the gaps need no search.
    pub fn list_rare_below(&mut self, end: u64) -> Result<()> {
        if matches!(self.method, Method::Splitting(..)) {
            let parts = self.parts(self.rare_listed_to..end).filter(|(_, is_gap)| !is_gap);
            let parts: Vec<_> = parts.map(|(heaps, _)| heaps).collect();
            // Past the file, a batch may be replayed, which is quick only after the one before.
            let rare_in = |reader: &mut Reader, heaps: Range<u64>| -> Result<Vec<Rare>> {
                let all = heaps.clone().zip(reader.read(heaps)?);
                let rare = all.filter(|&(heap, value)| self.is_rare(heap, value));
                Ok(rare.map(|(heap, value)| (heap, value as u16)).collect())
            };
            let found = parts.into_par_iter().map_init(|| self.reader(), rare_in);
            self.rare.extend(found.collect::<Result<Vec<_>>>()?.concat());
        }
        self.rare_listed_to = self.rare_listed_to.max(end);
        Ok(())
    }

    pub fn rare_below(&self, end: u64) -> &[Rare] {
        assert!(end <= self.rare_listed_to);
        &self.rare[..self.rare.partition_point(|rare| rare.0 < end)]
    }

    /// r + t: how many values before a heap decide its candidate, or without a mask its value.
    pub fn reach_at(&self, heap: u64) -> u64 {
        self.game
            .longest_take()
            .saturating_add(self.rare_below(heap).last().map_or(0, |rare| rare.0))
    }

    pub fn is_rare(&self, heap: u64, value: u64) -> bool {
        matches!(self.method, Method::Splitting(_, mask) if mask.is_rare(heap, value as u16))
    }

    /// Cuts heaps into batches, each inside a gap or outside them all, and says which.
    pub fn parts(&self, heaps: Range<u64>) -> impl Iterator<Item = (Range<u64>, bool)> {
        let edges = self.gaps.iter().flat_map(|gap| [gap.start, gap.end]);
        let spans = [0].into_iter().chain(edges.clone()).zip(edges.chain([u64::MAX]));
        spans.zip([false, true].into_iter().cycle()).flat_map(move |((start, end), is_gap)| {
            batches(start.max(heaps.start)..end.min(heaps.end)).map(move |batch| (batch, is_gap))
        })
    }

    pub fn reader(&self) -> Reader<'_> {
        Reader { sequence: self, replay: None }
    }
}

/// Reads claimed values. Reading in ascending order is quick, because a replay then goes on where
/// it stopped.
pub struct Reader<'a> {
    sequence: &'a Sequence<'a>,
    /// The heaps of a gap that are yet to be replayed, and the engine that is about to do so.
    replay: Option<(Range<u64>, Box<dyn Engine + 'a>)>,
}

impl<'a> Past<'a> for Reader<'a> {
    fn read(&mut self, heaps: Range<u64>) -> Result<Vec<u64>> {
        let pieces = &self.sequence.file.pieces;
        let mut values = Vec::new();
        let mut next = heaps.start;
        while next < heaps.end {
            let more = match pieces.get(pieces.partition_point(|piece| piece.heaps.end <= next)) {
                None => self.repeat(next..heaps.end, &values)?,
                Some(piece) if next < piece.heaps.start => {
                    self.guess(next..heaps.end.min(piece.heaps.start))?
                }
                Some(piece) => piece.read(next..heaps.end.min(piece.heaps.end))?,
            };
            next += more.len() as u64;
            values.extend(more);
        }
        Ok(values)
    }

    fn another(&self) -> Box<dyn Past<'a> + 'a> {
        Box::new(self.sequence.reader())
    }
}

impl Reader<'_> {
    /// The values of heaps that lie in one gap.
    fn guess(&mut self, heaps: Range<u64>) -> Result<Vec<u64>> {
        let gaps = &self.sequence.gaps;
        let (ahead, mut engine) = match self.replay.take() {
            Some((ahead, engine)) if ahead.contains(&heaps.start) => (ahead, engine),
            _ => {
                let index = gaps.partition_point(|gap| gap.end <= heaps.start);
                let gap = gaps[index].clone();
                let reach = self.sequence.reach_at(gap.start);
                let has_landmark = index == 0 || gap.start - gaps[index - 1].end >= reach;
                require!(
                    has_landmark,
                    Error,
                    "the landmark before heap {} is too short to replay from",
                    gap.start
                );
                let rare = self.sequence.rare_below(gap.start);
                (gap.clone(), self.sequence.method.start(self, gap, rare, reach)?)
            }
        };
        let (mut next, mut values) = (ahead.start, Vec::new());
        while next < heaps.end {
            let guesses = engine.next_guesses((heaps.end - next).min(BATCH_HEAPS))?;
            values.extend(guesses.iter().skip(heaps.start.saturating_sub(next) as usize));
            next += guesses.len() as u64;
        }
        self.replay = Some((heaps.end..ahead.end, engine));
        Ok(values)
    }

    /// The values of heaps past the last stored one, or at least of the first of them. `before`
    /// ends where they start.
    fn repeat(&mut self, heaps: Range<u64>, before: &[u64]) -> Result<Vec<u64>> {
        let end = self.sequence.file.end();
        let Some(claim) = self.sequence.file.claim.filter(|claim| claim.period <= end) else {
            fail!(Error, "it says nothing of heap {}", heaps.start)
        };
        let length = heaps.end - heaps.start;
        let to_stored = (heaps.start - end) / claim.period + 1;
        // Copying from `before` spares a short period from being read from the file again and
        // again.
        let at_hand = to_stored.min(before.len() as u64 / claim.period);
        let periods_back = if at_hand > 0 { at_hand } else { to_stored };
        let start = heaps.start - periods_back * claim.period;
        let source = match at_hand {
            0 => self.read(start..end.min(start + length))?,
            _ => before[before.len() - (heaps.start - start) as usize..].to_vec(),
        };
        let rise = claim.saltus.saturating_mul(periods_back);
        Ok(source
            .into_iter()
            .take(length as usize)
            .map(|value| value.saturating_add(rise))
            .collect())
    }
}
