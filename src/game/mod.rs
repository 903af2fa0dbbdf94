//! What a game is: its moves, its notation and its names. Nothing here knows a value or opens a
//! file.
//!
//! To add a kind of game, write a file that implements [`Kind`], and add it to [`Rules`]. The
//! compiler then shows each place that must know of it, since no `match` on [`Rules`] has a
//! catch-all arm.

mod all_but;
mod code;
mod family;
mod move_set;
mod moves;
mod names;
pub mod notation;
pub mod rule;
mod standard;
mod subtraction;
mod words;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::error::{Result, invalid};
use crate::base::show::excerpt;
use all_but::AllBut;
pub use code::{Code, Digit};
pub use family::Family;
pub use move_set::{MoveSet, Named, Run};
pub use moves::Moves;
pub use rule::{Evaluator, Formula, Loops, Position, Rule};
pub use standard::Standard;
use subtraction::Subtraction;

/// An impartial game played on heaps of tokens, or by a rule on tuples of coordinates.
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
#[derive(Clone)]
pub struct Game(Arc<(Rules, Shape, Option<PathBuf>)>);

/// The kinds of game.
#[derive(PartialEq, Eq, Hash)]
pub enum Rules {
    Code(Code),
    Subtraction(Subtraction),
    AllBut(AllBut),
    Own(Arc<Rule>),
}

impl Rules {
    fn kind(&self) -> &dyn Kind {
        match self {
            Self::Code(code) => code,
            Self::Subtraction(set) => set,
            Self::AllBut(set) => set,
            Self::Own(rule) => rule,
        }
    }
}

/// What every kind of game tells of itself. It displays as its canonical notation.
trait Kind: fmt::Display {
    fn shape(&self) -> Shape;

    /// The amounts up to `limit` that a move may take when it leaves one heap, as ascending runs.
    fn takes(&self, limit: u64) -> Vec<Run>;

    /// An upper estimate of the length of [`Self::takes`], which costs nothing.
    fn estimate_takes(&self, limit: u64) -> u64;
}

/// The facts about a game's moves by which engines and theorems are chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// The most tokens that a move takes. `None` unless the rules are finite.
    pub longest_move: Option<u64>,
    /// The most heaps that a move leaves.
    pub most_parts: u32,
    /// Whether a move takes an allowed number of tokens, whatever that leaves, and nothing else.
    pub is_subtraction: bool,
    /// Whether some move must leave heaps of different sizes.
    pub has_unequal_parts: bool,
    /// Of a subtraction game that allows every larger amount: the largest that it forbids, or 0.
    pub largest_forbidden: Option<u64>,
    /// Of a subtraction game with one range of moves, whose values have a closed form: that range.
    pub closed_form: Option<Run>,
}

impl Game {
    fn new(rules: Rules) -> Self {
        let shape = rules.kind().shape();
        Self(Arc::new((rules, shape, None)))
    }

    /// Notes the file that a new game was read from, so that no output takes its place.
    fn read_from(mut self, file: &str) -> Self {
        if let Some((_, _, origin)) = Arc::get_mut(&mut self.0) {
            *origin = Some(file.into());
        }
        self
    }

    /// The file that the rules were read from, if any. It is no part of the game.
    pub(crate) fn file(&self) -> Option<&Path> {
        self.0.2.as_deref()
    }

    pub(crate) fn rules(&self) -> &Rules {
        &self.0.0
    }

    pub(crate) fn shape(&self) -> &Shape {
        &self.0.1
    }

    /// The game's take-and-break code, if it was given as one.
    pub(crate) fn code(&self) -> Option<&Code> {
        match self.rules() {
            Rules::Code(code) => Some(code),
            Rules::Subtraction(_) | Rules::AllBut(_) | Rules::Own(_) => None,
        }
    }

    /// The amounts that may be taken, if the game was given as `sub:` and a set.
    pub(crate) fn subtraction_set(&self) -> Option<&MoveSet> {
        match self.rules() {
            Rules::Subtraction(Subtraction(set)) => Some(set),
            Rules::Code(_) | Rules::AllBut(_) | Rules::Own(_) => None,
        }
    }

    /// The game's rule, if it was given as one.
    pub(crate) fn rule(&self) -> Option<&Arc<Rule>> {
        match self.rules() {
            Rules::Own(rule) => Some(rule),
            Rules::Code(_) | Rules::Subtraction(_) | Rules::AllBut(_) => None,
        }
    }

    /// About the memory that the game takes.
    pub(crate) fn bytes(&self) -> u64 {
        let of_moves = match self.rules() {
            Rules::Code(code) => size_of::<Digit>() * code.all_digits().count(),
            Rules::Subtraction(Subtraction(set)) | Rules::AllBut(AllBut(set)) => {
                size_of_val(set.numbers())
            }
            // A character makes one node of its tree at most.
            Rules::Own(rule) => 64 * rule.to_string().len(),
        };
        (size_of_val(&*self.0) + 96 + of_moves) as u64
    }

    /// The largest number in the notation of a set, or the last place of a code. A rule has none.
    pub(crate) fn largest_named_number(&self) -> Option<u64> {
        match self.rules() {
            Rules::Code(code) => Some(code.prefix_len() + code.block().len() as u64),
            Rules::Subtraction(Subtraction(set)) | Rules::AllBut(AllBut(set)) => {
                Some(set.largest_written())
            }
            Rules::Own(_) => None,
        }
    }

    /// The names that a rule gives to its heap or its coordinates. A game that is no rule has none.
    ///
    /// ```
    /// let king: grundy::Game = "rule(x, y): (x-1, y); (x, y-1); (x-1, y-1)".parse()?;
    /// assert_eq!(king.coordinates(), ["x", "y"]);
    /// # Ok::<(), grundy::Error>(())
    /// ```
    pub fn coordinates(&self) -> &[String] {
        self.rule().map_or(&[], |rule| rule.coordinates())
    }

    /// How many numbers a [`Position`] of this game has. It is 1 for every game on heaps.
    pub fn dimensions(&self) -> usize {
        self.coordinates().len().max(1)
    }

    /// Refuses a game on tuples, for a `purpose` that takes only heaps.
    pub(crate) fn check_heaps(&self, purpose: &str) -> Result<()> {
        if self.dimensions() > 1 {
            let game = excerpt(&self.to_string());
            invalid!(
                "{purpose} is for a game on heaps, and '{game}' has {} coordinates",
                self.dimensions()
            );
        }
        Ok(())
    }

    /// See [`Kind::takes`].
    pub(crate) fn takes(&self, limit: u64) -> Vec<Run> {
        self.rules().kind().takes(limit)
    }

    /// See [`Kind::estimate_takes`].
    pub(crate) fn estimate_takes(&self, limit: u64) -> u64 {
        self.rules().kind().estimate_takes(limit)
    }
}

impl PartialEq for Game {
    fn eq(&self, other: &Self) -> bool {
        self.rules() == other.rules()
    }
}

impl Eq for Game {}

impl Hash for Game {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.rules().hash(state);
    }
}

impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.rules().kind().fmt(f)
    }
}

impl fmt::Debug for Game {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Game({self})")
    }
}

/// A game serialises as its canonical notation.
impl serde::Serialize for Game {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
