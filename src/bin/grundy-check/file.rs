//! What a table or a checkpoint states. The layouts are in `docs/formats.md`.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;

use crate::failure::Result;

/// No check of more heaps could finish. The limit also keeps sums of heaps far from overflow.
pub const MOST_HEAPS: u64 = 1 << 48;

/// The number of the theorem `window`.
pub const WINDOW: u64 = 4;

#[derive(Default)]
pub struct Contents {
    pub notation: String,
    pub claim: Option<Claim>,
    /// Whether a heap holds 0 for a loss and 1 for a win, in place of its value.
    pub holds_outcomes: bool,
    /// The stored values: ascending, without overlaps, and none empty.
    pub pieces: Vec<Piece>,
    /// The mask and the parity rule of a checkpoint's sparse space.
    pub sparse_space: Option<[u64; 2]>,
    /// What else rests on the file, and is not checked.
    pub unchecked: Option<&'static str>,
}

impl Contents {
    /// One more than the last heap that is stored.
    pub fn end(&self) -> u64 {
        self.pieces.last().map_or(0, |piece| piece.heaps.end)
    }

    /// The heaps that are not stored, though later ones are.
    pub fn gaps(&self) -> Vec<Range<u64>> {
        let between = self.pieces.windows(2).map(|pair| pair[0].heaps.end..pair[1].heaps.start);
        between.filter(|gap| !gap.is_empty()).collect()
    }

    /// Visits each stored heap below `end`, with its value.
    pub fn for_each_stored(&self, end: u64, mut visit: impl FnMut(u64, u64)) -> Result<()> {
        for piece in &self.pieces {
            for batch in batches(piece.heaps.start..piece.heaps.end.min(end)) {
                let values = piece.read(batch.clone())?;
                batch.zip(values).for_each(|(heap, value)| visit(heap, value));
            }
        }
        Ok(())
    }
}

/// So many heaps are few enough to read at once.
pub const BATCH_HEAPS: u64 = 1 << 17;
pub fn batches(heaps: Range<u64>) -> impl Iterator<Item = Range<u64>> {
    heaps
        .clone()
        .step_by(BATCH_HEAPS as usize)
        .map(move |start| start..heaps.end.min(start + BATCH_HEAPS))
}

/// That G(n + period) = G(n) + saltus for all n >= preperiod, by theorem number `proof`.
#[derive(Clone, Copy, Hash, PartialEq)]
pub struct Claim {
    pub proof: u64,
    pub preperiod: u64,
    pub period: u64,
    pub saltus: u64,
}

impl Claim {
    /// The first heap whose value follows from an earlier one.
    pub fn first_repeat(self) -> u64 {
        self.preperiod.saturating_add(self.period)
    }

    /// The same claim for a multiple of the period.
    pub fn times(self, factor: u64) -> Self {
        Self {
            period: self.period.saturating_mul(factor),
            saltus: self.saltus.saturating_mul(factor),
            ..self
        }
    }
}

/// The values of consecutive heaps, in memory or on disk.
pub struct Piece {
    pub heaps: Range<u64>,
    width: u64,
    bytes_of: Box<dyn Fn(Range<u64>) -> Result<Vec<u8>> + Sync>,
}

impl Piece {
    pub fn from_values(first: u64, values: &[u64]) -> Self {
        let largest = values.iter().fold(1, |largest, &value| value.max(largest));
        let width = largest.ilog2() as usize / 8 + 1;
        let bytes =
            values.iter().flat_map(|value| value.to_le_bytes().into_iter().take(width)).collect();
        Self::from_bytes(first, width as u64, bytes)
    }

    fn from_bytes(first: u64, width: u64, bytes: Vec<u8>) -> Self {
        let heaps = first..first + bytes.len() as u64 / width;
        let place = move |heap: u64| ((heap - first) * width) as usize;
        let bytes_of =
            move |heaps: Range<u64>| Ok(bytes[place(heaps.start)..place(heaps.end)].to_vec());
        Self { heaps, width, bytes_of: Box::new(bytes_of) }
    }

    /// The values of some of its heaps.
    pub fn read(&self, heaps: Range<u64>) -> Result<Vec<u64>> {
        let bytes = (self.bytes_of)(heaps)?;
        Ok(match self.width {
            1 => bytes.into_iter().map(u64::from).collect(),
            2 => {
                bytes.as_chunks().0.iter().map(|&bytes| u16::from_le_bytes(bytes).into()).collect()
            }
            width => bytes.chunks(width as usize).map(little_endian).collect(),
        })
    }
}

/// `None` unless the file starts as JSON does. An editor may have put a byte order mark first.
pub fn open_certificate<T: serde::de::DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let mut input = BufReader::new(File::open(path)?);
    let mark = "\u{feff}".as_bytes();
    if input.fill_buf()?.starts_with(mark) {
        input.consume(mark.len());
    }
    if !input.fill_buf()?.trim_ascii_start().starts_with(b"{") {
        return Ok(None);
    }
    match serde_json::from_reader(input) {
        Ok(certificate) => Ok(Some(certificate)),
        Err(error) => fail!(Error, "it is not the certificate of a quotient: {error}"),
    }
}

pub fn open(path: &Path) -> Result<Contents> {
    let file = File::open(path)?;
    let start = read_at(&file, 0, 16)?;
    match &start[..8] {
        b"\x89GRUNDY\n" => read_table(file),
        b"\x89GRUNDYC" => read_checkpoint(file),
        _ => fail!(
            Error,
            "it is neither a native table nor a checkpoint, nor a certificate in UTF-8"
        ),
    }
}

/// `start` must have matched its checksum, so that damage is not taken for a later version.
fn require_known_version(start: &[u8]) -> Result<()> {
    let version = little_endian(&start[8..16]);
    require!(
        version == 1,
        Error,
        "its format has version {version}, and this checker knows only version 1"
    );
    Ok(())
}

fn read_table(file: File) -> Result<Contents> {
    let [width, values_at, slots_at, checksums_at, block_size, length] =
        Fields(&read_at(&file, 16, 48)?).words()?;
    let header = read_at(&file, 0, length.saturating_add(68))?;
    let (header, stored) = header.split_at(header.len() - 4);
    let header_checksum = little_endian(stored);
    require!(
        checksum(0, header) == header_checksum,
        Error,
        "its header does not match its checksum"
    );
    require_known_version(header)?;
    require!(matches!(width, 1 | 2 | 4 | 8), Error, "its values are {width} bytes wide");
    require!((1..=1 << 24).contains(&block_size), Error, "its blocks have {block_size} heaps");

    let (count, claim, partial_checksum) = newest_slot(&file, slots_at, header_checksum)?;
    let room = file.metadata()?.len().saturating_sub(values_at) / width;
    require!(
        (1..=room.min(MOST_HEAPS)).contains(&count),
        Error,
        "it counts {count} heaps, and has room for {room}"
    );
    let holds_period = claim.is_none_or(|claim| claim.first_repeat() <= count);
    require!(holds_period, False, "its preperiod and period add up to more than its {count} heaps");

    let file = Mutex::new(file);
    let read =
        move |offset, length| read_at(&file.lock().expect("no thread panics"), offset, length);
    let bytes_of = move |heaps: Range<u64>| {
        let mut bytes = Vec::new();
        for block in heaps.start / block_size..heaps.end.div_ceil(block_size) {
            let first = block * block_size;
            let held = block_size.min(count - first);
            let content = read(values_at + first * width, held * width)?;
            let stored = match held == block_size {
                true => little_endian(&read(checksums_at.saturating_add(4 * block), 4)?),
                false => partial_checksum,
            };
            let intact = checksum(block, &content) == stored;
            require!(
                intact,
                False,
                "heaps {first} to {} do not match their checksum",
                first + held - 1
            );
            let place = |heap: u64| (heap.saturating_sub(first).min(held) * width) as usize;
            bytes.extend(&content[place(heaps.start)..place(heaps.end)]);
        }
        Ok(bytes)
    };
    let pieces = vec![Piece { heaps: 0..count, width, bytes_of: Box::new(bytes_of) }];
    Ok(Contents {
        notation: header[64..].escape_ascii().to_string(),
        claim,
        pieces,
        ..Contents::default()
    })
}

/// The count of heaps, the period, and the checksum of the last, partial block.
fn newest_slot(
    file: &File,
    offset: u64,
    header_checksum: u64,
) -> Result<(u64, Option<Claim>, u64)> {
    let mut slots = Vec::new();
    for offset in [offset, offset.saturating_add(4096)] {
        let bytes = read_at(file, offset, 48)?;
        if checksum(header_checksum, &bytes[..44]) == little_endian(&bytes[44..]) {
            slots.push((
                little_endian(&bytes[..8]),
                Fields(&bytes[8..]).claim()?,
                little_endian(&bytes[40..44]),
            ));
        }
    }
    slots.sort_by_key(|&(count, claim, _)| (count, claim.is_some()));
    let Some(newest) = slots.pop() else {
        fail!(Error, "neither commit slot matches its checksum")
    };
    // Another reader may take the other slot, so that must not state a period which goes unchecked.
    let agree = slots.iter().all(|&(_, claim, _)| claim.is_none() || claim == newest.1);
    require!(agree, False, "its two commit slots disagree on the period");
    Ok(newest)
}

fn read_checkpoint(file: File) -> Result<Contents> {
    let bytes = read_at(&file, 0, file.metadata()?.len().max(24))?;
    let (body, stored) = bytes.split_at(bytes.len() - 8);
    require!(checksum(0, body) == little_endian(stored), Error, "it does not match its checksum");
    require_known_version(body)?;

    let mut fields = Fields(&body[16..]);
    let [command, holds] = fields.words()?;
    let unchecked = match (command, holds) {
        (1, 0) | (2, 1) => None,
        (2, 0) => Some("the period of the outcomes, which the file does not store"),
        (3, 0) => Some("the counts of `stats`"),
        _ => fail!(
            Error,
            "this checker does not know checkpoints of command {command} that hold kind {holds}"
        ),
    };
    let notation = fields.array()?.1.escape_ascii().to_string();
    let claim = fields.claim()?;
    let _counts = fields.array()?;
    let sparse_space = Fields(fields.array()?.1).words().ok();
    let mut pieces = vec![fields.piece(0)?];
    let [landmarks] = fields.words()?;
    for _landmark_or_tail in 0..=landmarks {
        let [first] = fields.words()?;
        pieces.push(fields.piece(first)?);
    }
    require!(fields.0.is_empty(), Error, "it goes on after its tail");
    let pieces = without_overlaps(pieces)?;
    require!(
        pieces.first().is_none_or(|piece| piece.heaps.start == 0),
        Error,
        "it does not start at heap 0"
    );
    Ok(Contents { notation, claim, holds_outcomes: holds == 1, pieces, sparse_space, unchecked })
}

/// Landmarks may lie in the head or the tail. Keeps one copy of each heap, once the copies are seen
/// to agree.
fn without_overlaps(mut pieces: Vec<Piece>) -> Result<Vec<Piece>> {
    pieces.sort_by_key(|piece| piece.heaps.start);
    let mut kept: Vec<Piece> = Vec::new();
    for mut piece in pieces {
        for earlier in
            &kept[kept.partition_point(|earlier| earlier.heaps.end <= piece.heaps.start)..]
        {
            let shared = piece.heaps.start..piece.heaps.end.min(earlier.heaps.end);
            if shared.is_empty() {
                break;
            }
            let copies = piece.read(shared.clone())?.into_iter().zip(earlier.read(shared.clone())?);
            for ((ours, theirs), heap) in copies.zip(shared.clone()) {
                require!(
                    ours == theirs,
                    False,
                    "heap {heap} is stored twice, with different values"
                );
            }
            piece.heaps.start = shared.end;
        }
        kept.extend((!piece.heaps.is_empty()).then_some(piece));
    }
    Ok(kept)
}

/// The bytes that are yet to be parsed.
struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn bytes(&mut self, length: u64) -> Result<&'a [u8]> {
        let Some(bytes) = self.0.split_off(..length as usize) else {
            fail!(Error, "it ends too soon")
        };
        Ok(bytes)
    }

    fn words<const COUNT: usize>(&mut self) -> Result<[u64; COUNT]> {
        let bytes = self.bytes(8 * COUNT as u64)?;
        Ok(std::array::from_fn(|index| little_endian(&bytes[8 * index..][..8])))
    }

    fn claim(&mut self) -> Result<Option<Claim>> {
        let [proof, preperiod, period, saltus] = self.words()?;
        require!(proof == 0 || period > 0, False, "its period is 0");
        Ok((proof != 0).then_some(Claim { proof, preperiod, period, saltus }))
    }

    /// The width of its numbers, and their bytes.
    fn array(&mut self) -> Result<(u64, &'a [u8])> {
        let [width, count] = self.words()?;
        require!(
            matches!(width, 1 | 2 | 4 | 8),
            Error,
            "it has an array of numbers {width} bytes wide"
        );
        Ok((width, self.bytes(width.saturating_mul(count))?))
    }

    fn piece(&mut self, first: u64) -> Result<Piece> {
        require!(first < MOST_HEAPS, Error, "it reaches heap {first}, which is too far to check");
        let (width, bytes) = self.array()?;
        Ok(Piece::from_bytes(first, width, bytes.to_vec()))
    }
}

fn read_at(mut file: &File, offset: u64, length: u64) -> Result<Vec<u8>> {
    require!(offset.saturating_add(length) <= file.metadata()?.len(), Error, "it ends too soon");
    let mut bytes = Vec::new();
    require!(
        bytes.try_reserve_exact(length as usize).is_ok(),
        Error,
        "{length} bytes of it do not fit in memory"
    );
    bytes.resize(length as usize, 0);
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte))
}

fn checksum(start: u64, bytes: &[u8]) -> u64 {
    let mut hasher = crc32fast::Hasher::new_with_initial(start as u32);
    hasher.update(bytes);
    hasher.finalize().into()
}
