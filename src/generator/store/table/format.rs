//! The bytes of a native table, version 1, as `docs/formats.md` specifies them.

use std::fs::File;
use std::io;
use std::path::Path;

use crate::base::error::{At, Error, Result};
use crate::game::Game;
use crate::game::notation::{self, parse_stored};
use crate::generator::period::Period;
use crate::generator::store::disk::read_at;
use crate::generator::store::starts_with;

const MAGIC: &[u8; 8] = b"\x89GRUNDY\n";
const VERSION: u64 = 1;
/// The magic and seven words.
const FIXED_LEN: usize = 64;
pub const PAGE: u64 = 4096;
pub const SLOT_LEN: usize = 48;
/// Heaps under one checksum in the tables that this release writes. Reading a value checks them
/// all.
const BLOCK_HEAPS: u64 = 1 << 16;
const LONGEST_BLOCK: u64 = 1 << 30;
const LONGEST_NOTATION: u64 = 1 << 30;
const LARGEST_OFFSET: u64 = 1 << 62;

/// Whether `path` is a regular file that starts like a native table.
pub fn is_table(path: &Path) -> bool {
    starts_with(path, MAGIC)
}

fn words<const N: usize>(bytes: &[u8]) -> [u64; N] {
    std::array::from_fn(|index| u64::from_le_bytes(bytes.as_chunks().0[index]))
}

pub fn checksum(seed: u32, bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(seed);
    hasher.update(bytes);
    hasher.finalize()
}

/// What never changes in a file.
#[derive(Clone, Debug)]
pub struct Header {
    pub game: Game,
    pub width: usize,
    pub block_heaps: u64,
    slots_offset: u64,
    pub sums_offset: u64,
    pub values_offset: u64,
    /// Seeds the slots' checksums, which ties them to this header.
    checksum: u32,
    checksum_offset: u64,
}

impl Header {
    /// Lays out a table with checksum room for `heaps` and as many again.
    pub fn new(game: &Game, width: usize, heaps: u64) -> Self {
        let checksum_offset = (FIXED_LEN + notation::stored(game).len()) as u64;
        let slots_offset = (checksum_offset + 4).next_multiple_of(PAGE);
        let sums_offset = slots_offset + 2 * PAGE;
        let sums_room = (2 * 4 * heaps.div_ceil(BLOCK_HEAPS)).next_multiple_of(PAGE);
        let mut header = Self {
            game: game.clone(),
            width,
            block_heaps: BLOCK_HEAPS,
            slots_offset,
            sums_offset,
            values_offset: sums_offset + sums_room,
            checksum: 0,
            checksum_offset,
        };
        header.checksum = checksum(0, &header.checked_bytes());
        header
    }

    fn checked_bytes(&self) -> Vec<u8> {
        let notation = notation::stored(&self.game);
        let Self { block_heaps, slots_offset, sums_offset, values_offset, .. } = *self;
        let words = [
            VERSION,
            self.width as u64,
            values_offset,
            slots_offset,
            sums_offset,
            block_heaps,
            notation.len() as u64,
        ];
        MAGIC
            .iter()
            .copied()
            .chain(words.into_iter().flat_map(u64::to_le_bytes))
            .chain(notation.bytes())
            .collect()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        [self.checked_bytes(), self.checksum.to_le_bytes().to_vec()].concat()
    }

    pub fn read(file: &File, path: &Path) -> Result<Self> {
        // The checksum comes first, so that a damaged version is not taken for a later one.
        let bytes = read_checked_header(file, path)?;
        let [version] = words(&bytes[MAGIC.len()..]);
        if version > VERSION {
            let path = path.display();
            return Err(Error::Refused(format!(
                "{path} has format version {version}, and this grundy reads version {VERSION}; \
                 upgrade grundy"
            )));
        }
        Self::from_checked_bytes(&bytes)
            .filter(Self::is_sane)
            .ok_or_else(|| damaged_header(path, "absurd"))
    }

    fn from_checked_bytes(bytes: &[u8]) -> Option<Self> {
        let [version, width, values_offset, slots_offset, sums_offset, block_heaps] =
            words(&bytes[MAGIC.len()..]);
        Some(Self {
            game: parse_stored(&bytes[FIXED_LEN..]).filter(|_| version == VERSION)?,
            width: width.try_into().ok()?,
            block_heaps,
            slots_offset,
            sums_offset,
            values_offset,
            checksum: checksum(0, bytes),
            checksum_offset: bytes.len() as u64,
        })
    }

    fn is_sane(&self) -> bool {
        let slots_end = self.slots_offset.saturating_add(2 * PAGE);
        let offsets =
            [self.slots_offset, slots_end, self.sums_offset, self.values_offset, LARGEST_OFFSET];
        matches!(self.width, 1 | 2 | 4 | 8)
            && (1..=LONGEST_BLOCK).contains(&self.block_heaps)
            && self.checksum_offset + 4 <= self.slots_offset
            && offsets.is_sorted()
            && offsets.iter().all(|offset| offset.is_multiple_of(PAGE))
    }

    /// Whether the file still has this header, going by its checksum.
    pub fn is_still_in(&self, file: &File) -> io::Result<bool> {
        let mut stored = [0; 4];
        let read = read_at(file, self.checksum_offset, &mut stored)?;
        Ok(stored[..read] == self.checksum.to_le_bytes())
    }

    pub fn slot_offsets(&self) -> [u64; 2] {
        [self.slots_offset, self.slots_offset + PAGE]
    }

    /// The most heaps that there is checksum room for.
    pub fn capacity(&self) -> u64 {
        ((self.values_offset - self.sums_offset) / 4).saturating_mul(self.block_heaps).min(1 << 63)
    }

    /// Where the value of `heap` starts, or `u64::MAX` if no file could be so long.
    pub fn offset_of(&self, heap: u64) -> u64 {
        heap.saturating_mul(self.width as u64).saturating_add(self.values_offset)
    }
}

/// The bytes under the header's checksum, if they match it.
fn read_checked_header(file: &File, path: &Path) -> Result<Vec<u8>> {
    let mut bytes = vec![0; FIXED_LEN];
    let read = read_at(file, 0, &mut bytes).at(path)?;
    if !bytes.starts_with(MAGIC) {
        return Err(Error::Refused(format!("{} is not a grundy table", path.display())));
    }
    let [notation_len] = words(&bytes[FIXED_LEN - 8..]);
    if read < FIXED_LEN || notation_len > LONGEST_NOTATION.min(file.metadata().at(path)?.len()) {
        return Err(damaged_header(path, "cut short"));
    }
    let checked_len = FIXED_LEN + notation_len as usize;
    bytes.resize(checked_len + 4, 0);
    read_at(file, 0, &mut bytes).at(path)?;
    let stored = bytes.split_off(checked_len);
    if stored != checksum(0, &bytes).to_le_bytes() {
        return Err(damaged_header(path, "unlike its checksum"));
    }
    Ok(bytes)
}

fn damaged_header(path: &Path, what: &str) -> Error {
    Error::damaged(path, format!("its header is {what}; force a new table in its place"))
}

/// What a commit slot says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slot {
    pub count: u64,
    pub period: Option<Period>,
    /// The checksum of the values after the last whole block.
    pub partial_sum: u32,
}

impl Slot {
    pub fn to_bytes(self, header: &Header) -> Vec<u8> {
        let words = [self.count].into_iter().chain(Period::to_words(self.period));
        let mut bytes: Vec<u8> =
            words.flat_map(u64::to_le_bytes).chain(self.partial_sum.to_le_bytes()).collect();
        bytes.extend(checksum(header.checksum, &bytes).to_le_bytes());
        bytes
    }

    fn from_bytes(bytes: &[u8; SLOT_LEN], header: &Header) -> Option<Self> {
        let [count, proof, preperiod, period, saltus, sums] = words(bytes);
        let period = Period::from_words([proof, preperiod, period, saltus])
            .filter(|period| period.end() <= count);
        let partial_sum = sums as u32;
        let is_whole = (sums >> 32) as u32 == checksum(header.checksum, &bytes[..SLOT_LEN - 4]);
        let has_room = (1..=header.capacity()).contains(&count);
        (is_whole && has_room).then_some(Self { count, period, partial_sum })
    }

    /// What the slot would say if the table ended before this block.
    pub fn up_to_block(self, block: u64, header: &Header) -> Self {
        let count = block * header.block_heaps;
        let period = self.period.filter(|period| period.end() <= count);
        // The checksum of no values is its seed.
        Self { count, period, partial_sum: block as u32 }
    }

    /// Both slots, with `None` for one that is torn or damaged.
    pub fn read_both(file: &File, header: &Header) -> io::Result<[Option<Self>; 2]> {
        let read = |offset| {
            let mut bytes = [0; SLOT_LEN];
            read_at(file, offset, &mut bytes).map(|_| Self::from_bytes(&bytes, header))
        };
        let [first, second] = header.slot_offsets();
        Ok([read(first)?, read(second)?])
    }

    pub fn latest(slots: [Option<Self>; 2]) -> Option<Self> {
        slots.into_iter().flatten().max_by_key(|slot| (slot.count, slot.period.is_some()))
    }
}
