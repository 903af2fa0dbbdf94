//! `grundy plot`

use std::ops::Bound;
use std::path::{Path, PathBuf};

use super::Answer;
use super::arguments::{GameArgument, HeapRange};
use super::bench::open_results;
use super::context::Context;
use super::failure::Result;
use super::output::{short, unit, warn};

/// Draw values against heaps, a sweep's periods or a benchmark's speed-ups, as PNG or SVG
#[derive(clap::Args)]
#[command(after_help = "\
GAME may also be a sweep's CSV. Its periods are drawn against its preperiods, or over the one or
two names that --for gave it. Or it is up to three results of `grundy bench -o`.

Examples:
  grundy plot kayles -n 200 -o kayles.svg
  grundy plot officers -n 30000 --title '' -o officers.png
  grundy plot octal.csv -o periods.png
  grundy plot sets.csv --x a --y b --color preperiod -o map.svg
  grundy plot laptop.json server.json -o speed.svg")]
pub struct Plot {
    #[command(flatten)]
    game: GameArgument,
    #[command(flatten)]
    heaps: HeapRange,
    /// The picture, FILE.png or FILE.svg, or - for SVG on standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The title, or '' for none
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// The column of a sweep to draw from left to right
    #[arg(long, value_name = "COLUMN")]
    x: Option<String>,
    /// The column of a sweep to draw upwards
    #[arg(long, value_name = "COLUMN")]
    y: Option<String>,
    /// The column of a sweep to show as a colour
    #[arg(long, alias = "colour", value_name = "COLUMN")]
    color: Option<String>,
    /// Replace a checkpoint, a sweep's file, or the file that GAME names
    #[arg(long)]
    force: bool,
}

impl Plot {
    pub fn run(self, context: &Context) -> Result<Answer> {
        if self.is_stdout() && context.json {
            warn("--json has no effect when the picture goes to standard output");
        }
        let plot = grundy::Plot::new()
            .title(self.title.clone())
            .x(self.x.clone())
            .y(self.y.clone())
            .color(self.color.clone())
            .force(self.force);
        let text = self.game.text();
        let is_sweep =
            grundy::Plot::is_sweep(text.as_ref()) && text.parse::<grundy::Game>().is_err();
        if let Some(results) = open_results(self.game.words(), context)? {
            self.will_write(context);
            plot.speedups(&results, &self.output, &context.options)?;
            let shown = serde_json::json!({"path": self.output.to_string_lossy()});
            self.report(context, &shown, "speed-up against threads".into())
        } else if is_sweep {
            self.draw_sweep(context, &plot, text.as_ref())
        } else {
            self.draw_values(context, &plot)
        }?;
        Ok(Answer::Yes)
    }

    fn is_stdout(&self) -> bool {
        self.output.as_os_str() == "-"
    }

    fn draw_values(&self, context: &Context, plot: &grundy::Plot) -> Result<()> {
        let mut subject = self.heaps.narrow(self.game.open(context)?)?;
        if self.x.is_some() || self.y.is_some() || self.color.is_some() {
            warn("--x, --y and --color have no effect: they are for a sweep's file");
        }
        self.will_write(context);
        let shown = context.watch(unit(subject.game()), || {
            plot.values(&mut subject, self.heaps.bounds(), &self.output)
        })?;
        let name = self.game.name(shown.game.as_ref());
        self.report(
            context,
            &shown,
            format!(
                "{} of {name}",
                self.heaps.in_words(shown.game.as_ref(), shown.from, shown.last_heap)
            ),
        )
    }

    fn draw_sweep(&self, context: &Context, plot: &grundy::Plot, file: &Path) -> Result<()> {
        if self.heaps.bounds() != (Bound::Unbounded, Bound::Unbounded) || self.game.has_reading() {
            warn("-n, --from, --offset and --column have no effect on a sweep's file");
        }
        self.will_write(context);
        let shown = plot.sweep(file, &self.output, &context.options)?;
        let [x, y] = [&shown.x, &shown.y].map(short);
        let columns = match &shown.color {
            Some(color) => format!("{} over {x} and {y}", short(color)),
            None => format!("{y} against {x}"),
        };
        self.report(
            context,
            &shown,
            format!("{columns}, for {} of {} games", shown.shown, shown.rows),
        )
    }

    /// Only a file has anything to clear away.
    fn will_write(&self, context: &Context) {
        if !self.is_stdout() {
            context.will_write(&self.output);
        }
    }

    fn report(
        &self,
        context: &Context,
        result: &impl serde::Serialize,
        content: String,
    ) -> Result<()> {
        if self.is_stdout() || context.quiet && !context.json {
            return Ok(());
        }
        context.print(result, || format!("{} shows {content}.", self.output.display()))
    }
}
