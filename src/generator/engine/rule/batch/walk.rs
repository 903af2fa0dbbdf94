//! A batch, and what is at hand while it goes through a rule.

use super::columns::ColumnStack;
use super::numbers::Numbers;
use super::options::BatchOptions;
use crate::base::budget::Budget;
use crate::game::Position;
use crate::game::rule::Walker;
use crate::generator::engine::rule::lookup::Lookup;
use crate::generator::vector::Platform;

/// Positions that differ only in their last coordinate. None is heap 0.
#[derive(Clone, Copy)]
pub struct Batch {
    pub first: Position,
    pub len: usize,
}

/// Memory that is kept from one batch to the next.
pub struct BatchScratch {
    columns: ColumnStack,
    coordinates: Vec<Numbers>,
    places: Vec<Numbers>,
}

impl BatchScratch {
    pub fn new(names: usize, platform: Platform) -> Self {
        Self {
            columns: ColumnStack::new(names, platform),
            coordinates: Vec::new(),
            places: Vec::new(),
        }
    }
}

/// The gathering of a batch's options.
pub struct BatchWalk<'a> {
    pub(super) batch: Batch,
    /// Of its first position in the table.
    pub(super) first_place: usize,
    /// It ends before the batch. Later positions that a move may leave are among the latest values.
    pub(super) table: &'a Lookup<'a>,
    pub(super) budget: &'a Budget,
    pub(super) walker: &'a mut Walker,
    pub(super) columns: &'a mut ColumnStack,
    /// Of the move at hand: those of each part in turn, and where each part lies in the table.
    pub(super) coordinates: &'a mut Vec<Numbers>,
    pub(super) places: &'a mut Vec<Numbers>,
    pub(super) options: &'a mut BatchOptions,
}

impl<'a> BatchWalk<'a> {
    pub fn new(
        batch: Batch,
        table: &'a Lookup<'a>,
        budget: &'a Budget,
        walker: &'a mut Walker,
        scratch: &'a mut BatchScratch,
        options: &'a mut BatchOptions,
    ) -> Self {
        let BatchScratch { columns, coordinates, places } = scratch;
        let first_place = table.strides.index(batch.first.coordinates());
        Self { batch, first_place, table, budget, walker, columns, coordinates, places, options }
    }
}
