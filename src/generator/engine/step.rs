//! What every engine does: one step after another.

use super::{History, Setup};
use crate::base::error::Result;

/// A way to compute a game's values.
///
/// A [`Computation`](super::Computation) calls [`Engine::step`] again and again. Between two calls
/// it may append values that came from a table or a checkpoint, so the next heap is always
/// `history.len()`, and an engine that keeps state checks that this is where it stopped. `setup`
/// may also have gained threads.
///
/// The history holds every value, in `history.tail()`, unless the game's moves are finitely many
/// and leave one heap at most. Then the tail starts at `history.tail_start()`, and reaches back
/// over the longest move and some heaps more. A second, fresh engine then replays dropped heaps
/// from any such tail, so an engine for those games returns only [`Step::Appended`]. The history of
/// [`Splitting`](super::splitting::Splitting) is trimmed too, and it replays by a method of its
/// own.
pub trait Engine: Send + Sync {
    /// Appends certain values, with [`History::push`] or [`History::extend`], until `history.len()`
    /// is `until` at most. After an error, what was appended is still certain.
    ///
    /// The history is trimmed, and the work can be stopped, only between steps. So a step returns
    /// within some milliseconds, and appends not many more than `setup.tuning.least_held` values.
    fn step(&mut self, history: &mut History, setup: &Setup, until: u64) -> Result<Step>;
}

/// How an engine's step ended.
pub enum Step {
    /// It did its work, which nearly always appends values.
    Appended,
    /// The next heap needs this many of the first values and of the latest ones.
    NeedsHistory(u64),
    /// Another engine is to go on, with every value held.
    HandOver(Box<dyn Engine>),
}
