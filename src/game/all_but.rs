//! All-but games: take any number outside a finite set.

use std::fmt;

use super::{Kind, MoveSet, Run, Shape};

#[derive(PartialEq, Eq, Hash)]
pub struct AllBut(pub MoveSet);

impl Kind for AllBut {
    fn shape(&self) -> Shape {
        Shape {
            longest_move: None,
            most_parts: 1,
            is_subtraction: true,
            has_unequal_parts: false,
            largest_forbidden: self.0.largest(),
            closed_form: None,
        }
    }

    fn takes(&self, limit: u64) -> Vec<Run> {
        self.0.gaps(limit)
    }

    fn estimate_takes(&self, limit: u64) -> u64 {
        self.0.estimate_runs(limit)
    }
}

impl fmt::Display for AllBut {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "allbut:{}", self.0)
    }
}
