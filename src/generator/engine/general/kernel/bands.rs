//! Sets of values for 64 heaps at once, and the three-way splits of those heaps.
//!
//! A *band* is eight values that differ in their lowest three bits, so a set has one byte for each
//! band. A [`Row`] holds one band's byte for each total of tokens, and a [`Strip`] for each of 64
//! heaps.
//!
//! ```text
//! for each band r of pairs, lowest first:
//!     for each heap c whose value lies in band (target xor r):
//!         strip[n] |= the bits of row r at total (n - taken - c), permuted by G(c)      for 64 heaps n
//!     stop if the strip is full
//! ```
//!
//! - **No shifts.** Neighbouring heaps read neighbouring totals, so a part c is one unaligned load.
//!   An xor with G(c) moves bits within each byte, which is two shuffles.
//! - **Lowest rows first.** Pairs with small values occur at the most totals, so they fill a strip
//!   soonest. Only a band with a real gap reads every row.
//! - **The largest part is enough.** Beyond the first rows, c is at least a third of the total.
//! - **Rows start late.** A large value needs a large total, and the parts that leave less are
//!   passed over.
//! - **Unequal parts.** The rows hold pairs of unequal parts, but one of them may equal c. Such a
//!   split is worth its third part, n - taken - 2c. That value counts only if two different pairs
//!   give it.

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u8x64, u32x16};
use fearless_simd_macros::simd;

use crate::generator::vector::{Platform, kernel};

/// The values of a band.
pub const BAND: usize = 8;
/// The heaps of a strip.
pub const STRIP: usize = 64;

/// A row grows by one part in this many, since rows are nearly all of the memory.
pub const ROW_GROWTH: usize = 8;

/// For each of 64 heaps or totals in a row, the values of one band that it has.
pub type Strip = [u8; STRIP];

/// Whether every value is in one of the two.
#[inline]
pub fn is_full(strip: &Strip, other: &Strip) -> bool {
    strip.iter().zip(other).fold(u8::MAX, |all, (a, b)| all & (a | b)) == u8::MAX
}

/// A byte for each column. Those before the first that was written are 0, and take no room.
#[derive(Clone, Debug, Default)]
pub struct Row {
    /// The column of `bytes[STRIP]`. The bytes before it let a strip reach back further.
    start: usize,
    bytes: Vec<u8>,
}

impl Row {
    /// The row with these columns and bytes, in rising order of columns. All its strips can be
    /// read.
    pub fn of(entries: impl DoubleEndedIterator<Item = (usize, u8)> + Clone) -> Self {
        let mut columns = entries.clone().map(|(column, _)| column);
        let Some(start) = columns.next() else { return Self::default() };
        let last = columns.next_back().unwrap_or(start);
        let mut bytes = vec![0; STRIP + last - start + STRIP];
        entries.for_each(|(column, byte)| bytes[STRIP + column - start] = byte);
        Self { start, bytes }
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    pub fn bytes_held(&self) -> usize {
        self.bytes.capacity()
    }

    /// The strip whose last column is `last`, unless it lies before what was written or reaches
    /// beyond it.
    #[inline(always)]
    pub fn strip_ending(&self, last: usize) -> Option<&Strip> {
        self.bytes.get(last.checked_sub(self.start)? + 1..)?.first_chunk()
    }

    /// The strip whose first column is `first`. An empty row starts there.
    #[inline]
    pub fn strip_mut(&mut self, first: usize) -> &mut Strip {
        if self.is_empty() {
            self.start = first;
        }
        let at = first - self.start + STRIP;
        if at + STRIP > self.bytes.len() {
            self.lengthen(at + STRIP);
        }
        self.bytes[at..].first_chunk_mut().expect("the row was made long enough")
    }

    fn lengthen(&mut self, len: usize) {
        if len > self.bytes.capacity() {
            self.bytes.reserve_exact(len + len / ROW_GROWTH - self.bytes.len());
        }
        self.bytes.resize(len, 0);
    }

    /// Lets go of strips that end before `column`, once they are half of the row.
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
pub struct Part(usize);

impl Part {
    pub fn new(heap: usize, value: usize) -> Self {
        Self(heap * BAND + value % BAND)
    }

    #[inline(always)]
    pub fn heap(self) -> usize {
        self.0 / BAND
    }

    #[inline(always)]
    pub fn place(self) -> usize {
        self.0 % BAND
    }
}

/// Where the values of one band occur.
#[derive(Clone, Debug, Default)]
pub struct Band {
    /// The heaps with such a value, in rising order and without heap 0.
    pub parts: Vec<Part>,
    /// For each total, the values of its splits into two unequal parts.
    pub pairs: Row,
    /// Those of them that more than one split has.
    pub pairs_twice: Row,
}

/// A move that splits what is left after `taken` tokens.
#[derive(Clone, Copy, Debug)]
pub struct Take {
    pub taken: usize,
    pub unequal: bool,
}

/// The three-way splits of a strip's heaps into parts that the bands list.
pub struct Triples<'a> {
    pub bands: &'a [Band],
    /// Value 0 at each total that splits into equal halves.
    pub halves: &'a Row,
    pub takes: &'a [Take],
    /// The strip's last heap.
    pub last_heap: usize,
    /// The number of lowest rows that are tried with every part, and not only with the largest of
    /// three.
    pub rich_rows: usize,
}

impl Triples<'_> {
    /// Adds their values in band `target` to `strip`, until it is full but for `ignored`. Returns
    /// whether it added all.
    pub fn add_to(
        &self,
        platform: Platform,
        target: usize,
        strip: &mut Strip,
        ignored: &Strip,
    ) -> bool {
        self.takes.is_empty()
            || kernel!(platform, simd => add_triples(simd, self, target, strip, ignored))
    }

    #[inline(always)]
    fn parts(&self, band: usize) -> &[Part] {
        self.bands.get(band).map_or(&[], |band| &band.parts)
    }
}

#[simd]
fn add_triples<S: Simd>(
    simd: S,
    triples: &Triples,
    target: usize,
    strip: &mut Strip,
    ignored: &Strip,
) -> bool {
    let mut found = u8x64::load_array_ref(simd, strip);
    let ignored = u8x64::load_array_ref(simd, ignored);
    // Each take, with the total that it leaves of the last heap.
    let totals = triples
        .takes
        .iter()
        .filter_map(|take| Some((take, triples.last_heap.checked_sub(take.taken)?)));

    let own_parts = triples.parts(target);
    for (_, total) in totals.clone().filter(|(take, _)| !take.unequal) {
        found |= with_any_pair(simd, own_parts, triples.halves, total);
    }
    let mut own_values = Row::default();
    if triples.takes.iter().any(|take| take.unequal) {
        own_values = Row::of(own_parts.iter().map(|part| (part.heap(), 1 << part.place())));
    }

    for (index, band) in triples.bands.iter().enumerate() {
        let parts = triples.parts(target ^ index);
        if parts.is_empty() || band.pairs.is_empty() {
            continue;
        }
        if (found | ignored).simd_eq(u8::MAX).all_true() {
            *strip = found.to_array();
            return false;
        }
        for (take, total) in totals.clone() {
            let least = if index < triples.rich_rows { 0 } else { total.saturating_sub(STRIP) / 3 };
            let parts = parts_within(parts, least, total.saturating_sub(band.pairs.start));
            found |= match take.unequal {
                false => with_any_pair(simd, parts, &band.pairs, total),
                true => with_other_pair(simd, parts, band, &own_values, total),
            };
        }
    }
    *strip = found.to_array();
    true
}

/// The parts from `least` on, or none if all of those exceed `most`.
#[inline(always)]
fn parts_within(parts: &[Part], least: usize, most: usize) -> &[Part] {
    match parts {
        [first, ..] if first.heap() > most => &[],
        [first, ..] if first.heap() >= least => parts,
        [.., last] if last.heap() < least || most < least => &[],
        _ => &parts[parts.partition_point(|part| part.heap() < least)..],
    }
}

/// The values of each part with the pairs that make up the totals, of which `total` is the last.
#[inline(always)]
fn with_any_pair<S: Simd>(simd: S, parts: &[Part], pairs: &Row, total: usize) -> u8x64<S> {
    let mut found = u8x64::splat(simd, 0);
    for part in parts {
        // Later parts leave less still.
        let Some(pairs) = pairs.strip_ending(total.saturating_sub(part.heap())) else { break };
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
    parts: &[Part],
    band: &Band,
    own_values: &Row,
    total: usize,
) -> u8x64<S> {
    let mut found = u8x64::splat(simd, 0);
    for part in parts {
        let rest = total.saturating_sub(part.heap());
        let Some(pairs) = band.pairs.strip_ending(rest) else { break };
        let mut values = xored(simd, pairs, part.place());
        let third_part = rest.saturating_sub(part.heap());
        if let Some(doubtful) = own_values.strip_ending(third_part) {
            values &= !u8x64::load_array_ref(simd, doubtful);
            if let Some(twice) = band.pairs_twice.strip_ending(rest) {
                values |= xored(simd, twice, part.place());
            }
        }
        found |= values;
    }
    found
}

/// Adds to `strip` each value of `values`, xored with `place`.
pub fn add_xored(platform: Platform, values: &Strip, place: usize, strip: &mut Strip) {
    #[simd]
    fn add<S: Simd>(simd: S, values: &Strip, place: usize, strip: &mut Strip) {
        *strip = (u8x64::load_array_ref(simd, strip) | xored(simd, values, place)).to_array();
    }
    kernel!(platform, simd => add(simd, values, place, strip));
}

/// From eight bands' bytes for each of 64 totals, a strip for each band.
pub fn transposed(platform: Platform, words: &[u64; STRIP]) -> [Strip; 8] {
    #[simd]
    fn transpose<S: Simd>(simd: S, bytes: &[Strip; 8]) -> [Strip; 8] {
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
        let mut strips = [[0; STRIP]; 8];
        for (strip, vector) in strips.iter_mut().zip(vectors) {
            *strip = vector.to_array();
        }
        strips
    }
    kernel!(platform, simd => transpose(simd, bytemuck::cast_ref(words)))
}

/// For each xor, where the bits of a byte's low nibble go, and those of its high nibble.
const XORED_NIBBLES: [[[u8; 16]; 2]; BAND] = {
    let mut tables = [[[0; 16]; 2]; BAND];
    let mut case = 0;
    while case < BAND * BAND * 16 {
        let xor = case / 16 / BAND;
        let bit = case / 16 % BAND;
        let nibble = case % 16;
        tables[xor][bit / 4][nibble] |= (nibble as u8 >> (bit % 4) & 1) << (bit ^ xor);
        case += 1;
    }
    tables
};

/// Moves bit `i` of each byte to bit `i ^ xor`.
#[inline(always)]
fn xored<S: Simd>(simd: S, strip: &Strip, xor: usize) -> u8x64<S> {
    let bytes = u8x64::load_array_ref(simd, strip);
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
