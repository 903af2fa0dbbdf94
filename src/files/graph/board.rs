//! The positions of a graph and the moves between them, in flat arrays.

use super::lists::Lists;
use super::names::{Id, Names};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};

/// Marks the target of a move as the number of a sum, and not a position.
const SUM: u32 = 1 << 31;
/// The size is checked whenever about this many bytes have been added.
const BYTES_PER_CHECK: usize = 1 << 12;
/// Names that are numbers get an array of at most this length, and of this part of the memory.
const MOST_NUMBERED: u64 = 1 << 24;
const NUMBERED_SHARE: u64 = 4;

pub struct Board {
    pub names: Names,
    /// The number of positions that a contest's header announced.
    pub announced: Option<u64>,
    /// Whether most moves lead to a position that appears later.
    pub leads_onwards: bool,
    /// For each position, what its moves leave, in file order: a position, or [`SUM`] with a place
    /// in `sums`.
    targets: Lists,
    sums: Lists,
}

impl Board {
    /// The position of this name, or `Some(None)` for one that only the header's count vouches for.
    pub fn find(&self, name: &str) -> Option<Option<Id>> {
        let is_announced = || {
            name.parse::<u64>()
                .is_ok_and(|number| Some(number) <= self.announced && number.to_string() == name)
        };
        self.names.find(name).map(Some).or_else(|| is_announced().then_some(None))
    }

    /// What each move from `position` leaves.
    #[inline]
    pub fn options(&self, position: Id) -> impl ExactSizeIterator<Item = &[Id]> {
        self.targets.get(position).iter().map(|target| match target & SUM {
            0 => std::slice::from_ref(target),
            _ => self.sums.get(target & !SUM),
        })
    }
}

pub struct BoardBuilder<'a> {
    pub(super) names: Names,
    pub(super) announced: Option<u64>,
    /// For each move the position that it is from, and what it leaves: see [`Board::targets`].
    sources: Vec<Id>,
    targets: Vec<u32>,
    sums: Lists,
    /// What a reader holds beside the graph.
    pub(super) reader_bytes: usize,
    unchecked_bytes: usize,
    budget: &'a Budget,
}

impl<'a> BoardBuilder<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        let affordable = budget.memory / NUMBERED_SHARE / size_of::<Id>() as u64;
        Self {
            names: Names::new(affordable.min(MOST_NUMBERED) as usize),
            announced: None,
            sources: Vec::new(),
            targets: Vec::new(),
            sums: Lists::default(),
            reader_bytes: 0,
            unchecked_bytes: 0,
            budget,
        }
    }

    /// The position of this name, which is added if it is new.
    #[inline]
    pub fn position(&mut self, name: &str) -> Result<Id> {
        let id = self.names.find(name).unwrap_or_else(|| self.names.add(name));
        self.note_growth(name.len() + size_of::<Id>()).map(|()| id)
    }

    /// Adds a move to the sum of `parts`.
    #[inline]
    pub fn add_move(&mut self, from: Id, parts: &[Id]) -> Result<()> {
        self.sources.push(from);
        if let [to] = *parts {
            self.targets.push(to);
        } else {
            self.targets.push(SUM | self.sums.ends.len() as u32);
            self.sums.items.extend(parts);
            self.sums.ends.push(self.sums.items.len() as u32);
        }
        self.note_growth(size_of::<Id>() * (1 + parts.len()))
    }

    #[inline]
    fn note_growth(&mut self, bytes: usize) -> Result<()> {
        self.unchecked_bytes += bytes;
        if self.unchecked_bytes < BYTES_PER_CHECK { Ok(()) } else { self.check_size() }
    }

    fn check_size(&mut self) -> Result<()> {
        self.unchecked_bytes = 0;
        let (positions, parts) = (self.names.len(), self.sums.items.len());
        if positions.max(self.moves()).max(parts) >= SUM as usize - BYTES_PER_CHECK {
            let limit = "a graph must have fewer than 2^31 positions, moves and parts of moves";
            return Err(Error::Limit(limit.into()));
        }
        let listed = [&self.sources, &self.targets, &self.sums.ends, &self.sums.items];
        // Solving adds the ends of the lists, the values and a stack. Most of that takes the place
        // of the sources.
        let ids = listed.map(Vec::capacity).iter().sum::<usize>() + 3 * positions + parts;
        let needed = (self.names.bytes() + size_of::<Id>() * ids + self.reader_bytes) as u64;
        if needed > self.budget.memory {
            let purpose = "the graph read so far".into();
            return Err(Error::Memory { purpose, needed, allowed: self.budget.memory });
        }
        self.budget.check_stop()
    }

    pub(super) fn moves(&self) -> usize {
        self.targets.len()
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.names.find(name).is_some()
    }

    /// Whether a move leaves a position that has a move.
    pub(super) fn has_two_moves_in_a_row(&self) -> bool {
        let mut has_move = bitvec::bitvec![0; self.names.len()];
        self.sources.iter().for_each(|&from| has_move.set(from as usize, true));
        let mut left = self.targets.iter().chain(&self.sums.items);
        left.any(|&to| to & SUM == 0 && has_move[to as usize])
    }

    pub fn finish(mut self) -> Result<Board> {
        self.check_size()?;
        let Self { names, announced, sources, targets, sums, .. } = self;
        let onward_moves = sources.iter().zip(&targets).filter(|&(from, to)| from < to).count();
        let leads_onwards = onward_moves > sources.len() / 2;
        let targets = Lists::grouped(names.len(), sources, targets);
        Ok(Board { names, announced, leads_onwards, targets, sums })
    }
}
