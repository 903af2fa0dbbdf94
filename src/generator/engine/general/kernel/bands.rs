//! Sets of values for 64 heaps at once, and the three-way splits of those heaps.
//!
//! A *band* is eight values that differ in their lowest three bits, so a set has one byte for each
//! band. A [`BandRow`] holds one band's byte for each total of tokens, and a [`BandBatch`] for each
//! of 64 heaps.
//!
//! ```text
//! for each band r of pairs:
//!     for each batch of the block that is not yet full:
//!         for each heap c whose value lies in band (target xor r), and all 64 heaps n:
//!             batch[n] |= the bits of row r at total (n - taken - c), permuted by G(c)
//! ```
//!
//! - **No shifts.** Neighbouring heaps read neighbouring totals, so a part c is one unaligned load.
//!   An xor with G(c) moves bits within each byte, which is two shuffles.
//! - **Likely rows first.** Pairs with small values occur at the most totals, so their rows come
//!   first. Among those, the one that filled the band before moves to the front: a row is dense for
//!   long stretches of totals, and empty for others. Only a band with a real gap reads every row.
//! - **The largest part is enough.** Beyond the first rows, c is at least a third of the total.
//! - **Rows start late.** A large value needs a large total, and the parts that leave less are
//!   passed over.
//! - **Unequal parts.** The rows hold pairs of unequal parts, but one of them may equal c. Such a
//!   split is worth its third part, n - taken - 2c. That value counts only if two different pairs
//!   give it.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u8x64, u32x16};
use fearless_simd_macros::simd;

use crate::generator::vector::{Platform, kernel};

/// The values of a band.
pub const BAND_VALUES: usize = 8;
/// The heaps of a batch.
pub const BATCH_HEAPS: usize = 64;

/// A row grows by one part in this many, since rows are nearly all of the memory.
pub const ROW_GROWTH: usize = 8;

/// For each of 64 heaps or totals in a row, the values of one band that it has.
pub type BandBatch = [u8; BATCH_HEAPS];

/// A bit for each batch of a block.
pub type BatchSet = u32;

/// Whether every value is in one of the two.
#[inline]
pub fn is_full(batch: &BandBatch, other: &BandBatch) -> bool {
    batch.iter().zip(other).fold(u8::MAX, |all, (a, b)| all & (a | b)) == u8::MAX
}

/// A byte for each column. Those before the first that was written are 0, and take no room.
#[derive(Clone, Debug, Default)]
pub struct BandRow {
    /// The column of `bytes[BATCH_HEAPS]`. The bytes before it let a batch reach back further.
    start: usize,
    bytes: Vec<u8>,
}

impl BandRow {
    /// The row with these columns and bytes, in rising order of columns. All its batches can be
    /// read.
    pub fn of(entries: impl DoubleEndedIterator<Item = (usize, u8)> + Clone) -> Self {
        let mut columns = entries.clone().map(|(column, _)| column);
        let Some(start) = columns.next() else { return Self::default() };
        let last = columns.next_back().unwrap_or(start);
        let mut bytes = vec![0; BATCH_HEAPS + last - start + BATCH_HEAPS];
        entries.for_each(|(column, byte)| bytes[BATCH_HEAPS + column - start] = byte);
        Self { start, bytes }
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    pub fn bytes_held(&self) -> usize {
        self.bytes.capacity()
    }

    /// The batch whose last column is `last`, unless it lies before what was written or reaches
    /// beyond it.
    #[inline(always)]
    pub fn batch_ending(&self, last: usize) -> Option<&BandBatch> {
        self.bytes.get(last.checked_sub(self.start)? + 1..)?.first_chunk()
    }

    /// Makes room for the columns before `end`, and if it must grow, for a share more and at
    /// least `spare`.
    /// An empty row starts at `origin`.
    pub fn lengthen(&mut self, origin: usize, end: usize, spare: usize) {
        if self.is_empty() {
            self.start = origin;
        }
        let len = self.bytes.len().max(BATCH_HEAPS + end - self.start);
        if len > self.bytes.capacity() {
            // `realloc` would copy under the allocator's lock, and hold up the other threads.
            let mut longer = Vec::with_capacity(len + spare.max(len / ROW_GROWTH));
            longer.extend_from_slice(&self.bytes);
            self.bytes = longer;
        }
        self.bytes.resize(len, 0);
    }

    /// The columns from `first` on.
    #[inline]
    pub fn columns_mut(&mut self, first: usize) -> &mut [u8] {
        &mut self.bytes[BATCH_HEAPS + first - self.start..]
    }

    /// Lets go of batches that end before `column`, once they are half of the row.
    pub fn forget_before(&mut self, column: usize) {
        let stale = column.saturating_sub(self.start).min(self.bytes.len());
        if 2 * stale >= self.bytes.len() {
            self.bytes.drain(..stale);
            self.start += stale;
        }
    }
}

/// A heap as a part of a split: its size, and its value's place in its band.
#[derive(Clone, Copy, Debug)]
pub struct BandPart(usize);

impl BandPart {
    pub fn new(heap: usize, value: usize) -> Self {
        Self(heap * BAND_VALUES + value % BAND_VALUES)
    }

    #[inline(always)]
    pub fn heap(self) -> usize {
        self.0 / BAND_VALUES
    }

    #[inline(always)]
    pub fn place(self) -> usize {
        self.0 % BAND_VALUES
    }
}

/// Where the values of one band occur.
#[derive(Clone, Debug, Default)]
pub struct Band {
    /// The heaps with such a value, in rising order and without heap 0.
    pub parts: Vec<BandPart>,
    /// For each total, the values of its splits into two unequal parts.
    pub pairs: BandRow,
    /// Those of them that more than one split has.
    pub pairs_twice: BandRow,
}

/// A move that splits what is left after `taken` tokens.
#[derive(Clone, Copy, Debug)]
pub struct Take {
    pub taken: usize,
    pub unequal: bool,
}

/// The three-way splits of a block's heaps into parts that the bands list.
pub struct Triples<'a> {
    pub platform: Platform,
    pub bands: &'a [Band],
    /// Value 0 at each total that splits into equal halves.
    pub halves: &'a BandRow,
    pub takes: &'a [Take],
    /// The first batch's last heap.
    pub last_heap: usize,
    /// The number of lowest rows that are tried with every part, and not only with the largest of
    /// three.
    pub rich_rows: usize,
}

impl Triples<'_> {
    /// The number of rows that can give any.
    pub fn rows(&self) -> usize {
        if self.takes.is_empty() { 0 } else { self.bands.len() }
    }

    /// Adds the values in band `target` of those in `rows` to the `wanted` ones of the
    /// `batches`, each until it is full but for `ignored`. Returns those to which it added all.
    ///
    /// `order` is empty, or has each of `rows` once. It is improved for the next call.
    pub fn add_to(
        &self,
        target: usize,
        (rows, order): (Range<usize>, &mut [usize]),
        wanted: BatchSet,
        batches: &mut [BandBatch],
        ignored: &[BandBatch],
    ) -> BatchSet {
        debug_assert!(order.is_empty() || order.len() == rows.len());
        if self.takes.is_empty() || wanted == 0 {
            return wanted;
        }
        kernel!(self.platform, simd => {
            add_triples(simd, self, target, (rows, order), wanted, batches, ignored)
        })
    }

    /// Each take, with the total that it leaves of a batch's last heap.
    #[inline(always)]
    fn totals(&self, batch: usize) -> impl Iterator<Item = (&Take, usize)> {
        let last_heap = self.last_heap + batch * BATCH_HEAPS;
        self.takes.iter().filter_map(move |take| Some((take, last_heap.checked_sub(take.taken)?)))
    }

    #[inline(always)]
    fn parts(&self, band: usize) -> &[BandPart] {
        self.bands.get(band).map_or(&[], |band| &band.parts)
    }
}

#[simd]
fn add_triples<S: Simd>(
    simd: S,
    triples: &Triples,
    target: usize,
    (rows, order): (Range<usize>, &mut [usize]),
    mut open: BatchSet,
    batches: &mut [BandBatch],
    ignored: &[BandBatch],
) -> BatchSet {
    let own_parts = triples.parts(target);
    for batch in members(open) {
        let mut found = u8x64::load_array_ref(simd, &batches[batch]);
        for (_, total) in triples.totals(batch).filter(|(take, _)| !take.unequal) {
            found |= with_any_pair(simd, own_parts, triples.halves, total);
        }
        batches[batch] = found.to_array();
    }
    let mut own_values = BandRow::default();
    if triples.takes.iter().any(|take| take.unequal) {
        own_values = BandRow::of(own_parts.iter().map(|part| (part.heap(), 1 << part.place())));
    }

    for (turn, index) in rows.enumerate() {
        let index = order.get(turn).copied().unwrap_or(index);
        let Some(band) = triples.bands.get(index) else { continue };
        let parts = triples.parts(target ^ index);
        if parts.is_empty() || band.pairs.is_empty() {
            continue;
        }
        for batch in members(open) {
            let mut found = u8x64::load_array_ref(simd, &batches[batch]);
            for (take, total) in triples.totals(batch) {
                let is_rich = index < triples.rich_rows;
                let least = if is_rich { 0 } else { total.saturating_sub(BATCH_HEAPS) / 3 };
                let parts = parts_within(parts, least, total.saturating_sub(band.pairs.start));
                found |= match take.unequal {
                    false => with_any_pair(simd, parts, &band.pairs, total),
                    true => with_other_pair(simd, parts, band, &own_values, total),
                };
            }
            batches[batch] = found.to_array();
            let ignored = u8x64::load_array_ref(simd, &ignored[batch]);
            open ^= BatchSet::from((found | ignored).simd_eq(u8::MAX).all_true()) << batch;
        }
        if open == 0 {
            order.get_mut(..=turn).into_iter().for_each(|tried| tried.rotate_right(1));
            break;
        }
    }
    open
}

#[inline(always)]
fn members(mut set: BatchSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let least = (set != 0).then_some(set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        least
    })
}

/// The parts from `least` on, or none if all of those exceed `most`.
#[inline(always)]
fn parts_within(parts: &[BandPart], least: usize, most: usize) -> &[BandPart] {
    match parts {
        [first, ..] if first.heap() > most => &[],
        [first, ..] if first.heap() >= least => parts,
        [.., last] if last.heap() < least || most < least => &[],
        _ => &parts[parts.partition_point(|part| part.heap() < least)..],
    }
}

/// The values of each part with the pairs that make up the totals, of which `total` is the last.
#[inline(always)]
fn with_any_pair<S: Simd>(simd: S, parts: &[BandPart], pairs: &BandRow, total: usize) -> u8x64<S> {
    let mut found = u8x64::splat(simd, 0);
    for part in parts {
        // Later parts leave less still.
        let Some(pairs) = pairs.batch_ending(total.saturating_sub(part.heap())) else { break };
        found |= xored(simd, pairs, part.place());
    }
    found
}

/// Like [`with_any_pair`], without the pairs that have the part itself. `own_values` has the heaps
/// of the target band.
///
/// At each total just one pair has the part c: c and the rest, say r. With c again it is worth
/// G(r), since the two G(c) cancel. So G(r) is the one value that is in doubt, and it stands only
/// if a second pair gives it too.
#[inline(always)]
fn with_other_pair<S: Simd>(
    simd: S,
    parts: &[BandPart],
    band: &Band,
    own_values: &BandRow,
    total: usize,
) -> u8x64<S> {
    let mut found = u8x64::splat(simd, 0);
    for part in parts {
        let rest = total.saturating_sub(part.heap());
        let Some(pairs) = band.pairs.batch_ending(rest) else { break };
        let mut values = xored(simd, pairs, part.place());
        let third_part = rest.saturating_sub(part.heap());
        if let Some(doubtful) = own_values.batch_ending(third_part) {
            values &= !u8x64::load_array_ref(simd, doubtful);
            if let Some(twice) = band.pairs_twice.batch_ending(rest) {
                values |= xored(simd, twice, part.place());
            }
        }
        found |= values;
    }
    found
}

/// Adds to `batches` each value of as many bytes of `values`, xored with `place`.
pub fn add_xored(platform: Platform, values: &[u8], place: usize, batches: &mut [BandBatch]) {
    #[simd]
    fn add<S: Simd>(simd: S, values: &[u8], place: usize, batches: &mut [BandBatch]) {
        for (batch, values) in batches.iter_mut().zip(values.as_chunks().0) {
            *batch = (u8x64::load_array_ref(simd, batch) | xored(simd, values, place)).to_array();
        }
    }
    kernel!(platform, simd => add(simd, values, place, batches));
}

/// From eight bands' bytes for each of 64 totals, a batch for each band.
pub fn transposed(platform: Platform, words: &[u64; BATCH_HEAPS]) -> [BandBatch; 8] {
    #[simd]
    fn transpose<S: Simd>(simd: S, bytes: &[BandBatch; 8]) -> [BandBatch; 8] {
        let mut vectors = [u8x64::splat(simd, 0); 8];
        for (vector, bytes) in vectors.iter_mut().zip(bytes) {
            *vector = u8x64::load_array_ref(simd, bytes);
        }
        // Each round puts the even bytes before the odd ones, which moves one bit of the band to
        // the top of the index.
        for _ in 0..3 {
            let before = vectors;
            for pair in 0..4 {
                vectors[pair] = before[2 * pair].unzip_low(before[2 * pair + 1]);
                vectors[pair + 4] = before[2 * pair].unzip_high(before[2 * pair + 1]);
            }
        }
        let mut batches = [[0; BATCH_HEAPS]; 8];
        for (batch, vector) in batches.iter_mut().zip(vectors) {
            *batch = vector.to_array();
        }
        batches
    }
    kernel!(platform, simd => transpose(simd, bytemuck::cast_ref(words)))
}

/// For each xor, where the bits of a byte's low nibble go, and those of its high nibble.
const XORED_NIBBLES: [[[u8; 16]; 2]; BAND_VALUES] = {
    let mut tables = [[[0; 16]; 2]; BAND_VALUES];
    let mut case = 0;
    while case < BAND_VALUES * BAND_VALUES * 16 {
        let xor = case / 16 / BAND_VALUES;
        let bit = case / 16 % BAND_VALUES;
        let nibble = case % 16;
        tables[xor][bit / 4][nibble] |= (nibble as u8 >> (bit % 4) & 1) << (bit ^ xor);
        case += 1;
    }
    tables
};

/// Moves bit `i` of each byte to bit `i ^ xor`.
#[inline(always)]
fn xored<S: Simd>(simd: S, batch: &BandBatch, xor: usize) -> u8x64<S> {
    let bytes = u8x64::load_array_ref(simd, batch);
    if Platform(simd.level()).has_shuffles() {
        let [low, high] = &XORED_NIBBLES[xor];
        let low = u8x64::block_splat(u8x16::load_array_ref(simd, low));
        let high = u8x64::block_splat(u8x16::load_array_ref(simd, high));
        return low.swizzle_dyn_within_blocks(bytes & 15)
            | high.swizzle_dyn_within_blocks(bytes >> 4);
    }
    // Swap neighbouring bits, pairs and nibbles. A distance of 0 leaves them, without a branch.
    let mut words: u32x16<S> = bytes.bitcast();
    for (level, lower) in [(1, 0x5555_5555u32), (2, 0x3333_3333), (4, 0x0F0F_0F0F)] {
        let distance = xor as u32 & level;
        words = (words & lower) << distance | (words & !lower) >> distance;
    }
    words.bitcast()
}
