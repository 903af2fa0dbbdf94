//! Codes whose moves leave at most two heaps, through a sparse space.
//!
//! A mask calls each heap *common* or *rare*, so that a split leads to a common value only if one
//! part is rare. The rare heaps alone therefore give the least common value that is no option, the
//! *candidate*. It is the mex if each rare value below it has a *witness*, a move that leads to it.
//! This is exact for every mask.

use std::array::from_fn;
use std::ops::Range;

use super::mask::{Mask, Rare, VALUES};
use super::past::{Past, Recent, read_as};
use super::step::Engine;
use crate::failure::Result;
use crate::game::Code;

/// Up to this many values, it is quicker to search the splits for each than to mark what every
/// split leads to.
const FEW_MISSING: usize = 10;

/// Options are marked this many at a time, because a processor may hold up a load for the mark
/// before it.
const MARKS_AT_ONCE: usize = 8;

pub struct Splitting<'a> {
    code: &'a Code,
    /// For witnesses that lie further back than any before.
    past: Box<dyn Past<'a> + 'a>,
    single_takes: Vec<usize>,
    /// Each take that may split, and whether the parts must differ.
    splitting_takes: Vec<(usize, bool)>,
    /// For even and for odd heaps, whether each value is common.
    common: [Vec<bool>; 2],
    rare: Vec<Rare>,
    recent: Recent<u16>,
    /// The values of the first heaps, ending with heap 0, so that both parts of the splits are read
    /// forwards.
    first_reversed: Vec<u16>,
    /// The smaller part of every split that this engine will meet is less than this.
    parts_end: u64,
    /// Whether each value is known to be an option of the next heap.
    is_option: Box<[bool; VALUES]>,
    /// The marks of earlier heaps are cleared for this many values, and no others are read.
    cleared: usize,
    /// The values below the candidate that have no witness yet, ascending.
    missing: Vec<u16>,
    /// No witness that was searched for left a heap further than this below its own.
    depth: u64,
}

impl Engine for Splitting<'_> {
    fn next_value(&mut self) -> Result<u64> {
        let heap = self.recent.next_heap;
        let candidate = self.candidate()?;
        self.missing.clear();
        self.missing.extend(0..candidate);
        self.drop_marked();
        self.find_witnesses()?;
        let value = self.missing.first().copied().unwrap_or(candidate);
        if value != candidate && heap > 0 {
            self.rare.push((heap, value));
        }
        self.recent.push(value);
        Ok(value.into())
    }

    fn next_guess(&mut self) -> Result<u64> {
        let candidate = self.candidate()?;
        self.recent.push(candidate);
        Ok(candidate.into())
    }

    fn depth(&self) -> u64 {
        self.depth
    }
}

impl<'a> Splitting<'a> {
    pub fn new(
        code: &'a Code,
        mask: Mask,
        past: &mut dyn Past<'a>,
        heaps: Range<u64>,
        rare: &[Rare],
        reach: u64,
    ) -> Result<Self> {
        Ok(Self {
            code,
            past: past.another(),
            single_takes: code.takes_leaving(1).map(|take| take as usize).collect(),
            splitting_takes: code
                .takes_leaving(2)
                .map(|take| (take as usize, code.digit(take).unequal))
                .collect(),
            common: [0, 1]
                .map(|heap| (0..=u16::MAX).map(|value| !mask.is_rare(heap, value)).collect()),
            rare: rare.to_vec(),
            recent: Recent::read(past, heaps.start, reach)?,
            first_reversed: Vec::new(),
            parts_end: heaps.end.div_ceil(2),
            is_option: Box::new([false; VALUES]),
            cleared: 64,
            missing: Vec::new(),
            depth: 0,
        })
    }

    /// Sees to it that the larger part is at hand in each split whose smaller part is at most
    /// `part`.
    fn reach_back(&mut self, part: u64) -> Result<()> {
        let needed = self.recent.next_heap.min(part + self.code.length());
        if needed > self.recent.reach {
            self.recent = Recent::read(&mut *self.past, self.recent.next_heap, 4 * needed)?;
        }
        Ok(())
    }

    fn candidate(&mut self) -> Result<u16> {
        let heap = self.recent.next_heap;
        self.reach_back(self.rare.last().map_or(0, |rare| rare.0))?;
        while self.cleared <= VALUES {
            self.is_option[..self.cleared].fill(false);
            self.mark_moves_that_may_be_common();
            let mut values =
                self.common[(heap % 2) as usize].iter().zip(&self.is_option[..self.cleared]);
            if let Some(candidate) = values.position(|(&common, &is_option)| common & !is_option) {
                return Ok(candidate as u16);
            }
            self.cleared *= 2;
        }
        fail!(Error, "at heap {heap} the values outgrow 16 bits")
    }

    fn mark_moves_that_may_be_common(&mut self) {
        let heap = self.recent.next_heap;
        let before = &self.recent.values[..];
        let is_option = &mut *self.is_option;
        is_option[0] = self.code.digit(heap).may_leave(0);
        for &take in self.single_takes.iter().take_while(|&&take| (take as u64) < heap) {
            mark(is_option, [before[before.len() - take]]);
        }
        for &(take, unequal) in &self.splitting_takes {
            let total = heap.saturating_sub(take as u64);
            let below_total = &before[..before.len().saturating_sub(take)];
            let option =
                |(part, value): Rare| value ^ below_total[below_total.len() - part as usize];
            let rare = &self.rare
                [..self.rare.iter().rposition(|rare| rare.0 < total).map_or(0, |last| last + 1)];
            if unequal && rare.last().is_some_and(|rare| 2 * rare.0 >= total) {
                rare.iter()
                    .filter(|rare| 2 * rare.0 != total)
                    .for_each(|&rare| mark(is_option, [option(rare)]));
            } else {
                let (whole, rest) = rare.as_chunks::<MARKS_AT_ONCE>();
                whole.iter().for_each(|some| {
                    mark::<MARKS_AT_ONCE>(is_option, from_fn(|index| option(some[index])))
                });
                rest.iter().for_each(|&rare| mark(is_option, [option(rare)]));
            }
        }
    }

    /// Goes through the splits in rounds, from the smallest part up, until no value is missing or
    /// none is left.
    fn find_witnesses(&mut self) -> Result<()> {
        let heap = self.recent.next_heap;
        let mut start = 1;
        while !self.missing.is_empty() && start <= heap / 2 {
            let end = (start + 64 * (1 + start / 256)).min(heap / 2 + 1);
            self.reach_back(end)?;
            if end > self.first_reversed.len() as u64 {
                self.first_reversed = read_as(&mut *self.past, 0..self.parts_end.min(4 * end))?;
                self.first_reversed.reverse();
            }
            (0..self.splitting_takes.len())
                .for_each(|index| self.search(self.splitting_takes[index], start..end));
            start = end;
        }
        self.depth = self.depth.max(start + self.code.length());
        Ok(())
    }

    /// Drops the missing values that the splits with these smaller parts lead to.
    fn search(&mut self, (take, unequal): (usize, bool), parts: Range<u64>) {
        let largest_part =
            self.recent.next_heap.saturating_sub(take as u64 + u64::from(unequal)) / 2;
        let last = largest_part.min(parts.end - 1) as usize;
        let Some(spare) = last.checked_sub(parts.start as usize) else { return };
        let smaller = &self.first_reversed[self.first_reversed.len() - 1 - last..][..=spare];
        let larger = &self.recent.values[self.recent.values.len() - take - last..][..=spare];
        let options = || smaller.iter().zip(larger).map(|(a, b)| a ^ b);
        if self.missing.len() <= FEW_MISSING {
            // Without an early exit, the compiler vectorises this.
            self.missing
                .retain(|&value| !options().fold(false, |found, option| found | (option == value)));
        } else {
            let is_option = &mut *self.is_option;
            for (a, b) in smaller
                .as_chunks::<MARKS_AT_ONCE>()
                .0
                .iter()
                .zip(larger.as_chunks::<MARKS_AT_ONCE>().0)
            {
                mark::<MARKS_AT_ONCE>(is_option, from_fn(|index| a[index] ^ b[index]));
            }
            options()
                .skip(smaller.len() / MARKS_AT_ONCE * MARKS_AT_ONCE)
                .for_each(|option| mark(is_option, [option]));
            self.drop_marked();
        }
    }

    /// Like `retain`, but with no branch to mispredict.
    fn drop_marked(&mut self) {
        let missing = &mut self.missing[..];
        let mut kept = 0;
        for index in 0..missing.len() {
            let value = missing[index];
            missing[kept] = value;
            kept += usize::from(!self.is_option[usize::from(value)]);
        }
        self.missing.truncate(kept);
    }
}

fn mark<const COUNT: usize>(is_option: &mut [bool; VALUES], options: [u16; COUNT]) {
    for option in options {
        is_option[usize::from(option)] = true;
    }
}
