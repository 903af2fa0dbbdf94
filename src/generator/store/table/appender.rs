//! Appending values to one open file, and committing them.

use std::fs::File;
use std::io;
use std::sync::Arc;
use std::thread::JoinHandle;

use super::commit::Commit;
use super::format::{Header, Slot, checksum};
use super::sink::Sink;
use crate::base::values::Slice;
use crate::generator::period::Period;
use crate::generator::store::{disk, is_locked};

/// A commit's thread does next to nothing, and its stack counts as private memory.
const COMMIT_STACK: usize = 128 << 10;

pub struct Appender {
    pub file: Arc<File>,
    pub header: Header,
    /// What has been appended, counted or not.
    pub slot: Slot,
    /// The last slot handed to a commit.
    pub committed: Option<Slot>,
    new_sums: Vec<u32>,
    sink: Sink,
    /// A commit waits for the disk, so it runs beside the computation.
    in_flight: Option<JoinHandle<io::Result<()>>>,
    /// After a failed sync the system may have dropped the data, so nothing more may be counted.
    has_failed: bool,
}

impl Appender {
    pub fn resume(file: File, header: Header, slot: Slot) -> Self {
        Self {
            sink: Sink::new(&file),
            file: Arc::new(file),
            header,
            slot,
            committed: Some(slot),
            new_sums: Vec::new(),
            in_flight: None,
            has_failed: false,
        }
    }

    /// Starts a table in an empty file.
    pub fn create(file: File, header: Header) -> io::Result<Self> {
        disk::write_at(&file, 0, &header.to_bytes())?;
        file.set_len(header.values_offset)?;
        let empty = Slot { count: 0, period: None, partial_sum: 0 };
        Ok(Self { committed: None, ..Self::resume(file, header, empty) })
    }

    /// The values must fit the width. Space is reserved for `target` heaps at most.
    pub fn append(&mut self, mut values: Slice, target: u64) -> io::Result<()> {
        self.check_untouched()?;
        while !values.is_empty() {
            let rest_of_block = self.header.block_heaps - self.slot.count % self.header.block_heaps;
            let piece = values.take(rest_of_block);
            self.append_within_block(piece, target)?;
            values = values.skip(piece.len());
        }
        Ok(())
    }

    fn append_within_block(&mut self, values: Slice, target: u64) -> io::Result<()> {
        let room = self.header.offset_of(self.slot.count)..self.header.offset_of(target);
        let bytes = self.sink.write(&self.file, room, values, self.header.width)?;
        self.slot.partial_sum = checksum(self.slot.partial_sum, bytes);
        self.slot.count += values.len() as u64;
        if self.slot.count.is_multiple_of(self.header.block_heaps) {
            self.new_sums.push(self.slot.partial_sum);
            // A block's checksum is seeded with its number, so that no block passes for another.
            self.slot.partial_sum = (self.slot.count / self.header.block_heaps) as u32;
        }
        Ok(())
    }

    /// Makes sure that no other program has cut the file, or put something else in it.
    fn check_untouched(&self) -> io::Result<()> {
        let needed = self.header.offset_of(self.slot.count).max(self.sink.mapped_end());
        if self.file.metadata()?.len() >= needed && self.header.is_still_in(&self.file)? {
            Ok(())
        } else {
            Err(changed_by_another())
        }
    }

    /// Makes sure that the last commit was this writer's. That shows a second writer where no lock
    /// does.
    fn check_sole_committer(&self) -> io::Result<()> {
        let in_file = Slot::latest(Slot::read_both(&self.file, &self.header)?);
        let count = |slot: Option<Slot>| slot.map(|slot| slot.count);
        if count(in_file) == count(self.committed) { Ok(()) } else { Err(changed_by_another()) }
    }

    pub fn set_period(&mut self, period: Option<Period>) {
        self.slot.period =
            period.filter(|period| period.end() <= self.slot.count).or(self.slot.period);
    }

    pub fn is_committing(&self) -> bool {
        self.in_flight.as_ref().is_some_and(|commit| !commit.is_finished())
    }

    fn await_commit(&mut self) -> io::Result<()> {
        let stopped = || io::Error::other("an earlier write failed, so nothing more was counted");
        let outcome = match self.in_flight.take() {
            Some(commit) => commit.join().unwrap_or_else(|_| Err(stopped())),
            None if self.has_failed => Err(stopped()),
            None => Ok(()),
        };
        self.has_failed = outcome.is_err();
        outcome
    }

    /// What is appended and not yet counted, if anything.
    pub fn next_commit(&mut self) -> io::Result<Option<Commit>> {
        self.await_commit()?;
        self.check_untouched()?;
        self.check_sole_committer()?;
        // Syncing a page that is still mapped interrupts every core.
        self.sink.unmap()?;
        let is_new = self.committed.replace(self.slot) != Some(self.slot);
        Ok(is_new.then(|| Commit { slot: self.slot, sums: std::mem::take(&mut self.new_sums) }))
    }

    pub fn start_commit(&mut self) -> io::Result<()> {
        let Some(commit) = self.next_commit()? else { return Ok(()) };
        let commit = Arc::new(commit);
        match self.spawn(Arc::clone(&commit)) {
            Ok(thread) => self.in_flight = Some(thread),
            // With no thread to spare, the computation waits for the disk.
            Err(_) => self.commit_now(&commit)?,
        }
        Ok(())
    }

    fn spawn(&self, commit: Arc<Commit>) -> io::Result<JoinHandle<io::Result<()>>> {
        let file = Arc::clone(&self.file);
        let header = self.header.clone();
        std::thread::Builder::new()
            .stack_size(COMMIT_STACK)
            .spawn(move || commit.apply(&*file, &header))
    }

    fn commit_now(&mut self, commit: &Commit) -> io::Result<()> {
        let outcome = commit.apply(&*self.file, &self.header).and_then(|()| disk::sync(&self.file));
        self.has_failed = outcome.is_err();
        outcome
    }

    /// Counts everything durably, and gives back the space that is not used.
    pub fn finish(&mut self) -> io::Result<()> {
        if let Some(commit) = self.next_commit()? {
            self.commit_now(&commit)?;
        }
        let end = self.header.offset_of(self.slot.count);
        // Without a lock, what lies beyond may be another writer's.
        if self.file.metadata()?.len() > end && is_locked(&self.file) {
            self.file.set_len(end)?;
        }
        Ok(())
    }
}

fn changed_by_another() -> io::Error {
    io::Error::other("another process changed the table while it was being written")
}
