//! The lanes that are *busy*, since they have passed the conditions so far. The others are *idle*.

use std::ops::Range;

use super::columns::Columns;
use super::kernel::{column_extremes, count_nonzero};
use super::linear::Ramp;
use super::numbers::{Form, Numbers};
use crate::game::rule::syntax::{Binary, Expr};

/// The first and the last of them are busy, so what holds of a ramp in the busy lanes holds in
/// those between.
#[derive(Clone, Copy, Debug)]
pub struct Lanes {
    start: u16,
    end: u16,
    /// The place of a column that is 0 in the idle lanes, if there may be any.
    filter: Option<u16>,
}

impl Lanes {
    pub const NONE: Self = Self::first(0);

    pub const fn first(count: usize) -> Self {
        Self { start: 0, end: count as u16, filter: None }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start.into()..self.end.into()
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    #[inline]
    pub fn has_gaps(self) -> bool {
        self.filter.is_some()
    }

    /// The numbers in the first lane and in the last.
    #[inline]
    pub fn ends_of(self, ramp: Ramp) -> [i64; 2] {
        [ramp.at(self.start.into()), ramp.at(i64::from(self.end) - 1)]
    }
}

impl Columns {
    #[inline]
    pub fn is_busy(&self, lanes: Lanes, lane: usize) -> bool {
        lanes.filter.is_none_or(|place| self.column(place.into())[lane] != 0)
    }

    /// A number for each lane of the range, which is 0 in the idle ones.
    #[inline]
    pub fn gaps(&self, lanes: Lanes) -> Option<&[i64]> {
        lanes.filter.map(|place| &self.column(place.into())[lanes.range()])
    }

    /// The least and the largest number in the busy lanes, of which there is one at least.
    #[inline(always)]
    pub fn extremes(&self, numbers: Numbers, lanes: Lanes) -> [i64; 2] {
        match numbers.form() {
            Form::Ramp(ramp) => {
                let [first, last] = lanes.ends_of(ramp);
                [first.min(last), first.max(last)]
            }
            Form::Column { place, .. } => {
                column_extremes(self.platform, &self.column(place)[lanes.range()], self.gaps(lanes))
            }
        }
    }

    /// Those of the `lanes` in which `condition` holds. `None` if it is a fault in any.
    pub fn keep_if(&mut self, condition: &Expr, lanes: Lanes) -> Option<Lanes> {
        let height = self.height;
        let holds = match condition.as_inequality() {
            Some((small, large, gap)) => {
                let small = self.evaluate(small, lanes)?;
                let large = self.evaluate(large, lanes)?;
                if let Some(margin) = margin(small, large, gap) {
                    self.height = height;
                    return self.keep_natural(Numbers::ramp(margin), lanes);
                }
                self.combine(
                    if gap == 0 { Binary::AtMost } else { Binary::Less },
                    small,
                    large,
                    lanes,
                )?
            }
            None => self.evaluate(condition, lanes)?,
        };
        let holds = self.cut_back_to(height, holds);
        self.keep_nonzero(holds, lanes)
    }

    /// Those of the `lanes` whose number is not negative.
    #[inline(always)]
    pub fn keep_natural(&mut self, numbers: Numbers, lanes: Lanes) -> Option<Lanes> {
        if lanes.is_empty() || self.extremes(numbers, lanes)[0] >= 0 {
            Some(lanes)
        } else {
            self.drop_negative(numbers, lanes)
        }
    }

    fn drop_negative(&mut self, numbers: Numbers, lanes: Lanes) -> Option<Lanes> {
        match numbers.form() {
            Form::Ramp(ramp) => {
                let kept = ramp.keep_natural(lanes.start.into()..lanes.end.into());
                Some(self.trimmed(
                    Lanes { start: kept.start as u16, end: kept.end as u16, ..lanes },
                    |_| true,
                ))
            }
            Form::Column { .. } => {
                let is_natural =
                    self.combine(Binary::AtLeast, numbers, Numbers::fixed(0), lanes)?;
                self.keep_nonzero(is_natural, lanes)
            }
        }
    }

    /// Those of the `lanes` whose number is not 0.
    pub fn keep_nonzero(&mut self, numbers: Numbers, lanes: Lanes) -> Option<Lanes> {
        if let Some(number) = numbers.as_fixed() {
            return Some(if number == 0 { Lanes::NONE } else { lanes });
        }
        let filter = match lanes.filter {
            Some(place) => {
                let old = Numbers::column(place.into(), i64::MAX as u64);
                self.combine(Binary::And, numbers, old, lanes)?
            }
            None => numbers,
        };
        let place = self.written_out(filter, lanes);
        let busy = count_nonzero(self.platform, &self.column(place)[lanes.range()]);
        if busy == 0 {
            return Some(Lanes::NONE);
        }
        let kept = self.trimmed(Lanes { filter: Some(place as u16), ..lanes }, |_| true);
        Some(Lanes { filter: kept.filter.filter(|_| busy < kept.range().len()), ..kept })
    }

    /// The `lanes` from the first to the last that is busy and `is_wanted`.
    #[inline]
    pub fn trimmed(&self, lanes: Lanes, is_wanted: impl Fn(usize) -> bool) -> Lanes {
        let is_kept = |&lane: &usize| self.is_busy(lanes, lane) && is_wanted(lane);
        let Some(first) = lanes.range().find(is_kept) else { return Lanes::NONE };
        let last = lanes.range().rfind(is_kept).unwrap_or(first);
        Lanes { start: first as u16, end: last as u16 + 1, ..lanes }
    }
}

/// By how much `large` exceeds `small` and the `gap`, if that is a ramp.
fn margin(small: Numbers, large: Numbers, gap: i64) -> Option<Ramp> {
    large
        .as_ramp()?
        .combined(Binary::Subtract, small.as_ramp()?)?
        .combined(Binary::Subtract, Ramp { start: gap, step: 0 })
}
