//! Values in formats that other programs and people read.

use std::io::{self, Write};
use std::ops::Range;

use crate::base::values::{Slice, Value, each_width};
use crate::game::Game;

/// Values encoded between two writes.
const BATCH: u64 = 1 << 13;

/// A format, with what it must know before the first value.
#[derive(Clone, Copy, Debug)]
pub enum ExportLayout {
    Text,
    Csv,
    Json {
        misere: bool,
    },
    Outcomes,
    /// `width` bytes for each value.
    Npy {
        width: usize,
    },
    /// `digits` characters for each value.
    Grid {
        columns: u64,
        digits: usize,
    },
}

pub struct Exporter<W> {
    out: W,
    layout: ExportLayout,
    first: u64,
    last: u64,
    next: u64,
    buffer: Vec<u8>,
}

impl<W: Write> Exporter<W> {
    /// Starts on the values of `heaps`.
    pub fn new(
        mut out: W,
        layout: ExportLayout,
        game: Option<&Game>,
        heaps: Range<u64>,
    ) -> io::Result<Self> {
        let first = heaps.start;
        let last = heaps.end - 1;
        match layout {
            ExportLayout::Text | ExportLayout::Outcomes => {}
            ExportLayout::Csv => writeln!(out, "heap,value")?,
            ExportLayout::Json { misere } => start_json(&mut out, game, misere, first)?,
            ExportLayout::Npy { width } => {
                out.write_all(&npy_header(width, &[last - first + 1]))?
            }
            ExportLayout::Grid { columns, digits } => {
                write!(out, "{:1$} |", "", decimal_len(last))?;
                (0..columns).try_for_each(|column| write!(out, " {column:digits$}"))?;
                writeln!(
                    out,
                    "\n{}+{}",
                    "-".repeat(decimal_len(last) + 1),
                    "-".repeat(columns as usize * (digits + 1))
                )?;
            }
        }
        Ok(Self { out, layout, first, last, next: first, buffer: Vec::new() })
    }

    pub fn write(&mut self, mut values: Slice) -> io::Result<()> {
        while !values.is_empty() {
            let batch = values.take(BATCH);
            let len = self.encode(batch)?;
            self.out.write_all(&self.buffer[..len])?;
            self.next += batch.len() as u64;
            values = values.skip(batch.len());
        }
        Ok(())
    }

    /// Returns how many bytes of the buffer it filled.
    fn encode(&mut self, values: Slice) -> io::Result<usize> {
        let Self { layout, first, last, next, ref mut buffer, .. } = *self;
        if let ExportLayout::Text | ExportLayout::Csv = layout {
            let separator = if matches!(layout, ExportLayout::Csv) { b',' } else { b' ' };
            return Ok(
                each_width!(Slice, values, values => encode_lines(buffer, next, values, separator)),
            );
        }
        buffer.clear();
        for (heap, value) in (next..).zip(values.iter()) {
            match layout {
                ExportLayout::Npy { width } => {
                    buffer.extend_from_slice(&value.to_le_bytes()[..width])
                }
                ExportLayout::Outcomes => buffer.push(if value == 0 { b'L' } else { b'W' }),
                ExportLayout::Grid { columns, digits } => {
                    let column = (heap - first) % columns;
                    if column == 0 {
                        write!(buffer, "{heap:0$} |", decimal_len(last))?;
                    }
                    write!(
                        buffer,
                        " {value:digits$}{}",
                        if column + 1 == columns || heap == last { "\n" } else { "" }
                    )?;
                }
                _ => {
                    buffer.extend((heap > first).then_some(b','));
                    buffer.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
                }
            }
        }
        Ok(buffer.len())
    }

    pub fn finish(mut self) -> io::Result<()> {
        match self.layout {
            ExportLayout::Json { .. } => writeln!(self.out, "]}}")?,
            ExportLayout::Outcomes => writeln!(self.out)?,
            _ => {}
        }
        self.out.flush()
    }
}

/// As far as the first value.
pub fn start_json(
    out: &mut impl Write,
    game: Option<&Game>,
    misere: bool,
    from: impl std::fmt::Display,
) -> io::Result<()> {
    let (game, play) =
        (serde_json::to_string(&game)?, if misere { r#""misere":true,"# } else { "" });
    write!(out, r#"{{"game":{game},{play}"from":{from},"values":["#)
}

pub fn decimal_len(number: u64) -> usize {
    number.max(1).ilog10() as usize + 1
}

/// The digits of the numbers below 1000 and a line feed, with their length.
static LINE_ENDS: [([u8; 4], u8); 1000] = {
    let mut ends = [([b'\n'; 4], 0); 1000];
    let mut number = 0;
    while number < 1000 {
        let len = 1 + (number >= 10) as usize + (number >= 100) as usize;
        let mut place = len;
        let mut rest = number;
        while place > 0 {
            place -= 1;
            ends[number].0[place] = b'0' + (rest % 10) as u8;
            rest /= 10;
        }
        ends[number].1 = len as u8 + 1;
        number += 1;
    }
    ends
};

/// Writes `heap value` lines with fixed-size copies: ten heaps share all digits but the last.
fn encode_lines<T: Value>(buffer: &mut Vec<u8>, first: u64, values: &[T], separator: u8) -> usize {
    const LONGEST_LINE: usize = 48;
    buffer.resize(buffer.len().max(LONGEST_LINE * values.len()), 0);
    let mut len = 0;
    let mut tens = [0; 24];
    let mut tens_len = 0;
    let mut unit = (first % 10) as u8;
    for (heap, &value) in (first..).zip(values) {
        if unit == 0 || heap == first {
            let mut digits = itoa::Buffer::new();
            let digits = digits.format(heap).as_bytes();
            tens[..digits.len()].copy_from_slice(digits);
            tens_len = digits.len() - 1;
        }
        let line = &mut buffer[len..len + LONGEST_LINE];
        line[..24].copy_from_slice(&tens);
        line[tens_len..tens_len + 2].copy_from_slice(&[b'0' + unit, separator]);
        let rest = &mut line[tens_len + 2..];
        len += tens_len + 2;
        if let Some((end, end_len)) = LINE_ENDS.get(value.into().min(1000) as usize) {
            rest[..4].copy_from_slice(end);
            len += usize::from(*end_len);
        } else {
            let mut digits = itoa::Buffer::new();
            let digits = digits.format::<u64>(value.into()).as_bytes();
            rest[..digits.len()].copy_from_slice(digits);
            rest[digits.len()] = b'\n';
            len += digits.len() + 1;
        }
        unit = if unit == 9 { 0 } else { unit + 1 };
    }
    len
}

pub const NPY_HEADER_LEN: u64 = 128;

/// Version 1.0 of NumPy's format, padded so that the data starts at a multiple of 64.
pub fn npy_header(width: usize, shape: &[u64]) -> Vec<u8> {
    let lengths = shape.iter().map(u64::to_string).collect::<Vec<_>>().join(", ");
    let shape = if shape.len() == 1 { lengths + "," } else { lengths };
    let order = if width == 1 { '|' } else { '<' };
    let fields =
        format!("{{'descr': '{order}u{width}', 'fortran_order': False, 'shape': ({shape}), }}");
    [b"\x93NUMPY\x01\x00".as_slice(), &118u16.to_le_bytes(), format!("{fields:117}\n").as_bytes()]
        .concat()
}
