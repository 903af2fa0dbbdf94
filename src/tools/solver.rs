//! Any finite impartial game, given in Rust by its options.

use std::collections::HashMap;
use std::hash::Hash;

use crate::base::error::{Result, invalid};
use crate::generator::engine::Mex;

/// An impartial game of your own, for a [`Solver`].
pub trait ImpartialGame {
    /// A state of the game, or of an independent part of it.
    type Position: Clone + Eq + Hash;

    /// One entry for each move from `position`: the parts that the move leaves, which are then
    /// played as a sum. Most moves leave one.
    fn options(&self, position: &Self::Position) -> Vec<Vec<Self::Position>>;
}

/// Grundy values of an [`ImpartialGame`], each computed once and without recursion.
///
/// ```
/// /// Take one or two tokens.
/// struct OneOrTwo;
///
/// impl grundy::ImpartialGame for OneOrTwo {
///     type Position = u32;
///
///     fn options(&self, &heap: &u32) -> Vec<Vec<u32>> {
///         (1..=heap.min(2)).map(|taken| vec![heap - taken]).collect()
///     }
/// }
///
/// let mut solver = grundy::Solver::new(OneOrTwo);
/// assert_eq!(solver.value(&200_000)?, 2);
/// assert_eq!(solver.winning_moves(&[4, 5])?, [(0, vec![2]), (1, vec![4])]);
/// # Ok::<(), grundy::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Solver<G: ImpartialGame> {
    game: G,
    /// `None` while a position waits for its options.
    values: HashMap<G::Position, Option<u64>>,
}

struct Frame<P> {
    position: P,
    options: Vec<Vec<P>>,
    /// The option, and the part of it, to look at next.
    next: (usize, usize),
}

impl<G: ImpartialGame> Solver<G> {
    /// A solver that knows no value yet.
    pub fn new(game: G) -> Self {
        Self { game, values: HashMap::new() }
    }

    /// The Grundy value of `position`. It is an error if play from it can return to a position.
    pub fn value(&mut self, position: &G::Position) -> Result<u64> {
        let mut stack = Vec::new();
        let mut mex = Mex::default();
        if !self.values.contains_key(position) {
            stack.push(self.open(position.clone()));
        }
        while let Some(top) = stack.last_mut() {
            let Some(parts) = top.options.get(top.next.0) else {
                // Larger values have no bearing on the mex.
                let values = top.options.iter().map(|parts| self.sum(parts));
                values
                    .filter(|&value| value < top.options.len() as u64)
                    .for_each(|value| mex.insert(value));
                self.values.extend(stack.pop().map(|done| (done.position, Some(mex.take()))));
                continue;
            };
            match parts.get(top.next.1).map(|part| (part, self.values.get(part))) {
                None => top.next = (top.next.0 + 1, 0),
                Some((_, Some(Some(_)))) => top.next.1 += 1,
                Some((part, None)) => {
                    let frame = self.open(part.clone());
                    stack.push(frame);
                }
                Some((_, Some(None))) => {
                    self.values.retain(|_, value| value.is_some());
                    invalid!("the game has a cycle of moves, so it has no Grundy values");
                }
            }
        }
        Ok(self.sum(std::slice::from_ref(position)))
    }

    /// Each winning move in a sum of positions: the place of a position in `sum`, and the parts
    /// that replace it. There is none exactly when the player to move loses.
    pub fn winning_moves(&mut self, sum: &[G::Position]) -> Result<Vec<(usize, Vec<G::Position>)>> {
        let values = sum.iter().map(|position| self.value(position)).collect::<Result<Vec<_>>>()?;
        let nim_sum = self.sum(sum);
        let mut moves = Vec::new();
        for (index, (position, value)) in sum.iter().zip(values).enumerate() {
            let winning = self
                .game
                .options(position)
                .into_iter()
                .filter(|parts| self.sum(parts) == value ^ nim_sum);
            moves.extend(winning.map(|parts| (index, parts)));
        }
        Ok(moves)
    }

    fn open(&mut self, position: G::Position) -> Frame<G::Position> {
        self.values.insert(position.clone(), None);
        Frame { options: self.game.options(&position), position, next: (0, 0) }
    }

    /// The value of a sum of positions that are all solved.
    fn sum(&self, parts: &[G::Position]) -> u64 {
        parts.iter().filter_map(|part| *self.values.get(part)?).fold(0, |sum, value| sum ^ value)
    }
}
