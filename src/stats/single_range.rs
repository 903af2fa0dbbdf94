//! The tally of a single range of moves, in closed form, since its period may be too long to read.

use std::ops::Range;

use super::tally::Tally;
use crate::period::single_range::{next_change, period, value};
use crate::rules::Run;

pub fn tally(moves: Run, heaps: Range<u64>, largest_counted: u64) -> Tally {
    let (period, mut tally) = (period(moves).period, Tally::new(heaps.start, largest_counted));
    (tally.end, tally.last_value) = (heaps.end, value(moves, heaps.end - 1));
    // Values rise until the period ends, so the records are over by then.
    let last_rising = heaps.start.saturating_add(period - 1 - heaps.start % period).min(heaps.end - 1);
    let largest = value(moves, last_rising);
    let mut heap = heaps.start;
    if largest > largest_counted {
        heap = heap.max(last_rising - last_rising % period % moves.first);
    }
    while heap <= last_rising {
        tally.note_record(heap, value(moves, heap));
        heap = next_change(moves, heap);
    }

    let period = u128::from(period);
    // Parities repeat after two periods, in each of which a value has one stretch of heaps.
    for (value, lap) in (0..tally.counts.len()).flat_map(|value| [(value, 0), (value, 1)]) {
        let place = |value: usize| lap * period + (value as u128 * u128::from(moves.first)).min(period);
        for parity in 0..2 {
            let alike_below = |heap: u128| (heap + 1 - parity) / 2;
            let (from, to) = (alike_below(place(value)), alike_below(place(value + 1)));
            let count_below = |heap: u64| {
                let (laps, rest) = (u128::from(heap) / (2 * period), u128::from(heap) % (2 * period));
                laps * (to - from) + alike_below(rest).clamp(from, to) - from
            };
            let (before, through) = (count_below(heaps.start), count_below(heaps.end));
            if through > before {
                let (laps, index) = ((through - 1) / (to - from), (through - 1) % (to - from));
                let latest = &mut tally.latest[value][parity as usize];
                *latest = (*latest).max((laps * 2 * period + 2 * (from + index) + parity) as u64);
                tally.counts[value][parity as usize] += (through - before) as u64;
            }
        }
    }
    tally
}
