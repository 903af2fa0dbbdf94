//! Who wins a sum of positions, and how.

use std::path::PathBuf;

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::game::Game;

/// Who wins a [`Sum`](crate::Sum), and how. In a [`Graph`](crate::Graph) a position `P` is a name,
/// and not a heap.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Solution<P = u64> {
    /// Whether the player to move wins.
    pub first_player_wins: bool,
    /// Each heap's Grundy value. `None` in misère play.
    pub values: Option<Vec<u64>>,
    /// False if a guess was allowed, and a heap was answered from a pattern that is only observed.
    pub proved: bool,
    /// The tables whose stated periods gave some of the values. These were not proved again.
    pub period_from: Vec<PathBuf>,
    /// The first winning moves: by heap, then by tokens taken, then by the heaps left. A rule keeps
    /// its own order.
    pub moves: Vec<Move<P>>,
    /// Whether there are more. `None` if looking for them was cut short, and so may also have
    /// passed some over.
    pub more_moves: Option<bool>,
    /// The game, if every heap is of the same one.
    pub game: Option<Game>,
}

/// A move in one heap of a [`Sum`](crate::Sum), or in one position of a [`Graph`](crate::Graph).
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Move<P = u64> {
    /// The heap's place in the sum, from 0.
    pub index: usize,
    /// Its size.
    pub from: P,
    /// The non-empty heaps that the move leaves of it, ascending. Tuples are in the order of their
    /// rule.
    pub to: Vec<P>,
}

impl<P> Solution<P> {
    /// The value of the whole sum, which is the xor of [`Self::values`].
    pub fn value(&self) -> Option<u64> {
        self.values.as_deref().map(nim_sum)
    }

    /// The same solution, with each position written in another way.
    pub(crate) fn map<Q>(self, convert: impl Fn(P) -> Q) -> Solution<Q> {
        let Self { first_player_wins, values, proved, period_from, moves, more_moves, game } = self;
        let convert_move = |Move { index, from, to }| Move {
            index,
            from: convert(from),
            to: to.into_iter().map(&convert).collect(),
        };
        let moves = moves.into_iter().map(convert_move).collect();
        Solution { first_player_wins, values, proved, period_from, moves, more_moves, game }
    }
}

pub fn nim_sum(values: &[u64]) -> u64 {
    values.iter().fold(0, |sum, value| sum ^ value)
}

impl<P: Serialize> Serialize for Solution<P> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("winner", if self.first_player_wins { "first" } else { "second" })?;
        map.serialize_entry("value", &self.value())?;
        map.serialize_entry("values", &self.values)?;
        map.serialize_entry("proved", &self.proved)?;
        map.serialize_entry("moves", &self.moves)?;
        map.serialize_entry("more_moves", &self.more_moves)?;
        map.serialize_entry("game", &self.game)?;
        if !self.period_from.is_empty() {
            let files: Vec<_> =
                self.period_from.iter().map(|path| path.to_string_lossy()).collect();
            map.serialize_entry("period_from", &files)?;
        }
        map.end()
    }
}
