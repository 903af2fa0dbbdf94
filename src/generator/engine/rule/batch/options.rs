//! The options of a batch's positions: a bit set for each lane, and the moves that *wait*, since
//! they leave a position that the table still lacks.

use super::columns::ColumnStack;
use super::lanes::Lanes;
use super::numbers::Numbers;
use crate::base::budget::Budget;
use crate::base::values::Slice;
use crate::generator::engine::rule::kernel::{
    NO_OPTION, SetWords, look_up_places, mark_lanes, start_sums, xor_run,
};
use crate::generator::engine::rule::lookup::Lookup;
use crate::generator::engine::rule::ramp::Ramp;
use crate::generator::engine::rule::tuning::{BATCH_LANES, MOST_WAITING_PARTS};

/// With larger values, the sets of one batch would take more than 32 MB.
const LARGEST_BOUND: usize = 1 << 20;

#[derive(Default)]
pub struct BatchOptions {
    pub(super) len: usize,
    /// The positions between the table's end and the batch's first.
    pub(super) lead: usize,
    /// Word `w` of each lane's set of values.
    pub(super) sets: Vec<SetWords>,
    pub(super) waiting: Vec<WaitingMove>,
    /// Those of each waiting move in turn. Each lane has the number of its part among the positions
    /// after the table, from 1 on, or else 0.
    pub(super) waiting_parts: Vec<[u16; BATCH_LANES]>,
    /// As many as the memory allows.
    most_waiting_parts: usize,
    /// For each lane, the xor of the values of the move at hand.
    sums: Vec<u32>,
}

pub(super) struct WaitingMove {
    /// For each lane, the xor of the parts that the table holds, or [`NO_OPTION`].
    pub sums: [u32; BATCH_LANES],
    /// The number of its parts that the table lacks in some lane.
    pub parts: usize,
}

impl BatchOptions {
    /// Starts afresh. `None` if the values of the `table` are too large.
    pub(super) fn start(
        &mut self,
        len: usize,
        lead: usize,
        table: &Lookup,
        budget: &Budget,
    ) -> Option<()> {
        let room = (budget.scratch() / budget.threads as u64) as usize;
        let words = table.bound().div_ceil(64);
        // Taking the mexes needs up to twice as much again as the sets.
        if table.bound() > LARGEST_BOUND || 3 * words * size_of::<SetWords>() > room {
            return None;
        }
        self.len = len;
        self.lead = lead;
        self.sets.clear();
        self.sets.resize(words, SetWords::EMPTY);
        self.waiting.clear();
        self.waiting_parts.clear();
        self.most_waiting_parts = MOST_WAITING_PARTS.min(room / (2 * size_of::<WaitingMove>()));
        self.sums.resize(BATCH_LANES, 0);
        Some(())
    }

    /// Adds a move whose `parts` lie at these places. `None` if too many moves wait.
    #[inline]
    pub(super) fn add(
        &mut self,
        parts: &[Numbers],
        lanes: Lanes,
        columns: &mut ColumnStack,
        table: Slice,
    ) -> Option<()> {
        let range = lanes.range();
        // A part that is the same in every lane is looked up once.
        let common_value = |part: &Numbers| {
            let place = part.as_fixed()? as usize;
            (place < table.len()).then(|| table.get(place) as u32)
        };
        let common_sum = parts.iter().filter_map(common_value).fold(0, |sum, value| sum ^ value);
        let sums = &mut self.sums[range.clone()];
        start_sums(columns.platform, sums, common_sum, columns.gaps(lanes));

        let waiting_before = self.waiting_parts.len();
        for &part in parts.iter().filter(|part| common_value(part).is_none()) {
            self.add_part(part, lanes, columns, table);
        }

        let sums = &self.sums[range.clone()];
        match self.waiting_parts.len() - waiting_before {
            0 => mark_lanes(columns.platform, sums, range.start, &mut self.sets),
            parts => {
                let mut waiting = WaitingMove { sums: [NO_OPTION; BATCH_LANES], parts };
                waiting.sums[range].copy_from_slice(sums);
                self.waiting.push(waiting);
            }
        }
        (self.waiting_parts.len() <= self.most_waiting_parts).then_some(())
    }

    /// Xors the part's value into the sum of each lane. If the table lacks it in any, it waits.
    #[inline]
    fn add_part(&mut self, places: Numbers, lanes: Lanes, columns: &mut ColumnStack, table: Slice) {
        let range = lanes.range();
        let sums = &mut self.sums[range.clone()];
        let must_wait = columns.largest(places, lanes) >= table.len() as i64;
        let mut waiting_part = None;
        if must_wait {
            self.waiting_parts.push([0; BATCH_LANES]);
            waiting_part = self.waiting_parts.last_mut().map(|part| &mut part[range.clone()]);
        }
        if let Some(ramp @ Ramp { step: 1, .. }) = places.as_ramp() {
            // The parts are neighbours. Those that the table holds come first.
            let first = ramp.at(range.start as i64) as usize;
            xor_run(columns.platform, table, first.min(table.len()), sums);
            for (number, lane) in waiting_part.unwrap_or_default().iter_mut().zip(0..) {
                *number = (first + lane + 1).saturating_sub(table.len()) as u16;
            }
        } else {
            let column = columns.written_out(places, lanes);
            let column = &columns.column(column)[range];
            look_up_places(columns.platform, table, column, sums, waiting_part);
        }
    }
}
