//! Subtraction games with so few moves that a heap's options fit one word.
//!
//! It needs no set-up, and so suits the small sets of a sweep, most of which repeat within some
//! hundreds of heaps.

use super::tuning;
use crate::base::error::Result;
use crate::base::values::{Value, each_width};
use crate::game::Run;
use crate::generator::engine::{History, Method, Setup};

/// A value is at most the number of moves, so this bit of a word is never the mex.
const SPARE_BIT: u64 = u64::BITS as u64 - 1;

pub struct FewMoves {
    /// Descending, so that only the last look-up waits for the heap before.
    moves: Vec<usize>,
}

impl FewMoves {
    /// `None` if the moves are too many.
    pub fn new(runs: &[Run], setup: &Setup) -> Option<Self> {
        let count: u64 = runs.iter().map(|run| run.len()).sum();
        let pays = count <= setup.tuning.threshold(tuning::MOST_FEW_MOVES, 3);
        (count < SPARE_BIT && setup.tuning.methods.takes(Method::FewMoves, pays)).then(|| {
            let mut moves = Vec::with_capacity(count as usize);
            moves.extend(runs.iter().flat_map(|run| run.first as usize..=run.last as usize).rev());
            Self { moves }
        })
    }

    /// Appends some values, up to `until` in all.
    pub fn extend(&self, history: &mut History, setup: &Setup, until: u64) -> Result<()> {
        let count = (until - history.len()).min(setup.tuning.least_held) as usize;
        each_width!(Values, history.reserve(count, 0)?, tail => self.append(tail, count));
        Ok(())
    }

    /// A tail shorter than a move starts at heap 0.
    fn append<T: Value>(&self, tail: &mut Vec<T>, count: usize) {
        let start = tail.len();
        tail.resize(start + count, T::truncated(0));
        for heap in start..start + count {
            let before = &tail[..heap];
            let rests = self.moves.iter().filter_map(|&taken| before.get(heap.wrapping_sub(taken)));
            let options = rests.fold(0u64, |set, &value| set | 1 << value.into().min(SPARE_BIT));
            tail[heap] = T::truncated(options.trailing_ones().into());
        }
    }
}
