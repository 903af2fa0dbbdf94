//! Finding heaps by reading their values, until a period tells the rest.

use std::ops::Range;

use super::criterion::Criterion;
use super::output::Collector;
use super::periodic;
use crate::base::error::Result;

use crate::generator::sequence::Source;

/// Gives `sink` those of `heaps` that pass the `criterion`.
pub fn list(
    source: &mut dyn Source,
    mut criterion: Criterion,
    mut heaps: Range<u64>,
    sink: &mut Collector,
) -> Result<()> {
    let mut has_tried_period = false;
    while !heaps.is_empty() && !sink.is_full() {
        if let Some(closed_form) =
            source.sequence().and_then(|sequence| sequence.closed_form_from(heaps.start))
        {
            return periodic::list_single_range(closed_form, criterion, heaps, sink);
        }
        match source.settled() {
            Some(period) if heaps.start >= period.preperiod && !has_tried_period => {
                has_tried_period = true;
                heaps.start = periodic::list(source, &mut criterion, period, heaps.clone(), sink)?;
            }
            _ => {
                heaps.start =
                    criterion.scan_some(source, heaps.clone(), &mut |found| sink.take(found))?
            }
        }
    }
    Ok(())
}
