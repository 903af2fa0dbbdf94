//! Checkpoints, version 1, as `docs/formats.md` specifies them. They hold facts about the game and
//! nothing that tuning, threads or the CPU would change.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::Sequence;
use crate::engine::{History, Mask, Snapshot, Stretch};
use crate::error::{At, Error, Result};
use crate::number::{MAX_HEAP, excerpt};
use crate::period::Period;
use crate::table::{Replacement, lock};
use crate::values::{Slice, Values};

const MAGIC: &[u8; 8] = b"\x89GRUNDYC";
const VERSION: u64 = 1;
const INTERVAL: Duration = Duration::from_secs(60);

/// The command that a checkpoint serves. The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Task {
    Period = 1,
    OutcomePeriod = 2,
    Stats = 3,
}

pub struct Checkpoint {
    path: PathBuf,
    task: Task,
    last_save: Instant,
    /// The file at the path, locked against a second run.
    held: Option<File>,
}

impl Checkpoint {
    /// Restores a fresh `sequence` from `path`, and returns the command's own counts, the first of
    /// which is the number of heaps counted. If there is no file it writes one, to fail early.
    pub fn resume(path: &Path, task: Task, sequence: &mut Sequence, last_heap: u64) -> Result<(Self, Vec<u64>)> {
        let mut checkpoint =
            Self { path: path.into(), task, last_save: Instant::now(), held: lock(path, false, path)? };
        let counts = match &checkpoint.held {
            Some(file) => checkpoint.load(file, sequence, last_heap)?,
            None => checkpoint.save(sequence, &[]).map(|()| Vec::new())?,
        };
        Ok((checkpoint, counts))
    }

    pub fn is_due(&self) -> bool {
        self.last_save.elapsed() >= INTERVAL
    }

    pub fn damaged(&self) -> Error {
        Error::damaged(&self.path, "it is not the checkpoint that was written; delete it to start again")
    }

    pub fn save(&mut self, sequence: &Sequence, counts: &[u64]) -> Result<()> {
        let replacement = Replacement::new(&self.path)?;
        let mut out = Summed { stream: BufWriter::new(replacement.file()), sum: crc32fast::Hasher::new(), left: 0 };
        self.encode(&mut out, sequence, counts).at(&self.path)?;
        drop(out);
        self.last_save = Instant::now();
        let file = replacement.file().try_clone().at(&self.path)?;
        replacement.publish().map(|()| self.held = Some(file))
    }

    fn encode(&self, out: &mut Summed<impl Write>, sequence: &Sequence, counts: &[u64]) -> io::Result<()> {
        out.put(MAGIC)?;
        out.put_words(&[VERSION, self.task as u64, sequence.quantity as u64])?;
        out.put_values(Slice::U8(sequence.game.to_string().as_bytes()))?;
        out.put_words(&Period::to_words(sequence.period))?;
        out.put_values(Slice::U64(counts))?;
        let snapshot =
            sequence.computation.engine.snapshot().map_or_else(Vec::new, |Snapshot { mask, max_value, depths }| {
                let parity = mask.parity.map_or(0, |odd| 1 + u64::from(odd));
                [mask.bits, parity, max_value]
                    .into_iter()
                    .chain(depths.into_iter().flat_map(<[u64; 2]>::from))
                    .collect()
            });
        out.put_values(Slice::U64(&snapshot))?;
        let (head, landmarks, tail) = sequence.computation.history.parts();
        out.put_values(head.as_slice())?;
        out.put_words(&[landmarks.len() as u64])?;
        for stretch in landmarks.iter().chain([tail]) {
            out.put_words(&[stretch.start])?;
            out.put_values(stretch.values.as_slice())?;
        }
        out.put_words(&[out.sum.clone().finalize().into()])?;
        out.stream.flush()
    }

    fn load(&self, file: &File, sequence: &mut Sequence, last_heap: u64) -> Result<Vec<u64>> {
        let refuse = |why: String| Err(Error::Refused(format!("{} {why}", self.path.display())));
        let left = file.metadata().at(&self.path)?.len();
        let mut input = Summed { stream: BufReader::new(file), sum: crc32fast::Hasher::new(), left };
        let mut magic = [0; 8];
        if input.get(&mut magic).is_err() || magic != *MAGIC {
            return refuse("is not a grundy checkpoint; choose another file".into());
        }
        if let Ok([version]) = input.get_words()
            && version != VERSION
        {
            return refuse(format!(
                "has format version {version}, and this grundy reads version {VERSION}; upgrade grundy"
            ));
        }
        let memory = sequence.config().memory;
        if left > memory / 4 * 3 {
            return Err(Error::Memory {
                purpose: format!("reading {}", self.path.display()),
                needed: left / 2 * 3,
                allowed: memory,
            });
        }
        let saved = input.get_saved().map_err(|error| match error.kind() {
            io::ErrorKind::InvalidData => self.damaged(),
            _ => Error::Io { path: self.path.clone(), source: error },
        })?;
        if saved.notation != sequence.game.to_string().as_bytes() {
            let other = excerpt(&String::from_utf8_lossy(&saved.notation));
            return refuse(format!("is the checkpoint of another game, {other}; choose another file"));
        }
        if saved.task != [self.task as u64, sequence.quantity as u64] {
            return refuse("is the checkpoint of another command; choose another file".into());
        }
        let heaps = saved.tail.end().max(saved.counts.first().copied().unwrap_or(0));
        if heaps > last_heap + 1 {
            return refuse(format!(
                "is already at heap {}, past -n {last_heap}; raise -n, or choose another file",
                heaps - 1
            ));
        }

        let computation = &mut sequence.computation;
        computation.history = History::from_parts(&computation.config, saved.head, saved.landmarks, saved.tail)
            .ok_or_else(|| self.damaged())?;
        if computation.config.by_definition && !computation.history.is_whole() {
            return refuse("lacks values that --engine reference needs; go on with another engine".into());
        }
        if !computation.engine.restore(&computation.history, saved.snapshot) {
            return Err(self.damaged());
        }
        sequence.period = sequence.period.or(saved.period.filter(|period| period.end() <= sequence.known()));
        Ok(saved.counts)
    }
}

struct Saved {
    /// The command, and what the history holds for each heap.
    task: [u64; 2],
    notation: Vec<u8>,
    period: Option<Period>,
    counts: Vec<u64>,
    snapshot: Option<Snapshot>,
    head: Values,
    landmarks: Vec<Stretch>,
    tail: Stretch,
}

/// A stream with the checksum of what has passed through it.
struct Summed<S> {
    stream: S,
    sum: crc32fast::Hasher,
    /// The bytes still to be read. No length in the file is believed beyond them.
    left: u64,
}

impl<W: Write> Summed<W> {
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

fn require(condition: bool) -> io::Result<()> {
    if condition { Ok(()) } else { Err(io::ErrorKind::InvalidData.into()) }
}

impl<R: Read> Summed<R> {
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
        let ([start], values) = (self.get_words()?, self.get_values()?);
        // No game has a value above the number of its heap's options.
        let end = start.saturating_add(values.len() as u64);
        require(end <= MAX_HEAP && values.as_slice().max() <= end.saturating_mul(end))?;
        Ok(Stretch { start, values })
    }

    fn get_saved(&mut self) -> io::Result<Saved> {
        let (task, notation) = (self.get_words()?, self.get_values()?.as_slice().bytes().to_vec());
        let (period, counts) = (Period::from_words(self.get_words()?), self.get_list()?);
        let snapshot = match self.get_list()?[..] {
            [bits, parity, max_value, ref depths @ ..] => {
                let depths = depths.as_chunks().0.iter().map(|&[end, depth]| (end, depth)).collect();
                Some(Snapshot { mask: Mask { bits, parity: (parity > 0).then_some(parity == 2) }, max_value, depths })
            }
            _ => None,
        };
        let (head, [landmarks]) = (self.get_values()?, self.get_words()?);
        let landmarks = (0..landmarks).map(|_| self.get_stretch()).collect::<io::Result<_>>()?;
        let (tail, sum) = (self.get_stretch()?, self.sum.clone().finalize());
        require(self.get_words()? == [u64::from(sum)] && self.left == 0)?;
        Ok(Saved { task, notation, period, counts, snapshot, head, landmarks, tail })
    }
}
