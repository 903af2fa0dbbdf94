//! The header of a table: the names of its columns, and the row numbers that R and pandas add.

use super::cells::{Splitter, separator_of};
use super::line::{Line, unquoted_matches};
use super::lists::{counts_up, is_numeric, words};
use crate::base::error::{Result, invalid};
use crate::base::number::{parse_count, to_ascii};

/// A header stands within this many lines of the top.
const MOST_TITLE_LINES: usize = 30;
/// Alone on a line, these name a column and are no title.
const LONE_NAMES: [&str; 7] = ["x", "v1", "value", "values", "g", "sg", "nimber"];

pub struct Header {
    /// In lower case. The row numbers have an empty name.
    pub names: Vec<String>,
    /// That of the rows.
    pub separator: u8,
    /// The cells of the first rows.
    sample: Vec<Vec<String>>,
}

impl Header {
    /// The cells of `line`, as names to look up.
    pub fn names_on(line: Line) -> Vec<String> {
        let mut splitter = Splitter::default();
        let cells = splitter.cells(line, separator_of(line.text)).unwrap_or_default();
        let name = |cell: &&str| {
            if cell.starts_with("Unnamed: ") { String::new() } else { Self::name(cell) }
        };
        cells.iter().map(name).collect()
    }

    /// How `cell` is spelled among the names.
    pub fn name(cell: &str) -> String {
        to_ascii(cell).trim().to_lowercase()
    }

    /// Takes `line` for the header of `rows`, whether or not it [fits](Self::fits) them.
    pub fn over(line: Line, rows: &[Line]) -> Self {
        let own_separator = separator_of(line.text);
        let separator = match rows.first().map(|row| separator_of(row.text)) {
            Some(b' ') if own_separator == b'\t' => own_separator,
            Some(b';') if own_separator == b',' && has_unquoted_rule(rows[0].text) => own_separator,
            Some(separator) => separator,
            None => own_separator,
        };
        let mut splitter = Splitter::default();
        let cells = |&row: &Line| {
            Some(splitter.cells(row, separator).ok()?.into_iter().map(String::from).collect())
        };
        let mut header = Self {
            names: Self::names_on(line),
            separator,
            sample: rows.iter().map_while(cells).collect(),
        };
        // R's `write.table`, and pandas on the screen, give the row numbers no cell in the header.
        let is_quoted = rows.first().is_some_and(|row| row.text.starts_with('"'));
        let is_like_r = separator == b' ' && (is_quoted || !header.named(&LONE_NAMES).is_empty());
        let is_one_short = header.sample.iter().all(|row| row.len() == header.names.len() + 1);
        if is_one_short
            && (header.names.len() > 1 || is_like_r)
            && matches!(header.first_count(0), Some(0 | 1))
        {
            header.names.insert(0, String::new());
        }
        header
    }

    /// The header above the numbers of a table, and the place of its first row in `lines`.
    /// `is_known` says whether names are beyond doubt those of columns. Other words count only
    /// right above `body`, the first line that starts with a number, and only if they fit it.
    pub fn above_numbers(
        lines: &[Line],
        body: usize,
        is_known: impl Fn(&[String]) -> bool,
    ) -> Option<(Self, usize)> {
        let has_number = |line: &Line| words(line.text).any(is_numeric);
        let is_known_header = |line: &Line| !has_number(line) && is_known(&Self::names_on(*line));
        if let Some(first) = lines[..body.min(MOST_TITLE_LINES)].iter().position(is_known_header) {
            // A row of units, or a second header, may lie between.
            let start = (first..lines.len()).find(|&at| has_number(&lines[at]))?;
            let last = lines[..start].iter().rposition(is_known_header)?;
            let header = Self::over(lines[last], &lines[start..]);
            let is_prose =
                separator_of(lines[last].text) == b' ' && header.names.len() > 2 && !header.fits();
            if !is_prose {
                return Some((header, start));
            }
        }
        if Self::is_numbered(&lines[body..]) {
            return Some((Self::over(lines[body], &lines[body + 1..]), body + 1));
        }
        let line = lines[body.checked_sub(1)?];
        let header = Self::over(line, &lines[body..]);
        let is_delimited =
            separator_of(line.text) != b' ' && separator_of(line.text) == header.separator;
        let is_quoted = line.text.starts_with('"');
        (header.fits() && (is_delimited || is_quoted || header.names.len() <= 2))
            .then_some((header, body))
    }

    /// Whether the first of `lines` is `,0,1`: what pandas writes above columns without names.
    pub fn is_numbered(lines: &[Line]) -> bool {
        let [line, row, ..] = lines else { return false };
        let names = Self::names_on(*line);
        let is_own_place = |(place, name): (usize, &String)| place.to_string() == *name;
        names.first().is_some_and(String::is_empty)
            && names[1..].iter().enumerate().all(is_own_place)
            && Self::names_on(*row).first().is_some_and(|cell| !cell.is_empty())
    }

    /// Whether the first row has a cell for each name.
    pub fn fits(&self) -> bool {
        self.sample.first().is_some_and(|row| row.len() == self.names.len())
    }

    /// Whether the first column numbers the rows.
    pub fn has_row_numbers(&self) -> bool {
        self.names.first().is_some_and(String::is_empty) && self.numbers(0).is_some()
    }

    /// The places of the columns, without the row numbers and the empty ones.
    pub fn columns(&self) -> Vec<usize> {
        (0..self.names.len())
            .filter(|&place| !self.names[place].is_empty() || self.is_unnamed_data(place))
            .collect()
    }

    fn is_unnamed_data(&self, place: usize) -> bool {
        let is_filled = |row: &Vec<String>| row.get(place).is_some_and(|cell| !cell.is_empty());
        self.sample.iter().any(is_filled) && !(place == 0 && self.has_row_numbers())
    }

    /// The places of the columns that have one of these names.
    pub fn named(&self, names: &[&str]) -> Vec<usize> {
        (0..self.names.len()).filter(|&place| names.contains(&self.names[place].as_str())).collect()
    }

    /// The first cells of a column, if they are all numbers.
    pub fn numbers(&self, place: usize) -> Option<Vec<u64>> {
        self.sample.iter().map(|row| parse_count(row.get(place)?).ok()).collect()
    }

    /// The first number of a column that counts up by one.
    pub fn first_count(&self, place: usize) -> Option<u64> {
        self.numbers(place).filter(|numbers| counts_up(numbers))?.first().copied()
    }

    /// The cells of a row, one for each name.
    pub fn cells<'a>(&self, splitter: &'a mut Splitter, row: Line<'a>) -> Result<Vec<&'a str>> {
        let mut cells = splitter.cells(row, self.separator)?;
        // Tabs also line columns up.
        if self.separator == b'\t' && cells.len() > self.names.len() {
            cells.retain(|cell| !cell.is_empty());
        }
        // Between spaces an empty cell leaves no trace, and the others shift.
        if cells.len() > self.names.len()
            || self.separator == b' ' && cells.len() < self.names.len()
        {
            invalid!(
                "the header has {} columns, and this row has {}",
                self.names.len(),
                cells.len()
            );
        }
        cells.resize(self.names.len(), "");
        Ok(cells)
    }
}

/// Between commas a rule needs no quotes around the semicolons that separate its kinds of move.
fn has_unquoted_rule(row: &str) -> bool {
    let before = &row[..unquoted_matches(row, ";").next().unwrap_or(0)];
    let is_rule =
        |cell: &str| cell.trim_start().strip_prefix("rule").is_some_and(|rest| rest.contains(':'));
    Header::name(before).split(',').any(is_rule) && unquoted_matches(row, ",").next().is_some()
}
