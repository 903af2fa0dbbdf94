//! A rule of one's own: a small language that lists the moves from a heap or a tuple.
//! `docs/rules.md` teaches it.
//!
//! | Step | Files |
//! |---|---|
//! | Text to [`syntax`] | `tokens`, `scope`, `expressions`, `grammar` |
//! | Syntax to text | `canonical` |
//! | Syntax to moves | `arithmetic`, `lists`, `sets`, `work`, `walker`, `evaluator` |
//! | Syntax to a set or a code with the same moves | `twin` |

mod arithmetic;
mod canonical;
mod evaluator;
mod expressions;
mod grammar;
mod lists;
mod loops;
mod position;
mod scope;
mod sets;
pub mod syntax;
mod tokens;
mod twin;
mod walker;
mod work;

pub use evaluator::Evaluator;
pub use loops::{Formula, Loops};
pub use position::Position;
pub use sets::Sets;
pub use walker::{Stop, Turns, Walker};

use std::sync::Arc;

use super::{Kind, Run, Shape};
use crate::base::error::{Error, Result};
use crate::base::number::to_ascii;
use scope::Scope;
use syntax::MoveKind;
use tokens::{Input, Parsed};

/// The name of the heap, unless the rule gives another.
const HEAP: &str = "n";

pub const MOST_COORDINATES: usize = 4;
/// Of the text as it is given, and of its canonical form.
pub const MOST_CHARACTERS: usize = 100_000;
const MOST_NAMES: usize = 1000;
/// Operations one inside another, and clauses in a row. It bounds every recursion on a rule.
const MOST_NESTING: usize = 100;
/// The turns of all loops, for one position.
pub const MOST_TURNS: u64 = 100_000_000;
/// The heaps or tuples that one move leaves.
pub const MOST_PARTS: usize = 1 << 16;

/// It displays as its canonical text.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    /// The name of each slot.
    pub names: Vec<String>,
    /// The number of coordinates, which is 1 for a heap.
    pub dimensions: usize,
    pub kinds: Vec<MoveKind>,
    /// The most that one turn may cost: see [`work`].
    pub work: u64,
}

impl Rule {
    /// The heading of the values in a table, where the names of the coordinates head the other
    /// columns.
    pub const VALUE_COLUMN: &str = "value";

    /// Whether `text` starts as a rule does.
    pub fn is_meant_by(text: &str) -> bool {
        // A sweep asks this of millions of other games.
        text.trim_start().starts_with(['r', 'R', 'ｒ', 'Ｒ']) && {
            let start: String = text.trim_start().chars().take(100).collect();
            grammar::starts_header(&Input { input: &plain(&start), state: Scope::default() })
        }
    }

    pub fn parse(text: &str) -> Result<Self> {
        Self::parse_after(None, "the rule", text)
    }

    /// Reads the `text` of the file `name`. `header` is what stood before the file's name, such as
    /// `rule(a, b):`.
    pub fn parse_file(header: &str, name: &str, text: &str) -> Result<Self> {
        Self::parse_after(
            parse_with("the rule", header, Scope::default(), grammar::header)?,
            name,
            text,
        )
    }

    fn parse_after(coordinates: Option<Vec<String>>, name: &str, text: &str) -> Result<Self> {
        let rule =
            parse_with(name, text, Scope::default(), |input| grammar::rule(input, coordinates))?;
        check_length(name, &rule.to_string())?;
        Ok(rule)
    }

    /// The names of the coordinates.
    pub fn coordinates(&self) -> &[String] {
        &self.names[..self.dimensions]
    }

    /// The canonical text of each kind of move.
    pub fn kinds_as_text(&self) -> impl Iterator<Item = String> {
        self.kinds.iter().map(|kind| canonical::Shown(kind, &self.names).to_string())
    }

    /// Whether some move is written to leave more than one position.
    pub fn leaves_sums(&self) -> bool {
        self.kinds.iter().any(|kind| {
            kind.parts.len() > 1 || kind.parts.iter().any(|part| !part.clauses.is_empty())
        })
    }
}

/// Nothing is claimed of a rule's moves, so no theorem applies to it.
impl Kind for Arc<Rule> {
    fn shape(&self) -> Shape {
        Shape {
            longest_move: None,
            most_parts: MOST_PARTS as u32,
            is_subtraction: false,
            has_unequal_parts: false,
            largest_forbidden: None,
            closed_form: None,
        }
    }

    /// No amount is known to be allowed from every heap.
    fn takes(&self, _: u64) -> Vec<Run> {
        Vec::new()
    }

    fn estimate_takes(&self, _: u64) -> u64 {
        0
    }
}

/// Letter case and full-width characters make no difference, as in every notation. Nor does the
/// kind of line break.
fn plain(text: &str) -> String {
    const LINE_BREAKS: [char; 7] = ['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];
    let text = text.replace("\r\n", "\n");
    text.split(LINE_BREAKS)
        .map(|line| to_ascii(line).to_ascii_lowercase())
        .collect::<Vec<_>>()
        .join("\n")
}

fn check_length(name: &str, text: &str) -> Result<()> {
    match text.chars().nth(MOST_CHARACTERS) {
        Some(_) => Err(Error::Limit(format!(
            "{name} is too long: the limit is {MOST_CHARACTERS} characters"
        ))),
        None => Ok(()),
    }
}

/// Runs `parser` on `text`, which messages call `name`.
fn parse_with<T>(
    name: &str,
    text: &str,
    scope: Scope,
    parser: impl FnOnce(&mut Input) -> Parsed<T>,
) -> Result<T> {
    check_length(name, text)?;
    let text = plain(text);
    parser(&mut Input { input: &text, state: scope })
        .map_err(|problem| problem.in_text(name, &text))
}

#[cfg(test)]
pub mod tests;
