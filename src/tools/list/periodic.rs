//! The rest of a list, from one period of the values.

use std::ops::Range;

use super::criterion::Criterion;
use super::output::Collector;
use crate::base::error::Result;
use crate::generator::period::{Period, SingleRange};
use crate::generator::sequence::Source;

/// Lists `heaps`, all of which follow the `period`, for as far as that helps. Returns where the
/// list has come to.
pub fn list(
    source: &mut dyn Source,
    criterion: &mut Criterion,
    period: Period,
    heaps: Range<u64>,
    sink: &mut Collector,
) -> Result<u64> {
    match *criterion {
        _ if period.saltus == 0 => list_repeating(source, criterion, period, heaps, sink),
        Criterion::Value(value) => list_rising(source, value, period, heaps, sink),
        Criterion::Rare(_) | Criterion::Above(_) => Ok(heaps.start),
    }
}

fn list_repeating(
    source: &mut dyn Source,
    criterion: &mut Criterion,
    period: Period,
    heaps: Range<u64>,
    sink: &mut Collector,
) -> Result<u64> {
    // A mask may count the heap's parity, which an odd period would swap.
    let stride = if matches!(criterion, Criterion::Rare(_)) {
        period.period.saturating_mul(2)
    } else {
        period.period
    };
    let stride_end = heaps.start.saturating_add(stride).min(heaps.end);
    let budget = source.budget().clone();
    let mut first = Vec::new();
    let mut has_room = true;
    let mut next = heaps.start;
    while next < stride_end {
        next = criterion.scan_some(source, next..stride_end, &mut |found| {
            has_room = has_room && budget.make_room(&mut first, found.len(), "a period").is_ok();
            if has_room {
                first.extend_from_slice(found);
            }
            sink.take(found)
        })?;
        // With so many heaps in a period, reading on costs little for each.
        if sink.is_full() || !has_room {
            return Ok(next);
        }
    }
    // A value that recurs is no record.
    if !first.is_empty() && !matches!(criterion, Criterion::Above(_)) {
        let lap = |laps: u64| {
            first.iter().map(move |heap| heap.saturating_add(laps.saturating_mul(stride)))
        };
        sink.drain((1..).flat_map(lap).take_while(|&heap| heap < heaps.end))?;
    }
    Ok(heaps.end)
}

/// With a saltus, each place in the period has a value once at most.
fn list_rising(
    source: &mut dyn Source,
    wanted: u64,
    period: Period,
    heaps: Range<u64>,
    sink: &mut Collector,
) -> Result<u64> {
    let budget = source.budget().clone();
    let reaches_wanted = |(heap, value): (u64, u64)| {
        let gain = wanted.checked_sub(value).filter(|gain| gain.is_multiple_of(period.saltus))?;
        (gain / period.saltus)
            .checked_mul(period.period)?
            .checked_add(heap)
            .filter(|&heap| heap < heaps.end)
    };
    let mut found = Vec::new();
    source.each(
        heaps.start..heaps.start.saturating_add(period.period).min(heaps.end),
        &mut |start, values| {
            let hits = || (start..).zip(values.iter()).filter_map(reaches_wanted);
            budget.make_room(&mut found, hits().count(), "the list of heaps")?;
            found.extend(hits());
            Ok(())
        },
    )?;
    found.sort_unstable();
    sink.take(&found).map(|()| heaps.end)
}

/// Lists `heaps` without reading them, since the period may be far too long for that.
pub fn list_single_range(
    game: SingleRange,
    criterion: Criterion,
    heaps: Range<u64>,
    sink: &mut Collector,
) -> Result<()> {
    let is_wanted = |&heap: &u64| heap < heaps.end;
    match criterion {
        Criterion::Value(value) => {
            let places = game.places_of(value);
            if places.is_empty() {
                return Ok(());
            }
            let in_lap = |lap: u64| {
                let start = lap.saturating_mul(game.period);
                start.saturating_add(places.start).max(heaps.start)
                    ..start.saturating_add(places.end)
            };
            // Only the first lap can be empty before the laps pass the last heap.
            let laps = heaps.start / game.period..=heaps.end / game.period;
            sink.drain(laps.flat_map(in_lap).take_while(is_wanted))
        }
        Criterion::Above(largest) => {
            let values = largest.map_or(0, |largest| largest + 1)..=game.value(game.period - 1);
            sink.drain(values.map(|value| game.places_of(value).start).take_while(is_wanted))
        }
        Criterion::Rare(_) => unreachable!("a subtraction game has no mask"),
    }
}
