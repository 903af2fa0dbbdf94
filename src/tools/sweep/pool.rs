//! All the workers of a sweep.
//!
//! Each starts on one thread, with its share of the memory, and so never enters rayon. Once every
//! game has been started, those that still run take over the idle threads. A game that outgrows its
//! share waits until the others have ended, and then goes on alone with all the memory.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::cousins::Kinship;
use super::schedule::{Schedule, lock};
use super::summary::SweepSummary;
use super::worker::{Chore, Worker, Workplace};
use crate::base::cancel::Cancel;
use crate::base::error::{Error, Result};
use crate::base::shares::Shares;

use crate::generator::engine::Setup;

/// Finished rows wait for the earlier ones, so the games go in rounds, with this much memory set
/// aside for each.
const BYTES_PER_WAITING_ROW: u64 = 8 << 10;
const LEAST_ROWS_PER_ROUND: u64 = 256;

pub struct Pool<'a> {
    place: &'a Workplace<'a>,
    /// What all the workers have together.
    whole: Setup,
    /// One for each worker.
    cancels: Vec<Cancel>,
    summary: Mutex<SweepSummary>,
}

impl<'a> Pool<'a> {
    pub fn new(
        place: &'a Workplace<'a>,
        mut whole: Setup,
        workers: usize,
        summary: SweepSummary,
    ) -> Self {
        // A sweep's progress is counted in games.
        whole.budget.progress = None;
        let cancels = (0..workers).map(|_| whole.budget.cancel.for_part()).collect();
        Self { place, whole, cancels, summary: Mutex::new(summary) }
    }

    /// Makes every worker save its game, and leave.
    pub fn stop(&self) {
        self.cancels.iter().for_each(Cancel::stop);
    }

    pub fn into_summary(self) -> SweepSummary {
        lock(&self.summary).clone()
    }

    /// Does the rows from number `first_open` on, but for those that are finished `ahead`. It also
    /// completes the tables of the finished ones.
    pub fn run(&self, first_open: u64, ahead: &HashSet<u64>) -> Result<()> {
        let is_open = |number| number >= first_open && !ahead.contains(&number);
        let has_tables = self.place.tables.is_some();
        let numbers = if has_tables { 0 } else { first_open }..self.place.settings.rows();
        let round_len =
            (self.whole.budget.memory / BYTES_PER_WAITING_ROW).max(LEAST_ROWS_PER_ROUND);
        for first in numbers.clone().step_by(round_len as usize) {
            let round = first..numbers.end.min(first + round_len);
            let kinship = self.kinship(round.clone(), &is_open)?;
            self.run_round(round, &|number| match kinship.cousins_of(number) {
                _ if !is_open(number) => has_tables.then_some(Chore::Table(number)),
                None => Some(Chore::Row(number)),
                Some(cousins) => (cousins.rows[0].0 == number).then_some(Chore::Form(cousins)),
            })?;
        }
        Ok(())
    }

    fn kinship(
        &self,
        round: Range<u64>,
        is_open: &(dyn Fn(u64) -> bool + Sync),
    ) -> Result<Kinship> {
        // A table needs its game's own values, and the reference engine is to rest on nothing but
        // the definition.
        let is_literal = self.place.tables.is_some() || self.whole.tuning.by_definition;
        if is_literal || self.place.settings.misere || self.place.families.are_subsets() {
            return Ok(Kinship::default());
        }
        // A game that cannot be made is reported when its turn comes.
        let open_game = |number| is_open(number).then(|| self.place.game(number).ok()).flatten();
        Kinship::new(round, &open_game, self.place.settings.last_heap(), &self.whole.budget)
    }

    fn run_round<'c>(
        &self,
        round: Range<u64>,
        chore_of: &(dyn Fn(u64) -> Option<Chore<'c>> + Sync),
    ) -> Result<()> {
        let schedule = Schedule::new(round, self.cancels.len());
        loop {
            let too_large = Mutex::new(Vec::new());
            let is_paused = AtomicBool::new(false);
            self.side_by_side(|worker| {
                let mut jobs = schedule.jobs_of(worker.tray);
                while let Some(number) = jobs.next_after(worker.heaps_searched) {
                    let Some(chore) = chore_of(number) else { continue };
                    do_all(worker, chore, &mut |chore, error| {
                        if self.cancels.len() == 1 {
                            return Err(self.blame(chore, error));
                        }
                        lock(&too_large).push(chore);
                        is_paused.store(true, Ordering::Relaxed);
                        Ok(())
                    })?;
                    if is_paused.load(Ordering::Relaxed) {
                        break;
                    }
                }
                Ok(())
            })?;
            if !is_paused.into_inner() {
                return Ok(());
            }
            self.as_worker(0, self.whole.clone(), |alone| {
                let mut fail = |chore, error| Err(self.blame(chore, error));
                lock(&too_large).drain(..).try_for_each(|chore| do_all(alone, chore, &mut fail))
            })?;
        }
    }

    /// Runs `work` for each worker. The first error stops them all.
    fn side_by_side(&self, work: impl Fn(&mut Worker) -> Result<()> + Sync) -> Result<()> {
        let workers = self.cancels.len();
        if workers == 1 {
            return self.as_worker(0, self.whole.clone(), work);
        }
        let shares = Shares::new(self.whole.budget.threads, self.whole.budget.memory, workers);
        let failure = Mutex::new(None);
        let run = |tray: usize| {
            let mut setup = self.whole.share(workers);
            setup.budget.threads = 1;
            setup.budget.share = Some(shares.join());
            if let Err(error) = self.as_worker(tray, setup, &work) {
                lock(&failure).get_or_insert(error);
                self.stop();
            }
            shares.leave();
        };
        rayon::in_place_scope(|scope| {
            (1..workers).for_each(|tray| scope.spawn(move |_| run(tray)));
            run(0);
        });
        lock(&failure).take().map_or(Ok(()), Err)
    }

    fn as_worker(
        &self,
        tray: usize,
        mut setup: Setup,
        work: impl FnOnce(&mut Worker) -> Result<()>,
    ) -> Result<()> {
        setup.budget.cancel = self.cancels[tray].clone();
        let mut worker = Worker {
            place: self.place,
            tray,
            setup,
            summary: SweepSummary::default(),
            heaps_searched: 0,
            clock: None,
            earlier: Duration::ZERO,
        };
        let outcome = work(&mut worker);
        lock(&self.summary).add_all(&worker.summary);
        outcome
    }

    /// A row that memory cut short would pass for a full search, so the sweep stops.
    fn blame(&self, chore: Chore, error: Error) -> Error {
        match (self.place.game(chore.number()), error) {
            (Ok(game), Error::Memory { purpose, needed, allowed }) => {
                let purpose = format!("for {}, {purpose}", game.excerpt());
                Error::Memory { purpose, needed, allowed }
            }
            (_, error) => error,
        }
    }
}

/// Does `chore` and all that follow from it. Those that lack memory go to `set_aside`.
fn do_all<'c>(
    worker: &mut Worker,
    chore: Chore<'c>,
    set_aside: &mut dyn FnMut(Chore<'c>, Error) -> Result<()>,
) -> Result<()> {
    match worker.work_on(chore) {
        Ok(more) => more.into_iter().try_for_each(|chore| do_all(worker, chore, set_aside)),
        Err(error @ Error::Memory { .. }) => set_aside(chore, error),
        Err(error) => Err(error),
    }
}
