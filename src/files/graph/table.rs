//! A graph as a table, with a row for each move.

use super::doubts::{Mentions, Role};
use super::fields::find_outside;
use crate::base::error::Result;
use crate::files::text::{Input, Reading, TableHeader, TextLine, is_lost_number, is_separator};

const NAMES: [[&str; 2]; 2] = [["from", "to"], ["source", "target"]];
/// What R and pandas call two columns beside their row numbers.
const DEFAULT_NAMES: [[&str; 2]; 3] = [["v1", "v2"], ["x1", "x2"], ["0", "1"]];

/// The header among the first `top` of `lines`, and the places of its columns `from` and `to`.
pub fn find_header(
    lines: &[TextLine],
    top: usize,
    reading: &Reading,
) -> Option<(TableHeader, [usize; 2])> {
    let is_above_moves =
        |line: &&TextLine| reading.header != Some(false) && !line.text.contains("->");
    let top = lines.iter().take(top).take_while(is_above_moves).count();
    TableHeader::candidates(lines, top).find_map(|header| {
        let place = |name| header.named(&[name]).first().copied();
        let named = NAMES.iter().find_map(|&[from, to]| Some([place(from)?, place(to)?]));
        let is_numbered = header.names.len() == 3
            && header.has_row_numbers()
            && (reading.header.is_some() || DEFAULT_NAMES.iter().any(|d| header.names[1..] == *d));
        // "Moves from a to b" is a title.
        let is_prose = !header.has_cells && header.names.len() > 2 && !header.fits();
        let columns = named.or(is_numbered.then_some([1, 2])).filter(|_| !is_prose)?;
        Some((header, columns))
    })
}

/// Programs quote any cell, so in a table quotes settle no doubt.
pub fn read(
    input: Input,
    header: &TableHeader,
    columns: [usize; 2],
    graph: &mut Mentions,
) -> Result<()> {
    let [from_name, to_name] = columns.map(|place| &header.names[place]);
    let is_target = |name: &&String| name.trim_end_matches(|c: char| !c.is_alphabetic()) == to_name;
    let has_sums = header.names.iter().filter(is_target).count() > 1;
    let mut rows = header.rows(input)?;
    while let Some(row) = rows.next_row()? {
        let (line, [from, to]) = (row.line, columns.map(|place| row.uncommented(place)));
        let is_one_bare_cell = row.cells.len() == 1 && !line.raw.starts_with('"');
        if has_sums {
            return Err(line.error("several columns hold a target; write a sum as `a -> b + c`"));
        } else if from.is_empty()
            || is_lost_number(from) && !to.is_empty() && !graph.board.has(from)
        {
            return Err(line.error("the position that the move is from is missing"));
        } else if from.eq_ignore_ascii_case(from_name) && to.eq_ignore_ascii_case(to_name) {
            return Err(line.error("the header is repeated; delete this line"));
        } else if is_one_bare_cell
            && (find_outside(from, is_separator).next().is_some() || from.contains("->"))
        {
            return Err(line.error("this row lacks the header's separator"));
        }
        let from = graph.position(line, from, Role::Source)?;
        if !to.is_empty() {
            let to = graph.position(line, to, Role::Target)?;
            graph.board.add_move(from, &[to])?;
        }
    }
    Ok(())
}
