//! Subtraction games: take any number in a set.

use std::fmt;

use super::{Kind, MoveSet, Run, Shape};

#[derive(PartialEq, Eq, Hash)]
pub struct Subtraction(pub MoveSet);

impl Kind for Subtraction {
    fn shape(&self) -> Shape {
        Shape {
            longest_move: self.0.largest(),
            most_parts: 1,
            is_subtraction: true,
            has_unequal_parts: false,
            largest_forbidden: None,
            closed_form: self.0.single_run(),
        }
    }

    fn takes(&self, limit: u64) -> Vec<Run> {
        self.0.runs(limit)
    }

    fn estimate_takes(&self, limit: u64) -> u64 {
        self.0.estimate_runs(limit)
    }
}

impl fmt::Display for Subtraction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "sub:{}", self.0)
    }
}
