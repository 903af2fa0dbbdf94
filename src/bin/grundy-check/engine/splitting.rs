//! Codes whose moves leave at most two heaps, through a sparse space.
//!
//! A mask calls each heap *common* or *rare*, so that a split leads to a common value only if one
//! part is rare. The rare heaps alone therefore give the least common value that is no option, the
//! *candidate*. It is the mex if each rare value below it has a *witness*, a move that leads to it.
//! This is exact for every mask.
//!
//! Candidates are guessed for many heaps, and then their witnesses are sought. This file can do
//! both for any heap. `words` and `planes` do most of it sooner. They are plain loops, which
//! `dispatch!` compiles once for each kind of vector that a processor may have.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::mask::{Rare, Space, VALUES};
use super::past::{Past, Recent, read_as};
use super::planes::{self, Planes};
use super::step::Engine;
use super::words::Words;
use crate::failure::Result;
use crate::game::Code;

/// Up to this many values, it is quicker to search the splits for each than to mark what every
/// split leads to.
const FEW_MISSING: usize = 10;
/// The words are asked for so many heaps at most, since they make room for all and may stop early.
const WORDS_BATCH: u64 = 1024;

pub struct Splitting<'a> {
    code: &'a Code,
    /// For witnesses that lie further back than any before.
    past: Box<dyn Past<'a> + 'a>,
    space: Space,
    recent: Recent<u16>,
    words: Option<Words>,
    planes: Option<Planes>,
    /// The values of the first heaps, ending with heap 0, so that both parts of the splits are read
    /// forwards.
    first_reversed: Vec<u16>,
    /// The smaller part of every split that this engine will meet is less than this.
    parts_end: u64,
    /// Whether each value is known to be an option. Only those that are asked for are cleared.
    is_option: Box<[bool; VALUES]>,
    /// No witness that was searched for left a heap further than this below its own.
    depth: u64,
}

impl Engine for Splitting<'_> {
    fn next_values(&mut self, most: u64) -> Result<Vec<u64>> {
        let first = self.recent.next_heap();
        // The guesses after a rare heap are void, so few are made while more may come.
        let count = most.min((first - self.space.last_rare()) / 8).max(1);
        let mut values = self.next_guesses(count)?;
        for heap in self.unsettled(first..first + count)? {
            let index = (heap - first) as usize;
            if let Some(value) = self.least_missing(heap, values[index] as u16)? {
                values.splice(index.., [value.into()]);
                self.recent.values.splice(self.recent.place_of(heap).., [value]);
                self.space.rare.extend((heap > 0).then_some((heap, value)));
                self.words = None;
                break;
            }
        }
        Ok(values)
    }

    fn next_guesses(&mut self, count: u64) -> Result<Vec<u64>> {
        let first = self.recent.next_heap();
        self.recent.forget_oldest();
        self.reach_back(first, self.space.last_rare())?;
        let fresh = || Words::new(self.code, &self.space, first, &self.recent.values);
        self.words = self.words.take().or_else(fresh);
        while let left @ 1.. = first + count - self.recent.next_heap() {
            let (heap, asked) = (self.recent.next_heap(), left.min(WORDS_BATCH));
            if let Some(words) = &mut self.words {
                let values = &mut self.recent.values;
                dispatch!(Level::new(), _ => words.extend(values, heap, asked as usize));
            }
            if self.recent.next_heap() < heap + asked {
                let candidate = self.candidate(self.recent.next_heap())?;
                self.recent.values.push(candidate);
                self.words.iter_mut().for_each(|words| words.push(candidate));
            }
        }
        let guesses = &self.recent.values[self.recent.place_of(first)..];
        Ok(guesses.iter().map(|&value| value.into()).collect())
    }

    fn depth(&self) -> u64 {
        self.depth
    }
}

impl<'a> Splitting<'a> {
    pub fn new(
        code: &'a Code,
        space: Space,
        past: &mut dyn Past<'a>,
        heaps: Range<u64>,
        reach: u64,
    ) -> Result<Self> {
        Ok(Self {
            code,
            past: past.another(),
            space,
            recent: Recent::read(past, heaps.start, reach)?,
            words: None,
            planes: None,
            first_reversed: Vec::new(),
            parts_end: heaps.end.div_ceil(2),
            is_option: Box::new([false; VALUES]),
            depth: 0,
        })
    }

    /// Sees to it that the larger part is at hand in each split of `heap` whose smaller part is at
    /// most `part`.
    fn reach_back(&mut self, heap: u64, part: u64) -> Result<()> {
        self.recent.reach_back(&mut *self.past, heap, part + self.code.length())
    }

    /// Marks the moves that leave no heap or one.
    fn mark_unsplit(&mut self, heap: u64) {
        self.is_option[0] |= self.code.digit(heap).may_leave(0);
        for take in self.code.takes_leaving(1).take_while(|&take| take < heap) {
            let value = self.recent.values[self.recent.place_of(heap - take)];
            self.is_option[usize::from(value)] = true;
        }
    }

    #[inline(never)]
    fn candidate(&mut self, heap: u64) -> Result<u16> {
        // The candidate's rank is at most the number of moves that are marked.
        let moves = (self.space.rare.len() + 2) * self.code.digits.len();
        let largest = self.space.common[heap as usize % 2][moves.min(VALUES / 2 - 1)];
        self.is_option[..=usize::from(largest)].fill(false);
        self.mark_unsplit(heap);
        let (rare, is_option) = (&self.space.rare, &mut *self.is_option);
        for take in self.code.takes_leaving(2).take_while(|&take| take < heap) {
            let total = heap - take;
            let below_total = &self.recent.values[..self.recent.place_of(total)];
            let option = |&(part, value): &Rare| {
                usize::from(value ^ below_total[below_total.len() - part as usize])
            };
            let parts = &rare[..rare.partition_point(|rare| rare.0 < total)];
            let is_half = |rare: &Rare| (2 * rare.0).cmp(&total);
            let allowed = match parts.binary_search_by(is_half) {
                Ok(half) if self.code.digit(take).unequal => [&parts[..half], &parts[half + 1..]],
                _ => [parts, &[]],
            };
            for (eights, rest) in allowed.map(<[Rare]>::as_chunks::<8>) {
                // A processor may hold up a load for the mark before it, so the loads go first.
                for eight in eights {
                    eight.each_ref().map(option).iter().for_each(|&at| is_option[at] = true);
                }
                rest.iter().for_each(|rare| is_option[option(rare)] = true);
            }
        }
        let common = &self.space.common[heap as usize % 2];
        let Some(&candidate) = common.iter().find(|&&value| !is_option[usize::from(value)]) else {
            fail!(Error, "at heap {heap} the values outgrow 16 bits")
        };
        Ok(candidate)
    }

    /// Those of the latest `heaps` whose witnesses the planes do not find.
    fn unsettled(&mut self, heaps: Range<u64>) -> Result<Vec<u64>> {
        let reach = planes::REACH as u64;
        let end = heaps.end - (heaps.end - heaps.start) % planes::TILE_HEAPS as u64;
        if end == heaps.start || heaps.start < 2 * reach {
            return Ok(heaps.collect());
        }
        self.reach_back(heaps.start, reach)?;
        self.depth = self.depth.max(reach);
        let planes = match &mut self.planes {
            Some(planes) => planes,
            none => none.insert(Planes::new(self.code, &read_as(&mut *self.past, 0..reach)?)),
        };
        let places = self.recent.place_of(heaps.start - reach)..self.recent.place_of(end);
        let (mask, values) = (self.space.mask, &self.recent.values[places]);
        let tiled = dispatch!(Level::new(), _ => planes.unsettled(mask, heaps.start..end, values));
        Ok(tiled.into_iter().chain(end..heaps.end).collect())
    }

    /// The least rare value below the candidate that has no witness. It goes through the splits in
    /// rounds, from the smallest part up, until no value is missing or no split is left.
    fn least_missing(&mut self, heap: u64, candidate: u16) -> Result<Option<u16>> {
        self.is_option[..usize::from(candidate)].fill(false);
        self.mark_unsplit(heap);
        let common = &self.space.common[heap as usize % 2];
        for &value in common.iter().take_while(|&&value| value < candidate) {
            self.is_option[usize::from(value)] = true;
        }
        let mut missing: Vec<_> = (0..candidate).collect();
        self.drop_marked(&mut missing);
        let mut start = 1;
        while !missing.is_empty() && start <= heap / 2 {
            let end = (start + 64 * (1 + start / 256)).min(heap / 2 + 1);
            self.reach_back(heap, end)?;
            if end > self.first_reversed.len() as u64 {
                self.first_reversed = read_as(&mut *self.past, 0..self.parts_end.min(4 * end))?;
                self.first_reversed.reverse();
            }
            for take in self.code.takes_leaving(2).take_while(|&take| take < heap) {
                self.search(heap - take, self.code.digit(take).unequal, start..end, &mut missing);
            }
            start = end;
        }
        self.depth = self.depth.max(start + self.code.length());
        Ok(missing.first().copied())
    }

    /// Drops the missing values that the splits of `total` with these smaller parts lead to.
    fn search(&mut self, total: u64, unequal: bool, parts: Range<u64>, missing: &mut Vec<u16>) {
        let last = ((total - u64::from(unequal)) / 2).min(parts.end - 1);
        let Some(spare) = last.checked_sub(parts.start) else { return };
        let smaller = &self.first_reversed[self.first_reversed.len() - 1 - last as usize..];
        let larger = &self.recent.values[self.recent.place_of(total - last)..][..=spare as usize];
        let options = || smaller.iter().zip(larger).map(|(a, b)| a ^ b);
        if missing.len() <= FEW_MISSING {
            // Without an early exit, the compiler vectorises this.
            missing
                .retain(|&value| !options().fold(false, |found, other| found | (other == value)));
        } else {
            let is_option = &mut *self.is_option;
            options().for_each(|option| is_option[usize::from(option)] = true);
            self.drop_marked(missing);
        }
    }

    /// Like `retain`, but with no branch to mispredict.
    fn drop_marked(&self, missing: &mut Vec<u16>) {
        let mut kept = 0;
        for index in 0..missing.len() {
            let value = missing[index];
            missing[kept] = value;
            kept += usize::from(!self.is_option[usize::from(value)]);
        }
        missing.truncate(kept);
    }
}
