//! A sequence of positions of a rule with coordinates, whose values then serve as those of heaps.

use std::fmt;

use super::{Formula, Game, Kind, Position, Rule, Rules, Run, Shape};
use crate::base::error::{Result, invalid};

/// The name of a slice's index.
const INDEX: &str = "n";

#[derive(PartialEq, Eq, Hash)]
pub struct Slice {
    /// It has two coordinates or more.
    pub whole: Game,
    order: Order,
}

#[derive(PartialEq, Eq, Hash)]
enum Order {
    /// An expression for each coordinate.
    Along(Vec<Formula>),
    Antidiagonals,
}

impl Game {
    /// Of a rule with coordinates, the sequence of the values at one position for each n from 0.
    /// `coordinates` has an expression in n for each coordinate.
    ///
    /// The result serves wherever the values of a game on heaps do, but it has no moves to play.
    ///
    /// ```
    /// let row = "wythoff".parse::<grundy::Game>()?.along("3, n")?;
    /// assert_eq!(grundy::Sequence::new(&row).values(0..=4)?, [3, 4, 5, 6, 2]);
    /// # Ok::<(), grundy::Error>(())
    /// ```
    pub fn along(&self, coordinates: &str) -> Result<Self> {
        self.check_has_coordinates()?;
        let formulas = Formula::list(coordinates, vec![INDEX.into()])?;
        if formulas.len() != self.dimensions() {
            invalid!(
                "{} has the coordinates {}, so a slice needs {} expressions in n, as in '{}n'",
                self.excerpt(),
                self.coordinates().join(", "),
                self.dimensions(),
                "3, ".repeat(self.dimensions() - 1)
            );
        }
        Ok(self.sliced(Order::Along(formulas)))
    }

    /// Likewise the values at (0, 0), (0, 1), (1, 0), (0, 2), (1, 1), (2, 0) and on, as the OEIS
    /// lists a square array.
    pub fn antidiagonals(&self) -> Result<Self> {
        self.check_has_coordinates()?;
        if self.dimensions() != 2 {
            let (game, more) = (self.excerpt(), self.dimensions());
            invalid!("antidiagonals are of two coordinates, and {game} has {more}");
        }
        Ok(self.sliced(Order::Antidiagonals))
    }

    fn check_has_coordinates(&self) -> Result<()> {
        if self.dimensions() == 1 {
            invalid!("a slice is of a rule with coordinates, and {} has heaps", self.excerpt());
        }
        Ok(())
    }

    fn sliced(&self, order: Order) -> Self {
        let slice = Self::new(Rules::Slice(Slice { whole: self.clone(), order }));
        match self.file() {
            Some(file) => slice.read_from(file),
            None => slice,
        }
    }
}

impl Slice {
    /// The position that `index` stands for.
    pub fn position(&self, index: u64) -> Result<Position> {
        let Order::Along(formulas) = &self.order else {
            let sum = ((8 * u128::from(index) + 1).isqrt() - 1) / 2;
            let first = u128::from(index) - sum * (sum + 1) / 2;
            return Position::new(&[first as u64, (sum - first) as u64]);
        };
        let mut position = Position::origin(formulas.len());
        for (coordinate, formula) in position.coordinates_mut().iter_mut().zip(formulas) {
            let Ok(number) = formula.value(&[index as i64])?.try_into() else {
                invalid!("the coordinate {formula} is negative at {INDEX} = {index}")
            };
            *coordinate = number;
        }
        Ok(position)
    }

    /// As in "wythoff along (3, n)".
    pub(super) fn in_words(&self) -> String {
        match &self.order {
            Order::Along(formulas) => format!("along ({})", listed(formulas)),
            Order::Antidiagonals => "by antidiagonals".into(),
        }
    }
}

fn listed(formulas: &[Formula]) -> String {
    formulas.iter().map(Formula::to_string).collect::<Vec<_>>().join(", ")
}

/// No theorem applies.
impl Kind for Slice {
    fn shape(&self) -> Shape {
        Rule::SHAPE
    }

    fn takes(&self, _: u64) -> Vec<Run> {
        Vec::new()
    }

    fn estimate_takes(&self, _: u64) -> u64 {
        0
    }
}

impl fmt::Display for Slice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.order {
            Order::Along(formulas) => write!(f, "along({}): {}", listed(formulas), self.whole),
            Order::Antidiagonals => write!(f, "antidiagonals: {}", self.whole),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn antidiagonals_come_as_in_the_oeis_however_far_out() {
        let slice = Slice { whole: "wythoff".parse().unwrap(), order: Order::Antidiagonals };
        let at = |index| slice.position(index).unwrap().coordinates().to_vec();
        let first: Vec<_> = (0..7).map(at).collect();
        assert_eq!(first, [[0, 0], [0, 1], [1, 0], [0, 2], [1, 1], [2, 0], [0, 3]]);
        let sum = 4_000_000_000;
        assert_eq!(
            [at(sum / 2 * (sum + 1) - 1), at(sum / 2 * (sum + 1))],
            [[sum - 1, 0], [0, sum]]
        );
    }
}
