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

/// The values of the heaps just before the next one.
pub struct Recent<T> {
    pub values: Vec<T>,
    /// So many are kept at least, or all.
    pub reach: u64,
    pub next_heap: u64,
}

impl<T: TryFrom<u64>> Recent<T> {
    pub fn read(past: &mut dyn Past, next_heap: u64, reach: u64) -> Result<Self> {
        Ok(Self {
            values: read_as(past, next_heap.saturating_sub(reach)..next_heap)?,
            reach,
            next_heap,
        })
    }

    pub fn push(&mut self, value: T) {
        // Forgetting many values at a time keeps the moving of the others cheap.
        if (self.values.len() as u64 / 2).saturating_sub(4096) > self.reach {
            self.values.drain(..self.values.len() - self.reach as usize);
        }
        self.values.push(value);
        self.next_heap += 1;
    }
}
