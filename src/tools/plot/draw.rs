//! Drawing values against heaps.

use std::collections::BTreeMap;
use std::ops::Range;

use super::axis::Axis;
use super::canvas::{Colour, Drawing, Mark, Point};
use super::chart::{Chart, Layout, Symbol, blend};
use super::picture::{Cell, Picture};

/// Larger values share a row, so that each is two units high at least.
const MOST_ROWS: u64 = 270;
/// With fewer values than this, a gap between the rows keeps them apart.
const MOST_SPACED_ROWS: u64 = 60;
const SHADES: u8 = 8;
const DARKEST: Colour = Colour(8, 48, 107);
const LIGHTEST: Colour = Colour(150, 192, 226);
const COMMON: Symbol = Symbol::Dot(DARKEST);
const RARE: Symbol = Symbol::Triangle(Colour(217, 72, 1));
const PERIOD: Colour = Colour(0, 130, 90);

pub fn drawing(picture: &Picture, title: Option<&str>) -> Drawing {
    let heaps = &picture.heaps;
    let of_game =
        picture.game.as_ref().map_or_else(String::new, |game| format!(" of {}", game.excerpt()));
    let usual_title =
        || format!("Grundy values{of_game}, heaps {} to {}", heaps.start, heaps.end - 1);
    let values = picture.values();
    let mut chart = Chart::new(Layout {
        title: title.map_or_else(usual_title, String::from),
        legend: picture.legend(),
        x: Axis::linear("heap n", heaps.start.into()..=i128::from(heaps.end - 1), 0.008),
        y: Axis::linear("value G(n)", values.start.into()..=values.end.into(), 0.015),
        colours: None,
        area: None,
    });
    if !picture.shows_each_heap() {
        picture.shade(&mut chart, values);
    }
    picture.mark_period(&mut chart);
    picture.mark_heaps(&mut chart);
    chart.finish()
}

fn shade_of(level: u8) -> Colour {
    blend(&[LIGHTEST, DARKEST], f64::from(level) / f64::from(SHADES - 1))
}

impl Picture {
    fn cells(&self) -> impl Iterator<Item = (usize, &Cell)> {
        self.columns
            .iter()
            .enumerate()
            .flat_map(|(column, cells)| cells.iter().map(move |cell| (column, cell)))
    }

    /// The least and the largest value on the axis. It starts at 0 unless all the values are far
    /// from there.
    fn values(&self) -> Range<u64> {
        let largest = self.cells().map(|(_, cell)| cell.value).max().unwrap_or(0);
        let least = self.cells().map(|(_, cell)| cell.value).min().unwrap_or(0);
        (if least > MOST_ROWS && least > largest / 2 { least } else { 0 })..largest
    }

    fn is_rare(&self, cell: &Cell) -> bool {
        self.rare.is_some_and(|(mask, _)| {
            (0..2)
                .any(|parity| cell.counts[parity] > 0 && !mask.is_common(parity as u64, cell.value))
        })
    }

    fn legend(&self) -> Vec<(Symbol, String)> {
        let values = match self.shows_each_heap() {
            true => self.rare.map(|_| (COMMON, "common".into())),
            false => Some((Symbol::Square(shade_of(SHADES / 2)), "darker: more heaps".into())),
        };
        let rare = self.rare.map(|(mask, count)| {
            let parity = if mask.parity.is_some() { ", parity" } else { "" };
            (RARE, format!("rare: {count} heaps (mask {:#x}{parity})", mask.bits))
        });
        let period = self.period.map(|found| (Symbol::Line(PERIOD), format!("{found}, proved")));
        [values, rare, period].into_iter().flatten().collect()
    }

    /// The point at a place among the columns, and at a `fraction` above a `value`.
    fn point(&self, chart: &Chart, column: f64, value: u64, fraction: f64) -> Point {
        let heaps_a_column = (self.heaps.end - self.heaps.start) as f64 / self.columns.len() as f64;
        let x = chart.layout.x.share_beside(self.heaps.start.into(), column * heaps_a_column - 0.5);
        chart.point(x, chart.layout.y.share_beside(value.into(), fraction))
    }

    /// A symbol for each heap, or else for the rare ones.
    fn mark_heaps(&self, chart: &mut Chart) {
        let radius = match self.heaps.end - self.heaps.start {
            ..=60 => 6.0,
            61..=200 => 4.0,
            201..=600 => 3.0,
            _ => 2.0,
        };
        for (column, cell) in self.cells() {
            let at = self.point(chart, column as f64 + 0.5, cell.value, 0.0);
            if self.is_rare(cell) {
                chart.marks.push(RARE.at(at, f64::max(radius, 3.0)));
            } else if self.shows_each_heap() {
                chart.marks.push(COMMON.at(at, radius));
            }
        }
    }

    fn shade(&self, chart: &mut Chart, values: Range<u64>) {
        let values_a_row = (values.end - values.start) / MOST_ROWS + 1;
        let gap = if values.end - values.start < MOST_SPACED_ROWS { 0.2 } else { 0.0 };
        for (least, columns, level) in self.shaded_runs(values.start, values_a_row) {
            let top_left =
                self.point(chart, columns.start as f64, least, values_a_row as f64 - 0.5 - gap);
            let bottom_right = self.point(chart, columns.end as f64, least, gap - 0.5);
            chart
                .marks
                .push(Mark::Box { corners: [top_left, bottom_right], colour: shade_of(level) });
        }
    }

    /// Runs of columns with the same shade, as the least value of their row, the columns and the
    /// shade.
    fn shaded_runs(&self, least: u64, values_a_row: u64) -> Vec<(u64, Range<usize>, u8)> {
        let mut counts = BTreeMap::<(u64, usize), u64>::new();
        for (column, cell) in self.cells() {
            let row = cell.value - (cell.value - least) % values_a_row;
            *counts.entry((row, column)).or_default() += cell.counts[0] + cell.counts[1];
        }
        let most = counts.values().max().map_or(1.0, |&most| most as f64);
        let mut runs: Vec<(u64, Range<usize>, u8)> = Vec::new();
        for ((row, column), count) in counts {
            let level = ((count as f64 / most).sqrt() * f64::from(SHADES - 1)).round() as u8;
            match runs.last_mut() {
                Some((run_row, columns, run_level))
                    if (*run_row, columns.end, *run_level) == (row, column, level) =>
                {
                    columns.end += 1
                }
                _ => runs.push((row, column..column + 1, level)),
            }
        }
        runs
    }

    /// The line stands just before the first heap of the periodic part.
    fn mark_period(&self, chart: &mut Chart) {
        if let Some(found) = self.period.filter(|found| self.heaps.contains(&found.preperiod)) {
            let x = chart.layout.x.share_beside(found.preperiod.into(), -0.5);
            let ends = [chart.point(x, 0.0), chart.point(x, 1.0)];
            chart.marks.push(Mark::Line { ends, width: 2.0, colour: PERIOD });
        }
    }
}
