//! The period of every game of a family, across threads, as rows in the family's order.

mod merge;
mod rows;
mod schedule;
mod summary;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use csv::StringRecord;

pub use merge::Shards;
pub use rows::{RowFile, Settings, Shard, header, to_csv, to_json};
pub use summary::Summary;

use crate::engine::{Config, Quantity};
use crate::error::{Error, Result};
use crate::number::excerpt;
use crate::rules::{Family, Game};
use crate::sequence::{Limits, Sequence};

pub struct Sweep {
    families: Vec<Family>,
    limits: Limits,
    outcomes: bool,
    tables: Option<PathBuf>,
    pub settings: Settings,
    /// The tables being written. A family may list a game twice.
    writing: Mutex<HashSet<Game>>,
}

impl Sweep {
    pub fn new(families: Vec<Family>, limits: Limits, outcomes: bool, tables: Option<PathBuf>, shard: Shard) -> Self {
        let identities: Vec<_> = families.iter().map(Family::identity).collect();
        let settings = Settings {
            family_size: families.iter().map(Family::len).fold(0, u64::saturating_add),
            shard,
            rest: [
                format!("f{:08x}", crc32fast::hash(identities.join("\n").as_bytes())),
                limits.last_heap.map_or_else(String::new, |last| last.to_string()),
                limits.time.map_or_else(String::new, |time| time.as_secs_f64().to_string()),
                if outcomes { "outcomes" } else { "values" }.into(),
            ],
        };
        Self { families, limits, outcomes, tables, settings, writing: Mutex::default() }
    }

    /// Hands `emit` the shard's rows after the first `done`, in order, some at a time.
    pub fn run(
        &self,
        done: u64,
        config: &Config,
        emit: &mut (dyn FnMut(&[StringRecord]) -> Result<()> + Send),
    ) -> Result<()> {
        // With games enough for every thread, each takes one and never enters rayon.
        let workers = if self.settings.rows() >= config.threads as u64 { config.threads } else { 1 };
        let each = config.share(workers);
        if self.tables.is_some() {
            let write = |row| {
                let game = self.game(self.settings.shard.index_of(row))?;
                self.write_table(&mut Sequence::configured(&game, Quantity::Values, &each))
            };
            schedule::in_order(0..done, workers, config.memory, &write, &mut |_| Ok(()))?;
        }
        let work = |row| {
            config.check_cancelled()?;
            let index = self.settings.shard.index_of(row);
            let game = self.game(index)?;
            // A row that memory cut short would pass for a full search, so the sweep stops instead.
            self.row(&game, index, &each).map_err(|error| match error {
                Error::Memory { purpose, needed, .. } => Error::Memory {
                    purpose: format!("for {}, with {workers} games at a time, {purpose}", excerpt(&game.to_string())),
                    needed: needed.saturating_mul(workers as u64),
                    allowed: config.memory,
                },
                other => other,
            })
        };
        schedule::in_order(done..self.settings.rows(), workers, config.memory, &work, emit)
    }

    fn game(&self, mut index: u64) -> Result<Game> {
        for family in &self.families {
            match index.checked_sub(family.len()) {
                Some(later) => index = later,
                None => return family.game(index),
            }
        }
        Err(Error::Limit("the families have fewer games than the sweep has rows".into()))
    }

    fn row(&self, game: &Game, index: u64, config: &Config) -> Result<StringRecord> {
        let mut sequence = Sequence::for_period(game, self.outcomes, config);
        sequence.search_until(self.limits, &mut |_| Ok(()))?;
        let found = if self.outcomes { sequence.conclude_outcomes() } else { sequence.conclude() }?;
        let row = rows::row(&sequence, found, index, &self.settings);
        if self.outcomes && self.tables.is_some() {
            sequence = Sequence::configured(game, Quantity::Values, config);
        }
        self.write_table(&mut sequence).map(|()| row)
    }

    fn write_table(&self, sequence: &mut Sequence) -> Result<()> {
        let (Some(folder), Some(last_heap)) = (&self.tables, self.limits.last_heap) else { return Ok(()) };
        let writing = || self.writing.lock().unwrap_or_else(PoisonError::into_inner);
        if !writing().insert(sequence.game().clone()) {
            return Ok(());
        }
        let written = sequence.write_table(folder.join(table_name(sequence.game())), last_heap);
        writing().remove(sequence.game());
        written
    }
}

/// The notation, without the colon that some systems forbid, and shortened if no system would take it.
fn table_name(game: &Game) -> String {
    let name = game.to_string().replace(':', "_");
    match name.get(..180).filter(|_| name.len() > 200) {
        Some(start) => format!("{start}_{:08x}.grundy", crc32fast::hash(name.as_bytes())),
        None => format!("{name}.grundy"),
    }
}
