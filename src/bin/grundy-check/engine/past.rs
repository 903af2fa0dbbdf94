//! The claimed values from which an engine starts.

use std::ops::Range;

use crate::failure::{Result, fit_in_memory};
use crate::file::batches;

/// Reads claimed values.
pub trait Past<'a> {
    fn read(&mut self, heaps: Range<u64>) -> Result<Vec<u64>>;

    /// A second reader of the same values, for an engine to keep.
    fn another(&self) -> Box<dyn Past<'a> + 'a>;
}

/// Like `Past::read`, for many values and a smaller type.
pub fn read_as<T: TryFrom<u64>>(past: &mut dyn Past, heaps: Range<u64>) -> Result<Vec<T>> {
    let mut values = Vec::new();
    let fits = values.try_reserve_exact(fit_in_memory(heaps.end - heaps.start)?).is_ok();
    require!(
        fits,
        Error,
        "the values of heaps {} to {} do not fit in memory",
        heaps.start,
        heaps.end - 1
    );
    for batch in batches(heaps) {
        for (value, heap) in past.read(batch.clone())?.into_iter().zip(batch) {
            let Ok(narrow) = T::try_from(value) else {
                fail!(Error, "heap {heap} has value {value}, which is too large to work with")
            };
            values.push(narrow);
        }
    }
    Ok(values)
}

/// So many values are kept in any case, since reading them again may take a replay.
const LEAST_KEPT: u64 = 1 << 18;

/// The values of the heaps just before the next one.
pub struct Recent<T> {
    pub values: Vec<T>,
    first_heap: u64,
    /// So many are not forgotten.
    kept: u64,
}

impl<T: TryFrom<u64>> Recent<T> {
    pub fn read(past: &mut dyn Past, next_heap: u64, reach: u64) -> Result<Self> {
        let first_heap = next_heap.saturating_sub(reach);
        let values = read_as(past, first_heap..next_heap)?;
        Ok(Self { values, first_heap, kept: reach.max(LEAST_KEPT) })
    }

    pub fn next_heap(&self) -> u64 {
        self.first_heap + self.values.len() as u64
    }

    pub fn place_of(&self, heap: u64) -> usize {
        (heap - self.first_heap) as usize
    }

    /// Sees to it that the `reach` values before `heap` are here.
    pub fn reach_back(&mut self, past: &mut dyn Past, heap: u64, reach: u64) -> Result<()> {
        self.kept = self.kept.max(4 * reach);
        if heap.saturating_sub(reach) < self.first_heap {
            let first_heap = heap.saturating_sub(4 * reach);
            self.values.splice(..0, read_as(past, first_heap..self.first_heap)?);
            self.first_heap = first_heap;
        }
        Ok(())
    }

    /// Forgetting many values at a time keeps the moving of the others cheap.
    pub fn forget_oldest(&mut self) {
        if self.values.len() as u64 / 2 > self.kept {
            let forgotten = self.values.drain(..self.values.len() - self.kept as usize).len();
            self.first_heap += forgotten as u64;
        }
    }
}
