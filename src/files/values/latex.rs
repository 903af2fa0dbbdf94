//! The `tabular` of the format `latex`: a row of column numbers, and then rows that start with
//! their first heap.

use super::Found;
use crate::base::error::{Result, invalid};
use crate::base::number::parse_heap;
use crate::files::text::Input;

const BEGIN: &str = r"\begin{tabular}";
const END: &str = r"\end{tabular}";

pub fn is_tabular(start: &str) -> bool {
    start.lines().any(|line| line.trim_start_matches('\u{feff}').trim_start().starts_with(BEGIN))
}

/// What the next line should be.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Before,
    Ruler,
    Rows,
    After,
}

pub(super) fn read(mut input: Input, found: &mut Found) -> Result<()> {
    let mut part = Part::Before;
    input.each_line(1, |line| {
        let text = line.text.split('%').next().unwrap_or("").replace(r"\hline", "");
        part = match (part, text.trim()) {
            (Part::Before, text) if text.starts_with(BEGIN) => Part::Ruler,
            (Part::After, text) if text.starts_with(BEGIN) => {
                invalid!("a second tabular starts here; keep one")
            }
            (Part::Before | Part::After, _) | (_, "") => part,
            (Part::Ruler, row) => check_ruler(&cells(row)).map(|()| Part::Rows)?,
            (Part::Rows, END) => Part::After,
            (Part::Rows, row) => add_row(&cells(row), found).map(|()| Part::Rows)?,
        };
        Ok(())
    })?;
    if part != Part::After {
        invalid!("{} is cut short: it has no {END}", input.name);
    }
    Ok(())
}

/// Without the empty ones at the end, and without bold type.
fn cells(row: &str) -> Vec<&str> {
    let cells = row.trim_end_matches(['\\', '&', ' ']).split('&').map(str::trim);
    cells
        .map(|cell| {
            cell.strip_prefix(r"\textbf{").and_then(|bold| bold.strip_suffix('}')).unwrap_or(cell)
        })
        .collect()
}

fn check_ruler(cells: &[&str]) -> Result<()> {
    let counts_from_0 =
        cells.iter().skip(1).zip(0u64..).all(|(cell, column)| cell.parse() == Ok(column));
    if cells.len() < 2 || !counts_from_0 || parse_heap(cells[0]).is_ok() {
        invalid!(
            "the first row of a tabular should number its columns from 0, as in: $n$ & 0 & 1 & 2"
        );
    }
    Ok(())
}

fn add_row(cells: &[&str], found: &mut Found) -> Result<()> {
    found.expect(parse_heap(cells[0])?)?;
    cells[1..].iter().try_for_each(|cell| found.push_word(cell))
}
