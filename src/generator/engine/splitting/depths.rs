//! How far back the witnesses of past heaps reached, which the window certificate rests on.

/// Pairs of an end and a depth, with ascending ends and descending depths. Each heap has its
/// witnesses within the depth of the first pair that ends after it.
#[derive(Default)]
pub struct Depths(Vec<(u64, u64)>);

impl Depths {
    pub const UNKNOWN: u64 = u64::MAX;

    pub fn from_pairs(pairs: Vec<(u64, u64)>) -> Self {
        Self(pairs)
    }

    pub fn pairs(&self) -> &[(u64, u64)] {
        &self.0
    }

    /// Takes note that the heaps since the last note, up to `end`, have their witnesses within
    /// `depth`.
    pub fn note(&mut self, end: u64, depth: u64) {
        while self.0.pop_if(|&mut (_, earlier)| earlier <= depth).is_some() {}
        self.0.push((end, depth));
    }

    /// The depth that serves every heap from `from` on.
    pub fn deepest_from(&self, from: u64) -> Option<u64> {
        self.0.iter().find(|&&(end, _)| end > from).map(|&(_, depth)| depth)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_depth_from_a_heap_on_is_the_largest_noted_since_and_survives_saving() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut depths = Depths::default();
        let mut of_each_heap = Vec::new();
        for _ in 0..60 {
            let depth = rng.u64(..12);
            of_each_heap.resize(of_each_heap.len() + rng.usize(1..4), depth);
            depths.note(of_each_heap.len() as u64, depth);
            depths = Depths::from_pairs(depths.pairs().to_vec());
            for from in 0..=of_each_heap.len() {
                assert_eq!(
                    depths.deepest_from(from as u64),
                    of_each_heap[from..].iter().copied().max()
                );
            }
        }
    }
}
