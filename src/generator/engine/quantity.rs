//! Values, or only who wins.

use crate::game::{Game, Rules};

/// What a sequence holds for each heap. The numbers are stored in checkpoints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    Values = 0,
    /// 0 for a losing heap and 1 for a winning one.
    Outcomes = 1,
}

impl Quantity {
    /// The cheapest quantity from which the wins and losses of `game` follow.
    pub fn for_outcomes(game: &Game) -> Self {
        match game.rules() {
            Rules::Subtraction(_) if game.shape().closed_form.is_none() => Self::Outcomes,
            _ => Self::Values,
        }
    }
}
