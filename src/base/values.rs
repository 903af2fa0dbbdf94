//! Runs of Grundy values, held in the narrowest of 1, 2, 4 or 8 bytes each.

use std::ops::Range;

/// An unsigned integer type that values are stored in.
pub trait Value:
    bytemuck::Pod + Ord + Into<u64> + Send + Sync + std::ops::BitXor<Output = Self>
{
    fn truncated(value: u64) -> Self;
}

macro_rules! impl_value {
    ($($type:ty),*) => {$(
        impl Value for $type {
            #[inline(always)]
            fn truncated(value: u64) -> Self {
                value as Self
            }
        }
    )*};
}
impl_value!(u8, u16, u32, u64);

/// Owned values. They widen when a larger one arrives, so no game overflows.
#[derive(Clone, Debug)]
pub enum Values {
    U8(Vec<u8>),
    U16(Vec<u16>),
    U32(Vec<u32>),
    U64(Vec<u64>),
}

/// Borrowed values.
#[derive(Clone, Copy, Debug)]
pub enum Slice<'a> {
    U8(&'a [u8]),
    U16(&'a [u16]),
    U32(&'a [u32]),
    U64(&'a [u64]),
}

/// Evaluates `$body` with `$inner` bound to the contents of a [`Values`] or [`Slice`].
macro_rules! each_width {
    ($kind:ident, $subject:expr, $inner:ident => $body:expr) => {
        match $subject {
            $crate::base::values::$kind::U8($inner) => $body,
            $crate::base::values::$kind::U16($inner) => $body,
            $crate::base::values::$kind::U32($inner) => $body,
            $crate::base::values::$kind::U64($inner) => $body,
        }
    };
}
pub(crate) use each_width;

/// The least of 1, 2, 4 and 8 bytes that holds `value`.
pub fn width_of(value: u64) -> usize {
    ((u64::BITS - value.leading_zeros()).div_ceil(8) as usize).next_power_of_two()
}

#[inline(always)]
fn wide<T: Value>(value: T) -> u64 {
    value.into()
}

impl<'a> Slice<'a> {
    pub fn of<T: Value>(values: &'a [T]) -> Self {
        Self::from_bytes(bytemuck::cast_slice(values), size_of::<T>())
    }

    /// `bytes` must be aligned to `width`.
    pub fn from_bytes(bytes: &'a [u8], width: usize) -> Self {
        match width {
            1 => Self::U8(bytes),
            2 => Self::U16(bytemuck::cast_slice(bytes)),
            4 => Self::U32(bytemuck::cast_slice(bytes)),
            _ => Self::U64(bytemuck::cast_slice(bytes)),
        }
    }

    pub fn bytes(self) -> &'a [u8] {
        each_width!(Slice, self, values => bytemuck::cast_slice(values))
    }

    pub fn width(self) -> usize {
        match self {
            Self::U8(_) => 1,
            Self::U16(_) => 2,
            Self::U32(_) => 4,
            Self::U64(_) => 8,
        }
    }

    pub fn len(self) -> usize {
        each_width!(Slice, self, values => values.len())
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(self, index: usize) -> u64 {
        each_width!(Slice, self, values => wide(values[index]))
    }

    pub fn range(self, range: Range<usize>) -> Self {
        each_width!(Slice, self, values => Self::of(&values[range]))
    }

    pub fn skip(self, count: usize) -> Self {
        self.range(count..self.len())
    }

    /// At most the first `count` values.
    pub fn take(self, count: u64) -> Self {
        self.range(0..count.min(self.len() as u64) as usize)
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = u64> + ExactSizeIterator + 'a {
        (0..self.len()).map(move |index| self.get(index))
    }

    pub fn max(self) -> u64 {
        each_width!(Slice, self, values => {
            wide(values.iter().fold(0, |max, &value| value.max(max)))
        })
    }

    /// Copies the values into `bytes`, `width` bytes each. They must fit.
    pub fn store(self, bytes: &mut [u8], width: usize) {
        fn convert<T: Value>(source: Slice, target: &mut [T]) {
            each_width!(Slice, source, values => {
                for (slot, &value) in target.iter_mut().zip(values) {
                    *slot = T::truncated(wide(value));
                }
            });
        }
        match width {
            _ if width == self.width() => bytes.copy_from_slice(self.bytes()),
            1 => convert(self, bytes),
            2 => convert::<u16>(self, bytemuck::cast_slice_mut(bytes)),
            4 => convert::<u32>(self, bytemuck::cast_slice_mut(bytes)),
            _ => convert::<u64>(self, bytemuck::cast_slice_mut(bytes)),
        }
    }

    /// The indices, within the shorter of the two, where `self` and `other` differ.
    pub fn differences(self, other: Self) -> impl DoubleEndedIterator<Item = usize> + 'a {
        const STRIDE: usize = 512;
        let len = self.len().min(other.len());
        (0..len.div_ceil(STRIDE))
            .map(move |block| block * STRIDE..len.min((block + 1) * STRIDE))
            .filter(move |block| {
                self.width() != other.width()
                    || self.range(block.clone()).bytes() != other.range(block.clone()).bytes()
            })
            .flatten()
            .filter(move |&index| self.get(index) != other.get(index))
    }
}

impl Default for Values {
    fn default() -> Self {
        Self::U8(Vec::new())
    }
}

impl Values {
    pub fn zeroed(len: usize, width: usize) -> Self {
        match width {
            1 => Self::U8(vec![0; len]),
            2 => Self::U16(vec![0; len]),
            4 => Self::U32(vec![0; len]),
            _ => Self::U64(vec![0; len]),
        }
    }

    #[inline]
    pub fn as_slice(&self) -> Slice<'_> {
        match self {
            Self::U8(values) => Slice::U8(values),
            Self::U16(values) => Slice::U16(values),
            Self::U32(values) => Slice::U32(values),
            Self::U64(values) => Slice::U64(values),
        }
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        each_width!(Values, self, values => bytemuck::cast_slice_mut(values))
    }

    pub fn len(&self) -> usize {
        self.as_slice().len()
    }

    pub fn width(&self) -> usize {
        self.as_slice().width()
    }

    pub fn capacity(&self) -> usize {
        each_width!(Values, self, values => values.capacity())
    }

    /// Makes room for `capacity` values in all. False if the system has no memory for them.
    pub fn try_grow(&mut self, capacity: usize) -> bool {
        let more = capacity.saturating_sub(self.len());
        each_width!(Values, self, values => values.try_reserve_exact(more).is_ok())
    }

    /// Cuts the values to `len`, or pads them with zeros. False if the system has no memory for
    /// them.
    pub fn try_resize(&mut self, len: usize) -> bool {
        let has_room = self.try_grow(len);
        if has_room {
            each_width!(Values, self, values => values.resize(len, 0));
        }
        has_room
    }

    pub fn widen(&mut self, width: usize) {
        if width > self.width() {
            let mut wider = Self::zeroed(self.len(), width);
            self.as_slice().store(wider.bytes_mut(), width);
            *self = wider;
        }
    }

    #[inline]
    pub fn push(&mut self, value: u64) {
        self.widen(width_of(value));
        each_width!(Values, self, values => values.push(Value::truncated(value)));
    }

    pub fn extend(&mut self, more: Slice) {
        fn append<T: Value>(values: &mut Vec<T>, more: Slice) {
            each_width!(Slice, more, more => {
                values.extend(more.iter().map(|&value| T::truncated(wide(value))))
            });
        }
        if more.width() > self.width() {
            self.widen(width_of(more.max()));
        }
        each_width!(Values, self, values => append(values, more));
    }

    /// Cuts or pads to `len` values. The padding is as much of `fill` as the width holds.
    pub fn resize(&mut self, len: usize, fill: u64) {
        each_width!(Values, self, values => values.resize(len, Value::truncated(fill)));
    }

    pub fn truncate(&mut self, len: usize) {
        each_width!(Values, self, values => values.truncate(len));
    }

    pub fn drop_first(&mut self, count: usize) {
        each_width!(Values, self, values => drop(values.drain(..count)));
    }
}

impl From<Slice<'_>> for Values {
    fn from(slice: Slice) -> Self {
        let mut values = Self::zeroed(0, slice.width());
        values.extend(slice);
        values
    }
}

impl FromIterator<u64> for Values {
    fn from_iter<I: IntoIterator<Item = u64>>(source: I) -> Self {
        let mut values = Self::default();
        source.into_iter().for_each(|value| values.push(value));
        values
    }
}
