//! The titles above the numbers, and the label before a list. Any number in them is in doubt.

use std::borrow::Cow;

use super::collector::Meaning;
use super::tokens::{is_number, is_open, words};
use crate::base::error::Result;
use crate::base::number::to_ascii;
use crate::files::text::{Line, is_lost_number, is_rule, regex};
use crate::game::Named;

/// `text` with a letter in place of each number that can neither say which heap comes first, nor
/// count what follows.
pub fn without_names(text: &str, meaning: Meaning) -> String {
    let names = regex!(
        r"(?xi) (\b[048]!?|\B)\.[0-9][0-9a-f!]*                          # 0.137
        | \b(table|figure|example|game|sheet)\ ?\d+(\.\d+)?\b            # Table 1
        | \b(\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4})([\ t]\d+:[\d:]+)?  # a date
        | ^(out\[\d+\]|%\d+)                                             # a prompt"
    );
    // Above values, a set of moves is the name of their game.
    let sets = regex!(
        r"(?xi) \b(sub|allbut):[\w.,^]*\w
        | \bs\ ?=?\ ?[({][\d,.\ ]+[)}]
        | \bsubtraction\ (game|set)\ [({]?\d+(,\ ?\d+)*[)}]?"
    );
    let text = to_ascii(text);
    let text =
        if meaning == Meaning::Values { sets.replace_all(&text, "x") } else { Cow::from(&*text) };
    names.replace_all(&text, "x").into()
}

/// A title starts with a word, or is a rule.
pub fn is_title(text: &str, meaning: Meaning) -> bool {
    let starts_with_number =
        |text| words(text).next().is_some_and(|w| is_number(w) || is_lost_number(w));
    let first = || without_names(text, meaning).chars().find(|c| c.is_alphanumeric());
    !starts_with_number(&to_ascii(text)) && first().map_or(is_rule(text), char::is_alphabetic)
}

pub fn is_item(word: &str, meaning: Meaning) -> bool {
    let is_set = Named::PLAIN.iter().any(|(name, _)| word.eq_ignore_ascii_case(name));
    let is_move = is_set || word.starts_with("powers:") || word.starts_with(char::is_numeric);
    is_number(word) || meaning == Meaning::Moves && is_move
}

/// Cuts off a label such as `Kayles:`, `g <- c`, `Out[3]=` or `array`, which may be empty.
pub fn split_label(text: &str, meaning: Meaning) -> (&str, &str) {
    let after_mark = |mark: &&str| {
        let (label, rest) = text.split_once(mark)?;
        let starts_with_item = words(label).next().is_some_and(is_number);
        (!is_open(label) && !label.ends_with("powers") && !starts_with_item).then_some(rest)
    };
    let rest = [": ", "<-", "=", ":"].iter().find_map(after_mark).unwrap_or(text).trim_start();
    let after_call = rest.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '.');
    let list = if after_call.starts_with(['(', '[', '{']) { after_call } else { rest };
    let has_items = words(list).next().map_or(is_open(list), |first| is_item(first, meaning));
    text.split_at(if has_items { text.len() - list.len() } else { 0 })
}

fn has_number(text: &str, meaning: Meaning) -> bool {
    regex!(r"\b\d").is_match(&without_names(text, meaning))
}

/// The first of `lines` with a number in its title. The last is below the titles, and may have a
/// label.
pub fn find_number(lines: &[Line], meaning: Meaning) -> Option<usize> {
    let (first, titles) = lines.split_last()?;
    let has_numbered_label = has_number(split_label(&to_ascii(first.text), meaning).0, meaning);
    let title = titles.iter().find(|title| has_number(title.text, meaning));
    title.or(Some(first).filter(|_| has_numbered_label)).map(|line| line.number)
}

/// Refuses a title that ends in several numbers, or has a number and touches the moves. The last of
/// `lines` is below the titles.
pub fn refuse_items_in(lines: &[Line], meaning: Meaning) -> Result<()> {
    let may_hold_items = |title: &&Line| {
        let touches_moves =
            meaning == Meaning::Moves && title.is_right_above(lines[lines.len() - 1]);
        regex!(r"\b\d+[,;\s]+\d+\W*$").is_match(&without_names(title.text, meaning))
            || touches_moves && has_number(title.text, meaning)
    };
    match lines[..lines.len() - 1].iter().find(may_hold_items) {
        Some(title) => Err(title.error(
            "this may be a title, or hold numbers of the list; start a title with #, and end a \
             label with :",
        )),
        None => Ok(()),
    }
}

/// The error for a file that is all titles, if it shows what was meant.
pub fn explain_lack_of_items(lines: &[Line]) -> Result<()> {
    if let Some(line) = lines.first().filter(|line| line.text.chars().all(|c| "LW".contains(c))) {
        return Err(line.error("these are outcomes, which do not tell the values"));
    }
    let problem = "numbers stand among words, as in a program's printout; keep only the numbers";
    let numbered = lines.iter().find(|line| line.text.contains(char::is_numeric));
    numbered.map_or(Ok(()), |line| Err(line.error(problem)))
}
