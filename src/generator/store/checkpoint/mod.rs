//! Checkpoints. They hold facts about the game and nothing that tuning, threads or the CPU would
//! change.

mod format;

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Seek};
use std::path::{Path, PathBuf};

use super::{Locked, Replacement, check_not_replaced, lock, starts_with};
use crate::base::error::{At, Error, Result};
use crate::base::show::excerpt;
use crate::game::Game;
use crate::game::notation::parse_stored;
use crate::generator::engine::{Computation, Quantity, Setup};
use crate::generator::period::Period;
pub use format::MAGIC;
use format::{Content, Decoder, VERSION};

pub fn is_checkpoint(path: &Path) -> bool {
    starts_with(path, MAGIC)
}

/// The work that a checkpoint serves. The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Period = 1,
    OutcomePeriod = 2,
    Stats = 3,
}

pub struct Checkpoint {
    path: PathBuf,
    purpose: Purpose,
    /// The file at the path, locked against a second run.
    held: Option<Locked>,
    /// The counts of `stats` that the file held, which work without counts passes on.
    inherited_counts: Vec<u64>,
    /// Likewise its period, which work that lacks the values of one period cannot use.
    inherited_period: Option<Period>,
}

/// The work that a checkpoint held.
pub struct Resumed {
    pub computation: Computation,
    pub period: Option<Period>,
    /// The task's own numbers, the first of which is the number of heaps counted.
    pub counts: Vec<u64>,
}

/// What a checkpoint is of, and how far it has come.
pub struct Summary {
    pub game: Game,
    pub purpose: Purpose,
    pub quantity: Quantity,
    pub len: u64,
    pub period: Option<Period>,
    pub max_value: Option<u64>,
    /// The number of rare heaps without heap 0, and the last of them or else 0.
    pub rare: Option<(u64, u64)>,
}

impl Checkpoint {
    /// Reads a file that a run may hold, which always replaces it whole. `None` if it is no
    /// checkpoint.
    pub fn peek(path: &Path, memory: u64) -> Result<Option<Summary>> {
        let mut file = File::open(path).at(path)?;
        if !Decoder::new(&file, u64::MAX).starts_with_magic() {
            return Ok(None);
        }
        file.rewind().at(path)?;
        let unheld = Self::unheld(path);
        unheld.summarise(&unheld.read(&file, memory)?).map(Some)
    }

    /// The values in a file that a run may hold.
    pub fn read_values(path: &Path, setup: &Setup) -> Result<Resumed> {
        let unheld = Self::unheld(path);
        let content = unheld.read(&File::open(path).at(path)?, setup.budget.memory)?;
        let Summary { game, quantity, .. } = unheld.summarise(&content)?;
        if quantity != Quantity::Values {
            return Err(unheld.refusal(
                "holds wins and losses alone, and no values; name its game, or go on from it with \
                 a search for the period of the outcomes",
            ));
        }
        unheld.restore(content, &Computation::new(&game, quantity, setup))
    }

    fn unheld(path: &Path) -> Self {
        Self {
            path: path.into(),
            purpose: Purpose::Period,
            held: None,
            inherited_counts: Vec::new(),
            inherited_period: None,
        }
    }

    fn summarise(&self, content: &Content) -> Result<Summary> {
        let purposes = [Purpose::Period, Purpose::OutcomePeriod, Purpose::Stats];
        let quantities = [Quantity::Values, Quantity::Outcomes];
        let unknown = || {
            self.refusal("is a checkpoint of a kind that this grundy does not know; upgrade grundy")
        };
        Ok(Summary {
            game: parse_stored(&content.notation).ok_or_else(unknown)?,
            purpose: purposes
                .into_iter()
                .find(|&purpose| purpose as u64 == content.task)
                .ok_or_else(unknown)?,
            quantity: quantities
                .into_iter()
                .find(|&kind| kind as u64 == content.quantity)
                .ok_or_else(unknown)?,
            len: content.heaps_reached(),
            period: content.period,
            max_value: content.computation.snapshot.as_ref().map(|snapshot| snapshot.max_value),
            rare: content.computation.rare_heaps(),
        })
    }

    /// Locks the file at `path`, if there is one.
    pub fn open(path: &Path, purpose: Purpose) -> Result<Self> {
        if path.exists() && !path.is_file() {
            return Err(Error::Refused(format!(
                "{} is not a regular file, as a checkpoint must be",
                path.display()
            )));
        }
        Ok(Self { purpose, held: lock(path, path)?, ..Self::unheld(path) })
    }

    pub fn save(
        &mut self,
        computation: &Computation,
        period: Option<Period>,
        counts: &[u64],
    ) -> Result<()> {
        let replacement = Replacement::new(&self.path)?;
        let out = BufWriter::new(replacement.file());
        let counts = if counts.is_empty() { &self.inherited_counts } else { counts };
        let purpose = if counts.is_empty() { self.purpose } else { Purpose::Stats };
        format::write(out, purpose as u64, computation, period.or(self.inherited_period), counts)
            .at(&self.path)?;
        self.check_still_own()?;
        let last_heap =
            computation.len().max(counts.first().copied().unwrap_or(0)).saturating_sub(1);
        self.held = Some(replacement.publish()?);
        let saved = format!("{} holds the work up to heap {last_heap}", self.path.display());
        computation.setup.budget.note_saved(saved, true);
        Ok(())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// In a long run another file may have been given the checkpoint's name, or been copied over
    /// it.
    fn check_still_own(&self) -> Result<()> {
        match &self.held {
            Some(held) => check_not_replaced(held, &self.path)?,
            None if self.path.exists() => {
                return Err(self.refusal("was just made by another process"));
            }
            None => {}
        }
        let Ok(file) = File::open(&self.path) else { return Ok(()) };
        let len = file.metadata().at(&self.path)?.len();
        if len == 0 || Decoder::new(file, len).starts_with_magic() {
            return Ok(());
        }
        Err(self.refusal("now holds something else, so the work was not saved"))
    }

    /// What the file holds in place of the `fresh` computation, which is to go on to `last_heap`.
    /// `None` if there is no file yet.
    pub fn load(&mut self, fresh: &Computation, last_heap: u64) -> Result<Option<Resumed>> {
        let Some(file) = &self.held else { return Ok(None) };
        let content = self.read(file, fresh.setup.budget.memory)?;
        self.check_suits(&content, fresh, last_heap)?;
        self.inherited_period = content.period;
        if self.purpose != Purpose::Stats {
            self.inherited_counts = content.counts.clone();
        }
        self.restore(content, fresh).map(Some)
    }

    fn restore(&self, content: Content, fresh: &Computation) -> Result<Resumed> {
        if fresh.setup.tuning.by_definition && content.computation.tail.start > 0 {
            return Err(self.refusal(
                "lacks values that the reference engine needs; go on with another engine",
            ));
        }
        let computation = fresh.restored(content.computation).ok_or_else(|| self.damaged())?;
        Ok(Resumed { computation, period: content.period, counts: content.counts })
    }

    fn read(&self, file: &File, memory: u64) -> Result<Content> {
        let len = file.metadata().at(&self.path)?.len();
        let mut input = Decoder::new(BufReader::new(file), len);
        if !input.starts_with_magic() {
            return Err(self.refusal("is not a grundy checkpoint; choose another file"));
        }
        let version = input.get_word().map_err(|error| self.unreadable(error))?;
        if version != VERSION {
            // A damaged version must not be taken for a later one.
            input.skip_content().map_err(|error| self.unreadable(error))?;
            return Err(self.refusal(format_args!(
                "has format version {version}, and this grundy reads version {VERSION}; upgrade \
                 grundy"
            )));
        }
        if len > memory / 4 * 3 {
            let purpose = format!("reading {}", self.path.display());
            return Err(Error::Memory { purpose, needed: len / 2 * 3, allowed: memory });
        }
        input.get_content().map_err(|error| self.unreadable(error))
    }

    fn unreadable(&self, error: io::Error) -> Error {
        match error.kind() {
            io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof => self.damaged(),
            _ => Error::Io { path: self.path.clone(), source: error },
        }
    }

    fn check_suits(&self, content: &Content, fresh: &Computation, last_heap: u64) -> Result<()> {
        if parse_stored(&content.notation).as_ref() != Some(fresh.game()) {
            let other = excerpt(&String::from_utf8_lossy(&content.notation));
            return Err(self.refusal(format_args!(
                "is the checkpoint of another game, {other}; choose another file"
            )));
        }
        if self.summarise(content)?.quantity != fresh.quantity() {
            return Err(self.refusal(
                "is the checkpoint of another command, and of the two only one works on values; \
                 choose another file",
            ));
        }
        let reached = match self.purpose {
            Purpose::Stats => content.heaps_reached(),
            _ => content.computation.tail.end(),
        };
        let reached = reached.saturating_sub(1);
        if reached > last_heap {
            return Err(self.refusal(format_args!(
                "is already at heap {reached}, past heap {last_heap}; ask for more heaps, or \
                 choose another file"
            )));
        }
        Ok(())
    }

    fn refusal(&self, why: impl Display) -> Error {
        Error::Refused(format!("{} {why}", self.path.display()))
    }

    pub fn damaged(&self) -> Error {
        Error::damaged(
            &self.path,
            "it is not the checkpoint that was written; delete it to start again",
        )
    }
}
