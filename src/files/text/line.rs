//! One line of a file: its text, its comment, and how errors name it.

use std::fmt::Display;

use crate::base::error::{Error, Setting};

/// A line, or several that a quoted line break joins.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub file: &'a str,
    pub number: usize,
    /// Without its comment and the spaces around it.
    pub text: &'a str,
    /// The tabs before the text, which in a table are empty cells.
    pub tabs: usize,
    /// From the `#` on, or empty.
    pub comment: &'a str,
}

impl<'a> Line<'a> {
    /// Takes off a comment, and what editors and chats put around the text.
    pub(super) fn cleaned(self) -> Self {
        let whole = self.text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
        let (text, comment) = whole.split_at(comment_start(whole).unwrap_or(whole.len()));
        let tabs = text.len() - text.trim_start_matches('\t').len();
        let text = text.trim();
        let is_fence = text.starts_with("```");
        // Excel's "sep=;" names the separator and is no data.
        let is_for_excel = self.number == 1 && text.starts_with("sep=") && text.len() <= 5;
        Self { text: if is_fence || is_for_excel { "" } else { text }, tabs, comment, ..self }
    }

    /// Whether it holds nothing but separators and empty cells.
    #[inline]
    pub fn is_blank(self) -> bool {
        self.text.chars().all(|c| is_separator(c) || c == '"')
    }

    /// The text without the separators that end it.
    pub fn content(self) -> &'a str {
        self.text.trim_end_matches(is_separator)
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

/// A comment starts with a `#` where a field could.
fn comment_start(text: &str) -> Option<usize> {
    unquoted_matches(text, "#").find(|&at| {
        text[..at].chars().next_back().is_none_or(is_separator)
            && !text[at..].split(is_separator).next().is_some_and(is_lost_number)
    })
}

/// Whether `text` ends inside a quoted field. A quote within a field, as in `12" board`, opens
/// none.
pub(super) fn has_open_quote(text: &str) -> bool {
    let text = &text[..comment_start(text).unwrap_or(text.len())];
    let quotes: Vec<usize> = memchr::memchr_iter(b'"', text.as_bytes()).collect();
    let opens_field =
        |&at: &usize| text[..at].chars().next_back().is_none_or(|c| is_separator(c) || c == '"');
    quotes.len() % 2 == 1 && quotes.iter().step_by(2).all(opens_field)
}

/// Whether `c` cannot be seen, and so makes a name or a number differ from what it seems.
pub(super) fn is_invisible(c: char) -> bool {
    c.is_control() && !c.is_whitespace() || matches!(c, '\u{200b}' | '\u{2060}' | '\u{feff}')
}

#[inline]
pub fn is_separator(c: char) -> bool {
    c == ',' || c == ';' || c.is_whitespace()
}

/// Whether a field is what a program writes where a number is missing. It is no title and no
/// comment.
pub fn is_lost_number(field: &str) -> bool {
    const WORDS: [&str; 8] = ["nan", "na", "n/a", "<na>", "inf", "infinity", "null", "none"];
    const ERRORS: [&str; 7] = ["#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"];
    WORDS.iter().chain(&ERRORS).any(|mark| field.eq_ignore_ascii_case(mark))
}

/// Where `pattern`, which is not empty, stands outside double quotes.
pub fn unquoted_matches<'a>(text: &'a str, pattern: &'a str) -> impl Iterator<Item = usize> + 'a {
    let bytes = text.as_bytes();
    let mut is_quoted = false;
    memchr::memchr2_iter(b'"', pattern.as_bytes()[0], bytes).filter(move |&at| {
        is_quoted ^= bytes[at] == b'"';
        !is_quoted && bytes[at..].starts_with(pattern.as_bytes())
    })
}
