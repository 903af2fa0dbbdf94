//! `grundy compare`

use std::path::Path;

use grundy::frontend::parse_heap;
use grundy::{Comparing, Comparison, Subject};

use super::Answer;
use super::arguments::{SliceOptions, ValuesFile, source_of, up_to};
use super::bench::{compare_results, open_results};
use super::context::Context;
use super::failure::Result;
use super::output::{has_tuples, short, warn};

/// Find the first heap at which two games, tables or files of values differ
#[derive(clap::Args)]
#[command(after_help = "\
A file has a heap and its value on each line, like an OEIS b-file, or lists values only, or is
what `grundy table` writes. Two results of `grundy bench -o` give the ratios of their speeds.

Examples:
  grundy compare 0.161 0.36 -n 1000
  grundy compare 0.07 0.137 --shift 1 -n 1000
  grundy compare dawsons-chess b002187.txt
  grundy compare kayles values.txt --offset 1")]
pub struct Compare {
    /// A game, a .grundy file, a checkpoint or a file of values
    a: String,
    /// Likewise
    b: String,
    /// The last heap [default: the last that the files hold]
    #[arg(short = 'n', long, value_name = "N", value_parser = parse_heap)]
    max_heap: Option<u64>,
    /// Compare heap n + K of A with heap n of B; -n and the output count B's heaps
    #[arg(long, value_name = "K", default_value = "0", value_parser = parse_heap)]
    shift: u64,
    #[command(flatten)]
    file: ValuesFile,
    #[command(flatten)]
    slice: SliceOptions,
    /// The misère values of each game; a file of values is taken as it is
    #[arg(long)]
    misere: bool,
}

impl Compare {
    pub fn run(self, context: &Context) -> Result<Answer> {
        if let Some([a, b]) = open_results(&[self.a.clone(), self.b.clone()], context)?.as_deref() {
            if self.max_heap.is_some() || self.shift > 0 || self.misere {
                warn("-n, --shift and --misere have no effect on results of `grundy bench`");
            }
            return compare_results(a, b, context);
        }
        let options = context.options.clone().memory(context.options.memory_limit() / 2);
        let mut a = Subject::open(&self.a, &self.file.reading(), &options)?;
        let mut b = Subject::open(&self.b, &self.file.reading(), &options)?;
        self.file.warn_if_unheeded(&[&a, &b]);
        // The slice is of each that has coordinates. If neither has, it says so of the first.
        let slices_b = has_tuples(b.game());
        if has_tuples(a.game()) || !slices_b {
            a = self.slice.of(a, &options)?;
        }
        if slices_b {
            b = self.slice.of(b, &options)?;
        }
        let name = |text: &String, subject: &Subject| match subject.game() {
            Some(game) if !game.has_moves() && !Path::new(text).exists() => game.excerpt(),
            _ => short(text),
        };
        let names = [name(&self.a, &a), name(&self.b, &b)];
        let [a, b] = [a, b].map(|subject| {
            let misere = self.misere && subject.game().is_some();
            source_of(subject, misere)
        });
        let (mut a, mut b) = (a?, b?);
        let comparing = Comparing::new().shift(self.shift);
        let comparison =
            context.watch("heaps", || comparing.run(&mut *a, &mut *b, up_to(self.max_heap)))?;
        context.print(&comparison, || self.text(&comparison, names))?;
        Ok(comparison.equal.into())
    }

    fn text(&self, comparison: &Comparison, [a, b]: [String; 2]) -> String {
        let a = if self.shift > 0 { format!("{a} shifted by {}", self.shift) } else { a };
        match comparison.heap.zip(comparison.values) {
            None => format!(
                "{a} and {b} are equal on heaps {} to {}.",
                comparison.from, comparison.last_heap
            ),
            Some((heap, [in_a, in_b])) => {
                format!("They first differ at heap {heap}: {a} has {in_a}, and {b} has {in_b}.")
            }
        }
    }
}
