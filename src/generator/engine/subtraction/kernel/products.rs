//! What many moves give a batch of heaps, as a product of Boolean matrices.
//!
//! A value is a *row*, its higher bits, and a *column*, its lowest four. With one bit for each
//! heap,
//!
//! ```text
//! for each move:
//!     unpack the bit slices of the heaps that it leaves into a plane for each row and column
//!     for each value: options[value] |= rows[value / 16] & columns[value % 16]
//! ```
//!
//! So a move costs one instruction for each value and each vector of heaps, where AVX-512 has an
//! and-or. As in any matrix product, a few moves are unpacked first, and then a tile of the result
//! stays in registers while they are all applied. Bound by vector operations, and on Intel also by
//! the stores of the unpacking.

use std::ops::Range;

use fearless_simd::{mask8x64, prelude::*, u8x64};
use fearless_simd_macros::simd;

use crate::generator::engine::taps::PAGE_BATCH_HEAPS;
use crate::generator::vector::{Platform, kernel, load};

/// The heaps of a [`BatchBits`].
pub const PRODUCT_BATCH_HEAPS: usize = 512;
const BATCH_WORDS: usize = PRODUCT_BATCH_HEAPS / 64;
/// The values of a row.
pub const ROW_VALUES: usize = 16;
/// The fewest and the most bit slices.
pub const SLICES: Range<usize> = 8..12;
/// Moves that are unpacked together. Their planes and a batch of every value should fit L1.
const MOVES_PER_PASS: usize = 8;
/// Rows that are unpacked together, for the same reason.
const ROWS_PER_PASS: usize = 32;

/// One bit for each heap of a batch.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub struct BatchBits(pub [u64; BATCH_WORDS]);

/// For each bit of some values, the plane of that bit.
#[derive(Clone, Copy)]
pub struct Sliced<'a> {
    /// The planes, one after the other. Each has a word to spare after the last heap that is read.
    pub words: &'a [u64],
    /// How many planes there are, within [`SLICES`].
    pub slices: usize,
}

/// Adds what `moves` give to the batches of heaps from place `first` of the slices on.
/// For each batch of heaps, `options` has a [`BatchBits`] for each value of the lowest `rows`.
pub fn add_options(
    platform: Platform,
    source: Sliced,
    first: usize,
    moves: &[u32],
    rows: usize,
    options: &mut [impl AsMut<[BatchBits]>],
) {
    let rows_per_pass = rows.div_ceil(rows.div_ceil(ROWS_PER_PASS));
    for first_row in (0..rows).step_by(rows_per_pass) {
        let pass = ProductPass {
            words: source.words,
            first,
            moves,
            rows: first_row..rows.min(first_row + rows_per_pass),
        };
        let batches = options.iter_mut().map(AsMut::as_mut);
        let mut batches: Vec<_> =
            batches.map(|batch| &mut batch.as_chunks_mut().0[pass.rows.clone()]).collect();
        match source.slices {
            8 => kernel!(platform, simd => multiply::<_, 8>(simd, &pass, &mut batches)),
            9 => kernel!(platform, simd => multiply::<_, 9>(simd, &pass, &mut batches)),
            10 => kernel!(platform, simd => multiply::<_, 10>(simd, &pass, &mut batches)),
            11 => kernel!(platform, simd => multiply::<_, 11>(simd, &pass, &mut batches)),
            slices => unreachable!("{slices} slices are not within {SLICES:?}"),
        }
    }
}

struct ProductPass<'a> {
    words: &'a [u64],
    first: usize,
    moves: &'a [u32],
    rows: Range<usize>,
}

/// What one move leaves of a vector of heaps.
#[derive(Clone, Copy)]
struct Unpacked<S: Simd> {
    columns: [S::u64s; ROW_VALUES],
    /// From the start of the four in which the first row of the pass lies.
    rows: [S::u64s; ROWS_PER_PASS + 4],
}

type ValueRow = [BatchBits; ROW_VALUES];

#[simd]
fn multiply<S: Simd, const BITS: usize>(
    simd: S,
    pass: &ProductPass,
    batches: &mut [&mut [ValueRow]],
) {
    let bytes: &[u8] = bytemuck::cast_slice(pass.words);
    let stride = bytes.len() / BITS;
    let slices: [&[u8]; BITS] = std::array::from_fn(|bit| &bytes[bit * stride..][..stride]);
    let none = S::u64s::splat(simd, 0);
    let mut unpacked =
        [Unpacked::<S> { columns: [none; ROW_VALUES], rows: [none; ROWS_PER_PASS + 4] };
            MOVES_PER_PASS];
    for moves in pass.moves.chunks(MOVES_PER_PASS) {
        for (batch, rows) in batches.iter_mut().enumerate() {
            for word in (0..BATCH_WORDS).step_by(S::u64s::LEN) {
                let heap = pass.first + batch * PRODUCT_BATCH_HEAPS + 64 * word;
                for (&taken, unpacked) in moves.iter().zip(&mut unpacked) {
                    unpack(simd, slices, heap - taken as usize, &pass.rows, unpacked);
                }
                add_rows(simd, &unpacked[..moves.len()], pass.rows.start % 4, rows, word);
            }
        }
    }
}

#[inline(always)]
fn unpack<S: Simd, const BITS: usize>(
    simd: S,
    slices: [&[u8]; BITS],
    heap: usize,
    rows: &Range<usize>,
    unpacked: &mut Unpacked<S>,
) {
    let shift = heap as u32 % 8;
    let mut bits = [S::u64s::splat(simd, 0); BITS];
    for (bit, slice) in bits.iter_mut().zip(slices) {
        let bytes = &slice[heap / 8..][..S::u8s::LEN + 1];
        // The second load, a byte further on, brings the bits that the shift leaves empty.
        let low: S::u64s = load::<S, S::u8s>(simd, bytes, 0).bitcast();
        let high: S::u64s = load::<S, S::u8s>(simd, bytes, 1).bitcast();
        *bit = low >> shift | high << (8 - shift);
    }
    let [lowest, next] = [four_cases::<S>(bits[0], bits[1]), four_cases::<S>(bits[2], bits[3])];
    for (column, plane) in unpacked.columns.iter_mut().enumerate() {
        *plane = lowest[column % 4] & next[column / 4];
    }
    let in_four = four_cases::<S>(bits[4], bits[5]);
    for (four, planes) in
        (rows.start / 4..rows.end.div_ceil(4)).zip(unpacked.rows.as_chunks_mut::<4>().0)
    {
        let mut in_this_four = !S::u64s::splat(simd, 0);
        for (index, &bit) in bits[6..].iter().enumerate() {
            in_this_four &= bit ^ FLIPS[four % FLIPS.len()][index];
        }
        *planes = in_four.map(|row| row & in_this_four);
    }
}

/// For each four of rows and each slice from bit 6 on: all ones if their values lack that bit.
static FLIPS: [[u64; 8]; 32] = {
    let mut flips = [[0; 8]; 32];
    let mut entry = 0;
    while entry < 8 * 32 {
        let (four, slice) = (entry / 8, entry % 8);
        flips[four][slice] = if four >> slice & 1 == 1 { 0 } else { u64::MAX };
        entry += 1;
    }
    flips
};

/// The heaps in which two bits make 0, 1, 2 and 3.
#[inline(always)]
fn four_cases<S: Simd>(low: S::u64s, high: S::u64s) -> [S::u64s; 4] {
    [!low & !high, low & !high, !low & high, low & high]
}

/// Goes through the rows in threes. `first_row` is the place of the first of them in
/// [`Unpacked::rows`].
#[inline(always)]
fn add_rows<S: Simd>(
    simd: S,
    moves: &[Unpacked<S>],
    first_row: usize,
    rows: &mut [ValueRow],
    word: usize,
) {
    let (threes, rest) = rows.as_chunks_mut::<3>();
    let last_rows = first_row + 3 * threes.len();
    for (row, three) in (first_row..).step_by(3).zip(threes) {
        add_tiles(simd, moves, row, three, word);
    }
    if let Some(two) = rest.first_chunk_mut::<2>() {
        add_tiles(simd, moves, last_rows, two, word);
    } else if let Some(one) = rest.first_chunk_mut::<1>() {
        add_tiles(simd, moves, last_rows, one, word);
    }
}

#[inline(always)]
fn add_tiles<S: Simd, const ROWS: usize>(
    simd: S,
    moves: &[Unpacked<S>],
    first_row: usize,
    rows: &mut [ValueRow; ROWS],
    word: usize,
) {
    // AVX-512 has 32 registers, and the others are taken to have 16.
    const MOST_WIDTH: usize = 8;
    let width = if S::u64s::LEN == BATCH_WORDS { MOST_WIDTH } else { MOST_WIDTH / 2 };
    let words = word..word + S::u64s::LEN;
    for first_column in (0..ROW_VALUES).step_by(width) {
        let mut sums = [[S::u64s::splat(simd, 0); MOST_WIDTH]; ROWS];
        for row in 0..ROWS {
            for column in 0..width {
                sums[row][column] =
                    S::u64s::from_slice(simd, &rows[row][first_column + column].0[words.clone()]);
            }
        }
        for unpacked in moves {
            let in_row = &unpacked.rows[first_row..first_row + ROWS];
            for (column, &in_column) in
                unpacked.columns[first_column..first_column + width].iter().enumerate()
            {
                for row in 0..ROWS {
                    sums[row][column] |= in_row[row] & in_column;
                }
            }
        }
        for row in 0..ROWS {
            for column in 0..width {
                sums[row][column]
                    .store_slice(&mut rows[row][first_column + column].0[words.clone()]);
            }
        }
    }
}

/// Turns a quarter of a batch's options into planes of bytes: bit `k` of a heap's byte in plane
/// `j` is value `8 * j + k`.
pub fn options_as_bytes(
    platform: Platform,
    options: &[BatchBits],
    quarter: usize,
    planes: &mut [[u8; PAGE_BATCH_HEAPS]],
) {
    kernel!(platform, simd => spread_bits(simd, options, quarter * PAGE_BATCH_HEAPS / 64, planes));
}

#[simd]
fn spread_bits<S: Simd>(
    simd: S,
    options: &[BatchBits],
    first_word: usize,
    planes: &mut [[u8; PAGE_BATCH_HEAPS]],
) {
    for (eight, plane) in options.as_chunks::<8>().0.iter().zip(planes) {
        for (word, bytes) in (first_word..).zip(plane.as_chunks_mut::<64>().0) {
            let mut sum = u8x64::splat(simd, 0);
            for (place, batch) in eight.iter().enumerate() {
                sum = mask8x64::from_bitmask(simd, batch.0[word]).select(sum + (1u8 << place), sum);
            }
            sum.store_slice(bytes);
        }
    }
}
