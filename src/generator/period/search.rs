//! When to look for a period, and with which theorem.

use super::effort::Effort;
use super::fingerprints::Fingerprints;
use super::{
    Period, Proof, all_but, guy_smith, observed, pumping, recurrence, residues, saltus,
    subtraction, window,
};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::base::values::Slice;
use crate::game::{Code, Game, Shape};
use crate::generator::engine::{Computation, Quantity};

/// After a lead that came to nothing, this fraction of the heaps passes before the next is
/// followed.
const RETRY_SPACING: u64 = 100;
/// Heaps before the first look at the stored values, and at least between two looks.
const FIRST_LOOK_HEAPS: u64 = 64;
const LEAST_HEAPS_PER_LOOK: u64 = 48;

/// Follows one computation as it grows.
pub struct Search {
    fingerprints: Fingerprints,
    /// The latest shift at which a snippet recurred.
    lead: Option<u64>,
    has_new_lead: bool,
    /// The number of heaps at which the stored values are looked at next.
    next_look: u64,
    /// The number of heaps from which a lead is followed again.
    next_attempt: u64,
}

impl Search {
    pub fn new() -> Self {
        let fingerprints = Fingerprints::default();
        Self {
            fingerprints,
            lead: None,
            has_new_lead: false,
            next_look: FIRST_LOOK_HEAPS,
            next_attempt: 0,
        }
    }

    /// The number of heaps that may be computed before [`Self::follow`] is due.
    pub fn next_stop(&self, len: u64) -> u64 {
        let watched = if self.fingerprints.is_watching() { len + len / 16 } else { u64::MAX };
        self.next_look.min(watched).max(len + 1)
    }

    /// Looks at the new heaps, at a cost that is linear in all.
    pub fn follow(&mut self, computation: &Computation) -> Result<Option<Period>> {
        match self.follow_lead(computation)? {
            None => self.look_at_stored(computation),
            proved => Ok(proved),
        }
    }

    fn follow_lead(&mut self, computation: &Computation) -> Result<Option<Period>> {
        let Some(shift) = self.fingerprints.watch(computation) else { return Ok(None) };
        self.lead = Some(shift);
        self.has_new_lead = true;
        let len = computation.len();
        if len < self.next_attempt {
            return Ok(None);
        }
        self.next_attempt = len + len / RETRY_SPACING;
        prove_streamed(computation, shift)
    }

    fn look_at_stored(&mut self, computation: &Computation) -> Result<Option<Period>> {
        let len = computation.len();
        if len < self.next_look {
            return Ok(None);
        }
        self.next_look = len + (len / 4).max(LEAST_HEAPS_PER_LOOK);
        let is_promising =
            std::mem::take(&mut self.has_new_lead) || !self.fingerprints.is_watching();
        if !is_promising || !computation.history.is_whole() {
            return Ok(None);
        }
        let effort = Effort::in_passing(&computation.setup.budget, computation.game(), len);
        prove_if_affordable(
            computation.game(),
            computation.quantity(),
            computation.history.tail(),
            effort,
        )
    }

    /// Takes a shift that was found by other means for its lead.
    pub fn suggest(&mut self, shift: u64) {
        self.lead = Some(shift);
    }

    /// The last word on the heaps computed: a proof, or else a convincing pattern.
    /// `stored` holds all their values, if they are at hand.
    pub fn conclude(
        &self,
        computation: &Computation,
        stored: Option<Slice>,
    ) -> Result<Option<Period>> {
        let effort =
            Effort::at_last(&computation.setup.budget, computation.game(), computation.len());
        if let Some(values) = stored
            && let Some(proved) =
                prove_if_affordable(computation.game(), computation.quantity(), values, effort)?
        {
            return Ok(Some(proved));
        }
        let leads: Vec<u64> =
            [shift_in_tail(computation), self.lead].into_iter().flatten().collect();
        for &shift in &leads {
            if let Some(proved) = prove_streamed(computation, shift)? {
                return Ok(Some(proved));
            }
        }
        match stored {
            _ if !observed::has_seen_every_move(computation.game().shape(), computation.len()) => {
                Ok(None)
            }
            Some(values) => observe_stored(values, &computation.setup.budget),
            None => observe_streamed(computation, &leads),
        }
    }
}

/// What [`Search::conclude`] says of all the values of a game's first heaps, where no window
/// certificate applies.
pub fn conclude_from_values(game: &Game, values: Slice, budget: &Budget) -> Result<Option<Period>> {
    let effort = Effort::at_last(budget, game, values.len() as u64);
    match prove_if_affordable(game, Quantity::Values, values, effort)? {
        None if observed::has_seen_every_move(game.shape(), values.len() as u64) => {
            observe_stored(values, budget)
        }
        proved => Ok(proved),
    }
}

fn reach(computation: &Computation) -> u64 {
    computation.retention().map_or(computation.len(), |retention| retention.reach)
}

/// The least shift at which the latest values recur among those held.
fn shift_in_tail(computation: &Computation) -> Option<u64> {
    let tail = computation.history.tail();
    let count = reach(computation).min(computation.len());
    recurrence::least_shift(tail, count as usize, tail.len()).map(|shift| shift as u64)
}

/// A proof that would take too much time or memory is no error: the pattern stays unproved.
fn prove_if_affordable(
    game: &Game,
    quantity: Quantity,
    values: Slice,
    mut effort: Effort,
) -> Result<Option<Period>> {
    match prove_stored(game, quantity, values, &mut effort) {
        Err(Error::Limit(_) | Error::Memory { .. }) => Ok(None),
        outcome => outcome,
    }
}

/// A proof from all the values of the first heaps, or from their outcomes if that is the
/// `quantity`.
pub fn prove_stored(
    game: &Game,
    quantity: Quantity,
    values: Slice,
    effort: &mut Effort,
) -> Result<Option<Period>> {
    debug_assert!(
        quantity == Quantity::Values || game.subtraction_set().is_some(),
        "outcomes decide nothing here"
    );
    let shape = game.shape();
    if let Some(longest) = shape.longest_move.filter(|_| shape.most_parts <= 1) {
        return Ok(subtraction::prove(values, longest, shape.is_subtraction));
    }
    if let Some(forbidden) = shape.largest_forbidden {
        return Ok(all_but::prove(values, forbidden));
    }
    if let Some(set) = game.subtraction_set().filter(|set| residues::applies(set)) {
        return residues::prove(values, set, quantity, effort);
    }
    let Some(code) = game.code() else { return Ok(None) };
    match prove_repeating(code, shape, values) {
        None => prove_rising(code, values, effort),
        proved => Ok(proved),
    }
}

/// A code's period without a saltus.
fn prove_repeating(code: &Code, shape: &Shape, values: Slice) -> Option<Period> {
    if pumping::applies(code) {
        return pumping::prove(values, code);
    }
    guy_smith::prove(values, shape.most_parts.into(), shape.longest_move?)
}

/// A code's period with a saltus.
fn prove_rising(code: &Code, values: Slice, effort: &mut Effort) -> Result<Option<Period>> {
    if !saltus::applies(code) || !observed::still_rises(values) {
        return Ok(None);
    }
    effort.check_room(observed::bytes_for_rising(values))?;
    match observed::observe(values) {
        Some(found) if found.saltus > 0 => saltus::prove(values, code, found, effort),
        _ => Ok(None),
    }
}

/// A proof that needs only what a trimmed history holds or replays.
fn prove_streamed(computation: &Computation, shift: u64) -> Result<Option<Period>> {
    let shape = computation.game().shape();
    if !window::applies(computation.game()) || !window::certifies(computation, shift)? {
        return Ok(None);
    }
    let proof = if shape.most_parts > 1 { Proof::Window } else { Proof::Subtraction };
    Ok(Some(window::least_pattern(computation, shift, reach(computation))?.by(proof)))
}

fn observe_stored(values: Slice, budget: &Budget) -> Result<Option<Period>> {
    if observed::still_rises(values) {
        budget.check_scratch(observed::bytes_for_rising(values), "looking for a saltus")?;
    }
    Ok(observed::observe(values))
}

fn observe_streamed(computation: &Computation, leads: &[u64]) -> Result<Option<Period>> {
    let reach = reach(computation);
    for &shift in leads {
        if window::end_recurs(computation, shift, reach)? {
            let pattern = window::least_pattern(computation, shift, reach)?;
            return Ok(observed::is_convincing(pattern, computation.len()).then_some(pattern));
        }
    }
    Ok(None)
}
