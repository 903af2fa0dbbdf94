//! The file of `sub:@FILE`: a list of moves, or a table with a move in each row.

use std::collections::BTreeMap;
use std::io::BufReader;
use std::path::Path;

use super::values::is_json_object;
use crate::base::error::{Error, Result, invalid};
use crate::base::number::{parse_count, parse_heap, to_ascii};
use crate::files::text::lists::{
    self, CLOSING, ListChecks, OPENING, after_label, counts_up, has_thousands, words,
};
use crate::files::text::{
    Grid, Head, Header, Input, Line, Splitter, has_index_column, is_lost_number, separator_of,
};
use crate::game::notation::{Items, parse_set};
use crate::game::{MoveSet, Named};

const MOVE_NAMES: [&str; 7] = ["move", "moves", "take", "amount", "value", "a(n)", "s"];
const TITLE_OR_MOVES: &str = "this may be a title, or hold moves; start a title with #";

enum Shape {
    /// Numbers, ranges and names of sets.
    List(ListChecks, Count),
    /// An index that counts up and a move on each line, as in a b-file.
    Indexed,
    /// The moves are in this column.
    Table(Header, usize),
}

pub fn read_set(path: &Path) -> Result<MoveSet> {
    parse_moves(Input::open(path)?)
}

pub fn parse_moves(mut input: Input) -> Result<MoveSet> {
    if is_json_object(input.start()?) {
        return parse_object(input);
    }
    let (shape, first_line) = Shape::of(&input.head()?)?;
    let mut reader = Reader {
        shape,
        first_line,
        items: Items::default(),
        splitter: Splitter::default(),
        index: None,
    };
    input.each_line(first_line, |line| if line.is_blank() { Ok(()) } else { reader.add(line) })?;
    if let Shape::List(checks, count) = &reader.shape {
        let first = Line { number: first_line, ..input.place() };
        checks.finish().and_then(|()| count.finish()).map_err(|error| first.locate(error))?;
    }
    reader.items.finish().map_err(|problem| Error::Invalid(format!("{}: {problem}", input.name)))
}

/// Reads `{"moves": [2, 5]}`, whatever its one key is.
fn parse_object(input: Input) -> Result<MoveSet> {
    let name = input.name.clone();
    let expected = r#"an object should hold one list of moves, as in {"moves": [2, 5]}"#;
    let object: BTreeMap<String, Vec<u64>> = serde_json::from_reader(BufReader::new(input))
        .map_err(|error| Error::Invalid(format!("{name}, line {}: {expected}", error.line())))?;
    let [moves] = object.values().collect::<Vec<_>>()[..] else { invalid!("{name}: {expected}") };
    let mut items = Items::default();
    let added = moves.iter().try_for_each(|amount| items.add(&amount.to_string()));
    added
        .and_then(|()| items.finish())
        .map_err(|problem| Error::Invalid(format!("{name}: {problem}")))
}

impl Shape {
    /// The shape, and the number of the line where the moves start.
    fn of(head: &Head) -> Result<(Self, usize)> {
        let lines = head.lines();
        let body = lines.iter().position(|line| !is_title(line.text)).unwrap_or(lines.len());
        // A line like `Moves: 2, 5` is neither a header nor a title.
        let has_labelled_list = lines[..body]
            .iter()
            .any(|line| labelled_list(&plain(line.text)).is_some_and(is_several));
        if !has_labelled_list && let Some((header, column, start)) = find_table(&lines, body)? {
            return Ok((Self::Table(header, column), lines[start].number));
        }
        // Above a table, the name of a set can only be a title.
        let rows = &lines
            [body + usize::from(lines.get(body).is_some_and(|line| is_set_name(line.text)))..];
        if !has_labelled_list && is_indexed(rows)? {
            return Ok((Self::Indexed, rows[0].number));
        }
        let start = list_start(&lines, body)?;
        let Some(first) = lines.get(start) else {
            lists::refuse_headings(&lines)?;
            return Ok((Self::List(ListChecks::default(), Count::default()), usize::MAX));
        };
        let lines = &lines[start..];
        let grid = Grid::of(lines);
        grid.refuse_table().map_err(|error| Error::Invalid(error.to_string()))?;
        refuse_two_readings(lines, &grid)?;
        Ok((Self::List(ListChecks::new(lines), Count::at_top_of(lines, &grid)), first.number))
    }
}

fn plain(text: &str) -> String {
    to_ascii(text).to_lowercase()
}

fn is_set_name(text: &str) -> bool {
    let text = plain(text);
    text.contains(char::is_alphabetic)
        && words(&text).all(|word| Named::PLAIN.iter().any(|(name, _)| *name == word))
}

/// A line that is a set, or one slip away from a set's name, is no title.
fn is_title(text: &str) -> bool {
    let text = plain(text);
    let is_slip = |cell: &str| {
        is_lost_number(cell)
            || Named::PLAIN.iter().any(|(name, _)| strsim::osa_distance(name, cell.trim()) <= 1)
    };
    let starts_with_move = words(&text).next().is_some_and(|first| parse_count(first).is_ok());
    let has_slip = || {
        text.split([',', ';', '"']).any(is_slip)
            && !text.starts_with([',', ';'])
            && !text.starts_with("\"\"")
    };
    !starts_with_move && lists::is_heading(&text) && parse_set(&text).is_err() && !has_slip()
}

/// A header with several columns, the place of the moves among them, and that of the first row in
/// `lines`.
fn find_table(lines: &[Line], body: usize) -> Result<Option<(Header, usize, usize)>> {
    let names_moves =
        |names: &[String]| names.iter().any(|name| MOVE_NAMES.contains(&name.as_str()));
    let is_delimited = |line: &Line| separator_of(line.text) != b' ' || line.text.starts_with('"');
    // Between spaces, "Allowed moves" is a title.
    let is_known = |names: &[String]| {
        names.len() > 1 && names_moves(names) && lines[..body].iter().any(is_delimited)
    };
    let Some((header, start)) = Header::above_numbers(lines, body, is_known) else {
        return Ok(None);
    };
    if header.names.len() < 2
        || !lines[..start].iter().any(is_delimited)
        || lines[start].text.starts_with(OPENING)
    {
        return Ok(None);
    }
    let column = match (&header.columns()[..], &header.named(&MOVE_NAMES)[..]) {
        (&[only], _) | (_, &[only]) => only,
        (&[index, column], _) if header.first_count(index).is_some() && lines.len() - start > 1 => {
            column
        }
        _ => {
            return Err(
                lines[start].error("any of these columns may hold the moves; name that one `move`")
            );
        }
    };
    Ok(Some((header, column, start)))
}

/// Whether `rows` are like a b-file. One with a bad line still is, so that the line is named.
fn is_indexed(rows: &[Line]) -> Result<bool> {
    let mut splitter = Splitter::default();
    let index_of = |&row: &Line| match splitter.filled_cells(row).ok()?[..] {
        [index, _] => parse_index(index).ok(),
        _ => None,
    };
    let indices: Vec<u64> = rows.iter().filter_map(index_of).collect();
    let steps = indices.windows(2).filter(|pair| counts_up(pair)).count();
    if indices.len() >= 2 && rows.iter().all(|row| has_thousands(row.content())) {
        return Err(rows[0]
            .error("each line may be one number or two; write a large number like 1200 or 1_200"));
    }
    if rows.len() == 2 && steps == 1 {
        return Err(rows[0].error(
            "these two lines may be four moves, or an index and a move each; use one line",
        ));
    }
    let starts_counting = indices.len() >= 3 && indices[0] <= 1 && counts_up(&indices[..2]);
    Ok(2 * indices.len() > rows.len()
        && (steps >= 2 && 2 * steps >= indices.len() || starts_counting))
}

/// A numbered list has `1.`, `1)` or `1:`.
fn parse_index(cell: &str) -> Result<u64> {
    parse_count(cell.trim_end_matches([')', ':']))
}

/// The moves after a label, as in `Moves: 2, 5`.
fn labelled_list(text: &str) -> Option<&str> {
    after_label(text)
        .filter(|list| parse_set(list.trim_end_matches(';')).is_ok() || lists::goes_on(list))
}

fn is_several(list: &str) -> bool {
    words(list).count() > 1
}

/// Where a list starts: at the `body`, or on a line above it that holds moves after a label.
fn list_start(lines: &[Line], body: usize) -> Result<usize> {
    for (place, &line) in lines[..body].iter().enumerate() {
        let text = plain(line.text);
        let list = labelled_list(&text);
        let Some(&next) = lines.get(place + 1) else {
            // In `a(1) = 2`, `a(2) = 5` the last line is no likelier to hold the moves than the
            // others.
            let rival =
                lines[..place].iter().find(|above| labelled_list(&plain(above.text)).is_some());
            return match (list, rival) {
                (Some(list), Some(rival)) if !is_several(list) => Err(rival.error(TITLE_OR_MOVES)),
                _ => Ok(if list.is_some() { place } else { body }),
            };
        };
        if list.is_some_and(lists::goes_on) {
            return Ok(place);
        }
        let touches_moves = place + 1 == body && lists::is_right_above(line, next);
        let is_code = words(&text).next().is_some_and(lists::is_code);
        let has_digit = text.contains(|c: char| c.is_ascii_digit());
        if touches_moves && has_digit && !is_code || list.is_some_and(is_several) {
            return Err(line.error(TITLE_OR_MOVES));
        }
    }
    Ok(body)
}

/// Refuses a list whose first line may be something else than moves.
fn refuse_two_readings(lines: &[Line], grid: &Grid) -> Result<()> {
    if is_set_name(lines[0].text) && lines[1..].iter().any(|line| !is_set_name(line.text)) {
        return Err(lines[0].error(
            "this may be a title, or add a set; start a title with #, or put a set's name last",
        ));
    }
    let ranges: Vec<_> =
        lines.iter().map_while(|line| lists::numbers(&line.text.replace('-', " "))).collect();
    if lines[0].text.contains('-') && ranges.len() > 2 && has_index_column(&ranges) {
        return Err(lines[0]
            .error("each line may be a range, or an index and a move; write a range like 3..14"));
    }
    if grid.numbers_apart() > 0 && is_out_of_order(grid, grid.numbers_apart()) {
        return Err(lines[0].error(Count::DOUBT));
    }
    Ok(())
}

/// Whether the moves ascend, but only after the `top` ones.
fn is_out_of_order(grid: &Grid, top: usize) -> bool {
    let all = || grid.rows().iter().flatten();
    all().count() > top + 1 && all().skip(top).is_sorted() && !all().is_sorted_by(|a, b| a < b)
}

/// Numbers at the top that may count the moves, as in a contest's input. The end of the list tells.
#[derive(Default)]
struct Count {
    suspects: Vec<u64>,
    /// The words of the list so far, with the suspects.
    words: usize,
}

impl Count {
    const DOUBT: &str = "this may be a move, or count the moves after it, or be a title; delete \
                         it, or list the moves in order on one line";

    fn at_top_of(lines: &[Line], grid: &Grid) -> Self {
        let (top, is_suspect) = match grid.rows() {
            _ if lines[0].text.starts_with(OPENING) => (0, false),
            [count, moves] if count.len() == 1 => (1, moves.len() > 1),
            // Elsewhere a count shows by being out of order.
            [counts, _, ..] if counts.len() == 2 => (2, is_out_of_order(grid, 2)),
            _ => (1, is_out_of_order(grid, 1)),
        };
        Self {
            suspects: grid
                .rows()
                .iter()
                .flatten()
                .take(top)
                .copied()
                .filter(|_| is_suspect)
                .collect(),
            words: 0,
        }
    }

    fn add(&mut self, text: &str) {
        if !self.suspects.is_empty() {
            self.words += words(text).count();
        }
    }

    fn finish(&self) -> Result<()> {
        if self.suspects.contains(&(self.words.saturating_sub(self.suspects.len()) as u64)) {
            invalid!("{}", Self::DOUBT);
        }
        Ok(())
    }
}

struct Reader {
    shape: Shape,
    first_line: usize,
    items: Items,
    splitter: Splitter,
    /// The index that the next line must have, once a line has had one.
    index: Option<u64>,
}

impl Reader {
    fn add(&mut self, line: Line) -> Result<()> {
        match &mut self.shape {
            Shape::Table(header, column) => {
                add_cell(&mut self.items, header.cells(&mut self.splitter, line)?[*column])
            }
            Shape::Indexed => {
                let &[index, cell] = &self.splitter.filled_cells(line)?[..] else {
                    invalid!("an index and a move should stand here, as on the other lines")
                };
                advance(&mut self.index, parse_index(index)?, 1)?;
                add_cell(&mut self.items, cell)
            }
            Shape::List(checks, count) => {
                let mut text = line.text;
                if let Some((index, rest)) = lists::r_label(text) {
                    advance(&mut self.index, index, words(rest).count() as u64)?;
                    text = rest;
                } else if line.number == self.first_line && is_title(text) {
                    text = after_label(text).unwrap_or(text);
                }
                checks.check(text)?;
                count.add(text);
                add_list(&mut self.items, &plain(text))
            }
        }
    }
}

/// Checks that a line's `index` is the `expected` one, and moves that on by the line's `count` of
/// moves.
fn advance(expected: &mut Option<u64>, index: u64, count: u64) -> Result<()> {
    match expected.replace(index.saturating_add(count)) {
        Some(expected) if expected != index => {
            invalid!("index {index} stands where {expected} should")
        }
        _ => Ok(()),
    }
}

fn add_cell(items: &mut Items, cell: &str) -> Result<()> {
    if cell.is_empty() {
        invalid!("the move is missing");
    }
    items.add(&plain(cell))
}

fn add_list(items: &mut Items, text: &str) -> Result<()> {
    if text
        .split(" ...")
        .next()
        .is_some_and(|before| before.len() < text.len() && words(before).count() > 1)
    {
        invalid!(
            "the step of this ellipsis is unknown; list every move, or write a range like 3..14"
        );
    }
    // Spreadsheets quote a number that holds commas.
    text.split('"').enumerate().try_for_each(|(index, part)| match parse_heap(part) {
        Ok(_) if index % 2 == 1 => items.add(part),
        _ => items.add_list(&part.replace(OPENING, " ").replace(CLOSING, " ")),
    })
}
