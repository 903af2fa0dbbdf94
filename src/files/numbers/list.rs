//! A list of items, perhaps in brackets and after a label: `G = [0, 1, 2]`.

use std::borrow::Cow;

use super::collector::{Collector, Meaning};
use super::titles::{is_item, split_label, without_names};
use super::tokens::{ListToken, counts_up, has_thousands, is_open, numbers, tokens, words};
use crate::base::error::{Result, Setting, invalid};
use crate::base::number::to_ascii;
use crate::base::show::excerpt;
use crate::files::text::{Input, Line, OPENING};

const NOT_ONE_LIST: &str = "this is more than one list, as in a program's printout or source; \
                            keep only the list, and wrap its lines after commas";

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
pub fn find(lines: &[Line], body: usize, meaning: Meaning) -> Option<usize> {
    lines.iter().enumerate().position(|(place, line)| {
        let text = without_names(line.text, meaning);
        let (label, list) = split_label(&text, meaning);
        let is_long = words(list).count() > 1 || is_open(list) || place + 1 == lines.len();
        let mut first_cell = words(text.split([',', ';']).next().unwrap_or("")).peekable();
        let is_set = first_cell.peek().is_some() && first_cell.all(|word| is_item(word, meaning));
        place == body || !label.is_empty() && is_long || is_set
    })
}

/// Whether the first of `lines` ends with a comma because the list goes on. A spreadsheet's empty
/// column would end the last line with one too.
fn is_wrapped(lines: &[Line]) -> bool {
    let (first, last) = (lines[0].text, lines[lines.len() - 1].text);
    first.ends_with(',') && !first.ends_with(",,") && (is_open(first) || !last.ends_with(','))
}

/// Refuses a list from `lines[start]` on that may be a table whose columns have no known names.
pub fn refuse_table(lines: &[Line], start: usize, meaning: Meaning) -> Result<()> {
    let row = |line: &Line| numbers(&to_ascii(line.text)).filter(|_| r_label(line.text).is_none());
    let rows: Vec<Vec<u64>> = lines[start..].iter().map_while(row).collect();
    let width = rows.first().map_or(0, Vec::len);
    let full = rows.iter().take_while(|row| row.len() == width).count();
    if width < 2 || full < 2 || is_wrapped(&lines[start..]) {
        return Ok(());
    }
    // The top row may be a header of numbers. Few rows may step evenly by chance.
    let steps_by = |column: usize, step: usize| {
        let step_of = |pair: &[Vec<u64>]| i128::from(pair[1][column]) - i128::from(pair[0][column]);
        let has =
            |step: i128| rows[usize::from(full > 3)..full].windows(2).all(|p| step_of(p) == step);
        has(step as i128) || has(-(step as i128))
    };
    let has_index_column = (full > 2 || width <= 3) && steps_by(0, 1)
        || (full > 2 || width > 5) && steps_by(0, width - 1)
        || full > 4 && (1..width).any(|column| steps_by(column, 1));
    let indices: Vec<u64> = rows.iter().step_by(2).flatten().copied().collect();
    let has_index_rows = counts_up(&indices)
        && rows
            .chunks(2)
            .all(|block| matches!(block, [above, below] if above.len() == below.len()));
    let has_word_per_column =
        lines[..start].last().is_some_and(|title| words(title.text).count() == width);
    let ascends = rows.iter().flatten().is_sorted_by(|a, b| a < b);
    if (has_index_column && full + 1 >= rows.len() || has_index_rows) && !ascends
        || has_word_per_column && full == rows.len()
    {
        let problem = "this may be a list, or a table without names; join the lines, or name the \
                       rows or the columns";
        return Err(match meaning {
            Meaning::Values => lines[start].needs(Setting::Column, problem),
            Meaning::Moves => lines[start].error(problem),
        });
    }
    Ok(())
}

/// The `5` of R's `[5] 1 4 3`, and the rest.
fn r_label(text: &str) -> Option<(u64, &str)> {
    let (label, rest) = text.strip_prefix('[')?.split_once("] ")?;
    Some((label.parse().ok()?, rest))
}

/// Reads the list that starts with `first_lines`. It has a layout unless a bracket, a label or its
/// commas bind it.
pub fn read(
    mut input: Input,
    first_lines: &[Line],
    items: &mut Collector,
) -> Result<Option<ListLayout>> {
    let first = first_lines[0];
    let has_label = !split_label(&to_ascii(first.text), items.meaning).0.is_empty();
    let is_bound = has_label || first.text.starts_with(OPENING) || is_wrapped(first_lines);
    let mut layout = ListLayout { top: Vec::new(), is_column: true };
    let mut list = ListReader { items, depth: 0, has_ended: false };
    input.each_line(|line| {
        if line.is_blank() {
            if layout.is_column && !line.text.is_empty() {
                list.items.note_empty_row();
            }
            return Ok(());
        }
        refuse_doubtful_separators(line.content(), !is_bound && first_lines.len() > 1)?;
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
        Ok(())
    })?;
    if list.depth > 0 {
        return Err(input
            .last_line()
            .error("a bracket is not closed, so the file may be cut short"));
    }
    Ok((!is_bound).then_some(layout))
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
        let text = match r_label(text) {
            Some((place, rest)) if place == before + 1 => rest,
            Some((place, _)) => {
                invalid!("the label [{place}] stands where [{}] should", before + 1)
            }
            None => text,
        };
        let text =
            if self.items.meaning == Meaning::Moves { joined_ranges(text) } else { text.into() };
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
                ListToken::Word(word) if !self.has_ended => match gap.replace((0, b' ')) {
                    Some((2.., _)) => invalid!("a number is missing between two separators"),
                    Some((_, mark))
                        if *line_separator.get_or_insert(mark) != mark && word != "..." =>
                    {
                        invalid!(
                            "two kinds of separator make groups here; use one, or a line for each"
                        )
                    }
                    _ => self.items.push(word)?,
                },
                _ => invalid!("{NOT_ONE_LIST}"),
            }
        }
        Ok((self.items.len - before) as usize)
    }
}

/// `1,200` is in doubt beside other separators, and on a line of its own in a loose list.
#[inline]
fn refuse_doubtful_separators(text: &str, is_loose: bool) -> Result<()> {
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        return Ok(());
    }
    if text.contains("\t\t") {
        invalid!("a number may be missing between two tabs; use one");
    }
    let may_group = is_loose || text.contains([' ', '\t', ';']) || !text.is_ascii();
    let is_padding = |c: char| c.is_ascii_punctuation() && c != '"';
    let parts = text.split([' ', '\t', ';']).map(|part| part.trim_matches(is_padding));
    match parts.take_while(|_| may_group).find(|part| has_thousands(part)) {
        Some(part) => {
            invalid!("'{}' may be one number or several; write 1200 or 1_200", excerpt(part))
        }
        None => Ok(()),
    }
}

/// `3 .. 14` and `3 - 14` as one word. In `1 3 ... 9` the step is unknown, so that stays apart.
fn joined_ranges(text: &str) -> Cow<'_, str> {
    if !text.contains(['.', '-']) || text.contains(" ...") && words(text).count() > 3 {
        return text.into();
    }
    text.replace(" ..", "..").replace(".. ", "..").replace(" - ", "-").into()
}
