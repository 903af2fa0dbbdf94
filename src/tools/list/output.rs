//! Where the heaps of a list go.

use std::io::{self, Write};

use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::game::{Game, Position};

/// Heaps that are handed on at a time, where they are made up and not read.
const BATCH: usize = 1 << 12;

/// Takes heaps in ascending order, until it has as many as were asked for.
pub struct Collector<'a> {
    wanted: u64,
    budget: Budget,
    visit: &'a mut dyn FnMut(&[u64]) -> Result<()>,
}

impl<'a> Collector<'a> {
    pub fn new(
        most: Option<u64>,
        budget: Budget,
        visit: &'a mut dyn FnMut(&[u64]) -> Result<()>,
    ) -> Self {
        Self { wanted: most.unwrap_or(u64::MAX), budget, visit }
    }

    pub fn is_full(&self) -> bool {
        self.wanted == 0
    }

    pub fn take(&mut self, heaps: &[u64]) -> Result<()> {
        let heaps = &heaps[..self.wanted.min(heaps.len() as u64) as usize];
        self.wanted -= heaps.len() as u64;
        if heaps.is_empty() { Ok(()) } else { (self.visit)(heaps) }
    }

    /// Takes from `heaps` until either ends.
    pub fn drain(&mut self, mut heaps: impl Iterator<Item = u64>) -> Result<()> {
        while !self.is_full() {
            let batch: Vec<u64> = heaps.by_ref().take(BATCH).collect();
            self.take(&batch)?;
            match batch.get(BATCH - 1) {
                Some(&last) => self.budget.report(last)?,
                None => break,
            }
        }
        Ok(())
    }
}

/// Writes a list as a b-file or as JSON.
pub struct ListWriter<'a> {
    out: &'a mut dyn Write,
    /// `None` in JSON.
    first_index: Option<u64>,
    count: u64,
    buffer: Vec<u8>,
    /// The bytes and the heaps that `out` has taken in full.
    written: (u64, u64),
}

impl<'a> ListWriter<'a> {
    pub fn b_file(out: &'a mut dyn Write, first_index: u64) -> Self {
        Self { out, first_index: Some(first_index), count: 0, buffer: Vec::new(), written: (0, 0) }
    }

    /// Nothing is written yet, so that an early error leaves no half of an object.
    pub fn json(out: &'a mut dyn Write, game: Option<&Game>) -> io::Result<Self> {
        let buffer =
            format!(r#"{{"game":{},"heaps":["#, serde_json::to_string(&game)?).into_bytes();
        Ok(Self { out, first_index: None, count: 0, buffer, written: (0, 0) })
    }

    pub fn write(&mut self, positions: impl Iterator<Item = Position>) -> io::Result<()> {
        for position in positions {
            match self.first_index {
                Some(first) => {
                    self.push_number(first.saturating_add(self.count));
                    for &coordinate in position.coordinates() {
                        self.buffer.push(b' ');
                        self.push_number(coordinate);
                    }
                    self.buffer.push(b'\n');
                }
                None => {
                    self.buffer.extend((self.count > 0).then_some(b','));
                    serde_json::to_writer(&mut self.buffer, &position)?;
                }
            }
            self.count += 1;
        }
        // The next heap may be hours away.
        self.flush()
    }

    /// Forgets a write that failed, and returns the number of bytes before it.
    pub fn roll_back(&mut self) -> u64 {
        self.buffer.clear();
        self.count = self.written.1;
        self.written.0
    }

    /// Returns the number of heaps written.
    pub fn finish(mut self) -> io::Result<u64> {
        if self.first_index.is_none() {
            self.buffer.extend_from_slice(b"]}\n");
        }
        self.flush().map(|()| self.count)
    }

    fn push_number(&mut self, number: u64) {
        self.buffer.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.write_all(&self.buffer)?;
        self.written = (self.written.0 + self.buffer.len() as u64, self.count);
        self.buffer.clear();
        self.out.flush()
    }
}
