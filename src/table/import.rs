//! Sequence files as people save them: tables of heaps and values, such as b-files, or plain lists.

use std::ops::Range;

use crate::error::{Error, Result, invalid};
use crate::input::{Input, Line};
use crate::number::{MAX_HEAP, parse_count, parse_heap};
use crate::values::{Slice, Values};

const BRACKETS: [char; 6] = ['[', ']', '{', '}', '(', ')'];

pub struct SequenceFile {
    pub first_heap: u64,
    pub values: Values,
}

fn fields(line: Line<'_>) -> impl Iterator<Item = &str> + Clone {
    line.fields().map(|field| field.trim_matches(BRACKETS)).filter(|field| !field.is_empty())
}

/// Whether a line above the data is a title or a header. A slip in a first value is not passed over.
fn is_heading(line: Line) -> bool {
    let is_word = |field: &str| field.starts_with(char::is_alphabetic) && !field.eq_ignore_ascii_case("nan");
    let (numbers, words) = (
        fields(line).filter(|field| parse_count(field).is_ok()).count(),
        fields(line).filter(|field| is_word(field)).count(),
    );
    let starts_with_number = fields(line).next().is_some_and(|field| field.starts_with(|c: char| c.is_numeric()));
    match starts_with_number {
        true => words > numbers,
        false => numbers == 0 && !line.text.starts_with('-') || words > 0 && numbers <= 2 * words,
    }
}

impl SequenceFile {
    /// A list of values starts at heap `offset`.
    pub fn parse(input: &Input, offset: u64) -> Result<Self> {
        let rows = input.lines().filter(|&line| fields(line).next().is_some()).skip_while(|&line| is_heading(line));
        let (count, pairs) = rows
            .clone()
            .fold((0, 0), |(count, pairs), line| (count + 1, pairs + usize::from(fields(line).count() == 2)));
        let is_bracketed = rows.clone().next().is_some_and(|line| line.text.starts_with(BRACKETS)) && count == 1;
        let file = match rows.clone().next() {
            None => {
                invalid!("{} holds no values; it should list values, or a heap and its value on each line", input.name)
            }
            Some(line) if count == 1 && pairs == 1 && !is_bracketed => {
                return Err(input.error(line, "two lone numbers may be a heap and its value, or two values; add a line, or put a list in brackets"));
            }
            // A table with a bad line is still a table, so that the line is named.
            Some(_) if count > 1 && (pairs == count || pairs >= 2 && 2 * pairs > count) => Self::table(input, rows)?,
            Some(_) => Self::list(input, rows, offset)?,
        };
        if file.values.len() as u64 - 1 > MAX_HEAP - file.first_heap {
            return Err(Error::Limit(format!("{} runs past heap 2^63-1", input.name)));
        }
        Ok(file)
    }

    fn table<'a>(input: &Input, rows: impl Iterator<Item = Line<'a>>) -> Result<Self> {
        let (mut first_heap, mut values) = (None, Values::default());
        for line in rows {
            let mut fields = fields(line);
            let (Some(heap), Some(value), None) = (fields.next(), fields.next(), fields.next()) else {
                return Err(input.error(line, "a heap and its value should stand here, as on the other lines"));
            };
            let heap = parse_heap(heap).map_err(|problem| input.error(line, problem))?;
            let expected = *first_heap.get_or_insert(heap) + values.len() as u64;
            if heap != expected {
                return Err(input.error(
                    line,
                    format_args!("heap {heap} stands where heap {expected} should; heaps must ascend without gaps"),
                ));
            }
            values.push(parse_count(value).map_err(|problem| input.error(line, problem))?);
        }
        Ok(Self { first_heap: first_heap.unwrap_or(0), values })
    }

    fn list<'a>(input: &Input, rows: impl Iterator<Item = Line<'a>>, first_heap: u64) -> Result<Self> {
        let mut values = Values::default();
        for line in rows {
            if line.text.trim_matches([',', ';', ' ']).split([',', ';']).any(|cell| cell.trim().is_empty()) {
                return Err(input.error(line, "a value is missing between two separators"));
            }
            for field in fields(line).filter(|field| !matches!(*field, "..." | "…")) {
                values.push(parse_count(field).map_err(|problem| input.error(line, problem))?);
            }
        }
        if values.len() == 0 {
            invalid!("{} holds no values", input.name);
        }
        Ok(Self { first_heap, values })
    }

    pub fn heaps(&self) -> Range<u64> {
        self.first_heap..self.first_heap + self.values.len() as u64
    }

    /// The values of `heaps`, which must start within the file.
    pub fn slice(&self, heaps: Range<u64>) -> Slice<'_> {
        self.values.as_slice().skip((heaps.start - self.first_heap) as usize).take(heaps.end - heaps.start)
    }
}
