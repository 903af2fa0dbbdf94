//! Consecutive heaps that go through the rounds together, on one thread.
//!
//! ```text
//! open:    strike out the unusual parts, the outliers and round 0, and then pursue with every member
//! close:   for one member, once the heaps before it are known:
//!              drop the values that its moves into the block give
//!              if its least missing value has not been looked for everywhere: pursue with it alone, and start over
//! pursue:  while any hunt waits for a round:
//!              those that wait for the earliest one take aim, the totals visit it, and they drop what was struck out
//! ```

use std::ops::Range;

use super::hunt::Hunt;
use super::rounds::{Extent, Rounds};
use super::totals::Totals;
use super::{Context, Part};
use crate::generator::engine::splitting::kernel::Lane;
use crate::generator::engine::splitting::space::Space;

/// A split with an unusual part leaves as few values missing as this many others.
const WORTH_OF_UNUSUAL: u64 = 2;
/// Opening may seek a value that a move into the block will give. So it goes no deeper than this
/// many fronts and this many splits, and leaves the rest to closing.
const DEEPEST_OPENING: (u64, u64) = (8, 1 << 13);

#[derive(Default)]
pub struct Group {
    hunts: Vec<Hunt>,
    totals: Totals,
    rounds: Rounds,
    /// The round that each hunt waits for.
    waiting: Vec<Option<usize>>,
    /// The same when opening ended.
    after_opening: Vec<Option<usize>>,
    depth: u64,
}

impl Group {
    /// The memory that a group of this many heaps takes.
    pub fn bytes(space: &Space, heaps: usize) -> u64 {
        (Totals::bytes(space, heaps)
            + heaps * Hunt::bytes(space.ceiling() as usize, space.splits.len())) as u64
    }

    /// The largest smaller part on which the values closed so far may rest, outliers apart.
    pub fn depth(&self) -> u64 {
        self.depth
    }

    /// Does what can be done for `heaps` with the values from before the block.
    pub fn open<T: Lane>(&mut self, context: &Context<T>, heaps: Range<u64>, unusual: &[Part]) {
        let block = context.block;
        self.totals.reset(context, heaps.clone());
        let deepest = block.deepest.min(self.totals.last_part());
        let front = block.front.min(deepest);
        let outliers = self.outliers(context.space, front);
        let head_start = WORTH_OF_UNUSUAL * unusual.len() as u64 + outliers.len() as u64;
        self.rounds.plan(
            block,
            &Extent { front, deepest, shared: self.totals.shared_parts(context), head_start },
        );
        self.depth = front;

        self.totals.strike_parts(context, unusual);
        self.totals.strike_parts(context, outliers);
        self.totals.strike_round(context, &self.rounds.list[0]);
        self.hunts.resize_with((heaps.end - heaps.start) as usize, Hunt::default);
        for (hunt, heap) in self.hunts.iter_mut().zip(heaps) {
            hunt.start(context, &self.totals, heap);
        }
        self.pursue(
            context,
            0..self.hunts.len(),
            block.proved,
            DEEPEST_OPENING.0 * front + DEEPEST_OPENING.1,
        );
        self.after_opening.clone_from(&self.waiting);
    }

    /// The rare heaps beyond the front, unless it has every split anyway.
    fn outliers<'a>(&self, space: &'a Space, front: u64) -> &'a [Part] {
        if front < self.totals.last_part() {
            &space.rare[space.rare.partition_point(|rare| rare.heap <= front)..]
        } else {
            &[]
        }
    }

    /// Visits rounds until these members have proved `count` values missing, or would have to go
    /// beyond `depth`. The earliest round that any waits for comes first, so that the others can
    /// join it in the later ones.
    fn pursue<T: Lane>(
        &mut self,
        context: &Context<T>,
        members: Range<usize>,
        count: usize,
        depth: u64,
    ) {
        let Self { totals, rounds, waiting, .. } = self;
        let hunts = &mut self.hunts[members];
        waiting.clear();
        waiting.extend(hunts.iter().map(|hunt| hunt.next_round(context, rounds, count)));
        while let Some(&index) = waiting.iter().flatten().min()
            && let Some(round) = rounds.list.get(index).filter(|round| round.parts.start <= depth)
        {
            for (hunt, _) in
                hunts.iter_mut().zip(&*waiting).filter(|(_, next)| **next == Some(index))
            {
                hunt.aim(context, totals, rounds, index);
            }
            if totals.visit(context, round) {
                self.depth = self.depth.max(round.parts.end - 1);
            }
            for (hunt, next) in
                hunts.iter_mut().zip(&mut *waiting).filter(|(_, next)| **next == Some(index))
            {
                hunt.drop_struck(context, totals);
                *next = hunt.next_round(context, rounds, count);
            }
        }
    }

    /// The value of a member, once all heaps before it are known. `None` if that takes more than is
    /// held.
    pub fn close<T: Lane>(&mut self, context: &Context<T>, member: usize) -> Option<u64> {
        // Mostly what opening found still stands. Then the marks are not read, which another core
        // may hold.
        let mut next_round = self.after_opening[member];
        if self.is_to_visit(next_round) || self.hunts[member].has_recent_move_to_least(context) {
            next_round = self.pursue_alone(context, member);
        }
        if next_round.is_some() {
            // A rare value has outlasted all the rounds, and rests on every split.
            if context.block.deepest < self.totals.last_part() {
                return None;
            }
            self.depth = self.totals.last_part();
        }
        Some(self.hunts[member].least())
    }

    fn is_to_visit(&self, round: Option<usize>) -> bool {
        round.is_some_and(|round| round < self.rounds.list.len())
    }

    /// Goes on until the member's least missing value has outlasted its moves into the block, and
    /// every round that it needs. Returns its next round, which is none or one past the last.
    fn pursue_alone<T: Lane>(&mut self, context: &Context<T>, member: usize) -> Option<usize> {
        self.hunts[member].note_recent_takes(context);
        loop {
            self.hunts[member].drop_recent_splits(context);
            let next_round = self.hunts[member].next_round(context, &self.rounds, 1);
            if !self.is_to_visit(next_round) {
                return next_round;
            }
            self.pursue(context, member..member + 1, 1, u64::MAX);
        }
    }
}
