//! What an engine brings to a pipeline.

use std::sync::Arc;

use crate::base::values::Value;

/// The sequential stage: the shortest moves, and the mex.
pub trait Chain: Send + 'static {
    type Value: Value;
    /// A block's marks are a list of these. They say which options its heaps have, and by default
    /// none.
    type Mark: Copy + Default + Send;
    type Tier: Tier<Self::Value, Self::Mark>;

    /// How many of the latest values [`Self::append`] reads.
    fn reach(&self) -> usize;

    fn marks_per_block(&self) -> usize;

    /// Appends the values of one block, given its `marks`. Where there are no tiers, there are no
    /// marks, and `heaps` may be many blocks.
    fn append(&mut self, values: &mut Vec<Self::Value>, heaps: usize, marks: &mut [Self::Mark]);
}

/// The moves within some range of distances, with a copy of the values that they read.
pub trait Tier<V, M>: Send + Sync + 'static {
    /// Takes in the values of the next block.
    fn push(&mut self, block: &[V]);

    /// Adds what the moves give to the marks of consecutive blocks. The first of them starts at
    /// `heap`, which lies `ahead` heaps past the values taken in. No move reads beyond those.
    fn mark(&self, heap: u64, ahead: usize, blocks: &mut [Vec<M>]);
}

/// The last stage, which turns the values of a range of heaps into what the caller is handed.
pub struct Check<V, R> {
    /// How many values before the range it reads.
    pub reach: usize,
    /// Takes the range's first heap, and those values followed by the range's own.
    pub run: Arc<dyn Fn(u64, Vec<V>) -> R + Send + Sync>,
    /// What it takes for a heap, and the working space of each worker, roughly.
    pub cycles: f64,
    pub bytes: u64,
}

impl<V, R> Check<V, R> {
    /// One that costs next to nothing.
    pub fn new(reach: usize, run: impl Fn(u64, Vec<V>) -> R + Send + Sync + 'static) -> Self {
        Self { reach, run: Arc::new(run), cycles: 0.0, bytes: 0 }
    }
}

impl<V> Check<V, Vec<V>> {
    /// Hands out the values as they are.
    pub fn none() -> Self {
        Self::new(0, |_, values| values)
    }
}
