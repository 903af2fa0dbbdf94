//! The arithmetic of rules, on a column of numbers at a time. These are plain loops, which the
//! compiler turns into vector code.
//!
//! No vector instruction divides integers. But a float holds a number up to [`LARGEST_FLOAT`]
//! exactly, so quotients and greatest common divisors are worked out in floats.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::game::rule::syntax::{Binary, Unary};
use crate::generator::engine::rule::tuning::GCD_LANES;
use crate::generator::vector::{Platform, kernel};

const LARGEST_FLOAT: u64 = 1 << 50;
/// Floats near this are 1 apart. So adding it rounds a number to a whole one, which then stands in
/// the low bits.
const ROUNDER: f64 = (3u64 << 51) as f64;

/// Applies `operator` to each pair, in place of `left`, and returns a bound on the absolute value
/// of the results. `bounds` are such for the operands. With `None` nothing was done: a result might
/// be a fault, or there is no loop.
pub fn apply_to_columns(
    platform: Platform,
    operator: Binary,
    left: &mut [i64],
    right: &[i64],
    bounds: [u64; 2],
) -> Option<u64> {
    let bound = bound_of(operator, bounds).filter(|&bound| bound <= i64::MAX as u64)?;
    kernel!(platform, simd => apply(simd, operator, left, right)).then_some(bound)
}

fn bound_of(operator: Binary, [left, right]: [u64; 2]) -> Option<u64> {
    use Binary::*;
    let larger = left.max(right);
    match operator {
        Equal | Unequal | Less | AtMost | Greater | AtLeast => Some(1),
        Or | And | Min | Max => Some(larger),
        BitOr | BitAnd | Xor => larger.checked_add(1)?.checked_next_power_of_two(),
        Add | Subtract => left.checked_add(right),
        Multiply => left.checked_mul(right),
        Divide | Remainder | Gcd => (larger <= LARGEST_FLOAT).then_some(larger),
        ShiftLeft | ShiftRight | Power => None,
    }
}

#[simd]
fn apply<S: Simd>(_: S, operator: Binary, left: &mut [i64], right: &[i64]) -> bool {
    #[inline(always)]
    fn each(left: &mut [i64], right: &[i64], operation: impl Fn(i64, i64) -> i64) {
        left.iter_mut().zip(right).for_each(|(x, &y)| *x = operation(*x, y));
    }
    match operator {
        Binary::Or => each(left, right, |x, y| if x != 0 { x } else { y }),
        Binary::And => each(left, right, |x, y| if x == 0 { x } else { y }),
        Binary::Equal => each(left, right, |x, y| (x == y).into()),
        Binary::Unequal => each(left, right, |x, y| (x != y).into()),
        Binary::Less => each(left, right, |x, y| (x < y).into()),
        Binary::AtMost => each(left, right, |x, y| (x <= y).into()),
        Binary::Greater => each(left, right, |x, y| (x > y).into()),
        Binary::AtLeast => each(left, right, |x, y| (x >= y).into()),
        Binary::BitOr => each(left, right, |x, y| x | y),
        Binary::BitAnd => each(left, right, |x, y| x & y),
        Binary::Xor => each(left, right, |x, y| x ^ y),
        Binary::Min => each(left, right, i64::min),
        Binary::Max => each(left, right, i64::max),
        Binary::Add => each(left, right, i64::wrapping_add),
        Binary::Subtract => each(left, right, i64::wrapping_sub),
        Binary::Multiply => each(left, right, i64::wrapping_mul),
        Binary::Divide | Binary::Remainder if right.contains(&0) => return false,
        Binary::Divide => each(left, right, |x, y| whole(quotient(float(x), float(y)))),
        Binary::Remainder => {
            each(left, right, |x, y| whole(float(x) - quotient(float(x), float(y)) * float(y)))
        }
        Binary::Gcd => left
            .chunks_mut(GCD_LANES)
            .zip(right.chunks(GCD_LANES))
            .for_each(|(left, right)| gcds(left, right)),
        Binary::ShiftLeft | Binary::ShiftRight | Binary::Power => return false,
    }
    true
}

/// Like [`apply_to_columns`], for the operators that are faster if the right operand is one
/// `number`.
pub fn apply_with_number(
    platform: Platform,
    operator: Binary,
    left: &mut [i64],
    number: i64,
    bound: u64,
) -> Option<u64> {
    let size = number.unsigned_abs();
    let bound = match operator {
        Binary::Divide if number > 0 && bound <= LARGEST_FLOAT => bound / size + 1,
        Binary::Remainder if number > 0 && bound.max(size) <= LARGEST_FLOAT => size,
        Binary::ShiftRight if (0..63).contains(&number) => (bound >> number).checked_add(1)?,
        Binary::ShiftLeft if (0..63).contains(&number) => bound.checked_mul(1 << number)?,
        _ => return None,
    };
    (bound <= i64::MAX as u64 && size <= LARGEST_FLOAT).then(|| {
        kernel!(platform, simd => apply_number(simd, operator, left, number));
        bound
    })
}

#[simd]
fn apply_number<S: Simd>(_: S, operator: Binary, left: &mut [i64], number: i64) {
    let is_power_of_two = number.count_ones() == 1;
    let divisor = float(number);
    let reciprocal = 1.0 / divisor;
    // The product errs by a quarter at most. So it rounds to the quotient or to one more, and
    // multiplying back tells.
    let quotient = |x: f64| {
        let rounded = nearest(x * reciprocal);
        if rounded * divisor > x { rounded - 1.0 } else { rounded }
    };
    match operator {
        Binary::Divide if is_power_of_two => each_number(left, |x| x >> number.trailing_zeros()),
        Binary::Remainder if is_power_of_two => each_number(left, |x| x & (number - 1)),
        Binary::Divide => each_number(left, |x| whole(quotient(float(x)))),
        Binary::Remainder => each_number(left, |x| whole(float(x) - quotient(float(x)) * divisor)),
        Binary::ShiftRight => each_number(left, |x| x >> (number & 63)),
        _ => each_number(left, |x| x << (number & 63)),
    }
}

/// Like [`apply_to_columns`], for an operator of one number.
pub fn apply_to_column(
    platform: Platform,
    operator: Unary,
    numbers: &mut [i64],
    bound: u64,
) -> Option<u64> {
    #[simd]
    fn apply_unary<S: Simd>(_: S, operator: Unary, numbers: &mut [i64]) -> bool {
        #[inline(always)]
        fn root(number: i64) -> f64 {
            let rounded = nearest(float(number).abs().sqrt());
            if rounded * rounded > float(number) { rounded - 1.0 } else { rounded }
        }
        match operator {
            Unary::Negate => each_number(numbers, i64::wrapping_neg),
            Unary::Not => each_number(numbers, |x| (x == 0).into()),
            Unary::Abs => each_number(numbers, i64::wrapping_abs),
            Unary::Popcount => each_number(numbers, |x| x.unsigned_abs().count_ones().into()),
            Unary::Isqrt if numbers.iter().fold(0, |signs, number| signs | number) < 0 => {
                return false;
            }
            Unary::Isqrt => each_number(numbers, |x| whole(root(x))),
            Unary::IsSquare => each_number(numbers, |x| (root(x) * root(x) == float(x)).into()),
            Unary::IsPrime => return false,
        }
        true
    }
    (bound <= LARGEST_FLOAT && kernel!(platform, simd => apply_unary(simd, operator, numbers)))
        .then_some(bound.max(1))
}

#[inline(always)]
fn each_number(numbers: &mut [i64], operation: impl Fn(i64) -> i64) {
    numbers.iter_mut().for_each(|x| *x = operation(*x));
}

#[inline(always)]
fn float(number: i64) -> f64 {
    f64::from_bits(ROUNDER.to_bits().wrapping_add_signed(number)) - ROUNDER
}

#[inline(always)]
fn whole(number: f64) -> i64 {
    (number + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i64
}

#[inline(always)]
fn nearest(number: f64) -> f64 {
    (number + ROUNDER) - ROUNDER
}

/// Rounded down. A quotient that is not whole lies 1/y from the next that is, and the division errs
/// by far less.
#[inline(always)]
fn quotient(x: f64, y: f64) -> f64 {
    let exact = x / y;
    let rounded = nearest(exact);
    if rounded > exact { rounded - 1.0 } else { rounded }
}

/// Euclid's algorithm with the least remainders. A pair is done once either number is 0.
#[inline(always)]
fn gcds(left: &mut [i64], right: &[i64]) {
    #[inline(always)]
    fn reduce(numbers: &mut [f64; GCD_LANES], divisors: &[f64; GCD_LANES]) {
        for (x, &y) in numbers.iter_mut().zip(divisors) {
            // Any quotient will do for a divisor of 0.
            *x = (*x - nearest(*x / if y < 1.0 { 1.0 } else { y }) * y).abs();
        }
    }
    let mut xs = [0.0; GCD_LANES];
    let mut ys = [0.0; GCD_LANES];
    xs.iter_mut().zip(&*left).for_each(|(x, &number)| *x = float(number).abs());
    ys.iter_mut().zip(right).for_each(|(y, &number)| *y = float(number).abs());
    while xs.iter().zip(&ys).fold(0, |any, (x, y)| any | (x * y).to_bits()) != 0 {
        reduce(&mut xs, &ys);
        reduce(&mut ys, &xs);
    }
    left.iter_mut().zip(xs.iter().zip(&ys)).for_each(|(gcd, (x, y))| *gcd = whole(x + y));
}

/// A bound on the absolute values of `numbers`.
pub fn column_bound(platform: Platform, numbers: &[i64]) -> u64 {
    #[simd]
    fn join_bits<S: Simd>(_: S, numbers: &[i64]) -> u64 {
        numbers.iter().fold(0, |bits, number| bits | number.unsigned_abs())
    }
    kernel!(platform, simd => join_bits(simd, numbers))
}

/// The least and the largest of `numbers`, but for those where `busy` is 0. The first is busy.
pub fn column_extremes(platform: Platform, numbers: &[i64], busy: Option<&[i64]>) -> [i64; 2] {
    #[simd]
    fn extremes<S: Simd>(_: S, numbers: &[i64], busy: Option<&[i64]>) -> [i64; 2] {
        let first = numbers[0];
        let mut least = first;
        let mut largest = first;
        match busy {
            None => numbers.iter().for_each(|&number| {
                least = least.min(number);
                largest = largest.max(number);
            }),
            Some(busy) => numbers.iter().zip(busy).for_each(|(&number, &busy)| {
                // Passing over a number would keep the loop from being vectorised.
                let number = select_unpredictable(busy != 0, number, first);
                least = least.min(number);
                largest = largest.max(number);
            }),
        }
        [least, largest]
    }
    kernel!(platform, simd => extremes(simd, numbers, busy))
}

pub fn count_nonzero(platform: Platform, numbers: &[i64]) -> usize {
    #[simd]
    fn count<S: Simd>(_: S, numbers: &[i64]) -> usize {
        numbers.iter().filter(|&&number| number != 0).count()
    }
    kernel!(platform, simd => count(simd, numbers))
}

/// Fills a column with numbers that are `step` apart.
pub fn fill_ramp(platform: Platform, numbers: &mut [i64], first: i64, step: i64) {
    #[simd]
    fn fill<S: Simd>(_: S, numbers: &mut [i64], mut next: i64, step: i64) {
        for number in numbers {
            *number = next;
            next = next.wrapping_add(step);
        }
    }
    kernel!(platform, simd => fill(simd, numbers, first, step))
}
