//! Writing a native table: taking over what a file already holds, and growing it.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::Table;
use super::appender::Appender;
use super::commit::mend_slots;
use super::format::{Header, Slot};
use crate::base::budget::Budget;
use crate::base::error::{At, Error, Result};
use crate::base::show::excerpt;
use crate::base::values::{Slice, width_of};
use crate::game::Game;
use crate::generator::period::Period;
use crate::generator::store::{Replacement, check_space, lock};

/// A commit starts after this long, or this many heaps, so that little is ever lost or left to
/// sync.
const COMMIT_INTERVAL: Duration = Duration::from_millis(400);
const COMMIT_HEAPS: u64 = 16 << 20;

pub struct Writer {
    path: PathBuf,
    appender: Appender,
    target: u64,
    last_commit: Instant,
}

/// A table of the right game that was found at the path.
struct Found {
    /// Its good heaps. There may be none.
    table: Table,
    /// The heaps that it should have had.
    claimed: u64,
    is_damaged: bool,
}

impl Found {
    fn can_grow_to(&self, heaps: u64) -> bool {
        !self.is_damaged && heaps <= self.table.header().capacity()
    }
}

impl Writer {
    /// Locks `path` for a table of at least `heaps` heaps. Also returns what the file held of them.
    pub fn open(
        path: &Path,
        game: &Game,
        heaps: u64,
        force: bool,
        budget: &Budget,
    ) -> Result<(Self, Option<Table>)> {
        if path.exists() && !path.is_file() {
            return Err(Error::Refused(format!(
                "{} is not a regular file, as a native table must be",
                path.display()
            )));
        }
        let old_file = lock(path, false, path)?;
        let mut found = match &old_file {
            Some(file) => examine(file, path, game, force, budget)?,
            None => None,
        };
        let target = heaps.max(found.as_ref().map_or(0, |found| found.claimed));
        let appender = match (old_file, &mut found) {
            (Some(file), Some(found)) if found.can_grow_to(target) => {
                resume(file, path, &found.table, target)?
            }
            // The old file stays locked until the new one has its name.
            (old_file, found) => {
                let kept =
                    found.as_mut().map(|found| &mut found.table).filter(|table| table.len() > 0);
                let width = kept.as_ref().map_or(1, |table| table.header().width);
                rewrite(
                    path,
                    Header::new(game, width, target),
                    kept,
                    target,
                    old_file.is_some(),
                    budget,
                )?
            }
        };
        let writer = Self { path: path.into(), appender, target, last_commit: Instant::now() };
        let held = found
            .is_some_and(|found| found.table.len() > 0)
            .then(|| writer.reopen())
            .transpose()?;
        Ok((writer, held))
    }

    /// The counted heaps, through a handle of their own. The writer's handle would keep its lock
    /// alive.
    fn reopen(&self) -> Result<Table> {
        let file = File::open(&self.path).at(&self.path)?;
        Table::with_slot(&file, &self.path, self.appender.header.clone(), self.appender.slot)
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
            self.appender = rewrite(&self.path, wider, Some(&mut old), self.target, true, budget)?;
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
        self.appender.finish().at(&self.path)
    }
}

/// What an existing file holds of `game`. Anything else in it is an error without `force`.
fn examine(
    file: &File,
    path: &Path,
    game: &Game,
    force: bool,
    budget: &Budget,
) -> Result<Option<Found>> {
    let header = match header_of(game, file, path) {
        Err(Error::Refused(_) | Error::Damaged { .. }) if force => return Ok(None),
        Err(Error::Refused(why)) => {
            return Err(Error::Refused(format!(
                "{why}; choose another file, or force its replacement"
            )));
        }
        header => header?,
    };
    let counted = Slot::latest(Slot::read_both(file, &header).at(path)?);
    let slot = counted.map_or_else(|| whole_blocks(file, &header), Ok).at(path)?;
    let mut table = Table::with_slot(file, path, header, slot)?;
    let damage = table.damage(budget)?;
    if let Some(first) = damage.first() {
        table.shorten(first.start);
    }
    let claimed = counted.map_or(0, |slot| slot.count);
    Ok(Some(Found { table, claimed, is_damaged: counted.is_none() || !damage.is_empty() }))
}

/// The file's header, if it is one of `game`.
fn header_of(game: &Game, file: &File, path: &Path) -> Result<Header> {
    let header = Header::read(file, path)?;
    if header.game != *game {
        let other = excerpt(&header.game.to_string());
        return Err(Error::Refused(format!("{} holds another game, {other}", path.display())));
    }
    Ok(header)
}

/// What stands in when both slots are lost. The blocks that match their checksums are still good.
fn whole_blocks(file: &File, header: &Header) -> io::Result<Slot> {
    let in_file = file.metadata()?.len().saturating_sub(header.values_offset) / header.width as u64;
    let count = in_file.min(header.capacity()) / header.block_heaps * header.block_heaps;
    Ok(Slot { count, period: None, partial_sum: 0 })
}

/// Goes on in the file of a whole `table`.
fn resume(file: File, path: &Path, table: &Table, target: u64) -> Result<Appender> {
    let header = table.header().clone();
    check_space(path, header.offset_of(target).saturating_sub(file.metadata().at(path)?.len()))?;
    let slots = Slot::read_both(&file, &header).at(path)?;
    mend_slots(&file, &header, slots, table.slot()).at(path)?;
    Ok(Appender::resume(file, header, table.slot()))
}

/// Puts a new file at `path`, with the heaps of `kept` and room for `target`.
fn rewrite(
    path: &Path,
    header: Header,
    kept: Option<&mut Table>,
    target: u64,
    replaces: bool,
    budget: &Budget,
) -> Result<Appender> {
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
    replacement.publish()?;
    Ok(appender)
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
