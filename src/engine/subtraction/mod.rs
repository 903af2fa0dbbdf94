//! Games whose moves leave at most one heap. Every move is a tap with xor 0, and there is no stage 2.
//!
//! The moves are listed up to a horizon that doubles with the heaps. At each doubling the method
//! is chosen again: vector [`Candidates`] while values fit in bytes and ranges are few, else
//! [`sliding`] windows.

mod outcomes;
mod sliding;

pub use outcomes::Outcomes;
use sliding::Sliding;

use super::candidates::Candidates;
use super::kernel::{ABSENT, Tap};
use super::reference::Reference;
use super::{Config, Engine, History, Quantity, Window};
use crate::error::Result;
use crate::rules::{Game, Rules, Run};
use crate::values::Values;

/// Most small sets repeat before this heap, so nothing is set up for them.
const FIRST_HORIZON: u64 = 1 << 11;
/// Cycles after which the driver gets control back.
const WORK_A_CALL: f64 = 1e7;
/// A range this long costs about as much in taps as in a sliding window.
const TAPS_FOR_A_RUN: u64 = 32;

enum Method {
    Taps(Box<Candidates>),
    Sliding(Sliding),
}

pub struct Subtraction {
    game: Game,
    config: Config,
    /// The method, with the heap that it is ready for and the heap up to which it knows the moves.
    plan: Option<(Method, u64, u64)>,
    /// Whether a value has reached [`ABSENT`].
    outgrew_bytes: bool,
}

/// The moves below `horizon`, if there is memory to list them.
fn moves_below(game: &Game, horizon: u64, config: &Config) -> Result<Vec<Run>> {
    let runs = match game.rules() {
        Rules::Subtraction(set) | Rules::AllBut(set) => set.estimate_runs(horizon),
        Rules::Code(code) => {
            code.longest_move().unwrap_or(if code.block().len() > 1 { horizon } else { code.prefix_len() })
        }
    };
    config.check_scratch(runs.saturating_mul(40), "listing the moves")?;
    Ok(game.takes(horizon - 1))
}

fn finite_window(game: &Game, config: &Config) -> Option<Window> {
    // Kernels read a whole group back, and a sliding window one heap past the longest move.
    let reach = game.longest_move()?.saturating_add(65);
    Some(Window { reach, keep: reach.max(config.least_window) })
}

impl Subtraction {
    pub fn new(game: Game, config: Config) -> Self {
        Self { game, config, plan: None, outgrew_bytes: false }
    }

    fn plan(&self, history: &History) -> Result<(Method, u64)> {
        let len = history.len();
        let horizon = if len < FIRST_HORIZON { FIRST_HORIZON } else { len.saturating_mul(2) };
        let runs = moves_below(&self.game, horizon, &self.config)?;
        let moves: u64 = runs.iter().map(|run| run.len()).sum();
        let recent = history.latest(runs.last().map_or(0, |run| run.last).max(1 << 13));
        let fits_bytes =
            !self.outgrew_bytes && history.width() == 1 && memchr::memchr(ABSENT, recent.bytes()).is_none();
        if len >= FIRST_HORIZON && fits_bytes && moves <= TAPS_FOR_A_RUN * runs.len() as u64 {
            self.config.check_scratch(moves * size_of::<Tap>() as u64, "listing the moves")?;
            let taps =
                runs.iter().flat_map(|run| run.first..=run.last).map(|taken| Tap { offset: taken as usize, xor: 0 });
            return Ok((
                Method::Taps(Box::new(Candidates::new(taps.collect(), recent.bytes(), &self.config))),
                horizon,
            ));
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
            Method::Taps(candidates) => {
                let batch = ((WORK_A_CALL / candidates.cycles_a_heap()) as u64).next_power_of_two();
                let count = batch.clamp(1 << 10, self.config.least_window).min(until - start) as usize;
                if let Values::U8(tail) = history.reserve(count, 0)? {
                    candidates.append(tail, start, count);
                }
                if let Some(fitting) = memchr::memchr(ABSENT, history.latest(count as u64).bytes()) {
                    history.truncate(start + fitting as u64);
                    self.outgrew_bytes = true;
                    return Ok(());
                }
            }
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
