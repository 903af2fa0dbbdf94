//! The forms of a file of numbers. Files of values and files of moves share them.
//!
//! A form gives its *items* in order, and their *indices* if it has them. In a file of values the
//! indices are the heaps. In a file of moves they only have to count up.

mod collector;
mod columns;
mod indexed;
mod json;
mod list;
mod titles;
mod tokens;

use super::text::{Input, Reading, TextLine};
use crate::base::error::Result;
pub use collector::{Collector, Meaning};
pub use list::ListLayout;
pub use tokens::has_thousands;

/// What a file has shown beside its items, for its reader to judge.
#[derive(Default)]
pub struct Findings {
    /// The number of a line whose title or label holds a number.
    pub numbered_title: Option<usize>,
    /// Of a list that nothing but its layout holds together.
    pub layout: Option<ListLayout>,
    /// Whether the file is a table under a header.
    pub has_columns: bool,
}

/// Gives `items` all that `input` holds, by the first form that its top fits.
pub fn read(mut input: Input, reading: &Reading, items: &mut Collector) -> Result<Findings> {
    let head = input.head()?;
    input.is_of_numbers = true;
    let lines: Vec<TextLine> = head.lines().into_iter().map(TextLine::of_numbers).collect();
    let meaning = items.meaning;
    // A form may start on a line that looks like a title, or on the first that does not.
    let body = lines.iter().take_while(|line| titles::is_title(line.text, meaning)).count();
    let mut findings = Findings::default();
    if json::is_object(&lines) {
        input.skip_to(lines[0].number)?;
        json::read(input, items)?;
    } else if lines.iter().any(|line| line.text.starts_with("%S ")) {
        indexed::read_oeis(input, items)?;
    } else if let Some(header) = columns::find_header(&lines, body, meaning, reading) {
        findings.numbered_title = titles::find_number(&lines[..=header.place], meaning);
        findings.has_columns = true;
        titles::refuse_moves_in(&lines[..header.place], meaning)?;
        columns::read(input, &header, lines[header.place], reading, items)?;
    } else if let Some(place) = columns::find_doubtful_header(&lines, body, meaning) {
        return Err(lines[place].error(
            "this may be a title, or the header of a table; start a title with #, or put commas \
             between the columns",
        ));
    } else if let Some((start, read)) = indexed::find(&lines, body, head.is_whole, meaning)? {
        titles::refuse_moves_in(&lines[..start], meaning)?;
        input.skip_to(lines[start].number)?;
        read(input, items)?;
    } else if let Some(start) = list::find(&lines, body, meaning) {
        titles::refuse_moves_in(&lines[..start], meaning)?;
        findings.numbered_title = titles::find_number(&lines[..=start], meaning);
        input.skip_to(lines[start].number)?;
        findings.layout = list::read(input, &lines, start, items)?;
    } else if let Some(line) = lines.iter().find(|line| line.text.contains(char::is_numeric)) {
        let problem =
            "numbers stand among words, as in a program's printout; keep only the numbers";
        return Err(line.error(problem));
    } else if let Some(line) = lines.iter().find(|line| line.text.chars().all(|c| "LW".contains(c)))
    {
        return Err(line.error("these are outcomes, which do not tell the values"));
    }
    Ok(findings)
}
