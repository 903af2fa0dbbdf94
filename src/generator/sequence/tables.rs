//! The values of every position of one game up to some size, which grows as play needs.

use super::Oracle;
use crate::base::deadline::Deadline;
use crate::base::error::Result;
use crate::game::{Game, Position};
use crate::generator::engine::{Known, Setup, TupleTables};

pub enum Tables {
    Heaps(Box<Oracle>),
    Tuples(TupleTables, Box<Setup>),
}

impl Tables {
    pub fn game(&self) -> &Game {
        match self {
            Self::Heaps(oracle) => oracle.game(),
            Self::Tuples(tables, _) => &tables.game,
        }
    }

    pub fn setup(&self) -> &Setup {
        match self {
            Self::Heaps(oracle) => oracle.setup(),
            Self::Tuples(_, setup) => setup,
        }
    }

    pub fn set_deadline(&mut self, deadline: Option<Deadline>) {
        match self {
            Self::Heaps(oracle) => oracle.set_deadline(deadline),
            Self::Tuples(_, setup) => setup.budget.deadline = deadline,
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
        match self {
            Self::Heaps(_) => position.positions_up_to(),
            Self::Tuples(tables, _) => tables.corner_with(position).positions_up_to(),
        }
    }

    /// Whether extending to `position` costs about what has been spent already.
    pub fn is_near(&self, position: Position) -> bool {
        matches!(self, Self::Tuples(tables, _) if tables.is_near(position))
    }

    pub fn extend_to(&mut self, position: Position) -> Result<()> {
        match self {
            Self::Heaps(oracle) => oracle.reach(position.coordinates()[0]),
            Self::Tuples(tables, setup) => tables
                .extend_to(position, &Setup { budget: setup.budget.without_grace(), ..**setup }),
        }
    }
}

impl Known for Tables {
    fn has(&self, position: &Position) -> bool {
        match self {
            Self::Heaps(oracle) => position.coordinates()[0] < oracle.known(),
            Self::Tuples(tables, _) => tables.has(position),
        }
    }

    fn value(&mut self, position: &Position) -> Result<u64> {
        match self {
            Self::Heaps(oracle) => oracle.value(position.coordinates()[0]),
            Self::Tuples(tables, _) => tables.value(position),
        }
    }
}
