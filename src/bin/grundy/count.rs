//! `grundy count`

use grundy::Counting;
use grundy::frontend::{parse_count, parse_heap};

use super::Answer;
use super::arguments::{Condition, GameArgument, HeapRange};
use super::context::Context;
use super::failure::Result;
use super::output::{has_tuples, unit};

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
    #[command(flatten)]
    condition: Condition,
    /// Count tuples, in which the order of the heaps matters, and not multisets
    #[arg(long)]
    ordered: bool,
    /// Give the counts modulo M
    #[arg(long = "mod", value_name = "M", value_parser = parse_count)]
    modulus: Option<u64>,
}

impl Count {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let counting = Counting::new(self.heaps).ordered(self.ordered).modulus(self.modulus);
        let mut subject = self.condition.on(self.sizes.narrow(self.game.open(context)?)?)?;
        let count = context
            .watch(unit(subject.game()), || counting.run(&mut subject, self.sizes.bounds()))?;
        context.print(&count, || self.text(&count))?;
        Ok(Answer::Yes)
    }

    fn text(&self, count: &grundy::reports::Count) -> String {
        let grundy::reports::Count { from, last_heap, losing, winning, .. } = count;
        let kind = if self.ordered { "Tuples" } else { "Multisets" };
        let name = self.game.name(count.game.as_ref());
        let modulo = self.modulus.map_or_else(String::new, |modulus| format!(", modulo {modulus}"));
        let sizes = match has_tuples(count.game.as_ref()) {
            true => {
                format!("each with {}", self.sizes.in_words(count.game.as_ref(), *from, *last_heap))
            }
            false => format!("each of {from} to {last_heap} tokens"),
        } + &self.condition.in_words();
        let title = format!(
            "{kind} of {} {} of {name}, {sizes}{modulo}",
            self.heaps,
            unit(count.game.as_ref())
        );
        format!("{title}:\nlosing  {losing}\nwinning {winning}")
    }
}
