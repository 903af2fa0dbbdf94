//! The values of a rule with coordinates, in formats that other programs and people read.
//!
//! A *row* is a run of positions in which only the last coordinate changes.

use std::io::{self, Write};
use std::ops::Range;

use super::heaps::{ExportLayout, decimal_len, npy_header, start_json};
use crate::base::values::{Slice, Values};
use crate::game::{Game, Position, Rule};

pub struct RowExporter<W> {
    out: W,
    layout: ExportLayout,
    /// The range of each coordinate.
    axes: Vec<Range<u64>>,
}

impl<W: Write> RowExporter<W> {
    /// Starts on the positions whose coordinates lie in these `axes`. A grid has a column for each
    /// number of the last.
    pub fn new(
        mut out: W,
        layout: ExportLayout,
        game: Option<&Game>,
        axes: Vec<Range<u64>>,
    ) -> io::Result<Self> {
        let names = game
            .filter(|_| axes.len() > 1)
            .map_or("heap".into(), |game| game.coordinates().join(","));
        match layout {
            ExportLayout::Text | ExportLayout::Outcomes => {}
            // A name is letters and digits, which need no quotes.
            ExportLayout::Csv => writeln!(out, "{names},{}", Rule::VALUE_COLUMN)?,
            ExportLayout::Json { misere } => {
                let firsts: Vec<_> = axes.iter().map(|axis| axis.start).collect();
                let from = match firsts.iter().all(|&first| first == firsts[0]) {
                    true => serde_json::json!(firsts[0]),
                    false => serde_json::json!(firsts),
                };
                start_json(&mut out, game, misere, from)?;
            }
            ExportLayout::Npy { width } => {
                let shape: Vec<_> = axes.iter().map(|axis| axis.end - axis.start).collect();
                out.write_all(&npy_header(width, &shape))?
            }
            ExportLayout::Grid { columns, digits } => {
                let (leading, last) = axes.split_at(axes.len() - 1);
                let labels: usize = leading.iter().map(|axis| decimal_len(axis.end - 1) + 1).sum();
                write!(out, "{:labels$}|", "")?;
                last[0].clone().try_for_each(|column| write!(out, " {column:digits$}"))?;
                writeln!(
                    out,
                    "\n{}+{}",
                    "-".repeat(labels),
                    "-".repeat(columns as usize * (digits + 1))
                )?;
            }
        }
        Ok(Self { out, layout, axes })
    }

    /// Writes the row that starts at `first`. As text or CSV, it may be any part of one.
    pub fn write(&mut self, first: Position, values: Slice) -> io::Result<()> {
        let leading = &first.coordinates()[..first.coordinates().len() - 1];
        match self.layout {
            ExportLayout::Text => self.write_lines(first, values, " "),
            ExportLayout::Csv => self.write_lines(first, values, ","),
            ExportLayout::Json { .. } => self.write_list(leading, values),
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
                for (coordinate, axis) in leading.iter().zip(&self.axes) {
                    write!(self.out, "{coordinate:0$} ", decimal_len(axis.end - 1))?;
                }
                write!(self.out, "|")?;
                values.iter().try_for_each(|value| write!(self.out, " {value:digits$}"))?;
                writeln!(self.out)
            }
        }
    }

    fn write_lines(&mut self, first: Position, values: Slice, separator: &str) -> io::Result<()> {
        let (leading, last) = first.coordinates().split_at(first.coordinates().len() - 1);
        let start: String =
            leading.iter().map(|coordinate| format!("{coordinate}{separator}")).collect();
        for (last, value) in (last[0]..).zip(values.iter()) {
            self.write_number(&start, last)?;
            self.write_number(separator, value)?;
            self.out.write_all(b"\n")?;
        }
        Ok(())
    }

    /// A row opens the lists that it is the first of, and closes those that it is the last of.
    fn write_list(&mut self, leading: &[u64], values: Slice) -> io::Result<()> {
        let run_of = |edge: fn(&Range<u64>) -> u64| {
            leading.iter().zip(&self.axes).rev().take_while(|&(&at, axis)| at == edge(axis)).count()
        };
        let [at_start, at_end] = [run_of(|axis| axis.start), run_of(|axis| axis.end - 1)];
        let [opened, closed] = [at_start, at_end].map(|run| (run + 1).min(leading.len()));
        let is_first = at_start == leading.len();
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
        if matches!(self.layout, ExportLayout::Json { .. }) {
            writeln!(self.out, "]}}")?;
        }
        self.out.flush()
    }
}
