//! One search for all the cousins of a standard form. `docs/cousins.md` proves each case.
//!
//! ```text
//! the form has a proved period:     shift it, if its proof fits within the cousin's heaps
//! it has none, and all its values:  ask the theorems on stored values, unless a window
//!                                   certificate might apply
//! it has dropped values:            nothing, if the form showed no pattern
//! in any other case:                the cousin needs a search of its own
//! ```

use std::collections::HashMap;
use std::ops::Range;

use super::finding::{Census, Finding};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::base::values::Values;
use crate::game::{Game, Standard};
use crate::generator::engine::REACH_MARGIN;
use crate::generator::period::{self, Period};
use crate::generator::sequence::{Read, Sequence};

/// A form grows by a digit or two with each heap of shift, and far from its cousin it is the slower
/// to compute.
const LARGEST_SHIFT: u64 = 16;
/// Rows whose forms are worth a thread.
const ROWS_PER_PIECE: usize = 256;

/// The form through which a sweep to `last_heap` searches `game`. It depends on no other game of
/// the family, so a row is the same in any shard and after any stop.
fn route(game: &Game, last_heap: u64) -> Option<Standard> {
    // A code that splits no heap is solved sooner than its row could be derived.
    let splits = game.shape().most_parts > 1;
    splits
        .then(|| game.standard())
        .flatten()
        .filter(|standard| standard.shift <= LARGEST_SHIFT.min(last_heap))
}

/// The rows that have one standard form, in order, each with its shift.
pub struct Cousins {
    pub form: Game,
    pub rows: Vec<(u64, u64)>,
}

/// Which of some rows are cousins.
#[derive(Default)]
pub struct Kinship {
    groups: Vec<Cousins>,
    group_of_row: HashMap<u64, usize>,
}

impl Kinship {
    /// Rows for which there is no `game` are left out.
    pub fn new(
        rows: Range<u64>,
        game: &(dyn Fn(u64) -> Option<Game> + Sync),
        last_heap: u64,
        budget: &Budget,
    ) -> Result<Self> {
        let mut routes = vec![None; (rows.end - rows.start) as usize];
        budget.each_piece(&mut routes, ROWS_PER_PIECE, |first, piece| {
            for (row, slot) in (rows.start + first as u64..).zip(piece) {
                *slot = game(row).and_then(|game| route(&game, last_heap));
            }
        });
        budget.check_stop()?;
        let mut kinship = Self::default();
        let mut group_of_form = HashMap::new();
        for (row, Standard { form, shift }) in
            rows.zip(routes).filter_map(|(row, route)| Some((row, route?)))
        {
            let group = *group_of_form.entry(form.clone()).or_insert(kinship.groups.len());
            if group == kinship.groups.len() {
                kinship.groups.push(Cousins { form, rows: Vec::new() });
            }
            kinship.groups[group].rows.push((row, shift));
            kinship.group_of_row.insert(row, group);
        }
        Ok(kinship)
    }

    /// `None` if the row's game is searched as it is.
    pub fn cousins_of(&self, row: u64) -> Option<&Cousins> {
        self.group_of_row.get(&row).map(|&group| &self.groups[group])
    }
}

/// A game, seen through the finished search of its standard form.
pub struct Cousin<'a> {
    pub game: &'a Game,
    pub shift: u64,
    pub form: &'a mut Sequence,
    /// Whether the form's search ended with a pattern, proved or not.
    pub has_pattern: bool,
}

impl Cousin<'_> {
    /// What a search of the game's own would find up to `last_heap`. `None` if only that search can
    /// tell.
    pub fn derive(&mut self, last_heap: u64, outcomes: bool) -> Result<Option<Finding>> {
        match self.try_to_derive(last_heap + 1, outcomes) {
            Err(Error::Memory { .. }) => Ok(None),
            derived => derived,
        }
    }

    fn try_to_derive(&mut self, most_heaps: u64, outcomes: bool) -> Result<Option<Finding>> {
        let covered = self.form.searched() + self.shift;
        if self.game.shape().most_parts == 2 && self.form.computation().sparse_space().is_none() {
            // The values outgrew the engine that counts rare heaps, which the cousin's may not have
            // done yet.
            return Ok(None);
        }
        let of_values = match self.form.proved() {
            Some(proved) => self.carry_over(proved, covered, most_heaps),
            None if self.form.computation().history.is_whole() => {
                self.conclude(covered.min(most_heaps))
            }
            None => self.stay_open(covered.min(most_heaps)),
        };
        match of_values? {
            Some(finding) if outcomes => self.for_outcomes(finding).map(Some),
            finding => Ok(finding),
        }
    }

    fn value(&mut self, heap: u64) -> Result<u64> {
        heap.checked_sub(self.shift).map_or(Ok(0), |heap| self.form.read_one(heap))
    }

    fn census(&mut self, len: u64) -> Result<Option<Census>> {
        Census::of(self.form, self.game, self.shift, len)
    }

    /// The form's period was `proved` from what are `covered` heaps of the cousin.
    fn carry_over(
        &mut self,
        proved: Period,
        covered: u64,
        most_heaps: u64,
    ) -> Result<Option<Finding>> {
        // How many heaps a proof with a saltus takes depends on the code.
        if proved.saltus > 0 {
            return Ok(None);
        }
        let mut preperiod = proved.preperiod + self.shift;
        while preperiod > 0
            && self.value(preperiod - 1)? == self.value(preperiod - 1 + proved.period)?
        {
            preperiod -= 1;
        }
        let found = Period { preperiod, ..proved };
        let shape = self.game.shape();
        let needed = period::heaps_for_guy_smith(
            found,
            shape.most_parts.into(),
            shape.longest_move.unwrap_or(0),
        );
        let len = if found.proof == Some(period::Proof::GuySmith) {
            needed.max(covered)
        } else {
            covered
        };
        // Once values are dropped, the cousin's own search would stop at a window too, long before
        // `needed`.
        let own_search =
            if self.form.computation().history.is_whole() { needed.max(len) } else { len };
        if own_search > most_heaps {
            return Ok(None);
        }
        Ok(Some(Finding { found: Some(found), len, census: self.census(len)? }))
    }

    fn conclude(&mut self, len: u64) -> Result<Option<Finding>> {
        let census = self.census(len)?;
        let stored = self.form.computation().history.tail().take(len - self.shift);
        self.form.budget().check_scratch(len * stored.width() as u64, "a cousin's values")?;
        let mut values = Values::zeroed(self.shift as usize, stored.width());
        values.extend(stored);
        // No mask has its last rare heap before this one, so no window is shorter than that and the
        // margin.
        let least_window = census.map(|census| census.rare_heaps + REACH_MARGIN);
        if least_window.is_some_and(|count| period::end_occurs_before(values.as_slice(), count)) {
            return Ok(None);
        }
        let found = period::conclude_from_values(self.game, values.as_slice(), self.form.budget())?;
        Ok(Some(Finding { found, len, census }))
    }

    fn stay_open(&mut self, len: u64) -> Result<Option<Finding>> {
        let census = self.census(len)?;
        let history = &self.form.computation().history;
        let beyond = history.latest(history.len() - (len - self.shift));
        let before = history.tail().take((history.tail().len() - beyond.len()) as u64);
        let has_largest = |census: Census| {
            beyond.max() < census.max_value
                || history.head().max().max(before.max()) == census.max_value
        };
        let is_within = |census: Census| census.last_rare < len && has_largest(census);
        let is_certain = !self.has_pattern && !before.is_empty() && census.is_some_and(is_within);
        Ok(is_certain.then_some(Finding { found: None, len, census }))
    }

    fn for_outcomes(&mut self, of_values: Finding) -> Result<Finding> {
        let proved = of_values.found.filter(|found| found.proof.is_some());
        let end = proved.map_or(of_values.len, Period::end);
        let later = self.form.losing_heaps(end.saturating_sub(self.shift))?;
        let losing = (0..self.shift).chain(later.into_iter().map(|heap| heap + self.shift));
        let losing: Vec<u64> = losing.take_while(|&heap| heap < end).collect();
        let found = match proved {
            Some(proved) => Some(period::outcomes::from_values(proved, &losing)),
            None => period::outcomes::observe(self.game.shape(), &losing, end, self.form.budget())?,
        };
        Ok(Finding { found, ..of_values })
    }
}
