//! The cells of a table with coordinates, which are as narrow as its values allow.

use super::lines::Lines;
use super::lookup::Lookup;
use super::strides::Strides;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::base::values::{Slice, Values, width_of};
use crate::game::Position;

const MOST_POSITIONS: u64 = 1 << 48;
/// The values that are widened between two chances to stop.
const VALUES_PER_CHECK: usize = 1 << 20;

/// Where a table's values lie: in memory, or in a mapped file.
pub trait Room {
    /// Keeps the bytes that there are, and adds zeros up to `len`. The bytes are aligned for any
    /// value.
    fn grow(&mut self, len: usize) -> Result<()>;

    fn bytes(&mut self) -> &mut [u8];
}

pub struct LatticeCells<'a> {
    room: &'a mut dyn Room,
    pub strides: Strides,
    pub len: usize,
    /// The bytes of a value.
    pub width: usize,
    largest: u64,
}

impl<'a> LatticeCells<'a> {
    /// The cells up to `corner`, in an empty `room`.
    pub fn new(room: &'a mut dyn Room, corner: Position) -> Result<Self> {
        let len = Some(corner.positions_up_to()).filter(|&len| len <= MOST_POSITIONS);
        let Some(len) = len.and_then(|len| usize::try_from(len).ok()) else {
            return Err(Error::Limit(format!(
                "a table up to {corner} is too large: the limit is 2^48 positions; ask for less"
            )));
        };
        room.grow(len)?;
        Ok(Self { room, strides: Strides::up_to(corner), len, width: 1, largest: 0 })
    }

    pub fn values(&mut self) -> Slice<'_> {
        Slice::from_bytes(self.room.bytes(), self.width)
    }

    pub fn table<'b>(&'b mut self, lines: &'b Lines) -> Lookup<'b> {
        Lookup {
            strides: self.strides,
            largest: self.largest,
            values: self.values(),
            lines,
            region: None,
        }
    }

    /// Stores a value for each of the `positions`.
    pub fn store_each(
        &mut self,
        positions: &[Position],
        values: &[u64],
        budget: &Budget,
    ) -> Result<()> {
        self.widen_for(Slice::of(values).max(), budget)?;
        let bytes = self.room.bytes();
        for (position, &value) in positions.iter().zip(values) {
            let index = self.strides.index(position.coordinates());
            match self.width {
                1 => bytes[index] = value as u8,
                2 => bytemuck::cast_slice_mut(bytes)[index] = value as u16,
                4 => bytemuck::cast_slice_mut(bytes)[index] = value as u32,
                _ => bytemuck::cast_slice_mut(bytes)[index] = value,
            }
        }
        Ok(())
    }

    /// Stores the `values` of the positions of a row, from `first` on.
    pub fn store_row(&mut self, first: &Position, values: Slice, budget: &Budget) -> Result<()> {
        self.widen_for(values.max(), budget)?;
        let start = self.strides.index(first.coordinates()) * self.width;
        values.store(&mut self.room.bytes()[start..][..values.len() * self.width], self.width);
        Ok(())
    }

    /// Makes the cells wide enough for `value`. They are widened where they lie, the last first.
    fn widen_for(&mut self, value: u64, budget: &Budget) -> Result<()> {
        if value > self.largest {
            self.largest = value;
            budget.describe(|details| details.max_value = Some(value));
        }
        let width = width_of(value);
        if width <= self.width {
            return Ok(());
        }
        self.room.grow(self.len * width)?;
        let bytes = self.room.bytes();
        for start in (0..self.len).step_by(VALUES_PER_CHECK).rev() {
            // A table that is half widened is of no use, so only a signal stops this.
            budget.cancel.check()?;
            let end = self.len.min(start + VALUES_PER_CHECK);
            let narrow = Values::from(Slice::from_bytes(bytes, self.width).range(start..end));
            narrow.as_slice().store(&mut bytes[start * width..end * width], width);
        }
        self.width = width;
        Ok(())
    }
}
