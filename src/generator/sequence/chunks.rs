//! Streaming values to a caller, in the type of its choice.

use std::ops::{Range, RangeBounds};

use super::source::{Source, Wanted};
use crate::base::error::{Error, Result};
use crate::base::values::{Value, width_of};

/// Bounds the memory of a chunk whose values have to be converted.
const MOST_HEAPS_PER_CHUNK: u64 = 1 << 16;

/// A type that values can be read as: `u8`, `u16`, `u32` or `u64`.
pub trait Unsigned: Value {}

impl<T: Value> Unsigned for T {}

/// Reads any number of values in bounded memory, as they are computed or from a table. Values that
/// are held in the type `T` are not copied.
///
/// ```
/// use grundy::{Chunks, Sequence};
///
/// let mut kayles = Sequence::new(&"kayles".parse()?);
/// let mut chunks = Chunks::<u8>::of(&mut kayles, 0..=1_000_000)?;
/// let mut losing = 0;
/// while let Some(chunk) = chunks.read()? {
///     losing += chunk.values.iter().filter(|&&value| value == 0).count();
/// }
/// assert_eq!(losing, 1);
/// # Ok::<(), grundy::Error>(())
/// ```
pub struct Chunks<'a, T> {
    source: &'a mut dyn Source,
    unread: Range<u64>,
    converted: Vec<T>,
}

/// The values of consecutive heaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Chunk<'a, T> {
    /// The heap of the first value. With coordinates, the number of positions that came before.
    pub first: u64,
    /// There is at least one.
    pub values: &'a [T],
}

impl<'a, T: Unsigned> Chunks<'a, T> {
    /// Starts at the first of `heaps`.
    pub fn of(source: &'a mut dyn Source, heaps: impl RangeBounds<u64>) -> Result<Self> {
        let heaps = Wanted::new(heaps)?.of(source)?;
        Ok(Self { unread: source.select(heaps)?.places, source, converted: Vec::new() })
    }

    /// The next values, or `None` after the last. A value that does not fit `T` is an error.
    pub fn read(&mut self) -> Result<Option<Chunk<'_, T>>> {
        if self.unread.is_empty() {
            return Ok(None);
        }
        let first = self.unread.start;
        let held = self.source.read(self.unread.clone())?;
        let values = if held.width() == size_of::<T>() {
            bytemuck::cast_slice(held.bytes())
        } else {
            let fits = |&value: &u64| width_of(value) <= size_of::<T>();
            self.converted.clear();
            self.converted
                .extend(held.take(MOST_HEAPS_PER_CHUNK).iter().take_while(fits).map(T::truncated));
            &self.converted[..]
        };
        if values.is_empty() {
            let (value, name) = (held.get(0), std::any::type_name::<T>());
            return Err(Error::Limit(format!(
                "the value {value} at {first} does not fit a {name}"
            )));
        }
        self.unread.start += values.len() as u64;
        Ok(Some(Chunk { first, values }))
    }
}

impl<T> std::fmt::Debug for Chunks<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Chunks").field("unread", &self.unread).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Sequence;

    /// The values up to the end or the first error, and whether there was one.
    fn read_all<T: Unsigned>(heaps: Range<u64>) -> (Vec<u64>, bool) {
        let mut nim = Sequence::new(&"nim".parse().unwrap());
        let mut chunks = Chunks::<T>::of(&mut nim, heaps.clone()).unwrap();
        let mut all = Vec::new();
        while let Ok(Some(chunk)) = chunks.read() {
            assert_eq!(chunk.first, heaps.start + all.len() as u64);
            all.extend(chunk.values.iter().map(|&value| value.into()));
        }
        (all, chunks.read().is_err())
    }

    #[test]
    fn chunks_give_every_value_that_fits_and_cut_none_short() {
        assert_eq!(read_all::<u8>(3..1000), ((3..256).collect(), true));
        assert_eq!(read_all::<u16>(3..70_000), ((3..65_536).collect(), true));
        assert_eq!(read_all::<u32>(3..200_000), ((3..200_000).collect(), false));
        assert_eq!(read_all::<u64>(3..200_000), ((3..200_000).collect(), false));
    }
}
