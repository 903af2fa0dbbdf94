//! Checking a native table: every checksum, and then a sample of heaps against the definition.

use std::ops::{ControlFlow, Range};
use std::time::{Duration, Instant};

use super::Table;
use crate::engine::value_by_definition;
use crate::error::Result;

/// One heap of a huge table has more options than can be listed, so the sample is cut off.
const TIME_LIMIT: Duration = Duration::from_secs(10);
/// The definition keeps a bit for each value, so larger ones are not followed.
const LARGEST_OPTION: u64 = 1 << 28;

pub struct Verdict {
    pub damaged: Vec<Range<u64>>,
    /// How many heaps were recomputed.
    pub recomputed: u64,
}

pub fn verify(table: &mut Table, sample: u64, proceed: &dyn Fn(u64) -> Result<()>) -> Result<Verdict> {
    let mut damaged = table.damage(proceed)?;
    let (game, period, good) =
        (table.game().clone(), table.period(), damaged.first().map_or(table.len(), |range| range.start));
    let (values, moves) = (table.first(good)?, game.moves(good));
    let (deadline, mut lookups, mut recomputed) = (Instant::now() + TIME_LIMIT, 0u64, 0);
    let sample = sample.min(good);
    for index in 0..sample {
        // The last heap first, and then evenly down to heap 0.
        let heap = good - 1 - (u128::from(good - 1) * u128::from(index) / u128::from((sample - 1).max(1))) as u64;
        proceed(good)?;
        let expected = value_by_definition(&moves, heap, |part| {
            lookups += 1;
            let is_late = lookups.is_multiple_of(1 << 16) && (Instant::now() > deadline || proceed(good).is_err());
            let value = values.get(part as usize);
            if is_late || value > LARGEST_OPTION { ControlFlow::Break(()) } else { ControlFlow::Continue(value) }
        });
        let ControlFlow::Continue(expected) = expected else { break };
        let by_period = |period: crate::Period| {
            let (earlier, laps) = period.reduce(heap);
            period.raise(values.get(earlier as usize), laps).ok()
        };
        if values.get(heap as usize) != expected || period.is_some_and(|period| by_period(period) != Some(expected)) {
            damaged.push(heap..heap + 1);
        }
        recomputed += 1;
    }
    proceed(good)?;
    damaged.sort_by_key(|range| range.start);
    Ok(Verdict { damaged, recomputed })
}
