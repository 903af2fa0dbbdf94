//! The values of a rule with coordinates, in formats that other programs and people read.
//!
//! A *row* is a run of positions in which only the last coordinate changes.

use std::io::{self, Write};
use std::ops::Range;

use super::heaps::{ExportLayout, decimal_len, npy_header};
use crate::base::values::{Slice, Values};
use crate::game::{Game, Position, Rule};

pub struct RowExporter<W> {
    out: W,
    layout: ExportLayout,
    /// Of each coordinate.
    range: Range<u64>,
}

impl<W: Write> RowExporter<W> {
    /// Starts on the positions whose coordinates all lie in `range`. A grid has a column for each
    /// of those numbers.
    pub fn new(
        mut out: W,
        layout: ExportLayout,
        game: &Game,
        range: Range<u64>,
    ) -> io::Result<Self> {
        let names = game.coordinates();
        match layout {
            ExportLayout::Text | ExportLayout::Outcomes => {}
            // A name is letters and digits, which need no quotes.
            ExportLayout::Csv => writeln!(out, "{},{}", names.join(","), Rule::VALUE_COLUMN)?,
            ExportLayout::Json => {
                write!(
                    out,
                    r#"{{"game":{},"from":{},"values":["#,
                    serde_json::to_string(game)?,
                    range.start
                )?;
            }
            ExportLayout::Npy { width } => {
                out.write_all(&npy_header(width, &vec![range.end - range.start; names.len()]))?
            }
            ExportLayout::Grid { columns, digits } => {
                let labels = (names.len() - 1) * (decimal_len(range.end - 1) + 1);
                write!(out, "{:labels$}|", "")?;
                range.clone().try_for_each(|column| write!(out, " {column:digits$}"))?;
                writeln!(
                    out,
                    "\n{}+{}",
                    "-".repeat(labels),
                    "-".repeat(columns as usize * (digits + 1))
                )?;
            }
        }
        Ok(Self { out, layout, range })
    }

    /// Writes the row that starts at `first`.
    pub fn write(&mut self, first: Position, values: Slice) -> io::Result<()> {
        let leading = &first.coordinates()[..first.coordinates().len() - 1];
        match self.layout {
            ExportLayout::Text => self.write_lines(leading, values, " "),
            ExportLayout::Csv => self.write_lines(leading, values, ","),
            ExportLayout::Json => self.write_list(leading, values),
            ExportLayout::Outcomes => {
                let letters: String =
                    values.iter().map(|value| if value == 0 { 'L' } else { 'W' }).collect();
                writeln!(self.out, "{letters}")
            }
            ExportLayout::Npy { width } => {
                let mut row = Values::zeroed(values.len(), width);
                values.store(row.bytes_mut(), width);
                self.out.write_all(row.as_slice().bytes())
            }
            ExportLayout::Grid { digits, .. } => {
                let label_digits = decimal_len(self.range.end - 1);
                leading
                    .iter()
                    .try_for_each(|coordinate| write!(self.out, "{coordinate:label_digits$} "))?;
                write!(self.out, "|")?;
                values.iter().try_for_each(|value| write!(self.out, " {value:digits$}"))?;
                writeln!(self.out)
            }
        }
    }

    fn write_lines(&mut self, leading: &[u64], values: Slice, separator: &str) -> io::Result<()> {
        let start: String =
            leading.iter().map(|coordinate| format!("{coordinate}{separator}")).collect();
        for (last, value) in self.range.clone().zip(values.iter()) {
            self.write_number(&start, last)?;
            self.write_number(separator, value)?;
            self.out.write_all(b"\n")?;
        }
        Ok(())
    }

    /// A row opens the lists that it is the first of, and closes those that it is the last of.
    fn write_list(&mut self, leading: &[u64], values: Slice) -> io::Result<()> {
        let run_of = |number: u64| {
            leading[1..].iter().rev().take_while(|&&other| other == number).count() + 1
        };
        let opened = run_of(self.range.start);
        let closed = run_of(self.range.end - 1);
        let is_first = leading.iter().all(|&coordinate| coordinate == self.range.start);
        write!(self.out, "{}{}", if is_first { "" } else { "," }, "[".repeat(opened))?;
        for (place, value) in values.iter().enumerate() {
            self.write_number(if place == 0 { "" } else { "," }, value)?;
        }
        write!(self.out, "{}", "]".repeat(closed))
    }

    fn write_number(&mut self, before: &str, number: u64) -> io::Result<()> {
        self.out.write_all(before.as_bytes())?;
        self.out.write_all(itoa::Buffer::new().format(number).as_bytes())
    }

    pub fn finish(mut self) -> io::Result<()> {
        if matches!(self.layout, ExportLayout::Json) {
            writeln!(self.out, "]}}")?;
        }
        self.out.flush()
    }
}
