//! One worker of a sweep: the period of a game, the rows of its cousins, and its table.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::cousins::{Cousin, Cousins};
use super::delivery::Delivery;
use super::families::Families;
use super::file::SweepFile;
use super::file_name::file_stem;
use super::finding::Finding;
use super::row::SweepRow;
use super::schedule::lock;
use super::search::{Searched, search};
use super::settings::Settings;
use super::summary::SweepSummary;
use crate::base::deadline::Deadline;
use crate::base::error::{Error, Result};
use crate::game::Game;
use crate::generator::engine::{Quantity, Setup};
use crate::generator::sequence::Sequence;
use crate::tools::misere::Quotient;

/// What all the workers of one run have in common.
pub struct Workplace<'a> {
    pub families: &'a Families,
    pub settings: Settings,
    /// Those of a row after its settings.
    pub columns: &'a [String],
    pub is_timed: bool,
    pub file: Option<&'a SweepFile>,
    pub delivery: &'a Delivery,
    /// The folder for tables.
    pub tables: Option<&'a Path>,
    /// The tables being written. A family may list a game twice.
    pub writing: Mutex<HashSet<Game>>,
}

impl Workplace<'_> {
    /// The game of the row that has this number in its shard.
    pub fn game(&self, number: u64) -> Result<Game> {
        self.families.game(self.settings.shard.index_of(number))
    }
}

/// A piece of work. It hands in all its rows or none, so it can be tried again.
#[derive(Clone, Copy)]
pub enum Chore<'a> {
    /// The row of this number by its own search, and its table.
    Row(u64),
    /// The rows of all the cousins of one form.
    Form(&'a Cousins),
    /// The table of a row that is finished.
    Table(u64),
}

impl Chore<'_> {
    /// The number of the row that a message should name.
    pub fn number(self) -> u64 {
        match self {
            Self::Row(number) | Self::Table(number) => number,
            Self::Form(cousins) => cousins.rows[0].0,
        }
    }
}

pub struct Worker<'a> {
    pub place: &'a Workplace<'a>,
    /// Which tray is this worker's.
    pub tray: usize,
    pub setup: Setup,
    /// Of the rows that it has handed in.
    pub summary: SweepSummary,
    /// A measure of its work on them.
    pub heaps_searched: u64,
    /// In a timed sweep: when the work on its next row began, and what earlier runs spent on that.
    pub clock: Option<Instant>,
    pub earlier: Duration,
}

impl Worker<'_> {
    /// Does `chore`, and returns those that follow from it.
    pub fn work_on(&mut self, chore: Chore) -> Result<Vec<Chore<'static>>> {
        self.setup.budget.check_stop()?;
        self.restart_clock();
        match chore {
            Chore::Row(number) if self.place.settings.misere => self.quotient_row(number),
            Chore::Row(number) => self.row(number),
            Chore::Form(cousins) => self.rows_of(cousins),
            Chore::Table(number) => {
                let mut sequence = self.sequence(&self.place.game(number)?, false);
                self.write_table(&mut sequence, self.deadline()).map(|()| Vec::new())
            }
        }
    }

    fn row(&mut self, number: u64) -> Result<Vec<Chore<'static>>> {
        let Workplace { settings, file, tables, .. } = self.place;
        let game = self.place.game(number)?;
        let deadline = self.deadline();
        let mut sequence = self.sequence(&game, settings.outcomes);
        let searched = search(&mut sequence, settings, *file, &|| format!("row-{number}"))?;
        self.earlier = searched.earlier;
        let finding = Finding::of(&mut sequence, searched.found)?;
        self.hand_in(number, game, finding);
        self.give_up_checkpoint(searched);
        if settings.outcomes && tables.is_some() {
            sequence = self.sequence(sequence.game(), false);
        }
        match self.write_table(&mut sequence, deadline) {
            Err(Error::Memory { .. }) => Ok(vec![Chore::Table(number)]),
            written => written.map(|()| Vec::new()),
        }
    }

    fn rows_of(&mut self, cousins: &Cousins) -> Result<Vec<Chore<'static>>> {
        let Workplace { settings, file, .. } = self.place;
        let mut form = self.sequence(&cousins.form, settings.outcomes);
        let searched = search(&mut form, settings, *file, &|| file_stem(&cousins.form))?;
        self.earlier = searched.earlier;
        let has_pattern = searched.found.is_some();
        let mut derived = Vec::new();
        let mut own_searches = Vec::new();
        for &(number, shift) in &cousins.rows {
            let game = self.place.game(number)?;
            let finding = match shift {
                0 => Some(Finding::of(&mut form, searched.found)?),
                _ => Cousin { game: &game, shift, form: &mut form, has_pattern }
                    .derive(settings.last_heap(), settings.outcomes)?,
            };
            match finding {
                Some(finding) => derived.push((number, game, finding)),
                None => own_searches.push(Chore::Row(number)),
            }
        }
        derived.into_iter().for_each(|(number, game, finding)| self.hand_in(number, game, finding));
        // A later run comes to the searches that are left only through the form.
        if own_searches.is_empty() {
            self.give_up_checkpoint(searched);
        }
        Ok(own_searches)
    }

    /// A quotient that outgrows its share of the memory is a partial one, as if the time had run
    /// out.
    fn quotient_row(&mut self, number: u64) -> Result<Vec<Chore<'static>>> {
        let Workplace { settings, .. } = self.place;
        let game = self.place.game(number)?;
        let quotient =
            Quotient::search(&game, settings.last_heap(), settings.time(), &self.setup.budget)?;
        self.setup.budget.check_stop()?;
        let row = SweepRow::of_quotient(&quotient, settings.shard.index_of(number), *settings);
        self.hand_in_row(number, row, &[quotient.order as i64, quotient.losing as i64]);
        // Few heaps may have been much work.
        self.heaps_searched = self.heaps_searched.saturating_add(u32::MAX.into());
        Ok(Vec::new())
    }

    fn hand_in(&mut self, number: u64, game: Game, finding: Finding) {
        let settings = self.place.settings;
        self.hand_in_row(
            number,
            SweepRow::new(game, finding, settings.shard.index_of(number), settings),
            &[],
        );
        self.heaps_searched = self.heaps_searched.saturating_add(finding.len);
    }

    /// `last_cells` follow those of the loops.
    fn hand_in_row(&mut self, number: u64, mut row: SweepRow, last_cells: &[i64]) {
        let Workplace { families, columns, delivery, .. } = self.place;
        let cells = families.values(row.index).iter().chain(last_cells).copied();
        row.variables = columns.iter().cloned().zip(cells).collect();
        if let Some(clock) = self.clock {
            // The decimal point keeps a reader from taking the column for a loop.
            let seconds = format!("{:.6}", (self.earlier + clock.elapsed()).as_secs_f64());
            row.notes.push((SweepRow::SECONDS.into(), seconds));
        }
        self.summary.add_row(&row);
        delivery.hand_in(self.tray, number, row);
        self.restart_clock();
    }

    fn restart_clock(&mut self) {
        (self.clock, self.earlier) = (self.place.is_timed.then(Instant::now), Duration::ZERO);
    }

    fn give_up_checkpoint(&self, searched: Searched) {
        if let Some(checkpoint) = searched.checkpoint {
            self.place.delivery.hand_in_spent(self.tray, checkpoint);
        }
    }

    fn sequence(&self, game: &Game, outcomes: bool) -> Sequence {
        let quantity = if outcomes { Quantity::for_outcomes(game) } else { Quantity::Values };
        Sequence::with_setup(game, quantity, &self.setup)
    }

    /// When the time of a game that starts now is up.
    fn deadline(&self) -> Option<Deadline> {
        self.place.settings.time().and_then(Deadline::after)
    }

    fn write_table(&self, sequence: &mut Sequence, deadline: Option<Deadline>) -> Result<()> {
        let Some(folder) = self.place.tables else { return Ok(()) };
        let writing = || lock(&self.place.writing);
        if !writing().insert(sequence.game().clone()) {
            return Ok(());
        }
        let path = folder.join(file_stem(sequence.game()) + ".grundy");
        let written = sequence.write_table_by(deadline, &path, self.place.settings.last_heap());
        writing().remove(sequence.game());
        written
    }
}
