//! The cells of a row, by the `csv` crate.

use std::collections::VecDeque;

use super::line::{Line, unquoted_matches};
use crate::base::error::{Error, Result, invalid};

/// What separates the cells of `text`: a tab, a semicolon, a comma, or else spaces. A stronger one
/// wins, since its cells may hold the weaker ones.
pub fn separator_of(text: &str) -> u8 {
    let has = |separator: &str| unquoted_matches(text, separator).next().is_some();
    let tab_is_padding = || has(",\t") || has(";\t");
    match ["\t", ";", ","]
        .into_iter()
        .find(|&separator| has(separator) && !(separator == "\t" && tab_is_padding()))
    {
        Some(separator) => separator.as_bytes()[0],
        None => b' ',
    }
}

/// Cuts rows into cells. It keeps a reader for each separator, since one is slow to build.
#[derive(Default)]
pub struct Splitter {
    readers: Vec<(u8, csv::Reader<VecDeque<u8>>)>,
    record: csv::StringRecord,
}

impl Splitter {
    /// The cells of `line`, without their quotes and spaces, and without the empty cells that end
    /// the row.
    pub fn cells<'a>(&'a mut self, line: Line<'a>, separator: u8) -> Result<Vec<&'a str>> {
        let mut cells = if separator == b'\t' { vec![""; line.tabs] } else { Vec::new() };
        if line.text.contains('"') {
            cells.extend(self.read(&unpadded(line.text, separator.into())?, separator)?);
        } else if separator == b' ' {
            cells.extend(line.text.split_whitespace());
        } else if !line.text.is_empty() {
            cells.extend(self.read(line.text, separator)?);
        }
        if separator == b' ' {
            cells.retain(|cell| !cell.is_empty());
        }
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        Ok(cells)
    }

    /// The cells that are not empty, by the line's own separator.
    pub fn filled_cells<'a>(&'a mut self, line: Line<'a>) -> Result<Vec<&'a str>> {
        let text = line.content();
        let mut cells = self.cells(Line { text, ..line }, separator_of(text))?;
        cells.retain(|cell| !cell.is_empty());
        Ok(cells)
    }

    /// `row` is not empty, and closes its quotes, so the reader never comes to an end.
    fn read<'a>(
        &'a mut self,
        row: &str,
        separator: u8,
    ) -> Result<impl Iterator<Item = &'a str> + use<'a>> {
        let place = self
            .readers
            .iter()
            .position(|(known, _)| *known == separator)
            .unwrap_or(self.readers.len());
        if place == self.readers.len() {
            let mut builder = csv::ReaderBuilder::new();
            builder.has_headers(false).flexible(true).delimiter(separator);
            self.readers.push((separator, builder.from_reader(VecDeque::new())));
        }
        let reader = &mut self.readers[place].1;
        reader.get_mut().extend(row.as_bytes());
        reader.get_mut().push_back(b'\n');
        reader.read_record(&mut self.record).map_err(|error| Error::Invalid(error.to_string()))?;
        Ok(self.record.iter().map(str::trim))
    }
}

/// `row` without spaces around its quoted cells. The `csv` crate would keep such quotes, and would
/// pass over the slips that are refused here.
fn unpadded(row: &str, separator: char) -> Result<String> {
    #[derive(Clone, Copy, PartialEq)]
    enum Place {
        Start,
        Bare,
        Quoted,
        AfterQuote,
        End,
    }
    let mut place = Place::Start;
    let mut tidy = String::with_capacity(row.len());
    for c in row.chars() {
        let c =
            if separator == ' ' && place != Place::Quoted && c.is_whitespace() { ' ' } else { c };
        place = match (place, c) {
            (Place::Quoted, '"') => Place::AfterQuote,
            (Place::Quoted, _) | (Place::Start | Place::AfterQuote, '"') => Place::Quoted,
            (_, '\n') => invalid!("a quote is not closed"),
            _ if c == separator => Place::Start,
            (Place::Start, _) if c.is_whitespace() => continue,
            (Place::AfterQuote | Place::End, _) if c.is_whitespace() => Place::End,
            (Place::AfterQuote | Place::End, _) => {
                invalid!("text follows a closing quote; inside quotes, write \"\"")
            }
            (Place::Start | Place::Bare, _) => Place::Bare,
        };
        tidy.extend((place != Place::End).then_some(c));
    }
    if place == Place::Quoted {
        invalid!("a quote is not closed");
    }
    Ok(tidy)
}
