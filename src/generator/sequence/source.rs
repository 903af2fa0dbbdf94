//! Values by heap, wherever they come from.

use std::ops::{Bound, Range, RangeBounds};
use std::path::Path;
use std::time::Duration;

use super::{Lattice, Selection, Sequence, heap_after};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result, Setting, invalid};
use crate::base::values::{Slice, Values, width_of};
use crate::game::Game;
use crate::generator::period::Period;
use crate::generator::vector::Platform;

/// What has values: a [`Sequence`], a [`Lattice`], or a [`Subject`](crate::Subject), which is
/// either of them or a file of values. Every question takes a source and a range.
///
/// A range is like `0..=1000`. An open end stands for that of a table or a file. With coordinates,
/// the range bounds each.
pub trait Source: Read {}

/// How this crate reads a [`Source`]. It cannot be named outside.
pub trait Read {
    /// Makes the positions within `range` ready to be read.
    fn select(&mut self, range: Range<u64>) -> Result<Selection> {
        Ok(Selection::of(vec![range]))
    }

    /// Likewise from the origin, but only as many as are ready within `time`.
    fn select_in_time(&mut self, range: Range<u64>, _time: Duration) -> Result<Selection> {
        self.select(range)
    }

    /// The first values at `places`, at least one. Reading in ascending order is cheapest. Heaps
    /// are their own places, and need not be selected.
    fn read(&mut self, places: Range<u64>) -> Result<Slice<'_>>;

    fn budget(&self) -> &Budget;

    /// `None` for a file of values, which cannot go beyond its heaps.
    fn known_game(&self) -> Option<&Game>;

    /// The heaps that a table or a file holds, or the bounds that a lattice was given.
    fn stored_heaps(&self) -> Option<Range<u64>> {
        None
    }

    /// For the questions that make use of periods and checkpoints.
    fn sequence(&self) -> Option<&Sequence> {
        None
    }

    fn sequence_mut(&mut self) -> Option<&mut Sequence> {
        None
    }

    /// The instruction set for work on its values.
    fn platform(&self) -> Platform {
        let chosen = |sequence: &Sequence| sequence.computation().setup.tuning.platform;
        self.sequence().map_or_else(Platform::portable, chosen)
    }

    /// For the outputs that lay positions out by their coordinates.
    fn lattice_mut(&mut self) -> Option<&mut Lattice> {
        None
    }

    /// The file of moves or of values that this was read from. It is `-` for standard input.
    fn input_file(&self) -> Option<&Path> {
        self.known_game()?.file()
    }

    fn dimensions(&self) -> usize {
        self.known_game().map_or(1, Game::dimensions)
    }

    /// A cheaper source that has 0 where this one has, if there is such.
    fn outcomes_alone(&self) -> Option<Box<dyn Source>> {
        Some(Box::new(self.sequence()?.of_outcomes()?))
    }

    /// Whether the values are those of misère play, which neither add up nor have rare heaps.
    fn is_misere(&self) -> bool {
        false
    }

    /// Whether it leaves out the positions that fail some condition.
    fn has_condition(&self) -> bool {
        false
    }

    /// Refuses such a source, for a `purpose` that takes every position.
    fn check_has_all(&self, purpose: &str) -> Result<()> {
        if self.has_condition() {
            invalid!("{purpose} takes every position, and no condition");
        }
        Ok(())
    }

    /// Also refuses positions with coordinates, for a `purpose` that takes only heaps.
    fn check_heaps(&self, purpose: &str) -> Result<()> {
        self.check_has_all(purpose)?;
        self.known_game().map_or(Ok(()), |game| game.check_heaps(purpose))
    }

    /// A proved period that the values from its preperiod on are read through, once one is known.
    fn settled(&self) -> Option<Period> {
        let sequence = self.sequence()?;
        sequence
            .proved()
            .map(|period| Period { preperiod: period.preperiod.max(sequence.stored()), ..period })
    }

    fn read_one(&mut self, heap: u64) -> Result<u64> {
        Ok(self.read(heap..heap_after(heap)?)?.get(0))
    }

    /// Calls `visit` with all the values of `heaps`, in order, and the heap that each batch starts
    /// at.
    fn each(
        &mut self,
        mut heaps: Range<u64>,
        visit: &mut dyn FnMut(u64, Slice) -> Result<()>,
    ) -> Result<()> {
        while !heaps.is_empty() {
            let values = self.read(heaps.clone())?;
            visit(heaps.start, values)?;
            heaps.start += values.len() as u64;
        }
        Ok(())
    }
}

impl Source for Lattice {}

impl Read for Lattice {
    fn select(&mut self, range: Range<u64>) -> Result<Selection> {
        Ok(self.cuboid(range)?.selection.clone())
    }

    fn select_in_time(&mut self, range: Range<u64>, time: Duration) -> Result<Selection> {
        Ok(self.cuboid_in_time(range, time)?.selection.clone())
    }

    fn read(&mut self, ranks: Range<u64>) -> Result<Slice<'_>> {
        self.budget().check_stop()?;
        Ok(self.selected().rest_of_row(ranks.start).take(ranks.end - ranks.start))
    }

    fn budget(&self) -> &Budget {
        &self.setup().budget
    }

    fn known_game(&self) -> Option<&Game> {
        Some(self.game())
    }

    fn stored_heaps(&self) -> Option<Range<u64>> {
        self.extent()
    }

    fn lattice_mut(&mut self) -> Option<&mut Lattice> {
        Some(self)
    }
}

/// The values of `heaps` in memory, at the least width, if they fit.
pub fn collect(source: &mut dyn Source, heaps: Range<u64>, purpose: &str) -> Result<Values> {
    let budget = source.budget().clone();
    let count = heaps.end - heaps.start;
    let mut all = Values::default();
    source.each(heaps, &mut |_, values| {
        let largest = if values.width() > all.width() { values.max() } else { 0 };
        let width = width_of(largest).max(all.width());
        budget.check_scratch(count.saturating_mul(width as u64), purpose)?;
        all.widen(width);
        if !all.try_grow(count as usize) {
            return Err(budget.refused_by_system(purpose));
        }
        all.extend(values);
        Ok(())
    })?;
    Ok(all)
}

/// The heaps that a caller asks for, of which either end may be left open.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub first: Option<u64>,
    /// The heap after the last.
    pub end: Option<u64>,
}

impl Wanted {
    pub fn new(heaps: impl RangeBounds<u64>) -> Result<Self> {
        let first = match heaps.start_bound() {
            Bound::Included(&first) => Some(first),
            Bound::Excluded(&before) => Some(heap_after(before)?),
            Bound::Unbounded => None,
        };
        let end = match heaps.end_bound() {
            Bound::Included(&last) => Some(heap_after(last)?),
            Bound::Excluded(&end) => Some(end.checked_sub(1).map_or(Ok(0), heap_after)?),
            Bound::Unbounded => None,
        };
        Ok(Self { first, end })
    }

    /// Refuses a later first heap than that of `source`, for a `purpose` that takes them all.
    pub fn check_from_first(self, source: &dyn Source, purpose: &str) -> Result<Self> {
        let first = source.stored_heaps().map_or(0, |stored| stored.start);
        if self.first > Some(first) {
            return Err(Error::Invalid(format!("{purpose} starts at heap {first}")));
        }
        Ok(Self { first: None, ..self })
    }

    /// The heaps that lie `shift` after these.
    pub fn later_by(self, shift: u64) -> Result<Self> {
        let later = |end: u64| {
            end.checked_sub(1).map_or(Ok(0), |last| heap_after(last.saturating_add(shift)))
        };
        Ok(Self {
            first: self.first.map(|first| first.saturating_add(shift)),
            end: self.end.map(later).transpose()?,
        })
    }

    /// The heaps that `source` has of these. There may be none. They end at `u64::MAX` if they have
    /// no end.
    pub fn offered_by(self, source: &dyn Source) -> Range<u64> {
        let stored = source.stored_heaps().unwrap_or(0..u64::MAX);
        let end = match self.end {
            Some(end) if source.sequence().is_some() => end,
            Some(end) => end.min(stored.end),
            None => stored.end,
        };
        self.first.unwrap_or(0).max(stored.start)..end
    }

    /// These heaps, at least one, all of which `source` must have. They are announced as the work
    /// to do.
    pub fn of(self, source: &dyn Source) -> Result<Range<u64>> {
        let offered = self.offered_by(source);
        if offered.end == u64::MAX {
            return Err(Error::needs(Setting::LastHeap, "a game has no last heap"));
        }
        let heaps = self.first.unwrap_or(offered.start)..self.end.unwrap_or(offered.end);
        if let Some(stored) = source.stored_heaps().filter(|_| heaps != offered) {
            let problem =
                format!("the file holds only heaps {} to {}", stored.start, stored.end - 1);
            return Err(Error::Invalid(problem));
        }
        if heaps.is_empty() {
            let problem = format!(
                "the first heap, {}, is past the last, {}",
                heaps.start,
                heaps.end.saturating_sub(1)
            );
            return Err(Error::needs(Setting::FirstHeap, problem));
        }
        source.budget().announce(heaps.end);
        Ok(heaps)
    }
}
