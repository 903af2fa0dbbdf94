//! How many targets a first visit to a round takes. Too many cost layers and hits, and too few
//! bring the heap back for a second visit. The best number differs twofold between games, so it
//! follows the second visits.

use super::tuning;

/// A factor on the usual number of targets.
#[derive(Clone, Copy)]
pub struct Breadth(f64);

impl Default for Breadth {
    fn default() -> Self {
        Self(1.0)
    }
}

impl Breadth {
    pub fn widen(self, targets: u64) -> usize {
        (self.0 * targets as f64) as usize
    }

    /// Takes in that so many `heaps` have made so many `second_visits`.
    pub fn adjust(&mut self, heaps: usize, second_visits: usize) {
        let excess = second_visits as f64 - tuning::SECOND_VISITS_PER_HEAP * heaps as f64;
        let change = excess / heaps.max(tuning::HEAPS_PER_ADJUSTMENT) as f64;
        self.0 = (self.0 * (change / 2.0).exp()).clamp(1.0, tuning::MOST_BREADTH);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn second_visits_widen_it_up_to_a_limit_and_their_absence_narrows_it_again() {
        let mut breadth = Breadth::default();
        for (second_visits, targets) in [(1000, 25), (0, 10)] {
            (0..100).for_each(|_| breadth.adjust(1000, second_visits));
            assert_eq!(breadth.widen(10), targets);
        }
    }
}
