//! Moves that leave a *stretch* of a progression, as Ruler's `[n-i for i in 1..k] for k in 0..n-1`
//! does.
//!
//! The parts do not depend on `k`, and only the ends of their list do. Given the xor of the values
//! up to each `i`, a move is worth the xor of two of those, however many parts it has.

use std::ops::Range;

use super::gather::Gatherer;
use super::kernel::{Progression, mark_progressions};
use super::linear::{Linear, Ramp};
use super::plan::Stretch;
use crate::base::values::{Slice, Value, each_width};
use crate::game::rule::syntax::Binary;
use crate::game::rule::{MOST_PARTS, Stop, Walker};

impl Gatherer<'_> {
    /// Adds the moves of the `passing` turns of a loop that starts at `first`. False if they need
    /// another way.
    pub fn add_stretches(
        &mut self,
        stretch: &Stretch,
        first: i64,
        passing: Range<i64>,
        walker: &mut Walker,
    ) -> Result<bool, Stop> {
        let ramp = |end: &Linear| end.ramp(&walker.slots, first);
        let (Some(low), Some(high)) = (ramp(&stretch.ends[0]), ramp(&stretch.ends[1])) else {
            return Ok(false);
        };
        let Some(span) = high.combined(Binary::Subtract, low) else { return Ok(false) };
        let turns = span.keep_natural(passing.clone());
        if turns.is_empty() {
            return Ok(false);
        }
        let ends_of = |ramp: Ramp| [ramp.at(turns.start), ramp.at(turns.end - 1)];
        let lowest = ends_of(low)[0].min(ends_of(low)[1]);
        let len = ends_of(high)[0].max(ends_of(high)[1]) - lowest + 1;
        if len > MOST_PARTS as i64 || !self.find_ramps(&stretch.coordinates, lowest, walker) {
            return Ok(false);
        }
        let count = turns.end - turns.start;
        let all_parts = count * (ends_of(span)[0] + ends_of(span)[1] + 2) / 2;
        let Some(places) =
            self.places_of(&self.scratch.ramps, &(0..len)).filter(|_| len <= all_parts)
        else {
            return Ok(false);
        };
        if self.known_turns(places, 0..len) != (0..len) || self.table.largest > u32::MAX.into() {
            return Err(Stop::DOUBT);
        }
        walker.count(all_parts as u64)?;
        walker.pass((len + count) as u64 / 16, &self.setup.budget)?;

        let running = &mut self.scratch.running_xors;
        running.resize(len as usize + 1, 0);
        each_width!(Slice, self.table.values, values => xor_up_to_each(values, places, &mut running[1..]));
        let among_running = |end: Ramp, past: i64| Progression {
            start: (end.at(turns.start) + past - lowest) as usize,
            step: end.step as isize,
        };
        let ends = [among_running(low, 0), among_running(high, 1)];
        let marks = self.options.marks();
        mark_progressions(
            self.setup.tuning.platform,
            Slice::U32(running),
            &ends,
            count as usize,
            marks,
        );
        // The other turns leave nothing.
        marks[0] |= u8::from(turns != passing);
        Ok(true)
    }
}

fn xor_up_to_each<T: Value>(values: &[T], places: Progression, xors: &mut [u32]) {
    let mut sum = 0;
    let add = |(xor, &value): (&mut u32, &T)| {
        sum ^= value.into() as u32;
        *xor = sum;
    };
    match places.step {
        1 => xors.iter_mut().zip(&values[places.start..]).for_each(add),
        -1 => xors.iter_mut().zip(values[..=places.start].iter().rev()).for_each(add),
        _ => xors.iter_mut().zip((0..).map(|turn| &values[places.skip(turn).start])).for_each(add),
    }
}
