//! `grundy options`

use std::collections::BTreeSet;
use std::time::Duration;

use grundy::frontend::{parse_count, parse_heap};
use grundy::reports::{OptionList, ValuedOption};
use grundy::{Position, Reading, Referee, Subject};

use super::Answer;
use super::context::Context;
use super::failure::Result;
use super::output::has_tuples;
use super::units::parse_time;

/// Show why a position has its value: its options, their values, and the mex
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  grundy options sub:1,3,4 9
  grundy options kayles 5
  grundy options wythoff 2,3")]
pub struct ShowOptions {
    /// A notation (0.137, sub:1,3,4), a name (kayles), a rule or a .grundy file
    game: String,
    /// A heap, or coordinates such as 3,5
    position: String,
    /// List this many options at most
    #[arg(long, value_name = "K", default_value = "1000", value_parser = parse_count)]
    moves: u64,
    /// Work for this long at most [default: 1m]
    #[arg(long, value_name = "T", value_parser = parse_time)]
    time: Option<Duration>,
}

impl ShowOptions {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let subject = Subject::open(&self.game, &Reading::default(), &context.options)?;
        let position = match has_tuples(subject.game()) {
            true => self.position.parse()?,
            false => Position::from(parse_heap(&self.position)?),
        };
        let mut referee = Referee::new([subject])?.time(self.time);
        let list = context.watch("heaps", || referee.options(0, position, self.moves as usize))?;
        context.print(&list, || text(&list))?;
        Ok(Answer::Yes)
    }
}

fn text(list: &OptionList) -> String {
    let OptionList { game, position, value, options, more_options, .. } = list;
    let kind = if position.heap().is_some() { "Heap" } else { "Position" };
    let subject = format!("{kind} {position} of {}", game.excerpt());
    if options.is_empty() && !more_options {
        return format!("{subject} has no move, so its value is 0.");
    }
    let rows: Vec<_> = options.iter().map(cells).collect();
    let width = rows.iter().map(|[left, _]| left.len()).fold("Leaves".len(), usize::max);
    let mut lines =
        vec![format!("{subject} has these options:"), format!("  {:width$}  Value", "Leaves")];
    lines.extend(rows.iter().map(|[left, value]| format!("  {left:width$}  {value}")));
    let values: BTreeSet<u64> = options.iter().map(|option| option.value).collect();
    lines.push(match more_options {
        true => format!("There are more; --moves K lists the first K. The mex of all is {value}."),
        false => format!(
            "Its value is the least number missing: mex{{{}}} = {value}.",
            joined(values, ", ")
        ),
    });
    lines.join("\n")
}

fn cells(option: &ValuedOption) -> [String; 2] {
    let ValuedOption { to, values, value, .. } = option;
    match to.len() {
        0 => ["nothing".into(), "0".into()],
        1 => [to[0].to_string(), value.to_string()],
        _ => [joined(to, " + "), format!("{} = {value}", joined(values, " xor "))],
    }
}

fn joined(items: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}
