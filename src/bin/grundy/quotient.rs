//! `grundy quotient`

use std::path::PathBuf;
use std::time::Duration;

use grundy::frontend::parse_heap;
use grundy::reports::{Presentation, QuotientStatus};
use grundy::{Error, Quotient, QuotientSearch};

use super::Answer;
use super::arguments::{open_game, up_to};
use super::context::Context;
use super::failure::{Result, usage};
use super::signals;
use super::units::parse_time;

/// Of each list. The certificate has everything.
const MOST_SHOWN: usize = 400;
const LINE_WIDTH: usize = 100;

/// Find the misère quotient, which decides every sum of heaps when the last move loses
#[derive(clap::Args)]
#[command(after_help = "\
With neither -n nor --time it searches for 10 s. Many quotients are infinite: the result is then
the last one that was verified. The exit status is 0 only if it is proved for all heaps.

Examples:
  grundy quotient 0.123
  grundy quotient dawsons-kayles -n 33
  grundy quotient kayles -o kayles.json && grundy-check kayles.json")]
pub struct FindQuotient {
    /// A code (0.123), a name (kayles), a set or a rule on heaps
    #[arg(value_name = "GAME", required = true)]
    words: Vec<String>,
    /// Stop after this heap
    #[arg(short = 'n', long, value_name = "N", value_parser = parse_heap)]
    max_heap: Option<u64>,
    /// Stop after this long, like 30s or 10m
    #[arg(long, value_name = "T", value_parser = parse_time)]
    time: Option<Duration>,
    /// Write a certificate, which grundy-check confirms
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace a checkpoint, a sweep's file, or the file that GAME names
    #[arg(long)]
    force: bool,
}

impl FindQuotient {
    pub fn run(self, context: &Context) -> Result<Answer> {
        if self.output.as_ref().is_some_and(|path| path.as_os_str() == "-") {
            usage!("standard output has the report, so the certificate needs a file");
        }
        let game = open_game(&self.words, context)?;
        self.output.iter().try_for_each(|path| Quotient::check_path(&game, path, self.force))?;
        signals::allow_winding_up();
        let search = QuotientSearch::new().time(self.time);
        let quotient =
            context.watch("heaps", || search.run(&game, up_to(self.max_heap), &context.options))?;
        let saved = self.output.iter().try_for_each(|path| quotient.save(path, self.force));
        context.print(&quotient, || text(&quotient))?;
        saved?;
        if quotient.stopped_by == Some("interruption") {
            return Err(Error::Interrupted.into());
        }
        Ok((quotient.status == QuotientStatus::Proved).into())
    }
}

fn text(quotient: &Quotient) -> String {
    let Quotient { game, order, losing, last_heap, .. } = quotient;
    let name = game.excerpt();
    let size = match order {
        1 => "1 element, which is not losing".into(),
        _ => format!("{order} elements, {losing} of them losing"),
    };
    let mut lines = vec![match quotient.period.zip(quotient.preperiod) {
        Some((period, preperiod)) => format!(
            "{name}: the misère quotient has {size}.\nThe heaps' elements have period {period} \
             from heap {preperiod}, proved (from heaps 0 to {last_heap})."
        ),
        None => {
            format!("{name}: PARTIAL. The misère quotient of heaps 0 to {last_heap} has {size}.")
        }
    }];
    lines.extend(quotient.stopped_by.filter(|&limit| limit != "interruption").map(|limit| {
        let why = if quotient.is_stalled() { ", where the quotient may be infinite" } else { "" };
        format!("The {limit} ran out at heap {}{why}.", last_heap + 1)
    }));
    match quotient.presentation() {
        None => lines.push("It is too large to print; -o FILE writes it.".into()),
        Some(Presentation { generators, relations, losing, heaps, .. }) => {
            let generators = generators.iter().map(|(name, heap)| format!("{name} = heap {heap}"));
            lines.push(paragraph("Generators:", generators.collect()));
            lines.push(paragraph(
                "Relations:",
                relations.iter().map(|pair| pair.join(" = ")).collect(),
            ));
            lines.push(paragraph("Losing:", losing));
            let heaps = heaps.iter().enumerate().map(|(heap, word)| format!("{heap}: {word}"));
            lines.push(paragraph("Heaps:", heaps.collect()));
        }
    }
    lines.join("\n")
}

fn paragraph(title: &str, mut items: Vec<String>) -> String {
    const INDENT: usize = 12;
    if items.len() > MOST_SHOWN {
        items.splice(MOST_SHOWN.., ["and more".into()]);
    }
    let (mut text, mut column) = (format!("{title:INDENT$}"), INDENT);
    for (place, item) in items.iter().enumerate() {
        if place > 0 && column + item.len() + 3 > LINE_WIDTH {
            text += &format!(",\n{:INDENT$}", "");
            column = INDENT;
        } else if place > 0 {
            text += ", ";
        }
        text += item;
        column += item.len() + 2;
    }
    if items.is_empty() { text + "none" } else { text }
}
