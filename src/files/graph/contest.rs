//! A contest's input: lines like `5 2`, each of which counts the moves that follow it.

use crate::base::error::Result;
use crate::files::text::{TextLine, is_separator};

/// Follows the lines of a graph for as long as they fit such an input.
pub struct Contest {
    /// The line of the first counts.
    line: Option<usize>,
    /// `None` before the first line, which may be their number.
    cases_left: Option<u64>,
    moves_left: u64,
    /// Whether a lone name follows the last move, as a count of queries or the end mark `-1` does.
    has_queries: bool,
    may_fit: bool,
}

impl Contest {
    pub fn new(may_fit: bool) -> Self {
        Self { line: None, cases_left: None, moves_left: 0, has_queries: false, may_fit }
    }

    /// Notes a line with one name or two.
    #[inline]
    pub fn note(&mut self, line: usize, first: &str, second: Option<&str>) {
        if !self.may_fit || self.has_queries {
            return;
        }
        let number = |name: &str| name.parse::<u64>().ok();
        match (self.cases_left, number(first), second.map(number)) {
            (None, Some(cases), None) => self.cases_left = Some(cases),
            (_, _, Some(_)) if self.moves_left > 0 => self.moves_left -= 1,
            (None | Some(1..), Some(positions), Some(Some(moves)))
                if positions > 0 || moves == 0 =>
            {
                self.cases_left = Some(self.cases_left.unwrap_or(1) - 1);
                self.moves_left = moves;
                self.line.get_or_insert(line);
            }
            (_, lone, None) => self.has_queries = lone != Some(0) && self.counting_line().is_some(),
            _ => self.may_fit = false,
        }
    }

    /// Notes that the next line may be counted, but holds no counts.
    pub fn expect_move(&mut self) {
        self.may_fit &= self.moves_left > 0 || self.has_queries;
    }

    /// The line of the first counts, if all the lines so far fit.
    pub fn counting_line(&self) -> Option<usize> {
        self.line.filter(|_| self.may_fit && self.cases_left == Some(0) && self.moves_left == 0)
    }
}

/// The first number of a `header` of counts. Another must be that of the `moves`, where known.
pub fn announced_positions(header: TextLine, moves: Option<u64>) -> Result<Option<u64>> {
    let words = header.text.split(is_separator).filter(|word| !word.is_empty());
    let counts: Vec<u64> =
        words.map(|word| word.parse().ok()).collect::<Option<_>>().unwrap_or_default();
    match (&counts[..], moves) {
        // `0,1` are the names that pandas gives to two columns.
        ([] | [_] | [0, 1], _) => Ok(None),
        ([_, others @ ..], Some(moves)) if !others.contains(&moves) => {
            Err(header.error(format!("this does not count the {moves} moves below; delete it")))
        }
        (&[positions, ..], _) => Ok(Some(positions)),
    }
}
