//! `grundy info`

use grundy::Info;
use grundy::reports::{GameInfo, StoredInfo, SweepInfo};

use super::Answer;
use super::context::Context;
use super::failure::Result;
use super::output::short;

/// A longer code has all its moves in the JSON.
const MOST_MOVES_SHOWN: usize = 30;

/// Say what a game, a table, a checkpoint or a sweep's file is, without computing values
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  grundy info 0.07              its moves in words, and its standard form
  grundy info t.grundy --json   how far a table has come, even while it is written
  grundy info octal.csv         how many of a sweep's games are done")]
pub struct Describe {
    /// A notation, a name, a .grundy file, a checkpoint, a sweep's CSV or a file of values
    #[arg(value_name = "GAME|FILE", required = true)]
    words: Vec<String>,
}

impl Describe {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let text = self.words.join(" ");
        let info = Info::of(&text, &context.options)?;
        let name = short(&text);
        context.print(&info, || match &info {
            Info::Game(game) => describe_game(game),
            Info::Table(table) => describe_stored(&format!("{name} is a native table"), table),
            Info::Checkpoint(saved) => describe_stored(&format!("{name} is a checkpoint"), saved),
            Info::Sweep(sweep) => describe_sweep(&name, sweep),
            Info::Values(file) => {
                format!("{name} lists the values of heaps {} to {}.", file.from, file.last_heap)
            }
            // The library may learn of more kinds, but never before this command does.
            #[allow(unreachable_patterns)]
            other => format!("{other:?}"),
        })?;
        Ok(Answer::Yes)
    }
}

fn describe_game(info: &GameInfo) -> String {
    // A named rule is too long for a heading, and its moves follow.
    let is_named_rule = !info.game.coordinates().is_empty() && !info.names.is_empty();
    let name = if is_named_rule { info.names.join(", ") } else { short(&info.game) };
    let names = if info.names.is_empty() || is_named_rule {
        String::new()
    } else {
        format!(" ({})", info.names.join(", "))
    };
    let heading = if info.moves.is_empty() { "has no move." } else { "has these moves:" };
    let mut lines = vec![format!("{name}{names} {heading}")];
    lines.extend(info.moves.iter().take(MOST_MOVES_SHOWN).map(|kind| format!("  {kind}")));
    if info.moves.len() > MOST_MOVES_SHOWN {
        lines.push(format!(
            "  There are {} more, which --json lists.",
            info.moves.len() - MOST_MOVES_SHOWN
        ));
    }
    lines.extend(
        info.same_as.iter().map(|twin| format!("It has the same moves as {}.", short(twin))),
    );
    match info.standard.as_ref().map(short).zip(info.shift) {
        Some((_, 0)) => lines.push("It is in standard form.".into()),
        Some((form, shift)) => {
            lines.push(format!(
                "Its standard form is {form}: heap n + {shift} of {name} is heap n of {form}."
            ));
        }
        None => {}
    }
    lines.extend(info.note.map(String::from));
    lines.join("\n")
}

fn describe_stored(opening: &str, info: &StoredInfo) -> String {
    let game = info.game.as_ref().map(short).unwrap_or_default();
    let task = match info.task {
        Some("outcome-period") => ", for `period --outcomes`".into(),
        Some(task) => format!(", for `{task}`"),
        None => String::new(),
    };
    let subject = if info.outcomes { "the outcomes have" } else { "the values have" };
    let period = match info.found.and_then(|found| Some((found, found.proof()?))) {
        Some((found, proof)) => format!("It states that {subject} {found}, proved ({proof})."),
        None => "It holds no period.".into(),
    };
    let census = match (info.max_value, info.rare_heaps, info.last_rare) {
        (Some(largest), Some(count), Some(last)) => {
            format!(
                "\nThe largest value is {largest}. Heap 0 aside, {count} heaps are rare, and none \
                 after heap {last}."
            )
        }
        _ => String::new(),
    };
    format!("{opening} of {game}{task}, with heaps 0 to {}.{census}\n{period}", info.last_heap)
}

fn describe_sweep(name: &str, info: &SweepInfo) -> String {
    let (Some(family_size), Some(shard), Some(shard_size)) =
        (info.family_size, info.shard, info.shard_size)
    else {
        return format!("{name} is the output of a sweep, and has no row yet.");
    };
    let sequence = match (info.misere, info.outcomes) {
        (Some(true), _) => "misère quotients",
        (_, Some(true)) => "outcomes",
        _ => "values",
    };
    let state = if info.is_finished { "a finished" } else { "an unfinished" };
    let limit = info.heap_limit.map_or_else(String::new, |heap| format!(" to heap {heap}"));
    let part = match shard == grundy::Shard::default() {
        true => String::new(),
        false => format!(" in shard {shard} of a family of {family_size}"),
    };
    format!(
        "{name} is {state} sweep of {sequence}{limit}, with {} of the {shard_size} \
         games{part}.\n{}",
        info.rows, info.summary
    )
}
