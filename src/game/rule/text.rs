//! Running a parser on the text that a user gave.

use super::limits::MOST_CHARACTERS;
use super::problem::Parsed;
use super::scope::Scope;
use super::tokens::RuleText;
use crate::base::error::{Error, Result};
use crate::base::number::to_ascii;

/// Letter case and full-width characters make no difference, as in every notation. Nor does the
/// kind of line break.
pub fn plain(text: &str) -> String {
    const LINE_BREAKS: [char; 7] = ['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];
    let text = text.replace("\r\n", "\n");
    text.split(LINE_BREAKS)
        .map(|line| to_ascii(line).to_ascii_lowercase())
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn check_length(name: &str, text: &str) -> Result<()> {
    match text.chars().nth(MOST_CHARACTERS) {
        Some(_) => Err(Error::Limit(format!(
            "{name} is too long: the limit is {MOST_CHARACTERS} characters"
        ))),
        None => Ok(()),
    }
}

/// Runs `parser` on `text`, which messages call `name`.
pub fn parse_with<T>(
    name: &str,
    text: &str,
    scope: Scope,
    parser: impl FnOnce(&mut RuleText) -> Parsed<T>,
) -> Result<T> {
    check_length(name, text)?;
    let text = plain(text);
    parser(&mut RuleText { input: &text, state: scope })
        .map_err(|problem| problem.in_text(name, &text))
}
