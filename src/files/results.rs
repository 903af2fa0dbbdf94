//! A table with a row for each game: a sweep's file, a part of one, or a census made from one. All
//! that reads such a file starts here.

use super::text::{Head, Header, Input, TableRow, TableRows};
use crate::base::error::{Result, invalid};
use crate::base::show::excerpt;

pub struct ResultTable {
    pub header: Header,
    rows: TableRows,
}

impl ResultTable {
    /// The header in `head` that has all the names of one of the `choices`.
    pub fn find_header(head: &Head, choices: &[&[&str]]) -> Option<Header> {
        let has_all = |names: &[String]| {
            choices
                .iter()
                .any(|choice| choice.iter().all(|&own| names.iter().any(|name| name == own)))
        };
        let lines = head.lines();
        // Between spaces, "My game" is a title.
        let is_header = |header: &Header| {
            let is_quoted = lines[header.place].text.starts_with('"');
            header.separator != b' '
                || is_quoted
                || header.width() == 1
                || header.width() > 2 && header.fits()
        };
        Header::candidates(&lines, lines.len(), has_all).find(is_header)
    }

    pub fn new(input: Input, header: Header) -> Result<Self> {
        Ok(Self { rows: header.rows(input)?.keeping_comments(), header })
    }

    pub fn input(&self) -> &Input {
        self.rows.input()
    }

    /// The place of the one column of this name.
    pub fn place(&self, name: &str) -> Result<usize> {
        let file = &self.input().name;
        match self.header.named(&[&Header::name(name)])[..] {
            [place] => Ok(place),
            [] => {
                invalid!("{file} has no column {}; it has {}", excerpt(name), self.header.listed())
            }
            _ => invalid!("{file} has two columns called {}", excerpt(name)),
        }
    }

    pub fn next_row(&mut self) -> Result<Option<TableRow<'_>>> {
        self.rows.next_row()
    }
}

/// Undoes what loses nothing: R writes an empty cell as `NA`, and pandas writes 71 as `71.0` beside
/// empty cells.
pub fn restored_number(cell: &str) -> &str {
    // A float with more digits may have been rounded.
    const MOST_DIGITS: usize = 15;
    match cell.strip_suffix(".0") {
        _ if cell == "NA" => "",
        Some(whole) if whole.len() <= MOST_DIGITS => whole,
        _ => cell,
    }
}
