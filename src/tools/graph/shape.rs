//! Which shape a file of moves has, and where its moves start, by its first lines.

use std::collections::HashSet;

use super::doubts::marks_in;
use super::entry::{Entry, unquoted};
use crate::base::error::{Result, Setting};
use crate::files::text::lists::{is_code, is_right_above, words};
use crate::files::text::{Header, Line, Reading, Splitter, separator_of, unquoted_matches};

/// The names of a header's columns. The first two pairs are a header even if positions have such
/// names.
const COLUMN_NAMES: [[&str; 2]; 9] = [
    ["from", "to"],
    ["source", "target"],
    ["source", "destination"],
    ["src", "dst"],
    ["parent", "child"],
    ["position", "option"],
    ["position", "next"],
    ["node1", "node2"],
    ["from_node", "to_node"],
];
const TITLE_WORDS: [&str; 10] =
    ["game", "graph", "moves", "edges", "positions", "example", "figure", "table", "nim", "title"];
/// A header stands within this many lines of the top.
const MOST_TITLE_LINES: usize = 10;

#[derive(Default)]
pub struct Shape {
    /// The number of the first line that holds a position.
    pub first_line: usize,
    pub layout: Layout,
    /// The separator of most lines without an arrow.
    pub separator: u8,
    /// Whether no line has an arrow.
    pub is_plain: bool,
    /// The marks that the name before every arrow has. A line without an arrow is not cut at them.
    pub naming: u8,
    /// The names beside the first arrows. A line that is one of them is not cut either.
    pub arrow_names: HashSet<String>,
    /// Two numbers at the top, which may count positions and moves, and the number of their line.
    pub counts: Option<[u64; 2]>,
    pub counts_line: usize,
    /// If the first line may be a title: its names, and how many of them a later move must not use
    /// for that.
    pub possible_title: Option<[usize; 2]>,
}

#[derive(Default)]
pub enum Layout {
    /// A move or a position on each line.
    #[default]
    Moves,
    /// The same under a header of two columns.
    Headed { is_reversed: bool },
    /// Two of the columns under a header.
    Table { header: Header, from: usize, to: usize },
    /// A position and all its options on each line.
    Adjacency,
}

/// A line of the head, with the names on it. There are none if it cannot be read.
struct Row<'a> {
    line: Line<'a>,
    names: Vec<String>,
    has_arrow: bool,
}

impl Shape {
    pub fn of(lines: &[Line], reading: &Reading) -> Result<Self> {
        let rows: Vec<Row> =
            lines.iter().filter(|line| !is_remark(line.text)).map(|&line| Row::of(line)).collect();
        refuse_mermaid(&rows)?;
        let mut shape = Self::default();
        let start = match find_header(&rows, reading)? {
            Some((place, layout)) => {
                shape.layout = layout;
                place
                    + 1
                    + usize::from(
                        rows.get(place + 1).is_some_and(|row| row.is_rule(&rows[place + 2..])),
                    )
            }
            None => shape.pass_top(&rows, reading),
        };
        if let Some(first) =
            rows.get(start).filter(|row| reading.header.is_none() && opens_list(row.line.text))
        {
            return Err(first.line.error(
                "a bracket stays open, as in a program's data; write each move as `a -> b`",
            ));
        }
        let above = start.checked_sub(1).and_then(|last| rows.get(last));
        shape.first_line = rows
            .get(start)
            .map_or(above.map_or(1, |row| row.line.number + 1), |row| row.line.number);
        // A header of two columns is written like the rows below it.
        let styled = start - usize::from(matches!(shape.layout, Layout::Headed { .. }));
        shape.note_style(rows.get(styled..).unwrap_or_default());
        Ok(shape)
    }

    /// Passes the titles of a file without named columns, and returns the place of the first row
    /// below them.
    fn pass_top(&mut self, rows: &[Row], reading: &Reading) -> usize {
        self.layout = if reading.adjacency { Layout::Adjacency } else { Layout::Moves };
        if let Some(has_header) = reading.header {
            self.counts = rows.first().filter(|_| has_header).and_then(Row::counts);
            self.counts_line = rows.first().map_or(0, |row| row.line.number);
            return has_header.into();
        }
        let is_title = |&place: &usize| rows[place].is_title(&rows[place + 1..], reading.adjacency);
        let start = (0..rows.len().min(MOST_TITLE_LINES)).take_while(is_title).count();
        if let Some((first, below)) = rows[start..].split_first() {
            // A contest's input may start with its number of cases.
            let counting = below.first().filter(|_| first.names == ["1"]).unwrap_or(first);
            self.counts = counting
                .counts()
                .filter(|&[_, moves]| moves > 0 || counting.line.number == first.line.number);
            self.counts_line = counting.line.number;
            self.possible_title = first.as_possible_title(below);
        }
        start
    }

    fn note_style(&mut self, rows: &[Row]) {
        let (arrows, others): (Vec<&Row>, Vec<&Row>) = rows.iter().partition(|row| row.has_arrow);
        let separators: Vec<u8> =
            others.iter().map(|row| separator_of(row.line.content())).collect();
        let count = |separator: &u8| separators.iter().filter(|&other| other == separator).count();
        self.separator = b",;\t ".iter().copied().max_by_key(count).unwrap_or(b' ');
        self.is_plain = arrows.is_empty();
        let sources = arrows.iter().filter_map(|row| row.names.first());
        self.naming =
            sources.map(|name| marks_in(name)).reduce(|all, marks| all & marks).unwrap_or(0);
        self.arrow_names = arrows.iter().flat_map(|row| row.names.iter().cloned()).collect();
    }
}

/// Whether a line is a comment in the manner of C, or a rule under a title.
pub fn is_remark(text: &str) -> bool {
    text.starts_with("// ") || text.len() >= 3 && text.bytes().all(|byte| byte == b'=')
}

/// Whether a line is like `{a -> b,` or `graph [`. The interval `[0, 3)` is a name.
fn opens_list(text: &str) -> bool {
    let count = |marks: &[&str]| marks.iter().flat_map(|mark| unquoted_matches(text, mark)).count();
    count(&["[", "{"]) > count(&["]", "}"]) && count(&["[", "{", "("]) > count(&["]", "}", ")"])
}

fn refuse_mermaid(rows: &[Row]) -> Result<()> {
    let is_mermaid = |row: &&Row| match row.line.content().split_whitespace().collect::<Vec<_>>()[..]
    {
        ["graph" | "flowchart", "TD" | "TB" | "BT" | "LR" | "RL", ..] => true,
        [kind] => kind == "flowchart" || kind == "@startuml" || kind.starts_with("stateDiagram"),
        _ => false,
    };
    match rows.iter().take(MOST_TITLE_LINES).find(is_mermaid) {
        Some(row) => Err(row
            .line
            .error("Mermaid and PlantUML are not read; keep only the moves, each as `a -> b`")),
        None => Ok(()),
    }
}

/// The place of a header that names the columns, and what it says.
fn find_header(rows: &[Row], reading: &Reading) -> Result<Option<(usize, Layout)>> {
    if reading.header == Some(false) {
        return Ok(None);
    }
    let lines: Vec<Line> = rows.iter().map(|row| row.line).collect();
    for place in (0..rows.len().min(MOST_TITLE_LINES)).take_while(|&place| !rows[place].has_arrow) {
        let below = names_in(&rows[place + 1..]);
        let Some(layout) = layout_under(&lines[place..], &below, reading)? else { continue };
        let is_move = |row: &Row| {
            row.names.len() == 2
                && row.names.iter().all(|name| !is_word(name) || below.contains(&**name))
        };
        if reading.header.is_none() && rows[..place].iter().any(is_move) {
            return Err(lines[place].needs(
                Setting::Header,
                "this looks like a header below moves; start a title with #",
            ));
        }
        return Ok(Some((place, layout)));
    }
    Ok(None)
}

/// What the first of `lines` says as a header, if it is one. `below` are the names on the others.
fn layout_under(
    lines: &[Line],
    below: &HashSet<&str>,
    reading: &Reading,
) -> Result<Option<Layout>> {
    let header = Header::over(lines[0], &lines[1..]);
    let places = |(rank, pair): (usize, &[&str; 2])| {
        let is_header = rank < 2 || !pair.iter().any(|name| below.contains(name));
        Some((*header.named(&pair[..1]).first()?, *header.named(&pair[1..]).first()?))
            .filter(|_| is_header)
    };
    let has_no_names =
        || Header::is_numbered(lines) || header.named(&["v1", "v2", "x1", "x2"]).len() == 2;
    let (from, to) = match (COLUMN_NAMES.iter().enumerate().find_map(places), &header.columns()[..])
    {
        // "Moves from a to b" is a title.
        (Some(_), [_, _, _, ..]) if separator_of(lines[0].text) == b' ' && !header.fits() => {
            return Ok(None);
        }
        (Some(places), _) => places,
        (None, &[from, to])
            if header.has_row_numbers() && (has_no_names() || reading.header == Some(true)) =>
        {
            (from, to)
        }
        (None, _) => return Ok(None),
    };
    let is_another_target =
        |name: &String| name.starts_with(&header.names[to]) && !name.ends_with(char::is_alphabetic);
    if header
        .names
        .iter()
        .filter(|&name| *name == header.names[to] || is_another_target(name))
        .count()
        > 1
    {
        return Err(lines[0].error(
            "several columns hold what a move leaves; write a move to a sum as `a -> b + c`",
        ));
    }
    Ok(Some(match header.names.len() {
        2 if reading.adjacency && from < to => Layout::Adjacency,
        2 => Layout::Headed { is_reversed: to < from },
        _ => Layout::Table { header, from, to },
    }))
}

fn names_in<'a>(rows: &'a [Row]) -> HashSet<&'a str> {
    rows.iter().flat_map(|row| &row.names).map(String::as_str).collect()
}

/// Whether `name` starts like a word of some language, and not like `a` or `p1`.
fn is_word(name: &str) -> bool {
    let stem = stem(name);
    stem.chars().count() == 3 || stem.len() > 3
}

fn is_column_word(name: &str) -> bool {
    COLUMN_NAMES.as_flattened().contains(&name)
        || ["state", "node", "move", "head", "before"].contains(&name)
}

/// Which of digits, capitals, other letters and other characters `name` has, a bit for each.
fn alphabet(name: &str) -> u8 {
    let kind = |c: char| {
        [c.is_numeric(), c.is_uppercase(), c.is_alphabetic()].iter().position(|&is| is).unwrap_or(3)
    };
    name.chars().fold(0, |kinds, c| kinds | 1 << kind(c))
}

/// Up to three letters that `name` starts with.
fn stem(name: &str) -> &str {
    &name[..name.chars().take(3).take_while(|c| c.is_alphabetic()).map(char::len_utf8).sum()]
}

impl<'a> Row<'a> {
    fn of(line: Line<'a>) -> Self {
        let mut splitter = Splitter::default();
        let entry = Entry::of(line, b' ', &mut splitter).ok();
        let has_arrow = !matches!(entry, Some(Entry::Fields(..))) && line.text.contains(['>', '→']);
        let names =
            entry.map(Entry::names).unwrap_or_default().into_iter().map(String::from).collect();
        Self { line, names, has_arrow }
    }

    fn counts(&self) -> Option<[u64; 2]> {
        let [positions, moves] = &self.names[..] else { return None };
        Some([positions.parse().ok()?, moves.parse().ok()?]).filter(|_| !self.has_arrow)
    }

    /// Whether the line underlines a header, as `---- --` does.
    fn is_rule(&self, below: &[Row]) -> bool {
        let used = names_in(below);
        let is_dashes = |name: &String| name.len() > 1 && name.bytes().all(|byte| byte == b'-');
        !self.has_arrow
            && self.names.len() > 1
            && self.names.iter().all(|name| is_dashes(name) && !used.contains(&**name))
    }

    fn has_title_word(&self) -> bool {
        words(self.line.text).any(|word| TITLE_WORDS.contains(&word.to_lowercase().as_str()))
    }

    /// Whether the line can only be a title, above the rows `below`.
    fn is_title(&self, below: &[Row], is_adjacency: bool) -> bool {
        let text = unquoted(self.line.content());
        let used = names_in(below);
        let (known, fresh): (Vec<&str>, Vec<&str>) =
            words(text).partition(|word| used.contains(word));
        let prose = fresh.iter().filter(|word| is_word(word)).count();
        let is_capitalised =
            text.starts_with(char::is_uppercase) || words(text).next().is_some_and(is_code);
        let is_apart = below.first().is_some_and(|next| !is_right_above(self.line, next.line));
        let is_among_arrows = below.iter().all(|row| row.has_arrow || row.names.len() == 1);
        let is_prose = !known.iter().any(|word| is_word(word))
            && prose >= 2 * known.len()
            && !used.contains(text);
        if self.has_arrow
            || below.is_empty()
            || !is_prose
            || self.names.first().is_some_and(|name| used.contains(&**name))
        {
            return false;
        }
        match self.names.len() {
            _ if is_apart && is_capitalised && self.has_title_word() => true,
            _ if is_adjacency => false,
            _ if self.names.first().is_some_and(|name| name.ends_with(':'))
                || text.ends_with(':') =>
            {
                known.is_empty() && prose > 0 && is_capitalised
            }
            1 => false,
            2 => {
                is_capitalised
                    && prose > 0
                    && is_among_arrows
                    && below.iter().any(|row| row.has_arrow)
            }
            _ => prose >= 2 && (is_capitalised || self.has_title_word()),
        }
    }

    /// See [`Shape::possible_title`].
    fn as_possible_title(&self, below: &[Row]) -> Option<[usize; 2]> {
        let first = self.names.first().filter(|_| !self.has_arrow && !below.is_empty())?;
        let used = names_in(below);
        let stems: HashSet<&str> = used.iter().map(|name| stem(name)).collect();
        let alphabets: HashSet<u8> = used.iter().map(|name| alphabet(name)).collect();
        // Among other plain words, two such words are a move, unless they speak of graphs.
        let is_plain_word = |name: &str| is_word(name) && name.chars().all(char::is_lowercase);
        let may_be_words = self.names.len() == 2
            && used.iter().any(|name| is_plain_word(name))
            && !self.has_title_word()
            && !self.names.iter().any(|name| is_column_word(name));
        let is_foreign = |name: &String| {
            is_word(name) && !stems.contains(stem(name)) && !(may_be_words && is_plain_word(name))
        };
        let is_spelled_otherwise =
            !self.names.iter().any(|name| alphabets.contains(&alphabet(name)));
        let is_numbered_title =
            first.starts_with(char::is_uppercase) && self.has_title_word() && is_foreign(first);
        let is_unlike = self.names.iter().any(is_foreign) || is_spelled_otherwise || is_code(first);
        is_unlike
            .then_some([self.names.len(), if is_numbered_title { 1 } else { self.names.len() }])
    }
}
