//! One line of a file: its text without a comment, and how errors name it.

use std::fmt::Display;

use crate::base::error::{Error, Setting};

pub const OPENING: [char; 3] = ['[', '{', '('];
pub const CLOSING: [char; 3] = [']', '}', ')'];

#[derive(Clone, Copy)]
pub struct TextLine<'a> {
    pub file: &'a str,
    pub number: usize,
    /// As it stands in the file.
    pub raw: &'a str,
    /// Without its comment and the spaces around it.
    pub text: &'a str,
}

impl<'a> TextLine<'a> {
    #[inline]
    pub(super) fn new(file: &'a str, number: usize, raw: &'a str) -> Self {
        let text = raw.trim();
        let is_comment = text.starts_with("// ")
            || text.starts_with('#')
                && !text.split(is_separator).next().is_some_and(is_lost_number);
        let is_for_excel = number == 1 && text.starts_with("sep=") && text.len() <= "sep=;".len();
        let is_passed_over = is_comment || is_for_excel || text.starts_with("```");
        Self { file, number, raw, text: if is_passed_over { "" } else { without_comment(text) } }
    }

    /// The line as a file of numbers has it, where no name can start with `#`.
    #[inline]
    pub fn of_numbers(self) -> Self {
        Self { text: without_close_comment(self.text), ..self }
    }

    /// Whether it holds nothing but separators and empty cells.
    #[inline]
    pub fn is_blank(self) -> bool {
        self.text.split(is_separator).all(|cell| matches!(cell, "" | "\"\""))
    }

    /// The text without the separators that end it.
    pub fn content(self) -> &'a str {
        self.text.trim_end_matches(is_separator)
    }

    /// What a table cuts at `separator`. Between spaces, a comment would pass for cells.
    pub(super) fn cells_text(self, separator: u8) -> &'a str {
        let indent = self.raw.len() - self.raw.trim_start().len();
        if separator == b' ' { &self.raw[..indent + self.text.len()] } else { self.raw }
    }

    pub fn is_right_above(self, lower: Self) -> bool {
        self.number + 1 == lower.number
    }

    pub fn error(self, problem: impl Display) -> Error {
        Error::Invalid(format!("{}, line {}: {problem}", self.file, self.number))
    }

    /// Like [`Self::error`], for a doubt that `setting` would settle.
    pub fn needs(self, setting: Setting, problem: impl Display) -> Error {
        Error::needs(setting, self.error(problem).to_string())
    }

    /// Like [`Self::error`], but an error that is not the line's fault keeps its kind.
    pub fn locate(self, error: Error) -> Error {
        match error {
            Error::Needs { setting, problem } => self.needs(setting, problem),
            Error::Interrupted | Error::OutOfTime | Error::Memory { .. } => error,
            problem => self.error(problem),
        }
    }
}

/// Within a line, a comment starts at a `#` that stands between spaces and outside quotes.
#[inline]
pub(super) fn without_comment(text: &str) -> &str {
    let mut is_quoted = false;
    let start = memchr::memchr2_iter(b'"', b'#', text.as_bytes()).find(|&at| {
        is_quoted ^= text[at..].starts_with('"');
        let word = || text[at..].split(char::is_whitespace).next();
        !is_quoted && text[..at].ends_with(char::is_whitespace) && word() == Some("#")
    });
    start.map_or(text, |start| text[..start].trim_end())
}

/// Cuts off the comment of `1 3 #odd`. `Game #3` has none, and `#N/A`, `#NV` and `###` are what
/// spreadsheets write for a lost number.
#[inline]
pub fn without_close_comment(text: &str) -> &str {
    let Some((before, after)) = text.split_once('#') else { return text };
    let word = text[before.len()..].split(is_separator).next().unwrap_or("");
    let is_comment = before.ends_with(char::is_whitespace)
        && !before.trim_end().ends_with(char::is_alphabetic)
        && before.matches('"').count().is_multiple_of(2)
        && (after.starts_with(char::is_numeric) || word.contains(char::is_lowercase))
        && !is_lost_number(word);
    if is_comment { before.trim_end() } else { text }
}

#[inline]
pub fn is_separator(c: char) -> bool {
    c == ',' || c == ';' || c.is_whitespace()
}

/// Whether `text` underlines a title or a header, as `=====` and `|---|:-:|` do.
pub fn is_rule(text: &str) -> bool {
    text.len() >= 3
        && text.chars().all(|c| "-=_+|: \t".contains(c))
        && text.contains(['-', '=', '_'])
}

/// Whether a cell is what a program writes where a number is missing.
pub fn is_lost_number(cell: &str) -> bool {
    const WORDS: [&str; 8] = ["nan", "na", "n/a", "<na>", "inf", "infinity", "null", "none"];
    const ERRORS: [&str; 7] = ["#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"];
    WORDS.iter().chain(&ERRORS).any(|mark| cell.eq_ignore_ascii_case(mark))
}
