//! The books of a sweep whose games are searched elsewhere, as the Python module's executors do.
//!
//! A few games are swept on their own, and their rows then get their places in the whole. That is
//! sound since a row depends on no other game of its family.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::Path;

use super::delivery::{Consignment, Rows};
use super::file::{Finished, SweepFile};
use super::reader::{RowFile, whole_lines_len};
use super::{Sweep, SweepRow};
use crate::base::error::{At, Result, invalid};
use crate::game::Game;
use crate::generator::options::Options;

/// Which rows of a sweep are finished. They are known by their numbers in its shard.
pub struct Ledger {
    sweep: Sweep,
    file: Option<SweepFile>,
    /// The rows before this one have left in order.
    pub next_due: u64,
    ahead: BTreeMap<u64, SweepRow>,
}

impl Ledger {
    /// Goes on from the file at `path`, as [`Sweep::save`] does.
    pub fn open(sweep: Sweep, path: Option<&Path>, options: &Options) -> Result<Self> {
        let open = |path| SweepFile::open(path, sweep.settings, &sweep.columns, &options.budget());
        let (file, finished) = path.map(open).transpose()?.unzip();
        let Finished { in_order, ahead, .. } = finished.unwrap_or_default();
        Ok(Self { sweep, file, next_due: in_order, ahead })
    }

    /// The rows in a sweep's file, some at a time.
    pub fn read(path: &Path, mut visit: impl FnMut(&[SweepRow]) -> Result<()>) -> Result<()> {
        let mut file = RowFile::of_start(path, whole_lines_len(path).at(path)?);
        std::iter::repeat_with(|| file.read(1 << 10))
            .take_while(|rows| !rows.as_ref().is_ok_and(Vec::is_empty))
            .try_for_each(|rows| visit(&rows?))
    }

    /// The number of rows in all.
    pub fn rows(&self) -> u64 {
        self.sweep.settings.rows()
    }

    /// The game of a row, unless that is finished.
    pub fn open_game(&self, number: u64) -> Result<Option<Game>> {
        let is_open = number >= self.next_due && !self.ahead.contains_key(&number);
        let index = self.sweep.settings.shard.index_of(number);
        is_open.then(|| self.sweep.families.game(index)).transpose()
    }

    /// Takes the `csv` of a sweep of the games of the first of `numbers`. Returns how many rows it
    /// had, and those that are now due.
    pub fn hand_in(&mut self, numbers: &[u64], csv: Vec<u8>) -> Result<(usize, Vec<SweepRow>)> {
        let mut batch = RowFile::of("a batch of rows".into(), Box::new(Cursor::new(csv)));
        let rows = if numbers.is_empty() { Vec::new() } else { batch.read(numbers.len())? };
        let Sweep { families, settings, columns, .. } = &self.sweep;
        let numbers = &numbers[..rows.len()];
        for (&number, mut row) in numbers.iter().zip(rows) {
            if self.open_game(number)?.as_ref() != Some(&row.game) {
                invalid!("a worker gave a row of {}, which it was not asked for", row.game);
            }
            (row.index, row.settings) = (settings.shard.index_of(number), *settings);
            let own = row.variables.iter().map(|&(_, cell)| cell);
            let cells = families.values(row.index).iter().copied().chain(own);
            row.variables = columns.iter().cloned().zip(cells).collect();
            self.ahead.insert(number, row);
        }
        let first = self.next_due;
        let due: Vec<_> = (first..).map_while(|number| self.ahead.remove(&number)).collect();
        self.next_due += due.len() as u64;
        if let Some(file) = &self.file {
            let early: Vec<_> = numbers.iter().filter_map(|n| self.ahead.get(n).cloned()).collect();
            let (mut csv, mut ahead) = (Vec::new(), Vec::new());
            SweepRow::write_csv(&due, false, &mut csv).at("memory")?;
            SweepRow::write_csv(&early, false, &mut ahead).at("memory")?;
            let due = [Rows { first, count: due.len() as u64, csv, rows: Vec::new() }];
            let ahead = Vec::from_iter((!ahead.is_empty()).then_some(&ahead[..]));
            file.write(&Consignment { due: &due, ahead: &ahead, new_rows: 0, spent: &[] })?;
        }
        Ok((numbers.len(), due))
    }

    /// Waits until the disk has every row, and gives the file up.
    pub fn close(&mut self) -> Result<()> {
        self.file.take().map_or(Ok(()), |file| file.close(self.next_due == self.rows()))
    }
}
