//! The positions that are computed for a table whose moves make coordinates grow.
//!
//! Play from the table's box may leave it, by more the more the earlier coordinates have shrunk. So
//! each coordinate may pass the corner by its *slope* times the *slack* of those before it, which
//! is how far they lie below their own bounds. In Fibonacci Nim a slope of 1 suffices:
//!
//! ```text
//! n = 0   # # # # + + +        #  the table up to (3, 3)
//!     1   # # # # + +          +  the rest of the region
//!     2   # # # # +
//!     3   # # # #
//! ```
//!
//! The bounds are linear, so a region that holds both ends of a ramp holds all of it.

use crate::game::Position;
use crate::game::rule::MOST_COORDINATES;

/// A steeper region would mostly hold positions that play never reaches.
const STEEPEST_SLOPE: u64 = 256;

#[derive(Clone, Copy)]
pub struct Region {
    pub corner: Position,
    pub slopes: [u64; MOST_COORDINATES],
}

impl Region {
    /// The box up to `corner`.
    pub fn of(corner: Position) -> Self {
        Self { corner, slopes: [0; MOST_COORDINATES] }
    }

    /// The largest that each coordinate may be, given those of `position` before it. It means
    /// nothing after one that is too large.
    #[inline]
    pub fn bounds_at(&self, position: &Position) -> Position {
        let mut bounds = self.corner;
        let mut slack = 0u64;
        for ((bound, &coordinate), slope) in
            bounds.coordinates_mut().iter_mut().zip(position.coordinates()).zip(self.slopes)
        {
            *bound = bound.saturating_add(slope.saturating_mul(slack));
            slack = slack.saturating_add(bound.saturating_sub(coordinate));
        }
        bounds
    }

    #[inline]
    pub fn contains(&self, position: &Position) -> bool {
        position.is_within(&self.bounds_at(position))
    }

    /// The far corner of the least box that holds the region.
    pub fn hull(&self) -> Position {
        self.bounds_at(&Position::origin(self.corner.coordinates().len()))
    }

    /// The first position of the row after that of `first`.
    pub fn next_row(&self, mut first: Position) -> Option<Position> {
        let bounds = self.bounds_at(&first);
        let leading = first.coordinates().len() - 1;
        let axis =
            (0..leading).rfind(|&axis| first.coordinates()[axis] < bounds.coordinates()[axis])?;
        first.coordinates_mut()[axis] += 1;
        first.coordinates_mut()[axis + 1..].fill(0);
        Some(first)
    }

    /// A region that is steeper where `outsider` leaves this one, unless that is too steep.
    pub fn steeper_for(mut self, outsider: &Position) -> Option<Self> {
        let bounds = self.bounds_at(outsider);
        let mut pairs = outsider.coordinates().iter().zip(bounds.coordinates());
        let axis = pairs.position(|(coordinate, bound)| coordinate > bound)?;
        self.slopes[axis] = (2 * self.slopes[axis]).max(1);
        (self.slopes[axis] <= STEEPEST_SLOPE).then_some(self)
    }
}
