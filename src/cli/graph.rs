//! `grundy graph`

use std::collections::HashSet;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use serde_json::json;

use super::Answer;
use super::context::{Context, STDOUT};
use super::solution::{explanation, solution_json};
use crate::error::{At, Error, Result};
use crate::graph::{self, Graph};
use crate::number::{excerpt, parse_count};

/// Solve any finite impartial game, given as a list of moves
#[derive(clap::Args)]
#[command(after_help = "\
Each line of FILE is one of:
  a b           a move from a to b (a tab, comma or semicolon separates too)
  a             a position
  a -> b + c    a move to a sum; names may hold spaces and commas here
  a ->          a move that leaves nothing

Examples:
  grundy graph moves.txt                 the value of every position
  grundy graph moves.txt a c             who wins a + c, and how
  python3 my_rule.py | grundy graph -")]
pub struct SolveGraph {
    /// The moves, or - for standard input
    file: PathBuf,
    /// Solve the sum of these positions
    #[arg(value_name = "POSITION", allow_negative_numbers = true)]
    positions: Vec<String>,
    /// The first line is a header, such as a contest's counts of positions and moves
    #[arg(long, conflicts_with = "no_header")]
    header: bool,
    /// The first line is a move
    #[arg(long)]
    no_header: bool,
    /// List this many winning moves
    #[arg(long, value_name = "K", default_value = "10", value_parser = parse_count)]
    moves: u64,
}

impl SolveGraph {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let graph = graph::read(&self.file, (self.header || self.no_header).then_some(self.header), &context.config)?;
        let values = graph.values(&context.config)?;
        match self.positions.is_empty() {
            true => list(&graph, &values, context.json).at(STDOUT)?,
            false => self.solve_sum(context, &graph, &values)?,
        }
        Ok(Answer::Yes)
    }

    fn solve_sum(&self, context: &Context, graph: &Graph, all_values: &[u32]) -> Result<()> {
        let names: Vec<_> = self
            .positions
            .iter()
            .map(|name| name.trim())
            .filter(|&name| name != "+" || graph.find(name).is_some())
            .collect();
        let unknown = |name| {
            Error::Invalid(format!(
                "{} has no position '{}'; names are case-sensitive",
                self.file.display(),
                excerpt(name)
            ))
        };
        let positions =
            names.iter().map(|&name| graph.find(name).ok_or_else(|| unknown(name))).collect::<Result<Vec<_>>>()?;
        let value_of = |parts: &[u32]| parts.iter().fold(0, |sum, &part| sum ^ u64::from(all_values[part as usize]));
        let values: Vec<u64> = positions.iter().map(|position| value_of(position.as_slice())).collect();
        let nim_sum = values.iter().fold(0, |sum, value| sum ^ value);

        let mut listed = HashSet::new();
        let mut winning = (0..names.len())
            .flat_map(|index| {
                positions[index]
                    .into_iter()
                    .flat_map(|position| graph.options(position))
                    .map(move |parts| (index, parts))
            })
            .filter(|&(index, parts)| value_of(parts) == values[index] ^ nim_sum && listed.insert((index, parts)))
            .map(|(index, parts)| (index, parts.iter().map(|&part| graph.names.get(part)).collect::<Vec<_>>()));
        let moves: Vec<_> = winning.by_ref().take(self.moves as usize).collect();
        let more_moves = Some(winning.next().is_some());
        let json = || {
            let moves =
                moves.iter().map(|(index, to)| json!({"index": index, "from": names[*index], "to": to})).collect();
            solution_json(nim_sum != 0, Some(&values), true, moves, more_moves)
        };
        let text = || {
            let action = |(index, to): &(usize, Vec<&str>)| {
                format!("{} -> {}", names[*index], if to.is_empty() { "nothing".into() } else { to.join(" + ") })
            };
            let labels = names.iter().map(|name| format!("Position {name}")).collect();
            explanation(nim_sum != 0, labels, Some(&values), moves.iter().map(action).collect(), more_moves)
        };
        context.print(json, text)
    }
}

/// Streams every value, since there may be millions.
fn list(graph: &Graph, values: &[u32], as_json: bool) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    out.write_all(if as_json { b"{\"positions\":{" } else { b"" })?;
    for (position, &value) in (0..).zip(values) {
        let (name, mut digits) = (graph.names.get(position), itoa::Buffer::new());
        if as_json {
            write!(out, "{}{}:{value}", if position > 0 { "," } else { "" }, json!(name))?;
        } else {
            [name, " ", digits.format(value), "\n"].iter().try_for_each(|text| out.write_all(text.as_bytes()))?;
        }
    }
    out.write_all(if as_json { b"}}\n" } else { b"" })?;
    out.flush()
}
