//! The rules at work: each engine computes the value of one heap after another, as the mex of its
//! options. The *mex* of a set is the least natural number that is not in it.

pub mod general;
pub mod mask;
mod splitting;
mod taking;

use std::ops::Range;

use crate::failure::Result;
use crate::game::{Code, ENDLESS};
use crate::sequence::{Reader, Sequence};
use mask::{Mask, Rare};

pub trait Engine {
    fn next_value(&mut self) -> Result<u64>;

    /// What the next value is likely to be. This proves nothing, and serves to fill the gaps in a
    /// checkpoint.
    fn next_guess(&mut self) -> Result<u64> {
        self.next_value()
    }

    /// A depth within which all the heaps so far have their witnesses. Only a sparse space has
    /// witnesses.
    fn depth(&self) -> u64 {
        0
    }
}

/// The engine that a game needs.
#[derive(Clone, Copy)]
pub enum Method<'a> {
    Taking,
    Splitting(&'a Code, Mask),
    General(&'a Code),
}

impl<'a> Method<'a> {
    pub fn choose(sequence: &Sequence<'a>) -> Result<Self> {
        let game = sequence.game;
        let Some(code) = game.code.as_ref().filter(|_| !game.only_subtracts) else {
            return Ok(Self::Taking);
        };
        require!(
            !sequence.file.holds_outcomes,
            Error,
            "it holds outcomes, which decide nothing in this game"
        );
        Ok(match (game.longest_take(), code.most_heaps_left()) {
            (ENDLESS, _) | (_, 3) => Self::General(code),
            (_, 2) => Mask::choose(code, sequence)?
                .map_or(Self::General(code), |mask| Self::Splitting(code, mask)),
            _ => Self::Taking,
        })
    }
}

/// An engine for these heaps, which starts from the rare heaps and the `reach` claimed values
/// before them.
pub fn start<'a>(
    reader: &mut Reader<'a>,
    heaps: Range<u64>,
    rare: &[Rare],
    reach: u64,
) -> Result<Box<dyn Engine + 'a>> {
    Ok(match reader.sequence.method {
        Method::Taking => Box::new(taking::Taking::new(reader, heaps, reach)?),
        Method::Splitting(code, mask) => {
            Box::new(splitting::Splitting::new(code, mask, reader, heaps, rare, reach)?)
        }
        Method::General(code) => Box::new(general::General::new(code, heaps.start)?),
    })
}

/// The values of the heaps just before the next one.
struct Recent<T> {
    values: Vec<T>,
    /// So many are kept at least, or all.
    reach: u64,
    next_heap: u64,
}

impl<T: TryFrom<u64> + Default> Recent<T> {
    fn read(reader: &mut Reader, next_heap: u64, reach: u64) -> Result<Self> {
        Ok(Self {
            values: reader.read_as(next_heap.saturating_sub(reach)..next_heap)?,
            reach,
            next_heap,
        })
    }

    fn push(&mut self, value: T) {
        // Forgetting many values at a time keeps the moving of the others cheap.
        if (self.values.len() as u64 / 2).saturating_sub(4096) > self.reach {
            self.values.drain(..self.values.len() - self.reach as usize);
        }
        self.values.push(value);
        self.next_heap += 1;
    }
}
