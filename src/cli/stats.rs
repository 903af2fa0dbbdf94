//! `grundy stats`

use std::io::{self, Write};
use std::path::PathBuf;

use serde_json::json;

use super::Answer;
use super::arguments::{GameArgument, last_heap};
use super::context::{Context, STDOUT, print, short_name};
use crate::error::{At, Error, Result};
use crate::number::parse_heap;
use crate::rules::Game;
use crate::stats::{self, Rare, Tally};

/// Summarise the values without storing them: maximum, zeros, histogram and rare heaps
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  grundy stats officers -n 2^21
  grundy stats kayles -n 1e18 --json          at once, through the period
  grundy stats 0.167 -n 2^36 --checkpoint c.state")]
pub struct Stats {
    #[command(flatten)]
    game: GameArgument,
    /// The last heap, like 1000, 1e7 or 2^20
    #[arg(short = 'n', long, value_name = "N", value_parser = parse_heap)]
    max_heap: Option<u64>,
    /// Save the work to this file, and go on from it if it exists
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
}

impl Stats {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let mut sequence = self.game.sequence(&context.config)?;
        let last = last_heap(self.max_heap, &sequence)?;
        if self.checkpoint.is_some() {
            context.catch_signals();
        }
        let bar = context.watch(&mut sequence, Some(last));
        let tally = stats::of_game(&mut sequence, last, self.checkpoint.as_deref());
        drop(bar);
        if let (Err(Error::Interrupted), Some(path)) = (&tally, &self.checkpoint) {
            super::note_interrupted(path);
        }
        let (tally, game) = (tally?, sequence.game());
        let rare = stats::rare(game, &tally);
        match context.json {
            true => write_json(&mut io::BufWriter::new(io::stdout().lock()), game, &tally, rare.as_ref()).at(STDOUT)?,
            false => print(text(&short_name(game), &tally, rare.as_ref()))?,
        }
        Ok(Answer::Yes)
    }
}

/// The lists may have a million entries, so they are written as they are.
fn write_json(out: &mut impl Write, game: &Game, tally: &Tally, rare: Option<&Rare>) -> io::Result<()> {
    let ((max_value, max_heap), (zeros, last_zero)) = (tally.max(), tally.zeros());
    let (last_heap, last_value) = (tally.end - 1, tally.last_value);
    write!(out, r#"{{"game":"{game}","last_heap":{last_heap},"last_value":{last_value},"max_value":{max_value},"#)?;
    write!(out, r#""max_heap":{max_heap},"zeros":{zeros},"last_zero":{last_zero},"histogram":"#)?;
    serde_json::to_writer(&mut *out, &tally.histogram())?;
    write!(out, r#","records":"#)?;
    serde_json::to_writer(&mut *out, &tally.records())?;
    let rare = rare.map(|Rare { mask, count, last }| json!({"mask": mask.bits, "uses_parity": mask.parity.is_some(), "count": count, "last": last}));
    writeln!(out, r#","rare":{}}}"#, json!(rare))?;
    out.flush()
}

fn text(game: &str, tally: &Tally, rare: Option<&Rare>) -> String {
    const MOST_SHOWN: usize = 8;
    let ((max_value, max_heap), (zeros, last_zero)) = (tally.max(), tally.zeros());
    let mut lines = vec![
        format!("{game}, heaps 0 to {}", tally.end - 1),
        format!("Last value:     {}", tally.last_value),
        format!("Largest value:  {max_value}, first at heap {max_heap}"),
        format!("Losing heaps:   {zeros}, the last is {last_zero}"),
    ];
    if let Some(Rare { mask, count, last }) = rare {
        let last = last.map_or_else(String::new, |last| format!(", the last is {last}"));
        let parity = if mask.parity.is_some() { " with the heap's parity" } else { "" };
        lines.push(format!("Rare heaps:     {count}{last} (mask {:#x}{parity})", mask.bits));
    }
    if let Some(histogram) = tally.histogram() {
        let mut by_count: Vec<_> = histogram.into_iter().enumerate().filter(|&(_, count)| count > 0).collect();
        by_count.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let share =
            |&(value, count): &(usize, u64)| format!("{value} ({:.1}%)", 100.0 * count as f64 / tally.end as f64);
        lines.push(format!(
            "Most frequent:  {}",
            by_count.iter().take(MOST_SHOWN).map(share).collect::<Vec<_>>().join(", ")
        ));
    }
    lines.join("\n")
}
