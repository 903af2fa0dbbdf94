//! A file of the values of consecutive heaps.

use std::io::BufRead;
use std::ops::Range;
use std::path::Path;

use super::npy;
use super::numbers::{self, Collector, Findings, Meaning};
use super::text::{self, Input, Reading};
use crate::base::budget::Budget;
use crate::base::error::{At, Error, Result, Setting, invalid};
use crate::base::number::{MAX_HEAP, parse_count};
use crate::base::values::{Slice, Values, width_of};

/// Values between two looks at whether the work is cancelled.
const VALUES_PER_CHECK: usize = 1 << 16;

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
        let (name, bytes) = text::open(path)?;
        Self::parse(name, bytes, reading, budget)
    }

    pub fn parse(
        name: String,
        mut bytes: Box<dyn BufRead>,
        reading: &Reading,
        budget: &Budget,
    ) -> Result<Self> {
        let mut values = Values::default();
        let mut is_digit_run = false;
        let (named_heap, findings) = if bytes.fill_buf().at(&name)?.starts_with(npy::MAGIC) {
            npy::read(&name, bytes, |value| push(&mut values, value, budget))?;
            (None, Findings::default())
        } else {
            let mut keep = |word: &str| {
                if values.len() == 0 {
                    is_digit_run = word.len() > 3 && word.starts_with('0') && !word.contains('.');
                }
                push(&mut values, parse_count(word)?, budget)
            };
            let mut items = Collector::new(Meaning::Values, &mut keep);
            let input = Input::new(name.clone(), bytes, budget)?;
            let findings = numbers::read(input, reading, &mut items)?;
            (items.first_index, findings)
        };
        let Some(last) = values.len().checked_sub(1) else {
            invalid!("{name} holds no values; list them, or give a heap and its value on each line")
        };
        if let Some(layout) = &findings.layout
            && let [(line, 2)] = layout.top[..]
        {
            invalid!(
                "{name}, line {line}: two lone numbers may be a heap and its value, or two \
                 values; add a line, or put a list in brackets"
            );
        }
        if named_heap.or(reading.offset).is_none()
            && let Some((line, doubt)) = doubt_of_start(&findings, &values, is_digit_run)
        {
            return Err(Error::needs(Setting::Offset, format!("{name}, line {line}: {doubt}")));
        }
        let first_heap = named_heap.or(reading.offset).unwrap_or(0);
        if first_heap.saturating_add(last as u64) > MAX_HEAP {
            return Err(Error::Limit(format!("{name} runs past heap 2^63-1")));
        }
        let (takes_offset, takes_column) =
            (named_heap.is_none(), findings.has_columns && reading.column.is_some());
        Ok(Self { first_heap, values, takes_offset, takes_column })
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

#[inline]
fn push(values: &mut Values, value: u64, budget: &Budget) -> Result<()> {
    // Growing and widening both hold the values twice for a moment.
    let needed = 2 * (values.len() * width_of(value).max(values.width())) as u64;
    if needed > budget.memory {
        let purpose = "the values read so far".into();
        return Err(Error::Memory { purpose, needed, allowed: budget.memory });
    }
    if values.len().is_multiple_of(VALUES_PER_CHECK) {
        budget.check_stop()?;
    }
    values.push(value);
    Ok(())
}

/// The line and the reason, if the first of `values` may not be that of heap 0.
fn doubt_of_start(
    findings: &Findings,
    values: &Values,
    is_digit_run: bool,
) -> Option<(usize, &'static str)> {
    if let Some(line) = findings.numbered_title {
        return Some((line, "a number here may say which heap comes first; start a title with #"));
    }
    let layout = findings.layout.as_ref()?;
    let &(line, width) = layout.top.first()?;
    // Heap 0 has the value 0, so any other first number may be something else.
    let first = values.as_slice().get(0);
    let doubt = if layout.is_top_short() || width == 2 || first > 0 && layout.is_top_set_off() {
        "this line may hold values, or be a title or a count; start a title with #"
    } else if values.len() > 3 && first == values.len() as u64 - 1 {
        "the first number may be a value, or count the values after it"
    } else if is_digit_run && first > 0 {
        "each of these digits may be a value; put spaces between values"
    } else {
        return None;
    };
    Some((line, doubt))
}
