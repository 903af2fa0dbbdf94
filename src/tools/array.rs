//! Values in memory, in the narrowest type that holds them.

use std::ops::RangeBounds;

use crate::base::error::Result;
use crate::base::values::Values;
use crate::generator::sequence::{Source, Wanted, collect};

const PURPOSE: &str = "the array";

/// Consecutive values, in the narrowest type that holds them all.
///
/// ```
/// use grundy::{Array, Sequence};
///
/// let mut nim = Sequence::new(&"nim".parse()?);
/// assert_eq!(Array::of(&mut nim, 254..=255)?, Array::U8(vec![254, 255]));
/// assert_eq!(Array::of(&mut nim, 255..=256)?, Array::U16(vec![255, 256]));
/// # Ok::<(), grundy::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Array {
    /// Values below 2^8.
    U8(Vec<u8>),
    /// Values below 2^16.
    U16(Vec<u16>),
    /// Values below 2^32.
    U32(Vec<u32>),
    /// Any values.
    U64(Vec<u64>),
}

impl Array {
    /// The values of `heaps`, which may take a quarter of the memory. Of a rule with coordinates,
    /// `heaps` bounds every coordinate, and positions are in lexicographic order.
    pub fn of(source: &mut dyn Source, heaps: impl RangeBounds<u64>) -> Result<Self> {
        let heaps = Wanted::new(heaps)?.of(source)?;
        let count = match source.lattice_mut() {
            Some(lattice) => lattice.selection(heaps.clone())?.places.end,
            None => heaps.end - heaps.start,
        };
        // A value takes a byte at least, which is known before any is computed.
        source.budget().check_scratch(count, PURPOSE)?;
        let places = source.select(heaps)?.places;
        let values = collect(source, places, PURPOSE)?;
        Ok(match values {
            Values::U8(values) => Self::U8(values),
            Values::U16(values) => Self::U16(values),
            Values::U32(values) => Self::U32(values),
            Values::U64(values) => Self::U64(values),
        })
    }
}
