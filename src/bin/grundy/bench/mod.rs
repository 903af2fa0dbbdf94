//! `grundy bench`

mod arithmetic;
mod measure;
mod report;
mod suite;

use grundy::EngineChoice;

use super::Answer;
use super::context::Context;
use super::failure::Result;
use super::output::print;
use measure::{Effort, Series};
use report::Report;
use suite::{SUITE, Workload};

/// Long enough that starting threads and the clock's grain do not show.
const FULL: Effort = Effort { least_seconds: 0.3, repeats: 5 };
/// The whole suite then takes a second or two for each thread count.
const QUICK: Effort = Effort { least_seconds: 0.02, repeats: 3 };

/// Time a fixed suite of games on this machine
#[derive(clap::Args)]
#[command(after_help = "\
Here --threads takes a list, and defaults to 1, 2, 4, ... up to all cores.

Examples:
  grundy bench --quick
  grundy bench --threads 1,2,4 --json")]
pub struct Bench {
    /// A shorter run, of a few seconds
    #[arg(long)]
    quick: bool,
}

impl Bench {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let say = |text: String| if context.json { Ok(()) } else { print(text) };
        let effort = if self.quick { QUICK } else { FULL };
        let mut report = Report::new(context.options.engine.kernel());
        say(report.heading())?;
        for workload in &SUITE {
            let time = |size, threads| workload.time(size, threads, &context.options);
            let mut series = Series::new(time, sizes(workload, context), effort);
            for threads in thread_counts(context) {
                let measured = series.measure(threads)?;
                say(report.add_run(workload, measured).line())?;
            }
            report.add_regime(workload, series.checksums());
        }
        context.print(&report, || report.summary())?;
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
