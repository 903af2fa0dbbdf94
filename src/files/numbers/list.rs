//! A list of items, perhaps in brackets and after a label: `G = [0, 1, 2]`.

use std::borrow::Cow;

use super::collector::{Collector, Meaning};
use super::titles::{is_item, refuse_items_in, split_label, without_names};
use super::tokens::{ListToken, counts_up, has_thousands, is_open, tokens, words};
use crate::base::error::{Result, invalid};
use crate::base::number::{parse_count, to_ascii};
use crate::base::show::excerpt;
use crate::files::text::{Input, OPENING, TextLine};

/// So many of a list's first lines, and of the first numbers on each, show whether it is a table.
const SAMPLE_LEN: usize = 200;

/// The width of a line, and its first numbers.
type Row = (usize, Vec<u64>);

/// How a list is laid out, which may show that its first numbers are no items.
pub struct ListLayout {
    /// The number of each of the first three lines, and how many items it has.
    pub top: Vec<(usize, usize)>,
    /// Whether each line has one item.
    pub is_column: bool,
}

impl ListLayout {
    /// Whether a blank line sets the first line off, and not the second.
    pub fn is_top_set_off(&self) -> bool {
        matches!(self.top[..], [(a, _), (b, _), (c, _)] if a + 1 < b && b + 1 == c)
    }

    /// Whether the first line is as short as a contest's counts, and the second is longer.
    pub fn is_top_short(&self) -> bool {
        matches!(self.top[..], [(_, first), (_, second), ..] if first <= 3 && first < second)
    }
}

/// The place of the line where a list starts: the `body`, or a line that only starts like a title.
pub fn find(lines: &[TextLine], body: usize, meaning: Meaning) -> Option<usize> {
    lines.iter().enumerate().position(|(place, line)| {
        let text = without_names(line.text, meaning);
        let (label, list) = split_label(&text, meaning);
        let is_long = words(list).count() > 1 || is_open(list) || place + 1 == lines.len();
        let mut first_cell = words(text.split([',', ';']).next().unwrap_or("")).peekable();
        let is_set = first_cell.peek().is_some() && first_cell.all(|word| is_item(word, meaning));
        place == body || !label.is_empty() && is_long || is_set
    })
}

/// Reads the list that starts on `head[start]`. It has a layout unless a bracket, a label or its
/// commas bind it.
pub fn read(
    mut input: Input,
    head: &[TextLine],
    start: usize,
    items: &mut Collector,
) -> Result<Option<ListLayout>> {
    let (titles, lines) = head.split_at(start);
    let (first, last) = (lines[0], lines[lines.len() - 1]);
    refuse_items_in(titles, first, items.meaning)?;
    // A spreadsheet's empty column would end the last line with a comma too.
    let wraps = |has_last_comma: bool| {
        first.text.ends_with(',')
            && !first.text.ends_with(",,")
            && (is_open(first.text) || !has_last_comma)
    };
    let mut has_last_comma = last.text.ends_with(',');
    let has_label = !split_label(&to_ascii(first.text), items.meaning).0.is_empty();
    let is_bound = has_label || wraps(has_last_comma) || first.text.starts_with(OPENING);
    let mut layout = ListLayout { top: Vec::new(), is_column: true };
    let mut list = ListReader { items, depth: 0, has_ended: false };
    let mut rows: Vec<Row> = Vec::new();
    input.each_line(|line| {
        if line.is_blank() {
            if layout.is_column && !line.text.is_empty() {
                list.items.note_empty_row();
            }
            return Ok(());
        }
        refuse_doubtful_separators(line.content(), !is_bound && lines.len() > 1)?;
        let whole = to_ascii(line.text);
        let is_first = line.number == first.number;
        let text = if is_first { split_label(&whole, list.items.meaning).1 } else { &whole };
        let width = list.add_line(text)?;
        // After a label, only a comma or a bracket says that the next line is more of the same.
        list.has_ended |= has_label && list.depth == 0 && !text.ends_with(',');
        if width > 1 && layout.is_column && layout.top.len() > 1 && !is_bound {
            invalid!("several numbers stand here, in a column of single ones");
        }
        layout.is_column &= width <= 1;
        layout.top.extend((layout.top.len() < 3).then_some((line.number, width)));
        has_last_comma = line.text.ends_with(',');
        if rows.len() < SAMPLE_LEN {
            let cells = words(&whole).map_while(|word| parse_count(word).ok());
            rows.push((width, cells.take(SAMPLE_LEN).collect()));
        }
        Ok(())
    })?;
    if !wraps(has_last_comma) && r_label(first.text).is_none() && may_be_table(titles.last(), &rows)
    {
        return Err(first.error(
            "this may be a list, or a table without names; join the lines, or name the rows or the \
             columns",
        ));
    }
    let problem = "a bracket is not closed, so the file may be cut short";
    if list.depth > 0 {
        return Err(input.last_line().error(problem));
    }
    Ok((!is_bound).then_some(layout))
}

/// Whether `rows` have a column of indices, or every other one holds indices, or the `title` above
/// them has a word for each column.
fn may_be_table(title: Option<&TextLine>, rows: &[Row]) -> bool {
    let is_numbers = |(width, cells): &&Row| cells.len() == SAMPLE_LEN.min(*width);
    let rows: Vec<&Row> = rows.iter().take_while(is_numbers).collect();
    let width = rows.first().map_or(0, |row| row.0);
    let full = rows.iter().take_while(|row| row.0 == width).count();
    if width < 2 || full < 2 {
        return false;
    }
    // The top row may be a header of numbers. Few rows may step evenly by chance.
    let steps_by = |column: usize, step: usize| {
        let cells = || rows[usize::from(full > 3)..full].iter().map(|row| row.1[column]);
        let is_step = |low: &u64, high: &u64| low.checked_add(step as u64) == Some(*high);
        cells().is_sorted_by(is_step) || cells().rev().is_sorted_by(is_step)
    };
    let has_index_column = (full > 2 || width <= 3) && steps_by(0, 1)
        || (full > 2 || width > 5) && steps_by(0, width - 1)
        || full > 4 && (1..width.min(SAMPLE_LEN)).any(|column| steps_by(column, 1));
    let follows = |low: &&Row, high: &&Row| {
        low.1.first().and_then(|first| first.checked_add(low.0 as u64)) == high.1.first().copied()
    };
    let has_index_rows = rows.iter().copied().step_by(2).is_sorted_by(follows)
        && rows.chunks(2).all(|pair| matches!(pair, [a, b] if a.0 == b.0 && counts_up(&a.1)));
    let ascends = rows.iter().flat_map(|row| &row.1).is_sorted_by(|a, b| a < b);
    (has_index_column && full + 1 >= rows.len() || has_index_rows) && !ascends
        || full == rows.len() && title.is_some_and(|title| words(title.text).count() == width)
}

/// The `5` of R's `[5] 1 4 3`, and the rest.
fn r_label(text: &str) -> Option<(u64, &str)> {
    let (label, rest) = text.strip_prefix('[')?.split_once("] ")?;
    Some((label.parse().ok()?, rest))
}

struct ListReader<'a, 'b> {
    items: &'a mut Collector<'b>,
    depth: usize,
    has_ended: bool,
}

impl ListReader<'_, '_> {
    /// Returns the number of items on the line.
    #[inline]
    fn add_line(&mut self, text: &str) -> Result<usize> {
        let before = self.items.len;
        let (place, text) = r_label(text).unwrap_or((before + 1, text));
        if place != before + 1 {
            invalid!("the label [{place}] stands where [{}] should", before + 1);
        }
        let text = joined_ranges(text, self.items.meaning);
        let mut line_separator = None;
        // How many separators follow the last item on this line, and the last of them.
        let mut gap: Option<(usize, u8)> = None;
        for token in tokens(&text) {
            match token {
                ListToken::Open if self.items.len == 0 && !self.has_ended => self.depth += 1,
                ListToken::Close if self.depth > 0 => {
                    (self.depth, self.has_ended) = (self.depth - 1, true)
                }
                ListToken::Separator(mark) => gap = gap.map(|(count, _)| (count + 1, mark)),
                // NumPy prints `array([0, 1], dtype=uint8)`.
                ListToken::Word(word) if self.has_ended && word.starts_with("dtype=") => {}
                ListToken::Word("") => self.items.note_empty_row(),
                ListToken::Word(word) if !self.has_ended => {
                    let before = gap.replace((0, b' ')).filter(|_| word != "...");
                    if before.is_some_and(|(count, _)| count > 1) {
                        invalid!("a number is missing between two separators");
                    } else if before
                        .is_some_and(|(_, own)| *line_separator.get_or_insert(own) != own)
                    {
                        invalid!("two kinds of separator make groups here; use one");
                    }
                    self.items.push(word)?;
                }
                _ => invalid!(
                    "this is more than one list of numbers, as in a program's printout or source; \
                     keep only the list, and wrap its lines after commas"
                ),
            }
        }
        Ok((self.items.len - before) as usize)
    }
}

/// `1,200` is in doubt beside other separators, and on a line of its own in a loose list.
#[inline]
fn refuse_doubtful_separators(text: &str, is_loose: bool) -> Result<()> {
    if text.contains("\t\t") {
        invalid!("a number may be missing between two tabs; use one");
    }
    let may_group = is_loose || text.contains([' ', '\t', ';']) || !text.is_ascii();
    let is_padding = |c: char| c.is_ascii_punctuation() && c != '"';
    let mut parts = text.split([' ', '\t', ';']).map(|part| part.trim_matches(is_padding));
    if may_group && let Some(part) = parts.find(|part| has_thousands(part)) {
        invalid!("'{}' may be one number or several; write 1200 or 1_200", excerpt(part));
    }
    Ok(())
}

/// Moves like `3 .. 14` and `3 - 14` as one word. In `1 3 ... 9` the step is unknown, so that stays
/// apart.
fn joined_ranges(text: &str, meaning: Meaning) -> Cow<'_, str> {
    let may_have_range = meaning == Meaning::Moves && text.contains(['.', '-']);
    if !may_have_range || text.contains(" ...") && words(text).count() > 3 {
        return text.into();
    }
    text.replace(" ..", "..").replace(".. ", "..").replace(" - ", "-").into()
}
