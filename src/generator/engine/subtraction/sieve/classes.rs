//! The two sets that the sieve adds, split into residue classes: the moves, and the heaps of one
//! value.

use std::ops::Range;

use super::cost::Prices;
use super::walk::Layout;
use crate::generator::engine::subtraction::kernel::{BitPlane, SHEET, ShortMoves};

/// The numbers of a set that share a residue, each divided by the modulus.
#[derive(Default)]
pub struct Class {
    /// Ascending.
    pub lanes: Vec<u32>,
    /// The same numbers as bits, if they are dense.
    pub plane: Option<BitPlane>,
}

impl Class {
    pub fn extend(&mut self, lanes: &[u32]) {
        debug_assert!(lanes.first().is_none_or(|first| self.lanes.last() < Some(first)));
        self.lanes.extend_from_slice(lanes);
        if let Some(plane) = &mut self.plane {
            plane.insert(lanes);
        }
    }

    /// The lanes that `other` can bring into `sums`, with a carry or without.
    pub fn reaching(&self, sums: Range<usize>, other: &Self) -> &[u32] {
        other.joining(&self.lanes, sums)
    }

    /// The numbers of an ascending list that this class can bring into `sums`.
    pub fn joining<'a>(&self, list: &'a [u32], sums: Range<usize>) -> &'a [u32] {
        let Some(&largest) = self.lanes.last() else { return &[] };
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
pub struct Level {
    pub classes: Vec<Class>,
}

impl Level {
    /// What a class takes beside its numbers, with the allocator's share.
    pub const BYTES_A_CLASS: u64 = 2 * size_of::<Class>() as u64;

    pub fn new(modulus: usize) -> Self {
        Self { classes: (0..modulus).map(|_| Class::default()).collect() }
    }
}

/// The moves that share a residue.
pub struct MoveClass {
    pub all: Class,
    /// Those that span a stack or more, shortest first.
    pub far: Vec<Burst>,
    /// The others, longest first. The shortest bring earlier sheets over only a part of the one in
    /// hand.
    pub near: Vec<Burst>,
}

/// Neighbouring moves, in groups that are alike modulo 8. Each group ascends, and none is empty.
pub struct Burst {
    pub groups: Vec<Vec<u32>>,
}

impl Burst {
    /// Cuts a list, in its order, into bursts that grow until their span stops them.
    fn cut(lanes: impl Iterator<Item = u32>, layout: Layout) -> Vec<Self> {
        let mut lanes = lanes.peekable();
        let mut bursts = Vec::new();
        while let Some(&first) = lanes.peek() {
            let in_span = std::iter::from_fn(|| {
                lanes.next_if(|lane| lane.abs_diff(first) < layout.burst_span)
            });
            let mut groups = vec![Vec::new(); 8];
            let most = layout.burst(bursts.len()).end.saturating_mul(groups.len());
            in_span.take(most).for_each(|lane| groups[lane as usize % 8].push(lane));
            groups.retain(|group| !group.is_empty());
            groups.iter_mut().for_each(|group| group.sort_unstable());
            bursts.push(Self { groups });
        }
        bursts
    }
}

impl MoveClass {
    fn new(lanes: Vec<u32>, prices: &Prices, layout: Layout) -> Self {
        let (near, far) = lanes.split_at(below(&lanes, layout.stack_sheets * SHEET).len());
        let near = Burst::cut(near.iter().rev().copied(), layout);
        let far = Burst::cut(far.iter().copied(), layout);
        let end = lanes.last().map_or(0, |&last| last as usize + 1);
        let is_dense = lanes.len() as f64 > prices.least_move_density() * end as f64;
        let plane = is_dense.then(|| BitPlane::new(&lanes, end));
        Self { all: Class { lanes, plane }, far, near }
    }
}

pub struct MoveClasses {
    classes: Vec<MoveClass>,
    /// The moves of less than a sheet, for each class that has any.
    pub short: Vec<ShortMoves>,
    pub layout: Layout,
}

impl MoveClasses {
    pub fn new(
        moves: impl Iterator<Item = u32>,
        modulus: usize,
        prices: &Prices,
        layout: Layout,
    ) -> Self {
        let mut lanes = vec![Vec::new(); modulus];
        for taken in moves {
            lanes[(taken % modulus as u32) as usize].push(taken / modulus as u32);
        }
        let classes: Vec<_> =
            lanes.into_iter().map(|lanes| MoveClass::new(lanes, prices, layout)).collect();
        let short_moves =
            |residue: usize| ShortMoves::new(residue, below(&classes[residue].all.lanes, SHEET));
        let short = (0..modulus).filter_map(short_moves).collect();
        Self { classes, short, layout }
    }

    pub fn modulus(&self) -> usize {
        self.classes.len()
    }

    /// The moves that join a heap of class `source` to a later one of class `target`, and the
    /// carry: the later heap's lane is the earlier one's, plus the move's, plus this.
    pub fn between(&self, source: usize, target: usize) -> (&MoveClass, usize) {
        let carry = usize::from(target < source);
        (&self.classes[target + carry * self.modulus() - source], carry)
    }
}
