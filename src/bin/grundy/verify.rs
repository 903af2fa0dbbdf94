//! `grundy verify`

use std::path::PathBuf;

use grundy::Verification;
use grundy::frontend::parse_count;

use super::Answer;
use super::context::Context;
use super::failure::Result;
use super::output::{note, short};

/// Check a table or a checkpoint: its checksums, some of its heaps, and the proof of its period
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  grundy verify t.grundy\n  grundy verify t.grundy --sample 0    the \
                  checksums and the period only"
)]
pub struct Verify {
    /// A .grundy file, or a checkpoint
    file: PathBuf,
    /// Heaps to recompute, for 10 s at most
    #[arg(long, value_name = "K", default_value = "100", value_parser = parse_count)]
    sample: u64,
}

impl Verify {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let verdict = context
            .watch("heaps", || Verification::of(&self.file, self.sample, &context.options))?;
        verdict.problem.iter().for_each(note);
        context.print(&verdict, || self.text(&verdict))?;
        Ok(verdict.ok.into())
    }

    fn text(&self, verdict: &Verification) -> String {
        let Some((game, last_heap)) = verdict.game.as_ref().zip(verdict.last_heap) else {
            return "No heap can be read.".into();
        };
        let title = format!("{}: heaps 0 to {last_heap} of {}", self.file.display(), short(game));
        if verdict.damaged.is_empty() {
            let recomputed = verdict.recomputed;
            let mut whole = format!("{title} are whole.");
            if recomputed > 0 {
                whole += &format!(" {recomputed} were recomputed from the definition, and agree.");
            }
            return match verdict.stored_period {
                None => whole,
                Some(period) if verdict.period_confirmed => {
                    format!("{whole}\nThe {period} was proved again.")
                }
                Some(period) if verdict.period_cut_off => {
                    format!(
                        "{whole}\nThe {period} is NOT CONFIRMED. `grundy-check` has no time limit."
                    )
                }
                Some(period) => {
                    format!("{title} match their checksums, but the {period} is REJECTED.")
                }
            };
        }
        let ranges: String = verdict
            .damaged
            .iter()
            .map(|[first, last]| format!("\n  heaps {first} to {last}"))
            .collect();
        format!(
            "{title} are DAMAGED at:{ranges}\n`grundy table` on the same game rebuilds blocks \
             that fail their checksums."
        )
    }
}
