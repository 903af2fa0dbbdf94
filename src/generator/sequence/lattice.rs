//! A rule with coordinates as a source of values.
//!
//! A question's range bounds every coordinate. The positions within it are numbered in
//! lexicographic order, and that *rank* stands in for a heap. So counting, listing and statistics
//! need no code of their own for coordinates.

use std::ops::Range;
use std::time::Duration;

use super::Selection;
use super::valuer::Valuer;
use crate::base::deadline::Deadline;
use crate::base::error::{Error, Result, Setting};
use crate::base::values::Slice;
use crate::game::{Game, Position};
use crate::generator::engine::{Setup, TupleTable};
use crate::generator::options::Options;

/// The Grundy values of a rule with coordinates, computed as they are asked for.
///
/// It is a [`Source`](crate::Source) like any other. A range then bounds every coordinate, and
/// positions come in lexicographic order. [`Self::within`] gives each coordinate its own bounds.
///
/// ```
/// use grundy::{Array, Lattice};
///
/// let rook = "rule(x, y): (x-k, y) for k in 1..x; (x, y-k) for k in 1..y".parse()?;
/// let mut lattice = Lattice::new(&rook);
/// assert_eq!(Array::of(&mut lattice, 0..=2)?, Array::U8(vec![0, 1, 2, 1, 0, 3, 2, 3, 0]));
/// assert_eq!(lattice.value(&[1, 2])?, 3);
///
/// let mut row = lattice.within(&[1, 0], &[1, 4])?;
/// assert_eq!(Array::of(&mut row, ..)?, Array::U8(vec![1, 0, 3, 2, 5]));
/// # Ok::<(), grundy::Error>(())
/// ```
pub struct Lattice {
    game: Game,
    setup: Setup,
    /// Of each coordinate, if they were given.
    bounds: Option<Vec<Range<u64>>>,
    /// The latest that was asked for.
    cuboid: Option<Cuboid>,
    /// For single positions outside it.
    valuer: Option<Valuer>,
}

/// The positions whose coordinates each lie in a range, with their values.
pub struct Cuboid {
    table: TupleTable,
    pub selection: Selection,
}

impl Options {
    /// The values of a rule with coordinates, under these options.
    pub fn lattice(&self, game: &Game) -> Lattice {
        Lattice {
            game: game.clone(),
            setup: self.setup(),
            bounds: None,
            cuboid: None,
            valuer: None,
        }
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

    /// Only the positions whose coordinates lie from those of `first` to those of `last`. A
    /// question's range can then be left open, as for a table.
    pub fn within(self, first: &[u64], last: &[u64]) -> Result<Self> {
        let [from, to] = [Position::new(first)?, Position::new(last)?];
        from.check_for(&self.game).and(to.check_for(&self.game))?;
        if !from.is_within(&to) {
            let problem = format!("the first position, {from}, is past the last, {to}");
            return Err(Error::needs(Setting::FirstHeap, problem));
        }
        let bounds = first.iter().zip(last).map(|(&first, &last)| first..last + 1).collect();
        Ok(Self { bounds: Some(bounds), ..self })
    }

    /// The value of one position. What is computed for it is kept for the next.
    pub fn value(&mut self, coordinates: &[u64]) -> Result<u64> {
        let position = Position::new(coordinates)?;
        TupleTable::rule_of(&self.game).and(position.check_for(&self.game))?;
        if let Some(value) = self.cuboid.as_ref().and_then(|held| held.table.value(&position)) {
            return Ok(value);
        }
        let valuer = self.valuer.get_or_insert_with(|| Valuer::of_tuples(&self.game, &self.setup));
        valuer.reach([position].into_iter())?;
        valuer.value(&position)
    }

    pub(crate) fn setup(&self) -> &Setup {
        &self.setup
    }

    /// From the least of its own bounds to the largest.
    pub(super) fn extent(&self) -> Option<Range<u64>> {
        self.bounds.clone().map(|axes| Selection::of(axes).bounds())
    }

    /// The positions within its own bounds that have every coordinate in `range`.
    pub(crate) fn selection(&self, range: Range<u64>) -> Result<Selection> {
        let open = vec![0..u64::MAX; self.game.dimensions()];
        let cut = |axis: &Range<u64>| axis.start.max(range.start)..axis.end.min(range.end);
        let axes: Vec<_> = self.bounds.as_ref().unwrap_or(&open).iter().map(cut).collect();
        if axes.iter().any(Range::is_empty) {
            return Err(Error::needs(Setting::FirstHeap, "no position lies within these bounds"));
        }
        Ok(Selection::of(axes))
    }

    pub(crate) fn cuboid(&mut self, range: Range<u64>) -> Result<&Cuboid> {
        let selection = self.selection(range)?;
        let corner = selection.corner()?;
        // A table that is too small goes first, to make room.
        let table = match self.cuboid.take().filter(|old| corner.is_within(&old.table.corner())) {
            Some(old) => old.table,
            None => TupleTable::up_to(&self.game, corner, &self.setup)?,
        };
        Ok(self.cuboid.insert(Cuboid { table, selection }))
    }

    /// Likewise, but `range` ends where this `time` does.
    pub(super) fn cuboid_in_time(&mut self, range: Range<u64>, time: Duration) -> Result<&Cuboid> {
        self.cuboid = None;
        let mut setup = self.setup.clone();
        setup.budget.deadline = Deadline::after(time);
        let table =
            TupleTable::in_time(&self.game, self.selection(range.clone())?.corner()?, &setup)?;
        let reached = table.corner().coordinates().iter().fold(0, |most, &side| side.max(most));
        let selection = self.selection(range.start..reached + 1)?;
        Ok(self.cuboid.insert(Cuboid { table, selection }))
    }

    pub(super) fn selected(&self) -> &Cuboid {
        self.cuboid.as_ref().expect("ranks are selected before they are read")
    }
}

impl Selection {
    /// The last position.
    pub fn corner(&self) -> Result<Position> {
        Position::new(&self.axes.iter().map(|axis| axis.end - 1).collect::<Vec<_>>())
    }
}

impl Cuboid {
    fn row_len(&self) -> u64 {
        self.selection.axes.last().map_or(1, |axis| axis.end - axis.start)
    }

    /// The values from `rank` on, for as long as only the last coordinate changes.
    pub fn rest_of_row(&self, rank: u64) -> Slice<'_> {
        let values = self.table.values_from(&self.selection.position(rank));
        values.take(self.row_len() - rank % self.row_len())
    }

    /// The first position and the values of each run in which only the last coordinate changes.
    #[cfg(feature = "plot")]
    pub fn rows(&self) -> impl Iterator<Item = (Position, Slice<'_>)> {
        let ranks = self.selection.places.clone().step_by(self.row_len() as usize);
        ranks.map(|rank| (self.selection.position(rank), self.rest_of_row(rank)))
    }
}

impl std::fmt::Debug for Lattice {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Lattice").field("game", &self.game).finish_non_exhaustive()
    }
}
