//! `grundy bench`

mod arithmetic;
mod machine;
mod measure;
mod report;
mod saved;
mod suite;

use std::path::PathBuf;

use grundy::EngineChoice;
use grundy::frontend::{Guarded, parse_heap};

use super::Answer;
use super::arguments::open_game;
use super::context::Context;
use super::failure::Result;
use super::output::{file_of, print};
use machine::Load;
use measure::{Effort, Series};
use report::Report;
pub use saved::{compare_results, open_results};
use suite::{Workload, suite};

/// Long enough that starting threads and the clock's grain do not show.
const FULL: Effort = Effort { least_seconds: 0.3, repeats: 5 };
/// The whole suite then takes a second or two for each thread count.
const QUICK: Effort = Effort { least_seconds: 0.02, repeats: 3 };

/// Time a game, or a fixed suite of them, on this machine
#[derive(clap::Args)]
#[command(after_help = "\
Here --threads takes a list, and defaults to 1, 2, 4, ... up to all cores.

Examples:
  grundy bench --quick
  grundy bench 0.6 -n 1e6 --threads 1,2,4
  grundy bench -o laptop.json && grundy compare laptop.json server.json")]
pub struct Bench {
    /// The game to time, in place of the suite
    #[arg(value_name = "GAME", requires = "max_heap")]
    words: Vec<String>,
    /// Its last heap
    #[arg(short = 'n', long, value_name = "N", value_parser = parse_heap, requires = "words")]
    max_heap: Option<u64>,
    /// Fewer and shorter runs, of a few seconds in all
    #[arg(long)]
    quick: bool,
    /// Keep the result as JSON, for `plot` and `compare`
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace a checkpoint, a sweep's file, or the file that GAME names
    #[arg(long)]
    force: bool,
}

impl Bench {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let own = self
            .max_heap
            .map(|last| open_game(&self.words, context).map(|game| (game, last)))
            .transpose()?;
        let path = file_of(&self.output);
        path.into_iter().for_each(|path| context.will_write(path));
        let input = own.as_ref().and_then(|(game, _)| game.file());
        let file = path.map(|path| Guarded::new(path, input, self.force)).transpose()?;
        let workloads = own.map_or_else(suite, |(game, last)| vec![Workload::own(game, last + 1)]);

        let prints_json = context.json || self.output.is_some() && path.is_none();
        let say = |text: String| if prints_json { Ok(()) } else { print(text) };
        let effort = if self.quick { QUICK } else { FULL };
        let mut report = Report::new(context.options.engine.kernel(), Load::now());
        say(report.heading())?;
        for workload in &workloads {
            let time = |size, threads| workload.time(size, threads, &context.options);
            let mut series = Series::new(time, sizes(workload, context), effort);
            for threads in thread_counts(context) {
                let measured = series.measure(threads)?;
                say(report.add_run(workload, measured).line())?;
            }
            report.add_regime(workload, series.sizes());
        }
        let json = serde_json::to_string(&report).expect("a report has no map");
        file.into_iter().try_for_each(|file| file.save(format!("{json}\n").as_bytes()))?;
        print(if prints_json { json } else { report.summary() })?;
        Ok(Answer::Yes)
    }
}

fn sizes(workload: &Workload, context: &Context) -> std::ops::RangeInclusive<u64> {
    workload.sizes(context.options.engine == EngineChoice::Reference)
}

fn thread_counts(context: &Context) -> Vec<usize> {
    if !context.thread_counts.is_empty() {
        return context.thread_counts.clone();
    }
    let cores = context.options.threads.unwrap_or(1);
    (0..usize::BITS)
        .map(|power| 1 << power)
        .take_while(|&threads| threads < cores)
        .chain([cores])
        .collect()
}
