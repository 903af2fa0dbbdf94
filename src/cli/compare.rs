//! `grundy compare`

use std::ops::Range;

use serde_json::json;

use super::Answer;
use super::arguments::{Subject, read_sequence_file};
use super::context::Context;
use crate::engine::Config;
use crate::error::{Result, invalid};
use crate::number::{excerpt, parse_heap};
use crate::sequence::compare::first_difference;
use crate::sequence::{Progress, Source};

/// Find the first heap at which two games, tables or files of values differ
#[derive(clap::Args)]
#[command(after_help = "\
A file has a heap and its value on each line, like an OEIS b-file, or else lists values only.

Examples:
  grundy compare 0.161 0.36 -n 1000
  grundy compare dawsons-chess b002187.txt
  grundy compare kayles values.txt --offset 1")]
pub struct Compare {
    /// A game, a .grundy file or a file of values
    a: String,
    /// Likewise
    b: String,
    /// The last heap [default: the last that the files hold]
    #[arg(short = 'n', long, value_name = "N", value_parser = parse_heap)]
    max_heap: Option<u64>,
    /// The first heap of a file that lists values only
    #[arg(long, value_name = "K", default_value = "0", value_parser = parse_heap)]
    offset: u64,
}

impl Compare {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let (config, bar) = (
            Config { threads: context.config.threads, ..context.config.share(2) },
            context.bar(self.max_heap, "heaps"),
        );
        let progress: Progress = std::sync::Arc::new(bar.reporter());
        let ((mut a, in_a), (mut b, in_b)) =
            (self.open(&self.a, &config, &progress)?, self.open(&self.b, &config, &progress)?);
        let heaps =
            in_a.start.max(in_b.start)..in_a.end.min(in_b.end).min(self.max_heap.map_or(u64::MAX, |last| last + 1));
        if heaps.end == u64::MAX {
            invalid!("two games go on for ever; give the last heap with -n, as in -n 1000");
        }
        if heaps.is_empty() {
            invalid!("{} and {} have no heap in common; check -n and --offset", self.a, self.b);
        }
        let difference = first_difference(a.as_mut(), b.as_mut(), heaps.clone())?;
        drop(bar);

        let (from, last_heap, (heap, values)) = (heaps.start, heaps.end - 1, difference.unzip());
        let (a, b) = (excerpt(&self.a), excerpt(&self.b));
        let text = || match difference {
            None => format!("{a} and {b} are equal on heaps {from} to {last_heap}."),
            Some((heap, [in_a, in_b])) => {
                format!("They first differ at heap {heap}: {a} has {in_a}, and {b} has {in_b}.")
            }
        };
        let json = || json!({"equal": difference.is_none(), "from": from, "last_heap": last_heap, "heap": heap, "values": values});
        context.print(json, text).map(|()| difference.is_none().into())
    }

    /// A source, and the heaps that it offers.
    fn open(&self, name: &str, config: &Config, progress: &Progress) -> Result<(Box<dyn Source>, Range<u64>)> {
        match Subject::of(name)? {
            Subject::OtherFile(path) => {
                let file = read_sequence_file(&path, self.offset)?;
                let heaps = file.heaps();
                Ok((Box::new(file), heaps))
            }
            game => {
                let mut sequence = game.into_sequence(config)?;
                sequence.report_to(progress.clone());
                let end = Some(sequence.stored()).filter(|&stored| stored > 0 && self.max_heap.is_none());
                Ok((Box::new(sequence), 0..end.unwrap_or(u64::MAX)))
            }
        }
    }
}
