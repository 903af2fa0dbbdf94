//! Witnesses among the moves that split off a small common heap, or take a few tokens.

use std::cmp::Reverse;

use super::super::Space;
use super::super::kernel::{self, Packed};
use super::tuning::PROBE_REACH_HEAPS;
use crate::base::values::{Slice, Values};
use crate::generator::vector::Platform;

/// A move's echoes, and its shift by up to seven bits, must stay within one word.
const MOST_ECHO_HEAPS: usize = 56;
/// No probe reaches back farther, since the first word of a view is incomplete.
const MOST_OFFSET_HEAPS: usize = PROBE_REACH_HEAPS - 64 - MOST_ECHO_HEAPS;

/// A move that is worth the rare value in hand from each heap that has `partner` at `offset` before
/// it.
#[derive(Clone, Copy)]
pub struct SmallMove {
    pub offset: usize,
    /// Bit `e` says that the same holds at `offset + e`, under another digit. Bit 0 is set.
    pub echoes: u64,
    pub partner: u16,
}

impl SmallMove {
    fn offsets(self) -> impl Iterator<Item = usize> {
        let rests = std::iter::successors(Some(self.echoes), |rest| {
            Some(rest & (rest - 1)).filter(|&rest| rest != 0)
        });
        rests.map(move |rest| self.offset + rest.trailing_zeros() as usize)
    }
}

#[derive(Default)]
pub struct SmallHeaps {
    /// The packed values of the heaps from [`PROBE_REACH_HEAPS`] down to 1. Absent unless the heap
    /// is common and the smaller part of its splits.
    reversed: Values,
    largest_part: usize,
    /// No witness among these or any earlier small heaps reaches back farther. Unlike the depth of
    /// those that are found, it does not depend on which worker learned what.
    pub depth: u64,
    /// For each packed value, its parts, ascending.
    parts_of_value: Vec<Vec<u16>>,
    digits: Vec<EchoedDigit>,
    /// The amounts that leave one heap whose value is rare here, if it is common there.
    takes: Vec<usize>,
    /// How many of the latest heaps have each packed value.
    frequencies: Vec<usize>,
    most_frequent_first: Vec<u16>,
}

impl SmallHeaps {
    /// For the heaps from `start` on. `recent` are the packed values just before it.
    pub fn new(platform: Platform, space: &Space, head: Slice, start: u64, recent: Slice) -> Self {
        let values = space.largest_packed() as usize + 1;
        // Below half the total, a part never equals its partner.
        let half = start.saturating_sub(space.code.prefix_len()) / 2;
        let parts = head.take(half.min(PROBE_REACH_HEAPS as u64));
        let mut packed: Vec<u16> = Vec::new();
        space.mask.pack_all(platform, 0, parts, &mut packed);
        packed.resize(PROBE_REACH_HEAPS + 1, u16::ABSENT);
        let reversed = packed[1..].iter().rev();

        let mut parts_of_value = vec![Vec::new(); values];
        for (part, &value) in (0..).zip(&packed).take(parts.len()) {
            parts_of_value.get_mut(usize::from(value)).into_iter().for_each(|all| all.push(part));
        }
        let mut frequencies = vec![0; values];
        for value in recent.iter().filter(|&value| value < values as u64) {
            frequencies[value as usize] += 1;
        }
        let mut partners: Vec<u16> = (0..values as u16).collect();
        partners.retain(|&partner| recent.width() > 1 || partner < u8::ABSENT.into());
        partners.sort_by_key(|&partner| Reverse(frequencies[usize::from(partner)]));

        let near = |taken: u64| Some(taken as usize).filter(|&taken| taken < MOST_OFFSET_HEAPS);
        let splits: Vec<usize> = space.splits.iter().filter_map(|split| near(split.0)).collect();
        let takes = space.takes.iter().copied().filter(|&taken| !space.take_keeps_class(taken));
        Self {
            reversed: match recent.width() {
                1 => Values::U8(reversed.map(|&value| value as u8).collect()),
                _ => Values::U16(reversed.copied().collect()),
            },
            largest_part: parts.len().saturating_sub(1),
            depth: (half + space.code.prefix_len()).min(PROBE_REACH_HEAPS as u64),
            parts_of_value,
            digits: echoed(&splits),
            takes: takes.filter_map(near).collect(),
            frequencies,
            most_frequent_first: partners,
        }
    }

    pub fn frequency(&self, value: u16) -> usize {
        self.frequencies.get(usize::from(value)).copied().unwrap_or(0)
    }
}

/// A splitting digit, among those near it that leave the same splits a few heaps apart.
struct EchoedDigit {
    taken: usize,
    /// What the first of those digits takes.
    first_taken: usize,
    echoes: u64,
}

fn echoed(mut amounts: &[usize]) -> Vec<EchoedDigit> {
    let mut digits = Vec::new();
    while let Some(&first_taken) = amounts.first() {
        let count = amounts.partition_point(|taken| taken - first_taken <= MOST_ECHO_HEAPS);
        let (near, later) = amounts.split_at(count);
        let echoes = near.iter().map(|taken| 1 << (taken - first_taken)).sum();
        digits.extend(near.iter().map(|&taken| EchoedDigit { taken, first_taken, echoes }));
        amounts = later;
    }
    digits
}

/// The packed values of a range of heaps, after [`PROBE_REACH_HEAPS`] earlier ones. Its heaps go by
/// their indices in the range.
#[derive(Clone, Copy)]
pub struct PackedRange<'a, P>(pub &'a [P]);

impl<P: Packed> PackedRange<'_, P> {
    #[inline]
    pub fn is_served(self, index: u32, witness: SmallMove) -> bool {
        let partner = P::truncated(witness.partner.into());
        let heap = PROBE_REACH_HEAPS + index as usize;
        witness.offsets().fold(false, |served, offset| served | (self.0[heap - offset] == partner))
    }

    /// At most `count` witnesses of `rare` for one heap, those with frequent partners first.
    pub fn likeliest_witnesses(
        self,
        small: &SmallHeaps,
        rare: u16,
        index: u32,
        count: usize,
    ) -> Vec<SmallMove> {
        let takes =
            small.takes.iter().map(|&offset| SmallMove { offset, echoes: 1, partner: rare });
        let mut found: Vec<_> = takes.filter(|&take| self.is_served(index, take)).collect();
        for &partner in &small.most_frequent_first {
            let Some(parts) = small.parts_of_value.get(usize::from(partner ^ rare)) else {
                continue;
            };
            for &EchoedDigit { taken, first_taken, echoes } in &small.digits {
                let total = PROBE_REACH_HEAPS + index as usize - taken;
                for part in parts.iter().map(|&part| usize::from(part)) {
                    let is_partner = |&value: &P| value == P::truncated(partner.into());
                    if self.0.get(total.wrapping_sub(part)).is_some_and(is_partner)
                        && part + first_taken < MOST_OFFSET_HEAPS
                    {
                        found.push(SmallMove { offset: part + first_taken, echoes, partner });
                        if found.len() >= count {
                            return found;
                        }
                    }
                }
            }
        }
        found
    }

    pub fn drop_served(self, witness: SmallMove, indices: &mut Vec<u32>) {
        let partner = P::truncated(witness.partner.into());
        for offset in witness.offsets() {
            let partners = &self.0[PROBE_REACH_HEAPS - offset..];
            // Without a branch, since which heaps are served is unpredictable.
            let (list, mut kept) = (&mut indices[..], 0);
            for at in 0..list.len() {
                let index = list[at];
                list[kept] = index;
                kept += usize::from(partners[index as usize] != partner);
            }
            indices.truncate(kept);
        }
    }

    /// Drops the heaps that have a small witness of `rare`.
    pub fn drop_witnessed(
        self,
        platform: Platform,
        small: &SmallHeaps,
        rare: u16,
        indices: &mut Vec<u32>,
    ) {
        debug_assert_eq!(small.reversed.width(), size_of::<P>());
        let reversed: &[P] = bytemuck::cast_slice(small.reversed.as_slice().bytes());
        for &offset in &small.takes {
            self.drop_served(SmallMove { offset, echoes: 1, partner: rare }, indices);
        }
        for window in 1..=small.largest_part.div_ceil(P::WINDOW_PARTS) {
            let last_part = window * P::WINDOW_PARTS;
            let parts = &reversed[PROBE_REACH_HEAPS - last_part..];
            for &EchoedDigit { taken, .. } in &small.digits {
                if indices.is_empty() {
                    return;
                }
                let Some(first) = PROBE_REACH_HEAPS.checked_sub(last_part + taken) else { break };
                let value = P::truncated(rare.into());
                kernel::keep_unmatched(platform, parts, &self.0[first..], value, indices);
            }
        }
    }
}
