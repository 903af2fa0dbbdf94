//! Taking over the file of a native table, and mending its damaged blocks where they lie.
//!
//! Only a block that fails its checksum is written, and no good heap ever stops counting. So a stop
//! or a crash at any moment leaves the table no worse than it was.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::commit::mend_slots;
use super::format::{Header, Slot, checksum};
use super::reader::Table;
use crate::base::budget::Budget;
use crate::base::error::{At, Error, Result};

use crate::base::values::{Slice, Values, width_of};
use crate::game::Game;
use crate::generator::store::{Locked, check_space, disk, lock};

/// A path that is locked for the table of one game.
pub struct Claim {
    pub(super) path: PathBuf,
    pub(super) game: Game,
    /// `None` if there is no file.
    pub(super) lock: Option<Locked>,
    /// The heaps that the file counts, damaged or not. `None` if it has none of this game.
    pub(super) table: Option<Table>,
    /// The heaps that are still to be mended, the earliest last.
    pub(super) damage: Vec<Range<u64>>,
}

impl Claim {
    /// Checks every block. A file that holds anything but `game` is an error without `force`.
    pub fn new(path: &Path, game: &Game, force: bool, budget: &Budget) -> Result<Self> {
        if path.exists() && !path.is_file() {
            return Err(Error::Refused(format!(
                "{} is not a regular file, as a native table must be",
                path.display()
            )));
        }
        let lock = lock(path, path)?;
        let mut claim = Self {
            path: path.into(),
            game: game.clone(),
            lock: None,
            table: None,
            damage: Vec::new(),
        };
        if let Some(file) = &lock {
            match header_of(game, file, path) {
                Ok(header) => claim.examine(file, header, budget)?,
                Err(Error::Refused(_) | Error::Damaged { .. }) if force => {}
                Err(Error::Refused(why)) => {
                    return Err(Error::Refused(format!(
                        "{why}; choose another file, or force its replacement"
                    )));
                }
                Err(error) => return Err(error),
            }
        }
        Ok(Self { lock, ..claim })
    }

    fn examine(&mut self, file: &File, header: Header, budget: &Budget) -> Result<()> {
        let path = &self.path;
        let slots = Slot::read_both(file, &header).at(path)?;
        let counted = Slot::latest(slots);
        let mut slot = counted.map_or_else(|| whole_blocks(file, &header), Ok).at(path)?;
        let mut damage = Table::with_slot(file, path, header.clone(), slot)?.damage(budget)?;
        // With the count lost, what follows the last good block may be space that was never used.
        if counted.is_none()
            && let Some(unused) = damage.pop_if(|last| last.end == slot.count)
        {
            slot = slot.up_to_block(unused.start / header.block_heaps, &header);
        }
        if slot.count > 0 {
            let len = file.metadata().at(path)?.len();
            check_space(path, header.offset_of(slot.count).saturating_sub(len))?;
            mend_slots(file, &header, slots, slot).at(path)?;
            self.table = Some(Table::with_slot(file, path, header, slot)?);
            self.damage = damage.into_iter().rev().collect();
        }
        Ok(())
    }

    /// The heaps of the first damaged block.
    pub fn next_damaged_block(&self) -> Option<Range<u64>> {
        let (heaps, table) = self.damage.last().zip(self.table.as_ref())?;
        Some(heaps.start..heaps.end.min(heaps.start + table.header().block_heaps))
    }

    /// The heaps before `heap`, which starts the first damaged block.
    pub fn table_before(&self, heap: u64) -> Result<Option<Table>> {
        let Some(table) = self.table.as_ref().filter(|_| heap > 0) else { return Ok(None) };
        let header = table.header().clone();
        let slot = table.slot().up_to_block(heap / header.block_heaps, &header);
        Table::reopen(&self.path, header, slot).map(Some)
    }

    /// Puts `values` in the place of the first damaged block.
    pub fn mend_block(&mut self, values: Slice) -> Result<()> {
        let (Some(file), Some(table), Some(damaged)) =
            (&self.lock, &mut self.table, self.damage.last_mut())
        else {
            unreachable!("only a table has damaged blocks")
        };
        let (path, header, slot) = (&self.path, table.header().clone(), table.slot());
        let block = damaged.start / header.block_heaps;
        let mut stored = Values::zeroed(values.len(), header.width);
        let fits = width_of(values.max()) <= header.width;
        if fits {
            values.store(stored.bytes_mut(), header.width);
        }
        let bytes = stored.as_slice().bytes();
        let sum = checksum(block as u32, bytes);
        // The checksum of a last, partial block is in the slot, which is known to be whole.
        let is_partial = block == slot.count / header.block_heaps;
        if !fits || is_partial && sum != slot.partial_sum {
            let problem = "it does not hold what its game gives; delete it to start again";
            return Err(Error::damaged(path, problem));
        }
        disk::write_at(file, header.offset_of(damaged.start), bytes).at(path)?;
        if !is_partial {
            disk::write_at(file, header.sums_offset + 4 * block, &sum.to_le_bytes()).at(path)?;
        }
        damaged.start += values.len() as u64;
        if damaged.is_empty() {
            disk::sync(file).at(path)?;
            self.damage.pop();
        }
        Ok(())
    }
}

/// The file's header, if it is one of `game`.
fn header_of(game: &Game, file: &File, path: &Path) -> Result<Header> {
    let header = Header::read(file, path)?;
    if header.game != *game {
        let other = header.game.excerpt();
        return Err(Error::Refused(format!("{} holds another game, {other}", path.display())));
    }
    Ok(header)
}

/// What stands in when both slots are lost. The blocks that match their checksums are still good.
fn whole_blocks(file: &File, header: &Header) -> io::Result<Slot> {
    let in_file = file.metadata()?.len().saturating_sub(header.values_offset) / header.width as u64;
    let nothing = Slot { count: 0, period: None, partial_sum: 0 };
    Ok(nothing.up_to_block(in_file.min(header.capacity()) / header.block_heaps, header))
}
