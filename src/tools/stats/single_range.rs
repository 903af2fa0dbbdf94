//! The tally of a single range of moves, in closed form, since its period may be too long to read.

use std::ops::Range;

use super::tally::Tally;
use crate::generator::period::SingleRange;

pub fn tally(game: SingleRange, heaps: Range<u64>, largest_counted: u64) -> Tally {
    let mut tally = Tally::new(heaps.start, largest_counted);
    tally.end = heaps.end;
    tally.last_value = game.value(heaps.end - 1);
    note_records(game, &mut tally);
    for value in 0..tally.counts.len() {
        for (lap, parity) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let alike = Alike::new(game, value as u64, lap, parity);
            let before = alike.count_below(heaps.start);
            let through = alike.count_below(heaps.end);
            if through > before {
                tally.counts[value][parity as usize] += (through - before) as u64;
                let latest = &mut tally.latest[value][parity as usize];
                *latest = (*latest).max(alike.nth(through - 1));
            }
        }
    }
    tally
}

/// Values rise until the period ends, so the records are over by then.
fn note_records(game: SingleRange, tally: &mut Tally) {
    let left_of_period = game.period - 1 - tally.first % game.period;
    let last_rising = tally.first.saturating_add(left_of_period).min(tally.end - 1);
    let mut heap = tally.first;
    if game.value(last_rising) > tally.largest_counted {
        // Without a histogram only the last record is kept.
        heap = heap.max(last_rising - last_rising % game.period % game.step);
    }
    while heap <= last_rising {
        tally.note_record(heap, game.value(heap));
        heap = game.next_change(heap);
    }
}

/// The heaps of one value and one parity in every second period. Parities repeat after two periods.
struct Alike {
    two_periods: u128,
    parity: u128,
    /// Their numbers among the heaps of that parity in the first two periods.
    ranks: Range<u128>,
}

impl Alike {
    fn new(game: SingleRange, value: u64, lap: u128, parity: u128) -> Self {
        let period = u128::from(game.period);
        let places = game.places_of(value);
        let rank = |place: u64| rank(lap * period + u128::from(place), parity);
        Self { two_periods: 2 * period, parity, ranks: rank(places.start)..rank(places.end) }
    }

    fn count_below(&self, heap: u64) -> u128 {
        let Range { start, end } = self.ranks;
        let in_last =
            rank(u128::from(heap) % self.two_periods, self.parity).clamp(start, end) - start;
        u128::from(heap) / self.two_periods * (end - start) + in_last
    }

    fn nth(&self, index: u128) -> u64 {
        let each = self.ranks.end - self.ranks.start;
        (index / each * self.two_periods + 2 * (self.ranks.start + index % each) + self.parity)
            as u64
    }
}

/// The number of heaps of this parity below `heap`.
fn rank(heap: u128, parity: u128) -> u128 {
    (heap + 1 - parity) / 2
}
