//! What a game is: its moves, its notation and its names. Nothing here knows a value.

mod code;
#[cfg(feature = "cli")]
mod family;
mod move_set;
mod names;
mod notation;

use std::fmt;
use std::ops::ControlFlow;
use std::str::FromStr;
use std::sync::Arc;

pub use code::{Code, Digit};
#[cfg(feature = "cli")]
pub use family::Family;
pub use move_set::{MoveSet, Run};
pub use notation::parse_stored;

use crate::error::{Error, Result};

/// An impartial game played on heaps of tokens.
///
/// It is parsed from any supported notation or name, and displays as its canonical notation.
/// Two games are equal when their canonical notations are.
///
/// ```
/// let game: grundy::Game = "Dawson's Chess".parse()?;
/// assert_eq!(game.to_string(), "0.137");
/// assert_eq!("{4, 3, 1}".parse::<grundy::Game>()?.to_string(), "sub:1,3,4");
/// # Ok::<(), grundy::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Game(Arc<Rules>);

#[derive(PartialEq, Eq, Hash)]
pub enum Rules {
    /// Take and break.
    Code(Code),
    /// Take any number in the set.
    Subtraction(MoveSet),
    /// Take any number outside the set, which is finite.
    AllBut(MoveSet),
}

impl Game {
    pub(crate) fn new(rules: Rules) -> Self {
        Self(Arc::new(rules))
    }

    pub(crate) fn rules(&self) -> &Rules {
        &self.0
    }

    /// The most tokens that a move takes, if there is a most.
    pub(crate) fn longest_move(&self) -> Option<u64> {
        match self.rules() {
            Rules::Code(code) => code.longest_move(),
            Rules::Subtraction(set) => set.largest(),
            Rules::AllBut(_) => None,
        }
    }

    /// The most heaps that a move leaves.
    pub(crate) fn most_parts(&self) -> u32 {
        match self.rules() {
            Rules::Code(code) => code.most_parts(),
            _ => 1,
        }
    }

    /// For an all-but game the largest forbidden move, and 0 for Nim.
    pub(crate) fn largest_forbidden(&self) -> Option<u64> {
        match self.rules() {
            Rules::AllBut(set) => set.largest(),
            Rules::Code(code) if self.is_subtraction() && code.takes_any_large_amount() => Some(code.prefix_len()),
            _ => None,
        }
    }

    /// The range of moves of a subtraction game that has no others.
    pub(crate) fn single_range(&self) -> Option<Run> {
        match self.rules() {
            Rules::Subtraction(set) => set.single_run(),
            _ => None,
        }
    }

    /// Whether a move takes an allowed number of tokens, whatever that leaves, and nothing else.
    pub(crate) fn is_subtraction(&self) -> bool {
        match self.rules() {
            Rules::Code(code) => code.all_digits().all(|digit| matches!(digit.bits(), 0 | 3)),
            _ => true,
        }
    }

    /// The amounts up to `limit` that a move may take when it leaves one heap, as ascending runs.
    pub(crate) fn takes(&self, limit: u64) -> Vec<Run> {
        match self.rules() {
            Rules::Code(code) => code.takes(limit),
            Rules::Subtraction(set) => set.runs(limit),
            Rules::AllBut(set) => set.gaps(limit),
        }
    }

    /// An upper estimate of the length of [`Self::takes`], which costs nothing.
    pub(crate) fn estimate_takes(&self, limit: u64) -> u64 {
        match self.rules() {
            Rules::Subtraction(set) | Rules::AllBut(set) => set.estimate_runs(limit),
            Rules::Code(code) if code.block().len() > 1 => limit,
            Rules::Code(code) => code.prefix_len() + 1,
        }
    }

    /// Lists the moves of heaps up to `largest_heap`.
    pub(crate) fn moves(&self, largest_heap: u64) -> Moves<'_> {
        match self.rules() {
            Rules::Code(code) => Moves::Code(code),
            _ => Moves::Takes(self.takes(largest_heap)),
        }
    }
}

/// A game's moves, ready to be listed.
pub enum Moves<'a> {
    Code(&'a Code),
    Takes(Vec<Run>),
}

impl Moves<'_> {
    /// Calls `visit` with the non-empty heaps, ascending, that each move from `heap` leaves.
    /// Moves come by tokens taken, then by those heaps.
    pub fn each<B>(&self, heap: u64, mut visit: impl FnMut(&[u64]) -> ControlFlow<B>) -> ControlFlow<B> {
        match self {
            Self::Code(code) => {
                let most = code.longest_move().map_or(heap, |longest| longest.min(heap));
                (0..=most).try_for_each(|taken| code.digit(taken).each_way(heap - taken, &mut visit))
            }
            Self::Takes(runs) => {
                let mut amounts = runs.iter().flat_map(|run| run.first..=run.last).take_while(|&taken| taken <= heap);
                amounts.try_for_each(|taken| if taken == heap { visit(&[]) } else { visit(&[heap - taken]) })
            }
        }
    }
}

impl FromStr for Game {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        notation::parse(text)
    }
}

impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.rules() {
            Rules::Code(code) => write!(f, "{code}"),
            Rules::Subtraction(set) => write!(f, "sub:{set}"),
            Rules::AllBut(set) => write!(f, "allbut:{set}"),
        }
    }
}

impl fmt::Debug for Game {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Game({self})")
    }
}
