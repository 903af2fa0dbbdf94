//! From the workers to the output. Rows are finished in any order, and leave in the family's.
//!
//! ```text
//! worker:  format a finished row, and put it in its own tray;  wait if that is full
//! writer:  empty all the trays, a hundred times a second
//!          write the rows that are due
//!          keep the others in memory, and in the work folder
//! ```
//!
//! So workers share no lock, and no row waits for the slow game that its worker has gone on to. The
//! writer has a thread of its own outside rayon, and never waits for a worker.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::row::{CsvRows, SweepRow};
use super::schedule::lock;
use super::settings::Settings;
use crate::base::error::{At, Error, Result};

const EMPTYING_INTERVAL: Duration = Duration::from_millis(10);
/// Enough for the quickest games over that interval.
const MOST_ROWS_PER_TRAY: u64 = 1 << 12;
/// Bounds the work that is not yet saved while the writer waits for a reader of its output.
const MOST_HEAPS_PER_TRAY: u64 = 1 << 19;
/// What a row in a tray may take.
const BYTES_PER_ROW: u64 = 8 << 10;
const USUAL_ROW_BYTES: usize = 160;
const WRITER_STACK_BYTES: usize = 512 << 10;

/// Consecutive rows, in the forms that the output needs.
pub struct Rows {
    /// The number of the first in its shard.
    pub first: u64,
    pub count: u64,
    pub csv: Vec<u8>,
    pub rows: Vec<SweepRow>,
}

/// What the writer has for the output, each time that it has emptied the trays.
pub struct Consignment<'a> {
    /// They go on from the rows before, in order.
    pub due: &'a [Rows],
    /// The CSV of the new rows that must wait for an earlier one.
    pub ahead: &'a [&'a [u8]],
    /// All the rows that were handed in so far.
    pub new_rows: u64,
    /// Checkpoints that are needless once these rows are on disk.
    pub spent: &'a [PathBuf],
}

#[derive(Default)]
struct Batch {
    stretches: Vec<Rows>,
    count: u64,
    /// That were searched for these rows.
    heaps: u64,
    spent: Vec<PathBuf>,
}

#[derive(Default)]
#[repr(align(128))]
struct Tray {
    content: Mutex<Batch>,
    emptied: Condvar,
}

pub struct Delivery {
    trays: Vec<Tray>,
    rows_per_tray: u64,
    /// `None` if the output needs no CSV.
    csv: Option<CsvRows>,
    keeps_rows: bool,
    /// Set when the workers are done, or the writer has failed.
    is_closed: AtomicBool,
    /// The flag says that the writer is wanted before its interval is over.
    bell: (Mutex<bool>, Condvar),
}

impl Delivery {
    /// The trays take `memory` at most. `csv` has the settings to write, if the output needs CSV.
    pub fn new(workers: usize, memory: u64, csv: Option<&Settings>, keeps_rows: bool) -> Self {
        Self {
            trays: (0..workers).map(|_| Tray::default()).collect(),
            rows_per_tray: (memory / BYTES_PER_ROW / workers as u64).clamp(1, MOST_ROWS_PER_TRAY),
            csv: csv.map(CsvRows::new),
            keeps_rows,
            is_closed: AtomicBool::new(false),
            bell: Default::default(),
        }
    }

    /// Takes a worker's finished `row`, which has this `number` in its shard.
    pub fn hand_in(&self, worker: usize, number: u64, row: SweepRow) {
        let heaps = row.last_heap;
        let forms = self.forms_of(row);
        let tray = &self.trays[worker];
        let mut content = lock(&tray.content);
        append(&mut content.stretches, number, forms);
        content.count += 1;
        content.heaps = content.heaps.saturating_add(heaps);
        while self.is_full(&content) && !self.is_closed.load(Ordering::SeqCst) {
            self.ring();
            content = tray.emptied.wait(content).unwrap_or_else(PoisonError::into_inner);
        }
    }

    /// Takes the checkpoint of a game whose rows this worker has handed in.
    pub fn hand_in_spent(&self, worker: usize, checkpoint: PathBuf) {
        lock(&self.trays[worker].content).spent.push(checkpoint);
    }

    fn is_full(&self, content: &Batch) -> bool {
        content.count >= self.rows_per_tray || content.heaps >= MOST_HEAPS_PER_TRAY
    }

    fn forms_of(&self, row: SweepRow) -> Forms {
        let mut text = Vec::with_capacity(USUAL_ROW_BYTES);
        self.csv.iter().for_each(|csv| csv.append(&row, &mut text));
        (text, self.keeps_rows.then_some(row))
    }

    /// Runs `work` on this thread, and the writer beside it. The rows from `next_due` on are to be
    /// written, of which those in `ahead` are finished already. If `output` fails, `stop` is
    /// called.
    pub fn run(
        &self,
        next_due: u64,
        ahead: BTreeMap<u64, SweepRow>,
        output: &mut (dyn FnMut(Consignment) -> Result<()> + Send),
        stop: &(dyn Fn() + Sync),
        work: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let mut waiting = Vec::new();
        ahead
            .into_iter()
            .for_each(|(number, row)| append(&mut waiting, number, self.forms_of(row)));
        let waiting = waiting.into_iter().map(|rows| (rows.first, rows)).collect();
        std::thread::scope(|scope| {
            let write = || {
                let _closing = Closing(self, stop);
                self.write(next_due, waiting, output)
            };
            let writer = std::thread::Builder::new().stack_size(WRITER_STACK_BYTES);
            let writer = writer.spawn_scoped(scope, write).at("a thread for the sweep's rows")?;
            let closing = Closing(self, &|| ());
            let worked = work();
            drop(closing);
            let written = writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            match (written, worked) {
                (Err(cause), Ok(()) | Err(Error::Interrupted)) => Err(cause),
                (_, worked) => worked,
            }
        })
    }

    fn write(
        &self,
        mut next_due: u64,
        mut waiting: BTreeMap<u64, Rows>,
        output: &mut dyn FnMut(Consignment) -> Result<()>,
    ) -> Result<()> {
        let mut new_rows = 0;
        loop {
            // What was handed in before closing is still collected.
            let is_last = self.is_closed.load(Ordering::SeqCst);
            let Batch { stretches, count, spent, .. } = self.empty_trays();
            new_rows += count;
            let new: Vec<u64> = stretches.iter().map(|rows| rows.first).collect();
            waiting.extend(stretches.into_iter().map(|rows| (rows.first, rows)));
            let mut due = Vec::new();
            while let Some(rows) = waiting.remove(&next_due) {
                next_due += rows.count;
                due.push(rows);
            }
            let ahead: Vec<_> =
                new.iter().filter_map(|first| Some(&waiting.get(first)?.csv[..])).collect();
            output(Consignment { due: &due, ahead: &ahead, new_rows, spent: &spent })?;
            if is_last {
                return Ok(());
            }
            self.rest();
        }
    }

    fn empty_trays(&self) -> Batch {
        let mut all = Batch::default();
        for tray in &self.trays {
            let content = std::mem::take(&mut *lock(&tray.content));
            if self.is_full(&content) {
                tray.emptied.notify_one();
            }
            all.stretches.extend(content.stretches);
            all.count += content.count;
            all.spent.extend(content.spent);
        }
        all
    }

    fn ring(&self) {
        *lock(&self.bell.0) = true;
        self.bell.1.notify_one();
    }

    fn rest(&self) {
        let (is_wanted, bell) = &self.bell;
        let waited =
            bell.wait_timeout_while(lock(is_wanted), EMPTYING_INTERVAL, |is_wanted| !*is_wanted);
        *waited.unwrap_or_else(PoisonError::into_inner).0 = false;
    }
}

/// A row's CSV and the row itself, where the output needs them.
type Forms = (Vec<u8>, Option<SweepRow>);

fn append(stretches: &mut Vec<Rows>, number: u64, (csv, row): Forms) {
    match stretches.last_mut().filter(|last| last.first + last.count == number) {
        Some(last) => {
            last.count += 1;
            last.csv.extend(csv);
            last.rows.extend(row);
        }
        None => stretches.push(Rows { first: number, count: 1, csv, rows: Vec::from_iter(row) }),
    }
}

/// Closes the delivery when it is dropped, by a panic too, so that neither side waits for the other
/// in vain. It also calls its function.
struct Closing<'a>(&'a Delivery, &'a (dyn Fn() + Sync));

impl Drop for Closing<'_> {
    fn drop(&mut self) {
        let Self(delivery, also) = self;
        also();
        delivery.is_closed.store(true, Ordering::SeqCst);
        for tray in &delivery.trays {
            // A worker that has seen the delivery open holds this lock until it waits.
            drop(lock(&tray.content));
            tray.emptied.notify_one();
        }
        delivery.ring();
    }
}
