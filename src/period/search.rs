//! When to look for a period, and with which theorem.

use super::fingerprints::Fingerprints;
use super::{Period, Proof, all_but, guy_smith, nim_like, observed, recurrence, subtraction, window};
use crate::engine::Computation;
use crate::error::Result;
use crate::rules::{Game, Rules};
use crate::values::Slice;

/// After a lead that came to nothing, this fraction of the heaps passes before the next is followed.
const RETRY_SPACING: u64 = 100;

/// Follows one computation as it grows.
pub struct Search {
    game: Game,
    fingerprints: Fingerprints,
    /// The latest shift at which a window recurred.
    lead: Option<u64>,
    has_new_lead: bool,
    /// The numbers of heaps at which the stored values are searched next, and a lead is followed next.
    next_look: u64,
    next_attempt: u64,
}

impl Search {
    pub fn new(game: &Game) -> Self {
        let fingerprints = Fingerprints::default();
        Self { game: game.clone(), fingerprints, lead: None, has_new_lead: false, next_look: 64, next_attempt: 0 }
    }

    /// The number of heaps that may be computed before [`Self::follow`] is due.
    pub fn next_stop(&self, len: u64) -> u64 {
        let watched = if self.fingerprints.is_watching() { len + len / 16 } else { u64::MAX };
        self.next_look.min(watched).max(len + 1)
    }

    /// Looks at the new heaps, at a cost that is linear in all.
    pub fn follow(&mut self, computation: &Computation) -> Result<Option<Period>> {
        let len = computation.len();
        if let Some(shift) = self.fingerprints.watch(computation) {
            (self.lead, self.has_new_lead) = (Some(shift), true);
            if len >= self.next_attempt {
                self.next_attempt = len + len / RETRY_SPACING;
                if let Some(proved) = self.prove_streamed(computation, shift)? {
                    return Ok(Some(proved));
                }
            }
        }
        if len < self.next_look {
            return Ok(None);
        }
        self.next_look = len + (len / 4).max(48);
        let is_promising = std::mem::take(&mut self.has_new_lead) || !self.fingerprints.is_watching();
        Ok((is_promising && computation.history.is_whole())
            .then(|| self.prove_stored(computation.history.tail()))
            .flatten())
    }

    /// The last word on the heaps computed: a proof, or else a convincing pattern.
    /// `stored` holds all their values, if they are at hand.
    pub fn conclude(&self, computation: &Computation, stored: Option<Slice>) -> Result<Option<Period>> {
        if let Some(proved) = stored.and_then(|values| self.prove_stored(values)) {
            return Ok(Some(proved));
        }
        let (len, tail) = (computation.len(), computation.history.tail());
        let reach = computation.engine.window().map_or(len, |window| window.reach);
        let in_tail = recurrence::least_shift(tail, reach.min(len) as usize, tail.len()).map(|shift| shift as u64);
        let leads = [in_tail, self.lead].into_iter().flatten();
        for shift in leads.clone() {
            if let Some(proved) = self.prove_streamed(computation, shift)? {
                return Ok(Some(proved));
            }
        }
        if self.game.longest_move().is_some_and(|longest| len.saturating_sub(1) / 2 < longest) {
            return Ok(None);
        }
        if let Some(values) = stored {
            if observed::still_rises(values) {
                computation.config.check_scratch(values.bytes().len() as u64 / 3 * 2, "looking for a saltus")?;
            }
            return Ok(observed::observe(values));
        }
        for shift in leads {
            if window::end_recurs(computation, shift, reach)? {
                let pattern = window::least_pattern(computation, shift, reach)?;
                return Ok(Some(pattern).filter(|&pattern| observed::is_convincing(pattern, len)));
            }
        }
        Ok(None)
    }

    /// The longest move of a game that the theorems on finite rules cover.
    fn finite_rules(&self) -> Option<u64> {
        self.game.longest_move().filter(|_| !matches!(self.game.rules(), Rules::Code(code) if code.has_unequal_parts()))
    }

    fn prove_stored(&self, values: Slice) -> Option<Period> {
        let game = &self.game;
        match (self.finite_rules(), game.largest_forbidden(), game.rules()) {
            (Some(longest), ..) if game.most_parts() <= 1 => subtraction::prove(values, longest, game.is_subtraction()),
            (Some(longest), ..) => guy_smith::prove(values, game.most_parts().into(), longest),
            (_, Some(forbidden), _) => all_but::prove(values, forbidden),
            (.., Rules::Code(code)) if nim_like::applies(code) => nim_like::prove(values, code),
            _ => None,
        }
    }

    fn prove_streamed(&self, computation: &Computation, shift: u64) -> Result<Option<Period>> {
        let splits = self.game.most_parts() > 1;
        match computation.engine.window() {
            Some(window) if self.finite_rules().is_some() && window::certifies(computation, shift, splits)? => {
                let proof = if splits { Proof::Window } else { Proof::Subtraction };
                Ok(Some(window::least_pattern(computation, shift, window.reach)?.by(proof)))
            }
            _ => Ok(None),
        }
    }
}
