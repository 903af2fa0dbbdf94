//! Memory mapping, through which tables are written.
//!
//! A mapping is sound as long as nobody else changes its bytes or cuts the file short of them. So
//! only a writer that holds the file's lock maps anything, and only bytes beyond the count, for
//! which disk space has been reserved. Readers use system calls, since they hold no lock. In a
//! NumPy file that has not got its name yet, no byte is counted.
//!
//! Another program can ignore the lock and cut the file. The writer looks for that before each
//! batch of values, which leaves the moment in which it copies the batch.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::ops::Range;

use memmap2::{MmapMut, MmapOptions};

/// Maps reserved bytes beyond the count, of a file whose lock is held.
pub fn uncounted(file: &File, bytes: Range<u64>) -> io::Result<MmapMut> {
    let len = usize::try_from(bytes.end - bytes.start).map_err(io::Error::other)?;
    // SAFETY: the lock keeps other writers away, and no reader looks at these bytes before they are
    // counted, after which this mapping does not touch them again.
    unsafe { MmapOptions::new().offset(bytes.start).len(len).map_mut(file) }
}
