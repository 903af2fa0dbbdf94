//! Lists of numbers, and the titles and labels around them. Files of moves and files of values
//! share these.

use super::line::{Line, is_lost_number, is_separator};
use crate::base::error::{Result, invalid};
use crate::base::number::{parse_count, to_ascii};

pub const OPENING: [char; 3] = ['[', '{', '('];
pub const CLOSING: [char; 3] = [']', '}', ')'];

#[derive(Clone, Copy, PartialEq)]
pub enum Token<'a> {
    Open,
    Close,
    Colon,
    /// Without its quotes.
    Word(&'a str),
}

/// The parts of a list, without the separators between them.
pub fn tokens(mut rest: &str) -> impl Iterator<Item = Token<'_>> {
    let ends_word =
        |c: char| is_separator(c) || c == ':' || OPENING.contains(&c) || CLOSING.contains(&c);
    let next = move || {
        rest = rest.trim_start_matches(is_separator);
        let (token, len) = match rest.chars().next()? {
            '[' | '{' | '(' => (Token::Open, 1),
            ']' | '}' | ')' => (Token::Close, 1),
            ':' => (Token::Colon, 1),
            first => match rest.strip_prefix(['"', '\'']).and_then(|inner| inner.split_once(first))
            {
                Some((word, _)) => (Token::Word(word.trim()), word.len() + 2),
                None => {
                    let len = rest.find(ends_word).unwrap_or(rest.len());
                    (Token::Word(&rest[..len]), len)
                }
            },
        };
        rest = &rest[len..];
        Some(token)
    };
    std::iter::from_fn(next)
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    tokens(text).filter_map(|token| match token {
        Token::Word(word) if !word.is_empty() => Some(word),
        _ => None,
    })
}

/// The words of `text`, if they are all numbers.
pub fn numbers(text: &str) -> Option<Vec<u64>> {
    words(&to_ascii(text)).map(|word| parse_count(word).ok()).collect()
}

/// Whether `word` is a number, or stands in for one.
pub fn is_numeric(word: &str) -> bool {
    parse_count(word).is_ok() || is_lost_number(word)
}

pub fn is_ellipsis(word: &str) -> bool {
    matches!(word, "..." | "…")
}

pub fn counts_up(numbers: &[u64]) -> bool {
    numbers.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]))
}

/// Whether a line above the data is a title, a header or a rule. A slip in a first number is none
/// of these.
pub fn is_heading(text: &str) -> bool {
    let text = to_ascii(text);
    let Some(first) = words(&text).next() else { return !text.contains(OPENING) };
    let is_prose = |word: &&str| word.starts_with(char::is_alphabetic) && !is_lost_number(word);
    let prose = words(&text).filter(is_prose).count();
    let numbers = words(&text).filter(|word| is_numeric(word)).count();
    match parse_count(first) {
        // The first heap and its value are as small as this.
        Ok(0 | 1) => false,
        Ok(_) => prose > numbers,
        Err(_) if is_code(first) => prose > 0 || numbers == 0 || text[1..].contains(": "),
        Err(_) if !text.contains(char::is_alphanumeric) => text.len() >= 3 && !is_ellipsis(first),
        // PARI labels a result `%1 =`.
        Err(_) => prose > 0 || is_date(first) || first.starts_with('%'),
    }
}

/// Whether `word` is like `0.137`.
pub fn is_code(word: &str) -> bool {
    word.split_once('.').is_some_and(|(before, after)| {
        matches!(before.trim_end_matches('!'), "" | "0" | "4" | "8") && !after.starts_with('.')
    })
}

fn is_date(word: &str) -> bool {
    word.split(['-', '/', '.']).map(|part| part.parse::<u16>().is_ok()).eq([true; 3])
}

/// The numbers that end a heading.
pub fn tail(text: &str) -> Vec<u64> {
    let mut tail = Vec::new();
    for word in words(&to_ascii(text)).filter(|word| !is_ellipsis(word)) {
        match parse_count(word) {
            Ok(number) => tail.push(number),
            Err(_) => tail.clear(),
        }
    }
    tail
}

/// What follows a label, as in `Kayles: 0, 1`, `g = [0, 1]`, `g <- c(0, 1)`, `Out[3]= {0, 1}` or
/// `array([0, 1])`.
pub fn after_label(text: &str) -> Option<&str> {
    let marks = [": ", ":\t", "<-", "=", ":"];
    let label =
        marks.iter().find_map(|mark| find_outside_brackets(text, mark).map(|at| at + mark.len()));
    let rest = text[label.unwrap_or(0)..].trim_start();
    let call = rest.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '.');
    let list = if call.starts_with(OPENING) { call } else { rest };
    let starts_list = match words(list).next() {
        Some(first) => first.starts_with(|c: char| c.is_ascii_digit()),
        None => list.starts_with(OPENING),
    };
    (starts_list && list.len() < text.len()).then_some(list)
}

/// Where `mark` first stands outside brackets.
fn find_outside_brackets(text: &str, mark: &str) -> Option<usize> {
    let mut depth = 0usize;
    text.bytes().enumerate().position(|(at, byte)| {
        depth = (depth + usize::from(b"[{(".contains(&byte)))
            .saturating_sub(usize::from(b"]})".contains(&byte)));
        depth == 0 && text.as_bytes()[at..].starts_with(mark.as_bytes())
    })
}

/// The error for a file whose `lines` are all headings, if a number shows that one was meant to be
/// more.
pub fn refuse_headings(lines: &[Line]) -> Result<()> {
    match lines.iter().find(|line| line.text.contains(|c: char| c.is_ascii_digit())) {
        Some(line) => {
            Err(line.error("these numbers stand among words, as in a title, and no list follows"))
        }
        None => Ok(()),
    }
}

/// Whether a list that starts in `text` goes on in the next line. Several commas are a
/// spreadsheet's empty cells.
pub fn goes_on(text: &str) -> bool {
    let has_comma =
        text.strip_suffix(',').is_some_and(|rest| !rest.ends_with(',') && rest.contains(','));
    has_comma || text.matches(OPENING).count() > text.matches(CLOSING).count()
}

/// Whether `lower` is the very next line of the file.
pub fn is_right_above(upper: Line, lower: Line) -> bool {
    upper.number + 1 == lower.number
}

/// The `5` of R's `[5] 1 4 3`, and the rest.
pub fn r_label(text: &str) -> Option<(u64, &str)> {
    let (label, rest) = text.strip_prefix('[')?.split_once("] ")?;
    Some((label.parse().ok()?, rest)).filter(|_| !rest.contains(OPENING))
}

/// Whether `word` is like `1,200`, or the same with a no-break space.
pub fn has_thousands(word: &str) -> bool {
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let marks = [',', '\u{a0}', '\u{202f}', '\u{2009}'];
    word.split_once(marks).is_some_and(|(first, rest)| {
        let is_lead = (1..=3).contains(&first.len()) && is_digits(first) && !first.starts_with('0');
        is_lead && rest.split(marks).all(|group| group.len() == 3 && is_digits(group))
    })
}

/// The checks that the lines of any plain list must pass.
#[derive(Default)]
pub struct ListChecks {
    /// Whether most lines hold one number.
    is_column: bool,
    depth: usize,
    has_closed: bool,
}

impl ListChecks {
    /// For a list that starts with `lines`.
    pub fn new(lines: &[Line]) -> Self {
        let is_single = |line: &&Line| words(line.text).count() == 1;
        let is_grouped = |line: &&Line| has_thousands(&line.content().replace(' ', ","));
        let singles = lines.iter().filter(is_single).count();
        let grouped = lines.iter().filter(is_grouped).count();
        let is_column = singles >= 2 && 2 * singles >= lines.len()
            || singles >= 1 && singles + grouped == lines.len();
        Self { is_column, ..Self::default() }
    }

    pub fn is_column(&self) -> bool {
        self.is_column
    }

    pub fn check(&mut self, text: &str) -> Result<()> {
        self.check_groups(text.trim_end_matches(is_separator))?;
        text.matches(|c| OPENING.contains(&c) || CLOSING.contains(&c))
            .try_for_each(|mark| self.check_bracket(mark))
    }

    /// A comma or a space may be part of a number, where it is not what separates the others.
    fn check_groups(&self, text: &str) -> Result<()> {
        let is_split_number = |text: &str| {
            let is_fraction = text.split(',').map(|part| part.parse::<u64>().is_ok()).eq([true; 2]);
            is_fraction || has_thousands(&text.replace(' ', ","))
        };
        let mut parts = text
            .split([' ', '\t', ';'])
            .map(|part| part.trim_matches(|c: char| c.is_ascii_punctuation() && c != '"'));
        let doubtful = match self.is_column {
            _ if !text.contains([',', ' ']) && text.is_ascii() => None,
            true if is_split_number(text) => Some(text),
            _ => parts.find(|part| {
                has_thousands(part) && (!part.is_ascii() || text.contains([' ', '\t', ';']))
            }),
        };
        match doubtful {
            Some(part) => invalid!(
                "'{part}' may be one number or several; write a large number like 1200 or 1_200"
            ),
            None => Ok(()),
        }
    }

    fn check_bracket(&mut self, mark: &str) -> Result<()> {
        if mark.starts_with(OPENING) {
            // NumPy prints a column as `[[0]`, `[1]]`.
            if self.has_closed && !(self.is_column && self.depth > 0) {
                invalid!("a second list starts here, and the file should hold one");
            }
            self.depth += 1;
        } else {
            let Some(depth) = self.depth.checked_sub(1) else {
                invalid!("a bracket closes that was not opened")
            };
            self.depth = depth;
            self.has_closed = true;
        }
        Ok(())
    }

    pub fn finish(&self) -> Result<()> {
        if self.depth > 0 {
            invalid!("the list's bracket is not closed, so the file may be cut short");
        }
        Ok(())
    }
}
