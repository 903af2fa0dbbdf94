//! `grundy table`

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::ValueEnum;
use serde_json::json;

use super::Answer;
use super::arguments::{GameArgument, HeapRange};
use super::context::{Context, STDOUT, print, short_name};
use crate::error::{At, Error, Result, invalid};
use crate::sequence::{Limits, Sequence, Source};
use crate::table::export::{Exporter, Layout, decimal_len};
use crate::table::{Replacement, check_space, is_table};
use crate::values::width_of;

/// Print or save the values of heaps
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  grundy table kayles -n 100 --format grid
  grundy table 0.161 -n 1e7 -o t.grundy      a native table; run it again to resume or extend it
  grundy table t.grundy --from 5000 -n 5010  read it back
  grundy table 0.137 -n 10000 -o b002187.txt an OEIS b-file")]
pub struct Table {
    #[command(flatten)]
    game: GameArgument,
    #[command(flatten)]
    heaps: HeapRange,
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// [default: by the file's extension, else text]
    #[arg(long, value_name = "F", ignore_case = true)]
    format: Option<Format>,
    /// Values in each row of a grid [default: one period, if it is short]
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u64).range(1..=100_000))]
    columns: Option<u64>,
    /// Let a native table replace another game's table, or any other file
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
}

impl Table {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let mut sequence = self.game.sequence(&context.config)?;
        let last = self.heaps.last(&sequence)?;
        let format = self.format(context)?;
        let Some(path) = &self.output else {
            let _bar = (!io::stdout().is_terminal()).then(|| context.watch(&mut sequence, Some(last)));
            return self
                .export(&mut sequence, format, last, io::stdout().lock(), STDOUT.as_ref())
                .map(|()| Answer::Yes);
        };

        let mut bar = Some(context.watch(&mut sequence, Some(last)));
        let mut summary =
            json!({"game": sequence.game().to_string(), "last_heap": last, "path": path.to_string_lossy()});
        if format == Format::Grundy {
            context.catch_signals();
            let writer = sequence.store(path, last, self.force).inspect_err(|error| {
                if matches!(error, Error::Interrupted) {
                    drop(bar.take());
                    super::note_interrupted(path);
                }
            })?;
            summary["last_heap"] = json!(writer.missing().end - 1);
            summary["width"] = json!(writer.width());
            summary["offset"] = json!(writer.values_offset());
        } else if path.exists() && !path.is_file() && !path.is_dir() {
            // A device or a pipe is written as it is.
            self.export(&mut sequence, format, last, File::create(path).at(path)?, path)?;
        } else {
            context.catch_signals();
            refuse_table(path)?;
            let replacement = Replacement::new(path)?;
            check_space(path, last - self.heaps.from)?;
            self.export(&mut sequence, format, last, replacement.file(), path)?;
            refuse_table(path)?;
            replacement.publish()?;
        }
        drop(bar);
        if context.json {
            print(summary)?;
        } else if !context.quiet && path.is_file() {
            let (name, last) = (short_name(sequence.game()), &summary["last_heap"]);
            print(format_args!("{} holds heaps {} to {last} of {name}.", path.display(), self.heaps.from))?;
        }
        Ok(Answer::Yes)
    }

    fn format(&self, context: &Context) -> Result<Format> {
        let extension = self.output.as_deref().and_then(Path::extension).and_then(|extension| extension.to_str());
        let unnamed = if context.json && self.output.is_none() { Format::Json } else { Format::Text };
        let format = self.format.or_else(|| Format::from_str(extension?, true).ok()).unwrap_or(unnamed);
        match (format, &self.output) {
            (Format::Grundy, None) => invalid!("a native table is a file; name it with -o FILE.grundy"),
            (Format::Grundy, _) if self.heaps.from > 0 => {
                invalid!("a native table always starts at heap 0; leave out --from")
            }
            (Format::Npy, None) if io::stdout().is_terminal() => {
                invalid!("npy is a binary format; name a file with -o FILE.npy")
            }
            (_, None) if context.json && format != Format::Json => {
                invalid!("without -o, --json means --format json; give one of the two")
            }
            _ if self.columns.is_some() && format != Format::Grid => invalid!("--columns goes with --format grid"),
            _ => Ok(format),
        }
    }

    fn export(&self, sequence: &mut Sequence, format: Format, last: u64, out: impl Write, name: &Path) -> Result<()> {
        let mut largest = || crate::stats::of_heaps(sequence, self.heaps.from..last + 1, 0).map(|tally| tally.max().0);
        let layout = match format {
            Format::Text | Format::Grundy => Layout::Text,
            Format::Csv => Layout::Csv,
            Format::Json => Layout::Json,
            Format::Outcomes => Layout::Outcomes,
            Format::Npy => Layout::Npy { width: width_of(largest()?) },
            Format::Grid => {
                let largest = largest()?;
                let columns = self.columns.map_or_else(|| usual_columns(sequence), Ok)?;
                Layout::Grid { columns, digits: decimal_len(largest.max(columns - 1)) }
            }
        };
        let mut exporter =
            Exporter::new(BufWriter::new(out), layout, sequence.game(), self.heaps.from, last).at(name)?;
        sequence.each(self.heaps.from..last + 1, &mut |_, values| exporter.write(values).at(name))?;
        exporter.finish().at(name)
    }
}

/// One period, if a quick look finds one that fits a screen.
fn usual_columns(sequence: &mut Sequence) -> Result<u64> {
    sequence.search_until(Limits { last_heap: Some(2000), time: Some(Duration::from_secs(1)) }, &mut |_| Ok(()))?;
    Ok(sequence.proved().map(|found| found.period).filter(|period| (2..=40).contains(period)).unwrap_or(20))
}

pub fn refuse_table(path: &Path) -> Result<()> {
    match is_table(path) {
        true => Err(Error::Refused(format!(
            "{} is a native table, which no other format replaces; choose another file",
            path.display()
        ))),
        false => Ok(()),
    }
}
