//! `grundy period`

use std::path::PathBuf;
use std::time::Duration;

use super::output::NOT_PROVED_AGAIN;
use grundy::frontend::parse_heap;
use grundy::reports::PeriodReport;
use grundy::{Error, Job, PeriodSearch, Status};

use super::Answer;
use super::arguments::{GameArgument, up_to};
use super::context::Context;
use super::failure::Result;
use super::limits::read_within;
use super::units::parse_time;

/// Find the least period and preperiod, and prove them
#[derive(clap::Args)]
#[command(after_help = "\
With neither -n nor --time it searches for 10 s, or without limit under --checkpoint.
The exit status is 0 only for a proof. GAME may also be a file of values, such as a b-file.

Examples:
  grundy period 0.354
  grundy period dawsons-chess --exceptions
  grundy period sub:2,5,7 --outcomes
  grundy period 0.106 --checkpoint 0.106.state --memory 1G")]
pub struct FindPeriod {
    #[command(flatten)]
    game: GameArgument,
    /// Give up after this heap
    #[arg(short = 'n', long, value_name = "N", value_parser = parse_heap)]
    max_heap: Option<u64>,
    /// Give up after this long, like 30s, 5m or 2h
    #[arg(long, value_name = "T", value_parser = parse_time)]
    time: Option<Duration>,
    /// The period of wins and losses, not of the values
    #[arg(long)]
    outcomes: bool,
    /// List the heaps before the preperiod that differ from the period
    #[arg(long)]
    exceptions: bool,
    /// Save the work to this file, and go on from it if it exists
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
}

impl FindPeriod {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let (subject, time_left) = read_within(self.time, || self.game.open(context));
        let mut subject = subject?;
        let job = Job::new().time(time_left).checkpoint(self.checkpoint.clone());
        let search =
            PeriodSearch::new().job(job).outcomes(self.outcomes).exceptions(self.exceptions);
        self.checkpoint.iter().for_each(|file| context.will_write(file));
        let report = context.watch("heaps", || search.run(&mut subject, up_to(self.max_heap)))?;
        context.print(&report, || self.text(&report))?;
        if report.interrupted {
            Err(Error::Interrupted.into())
        } else {
            Ok((report.status == Status::Proved).into())
        }
    }

    fn text(&self, report: &PeriodReport) -> String {
        let last_heap = report.last_heap;
        let name = self.game.name(report.game.as_ref());
        let name = if self.outcomes { format!("{name}, outcomes") } else { name };
        let Some(found) = report.found else {
            return match report.interrupted {
                true => format!("{name}: interrupted at heap {last_heap}, with no period proved."),
                false => format!("{name}: no period found up to heap {last_heap}."),
            };
        };
        let mut text = match (found.proof(), &report.period_from) {
            (Some(proof), Some(file)) => format!(
                "{name}: {found}, as {} states ({proof}).\n{NOT_PROVED_AGAIN}",
                file.display()
            ),
            // A closed form needs no values.
            (Some(proof), None) if last_heap == 0 => format!("{name}: {found}, proved ({proof})."),
            (Some(proof), None) => {
                format!("{name}: {found}, proved ({proof}, from heaps 0 to {last_heap}).")
            }
            (None, _) => format!(
                "{name}: NOT PROVED. Only observed up to heap {last_heap}: {found}.\nIt may break \
                 at any later heap."
            ),
        };
        if let Some(exceptions) = &report.exceptions {
            let list: Vec<_> = exceptions.iter().map(u64::to_string).collect();
            text += &format!(
                "\nExceptions: {}",
                if list.is_empty() { "none".into() } else { list.join(", ") }
            );
        }
        text
    }
}
