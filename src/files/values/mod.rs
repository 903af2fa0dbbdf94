//! Sequence files: the values of consecutive heaps, as people and programs save them.

mod columns;
mod json;
mod latex;
mod list;
mod npy;
mod oeis;
mod rows;
mod shape;

use std::io::{Cursor, Read};
use std::ops::Range;
use std::path::Path;

use crate::base::budget::Budget;
use crate::base::error::{At, Error, Result, invalid};
use crate::base::number::{MAX_HEAP, parse_count};
use crate::base::values::{Slice, Values, width_of};
use crate::files::text::{self, Input, Reading};
pub use json::is_object as is_json_object;
use shape::Shape;

pub struct SequenceFile {
    first_heap: u64,
    values: Values,
    /// Whether the first heap was [`Reading::offset`], since the file names none.
    pub takes_offset: bool,
    /// Whether the values are those of [`Reading::column`].
    pub takes_column: bool,
}

impl SequenceFile {
    /// Reads a file, or standard input for `-`.
    pub fn read(path: &Path, reading: &Reading, budget: &Budget) -> Result<Self> {
        let (name, source) = text::open(path)?;
        Self::parse(name, source, reading, budget)
    }

    pub fn parse(
        name: String,
        mut source: Box<dyn Read>,
        reading: &Reading,
        budget: &Budget,
    ) -> Result<Self> {
        let mut magic = Vec::new();
        source.by_ref().take(npy::MAGIC.len() as u64).read_to_end(&mut magic).at(&name)?;
        let is_npy = magic == npy::MAGIC;
        let source = Box::new(Cursor::new(magic).chain(source));
        let mut found =
            Found { first_heap: None, values: Values::default(), takes_column: false, budget };
        if is_npy {
            npy::read(&name, source, &mut found)?;
        } else {
            read_text(Input::new(name.clone(), source).within(budget), reading, &mut found)?;
        }
        found.finish(&name, reading)
    }

    pub fn heaps(&self) -> Range<u64> {
        self.first_heap..self.first_heap + self.values.len() as u64
    }

    /// The values of `heaps`, which must start within the file.
    pub fn slice(&self, heaps: Range<u64>) -> Slice<'_> {
        self.values
            .as_slice()
            .skip((heaps.start - self.first_heap) as usize)
            .take(heaps.end - heaps.start)
    }
}

fn read_text(mut input: Input, reading: &Reading, found: &mut Found) -> Result<()> {
    if json::is_object(input.start()?) {
        return json::read(input, found);
    }
    if oeis::is_entry(input.start()?) {
        return oeis::read(input, found);
    }
    if latex::is_tabular(input.start()?) {
        return latex::read(input, found);
    }
    let head = input.head()?;
    let Some((shape, first_line)) = Shape::of(&head, reading)? else { return Ok(()) };
    match shape {
        Shape::Table(columns) => columns.read(input, first_line, found),
        Shape::LabelledRows { first_column } => rows::read(input, first_line, first_column, found),
        Shape::Pairs => list::read_pairs(input, first_line, found),
        Shape::List(checks) => list::read(input, first_line, checks, reading, found),
    }
}

/// The values read so far.
struct Found<'a> {
    /// `None` unless the file names its heaps.
    first_heap: Option<u64>,
    values: Values,
    takes_column: bool,
    budget: &'a Budget,
}

impl Found<'_> {
    fn len(&self) -> u64 {
        self.values.len() as u64
    }

    /// Says that the next value is that of `heap`.
    fn expect(&mut self, heap: u64) -> Result<()> {
        let expected = self.first_heap.get_or_insert(heap).saturating_add(self.values.len() as u64);
        if heap != expected {
            invalid!(
                "heap {heap} stands where heap {expected} should; heaps must ascend without gaps"
            );
        }
        Ok(())
    }

    fn push(&mut self, value: u64) -> Result<()> {
        let width = width_of(value).max(self.values.width());
        // Growing and widening both hold the values twice for a moment.
        let needed = 2 * self.len() * width as u64;
        if needed > self.budget.memory {
            let purpose = "the values read so far".into();
            return Err(Error::Memory { purpose, needed, allowed: self.budget.memory });
        }
        self.values.push(value);
        Ok(())
    }

    fn push_word(&mut self, word: &str) -> Result<()> {
        if word.is_empty() {
            invalid!("a value is missing");
        }
        self.push(parse_count(word)?)
    }

    fn finish(self, name: &str, reading: &Reading) -> Result<SequenceFile> {
        let Some(last) = self.len().checked_sub(1) else {
            invalid!(
                "{name} holds no values; it should list values, or a heap and its value on each \
                 line"
            )
        };
        let first_heap = self.first_heap.or(reading.offset).unwrap_or(0);
        if first_heap.saturating_add(last) > MAX_HEAP {
            return Err(Error::Limit(format!("{name} runs past heap 2^63-1")));
        }
        let takes_offset = self.first_heap.is_none();
        Ok(SequenceFile {
            first_heap,
            values: self.values,
            takes_offset,
            takes_column: self.takes_column,
        })
    }
}
