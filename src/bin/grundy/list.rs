//! `grundy list`

use std::io;
use std::path::{Path, PathBuf};

use grundy::frontend::{parse_count, parse_heap};
use grundy::{Game, Listing, Reading, Select, Setting, Source, Subject};

use super::Answer;
use super::arguments::{Condition, HeapRange, SliceOptions, source_of};
use super::context::Context;
use super::failure::Result;
use super::output::{file_of, unit, warn, warn_of_extension};

/// List the heaps of one value, the rare heaps or the records, as an OEIS b-file
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("select").required(true),
    after_help = "\
Examples:
  grundy list sub:squares --value 0 --first 10000 -o b030193.txt    the losing heaps
  grundy list officers -n 1e5 --rare
  grundy list 0.007 -n 1e5 --records --json"
)]
pub struct List {
    /// A notation (0.137, sub:1,3,4), a name (kayles), a rule, a .grundy file or a file of values
    #[arg(value_name = "GAME", required = true)]
    words: Vec<String>,
    /// The heaps that have this value; those of value 0 are the losing heaps
    #[arg(long, group = "select", value_name = "V", value_parser = parse_count)]
    value: Option<u64>,
    /// The heaps that are rare under the mask of `stats`
    #[arg(long, group = "select")]
    rare: bool,
    /// The heaps that have a new largest value
    #[arg(long, group = "select")]
    records: bool,
    #[command(flatten)]
    heaps: HeapRange,
    #[command(flatten)]
    slice: SliceOptions,
    #[command(flatten)]
    condition: Condition,
    /// The values of misère play, in which the last move loses
    #[arg(long)]
    misere: bool,
    /// Stop after this many heaps; then --value and --records need no -n
    #[arg(long, value_name = "K", value_parser = parse_count)]
    first: Option<u64>,
    /// The index of the first line [default: 1]
    #[arg(long, value_name = "I", value_parser = parse_heap)]
    offset: Option<u64>,
    /// The column of a file that holds the values
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// Write to this file, or to standard output for -
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace a checkpoint, a sweep's file, or the file that GAME names
    #[arg(long)]
    force: bool,
}

impl List {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let reading = Reading::default().column(self.column.clone());
        let whole = Subject::open(&self.words.join(" "), &reading, &context.options)?;
        let subject =
            self.condition.on(self.heaps.narrow(self.slice.of(whole, &context.options)?)?)?;
        let listing = self.listing(context);
        self.warn_of_surprises(&listing, &subject);
        let (unit, mut source) = (unit(subject.game()), source_of(subject, self.misere)?);
        match file_of(&self.output) {
            Some(path) => self.save(context, &listing, &mut *source, unit, path)?,
            None => {
                let write =
                    || listing.write(&mut *source, self.heaps.bounds(), io::stdout().lock());
                context.watch_printing(unit, write)?;
            }
        }
        Ok(Answer::Yes)
    }

    fn listing(&self, context: &Context) -> Listing {
        let unvalued = if self.rare { Select::Rare } else { Select::Records };
        let json = match file_of(&self.output) {
            Some(path) => {
                path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
            }
            None => context.json,
        };
        Listing::new(self.value.map_or(unvalued, Select::Value))
            .most(self.first)
            .first_index(self.offset.unwrap_or(1))
            .json(json)
            .force(self.force)
    }

    fn warn_of_surprises(&self, listing: &Listing, subject: &Subject) {
        if self.column.is_some() && !subject.heeds(Setting::Column) {
            warn("--column has no effect: it is for a file of values with a header");
        }
        if self.offset.is_some() && listing.json {
            warn("--offset has no effect on JSON, which has no indices");
        }
        match file_of(&self.output) {
            Some(path) => warn_of_extension(path, if listing.json { "json" } else { "text" }),
            None if self.force => warn("--force has no effect without a file to write"),
            None => {}
        }
    }

    fn save(
        &self,
        context: &Context,
        listing: &Listing,
        source: &mut dyn Source,
        unit: &'static str,
        path: &Path,
    ) -> Result<()> {
        context.will_write(path);

        let saved = context.watch(unit, || listing.save(source, self.heaps.bounds(), path))?;
        if context.json || !context.quiet && path.is_file() {
            let name = saved.game.as_ref().map_or_else(|| self.words.join(" "), Game::excerpt);
            let heaps = if saved.count == 1 { unit.trim_end_matches('s') } else { unit };
            context.print(&saved, || {
                format!("{} lists {} {heaps} of {name}.", path.display(), saved.count)
            })?;
        }
        Ok(())
    }
}
