//! Drawing a sweep's results: one column against another, or a map of a third over two.

use std::collections::BTreeMap;

use super::axis::Axis;
use super::canvas::{Colour, Drawing, Mark};
use super::chart::{Chart, Layout, Symbol, colour_of};
use crate::base::budget::Budget;
use crate::base::error::{Result, invalid};
use crate::base::show::excerpt;
use crate::generator::period::Status;
use crate::tools::sweep::Results;

const PROVED: Symbol = Symbol::Dot(Colour(8, 48, 107));
const OBSERVED: Symbol = Symbol::Triangle(Colour(217, 72, 1));
const OPEN: Symbol = Symbol::Square(Colour(120, 120, 120));
const NO_NUMBER: Colour = Colour(200, 200, 200);
/// A result whose largest number is this many times its median gets a logarithmic axis.
const LEAST_LOGARITHMIC_SPREAD: i128 = 20;
/// A map's cell is at least twice this wide and high.
const LEAST_CELL_RADIUS: f64 = 1.5;
const BYTES_PER_GAME: u64 = 2 * size_of::<Entry>() as u64;

/// The names of the columns to draw.
pub struct Columns {
    pub x: String,
    pub y: String,
    pub colour: Option<String>,
}

impl Columns {
    /// Fills in those that the user has not named.
    pub fn choose(
        results: &Results,
        x: Option<&str>,
        y: Option<&str>,
        colour: Option<&str>,
    ) -> Self {
        let (usual_x, usual_y) = match results.variables() {
            [first, second] if x.is_none() && y.is_none() => (first.as_str(), second.as_str()),
            [only] => (only.as_str(), "period"),
            _ => ("preperiod", "period"),
        };
        let [x, y] = [x.unwrap_or(usual_x), y.unwrap_or(usual_y)];
        let is_map = results.is_variable(x) && results.is_variable(y);
        Self {
            x: x.into(),
            y: y.into(),
            colour: colour.or(is_map.then_some("period")).map(String::from),
        }
    }
}

/// One game.
struct Entry {
    x: i128,
    y: i128,
    colour: Option<i128>,
    status: Status,
}

pub struct Scatter {
    entries: Vec<Entry>,
    /// Of all the rows, also those that lack a number.
    pub games: u64,
    x: Axis,
    y: Axis,
    colours: Option<Axis>,
}

impl Scatter {
    pub fn read(mut results: Results, columns: &Columns, budget: &Budget) -> Result<Self> {
        let names = [&columns.x, &columns.y, columns.colour.as_ref().unwrap_or(&columns.x)];
        let mut entries = Vec::new();
        let mut games = 0;
        results.each(names.map(String::as_str), |status, [x, y, colour]| {
            games += 1;
            entries.extend(x.zip(y).map(|(x, y)| Entry { x, y, colour, status }));
            budget.check_stop()?;
            budget.check_scratch(BYTES_PER_GAME * entries.len() as u64, "the games to draw")
        })?;
        let axis = |name: &str, margin, number: fn(&Entry) -> Option<i128>| {
            axis_for(
                name,
                entries.iter().filter_map(number).collect(),
                margin,
                !results.is_variable(name),
            )
        };
        let Some((x, y)) =
            axis(&columns.x, 0.02, |entry| Some(entry.x))
                .zip(axis(&columns.y, 0.02, |entry| Some(entry.y)))
        else {
            invalid!(
                "no game has a number under both {} and {}",
                excerpt(&columns.x),
                excerpt(&columns.y)
            )
        };
        let colours = columns.colour.as_ref().map(|name| {
            axis(name, 0.0, |entry| entry.colour)
                .unwrap_or_else(|| Axis::linear(excerpt(name), 0..=0, 0.0))
        });
        Ok(Self { entries, games, x, y, colours })
    }

    /// The number of games that have a place in the picture.
    pub fn shown(&self) -> u64 {
        self.entries.len() as u64
    }

    pub fn drawing(self, columns: &Columns, title: Option<&str>) -> Drawing {
        let title = title.map_or_else(|| self.usual_title(columns), String::from);
        let legend =
            if self.colours.is_some() { self.legend_of_map() } else { self.legend_of_points() };
        let mut chart = Chart::new(Layout {
            title,
            legend,
            x: self.x,
            y: self.y,
            colours: self.colours,
            area: None,
        });
        let marks = match &chart.layout.colours {
            Some(scale) => cells(&chart, scale, &self.entries),
            None => points(&chart, &self.entries),
        };
        chart.marks.extend(marks);
        chart.finish()
    }

    fn usual_title(&self, columns: &Columns) -> String {
        let [x, y] = [&columns.x, &columns.y].map(|name| excerpt(name));
        let of_all =
            if self.shown() < self.games { format!(" of {}", self.games) } else { String::new() };
        let games =
            format!("{}{of_all} {}", self.shown(), if self.games == 1 { "game" } else { "games" });
        match columns.colour.as_deref().map(excerpt) {
            Some(colour) if self.has_shared_places() => {
                format!("The largest {colour} for each {x} and {y}, {games}")
            }
            Some(colour) => format!("The {colour} for each {x} and {y}, {games}"),
            None => format!("The {y} against {x}, {games}"),
        }
    }

    fn has_shared_places(&self) -> bool {
        let mut places: Vec<_> = self.entries.iter().map(|entry| (entry.x, entry.y)).collect();
        places.sort_unstable();
        places.windows(2).any(|pair| pair[0] == pair[1])
    }

    fn count(&self, test: impl Fn(&Entry) -> bool) -> Option<usize> {
        Some(self.entries.iter().filter(|entry| test(entry)).count()).filter(|&count| count > 0)
    }

    fn legend_of_points(&self) -> Vec<(Symbol, String)> {
        let kinds = [
            (Status::Proved, "proved"),
            (Status::Observed, "only observed"),
            (Status::None, "no period found"),
        ];
        let entry = |(status, word)| {
            self.count(|entry| entry.status == status)
                .map(|count| (symbol(status), format!("{word}: {count}")))
        };
        kinds.into_iter().filter_map(entry).collect()
    }

    fn legend_of_map(&self) -> Vec<(Symbol, String)> {
        let observed = self.count(|entry| entry.status == Status::Observed);
        let blank = self.count(|entry| entry.colour.is_none());
        let observed = observed.map(|count| (OBSERVED, format!("period only observed: {count}")));
        observed
            .into_iter()
            .chain(blank.map(|count| (Symbol::Square(NO_NUMBER), format!("none: {count}"))))
            .collect()
    }
}

/// `None` if there are no `numbers`.
fn axis_for(
    name: &str,
    mut numbers: Vec<i128>,
    margin: f64,
    may_be_logarithmic: bool,
) -> Option<Axis> {
    let range = *numbers.iter().min()?..=*numbers.iter().max()?;
    let middle = numbers.len() / 2;
    let median = *numbers.select_nth_unstable(middle).1;
    let is_spread =
        *range.start() >= 0 && *range.end() >= (LEAST_LOGARITHMIC_SPREAD * median).max(100);
    let label = excerpt(name);
    Some(match may_be_logarithmic && is_spread {
        true => Axis::logarithmic(&label, range, margin),
        false => Axis::linear(label, range, margin),
    })
}

fn symbol(status: Status) -> Symbol {
    match status {
        Status::Proved => PROVED,
        Status::Observed => OBSERVED,
        Status::None => OPEN,
    }
}

/// Where a game is, to the nearest unit of the page. One mark stands for all the games there.
fn place(chart: &Chart, entry: &Entry) -> (i32, i32) {
    let (x, y) = chart.point_of(entry.x, entry.y);
    (x.round() as i32, y.round() as i32)
}

fn points(chart: &Chart, entries: &[Entry]) -> Vec<Mark> {
    let mut distinct = BTreeMap::new();
    for entry in entries {
        distinct.insert((entry.status as u8, place(chart, entry)), entry);
    }
    let radius = if distinct.len() <= 200 { 5.0 } else { 3.0 };
    distinct
        .values()
        .map(|entry| symbol(entry.status).at(chart.point_of(entry.x, entry.y), radius))
        .collect()
}

/// Of the games in one place, the one with the largest number shows. One with none hides them all.
fn cells(chart: &Chart, scale: &Axis, entries: &[Entry]) -> Vec<Mark> {
    let rank = |entry: &Entry| entry.colour.unwrap_or(i128::MAX);
    let mut largest = BTreeMap::new();
    for entry in entries {
        let kept: &mut &Entry = largest.entry(place(chart, entry)).or_insert(entry);
        *kept = std::cmp::max_by_key(*kept, entry, |entry| rank(entry));
    }
    let mut shown: Vec<&Entry> = largest.into_values().collect();
    shown.sort_by_key(|entry| rank(entry));
    shown.into_iter().flat_map(|entry| cell(chart, scale, entry)).collect()
}

fn cell(chart: &Chart, scale: &Axis, entry: &Entry) -> impl Iterator<Item = Mark> + use<> {
    let Layout { x: x_axis, y: y_axis, .. } = &chart.layout;
    let (x, y) = chart.point_of(entry.x, entry.y);
    let corner = chart.point(x_axis.share_beside(entry.x, 0.5), y_axis.share_beside(entry.y, -0.5));
    let radius = |axis: &Axis, to_edge: f64| {
        if axis.is_logarithmic() { 4.0 } else { to_edge.max(LEAST_CELL_RADIUS) }
    };
    let across = radius(x_axis, corner.0 - x);
    let down = radius(y_axis, corner.1 - y);
    let colour = entry.colour.map_or(NO_NUMBER, |number| colour_of(scale, number));
    let fill = Mark::Box { corners: [(x - across, y - down), (x + across, y + down)], colour };
    let doubt = (entry.status == Status::Observed)
        .then(|| OBSERVED.at((x, y), (across.min(down) * 0.6).min(6.0)));
    [fill].into_iter().chain(doubt)
}
