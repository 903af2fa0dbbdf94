//! Any finite impartial game, given as a list of moves. Everything is flat arrays, in linear time.

mod values;

use std::collections::HashSet;
use std::path::Path;

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::solution::{Move, Solution, nim_sum};
use crate::base::error::{Error, Result, Setting};
use crate::base::show::excerpt;
use crate::files::graph::{Board, BoardBuilder, Id, read_graph};
use crate::files::text::{Input, Reading};
use crate::generator::options::Options;
use values::values_of;

/// A finite impartial game that was given as a list of moves, with the value of every position.
///
/// ```
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("moves.txt");
/// std::fs::write(&path, "a b\na c\nc d\n").unwrap();
/// let graph = grundy::Graph::read(&path, &Default::default(), &Default::default())?;
/// assert_eq!(graph.value("a"), Some(2));
/// assert_eq!(graph.solve(&["a", "c"], 10)?.moves[0].to, ["c"]);
/// # Ok::<(), grundy::Error>(())
/// ```
pub struct Graph {
    board: Board,
    values: Vec<u32>,
    is_by_lines: bool,
}

impl Graph {
    /// Reads and solves a file of moves, or standard input for `-`. A cycle is an error that shows
    /// it.
    pub fn read(path: impl AsRef<Path>, reading: &Reading, options: &Options) -> Result<Self> {
        Self::parse(Input::open(path.as_ref(), &options.budget())?, reading)
    }

    /// Solves the game of these `moves`, each a position and the parts that it leaves. `positions`
    /// come first in [`Self::values`], and need name only those that no move touches.
    ///
    /// ```
    /// let moves = [("a", vec!["b"]), ("c", vec!["a", "a"]), ("c", vec!["a"])];
    /// let graph = grundy::Graph::from_moves(["z"], moves, &Default::default())?;
    /// assert!(graph.values().eq([("z", 0), ("a", 1), ("b", 0), ("c", 2)]));
    /// # Ok::<(), grundy::Error>(())
    /// ```
    pub fn from_moves<'a>(
        positions: impl IntoIterator<Item = &'a str>,
        moves: impl IntoIterator<Item = (&'a str, impl AsRef<[&'a str]>)>,
        options: &Options,
    ) -> Result<Self> {
        let budget = options.budget();
        let mut builder = BoardBuilder::new(&budget);
        for position in positions {
            builder.position(position)?;
        }
        for (from, parts) in moves {
            let from = builder.position(from)?;
            let parts = parts.as_ref().iter().map(|part| builder.position(part));
            let parts = parts.collect::<Result<Vec<_>>>()?;
            builder.add_move(from, &parts)?;
        }
        let board = builder.finish()?;
        Ok(Self { values: values_of(&board, &budget)?, board, is_by_lines: false })
    }

    pub(crate) fn parse(input: Input, reading: &Reading) -> Result<Self> {
        let budget = input.budget.clone();
        let (board, is_by_lines) = read_graph(input, reading)?;
        Ok(Self { values: values_of(&board, &budget)?, board, is_by_lines })
    }

    /// Whether the field of [`Reading`] with this name had a say. None has in a Graphviz file.
    pub fn heeds(&self, setting: Setting) -> bool {
        self.is_by_lines && matches!(setting, Setting::Header | Setting::Adjacency)
    }

    /// Every position with its value, in order of first appearance.
    pub fn values(&self) -> impl Iterator<Item = (&str, u64)> {
        (0..)
            .zip(&self.values)
            .map(|(position, &value)| (self.board.names.get(position), value.into()))
    }

    /// The value of the position of this name, if there is one.
    pub fn value(&self, position: &str) -> Option<u64> {
        self.board.find(position).map(|found| self.value_of(found.as_slice()))
    }

    /// Solves a sum of positions, and lists up to `most_moves` winning moves in the order of the
    /// file.
    pub fn solve(&self, sum: &[impl AsRef<str>], most_moves: usize) -> Result<Solution<String>> {
        let unknown = |name| {
            Error::Invalid(format!(
                "there is no position '{}'; names are case-sensitive",
                excerpt(name)
            ))
        };
        let positions: Vec<Option<Id>> = sum
            .iter()
            .map(|name| self.board.find(name.as_ref()).ok_or_else(|| unknown(name.as_ref())))
            .collect::<Result<_>>()?;
        let values: Vec<u64> =
            positions.iter().map(|position| self.value_of(position.as_slice())).collect();
        let nim_sum = nim_sum(&values);
        let mut winning = positions.iter().enumerate().flat_map(|(index, position)| {
            let wanted = values[index] ^ nim_sum;
            position.iter().flat_map(move |&position| self.moves_to(wanted, index, position))
        });
        let moves = winning.by_ref().take(most_moves).collect();
        let more_moves = Some(winning.next().is_some());
        Ok(Solution {
            first_player_wins: nim_sum != 0,
            values: Some(values),
            proved: true,
            period_from: Vec::new(),
            moves,
            more_moves,
            game: None,
        })
    }

    /// The moves to the value `wanted`, each once, from the `position` at place `index` of a sum.
    fn moves_to(
        &self,
        wanted: u64,
        index: usize,
        position: Id,
    ) -> impl Iterator<Item = Move<String>> {
        let name = |position: Id| self.board.names.get(position).to_string();
        let mut listed = HashSet::new();
        let winning = self
            .board
            .options(position)
            .filter(move |&parts| self.value_of(parts) == wanted && listed.insert(parts));
        winning.map(move |parts| Move {
            index,
            from: name(position),
            to: parts.iter().copied().map(name).collect(),
        })
    }

    fn value_of(&self, parts: &[Id]) -> u64 {
        parts.iter().fold(0, |sum, &part| sum ^ u64::from(self.values[part as usize]))
    }
}

/// A graph serialises as its `positions`, each with its value.
impl Serialize for Graph {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Positions<'a>(&'a Graph);

        impl Serialize for Positions<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_map(self.0.values())
            }
        }
        let mut map = serializer.serialize_map(Some(1))?;
        map.serialize_entry("positions", &Positions(self))?;
        map.end()
    }
}

impl std::fmt::Debug for Graph {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Graph").field("positions", &self.values.len()).finish_non_exhaustive()
    }
}
