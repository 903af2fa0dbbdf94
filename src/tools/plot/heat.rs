//! Drawing the values of a rule with two coordinates as a heat map, with the losing positions
//! marked.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::axis::Axis;
use super::canvas::{Colour, Mark, Point};
use super::chart::{Chart, Layout, Symbol, colour_of};
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::show::{excerpt, excerpt_of};
use crate::generator::sequence::Cube;

/// Cells along each axis. With more positions than that, a cell stands for a square of them.
const MOST_CELLS: u64 = 180;
/// If more than one cell in this many holds a losing position, marking them all would hide the map.
const MOST_MARKED: usize = 4;
/// Of a rule. A longer title would be too small to read.
const MOST_TITLE_CHARACTERS: usize = 100;
const LOSING: Symbol = Symbol::Dot(Colour(200, 0, 30));

#[derive(Clone, Copy, Default)]
struct Patch {
    sum: u64,
    positions: u64,
    holds_losing: bool,
}

pub struct HeatMap<'a> {
    cube: &'a Cube,
    /// Cells along each axis.
    side: u64,
    /// In the order of the positions.
    cells: Vec<Patch>,
    largest: u64,
    /// Whether each cell is marked by one of its positions, and not by all.
    is_sampled: bool,
}

impl<'a> HeatMap<'a> {
    pub fn of(cube: &'a Cube, budget: &Budget) -> Result<Self> {
        let side = cube.side().min(MOST_CELLS);
        let cell_of: Vec<usize> =
            (0..cube.side()).map(|offset| (offset * side / cube.side()) as usize).collect();
        let mut cells = vec![Patch::default(); (side * side) as usize];
        let mut largest = 0;
        for (&column, (_, values)) in cell_of.iter().zip(cube.rows()) {
            budget.check_stop()?;
            largest = largest.max(values.max());
            for (&row, value) in cell_of.iter().zip(values.iter()) {
                let cell = &mut cells[column * side as usize + row];
                cell.sum += value;
                cell.positions += 1;
                cell.holds_losing |= value == 0;
            }
        }
        let marked = cells.iter().filter(|cell| cell.holds_losing).count();
        let is_sampled = side < cube.side() && marked > cells.len() / MOST_MARKED;
        let mut map = Self { cube, side, cells, largest, is_sampled };
        if is_sampled {
            map.sample()?;
        }
        Ok(map)
    }

    /// The first coordinate of the cells at this place along an axis, counted from the start of the
    /// range.
    fn edge(&self, place: u64) -> u64 {
        (place * self.cube.side()).div_ceil(self.side)
    }

    /// The positions are scattered, since evenly spaced ones would show patterns that the game has
    /// not.
    fn sample(&mut self) -> Result<()> {
        for index in 0..self.side * self.side {
            let scattered = |place: u64, axis: u8| {
                let mut hasher = DefaultHasher::new();
                (index, axis).hash(&mut hasher);
                self.edge(place) + hasher.finish() % (self.edge(place + 1) - self.edge(place))
            };
            let rank = scattered(index / self.side, 0) * self.cube.side()
                + scattered(index % self.side, 1);
            self.cells[index as usize].holds_losing = self.cube.rest_of_row(rank).get(0) == 0;
        }
        Ok(())
    }

    pub fn marks(&self, title: Option<&str>) -> Vec<Mark> {
        let mut chart = Chart::new(self.layout(title));
        let scale = self.scale();
        let mut symbols = Vec::new();
        for (index, cell) in (0..).zip(&self.cells) {
            let [column, row] = [index / self.side, index % self.side];
            let (left, top) = self.corner(&chart, column, row + 1);
            let (right, bottom) = self.corner(&chart, column + 1, row);
            let mean = (cell.sum + cell.positions / 2) / cell.positions;
            let colour = colour_of(&scale, mean.into());
            match chart.marks.last_mut() {
                Some(Mark::Box { corners, colour: below }) if row > 0 && *below == colour => {
                    corners[0].1 = top
                }
                _ => {
                    chart.marks.push(Mark::Box { corners: [(left, top), (right, bottom)], colour })
                }
            }
            let radius = (0.3 * (bottom - top)).clamp(1.5, 12.0);
            symbols.extend(
                cell.holds_losing
                    .then(|| LOSING.at((left.midpoint(right), top.midpoint(bottom)), radius)),
            );
        }
        chart.marks.extend(symbols);
        chart.marks
    }

    /// The bottom left corner of a cell.
    fn corner(&self, chart: &Chart, column: u64, row: u64) -> Point {
        let share = |axis: &Axis, place| {
            axis.share_beside((self.cube.range.start + self.edge(place)).into(), -0.5)
        };
        chart.point(share(&chart.layout.x, column), share(&chart.layout.y, row))
    }

    fn shows_each_position(&self) -> bool {
        self.side == self.cube.side()
    }

    fn scale(&self) -> Axis {
        Axis::linear(
            if self.shows_each_position() { "value" } else { "mean value" },
            0..=self.largest.into(),
            0.0,
        )
    }

    fn layout(&self, title: Option<&str>) -> Layout {
        let game = self.cube.game();
        let first = self.cube.range.start;
        let last = self.cube.range.end - 1;
        let usual_title =
            || format!("Grundy values of {}", excerpt_of(&game.to_string(), MOST_TITLE_CHARACTERS));
        let axis = |place: usize| {
            Axis::linear(excerpt(&game.coordinates()[place]), first.into()..=last.into(), 0.0)
        };
        let meaning = match (self.shows_each_position(), self.is_sampled) {
            (true, _) => "losing position",
            (false, false) => "a losing position is in the cell",
            (false, true) => "losing, of one position in each cell",
        };
        Layout {
            title: title.map_or_else(usual_title, String::from),
            legend: vec![(LOSING, meaning.into())],
            x: axis(0),
            y: axis(1),
            colours: Some(self.scale()),
        }
    }
}
