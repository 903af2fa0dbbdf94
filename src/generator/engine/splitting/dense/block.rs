//! The heaps that are computed under one plan, and what their batches read.

use std::ops::Range;

use super::super::held::HeldValues;
use super::super::kernel::NarrowValue;
use super::super::space::Space;
use super::breadth::Breadth;
use crate::generator::engine::Stretch;
use crate::generator::vector::Platform;

/// What is fixed for a block of heaps.
pub struct DenseBlock {
    /// The first heap. Those before it are in the history, and no smaller part is in the block.
    pub start: u64,
    pub len: usize,
    pub batch_len: usize,
    /// The batches that are open at once.
    pub window: usize,
    /// The values from before the block that are kept beside its own, so that any one read finds
    /// all its values there or all in the history.
    pub overlap: u64,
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
    /// Of the first visits to those rounds.
    pub breadth: Breadth,
    /// The lowest missing values that each heap proves missing while it is opened.
    pub values_to_prove: usize,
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
}

/// What the work on one batch of a block reads.
#[derive(Clone, Copy)]
pub struct BlockContext<'a, T> {
    pub platform: Platform,
    pub space: &'a Space,
    pub block: &'a DenseBlock,
    /// The history, which ends where the block starts.
    pub held: HeldValues<'a, T>,
    /// The heaps below this are known when the batch is opened.
    pub known: u64,
    /// The same head, and a tail that reaches into the block.
    pub latest: HeldValues<'a, T>,
}

impl<'a, T: NarrowValue> BlockContext<'a, T> {
    pub fn of_batch(self, index: usize, closed: &'a Stretch) -> Self {
        let closed_batches = (index + 1).saturating_sub(self.block.window);
        let known = self.block.batch(closed_batches).start;
        Self { known, latest: self.held.with_tail(closed), ..self }
    }

    /// Where to read the heaps just below `end`.
    #[inline(always)]
    pub fn held_below(&self, end: u64) -> HeldValues<'a, T> {
        if end <= self.block.start { self.held } else { self.latest }
    }

    #[inline(always)]
    pub fn value(&self, heap: u64) -> u64 {
        self.held_below(heap + 1).value(heap)
    }
}
