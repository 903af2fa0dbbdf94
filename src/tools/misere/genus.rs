//! Conway's genus, by a walk through the whole game tree. The genus of the parts does not decide
//! that of a sum, so each sum that play reaches has its own.

use std::fmt;

use hashbrown::HashMap;

use super::pieces::{BYTES_PER_SUM, PieceSum, Pieces, Trial};
use crate::base::error::Result;
use crate::game::{Game, Position};
use crate::generator::engine::Mex;

/// A position's Grundy value, and its misère values beside 0, 1, 2 and more Nim heaps of 2.
///
/// It displays as the books print it, like `3^1431`, with parentheses around a digit of 10 or more.
/// It serialises as `[value, digits]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Genus {
    /// The value in normal play.
    pub value: u64,
    /// The first is the misère value. They are the shortest list whose last two repeat for ever.
    pub digits: Vec<u64>,
}

impl Genus {
    fn digit(&self, place: usize) -> u64 {
        let repeating = self.digits.len() - 2;
        self.digits[if place < repeating { place } else { repeating + (place - repeating) % 2 }]
    }

    /// Of a position whose options have these.
    fn above<'a>(options: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let mut set = Mex::default();
        let mut mex = |others: &[u64], number: &dyn Fn(&Self) -> u64| {
            options
                .clone()
                .map(number)
                .chain(others.iter().copied())
                .for_each(|one| set.insert(one));
            set.take()
        };
        let longest = options.clone().map(|option| option.digits.len()).max();
        let mut digits =
            vec![if longest.is_some() { mex(&[], &|option| option.digit(0)) } else { 1 }];
        let repeats = |digits: &[u64]| matches!(digits, [.., before, _, last] if before == last);
        // A heap of 2 may become one of 1 or none. Once the options alternate, a digit that comes
        // again does so for ever.
        while Some(digits.len()) <= longest || !repeats(&digits) {
            let (place, last) = (digits.len(), digits[digits.len() - 1]);
            digits.push(mex(&[last, last ^ 1], &|option| option.digit(place)));
        }
        while repeats(&digits) {
            digits.pop();
        }
        Self { value: mex(&[], &|option| option.value), digits }
    }
}

impl fmt::Display for Genus {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}^", self.value)?;
        self.digits.iter().try_for_each(|digit| match digit {
            ..10 => write!(f, "{digit}"),
            _ => write!(f, "({digit})"),
        })
    }
}

impl serde::Serialize for Genus {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.value, &self.digits).serialize(serializer)
    }
}

/// The genus of every sum of one game that has been met.
pub struct Genera {
    pieces: Pieces,
    /// Each sum's place in `distinct`. `None` while its moves are tried.
    of_sum: HashMap<PieceSum, Option<usize>>,
    distinct: Vec<Genus>,
    places: HashMap<Genus, usize>,
}

impl Genera {
    pub fn new(pieces: Pieces) -> Self {
        Self { pieces, of_sum: HashMap::new(), distinct: Vec::new(), places: HashMap::new() }
    }

    pub fn of(&mut self, position: Position) -> Result<&Genus> {
        let piece = self.pieces.number(0, position)?;
        let walked = self.walk([piece].into());
        let place = walked.inspect_err(|_| self.of_sum.retain(|_, place| place.is_some()))?;
        Ok(&self.distinct[place])
    }

    fn walk(&mut self, sum: PieceSum) -> Result<usize> {
        let has_sums = leaves_sums(&self.pieces.games[0]);
        // Each sum that is being tried, and where the genera of its options start.
        let (mut stack, mut options) = (Vec::<(Trial, usize)>::new(), Vec::new());
        let mut next = sum;
        loop {
            let mut known = match self.of_sum.get(&next) {
                Some(&Some(place)) => Some(place),
                Some(None) => return Err(self.pieces.cycle_through(&next)),
                None => {
                    self.pieces.spend(0, 2 * size_of_val(&*next) + BYTES_PER_SUM)?;
                    self.of_sum.insert(next.clone(), None);
                    stack.push((Trial::of(next), options.len()));
                    None
                }
            };
            next = loop {
                let Some((trial, start)) = stack.last_mut() else { return Ok(known.unwrap_or(0)) };
                if let Some(place) = known {
                    options.push(place);
                    trial.go_on();
                }
                if let Some(option) = trial.option(&mut self.pieces)? {
                    break option;
                }
                known = Some(self.place_above(options.split_off(*start))?);
                trial
                    .sum
                    .iter()
                    .filter(|_| !has_sums)
                    .for_each(|&only| self.pieces.forget_moves(only));
                self.of_sum.extend(stack.pop().map(|(done, _)| (done.sum, known)));
            };
        }
    }

    fn place_above(&mut self, mut options: Vec<usize>) -> Result<usize> {
        options.sort_unstable();
        options.dedup();
        let genus = Genus::above(options.iter().map(|&place| &self.distinct[place]));
        if let Some(&place) = self.places.get(&genus) {
            return Ok(place);
        }
        self.pieces.spend(0, 2 * (BYTES_PER_SUM + size_of_val(&genus.digits[..])))?;
        self.places.insert(genus.clone(), self.distinct.len());
        self.distinct.push(genus);
        Ok(self.distinct.len() - 1)
    }
}

/// Whether a move may leave more than one position.
pub fn leaves_sums(game: &Game) -> bool {
    game.rule().map_or(game.shape().most_parts > 1, |rule| rule.leaves_sums())
}
