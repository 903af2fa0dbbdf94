//! Who wins a sum of games, and how.
//!
//! By the Sprague-Grundy theorem a sum is worth the xor of its parts, and is lost for the player to
//! move exactly when that is 0. A winning move takes one part to the xor of all the others.

mod far_moves;

mod moves;
mod options;
mod referee;

pub use options::{OptionList, ValuedOption};
pub use referee::Referee;

use crate::base::error::Result;
use crate::game::{Game, Position};
use crate::generator::sequence::Sequence;
use crate::tools::solution::{Move, Solution};

/// Heaps of one or several games, played side by side: each turn is a move in one of them.
///
/// ```
/// let (kayles, nim) = ("kayles".parse()?, "nim".parse()?);
/// let solution = grundy::Sum::new().with(&kayles, 12).with(&kayles, 7).with(&nim, 5).solve(10)?;
/// assert!(solution.first_player_wins);
/// assert_eq!(solution.values, Some(vec![4, 2, 5]));
/// assert_eq!((solution.moves[0].index, solution.moves[0].to.as_slice()), (0, &[5, 6][..]));
/// # Ok::<(), grundy::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Sum {
    games: Vec<Game>,
    /// The place of each heap's game, and its size.
    heaps: Vec<(usize, u64)>,
}

/// A heap or a tuple, with the place of its game in a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Term {
    game: usize,
    position: Position,
}

impl Sum {
    /// The sum of no heaps.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a heap of `game`.
    #[must_use]
    pub fn with(mut self, game: &Game, heap: u64) -> Self {
        let place = self.games.iter().position(|known| known == game).unwrap_or(self.games.len());
        self.games.extend((place == self.games.len()).then(|| game.clone()));
        self.heaps.push((place, heap));
        self
    }

    /// Solves normal play, in which the last move wins, and lists up to `most_moves` winning moves.
    ///
    /// A heap that would take over a minute to compute is an error, unless a period is proved.
    pub fn solve(&self, most_moves: usize) -> Result<Solution> {
        self.solve_as(false, most_moves)
    }

    /// Solves misère play, in which the last move loses.
    ///
    /// Sums of Nim and subtraction games take no longer than in normal play. Heaps of one octal
    /// code go through its [quotient](crate::QuotientSearch), so if that is solved they may have
    /// any size. Other sums are searched, and are an error beyond some millions of positions.
    ///
    /// ```
    /// let nim = "nim".parse()?;
    /// assert!(!grundy::Sum::new().with(&nim, 1).solve_misere(0)?.first_player_wins);
    /// # Ok::<(), grundy::Error>(())
    /// ```
    pub fn solve_misere(&self, most_moves: usize) -> Result<Solution> {
        self.solve_as(true, most_moves)
    }

    fn solve_as(&self, misere: bool, most_moves: usize) -> Result<Solution> {
        let mut referee = Referee::new(self.games.iter().map(Sequence::new))?.misere(misere);
        Ok(referee.solve(&self.heaps, most_moves)?.map(|heap| heap.coordinates()[0]))
    }
}
