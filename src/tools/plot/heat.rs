//! Drawing the values of a rule with two coordinates, with a square cell for each position.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use super::axis::Axis;
use super::canvas::{Colour, Drawing, Image, Mark, PIXELS_PER_UNIT};
use super::chart::{Chart, Layout, PALETTE, Symbol, colour_of};
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::show::{excerpt, excerpt_of};
use crate::game::Game;
use crate::generator::sequence::Cuboid;

/// Along the longer side. With more positions than that, a cell stands for a square of them.
const MOST_PIXELS: u64 = 2400;
/// Cells are as many whole pixels wide as fit into this, so that they are all alike.
const USUAL_PIXELS: u64 = 1400;
const MOST_PIXELS_PER_CELL: u64 = 160;
/// A page with its image takes about so many bytes for each pixel of that.
const BYTES_PER_PIXEL: u64 = 12;
/// Of a rule. A longer title would be too small to read.
const MOST_TITLE_CHARACTERS: usize = 100;
const LOSING: Colour = Colour(200, 0, 30);

pub struct HeatMap<'a> {
    game: &'a Game,
    cuboid: &'a Cuboid,
    /// The positions along the side of a cell.
    step: u64,
    /// Cells along each axis.
    size: [u64; 2],
    largest: u64,
    /// The cells that hold a losing position, if they are few enough to stand out as dots.
    losing: Option<Vec<[u64; 2]>>,
}

impl<'a> HeatMap<'a> {
    pub fn of(game: &'a Game, cuboid: &'a Cuboid, budget: &Budget) -> Result<Self> {
        let sides = [0, 1].map(|axis| len(&cuboid.selection.axes[axis]));
        let affordable = (budget.scratch() / BYTES_PER_PIXEL).isqrt().clamp(200, MOST_PIXELS);
        let step = sides[0].max(sides[1]).div_ceil(affordable);
        let size = sides.map(|side| side.div_ceil(step));
        let most_dots = (4 * (size[0] + size[1])) as usize;
        let (mut largest, mut losing) = (0, std::collections::BTreeSet::new());
        for (x, (_, values)) in (0..).zip(cuboid.rows()) {
            budget.check_stop()?;
            largest = largest.max(values.max());
            if losing.len() <= most_dots {
                let zeros = (0..).zip(values.iter()).filter(|&(_, value)| value == 0);
                losing.extend(zeros.map(|(y, _)| [x / step, y / step]));
            }
        }
        let has_dots = losing.len() <= most_dots && largest >= PALETTE.len() as u64;
        let losing = has_dots.then(|| losing.into_iter().collect());
        Ok(Self { game, cuboid, step, size, largest, losing })
    }

    /// The value of one position of a cell. They are scattered, since evenly spaced ones would show
    /// patterns that the game has not.
    fn value(&self, cell: [u64; 2]) -> u64 {
        let axes = &self.cuboid.selection.axes;
        let [x, y] = [0, 1].map(|axis| {
            let first = cell[axis] * self.step;
            let mut hasher = DefaultHasher::new();
            (cell, axis).hash(&mut hasher);
            first + hasher.finish() % self.step.min(len(&axes[axis]) - first)
        });
        self.cuboid.rest_of_row(x * len(&axes[1]) + y).get(0)
    }

    pub fn drawing(&self, title: Option<&str>) -> Drawing {
        let [width, height] = self.size;
        let pixels = ((USUAL_PIXELS + width.max(height) / 2) / width.max(height))
            .clamp(1, MOST_PIXELS_PER_CELL);
        let side = pixels as f64 / PIXELS_PER_UNIT;
        let mut chart = Chart::new(self.layout(title, (width as f64 * side, height as f64 * side)));
        let colour = |value: u64| match &chart.layout.colours {
            None => PALETTE[value as usize],
            Some(_) if value == 0 && self.losing.is_none() => LOSING,
            Some(scale) => colour_of(scale, value.into()),
        };
        let from_top = (0..height).rev().flat_map(|y| (0..width).map(move |x| [x, y]));
        let cells = from_top.map(|cell| colour(self.value(cell))).collect();
        let (left, top) = chart.point(0.0, 1.0);
        chart.marks.push(Mark::Image(Image {
            at: (left, top),
            side,
            width: width as usize,
            cells,
        }));
        for &[x, y] in self.losing.iter().flatten() {
            let at = (left + (x as f64 + 0.5) * side, top + ((height - y) as f64 - 0.5) * side);
            chart.marks.push(Symbol::Dot(LOSING).at(at, (0.3 * side).clamp(1.0, 12.0)));
        }
        chart.finish()
    }

    fn layout(&self, title: Option<&str>, area: (f64, f64)) -> Layout {
        let name = excerpt_of(&self.game.label(), MOST_TITLE_CHARACTERS);
        let axis = |axis: usize| {
            let first = i128::from(self.cuboid.selection.axes[axis].start);
            let last = first + i128::from(self.size[axis] * self.step) - 1;
            Axis::linear(excerpt(&self.game.coordinates()[axis]), first..=last, 0.0)
        };
        let has_scale = self.largest >= PALETTE.len() as u64;
        let mut legend = match (has_scale, &self.losing) {
            (true, Some(_)) => vec![(Symbol::Dot(LOSING), "losing position".into())],
            (true, None) => vec![(Symbol::Square(LOSING), "losing position".into())],
            (false, _) => (0..=self.largest)
                .zip(PALETTE)
                .map(|(value, colour)| match value {
                    0 => (Symbol::Outline, "0, losing".into()),
                    _ => (Symbol::Square(colour), value.to_string()),
                })
                .collect(),
        };
        if self.step > 1 {
            let step = self.step;
            legend
                .push((Symbol::Outline, format!("a cell shows one of {step} by {step} positions")));
        }
        Layout {
            title: title.map_or_else(|| format!("Grundy values of {name}"), String::from),
            legend,
            x: axis(0),
            y: axis(1),
            colours: has_scale.then(|| Axis::linear("value", 0..=self.largest.into(), 0.0)),
            area: Some(area),
        }
    }
}

fn len(axis: &Range<u64>) -> u64 {
    axis.end - axis.start
}
