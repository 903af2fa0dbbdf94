//! Games whose moves leave at most two heaps, by the sparse-space method.
//!
//! Under a [`Mask`], only a split with exactly one rare part is worth a common value. So the rare
//! heaps alone give the least common value that is no option: the candidate. It is the heap's value
//! if every rare value below it has a witness among the options. This is exact for any mask, and
//! fast for one with few rare heaps.
//!
//! [`dense`] looks at each heap's own splits, and can do anything. [`sparse`] takes over whenever
//! rare heaps have been absent for a while, and hands back the first heap that it cannot
//! certify.

mod dense;
mod depths;
mod held;
pub mod kernel;
mod mask;
mod space;
mod sparse;

pub use mask::{Mask, walsh_hadamard};
pub use space::Space;

use super::general::General;
use super::{Engine, History, Method, Setup, Step, Tuning};
use crate::base::error::Result;
use crate::base::values::{Slice, width_of};
use crate::game::Code;
use dense::Dense;
use depths::Depths;
use sparse::{Replayer, Sparse};

/// Both methods hold values in this many bytes at most.
const MOST_VALUE_BYTES: usize = 2;

/// What a trimmed history does not tell about the heaps that it has dropped.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    /// Every heap that is rare under it lies in the head.
    pub mask: Mask,
    pub max_value: u64,
    /// The pairs of [`Depths`].
    pub depths: Vec<(u64, u64)>,
}

pub struct Splitting {
    space: Space,
    depths: Depths,
    dense: Dense,
    sparse: Sparse,
    /// The sparse method starts at this heap or later.
    calm_from: u64,
    /// The number of rare heaps at which the mask is chosen again.
    next_choice: usize,
}

impl Engine for Splitting {
    fn step(&mut self, history: &mut History, setup: &Setup, until: u64) -> Result<Step> {
        debug_assert!(history.holds(self.space.reach()), "a rare heap has been dropped");
        if history.width() > MOST_VALUE_BYTES {
            Ok(Step::HandOver(Box::new(General::new(&self.space.code))))
        } else if self.sparse.is_running() || history.len() >= self.calm_heap(setup) {
            self.run_sparse(history, setup, until)
        } else {
            self.run_dense(history, setup, until)
        }
    }
}

impl Splitting {
    pub fn handles(code: &Code) -> bool {
        code.most_parts() == 2 && (code.block().is_empty() || code.takes_any_large_heap_whole())
    }

    pub fn new(code: &Code, tuning: &Tuning) -> Self {
        Self {
            space: Space { wide_from: tuning.threshold(u64::MAX, 40), ..Space::new(code) },
            depths: Depths::default(),
            dense: Dense::default(),
            sparse: Sparse::default(),
            calm_from: 0,
            next_choice: 16,
        }
    }

    pub fn space(&self) -> &Space {
        &self.space
    }

    /// The heap from which the sparse method takes over if no rare heap comes first. `u64::MAX` if
    /// it does not suit these values.
    fn calm_heap(&self, setup: &Setup) -> u64 {
        let calm =
            sparse::tuning::CALM_HEAPS + self.space.reach() / sparse::tuning::REACH_PER_CALM_HEAP;
        let pays = self.space.rare.len() <= sparse::tuning::MOST_WIDE_RARE_HEAPS
            || self.space.packed_width() == Some(1);
        let suits = setup.tuning.methods.takes(Method::Sparse, pays)
            && Sparse::handles(&self.space, &setup.budget);
        let learning =
            self.space.largest_packed().saturating_pow(2) / dense::tuning::SQUARED_VALUES_PER_HEAP;
        let is_eager = setup.tuning.methods.forces(Method::Sparse) || setup.tuning.tiny_thresholds;
        let earliest = self.calm_from.max(if is_eager { 0 } else { learning });
        let is_repaid = setup.budget.goal / dense::tuning::GOAL_PER_LEARNING_HEAP >= learning;
        if suits && (is_eager || is_repaid) {
            earliest.max(self.space.reach() + calm)
        } else {
            u64::MAX
        }
    }

    fn run_sparse(&mut self, history: &mut History, setup: &Setup, until: u64) -> Result<Step> {
        let checked = self.sparse.run(&mut self.space, history, setup, until);
        // After an error, values may have been certified to an unknown depth.
        self.depths
            .note(history.len(), checked.as_ref().map_or(Depths::UNKNOWN, |checked| checked.depth));
        if checked?.stopped {
            self.calm_from = history.len() + sparse::tuning::CALM_HEAPS;
        }
        Ok(Step::Appended)
    }

    fn run_dense(&mut self, history: &mut History, setup: &Setup, until: u64) -> Result<Step> {
        self.check_room_for_rare_heaps(setup)?;
        let most_work = dense::tuning::CYCLES_PER_STEP * setup.budget.threads as u64;
        let mut work = 0;
        while history.len() < until && work < most_work && history.width() <= MOST_VALUE_BYTES {
            let old_mask = self.space.mask;
            let calm_heap = self.calm_heap(setup);
            let scanned =
                self.dense.compute_block(&mut self.space, history, setup, calm_heap, until);
            let longest_move = self.space.code.prefix_len();
            let depth =
                scanned.as_ref().map_or(Depths::UNKNOWN, |scanned| scanned.depth + longest_move);
            self.depths.note(history.len(), depth);
            self.review_mask(history, setup, old_mask);
            let scanned = scanned?;
            if scanned.starved {
                return ask_for_more(history);
            }
            if history.len() >= self.calm_heap(setup) || setup.budget.check_stop().is_err() {
                break;
            }
            work += scanned.work;
        }
        Ok(Step::Appended)
    }

    /// The list grows by doubling, so it may take twice the room of its entries.
    fn check_room_for_rare_heaps(&self, setup: &Setup) -> Result<()> {
        setup
            .budget
            .check_scratch(2 * size_of_val(&self.space.rare[..]) as u64, "listing the rare heaps")
    }

    /// Follows up on new values, which came under `old_mask`.
    fn review_mask(&mut self, history: &History, setup: &Setup, old_mask: Mask) {
        if self.space.rare.len() >= self.next_choice
            && history.is_whole()
            && history.width() <= MOST_VALUE_BYTES
        {
            self.space.choose_mask(setup.tuning.platform, history.tail());
            // A choice costs a pass over the values, which this many rare heaps have paid for.
            self.next_choice = self.space.rare.len() + self.space.rare.len() / 8 + 8;
        }
        if self.space.mask != old_mask {
            self.depths.note(history.len(), Depths::UNKNOWN);
            self.sparse = Sparse::default();
            self.dense.change_mask();
        }
    }

    /// Like a step, with values that were computed before.
    pub fn adopt(&mut self, history: &mut History, setup: &Setup, values: Slice) -> Result<Step> {
        self.check_room_for_rare_heaps(setup)?;
        // Short steps at first let the mask settle before many heaps are listed under a poor one.
        let values = values.take(history.len() / 2 + 64);
        history.reserve(values.len(), values.max())?;
        let before = self.space.bookmark();
        self.space.register_all(setup.tuning.platform, history.len(), values);
        if self.space.rare.len() > before.rare_heaps && !history.is_whole() {
            // The dropped heaps are replayed without the new rare heap, and then it is taken in.
            self.space.return_to(before);
            return Ok(Step::NeedsHistory(history.len()));
        }
        history.extend(values)?;
        self.sparse.stop();
        self.depths.note(history.len(), Depths::UNKNOWN);
        self.review_mask(history, setup, before.mask);
        Ok(Step::Appended)
    }

    /// How far back the moves to common values reach. `None` once values are too large to replay.
    pub fn farthest_tap(&self) -> Option<u64> {
        (width_of(self.space.max_value) <= MOST_VALUE_BYTES).then(|| self.space.reach())
    }

    pub fn deciding_depth(&self, from: u64) -> Option<u64> {
        Some(self.depths.deepest_from(from)?.max(self.farthest_tap()?))
    }

    pub fn replayer(&self) -> Replayer {
        Replayer::new(self.space.clone())
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            mask: self.space.mask,
            max_value: self.space.max_value,
            depths: self.depths.pairs().to_vec(),
        }
    }

    /// Goes on from a saved state. `None` if the snapshot and the history do not fit together.
    pub fn restore(
        &mut self,
        history: &History,
        setup: &Setup,
        snapshot: Option<Snapshot>,
    ) -> Option<()> {
        let snapshot =
            snapshot.or_else(|| history.is_whole().then(|| self.blank_snapshot(history)))?;
        if !self.is_plausible(&snapshot, history) {
            return None;
        }
        self.space.max_value = snapshot.max_value;
        self.depths = Depths::from_pairs(snapshot.depths);
        self.space.use_mask(setup.tuning.platform, snapshot.mask, history.head());
        self.review_mask(history, setup, snapshot.mask);
        let has_rare_tail =
            || snapshot.mask.any_rare(setup.tuning.platform, history.tail_start(), history.tail());
        (history.is_whole() || !has_rare_tail()).then_some(())
    }

    /// What can be told of a whole history that another engine saved.
    fn blank_snapshot(&self, history: &History) -> Snapshot {
        let depths = vec![(history.len(), Depths::UNKNOWN)];
        Snapshot { mask: self.space.mask, max_value: history.largest_held(), depths }
    }

    fn is_plausible(&self, snapshot: &Snapshot, history: &History) -> bool {
        let Snapshot { mask, max_value, .. } = *snapshot;
        let most_options = history.len().saturating_mul(history.len());
        (1..1 << 32).contains(&mask.bits)
            && mask.parity.is_none_or(|parity| self.space.allowed_parity() == Some(parity))
            && (history.largest_held()..=most_options).contains(&max_value)
            && width_of(max_value) == history.width()
    }
}

/// Asks for more of the history, since a witness or a rare heap's proof lies beyond it.
fn ask_for_more(history: &History) -> Result<Step> {
    let held = history.head().len().min(history.tail().len()) as u64;
    let wider = (4 * held).min(history.largest_keep());
    if wider <= held {
        return Err(history.too_large(2 * history.len()));
    }
    Ok(Step::NeedsHistory(wider))
}
