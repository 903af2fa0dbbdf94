//! Values with the heap that they start at.

use crate::base::values::{Slice, Values};

/// The values of consecutive heaps.
#[derive(Clone, Debug, Default)]
pub struct Stretch {
    pub start: u64,
    pub values: Values,
}

impl Stretch {
    /// A copy of the `values` of the heaps before `end`.
    pub fn ending_at(end: u64, values: Slice) -> Self {
        Self { start: end - values.len() as u64, values: values.into() }
    }

    /// At most the latest `count` values.
    pub fn latest(&self, count: u64) -> Slice<'_> {
        self.values.as_slice().skip((self.values.len() as u64).saturating_sub(count) as usize)
    }

    pub fn holds(&self, count: u64) -> bool {
        self.values.len() as u64 >= count
    }

    pub fn end(&self) -> u64 {
        self.start + self.values.len() as u64
    }

    /// The values from `heap` on, if it is one of these.
    #[inline]
    pub fn from(&self, heap: u64) -> Option<Slice<'_>> {
        (self.start..self.end())
            .contains(&heap)
            .then(|| self.values.as_slice().skip((heap - self.start) as usize))
    }
}
