//! The work on each game of a sweep: its period, and its table.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::cousins::{Cousin, Cousins, Plan};
use super::finding::Finding;
use super::schedule::{self, lock};
use super::settings::Settings;
use super::{Sweep, SweepRow};
use crate::base::budget::Budget;
use crate::base::crew::Crew;
use crate::base::deadline::Deadline;
use crate::base::error::{At, Error, Result, Visit};
use crate::base::show::excerpt;
use crate::game::Game;
use crate::generator::engine::{Quantity, Setup};
use crate::generator::period::Period;
use crate::generator::sequence::{Job, Sequence};

/// A game that ends sooner than this would gain little from more threads.
const BRIEF: Duration = Duration::from_millis(50);

pub struct Workers<'a> {
    sweep: &'a Sweep,
    settings: Settings,
    count: usize,
    /// What all of them have.
    whole: Budget,
    crew: Arc<Crew>,
    /// What each has at first.
    setup: Setup,
    /// The tables being written. A family may list a game twice.
    writing: Mutex<HashSet<Game>>,
}

/// What the job of a row leaves in its place.
#[allow(clippy::large_enum_variant)]
enum Slot {
    Made(SweepRow),
    /// The row of this number is made with its cousins.
    Ahead(u64),
}

impl<'a> Workers<'a> {
    pub fn new(sweep: &'a Sweep, whole: &Setup) -> Self {
        let settings = sweep.settings();
        // With games enough for every thread, each takes one, and enters rayon only when no game
        // waits.
        let count =
            if settings.rows() >= whole.budget.threads as u64 { whole.budget.threads } else { 1 };
        let mut setup = whole.share(count);
        // A sweep's progress is counted in games.
        setup.budget.progress = None;
        let crew = Crew::new(whole.budget.threads, whole.budget.memory);
        Self {
            sweep,
            settings,
            count,
            whole: whole.budget.clone(),
            crew,
            setup,
            writing: Mutex::default(),
        }
    }

    /// Hands `emit` the shard's rows after the first `done`, in order, some at a time.
    pub fn run(&self, done: u64, emit: Visit<SweepRow>) -> Result<()> {
        if let Some(folder) = &self.sweep.tables {
            std::fs::create_dir_all(folder).at(folder)?;
            let write = |row| {
                self.write_table(&mut self.sequence(&self.game(row)?, false), self.deadline())
            };
            for rows in schedule::rounds(0..done, self.whole.memory) {
                schedule::in_order(rows, self.count, &self.crew, &write, &mut |_| Ok(()))?;
            }
        }
        schedule::rounds(done..self.settings.rows(), self.whole.memory)
            .try_for_each(|rows| self.run_round(rows, emit))
    }

    fn run_round(&self, rows: Range<u64>, emit: Visit<SweepRow>) -> Result<()> {
        let plan = self.plan(rows.clone())?;
        // The job of a form's first row makes the rows of all its cousins, so each is here before
        // it is due.
        let made_ahead = Mutex::new(HashMap::new());
        let work = |row| match plan.cousins_of(row) {
            None => self.row_of_its_own(row).map(Slot::Made),
            Some(cousins) if cousins.rows[0].0 == row => {
                let made = self.rows_of(cousins)?;
                lock(&made_ahead).extend(made);
                Ok(Slot::Ahead(row))
            }
            Some(_) => Ok(Slot::Ahead(row)),
        };
        let take = |slot| match slot {
            Slot::Made(row) => row,
            Slot::Ahead(row) => {
                lock(&made_ahead).remove(&row).expect("a form's first row comes before its others")
            }
        };
        schedule::in_order(rows, self.count, &self.crew, &work, &mut |slots| {
            emit(&slots.into_iter().map(take).collect::<Vec<_>>())
        })
    }

    fn plan(&self, rows: Range<u64>) -> Result<Plan> {
        // A table needs its game's own values, and the reference engine is to rest on nothing but
        // the definition.
        let is_literal = self.sweep.tables.is_some() || self.setup.tuning.by_definition;
        if is_literal || self.sweep.families.are_subsets() {
            return Ok(Plan::default());
        }
        Plan::new(rows, &|row| self.game(row), self.sweep.last_heap, &self.whole)
    }

    fn game(&self, row: u64) -> Result<Game> {
        self.sweep.families.game(self.settings.shard.index_of(row))
    }

    fn row(&self, row: u64, game: Game, finding: Finding) -> SweepRow {
        let index = self.settings.shard.index_of(row);
        let families = &self.sweep.families;
        let variables = families
            .variables()
            .iter()
            .cloned()
            .zip(families.values(index).iter().copied())
            .collect();
        SweepRow { variables, ..SweepRow::new(game, finding, index, self.settings) }
    }

    fn sequence(&self, game: &Game, outcomes: bool) -> Sequence {
        let quantity = if outcomes { Quantity::for_outcomes(game) } else { Quantity::Values };
        let mut setup = self.setup.clone();
        setup.budget.seat = Some(self.crew.seat_after(BRIEF));
        Sequence::with_setup(game, quantity, &setup)
    }

    /// When the time of a game that starts now is up.
    fn deadline(&self) -> Option<Deadline> {
        self.sweep.time.and_then(Deadline::after)
    }

    /// Searches `game`, for the sake of the game that a message should name.
    fn search(&self, game: &Game, named: &Game) -> Result<(Sequence, Option<Period>)> {
        self.setup.budget.check_stop()?;
        let mut sequence = self.sequence(game, self.sweep.outcomes);
        let job = Job { time: self.sweep.time, ..Job::up_to(self.sweep.last_heap) };
        let found = sequence
            .find_period(&job, self.sweep.outcomes)
            .map_err(|error| self.blame(named, error))?;
        Ok((sequence, found))
    }

    fn row_of_its_own(&self, row: u64) -> Result<SweepRow> {
        let game = self.game(row)?;
        let deadline = self.deadline();
        let (mut sequence, found) = self.search(&game, &game)?;
        let finding = Finding::of(&mut sequence, found)?;
        if self.sweep.outcomes && self.sweep.tables.is_some() {
            sequence = self.sequence(&game, false);
        }
        self.write_table(&mut sequence, deadline).map_err(|error| self.blame(&game, error))?;
        Ok(self.row(row, game, finding))
    }

    /// The rows of `cousins`, each with its number.
    fn rows_of(&self, cousins: &Cousins) -> Result<Vec<(u64, SweepRow)>> {
        let (mut form, found) = self.search(&cousins.form, &self.game(cousins.rows[0].0)?)?;
        let mut derived = Vec::new();
        for &(row, shift) in &cousins.rows {
            let game = self.game(row)?;
            let finding = match shift {
                0 => Some(Finding::of(&mut form, found)?),
                _ => Cousin { game: &game, shift, form: &mut form, has_pattern: found.is_some() }
                    .derive(self.sweep.last_heap, self.sweep.outcomes)?,
            };
            derived.push((row, finding.map(|finding| self.row(row, game, finding))));
        }
        // The searches that are left need the memory.
        drop(form);
        derived
            .into_iter()
            .map(|(row, made)| Ok((row, made.map_or_else(|| self.row_of_its_own(row), Ok)?)))
            .collect()
    }

    /// A row that memory cut short would pass for a full search, so the sweep stops, and says what
    /// all would need.
    fn blame(&self, game: &Game, error: Error) -> Error {
        let Error::Memory { purpose, needed, .. } = error else { return error };
        Error::Memory {
            purpose: format!(
                "for {}, with {} games at a time, {purpose}",
                excerpt(&game.to_string()),
                self.count
            ),
            needed: needed.saturating_mul(self.count as u64),
            allowed: self.whole.memory,
        }
    }

    fn write_table(&self, sequence: &mut Sequence, deadline: Option<Deadline>) -> Result<()> {
        let Some(folder) = &self.sweep.tables else { return Ok(()) };
        let writing = || lock(&self.writing);
        if !writing().insert(sequence.game().clone()) {
            return Ok(());
        }
        let path = folder.join(table_name(sequence.game()));
        let written = sequence.write_table_by(deadline, &path, self.sweep.last_heap);
        writing().remove(sequence.game());
        written
    }
}

/// The notation, without the colon that some systems forbid, and shortened if no system would take
/// it.
fn table_name(game: &Game) -> String {
    if game.rule().is_some() {
        return rule_table_name(&game.to_string());
    }
    let name = game.to_string().replace(':', "_");
    match name.get(..180).filter(|_| name.len() > 200) {
        Some(start) => format!("{start}_{:08x}.grundy", crc32fast::hash(name.as_bytes())),
        None => format!("{name}.grundy"),
    }
}

/// A rule has slashes and other signs that no file's name may hold, so a checksum tells rules
/// apart.
fn rule_table_name(rule: &str) -> String {
    let words = rule
        .split(|c: char| !c.is_ascii_alphanumeric() && !"+-".contains(c))
        .filter(|word| !word.is_empty());
    format!(
        "{:.100}_{:08x}.grundy",
        words.collect::<Vec<_>>().join("_"),
        crc32fast::hash(rule.as_bytes())
    )
}
