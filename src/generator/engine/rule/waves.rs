//! Listing a *wave*: the positions whose coordinates have one sum.

use crate::base::error::Result;
use crate::game::Position;

#[derive(Clone, Copy)]
pub struct Wave {
    /// No coordinate is larger than here. There are two at least.
    pub corner: Position,
    pub sum: u64,
    /// Only positions whose last coordinate is a multiple of this are listed.
    pub spacing: u64,
}

impl Wave {
    /// Visits the positions in lexicographic order, `most` at a time.
    pub fn each_chunk(
        self,
        most: usize,
        mut visit: impl FnMut(&[Position]) -> Result<()>,
    ) -> Result<()> {
        let mut chunk = Vec::with_capacity(most.min((self.sum / self.spacing) as usize + 1));
        self.each(&mut |position| {
            if chunk.len() == most {
                visit(&chunk)?;
                chunk.clear();
            }
            chunk.push(position);
            Ok(())
        })?;
        if chunk.is_empty() { Ok(()) } else { visit(&chunk) }
    }

    /// Visits the positions in lexicographic order.
    pub fn each(self, visit: &mut impl FnMut(Position) -> Result<()>) -> Result<()> {
        self.each_from(0, self.corner, self.sum, visit)
    }

    /// The coordinates of `position` before `axis` are settled. The others are to add up to `rest`.
    fn each_from(
        &self,
        axis: usize,
        mut position: Position,
        rest: u64,
        visit: &mut impl FnMut(Position) -> Result<()>,
    ) -> Result<()> {
        let corner = self.corner.coordinates();
        let later = &corner[axis + 1..];
        let least = rest.saturating_sub(later.iter().sum());
        let most = rest.min(corner[axis]);
        if later.len() > 1 {
            for coordinate in least..=most {
                position.coordinates_mut()[axis] = coordinate;
                self.each_from(axis + 1, position, rest - coordinate, visit)?;
            }
            return Ok(());
        }
        // The last coordinate takes what is left, which must be a multiple of the spacing.
        let first = least + (rest - least) % self.spacing;
        for coordinate in (first..=most).step_by(self.spacing as usize) {
            position.coordinates_mut()[axis] = coordinate;
            position.coordinates_mut()[axis + 1] = rest - coordinate;
            visit(position)?;
        }
        Ok(())
    }
}
