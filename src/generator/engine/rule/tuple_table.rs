//! The values of a rule with coordinates, in memory.

use std::sync::Arc;

use super::cells::Room;
use super::strides::Strides;
use super::wavefront::Wavefront;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result, Setting, invalid};
use crate::base::show::excerpt;
use crate::base::values::Slice;
use crate::game::{Game, Position, Rule};
use crate::generator::engine::Setup;

/// The Grundy values of a rule with coordinates, as an array with an axis for each.
pub struct TupleTable {
    game: Game,
    shape: Vec<usize>,
    strides: Strides,
    held: MemoryRoom,
    width: usize,
}

impl TupleTable {
    /// The position of `game` that has `last` for every coordinate.
    pub(crate) fn corner(game: &Game, last: u64) -> Result<Position> {
        Position::new(&vec![last; game.dimensions()])
    }

    pub(crate) fn rule_of(game: &Game) -> Result<&Arc<Rule>> {
        match game.rule().filter(|rule| rule.dimensions > 1) {
            Some(rule) => Ok(rule),
            None => invalid!(
                "{} is played on heaps, so its values are a sequence",
                excerpt(&game.to_string())
            ),
        }
    }

    pub(crate) fn up_to(game: &Game, corner: Position, setup: &Setup) -> Result<Self> {
        let mut held = MemoryRoom::within(&setup.budget);
        let width = Wavefront::new(Self::rule_of(game)?, corner, &mut held, setup)?.finish()?;
        Ok(Self::of(game, corner, held, width))
    }

    /// Computes until the budget's time is due. Also returns the last coordinate up to which every
    /// position was reached. The other values mean nothing.
    pub(crate) fn in_time(game: &Game, last: u64, setup: &Setup) -> Result<(Self, u64)> {
        let corner = Self::corner(game, last)?;
        let setup = &Setup { budget: setup.budget.without_grace(), tuning: setup.tuning };
        let mut held = MemoryRoom::within(&setup.budget);
        let mut wavefront = Wavefront::new(Self::rule_of(game)?, corner, &mut held, setup)?;
        while !wavefront.is_done() {
            match wavefront.next_wave() {
                Err(Error::OutOfTime) => {}
                outcome => outcome?,
            }
            if setup.budget.time_left().is_zero() {
                break;
            }
        }
        let last_wave = wavefront.waves_done().checked_sub(1);
        let last_wave = last_wave.ok_or_else(|| {
            Error::needs(Setting::Time, "the time ran out before the first position")
        })?;
        let width = wavefront.width();
        Ok((Self::of(game, corner, held, width), last_wave / game.dimensions() as u64))
    }

    fn of(game: &Game, corner: Position, held: MemoryRoom, width: usize) -> Self {
        let shape = corner.coordinates().iter().map(|&last| last as usize + 1).collect();
        Self { game: game.clone(), shape, strides: Strides::up_to(corner), held, width }
    }

    /// The game whose values these are.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The values as unsigned little-endian numbers, aligned to their width. Positions
    /// are in lexicographic order, as in a C array.
    pub fn bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.held.words)[..self.held.len]
    }

    /// `None` if the table has no such position.
    pub fn value(&self, coordinates: &[u64]) -> Option<u64> {
        let is_within = |(&coordinate, &len): (&u64, &usize)| coordinate < len as u64;
        let is_held = coordinates.len() == self.shape.len()
            && coordinates.iter().zip(&self.shape).all(is_within);
        is_held.then(|| self.values_from(coordinates).get(0))
    }

    /// The values of a position that is held, and of all after it.
    pub(crate) fn values_from(&self, coordinates: &[u64]) -> Slice<'_> {
        Slice::from_bytes(self.bytes(), self.width).skip(self.strides.index(coordinates))
    }
}

impl std::fmt::Debug for TupleTable {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("TupleTable")
            .field("game", &self.game)
            .field("shape", &self.shape)
            .finish_non_exhaustive()
    }
}

/// Room in private memory.
struct MemoryRoom {
    words: Vec<u64>,
    len: usize,
    memory: u64,
}

impl MemoryRoom {
    fn within(budget: &Budget) -> Self {
        Self { words: Vec::new(), len: 0, memory: budget.memory }
    }
}

impl Room for MemoryRoom {
    fn grow(&mut self, len: usize) -> Result<()> {
        // Values may take five eighths of the memory, as in a history.
        let needed = (len as u64).div_ceil(5) * 8;
        let words = len.div_ceil(size_of::<u64>());
        if needed > self.memory || self.words.try_reserve_exact(words - self.words.len()).is_err() {
            return Err(Error::Memory {
                purpose: "the table".into(),
                needed,
                allowed: self.memory,
            });
        }
        self.words.resize(words, 0);
        self.len = len;
        Ok(())
    }

    fn bytes(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.words)[..self.len]
    }
}
