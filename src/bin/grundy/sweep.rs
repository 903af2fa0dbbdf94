//! `grundy sweep`

use std::path::PathBuf;
use std::time::Duration;

use grundy::frontend::parse_heap;
use grundy::reports::SweepSummary;
use grundy::{Shard, SweepRow};

use super::Answer;
use super::context::Context;
use super::failure::Result;
use super::output::{Stdout, file_of, note, warn_of_extension, with_stdout, write_json};
use super::units::parse_time;

/// Find the period of every game of a family, as CSV
#[derive(clap::Args)]
#[command(
    override_usage = "grundy sweep [OPTIONS] FAMILY...\n       grundy sweep --merge FILE... [-o \
                      FILE]",
    after_help = "\
Examples:
  grundy sweep '0.???' -n 1e5 -o octal.csv     run it again to go on after a stop
  grundy sweep @octal.csv --unproved -n 1e7    take its open games further
  grundy sweep 'sub:{a},{b},{a+b}' --for 'a in 1..9' --for 'b in a+1..9' --if 'gcd(a, b) == 1'
  grundy sweep subsets:1..15 --size 4 --outcomes
  grundy sweep @games.txt -n 1e6 --tables tables
  grundy sweep '0.????' --shard 0/2 -o part0.csv
  grundy sweep --merge part0.csv part1.csv -o all.csv"
)]
pub struct Sweep {
    /// A game, a code with ? for any octal digit and x for any hexadecimal one, subsets:SET, or
    /// @FILE with a game on each line or with the rows of a sweep
    #[arg(value_name = "FAMILY", required = true)]
    families: Vec<String>,
    /// Give a game up after this heap [default: 10000, or no limit with --time]
    #[arg(short = 'n', long, value_name = "N", value_parser = parse_heap)]
    max_heap: Option<u64>,
    /// Give a game up after this long, like 30s or 5m
    #[arg(long, value_name = "T", value_parser = parse_time)]
    time: Option<Duration>,
    /// The periods of wins and losses, not of the values
    #[arg(long)]
    outcomes: bool,
    /// The misère quotient of each game, for 10 s each unless --time says otherwise
    #[arg(long, conflicts_with_all = ["outcomes", "tables", "merge"])]
    misere: bool,
    /// Add a column with the seconds that each game took
    #[arg(long, conflicts_with = "merge")]
    seconds: bool,
    /// Only the subsets of K moves
    #[arg(long, value_name = "K", value_parser = parse_heap)]
    size: Option<u64>,
    /// Only the games of @FILE that are not proved there
    #[arg(long)]
    unproved: bool,
    /// A loop like 'a in 1..9', for which {a} or {2*a+1} in a FAMILY stands for its value; may be
    /// repeated
    #[arg(long = "for", value_name = "LOOP")]
    loops: Vec<String>,
    /// A condition on the loops, like 'gcd(a, b) == 1'; may be repeated
    #[arg(long = "if", value_name = "CONDITION", allow_hyphen_values = true)]
    conditions: Vec<String>,
    /// Write the rows to this file, going on from those that it has
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also write each game's native table, to heap N or as far as --time allows, in this folder
    #[arg(long, value_name = "DIR")]
    tables: Option<PathBuf>,
    /// Do only every K-th game, from game I (counted from 0)
    #[arg(long, value_name = "I/K")]
    shard: Option<Shard>,
    /// Join the files of all the shards of one sweep
    #[arg(long, conflicts_with_all = [
        "max_heap", "time", "outcomes", "size", "unproved", "loops", "conditions", "tables", "shard"
    ])]
    merge: bool,
}

impl Sweep {
    pub fn run(self, context: &Context) -> Result<Answer> {
        file_of(&self.output).into_iter().for_each(|path| warn_of_extension(path, "csv"));
        let summary = if self.merge { self.merge(context) } else { self.sweep(context) }?;
        if !context.quiet {
            note(summary);
        }
        Ok(Answer::Yes)
    }

    fn sweep(&self, context: &Context) -> Result<SweepSummary> {
        let options = &context.options;
        let file = file_of(&self.output);
        let sweep = grundy::Sweep::builder(&self.families)
            .size(self.size)
            .unproved(self.unproved)
            .loops(&*self.loops)
            .conditions(&*self.conditions)
            .last_heap(self.max_heap)
            .time(self.time)
            .outcomes(self.outcomes)
            .misere(self.misere)
            .seconds(self.seconds)
            .tables(self.tables.clone())
            .shard(self.shard.unwrap_or_default())
            .build(options)?;
        file.into_iter().chain(self.tables.as_deref()).for_each(|path| context.will_write(path));
        match (file, context.json) {
            (Some(path), false) => context.watch("games", || sweep.save(path, options, |_| Ok(()))),
            (Some(path), true) => {
                context.watch_printing("games", || sweep.save(path, options, print_json))
            }
            (None, true) => context.watch_printing("games", || sweep.run(options, print_json)),
            (None, false) => Ok(context.watch_printing("games", || sweep.write(options, Stdout))?),
        }
    }

    fn merge(&self, context: &Context) -> Result<SweepSummary> {
        let shards: Vec<_> = self.families.iter().map(PathBuf::from).collect();
        let file = file_of(&self.output);
        let mut needs_header = true;
        grundy::Sweep::merge(&shards, file, |rows| match file {
            _ if context.json => print_json(rows),
            None => {
                with_stdout(|out| SweepRow::write_csv(rows, std::mem::take(&mut needs_header), out))
            }
            Some(_) => Ok(()),
        })
    }
}

fn print_json(rows: &[SweepRow]) -> Result<()> {
    with_stdout(|out| rows.iter().try_for_each(|row| write_json(out, row)))
}
