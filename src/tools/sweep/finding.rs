//! What the search of one game came to, apart from where its row stands.

use crate::base::error::Result;
use crate::base::values::{Slice, Values};
use crate::game::Game;
use crate::generator::period::Period;
use crate::generator::sequence::{Read, Sequence};
use crate::tools::stats::{self, Tally};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Finding {
    pub found: Option<Period>,
    /// The number of heaps that the search covers.
    pub len: u64,
    /// Of a game that splits a heap in two.
    pub census: Option<Census>,
}

/// Heap 0 is not among the rare heaps here.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Census {
    pub max_value: u64,
    pub rare_heaps: u64,
    pub last_rare: u64,
}

impl Finding {
    /// Of the game of `sequence` itself, whose search has `found` this.
    pub fn of(sequence: &mut Sequence, found: Option<Period>) -> Result<Self> {
        let len = sequence.searched();
        let game = sequence.game().clone();
        Ok(Self { found, len, census: Census::of(sequence, &game, 0, len)? })
    }
}

impl Census {
    /// Of the first `len` heaps of `game`, whose values are those of `sequence` after `shift` more
    /// zeros.
    ///
    /// Where values were dropped, `max_value` covers all the heaps that `sequence` has computed.
    pub fn of(sequence: &mut Sequence, game: &Game, shift: u64, len: u64) -> Result<Option<Self>> {
        debug_assert!(len > shift);
        let Some(space) = game.code().and(sequence.computation().sparse_space()) else {
            return Ok(None);
        };
        if !sequence.computation().history.is_whole() {
            // Nearly every heap is common under the engine's mask, so it is not worth a replay to
            // look for a better.
            let added = (1..=shift).filter(|heap| !space.mask.is_common(shift - heap, 0));
            let rare = added.chain(space.rare.iter().map(|rare| rare.heap + shift));
            let (rare_heaps, last_rare) = rare.fold((0, 0), |(count, _), heap| (count + 1, heap));
            return Ok(Some(Self { max_value: space.max_value, rare_heaps, last_rare }));
        }
        let (platform, budget) = (sequence.platform(), sequence.budget().clone());
        let mut tally = Tally::new(0, u64::MAX);
        let mut add = |_, values: Slice| {
            tally.add(values, platform, &budget);
            Ok(())
        };
        add(0, Values::zeroed(shift as usize + 1, 1).as_slice())?;
        sequence.each(1..len - shift, &mut add)?;
        Ok(Self::from_tally(game, &tally))
    }

    fn from_tally(game: &Game, tally: &Tally) -> Option<Self> {
        let (mask, with_heap_0) = stats::best_mask(game, tally.counts()?)?;
        Some(Self {
            max_value: tally.largest().value,
            rare_heaps: with_heap_0 - u64::from(!mask.is_common(0, 0)),
            last_rare: tally.last_rare(mask).unwrap_or(0),
        })
    }
}
