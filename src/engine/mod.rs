//! Rules in, certain values out. Nothing here knows a file.
//!
//! An [`Engine`] appends values to a [`History`]. A [`Computation`] owns both, and keeps the
//! history as short as the engine allows. A [`Cursor`] reads any computed heap, replaying the
//! ones that were dropped.

mod candidates;
mod config;
mod general;
mod history;
pub mod kernel;
mod reference;
mod replay;
mod sparse;
mod subtraction;

pub use config::Config;
pub use history::{History, Stretch};
pub use reference::{Mex, value_by_definition};
pub use replay::Cursor;
pub use sparse::{Mask, RareHeap, Scout, Snapshot, walsh_hadamard};

use crate::error::Result;
use crate::rules::{Game, Rules};
use crate::values::Slice;

/// What a sequence holds for each heap. The numbers are stored in checkpoints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    Values = 0,
    /// 0 for a losing heap and 1 for a winning one. For subtraction sets only.
    Outcomes = 1,
}

/// How much of the past an engine needs.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    /// The number of latest values from which the next one can be replayed.
    pub reach: u64,
    /// The number of first values, and of latest values, to hold.
    pub keep: u64,
}

pub trait Engine: Send + Sync {
    /// Appends certain values, up to `until` in all, for some milliseconds. It may append none,
    /// having widened its [`Window`] instead.
    fn extend(&mut self, history: &mut History, until: u64) -> Result<()>;

    /// Like `extend`, with values that were computed before.
    fn adopt(&mut self, history: &mut History, values: Slice) -> Result<()> {
        history.extend(values)
    }

    /// Work towards `until` heaps that another thread can do while the engine goes on from `len`.
    fn lend_scout(&mut self, _len: u64, _until: u64) -> Option<Scout> {
        None
    }

    fn take_back(&mut self, _scout: Scout) {}

    /// `None` if the engine needs every value.
    fn window(&self) -> Option<Window> {
        None
    }

    /// An engine that gives this one's past values again, from any `reach` of them in a row.
    fn replayer(&self) -> Option<Box<dyn Engine>> {
        None
    }

    /// The least known D such that each heap from `from` on was decided by the D values before it
    /// and the first D values.
    fn deciding_depth(&self, _from: u64) -> Option<u64> {
        None
    }

    /// What the engine knows that a trimmed history does not tell.
    fn snapshot(&self) -> Option<Snapshot> {
        None
    }

    /// Goes on from a saved state. False if the snapshot and the history do not fit together.
    fn restore(&mut self, history: &History, _snapshot: Option<Snapshot>) -> bool {
        history.is_whole() || self.window().is_some_and(|window| history.holds(window.reach))
    }

    /// The mask in use, and every heap but 0 that is rare under it.
    fn rare_heaps(&self) -> Option<(Mask, &[RareHeap])> {
        None
    }
}

fn choose_engine(game: &Game, quantity: Quantity, config: &Config) -> Box<dyn Engine> {
    let (game, config) = (game.clone(), config.clone());
    if config.by_definition {
        return Box::new(reference::Reference::new(game, quantity));
    }
    match game.rules() {
        _ if quantity == Quantity::Outcomes => Box::new(subtraction::Outcomes::new(game, config)),
        _ if game.is_subtraction() => Box::new(subtraction::Subtraction::new(game, config)),
        Rules::Code(code) if sparse::Sparse::handles(code) => Box::new(sparse::Sparse::new(code, config)),
        Rules::Code(code) if code.most_parts() > 1 || code.longest_move().is_none() => {
            Box::new(general::General::new(code.clone(), config))
        }
        _ => Box::new(subtraction::Subtraction::new(game, config)),
    }
}

/// A game's values from heap 0 up to wherever they have been computed.
pub struct Computation {
    pub history: History,
    pub engine: Box<dyn Engine>,
    pub config: Config,
}

impl Computation {
    pub fn new(game: &Game, quantity: Quantity, config: &Config) -> Self {
        Self { history: History::new(config), engine: choose_engine(game, quantity, config), config: config.clone() }
    }

    /// The number of heaps computed.
    pub fn len(&self) -> u64 {
        self.history.len()
    }

    /// Computes at least one more value, and at most `until` in all. They end the history's tail.
    pub fn advance(&mut self, until: u64) -> Result<()> {
        self.grow(|engine, history| engine.extend(history, until))
    }

    /// Runs `work` on what holds a computation, while another thread looks ahead towards `until` heaps.
    pub fn beside_scout<H, R>(
        holder: &mut H,
        of: fn(&mut H) -> &mut Self,
        until: u64,
        work: impl FnOnce(&mut H) -> R,
    ) -> R {
        let Self { history, engine, config } = of(holder);
        let Some(mut scout) = (config.threads > 1).then(|| engine.lend_scout(history.len(), until)).flatten() else {
            return work(holder);
        };
        let result = rayon::in_place_scope(|scope| {
            scope.spawn(|_| scout.run());
            work(holder)
        });
        of(holder).engine.take_back(scout);
        result
    }

    /// Takes over the next values from a store.
    pub fn adopt(&mut self, values: Slice) -> Result<()> {
        self.grow(|engine, history| engine.adopt(history, values))
    }

    fn grow(&mut self, mut step: impl FnMut(&mut dyn Engine, &mut History) -> Result<()>) -> Result<()> {
        let before = self.len();
        if let Some(window) = self.engine.window() {
            self.history.trim(window);
        }
        while self.len() == before {
            self.hold(self.engine.window().map_or(u64::MAX, |window| window.keep))?;
            step(self.engine.as_mut(), &mut self.history)?;
        }
        if let Some(window) = self.engine.window() {
            self.history.leave_landmark(window);
        }
        Ok(())
    }

    /// Replays as much as it takes to hold the first `keep` and the latest `keep` values.
    pub fn hold(&mut self, keep: u64) -> Result<()> {
        if self.history.holds(keep) {
            return Ok(());
        }
        let len = self.len();
        let (head_len, tail_start) = if keep >= len / 2 { (0, 0) } else { (keep, len - keep) };
        self.history.check_room(head_len + len - tail_start)?;
        let mut cursor = Cursor::default();
        let head = cursor.collect(self, 0..head_len)?;
        let tail = cursor.collect(self, tail_start..len)?;
        self.history.replace_ends(head, Stretch { start: tail_start, values: tail });
        Ok(())
    }
}

#[cfg(test)]
pub mod tests;
