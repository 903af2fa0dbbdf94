//! The search of one game of a sweep, with a checkpoint of its own if it takes long.

use std::path::PathBuf;
use std::time::Duration;

use super::file::SweepFile;
use super::settings::Settings;
use crate::base::deadline::Deadline;
use crate::base::error::Result;
use crate::generator::period::Period;
use crate::generator::sequence::{FindPeriod, SaveTimer, Sequence, Task};
use crate::generator::store::checkpoint::Checkpoint;

/// A game that has had less than this is not worth a checkpoint.
const BRIEF: Duration = Duration::from_millis(50);

pub struct Searched {
    pub found: Option<Period>,
    /// It is needless once the game's row is saved.
    pub checkpoint: Option<PathBuf>,
    /// The time that earlier runs gave it.
    pub earlier: Duration,
}

/// Searches within the limits of the `settings`, of which the time counts across runs. With a
/// `file` it goes on from the checkpoint of this `name`, and keeps its work there.
pub fn search(
    sequence: &mut Sequence,
    settings: &Settings,
    file: Option<&SweepFile>,
    name: &dyn Fn() -> String,
) -> Result<Searched> {
    let mut task = FindPeriod { outcomes: settings.outcomes, found: None };
    let end = settings.last_heap() + 1;
    let deadline_after =
        |spent| settings.time().and_then(|time| Deadline::after(time.saturating_sub(spent)));
    let Some(file) = file else {
        sequence.work(&mut task, end, deadline_after(Duration::ZERO), &mut |_, _| Ok(()))?;
        return Ok(Searched { found: task.found, checkpoint: None, earlier: Duration::ZERO });
    };
    let name = name();
    let open = |task: &dyn Task| Checkpoint::open(&file.folder.checkpoint(&name), task.purpose());
    let mut timer = SaveTimer::new();
    let start = timer.start;
    let earlier = file.folder.time_spent_on(&name);
    let mut checkpoint = earlier.map(|_| open(&task)).transpose()?;
    if let Some(checkpoint) = &mut checkpoint {
        timer.after(|| sequence.resume(checkpoint, &mut task, end))?;
    }
    let earlier = earlier.unwrap_or_default();
    let mut save = |sequence: &Sequence, task: &dyn Task| {
        file.made_folder()?.note_time_spent_on(&name, earlier + start.elapsed())?;
        match &mut checkpoint {
            Some(checkpoint) => sequence.save(checkpoint, task),
            none => sequence.save(none.insert(open(task)?), task),
        }
    };
    let worked = sequence.work(&mut task, end, deadline_after(earlier), &mut |sequence, task| {
        timer.if_due(|| save(sequence, task))
    });
    if worked.is_err() && start.elapsed() >= BRIEF {
        save(sequence, &task)?;
    }
    let checkpoint = checkpoint.map(|checkpoint| checkpoint.path().into());
    worked.map(|()| Searched { found: task.found, checkpoint, earlier })
}
