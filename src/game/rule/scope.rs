//! What the parser knows of names.
//!
//! A move is written before the `for` that gives its names a meaning, so each use is noted, and is
//! struck out when that `for` has been read. No name may hide another, so a name keeps one slot in
//! the whole rule.

use std::ops::Range;

use super::problem::{Parsed, TextPlace};
use super::syntax::NameSlot;
use crate::base::show::excerpt;

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub names: Vec<String>,
    /// The first names are known everywhere.
    pub known: usize,
    /// How many expressions lie around the one being read.
    pub depth: usize,
    /// Uses of names that no `for` has explained yet.
    open_uses: Vec<(NameSlot, TextPlace)>,
}

impl Scope {
    /// A scope in which these names are known.
    pub fn of(names: Vec<String>) -> Self {
        Self { known: names.len(), names, ..Self::default() }
    }

    pub fn slot(&mut self, name: &str) -> NameSlot {
        self.names.iter().position(|known| known == name).unwrap_or_else(|| {
            self.names.push(name.into());
            self.names.len() - 1
        })
    }

    pub fn note_use(&mut self, slot: NameSlot, place: TextPlace) {
        if slot >= self.known {
            self.open_uses.push((slot, place));
        }
    }

    /// A mark for [`Self::explain`], which stands before all later uses.
    pub fn mark(&self) -> usize {
        self.open_uses.len()
    }

    /// Strikes out the uses of `bound` between two marks.
    pub fn explain(&mut self, marks: Range<usize>, bound: &[NameSlot]) {
        self.open_uses.extract_if(marks, |(slot, _)| bound.contains(slot)).for_each(drop);
    }

    /// Fails at the first use that is left.
    pub fn check_explained(&self) -> Parsed<()> {
        let Some(&(slot, place)) = self.open_uses.first() else { return Ok(()) };
        let name = excerpt(&self.names[slot]);
        let known = match self.known {
            0 => "that of an earlier 'for'".into(),
            count => format!("{} or that of a 'for'", self.names[..count].join(", ")),
        };
        place.fail(format!("'{name}' has no value here; a name is {known}"))
    }
}
