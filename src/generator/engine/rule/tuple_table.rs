//! The values of a rule with coordinates, in memory.

use std::sync::Arc;

use super::cells::Room;
use super::rows;
use super::strides::Strides;
use super::wavefront::Wavefront;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result, Setting, invalid};

use crate::base::values::Slice;
use crate::game::{Game, Position, Rule};
use crate::generator::engine::Setup;

/// The Grundy values of a rule with coordinates, as an array with an axis for each.
pub struct TupleTable {
    corner: Position,
    /// Those of a larger box, where play has left this one.
    strides: Strides,
    held: MemoryRoom,
    width: usize,
}

impl TupleTable {
    pub fn rule_of(game: &Game) -> Result<&Arc<Rule>> {
        match game.rule().filter(|rule| rule.dimensions > 1) {
            Some(rule) => Ok(rule),
            None => invalid!("{} is played on heaps, so its values are a sequence", game.excerpt()),
        }
    }

    pub fn up_to(game: &Game, corner: Position, setup: &Setup) -> Result<Self> {
        let rule = Self::rule_of(game)?;
        let mut held = MemoryRoom::within(&setup.budget);
        match Wavefront::new(rule, corner, &mut held, setup)?.finish()? {
            Some(width) => Ok(Self { corner, strides: Strides::up_to(corner), held, width }),
            None => {
                drop(held);
                Self::by_rows(rule, corner, setup)
            }
        }
    }

    fn by_rows(rule: &Arc<Rule>, corner: Position, setup: &Setup) -> Result<Self> {
        let new_room = || MemoryRoom::within(&setup.budget);
        let (held, hull, width) = rows::fill(rule, corner, new_room, setup)?;
        Ok(Self { corner, strides: Strides::up_to(hull), held, width })
    }

    /// The table up to `corner`, or if the budget's time is due first, the part of it in which no
    /// coordinate passes some bound.
    pub fn in_time(game: &Game, corner: Position, setup: &Setup) -> Result<Self> {
        let rule = Self::rule_of(game)?;
        let setup = &Setup { budget: setup.budget.without_grace(), tuning: setup.tuning };
        let mut held = MemoryRoom::within(&setup.budget);
        let mut wavefront = Wavefront::new(rule, corner, &mut held, setup)?;
        while !wavefront.is_done() {
            match wavefront.next_wave() {
                Err(Error::OutOfTime) => {}
                outcome => outcome?,
            }
            if setup.budget.time_left().is_zero() {
                break;
            }
        }
        let (waves, width) = (wavefront.waves_done(), wavefront.width());
        let mut best = None;
        if let Some(width) = width {
            let is_done = |part: &Position| part.coordinates().iter().sum::<u64>() < waves;
            let reached = (0..waves).map(|bound| cut(corner, bound)).rfind(is_done);
            let strides = Strides::up_to(corner);
            best = reached.map(|corner| Self { corner, strides, held, width });
        } else {
            drop(held);
            // Rows leave no smaller box whole, so the box doubles.
            let largest = corner.coordinates().iter().fold(1, |most, &side| side.max(most));
            for halvings in (0..=largest.ilog2() + 1).rev() {
                match Self::by_rows(rule, cut(corner, largest >> halvings), setup) {
                    Err(Error::OutOfTime) => break,
                    table => best = Some(table?),
                }
            }
        }
        best.ok_or_else(|| {
            Error::needs(Setting::Time, "the time ran out before the first position")
        })
    }

    pub fn corner(&self) -> Position {
        self.corner
    }

    /// All that it holds in memory.
    pub fn bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.held.words)[..self.held.len]
    }

    /// `None` if the table has no such position.
    pub fn value(&self, position: &Position) -> Option<u64> {
        position.is_within(&self.corner).then(|| self.values_from(position).get(0))
    }

    /// The values of a position that is held, and of the rest of its row at least.
    pub fn values_from(&self, position: &Position) -> Slice<'_> {
        Slice::from_bytes(self.bytes(), self.width).skip(self.strides.index(position.coordinates()))
    }
}

/// `corner`, with no coordinate above `bound`.
fn cut(mut corner: Position, bound: u64) -> Position {
    corner.coordinates_mut().iter_mut().for_each(|side| *side = bound.min(*side));
    corner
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
