//! The values of every position of one game up to some size, which grows as play needs.

use crate::base::deadline::Deadline;
use crate::base::error::Result;
use crate::files::subject::Subject;
use crate::game::{Game, Position};
use crate::generator::engine::{Known, Setup, TupleTable};
use crate::generator::sequence::{Oracle, Read};

pub enum Tables {
    Heaps(Box<Oracle>),
    Tuples(Box<Tuples>),
}

pub struct Tuples {
    game: Game,
    setup: Setup,
    table: Option<TupleTable>,
}

impl Tables {
    /// Those of one of `games` that share the subject's budget.
    pub fn of(mut subject: Subject, games: usize) -> Result<Self> {
        Ok(match subject.lattice_mut() {
            Some(lattice) => {
                let (game, setup) = (lattice.game().clone(), lattice.setup().share(games));
                Self::Tuples(Box::new(Tuples { game, setup, table: None }))
            }
            None => Self::Heaps(Box::new(Oracle::new(subject.into_sequence()?, games))),
        })
    }

    pub fn game(&self) -> &Game {
        match self {
            Self::Heaps(oracle) => oracle.game(),
            Self::Tuples(tuples) => &tuples.game,
        }
    }

    pub fn setup(&self) -> &Setup {
        match self {
            Self::Heaps(oracle) => oracle.setup(),
            Self::Tuples(tuples) => &tuples.setup,
        }
    }

    pub fn set_deadline(&mut self, deadline: Option<Deadline>) {
        match self {
            Self::Heaps(oracle) => oracle.set_deadline(deadline),
            Self::Tuples(tuples) => tuples.setup.budget.deadline = deadline,
        }
    }

    pub fn oracle(&self) -> Option<&Oracle> {
        if let Self::Heaps(oracle) = self { Some(oracle) } else { None }
    }

    pub fn oracle_mut(&mut self) -> Option<&mut Oracle> {
        if let Self::Heaps(oracle) = self { Some(oracle) } else { None }
    }

    /// The number of positions, once `position` is among them.
    pub fn len_with(&self, position: Position) -> u64 {
        let corner = match self {
            Self::Heaps(_) => position,
            Self::Tuples(tuples) => tuples.corner_with(position),
        };
        corner.coordinates().iter().fold(1, |len, &last| len.saturating_mul(last.saturating_add(1)))
    }

    pub fn extend_to(&mut self, position: Position) -> Result<()> {
        match self {
            Self::Heaps(oracle) => oracle.reach(position.coordinates()[0]),
            Self::Tuples(tuples) => tuples.extend_to(position),
        }
    }
}

impl Known for Tables {
    fn has(&self, position: &Position) -> bool {
        match self {
            Self::Heaps(oracle) => position.coordinates()[0] < oracle.known(),
            Self::Tuples(tuples) => tuples.value(position).is_some(),
        }
    }

    fn value(&mut self, position: &Position) -> Result<u64> {
        match self {
            Self::Heaps(oracle) => oracle.value(position.coordinates()[0]),
            Self::Tuples(tuples) => {
                Ok(tuples.value(position).expect("only what was reached is asked for"))
            }
        }
    }
}

impl Tuples {
    fn value(&self, position: &Position) -> Option<u64> {
        self.table.as_ref()?.value(position.coordinates())
    }

    /// The far corner of a table that holds what this does, and `position`.
    fn corner_with(&self, mut position: Position) -> Position {
        let held = self.table.iter().flat_map(TupleTable::shape);
        for (last, &len) in position.coordinates_mut().iter_mut().zip(held) {
            *last = (len as u64 - 1).max(*last);
        }
        position
    }

    fn extend_to(&mut self, position: Position) -> Result<()> {
        // The old table holds options of solved positions, so it stays until the new one is whole.
        let mut setup = self.setup.clone();
        setup.budget = setup.budget.without_grace();
        setup.budget.memory -= self.table.as_ref().map_or(0, |old| old.bytes().len() as u64);
        self.table = Some(TupleTable::up_to(&self.game, self.corner_with(position), &setup)?);
        Ok(())
    }
}
