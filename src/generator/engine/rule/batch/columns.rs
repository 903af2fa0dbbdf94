//! Expressions evaluated in hundreds of *lanes* at a time. Walking the tree then costs next to
//! nothing.
//!
//! Numbers that are evenly spaced across the lanes stay
//! a ramp, which costs no more than one number. Any others are a column, with a bound. While that
//! rules out an overflow, an operation is a vector loop without checks.
//!
//! Columns lie on a stack. Whoever has evaluated something cuts the stack back when done with it.

use super::lanes::Lanes;
use super::numbers::{Form, Numbers};
use crate::game::rule::syntax::{Binary, Expr, Unary};
use crate::generator::engine::rule::kernel::{
    apply_to_column, apply_to_columns, apply_with_number, column_bound, column_extremes, fill_ramp,
};
use crate::generator::engine::rule::tuning::BATCH_LANES;
use crate::generator::vector::Platform;

/// Each link adds some columns, so a longer chain of comparisons is taken lane by lane.
const MOST_LINKS_PER_CHAIN: usize = 8;

/// No vector straddles two cache lines.
#[repr(align(64))]
struct Column([i64; BATCH_LANES]);

pub struct ColumnStack {
    pub platform: Platform,
    /// The value of each name.
    pub names: Vec<Numbers>,
    /// The columns of the stack that are in use.
    pub height: usize,
    /// Boxed, since columns change places.
    #[allow(clippy::vec_box)]
    stack: Vec<Box<Column>>,
}

impl ColumnStack {
    pub fn new(names: usize, platform: Platform) -> Self {
        Self { platform, names: vec![Numbers::fixed(0); names], height: 0, stack: Vec::new() }
    }

    #[inline]
    pub fn column(&self, place: usize) -> &[i64; BATCH_LANES] {
        &self.stack[place].0
    }

    #[inline]
    pub fn at(&self, numbers: Numbers, lane: usize) -> i64 {
        match numbers.form() {
            Form::Ramp(ramp) => ramp.at(lane as i64),
            Form::Column { place, .. } => self.column(place)[lane],
        }
    }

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

    #[inline(always)]
    pub fn least(&self, numbers: Numbers, lanes: Lanes) -> i64 {
        self.extremes(numbers, lanes)[0]
    }

    #[inline(always)]
    pub fn largest(&self, numbers: Numbers, lanes: Lanes) -> i64 {
        self.extremes(numbers, lanes)[1]
    }

    /// The place of a column that has these numbers.
    pub fn written_out(&mut self, numbers: Numbers, lanes: Lanes) -> usize {
        match numbers.form() {
            Form::Ramp(_) => self.push_copy(numbers, lanes),
            Form::Column { place, .. } => place,
        }
    }

    /// `None` if it is a fault in any busy lane.
    #[inline]
    pub fn evaluate(&mut self, expr: &Expr, lanes: Lanes) -> Option<Numbers> {
        let height = self.height;
        // The fault may lie in an operand that `and`, `or` or a chain would have passed over.
        self.eagerly(expr, lanes).or_else(|| self.lane_by_lane(expr, lanes, height))
    }

    /// Evaluates every operand in every lane. With `None` it may leave columns on the stack.
    #[inline(always)]
    fn eagerly(&mut self, expr: &Expr, lanes: Lanes) -> Option<Numbers> {
        // Most operands are leaves, which this spares a call.
        match expr {
            Expr::Number(number) => Some(Numbers::fixed(*number)),
            Expr::Name(slot) => Some(self.names[*slot]),
            Expr::Unary(..) | Expr::Binary(..) | Expr::Chain(..) => self.operation(expr, lanes),
        }
    }

    fn operation(&mut self, expr: &Expr, lanes: Lanes) -> Option<Numbers> {
        let height = self.height;
        let result = match expr {
            Expr::Number(_) | Expr::Name(_) => self.eagerly(expr, lanes)?,
            Expr::Unary(operator, operand) => {
                let operand = self.eagerly(operand, lanes)?;
                self.apply(*operator, operand, lanes)?
            }
            Expr::Binary(operator, left, right) => {
                let left = self.eagerly(left, lanes)?;
                match (operator, left.as_fixed()) {
                    (Binary::And, Some(0)) => left,
                    (Binary::Or, Some(number)) if number != 0 => left,
                    _ => {
                        let right = self.eagerly(right, lanes)?;
                        self.combine(*operator, left, right, lanes)?
                    }
                }
            }
            Expr::Chain(first, links) => self.chain(first, links, lanes)?,
        };
        Some(self.cut_back_to(height, result))
    }

    #[inline(never)]
    fn chain(&mut self, first: &Expr, links: &[(Binary, Expr)], lanes: Lanes) -> Option<Numbers> {
        if links.len() > MOST_LINKS_PER_CHAIN {
            return None;
        }
        let mut all_hold = Numbers::fixed(1);
        let mut left = self.eagerly(first, lanes)?;
        for (comparison, operand) in links {
            let right = self.eagerly(operand, lanes)?;
            let holds = self.combine(*comparison, left, right, lanes)?;
            all_hold = self.combine(Binary::And, holds, all_hold, lanes)?;
            left = right;
        }
        Some(all_hold)
    }

    /// Cuts the stack back to `height`, but for the column of `kept`.
    #[inline]
    pub fn cut_back_to(&mut self, height: usize, kept: Numbers) -> Numbers {
        self.height = height;
        match kept.form() {
            Form::Column { place, bound } if place >= height => {
                self.stack.swap(place, height);
                self.height += 1;
                Numbers::column(height, bound)
            }
            Form::Ramp(_) | Form::Column { .. } => kept,
        }
    }

    /// `None` if it is a fault in any busy lane.
    pub fn apply(&mut self, operator: Unary, operand: Numbers, lanes: Lanes) -> Option<Numbers> {
        if let Some(number) = operand.as_fixed() {
            return operator.apply(number).ok().map(Numbers::fixed);
        }
        if operator == Unary::Negate {
            return self.combine(Binary::Subtract, Numbers::fixed(0), operand, lanes);
        }
        let place = self.push_copy(operand, lanes);
        let column = &mut self.stack[place].0[lanes.range()];
        match apply_to_column(self.platform, operator, column, bound_of(operand, lanes)) {
            Some(bound) => Some(Numbers::column(place, bound)),
            None => self
                .fill_with(place, lanes, |this, lane| operator.apply(this.at(operand, lane)).ok()),
        }
    }

    /// `None` if it is a fault in any busy lane.
    #[inline(always)]
    pub fn combine(
        &mut self,
        operator: Binary,
        left: Numbers,
        right: Numbers,
        lanes: Lanes,
    ) -> Option<Numbers> {
        if let (Some(left), Some(right)) = (left.as_ramp(), right.as_ramp()) {
            if left.step == 0 && right.step == 0 {
                return operator.apply(left.start, right.start).ok().map(Numbers::fixed);
            }
            if let Some(ramp) = left.combined(operator, right) {
                return Some(Numbers::ramp(ramp));
            }
        }
        self.combine_as_columns(operator, left, right, lanes)
    }

    #[inline(never)]
    fn combine_as_columns(
        &mut self,
        operator: Binary,
        left: Numbers,
        right: Numbers,
        lanes: Lanes,
    ) -> Option<Numbers> {
        if operator == Binary::Power && right.as_fixed() == Some(2) {
            return self.combine_as_columns(Binary::Multiply, left, left, lanes);
        }
        let platform = self.platform;
        let bounds = [bound_of(left, lanes), bound_of(right, lanes)];
        let place = self.push_copy(left, lanes);
        let column = &mut self.stack[place].0[lanes.range()];
        let with_number = right
            .as_fixed()
            .and_then(|y| apply_with_number(platform, operator, column, y, bounds[0]));
        let bound = with_number.or_else(|| {
            let right_place = self.written_out(right, lanes);
            let [left, right] = self.stack.get_disjoint_mut([place, right_place]).ok()?;
            apply_to_columns(
                platform,
                operator,
                &mut left.0[lanes.range()],
                &right.0[lanes.range()],
                bounds,
            )
        });
        self.height = place + 1;
        match bound {
            Some(bound) => Some(Numbers::column(place, bound)),
            None => self.fill_with(place, lanes, |this, lane| {
                operator.apply(this.at(left, lane), this.at(right, lane)).ok()
            }),
        }
    }

    /// Cuts the stack back to `height`, and evaluates by the definition.
    #[cold]
    fn lane_by_lane(&mut self, expr: &Expr, lanes: Lanes, height: usize) -> Option<Numbers> {
        self.height = height;
        let place = self.push();
        let mut slots = Vec::new();
        self.fill_with(place, lanes, |this, lane| {
            slots.clear();
            slots.extend(this.names.iter().map(|&name| this.at(name, lane)));
            expr.value(&slots).ok()
        })
    }

    /// Fills the busy lanes of a column one by one, and the idle ones with 0.
    fn fill_with(
        &mut self,
        place: usize,
        lanes: Lanes,
        mut number_in: impl FnMut(&Self, usize) -> Option<i64>,
    ) -> Option<Numbers> {
        for lane in lanes.range() {
            self.stack[place].0[lane] =
                if self.is_busy(lanes, lane) { number_in(self, lane)? } else { 0 };
        }
        let bound = column_bound(self.platform, &self.column(place)[lanes.range()]);
        Some(Numbers::column(place, bound))
    }

    fn push(&mut self) -> usize {
        if self.height == self.stack.len() {
            self.stack.push(Box::new(Column([0; BATCH_LANES])));
        }
        self.height += 1;
        self.height - 1
    }

    fn push_copy(&mut self, numbers: Numbers, lanes: Lanes) -> usize {
        let place = self.push();
        let (below, top) = self.stack.split_at_mut(place);
        let copy = &mut top[0].0[lanes.range()];
        match numbers.form() {
            Form::Ramp(ramp) => {
                fill_ramp(self.platform, copy, ramp.at(lanes.range().start as i64), ramp.step)
            }
            Form::Column { place, .. } => copy.copy_from_slice(&below[place].0[lanes.range()]),
        }
        place
    }
}

fn bound_of(numbers: Numbers, lanes: Lanes) -> u64 {
    match numbers.form() {
        Form::Ramp(ramp) => {
            let [first, last] = lanes.ends_of(ramp);
            first.unsigned_abs().max(last.unsigned_abs())
        }
        Form::Column { bound, .. } => bound,
    }
}
