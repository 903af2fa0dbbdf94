//! Who wins a sum, by its game tree. A sum is left as soon as it has a winning move.

use hashbrown::HashMap;

use super::pieces::{BYTES_PER_SUM, PieceSum, Pieces, Trial};
use crate::base::error::Result;

pub struct Tree {
    pub pieces: Pieces,
    /// Whether the player to move wins. `None` while the sum's moves are tried.
    wins: HashMap<PieceSum, Option<bool>>,
}

impl Tree {
    pub fn new(pieces: Pieces) -> Self {
        Self { pieces, wins: HashMap::new() }
    }

    pub fn is_win(&mut self, sum: PieceSum) -> Result<bool> {
        let walked = self.walk(sum);
        walked.inspect_err(|_| self.wins.retain(|_, wins| wins.is_some()))
    }

    fn walk(&mut self, sum: PieceSum) -> Result<bool> {
        let mut stack: Vec<(Trial, bool)> = Vec::new();
        let mut next = sum;
        loop {
            let mut wins = match self.wins.get(&next) {
                Some(&Some(wins)) => Some(wins),
                Some(None) => return Err(self.pieces.cycle_through(&next)),
                None => {
                    self.pieces.spend(0, 2 * size_of_val(&*next) + BYTES_PER_SUM)?;
                    self.wins.insert(next.clone(), None);
                    stack.push((Trial::of(next), false));
                    None
                }
            };
            next = loop {
                let Some((trial, has_move)) = stack.last_mut() else {
                    return Ok(wins == Some(true));
                };
                if wins == Some(true) {
                    *has_move = true;
                    trial.go_on();
                }
                let has_won = wins == Some(false);
                if !has_won && let Some(option) = trial.option(&mut self.pieces)? {
                    break option;
                }
                // A player without a move has won already.
                wins = Some(has_won || !*has_move);
                self.wins.extend(stack.pop().map(|(done, _)| (done.sum, wins)));
            };
        }
    }
}
