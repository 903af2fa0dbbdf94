//! The heaps that are opened together, and what they share.

use std::ops::Range;

use super::super::held::HeldValues;
use super::super::kernel::NarrowValue;
use super::super::space::Space;
use crate::generator::engine::{History, Setup};
use crate::generator::vector::Platform;

/// What is fixed for a block of heaps.
pub struct DenseBlock {
    /// The first heap. Those before it are known.
    pub start: u64,
    pub len: usize,
    pub batch_len: usize,
    /// The least power of two above every known value.
    pub ceiling: usize,
    /// The smaller parts up to this are held.
    pub deepest: u64,
    /// Every heap visits the smaller parts up to this.
    pub front: u64,
    /// The splits of each total that are worth striking out before any are screened.
    pub struck: u64,
    /// Whether the front is screened, after the splits with unusual parts. If not, it is all struck
    /// out.
    pub is_screened: bool,
    /// The fewest spans in a round that screens the front.
    pub shortest_round: u64,
    /// The lowest missing values that each heap proves missing while it is opened.
    pub proved: usize,
}

impl DenseBlock {
    pub fn end(&self) -> u64 {
        self.start + self.len as u64
    }

    pub fn batches(&self) -> usize {
        self.len.div_ceil(self.batch_len)
    }

    /// The heaps of a batch.
    pub fn batch(&self, index: usize) -> Range<u64> {
        let first = self.start + (index * self.batch_len) as u64;
        first..self.end().min(first + self.batch_len as u64)
    }

    /// Roughly, the cycles that a heap takes to reach `depth`.
    pub fn work_of_heap(&self, space: &Space, depth: u64) -> u64 {
        (depth / 8 + 2 * self.struck) * space.splits.len() as u64 + self.ceiling as u64
    }
}

/// What all the work on a block reads.
#[derive(Clone, Copy)]
pub struct BlockContext<'a, T> {
    pub platform: Platform,
    pub space: &'a Space,
    pub held: HeldValues<'a, T>,
    pub block: &'a DenseBlock,
}

impl<'a, T: NarrowValue> BlockContext<'a, T> {
    pub fn new(
        space: &'a Space,
        history: &'a History,
        setup: &Setup,
        block: &'a DenseBlock,
    ) -> Self {
        Self { platform: setup.tuning.platform, space, held: HeldValues::new(history), block }
    }
}
