//! The period of wins and losses that follows from a period of the values.

use std::convert::Infallible;

use super::divisors::least_divisor;
use super::{Period, observed};
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::values::Slice;
use crate::game::Shape;

/// `losing` lists, ascending, the losing heaps before the end of the first period of `values`.
pub fn from_values(values: Period, losing: &[u64]) -> Period {
    let recurring = &losing[losing.partition_point(|&heap| heap < values.preperiod)..];
    if values.saltus > 0 || recurring.is_empty() {
        return Period {
            preperiod: losing.last().map_or(0, |last| last + 1),
            period: 1,
            saltus: 0,
            ..values
        };
    }
    let loses = |heap: u64| losing.binary_search(&values.reduce(heap).0).is_ok();
    let Ok(period) = least_divisor::<Infallible>(values.period, |shift| {
        Ok(recurring.iter().all(|heap| loses(heap + shift)))
    });
    let suspects = losing.iter().flat_map(|&heap| [Some(heap), heap.checked_sub(period)]).flatten();
    let preperiod = suspects
        .filter(|&heap| loses(heap) != loses(heap + period))
        .max()
        .map_or(0, |last| last + 1);
    Period { preperiod, period, ..values }
}

/// The convincing pattern in the outcomes of `len` heaps, of which these are the `losing` ones.
pub fn observe(shape: &Shape, losing: &[u64], len: u64, budget: &Budget) -> Result<Option<Period>> {
    if !observed::has_seen_every_move(shape, len) {
        return Ok(None);
    }
    if let Some(pattern) = always_winning(losing.last().copied().unwrap_or(0), len) {
        return Ok(Some(pattern));
    }
    budget.check_scratch(len, "listing the outcomes")?;
    let mut outcomes = vec![1; len as usize];
    losing.iter().for_each(|&heap| outcomes[heap as usize] = 0);
    Ok(observed::observe(Slice::U8(&outcomes)).filter(|pattern| pattern.saltus == 0))
}

/// The convincing pattern in which every heap after `last_losing` wins, of `len` heaps.
pub fn always_winning(last_losing: u64, len: u64) -> Option<Period> {
    Some(Period { preperiod: last_losing + 1, period: 1, saltus: 0, proof: None })
        .filter(|&pattern| observed::is_convincing(pattern, len))
}
