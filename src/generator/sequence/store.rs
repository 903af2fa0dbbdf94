//! Writing a sequence to a native table.

use std::path::Path;

use super::{Read, Sequence, heap_after};
use crate::base::deadline::Deadline;
use crate::base::error::Result;
use crate::generator::period::Period;
use crate::generator::store::is_same_file;
use crate::generator::store::table::{Claim, Writer};

impl Sequence {
    /// Writes the values of heaps 0 to `last_heap` as a native table, which [`Sequence::open`]
    /// reads.
    ///
    /// A table of the same game at `path` is extended, or repaired, and never shortened. Any other
    /// file there is an error.
    ///
    /// ```
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let path = folder.path().join("officers.grundy");
    /// use grundy::{Options, Sequence};
    ///
    /// Sequence::new(&"officers".parse()?).write_table(&path, 11_000)?;
    /// assert_eq!(Sequence::open(&path, &Options::default())?.value(10_344)?, 256);
    /// # Ok::<(), grundy::Error>(())
    /// ```
    pub fn write_table(&mut self, path: impl AsRef<Path>, last_heap: u64) -> Result<()> {
        self.store(path.as_ref(), last_heap, false).map(drop)
    }

    /// Like [`Self::write_table`], but the table ends at the heap that it has come to at the
    /// deadline's cut-off.
    pub(crate) fn write_table_by(
        &mut self,
        deadline: Option<Deadline>,
        path: &Path,
        last_heap: u64,
    ) -> Result<()> {
        self.within(deadline, |sequence| sequence.write_table(path, last_heap)).map(drop)
    }

    /// Returns the finished writer, which still holds the lock.
    pub(crate) fn store(&mut self, path: &Path, last_heap: u64, force: bool) -> Result<Writer> {
        self.game().check_heaps("a native table")?;
        // The writer may repair that file, and then has the last word on what it holds.
        if self.table.take_if(|table| is_same_file(table.path(), path)).is_some() {
            // A period is read from its first lap, which may have gone with the table.
            let is_held = |period: Period| period.end() <= self.computation.len();
            if self.closed_form.is_none() && !self.period.is_some_and(is_held) {
                (self.period, self.period_file) = (None, None);
            }
        }
        let heaps = heap_after(last_heap)?;
        let mut claim = Claim::new(path, self.game(), force, self.budget())?;
        self.mend(&mut claim, path)?;
        let (mut writer, stored) = Writer::new(claim, heaps, self.budget())?;
        stored.into_iter().for_each(|table| self.attach(table));
        let filled = self.fill(&mut writer);
        // What was computed before an error or a signal still counts.
        let finished = writer.finish(self.period);
        if finished.is_ok() {
            let last_heap = writer.missing().start - 1;
            self.budget()
                .note_saved(format!("{} holds heaps 0 to {last_heap}", path.display()), true);
        }
        filled.and(finished).map(|()| writer)
    }

    /// Computes each damaged block again, from the good heaps before it.
    fn mend(&mut self, claim: &mut Claim, path: &Path) -> Result<()> {
        let mut mended_end = 0;
        while let Some(block) = claim.next_damaged_block() {
            let state = format!(
                "{} keeps all its good heaps, and is mended before heap {}",
                path.display(),
                block.start
            );
            self.budget().note_saved(state, true);
            if block.start > mended_end {
                claim.table_before(block.start)?.into_iter().for_each(|table| self.attach(table));
            }
            mended_end = block.end;
            claim.mend_block(self.collect(block, "a block of the table")?.as_slice())?;
        }
        Ok(())
    }

    fn fill(&mut self, writer: &mut Writer) -> Result<()> {
        let budget = self.budget().clone();
        let mut knows_width = false;
        while !writer.missing().is_empty() {
            let period = self.period;
            // Values that keep rising would be widened again and again, and might not fit in the
            // end.
            if !knows_width && period.is_some_and(|period| period.saltus > 0) {
                writer.make_room_for(self.value(writer.missing().end - 1)?, &budget)?;
                knows_width = true;
            }
            writer.append(self.read(writer.missing())?, period, &budget)?;
        }
        Ok(())
    }
}
