//! The words and marks on a line of numbers.

use crate::base::number::parse_count;
use crate::files::text::{CLOSING, OPENING, regex};

#[derive(Clone, Copy, PartialEq)]
pub enum ListToken<'a> {
    Open,
    Close,
    Colon,
    /// A comma, a semicolon, a bar, or LaTeX's `&`.
    Separator(u8),
    /// Without its quotes.
    Word(&'a str),
}

#[inline]
pub fn tokens(mut rest: &str) -> impl Iterator<Item = ListToken<'_>> {
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        let (token, len) = match *rest.as_bytes().first()? {
            b'[' | b'{' | b'(' => (ListToken::Open, 1),
            b']' | b'}' | b')' => (ListToken::Close, 1),
            b':' => (ListToken::Colon, 1),
            mark @ (b',' | b';' | b'|' | b'&') => (ListToken::Separator(mark), 1),
            first => word_at(rest, first),
        };
        rest = &rest[len..];
        Some(token)
    })
}

/// The word that `text` starts with, and its length there.
#[inline]
fn word_at(text: &str, first: u8) -> (ListToken<'_>, usize) {
    if matches!(first, b'"' | b'\'')
        && let Some((word, _)) = text[1..].split_once(char::from(first))
    {
        return (ListToken::Word(word.trim()), word.len() + 2);
    }
    let ends_word = |byte: u8| match byte {
        b',' | b';' | b'|' | b'&' | b'[' | b'{' | b'(' | b']' | b'}' | b')' => true,
        // The colon of `powers:2` is part of a name.
        b':' => !first.is_ascii_alphabetic(),
        _ => byte.is_ascii_whitespace(),
    };
    let len = text.bytes().position(ends_word).unwrap_or(text.len());
    (ListToken::Word(&text[..len]), len)
}

#[inline]
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    tokens(text).filter_map(|token| match token {
        ListToken::Word(word) if !word.is_empty() => Some(word),
        _ => None,
    })
}

pub fn is_number(word: &str) -> bool {
    parse_count(word).is_ok()
}

/// The words of `text`, if they are all numbers.
pub fn numbers(text: &str) -> Option<Vec<u64>> {
    words(text).map(|word| parse_count(word).ok()).collect()
}

pub fn counts_up(numbers: &[u64]) -> bool {
    numbers.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]))
}

/// Whether `text` leaves a bracket open.
pub fn is_open(text: &str) -> bool {
    text.matches(OPENING).count() > text.matches(CLOSING).count()
}

/// Whether `word` is like `1,200`, or the same with a no-break space.
pub fn has_thousands(word: &str) -> bool {
    word.len() >= "1,200".len()
        && word.contains(|c: char| !c.is_ascii_digit())
        && regex!("^[1-9][0-9]{0,2}([,\u{a0}\u{202f}\u{2009}][0-9]{3})+$").is_match(word)
}
