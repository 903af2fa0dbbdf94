//! Who wins a sum of games, and how.
//!
//! By the Sprague-Grundy theorem a sum is worth the xor of its parts, and is lost for the player to
//! move exactly when that is 0. A winning move takes one part to the xor of all the others.

mod custom;
mod misere;
mod moves;

use rayon::prelude::*;

pub use custom::{ImpartialGame, Solver};
use misere::MisereSearch;

use crate::engine::{Config, Quantity};
use crate::error::Result;
use crate::rules::Game;
use crate::sequence::{Options, Oracle, Sequence};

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
    heaps: Vec<Heap>,
}

/// A heap, with the place of its game in a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Heap {
    pub game: usize,
    pub size: u64,
}

/// Who wins a [`Sum`], and how.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Solution {
    /// Whether the player to move wins.
    pub first_player_wins: bool,
    /// Each heap's Grundy value. `None` in misère play.
    pub values: Option<Vec<u64>>,
    /// False if a heap was out of reach, and was answered from a pattern that is only observed.
    pub proved: bool,
    /// The first winning moves: by heap, then by tokens taken, then by the heaps left.
    pub moves: Vec<Move>,
    /// Whether there are more. `None` if the search was cut short, and so may also have passed some over.
    pub more_moves: Option<bool>,
}

/// A move in one heap of a [`Sum`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Move {
    /// The heap's place in the sum, from 0.
    pub index: usize,
    /// Its size.
    pub from: u64,
    /// The non-empty heaps that the move leaves of it, ascending.
    pub to: Vec<u64>,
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
        self.heaps.push(Heap { game: place, size: heap });
        self
    }

    /// Solves normal play, in which the last move wins, and lists up to `most_moves` winning moves.
    ///
    /// A heap that would take over a minute to compute is answered from an observed pattern, if there
    /// is one, and is an error otherwise.
    pub fn solve(&self, most_moves: usize) -> Result<Solution> {
        self.referee(false).solve(&self.heaps, most_moves)
    }

    /// Solves misère play, in which the last move loses.
    ///
    /// Sums of Nim and subtraction games take no longer than in normal play. Others are searched, and
    /// are an error beyond about two million positions.
    ///
    /// ```
    /// let nim = "nim".parse()?;
    /// assert!(!grundy::Sum::new().with(&nim, 1).solve_misere(0)?.first_player_wins);
    /// # Ok::<(), grundy::Error>(())
    /// ```
    pub fn solve_misere(&self, most_moves: usize) -> Result<Solution> {
        self.referee(true).solve(&self.heaps, most_moves)
    }

    fn referee(&self, misere: bool) -> Referee {
        let config = Options::default().config();
        let shared = Oracle::config(&config, self.games.len());
        let oracle = |game| Oracle::new(Sequence::configured(game, Quantity::Values, &shared), Oracle::USUAL_TIME);
        Referee::new(self.games.iter().map(oracle).collect(), misere, &config)
    }
}

/// Solves any number of positions in a fixed list of games.
pub struct Referee {
    oracles: Vec<Oracle>,
    misere: bool,
    /// For misère play in games that Ferguson's rule does not cover.
    search: Option<MisereSearch>,
    is_parallel: bool,
}

impl Referee {
    pub fn new(oracles: Vec<Oracle>, misere: bool, config: &Config) -> Self {
        let games: Vec<Game> = oracles.iter().map(|oracle| oracle.game().clone()).collect();
        let search = (misere && !games.iter().all(Game::is_subtraction)).then(|| MisereSearch::new(games, config));
        Self { is_parallel: config.threads > 1 && oracles.len() > 1, oracles, misere, search }
    }

    /// Computes each game as far as these heaps need.
    fn reach(&mut self, heaps: &[Heap]) -> Result<()> {
        let reach = |(game, oracle): (usize, &mut Oracle)| {
            let largest = heaps.iter().filter(|heap| heap.game == game).map(|heap| heap.size).max();
            largest.map_or(Ok(()), |largest| oracle.reach(largest))
        };
        match self.search {
            Some(_) => Ok(()),
            None if self.is_parallel => self.oracles.par_iter_mut().enumerate().try_for_each(reach),
            None => self.oracles.iter_mut().enumerate().try_for_each(reach),
        }
    }

    pub fn solve(&mut self, heaps: &[Heap], most_moves: usize) -> Result<Solution> {
        if let Some(search) = &mut self.search {
            return search.solve(heaps, most_moves);
        }
        self.reach(heaps)?;
        let values = heaps.iter().map(|heap| self.oracles[heap.game].value(heap.size)).collect::<Result<Vec<_>>>()?;
        let nim_sum = values.iter().fold(0, |sum, value| sum ^ value);
        let large_values = values.iter().filter(|&&value| value > 1).count();
        // Ferguson's rule: in misère play, a sum with no value above 1 is lost when it is worth 1.
        let losing_sum = |large_values: usize| u64::from(self.misere && large_values == 0);
        let first_player_wins = nim_sum != losing_sum(large_values);

        let mut found = moves::Found::new(most_moves);
        for (index, (heap, &value)) in heaps.iter().zip(&values).enumerate().filter(|_| first_player_wins) {
            let wanted = nim_sum ^ value ^ losing_sum(large_values - usize::from(value > 1));
            found.search(&mut self.oracles[heap.game], index, heap.size, wanted)?;
        }
        let is_guessed =
            |heap: &Heap| self.oracles[heap.game].pattern_for(heap.size).is_some_and(|pattern| pattern.proof.is_none());
        let (moves, more_moves) = found.finish(first_player_wins);
        let proved = !heaps.iter().any(is_guessed);
        Ok(Solution { first_player_wins, values: (!self.misere).then_some(values), proved, moves, more_moves })
    }
}
