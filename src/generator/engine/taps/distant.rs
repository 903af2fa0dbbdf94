//! Values too far back to be worth a copy. A tier copies those that its taps read, but the taps of
//! an infinite set read the whole history. So that is lent to the pipeline, for one step at a time.

use std::sync::{Arc, PoisonError, RwLock};

#[derive(Clone)]
pub struct DistantValues {
    least_offset: usize,
    /// The first heap and the values. They are empty between two steps.
    lent: Arc<RwLock<(u64, Vec<u8>)>>,
}

impl DistantValues {
    /// Taps from `least_offset` on may read these. So in a step the pipeline must not go further
    /// than that beyond the values that it is lent.
    pub fn new(least_offset: usize) -> Self {
        Self { least_offset, lent: Arc::default() }
    }

    pub fn least_offset(&self) -> usize {
        self.least_offset
    }

    /// Lends `values`, which start at `first_heap`. Called again, it takes them back.
    pub fn swap(&self, first_heap: u64, values: &mut Vec<u8>) {
        let mut lent = self.lent.write().unwrap_or_else(PoisonError::into_inner);
        lent.0 = first_heap;
        std::mem::swap(&mut lent.1, values);
    }

    /// Appends to the values that are lent.
    pub fn extend(&self, values: &[u8]) {
        self.lent.write().unwrap_or_else(PoisonError::into_inner).1.extend_from_slice(values);
    }

    /// Gives `read` the values, and the place that `heap` would have among them.
    pub(super) fn read(&self, heap: u64, read: impl FnOnce(&[u8], usize)) {
        let (first_heap, values) = &*self.lent.read().unwrap_or_else(PoisonError::into_inner);
        read(values, (heap - first_heap) as usize);
    }
}
