//! Rules in, certain values out. Nothing here knows a file.
//!
//! An [`Engine`] appends values to a [`History`]. A [`Computation`] owns both, and keeps the
//! history as short as the game allows. A [`Cursor`] reads any computed heap, replaying the
//! ones that were dropped.
//!
//! To add an engine, write a file that implements [`Engine`], and give it a line in [`choose`].

mod computation;
mod general;
mod history;
mod method;
mod reference;
mod replay;
mod rule;
mod setup;
pub mod splitting;
mod subtraction;
pub mod taps;

pub use computation::{Computation, REACH_MARGIN, Saved};
pub use history::{History, Retention, Stretch};
pub use method::Method;
pub use reference::{Mex, value_by_definition};
pub use replay::Cursor;
pub use rule::{Exploring, Known, Lattice, Reachable, Room, Strides, Wavefront};
pub use setup::{Setup, Tuning};
pub use splitting::{Mask, Snapshot, walsh_hadamard};

use std::sync::Arc;

use crate::base::error::Result;
use crate::game::{Game, Rule, Rules};
use general::General;
use reference::Reference;
use rule::Race;
use splitting::Splitting;
use subtraction::Subtraction;

/// What a sequence holds for each heap. The numbers are stored in checkpoints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    Values = 0,
    /// 0 for a losing heap and 1 for a winning one.
    Outcomes = 1,
}

impl Quantity {
    /// The cheapest quantity from which the wins and losses of `game` follow.
    pub fn for_outcomes(game: &Game) -> Self {
        match game.rules() {
            Rules::Subtraction(_) if game.shape().closed_form.is_none() => Self::Outcomes,
            Rules::Subtraction(_) | Rules::AllBut(_) | Rules::Code(_) | Rules::Own(_) => {
                Self::Values
            }
        }
    }
}

/// A way to compute a game's values.
///
/// A [`Computation`] calls [`Engine::step`] again and again. Between two calls it may append values
/// that came from a table or a checkpoint, so the next heap is always `history.len()`, and an
/// engine that keeps state checks that this is where it stopped. `setup` may also have gained
/// threads.
///
/// The history holds every value, in `history.tail()`, unless the game's moves are finitely many
/// and leave one heap at most. Then the tail starts at `history.tail_start()`, and reaches back
/// over the longest move and some heaps more. A second, fresh engine then replays dropped heaps
/// from any such tail, so an engine for those games returns only [`Step::Appended`].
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

/// An engine, as a computation holds it.
enum Chosen {
    Plain(Box<dyn Engine>),
    /// This one also keeps a sparse space, on which replay, checkpoints and the window certificate
    /// rest.
    Splitting(Box<Splitting>),
}

impl Chosen {
    fn plain(engine: impl Engine + 'static) -> Self {
        Self::Plain(Box::new(engine))
    }

    fn into_engine(self) -> Box<dyn Engine> {
        match self {
            Self::Plain(engine) => engine,
            Self::Splitting(engine) => engine,
        }
    }
}

/// The engine for a game. The first line that fits decides. A game whose shape has a `closed_form`
/// gets one too, but its sequence answers from the formula instead.
fn choose(game: &Game, quantity: Quantity, tuning: &Tuning) -> Chosen {
    if tuning.by_definition {
        return Chosen::plain(Reference::new(game, quantity));
    }
    if quantity == Quantity::Outcomes {
        return Chosen::plain(Subtraction::new(game, quantity));
    }
    match game.rules() {
        Rules::Subtraction(_) | Rules::AllBut(_) => Chosen::plain(Subtraction::new(game, quantity)),
        Rules::Code(_) if Subtraction::handles(game.shape()) => {
            Chosen::plain(Subtraction::new(game, quantity))
        }
        Rules::Code(code) if Splitting::handles(code) => {
            Chosen::Splitting(Box::new(Splitting::new(code, tuning)))
        }
        Rules::Code(code) => Chosen::plain(General::new(code)),
        // It refuses them, since their values are no sequence.
        Rules::Own(_) if game.dimensions() > 1 => Chosen::plain(Reference::new(game, quantity)),
        Rules::Own(rule) => choose_for_rule(rule, tuning),
    }
}

fn choose_for_rule(rule: &Arc<Rule>, tuning: &Tuning) -> Chosen {
    if let Some(twin) = rule.twin() {
        return choose(&twin, Quantity::Values, tuning);
    }
    Chosen::plain(Race::new(rule, tuning.platform))
}

#[cfg(test)]
pub mod tests;
