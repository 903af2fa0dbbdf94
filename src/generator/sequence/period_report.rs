//! The search for a period as a question, with all its settings, and its answer.

use std::ops::RangeBounds;
use std::path::PathBuf;
use std::time::Duration;

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::exceptions::exceptions;
use super::{Job, Read, Sequence, Source, Wanted};
use crate::base::deadline::Deadline;
use crate::base::error::{Error, Result, Setting, invalid};
use crate::base::number::MAX_HEAP;
use crate::base::setters::setters;
use crate::base::values::Values;
use crate::game::Game;
use crate::generator::period::{Period, Status, observe};

const PURPOSE: &str = "a search for a period";
const USUAL_TIME: Duration = Duration::from_secs(10);

/// A search for the least period and preperiod.
///
/// ```
/// use grundy::{PeriodSearch, Sequence, Status};
///
/// let mut dawson = Sequence::new(&"0.137".parse()?);
/// let report = PeriodSearch::new().exceptions(true).run(&mut dawson, ..=1000)?;
/// assert_eq!(report.status, Status::Proved);
/// assert_eq!(report.exceptions.unwrap(), [0, 14, 16, 17, 31, 34, 51]);
/// # Ok::<(), grundy::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PeriodSearch {
    /// Its time limit and its checkpoint.
    pub job: Job,
    /// The period of wins and losses, and not of the values.
    pub outcomes: bool,
    /// Also list the heaps before the preperiod that differ from the period carried backwards.
    pub exceptions: bool,
}

/// What a [`PeriodSearch`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PeriodReport {
    /// `None` for a file of values.
    pub game: Option<Game>,
    /// Whether `found` is proved.
    pub status: Status,
    /// The proved period, or the pattern that was observed.
    pub found: Option<Period>,
    /// The table or checkpoint that states the period, if this search did not prove it.
    pub period_from: Option<PathBuf>,
    /// The last heap that the search saw.
    pub last_heap: u64,
    /// The exceptions to `found`, if they were asked for.
    pub exceptions: Option<Vec<u64>>,
    /// The search was cancelled, and has no answer for the heaps that it saw.
    pub interrupted: bool,
    lists_exceptions: bool,
}

impl PeriodSearch {
    /// A search of the values, with no time limit and no checkpoint.
    pub fn new() -> Self {
        Self::default()
    }

    setters!(job: Job, outcomes: bool, exceptions: bool);

    /// Searches `heaps`, which start at the first. In a file of values a period can at best be
    /// observed.
    ///
    /// With neither a last heap nor a time it covers the heaps of a table or a file. It then
    /// searches a game for 10 seconds, or without limit if it has a checkpoint.
    pub fn run(
        &self,
        source: &mut dyn Source,
        heaps: impl RangeBounds<u64>,
    ) -> Result<PeriodReport> {
        source.check_heaps(PURPOSE)?;
        let wanted = Wanted::new(heaps)?.check_from_first(source, PURPOSE)?;
        let last_heap = wanted.end.map(|end| end.saturating_sub(1));
        match source.sequence_mut() {
            None => self.run_on_file(source, wanted),
            Some(sequence) => match sequence.of_outcomes().filter(|_| self.outcomes) {
                Some(mut outcomes) => self.run_on_game(&mut outcomes, last_heap),
                None => self.run_on_game(sequence, last_heap),
            },
        }
    }

    fn run_on_game(
        &self,
        sequence: &mut Sequence,
        mut last_heap: Option<u64>,
    ) -> Result<PeriodReport> {
        let mut job = self.job.clone();
        if last_heap.is_none() && job.time.is_none() {
            last_heap = sequence.stored_heaps().map(|heaps| heaps.end - 1);
            job.time = (last_heap.is_none() && job.checkpoint.is_none()).then_some(USUAL_TIME);
        }
        sequence.budget().announce(last_heap.unwrap_or(0));
        let deadline = self.job.time.and_then(Deadline::after);
        let found = sequence.find_period(last_heap.unwrap_or(MAX_HEAP), &job, self.outcomes);
        let last_heap = sequence.searched() - 1;
        match found {
            Err(Error::Interrupted) => {
                Ok(PeriodReport { interrupted: true, ..self.report(sequence, None, last_heap)? })
            }
            Err(error) => Err(error),
            Ok(found) => sequence
                .within(deadline, |sequence| self.report(sequence, found, last_heap))?
                .ok_or_else(|| {
                    Error::needs(
                        Setting::Time,
                        "the time ran out while the period's exceptions were listed",
                    )
                }),
        }
    }

    fn run_on_file(&self, file: &mut dyn Source, wanted: Wanted) -> Result<PeriodReport> {
        if self.job.checkpoint.is_some() {
            invalid!("a file of values needs no checkpoint; leave it out");
        }
        let heaps = wanted.offered_by(file);
        if heaps.is_empty() {
            invalid!("the file starts at heap {}, past the last heap asked for", heaps.start);
        }
        let shown = |value: u64| if self.outcomes { value.min(1) } else { value };
        let mut all = Values::default();
        file.each(heaps.clone(), &mut |_, values| {
            values.iter().for_each(|value| all.push(shown(value)));
            Ok(())
        })?;
        let found = observe(all.as_slice())
            .map(|found| Period { preperiod: heaps.start + found.preperiod, ..found });
        self.report(file, found, heaps.end - 1)
    }

    fn report(
        &self,
        source: &mut dyn Source,
        found: Option<Period>,
        last_heap: u64,
    ) -> Result<PeriodReport> {
        let listed = found
            .filter(|_| self.exceptions)
            .map(|found| exceptions(source, found, 0..found.preperiod, self.outcomes));
        let period_file = source.sequence().and_then(Sequence::period_file);
        Ok(PeriodReport {
            game: source.known_game().cloned(),
            status: Status::of(found),
            found,
            period_from: period_file.filter(|_| found.is_some()).map(PathBuf::from),
            last_heap,
            exceptions: listed.transpose()?,
            interrupted: false,
            lists_exceptions: self.exceptions,
        })
    }
}

impl Serialize for PeriodReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("game", &self.game)?;
        map.serialize_entry("status", &self.status)?;
        Period::serialize_entries(self.found, &mut map)?;
        map.serialize_entry("last_heap", &self.last_heap)?;
        if let Some(file) = &self.period_from {
            map.serialize_entry("period_from", &file.to_string_lossy())?;
        }
        if self.lists_exceptions {
            map.serialize_entry("exceptions", &self.exceptions)?;
        }
        map.end()
    }
}
