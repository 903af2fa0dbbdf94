//! The header of a table. It names the columns, and decides the separator.

use super::input::Input;
use super::line::{TextLine, is_rule};
use super::table::TableRows;
use crate::base::error::{Result, invalid};
use crate::base::number::{parse_count, to_ascii};
use crate::base::show::{excerpt, excerpt_of};

/// A header stands within this many lines of the top.
const MOST_TITLE_LINES: usize = 30;
/// Alone on a line, these name a column and are no title.
const LONE_NAMES: [&str; 7] = ["x", "v1", "value", "values", "g", "sg", "nimber"];
const MOST_LISTED_CHARACTERS: usize = 250;

pub struct TableHeader {
    /// Its place among the lines of the head.
    pub place: usize,
    pub separator: u8,
    /// As they are written. The row numbers of R and pandas have an empty one.
    pub labels: Vec<String>,
    /// The same, as [`column_name`] spells them.
    pub names: Vec<String>,
    /// The cells of the first rows.
    pub sample: Vec<Vec<String>>,
    /// Whether more than spaces set its cells apart. If not, it may be a title in words.
    pub has_cells: bool,
    file: String,
    first_row_line: usize,
}

impl TableHeader {
    /// Each of the first `top` of `lines`, taken as a header.
    pub fn candidates(lines: &[TextLine], top: usize) -> impl Iterator<Item = Self> {
        (0..top.min(lines.len()).min(MOST_TITLE_LINES)).filter_map(|place| Self::at(lines, place))
    }

    /// The separator is the one that gives the most cells, and spaces if none gives two.
    fn at(lines: &[TextLine], place: usize) -> Option<Self> {
        let line = lines[place];
        let cut = |separator: u8| Some((separator, cells_of(&[line], separator).pop()?));
        let present = "|,;\t".bytes().filter(|&separator| line.raw.contains(char::from(separator)));
        let widest = present.filter_map(cut).max_by_key(|(_, cells)| filled_len(cells));
        let (separator, mut labels) =
            widest.filter(|(_, cells)| cells.len() > 1).or_else(|| cut(b' '))?;
        labels.iter_mut().filter(|label| label.starts_with("Unnamed: ")).for_each(String::clear);
        labels.truncate(filled_len(&labels));
        let underline = lines.get(place + 1).filter(|below| is_rule(below.text));
        let sample = cells_of(&lines[place + 1 + usize::from(underline.is_some())..], separator);
        // R gives its row numbers no cell in the header, which it mostly quotes or indents.
        let is_lone = LONE_NAMES.iter().any(|name| line.text.eq_ignore_ascii_case(name));
        let is_numbered =
            |row: &Vec<String>| filled_len(row) == labels.len() + 1 && parse_count(&row[0]).is_ok();
        let lacks_cell = (is_lone || line.raw.starts_with(['"', ' ']))
            && !sample.is_empty()
            && sample.iter().all(is_numbered);
        labels.splice(..0, lacks_cell.then(String::new));
        Some(Self {
            place,
            separator,
            names: labels.iter().map(|label| column_name(label)).collect(),
            labels,
            sample,
            has_cells: separator != b' ' || line.text.starts_with('"') || lacks_cell,
            file: line.file.into(),
            first_row_line: underline.unwrap_or(&line).number + 1,
        })
    }

    /// The rows below the header, in the file that it was found in.
    pub fn rows(&self, mut input: Input) -> Result<TableRows> {
        input.skip_to(self.first_row_line)?;
        Ok(TableRows::new(input, self.separator, Some(self.names.len())))
    }

    /// Whether the first row has a cell for each name, and no more.
    pub fn fits(&self) -> bool {
        let fits = |row: &Vec<String>| (filled_len(row)..=row.len()).contains(&self.names.len());
        self.sample.first().is_some_and(fits)
    }

    /// The places of the columns that have one of these names, in the order of the names.
    pub fn named(&self, names: &[&str]) -> Vec<usize> {
        let places = |name| (0..self.names.len()).filter(move |&place| self.names[place] == name);
        names.iter().copied().flat_map(places).collect()
    }

    /// The place of the one column of this name.
    pub fn column(&self, name: &str) -> Result<usize> {
        let (file, shown) = (&self.file, excerpt(name));
        match self.named(&[&column_name(name)])[..] {
            [place] => Ok(place),
            [] => invalid!("{file} has no column {shown}; it has {}", self.listed()),
            _ => invalid!("{file} has two columns called {shown}"),
        }
    }

    pub fn has_row_numbers(&self) -> bool {
        self.names.first().is_some_and(String::is_empty) && self.numbers(0).is_some()
    }

    /// The places of the columns, without the row numbers and those that are empty throughout.
    pub fn columns(&self) -> Vec<usize> {
        let is_used = |&place: &usize| {
            !self.names[place].is_empty() || self.cells(place).any(|cell| !cell.is_empty())
        };
        (usize::from(self.has_row_numbers())..self.names.len()).filter(is_used).collect()
    }

    /// The first cells of a column.
    pub fn cells(&self, place: usize) -> impl Iterator<Item = &str> {
        self.sample.iter().map(move |row| row.get(place).map_or("", String::as_str))
    }

    /// The same, if they are all numbers.
    pub fn numbers(&self, place: usize) -> Option<Vec<u64>> {
        self.cells(place).map(|cell| parse_count(cell).ok()).collect()
    }

    /// The names of the columns, for a message.
    pub fn listed(&self) -> String {
        let names: Vec<&str> = self.columns().into_iter().map(|at| &*self.names[at]).collect();
        excerpt_of(&names.join(", "), MOST_LISTED_CHARACTERS)
    }
}

/// How `label` is spelled among a header's names.
pub fn column_name(label: &str) -> String {
    to_ascii(label).trim().to_lowercase()
}

/// The number of `cells` without the empty ones that end them.
fn filled_len(cells: &[String]) -> usize {
    cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}

/// The rows on `lines`, as far as they can be read.
fn cells_of(lines: &[TextLine], separator: u8) -> Vec<Vec<String>> {
    let bare = |&line: &_| TextLine { raw: TextLine::cells_text(line, separator), ..line };
    let lines: Vec<TextLine> = lines.iter().map(bare).collect();
    let Ok(input) = Input::of_lines(&lines) else { return Vec::new() };
    let mut rows = TableRows::new(input, separator, None);
    let next_cells = || {
        let row = rows.next_row().ok()??;
        Some((0..row.cells.len()).map(|place| row.uncommented(place).into()).collect())
    };
    std::iter::from_fn(next_cells).collect()
}
