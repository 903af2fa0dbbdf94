//! Collects positions and moves by name, in whatever format they came.

use super::names::{Index, Key, Names, normalised};
use super::{Board, Id, Lists, SUM};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};

/// Positions and the parts of moves are numbered in 31 bits.
const MOST_ITEMS: usize = 1 << 31;
/// Names are looked up this many at a time. See [`Index::warm`].
const BATCH: usize = 256;

#[derive(Clone, Copy)]
enum Role {
    Position,
    Source,
    /// All that a move leaves.
    Target,
    /// The source of the move before, which needs no name.
    SameSource,
    /// One of several positions that a move leaves.
    Part,
    /// The end of a sum, which has no name.
    EndOfSum,
}

pub struct Builder<'a> {
    names: Names,
    index: Index,
    /// For each move the position that it is from, and what it leaves: see [`Board::targets`].
    sources: Vec<Id>,
    targets: Vec<u32>,
    sums: Lists,
    /// Names that wait to be looked up, each with its end in the text.
    waiting_text: String,
    waiting: Vec<(usize, Role)>,
    keys: Vec<Key>,
    budget: &'a Budget,
}

impl<'a> Builder<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        let names = Names::default();
        Self {
            index: Index::of(&names),
            names,
            sources: Vec::new(),
            targets: Vec::new(),
            sums: Lists::default(),
            waiting_text: String::new(),
            waiting: Vec::new(),
            keys: Vec::new(),
            budget,
        }
    }

    pub fn add_position(&mut self, name: &str) -> Result<()> {
        self.push(&normalised(name), Role::Position)
    }

    /// Adds a move to the sum of `parts`.
    pub fn add_move(&mut self, from: &str, parts: &[&str]) -> Result<()> {
        if let [to] = parts {
            return self.add_plain_move(&normalised(from), &normalised(to));
        }
        self.push(&normalised(from), Role::Source)?;
        parts.iter().try_for_each(|part| self.push(&normalised(part), Role::Part))?;
        self.push("", Role::EndOfSum)
    }

    /// Adds a position, and a move to each of its `options`. Its name may be long, so it is looked
    /// up once.
    pub fn add_options(&mut self, from: &str, options: &[impl AsRef<str>]) -> Result<()> {
        let Some((first, others)) = options.split_first() else { return self.add_position(from) };
        self.add_move(from, &[first.as_ref()])?;
        others.iter().try_for_each(|to| {
            self.push("", Role::SameSource)?;
            self.push(&normalised(to.as_ref()), Role::Target)
        })
    }

    /// Adds a move between names that are normalised.
    #[inline]
    pub fn add_plain_move(&mut self, from: &str, to: &str) -> Result<()> {
        self.push(from, Role::Source)?;
        self.push(to, Role::Target)
    }

    #[inline]
    fn push(&mut self, name: &str, role: Role) -> Result<()> {
        self.waiting_text.push_str(name);
        self.waiting.push((self.waiting_text.len(), role));
        self.keys.push(self.index.key(name));
        if self.waiting.len() < BATCH { Ok(()) } else { self.flush() }
    }

    /// Looks up the names that wait. The questions below know only of those before.
    pub fn flush(&mut self) -> Result<()> {
        self.index.warm(&self.keys);
        self.index.warm_names(&self.keys, &self.names);
        let mut start = 0;
        for ((end, role), key) in self.waiting.drain(..).zip(self.keys.drain(..)) {
            let name = &self.waiting_text[std::mem::replace(&mut start, end)..end];
            let mut intern = || self.index.intern(key, &mut self.names, name);
            match role {
                Role::Position => _ = intern(),
                Role::Source => self.sources.push(intern()),
                Role::SameSource => self.sources.extend_from_within(self.sources.len() - 1..),
                Role::Target => self.targets.push(intern()),
                Role::Part => self.sums.items.push(intern()),
                Role::EndOfSum => {
                    self.targets.push(SUM | self.sums.ends.len() as u32);
                    self.sums.ends.push(self.sums.items.len() as u32);
                }
            }
        }
        self.waiting_text.clear();
        self.check_size()
    }

    fn check_size(&self) -> Result<()> {
        let (positions, moves, parts) = (self.positions(), self.moves(), self.sums.items.len());
        if positions.max(moves).max(parts) >= MOST_ITEMS - BATCH {
            return Err(Error::Limit(
                "a graph must have fewer than 2^31 positions, moves and parts of moves".into(),
            ));
        }
        let listed =
            [&self.sources, &self.targets, &self.sums.ends, &self.sums.items].map(Vec::capacity);
        // The ends of the lists and the values take the place of the index, and most of the stack
        // that of the sources.
        let later = self.index.bytes().max(4 * (3 * positions + parts));
        let needed = (self.names.bytes() + 4 * listed.iter().sum::<usize>() + later) as u64;
        if needed > self.budget.memory {
            return Err(Error::Memory {
                purpose: "the graph read so far".into(),
                needed,
                allowed: self.budget.memory,
            });
        }
        Ok(())
    }

    pub fn positions(&self) -> usize {
        self.names.len()
    }

    pub fn moves(&self) -> usize {
        self.targets.len()
    }

    pub fn has(&self, name: &str) -> bool {
        self.index.find(&self.names, &normalised(name)).is_some()
    }

    /// Whether a move after the first `moves`, which are no sums, touches one of the first
    /// `positions`.
    pub fn uses_again(&self, positions: usize, moves: usize) -> bool {
        let later =
            [&self.sources, &self.targets].into_iter().flat_map(|ids| ids.iter().skip(moves));
        later.chain(&self.sums.items).any(|&id| (id as usize) < positions)
    }

    /// Whether a move leaves a position that has a move.
    pub fn has_two_moves_in_a_row(&self) -> bool {
        let mut has_move = bitvec::bitvec![0; self.positions()];
        // The first moves nearly always tell.
        let stretches = [self.moves().min(1 << 12), self.moves()];
        stretches.into_iter().any(|len| {
            self.sources[..len].iter().for_each(|&from| has_move.set(from as usize, true));
            self.targets[..len]
                .iter()
                .chain(&self.sums.items)
                .any(|&to| to & SUM == 0 && has_move[to as usize])
        })
    }

    pub fn finish(mut self) -> Result<Board> {
        self.flush()?;
        let Self { names, index, sources, targets, sums, .. } = self;
        drop(index);
        let leads_onwards = sources.iter().zip(&targets).filter(|&(from, to)| from < to).count()
            > sources.len() / 2;
        let targets = Lists::grouped(names.len(), sources, targets);
        Ok(Board {
            names,
            index: Default::default(),
            announced: None,
            targets,
            sums,
            leads_onwards,
        })
    }
}
