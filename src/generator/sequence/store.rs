//! Writing a sequence to a native table.

use std::path::Path;

use super::{Read, Sequence, heap_after};
use crate::base::deadline::Deadline;
use crate::base::error::Result;
use crate::generator::period::Period;
use crate::generator::store::table::Writer;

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
        if self.table.take_if(|table| table.is_at(path)).is_some() {
            let is_own = |period: &Period| {
                period.end() <= self.computation.len() || self.closed_form.is_some()
            };
            self.period = self.period.filter(is_own);
        }
        let (mut writer, stored) =
            Writer::open(path, self.game(), heap_after(last_heap)?, force, self.budget())?;
        stored.into_iter().for_each(|table| self.attach(table));
        let filled = self.fill(&mut writer);
        // What was computed before an error or a signal still counts.
        let finished = writer.finish(self.period);
        filled.and(finished).map(|()| writer)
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
