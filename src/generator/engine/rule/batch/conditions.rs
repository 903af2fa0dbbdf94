//! Conditions, which leave some lanes idle.

use super::columns::ColumnStack;
use super::lanes::Lanes;
use super::numbers::{Form, Numbers};
use crate::game::rule::syntax::{Binary, Expr};
use crate::generator::engine::rule::kernel::count_nonzero;
use crate::generator::engine::rule::ramp::Ramp;

impl ColumnStack {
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
                let comparison = if gap == 0 { Binary::AtMost } else { Binary::Less };
                self.combine(comparison, small, large, lanes)?
            }
            None => self.evaluate(condition, lanes)?,
        };
        let holds = self.cut_back_to(height, holds);
        self.keep_nonzero(holds, lanes)
    }

    /// Those of the `lanes` whose number is not negative.
    #[inline(always)]
    pub fn keep_natural(&mut self, numbers: Numbers, lanes: Lanes) -> Option<Lanes> {
        if lanes.is_empty() || self.least(numbers, lanes) >= 0 {
            Some(lanes)
        } else {
            self.drop_negative(numbers, lanes)
        }
    }

    fn drop_negative(&mut self, numbers: Numbers, lanes: Lanes) -> Option<Lanes> {
        match numbers.form() {
            Form::Ramp(ramp) => {
                let kept = ramp.keep_natural(lanes.start.into()..lanes.end.into());
                let kept = Lanes { start: kept.start as u16, end: kept.end as u16, ..lanes };
                Some(self.trimmed(kept, |_| true))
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
        let has_gaps = busy < kept.range().len();
        Some(if has_gaps { kept } else { Lanes { filter: None, ..kept } })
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
