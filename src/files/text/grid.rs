//! The numbers at the top of a list, row by row. Their layout shows what flattening would hide: an
//! index beside or above the data, or a count on top of it.

use super::line::Line;
use super::lists::{OPENING, after_label, counts_up, is_right_above, numbers, r_label};
use crate::base::error::{Result, Setting};

/// A contest's input has at most this many lines of counts, with this many on each.
const MOST_TOP_LINES: usize = 3;
const MOST_TOP_NUMBERS: usize = 2;
/// The start of a long line shows as much as all of it.
const MOST_GROUPS: usize = 100;

pub struct Grid<'a> {
    lines: &'a [Line<'a>],
    /// Of the first lines, as far as they hold nothing else.
    rows: Vec<Vec<u64>>,
}

impl<'a> Grid<'a> {
    /// Of a list that starts with `lines`, which are not none.
    pub fn of(lines: &'a [Line<'a>]) -> Self {
        let row = |line: &Line| numbers(line.text).filter(|_| r_label(line.text).is_none());
        Self { lines, rows: lines.iter().map_while(row).collect() }
    }

    pub fn rows(&self) -> &[Vec<u64>] {
        &self.rows
    }

    /// Refuses a list that may be a table, in any direction.
    pub fn refuse_table(&self) -> Result<()> {
        let first = self.lines[0];
        if has_index_column(&groups(first.text)) {
            return Err(first.error(
                "these groups may each hold an index and a number; give each group its own line",
            ));
        }
        // This is how programs wrap a list. A spreadsheet's empty column would end every line.
        let ends_without_comma = self.lines.last().is_some_and(|last| !last.text.ends_with(','));
        if first.text.ends_with(',') && (first.text.starts_with(OPENING) || ends_without_comma) {
            return Ok(());
        }
        if self.has_index_rows() {
            return Err(first.error(
                "this row may be part of the list, or number the next row; delete it, or join them",
            ));
        }
        // The top row may be a header of numbers.
        match (0..self.rows.len().min(2)).find(|&skipped| has_index_column(&self.rows[skipped..])) {
            Some(skipped) => Err(self.lines[skipped].needs(
                Setting::Column,
                format_args!(
                    "these {} columns have no known names, and one of them counts the rows",
                    self.rows[skipped].len()
                ),
            )),
            None => Ok(()),
        }
    }

    /// Whether every other row numbers the row below it.
    fn has_index_rows(&self) -> bool {
        let (pairs, rest) = self.rows.as_chunks();
        let indices = || pairs.iter().flat_map(|[indices, _]| indices).copied().collect::<Vec<_>>();
        rest.is_empty()
            && self.rows.first().is_some_and(|row| row.len() > 1)
            && pairs.iter().all(|[indices, data]| indices.len() == data.len())
            && counts_up(&indices())
            && !self.rows.iter().flatten().is_sorted_by(|a, b| a < b)
    }

    /// How many numbers stand apart at the top: on short lines above a longer one, or above the
    /// only blank line.
    pub fn numbers_apart(&self) -> usize {
        let short = self.rows.iter().take_while(|row| row.len() <= MOST_TOP_NUMBERS).count();
        let top = match *self.lines {
            _ if short < self.rows.len() && short <= MOST_TOP_LINES => short,
            [first, second, third, ..] if short > 0 => {
                usize::from(!is_right_above(first, second) && is_right_above(second, third))
            }
            _ => 0,
        };
        self.rows[..top].iter().map(Vec::len).sum()
    }
}

/// The rows of a table on one line, such as `0,0; 1,1; 2,2` or `0 0, 1 1, 2 2`.
fn groups(text: &str) -> Vec<Vec<u64>> {
    let text = after_label(text).unwrap_or(text);
    let marks = [";", ", ", ",", " "];
    let cut_at =
        |mark: &&str| text.split(*mark).take(MOST_GROUPS).map_while(numbers).collect::<Vec<_>>();
    let is_table = |groups: &Vec<Vec<u64>>| {
        groups.len() > 2 && groups[..2].iter().all(|group| group.len() > 1)
    };
    marks.iter().filter(|mark| text.contains(**mark)).map(cut_at).find(is_table).unwrap_or_default()
}

/// Whether `rows` are a table in which a column counts the rows, or the first one counts the cells
/// beside it. The last row may be cut short.
pub fn has_index_column(rows: &[Vec<u64>]) -> bool {
    let width = rows.first().map_or(0, Vec::len);
    let table = &rows[..rows.iter().take_while(|row| row.len() == width).count()];
    if width < 2 || table.len() + 1 < rows.len() {
        return false;
    }
    let steps_by = |place: usize, step: usize| {
        let step_of = |rows: &[Vec<u64>]| i128::from(rows[1][place]) - i128::from(rows[0][place]);
        [step as i128, -(step as i128)]
            .iter()
            .any(|&step| table.windows(2).all(|rows| step_of(rows) == step))
    };
    let is_whole = table.len() == rows.len();
    match table.len() {
        0 | 1 => false,
        2 => {
            let rises_by = |step: usize| table[0][0] < table[1][0] && steps_by(0, step);
            width == 3 && is_whole && rises_by(1)
                || width > 5 && table[0][0] == 0 && rises_by(width - 1)
        }
        // In a wrapped list, three rows may start with 0, 1 and 2 by chance.
        3 => steps_by(0, 1) && is_whole || steps_by(0, width - 1) || width == 2 && steps_by(1, 1),
        _ => (0..width.min(3)).any(|place| steps_by(place, 1)) || steps_by(0, width - 1),
    }
}
