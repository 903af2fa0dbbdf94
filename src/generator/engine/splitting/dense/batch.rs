//! Consecutive heaps that go through the rounds together, on one thread.
//!
//! ```text
//! open:    strike out the unusual parts, the outliers and round 0, and then pursue every lane
//! close:   for one lane, once the heaps before it are known:
//!              drop the values that its recent moves give
//!              if some round has not looked for its least missing value:
//!                  pursue it alone, and start over
//! pursue:  while any lane waits for a round:
//!              those that wait for the earliest one choose their targets
//!              the totals visit that round, and the lanes drop what was struck out
//! ```

use std::ops::Range;

use super::super::kernel::NarrowValue;
use super::super::space::{KnownHeap, Space};
use super::block::BlockContext;
use super::missing::{MissingValues, Proved};
use super::rounds::{RoundLimits, Rounds};
use super::totals::Totals;
use super::tuning;

#[derive(Default)]
pub struct DenseBatch {
    /// The worker of the pool that opened it last.
    pub worker: Option<usize>,
    /// How often its lanes have come back to a round of the front.
    pub second_visits: usize,
    /// For each lane.
    missing: Vec<MissingValues>,
    totals: Totals,
    rounds: Rounds,
    /// The round that each lane waits for.
    waiting: Vec<Option<usize>>,
    /// For each lane, when opening ended.
    proved: Vec<Proved>,
    depth: u64,
}

impl DenseBatch {
    /// The memory that a batch of this many heaps takes.
    pub fn bytes(space: &Space, heaps: usize) -> u64 {
        (Totals::bytes(space, heaps)
            + heaps * MissingValues::bytes(space.ceiling() as usize, space.splits.len()))
            as u64
    }

    /// The largest smaller part on which the values closed so far may rest, outliers apart.
    pub fn depth(&self) -> u64 {
        self.depth
    }

    /// Does what can be done for `heaps` with the values that are known.
    pub fn open<T: NarrowValue>(
        &mut self,
        context: &BlockContext<T>,
        heaps: Range<u64>,
        unusual: &[KnownHeap],
    ) {
        let block = context.block;
        self.totals.reset(context, heaps.clone());
        let deepest = block.deepest.min(self.totals.last_part());
        let front = block.front.min(deepest);
        let outliers = self.outliers(context.space, front);
        let head_start =
            tuning::SPLITS_PER_UNUSUAL_SPLIT * unusual.len() as u64 + outliers.len() as u64;
        self.rounds.plan(
            block,
            &RoundLimits { front, deepest, shared: self.totals.shared_parts(context), head_start },
        );
        self.depth = front;
        self.second_visits = 0;

        self.totals.strike_parts(context, unusual);
        self.totals.strike_parts(context, outliers);
        self.totals.strike_round(context, &self.rounds.list[0]);
        self.missing.resize_with((heaps.end - heaps.start) as usize, MissingValues::default);
        for (missing, heap) in self.missing.iter_mut().zip(heaps) {
            missing.start(context, &self.totals, heap);
        }
        // Opening may seek a value that a recent move will give, so it leaves the deepest
        // rounds to closing.
        let depth = tuning::OPENING_DEPTH_FRONTS * front + tuning::OPENING_DEPTH_SPLITS;
        self.pursue(context, 0..self.missing.len(), block.values_to_prove, depth);
        self.proved.clear();
        self.proved.extend(self.missing.iter().map(|lane| lane.proved(context, &self.rounds)));
    }

    /// The rare heaps beyond the front, unless it has every split anyway.
    fn outliers<'a>(&self, space: &'a Space, front: u64) -> &'a [KnownHeap] {
        if front < self.totals.last_part() {
            &space.rare[space.rare.partition_point(|rare| rare.heap <= front)..]
        } else {
            &[]
        }
    }

    /// Visits rounds until these lanes have proved `count` values missing, or would have to go
    /// beyond `depth`. The earliest round that any waits for comes first, so that the others can
    /// join it in the later ones.
    fn pursue<T: NarrowValue>(
        &mut self,
        context: &BlockContext<T>,
        lanes: Range<usize>,
        count: usize,
        depth: u64,
    ) {
        let Self { totals, rounds, waiting, .. } = self;
        let lanes = &mut self.missing[lanes];
        waiting.clear();
        waiting.extend(lanes.iter().map(|lane| lane.next_round(context, rounds, count)));
        while let Some(&index) = waiting.iter().flatten().min()
            && let Some(round) = rounds.list.get(index)
            && round.parts.start <= depth
        {
            for (lane, next) in lanes.iter_mut().zip(&*waiting) {
                if *next == Some(index) {
                    self.second_visits += usize::from(lane.has_visited(index));
                    lane.aim(context, totals, rounds, index);
                }
            }
            if totals.visit(context, round) {
                self.depth = self.depth.max(round.parts.end - 1);
            }
            for (lane, next) in lanes.iter_mut().zip(&mut *waiting) {
                if *next == Some(index) {
                    lane.drop_struck(context, totals);
                    *next = lane.next_round(context, rounds, count);
                }
            }
        }
    }

    /// The value of a lane, once all heaps before it are known. `None` if that takes more than is
    /// held.
    pub fn close<T: NarrowValue>(
        &mut self,
        context: &BlockContext<T>,
        lane: usize,
        heap: u64,
    ) -> Option<u64> {
        let proved = self.proved[lane].least(context, heap);
        let (value, is_rare) = proved.unwrap_or_else(|| self.pursue_alone(context, lane));
        if is_rare {
            // A rare value has outlasted all the rounds, and rests on every split.
            if context.block.deepest < self.totals.last_part() {
                return None;
            }
            self.depth = self.totals.last_part();
        }
        Some(value)
    }

    /// Goes on until the lane's least missing value has outlasted its recent moves, and
    /// every round that it needs. Returns it, and whether it is rare.
    fn pursue_alone<T: NarrowValue>(
        &mut self,
        context: &BlockContext<T>,
        lane: usize,
    ) -> (u64, bool) {
        self.missing[lane].note_recent_takes(context);
        loop {
            self.missing[lane].drop_recent_splits(context);
            let next_round = self.missing[lane].next_round(context, &self.rounds, 1);
            // A common value needs no further round, and a rare one is past the last.
            if next_round.is_none_or(|round| round >= self.rounds.list.len()) {
                return (self.missing[lane].least(), next_round.is_some());
            }
            self.pursue(context, lane..lane + 1, 1, u64::MAX);
        }
    }
}
