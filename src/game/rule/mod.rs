//! A rule of one's own: a small language that lists the moves from a heap or a tuple.
//! `docs/rules.md` teaches it.
//!
//! | Step | Files |
//! |---|---|
//! | Text to [`syntax`] | `text`, `tokens`, `problem`, `scope`, `expressions`, `grammar` |
//! | Syntax to text | `canonical` |
//! | Syntax to moves | `arithmetic`, `lists`, `sets`, `work`, `walker`, `evaluator` |
//! | Syntax to a set or a code with the same moves | `twin` |

mod arithmetic;
mod canonical;
mod evaluator;
mod expressions;
mod grammar;
mod limits;
mod lists;
mod loops;
mod position;
mod problem;
mod scope;
mod sets;
pub mod syntax;
mod text;
mod tokens;
mod twin;
mod walker;
mod work;

pub use evaluator::{Evaluator, list_parts};
pub use limits::{MOST_CHARACTERS, MOST_COORDINATES, MOST_PARTS, MOST_TURNS};
pub use loops::{Formula, Loops};
pub use position::Position;
pub use sets::Sets;
pub use syntax::Rule;
pub use walker::{WalkStop, Walked, Walker};

use std::sync::Arc;

use super::{Kind, Run, Shape};
use crate::base::error::Result;
use scope::Scope;
use text::{check_length, parse_with, plain};
use tokens::RuleText;

impl Rule {
    /// The heading of the values in a table, where the names of the coordinates head the other
    /// columns.
    pub const VALUE_COLUMN: &str = "value";

    /// Nothing is claimed of the moves, so no theorem applies.
    pub(super) const SHAPE: Shape = Shape {
        longest_move: None,
        most_parts: MOST_PARTS as u32,
        is_subtraction: false,
        has_unequal_parts: false,
        largest_forbidden: None,
        closed_form: None,
    };

    /// Whether `text` starts as a rule does.
    pub fn is_meant_by(text: &str) -> bool {
        // A sweep asks this of millions of other games.
        text.trim_start().starts_with(['r', 'R', 'ｒ', 'Ｒ']) && {
            let start: String = text.trim_start().chars().take(100).collect();
            grammar::starts_header(&RuleText { input: &plain(&start), state: Scope::default() })
        }
    }

    pub fn parse(text: &str) -> Result<Self> {
        Self::parse_after(None, "the rule", text)
    }

    /// Reads the `text` of the file `name`. `header` is what stood before the file's name, such as
    /// `rule(a, b):`.
    pub fn parse_file(header: &str, name: &str, text: &str) -> Result<Self> {
        let coordinates = parse_with("the rule", header, Scope::default(), grammar::header)?;
        Self::parse_after(coordinates, name, text)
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

impl Kind for Arc<Rule> {
    fn shape(&self) -> Shape {
        Rule::SHAPE
    }

    /// No amount is known to be allowed from every heap.
    fn takes(&self, _: u64) -> Vec<Run> {
        Vec::new()
    }

    fn estimate_takes(&self, _: u64) -> u64 {
        0
    }
}

#[cfg(test)]
pub mod tests;
