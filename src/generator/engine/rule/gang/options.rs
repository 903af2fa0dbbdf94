//! The options of a gang's positions: a bit set for each lane, and the moves that wait for values
//! of the gang itself.

use super::latest::{LateMove, Latest, Shift, Waiting};
use crate::base::budget::Budget;
use crate::base::values::Slice;
use crate::generator::engine::rule::columns::Columns;
use crate::generator::engine::rule::kernel::{
    GANG, NO_OPTION, SetWords, look_up_places, mark_lanes, start_sums, xor_run,
};
use crate::generator::engine::rule::lanes::Lanes;
use crate::generator::engine::rule::linear::Ramp;
use crate::generator::engine::rule::numbers::Numbers;
use crate::generator::engine::rule::table::Table;

/// The parts of waiting moves, besides shifts. Each takes some kilobytes.
const MOST_WAITING: usize = 1 << 11;
/// With larger values, the sets of a gang would outgrow the caches.
const LARGEST_BOUND: usize = 1 << 16;

#[derive(Default)]
pub struct GangOptions {
    len: usize,
    /// The positions between the table's end and the gang's first.
    lead: usize,
    /// Word `w` of each lane's set of values.
    sets: Vec<SetWords>,
    shifts: Vec<Shift>,
    waiting: Vec<LateMove>,
    /// For each lane, an index into the [`Latest`] values. A lane whose part is in the table has 0.
    late_parts: Vec<[u16; GANG]>,
    /// For each lane, the xor of the values of the move at hand.
    sums: Vec<u32>,
    /// The most late parts that the memory allows.
    most_waiting: usize,
}

impl GangOptions {
    /// Starts afresh. `None` if the values of the `table` are too large.
    pub(super) fn start(
        &mut self,
        len: usize,
        lead: usize,
        table: &Table,
        budget: &Budget,
    ) -> Option<()> {
        let words = table.bound().div_ceil(64);
        let bytes = (words * size_of::<SetWords>() * budget.threads) as u64;
        (table.bound() <= LARGEST_BOUND && budget.has_scratch(bytes)).then_some(())?;
        self.len = len;
        self.lead = lead;
        self.sets.clear();
        self.sets.resize(words, SetWords::EMPTY);
        self.shifts.clear();
        self.waiting.clear();
        self.late_parts.clear();
        self.sums.resize(GANG, 0);
        let room = budget.scratch() as usize / budget.threads / (2 * size_of::<LateMove>());
        self.most_waiting = room.min(MOST_WAITING);
        Some(())
    }

    /// Adds a move whose parts lie at these `places`. `None` if too many moves wait.
    #[inline]
    pub(super) fn add(
        &mut self,
        places: &[Numbers],
        lanes: Lanes,
        columns: &mut Columns,
        table: Slice,
    ) -> Option<()> {
        let platform = columns.platform;
        let known = table.len() as i64;
        let mut range = lanes.range();
        let as_known = |part: &Numbers| part.as_fixed().filter(|&place| place < known);
        let fixed_sum = places
            .iter()
            .filter_map(as_known)
            .fold(0, |sum, place| sum ^ table.get(place as usize)) as u32;
        let mut others = places.iter().filter(|part| as_known(part).is_none());

        // If one part moves in step with the lanes and runs off the table, the lanes from there on
        // are a shift.
        if let (Some(Ramp { start, step: 1 }), None) =
            (others.next().and_then(|part| part.as_ramp()), others.next())
            && start + range.end as i64 > known
            && range.end == self.len
            && !lanes.has_gaps()
        {
            let first_lane = (known - start).max(range.start as i64) as usize;
            let distance = (known + self.lead as i64 - start) as u16;
            self.shifts.push(Shift { first_lane: first_lane as u16, distance, sum: fixed_sum });
            range.end = first_lane;
        }
        if range.is_empty() {
            return Some(());
        }

        // In the other lanes, xor the values that the table holds, and note where it lacks a part.
        start_sums(platform, &mut self.sums[range.clone()], fixed_sum, columns.gaps(lanes));
        let first_late = self.late_parts.len();
        for &part in places.iter().filter(|part| as_known(part).is_none()) {
            let sums = &mut self.sums[range.clone()];
            if let Some(ramp @ Ramp { step: 1, .. }) = part.as_ramp()
                && ramp.at(range.end as i64) <= known
            {
                xor_run(platform, table, ramp.at(range.start as i64) as usize, sums);
                continue;
            }
            let column = columns.written_out(part, lanes);
            let column = &columns.column(column)[range.clone()];
            let late = (columns.extremes(part, lanes)[1] >= known).then(|| {
                self.late_parts.push([0; GANG]);
                let newest = self.late_parts.len() - 1;
                &mut self.late_parts[newest][range.clone()]
            });
            look_up_places(platform, table, column, sums, late);
        }

        if self.late_parts.len() == first_late {
            mark_lanes(platform, &self.sums[range.clone()], range.start, &mut self.sets);
        } else {
            let mut sums = [NO_OPTION; GANG];
            sums[range.clone()].copy_from_slice(&self.sums[range]);
            self.waiting.push(LateMove { sums, parts: self.late_parts.len() - first_late });
        }
        (self.late_parts.len() <= self.most_waiting && self.shifts.len() <= 8 * self.most_waiting)
            .then_some(())
    }

    /// Appends the gang's values to the `latest`, which reach up to its first position.
    pub fn finish(&mut self, latest: &mut Latest) {
        debug_assert_eq!(latest.values().len(), self.lead);
        self.shifts.sort_unstable_by_key(|shift| shift.first_lane);
        // A shift holds from its first lane to the gang's end, so each run of lanes has one more
        // than the run before.
        let mut lane = 0;
        for shifts in 0..=self.shifts.len() {
            let end = self.shifts.get(shifts).map_or(self.len, |next| next.first_lane.into());
            let waiting = Waiting {
                shifts: &self.shifts[..shifts],
                moves: &self.waiting,
                parts: &self.late_parts,
            };
            if lane < end {
                latest.add_lanes(lane..end, &self.sets, waiting);
            }
            lane = end;
        }
    }
}
