//! `grundy period`

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;

use super::Answer;
use super::arguments::{GameArgument, Subject, parse_time, read_sequence_file};
use super::context::{Context, short_name};
use crate::error::{Error, Result, invalid};
use crate::number::{MAX_HEAP, parse_heap};
use crate::period::{Period, observe};
use crate::rules::Game;
use crate::sequence::checkpoint::{Checkpoint, Task};
use crate::sequence::compare::exceptions;
use crate::sequence::{Limits, Sequence};
use crate::values::Values;

const USUAL_TIME: Duration = Duration::from_secs(10);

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
    /// The first heap of a file that lists values only
    #[arg(long, value_name = "K", default_value = "0", value_parser = parse_heap)]
    offset: u64,
}

#[derive(Default)]
struct Report {
    game: Option<Game>,
    found: Option<Period>,
    last_heap: u64,
    exceptions: Option<Vec<u64>>,
    interrupted: bool,
}

impl FindPeriod {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let report = match Subject::of(&self.game.text())? {
            Subject::OtherFile(path) => self.of_file(context, &path)?,
            Subject::Game(game) => {
                self.of_game(context, Sequence::for_period(&game, self.outcomes, &context.config))?
            }
            table => self.of_game(context, table.into_sequence(&context.config)?)?,
        };
        context.print(|| self.json(&report), || self.text(&report))?;
        if report.interrupted {
            Err(Error::Interrupted)
        } else {
            Ok(report.found.is_some_and(|found| found.proof().is_some()).into())
        }
    }

    fn of_game(&self, context: &Context, mut sequence: Sequence) -> Result<Report> {
        let last_heap = self.max_heap.or(sequence.stored().checked_sub(1).filter(|_| self.time.is_none()));
        let time = self.time.or((last_heap.is_none() && self.checkpoint.is_none()).then_some(USUAL_TIME));
        context.catch_signals();
        let task = if self.outcomes { Task::OutcomePeriod } else { Task::Period };
        let resume = |path: &PathBuf| Checkpoint::resume(path, task, &mut sequence, last_heap.unwrap_or(MAX_HEAP));
        let mut checkpoint = self.checkpoint.as_ref().map(resume).transpose()?.map(|(checkpoint, _)| checkpoint);
        let _bar = context.watch(&mut sequence, last_heap);

        let searched = sequence.search_until(Limits { last_heap, time }, &mut |sequence| match &mut checkpoint {
            Some(checkpoint) if checkpoint.is_due() => checkpoint.save(sequence, &[]),
            _ => Ok(()),
        });
        let found =
            searched.and_then(|()| if self.outcomes { sequence.conclude_outcomes() } else { sequence.conclude() });
        checkpoint.map_or(Ok(()), |mut checkpoint| checkpoint.save(&sequence, &[]))?;
        let report =
            Report { game: Some(sequence.game().clone()), last_heap: sequence.searched() - 1, ..Report::default() };
        match found {
            Err(Error::Interrupted) => Ok(Report { interrupted: true, ..report }),
            found => {
                let (found, list) =
                    (found?, |found| exceptions(&mut sequence, 0, found, self.outcomes, &context.config));
                Ok(Report { found, exceptions: found.filter(|_| self.exceptions).map(list).transpose()?, ..report })
            }
        }
    }

    fn of_file(&self, context: &Context, path: &Path) -> Result<Report> {
        if self.checkpoint.is_some() {
            invalid!("a sequence file needs no --checkpoint; leave it out");
        }
        let mut file = read_sequence_file(path, self.offset)?;
        let first = file.first_heap;
        let last_heap = self.max_heap.unwrap_or(MAX_HEAP).min(file.heaps().end - 1);
        if last_heap < first {
            invalid!("{} starts at heap {first}, past -n {last_heap}", path.display());
        }
        let values: Values = file
            .slice(first..last_heap + 1)
            .iter()
            .map(|value| if self.outcomes { value.min(1) } else { value })
            .collect();
        let found = observe(values.as_slice()).map(|found| Period { preperiod: first + found.preperiod, ..found });
        let list = |found| exceptions(&mut file, first, found, self.outcomes, &context.config);
        Ok(Report {
            found,
            last_heap,
            exceptions: found.filter(|_| self.exceptions).map(list).transpose()?,
            ..Report::default()
        })
    }

    fn json(&self, report: &Report) -> serde_json::Value {
        let found = report.found;
        let mut object = json!({
            "game": report.game.as_ref().map(Game::to_string),
            "status": Period::status(found),
            "preperiod": found.map(|found| found.preperiod),
            "period": found.map(|found| found.period),
            "saltus": found.map(|found| found.saltus),
            "proof": found.and_then(|found| found.proof()),
            "last_heap": report.last_heap,
        });
        if self.exceptions {
            object["exceptions"] = json!(report.exceptions);
        }
        object
    }

    fn text(&self, report: &Report) -> String {
        let Report { last_heap, .. } = *report;
        let name = report.game.as_ref().map_or_else(|| self.game.text(), short_name);
        let name = if self.outcomes { format!("{name}, outcomes") } else { name };
        let Some(found) = report.found else {
            let go_on = if self.checkpoint.is_some() { " The same command goes on from there." } else { "" };
            return match report.interrupted {
                true => format!("{name}: interrupted at heap {last_heap}, with no period proved.{go_on}"),
                false => format!("{name}: no period found up to heap {last_heap}."),
            };
        };
        let mut text = match found.proof() {
            Some(proof) => format!("{name}: {found}, proved ({proof}, from heaps 0 to {last_heap})."),
            None => format!(
                "{name}: NOT PROVED. Only observed up to heap {last_heap}: {found}.\nIt may break at any later heap."
            ),
        };
        if let Some(exceptions) = &report.exceptions {
            let list: Vec<_> = exceptions.iter().map(u64::to_string).collect();
            text += &format!("\nExceptions: {}", if list.is_empty() { "none".into() } else { list.join(", ") });
        }
        text
    }
}
