//! `grundy plot`

use std::io::Write;
use std::path::PathBuf;

use serde_json::json;

use super::Answer;
use super::arguments::{GameArgument, check_order, last_heap};
use super::context::{Context, print, short_name};
use crate::error::{At, Result, invalid};
use crate::number::parse_heap;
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
    /// The last heap, like 1000, 1e7 or 2^20
    #[arg(short = 'n', long, value_name = "N", value_parser = parse_heap)]
    max_heap: Option<u64>,
    /// The first heap
    #[arg(long, value_name = "A", default_value = "0", value_parser = parse_heap)]
    from: u64,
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
        let last = last_heap(self.max_heap, &sequence)?;
        check_order(self.from, last)?;
        super::table::refuse_table(path)?;
        context.catch_signals();
        let replacement = Replacement::new(path)?;
        let bar = context.watch(&mut sequence, Some(last));
        let picture = Picture::of(&mut sequence, self.from..last + 1)?;
        drop(bar);
        render(&picture).and_then(|bytes| replacement.file().write_all(&bytes)).at(path)?;
        replacement.publish()?;
        if context.json {
            print(json!({"game": sequence.game().to_string(), "last_heap": last, "path": path.to_string_lossy()}))?;
        } else if !context.quiet {
            print(format_args!(
                "{} shows heaps {} to {last} of {}.",
                path.display(),
                self.from,
                short_name(sequence.game())
            ))?;
        }
        Ok(Answer::Yes)
    }
}
