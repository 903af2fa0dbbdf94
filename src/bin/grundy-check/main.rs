//! `grundy-check` confirms a table, a checkpoint or a misère quotient from the rules alone. It
//! shares no code with `grundy`, and `docs/checker.md` is its manual.
//!
//! `file` reads what is stated, and `sequence` makes that a claimed value for every heap. `audit`
//! compares these with what an `engine` computes, and `theorems` and `conditions` say how many
//! heaps, and what else, a period needs.

#![forbid(unsafe_code)]

#[macro_use]
mod failure;

mod audit;
mod conditions;
mod engine;
mod file;
mod game;
mod journal;
mod quotient;
mod sequence;
mod splits;
mod theorems;
mod value_set;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use serde_json::{Value, json};

use audit::{Audit, Share};
use failure::{Failure, Result};
use file::Claim;
use game::Game;
use journal::Journal;
use quotient::Certificate;
use sequence::Sequence;

/// Confirms a table, a checkpoint or a misère quotient, and its period, from the rules alone
#[derive(Parser)]
#[command(name = "grundy-check", version, after_help = EXAMPLES)]
struct Arguments {
    /// A native table, a checkpoint, or a certificate of `grundy quotient`
    file: PathBuf,
    /// Check only part I of K, counting from 0
    #[arg(long, value_name = "I/K", value_parser = parse_shard)]
    shard: Option<Share>,
    /// Check only K random stretches
    #[arg(long, value_name = "K", conflicts_with = "shard")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    sample: Option<u32>,
    /// Note in this file what has passed, and skip what it notes already
    #[arg(long, value_name = "FILE")]
    journal: Option<PathBuf>,
    /// Threads [default: all cores]
    #[arg(short = 'j', long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

const EXAMPLES: &str = "\
Exit status: 0 confirmed, 1 something is false, 2 the file cannot be read or checked.

Examples:
  grundy-check t.grundy
  grundy-check 0.106.state --journal 0.106.journal    stop it, and run it again
  grundy-check 0.454.state --shard 0/8 --json";

fn parse_shard(text: &str) -> std::result::Result<Share, &'static str> {
    match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
        Some((Ok(index), Ok(count))) if index < count => Ok(Share::Shard { index, count }),
        _ => Err("write I/K with I from 0 to K - 1, as in 0/8"),
    }
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let mut report = json!({
        "ok": true, "problem": null, "game": null, "sequence": "values", "heaps": 0,
        "heaps_checked": 0, "period_confirmed": false, "preperiod": null, "period": null,
        "saltus": null, "proof": null, "not_checked": [], "stretches_from_journal": 0,
    });
    let path = arguments.file.display();
    let (status, text) = match check(&arguments, &mut report) {
        Ok(text) => (0, text),
        Err(Failure::False(why)) => (1, format!("{path} is NOT CONFIRMED: {why}.")),
        Err(Failure::Error(why)) => (2, format!("{path} cannot be checked: {why}")),
    };
    if status != 0 {
        report["ok"] = json!(false);
        report["problem"] = json!(text);
    }
    if status == 2 {
        _ = writeln!(std::io::stderr(), "error: {text}");
    }
    let printed = match status {
        _ if arguments.json => writeln!(std::io::stdout(), "{report}"),
        2 => Ok(()),
        _ => writeln!(std::io::stdout(), "{text}"),
    };
    ExitCode::from(printed.map_or(2, |()| status))
}

/// Fills in the report as it goes, and returns the same in words.
fn check(arguments: &Arguments, report: &mut Value) -> Result<String> {
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.map_or(0, usize::from));
    pool.build_global().map_err(std::io::Error::other)?;
    let sample = arguments.sample.map(|size| Share::Sample(size as usize));
    let share = arguments.shard.or(sample).unwrap_or(Share::All);

    if let Some(certificate) = file::open_certificate(&arguments.file)? {
        require!(
            share == Share::All && arguments.journal.is_none(),
            Error,
            "a quotient is checked whole"
        );
        return check_quotient(&certificate, report);
    }
    let file = file::open(&arguments.file)?;
    let (heaps, claim) = (file.end(), file.claim);
    let (notation, game, mut not_checked) = game_of(&file.notation)?;
    let sequence = if file.holds_outcomes { "outcomes" } else { "values" };
    not_checked.extend(file.unchecked.map(String::from));
    report["game"] = json!(notation);
    report["sequence"] = json!(sequence);
    report["heaps"] = json!(heaps);

    let to_fill = claim.map_or(Ok(0), |claim| theorems::heaps_to_hold(claim, &game, &file))?;
    let journal = arguments.journal.as_ref().map(|path| Journal::open(path, &file));
    let journal = journal.transpose()?.unwrap_or_default();
    let inherited = journal.inherited();
    report["stretches_from_journal"] = json!(inherited);
    let mut audit = Audit::new(Sequence::new(&game, file)?.filled_to(to_fill)?, share, journal);
    match claim {
        Some(claim) => theorems::confirm(claim, &mut audit)?,
        None => audit.confirm_below(heaps)?,
    }

    let checked: u64 =
        audit.passed.iter().map(|passed| passed.end.min(heaps).saturating_sub(passed.start)).sum();
    let mut lines = vec![match heaps {
        0 => format!("{notation}: the file stores no {sequence}."),
        _ if checked == heaps => {
            format!("{notation}: the {sequence} of heaps 0 to {} are confirmed.", heaps - 1)
        }
        _ => format!("{notation}: no false {sequence} in {checked} of {heaps} heaps."),
    }];
    if share != Share::All {
        not_checked.push(format!("the other {} heaps, on which these may rest", heaps - checked));
    }
    match claim {
        None => lines.push("The file holds no proved period.".into()),
        Some(_) if share != Share::All => {
            not_checked.push("the period, which needs every heap".into())
        }
        Some(Claim { proof, preperiod, period, saltus }) => {
            let proof = theorems::name(proof)?;
            report["period_confirmed"] = json!(true);
            report["preperiod"] = json!(preperiod);
            report["period"] = json!(period);
            report["saltus"] = json!(saltus);
            report["proof"] = json!(proof);
            let saltus = if saltus == 0 { String::new() } else { format!(" with saltus {saltus}") };
            let pattern = format!("period {period}{saltus} from heap {preperiod}");
            lines.push(format!(
                "The {sequence} have {pattern}: confirmed ({proof}), and the least."
            ));
        }
    }
    if inherited > 0 {
        lines.push(format!("By the journal, {inherited} stretches had passed in earlier runs."));
    }
    report["heaps_checked"] = json!(checked);
    report["not_checked"] = json!(not_checked);
    lines.extend(not_checked.iter().map(|what| format!("Not checked: {what}.")));
    Ok(lines.join("\n"))
}

/// The game that a file names, its notation, and what is taken on trust in that.
fn game_of(stored: &str) -> Result<(String, Game, Vec<String>)> {
    // A rule that is really a set or a code names that game in a comment.
    let (rule, notation) = stored.split_once(" # ").unwrap_or(("", stored));
    let Some(game) = Game::parse(notation) else {
        let why = match notation.contains("rule") {
            true => ": it cannot check a rule of one's own, unless that is a set or a code",
            false => "",
        };
        let more = if notation.len() > 100 { "..." } else { "" };
        fail!(Error, "this checker does not know the rules of `{notation:.100}{more}`{why}")
    };
    let trusted = (!rule.is_empty()).then(|| format!("that `{rule:.100}` is this game"));
    Ok((notation.into(), game, Vec::from_iter(trusted)))
}

fn check_quotient(certificate: &Certificate, report: &mut Value) -> Result<String> {
    let Certificate { order, heaps, preperiod, period, .. } = certificate;
    let (notation, game, not_checked) = game_of(&certificate.game.escape_default().to_string())?;
    report["game"] = json!(notation);
    report["sequence"] = json!("misere");
    report["heaps"] = json!(heaps.len());
    certificate.confirm(&game)?;
    report["order"] = json!(order);
    report["heaps_checked"] = json!(heaps.len());
    report["not_checked"] = json!(not_checked);
    let mut text = format!(
        "{notation}: the misère quotient of heaps 0 to {}, with {order} elements, is confirmed.",
        heaps.len() - 1
    );
    if let Some((preperiod, period)) = preperiod.zip(*period) {
        report["period_confirmed"] = json!(true);
        report["preperiod"] = json!(preperiod);
        report["period"] = json!(period);
        report["proof"] = json!("quotient");
        text += &format!(
            "\nIt is that of all heaps, with period {period} from heap {preperiod}: confirmed, \
             and the least."
        );
    }
    Ok(not_checked.iter().fold(text, |text, what| format!("{text}\nNot checked: {what}.")))
}
