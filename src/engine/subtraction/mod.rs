//! Games whose moves leave at most one heap. Every move is a tap with xor 0, and there is no stage 2.
//!
//! The moves are listed up to a horizon that grows with the heaps. Whenever it is reached the method
//! is chosen again: [`tapped`] while most values fit in bytes and ranges are short, else [`sliding`].

mod outcomes;
mod sliding;
mod tapped;

pub use outcomes::Outcomes;
use sliding::Sliding;
use tapped::Tapped;

use super::reference::Reference;
use super::{Config, Engine, History, Quantity, Window};
use crate::error::Result;
use crate::rules::{Game, Run};

/// Most small sets repeat before this heap, so nothing is set up for them.
const FIRST_HORIZON: u64 = 1 << 11;

enum Method {
    Tapped(Box<Tapped>),
    Sliding(Sliding),
}

pub struct Subtraction {
    game: Game,
    config: Config,
    /// The method, with the heap that it is ready for and the heap up to which it knows the moves.
    plan: Option<(Method, u64, u64)>,
}

/// The moves below `horizon`, if there is memory to list them.
fn moves_below(game: &Game, horizon: u64, config: &Config) -> Result<Vec<Run>> {
    config.check_scratch(game.estimate_takes(horizon).saturating_mul(40), "listing the moves")?;
    Ok(game.takes(horizon - 1))
}

fn finite_window(game: &Game, config: &Config) -> Option<Window> {
    // Kernels read a whole group back, and a sliding window one heap past the longest move.
    let reach = game.longest_move()?.saturating_add(65);
    Some(Window { reach, keep: reach.max(config.least_window) })
}

impl Subtraction {
    pub fn new(game: Game, config: Config) -> Self {
        Self { game, config, plan: None }
    }

    fn plan(&self, history: &History) -> Result<(Method, u64)> {
        let len = history.len();
        let horizon = if len < FIRST_HORIZON { FIRST_HORIZON } else { len + (len / 4).max(1 << 14) };
        let runs = moves_below(&self.game, horizon, &self.config)?;
        if len >= FIRST_HORIZON
            && let Some(tapped) = Tapped::if_cheaper(&runs, history, &self.config)
        {
            return Ok((Method::Tapped(Box::new(tapped)), horizon));
        }
        Ok((Method::Sliding(Sliding::new(runs, history, &self.config)?), horizon))
    }
}

impl Engine for Subtraction {
    fn extend(&mut self, history: &mut History, until: u64) -> Result<()> {
        let start = history.len();
        // In a code like 0.12, what may be taken whole and what may leave a heap differ, up to its length.
        if let Some(longest) =
            self.game.longest_move().filter(|&longest| start <= longest && !self.game.is_subtraction())
        {
            return Reference::new(self.game.clone(), Quantity::Values).extend(history, until.min(longest + 1));
        }
        let (mut method, horizon) = match self.plan.take() {
            Some((method, heap, horizon)) if heap == start && start < horizon => (method, horizon),
            _ => self.plan(history)?,
        };
        let until = until.min(horizon);
        match &mut method {
            Method::Sliding(sliding) => sliding.extend(history, &self.config, until)?,
            Method::Tapped(tapped) => tapped.extend(history, &self.config, until)?,
        }
        self.plan = Some((method, history.len(), horizon));
        Ok(())
    }

    fn window(&self) -> Option<Window> {
        finite_window(&self.game, &self.config)
    }

    fn replayer(&self) -> Option<Box<dyn Engine>> {
        Some(Box::new(Self::new(self.game.clone(), self.config.clone())))
    }

    fn deciding_depth(&self, _from: u64) -> Option<u64> {
        self.game.longest_move().map(|longest| longest.max(1))
    }
}
