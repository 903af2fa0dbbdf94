//! Finding the sums of two sets of numbers: the loops of the subtraction sieve.
//!
//! | One set is | The other is | Kernel | Bound by |
//! |---|---|---|---|
//! | a list, alike modulo 8 | a plane | [`clear_aligned`] | an unaligned load for each vector |
//! | a list | a plane | [`clear_shifted`] | two loads and two shifts for each vector |
//! | a list | a list | [`clear_pairs`] | a store for each pair |
//! | found on the way | short moves | [`take_in_order`] | the latency from one heap to the next |

use fearless_simd::{prelude::*, u8x64};
use fearless_simd_macros::simd;

use crate::generator::vector::{Platform, kernel, load};

/// The heaps of a batch, whose bits are cleared together. They fill the registers of AVX2, and a
/// read of them wastes only a ninth of the cache vectors that it touches.
pub const SIEVE_BATCH_HEAPS: usize = 4096;
const BATCH_BYTES: usize = SIEVE_BATCH_HEAPS / 8;
/// Bytes of a batch that [`ShortMoves`] clears or skips as one.
const VECTOR_BYTES: usize = 64;

pub type SieveBatch = [u64; SIEVE_BATCH_HEAPS / 64];

/// A set of numbers as bits, with zeros around it, so that a batch can be read at any overlap.
pub struct BitPlane(Vec<u8>);

impl BitPlane {
    /// Zero bits before number 0.
    const MARGIN: usize = SIEVE_BATCH_HEAPS + 64;

    /// Has room for the numbers below `end`.
    pub fn new(numbers: &[u32], end: usize) -> Self {
        let mut plane = Self(vec![0; Self::bytes(end)]);
        plane.insert(numbers);
        plane
    }

    /// Makes room for the numbers below a later `end`.
    pub fn lengthen(&mut self, end: usize) {
        self.0.reserve_exact(Self::bytes(end) - self.0.len());
        self.0.resize(Self::bytes(end), 0);
    }

    pub fn bytes(end: usize) -> usize {
        (end + 2 * Self::MARGIN).div_ceil(8)
    }

    pub fn insert(&mut self, numbers: &[u32]) {
        for &number in numbers {
            let bit = number as usize + Self::MARGIN;
            self.0[bit / 8] |= 1 << (bit % 8);
        }
    }

    /// The bit that stands for `number`, which may be just below 0.
    fn bit_of(number: isize) -> usize {
        (number + Self::MARGIN as isize) as usize
    }
}

/// Whether any bit is set.
pub fn is_open(platform: Platform, batch: &SieveBatch) -> bool {
    kernel!(platform, simd => any_bit(simd, batch))
}

#[simd]
fn any_bit<S: Simd>(_: S, batch: &SieveBatch) -> bool {
    batch.iter().fold(0, |bits, word| bits | word) != 0
}

/// Clears bit i of `open` if `first + i` is the sum of a number in `list` and one in `plane`.
/// Each listed number must bring some of the batch over the plane. Returns whether any bit is left.
pub fn clear_shifted(
    platform: Platform,
    open: &mut SieveBatch,
    first: isize,
    list: &[u32],
    plane: &BitPlane,
) -> bool {
    kernel!(platform, simd => or_shifted_bits(simd, open, BitPlane::bit_of(first), list, &plane.0))
}

#[simd]
fn or_shifted_bits<S: Simd>(
    simd: S,
    open: &mut SieveBatch,
    at: usize,
    list: &[u32],
    plane: &[u8],
) -> bool {
    /// As many sums as leave registers for the shifts, on any instruction set.
    const SUMS: usize = 8;
    let width = S::u8s::LEN;
    let mut left = S::u64s::splat(simd, 0);
    for pass in (0..BATCH_BYTES).step_by(SUMS * width) {
        let mut sums = [S::u64s::splat(simd, 0); SUMS];
        for &number in list {
            let bit = at - number as usize;
            let shift = bit as u32 % 8;
            let bytes = &plane[bit / 8 + pass..][..SUMS * width + 1];
            for (vector, sum) in sums.iter_mut().enumerate() {
                // The second load, a byte further on, brings the bits that the shift leaves empty.
                let low: S::u64s = load::<S, S::u8s>(simd, bytes, vector * width).bitcast();
                let high: S::u64s = load::<S, S::u8s>(simd, bytes, vector * width + 1).bitcast();
                *sum |= low >> shift | high << (8 - shift);
            }
        }
        for (words, sum) in open[pass / 8..].chunks_exact_mut(width / 8).zip(sums) {
            let kept = S::u64s::from_slice(simd, words) & !sum;
            kept.store_slice(words);
            left |= kept;
        }
    }
    left.simd_eq(0).any_false()
}

/// Like [`clear_shifted`] and twice as fast, for a list whose numbers are all alike modulo 8.
/// They share one shift, so whole bytes are gathered first and shifted once.
pub fn clear_aligned(
    platform: Platform,
    open: &mut SieveBatch,
    first: isize,
    list: &[u32],
    plane: &BitPlane,
) -> bool {
    debug_assert!(list.iter().all(|number| number % 8 == list[0] % 8));
    kernel!(platform, simd => or_whole_bytes(simd, open, BitPlane::bit_of(first), list, &plane.0))
}

#[simd]
fn or_whole_bytes<S: Simd>(
    simd: S,
    open: &mut SieveBatch,
    at: usize,
    list: &[u32],
    plane: &[u8],
) -> bool {
    /// AVX2 has 16 registers, and can or into them straight from memory.
    const MOST_SUMS: usize = 16;
    let width = S::u8s::LEN;
    let count = MOST_SUMS.min(BATCH_BYTES / width);
    let shift = (at - list[0] as usize) as u32 % 8;
    let mut left = S::u64s::splat(simd, 0);
    for pass in (0..BATCH_BYTES).step_by(count * width) {
        let mut sums = [S::u64s::splat(simd, 0); MOST_SUMS + 1];
        let mut next_byte = 0;
        for &number in list {
            let bytes = &plane[(at - number as usize) / 8 + pass..][..count * width + 1];
            for (vector, sum) in sums[..count].iter_mut().enumerate() {
                *sum |= load::<S, S::u8s>(simd, bytes, vector * width).bitcast::<S::u64s>();
            }
            next_byte |= bytes[count * width];
        }
        sums[count] = S::u64s::splat(simd, next_byte.into());
        for (vector, words) in
            open[pass / 8..][..count * width / 8].chunks_exact_mut(width / 8).enumerate()
        {
            // Each word takes from the next one the bits that the shift leaves empty. A shift by 64
            // is not defined.
            let next_words = sums[vector].slide::<1>(sums[vector + 1]);
            let reached = sums[vector] >> shift | next_words << 1 << (63 - shift);
            let kept = S::u64s::from_slice(simd, words) & !reached;
            kept.store_slice(words);
            left |= kept;
        }
    }
    left.simd_eq(0).any_false()
}

/// Clears bit i of `open` if `first + i` is the sum of a number in each list. Both must ascend.
pub fn clear_pairs(platform: Platform, open: &mut [SieveBatch], first: isize, lists: [&[u32]; 2]) {
    let [shorter, longer] =
        if lists[0].len() <= lists[1].len() { lists } else { [lists[1], lists[0]] };
    let open = open.as_flattened_mut();
    kernel!(platform, simd => clear_each_pair(simd, open, first, shorter, longer));
}

/// No vectors are used, but the instruction sets that have them also have faster shifts.
#[simd]
fn clear_each_pair<S: Simd>(_: S, open: &mut [u64], first: isize, outer: &[u32], inner: &[u32]) {
    /// Pairs added between two tests for the end of the block.
    const PAIRS_PER_TEST: usize = 8;
    let Some(&least) = outer.first().filter(|_| !open.is_empty()) else { return };
    let mut skipped = inner.partition_point(|&other| (other as isize) < first - least as isize);
    for &number in outer {
        let bit_of = |other: u32| other as isize + (number as isize - first);
        while skipped > 0 && bit_of(inner[skipped - 1]) >= 0 {
            skipped -= 1;
        }
        let mut rest = &inner[skipped..];
        while let Some((pairs, later)) = rest.split_first_chunk::<PAIRS_PER_TEST>()
            && (bit_of(pairs[PAIRS_PER_TEST - 1]) as usize) < 64 * open.len()
        {
            for bit in pairs.map(|other| bit_of(other) as usize) {
                open[bit / 64] &= !(1 << (bit % 64));
            }
            rest = later;
        }
        // The block ends somewhere among these. A branch on where would be mispredicted.
        for &other in &rest[..rest.len().min(PAIRS_PER_TEST - 1)] {
            let bit = bit_of(other) as usize;
            let word = (bit / 64).min(open.len() - 1);
            open[word] &= !(u64::from(word == bit / 64) << (bit % 64));
        }
    }
}

/// The moves of one residue that span less than a batch, as bits at each of the eight shifts within
/// a byte.
pub struct ShortMoves {
    residue: usize,
    /// Each starts with a vector of zeros.
    shifted: Vec<[u8; BATCH_BYTES + 2 * VECTOR_BYTES]>,
    longest: usize,
}

impl ShortMoves {
    pub const BYTES: usize = 8 * (BATCH_BYTES + 2 * VECTOR_BYTES);

    /// `None` if there are none. The numbers must ascend.
    pub fn new(residue: usize, numbers: &[u32]) -> Option<Self> {
        let longest = *numbers.last()? as usize;
        debug_assert!(longest < SIEVE_BATCH_HEAPS);
        let shifted_by = |shift: usize| {
            let mut bytes = [0; BATCH_BYTES + 2 * VECTOR_BYTES];
            for bit in numbers.iter().map(|&number| number as usize + shift) {
                bytes[VECTOR_BYTES + bit / 8] |= 1 << (bit % 8);
            }
            bytes
        };
        Some(Self { residue, shifted: (0..8).map(shifted_by).collect(), longest })
    }

    /// Their bits, if they fit in a word.
    fn as_word(&self) -> Option<u64> {
        let bytes = self.shifted[0][VECTOR_BYTES..].first_chunk().filter(|_| self.longest < 64)?;
        Some(u64::from_le_bytes(*bytes))
    }

    /// Clears the bit at `origin` plus each number. It writes whole vectors, always at the same
    /// places, so that the next read is served from the store buffer.
    #[inline(always)]
    fn clear_from<S: Simd>(&self, simd: S, open: &mut SieveBatch, origin: usize) {
        let moves = &self.shifted[origin % 8];
        let vectors = bytemuck::cast_mut::<
            SieveBatch,
            [[u8; VECTOR_BYTES]; BATCH_BYTES / VECTOR_BYTES],
        >(open);
        let vector_of = |bit: usize| bit / (8 * VECTOR_BYTES);
        for index in vector_of(origin)..vectors.len().min(vector_of(origin + self.longest) + 1) {
            let reached: u8x64<S> = load(simd, moves, (index + 1) * VECTOR_BYTES - origin / 8);
            (u8x64::from_slice(simd, &vectors[index]) & !reached).store_slice(&mut vectors[index]);
        }
    }
}

/// The most residue classes: one for each bit of a mask.
pub const MOST_CLASSES: usize = u128::BITS as usize;

/// Takes the heaps of `open` in ascending order, and clears what each reaches by a short move.
///
/// There is a batch for each residue class, of which only the `live` ones count. The bits taken
/// from class c are appended to `taken[c]`, and are the ones left in its batch.
pub fn take_in_order(
    platform: Platform,
    open: &mut [SieveBatch],
    live: &[usize],
    moves: &[ShortMoves],
    taken: &mut [Vec<u32>],
) {
    debug_assert!(open.len() <= MOST_CLASSES);
    if let (&[class], [own, ..]) = (live, moves)
        && own.residue == 0
        && let Some(moves) = own.as_word()
    {
        let (open, taken) = (&mut open[class], &mut taken[class]);
        return kernel!(platform, simd => take_by_word(simd, open, moves, taken));
    }
    kernel!(platform, simd => take_each(simd, open, live, moves, taken));
}

/// For one live class whose own `moves` are the bits of a word. No heap waits for a store.
#[simd]
fn take_by_word<S: Simd>(_: S, open: &mut SieveBatch, moves: u64, taken: &mut Vec<u32>) {
    // Over this word and the next.
    let mut reached = 0u128;
    for (first, word) in (0..).step_by(64).zip(open) {
        let mut left = *word & !(reached as u64);
        while left != 0 {
            let bit = left.trailing_zeros();
            taken.push(first + bit);
            left &= (left - 1) & !(moves << bit);
            reached |= u128::from(moves) << bit;
        }
        *word &= !(reached as u64);
        reached >>= 64;
    }
}

#[simd]
fn take_each<S: Simd>(
    simd: S,
    open: &mut [SieveBatch],
    live: &[usize],
    moves: &[ShortMoves],
    taken: &mut [Vec<u32>],
) {
    let modulus = open.len();
    let live_mask = live.iter().fold(0u128, |mask, class| mask | 1 << class);
    let occupied = |word: usize| live.iter().fold(0, |bits, &class| bits | open[class][word]) != 0;
    let mut words = (0..SIEVE_BATCH_HEAPS / 64)
        .fold(0, |words, word| words | u64::from(occupied(word)) << word);
    while words != 0 {
        let word = words.trailing_zeros() as usize;
        words &= words - 1;
        let mut from = 0;
        while let Some(place) = first_open(open, live, word, from) {
            from = place + 1;
            let source = place % MOST_CLASSES;
            let lane = 64 * word + place / MOST_CLASSES;
            taken[source].push(lane as u32);
            for moves in moves {
                let carry = usize::from(source + moves.residue >= modulus);
                let target = source + moves.residue - carry * modulus;
                if live_mask >> target & 1 == 1 {
                    moves.clear_from(simd, &mut open[target], lane + carry);
                }
            }
        }
    }
}

/// The least open place of a word, from place `from` on. A place is `bit * MOST_CLASSES + class`.
#[inline(always)]
fn first_open(open: &[SieveBatch], live: &[usize], word: usize, from: usize) -> Option<usize> {
    let mut least = usize::MAX;
    for &class in live {
        let passed_bits = (from + (MOST_CLASSES - 1 - class)) / MOST_CLASSES;
        let bits = open[class][word] & u64::MAX.unbounded_shl(passed_bits as u32);
        least = least.min(bits.trailing_zeros() as usize * MOST_CLASSES + class);
    }
    (least < 64 * MOST_CLASSES).then_some(least)
}
