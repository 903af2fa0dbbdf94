//! Witnesses among the moves that split off a small common heap, or take a few tokens.

use std::ops::{ControlFlow, Range};

use super::super::Space;
use super::super::kernel::{self, Packed};
use super::tuning;
use crate::base::values::{Slice, Value, Values};
use crate::generator::vector::Platform;

/// A move's echoes, and its shift by up to seven bits, must stay within one word.
const MOST_ECHO_HEAPS: usize = 56;
/// No move reaches back farther, since a probe reads a word before its start.
const MOST_OFFSET_HEAPS: usize = tuning::PROBE_REACH_HEAPS - 64 - MOST_ECHO_HEAPS;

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
    pub fn depth(&self) -> usize {
        self.offset + self.echoes.ilog2() as usize
    }

    /// The shifts that are left after one by whole bytes.
    pub fn bit_shifts(&self) -> u64 {
        self.echoes << (self.offset % 8)
    }

    fn offsets(&self) -> impl Iterator<Item = usize> {
        let rests = std::iter::successors(Some(self.echoes), |rest| {
            Some(rest & (rest - 1)).filter(|&rest| rest != 0)
        });
        rests.map(|rest| self.offset + rest.trailing_zeros() as usize)
    }
}

/// A splitting digit, with the digits near it that leave the same splits a few heaps apart.
struct EchoedDigit {
    taken: usize,
    /// What the first of those digits takes.
    first_taken: usize,
    echoes: u64,
}

#[derive(Default)]
pub struct SmallHeaps {
    /// Their packed values, down to heap 1.
    reversed: Values,
    digits: Vec<EchoedDigit>,
    /// The amounts that leave one heap whose value is rare here, if it is common there.
    takes: Vec<usize>,
    /// How many of the latest [`tuning::PROBE_REACH_HEAPS`] heaps have each packed value.
    frequencies: Vec<u32>,
}

impl SmallHeaps {
    /// For the heaps from `start` on. `recent` are the packed values just before it.
    pub fn new(platform: Platform, space: &Space, head: Slice, start: u64, recent: Slice) -> Self {
        // Below half the total, a part never equals its partner.
        let parts = head.take(
            (start.saturating_sub(space.code.prefix_len()) / 2)
                .min(tuning::PROBE_REACH_HEAPS as u64),
        );
        let reversed = match recent.width() {
            1 => Values::U8(pack_reversed(platform, space, parts)),
            _ => Values::U16(pack_reversed(platform, space, parts)),
        };
        let mut frequencies = vec![0; space.largest_packed() as usize + 1];
        for value in recent.iter() {
            if let Some(count) = frequencies.get_mut(value as usize) {
                *count += 1;
            }
        }
        let takes = space
            .takes
            .iter()
            .filter(|&&taken| !space.take_keeps_class(taken))
            .map(|&taken| taken as usize);
        Self {
            reversed,
            digits: digits_of(space),
            takes: takes.filter(|&taken| taken < MOST_OFFSET_HEAPS).collect(),
            frequencies,
        }
    }

    pub fn frequency(&self, value: u16) -> usize {
        self.frequencies.get(usize::from(value)).map_or(0, |&count| count as usize)
    }
}

/// The packed values of the first heaps, from the last down to heap 1.
fn pack_reversed<P: Value>(platform: Platform, space: &Space, values: Slice) -> Vec<P> {
    let mut packed = Vec::new();
    space.mask.pack_all(platform, 0, values, &mut packed);
    packed.reverse();
    packed.pop();
    packed
}

fn digits_of(space: &Space) -> Vec<EchoedDigit> {
    let mut amounts: Vec<usize> = space.splits.iter().map(|&(taken, _)| taken as usize).collect();
    amounts.retain(|&taken| taken < MOST_OFFSET_HEAPS);
    let mut digits = Vec::new();
    let mut rest = &amounts[..];
    while let Some(&first_taken) = rest.first() {
        let (near, later) =
            rest.split_at(rest.partition_point(|taken| taken - first_taken <= MOST_ECHO_HEAPS));
        let echoes = near.iter().map(|taken| 1 << (taken - first_taken)).sum();
        digits.extend(near.iter().map(|&taken| EchoedDigit { taken, first_taken, echoes }));
        rest = later;
    }
    digits
}

/// The packed values of a block of heaps, after [`tuning::PROBE_REACH_HEAPS`] earlier ones.
pub struct PackedBlock<'a, P> {
    pub platform: Platform,
    pub small: &'a SmallHeaps,
    reversed: &'a [P],
    packed: &'a [P],
}

impl<'a, P: Packed> PackedBlock<'a, P> {
    /// `P` must be as wide as the small heaps' packed values.
    pub fn new(platform: Platform, small: &'a SmallHeaps, packed: &'a [P]) -> Self {
        debug_assert_eq!(small.reversed.width(), size_of::<P>());
        Self {
            platform,
            small,
            reversed: bytemuck::cast_slice(small.reversed.as_slice().bytes()),
            packed,
        }
    }

    pub fn len(&self) -> usize {
        self.packed.len() - tuning::PROBE_REACH_HEAPS
    }

    /// Visits the moves that leave only common heaps and are worth `value` from the heap at
    /// `index`, nearer ones first.
    #[inline]
    pub fn each_witness<B>(
        &self,
        value: u16,
        index: usize,
        mut visit: impl FnMut(SmallMove) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        for &offset in &self.small.takes {
            if self.packed[tuning::PROBE_REACH_HEAPS + index - offset].into() == u64::from(value) {
                visit(SmallMove { offset, echoes: 1, partner: value })?;
            }
        }
        for parts in [
            1..tuning::FIRST_PARTS_PER_DIGIT + 1,
            tuning::FIRST_PARTS_PER_DIGIT + 1..self.reversed.len() + 1,
        ] {
            for digit in &self.small.digits {
                let mut parts = parts.start
                    ..parts.end.min(MOST_OFFSET_HEAPS - digit.taken).min(self.reversed.len() + 1);
                while let Some((part, partner)) = self.least_part(
                    value,
                    tuning::PROBE_REACH_HEAPS + index - digit.taken,
                    &mut parts,
                ) {
                    visit(SmallMove {
                        offset: part + digit.first_taken,
                        echoes: digit.echoes,
                        partner,
                    })?;
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// Takes `parts` up to the least that is worth `value` with its partner, at
    /// `packed[total - part]`. Returns that part and the partner's value.
    #[inline]
    fn least_part(
        &self,
        value: u16,
        total: usize,
        parts: &mut Range<usize>,
    ) -> Option<(usize, u16)> {
        let absent = P::truncated(u64::MAX);
        let end = self.reversed.len() + 1;
        while parts.start < parts.end {
            let small = &self.reversed[end - parts.end..end - parts.start];
            let large = &self.packed[total + 1 - parts.end..total + 1 - parts.start];
            let at = kernel::last_match(self.platform, small, large, P::truncated(value.into()))?;
            let part = parts.end - 1 - at;
            parts.start = part + 1;
            if small[at] != absent && large[at] != absent {
                return Some((part, large[at].into() as u16));
            }
        }
        None
    }

    /// How many times `witness` serves the heaps at these indices.
    pub fn count_served(&self, witness: &SmallMove, indices: &[u32]) -> usize {
        let partner = P::truncated(witness.partner.into());
        let mut served = 0;
        for offset in witness.offsets() {
            let partners = &self.packed[tuning::PROBE_REACH_HEAPS - offset..];
            served += indices.iter().filter(|&&index| partners[index as usize] == partner).count();
        }
        served
    }

    /// Keeps the indices of the heaps that `witness` does not serve.
    pub fn drop_served(&self, witness: &SmallMove, indices: &mut Vec<u32>) {
        let partner = P::truncated(witness.partner.into());
        for offset in witness.offsets() {
            let partners = &self.packed[tuning::PROBE_REACH_HEAPS - offset..];
            // Without a branch, since which heaps are served is unpredictable.
            let mut kept = 0;
            for at in 0..indices.len() {
                let index = indices[at];
                indices[kept] = index;
                kept += usize::from(partners[index as usize] != partner);
            }
            indices.truncate(kept);
        }
    }
}
