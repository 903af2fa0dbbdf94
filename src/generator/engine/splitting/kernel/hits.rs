//! The hits of the screen, as bits, and a way through them with few branches that depend on where
//! they lie.
//!
//! A mispredicted branch costs as much as screening 500 splits, and a tile has only a few hits for
//! each total.

use fearless_simd::{prelude::*, u16x8, u64x8};

/// The totals, or *members*, whose hits are gone through together.
pub const TOTALS_PER_PASS: usize = 16;
/// The words of bits for each.
pub const MEMBER_WORDS: usize = 64;
const WORDS: usize = TOTALS_PER_PASS * MEMBER_WORDS;
const MEMBER_PLACES: usize = 64 * MEMBER_WORDS;

/// For each byte, the places of its ones.
const ONES: [[u16; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let mut rest = byte;
        let mut count = 0;
        while rest != 0 {
            table[byte][count] = rest.trailing_zeros() as u16;
            rest &= rest - 1;
            count += 1;
        }
        byte += 1;
    }
    table
};

#[repr(align(64))]
pub struct Hits {
    words: [u64; WORDS],
    /// The words that have hits left. They are listed 8 at a time.
    waiting: [u16; WORDS + 8],
    /// One hit of each, counted through all the words.
    places: [u16; WORDS],
}

impl Default for Hits {
    fn default() -> Self {
        Self { words: [0; WORDS], waiting: [0; WORDS + 8], places: [0; WORDS] }
    }
}

impl Hits {
    #[inline(always)]
    pub fn of_member(&mut self, member: usize) -> &mut [u64; MEMBER_WORDS] {
        &mut self.words.as_chunks_mut().0[member]
    }

    #[inline(always)]
    pub fn of_two(&mut self, first: usize) -> &mut [[u64; MEMBER_WORDS]; 2] {
        self.words.as_chunks_mut().0[first..].first_chunk_mut().expect("members of one pass")
    }

    /// Calls `take` with the member and the place of each hit of the first `members`. Returns
    /// whether there were any. Their words are clear afterwards, as a short tile needs.
    #[inline(always)]
    pub fn take_each<S: Simd>(
        &mut self,
        simd: S,
        members: usize,
        mut take: impl FnMut(usize, usize),
    ) -> bool {
        let mut waiting = self.list_words_with_hits(simd, members);
        let has_hits = waiting > 0;
        while waiting > 0 {
            // Done in one loop, the reading of each word would wait for what `take` writes.
            let kept = self.list_first_hits(waiting);
            for place in self.places[..waiting].iter().map(|&place| usize::from(place)) {
                take(place / MEMBER_PLACES, place % MEMBER_PLACES);
            }
            waiting = kept;
        }
        has_hits
    }

    /// Moves the first hit of each waiting word to the places. Returns the number of words that
    /// have more.
    #[inline(always)]
    fn list_first_hits(&mut self, waiting: usize) -> usize {
        let mut kept = 0;
        for index in 0..waiting.min(WORDS) {
            let word = self.waiting[index];
            let bits = &mut self.words[usize::from(word) % WORDS];
            self.places[index] = word * 64 + bits.trailing_zeros() as u16;
            *bits &= bits.wrapping_sub(1);
            self.waiting[kept % WORDS] = word;
            kept += usize::from(*bits != 0);
        }
        kept
    }

    /// Returns their number.
    #[inline(always)]
    fn list_words_with_hits<S: Simd>(&mut self, simd: S, members: usize) -> usize {
        let mut end = 0;
        let mut first = u16x8::splat(simd, 0);
        for eight in self.words[..members * MEMBER_WORDS].as_chunks::<8>().0 {
            let have_hits = u64x8::from_slice(simd, eight).simd_ne(0).to_bitmask() as u8;
            let words = u16x8::from_slice(simd, &ONES[usize::from(have_hits)]) + first;
            words.store_slice(&mut self.waiting[end % WORDS..][..8]);
            end += have_hits.count_ones() as usize;
            first += 8;
        }
        end
    }
}
