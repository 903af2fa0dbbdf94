//! Turning packed candidates into values.

use super::super::Mask;
use crate::base::values::{Slice, Values};
use crate::generator::vector::Platform;

#[derive(Default)]
pub struct Unpacker {
    values: Values,
    /// For each of the values, the number of rare values below it. They are as wide as the
    /// candidates.
    pub ranks: Values,
}

impl Unpacker {
    /// The values of `packed`, of the heaps from `start` on, which is a whole number of 64s long.
    /// They are `width` bytes wide, or as wide as the candidates if that is more.
    pub fn unpack(
        &mut self,
        platform: Platform,
        mask: Mask,
        start: u64,
        packed: Slice,
        width: usize,
    ) -> Slice<'_> {
        self.values.reshape(packed.len(), width.max(packed.width()));
        self.ranks.reshape(packed.len(), packed.width());
        match (packed, &mut self.values, &mut self.ranks) {
            (Slice::U8(packed), Values::U8(values), Values::U8(ranks)) => {
                mask.unpack_all(platform, start, packed, values, ranks);
            }
            (Slice::U8(packed), Values::U16(values), Values::U8(ranks)) => {
                mask.unpack_all(platform, start, packed, values, ranks);
            }
            (Slice::U16(packed), Values::U16(values), Values::U16(ranks)) => {
                mask.unpack_all(platform, start, packed, values, ranks);
            }
            _ => unreachable!("the sparse method takes values of two bytes at most"),
        }
        self.values.as_slice()
    }
}
