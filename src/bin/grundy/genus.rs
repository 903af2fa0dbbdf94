//! `grundy genus`

use grundy::frontend::parse_heap;
use grundy::reports::Genus;
use grundy::{Game, Misere};

use super::Answer;
use super::arguments::open_game;
use super::context::Context;
use super::failure::{Result, usage};
use super::output::print;

/// Print Conway's genus of each heap, for misère play
#[derive(clap::Args)]
#[command(after_help = "\
In 3^1431, 3 is the Grundy value. The digits are the misère values beside 0, 1, 2 and more Nim heaps
of 2, and the last two repeat for ever. The work grows with the number of partitions of N.

Examples:
  grundy genus kayles -n 30")]
pub struct ShowGenus {
    /// A notation (0.137, sub:1,3,4), a name (kayles) or a rule on heaps
    #[arg(value_name = "GAME", required = true)]
    words: Vec<String>,
    /// The last heap
    #[arg(short = 'n', long, value_name = "N", value_parser = parse_heap)]
    max_heap: u64,
}

#[derive(serde::Serialize)]
struct Report {
    game: Game,
    genus: Vec<Genus>,
}

impl ShowGenus {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let game = open_game(&self.words, context)?;
        if game.dimensions() > 1 {
            usage!("the genus is listed for heaps, and {} has coordinates", game.excerpt());
        }
        let mut misere = Misere::new(context.options.sequence(&game))?;
        let mut report = Report { game, genus: Vec::new() };
        for heap in 0..=self.max_heap {
            let genus = misere.genus(heap)?;
            // The next heap may take minutes.
            if context.json {
                report.genus.push(genus)
            } else {
                print(format_args!("{heap} {genus}"))?
            }
        }
        if context.json {
            context.print(&report, String::new)?;
        }
        Ok(Answer::Yes)
    }
}
