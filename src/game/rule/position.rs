//! A heap, or a tuple of coordinates.

use std::fmt;
use std::str::FromStr;

use super::limits::MOST_COORDINATES;
use crate::base::error::{Error, Result, invalid};
use crate::base::number::{MAX_HEAP, parse_heap, to_ascii};
use crate::base::show::excerpt;
use crate::game::Game;

/// A heap, or the two to four coordinates of a rule such as `rule(a, b): ...`.
///
/// Positions are ordered lexicographically. A heap displays and serialises as a number, and a tuple
/// as `(3, 5)` and as a list.
///
/// ```
/// let position: grundy::Position = "3,5".parse()?;
/// assert_eq!(position.coordinates(), [3, 5]);
/// assert_eq!(position.to_string(), "(3, 5)");
/// # Ok::<(), grundy::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    /// Padded with zeros.
    padded: [u64; MOST_COORDINATES],
    dimensions: u8,
}

impl Position {
    /// The position with these one to four coordinates.
    pub fn new(coordinates: &[u64]) -> Result<Self> {
        if !(1..=MOST_COORDINATES).contains(&coordinates.len()) {
            invalid!(
                "a position has 1 to {MOST_COORDINATES} coordinates, and not {}",
                coordinates.len()
            );
        }
        if let Some(huge) = coordinates.iter().find(|&&coordinate| coordinate > MAX_HEAP) {
            return Err(Error::Limit(format!("{huge} is too large: the limit is 2^63-1")));
        }
        let mut position = Self::origin(coordinates.len());
        position.coordinates_mut().copy_from_slice(coordinates);
        Ok(position)
    }

    /// The coordinates. A heap has one.
    #[inline]
    pub fn coordinates(&self) -> &[u64] {
        &self.padded[..self.dimensions.into()]
    }

    /// The size, if this is a heap.
    pub fn heap(&self) -> Option<u64> {
        (self.dimensions == 1).then_some(self.padded[0])
    }

    #[inline]
    pub(crate) fn origin(dimensions: usize) -> Self {
        Self { padded: [0; MOST_COORDINATES], dimensions: dimensions as u8 }
    }

    #[inline]
    pub(crate) fn coordinates_mut(&mut self) -> &mut [u64] {
        &mut self.padded[..self.dimensions.into()]
    }

    /// Whether no coordinate is larger than at `corner`.
    #[inline]
    pub(crate) fn is_within(&self, corner: &Self) -> bool {
        self.padded.iter().zip(&corner.padded).all(|(own, most)| own <= most)
    }

    /// The larger of each two coordinates.
    pub(crate) fn joined(mut self, other: &Self) -> Self {
        self.padded = std::array::from_fn(|axis| self.padded[axis].max(other.padded[axis]));
        self
    }

    /// The number of positions within this corner, or `u64::MAX`.
    pub(crate) fn positions_up_to(&self) -> u64 {
        self.padded.iter().fold(1, |count, last| count.saturating_mul(last.saturating_add(1)))
    }

    /// Refuses what is no position of `game`.
    pub(crate) fn check_for(&self, game: &Game) -> Result<()> {
        let shown = || game.excerpt();
        match game.dimensions() {
            _ if self.padded[0] > MAX_HEAP => {
                Err(Error::Limit(format!("heap {self} is too large: the limit is 2^63-1")))
            }
            dimensions if dimensions == self.coordinates().len() => Ok(()),
            1 => invalid!("{} is played on heaps, and {self} is none", shown()),
            _ => invalid!(
                "a position of '{}' is written like {}, with commas, and {self} is none",
                shown(),
                game.coordinates().join(",")
            ),
        }
    }

    /// As a message names it.
    pub(crate) fn in_words(&self) -> String {
        format!("{} {self}", if self.dimensions == 1 { "heap" } else { "position" })
    }
}

impl From<u64> for Position {
    fn from(heap: u64) -> Self {
        Self { padded: [heap, 0, 0, 0], dimensions: 1 }
    }
}

impl PartialEq<u64> for Position {
    fn eq(&self, heap: &u64) -> bool {
        self.heap() == Some(*heap)
    }
}

/// Reads `12`, `3,5` or `(3, 5)`. A comma always separates coordinates.
impl FromStr for Position {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = to_ascii(text);
        let text = text.trim();
        let within = |open, close| text.strip_prefix(open)?.strip_suffix(close);
        let coordinate = |word: &str| match word.trim() {
            "" => invalid!("'{}' is not a position; write one like 3,5 or (3,5)", excerpt(text)),
            group if group.len() == 3 && group.starts_with('0') => {
                invalid!(
                    "in '{}' a comma separates coordinates; write 1000 or 1_000",
                    excerpt(text)
                )
            }
            word => parse_heap(word),
        };
        let words = within('(', ')').or_else(|| within('[', ']')).unwrap_or(text).split(',');
        Self::new(&words.map(coordinate).collect::<Result<Vec<_>>>()?)
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.heap() {
            Some(heap) => heap.fmt(f),
            None => write!(
                f,
                "({})",
                self.coordinates().iter().map(u64::to_string).collect::<Vec<_>>().join(", ")
            ),
        }
    }
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl serde::Serialize for Position {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.heap() {
            Some(heap) => heap.serialize(serializer),
            None => self.coordinates().serialize(serializer),
        }
    }
}
