//! Which heaps belong to a list, by their values.

use std::ops::Range;

use crate::base::error::Result;
use crate::base::values::{Slice, Value, each_width};
use crate::generator::engine::Mask;
use crate::generator::sequence::Source;

/// Values looked at between two batches of heaps. It bounds the memory of a batch.
const MOST_SCANNED: u64 = 1 << 14;

/// Which heaps belong to a list.
#[derive(Clone, Copy)]
pub enum Criterion {
    Value(u64),
    Rare(Mask),
    /// Those whose value exceeds the largest so far, if there has been any.
    Above(Option<u64>),
}

impl Criterion {
    /// Appends the heaps that pass, of those from `start` on with these `values`.
    fn find(&mut self, start: u64, values: Slice, found: &mut Vec<u64>) {
        match (*self, values) {
            (Self::Value(value @ ..=255), Slice::U8(bytes)) => {
                found.extend(
                    memchr::memchr_iter(value as u8, bytes).map(|place| start + place as u64),
                );
            }
            (Self::Above(Some(largest)), _) if values.max() <= largest => {}
            _ => each_width!(Slice, values, values => self.find_singly(start, values, found)),
        }
    }

    fn find_singly<T: Value>(&mut self, start: u64, values: &[T], found: &mut Vec<u64>) {
        found.extend(
            (start..)
                .zip(values)
                .filter(|&(heap, &value)| self.passes(heap, value.into()))
                .map(|hit| hit.0),
        );
    }

    fn passes(&mut self, heap: u64, value: u64) -> bool {
        match self {
            Self::Value(wanted) => value == *wanted,
            Self::Rare(mask) => !mask.is_common(heap, value),
            Self::Above(largest) => {
                let is_record = Some(value) > *largest;
                *largest = Some(value).max(*largest);
                is_record
            }
        }
    }

    /// Gives `visit` the heaps that pass among the first of `heaps`, and returns the heap after
    /// those.
    pub fn scan_some(
        &mut self,
        source: &mut dyn Source,
        heaps: Range<u64>,
        visit: &mut dyn FnMut(&[u64]) -> Result<()>,
    ) -> Result<u64> {
        let mut next = heaps.start;
        let mut values = source.read(heaps)?;
        let mut found = Vec::new();
        while !values.is_empty() {
            let piece = values.take(MOST_SCANNED);
            found.clear();
            self.find(next, piece, &mut found);
            visit(&found)?;
            next += piece.len() as u64;
            values = values.skip(piece.len());
        }
        Ok(next)
    }
}
