//! The titles above the numbers, and the label before a list. Any number in them is in doubt.

use super::collector::Meaning;
use super::tokens::{is_number, is_open, words};
use crate::base::error::Result;
use crate::base::number::to_ascii;
use crate::files::text::{OPENING, TextLine, is_lost_number, is_rule, regex};
use crate::game::Named;

/// The calls that only hold their numbers. Any other, such as `range`, computes something else.
const CONTAINERS: [&str; 10] =
    ["c", "array", "tensor", "list", "tuple", "set", "frozenset", "vecsmall", "s", "sub"];

/// `text` with a letter in place of a game, a date and a prompt. Their numbers can neither say
/// which heap comes first, nor count what follows.
pub fn without_names(text: &str, meaning: Meaning) -> String {
    let names = regex!(r"(\b[048]|\B)\.\d\w*|\d{4}-\d\d-\d\d([ T][\d:]{5,})?|^(Out\[\d+\]|%\d+)");
    let text = names.replace_all(&to_ascii(text), "x").into_owned();
    match meaning {
        Meaning::Values => regex!(r"\b(sub|allbut):[\w.,^]*\w").replace_all(&text, "x").into(),
        Meaning::Moves => text,
    }
}

/// A title starts with a word, or is a rule.
pub fn is_title(text: &str, meaning: Meaning) -> bool {
    let is_data = |word| is_number(word) || is_lost_number(word);
    let first = without_names(text, meaning).chars().find(|c| c.is_alphanumeric());
    !words(text).next().is_some_and(is_data) && first.map_or(is_rule(text), char::is_alphabetic)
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
    let call = rest[..rest.len() - after_call.len()].rsplit('.').next().unwrap_or("");
    let is_container = CONTAINERS.iter().any(|name| call.eq_ignore_ascii_case(name));
    let list = if is_container && after_call.starts_with(OPENING) { after_call } else { rest };
    let has_items = words(list).next().map_or(is_open(list), |first| is_item(first, meaning));
    text.split_at(if has_items { text.len() - list.len() } else { 0 })
}

fn has_number(text: &str, meaning: Meaning) -> bool {
    regex!(r"\b\d").is_match(&without_names(text, meaning))
}

/// The first of `lines` with a number in its title. The last is below the titles, and may have a
/// label.
pub fn find_number(lines: &[TextLine], meaning: Meaning) -> Option<usize> {
    let (first, titles) = lines.split_last()?;
    let has_numbered_label = has_number(split_label(&to_ascii(first.text), meaning).0, meaning);
    let title = titles.iter().find(|title| has_number(title.text, meaning));
    title.or(Some(first).filter(|_| has_numbered_label)).map(|line| line.number)
}

/// Refuses a title that ends in several numbers, or has one and touches moves on the line `below`.
pub fn refuse_items_in(titles: &[TextLine], below: TextLine, meaning: Meaning) -> Result<()> {
    let may_hold_items = |title: &&TextLine| {
        let touches_moves = meaning == Meaning::Moves && title.is_right_above(below);
        regex!(r"\b\d+[,;|&\s]+\d+\W*$").is_match(&without_names(title.text, meaning))
            || touches_moves && has_number(title.text, meaning)
    };
    let problem = "this may be a title, or hold numbers of the list; start a title with #, and end \
                   a label with :";
    titles.iter().find(may_hold_items).map_or(Ok(()), |title| Err(title.error(problem)))
}

/// Refuses a title like `Set: squares`, `powers(2)` or `Take 1..5` above any form of moves.
pub fn refuse_moves_in(titles: &[TextLine], meaning: Meaning) -> Result<()> {
    let may_hold_moves = |title: &&TextLine| {
        let text = without_names(title.text, meaning);
        !split_label(&text, meaning).0.is_empty()
            || regex!(r"(\w\(\d+\)|\d *\.\.+ *\d+)\W*$").is_match(&text)
    };
    let problem = "this may be a title, or hold moves; start a title with #, or write one list";
    let title = titles.iter().filter(|_| meaning == Meaning::Moves).find(may_hold_moves);
    title.map_or(Ok(()), |title| Err(title.error(problem)))
}
