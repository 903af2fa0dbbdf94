//! Tables of a rule with coordinates, which grow as positions are asked for.

use super::lookup::Known;
use super::tuple_table::TupleTable;
use crate::base::error::{Error, Result};
use crate::game::{Game, Position};
use crate::generator::engine::Setup;

/// Two tables become one if that has at most this many times their positions.
const MOST_WASTE: u64 = 4;

pub struct TupleTables {
    pub game: Game,
    tables: Vec<TupleTable>,
}

impl TupleTables {
    pub fn new(game: &Game) -> Self {
        Self { game: game.clone(), tables: Vec::new() }
    }

    /// The far corner of a table that holds `position`, and the tables that are like enough.
    pub fn corner_with(&self, position: Position) -> Position {
        self.tables.iter().fold(position, |corner, table| {
            let joined = corner.joined(&table.corner());
            let apart = corner.positions_up_to().saturating_add(table.corner().positions_up_to());
            if joined.positions_up_to() / MOST_WASTE <= apart { joined } else { corner }
        })
    }

    /// Whether a table would at most double by taking in `position`.
    pub fn is_near(&self, position: Position) -> bool {
        let mut corners = self.tables.iter().map(TupleTable::corner);
        corners.any(|old| old.joined(&position).positions_up_to() / 2 <= old.positions_up_to())
    }

    /// Computes the positions up to `corner`.
    pub fn add(&mut self, corner: Position, setup: &Setup) -> Result<()> {
        // The old tables hold options of solved positions, so they stay until the new one is whole.
        let mut setup = setup.clone();
        let held = self.tables.iter().map(|old| old.bytes().len() as u64).sum();
        setup.budget.memory = setup.budget.memory.saturating_sub(held);
        let table = TupleTable::up_to(&self.game, corner, &setup)?;
        self.tables.retain(|old| !old.corner().is_within(&corner));
        self.tables.push(table);
        Ok(())
    }

    /// Computes `position`. A side that has to grow does so by half, if it can, so that ascending
    /// positions do not each cost a table.
    pub fn extend_to(&mut self, position: Position, setup: &Setup) -> Result<()> {
        let needed = self.corner_with(position);
        let mut ample = needed;
        let covered =
            self.tables.iter().map(TupleTable::corner).filter(|old| old.is_within(&needed));
        if let Some(old) = covered.max_by_key(Position::positions_up_to) {
            for (side, &old) in ample.coordinates_mut().iter_mut().zip(old.coordinates()) {
                *side = if *side > old { (*side).max(old + old / 2) } else { old };
            }
        }
        match self.add(ample, setup) {
            Err(Error::Invalid(_) | Error::Limit(_) | Error::Memory { .. })
                if ample != position =>
            {
                self.add(position, setup)
            }
            outcome => outcome,
        }
    }

    fn get(&self, position: &Position) -> Option<u64> {
        self.tables.iter().rev().find_map(|table| table.value(position))
    }
}

impl Known for TupleTables {
    fn has(&self, position: &Position) -> bool {
        self.get(position).is_some()
    }

    fn value(&mut self, position: &Position) -> Result<u64> {
        Ok(self.get(position).expect("only what was reached is asked for"))
    }
}
