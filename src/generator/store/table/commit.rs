//! Making appended values count, in an order that survives a power loss at any moment.
//!
//! ```text
//! write the new blocks' checksums;  sync    the values, and the second slot of the commit before
//! write the first slot;             sync
//! write the second slot
//! ```
//!
//! So one slot is always whole on disk, and it counts only what was synced before it was written.

use std::fs::File;
use std::io;

use super::format::{Header, Slot};
use crate::generator::store::disk;

/// Where a commit goes. Tests watch each step through it.
pub trait Disk {
    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()>;
    fn sync(&self) -> io::Result<()>;
}

impl Disk for File {
    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        disk::write_at(self, offset, bytes)
    }

    fn sync(&self) -> io::Result<()> {
        disk::sync(self)
    }
}

pub struct Commit {
    pub slot: Slot,
    /// The checksums of the blocks completed since the commit before.
    pub sums: Vec<u32>,
}

impl Commit {
    pub fn apply(&self, disk: &impl Disk, header: &Header) -> io::Result<()> {
        let first_block = self.slot.count / header.block_heaps - self.sums.len() as u64;
        disk.write_at(header.sums_offset + 4 * first_block, bytemuck::cast_slice(&self.sums))?;
        for offset in header.slot_offsets() {
            disk.sync()?;
            disk.write_at(offset, &self.slot.to_bytes(header))?;
        }
        Ok(())
    }
}

/// Brings a torn or stale slot up to the other, so that a commit may start with either.
pub fn mend_slots(
    disk: &impl Disk,
    header: &Header,
    slots: [Option<Slot>; 2],
    latest: Slot,
) -> io::Result<()> {
    for (offset, _) in
        header.slot_offsets().into_iter().zip(slots).filter(|&(_, slot)| slot != Some(latest))
    {
        // The latest slot may be in the page cache only, if its writer was killed.
        disk.sync()?;
        disk.write_at(offset, &latest.to_bytes(header))?;
        disk.sync()?;
    }
    Ok(())
}
