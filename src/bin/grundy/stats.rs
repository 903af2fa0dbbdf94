//! `grundy stats`

use std::path::PathBuf;
use std::time::Duration;

use grundy::reports::RareHeaps;
use grundy::{Job, Tallying};

use super::Answer;
use super::arguments::{Condition, Corner, GameArgument, HeapRange};
use super::context::Context;
use super::failure::Result;
use super::limits::read_within;
use super::output::{has_tuples, note, unit, warn};
use super::units::parse_time;

/// Summarise the values without storing them: maximum, zeros, histogram and rare heaps
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  grundy stats officers -n 2^21
  grundy stats kayles -n 1e18 --json          at once, through the period
  grundy stats 0.007 --time 10s               as far as it gets
  grundy stats 0.167 -n 2^36 --checkpoint c.state --time 4h --progress 10m")]
pub struct Stats {
    #[command(flatten)]
    game: GameArgument,
    /// The last heap, like 1000, 1e7 or 2^20, or the last of each coordinate, like 10x4000
    #[arg(short = 'n', long, value_name = "N", value_parser = Corner::parse)]
    max_heap: Option<Corner>,
    #[command(flatten)]
    condition: Condition,
    /// Stop after this long, like 30s or 2h, and report the heaps reached; the exit status is 1 if
    /// that is short of N
    #[arg(long, value_name = "T", value_parser = parse_time)]
    time: Option<Duration>,
    /// Save the work to this file, and go on from it if it exists
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
}

impl Stats {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let (subject, time_left) = read_within(self.time, || self.game.open(context));
        let heaps = HeapRange { max_heap: self.max_heap.clone(), from: None };
        let mut subject = self.condition.on(heaps.narrow(subject?)?)?;
        let tallying =
            Tallying::new().job(Job::new().time(time_left).checkpoint(self.checkpoint.clone()));
        self.checkpoint.iter().for_each(|file| context.will_write(file));
        let stats =
            context.watch(unit(subject.game()), || tallying.run(&mut subject, heaps.bounds()))?;
        let name = self.game.name(stats.game.as_ref());
        let extent = heaps.in_words(stats.game.as_ref(), stats.from, stats.last_heap);
        context.print(&stats, || {
            text(format!("{name}, {extent}{}", self.condition.in_words()), &stats)
        })?;
        if self.time.is_some() && stats.game.is_none() {
            warn("--time has no effect on a file of values");
        }
        let is_short = self.max_heap.is_some_and(|last| stats.last_heap < last.largest());
        if is_short && !context.quiet {
            let go_on = if self.checkpoint.is_some() {
                " The same command goes on from there."
            } else {
                ""
            };
            let limit = if has_tuples(stats.game.as_ref()) { "coordinate" } else { "heap" };
            note(format_args!("The time ran out at {limit} {}.{go_on}", stats.last_heap));
        }
        Ok((!is_short).into())
    }
}

fn text(title: String, stats: &grundy::Stats) -> String {
    let grundy::Stats { game, zeros, max_value, max_heap, last_zero, .. } = stats;
    let last_zero = if *zeros > 0 { format!(", the last is {last_zero}") } else { String::new() };
    let (heap, losing) = match has_tuples(game.as_ref()) {
        true => ("", format!("Losing:         {zeros} positions")),
        false => ("heap ", format!("Losing heaps:   {zeros}")),
    };
    let mut lines = vec![
        title,
        format!("Last value:     {}", stats.last_value),
        format!("Largest value:  {max_value}, first at {heap}{max_heap}"),
        losing + &last_zero,
    ];
    if let Some(RareHeaps { mask, uses_parity, count, last, .. }) = stats.rare {
        let last = last.map_or_else(String::new, |last| format!(", the last is {last}"));
        let parity = if uses_parity { " with the heap's parity" } else { "" };
        lines.push(format!("Rare heaps:     {count}{last} (mask {mask:#x}{parity})"));
    }
    if let Some(histogram) = &stats.histogram {
        lines.push(format!("Most frequent:  {}", most_frequent(histogram)));
    }
    lines.join("\n")
}

fn most_frequent(histogram: &[u64]) -> String {
    const MOST_SHOWN: usize = 8;
    let heaps: f64 = histogram.iter().map(|&count| count as f64).sum();
    let mut by_count: Vec<_> =
        histogram.iter().enumerate().filter(|&(_, &count)| count > 0).collect();
    by_count.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let share = |&(value, &count): &(usize, &u64)| {
        format!("{value} ({:.1}%)", 100.0 * count as f64 / heaps)
    };
    by_count.iter().take(MOST_SHOWN).map(share).collect::<Vec<_>>().join(", ")
}
