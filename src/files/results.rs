//! A table with a row for each game: a sweep's file, a part of one, or a census made from one. All
//! that reads such a file starts here.

use super::text::{TableHeader, TextLine};

/// The header among `lines` that has all the names of one of the `choices`.
pub fn find_header(lines: &[TextLine], choices: &[&[&str]]) -> Option<TableHeader> {
    TableHeader::candidates(lines, lines.len()).find(|header| {
        let (has, width) = (|name: &&str| !header.named(&[name]).is_empty(), header.names.len());
        // Between spaces, "My game" is a title.
        choices.iter().any(|choice| choice.iter().all(has))
            && (header.has_cells || width == 1 || width > 2 && header.fits())
    })
}

/// Undoes what loses nothing: R writes an empty cell as `NA`, and pandas writes 71 as `71.0` beside
/// empty cells.
pub fn restored_number(cell: &str) -> &str {
    // A float with more digits may have been rounded.
    const MOST_DIGITS: usize = 15;
    match cell.strip_suffix(".0") {
        _ if cell == "NA" => "",
        Some(whole) if whole.len() <= MOST_DIGITS => whole,
        _ => cell,
    }
}
