//! `grundy sweep`

use std::fs::File;
use std::io::{self, IsTerminal, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use csv::StringRecord;

use super::Answer;
use super::arguments::{Subject, parse_time};
use super::context::{Context, STDOUT};
use crate::error::{At, Error, Result, invalid};
use crate::number::parse_heap;
use crate::rules::Family;
use crate::sequence::Limits;
use crate::sweep::{self, RowFile, Settings, Shard, Shards, Summary, header, to_csv, to_json};
use crate::table::{Replacement, lock};

/// Find the period of every game of a family, as CSV
#[derive(clap::Args)]
#[command(
    override_usage = "grundy sweep [OPTIONS] FAMILY...\n       grundy sweep --merge FILE... [-o FILE]",
    after_help = "\
Examples:
  grundy sweep '0.???' -n 1e5 -o octal.csv     run it again to go on after a stop
  grundy sweep subsets:1..15 --size 4 --outcomes
  grundy sweep @games.txt -n 1e6 --tables tables
  grundy sweep '0.????' --shard 0/2 -o part0.csv
  grundy sweep --merge part0.csv part1.csv -o all.csv"
)]
pub struct Sweep {
    /// A game, a code with ? for any octal digit, subsets:SET, or @FILE with a game on each line
    #[arg(value_name = "FAMILY", required = true)]
    families: Vec<String>,
    /// Give a game up after this heap
    #[arg(short = 'n', long, value_name = "N", default_value = "10000", value_parser = parse_heap)]
    max_heap: u64,
    /// Give a game up after this long, like 30s or 5m
    #[arg(long, value_name = "T", value_parser = parse_time)]
    time: Option<Duration>,
    /// The periods of wins and losses, not of the values
    #[arg(long)]
    outcomes: bool,
    /// Only the subsets of K moves
    #[arg(long, value_name = "K", value_parser = parse_heap)]
    size: Option<u64>,
    /// Write the rows to this file, going on from those that it has
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also write each game's native table, to heap N, in this folder
    #[arg(long, value_name = "DIR")]
    tables: Option<PathBuf>,
    /// Do only every K-th game, from game I (counted from 0)
    #[arg(long, value_name = "I/K")]
    shard: Option<Shard>,
    /// Join the files of all the shards of one sweep
    #[arg(long, conflicts_with_all = ["max_heap", "time", "outcomes", "size", "tables", "shard"])]
    merge: bool,
}

/// Where rows go: a file takes CSV, and standard output takes JSON if asked, or CSV if there is no file.
struct Output<'a> {
    file: Option<(&'a File, &'a Path)>,
    json: bool,
}

impl Output<'_> {
    fn write_csv(&self, rows: &[StringRecord]) -> Result<()> {
        match self.file {
            Some((mut file, path)) => file.write_all(&to_csv(rows)).at(path),
            None if self.json => Ok(()),
            None => io::stdout().write_all(&to_csv(rows)).at(STDOUT),
        }
    }

    fn write(&self, rows: &[StringRecord]) -> Result<()> {
        let lines: String = rows.iter().filter(|_| self.json).map(|row| format!("{}\n", to_json(row))).collect();
        self.write_csv(rows).and_then(|()| io::stdout().write_all(lines.as_bytes()).at(STDOUT))
    }
}

impl Sweep {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let mut summary = Summary::default();
        let done = if self.merge { self.merge(context, &mut summary) } else { self.sweep(context, &mut summary) };
        match (&done, &self.output) {
            (Ok(()), _) if !context.quiet => super::note(&summary),
            (Err(Error::Interrupted), Some(path)) if !self.merge => super::note_interrupted(path),
            _ => {}
        }
        done.map(|()| Answer::Yes)
    }

    fn family(&self, text: &str) -> Result<Family> {
        Family::parse(text, self.size).or_else(|error| {
            match Path::new(text).is_file().then(|| Subject::of(text)).transpose()? {
                Some(Subject::Table(table)) => Family::parse(&table.game().to_string(), None),
                Some(_) => invalid!("{text} is a file; for the games that it lists, write @{text}"),
                None => Err(error),
            }
        })
    }

    fn sweep(&self, context: &Context, summary: &mut Summary) -> Result<()> {
        let families = self.families.iter().map(|text| self.family(text)).collect::<Result<Vec<_>>>()?;
        if self.size.is_some() && !families.iter().any(Family::is_subsets) {
            invalid!("--size goes with a family of subsets, such as subsets:1..15");
        }
        let limits = Limits { last_heap: Some(self.max_heap), time: self.time };
        let sweep =
            sweep::Sweep::new(families, limits, self.outcomes, self.tables.clone(), self.shard.unwrap_or(Shard::WHOLE));
        context.catch_signals();
        let path = self.output.as_deref();
        let resumed = path.map(|path| resume(path, &sweep.settings, summary)).transpose()?;
        self.tables.iter().try_for_each(|folder| std::fs::create_dir_all(folder).at(folder))?;
        let output = Output { file: resumed.as_ref().map(|(file, _)| file).zip(path), json: context.json };
        if !resumed.as_ref().is_some_and(|&(_, has_header)| has_header) {
            output.write_csv(&[header()])?;
        }

        // Rows on the terminal are their own sign of progress.
        let shows_rows = (path.is_none() || context.json) && io::stdout().is_terminal();
        let bar = (!shows_rows).then(|| context.bar(Some(sweep.settings.rows()), "games"));
        let report = bar.as_ref().map(|bar| bar.reporter());
        let swept = sweep.run(summary.games(), &context.config, &mut |rows| {
            output.write(rows)?;
            rows.iter().for_each(|row| summary.add(row));
            report.iter().for_each(|report| report(summary.games()));
            Ok(())
        });
        swept.and(
            output.file.filter(|(_, path)| path.is_file()).map_or(Ok(()), |(file, path)| file.sync_data().at(path)),
        )
    }

    fn merge(&self, context: &Context, summary: &mut Summary) -> Result<()> {
        let shards = Shards::check(&self.families.iter().map(PathBuf::from).collect::<Vec<_>>(), summary)?;
        let path = self.output.as_deref();
        // An earlier file stays locked until it is replaced, and must be of the same sweep.
        let _earlier = path
            .filter(|path| path.is_file())
            .map(|path| claim(path, &shards.merged, &mut Summary::default()))
            .transpose()?;
        let replacement = path.map(Replacement::new).transpose()?;
        let output = Output { file: replacement.as_ref().map(Replacement::file).zip(path), json: context.json };
        output.write_csv(&[header()])?;
        shards.merge(&mut |rows| output.write(rows))?;
        replacement.map_or(Ok(()), Replacement::publish)
    }
}

/// Locks the file, and reads the rows that it has of this sweep.
fn claim(path: &Path, settings: &Settings, summary: &mut Summary) -> Result<(File, RowFile)> {
    let file = lock(path, true, path)?.ok_or(io::ErrorKind::NotFound.into()).at(path)?;
    let rows = RowFile::scan(path, summary)?;
    if let Some(difference) = rows.settings.as_ref().and_then(|found| found.difference(settings)) {
        return Err(Error::Refused(format!(
            "{} is from another sweep: its {difference}; use its settings, or choose another file",
            path.display()
        )));
    }
    Ok((file, rows))
}

/// Leaves the file ready for the next row. Also returns whether it has its header.
fn resume(path: &Path, settings: &Settings, summary: &mut Summary) -> Result<(File, bool)> {
    if path.exists() && !path.is_file() {
        return Ok((File::create(path).at(path)?, false));
    }
    let (mut file, rows) = claim(path, settings, summary)?;
    file.set_len(rows.offset).and_then(|()| file.seek(io::SeekFrom::End(0))).at(path)?;
    Ok((file, rows.has_header()))
}
