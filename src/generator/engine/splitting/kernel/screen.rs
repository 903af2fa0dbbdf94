//! Passes over the splits that are worth none of a few target values, a vector at a time.
//!
//! ```text
//! for each split:  if its value is a target, strike it out
//! ```
//!
//! **Columns and rows.** A value's lowest bits are its *column*, and the next 8 its *row*. A
//! [`Layer`] holds the row of one target for each column. So one shuffle and one comparison test a
//! vector of splits against a target in each column: 64 with AVX-512, and otherwise 16. Targets
//! that share a column take further layers.
//!
//! **False hits are harmless.** A hit strikes out what the split is really worth, which is always
//! right. So the test ignores a value's top bits, and costs the same however large values grow.
//!
//! **Tiles.** Neighbouring totals pair the same smaller parts with nearly the same larger parts. A
//! [`Tile`] holds both as planes of bytes, the larger parts in reverse, and serves all those totals
//! from the first-level cache. With one or two layers the loop is bound by its four loads, and
//! beyond that by three operations a layer.
//!
//! **Hits wait.** When they come is unpredictable, so they are noted as [`Hits`], and struck out
//! for several totals at once.

use std::ops::{BitAnd, BitXor};

use fearless_simd::{mask8x64, prelude::*, u8x16, u8x64};
use fearless_simd_macros::simd;

use super::hits::{Hits, MEMBER_WORDS, TOTALS_PER_PASS};
use super::strike::{Marks, NarrowValue};
use crate::generator::vector::{Platform, kernel, load};

/// A *span* is this many consecutive splits, which a tile takes together.
pub const SPAN_SPLITS: usize = 256;
pub const MOST_COLUMNS: usize = 64;

/// Spans in a tile. They take two thirds of a 32 KiB cache.
const TILE_SPANS: usize = 16;
const TILE_SPLITS: usize = TILE_SPANS * SPAN_SPLITS;
/// Splits whose hits are one word of bits.
const WORD_SPLITS: usize = 64;
const SPAN_WORDS: usize = SPAN_SPLITS / WORD_SPLITS;
const _: () = assert!(TILE_SPLITS == WORD_SPLITS * MEMBER_WORDS);

/// How values fall into columns, of which there are as many as one shuffle chooses from.
#[derive(Clone, Copy)]
pub struct ScreenColumns {
    /// The bits of a byte that are the column.
    bits: u8,
}

impl ScreenColumns {
    pub fn on(platform: Platform) -> Self {
        Self::in_vectors_of(platform.vector_bytes())
    }

    #[inline(always)]
    pub(super) fn of<S: Simd>() -> Self {
        Self::in_vectors_of(S::u8s::LEN)
    }

    /// Only AVX-512 shuffles bytes between blocks of 16.
    #[inline(always)]
    fn in_vectors_of(bytes: usize) -> Self {
        Self { bits: if bytes == MOST_COLUMNS { 63 } else { 15 } }
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        usize::from(self.bits) + 1
    }

    #[inline]
    pub fn column_of(self, value: u16) -> usize {
        usize::from(value as u8 & self.bits) % MOST_COLUMNS
    }

    #[inline]
    pub fn row_of(self, value: u16) -> u8 {
        self.swap(value as u8, (value >> 8) as u8).0
    }

    /// Turns a value's low and high byte into its row, and its column under its top bits. It also
    /// turns them back.
    #[inline(always)]
    fn swap<B: Copy + BitXor<Output = B> + BitAnd<u8, Output = B>>(self, a: B, b: B) -> (B, B) {
        let difference = (a ^ b) & self.bits;
        (a ^ difference, b ^ difference)
    }
}

/// For each column, the row of one target.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Layer(pub(super) [u8; MOST_COLUMNS]);

impl Layer {
    /// No value below 4080 has this row.
    pub const EMPTY: Self = Self([u8::MAX; MOST_COLUMNS]);

    /// The lanes that have a target. `columns` must have no other bits.
    #[inline(always)]
    fn hits<S: Simd>(&self, simd: S, rows: u8x64<S>, columns: u8x64<S>) -> mask8x64<S> {
        let wanted_rows = if ScreenColumns::of::<S>().count() == MOST_COLUMNS {
            u8x64::from_slice(simd, &self.0).swizzle_dyn(columns)
        } else {
            u8x64::block_splat(load::<S, u8x16<S>>(simd, &self.0, 0))
                .swizzle_dyn_within_blocks(columns)
        };
        wanted_rows.simd_eq(rows)
    }
}

/// Strikes out every target that a pair is worth, straight from the values, and returns whether it
/// struck anything. This is for a total that has no neighbours to share a tile with. The pairs are
/// whole spans.
pub fn screen_pairs<T: NarrowValue>(
    platform: Platform,
    small: &[T],
    large: &[T],
    layers: &[Layer],
    marks: &mut Marks,
) -> bool {
    kernel!(platform, simd => screen_alone(simd, small, large, layers, marks))
}

#[simd]
fn screen_alone<S: Simd, T: NarrowValue>(
    simd: S,
    small: &[T],
    large: &[T],
    layers: &[Layer],
    marks: &mut Marks,
) -> bool {
    debug_assert!(small.len() == large.len() && small.len().is_multiple_of(SPAN_SPLITS));
    let lanes = S::u8s::LEN;
    let mut struck = false;
    for (small, large) in small
        .as_chunks::<WORD_SPLITS>()
        .0
        .iter()
        .zip(large.as_chunks::<WORD_SPLITS>().0.iter().rev())
    {
        let mut rows = [0; WORD_SPLITS];
        let mut columns = [0; WORD_SPLITS];
        for at in (0..WORD_SPLITS / lanes).map(|vector| vector * lanes) {
            let (low, high) = T::xors(simd, &small[at..], &large[WORD_SPLITS - lanes - at..]);
            let (row, column) = ScreenColumns::of::<S>().swap(low, high);
            row.store_slice(&mut rows[at..at + lanes]);
            (column & ScreenColumns::of::<S>().bits).store_slice(&mut columns[at..at + lanes]);
        }
        let [mut hits] = find_hits(simd, [(load(simd, &rows, 0), load(simd, &columns, 0))], layers);
        while hits != 0 {
            let at = hits.trailing_zeros() as usize;
            marks[(small[at] ^ large[WORD_SPLITS - 1 - at]).into() as u16 as usize] = 0;
            struck = true;
            hits &= hits - 1;
        }
    }
    struck
}

/// For each word of rows and columns, a bit for each split that is a target.
#[inline(always)]
fn find_hits<'a, S: Simd, const N: usize>(
    simd: S,
    words: [(u8x64<S>, u8x64<S>); N],
    layers: impl IntoIterator<Item = &'a Layer>,
) -> [u64; N] {
    let mut hits = [mask8x64::splat(simd, false); N];
    for layer in layers {
        for (hits, &(rows, columns)) in hits.iter_mut().zip(&words) {
            *hits |= layer.hits(simd, rows, columns);
        }
    }
    let mut bits = [0; N];
    for (bits, hits) in bits.iter_mut().zip(hits) {
        *bits = hits.to_bitmask();
    }
    bits
}

/// Some spans of splits, for neighbouring totals.
#[derive(Default)]
pub struct Tile {
    spans: usize,
    /// Whether any value may have more than a column and a row.
    has_top_bits: bool,
    small: Vec<SmallParts>,
    /// The larger parts that a span has in any of the totals.
    large_len: usize,
    /// For each span, the rows and then the columns of its larger parts, in reverse.
    large: Vec<u8>,
    hits: Hits,
}

/// A total to screen a tile for.
#[derive(Clone, Copy)]
pub struct Screened<'a> {
    /// How far it lies behind the largest.
    pub lag: usize,
    pub layers: &'a [Layer],
    /// Where its marks start.
    pub first_mark: usize,
}

#[derive(Clone)]
#[repr(align(64))]
struct SmallParts {
    rows: [u8; SPAN_SPLITS],
    columns: [u8; SPAN_SPLITS],
}

impl Tile {
    /// The memory that a tile takes if no lag is more than `most_lag`.
    pub fn bytes(most_lag: usize) -> usize {
        4 * TILE_SPLITS + size_of::<Hits>() + 2 * TILE_SPANS * most_lag
    }

    /// Takes as many spans as fit, and returns whether there were any. A span is its smaller
    /// parts and the larger parts that they have in any total, so the largest total pairs
    /// `small[i]` with `large[len - 1 - i]`. All values are below `ceiling`.
    pub fn fill<'a, T: NarrowValue>(
        &mut self,
        platform: Platform,
        spans: &mut impl Iterator<Item = (&'a [T], &'a [T])>,
        ceiling: usize,
    ) -> bool {
        self.spans = 0;
        self.has_top_bits = ceiling > ScreenColumns::on(platform).count() << u8::BITS;
        for (small, large) in spans.take(TILE_SPANS) {
            debug_assert!(self.spans == 0 || large.len() == self.large_len);
            self.large_len = large.len();
            self.make_room();
            kernel!(platform, simd => add_span(simd, self, small, large));
            self.spans += 1;
        }
        self.spans > 0
    }

    fn make_room(&mut self) {
        let spans = self.spans + 1;
        self.small
            .resize(TILE_SPANS, SmallParts { rows: [0; SPAN_SPLITS], columns: [0; SPAN_SPLITS] });
        if self.large.len() < 2 * self.large_len * spans {
            self.large.resize(2 * self.large_len * spans, 0);
        }
    }

    /// Strikes out every target that a split of these totals is worth, and returns whether it
    /// struck anything.
    pub fn screen(&mut self, platform: Platform, totals: &[Screened], marks: &mut [u8]) -> bool {
        let mut struck = false;
        for pass in totals.chunks(TOTALS_PER_PASS) {
            for (member, total) in pass.iter().enumerate() {
                self.note_hits(platform, total, member);
            }
            struck |= kernel!(platform, simd => strike_hits(simd, self, pass, marks));
        }
        struck
    }

    fn note_hits(&mut self, platform: Platform, total: &Screened, member: usize) {
        let Screened { lag, layers, .. } = *total;
        macro_rules! screen {
            ($top_bits:literal, $layers:expr) => {
                kernel!(platform, simd => {
                    screen::<_, _, $top_bits>(simd, self, lag, $layers, member)
                })
            };
        }
        match layers {
            _ if self.has_top_bits => screen!(true, layers),
            [a] => screen!(false, [a]),
            [a, b] => screen!(false, [a, b]),
            [a, b, c] => screen!(false, [a, b, c]),
            [a, b, c, d] => screen!(false, [a, b, c, d]),
            _ => screen!(false, layers),
        }
    }
}

#[simd]
fn add_span<S: Simd, T: NarrowValue>(simd: S, tile: &mut Tile, small: &[T], large: &[T]) {
    let lanes = S::u8s::LEN;
    let len = large.len();
    assert!(small.len() == SPAN_SPLITS && len >= SPAN_SPLITS);
    let parts = &mut tile.small[tile.spans];
    for at in (0..SPAN_SPLITS / lanes).map(|vector| vector * lanes) {
        let (low, high) = T::bytes(simd, &small[at..at + lanes]);
        let (rows, columns) = ScreenColumns::of::<S>().swap(low, high);
        rows.store_slice(&mut parts.rows[at..at + lanes]);
        columns.store_slice(&mut parts.columns[at..at + lanes]);
    }
    let (large_rows, large_columns) =
        tile.large[2 * len * tile.spans..][..2 * len].split_at_mut(len);
    for vector in 0..len.div_ceil(lanes) {
        // The last vector overlaps the one before it.
        let at = (vector * lanes).min(len - lanes);
        let (low, high) = T::bytes(simd, &large[len - at - lanes..len - at]);
        let (rows, columns) = ScreenColumns::of::<S>().swap(low.reverse(), high.reverse());
        rows.store_slice(&mut large_rows[at..at + lanes]);
        columns.store_slice(&mut large_columns[at..at + lanes]);
    }
}

/// Notes the hits of one `member` of a pass. Given an array of layers, the compiler unrolls the
/// loop over them and keeps them in registers.
#[simd]
fn screen<'a, S: Simd, L: IntoIterator<Item = &'a Layer> + Copy, const TOP_BITS: bool>(
    simd: S,
    tile: &mut Tile,
    lag: usize,
    layers: L,
    member: usize,
) {
    let len = tile.large_len;
    assert!(len >= SPAN_SPLITS && lag <= len - SPAN_SPLITS);
    let (hits, unused) =
        tile.hits.of_member(member).as_chunks_mut::<SPAN_WORDS>().0.split_at_mut(tile.spans);
    unused.fill([0; SPAN_WORDS]);
    for ((small, large), hits) in tile.small.iter().zip(tile.large.chunks_exact(2 * len)).zip(hits)
    {
        let large = (&large[lag..][..SPAN_SPLITS], &large[len + lag..][..SPAN_SPLITS]);
        // Two words at once share the loading of the layers.
        for (first, hits) in [0, 2].into_iter().zip(hits.as_chunks_mut().0) {
            let words = [
                word::<S, TOP_BITS>(simd, small, large, first),
                word::<S, TOP_BITS>(simd, small, large, first + 1),
            ];
            *hits = find_hits(simd, words, layers);
        }
    }
}

/// Strikes out the splits that were hit in a pass, and returns whether there were any.
#[simd]
fn strike_hits<S: Simd>(simd: S, tile: &mut Tile, pass: &[Screened], marks: &mut [u8]) -> bool {
    let len = tile.large_len;
    let small = tile.small.first_chunk::<TILE_SPANS>().expect("room for every span");
    let large_columns = &tile.large[len..];
    let large_rows = &tile.large[..large_columns.len()];
    let starts: [_; TOTALS_PER_PASS] = std::array::from_fn(|member| {
        pass.get(member).map_or((0, 0), |total| (total.lag, total.first_mark))
    });
    tile.hits.take_each(
        simd,
        pass.len(),
        #[inline(always)]
        |member, split| {
            let (span, at) = (split / SPAN_SPLITS, split % SPAN_SPLITS);
            let (lag, first_mark) = starts[member];
            let large_at = 2 * len * span + lag + at;
            let row = small[span].rows[at] ^ large_rows[large_at];
            let column = small[span].columns[at] ^ large_columns[large_at];
            let value = u16::from_le_bytes(ScreenColumns::of::<S>().swap(row, column).into());
            marks[first_mark + usize::from(value)] = 0;
        },
    )
}

/// The rows and columns of one word of a span's splits.
#[inline(always)]
fn word<S: Simd, const TOP_BITS: bool>(
    simd: S,
    small: &SmallParts,
    large: (&[u8], &[u8]),
    word: usize,
) -> (u8x64<S>, u8x64<S>) {
    let at = word * WORD_SPLITS;
    let rows = load::<S, u8x64<S>>(simd, &small.rows, at) ^ load::<S, u8x64<S>>(simd, large.0, at);
    let columns =
        load::<S, u8x64<S>>(simd, &small.columns, at) ^ load::<S, u8x64<S>>(simd, large.1, at);
    (rows, if TOP_BITS { columns & ScreenColumns::of::<S>().bits } else { columns })
}
