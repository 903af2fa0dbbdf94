//! Which engine a game needs.

use std::ops::Range;

use super::general::General;
use super::mask::{Mask, Rare, Space};
use super::past::Past;
use super::splitting::Splitting;
use super::step::Engine;
use super::taking::Taking;
use crate::failure::Result;
use crate::file::Contents;
use crate::game::{Code, ENDLESS, Game};

#[derive(Clone, Copy)]
pub enum Method<'a> {
    Taking { game: &'a Game, outcomes: bool },
    Splitting(&'a Code, Mask),
    General(&'a Code),
}

impl<'a> Method<'a> {
    pub fn choose(game: &'a Game, file: &Contents) -> Result<Self> {
        let taking = Self::Taking { game, outcomes: file.holds_outcomes };
        let Some(code) = game.code.as_ref().filter(|_| !game.only_subtracts) else {
            return Ok(taking);
        };
        require!(
            !file.holds_outcomes,
            Error,
            "it holds outcomes, which decide nothing in this game"
        );
        Ok(match (game.longest_take(), code.most_heaps_left()) {
            (ENDLESS, _) | (_, 3) => Self::General(code),
            (_, 2) => match Mask::choose(code, file)? {
                Some(mask) => Self::Splitting(code, mask),
                None => Self::General(code),
            },
            _ => taking,
        })
    }

    /// An engine for these heaps, which starts from the rare heaps and the `reach` claimed values
    /// before them.
    pub fn start(
        self,
        past: &mut dyn Past<'a>,
        heaps: Range<u64>,
        rare: &[Rare],
        reach: u64,
    ) -> Result<Box<dyn Engine + 'a>> {
        Ok(match self {
            Self::Taking { game, outcomes } => {
                Box::new(Taking::new(game, outcomes, past, heaps, reach)?)
            }
            Self::Splitting(code, mask) => {
                Box::new(Splitting::new(code, Space::new(mask, rare), past, heaps, reach)?)
            }
            Self::General(code) => Box::new(General::new(code, heaps.start)),
        })
    }
}
