//! Long work on a sequence: run it to a limit, save it on a timer or when it is cancelled, and
//! resume it.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::{Read, Sequence, heap_after};
use crate::base::deadline::Deadline;
use crate::base::error::Result;
use crate::base::number::MAX_HEAP;
use crate::generator::store::checkpoint::{Checkpoint, Purpose};

const SAVE_INTERVAL: Duration = Duration::from_secs(60);

/// How far a search for a period or a count of statistics goes, and where it keeps its work.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Job {
    /// Stop after this heap.
    pub last_heap: Option<u64>,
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
    /// A job that ends at `last_heap`, with no time limit and no checkpoint.
    pub fn up_to(last_heap: u64) -> Self {
        Self { last_heap: Some(last_heap), ..Self::default() }
    }

    pub(crate) fn run(&self, sequence: &mut Sequence, task: &mut dyn Task) -> Result<()> {
        sequence.game().check_heaps("a sequence of values")?;
        let end = heap_after(self.last_heap.unwrap_or(MAX_HEAP))?;
        let deadline = self.time.and_then(Deadline::after);
        sequence.budget().describe(|details| details.due = deadline.map(|deadline| deadline.due));
        let Some(path) = &self.checkpoint else {
            return work(sequence, task, end, deadline, &mut |_, _| Ok(()));
        };
        let mut checkpoint = Checkpoint::open(path, task.purpose())?;
        resume(&mut checkpoint, sequence, task, end)?;
        let mut last_save = Instant::now();
        let worked = work(sequence, task, end, deadline, &mut |sequence, task| {
            if last_save.elapsed() >= SAVE_INTERVAL {
                save(&mut checkpoint, sequence, task)?;
                last_save = Instant::now();
            }
            Ok(())
        });
        // What was done before an error or a signal still counts.
        save(&mut checkpoint, sequence, task).and(worked)
    }
}

fn work(
    sequence: &mut Sequence,
    task: &mut dyn Task,
    end: u64,
    deadline: Option<Deadline>,
    between_steps: &mut dyn FnMut(&Sequence, &dyn Task) -> Result<()>,
) -> Result<()> {
    let finished = sequence.within(deadline, |sequence| {
        while !task.is_done(sequence, end) {
            task.step(sequence, end)?;
            between_steps(sequence, task)?;
            if sequence.budget().time_left().is_zero() {
                break;
            }
        }
        task.finish(sequence)
    })?;
    finished.map_or_else(|| task.break_off(sequence), Ok)
}

/// Goes on from the checkpoint. If there is none it writes one, so that a bad path fails early.
fn resume(
    checkpoint: &mut Checkpoint,
    sequence: &mut Sequence,
    task: &mut dyn Task,
    end: u64,
) -> Result<()> {
    let Some(resumed) = checkpoint.load(&sequence.computation, end - 1)? else {
        return save(checkpoint, sequence, task);
    };
    task.resume(&resumed.counts).ok_or_else(|| checkpoint.damaged())?;
    sequence.go_on_from(resumed.computation, resumed.period, checkpoint.path());
    Ok(())
}

fn save(checkpoint: &mut Checkpoint, sequence: &Sequence, task: &dyn Task) -> Result<()> {
    checkpoint.save(&sequence.computation, sequence.period, &task.counts())
}
