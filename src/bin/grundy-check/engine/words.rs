//! Candidates among the 64 least common values, with a heap's options as the bits of one word.
//!
//! This serves once the heaps are more than twice the last rare one. Then every rare heap is the
//! smaller part of a split, for each take that may split, and the larger part is common. So each
//! such split leads to a common value.

use super::mask::{Rare, Space, VALUES};
use crate::game::Code;

/// Splits whose larger part lies at least so far back are looked up for so many heaps together.
const GROUP: usize = 8;

pub struct Words {
    /// The bit of each value's rank among the common ones, or 0 if that is 64 or more.
    bits: Box<[u64; VALUES]>,
    /// Those that leave one heap, of a value that is common for the heap taken from.
    single_takes: Vec<usize>,
    /// The splits under the least take that has any: how far back the larger part lies, and the
    /// value of the rare part.
    near: Vec<(usize, u16)>,
    /// The same, but with the larger part's place among the latest `reach` values.
    far: Vec<(u32, u32)>,
    reach: usize,
    /// What those give the latest heaps, by the heap's lowest byte. The far ones are ahead.
    given: [u64; 256],
    next_group: u64,
    /// How much more than the least each other take that may split is. It gives a heap what the
    /// least gave so many heaps before, whose common values are the same.
    lags: Vec<u8>,
}

impl Words {
    /// For `heap` and later ones, if it serves there. `before` ends just before that heap.
    pub fn new(code: &Code, space: &Space, heap: u64, before: &[u16]) -> Option<Self> {
        let is_late_enough = heap > 2 * (space.last_rare() + code.length());
        if !is_late_enough || !code.block.is_empty() || code.length() > 200 {
            return None;
        }
        let least = code.takes_leaving(2).next()?;
        let mut bits: Box<[u64; VALUES]> = vec![0; VALUES].try_into().expect("it is that long");
        // Even and odd heaps have the same common values, or else share none.
        for common in &space.common {
            (0..64).for_each(|rank| bits[usize::from(common[rank])] = 1 << rank);
        }
        let keeps_common = |take: &u64| space.mask.is_rare(*take, 0) == space.mask.is_rare(0, 0);
        let splits =
            space.rare.iter().map(|&(part, value): &Rare| ((least + part) as usize, value));
        let (near, far): (Vec<_>, Vec<_>) = splits.partition(|split| split.0 < GROUP);
        let reach = far.last().map_or(0, |split| split.0);
        let mut words = Self {
            bits,
            single_takes: code
                .takes_leaving(1)
                .filter(keeps_common)
                .map(|take| take as usize)
                .collect(),
            near,
            far: far.iter().map(|&(back, value)| ((reach - back) as u32, value.into())).collect(),
            reach,
            given: [0; 256],
            next_group: 0,
            lags: code.takes_leaving(2).skip(1).map(|take| (take - least) as u8).collect(),
        };
        for lag in (1..=code.length() - least).rev() {
            words.split(heap - lag, &before[..before.len() - lag as usize]);
        }
        Some(words)
    }

    /// The rank of the heap's candidate among its common values, or 64 if that is at least 64. It
    /// must be asked of every heap in turn.
    #[inline(always)]
    pub fn rank(&mut self, heap: u64, before: &[u16]) -> usize {
        let mut options = self.split(heap, before);
        for &lag in &self.lags {
            options |= self.given[usize::from((heap as u8).wrapping_sub(lag))];
        }
        for &take in &self.single_takes {
            options |= self.bits[usize::from(before[before.len() - take])];
        }
        options.trailing_ones() as usize
    }

    #[inline(always)]
    fn split(&mut self, heap: u64, before: &[u16]) -> u64 {
        if heap >= self.next_group {
            self.start_group(heap, before);
        }
        let (bits, given) = (&self.bits, &mut self.given[heap as usize % 256]);
        let option =
            |&(back, value): &(usize, u16)| bits[usize::from(before[before.len() - back] ^ value)];
        *given = self.near.iter().fold(*given, |all, split| all | option(split));
        *given
    }

    #[inline(never)]
    fn start_group(&mut self, heap: u64, before: &[u16]) {
        let mut group = [0; GROUP];
        let window = &before[before.len() - self.reach..];
        for &(place, value) in &self.far {
            let larger = &window[place as usize..place as usize + GROUP];
            for (given, &larger) in group.iter_mut().zip(larger) {
                *given |= self.bits[usize::from(larger) ^ (value as usize % VALUES)];
            }
        }
        (0..GROUP).for_each(|later| self.given[(heap as usize + later) % 256] = group[later]);
        self.next_group = heap + GROUP as u64;
    }
}
