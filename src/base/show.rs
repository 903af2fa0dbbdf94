//! Sizes and users' text, as messages show them.

use std::fmt;

/// The start of `text`, short enough to quote in a message.
pub fn excerpt(text: &str) -> String {
    excerpt_of(text, 40)
}

/// Likewise, with at most this many characters.
pub fn excerpt_of(text: &str, characters: usize) -> String {
    let printable = |c: char| if c.is_control() { '?' } else { c };
    let shown: String = text.chars().take(characters).map(printable).collect();
    if text.chars().nth(characters).is_some() { shown + "..." } else { shown }
}

/// Prints a size like `256M`, rounded up.
pub struct Bytes(pub u64);

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match [(40, 'T'), (30, 'G'), (20, 'M'), (10, 'K')]
            .into_iter()
            .find(|&(shift, _)| self.0 >> shift >= 10)
        {
            Some((shift, unit)) => write!(f, "{}{unit}", self.0.div_ceil(1 << shift)),
            None => write!(f, "{} bytes", self.0),
        }
    }
}
