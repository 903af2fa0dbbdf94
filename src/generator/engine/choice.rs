//! Which engine a game gets.

use super::general::General;
use super::reference::Reference;
use super::rule::{RuleEngine, SliceEngine};
use super::splitting::Splitting;
use super::subtraction::SubtractionEngine;
use super::{Engine, Quantity, Tuning};
use crate::game::{Game, Rules};

/// An engine, as a computation holds it.
pub enum Chosen {
    Plain(Box<dyn Engine>),
    /// This one also keeps a sparse space, on which replay, checkpoints and the window certificate
    /// rest.
    Splitting(Box<Splitting>),
}

impl Chosen {
    fn plain(engine: impl Engine + 'static) -> Self {
        Self::Plain(Box::new(engine))
    }

    pub fn into_engine(self) -> Box<dyn Engine> {
        match self {
            Self::Plain(engine) => engine,
            Self::Splitting(engine) => engine,
        }
    }
}

/// The engine for a game. The first line that fits decides. A game whose shape has a `closed_form`
/// gets one too, but its sequence answers from the formula instead.
pub fn choose(game: &Game, quantity: Quantity, tuning: &Tuning) -> Chosen {
    // Under `by_definition`, the engines for rules and slices use the plain evaluator alone.
    let is_plain_rule = game.rule().is_some() && game.dimensions() == 1;
    if tuning.by_definition && game.has_moves() && !is_plain_rule {
        return Chosen::plain(Reference::new(game, quantity));
    }
    if quantity == Quantity::Outcomes {
        return Chosen::plain(SubtractionEngine::new(game, quantity));
    }
    match game.rules() {
        Rules::Subtraction(_) | Rules::AllBut(_) => {
            Chosen::plain(SubtractionEngine::new(game, quantity))
        }
        Rules::Code(code) if SubtractionEngine::handles(game, code) => {
            Chosen::plain(SubtractionEngine::new(game, quantity))
        }
        Rules::Code(code) if Splitting::handles(code) => {
            Chosen::Splitting(Box::new(Splitting::new(code, tuning)))
        }
        Rules::Code(code) => Chosen::plain(General::new(code)),
        // It refuses them, since their values are no sequence.
        Rules::Own(_) if game.dimensions() > 1 => Chosen::plain(Reference::new(game, quantity)),
        Rules::Own(rule) => match game.twin().filter(|_| !tuning.by_definition) {
            Some(twin) => choose(twin, Quantity::Values, tuning),
            None => Chosen::plain(RuleEngine::new(rule, tuning)),
        },
        Rules::Slice(slice) => Chosen::plain(SliceEngine::new(game, slice)),
    }
}
