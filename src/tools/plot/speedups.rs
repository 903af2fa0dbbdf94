//! Speed-up against threads: a colour for each game, and a symbol for each result.

use std::collections::BTreeSet;

use super::axis::Axis;
use super::canvas::{Colour, Drawing, Mark};
use super::chart::{Chart, Layout, PALETTE, Symbol};
use crate::base::error::{Result, invalid};
use crate::base::show::excerpt;
use crate::tools::timings::{TimedRun, Timings};

const SYMBOLS: [fn(Colour) -> Symbol; 3] = [Symbol::Dot, Symbol::Triangle, Symbol::Square];
pub const MOST_RESULTS: usize = SYMBOLS.len();
const IDEAL: Colour = Colour(170, 170, 170);
const INK: Colour = Colour(0, 0, 0);

pub fn drawing(results: &[Timings], title: Option<&str>) -> Result<Drawing> {
    let runs = || results.iter().flat_map(|result| &result.runs);
    // Each result's own speed-ups are over its first thread count, which may not be the others'.
    let base_of = |result: &Timings, game: &str, threads| {
        result.runs_of(game).find(|run| run.threads == threads).map(|run| run.speedup)
    };
    let is_common = |&threads: &u16| {
        results.iter().all(|result| result.runs.iter().any(|run| run.threads == threads))
    };
    let Some(base) =
        runs().map(|run| run.threads).collect::<BTreeSet<_>>().into_iter().find(is_common)
    else {
        invalid!("the results have no thread count in common to measure speed-ups from")
    };
    let curve = |result: &Timings, game: &str| -> Vec<(f64, f64)> {
        let point =
            |run: &TimedRun| Some((run.threads.into(), run.speedup / base_of(result, game, base)?));
        result.runs_of(game).filter_map(point).collect()
    };
    let mut games = Vec::new();
    for run in runs() {
        games.extend((!games.contains(&&run.game)).then_some(&run.game));
    }
    // The first of the palette is white.
    let coloured = games.into_iter().zip(PALETTE[1..].iter().copied().cycle());
    let mut legend: Vec<_> =
        coloured.clone().map(|(game, colour)| (Symbol::Line(colour), excerpt(game))).collect();
    legend.push((Symbol::Line(IDEAL), "ideal".into()));
    let named = results.iter().zip(SYMBOLS).filter(|_| results.len() > 1);
    legend.extend(
        named.map(|(result, symbol)| (symbol(INK), excerpt(&result.path.to_string_lossy()))),
    );

    let threads = || runs().map(|run| i128::from(run.threads));
    let (fewest, most) = (threads().min().unwrap_or(1), threads().max().unwrap_or(1));
    let curves = coloured
        .clone()
        .flat_map(|(game, _)| results.iter().flat_map(move |result| curve(result, game)));
    let highest = curves.map(|(_, speedup)| speedup).fold(1.0, f64::max).ceil();
    let label = if base == 1 { "speed-up".into() } else { format!("speed-up over {base} threads") };
    let mut chart = Chart::new(Layout {
        title: title.unwrap_or("Speed-up against threads").into(),
        legend,
        x: Axis::linear("threads", fewest..=most, 0.0).without_ends(),
        y: Axis::linear(label, 0..=highest as i128, 0.0).without_ends(),
        colours: None,
        area: None,
    });
    let point = |threads: f64, speedup: f64| {
        chart
            .point(chart.layout.x.share_beside(0, threads), chart.layout.y.share_beside(0, speedup))
    };
    let ideal = highest.min(most as f64 / f64::from(base));
    let ends = [1.0, ideal].map(|speedup| point(f64::from(base) * speedup, speedup));
    let mut marks = vec![Mark::Line { ends, width: 2.0, colour: IDEAL }];
    for (result, symbol) in results.iter().zip(SYMBOLS) {
        for (game, colour) in coloured.clone() {
            let mut points: Vec<_> = curve(result, game)
                .into_iter()
                .map(|(threads, speedup)| point(threads, speedup))
                .collect();
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            marks.extend(points.windows(2).map(|pair| Mark::Line {
                ends: [pair[0], pair[1]],
                width: 2.0,
                colour,
            }));
            marks.extend(points.into_iter().map(|at| symbol(colour).at(at, 6.0)));
        }
    }
    chart.marks.extend(marks);
    Ok(chart.finish())
}
