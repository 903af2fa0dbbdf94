//! The folder `FILE.work`, which holds what an unfinished sweep has done beyond the rows in `FILE`.
//!
//! ```text
//! settings            which sweep this is
//! ahead-RANDOM.csv    rows that waited for an earlier one; each run appends to a file of its own
//! NAME.state          the checkpoint of a long game
//! NAME.seconds        the time that it has had
//! ```
//!
//! It is made when it is first needed, and removed when the sweep is finished.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError, RwLock};
use std::time::Duration;

use super::reader::{RowFile, whole_lines_len};
use super::row::SweepRow;
use super::schedule::lock;
use super::settings::Settings;
use crate::base::error::{At, Result};
use crate::generator::store::{Replacement, unique_number};

const SETTINGS_FILE: &str = "settings";

pub struct WorkFolder {
    pub path: PathBuf,
    /// The names of the games that have a checkpoint.
    saved_games: RwLock<HashSet<String>>,
    /// Whether there is any, which spares millions of quick games that lock.
    has_saved_games: AtomicBool,
    making: Mutex<()>,
}

impl WorkFolder {
    pub fn of(output: &Path) -> Self {
        let mut path = output.to_path_buf();
        path.as_mut_os_string().push(".work");
        let games: HashSet<String> = names_in(&path)
            .filter_map(|name| name.strip_suffix(".state").map(String::from))
            .collect();
        Self {
            path,
            has_saved_games: (!games.is_empty()).into(),
            saved_games: games.into(),
            making: Mutex::new(()),
        }
    }

    /// Of the sweep that has left work here, if one has.
    pub fn settings(&self) -> Option<Settings> {
        let line = fs::read_to_string(self.path.join(SETTINGS_FILE)).ok()?;
        Settings::from_cells(line.trim_end().split(',').collect::<Vec<_>>().try_into().ok()?)
    }

    /// The finished rows of the sweep with these `settings` from number `first` on, each once and
    /// with its number.
    pub fn rows_from(
        &self,
        first: u64,
        settings: Settings,
    ) -> impl Iterator<Item = (u64, SweepRow)> {
        let files = names_in(&self.path).filter(|name| is_file_of_rows(name));
        let rows = files.flat_map(|name| {
            let path = self.path.join(name);
            let mut file = RowFile::of_start(&path, whole_lines_len(&path).unwrap_or(0));
            file.in_any_order = true;
            // A power loss may have spoilt a file's end. Those games are searched again.
            std::iter::from_fn(move || file.read(1).ok()?.pop())
        });
        let mut seen = HashSet::new();
        rows.filter(move |row| row.settings == settings)
            .map(move |row| (settings.shard.number_of(row.index), row))
            .filter(move |&(number, _)| number >= first && seen.insert(number))
    }

    /// Makes the folder, unless it is there.
    pub fn make(&self, settings: &Settings) -> Result<()> {
        let _alone = lock(&self.making);
        if self.settings().is_some() {
            return Ok(());
        }
        fs::create_dir_all(&self.path).at(&self.path)?;
        write_line(&self.path.join(SETTINGS_FILE), &settings.to_cells().join(","))
    }

    /// A new file for rows, which starts with this `header`.
    pub fn new_file_of_rows(&self, header: &str) -> Result<File> {
        let path = self.path.join(format!("ahead-{:08x}.csv", unique_number()));
        let mut file = File::create_new(&path).at(&path)?;
        file.write_all(header.as_bytes()).at(&path).map(|()| file)
    }

    pub fn checkpoint(&self, name: &str) -> PathBuf {
        self.path.join(format!("{name}.state"))
    }

    /// The time that the game of this name has had, if it has a checkpoint.
    pub fn time_spent_on(&self, name: &str) -> Option<Duration> {
        let saved_games = || self.saved_games.read().unwrap_or_else(PoisonError::into_inner);
        if !self.has_saved_games.load(Ordering::Relaxed) || !saved_games().contains(name) {
            return None;
        }
        let text = fs::read_to_string(self.checkpoint(name).with_extension("seconds")).ok();
        let time =
            text.and_then(|text| Duration::try_from_secs_f64(text.trim().parse().ok()?).ok());
        Some(time.unwrap_or_default())
    }

    pub fn note_time_spent_on(&self, name: &str, time: Duration) -> Result<()> {
        self.saved_games.write().unwrap_or_else(PoisonError::into_inner).insert(name.into());
        self.has_saved_games.store(true, Ordering::Relaxed);
        let seconds = format!("{:.3}", time.as_secs_f64());
        write_line(&self.checkpoint(name).with_extension("seconds"), &seconds)
    }

    /// A file that stays is only clutter, so failing to remove one is no error.
    pub fn remove_checkpoint(&self, checkpoint: &Path) {
        let _ = fs::remove_file(checkpoint);
        let _ = fs::remove_file(checkpoint.with_extension("seconds"));
    }

    /// Removes the files that a sweep has put here, and the folder if it has no others.
    pub fn clear(&self) {
        if self.settings().is_none() {
            return;
        }
        let is_work = |name: &String| {
            is_file_of_rows(name)
                || [".state", ".seconds", ".partial"].iter().any(|ending| name.ends_with(ending))
        };
        // While the settings stay, a later run knows the rest for a sweep's.
        for name in names_in(&self.path).filter(is_work).chain([SETTINGS_FILE.into()]) {
            let _ = fs::remove_file(self.path.join(name));
        }
        let _ = fs::remove_dir(&self.path);
    }
}

fn names_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok())
}

fn is_file_of_rows(name: &str) -> bool {
    name.starts_with("ahead-") && name.ends_with(".csv")
}

fn write_line(path: &Path, line: &str) -> Result<()> {
    let replacement = Replacement::new(path)?;
    writeln!(replacement.file(), "{line}").at(path)?;
    replacement.publish().map(drop)
}
