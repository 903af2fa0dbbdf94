//! Where values differ: between two sources, or from a period carried backwards.

use std::ops::Range;

use super::Source;
use crate::engine::Config;
use crate::error::Result;
use crate::period::Period;
use crate::table::import::SequenceFile;
use crate::values::{Slice, Values};

impl Source for SequenceFile {
    fn read(&mut self, heaps: Range<u64>) -> Result<Slice<'_>> {
        Ok(self.slice(heaps))
    }
}

/// Whether two periodic sequences that agree on `equal` agree for good. By Fine and Wilf's theorem,
/// applied to their steps, they do once that holds for both periods' lengths together.
fn is_decided(a: Period, b: Period, equal: Range<u64>) -> bool {
    equal.end > equal.start.max(a.preperiod).max(b.preperiod).saturating_add(a.period).saturating_add(b.period)
}

/// The first of `heaps` at which the sources differ, with their values.
pub fn first_difference(
    a: &mut dyn Source,
    b: &mut dyn Source,
    mut heaps: Range<u64>,
) -> Result<Option<(u64, [u64; 2])>> {
    let first = heaps.start;
    while !heaps.is_empty() && !a.settled().zip(b.settled()).is_some_and(|(a, b)| is_decided(a, b, first..heaps.start))
    {
        let (a, b) = (a.read(heaps.clone())?, b.read(heaps.clone())?);
        if let Some(index) = a.differences(b).next() {
            return Ok(Some((heaps.start + index as u64, [a.get(index), b.get(index)])));
        }
        heaps.start += a.len().min(b.len()) as u64;
    }
    Ok(None)
}

/// The heaps from `first` on that differ from `period` carried backwards. With `outcomes`, only
/// wins and losses are compared.
pub fn exceptions(
    source: &mut dyn Source,
    first: u64,
    period: Period,
    outcomes: bool,
    config: &Config,
) -> Result<Vec<u64>> {
    let Period { preperiod, saltus, .. } = period;
    let shown = |value: u64| if outcomes { value.min(1) } else { value };
    // Carried backwards, the period is entered from its end.
    let used = period.period.min(preperiod - first);
    config.check_scratch(used.saturating_mul(2), "listing the exceptions")?;
    let mut cycle = Values::default();
    source.each(period.end() - used..period.end(), &mut |_, values| {
        cycle.extend(values);
        Ok(())
    })?;
    let mut exceptions = Vec::new();
    source.each(first..preperiod, &mut |start, values| {
        for (heap, value) in (start..).zip(values.iter()) {
            let (laps, from_end) = ((preperiod - 1 - heap) / period.period + 1, (preperiod - 1 - heap) % period.period);
            let later = shown(cycle.as_slice().get((used - 1 - from_end) as usize));
            if saltus.checked_mul(laps).and_then(|gain| later.checked_sub(gain)) != Some(shown(value)) {
                exceptions.push(heap);
            }
        }
        config.check_scratch(128 * exceptions.len() as u64, "listing the exceptions")
    })?;
    Ok(exceptions)
}
