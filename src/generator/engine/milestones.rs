//! Stretches to replay from, at even distances, so that any heap costs a small part of the run.
//!
//! They end at the multiples of a power of two. When there would be too many, that doubles and
//! every other one goes. The history's landmarks serve for replay too, but lie ever further apart,
//! as the search for a period needs.

use super::Stretch;

/// So a gap is at most a thousandth of the heaps, where the bytes allow it.
const MOST: u64 = 1 << 11;
const MOST_BYTES: u64 = 32 << 20;
/// They hold at most one heap in so many.
const LEAST_GAP_IN_REACHES: u64 = 64;

#[derive(Clone, Default)]
pub struct Milestones(pub Vec<Stretch>);

impl Milestones {
    /// Copies from `tail` the `reach` values before each multiple that has been passed.
    pub fn extend(&mut self, tail: &Stretch, reach: u64, least_gap: u64, memory: u64) {
        let bytes_each = reach.saturating_mul(tail.values.width() as u64);
        let most = (MOST_BYTES.min(memory / 32) / bytes_each).min(MOST);
        let Some(needed_gap) = tail.end().checked_div(most) else { return self.0.clear() };
        let gap = needed_gap.max(least_gap).max(LEAST_GAP_IN_REACHES * reach).next_power_of_two();
        let after = self.0.last().map_or(0, Stretch::end);
        for end in ((after + 1).max(tail.start + reach).next_multiple_of(gap)..=tail.end())
            .step_by(gap as usize)
        {
            self.0.retain(|old| old.end().is_multiple_of(gap) && old.holds(reach));
            self.0
                .extend(tail.from(end - reach).map(|all| Stretch::ending_at(end, all.take(reach))));
        }
    }
}
