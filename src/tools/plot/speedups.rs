//! Speed-up against threads: a colour for each game, and a symbol for each result.

use super::axis::Axis;
use super::canvas::{Colour, Drawing, Mark};
use super::chart::{Chart, Layout, PALETTE, Symbol};
use crate::base::show::excerpt;
use crate::tools::timings::Timings;

const SYMBOLS: [fn(Colour) -> Symbol; 3] = [Symbol::Dot, Symbol::Triangle, Symbol::Square];
pub const MOST_RESULTS: usize = SYMBOLS.len();
const IDEAL: Colour = Colour(170, 170, 170);
const INK: Colour = Colour(0, 0, 0);

pub fn drawing(results: &[Timings], title: Option<&str>) -> Drawing {
    let runs = || results.iter().flat_map(|result| &result.runs);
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
    let highest = runs().map(|run| run.speedup).fold(1.0, f64::max).ceil();
    let mut chart = Chart::new(Layout {
        title: title.unwrap_or("Speed-up against threads").into(),
        legend,
        x: Axis::linear("threads", fewest..=most, 0.0).without_ends(),
        y: Axis::linear("speed-up", 0..=highest as i128, 0.0).without_ends(),
        colours: None,
        area: None,
    });
    let point = |threads: f64, speedup: f64| {
        chart
            .point(chart.layout.x.share_beside(0, threads), chart.layout.y.share_beside(0, speedup))
    };
    let ideal = highest.min(most as f64 / fewest as f64);
    let ends = [1.0, ideal].map(|speedup| point(fewest as f64 * speedup, speedup));
    let mut marks = vec![Mark::Line { ends, width: 2.0, colour: IDEAL }];
    for (result, symbol) in results.iter().zip(SYMBOLS) {
        for (game, colour) in coloured.clone() {
            let mut points: Vec<_> =
                result.runs_of(game).map(|run| point(run.threads.into(), run.speedup)).collect();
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
    chart.finish()
}
