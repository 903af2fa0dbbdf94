//! The header of a table. It names the columns, and decides the separator.

use super::input::Input;
use super::line::{Line, is_rule};
use super::table::TableRows;
use crate::base::error::Result;
use crate::base::number::{parse_count, to_ascii};
use crate::base::show::excerpt;

const SEPARATORS: [u8; 5] = *b"\t;,| ";
/// A header stands within this many lines of the top.
const MOST_TITLE_LINES: usize = 30;
/// Alone on a line, these name a column and are no title.
const LONE_NAMES: [&str; 7] = ["x", "v1", "value", "values", "g", "sg", "nimber"];
/// Columns that a message names.
const MOST_LISTED: usize = 30;

pub struct Header {
    /// Its place among the lines of the head.
    pub place: usize,
    pub separator: u8,
    /// As they are written. The row numbers of R and pandas have an empty one.
    pub labels: Vec<String>,
    /// The same, as [`Self::name`] spells them.
    pub names: Vec<String>,
    /// The cells of the first rows.
    pub sample: Vec<Vec<String>>,
    first_row_line: usize,
}

impl Header {
    /// Each way to read one of the first `top` of `lines` as names that are `wanted`.
    pub fn candidates<'a>(
        lines: &'a [Line],
        top: usize,
        wanted: impl Fn(&[String]) -> bool + 'a,
    ) -> impl Iterator<Item = Self> + 'a {
        let places = 0..top.min(lines.len()).min(MOST_TITLE_LINES);
        let ways = places.flat_map(|place| SEPARATORS.map(|separator| (place, separator)));
        ways.filter_map(move |(place, separator)| Self::read(lines, place, separator, &wanted))
    }

    fn read(
        lines: &[Line],
        place: usize,
        separator: u8,
        wanted: impl Fn(&[String]) -> bool,
    ) -> Option<Self> {
        let line = lines[place];
        if separator != b' ' && !line.raw.contains(char::from(separator)) {
            return None;
        }
        let mut labels = cells_of(&[line], separator).pop()?;
        labels.iter_mut().filter(|label| label.starts_with("Unnamed: ")).for_each(String::clear);
        labels.truncate(filled_len(&labels));
        let mut names: Vec<String> = labels.iter().map(|label| Self::name(label)).collect();
        if !wanted(&names) {
            return None;
        }
        let underline = lines.get(place + 1).filter(|below| is_rule(below.text));
        let sample = cells_of(&lines[place + 1 + usize::from(underline.is_some())..], separator);
        // R gives its row numbers no cell in the header, which it mostly quotes or indents.
        let is_lone = matches!(&names[..], [name] if LONE_NAMES.contains(&name.as_str()));
        let may_lack_cell = line.raw.starts_with(['"', ' ']) || is_lone;
        let is_numbered =
            |row: &Vec<String>| filled_len(row) == names.len() + 1 && parse_count(&row[0]).is_ok();
        if may_lack_cell && !sample.is_empty() && sample.iter().all(is_numbered) {
            labels.insert(0, String::new());
            names.insert(0, String::new());
        }
        let first_row_line = underline.unwrap_or(&line).number + 1;
        Some(Self { place, separator, labels, names, sample, first_row_line })
    }

    /// How `label` is spelled among the names.
    pub fn name(label: &str) -> String {
        to_ascii(label).trim().to_lowercase()
    }

    /// Whether `names` are `,0,1`, which pandas writes above columns that have none.
    pub fn are_places(names: &[String]) -> bool {
        let is_own_place = |(place, name): (usize, &String)| place.to_string() == *name;
        matches!(names, [first, _, ..] if first.is_empty())
            && names[1..].iter().enumerate().all(is_own_place)
    }

    /// The rows below the header, in the file that it was found in.
    pub fn rows(&self, mut input: Input) -> Result<TableRows> {
        input.skip_to(self.first_row_line)?;
        Ok(TableRows::new(input, self.separator, Some(self.width())))
    }

    pub fn width(&self) -> usize {
        self.names.len()
    }

    /// Whether the first row has a cell for each name, and no more.
    pub fn fits(&self) -> bool {
        let fits = |row: &Vec<String>| (filled_len(row)..=row.len()).contains(&self.width());
        self.sample.first().is_some_and(fits)
    }

    /// The places of the columns that have one of these names.
    pub fn named(&self, names: &[&str]) -> Vec<usize> {
        (0..self.width()).filter(|&place| names.contains(&self.names[place].as_str())).collect()
    }

    pub fn has_row_numbers(&self) -> bool {
        self.names.first().is_some_and(String::is_empty) && self.numbers(0).is_some()
    }

    /// The places of the columns, without the row numbers and those that are empty throughout.
    pub fn columns(&self) -> Vec<usize> {
        let has_cells = |place: usize| {
            self.sample.iter().any(|row| row.get(place).is_some_and(|cell| !cell.is_empty()))
        };
        (usize::from(self.has_row_numbers())..self.width())
            .filter(|&place| !self.names[place].is_empty() || has_cells(place))
            .collect()
    }

    /// The first cells of a column, if they are all numbers.
    pub fn numbers(&self, place: usize) -> Option<Vec<u64>> {
        self.sample.iter().map(|row| parse_count(row.get(place)?).ok()).collect()
    }

    /// The names of the columns, for a message.
    pub fn listed(&self) -> String {
        let columns = self.columns();
        let names = columns.iter().take(MOST_LISTED).map(|&place| excerpt(&self.names[place]));
        let more = (columns.len() > MOST_LISTED).then(|| "...".into());
        names.chain(more).collect::<Vec<_>>().join(", ")
    }
}

/// The number of `cells` without the empty ones that end them.
fn filled_len(cells: &[String]) -> usize {
    cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}

/// The rows on `lines`, as far as they can be read.
fn cells_of(lines: &[Line], separator: u8) -> Vec<Vec<String>> {
    let Ok(input) = Input::of_lines(lines) else { return Vec::new() };
    let mut rows = TableRows::new(input, separator, None);
    let next_cells = || Some(rows.next_row().ok()??.cells.into_iter().map(String::from).collect());
    std::iter::from_fn(next_cells).collect()
}
