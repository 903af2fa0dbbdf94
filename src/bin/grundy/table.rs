//! `grundy table`

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use grundy::{Error, Export, Source, Subject};

use super::Answer;
use super::arguments::{Condition, GameArgument, HeapRange, source_of};
use super::context::Context;
use super::failure::{Failure, Result, usage};
use super::output::{file_of, has_tuples, unit, warn, warn_of_extension};

/// Print or save the values of heaps
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  grundy table kayles -n 100 --format grid
  grundy table kayles -n 83 -o kayles.tex    the grid for LaTeX, with exceptions in bold
  grundy table 0.161 -n 1e7 -o t.grundy      a native table; run it again to resume or extend it
  grundy table t.grundy --from 5000 -n 5010  read it back
  grundy table 0.137 -n 10000 -o b002187.txt an OEIS b-file
  grundy table wythoff --along '3, n' -n 99  one row of a rule with coordinates")]
pub struct Table {
    #[command(flatten)]
    game: GameArgument,
    #[command(flatten)]
    heaps: HeapRange,
    #[command(flatten)]
    condition: Condition,
    /// The values of misère play, in which the last move loses
    #[arg(long)]
    misere: bool,
    /// Write to this file, or to standard output for -
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// [default: by the file's extension, else text]
    #[arg(long, value_name = "F", ignore_case = true)]
    format: Option<Format>,
    /// Values in each row of a grid [default: one period, if it is short]
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u64).range(1..=100_000))]
    columns: Option<u64>,
    /// Replace a file that would be spared: a checkpoint, a sweep, an input, or for a native table
    /// any other file
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Grundy,
    Text,
    Csv,
    Json,
    Npy,
    Grid,
    Outcomes,
    #[value(alias = "tex")]
    Latex,
}

impl From<Format> for grundy::Format {
    fn from(format: Format) -> Self {
        match format {
            Format::Grundy => Self::Grundy,
            Format::Text => Self::Text,
            Format::Csv => Self::Csv,
            Format::Json => Self::Json,
            Format::Npy => Self::Npy,
            Format::Grid => Self::Grid,
            Format::Outcomes => Self::Outcomes,
            Format::Latex => Self::Latex,
        }
    }
}

impl Table {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let subject = self.condition.on(self.heaps.narrow(self.game.open(context)?)?)?;
        let format = self.format(context)?;
        self.warn_of_surprises(format, &subject);
        let export = Export::new(format.into()).columns(self.columns).force(self.force);
        let (unit, mut source) = (unit(subject.game()), source_of(subject, self.misere)?);
        match file_of(&self.output) {
            Some(path) => self.save(context, &export, &mut *source, unit, path)?,
            None => context.watch_printing(unit, || {
                export.write(&mut *source, self.heaps.bounds(), io::stdout().lock())
            })?,
        }
        Ok(Answer::Yes)
    }

    fn save(
        &self,
        context: &Context,
        export: &Export,
        source: &mut dyn Source,
        unit: &'static str,
        path: &Path,
    ) -> Result<()> {
        let is_native = export.format == grundy::Format::Grundy;
        context.will_write(path);
        let saved = context.watch(unit, || export.save(source, self.heaps.bounds(), path));
        let saved = saved.map_err(|error| match error {
            Error::Refused(_) | Error::Damaged { .. } if is_native && !self.force => {
                Failure::hinted(
                    error,
                    "--force lets a table replace a file that holds something else",
                )
            }
            other => other.into(),
        })?;
        if context.json || !context.quiet && path.is_file() {
            let name = self.game.name(saved.game.as_ref());
            let path = path.display();
            let extent = self.heaps.in_words(saved.game.as_ref(), saved.from, saved.last_heap)
                + &self.condition.in_words();
            let play = if self.misere { ", in misère play" } else { "" };
            context.print(&saved, || format!("{path} holds {extent} of {name}{play}."))?;
        }
        Ok(())
    }

    fn warn_of_surprises(&self, format: Format, subject: &Subject) {
        if self.columns.is_some() && has_tuples(subject.game()) {
            warn("--columns has no effect on a rule with coordinates");
        } else if self.columns.is_some() && !matches!(format, Format::Grid | Format::Latex) {
            warn("--columns has no effect without --format grid or latex");
        }
        match (file_of(&self.output), format.to_possible_value()) {
            (Some(path), Some(format)) => warn_of_extension(path, format.get_name()),
            _ if self.force => warn("--force has no effect without a file to write"),
            _ => {}
        }
    }

    fn format(&self, context: &Context) -> Result<Format> {
        let file = file_of(&self.output);
        let extension = file.and_then(Path::extension).and_then(|extension| extension.to_str());
        let unnamed = if context.json && file.is_none() { Format::Json } else { Format::Text };
        let format =
            self.format.or_else(|| Format::from_str(extension?, true).ok()).unwrap_or(unnamed);
        match (format, file) {
            (Format::Grundy, None) => {
                usage!("a native table is a file; name it with -o FILE.grundy")
            }
            (Format::Grundy, _)
                if self.heaps.from.as_ref().is_some_and(|from| from.largest() > 0) =>
            {
                usage!("a native table always starts at heap 0; leave out --from")
            }
            (Format::Npy, None) if io::stdout().is_terminal() => {
                usage!("npy is a binary format; name a file with -o FILE.npy")
            }
            (_, None) if context.json && format != Format::Json => {
                usage!("without -o, --json means --format json; give one of the two")
            }
            _ => Ok(format),
        }
    }
}
