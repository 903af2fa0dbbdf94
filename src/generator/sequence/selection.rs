//! The positions that a question is about, and where their values are read.

use std::ops::Range;

use crate::game::Position;

#[derive(Clone)]
pub struct Selection {
    /// Of the heaps, or of each coordinate.
    pub range: Range<u64>,
    /// Where their values are read: at the heaps themselves, or at the ranks of the tuples.
    pub places: Range<u64>,
    pub dimensions: usize,
}

impl Selection {
    pub fn position(&self, place: u64) -> Position {
        if self.dimensions == 1 {
            return place.into();
        }
        let side = self.range.end - self.range.start;
        let mut position = Position::origin(self.dimensions);
        let mut rank = place;
        for coordinate in position.coordinates_mut().iter_mut().rev() {
            *coordinate = self.range.start + rank % side;
            rank /= side;
        }
        position
    }
}
