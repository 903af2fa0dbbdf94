//! A number for each lane.

use std::num::NonZeroI64;

use crate::generator::engine::rule::ramp::Ramp;

#[derive(Clone, Copy)]
pub enum Form {
    Ramp(Ramp),
    /// At this place of the stack. No absolute value is larger than the bound, even in an idle
    /// lane.
    Column {
        place: usize,
        bound: u64,
    },
}

/// A [`Form`] in two words. It is then passed in registers, even in an `Option`, and a turn takes
/// half the time.
#[derive(Clone, Copy)]
pub struct Numbers {
    start_or_bound: i64,
    /// Its lowest bit is set, and the next says whether it is a place.
    step_or_place: NonZeroI64,
}

impl Numbers {
    #[inline(always)]
    fn packed(start_or_bound: i64, step_or_place: i64, is_column: bool) -> Self {
        const ONE: NonZeroI64 = NonZeroI64::new(1).unwrap();
        Self {
            start_or_bound,
            step_or_place: ONE | (step_or_place << 2 | i64::from(is_column) << 1),
        }
    }

    /// Of a ramp that is safe, or has no step.
    #[inline(always)]
    pub fn ramp(ramp: Ramp) -> Self {
        Self::packed(ramp.start, ramp.step, false)
    }

    #[inline(always)]
    pub fn column(place: usize, bound: u64) -> Self {
        Self::packed(bound as i64, place as i64, true)
    }

    #[inline(always)]
    pub fn fixed(number: i64) -> Self {
        Self::ramp(Ramp { start: number, step: 0 })
    }

    /// The numbers from `first` on, unless that is too large for a ramp.
    pub fn counting(first: i64) -> Option<Self> {
        Ramp { start: first, step: 1 }.if_safe().map(Self::ramp)
    }

    #[inline(always)]
    pub fn form(self) -> Form {
        let word = self.step_or_place.get();
        match word & 2 {
            0 => Form::Ramp(Ramp { start: self.start_or_bound, step: word >> 2 }),
            _ => Form::Column { place: word as usize >> 2, bound: self.start_or_bound as u64 },
        }
    }

    #[inline(always)]
    pub fn as_ramp(self) -> Option<Ramp> {
        match self.form() {
            Form::Ramp(ramp) => Some(ramp),
            Form::Column { .. } => None,
        }
    }

    /// The number, if all lanes plainly have the same.
    #[inline(always)]
    pub fn as_fixed(self) -> Option<i64> {
        (self.step_or_place == Self::fixed(0).step_or_place).then_some(self.start_or_bound)
    }
}
