//! Statistics of a game's values, without storing them.

pub mod count;
mod single_range;
mod tally;

use std::ops::Range;
use std::path::Path;

use tally::LARGEST_COUNTED;
pub use tally::Tally;

use crate::engine::Mask;
use crate::error::Result;
use crate::period::Period;
use crate::rules::{Game, Rules};
use crate::sequence::checkpoint::{Checkpoint, Task};
use crate::sequence::{Sequence, Source};

/// The tally of heaps 0 to `last_heap`, going on from `checkpoint` and saving to it.
pub fn of_game(sequence: &mut Sequence, last_heap: u64, checkpoint: Option<&Path>) -> Result<Tally> {
    let Some(path) = checkpoint else { return of_heaps(sequence, 0..last_heap + 1, LARGEST_COUNTED) };
    let (mut checkpoint, counts) = Checkpoint::resume(path, Task::Stats, sequence, last_heap)?;
    let mut tally = Tally::from_words(&counts).ok_or_else(|| checkpoint.damaged())?;
    let counted = count(sequence, &mut tally, last_heap + 1, &mut |sequence, tally| match checkpoint.is_due() {
        true => checkpoint.save(sequence, &tally.to_words()),
        false => Ok(()),
    });
    checkpoint.save(sequence, &tally.to_words()).and(counted).map(|()| tally)
}

/// The tally of `heaps`, with a histogram unless a value exceeds `largest_counted`.
pub fn of_heaps(sequence: &mut Sequence, heaps: Range<u64>, largest_counted: u64) -> Result<Tally> {
    let mut tally = Tally::new(heaps.start, largest_counted);
    count(sequence, &mut tally, heaps.end, &mut |_, _| Ok(())).map(|()| tally)
}

type Pause<'a> = &'a mut dyn FnMut(&Sequence, &Tally) -> Result<()>;

fn count(sequence: &mut Sequence, tally: &mut Tally, end: u64, pause: Pause) -> Result<()> {
    if let Some(moves) =
        sequence.game().single_range().filter(|_| sequence.proved().is_some() && sequence.stored() == 0)
    {
        *tally = single_range::tally(moves, tally.first..end, tally.largest_counted);
    }
    let config = sequence.config().clone();
    while tally.end < end {
        if let Some(period) = sequence.proved().filter(|period| tally.end >= period.end().max(sequence.stored())) {
            skip_periods(sequence, tally, period, end)?;
        }
        if tally.end < end {
            sequence.visit_next(tally.end..end, &mut |values| {
                tally.add(values, &config);
                Ok(())
            })?;
        }
        config.check_scratch(36 * tally.counts().map_or(0, <[_]>::len) as u64, "the histogram")?;
        pause(sequence, tally)?;
    }
    Ok(())
}

/// Counts most of what is left without reading it.
fn skip_periods(sequence: &mut Sequence, tally: &mut Tally, period: Period, end: u64) -> Result<()> {
    // Heaps are counted by parity, which an odd period would swap.
    let stride = period.period.saturating_mul(1 + period.period % 2);
    let strides = (end - tally.end) / stride;
    if strides < 2 {
        return Ok(());
    }
    if period.saltus == 0 {
        let (config, mut one) = (sequence.config().clone(), Tally::new(tally.end, tally.largest_counted));
        sequence.each(tally.end..tally.end + stride, &mut |_, values| {
            one.add(values, &config);
            Ok(())
        })?;
        tally.add_repeated(&one, strides);
    } else if sequence.value(end - 1)? > tally.largest_counted {
        // No zero is left, there will be no histogram, and the largest value is in the last period.
        tally.skip_to(end - period.period);
    }
    Ok(())
}

/// The sparse space that the counts show.
pub struct Rare {
    pub mask: Mask,
    pub count: u64,
    pub last: Option<u64>,
}

pub fn rare(game: &Game, tally: &Tally) -> Option<Rare> {
    let Rules::Code(code) = game.rules() else { return None };
    let counts = tally.counts().filter(|_| code.most_parts() == 2)?;
    let (mask, count) = Mask::best(counts, Mask::parity_of(code));
    Some(Rare {
        mask,
        count,
        last: tally.latest_heaps().filter(|&(heap, value)| !mask.is_common(heap, value)).map(|(heap, _)| heap).max(),
    })
}
