//! The [`screen`](super::screen) for many totals at once.
//!
//! Neighbouring totals pair the same smaller parts with nearly the same larger parts. A [`Tile`]
//! holds both as planes of bytes, the larger parts in reverse, and serves all those totals from the
//! first-level cache. For one total with few layers the loop is bound by its four loads, and beyond
//! that by three operations a layer.
//!
//! **Two at a time.** Where the registers allow, two totals share the loads of the smaller parts.
//! *Twins*, which lie a vector apart, share those of the larger parts too.
//!
//! **Hits wait.** When they come is unpredictable, so they are noted as [`Hits`], and struck out
//! for several totals at once.

use fearless_simd::{prelude::*, u8x64};
use fearless_simd_macros::simd;

use super::hits::{Hits, MEMBER_WORDS, TOTALS_PER_PASS};
use super::screen::{Layer, MOST_COLUMNS, SPAN_SPLITS, ScreenColumns, WORD_SPLITS, find_hits};
use super::strike::NarrowValue;
use crate::generator::vector::{Platform, kernel, load};

/// Spans in a tile. They take two thirds of a 32 KiB cache.
const TILE_SPANS: usize = 16;
const TILE_SPLITS: usize = TILE_SPANS * SPAN_SPLITS;
const SPAN_WORDS: usize = SPAN_SPLITS / WORD_SPLITS;
const _: () = assert!(TILE_SPLITS == WORD_SPLITS * MEMBER_WORDS);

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

impl Screened<'_> {
    fn is_twin_of(&self, next: &Self) -> bool {
        next.lag == self.lag + WORD_SPLITS
    }

    /// Sorted by this, the choice of a loop is predictable, and twins with equally many layers are
    /// neighbours.
    pub fn order(&self) -> u64 {
        ((self.layers.len() * WORD_SPLITS + self.lag % WORD_SPLITS) as u64) << 32 | self.lag as u64
    }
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
            let mut member = 0;
            while member < pass.len() {
                if self.note_hits_of_two(platform, &pass[member..], member) {
                    member += 2;
                } else {
                    self.note_hits(platform, &pass[member], member);
                    member += 1;
                }
            }
            struck |= kernel!(platform, simd => strike_hits(simd, self, pass, marks));
        }
        struck
    }

    /// For the first two `totals`, if they can go together. Returns whether they could.
    fn note_hits_of_two(&mut self, platform: Platform, totals: &[Screened], member: usize) -> bool {
        let [first, second, ..] = totals else { return false };
        // Shorter vectors have too few registers.
        let is_wide = ScreenColumns::on(platform).count() == MOST_COLUMNS;
        let would_part_twins = totals.get(2).is_some_and(|third| second.is_twin_of(third))
            && !first.is_twin_of(second);
        if !is_wide || self.has_top_bits || would_part_twins {
            return false;
        }
        let lags = [first.lag, second.lag];
        macro_rules! screen {
            ($layers:expr) => {
                kernel!(platform, simd => match first.is_twin_of(second) {
                    true => screen_two::<_, _, true>(simd, self, lags, $layers, member),
                    false => screen_two::<_, _, false>(simd, self, lags, $layers, member),
                })
            };
        }
        match (first.layers, second.layers) {
            ([a], [x]) => screen!([[a], [x]]),
            ([a, b], [x, y]) => screen!([[a, b], [x, y]]),
            ([a, b, c], [x, y, z]) => screen!([[a, b, c], [x, y, z]]),
            ([a, b, c, d], [w, x, y, z]) => screen!([[a, b, c, d], [w, x, y, z]]),
            _ => return false,
        }
        true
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
    let hits = tile.hits.of_member(member).as_chunks_mut::<SPAN_WORDS>().0[..tile.spans].iter_mut();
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

/// Notes the hits of two members of a pass. Vectors must have 64 bytes, and values no top bits.
#[simd]
fn screen_two<S: Simd, const LAYERS: usize, const TWINS: bool>(
    simd: S,
    tile: &mut Tile,
    lags: [usize; 2],
    layers: [[&Layer; LAYERS]; 2],
    first_member: usize,
) {
    let mut wanted = [[u8x64::splat(simd, 0); LAYERS]; 2];
    for (wanted, layer) in wanted.as_flattened_mut().iter_mut().zip(layers.as_flattened()) {
        *wanted = u8x64::load_array_ref(simd, &layer.0);
    }
    let len = tile.large_len;
    assert!(len >= SPAN_SPLITS && lags[0].max(lags[1]) <= len - SPAN_SPLITS);
    let hits = tile.hits.of_two(first_member);
    let spans = tile.small[..tile.spans].iter().zip(tile.large.chunks_exact(2 * len));
    for (span, (small, large)) in (0..TILE_SPANS).zip(spans) {
        let first = (&large[lags[0]..][..SPAN_SPLITS], &large[len + lags[0]..][..SPAN_SPLITS]);
        let second = (&large[lags[1]..][..SPAN_SPLITS], &large[len + lags[1]..][..SPAN_SPLITS]);
        let mut large = [[u8x64::splat(simd, 0); 2]; 2];
        for word in 0..SPAN_WORDS {
            let at = word * WORD_SPLITS;
            let small: [u8x64<S>; 2] =
                [load(simd, &small.rows, at), load(simd, &small.columns, at)];
            large[0] = match TWINS && word > 0 {
                true => large[1],
                false => [load(simd, first.0, at), load(simd, first.1, at)],
            };
            large[1] = [load(simd, second.0, at), load(simd, second.1, at)];
            for (total, large) in large.into_iter().enumerate() {
                // A lane is 0 where some layer wants its row.
                let mut misses = u8x64::splat(simd, u8::MAX);
                for wanted in wanted[total] {
                    misses =
                        misses.min(wanted.swizzle_dyn(small[1] ^ large[1]) ^ small[0] ^ large[0]);
                }
                hits[total][SPAN_WORDS * span + word] = misses.simd_eq(0).to_bitmask();
            }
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
