//! The two sets that the sieve adds, split into residue classes: the moves, and the heaps of one
//! value.

use std::ops::Range;

use super::super::kernel::{BitPlane, SIEVE_BATCH_HEAPS, ShortMoves};
use super::super::tuning;
use super::extent::SieveExtent;
use super::prices::Prices;
use crate::base::budget::Budget;
use crate::game::Run;
use crate::generator::engine::Setup;

/// One for each bit of a byte.
const BUNDLES: usize = 8;

/// The numbers of a set that share a residue, each divided by the modulus.
#[derive(Default)]
pub struct Class {
    pub count: usize,
    /// Ascending. Only the first, if the class has given up its list.
    pub quotients: Vec<u32>,
    /// The same numbers as bits, if they are dense.
    pub plane: Option<BitPlane>,
}

impl Class {
    pub fn extend(&mut self, quotients: &[u32]) {
        debug_assert!(quotients.first().is_none_or(|first| self.quotients.last() < Some(first)));
        if self.is_listed() {
            self.quotients.extend_from_slice(quotients);
        }
        self.count += quotients.len();
        if let Some(plane) = &mut self.plane {
            plane.insert(quotients);
        }
    }

    pub fn is_listed(&self) -> bool {
        self.quotients.len() == self.count
    }

    /// Leaves a class with its plane alone.
    pub fn give_up_list(&mut self) {
        debug_assert!(self.plane.is_some());
        self.quotients.truncate(1);
        self.quotients.shrink_to_fit();
    }

    /// The quotients that `other` can bring into `sums`, with a carry or without.
    pub fn reaching(&self, sums: Range<usize>, other: &Self) -> &[u32] {
        other.joining(&self.quotients, sums)
    }

    /// The numbers of an ascending list that this class can bring into `sums`.
    pub fn joining<'a>(&self, list: &'a [u32], sums: Range<usize>) -> &'a [u32] {
        let Some(&largest) = self.quotients.last() else { return &[] };
        let least = sums.start.saturating_sub(largest as usize + 1);
        let below_end = below(list, sums.end);
        &below_end[below(below_end, least).len()..]
    }
}

/// The numbers of an ascending list that are less than `end`.
pub fn below(list: &[u32], end: usize) -> &[u32] {
    let is_below = |&number: &u32| (number as usize) < end;
    if list.last().is_none_or(is_below) { list } else { &list[..list.partition_point(is_below)] }
}

/// The heaps of one value.
pub struct ValueHeaps {
    pub classes: Vec<Class>,
}

impl ValueHeaps {
    pub fn new(modulus: usize) -> Self {
        Self { classes: (0..modulus).map(|_| Class::default()).collect() }
    }
}

/// The moves that share a residue.
#[derive(Default)]
pub struct MoveClass {
    pub all: Class,
    /// Those that span a stack or more, shortest first.
    pub far: Vec<Burst>,
    /// The others, longest first. The shortest bring earlier batches over only a part of the one in
    /// hand.
    pub near: Vec<Burst>,
}

/// How walks are cut up. No value depends on it.
#[derive(Clone, Copy)]
pub struct WalkLayout {
    pub stack_batches: usize,
    pub burst_span: u32,
    first_burst: usize,
}

impl WalkLayout {
    pub fn new(setup: &Setup) -> Self {
        Self {
            stack_batches: setup.tuning.threshold(tuning::BATCHES_PER_STACK, 2),
            burst_span: setup.tuning.threshold(tuning::MOST_BURST_BITS, 9000),
            first_burst: setup.tuning.threshold(tuning::FIRST_BURST_NUMBERS, 2),
        }
    }

    /// The places in a list of the numbers of one round.
    pub fn burst(self, round: usize) -> Range<usize> {
        let end_of = |round: usize| {
            self.first_burst
                .saturating_mul(tuning::BURST_GROWTH_FACTOR.saturating_pow(round as u32))
        };
        round.checked_sub(1).map_or(0, end_of)..end_of(round)
    }
}

/// Neighbouring moves, in bundles that are alike modulo 8. Each bundle ascends, and none is empty.
pub struct Burst {
    pub bundles: Vec<Vec<u32>>,
}

impl Burst {
    /// Cuts an ascending list into bursts that grow until their span stops them, from its start or
    /// `from_end`.
    fn cut(mut rest: &[u32], from_end: bool, layout: WalkLayout, budget: &Budget) -> Vec<Self> {
        let mut bursts = Vec::new();
        while let Some((&first, &last)) = rest.first().zip(rest.last()) {
            let most = layout.burst(bursts.len()).end.saturating_mul(BUNDLES);
            let burst;
            if from_end {
                let beyond = rest.partition_point(|&quotient| last - quotient >= layout.burst_span);
                (rest, burst) = rest.split_at(beyond.max(rest.len().saturating_sub(most)));
            } else {
                let within = rest.partition_point(|&quotient| quotient - first < layout.burst_span);
                (burst, rest) = rest.split_at(within.min(most));
            }
            bursts.push((burst, Self { bundles: Vec::new() }));
        }
        let moves: usize = bursts.iter().map(|burst| burst.0.len()).sum();
        let piece_len = if moves < tuning::LEAST_SHARED_RUNS { usize::MAX } else { 1 };
        budget.each_piece(&mut bursts, piece_len, |_, piece| {
            piece.iter_mut().for_each(|(quotients, burst)| *burst = Self::of(quotients));
        });
        bursts.into_iter().map(|(_, burst)| burst).collect()
    }

    fn of(quotients: &[u32]) -> Self {
        let mut counts = [0; BUNDLES];
        quotients.iter().for_each(|&quotient| counts[quotient as usize % BUNDLES] += 1);
        let mut bundles = counts.map(Vec::with_capacity);
        quotients.iter().for_each(|&quotient| bundles[quotient as usize % BUNDLES].push(quotient));
        Self { bundles: bundles.into_iter().filter(|bundle| !bundle.is_empty()).collect() }
    }
}

impl MoveClass {
    fn new(quotients: Vec<u32>, prices: &Prices, layout: WalkLayout, budget: &Budget) -> Self {
        let (near, far) =
            quotients.split_at(below(&quotients, layout.stack_batches * SIEVE_BATCH_HEAPS).len());
        let end = quotients.last().map_or(0, |&last| last as usize + 1);
        let is_dense = quotients.len() as f64 > prices.least_move_density() * end as f64;
        let (plane, (near, far)) = budget.join(
            || is_dense.then(|| BitPlane::new(&quotients, end)),
            || (Burst::cut(near, true, layout, budget), Burst::cut(far, false, layout, budget)),
        );
        Self { all: Class { count: quotients.len(), quotients, plane }, far, near }
    }
}

pub struct MoveClasses {
    classes: Vec<MoveClass>,
    /// The moves of less than a batch, for each class that has any.
    pub short: Vec<ShortMoves>,
    pub layout: WalkLayout,
}

impl MoveClasses {
    pub fn new(runs: &[Run], extent: SieveExtent, modulus: usize, setup: &Setup) -> Self {
        let (prices, layout) = (Prices::on(setup.tuning.platform), WalkLayout::new(setup));
        let share_len = runs.len().div_ceil(setup.budget.threads).max(tuning::LEAST_SHARED_RUNS);
        let mut shares: Vec<_> = runs.chunks(share_len).map(|runs| (runs, Vec::new())).collect();
        setup.budget.each_piece(&mut shares, 1, |_, share| {
            let (runs, quotients) = &mut share[0];
            quotients.resize(modulus, Vec::new());
            for taken in extent.moves(runs) {
                quotients[(taken % modulus as u32) as usize].push(taken / modulus as u32);
            }
        });
        let mut classes: Vec<_> = (0..modulus).map(|_| MoveClass::default()).collect();
        setup.budget.each_piece(&mut classes, 1, |residue, class| {
            let lists: Vec<&[u32]> = shares.iter().map(|share| &share.1[residue][..]).collect();
            class[0] = MoveClass::new(lists.concat(), &prices, layout, &setup.budget);
        });
        let short_moves = |residue: usize| {
            ShortMoves::new(residue, below(&classes[residue].all.quotients, SIEVE_BATCH_HEAPS))
        };
        let short = (0..modulus).filter_map(short_moves).collect();
        Self { classes, short, layout }
    }

    pub fn modulus(&self) -> usize {
        self.classes.len()
    }

    /// The number of moves in the fullest class.
    pub fn most_in_a_class(&self) -> usize {
        self.classes.iter().fold(0, |most, class| most.max(class.all.count))
    }

    /// The moves that join a heap of class `source` to a later one of class `target`, and the
    /// carry: the later heap's quotient is the earlier one's, plus the move's, plus this.
    pub fn between(&self, source: usize, target: usize) -> (&MoveClass, usize) {
        let carry = usize::from(target < source);
        (&self.classes[target + carry * self.modulus() - source], carry)
    }
}
