//! The positions that a question is about, and where their values are read.

use std::ops::Range;
use std::sync::Arc;

use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::game::{Formula, Position};

/// Positions tested between two chances to stop.
const POSITIONS_PER_CHECK: u64 = 1 << 14;

#[derive(Clone)]
pub struct Selection {
    /// The range of the heaps, or of each coordinate.
    pub axes: Vec<Range<u64>>,
    /// Where their values are read: at the heaps themselves, or at the ranks of the tuples. Under a
    /// condition, at the ranks of the positions that meet it.
    pub places: Range<u64>,
    /// Under a condition, each run of positions that meet it.
    runs: Option<Arc<Vec<KeptRun>>>,
}

struct KeptRun {
    /// The place after its last, under the condition and without.
    end: u64,
    end_among_all: u64,
}

impl Selection {
    pub fn of(axes: Vec<Range<u64>>) -> Self {
        let sides = axes.iter().map(|axis| axis.end - axis.start);
        let places = match &axes[..] {
            [heaps] => heaps.clone(),
            _ => 0..sides.fold(1, u64::saturating_mul),
        };
        Self { axes, places, runs: None }
    }

    /// From the least coordinate to the largest.
    pub fn bounds(&self) -> Range<u64> {
        self.axes
            .iter()
            .cloned()
            .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
            .unwrap_or(0..0)
    }

    pub fn has_condition(&self) -> bool {
        self.runs.is_some()
    }

    /// Those of its positions that meet `condition`.
    pub fn meeting(self, condition: &Formula, budget: &Budget) -> Result<Self> {
        let mut runs: Vec<KeptRun> = Vec::new();
        let mut count = 0;
        for place in self.places.clone() {
            if place.is_multiple_of(POSITIONS_PER_CHECK) {
                budget.check_stop()?;
            }
            if condition.value(bytemuck::cast_slice(self.position(place).coordinates()))? != 0 {
                count += 1;
                if runs.pop_if(|run| run.end_among_all == place).is_none() {
                    budget.make_room(
                        &mut runs,
                        1,
                        "listing the positions that meet the condition",
                    )?;
                }
                runs.push(KeptRun { end: count, end_among_all: place + 1 });
            }
        }
        Ok(Self { places: 0..count, runs: Some(runs.into()), ..self })
    }

    /// Where the first of `places`, one at least, would be read if there were no condition.
    pub fn among_all(&self, places: Range<u64>) -> Range<u64> {
        let runs = self.runs.as_deref().map_or(&[][..], Vec::as_slice);
        let Some(run) = runs.get(runs.partition_point(|run| run.end <= places.start)) else {
            return places;
        };
        let skipped = run.end_among_all - run.end;
        places.start + skipped..places.end.min(run.end) + skipped
    }

    pub fn position(&self, place: u64) -> Position {
        let mut rank = self.among_all(place..place + 1).start;
        if self.axes.len() == 1 {
            return rank.into();
        }
        let mut position = Position::origin(self.axes.len());
        for (coordinate, axis) in position.coordinates_mut().iter_mut().zip(&self.axes).rev() {
            *coordinate = axis.start + rank % (axis.end - axis.start);
            rank /= axis.end - axis.start;
        }
        position
    }
}
