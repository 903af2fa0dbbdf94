//! Masks, which split values into rare and common, and the choice of the best one.

use super::kernel::BatchMask;
use crate::base::values::{Slice, Value};
use crate::game::Code;
use crate::generator::vector::Platform;

/// A value is common if it has an odd number of the mask's bits. With a parity rule, the heap
/// and the splitting digits' parity are added to that number.
///
/// Either way, a split is worth a common value exactly when one of its two parts is rare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mask {
    /// Not zero.
    pub bits: u64,
    /// The parity of the tokens that every splitting move takes, if the rule is in use.
    pub parity: Option<bool>,
}

impl Mask {
    /// The parity that the parity rule would use for `code`, if its splitting digits share one.
    pub fn parity_of(code: &Code) -> Option<bool> {
        let digits = 0..=code.prefix_len() + 2 * code.block().len() as u64;
        let mut parities =
            digits.filter(|&taken| code.digit(taken).leaves(2)).map(|taken| taken % 2 == 1);
        parities.next().filter(|&first| parities.all(|parity| parity == first))
    }

    /// The mask with the fewest rare heaps, and their number. Ties go to no parity, then to the
    /// least bits. `counts[v]` counts the even and the odd heaps of value `v`.
    pub fn best(counts: &[[u64; 2]], parity: Option<bool>) -> (Self, u64) {
        let total: u64 = counts.iter().flatten().sum();
        let mut best = (Self { bits: 1, parity: None }, u64::MAX);
        for parity in [None].into_iter().chain(parity.map(Some)) {
            let sign =
                |heap: u64| if (Self { bits: 1, parity }).is_common(heap, 0) { -1 } else { 1 };
            let mut balance: Vec<_> = counts
                .iter()
                .map(|&[even, odd]| sign(0) * even as i128 + sign(1) * odd as i128)
                .collect();
            balance.resize(counts.len().next_power_of_two().max(2), 0);
            walsh_hadamard(&mut balance);
            for (bits, rare_less_common) in (0..).zip(balance).skip(1) {
                let rare = ((i128::from(total) + rare_less_common) / 2) as u64;
                if rare < best.1 {
                    best = (Self { bits, parity }, rare);
                }
            }
        }
        best
    }

    /// 1 if the parity rule swaps the classes at `heap`.
    #[inline(always)]
    fn swap(self, heap: u64) -> u16 {
        self.parity.map_or(0, |odd| (heap as u16 ^ u16::from(odd)) & 1)
    }

    #[inline(always)]
    pub fn is_common(self, heap: u64, value: u64) -> bool {
        ((value & self.bits).count_ones() as u16 ^ self.swap(heap)) & 1 == 1
    }

    /// The mask's lowest bit, which the class and the other bits determine.
    #[inline(always)]
    pub fn dropped_bit(self) -> u64 {
        self.bits & self.bits.wrapping_neg()
    }

    /// A value without the dropped bit. Packing keeps xor, and the order within a class.
    ///
    /// If that bit is d, each *run* of 2d values packs into d numbers, with a rare and a common
    /// value for each:
    ///
    /// ```text
    /// mask 0b110, so d = 2     value   0 1 2 3   4 5 6 7
    ///                          packed  0 1 0 1   2 3 2 3
    ///                          common  . . x x   x x . .
    /// ```
    #[inline(always)]
    pub fn pack(self, value: u64) -> u64 {
        let below = self.dropped_bit() - 1;
        value & below | (value >> 1) & !below
    }

    /// The value of the given class at `heap` that packs to `packed`.
    pub fn unpack(self, heap: u64, packed: u64, common: bool) -> u64 {
        let below = self.dropped_bit() - 1;
        let spread = packed & below | (packed & !below) << 1;
        if self.is_common(heap, spread) == common { spread } else { spread | self.dropped_bit() }
    }

    /// Values below this pack into a byte other than 255, which stands for an absent one.
    pub fn byte_limit(self) -> u64 {
        // 511 packs to 255, and so does the smaller value that differs from it in the dropped bit.
        let least_packed_to_255 = 511 - self.dropped_bit().min(511);
        // Candidates keep out of that value's run, which must not be half of all that a byte holds.
        if self.dropped_bit() <= 64 { least_packed_to_255 } else { 0 }
    }

    /// This mask at the 64 heaps from `start` on, for values below 2^16.
    fn for_batch(self, start: u64) -> BatchMask {
        BatchMask {
            bits: self.bits as u16,
            swaps: std::array::from_fn(|lane| self.swap(start + lane as u64)),
        }
    }

    /// Whether any of these values, of the heaps from `start` on, is rare.
    pub fn any_rare(self, platform: Platform, start: u64, values: Slice) -> bool {
        match values {
            Slice::U8(values) => self.for_batch(start).any_rare(platform, values),
            Slice::U16(values) => self.for_batch(start).any_rare(platform, values),
            wider => (start..).zip(wider.iter()).any(|(heap, value)| !self.is_common(heap, value)),
        }
    }

    /// Appends the packed values of the heaps from `start` on. Heap 0 and the rare heaps are
    /// *absent*, which is the largest number of the type.
    pub fn pack_all<P: Value>(
        self,
        platform: Platform,
        start: u64,
        values: Slice,
        packed: &mut Vec<P>,
    ) {
        let absent = P::truncated(u64::MAX);
        let first = packed.len();
        packed.resize(first + values.len(), absent);
        match values {
            Slice::U8(values) => {
                self.for_batch(start).pack_all(platform, values, &mut packed[first..])
            }
            Slice::U16(values) => {
                self.for_batch(start).pack_all(platform, values, &mut packed[first..])
            }
            _ => unreachable!("values are packed only while they fit two bytes"),
        }
        if start == 0 && !values.is_empty() {
            packed[first] = absent;
        }
    }

    /// See [`BatchMask::unpack_all`].
    pub fn unpack_all<P: Value, T: Value>(
        self,
        platform: Platform,
        start: u64,
        packed: &[P],
        values: &mut [T],
        ranks: &mut [P],
    ) {
        self.for_batch(start).unpack_all(platform, packed, values, ranks);
    }
}

/// Replaces entry `m` by the sum of all entries `v`, negated where `v & m` has an odd number of
/// bits.
pub fn walsh_hadamard(entries: &mut [i128]) {
    for level in 0..entries.len().ilog2() {
        for block in entries.chunks_exact_mut(2 << level) {
            let (low, high) = block.split_at_mut(1 << level);
            low.iter_mut().zip(high).for_each(|(a, b)| (*a, *b) = (*a + *b, *a - *b));
        }
    }
}
