//! Copying a table's blocks into memory, and checking the copies.
//!
//! Another program may overwrite or cut the file at any moment. A checked copy cannot change, and
//! it is checked against checksums that were read while the file still had its own header. So a
//! copy that passes is this table's.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::format::{Header, Slot, checksum};
use crate::base::error::{At, Error, Result};

use crate::base::values::Values;
use crate::generator::store::disk::read_at;

/// Checksums that are read together: a page of them.
const SUMS_PER_PAGE: u64 = 1024;

/// What is wrong with a block.
#[derive(Clone, Copy, PartialEq)]
pub enum BlockFault {
    CutOff,
    Mismatch,
}

/// The blocks that one slot counts.
pub struct Blocks {
    pub file: File,
    pub path: PathBuf,
    pub header: Header,
    pub slot: Slot,
    /// The number of a page of checksums, and those of them that the file held.
    sums: Option<(u64, Vec<u32>)>,
}

impl Blocks {
    pub fn new(file: File, path: &Path, header: Header, slot: Slot) -> Self {
        Self { file, path: path.into(), header, slot, sums: None }
    }

    pub fn len(&self) -> u64 {
        self.slot.count.div_ceil(self.header.block_heaps)
    }

    /// The blocks that hold `heaps`.
    pub fn covering(&self, heaps: Range<u64>) -> Range<u64> {
        heaps.start / self.header.block_heaps..heaps.end.div_ceil(self.header.block_heaps)
    }

    pub fn heaps_of(&self, blocks: Range<u64>) -> Range<u64> {
        let start_of =
            |block: u64| block.saturating_mul(self.header.block_heaps).min(self.slot.count);
        start_of(blocks.start)..start_of(blocks.end)
    }

    /// Puts the checked values of `blocks` in place of those in `copy`.
    pub fn read(&mut self, blocks: Range<u64>, copy: &mut Values) -> Result<()> {
        let Some((block, flaw)) = self.first_flaw(blocks, copy)? else { return Ok(()) };
        let Range { start, end } = self.heaps_of(block..block + 1);
        let what =
            if flaw == BlockFault::CutOff { "are cut off" } else { "do not match their checksum" };
        Err(Error::damaged(
            &self.path,
            format!("heaps {start} to {} {what}; {}", end - 1, remedy(&self.header)),
        ))
    }

    /// Copies `blocks`, and returns the first that fails its check.
    pub fn first_flaw(
        &mut self,
        blocks: Range<u64>,
        copy: &mut Values,
    ) -> Result<Option<(u64, BlockFault)>> {
        let heaps = self.heaps_of(blocks.clone());
        self.resize(copy, heaps.end - heaps.start).at(&self.path)?;
        let bytes = copy.bytes_mut();
        let mut unchecked =
            read_at(&self.file, self.header.offset_of(heaps.start), bytes).at(&self.path)?;
        let block_len = self.header.block_heaps as usize * self.header.width;
        for (block, bytes) in blocks.zip(bytes.chunks(block_len)) {
            if let Some(flaw) = self.flaw_of(block, bytes, unchecked)? {
                self.check_unchanged()?;
                return Ok(Some((block, flaw)));
            }
            unchecked -= bytes.len();
        }
        Ok(None)
    }

    /// The file held the first `held` of the block's `bytes`.
    fn flaw_of(&mut self, block: u64, bytes: &[u8], held: usize) -> Result<Option<BlockFault>> {
        if held < bytes.len() {
            return Ok(Some(BlockFault::CutOff));
        }
        let is_good = self.stored_sum(block)? == Some(checksum(block as u32, bytes));
        Ok((!is_good).then_some(BlockFault::Mismatch))
    }

    fn resize(&self, copy: &mut Values, count: u64) -> io::Result<()> {
        let count = usize::try_from(count).map_err(io::Error::other)?;
        copy.widen(self.header.width);
        if copy.try_resize(count) { Ok(()) } else { Err(io::ErrorKind::OutOfMemory.into()) }
    }

    fn whole_blocks(&self) -> u64 {
        self.slot.count / self.header.block_heaps
    }

    fn stored_sum(&mut self, block: u64) -> Result<Option<u32>> {
        if block == self.whole_blocks() {
            return Ok(Some(self.slot.partial_sum));
        }
        let page = block / SUMS_PER_PAGE;
        let (_, sums) = match self.sums.take() {
            Some(held) if held.0 == page => self.sums.insert(held),
            _ => {
                let sums = self.read_sums(page)?;
                self.sums.insert((page, sums))
            }
        };
        Ok(sums.get((block % SUMS_PER_PAGE) as usize).copied())
    }

    fn read_sums(&self, page: u64) -> Result<Vec<u32>> {
        let first = page * SUMS_PER_PAGE;
        let mut sums = vec![0; SUMS_PER_PAGE.min(self.whole_blocks() - first) as usize];
        let offset = self.header.sums_offset + 4 * first;
        let read =
            read_at(&self.file, offset, bytemuck::cast_slice_mut(&mut sums)).at(&self.path)?;
        sums.truncate(read / 4);
        // Another game's checksums would pass its values as ours.
        self.check_unchanged()?;
        Ok(sums)
    }

    fn check_unchanged(&self) -> Result<()> {
        if self.header.is_still_in(&self.file).at(&self.path)? {
            return Ok(());
        }
        Err(io::Error::other("the table was overwritten while it was being read")).at(&self.path)
    }
}

/// What to do about a damaged table whose header is whole.
pub fn remedy(header: &Header) -> String {
    format!("writing the table of {} to it again rebuilds it", header.game.excerpt())
}
