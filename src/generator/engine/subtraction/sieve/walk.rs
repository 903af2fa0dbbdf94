//! Walking lists over planes, for a stack of batches.
//!
//! ```text
//! for each round:
//!     for each link:
//!         for each batch that is still open:
//!             clear what the link's burst of that round reaches
//! ```
//!
//! The batches are innermost because a burst reads nearly the same stretch of a plane for each of
//! them, and that stretch fits the first-level cache. The links take turns, since any one may be
//! the only one to reach some heap.

use std::ops::Range;

use super::super::kernel::{self, BitPlane, SIEVE_BATCH_HEAPS, SieveBatch};
use super::classes::{Class, MoveClass, WalkLayout, below};
use crate::generator::vector::Platform;

/// How a class of heaps is added to a class of moves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    /// The list of moves, over the plane of heaps.
    WalkMoves,
    /// The list of heaps, over the plane of moves.
    WalkHeaps,
    /// Both lists.
    Pairs,
}

/// The moves from one class of earlier heaps to one class of the block.
#[derive(Clone, Copy)]
pub struct Link<'a> {
    pub source: usize,
    pub target: usize,
    pub moves: &'a MoveClass,
    pub carry: usize,
    pub way: Way,
}

impl Link<'_> {
    /// The length of the list that it walks.
    pub fn walked(&self, heaps: &[Class]) -> usize {
        if self.way == Way::WalkMoves { self.moves.all.count } else { heaps[self.source].count }
    }

    /// What a heap's quotient and a move's add up to, if they lead to `quotient`.
    pub fn sum_at(&self, quotient: usize) -> isize {
        quotient as isize - self.carry as isize
    }
}

/// The two parts of a link's work. Together they cover every sum with a heap of an earlier batch.
#[derive(Clone, Copy)]
pub enum Sources {
    /// Moves that span a stack or more, or else heaps before the stack. These need no value from
    /// within it.
    Far,
    Near,
}

/// One part of the links into one class.
pub struct Walk<'a> {
    pub platform: Platform,
    pub layout: WalkLayout,
    pub links: &'a [Link<'a>],
    pub heaps: &'a [Class],
    pub sources: Sources,
    /// Where the stack starts.
    pub stack_quotient: usize,
}

/// What one link walks in one round.
#[derive(Clone, Copy)]
enum WalkStep<'a> {
    Moves { bundles: &'a [Vec<u32>], plane: &'a BitPlane },
    Heaps { heaps: &'a [u32], plane: &'a BitPlane },
}

impl Walk<'_> {
    /// Clears what the links reach in some batches of the stack.
    pub fn clear(&self, batches: &mut [SieveBatch], first_quotient: usize) {
        debug_assert!(batches.len() <= u64::BITS as usize);
        let quotients = first_quotient..first_quotient + batches.len() * SIEVE_BATCH_HEAPS;
        // A bit for each batch that has an open heap.
        let mut live = 0u64;
        for (index, batch) in batches.iter().enumerate() {
            live |= u64::from(kernel::is_open(self.platform, batch)) << index;
        }
        let mut round = 0;
        let mut has_more = true;
        while live != 0 && has_more {
            has_more = false;
            for link in self.links {
                let Some(step) = self.step(link, round, &quotients).filter(|_| live != 0) else {
                    continue;
                };
                has_more = true;
                for (index, batch) in batches.iter_mut().enumerate() {
                    if live >> index & 1 == 1
                        && !self.clear_batch(
                            link,
                            step,
                            batch,
                            first_quotient + index * SIEVE_BATCH_HEAPS,
                        )
                    {
                        live ^= 1 << index;
                    }
                }
            }
            round += 1;
        }
    }

    /// `None` once the link has nothing more for `quotients`.
    fn step<'a>(
        &'a self,
        link: &Link<'a>,
        round: usize,
        quotients: &Range<usize>,
    ) -> Option<WalkStep<'a>> {
        let source = &self.heaps[link.source];
        match (link.way, &source.plane, &link.moves.all.plane) {
            (Way::WalkMoves, Some(plane), _) => {
                let is_in_reach = |bundle: &Vec<u32>| (bundle[0] as usize) < quotients.end;
                let burst = match self.sources {
                    // Later ones are longer still.
                    Sources::Far => link
                        .moves
                        .far
                        .get(round)
                        .filter(|burst| burst.bundles.iter().any(is_in_reach)),
                    Sources::Near => link.moves.near.get(round),
                };
                Some(WalkStep::Moves { bundles: &burst?.bundles, plane })
            }
            (Way::WalkHeaps, _, Some(plane)) => {
                let all = source.reaching(quotients.clone(), &link.moves.all);
                let (far, near) = all.split_at(below(all, self.stack_quotient).len());
                let heaps = match self.sources {
                    Sources::Far => far,
                    Sources::Near => near,
                };
                // The latest heaps come first.
                let burst = self.layout.burst(round);
                let heaps = &heaps[heaps.len().saturating_sub(burst.end)
                    ..heaps.len().saturating_sub(burst.start)];
                (!heaps.is_empty()).then_some(WalkStep::Heaps { heaps, plane })
            }
            _ => unreachable!("a list is walked only over a plane"),
        }
    }

    /// Returns whether any heap of the batch is left open.
    fn clear_batch(
        &self,
        link: &Link,
        step: WalkStep,
        batch: &mut SieveBatch,
        first_quotient: usize,
    ) -> bool {
        let first_sum = link.sum_at(first_quotient);
        match step {
            WalkStep::Moves { bundles, plane } => {
                // A longer move would lead from before the first heap of the value.
                let first_heap = self.heaps[link.source]
                    .quotients
                    .first()
                    .map_or(0, |&quotient| quotient as usize);
                bundles.iter().all(|bundle| {
                    let moves = below(bundle, first_quotient + SIEVE_BATCH_HEAPS - first_heap);
                    moves.is_empty()
                        || kernel::clear_aligned(self.platform, batch, first_sum, moves, plane)
                })
            }
            WalkStep::Heaps { heaps, plane } => {
                let heaps = link
                    .moves
                    .all
                    .joining(heaps, first_quotient..first_quotient + SIEVE_BATCH_HEAPS);
                heaps.is_empty()
                    || kernel::clear_shifted(self.platform, batch, first_sum, heaps, plane)
            }
        }
    }
}
