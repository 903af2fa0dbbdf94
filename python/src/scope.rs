//! The positions that a question is about, and the kind of play.

use std::ops::{Bound, RangeBounds};

use grundy::{Misere, Source, Subject};
use pyo3::prelude::FromPyObject;

use crate::errors::Outcome;

/// The first and the last heap. An open end stands for that of the table or the file.
#[derive(Clone, Copy, FromPyObject)]
pub struct Heaps(Option<u64>, Option<u64>);

impl RangeBounds<u64> for Heaps {
    fn start_bound(&self) -> Bound<&u64> {
        self.0.as_ref().map_or(Bound::Unbounded, Bound::Included)
    }

    fn end_bound(&self) -> Bound<&u64> {
        self.1.as_ref().map_or(Bound::Unbounded, Bound::Included)
    }
}

#[derive(Clone, FromPyObject)]
pub struct Scope {
    pub heaps: Heaps,
    /// The first and the last of each coordinate, if they were given one by one.
    pub corners: Option<(Vec<u64>, Vec<u64>)>,
    pub condition: Option<String>,
    pub misere: bool,
}

impl Scope {
    pub fn source(&self, mut subject: Subject) -> Outcome<Box<dyn Source>> {
        if let Some((first, last)) = &self.corners {
            subject = subject.within(first, last)?;
        }
        if let Some(condition) = &self.condition {
            subject = subject.only(condition)?;
        }
        Ok(if self.misere { Box::new(Misere::new(subject)?) } else { Box::new(subject) })
    }
}
