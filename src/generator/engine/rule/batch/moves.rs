//! One move of a batch: the lanes in which it exists, and where its parts lie in the table.

use super::lanes::Lanes;
use super::numbers::Numbers;
use super::plan::BatchKind;
use super::walk::BatchWalk;
use crate::game::rule::syntax::Binary;
use crate::generator::engine::rule::ramp::Ramp;

impl BatchWalk<'_> {
    /// Adds the move of the current turn. `None` if it may be a fault.
    #[inline]
    pub(super) fn add_move(&mut self, kind: &BatchKind, lanes: Lanes) -> Option<()> {
        let mut existing = lanes;
        self.coordinates.clear();
        for part in &kind.parts {
            for expr in &part.coordinates {
                // A fault counts even in a lane that an earlier number has ruled out.
                let coordinate = self.columns.evaluate(expr, lanes)?;
                existing = self.columns.keep_natural(coordinate, existing)?;
                self.coordinates.push(coordinate);
            }
        }
        if existing.is_empty() {
            return Some(());
        }
        self.places.clear();
        for (index, part) in kind.parts.iter().enumerate() {
            let places = self.places_of(index, existing)?;
            if !part.cancels {
                self.places.push(places);
            }
        }
        self.options.add(self.places, existing, self.columns, self.table.values)
    }

    /// Where a part lies in the table, if it has its value before the position of each lane. No
    /// coordinate is negative.
    #[inline]
    fn places_of(&mut self, part: usize, lanes: Lanes) -> Option<Numbers> {
        let from = self.batch.first.coordinates();
        let axis = from.len() - 1;
        let coordinates = &self.coordinates[part * from.len()..][..from.len()];
        let columns = &mut *self.columns;
        let mut places = coordinates[axis];
        if let Some(region) = self.table.region {
            let mut all_slack = Numbers::fixed(0);
            for (axis, &coordinate) in coordinates.iter().enumerate() {
                let [slope, corner] = [region.slopes[axis], region.corner.coordinates()[axis]]
                    .map(|number| Numbers::fixed(number as i64));
                let beyond = columns.combine(Binary::Multiply, all_slack, slope, lanes)?;
                let bound = columns.combine(Binary::Add, beyond, corner, lanes)?;
                let slack = columns.combine(Binary::Subtract, bound, coordinate, lanes)?;
                if columns.least(slack, lanes) < 0 {
                    return None;
                }
                all_slack = columns.combine(Binary::Add, all_slack, slack, lanes)?;
            }
        } else if axis > 0 {
            // The last coordinate must not grow. On heaps that follows from the places, below.
            let shrinkage =
                columns.combine(Binary::Subtract, columns.names[axis], places, lanes)?;
            if columns.least(shrinkage, lanes) < 0 {
                return None;
            }
        }
        for ((&coordinate, &most), &stride) in
            coordinates[..axis].iter().zip(from).zip(&self.table.strides.0)
        {
            if self.table.region.is_none() && columns.largest(coordinate, lanes) > most as i64 {
                return None;
            }
            let stride = Numbers::fixed(stride as i64);
            let offsets = columns.combine(Binary::Multiply, coordinate, stride, lanes)?;
            places = columns.combine(Binary::Add, places, offsets, lanes)?;
        }
        // Most parts lie before the whole batch.
        if columns.largest(places, lanes) < self.first_place as i64 {
            return Some(places);
        }
        let own_places = Numbers::ramp(Ramp { start: self.first_place as i64, step: 1 });
        let distances = columns.combine(Binary::Subtract, own_places, places, lanes)?;
        (columns.least(distances, lanes) > 0).then_some(places)
    }
}
