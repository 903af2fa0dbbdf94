//! A game's sparse space: its moves, the mask in use, and the rare heaps under that mask.

use super::Mask;
use crate::base::values::{Slice, Value, Values, each_width};
use crate::game::{Code, Digit};
use crate::generator::engine::History;
use crate::generator::engine::pipeline::roomy;
use crate::generator::engine::taps::Tap;
use crate::generator::vector::Platform;

/// The sparse method takes values below this. Its cost grows with their square, so beyond it the
/// dense one is quicker.
const SPARSE_CEILING_VALUE: u64 = 1 << 11;
const HEAPS_PER_LOOK_FOR_RARE: usize = 1 << 10;

/// A heap, and its value.
#[derive(Clone, Copy)]
pub struct KnownHeap {
    pub heap: u64,
    pub value: u64,
}

/// A state of a [`Space`] to which it can return.
#[derive(Clone, Copy)]
pub struct Bookmark {
    pub mask: Mask,
    pub rare_heaps: usize,
    max_value: u64,
}

#[derive(Clone)]
pub struct Space {
    pub code: Code,
    /// The digits that split, with the tokens that they take.
    pub splits: Vec<(u64, Digit)>,
    /// The amounts that may be taken to leave one heap.
    pub takes: Vec<u64>,
    pub mask: Mask,
    /// Ascending, without heap 0, which is never a part.
    pub rare: Vec<KnownHeap>,
    pub max_value: u64,
    /// Values from this one up are packed in two bytes, even if one would do.
    pub wide_from: u64,
}

impl Space {
    pub fn new(code: &Code) -> Self {
        Self {
            code: code.clone(),
            splits: code.prefix().filter(|(_, digit)| digit.leaves(2)).collect(),
            takes: code
                .prefix()
                .filter(|(_, digit)| digit.leaves(1))
                .map(|(taken, _)| taken)
                .collect(),
            mask: Mask { bits: 1, parity: None },
            rare: Vec::new(),
            max_value: 0,
            wide_from: u64::MAX,
        }
    }

    /// The least power of two above every value, and so above every option.
    pub fn ceiling(&self) -> u64 {
        (self.max_value + 1).next_power_of_two()
    }

    pub fn last_rare(&self) -> u64 {
        self.rare.last().map_or(0, |rare| rare.heap)
    }

    /// The farthest that a tap reaches back.
    pub fn reach(&self) -> u64 {
        self.last_rare() + self.code.prefix_len()
    }

    /// The parity rule that a mask may use. Where 0 is always an option, it has to stay rare.
    pub fn allowed_parity(&self) -> Option<bool> {
        Mask::parity_of(&self.code).filter(|_| self.code.block().is_empty())
    }

    /// Takes note of the next heap. A value with a new highest bit is made common, which changes
    /// the class of no earlier heap.
    pub fn register(&mut self, heap: u64, value: u64) {
        debug_assert!(heap == 0 || heap > self.last_rare(), "heaps come in order");
        if value >= self.ceiling().max(2)
            && value.is_power_of_two()
            && !self.mask.is_common(heap, value)
            && value > self.mask.dropped_bit()
        {
            self.mask.bits ^= value;
        }
        self.max_value = self.max_value.max(value);
        if heap > 0 && !self.mask.is_common(heap, value) {
            self.rare.push(KnownHeap { heap, value });
        }
    }

    pub fn register_all(&mut self, platform: Platform, start: u64, values: Slice) {
        let largest = values.max();
        if largest >= self.ceiling() || self.mask.any_rare(platform, start, values) {
            (start..).zip(values.iter()).for_each(|(heap, value)| self.register(heap, value));
        }
        self.max_value = self.max_value.max(largest);
    }

    pub fn bookmark(&self) -> Bookmark {
        Bookmark { mask: self.mask, rare_heaps: self.rare.len(), max_value: self.max_value }
    }

    /// Forgets the heaps that were registered since `bookmark`.
    pub fn return_to(&mut self, bookmark: Bookmark) {
        self.mask = bookmark.mask;
        self.rare.truncate(bookmark.rare_heaps);
        self.max_value = bookmark.max_value;
    }

    /// Switches to `mask`. `head` starts at heap 0, and holds every heap that is rare under it.
    pub fn use_mask(&mut self, platform: Platform, mask: Mask, head: Slice) {
        self.rare.clear();
        for first in (1..head.len() as u64).step_by(HEAPS_PER_LOOK_FOR_RARE) {
            let values = head.skip(first as usize).take(HEAPS_PER_LOOK_FOR_RARE as u64);
            if mask.any_rare(platform, first, values) {
                let heaps = (first..).zip(values.iter());
                let rare = heaps.filter(|&(heap, value)| !mask.is_common(heap, value));
                self.rare.extend(rare.map(|(heap, value)| KnownHeap { heap, value }));
            }
        }
        self.mask = mask;
    }

    /// Switches to the best mask for `all` the values, if that is clearly better.
    pub fn choose_mask(&mut self, platform: Platform, all: Slice) {
        let mut counts = vec![[0; 2]; self.ceiling() as usize];
        each_width!(Slice, all, all => {
            for (heap, &value) in all.iter().enumerate().skip(1) {
                counts[Into::<u64>::into(value) as usize][heap % 2] += 1;
            }
        });
        let (best, rare) = Mask::best(&counts, self.allowed_parity());
        if rare < self.rare.len() as u64 {
            self.use_mask(platform, best, all);
        }
    }

    /// Whether taking `taken` tokens from a heap, to leave a common heap, gives a common value.
    pub fn take_keeps_class(&self, taken: u64) -> bool {
        self.mask.parity.is_none() || taken.is_multiple_of(2)
    }

    /// The amounts that may be taken to leave one heap, and that can give a common value.
    pub fn common_takes(&self) -> impl Iterator<Item = u64> {
        self.takes.iter().copied().filter(|&taken| self.take_keeps_class(taken))
    }

    /// Every move that can give a common value, as an offset and the value to xor, for heaps
    /// beyond [`Self::reach`].
    pub fn common_moves(&self) -> impl Iterator<Item = (u64, u64)> {
        let takes = self.common_takes().map(|taken| (taken, 0));
        let splits = self.splits.iter().flat_map(|&(taken, _)| {
            self.rare.iter().map(move |rare| (rare.heap + taken, rare.value))
        });
        takes.chain(splits)
    }

    /// The common moves on packed values, which must fit in bytes.
    pub fn taps(&self) -> Vec<Tap> {
        self.common_moves()
            .map(|(offset, xor)| Tap { offset: offset as usize, xor: self.mask.pack(xor) as u8 })
            .collect()
    }

    /// The bytes that a packed value takes. `None` if the values are too large for the sparse
    /// method.
    pub fn packed_width(&self) -> Option<usize> {
        if self.max_value < self.mask.byte_limit().min(self.wide_from) {
            return Some(1);
        }
        (self.mask.dropped_bit() < self.ceiling() && self.ceiling() <= SPARSE_CEILING_VALUE)
            .then_some(2)
    }

    /// No value so far packs to more.
    pub fn largest_packed(&self) -> u64 {
        self.mask.pack(self.max_value | (2 * self.mask.dropped_bit() - 1))
    }

    /// A packed candidate below this changes neither the mask, nor the width of values or of packed
    /// values.
    pub fn packed_bound(&self) -> u64 {
        let unit = 2 * self.mask.dropped_bit();
        // Packing keeps the order of both classes together only between multiples of this.
        // See `Mask::pack`.
        let same_mask = self.ceiling().max(unit);
        let same_width = if self.packed_width() == Some(1) {
            self.mask.byte_limit() / unit * unit
        } else {
            u64::MAX
        };
        self.mask.pack(same_mask.min(same_width))
    }

    /// The latest `count` packed values, with absent ones for the heaps that the history does not
    /// hold.
    pub fn pack_latest<P: Value>(
        &self,
        platform: Platform,
        history: &History,
        count: usize,
    ) -> Vec<P> {
        let recent = history.latest(count as u64);
        let mut packed = Vec::with_capacity(roomy(count));
        packed.resize(count - recent.len(), P::truncated(u64::MAX));
        self.mask.pack_all(platform, history.len() - recent.len() as u64, recent, &mut packed);
        packed
    }

    /// Like [`Self::pack_latest`], at [`Self::packed_width`].
    pub fn pack_latest_values(
        &self,
        platform: Platform,
        history: &History,
        count: usize,
    ) -> Values {
        match self.packed_width() {
            Some(1) => Values::U8(self.pack_latest(platform, history, count)),
            _ => Values::U16(self.pack_latest(platform, history, count)),
        }
    }

    /// What [`Self::taps`] and the packed values that they read take up.
    pub fn tap_bytes(&self) -> u64 {
        3 * self.reach() + (self.splits.len() * self.rare.len() * 2 * size_of::<Tap>()) as u64
    }
}
