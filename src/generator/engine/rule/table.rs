//! The values that a rule's moves look up.

use super::lines::Lines;
use crate::base::values::Slice;
use crate::game::Position;
use crate::game::rule::MOST_COORDINATES;

/// How far apart two positions lie that differ by 1 in a coordinate. Positions are in lexicographic
/// order.
#[derive(Clone, Copy, Debug)]
pub struct Strides(pub [usize; MOST_COORDINATES]);

impl Strides {
    pub const OF_HEAPS: Self = Self([1, 0, 0, 0]);

    /// Of the table whose far corner this is.
    pub fn up_to(corner: Position) -> Self {
        let mut strides = [0; MOST_COORDINATES];
        let mut stride = 1;
        for (axis, &last) in corner.coordinates().iter().enumerate().rev() {
            strides[axis] = stride;
            stride *= last as usize + 1;
        }
        Self(strides)
    }

    #[inline]
    pub fn index(&self, coordinates: &[u64]) -> usize {
        coordinates
            .iter()
            .zip(&self.0)
            .map(|(&coordinate, stride)| coordinate as usize * stride)
            .sum()
    }
}

/// Of tuples it holds every position below those that are being evaluated. Of heaps it may lack the
/// latest.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    pub values: Slice<'a>,
    pub strides: Strides,
    pub largest: u64,
    pub lines: &'a Lines,
}

impl Table<'_> {
    /// A power of two above every value, and so above every xor of values.
    #[inline]
    pub fn bound(&self) -> usize {
        (self.largest as usize + 1).next_power_of_two()
    }

    #[inline]
    pub fn value(&self, position: &Position) -> u64 {
        self.values.get(self.strides.index(position.coordinates()))
    }
}
