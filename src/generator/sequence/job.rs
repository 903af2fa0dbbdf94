//! Long work on a sequence: run it to a limit, save it on a timer or when it is cancelled, and
//! resume it.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::{Read, Sequence};
use crate::base::deadline::Deadline;
use crate::base::error::Result;
use crate::base::setters::setters;
use crate::generator::store::checkpoint::{Checkpoint, Purpose};

/// Work is saved each time that it has doubled, but within these intervals.
const LEAST_SAVE_INTERVAL: Duration = Duration::from_secs(2);
const LONGEST_SAVE_INTERVAL: Duration = Duration::from_secs(60);
/// An early save waits for this many times as long as the last one took, or loading did.
const WORK_PER_SAVE: u32 = 20;

/// The time that long work may take, and the file in which it keeps what it has done.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Job {
    /// Stop after this long. Summing up may take a second more, or a twentieth of the time, and
    /// saving what it must.
    pub time: Option<Duration>,
    /// Go on from this file if it exists. The work is saved to it about once a minute, and at the
    /// end, also after cancelling.
    pub checkpoint: Option<PathBuf>,
}

/// What a [`Job`] does. It calls `resume` at most once, then `step` until the task is done or a
/// limit is reached, and then `finish`. If either outlasts the deadline's cut-off, it calls
/// `break_off`. It may ask for the `counts` between any two calls.
pub trait Task {
    fn purpose(&self) -> Purpose;

    /// The task's own numbers, for a checkpoint.
    fn counts(&self) -> Vec<u64> {
        Vec::new()
    }

    /// Takes over what `counts` once gave. `None` if these cannot be such numbers.
    fn resume(&mut self, _counts: &[u64]) -> Option<()> {
        Some(())
    }

    /// Whether nothing is left to do on the heaps before `end`.
    fn is_done(&self, sequence: &Sequence, end: u64) -> bool;

    /// Works for some milliseconds on the heaps before `end`.
    fn step(&mut self, sequence: &mut Sequence, end: u64) -> Result<()>;

    fn finish(&mut self, _sequence: &mut Sequence) -> Result<()> {
        Ok(())
    }

    /// Makes do with what there is, at once.
    fn break_off(&mut self, sequence: &mut Sequence) -> Result<()>;
}

impl Job {
    /// No time limit and no checkpoint.
    pub fn new() -> Self {
        Self::default()
    }

    setters!(time: impl Into<Option<Duration>>, checkpoint: impl Into<Option<PathBuf>>);

    /// Does `task` on the heaps before `end`.
    pub(crate) fn run(&self, sequence: &mut Sequence, task: &mut dyn Task, end: u64) -> Result<()> {
        sequence.check_heaps("a sequence of values")?;
        let deadline = self.time.and_then(Deadline::after);
        sequence.budget().describe(|details| details.due = deadline.map(|deadline| deadline.due));
        let Some(path) = &self.checkpoint else {
            return sequence.work(task, end, deadline, &mut |_, _| Ok(()));
        };
        let mut timer = SaveTimer::new();
        let mut checkpoint = Checkpoint::open(path, task.purpose())?;
        if !timer.after(|| sequence.resume(&mut checkpoint, task, end))? {
            // A bad path fails early.
            sequence.save(&mut checkpoint, task)?;
        }
        let worked = sequence.work(task, end, deadline, &mut |sequence, task| {
            timer.if_due(|| sequence.save(&mut checkpoint, task))
        });
        // What was done before an error or a signal still counts.
        sequence.save(&mut checkpoint, task).and(worked)
    }
}

impl Sequence {
    /// Takes `task` to heap `end`, or to the deadline.
    pub(crate) fn work(
        &mut self,
        task: &mut dyn Task,
        end: u64,
        deadline: Option<Deadline>,
        between_steps: &mut dyn FnMut(&Self, &dyn Task) -> Result<()>,
    ) -> Result<()> {
        let finished = self.within(deadline, |sequence| {
            while !task.is_done(sequence, end) {
                task.step(sequence, end)?;
                between_steps(sequence, task)?;
                if sequence.budget().time_left().is_zero() {
                    break;
                }
            }
            task.finish(sequence)
        })?;
        finished.map_or_else(|| task.break_off(self), Ok)
    }

    /// Goes on from the checkpoint. False if it has no file yet.
    pub(crate) fn resume(
        &mut self,
        checkpoint: &mut Checkpoint,
        task: &mut dyn Task,
        end: u64,
    ) -> Result<bool> {
        let Some(resumed) = checkpoint.load(&self.computation, end - 1)? else { return Ok(false) };
        task.resume(&resumed.counts).ok_or_else(|| checkpoint.damaged())?;
        self.go_on_from(resumed.computation, resumed.period, checkpoint.path());
        Ok(true)
    }

    pub(crate) fn save(&self, checkpoint: &mut Checkpoint, task: &dyn Task) -> Result<()> {
        checkpoint.save(&self.computation, self.period, &task.counts())
    }
}

/// Says when work is to be saved.
pub struct SaveTimer {
    pub start: Instant,
    due: Instant,
}

impl SaveTimer {
    pub fn new() -> Self {
        let start = Instant::now();
        Self { start, due: start + LEAST_SAVE_INTERVAL }
    }

    pub fn if_due(&mut self, save: impl FnOnce() -> Result<()>) -> Result<()> {
        if Instant::now() >= self.due { self.after(save) } else { Ok(()) }
    }

    /// Loads or saves a checkpoint, and starts the next interval.
    pub fn after<T>(&mut self, transfer: impl FnOnce() -> T) -> T {
        let before = Instant::now();
        let outcome = transfer();
        let interval = self.start.elapsed().max(WORK_PER_SAVE * before.elapsed());
        self.due = Instant::now() + interval.clamp(LEAST_SAVE_INTERVAL, LONGEST_SAVE_INTERVAL);
        outcome
    }
}
