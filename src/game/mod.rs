//! What a game is: its moves, its notation and its names. Nothing here knows a value or opens a
//! file.
//!
//! To add a kind of game, write a file that implements [`Kind`], and add it to [`Rules`]. The
//! compiler then shows each place that must know of it.

mod all_but;
mod code;
mod family;
mod move_set;
mod moves;
mod names;
pub mod notation;
pub mod rule;
mod slice;
mod standard;
mod subtraction;
mod words;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::error::{Result, invalid};
use crate::base::show::{excerpt, excerpt_of};
use all_but::AllBut;
pub use code::{Code, Digit};
pub use family::Family;
pub use move_set::{MoveSet, Named, Run};
pub use moves::Moves;
pub use rule::{Evaluator, Formula, Loops, Position, Rule};
pub use slice::Slice;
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
pub struct Game(Arc<Facts>);

struct Facts {
    rules: Rules,
    shape: Shape,
    /// Of a rule that is really a set or a code, that game. It answers for the rule's moves.
    twin: Option<Game>,
    /// How the user came to it. Neither is part of the game.
    file: Option<PathBuf>,
    name: Option<&'static str>,
}

/// The kinds of game.
#[derive(PartialEq, Eq, Hash)]
pub enum Rules {
    Code(Code),
    Subtraction(Subtraction),
    AllBut(AllBut),
    Own(Arc<Rule>),
    Slice(Slice),
}

impl Rules {
    fn kind(&self) -> &dyn Kind {
        match self {
            Self::Code(code) => code,
            Self::Subtraction(set) => set,
            Self::AllBut(set) => set,
            Self::Own(rule) => rule,
            Self::Slice(slice) => slice,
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
        let twin = if let Rules::Own(rule) = &rules { rule.twin() } else { None };
        let shape = twin.as_ref().map_or_else(|| rules.kind().shape(), |twin| *twin.shape());
        Self(Arc::new(Facts { rules, shape, twin, file: None, name: None }))
    }

    /// Notes the file that a new game was read from, so that no output takes its place.
    fn read_from(mut self, file: impl AsRef<Path>) -> Self {
        if let Some(facts) = Arc::get_mut(&mut self.0) {
            facts.file = Some(file.as_ref().into());
        }
        self
    }

    /// Notes the name that a new game was given by.
    fn called(mut self, name: &'static str) -> Self {
        if let Some(facts) = Arc::get_mut(&mut self.0) {
            facts.name = Some(name);
        }
        self
    }

    /// What to call the game in text for people: the name that it was parsed from, or else its
    /// notation.
    ///
    /// ```
    /// let nim: grundy::Game = "Nim".parse()?;
    /// assert_eq!([nim.label(), nim.to_string()], ["nim", "0.[3]"]);
    /// # Ok::<(), grundy::Error>(())
    /// ```
    pub fn label(&self) -> String {
        match (self.0.name, self.rules()) {
            (Some(name), _) => name.into(),
            (None, Rules::Slice(slice)) => {
                format!("{} {}", slice.whole.excerpt(), slice.in_words())
            }
            (None, _) => self.to_string(),
        }
    }

    /// The label, short enough for a message.
    #[doc(hidden)]
    pub fn excerpt(&self) -> String {
        if self.has_moves() { excerpt(&self.label()) } else { excerpt_of(&self.label(), 100) }
    }

    /// The file that the rules were read from, if any.
    #[doc(hidden)]
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    pub(crate) fn rules(&self) -> &Rules {
        &self.0.rules
    }

    pub(crate) fn shape(&self) -> &Shape {
        &self.0.shape
    }

    /// Of a rule that is really a set or a code, that game.
    pub(crate) fn twin(&self) -> Option<&Self> {
        self.0.twin.as_ref()
    }

    /// The rules of the twin, or else the game's own.
    pub(crate) fn plainest_rules(&self) -> &Rules {
        self.twin().unwrap_or(self).rules()
    }

    /// The game's take-and-break code, if it was given as one or its twin is one.
    pub(crate) fn code(&self) -> Option<&Code> {
        if let Rules::Code(code) = self.plainest_rules() { Some(code) } else { None }
    }

    /// Likewise the amounts that may be taken, of `sub:` and a set.
    pub(crate) fn subtraction_set(&self) -> Option<&MoveSet> {
        if let Rules::Subtraction(Subtraction(set)) = self.plainest_rules() {
            Some(set)
        } else {
            None
        }
    }

    /// The game's rule, if it was given as one.
    pub(crate) fn rule(&self) -> Option<&Arc<Rule>> {
        if let Rules::Own(rule) = self.rules() { Some(rule) } else { None }
    }

    /// A slice has values alone.
    #[doc(hidden)]
    pub fn has_moves(&self) -> bool {
        !matches!(self.rules(), Rules::Slice(_))
    }

    /// Refuses a slice, for a `purpose` that needs moves.
    pub(crate) fn check_has_moves(&self, purpose: &str) -> Result<()> {
        if !self.has_moves() {
            invalid!("{purpose} needs moves, and {} is only a sequence of values", self.excerpt());
        }
        Ok(())
    }

    /// About the memory that the game takes.
    pub(crate) fn bytes(&self) -> u64 {
        let of_moves = match self.rules() {
            Rules::Code(code) => size_of::<Digit>() * code.all_digits().count(),
            Rules::Subtraction(Subtraction(set)) | Rules::AllBut(AllBut(set)) => {
                size_of_val(set.numbers())
            }
            // A character makes one node of its tree at most.
            Rules::Own(_) | Rules::Slice(_) => 64 * self.to_string().len(),
        };
        (size_of_val(&*self.0) + 96 + of_moves) as u64 + self.twin().map_or(0, Self::bytes)
    }

    /// The largest number in the notation of a set, or the last place of a code. A rule has none.
    pub(crate) fn largest_named_number(&self) -> Option<u64> {
        match self.plainest_rules() {
            Rules::Code(code) => Some(code.prefix_len() + code.block().len() as u64),
            Rules::Subtraction(Subtraction(set)) | Rules::AllBut(AllBut(set)) => {
                Some(set.largest_written())
            }
            Rules::Own(_) | Rules::Slice(_) => None,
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
            let game = self.excerpt();
            invalid!(
                "{purpose} is for a game on heaps, and '{game}' has {} coordinates; take a slice \
                 of it",
                self.dimensions()
            );
        }
        Ok(())
    }

    /// See [`Kind::takes`].
    pub(crate) fn takes(&self, limit: u64) -> Vec<Run> {
        self.plainest_rules().kind().takes(limit)
    }

    /// See [`Kind::estimate_takes`].
    pub(crate) fn estimate_takes(&self, limit: u64) -> u64 {
        self.plainest_rules().kind().estimate_takes(limit)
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
