//! One value's pass over one block: the body of the sieve's outer loop.

use std::cmp::Reverse;
use std::ops::Range;

use super::super::kernel::{self, SIEVE_BATCH_HEAPS, SieveBatch};
use super::super::tuning;
use super::classes::{Class, MoveClasses, ValueHeaps, below};
use super::prices::Prices;
use super::walk::{Link, Sources, Walk, Way};
use crate::base::budget::Budget;
use crate::base::values::{Value, Values, each_width, width_of};
use crate::generator::engine::Setup;
use crate::generator::vector::Platform;

/// Consecutive new heaps: the same whole batches of every class.
#[derive(Default)]
pub struct SieveBlock {
    first_quotient: usize,
    /// The batches of each class.
    batches: usize,
    /// A bit for each heap that has no value yet, class after class.
    unvalued: Vec<SieveBatch>,
    unvalued_count: usize,
    /// Those that the pass in hand has not reached yet.
    open: Vec<SieveBatch>,
    /// In the order of the heaps.
    pub values: Values,
}

impl SieveBlock {
    /// Says which heaps it is to hold next.
    pub fn place(&mut self, first_quotient: usize, batches: usize) {
        self.first_quotient = first_quotient;
        self.batches = batches;
    }

    /// Makes ready for the first pass. The heaps that no pass takes have the value 1, as
    /// outcomes do.
    pub fn clear(&mut self, modulus: usize) {
        let batches = self.batches;
        self.unvalued_count = batches * modulus * SIEVE_BATCH_HEAPS;
        self.unvalued.clear();
        self.unvalued.resize(batches * modulus, [u64::MAX; SIEVE_BATCH_HEAPS / 64]);
        self.values.truncate(0);
        self.values.try_grow(self.unvalued_count);
        self.values.resize(self.unvalued_count, 1);
    }

    /// Whether every heap has its value.
    pub fn is_full(&self) -> bool {
        self.unvalued_count == 0
    }

    /// The quotients from the start of `batch` to the end of the block.
    fn quotients_from(&self, batch: usize) -> Range<usize> {
        self.first_quotient + batch * SIEVE_BATCH_HEAPS
            ..self.first_quotient + self.batches * SIEVE_BATCH_HEAPS
    }

    /// Where the batches of a class are kept, from `batch` on.
    fn batches_from(&self, class: usize, batch: usize) -> Range<usize> {
        class * self.batches + batch..(class + 1) * self.batches
    }

    /// Clears the sums of the two lists from the link's target, from `batch` on.
    fn clear_pairs(&mut self, platform: Platform, link: &Link, batch: usize, lists: [&[u32]; 2]) {
        let first_sum = link.sum_at(self.quotients_from(batch).start);
        let batches = self.batches_from(link.target, batch);
        kernel::clear_pairs(platform, &mut self.open[batches], first_sum, lists);
    }
}

pub struct ValuePass<'a> {
    platform: Platform,
    budget: &'a Budget,
    /// Walks of so many numbers are divided among threads.
    least_shared: usize,
    moves: &'a MoveClasses,
    value: u32,
    heaps: &'a mut [Class],
    block: &'a mut SieveBlock,
    /// For each class of the block, the links that walk a list over a plane, densest source
    /// first.
    walks: Vec<Vec<Link<'a>>>,
    pairs: Vec<Link<'a>>,
    /// For each class, the batch in hand and the heaps in it that took the value.
    in_hand: Vec<SieveBatch>,
    taken: Vec<Vec<u32>>,
}

impl<'a> ValuePass<'a> {
    pub fn new(
        setup: &'a Setup,
        moves: &'a MoveClasses,
        value: u32,
        heaps: &'a mut ValueHeaps,
        block: &'a mut SieveBlock,
    ) -> Self {
        let modulus = moves.modulus();
        Self {
            platform: setup.tuning.platform,
            budget: &setup.budget,
            least_shared: setup.tuning.threshold(tuning::LEAST_SHARED_WALK_NUMBERS, 4),
            moves,
            value,
            heaps: &mut heaps.classes,
            block,
            walks: vec![Vec::new(); modulus],
            pairs: Vec::new(),
            in_hand: vec![[0; SIEVE_BATCH_HEAPS / 64]; modulus],
            taken: vec![Vec::new(); modulus],
        }
    }

    pub fn run(mut self) {
        self.block.values.widen(width_of(self.value.into()));
        self.block.open.clone_from(&self.block.unvalued);
        self.choose_links();
        self.clear_pairs_of_earlier_heaps();
        let stack_batches = self.moves.layout.stack_batches;
        let mut live = Vec::new();
        for first in (0..self.block.batches).step_by(stack_batches) {
            let stack = first..self.block.batches.min(first + stack_batches);
            self.walk(Sources::Far, first, stack.clone());
            for batch in stack {
                self.walk(Sources::Near, first, batch..batch + 1);
                let block = &*self.block;
                let open = |class| &block.open[block.batches_from(class, batch).start];
                let classes = 0..self.moves.modulus();
                live.clear();
                live.extend(classes.filter(|&class| kernel::is_open(self.platform, open(class))));
                if !live.is_empty() {
                    self.take_open_heaps(&live, batch);
                }
            }
        }
    }

    fn choose_links(&mut self) {
        let mut sources: Vec<usize> = (0..self.moves.modulus()).collect();
        sources.sort_by_key(|&source| Reverse(self.heaps[source].count));
        for target in 0..self.moves.modulus() {
            let unvalued = &self.block.unvalued[self.block.batches_from(target, 0)];
            if !unvalued.iter().any(|batch| kernel::is_open(self.platform, batch)) {
                continue;
            }
            for &source in &sources {
                let (moves, carry) = self.moves.between(source, target);
                if !moves.all.quotients.is_empty() {
                    let way = self.cheapest_way(&self.heaps[source], &moves.all);
                    let links =
                        if way == Way::Pairs { &mut self.pairs } else { &mut self.walks[target] };
                    links.push(Link { source, target, moves, carry, way });
                }
            }
        }
    }

    fn cheapest_way(&self, heaps: &Class, moves: &Class) -> Way {
        match (&heaps.plane, &moves.plane) {
            (None, None) => Way::Pairs,
            (Some(_), None) => Way::WalkMoves,
            _ if !heaps.is_listed() => Way::WalkMoves,
            (None, Some(_)) => Way::WalkHeaps,
            (Some(_), Some(_)) => {
                let prices = Prices::on(self.platform);
                let first = self.block.first_quotient;
                let by_moves = prices.aligned
                    * below(&moves.quotients, first + SIEVE_BATCH_HEAPS).len() as f64;
                let by_heaps = prices.shifted
                    * heaps.reaching(first..first + SIEVE_BATCH_HEAPS, moves).len() as f64;
                if by_moves <= by_heaps { Way::WalkMoves } else { Way::WalkHeaps }
            }
        }
    }

    /// Pairs are added for the whole block at once, since too few of them fall into one batch.
    fn clear_pairs_of_earlier_heaps(&mut self) {
        let quotients = self.block.quotients_from(0);
        for link in &self.pairs {
            let heaps = self.heaps[link.source].reaching(quotients.clone(), &link.moves.all);
            let moves = below(&link.moves.all.quotients, quotients.end);
            self.block.clear_pairs(self.platform, link, 0, [heaps, moves]);
        }
    }

    /// Clears what some of the earlier heaps reach in `batches` of every class, in the stack that
    /// starts at the batch `stack`.
    fn walk(&mut self, sources: Sources, stack: usize, batches: Range<usize>) {
        let stack_quotient = self.block.quotients_from(stack).start;
        let first_quotient = self.block.quotients_from(batches.start).start;
        let Self { platform, budget, moves, heaps, walks, .. } = self;
        let mut pieces = Vec::new();
        let mut is_shared = false;
        for (open, links) in self.block.open.chunks_mut(self.block.batches).zip(&*walks) {
            // Only a class that has the value keeps its batches open to the end of the lists.
            let is_long = matches!(sources, Sources::Far)
                && budget.threads > 1
                && links.first().is_some_and(|link| heaps[link.target].count > 0)
                && links.iter().map(|link| link.walked(heaps)).sum::<usize>() >= self.least_shared;
            is_shared |= is_long;
            let len = if is_long { tuning::BATCHES_PER_SHARED_WALK } else { batches.len() };
            let firsts = (first_quotient..).step_by(len * SIEVE_BATCH_HEAPS);
            let stacks = open[batches.clone()].chunks_mut(len).zip(firsts);
            pieces.extend(stacks.filter(|_| !links.is_empty()).map(|stack| (stack, links)));
        }
        budget.each_piece(&mut pieces, if is_shared { 1 } else { usize::MAX }, |_, pieces| {
            for ((open, first_quotient), links) in pieces {
                let (platform, layout) = (*platform, moves.layout);
                let walk = Walk { platform, layout, links, heaps, sources, stack_quotient };
                walk.clear(open, *first_quotient);
            }
        });
    }

    /// Finishes a batch whose open heaps, in the `live` classes, have no move to the value in an
    /// earlier batch.
    fn take_open_heaps(&mut self, live: &[usize], batch: usize) {
        for &class in live {
            self.in_hand[class] = self.block.open[self.block.batches_from(class, batch).start];
        }
        kernel::take_in_order(
            self.platform,
            &mut self.in_hand,
            live,
            &self.moves.short,
            &mut self.taken,
        );
        live.iter().for_each(|&class| self.record_taken(class, batch));
        for link in self.pairs.iter().filter(|link| !self.taken[link.source].is_empty()) {
            let lists = [&self.taken[link.source][..], &link.moves.all.quotients];
            self.block.clear_pairs(self.platform, link, batch + 1, lists);
        }
        live.iter().for_each(|&class| self.taken[class].clear());
    }

    /// Gives the value to the heaps taken from a batch, and numbers them by quotient.
    fn record_taken(&mut self, class: usize, batch: usize) {
        let modulus = self.moves.modulus();
        let block = &mut *self.block;
        let first_quotient = block.quotients_from(batch).start as u32;
        let unvalued = &mut block.unvalued[class * block.batches + batch];

        unvalued
            .iter_mut()
            .zip(&self.in_hand[class])
            .for_each(|(unvalued, taken)| *unvalued &= !taken);
        each_width!(Values, &mut block.values, values => {
            let values = &mut values[batch * SIEVE_BATCH_HEAPS * modulus + class..];
            for bit in &mut self.taken[class] {
                values[*bit as usize * modulus] = Value::truncated(self.value.into());
                *bit += first_quotient;
            }
        });
        block.unvalued_count -= self.taken[class].len();
        self.heaps[class].extend(&self.taken[class]);
    }
}
