//! Writing a native table: making it, growing it and widening it.

use std::fs::File;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::appender::Appender;
use super::claim::Claim;
use super::reader::Table;

use super::format::Header;
use crate::base::budget::Budget;
use crate::base::error::{At, Error, Result};

use crate::base::values::{Slice, width_of};

use crate::generator::period::Period;
use crate::generator::store::{Locked, Replacement, check_space, check_still_kept};

/// A commit starts after this long, or this many heaps, so that little is ever lost or left to
/// sync.
const COMMIT_INTERVAL: Duration = Duration::from_millis(400);
const COMMIT_HEAPS: u64 = 16 << 20;

pub struct Writer {
    path: PathBuf,
    appender: Appender,
    lock: Locked,
    target: u64,
    last_commit: Instant,
}

impl Writer {
    /// Makes room for at least `heaps` heaps in a table that needs no mending. Also returns what
    /// the file held of them.
    pub fn new(claim: Claim, heaps: u64, budget: &Budget) -> Result<(Self, Option<Table>)> {
        debug_assert!(claim.damage.is_empty());
        let Claim { path, game, lock: old_lock, mut table, .. } = claim;
        let target = heaps.max(table.as_ref().map_or(0, Table::len));
        let had_heaps = table.is_some();
        let (appender, lock) = match (old_lock, &mut table) {
            (Some(lock), Some(table)) if target <= table.header().capacity() => {
                (resume(&lock, &path, table, target)?, lock)
            }
            // The old file stays locked until the new one has its name.
            (old_lock, kept) => {
                let width = kept.as_ref().map_or(1, |table| table.header().width);
                let header = Header::new(&game, width, target);
                rewrite(&path, header, kept.as_mut(), target, old_lock.is_some(), budget)?
            }
        };
        let writer = Self { path, appender, lock, target, last_commit: Instant::now() };
        let held = had_heaps.then(|| writer.counted()).transpose()?;
        Ok((writer, held))
    }

    fn counted(&self) -> Result<Table> {
        Table::reopen(&self.path, self.appender.header.clone(), self.appender.slot)
    }

    /// The heaps still to be appended.
    pub fn missing(&self) -> std::ops::Range<u64> {
        self.appender.slot.count..self.target
    }

    pub fn width(&self) -> usize {
        self.appender.header.width
    }

    pub fn values_offset(&self) -> u64 {
        self.appender.header.values_offset
    }

    /// Widens the table, if need be, for a value that is to come.
    pub fn make_room_for(&mut self, value: u64, budget: &Budget) -> Result<()> {
        if width_of(value) > self.width() {
            self.finish(None)?;
            let Appender { file, header, slot, .. } = &self.appender;
            let mut old = Table::with_slot(file, &self.path, header.clone(), *slot)?;
            let wider = Header::new(&header.game, width_of(value), self.target);
            (self.appender, self.lock) =
                rewrite(&self.path, wider, Some(&mut old), self.target, true, budget)?;
        }
        Ok(())
    }

    pub fn append(&mut self, values: Slice, period: Option<Period>, budget: &Budget) -> Result<()> {
        if values.width() > self.width() {
            self.make_room_for(values.max(), budget)?;
        }
        self.appender.append(values, self.target).at(&self.path)?;
        self.appender.set_period(period);
        if self.is_commit_due() {
            self.last_commit = Instant::now();
            check_still_kept(&self.lock, &self.path)?;
            self.appender.start_commit().at(&self.path)?;
        }
        Ok(())
    }

    fn is_commit_due(&self) -> bool {
        let uncommitted =
            self.appender.slot.count - self.appender.committed.map_or(0, |slot| slot.count);
        let has_waited =
            uncommitted >= COMMIT_HEAPS || self.last_commit.elapsed() >= COMMIT_INTERVAL;
        has_waited && !self.appender.is_committing()
    }

    /// Counts all that was appended, durably.
    pub fn finish(&mut self, period: Option<Period>) -> Result<()> {
        self.appender.set_period(period);
        self.appender.finish().at(&self.path)?;
        check_still_kept(&self.lock, &self.path)
    }
}

/// Goes on in the file of a whole `table`.
fn resume(file: &File, path: &Path, table: &Table, target: u64) -> Result<Appender> {
    let header = table.header().clone();
    check_space(path, header.offset_of(target).saturating_sub(file.metadata().at(path)?.len()))?;
    Ok(Appender::resume(file.try_clone().at(path)?, header, table.slot()))
}

/// Puts a new file at `path`, with the heaps of `kept` and room for `target`.
fn rewrite(
    path: &Path,
    header: Header,
    kept: Option<&mut Table>,
    target: u64,
    replaces: bool,
    budget: &Budget,
) -> Result<(Appender, Locked)> {
    check_space(path, header.offset_of(target))?;
    let replacement = Replacement::new(path)?;
    let mut appender =
        replacement.file().try_clone().and_then(|file| Appender::create(file, header)).at(path)?;
    match kept {
        Some(table) => copy(table, &mut appender, path, budget)?,
        // A table is never empty: heap 0 has no move, so its value is 0.
        None => appender.append(Slice::U8(&[0]), 1).at(path)?,
    }
    appender.finish().at(path)?;
    if !replaces && path.exists() {
        return Err(Error::Refused(format!(
            "another process has just made {}; try again",
            path.display()
        )));
    }
    Ok((appender, replacement.publish()?))
}

fn copy(table: &mut Table, appender: &mut Appender, path: &Path, budget: &Budget) -> Result<()> {
    let count = table.len();
    while appender.slot.count < count {
        budget.report(appender.slot.count)?;
        appender.append(table.read(appender.slot.count..count)?, count).at(path)?;
    }
    appender.set_period(table.period());
    Ok(())
}
