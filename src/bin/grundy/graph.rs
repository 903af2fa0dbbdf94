//! `grundy graph`

use std::io::{self, Write};
use std::path::PathBuf;

use grundy::frontend::parse_count;
use grundy::{Graph, Move, Reading, Setting};

use super::Answer;
use super::context::Context;
use super::failure::Result;
use super::output::{warn, with_stdout, write_json};
use super::solution::explanation;

/// Solve any finite impartial game, given as a list of moves
#[derive(clap::Args)]
#[command(after_help = "\
Each line of FILE is one of:
  a b           a move from a to b (a tab, comma or semicolon separates too)
  a             a position
  a -> b + c    a move to a sum; names may hold spaces and commas here
  a ->          a move that leaves nothing
FILE may also be a Graphviz digraph, a networkx edge list, or a table with from and to columns.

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
    /// Each line is a position and then all its options
    #[arg(long)]
    adjacency: bool,
    /// List this many winning moves [default: 10]
    #[arg(long, value_name = "K", value_parser = parse_count)]
    moves: Option<u64>,
}

impl SolveGraph {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let header = (self.header || self.no_header).then_some(self.header);
        let reading = Reading::default().header(header).adjacency(self.adjacency);
        let graph = Graph::read(&self.file, &reading, &context.options)?;
        self.warn_of_idle_flags(&graph);
        match self.positions.is_empty() {
            true if context.json => with_stdout(|out| write_json(out, &graph))?,
            true => with_stdout(|out| list(&graph, out))?,
            false => self.solve_sum(context, &graph)?,
        }
        Ok(Answer::Yes)
    }

    fn warn_of_idle_flags(&self, graph: &Graph) {
        let flags = [
            (self.header, "--header", Setting::Header),
            (self.no_header, "--no-header", Setting::Header),
            (self.adjacency, "--adjacency", Setting::Adjacency),
        ];
        for (_, flag, _) in
            flags.iter().filter(|(is_given, _, setting)| *is_given && !graph.heeds(*setting))
        {
            warn(format_args!("{flag} has no effect on a Graphviz file"));
        }
        if self.moves.is_some() && self.positions.is_empty() {
            warn("--moves has no effect without a POSITION");
        }
    }

    fn solve_sum(&self, context: &Context, graph: &Graph) -> Result<()> {
        let is_name = |word: &&str| *word != "+" || graph.value(word).is_some();
        let names: Vec<&str> =
            self.positions.iter().map(|word| word.trim()).filter(is_name).collect();
        let solution = graph.solve(&names, self.moves.unwrap_or(10) as usize)?;
        let describe = |Move { from, to, .. }: &Move<String>| {
            format!("{from} -> {}", if to.is_empty() { "nothing".into() } else { to.join(" + ") })
        };
        context.print(&solution, || {
            explanation(&solution, |index| format!("Position {}", names[index]), describe)
        })
    }
}

/// Formats by hand, since there may be millions of positions.
fn list(graph: &Graph, out: &mut impl Write) -> io::Result<()> {
    let mut digits = itoa::Buffer::new();
    for (name, value) in graph.values() {
        [name, " ", digits.format(value), "\n"]
            .iter()
            .try_for_each(|text| out.write_all(text.as_bytes()))?;
    }
    Ok(())
}
