//! Which shape a file of values has, by its first lines.

use super::columns::{self, Columns};
use super::rows;
use crate::base::error::{Result, Setting};
use crate::base::number::to_ascii;
use crate::files::text::lists::{
    self, ListChecks, OPENING, Token, after_label, counts_up, goes_on, is_heading,
};
use crate::files::text::{Grid, Head, Header, Line, Reading, Splitter};
use crate::game::Game;

pub enum Shape {
    /// A heap and its value on each line, perhaps among other columns.
    Table(Columns),
    /// Rows like `20 | 1 4 6`, whose first value is that of the label plus `first_column`.
    LabelledRows { first_column: u64 },
    /// `[(0, 0), (1, 1)]` or `{0: 0, 1: 1}`.
    Pairs,
    /// Values only.
    List(ListChecks),
}

impl Shape {
    /// The shape, and the number of the line where the values start. `None` if there are none.
    pub fn of(head: &Head, reading: &Reading) -> Result<Option<(Self, usize)>> {
        let lines = head.lines();
        if let Some((start, first_column)) = rows::find(&lines)? {
            return Ok(Some((Self::LabelledRows { first_column }, lines[start].number)));
        }
        let body = (0..lines.len()).find(|&at| !is_title(&lines[at..])).unwrap_or(lines.len());
        if let Some(start) = lines[..body].iter().position(|line| starts_long_list(line.text)) {
            return Self::of_list(&lines[start..], head, reading).map(Some);
        }
        if let Some((columns, start)) = find_table(&lines, body, reading)? {
            return Ok(Some((Self::Table(columns), lines[start].number)));
        }
        match list_start(&lines, body)? {
            Some(start) => Self::of_list(&lines[start..], head, reading).map(Some),
            None => {
                refuse_outcomes(&lines).and_then(|()| lists::refuse_headings(&lines)).map(|()| None)
            }
        }
    }

    fn of_list(lines: &[Line], head: &Head, reading: &Reading) -> Result<(Self, usize)> {
        let first = lines[0];
        if starts_with_pairs(lines) {
            return Ok((Self::Pairs, first.number));
        }
        let grid = Grid::of(lines);
        grid.refuse_table()?;
        if head.is_whole && grid.rows().len() == lines.len() && !first.text.starts_with(OPENING) {
            refuse_short_list(first, grid.rows())?;
        }
        if reading.offset.is_none() {
            refuse_odd_start(first, &grid)?;
        }
        Ok((Self::List(ListChecks::new(lines)), first.number))
    }
}

/// Whether the first of `lines` is above the values. The code `4.0` is also a number, but not above
/// a table.
fn is_title(lines: &[Line]) -> bool {
    let is_code = || {
        lists::is_code(lines[0].content())
            && is_game(lines[0].content())
            && !lines[0].text.starts_with("0.0")
    };
    let is_above_row = || lines.get(1).is_some_and(|next| lists::words(next.text).count() == 2);
    is_heading(lines[0].text) || is_code() && is_above_row()
}

fn is_game(text: &str) -> bool {
    !text.contains(['@', '＠']) && text.parse::<Game>().is_ok()
}

fn starts_long_list(text: &str) -> bool {
    after_label(text).is_some_and(goes_on) && !is_game(text.trim_end_matches(','))
}

fn find_table(lines: &[Line], body: usize, reading: &Reading) -> Result<Option<(Columns, usize)>> {
    // R would put several values on a line like `[5] 1`.
    let is_row = |line: &Line| {
        lists::r_label(line.text).is_some_and(|(_, rest)| lists::words(rest).count() == 1)
    };
    if lines.get(body).is_some_and(|line| line.text.starts_with(OPENING) && !is_row(line)) {
        return Ok(None);
    }
    if let Some((header, start)) =
        Header::above_numbers(lines, body, |names| columns::are_known(names, reading))
        && let Some(columns) = Columns::named_by(header, lines[start], reading)?
    {
        return Ok(Some((columns, start)));
    }
    // A table with a bad line is still a table, so that the line is named.
    let rows = &lines[body..];
    let mut splitter = Splitter::default();
    let pairs = rows
        .iter()
        .filter(|&&row| splitter.filled_cells(row).is_ok_and(|cells| cells.len() == 2))
        .count();
    Ok((pairs >= 2 && 2 * pairs > rows.len()).then_some((Columns::Plain, body)))
}

/// Where a list starts: at the `body`, or on a line above it that holds values after a label.
fn list_start(lines: &[Line], body: usize) -> Result<Option<usize>> {
    let Some(start) = (0..body).find(|&at| may_hold_values(&lines[at..], at + 1 == body)) else {
        return Ok(Some(body).filter(|&body| body < lines.len()));
    };
    let line = lines[start];
    let is_alone = start + 1 == lines.len();
    let is_wrapped = start + 1 == body && !counts_up(&lists::tail(line.text));
    if after_label(&to_ascii(line.text)).is_some() && (is_alone || is_wrapped) {
        return Ok(Some(start));
    }
    Err(line.error(
        "these numbers may be values, or part of a title; start a title with #, and end a label \
         with :",
    ))
}

/// Whether the numbers that end the first of `lines`, a heading, may be values. `is_last` if no
/// heading follows.
fn may_hold_values(lines: &[Line], is_last: bool) -> bool {
    const WORDS_FOR_MOVES: [&str; 6] = ["s", "sub", "subtraction", "set", "moves", "game"];
    let text = to_ascii(lines[0].text).to_lowercase();
    let tail = lists::tail(after_label(&text).map_or(&text, super::list::without_dtype));
    let Some(&next) = lines.get(1) else { return tail.len() >= 2 && !is_game(&text) };
    let touches_values = is_last && lists::is_right_above(lines[0], next);
    let is_like_a_set = !tail.contains(&0) && tail.is_sorted_by(|a, b| a < b);
    let speaks_of_moves = lists::words(&text).any(|word| WORDS_FOR_MOVES.contains(&word));
    match tail[..] {
        [] => false,
        [only] => only == 0 && touches_values,
        _ => !is_like_a_set || touches_values && !speaks_of_moves,
    }
}

fn starts_with_pairs(lines: &[Line]) -> bool {
    let first = after_label(lines[0].text).unwrap_or(lines[0].text);
    let texts = std::iter::once(first).chain(lines[1..].iter().map(|line| line.text));
    let tokens: Vec<Token> = texts.flat_map(lists::tokens).take(12).collect();
    let depth = tokens.iter().take_while(|&&token| token == Token::Open).count();
    match tokens[depth..] {
        _ if depth == 0 => false,
        [Token::Word(_), Token::Colon, ..] => true,
        [Token::Word(_), Token::Word(_), Token::Close, Token::Open, ..] => true,
        [Token::Word(_), Token::Word(_), Token::Close, Token::Close] => !first.starts_with('('),
        _ => false,
    }
}

/// Refuses a short list that is also a table, or a count and a list.
fn refuse_short_list(first: Line, rows: &[Vec<u64>]) -> Result<()> {
    let problem = match rows {
        [only] if only.len() == 2 => {
            "two lone numbers may be a heap and its value, or two values; add a line, or put a \
             list in brackets"
        }
        [count, rest] if count[..] == [rest.len() as u64] && rest.len() > 1 => {
            "this number may be a value, or count the values on the next line; delete it, or join \
             the lines"
        }
        _ => return Ok(()),
    };
    Err(first.error(problem))
}

/// Heap 0 has the value 0, so another first number is in doubt if it also looks unlike a value.
fn refuse_odd_start(first: Line, grid: &Grid) -> Result<()> {
    if grid.rows().first().and_then(|row| row.first()).is_none_or(|&number| number == 0) {
        return Ok(());
    }
    if grid.numbers_apart() > 0 {
        return Err(first.needs(
            Setting::Offset,
            "this line may hold values, or be a title or a count; start a title with #",
        ));
    }
    let is_run = |word: &str| {
        word.len() > 3 && word.starts_with('0') && word.bytes().all(|byte| byte.is_ascii_digit())
    };
    if lists::words(first.text).next().is_some_and(is_run) {
        return Err(first.needs(
            Setting::Offset,
            "each of these digits may be a value; put spaces between values",
        ));
    }
    Ok(())
}

fn refuse_outcomes(lines: &[Line]) -> Result<()> {
    match lines.first() {
        Some(line) if line.text.chars().all(|c| "LW".contains(c)) => {
            Err(line.error("these are outcomes, which do not tell the values"))
        }
        _ => Ok(()),
    }
}
