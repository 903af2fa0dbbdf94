//! `grundy count`

use serde_json::json;

use super::Answer;
use super::arguments::{GameArgument, HeapRange};
use super::context::{Context, short_name};
use crate::error::{Error, Result, invalid};
use crate::number::{parse_count, parse_heap};
use crate::stats;
use crate::stats::count::{Question, count};

/// The memory that counting takes for each value up to the largest.
const BYTES_A_VALUE: u64 = 160;
const LARGEST_VALUE: u64 = 1 << 26;

/// Count the losing positions of K heaps, each of A to N tokens
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  grundy count sub:squares --heaps 3 -n 29
  grundy count nim --heaps 3 -n 7 --ordered
  grundy count kayles --heaps 1249 --from 1 -n 1e7 --mod 1000000007")]
pub struct Count {
    #[command(flatten)]
    game: GameArgument,
    /// The number of heaps in a position
    #[arg(long, value_name = "K", value_parser = parse_heap)]
    heaps: u64,
    #[command(flatten)]
    sizes: HeapRange,
    /// Count tuples, in which the order of the heaps matters, and not multisets
    #[arg(long)]
    ordered: bool,
    /// Give the counts modulo M
    #[arg(long = "mod", value_name = "M", value_parser = parse_count)]
    modulus: Option<u64>,
}

impl Count {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let Self { heaps, sizes: HeapRange { from, .. }, ordered, modulus, .. } = self;
        if modulus == Some(0) {
            invalid!("--mod must be at least 1");
        }
        let mut sequence = self.game.sequence(&context.config)?;
        let last = self.sizes.last(&sequence)?;
        let bar = context.watch(&mut sequence, Some(last));
        let largest = LARGEST_VALUE.min(context.config.memory / BYTES_A_VALUE);
        let tally = stats::of_heaps(&mut sequence, from..last + 1, largest)?;
        let Some(histogram) = tally.histogram() else {
            let max_value = tally.max().0;
            return Err(match max_value {
                ..=LARGEST_VALUE => Error::Memory {
                    purpose: "counting".into(),
                    needed: max_value * BYTES_A_VALUE,
                    allowed: context.config.memory,
                },
                _ => Error::Limit(format!("count takes values up to 2^26, and these reach {max_value}; lower -n")),
            });
        };
        drop(tally);
        let [losing, winning] =
            count(&histogram, &Question { heaps, ordered, modulus }, &context.config)?.map(|count| count.to_string());
        drop(bar);

        let text = || {
            let kind = if ordered { "Tuples" } else { "Multisets" };
            let modulo = modulus.map_or_else(String::new, |modulus| format!(", modulo {modulus}"));
            let name = short_name(sequence.game());
            format!(
                "{kind} of {heaps} heaps of {name}, each of {from} to {last} tokens{modulo}:\nlosing  {losing}\nwinning {winning}"
            )
        };
        context
            .print(|| json!({"game": sequence.game().to_string(), "losing": losing, "winning": winning}), text)
            .map(|()| Answer::Yes)
    }
}
