//! The two ends of the history, seen as the smaller and the larger parts of a heap's splits.

use std::ops::{Range, RangeInclusive};

use super::kernel::{self, NarrowValue};
use super::space::Space;
use crate::game::Digit;
use crate::generator::engine::{History, Stretch};
use crate::generator::vector::Platform;

/// Splits scanned for one digit before the next has its turn, at most.
const SPLITS_PER_TURN: u64 = 1 << 14;

#[derive(Clone, Copy)]
pub struct HeldValues<'a, T> {
    head: &'a [T],
    tail: &'a [T],
    tail_start: u64,
}

impl<'a, T: NarrowValue> HeldValues<'a, T> {
    /// `T` must be as wide as the history's values.
    pub fn new(history: &'a History) -> Self {
        let (head, tail) = (
            bytemuck::cast_slice(history.head().bytes()),
            bytemuck::cast_slice(history.tail().bytes()),
        );
        Self { head, tail, tail_start: history.tail_start() }
    }

    /// The same head with another tail, which must be as wide.
    #[inline]
    pub fn with_tail(self, tail: &'a Stretch) -> Self {
        debug_assert_eq!(tail.values.width(), size_of::<T>());
        let values = bytemuck::cast_slice(tail.values.as_slice().bytes());
        Self { head: self.head, tail: values, tail_start: tail.start }
    }

    /// The value of a heap in the tail.
    #[inline(always)]
    pub fn value(self, heap: u64) -> u64 {
        self.tail[(heap - self.tail_start) as usize].into()
    }

    /// The values of heaps in the head.
    #[inline(always)]
    pub fn first(self, heaps: Range<u64>) -> &'a [T] {
        &self.head[heaps.start as usize..heaps.end as usize]
    }

    /// The values of heaps in the tail.
    #[inline(always)]
    pub fn latest(self, heaps: Range<u64>) -> &'a [T] {
        &self.tail[(heaps.start - self.tail_start) as usize..(heaps.end - self.tail_start) as usize]
    }

    /// The largest smaller part up to which every split of `heap` is held.
    pub fn deepest(self, space: &Space, heap: u64) -> u64 {
        match self.tail_start {
            0 => heap / 2,
            start => (self.head.len() as u64 - 1)
                .min((heap - start).saturating_sub(space.code.prefix_len())),
        }
    }

    /// The values of the splits of `total` whose smaller part is in `smaller`, paired as the
    /// kernels pair them.
    #[inline]
    pub fn pairs(
        self,
        total: u64,
        digit: Digit,
        smaller: RangeInclusive<u64>,
    ) -> (&'a [T], &'a [T]) {
        let (first, last) =
            (*smaller.start(), digit.largest_smaller_part(total).min(*smaller.end()));
        if first > last {
            return (&[], &[]);
        }
        let in_tail = |part: u64| (total - part - self.tail_start) as usize;
        (&self.head[first as usize..=last as usize], &self.tail[in_tail(last)..=in_tail(first)])
    }

    /// Looks for a move from `heap` to `value` among all that are held, and returns how far back it
    /// reaches.
    pub fn find_witness(
        self,
        platform: Platform,
        space: &Space,
        heap: u64,
        value: u64,
    ) -> Option<u64> {
        if let Some(&taken) = space.takes.iter().find(|&&taken| self.value(heap - taken) == value) {
            return Some(taken);
        }
        let deepest = self.deepest(space, heap);
        (1..=deepest).step_by(SPLITS_PER_TURN as usize).find_map(|first| {
            space.splits.iter().find_map(|&(taken, digit)| {
                let (small, large) = self.pairs(
                    heap - taken,
                    digit,
                    first..=deepest.min(first + SPLITS_PER_TURN - 1),
                );
                kernel::find_split(platform, small, large, value as u16)
                    .map(|index| first + index as u64 + taken)
            })
        })
    }
}
