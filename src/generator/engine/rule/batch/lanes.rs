//! The lanes that are *busy*, since they have passed the conditions so far. The others are *idle*.

use std::ops::Range;

use crate::generator::engine::rule::ramp::Ramp;

/// The first and the last of them are busy, so what holds of a ramp in the busy lanes holds in
/// those between.
#[derive(Clone, Copy, Debug)]
pub struct Lanes {
    pub start: u16,
    pub end: u16,
    /// The place of a column that is 0 in the idle lanes, if there may be any.
    pub filter: Option<u16>,
}

impl Lanes {
    pub const NONE: Self = Self::first(0);

    pub const fn first(count: usize) -> Self {
        Self { start: 0, end: count as u16, filter: None }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start.into()..self.end.into()
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    /// The numbers in the first lane and in the last.
    #[inline]
    pub fn ends_of(self, ramp: Ramp) -> [i64; 2] {
        [ramp.at(self.start.into()), ramp.at(i64::from(self.end) - 1)]
    }
}
