//! `grundy plot`

use std::io::Write;
use std::path::PathBuf;

use serde_json::json;

use super::Answer;
use super::arguments::{GameArgument, HeapRange};
use super::context::{Context, print, short_name};
use crate::error::{At, Result, invalid};
use crate::plot::{self, Picture};
use crate::table::Replacement;

/// Draw values against heaps, as PNG or SVG
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  grundy plot kayles -n 200 -o kayles.svg\n  grundy plot officers -n 30000 -o officers.png"
)]
pub struct Plot {
    #[command(flatten)]
    game: GameArgument,
    #[command(flatten)]
    heaps: HeapRange,
    /// The picture, FILE.png or FILE.svg
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Plot {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let path = &self.output;
        let render = match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("png") => plot::png,
            Some("svg") => plot::svg,
            _ => invalid!("the format of {} is unclear; name the picture FILE.png or FILE.svg", path.display()),
        };
        let mut sequence = self.game.sequence(&context.config)?;
        let last = self.heaps.last(&sequence)?;
        super::table::refuse_table(path)?;
        context.catch_signals();
        let replacement = Replacement::new(path)?;
        let bar = context.watch(&mut sequence, Some(last));
        let picture = Picture::of(&mut sequence, self.heaps.from..last + 1)?;
        drop(bar);
        render(&picture).and_then(|bytes| replacement.file().write_all(&bytes)).at(path)?;
        replacement.publish()?;
        if context.json {
            print(json!({"game": sequence.game().to_string(), "last_heap": last, "path": path.to_string_lossy()}))?;
        } else if !context.quiet {
            print(format_args!(
                "{} shows heaps {} to {last} of {}.",
                path.display(),
                self.heaps.from,
                short_name(sequence.game())
            ))?;
        }
        Ok(Answer::Yes)
    }
}
