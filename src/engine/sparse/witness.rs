//! Stage 2: showing, for a chunk of candidates, that every rare value below each is an option.
//!
//! ```text
//! keep a bit plane for each packed common value
//! for each rare value v, on any thread:
//!     open = the heaps whose candidate exceeds v
//!     for each probe in v's list: open &= !plane[G(i) ^ v] shifted by i + b
//!     for a heap still open: find a small witness i, and add it to the list
//! the heaps that no small witness serves are left to a scan of all their splits
//! ```
//!
//! A list grows only by probes that settled a heap which all the earlier ones missed, so it
//! converges on a greedy cover.

use super::space::Space;
use crate::engine::Config;
use crate::engine::kernel::{self, ABSENT, BitSlices, LANES, Lanes, Platform};
use crate::values::Slice;

/// The farthest that a probe reaches back. Planes cover this many heaps before each chunk.
pub const REACH: usize = 8 * LANES;
pub const LONGEST_CHUNK: usize = 64 * LANES;
/// Bytes in a plane, with room for a shifted load at its end.
const STRIDE: usize = (REACH + LONGEST_CHUNK) / 8 + 64;
/// Past this many probes, walking a list costs more than a scan.
const LONGEST_LIST: usize = 2048;
/// Witnesses compared before one joins a list.
const RIVALS: usize = 12;

/// The probes of one rare value, each the bit of the planes that lines up with the chunk's first heap.
#[derive(Clone, Default)]
struct List {
    aligned: Vec<u32>,
    unaligned: Vec<u32>,
    /// The farthest that a witness of this value has reached back.
    depth: usize,
    /// The heaps of the current chunk, by index, that no small witness serves.
    unsettled: Vec<usize>,
}

/// What has been learned under one mask.
#[derive(Default)]
pub struct Witnesses {
    lists: Vec<List>,
    /// The packed values of the small heaps, from heap 0.
    small: Vec<u8>,
    frequencies: Vec<u32>,
    planes: Vec<u8>,
    value_bits: BitSlices,
    rank_bits: BitSlices,
}

impl Witnesses {
    /// Prepares for the heaps from `start` on. `recent` are packed values from just before it.
    pub fn refresh(&mut self, platform: Platform, space: &Space, head: Slice, start: u64, recent: &[u8]) {
        // Below half the total, a part never equals its partner.
        let parts = (start.saturating_sub(space.code.prefix_len()) / 2).min(REACH as u64);
        self.small.clear();
        space.mask.pack_all(platform, 0, head.take(parts), &mut self.small);
        self.frequencies = vec![0; 256];
        recent.iter().rev().take(REACH).for_each(|&value| self.frequencies[usize::from(value)] += 1);
    }

    pub fn depth(&self) -> u64 {
        self.lists.iter().map(|list| list.depth as u64).max().unwrap_or(0)
    }

    /// Returns the pairs of a heap's index and a packed rare value that still lack a witness, in order.
    ///
    /// `packed` holds [`REACH`] values and then the chunk's. `ranks` counts the rare values below each
    /// of the chunk's. Both are padded to whole [`LANES`], with [`ABSENT`] and 0.
    pub fn unsettled(&mut self, config: &Config, space: &Space, packed: &[u8], ranks: &[u8]) -> Vec<(usize, u64)> {
        let platform = config.platform;
        let rare_values = platform.vectorize(
            #[inline(always)]
            || usize::from(ranks.iter().fold(0, |max, &rank| rank.max(max))),
        );
        let common_values = platform.vectorize(
            #[inline(always)]
            || usize::from(packed.iter().fold(0, |max, &value| value.wrapping_add(1).max(max))),
        );
        if self.lists.len() < rare_values {
            self.lists.resize_with(rare_values, List::default);
        }
        // Planes never go away, since old probes point into them.
        self.planes.resize(self.planes.len().max(common_values * STRIDE), 0);
        self.value_bits.fill(platform, packed);
        self.rank_bits.fill(platform, ranks);
        config.each_piece(&mut self.planes, 32 * STRIDE, |first, planes| {
            kernel::value_planes(platform, &self.value_bits, first / STRIDE, planes, STRIDE);
        });

        let Self { lists, small, frequencies, planes, rank_bits, .. } = self;
        let chunk = Chunk { platform, space, small, frequencies, packed, planes, rank_bits };
        config.each_piece(&mut lists[..rare_values], 4, |first, lists| {
            // Where any large heap may be taken whole, 0 needs no witness.
            let skipped = usize::from(first == 0 && space.code.takes_any_large_heap_whole());
            (first..).zip(lists).skip(skipped).for_each(|(value, list)| chunk.settle(value, list));
        });
        let mut unsettled = Vec::new();
        for (value, list) in (0..).zip(lists) {
            unsettled.extend(list.unsettled.drain(..).map(|index| (index, value)));
        }
        unsettled.sort_unstable();
        unsettled
    }
}

struct Chunk<'a> {
    platform: Platform,
    space: &'a Space,
    small: &'a [u8],
    frequencies: &'a [u32],
    packed: &'a [u8],
    planes: &'a [u8],
    rank_bits: &'a BitSlices,
}

impl Chunk<'_> {
    fn settle(&self, value: usize, list: &mut List) {
        let mut next_block = 0;
        while let Some((block, mut open)) = kernel::lanes_above(
            self.platform,
            (self.rank_bits, value),
            next_block,
            self.planes,
            (&list.aligned, &list.unaligned),
        ) {
            while let Some(word) = open.iter().position(|&word| word != 0) {
                let index = block * LANES + 64 * word + open[word].trailing_zeros() as usize;
                let has_room = list.aligned.len() + list.unaligned.len() < LONGEST_LIST;
                let Some(offset) = self.best_witness(value as u8, index, &open, if has_room { RIVALS } else { 1 })
                else {
                    list.unsettled.push(index);
                    open[word] &= open[word] - 1;
                    continue;
                };
                let probe = self.probe(index, offset);
                kernel::clear_lanes(self.platform, &mut open, self.planes, probe + block * LANES);
                list.depth = list.depth.max(offset);
                if has_room {
                    if offset.is_multiple_of(8) { &mut list.aligned } else { &mut list.unaligned }.push(probe as u32);
                }
            }
            next_block = block + 1;
        }
    }

    fn partner(&self, index: usize, offset: usize) -> u8 {
        self.packed[REACH + index - offset]
    }

    fn probe(&self, index: usize, offset: usize) -> usize {
        usize::from(self.partner(index, offset)) * STRIDE * 8 + REACH - offset
    }

    /// The offset of a witness of `value` at one heap: of the first few, the one likely to serve most heaps.
    fn best_witness(&self, value: u8, index: usize, open: &Lanes, rivals: usize) -> Option<usize> {
        let merit = |&offset: &usize| {
            let at = self.probe(index, offset) + index / LANES * LANES;
            let left_open = kernel::clear_lanes(self.platform, &mut open.clone(), self.planes, at);
            (std::cmp::Reverse(left_open), self.frequencies[usize::from(self.partner(index, offset))])
        };
        let aligned =
            self.witnesses(value, index).filter(|offset| offset.is_multiple_of(8)).take(rivals).max_by_key(merit);
        aligned.or_else(|| self.witnesses(value, index).take(rivals).max_by_key(merit))
    }

    /// The offsets of the small moves that leave common heaps only, and are worth `value`.
    fn witnesses(&self, value: u8, index: usize) -> impl Iterator<Item = usize> {
        let takes =
            self.space.takes.iter().filter(|&&taken| !self.space.take_keeps_class(taken)).map(|&taken| taken as usize);
        let takes = takes.filter(move |&taken| taken <= REACH && self.partner(index, taken) == value);
        let splits = self.space.splits.iter().map(|&(taken, _)| taken as usize).filter(|&taken| taken < REACH);
        takes.chain(splits.flat_map(move |taken| {
            let (total, parts) = (REACH + index - taken, self.small.len().min(REACH - taken));
            let mut next = 1;
            let hits = std::iter::from_fn(move || {
                let (small, large) = (self.small.get(next..parts)?, &self.packed[total + 1 - parts..=total - next]);
                next += kernel::find_split(self.platform, small, large, value.into())? + 1;
                Some(next - 1)
            });
            hits.filter(move |&part| self.small[part] != ABSENT && self.packed[total - part] != ABSENT)
                .map(move |part| part + taken)
        }))
    }
}
