//! Any finite impartial game, given as a list of moves. Everything is flat arrays, in linear time.

mod names;
mod parse;
mod values;

pub use names::Names;
pub use parse::read;

/// A position, numbered in order of first appearance.
type Id = u32;

/// Lists of numbers, one for each index, in one array.
#[derive(Default)]
struct Lists {
    ends: Vec<u32>,
    items: Vec<u32>,
}

impl Lists {
    /// Groups pairs of an index and an item, keeping their order.
    fn grouped(len: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut ends = vec![0; len];
        pairs.clone().for_each(|(index, _)| ends[index as usize] += 1);
        let total = ends.iter_mut().fold(0, |start, end| start + std::mem::replace(end, start));
        let mut items = vec![0; total as usize];
        for (index, item) in pairs {
            items[ends[index as usize] as usize] = item;
            ends[index as usize] += 1;
        }
        Self { ends, items }
    }

    fn get(&self, index: u32) -> &[u32] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.items[start as usize..self.ends[index as usize] as usize]
    }
}

pub struct Graph {
    pub names: Names,
    /// The number of positions that a contest's header announced.
    announced: Option<u64>,
    /// For each position its moves, in file order, and for each move the positions that it leaves.
    moves: Lists,
    parts: Lists,
}

impl Graph {
    /// The position of this name, or `Some(None)` for one that only the header's count vouches for.
    pub fn find(&self, name: &str) -> Option<Option<Id>> {
        let is_announced =
            || name.parse::<u64>().is_ok_and(|number| Some(number) <= self.announced && number.to_string() == name);
        self.names.find(name).map(Some).or_else(|| is_announced().then_some(None))
    }

    /// What each move from `position` leaves.
    pub fn options(&self, position: Id) -> impl Iterator<Item = &[Id]> {
        self.moves.get(position).iter().map(|&option| self.parts.get(option))
    }
}
