//! Writing a sweep's file, and going on from what an earlier run left.
//!
//! The file always holds the first rows, in order. Whatever else is finished is in its work folder.
//!
//! A run takes the file over by putting a copy in its place. So no file ever has two writers, even
//! where locks are missing or local to each machine. The earlier run sees that, and stops.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::delivery::Consignment;
use super::reader::{RowFile, whole_lines_len};
use super::row::SweepRow;
use super::schedule::lock;
use super::settings::Settings;
use super::summary::SweepSummary;
use super::work_folder::WorkFolder;
use crate::base::budget::Budget;
use crate::base::error::{At, Error, Result};
use crate::generator::store::{
    Locked, Replacement, check_still_kept, disk, lock_or_create, second_writer,
};

/// About the most work that a power loss can cost.
const SYNC_INTERVAL: Duration = Duration::from_secs(5);

/// A row in memory, with its game and its CSV.
const BYTES_PER_ROW: u64 = 1 << 10;

pub struct SweepFile {
    path: PathBuf,
    file: Locked,
    settings: Settings,
    header: String,
    pub folder: WorkFolder,
    /// Only the writer's thread takes this lock.
    appending: Mutex<Appending>,
}

#[derive(Default)]
struct Appending {
    /// Of the sweep's file.
    len: u64,
    /// For the rows that wait.
    ahead: Option<File>,
    unsynced_since: Option<Instant>,
}

/// What earlier runs have finished.
#[derive(Default)]
pub struct Finished {
    /// The number of rows in the file.
    pub in_order: u64,
    /// Later rows, by their numbers.
    pub ahead: BTreeMap<u64, SweepRow>,
    /// Of both.
    pub summary: SweepSummary,
}

impl SweepFile {
    /// Leaves the file ready for the next row. `variables` are the names of the template's loops.
    pub fn open(
        path: &Path,
        settings: Settings,
        variables: &[String],
        budget: &Budget,
    ) -> Result<(Self, Finished)> {
        let folder = WorkFolder::of(path);
        folder
            .settings()
            .iter()
            .try_for_each(|found| check_same(&folder.path, found, &settings))?;
        let mut summary = SweepSummary::default();
        let len = path.metadata().map_or(0, |metadata| metadata.len());
        let (old, rows) = claim(path, &settings, &mut summary)?;
        rows.check_own_layout(variables)?;
        let mut ahead = BTreeMap::new();
        for (number, row) in folder.rows_from(rows.rows, settings) {
            budget
                .check_scratch(BYTES_PER_ROW * ahead.len() as u64, "holding the rows that wait")?;
            summary.add_row(&row);
            ahead.insert(number, row);
        }
        let header = SweepRow::header(variables) + "\n";
        let file = match (rows.has_header(), rows.rows == settings.rows()) {
            (true, true) => old,
            (true, false) => take_over(&old, len, path, "")?,
            (false, _) => take_over(&old, len, path, &header)?,
        };
        let appending = Appending { len: file.metadata().at(path)?.len(), ..Appending::default() };
        let file =
            Self { path: path.into(), file, settings, header, folder, appending: appending.into() };
        Ok((file, Finished { in_order: rows.rows, ahead, summary }))
    }

    pub fn write(&self, rows: &Consignment) -> Result<()> {
        let mut appending = lock(&self.appending);
        if !rows.due.is_empty() {
            self.check_untouched(&appending)?;
            // One write, so that a kill seldom leaves half a row.
            let csv = rows.due.iter().map(|rows| &rows.csv[..]).collect::<Vec<_>>().concat();
            (&*self.file).write_all(&csv).at(&self.path)?;
            appending.len += csv.len() as u64;
            appending.unsynced_since.get_or_insert_with(Instant::now);
        }
        if !rows.ahead.is_empty() {
            let file = match &mut appending.ahead {
                Some(file) => file,
                none => none.insert(self.made_folder()?.new_file_of_rows(&self.header)?),
            };
            file.write_all(&rows.ahead.concat()).at(&self.folder.path)?;
            appending.unsynced_since.get_or_insert_with(Instant::now);
        }
        let is_overdue =
            appending.unsynced_since.is_some_and(|since| since.elapsed() >= SYNC_INTERVAL);
        if is_overdue || !rows.spent.is_empty() {
            self.sync(&mut appending)?;
        }
        rows.spent.iter().for_each(|checkpoint| self.folder.remove_checkpoint(checkpoint));
        Ok(())
    }

    /// The work folder, ready to be written to.
    pub fn made_folder(&self) -> Result<&WorkFolder> {
        check_still_kept(&self.file, &self.path)?;
        self.folder.make(&self.settings).map(|()| &self.folder)
    }

    /// Where the work is, for a message.
    pub fn places(&self) -> String {
        match self.folder.path.exists() {
            true => format!("{} and {}", self.path.display(), self.folder.path.display()),
            false => self.path.display().to_string(),
        }
    }

    /// Waits until the disk has every row. A finished sweep then needs its folder no more.
    pub fn close(&self, is_finished: bool) -> Result<()> {
        let mut appending = lock(&self.appending);
        self.sync(&mut appending)?;
        self.check_untouched(&appending)?;
        appending.ahead = None;
        if is_finished {
            self.folder.clear();
        }
        Ok(())
    }

    fn sync(&self, appending: &mut Appending) -> Result<()> {
        appending.unsynced_since = None;
        disk::sync(&self.file).at(&self.path)?;
        appending.ahead.iter().try_for_each(disk::sync).at(&self.folder.path)
    }

    /// Makes sure that the file still has its name, and ends where this run stopped writing.
    fn check_untouched(&self, appending: &Appending) -> Result<()> {
        check_still_kept(&self.file, &self.path)?;
        if self.file.metadata().at(&self.path)?.len() != appending.len {
            return Err(io::Error::other("another process changed the file")).at(&self.path);
        }
        Ok(())
    }
}

/// Puts a new file at `path`, with the whole lines of the `old` one and then `more`.
/// It is an error
/// unless that still has the `len` that it had before it was read.
fn take_over(mut old: &File, len: u64, path: &Path, more: &str) -> Result<Locked> {
    let copy = Replacement::new(path)?;
    old.rewind().at(path)?;
    let mut lines = old.take(whole_lines_len(path).at(path)?).chain(more.as_bytes());
    io::copy(&mut lines, &mut copy.file()).at(path)?;
    check_still_kept(old, path)?;
    if old.metadata().at(path)?.len() != len {
        return Err(second_writer(path));
    }
    copy.publish()
}

/// Locks the file, and reads the rows that it has, which must be of a sweep with these
/// `settings`. A last line without its line break is not yet a row.
pub fn claim(
    path: &Path,
    settings: &Settings,
    summary: &mut SweepSummary,
) -> Result<(Locked, RowFile)> {
    let file = lock_or_create(path, path)?;
    let rows = RowFile::of_start(path, whole_lines_len(path).at(path)?).read_all(summary)?;
    if !rows.has_header() && !is_start_of_header(path).at(path)? {
        return Err(rows.not_a_sweep());
    }
    rows.settings.iter().try_for_each(|found| check_same(path, found, settings))?;
    Ok((file, rows))
}

fn check_same(path: &Path, found: &Settings, wanted: &Settings) -> Result<()> {
    found.difference(wanted).map_or(Ok(()), |difference| {
        Err(Error::Refused(format!(
            "{} is from another sweep: its {difference}; use its settings, or choose another file",
            path.display()
        )))
    })
}

/// Whether what follows the last line break is what a sweep that was stopped in its header
/// leaves.
fn is_start_of_header(path: &Path) -> io::Result<bool> {
    let header = SweepRow::header([]) + ",";
    let mut rest = Vec::new();
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(whole_lines_len(path)?))?;
    file.take(header.len() as u64).read_to_end(&mut rest)?;
    Ok(header.as_bytes().starts_with(rest.trim_ascii()))
}
