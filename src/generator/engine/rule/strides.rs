//! Where a position lies in a table.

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
