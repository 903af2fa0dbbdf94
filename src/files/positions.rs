//! The lines of `solve -`: a sum of heaps, or of tuples, on each.

use std::path::Path;

use super::numbers::has_thousands;
use super::text::{Input, TextLine};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result, invalid};
use crate::base::number::{parse_heap, to_ascii};
use crate::base::show::excerpt;
use crate::game::Position;

/// What a position of a sum takes in memory while the sum is solved.
const BYTES_PER_POSITION: u64 = 64;

pub struct PositionLines {
    input: Input,
    budget: Budget,
    has_tuples: bool,
}

impl PositionLines {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path, has_tuples: bool, budget: &Budget) -> Result<Self> {
        let mut input = Input::open(path, budget)?;
        input.is_of_numbers = true;
        Ok(Self { input, budget: budget.clone(), has_tuples })
    }

    /// The positions on the next line, which are none if it is blank. `None` at the end.
    pub fn next_line(&mut self) -> Result<Option<Vec<Position>>> {
        let Some(line) = self.input.next_line()? else { return Ok(None) };
        if line.is_blank() {
            return Ok(Some(Vec::new()));
        }
        let words = line.text.split_whitespace().count() as u64;
        self.budget.check_scratch(words * BYTES_PER_POSITION, "the sum on one line")?;
        let positions = if self.has_tuples { tuples_on(line) } else { heaps_on(line) };
        positions.map(Some).map_err(|error| line.locate(error))
    }

    /// The number of the line that was read last.
    pub fn number(&self) -> usize {
        self.input.last_line().number
    }

    /// Makes `error` name that line.
    pub fn locate(&self, error: Error) -> Error {
        self.input.last_line().locate(error)
    }

    /// Whether the next line can be had without waiting.
    pub fn has_line_ready(&self) -> bool {
        self.input.arrived().contains('\n')
    }
}

/// The tuples that a line lists. A space beside a comma or inside brackets
/// separates nothing.
fn tuples_on(line: TextLine) -> Result<Vec<Position>> {
    let mut tuples: Vec<String> = Vec::new();
    for word in to_ascii(line.text).split_whitespace() {
        match tuples.last_mut() {
            Some(tuple)
                if tuple.ends_with([',', '(', '[']) || word.starts_with([',', ')', ']']) =>
            {
                tuple.push_str(word)
            }
            _ => tuples.push(word.into()),
        }
    }
    tuples.iter().map(|tuple| tuple.trim_matches('"').parse()).collect()
}

/// The heaps that a line lists.
fn heaps_on(line: TextLine) -> Result<Vec<Position>> {
    let is_doubtful = |word: &&str| to_ascii(word).contains(',') || has_thousands(word);
    if let Some(word) = line.text.split([' ', '\t']).find(is_doubtful) {
        invalid!(
            "'{}' could be one heap or several; separate heaps with spaces, and write large ones \
             like 1_000",
            excerpt(word)
        );
    }
    line.text
        .split_whitespace()
        .map(|word| Ok(parse_heap(word.trim_matches('"'))?.into()))
        .collect()
}
