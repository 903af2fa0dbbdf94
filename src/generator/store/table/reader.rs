//! Reading a native table. Opening costs the same at any size, and no value is given out before
//! its block's checksum has been checked.

use std::fs::File;
use std::ops::Range;
use std::path::Path;

use hashbrown::HashMap;

use super::blocks::{BlockFault, Blocks, remedy};
use super::format::{Header, Slot};
use crate::base::budget::Budget;
use crate::base::error::{At, Error, Result};
use crate::base::values::{Slice, Values};
use crate::game::Game;
use crate::generator::engine::Stretch;
use crate::generator::period::Period;

/// Bytes read at a time: many beside a system call, and few enough to stay in the CPU's cache.
const READ_BYTES: u64 = 1 << 19;
/// Blocks for single values may take one part in this many of the memory.
const CACHE_SHARE: u64 = 8;
/// A scan of three-way splits reads at three places in turn, beside the heap itself.
const LEAST_CACHED: usize = 4;

/// The heaps that were counted when the table was opened.
pub struct Table {
    blocks: Blocks,
    /// The checked values of the latest read of consecutive heaps.
    latest: Stretch,
    /// The checked blocks that single values were read from, by their numbers.
    cached: HashMap<u64, Values>,
    most_cached: usize,
}

impl Table {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).at(path)?;
        let header = Header::read(&file, path)?;
        // A writer may be in one slot and then in the other just as each is read.
        for _ in 0..3 {
            if let Some(slot) = Slot::latest(Slot::read_both(&file, &header).at(path)?) {
                return Self::with_slot(&file, path, header, slot);
            }
        }
        Err(Error::damaged(path, format!("its count of heaps is lost; {}", remedy(&header))))
    }

    pub(super) fn with_slot(file: &File, path: &Path, header: Header, slot: Slot) -> Result<Self> {
        let blocks = Blocks::new(file.try_clone().at(path)?, path, header, slot);
        Ok(Self {
            blocks,
            latest: Stretch::default(),
            cached: HashMap::new(),
            most_cached: LEAST_CACHED,
        })
    }

    /// The heaps that a writer counts, through a handle that may outlast the writer's.
    pub(super) fn reopen(path: &Path, header: Header, slot: Slot) -> Result<Self> {
        Self::with_slot(&File::open(path).at(path)?, path, header, slot)
    }

    /// Another reader of the same heaps in the same file, which has read nothing yet.
    pub fn try_clone(&self) -> Result<Self> {
        Self::with_slot(&self.blocks.file, &self.blocks.path, self.header().clone(), self.slot())
    }

    /// The file, the offset of its values, and their width.
    pub fn into_file(self) -> (File, u64, usize) {
        let Blocks { file, header, .. } = self.blocks;
        (file, header.values_offset, header.width)
    }

    /// Lets the table keep the blocks of single values, within its share of the memory.
    pub fn cache_within(&mut self, budget: &Budget) {
        let block_len = self.header().block_heaps * self.header().width as u64;
        self.most_cached = ((budget.memory / CACHE_SHARE / block_len) as usize).max(LEAST_CACHED);
    }

    pub fn path(&self) -> &Path {
        &self.blocks.path
    }

    pub(super) fn header(&self) -> &Header {
        &self.blocks.header
    }

    pub(super) fn slot(&self) -> Slot {
        self.blocks.slot
    }

    pub fn game(&self) -> &Game {
        &self.header().game
    }

    /// The number of heaps, at least 1.
    pub fn len(&self) -> u64 {
        self.blocks.slot.count
    }

    pub fn period(&self) -> Option<Period> {
        self.blocks.slot.period
    }

    /// The value of a heap in the table. Heaps may come in any order.
    #[inline]
    pub fn value(&mut self, heap: u64) -> Result<u64> {
        match self.latest.from(heap) {
            Some(held) => Ok(held.get(0)),
            None => Ok(self.cached_from(heap)?.get(0)),
        }
    }

    /// The first values of `heaps`, at least one. The first heap must be in the table.
    pub fn read(&mut self, heaps: Range<u64>) -> Result<Slice<'_>> {
        let count = heaps.end - heaps.start;
        if self.latest.from(heaps.start).is_none() {
            if count == 1 {
                return Ok(self.cached_from(heaps.start)?.take(1));
            }
            self.load(heaps.start..heaps.start + count.min(self.heaps_per_read()))?;
        }
        Ok(self
            .latest
            .values
            .as_slice()
            .skip((heaps.start - self.latest.start) as usize)
            .take(count))
    }

    /// The first `count` values, which must be in the table, if there is memory for them.
    pub fn first(&mut self, count: u64, budget: &Budget) -> Result<Slice<'_>> {
        if self.latest.start > 0 || self.latest.end() < count {
            self.latest = Stretch { start: 0, values: self.copy_of_first(count, budget)? };
        }
        Ok(self.latest.values.as_slice().take(count))
    }

    fn copy_of_first(&mut self, count: u64, budget: &Budget) -> Result<Values> {
        budget.check_scratch(
            count.saturating_mul(self.header().width as u64),
            "holding the table's values",
        )?;
        let mut all = Values::zeroed(0, self.header().width);
        if !all.try_grow(count as usize) {
            return Err(budget.refused_by_system("holding the table's values"));
        }
        while (all.len() as u64) < count {
            budget.check_stop()?;
            all.extend(self.read(all.len() as u64..count)?);
        }
        Ok(all)
    }

    fn heaps_per_read(&self) -> u64 {
        READ_BYTES / self.header().width as u64
    }

    /// Makes the blocks that hold `heaps` the latest.
    fn load(&mut self, heaps: Range<u64>) -> Result<()> {
        let blocks = self.blocks.covering(heaps.start..heaps.end.min(self.len()));
        // After an error no unchecked value is left behind.
        let mut values = std::mem::take(&mut self.latest).values;
        self.blocks.read(blocks.clone(), &mut values)?;
        self.latest = Stretch { start: self.blocks.heaps_of(blocks).start, values };
        Ok(())
    }

    /// The values from `heap` to the end of its block.
    fn cached_from(&mut self, heap: u64) -> Result<Slice<'_>> {
        let block_heaps = self.header().block_heaps;
        let block = heap / block_heaps;
        if !self.cached.contains_key(&block) {
            self.cache(block)?;
        }
        Ok(self.cached[&block].as_slice().skip((heap % block_heaps) as usize))
    }

    fn cache(&mut self, block: u64) -> Result<()> {
        if self.cached.len() >= self.most_cached {
            self.cached.clear();
        }
        let mut values = Values::default();
        self.blocks.read(block..block + 1, &mut values)?;
        self.cached.insert(block, values);
        Ok(())
    }

    /// The ranges of heaps that fail their checksums.
    pub fn damage(&mut self, budget: &Budget) -> Result<Vec<Range<u64>>> {
        let mut ranges: Vec<Range<u64>> = Vec::new();
        let mut copy = Values::default();
        let mut block = 0;
        while block < self.blocks.len() {
            budget.report(block * self.header().block_heaps)?;
            let flaw = self.blocks.first_flaw(block..block + 1, &mut copy)?.map(|(_, flaw)| flaw);
            let end = if flaw == Some(BlockFault::CutOff) { self.blocks.len() } else { block + 1 };
            if flaw.is_some() {
                push_joined(&mut ranges, self.blocks.heaps_of(block..end));
            }
            block = end;
        }
        Ok(ranges)
    }
}

/// Adds `next` to `ranges`, as part of the last if the two touch.
fn push_joined(ranges: &mut Vec<Range<u64>>, next: Range<u64>) {
    match ranges.last_mut() {
        Some(last) if last.end == next.start => last.end = next.end,
        _ => ranges.push(next),
    }
}
