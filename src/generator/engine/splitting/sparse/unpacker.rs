//! Turning packed candidates into values.

use super::super::Mask;
use crate::base::values::{Slice, Values};
use crate::generator::vector::Platform;

/// The values of `packed`, of the heaps from `start` on, which is a whole number of 64s long. They
/// are `width` bytes wide, or as wide as the candidates if that is more.
///
/// With them come their *ranks*, as wide as the candidates: the number of rare values below each.
pub fn unpack(
    platform: Platform,
    mask: Mask,
    start: u64,
    packed: Slice,
    width: usize,
) -> (Values, Values) {
    let mut values = Values::zeroed(packed.len(), width.max(packed.width()));
    let mut ranks = Values::zeroed(packed.len(), packed.width());
    match (packed, &mut values, &mut ranks) {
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
    (values, ranks)
}
