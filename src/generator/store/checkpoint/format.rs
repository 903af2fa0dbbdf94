//! The bytes of a checkpoint, version 1, as `docs/formats.md` specifies them.

use std::io::{self, Read, Write};

use crate::base::number::MAX_HEAP;
use crate::base::values::{Slice, Values};
use crate::game::notation;
use crate::generator::engine::{Computation, Mask, Saved, Snapshot, Stretch};
use crate::generator::period::Period;

pub const MAGIC: &[u8; 8] = b"\x89GRUNDYC";
pub const VERSION: u64 = 1;

/// All that follows the magic and the version.
pub struct Content {
    pub task: u64,
    pub quantity: u64,
    pub notation: Vec<u8>,
    pub period: Option<Period>,
    pub counts: Vec<u64>,
    pub computation: Saved,
}

impl Content {
    /// The number of heaps that were computed or counted.
    pub fn heaps_reached(&self) -> u64 {
        self.computation.tail.end().max(self.counts.first().copied().unwrap_or(0))
    }
}

pub fn write(
    stream: impl Write,
    task: u64,
    computation: &Computation,
    period: Option<Period>,
    counts: &[u64],
) -> io::Result<()> {
    let mut out = Encoder { stream, sum: crc32fast::Hasher::new() };
    out.put(MAGIC)?;
    out.put_words(&[VERSION, task, computation.quantity() as u64])?;
    out.put_values(Slice::U8(notation::stored(computation.game()).as_bytes()))?;
    out.put_words(&Period::to_words(period))?;
    out.put_values(Slice::U64(counts))?;
    out.put_values(Slice::U64(&computation.snapshot().map_or_else(Vec::new, snapshot_to_words)))?;
    let (head, marks, tail) = computation.history.parts();
    let mut landmarks: Vec<_> = marks.collect();
    landmarks.sort_by_key(|mark| mark.end());
    out.put_values(head.values.as_slice())?;
    out.put_words(&[landmarks.len() as u64])?;
    for stretch in landmarks.into_iter().chain([tail]) {
        out.put_words(&[stretch.start])?;
        out.put_values(stretch.values.as_slice())?;
    }
    out.put_words(&[out.sum.clone().finalize().into()])?;
    out.stream.flush()
}

fn snapshot_to_words(Snapshot { mask, max_value, depths }: Snapshot) -> Vec<u64> {
    let parity = mask.parity.map_or(0, |odd| 1 + u64::from(odd));
    [mask.bits, parity, max_value]
        .into_iter()
        .chain(depths.into_iter().flat_map(<[u64; 2]>::from))
        .collect()
}

fn snapshot_from_words(words: &[u64]) -> Option<Snapshot> {
    let (&[bits, parity, max_value], depths) = words.split_first_chunk()?;
    let depths = depths.as_chunks().0.iter().map(|&[end, depth]| (end, depth)).collect();
    Some(Snapshot {
        mask: Mask { bits, parity: (parity > 0).then_some(parity == 2) },
        max_value,
        depths,
    })
}

/// A stream with the checksum of what has been written to it.
struct Encoder<W> {
    stream: W,
    sum: crc32fast::Hasher,
}

impl<W: Write> Encoder<W> {
    fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.sum.update(bytes);
        self.stream.write_all(bytes)
    }

    fn put_words(&mut self, words: &[u64]) -> io::Result<()> {
        self.put(bytemuck::cast_slice(words))
    }

    fn put_values(&mut self, values: Slice) -> io::Result<()> {
        self.put_words(&[values.width() as u64, values.len() as u64])?;
        self.put(values.bytes())
    }
}

/// A stream with the checksum of what has been read from it. Damage is
/// [`io::ErrorKind::InvalidData`].
pub struct Decoder<R> {
    stream: R,
    sum: crc32fast::Hasher,
    /// The bytes still to be read. No length in the file is believed beyond them.
    left: u64,
}

fn require(condition: bool) -> io::Result<()> {
    if condition { Ok(()) } else { Err(io::ErrorKind::InvalidData.into()) }
}

impl<R: Read> Decoder<R> {
    pub fn new(stream: R, len: u64) -> Self {
        Self { stream, sum: crc32fast::Hasher::new(), left: len }
    }

    pub fn starts_with_magic(&mut self) -> bool {
        let mut magic = [0; 8];
        self.get(&mut magic).is_ok() && magic == *MAGIC
    }

    pub fn get_word(&mut self) -> io::Result<u64> {
        self.get_words().map(|[word]| word)
    }

    pub fn get_content(&mut self) -> io::Result<Content> {
        let content = Content {
            task: self.get_word()?,
            quantity: self.get_word()?,
            notation: self.get_values()?.as_slice().bytes().to_vec(),
            period: Period::from_words(self.get_words()?),
            counts: self.get_list()?,
            computation: Saved {
                snapshot: snapshot_from_words(&self.get_list()?),
                head: self.get_values()?,
                landmarks: (0..self.get_word()?)
                    .map(|_| self.get_stretch())
                    .collect::<io::Result<_>>()?,
                tail: self.get_stretch()?,
            },
        };
        self.check_sum().map(|()| content)
    }

    /// Checks the content of any version against its checksum, which is always the last word.
    pub fn skip_content(&mut self) -> io::Result<()> {
        let mut piece = [0; 4096];
        while self.left > 8 {
            let len = (self.left - 8).min(piece.len() as u64) as usize;
            self.get(&mut piece[..len])?;
        }
        self.check_sum()
    }

    fn check_sum(&mut self) -> io::Result<()> {
        let sum = self.sum.clone().finalize();
        require(self.get_word()? == u64::from(sum) && self.left == 0)
    }

    fn get(&mut self, bytes: &mut [u8]) -> io::Result<()> {
        require(bytes.len() as u64 <= self.left)?;
        self.left -= bytes.len() as u64;
        self.stream.read_exact(bytes).map(|()| self.sum.update(bytes))
    }

    fn get_words<const N: usize>(&mut self) -> io::Result<[u64; N]> {
        let mut words = [0; N];
        self.get(bytemuck::cast_slice_mut(&mut words)).map(|()| words)
    }

    fn get_values(&mut self) -> io::Result<Values> {
        let [width, count] = self.get_words()?;
        require(matches!(width, 1 | 2 | 4 | 8) && count <= self.left / width)?;
        let mut values = Values::zeroed(count as usize, width as usize);
        self.get(values.bytes_mut()).map(|()| values)
    }

    fn get_list(&mut self) -> io::Result<Vec<u64>> {
        match self.get_values()? {
            Values::U64(words) => Ok(words),
            _ => Err(io::ErrorKind::InvalidData.into()),
        }
    }

    fn get_stretch(&mut self) -> io::Result<Stretch> {
        let start = self.get_word()?;
        let values = self.get_values()?;
        // No game has a value above the number of its heap's options.
        let end = start.saturating_add(values.len() as u64);
        require(end <= MAX_HEAP && values.as_slice().max() <= end.saturating_mul(end))?;
        Ok(Stretch { start, values })
    }
}
