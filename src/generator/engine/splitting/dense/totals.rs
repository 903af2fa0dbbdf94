//! The totals that a batch of heaps may split, and which values their splits have been seen to be
//! worth.
//!
//! A heap has one total for each splitting digit, and its neighbours have the same ones under other
//! digits. Each is visited once for them all, with the targets of them all.

use std::ops::Range;

use super::super::kernel::{
    self, Layer, MISSING, Marks, NarrowValue, Screened, TOTALS_PER_STRIKE, Targets, Tile,
};
use super::super::space::{KnownHeap, Space};
use super::block::BlockContext;
use super::rounds::Round;
use super::tuning;

/// A number of tokens to split in two.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Total {
    tokens: u64,
    /// The largest that the smaller part may be.
    last_part: u64,
}

impl Total {
    /// The totals of `heap` that have a split.
    pub fn of(space: &Space, heap: u64) -> impl Iterator<Item = Self> {
        let totals = space.splits.iter().map_while(move |&(taken, digit)| {
            let tokens = heap.checked_sub(taken)?;
            Some(Self { tokens, last_part: digit.largest_smaller_part(tokens) })
        });
        totals.filter(|total| total.last_part > 0)
    }

    /// The least smaller part whose larger part is known.
    fn first_known_part<T>(self, context: &BlockContext<T>) -> u64 {
        self.tokens.saturating_sub(context.known) + 1
    }

    /// Whether a split whose larger part is recent is worth `value`.
    pub fn has_recent_split<T: NarrowValue>(self, context: &BlockContext<T>, value: u16) -> bool {
        let (small, large) = self.pairs(context, 1..self.first_known_part(context));
        kernel::find_split(context.platform, small, large, value).is_some()
    }

    /// The values of the splits whose smaller part is in `parts`, paired as the kernels pair them.
    #[inline]
    fn pairs<'a, T: NarrowValue>(
        self,
        context: &BlockContext<'a, T>,
        parts: Range<u64>,
    ) -> (&'a [T], &'a [T]) {
        let parts = parts.start..parts.end.min(self.last_part + 1);
        if parts.is_empty() {
            (&[], &[])
        } else {
            pairs_of_all(context, self.tokens..self.tokens + 1, parts)
        }
    }

    /// Strikes out the splits whose smaller part is in any of `ranges`, and whose larger part is
    /// known. Returns whether there was any range.
    fn strike<T: NarrowValue>(
        self,
        context: &BlockContext<T>,
        ranges: impl Iterator<Item = Range<u64>>,
        marks: &mut Marks,
    ) -> bool {
        let mut has_range = false;
        for parts in ranges {
            let known = parts.start.max(self.first_known_part(context))..parts.end;
            let (small, large) = self.pairs(context, known);
            kernel::strike_each(context.platform, small, large, marks);
            has_range = true;
        }
        has_range
    }

    /// Strikes out the splits that have one of `parts`, as the smaller or the larger.
    fn strike_parts<T: NarrowValue>(
        self,
        context: &BlockContext<T>,
        parts: &[KnownHeap],
        marks: &mut Marks,
    ) {
        for part in parts.iter().take_while(|part| part.heap < self.tokens) {
            let other = self.tokens - part.heap;
            if part.heap.min(other) <= self.last_part {
                marks[(part.value ^ context.value(other)) as usize] = 0;
            }
        }
    }
}

/// The values of `parts`, and of the other parts that they have in any total of these numbers of
/// tokens.
#[inline]
fn pairs_of_all<'a, T: NarrowValue>(
    context: &BlockContext<'a, T>,
    tokens: Range<u64>,
    parts: Range<u64>,
) -> (&'a [T], &'a [T]) {
    let others = tokens.start + 1 - parts.end..tokens.end - parts.start;
    (context.held.first(parts), context.held_below(others.end).latest(others))
}

#[derive(Default)]
pub struct Totals {
    /// Ascending.
    list: Vec<Total>,
    marks: MarkTable,
    /// Those of the heap that took aim last.
    pub latest_targets: Targets,
    /// What the next visit to each total looks for.
    targets: Vec<Vec<Layer>>,
    /// The totals that a visit screens, by their index.
    screened: Vec<usize>,
    tile: Tile,
}

impl Totals {
    /// The memory that the totals of this many heaps take, but for what is never touched.
    pub fn bytes(space: &Space, heaps: usize) -> usize {
        let ends = space.splits.first().zip(space.splits.last());
        let most_lag = heaps + ends.map_or(0, |(first, last)| last.0 - first.0) as usize;
        // A number of tokens is two totals if only some digits allow equal parts.
        let count = (heaps * space.splits.len()).min(2 * most_lag);
        let each = MarkTable::stride(space.ceiling() as usize)
            + tuning::MOST_LAYERS_PER_TOTAL * size_of::<Layer>();
        count * each + if count < tuning::LEAST_TILED_TOTALS { 0 } else { Tile::bytes(most_lag) }
    }

    /// Starts afresh with the totals of `heaps`.
    pub fn reset<T>(&mut self, context: &BlockContext<T>, heaps: Range<u64>) {
        self.list.clear();
        self.list.extend(heaps.flat_map(|heap| Total::of(context.space, heap)));
        self.list.sort_unstable();
        self.list.dedup();
        self.marks.reset(self.list.len(), context.block.ceiling);
        self.targets.resize_with(self.list.len(), Vec::new);
    }

    pub fn index_of(&self, total: Total) -> usize {
        self.list.partition_point(|&other| other < total)
    }

    /// The smaller parts that every total has, with a known larger part.
    pub fn shared_parts<T>(&self, context: &BlockContext<T>) -> Range<u64> {
        let ends = self.list.first().zip(self.list.last());
        ends.map_or(0..0, |(least, largest)| largest.first_known_part(context)..least.last_part + 1)
    }

    /// The largest smaller part of any total.
    pub fn last_part(&self) -> u64 {
        self.list.last().map_or(0, |total| total.last_part)
    }

    #[inline]
    pub fn marks(&self, index: usize) -> &Marks {
        self.marks.get(index)
    }

    /// Strikes out every split in `round`, of every total.
    pub fn strike_round<T: NarrowValue>(&mut self, context: &BlockContext<T>, round: &Round) {
        for (index, total) in self.list.iter().enumerate() {
            total.strike(
                context,
                round.fringe().chain(round.joined_spans()),
                self.marks.get_mut(index),
            );
        }
    }

    /// Strikes out every split that has one of the ascending `parts`, whose other parts must be
    /// known.
    pub fn strike_parts<T: NarrowValue>(&mut self, context: &BlockContext<T>, parts: &[KnownHeap]) {
        for parts in parts.chunks(tuning::PARTS_PER_PASS) {
            let mut index = 0;
            while index < self.list.len() {
                if self.starts_consecutive(index) {
                    self.strike_parts_across(context, parts, index);
                    index += TOTALS_PER_STRIKE;
                } else {
                    self.list[index].strike_parts(context, parts, self.marks.get_mut(index));
                    index += 1;
                }
            }
        }
    }

    /// Whether the kernel's number of totals from this one on are consecutive.
    fn starts_consecutive(&self, index: usize) -> bool {
        self.list
            .get(index..index + TOTALS_PER_STRIKE)
            .is_some_and(|totals| totals.is_sorted_by(|a, b| a.tokens + 1 == b.tokens))
    }

    /// Parts near the half or the whole of a total may not suit all these totals, and go
    /// singly.
    fn strike_parts_across<T: NarrowValue>(
        &mut self,
        context: &BlockContext<T>,
        parts: &[KnownHeap],
        index: usize,
    ) {
        let least = self.list[index].tokens;
        let (below_half, rest) = split_at_heap(parts, least / 2);
        let (near_half, rest) = split_at_heap(rest, least / 2 + TOTALS_PER_STRIKE as u64);
        let (above_half, near_whole) = split_at_heap(rest, least);
        let end = least + TOTALS_PER_STRIKE as u64;
        // The smallest parts leave others within the block.
        let by_source = [below_half, above_half]
            .map(|parts| split_at_heap(parts, end.saturating_sub(context.block.start)));
        let sources = by_source.into_iter().flat_map(|(smallest, rest)| [smallest, rest]);
        for parts in sources.filter(|parts| !parts.is_empty()) {
            let held = context.held_below(end - parts[0].heap);
            let others = move |part: &KnownHeap| held.latest(least - part.heap..end - part.heap);
            let parts = parts.iter().map(move |part| {
                (part.value as u16, others(part).try_into().expect("a value for each total"))
            });
            kernel::strike_across(
                parts,
                &mut self.marks.bytes[index * self.marks.stride..],
                self.marks.stride,
            );
        }
        for parts in [near_half, near_whole].into_iter().filter(|parts| !parts.is_empty()) {
            (index..index + TOTALS_PER_STRIKE).for_each(|index| {
                self.list[index].strike_parts(context, parts, self.marks.get_mut(index))
            });
        }
    }

    /// Adds the latest targets to what the next visit looks for in one total.
    pub fn aim(&mut self, index: usize) {
        let targets = &mut self.targets[index];
        if targets.len() <= tuning::MOST_LAYERS_PER_TOTAL {
            targets.extend_from_slice(&self.latest_targets.layers);
        }
    }

    /// Strikes out at least the targets that splits in `round` are worth, and forgets all targets.
    /// Returns false only if it struck nothing.
    pub fn visit<T: NarrowValue>(&mut self, context: &BlockContext<T>, round: &Round) -> bool {
        let may_screen = context.platform.has_shuffles() && !round.is_struck;
        let mut struck = false;
        self.screened.clear();
        for (index, (total, targets)) in self.list.iter().zip(&self.targets).enumerate() {
            if targets.is_empty() {
                continue;
            }
            let marks = self.marks.get_mut(index);
            struck |= total.strike(context, round.fringe(), marks);
            if may_screen && targets.len() <= tuning::MOST_LAYERS_PER_TOTAL {
                self.screened.push(index);
            } else {
                struck |= total.strike(context, round.joined_spans(), marks);
            }
        }
        struck |= if self.screened.len() < tuning::LEAST_TILED_TOTALS {
            self.screen_singly(context, round)
        } else {
            self.screen_tiles(context, round)
        };
        self.targets.iter_mut().for_each(Vec::clear);
        struck
    }

    fn screen_singly<T: NarrowValue>(&mut self, context: &BlockContext<T>, round: &Round) -> bool {
        let mut struck = false;
        for &index in &self.screened {
            for parts in round.joined_spans() {
                let (small, large) = self.list[index].pairs(context, parts);
                struck |= kernel::screen_pairs(
                    context.platform,
                    small,
                    large,
                    &self.targets[index],
                    self.marks.get_mut(index),
                );
            }
        }
        struck
    }

    fn screen_tiles<T: NarrowValue>(&mut self, context: &BlockContext<T>, round: &Round) -> bool {
        let least = self.list[self.screened[0]].tokens;
        let largest = self.list[self.screened[self.screened.len() - 1]].tokens;
        let mut spans = round.spans().map(|parts| pairs_of_all(context, least..largest + 1, parts));
        let describe = |&index: &usize| Screened {
            lag: (largest - self.list[index].tokens) as usize,
            layers: &self.targets[index],
            first_mark: index * self.marks.stride,
        };
        let mut screened: Vec<Screened> = self.screened.iter().map(describe).collect();
        screened.sort_unstable_by_key(Screened::order);
        let mut struck = false;
        while self.tile.fill(context.platform, &mut spans, context.block.ceiling) {
            struck |= self.tile.screen(context.platform, &screened, &mut self.marks.bytes);
        }
        struck
    }
}

/// The ascending `parts` below `heap`, and the others.
fn split_at_heap(parts: &[KnownHeap], heap: u64) -> (&[KnownHeap], &[KnownHeap]) {
    match parts {
        [first, ..] if first.heap >= heap => (&[], parts),
        [.., last] if last.heap >= heap => {
            parts.split_at(parts.partition_point(|part| part.heap < heap))
        }
        _ => (parts, &[]),
    }
}

/// The marks of each total. They overlap, since no total uses those from the ceiling up.
#[derive(Default)]
struct MarkTable {
    bytes: Vec<u8>,
    stride: usize,
}

impl MarkTable {
    /// The odd cache line keeps one value's marks for different totals out of the same cache set.
    fn stride(ceiling: usize) -> usize {
        ceiling.next_multiple_of(128) + 64
    }

    fn reset(&mut self, totals: usize, ceiling: usize) {
        self.stride = Self::stride(ceiling);
        let used = totals * self.stride;
        if self.bytes.len() < used + size_of::<Marks>() {
            self.bytes = vec![0; used + size_of::<Marks>()];
        }
        self.bytes[..used].fill(MISSING);
    }

    #[inline]
    fn get(&self, index: usize) -> &Marks {
        self.bytes[index * self.stride..].first_chunk().expect("room after the last total")
    }

    #[inline]
    fn get_mut(&mut self, index: usize) -> &mut Marks {
        self.bytes[index * self.stride..].first_chunk_mut().expect("room after the last total")
    }
}
