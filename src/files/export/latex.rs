//! Values as a LaTeX `tabular`: labelled rows, with some values in bold.

use std::io::{self, Write};
use std::iter::Peekable;
use std::ops::Range;
use std::vec;

use crate::base::values::Slice;

pub struct Tabular<W> {
    out: W,
    heaps: Range<u64>,
    next: u64,
    columns: u64,
    bold: Peekable<vec::IntoIter<u64>>,
}

impl<W: Write> Tabular<W> {
    /// Starts on the values of `heaps`, under a `comment` of one line. The `bold` heaps ascend.
    pub fn new(
        mut out: W,
        comment: &str,
        heaps: Range<u64>,
        columns: u64,
        bold: Vec<u64>,
    ) -> io::Result<Self> {
        debug_assert!(!comment.contains(char::is_control), "a line break would end the comment");
        writeln!(out, "% {comment}")?;
        writeln!(out, r"\begin{{tabular}}{{r|{}}}", "r".repeat(columns as usize))?;
        write!(out, "$n$")?;
        (0..columns).try_for_each(|column| write!(out, " & {column}"))?;
        writeln!(out, " \\\\\n\\hline")?;
        Ok(Self { out, next: heaps.start, heaps, columns, bold: bold.into_iter().peekable() })
    }

    pub fn write(&mut self, values: Slice) -> io::Result<()> {
        for value in values.iter() {
            let heap = self.next;
            self.next += 1;
            let column = (heap - self.heaps.start) % self.columns;
            if column == 0 {
                write!(self.out, "{heap}")?;
            }
            match self.bold.next_if_eq(&heap) {
                Some(_) => write!(self.out, r" & \textbf{{{value}}}")?,
                None => write!(self.out, " & {value}")?,
            }
            if column + 1 == self.columns || self.next == self.heaps.end {
                writeln!(self.out, r" \\")?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        writeln!(self.out, r"\end{{tabular}}")?;
        self.out.flush()
    }
}
