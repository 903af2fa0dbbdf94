//! `grundy verify`

use std::path::PathBuf;

use serde_json::json;

use super::Answer;
use super::context::{Context, short_name};
use crate::error::{Error, Result};
use crate::number::parse_count;
use crate::table::Table;
use crate::table::verify::{Verdict, verify};

/// Check a native table's checksums, and recompute some of its heaps from the definition
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  grundy verify t.grundy\n  grundy verify t.grundy --sample 0    the checksums only"
)]
pub struct Verify {
    /// A .grundy file
    file: PathBuf,
    /// Heaps to recompute, for 10 s at most
    #[arg(long, value_name = "K", default_value = "100", value_parser = parse_count)]
    sample: u64,
}

impl Verify {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let mut table = match Table::open(&self.file) {
            Err(error @ Error::Damaged { .. }) => {
                let json = || json!({"ok": false, "game": null, "last_heap": null, "damaged": [], "recomputed": 0});
                super::note(&error);
                return context.print(json, || "No heap can be read.".into()).map(|()| Answer::No);
            }
            opened => opened?,
        };
        let bar = context.bar(Some(table.len()), "heaps");
        let report = bar.reporter();
        let Verdict { damaged, recomputed } = verify(&mut table, self.sample, &|done| {
            report(done);
            context.config.check_cancelled()
        })?;
        drop(bar);

        let (game, last_heap, ok) = (table.game(), table.len() - 1, damaged.is_empty());
        let damaged: Vec<_> = damaged.iter().map(|heaps| [heaps.start, heaps.end - 1]).collect();
        let text = || {
            let title = format!("{}: heaps 0 to {last_heap} of {}", self.file.display(), short_name(game));
            let ranges: String = damaged.iter().map(|[first, last]| format!("\n  heaps {first} to {last}")).collect();
            match ok {
                true => format!("{title} are whole. {recomputed} were recomputed from the definition, and agree."),
                false => format!(
                    "{title} are DAMAGED at:{ranges}\n`grundy table` on the same game rebuilds blocks that fail their checksums."
                ),
            }
        };
        let json = || json!({"ok": ok, "game": game.to_string(), "last_heap": last_heap, "damaged": damaged, "recomputed": recomputed});
        context.print(json, text).map(|()| ok.into())
    }
}
