//! A rule with coordinates as a source of values.
//!
//! A question's range bounds every coordinate. The positions within it are numbered in
//! lexicographic order, and that *rank* stands in for a heap. So counting, listing and statistics
//! need no code of their own for coordinates.

use std::ops::Range;
use std::time::Duration;

use super::Selection;
use crate::base::deadline::Deadline;
use crate::base::error::Result;
use crate::base::values::Slice;
use crate::game::{Game, Position};
use crate::generator::engine::{Setup, TupleTable};
use crate::generator::options::Options;

/// The Grundy values of a rule with coordinates, computed as they are asked for.
///
/// It is a [`Source`](crate::Source) like any other. A range then bounds every coordinate, and
/// positions come in lexicographic order.
///
/// ```
/// use grundy::{Array, Lattice};
///
/// let rook = "rule(x, y): (x-k, y) for k in 1..x; (x, y-k) for k in 1..y".parse()?;
/// let mut lattice = Lattice::new(&rook);
/// assert_eq!(Array::of(&mut lattice, 0..=2)?, Array::U8(vec![0, 1, 2, 1, 0, 3, 2, 3, 0]));
/// assert_eq!(lattice.value(&[1, 2])?, 3);
/// # Ok::<(), grundy::Error>(())
/// ```
pub struct Lattice {
    game: Game,
    setup: Setup,
    /// The latest that was asked for.
    cube: Option<Cube>,
}

/// The positions whose coordinates all lie in one range, with their values.
pub struct Cube {
    table: TupleTable,
    /// The table has every position whose coordinates are all below this.
    computed_end: u64,
    pub range: Range<u64>,
}

impl Options {
    /// The values of a rule with coordinates, under these options.
    pub fn lattice(&self, game: &Game) -> Lattice {
        Lattice { game: game.clone(), setup: self.setup(), cube: None }
    }
}

impl Lattice {
    /// The values of a rule with coordinates, with the default options. [`Options::lattice`] takes
    /// others.
    pub fn new(game: &Game) -> Self {
        Options::new().lattice(game)
    }

    /// The game whose values these are.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// The value of one position. Unless it is known, this computes all the positions whose
    /// coordinates are at most its largest, so ask for the farthest first.
    pub fn value(&mut self, coordinates: &[u64]) -> Result<u64> {
        Position::new(coordinates)?.check_for(&self.game)?;
        let end = coordinates.iter().max().map_or(0, |largest| largest + 1);
        Ok(self.cube(0..end)?.table.values_from(coordinates).get(0))
    }

    pub(crate) fn setup(&self) -> &Setup {
        &self.setup
    }

    pub(crate) fn cube(&mut self, range: Range<u64>) -> Result<&Cube> {
        let corner = TupleTable::corner(&self.game, range.end - 1)?;
        // A table that is too small goes first, to make room.
        let cube = match self.cube.take().filter(|cube| range.end <= cube.computed_end) {
            Some(cube) => Cube { range, ..cube },
            None => Cube {
                table: TupleTable::up_to(&self.game, corner, &self.setup)?,
                computed_end: range.end,
                range,
            },
        };
        Ok(self.cube.insert(cube))
    }

    /// The largest cube from the origin that is computed in this `time`, up to coordinate `last`.
    pub(super) fn cube_in_time(&mut self, last: u64, time: Duration) -> Result<&Cube> {
        self.cube = None;
        let mut setup = self.setup.clone();
        setup.budget.deadline = Deadline::after(time);
        let (table, reached) = TupleTable::in_time(&self.game, last, &setup)?;
        Ok(self.cube.insert(Cube { table, computed_end: reached + 1, range: 0..reached + 1 }))
    }

    pub(super) fn selected(&self) -> &Cube {
        self.cube.as_ref().expect("ranks are selected before they are read")
    }
}

impl Cube {
    pub fn game(&self) -> &Game {
        self.table.game()
    }

    /// The number of values that each coordinate takes.
    pub fn side(&self) -> u64 {
        self.range.end - self.range.start
    }

    fn ranks(&self) -> Range<u64> {
        0..self.side().pow(self.game().dimensions() as u32)
    }

    pub(super) fn selection(&self) -> Selection {
        Selection {
            range: self.range.clone(),
            places: self.ranks(),
            dimensions: self.game().dimensions(),
        }
    }

    fn position(&self, rank: u64) -> Position {
        self.selection().position(rank)
    }

    /// The values from `rank` on, for as long as only the last coordinate changes.
    pub fn rest_of_row(&self, rank: u64) -> Slice<'_> {
        self.table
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

impl std::fmt::Debug for Lattice {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Lattice").field("game", &self.game).finish_non_exhaustive()
    }
}
