//! The heaps before the preperiod that differ from the period carried backwards.

use std::ops::Range;

use super::Source;
use crate::base::error::Result;
use crate::base::values::Values;
use crate::generator::period::Period;

const PURPOSE: &str = "listing the exceptions";
/// Room for a heap in the list, and for printing it.
const BYTES_PER_EXCEPTION: u64 = 128;

/// Those among `heaps`. With `outcomes`, only wins and losses are compared.
pub fn exceptions(
    source: &mut dyn Source,
    period: Period,
    heaps: Range<u64>,
    outcomes: bool,
) -> Result<Vec<u64>> {
    let budget = source.budget().clone();
    let first = source.stored_heaps().map_or(0, |stored| stored.start).max(heaps.start);
    let early = first..period.preperiod.min(heaps.end);
    let shown = |value: u64| if outcomes { value.min(1) } else { value };

    // Carried backwards, the period is entered from its end.
    let used = period.period.min(period.preperiod.saturating_sub(first));
    budget.check_scratch(used.saturating_mul(2), PURPOSE)?;
    let mut period_end = Values::default();
    source.each(period.end() - used..period.end(), &mut |_, values| {
        period_end.extend(values);
        Ok(())
    })?;
    let carried_back = |heap: u64| {
        let distance = period.preperiod - 1 - heap;
        let later = period_end.as_slice().get((used - 1 - distance % period.period) as usize);
        shown(later).checked_sub(period.saltus.checked_mul(distance / period.period + 1)?)
    };

    let mut exceptions = Vec::new();
    source.each(early, &mut |start, values| {
        let differing = (start..)
            .zip(values.iter())
            .filter(|&(heap, value)| carried_back(heap) != Some(shown(value)));
        exceptions.extend(differing.map(|(heap, _)| heap));
        budget.check_scratch(BYTES_PER_EXCEPTION * exceptions.len() as u64, PURPOSE)
    })?;
    Ok(exceptions)
}
