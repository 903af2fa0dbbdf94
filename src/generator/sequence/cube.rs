//! The positions whose coordinates all lie in one range, as a source of values.
//!
//! A position's place in lexicographic order, its *rank*, stands for a heap. So counting and
//! listing need no code of their own for coordinates.

use std::ops::Range;
use std::path::Path;

use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::values::Slice;
use crate::game::{Game, Position};
use crate::generator::engine::Lattice;
use crate::generator::sequence::{Read, Sequence, Source};

pub struct Cube {
    lattice: Lattice,
    /// Of each coordinate.
    pub range: Range<u64>,
    budget: Budget,
}

impl Cube {
    /// The sequence of `source`, if its game has coordinates. It then has no values, and only
    /// carries the options.
    pub fn needed_by(source: &dyn Source) -> Option<&Sequence> {
        source.sequence().filter(|sequence| sequence.game().dimensions() > 1)
    }

    pub fn compute(sequence: &Sequence, range: Range<u64>) -> Result<Self> {
        let game = sequence.game();
        let lattice =
            Lattice::up_to(game, Lattice::corner(game, range.end - 1)?, sequence.setup())?;
        Ok(Self::new(lattice, range, sequence.budget()))
    }

    pub fn new(lattice: Lattice, range: Range<u64>, budget: &Budget) -> Self {
        Self { lattice, range, budget: budget.clone() }
    }

    pub fn game(&self) -> &Game {
        self.lattice.game()
    }

    /// The number of values that each coordinate takes.
    pub fn side(&self) -> u64 {
        self.range.end - self.range.start
    }

    pub fn ranks(&self) -> Range<u64> {
        0..self.side().pow(self.game().dimensions() as u32)
    }

    pub fn position(&self, rank: u64) -> Position {
        position_of(rank, &self.range, self.game().dimensions())
    }

    /// The values from `rank` on, for as long as only the last coordinate changes.
    fn rest_of_row(&self, rank: u64) -> Slice<'_> {
        self.lattice
            .values_from(self.position(rank).coordinates())
            .take(self.side() - rank % self.side())
    }

    /// The first position and the values of each run in which only the last coordinate changes.
    pub fn rows(&self) -> impl Iterator<Item = (Position, Slice<'_>)> {
        self.ranks()
            .step_by(self.side() as usize)
            .map(|rank| (self.position(rank), self.rest_of_row(rank)))
    }
}

/// The position of this rank, among those whose coordinates all lie in `range`.
pub fn position_of(mut rank: u64, range: &Range<u64>, dimensions: usize) -> Position {
    let side = range.end - range.start;
    let mut position = Position::origin(dimensions);
    for coordinate in position.coordinates_mut().iter_mut().rev() {
        *coordinate = range.start + rank % side;
        rank /= side;
    }
    position
}

impl Source for Cube {}

impl Read for Cube {
    fn read(&mut self, ranks: Range<u64>) -> Result<Slice<'_>> {
        self.budget.check_stop()?;
        Ok(self.rest_of_row(ranks.start).take(ranks.end - ranks.start))
    }

    fn budget(&self) -> &Budget {
        &self.budget
    }

    fn stored_heaps(&self) -> Option<Range<u64>> {
        Some(self.ranks())
    }

    fn sequence(&self) -> Option<&Sequence> {
        None
    }

    fn sequence_mut(&mut self) -> Option<&mut Sequence> {
        None
    }

    fn input_file(&self) -> Option<&Path> {
        self.game().file()
    }
}
