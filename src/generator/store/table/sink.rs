//! Getting values into a table's file: through a sliding mapping of reserved space, or else by
//! system calls.
//!
//! A write through a mapping cannot report a full disk. So where space cannot be reserved, nothing
//! is mapped.

use std::fs::File;
use std::io;
use std::ops::Range;

use memmap2::MmapMut;

use super::map;
use crate::base::values::{Slice, Values};
use crate::generator::store::disk;
use crate::generator::store::lock::is_locked;

/// Bytes reserved and mapped at a time.
const MAPPED_BYTES: u64 = 32 << 20;

pub struct Sink {
    can_map: bool,
    /// The mapping, and where it lies in the file.
    mapped: Option<(MmapMut, Range<u64>)>,
    /// The values of the latest system call.
    staged: Values,
}

impl Sink {
    pub fn new(file: &File) -> Self {
        Self { can_map: is_locked(file), mapped: None, staged: Values::default() }
    }

    /// Writes `values` at the start of `room`, with `width` bytes each, and returns the bytes
    /// written.
    pub fn write(
        &mut self,
        file: &File,
        room: Range<u64>,
        values: Slice,
        width: usize,
    ) -> io::Result<&[u8]> {
        let len = values.len() * width;
        self.slide(file, room.clone(), len as u64)?;
        if let Some((mapping, place)) = &mut self.mapped {
            let bytes = &mut mapping[(room.start - place.start) as usize..][..len];
            values.store(bytes, width);
            return Ok(bytes);
        }
        self.staged = Values::zeroed(values.len(), width);
        let bytes = self.staged.bytes_mut();
        values.store(bytes, width);
        disk::write_at(file, room.start, bytes)?;
        Ok(bytes)
    }

    /// Maps at least the first `len` bytes of `room`, if that can be done.
    fn slide(&mut self, file: &File, room: Range<u64>, len: u64) -> io::Result<()> {
        if !self.can_map || room.start + len <= self.mapped_end() {
            return Ok(());
        }
        // Windows cannot resize a file that is mapped.
        self.unmap()?;
        let place = room.start..room.end.min(room.start + MAPPED_BYTES).max(room.start + len);
        let mapping = reserve(file, place.end).and_then(|()| map::uncounted(file, place.clone()));
        // If the cause is a full disk, the system call will say so.
        self.can_map = mapping.is_ok();
        self.mapped = mapping.ok().map(|mapping| (mapping, place));
        Ok(())
    }

    /// The file must be at least this long for the mapping to be touched.
    pub fn mapped_end(&self) -> u64 {
        self.mapped.as_ref().map_or(0, |(_, place)| place.end)
    }

    /// Gives up the mapping. Windows and macOS sync its pages with the file only after a flush.
    pub fn unmap(&mut self) -> io::Result<()> {
        self.mapped.take().map_or(Ok(()), |(mapping, _)| mapping.flush_async())
    }
}

/// Makes sure that writing the first `len` bytes cannot run out of space.
pub fn reserve(file: &File, len: u64) -> io::Result<()> {
    // `allocate` trusts the file's block count, which includes the file system's own blocks.
    fs4::FileExt::allocate(file, len + len / 1024 + (64 << 10))
}
