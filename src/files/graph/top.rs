//! What stands above the moves of a graph: titles, a header, or a contest's counts.

use std::collections::HashSet;

use super::fields::{WAY_IN, fields, separator_of, split_at_arrow};
use crate::base::error::{Result, Setting};
use crate::files::text::{CLOSING, Header, Line, OPENING, Reading, is_rule, is_separator, regex};

pub const MOST_TITLE_LINES: usize = 10;
/// These name the columns of a table, even if positions have such names.
const SURE_NAMES: [[&str; 2]; 2] = [["from", "to"], ["source", "target"]];
/// These do unless a position has one.
#[rustfmt::skip]
const OTHER_NAMES: [[&str; 2]; 8] = [
    ["source", "destination"], ["src", "dst"], ["parent", "child"], ["position", "option"],
    ["position", "next"], ["state", "next"], ["node1", "node2"], ["from_node", "to_node"],
];
/// What R and pandas call two columns beside their row numbers.
const DEFAULT_NAMES: [[&str; 2]; 3] = [["v1", "v2"], ["x1", "x2"], ["0", "1"]];

#[derive(Default)]
pub struct GraphTop {
    /// How many of the first lines are titles, and whether a header follows them.
    pub titles: usize,
    pub has_header: bool,
    /// The header of a table, and the places of its columns `from` and `to`.
    pub table: Option<(Header, [usize; 2])>,
    /// The numbers in a header that the caller has announced.
    pub counts: Vec<u64>,
}

impl GraphTop {
    /// Of a file that starts with `lines`, which are not none.
    pub fn of(lines: &[Line], reading: &Reading) -> Result<Self> {
        let mut top = Self::default();
        if reading.header == Some(false) {
            return Ok(top);
        }
        if let Some((header, columns)) = find_header(lines, reading)? {
            // Two columns in their usual order may be written as any other lines are.
            let is_no_row = |line: &Line| has_arrow(line) || line.text.starts_with(OPENING);
            let are_lines = reading.adjacency || lines[header.place + 1..].iter().any(is_no_row);
            (top.titles, top.has_header) = (header.place, true);
            top.table = (!are_lines || header.width() > 2 || columns != [0, 1])
                .then_some((header, columns));
        } else if reading.header == Some(true) {
            let counts: Option<Vec<u64>> = words(&lines[0]).map(|word| word.parse().ok()).collect();
            // `0,1` are the names that pandas gives to two columns.
            top.counts =
                counts.filter(|counts| counts.len() > 1 && counts != &[0, 1]).unwrap_or_default();
            top.has_header = true;
        } else {
            while top.titles < MOST_TITLE_LINES
                && (top.titles > 0
                    && is_rule(lines[top.titles].text)
                    && top.titles + 1 < lines.len()
                    || is_title(&lines[top.titles..], reading.adjacency)?)
            {
                top.titles += 1;
            }
        }
        Ok(top)
    }
}

fn has_arrow(line: &Line) -> bool {
    !matches!(split_at_arrow(line.content()), Ok(None))
}

fn words<'a>(line: &Line<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    line.text.split(|c| is_separator(c) || "\":>".contains(c)).filter(|word| !word.is_empty())
}

fn find_header(lines: &[Line], reading: &Reading) -> Result<Option<(Header, [usize; 2])>> {
    let top = lines.iter().take(MOST_TITLE_LINES).take_while(|line| !has_arrow(line)).count();
    let is_wanted = |names: &[String]| {
        let sources = SURE_NAMES.iter().chain(&OTHER_NAMES).map(|pair| pair[0]);
        names.len() > 1 && sources.chain([""]).any(|source| names.iter().any(|name| name == source))
    };
    for header in Header::candidates(lines, top, is_wanted) {
        let is_unused = |pair: &&[&str; 2]| {
            let mut below = lines[header.place + 1..].iter().flat_map(words);
            !below.any(|word| pair.iter().any(|name| word.eq_ignore_ascii_case(name)))
        };
        let mut pairs = SURE_NAMES.iter().chain(OTHER_NAMES.iter().filter(is_unused));
        let named = pairs.find_map(|pair| {
            Some([*header.named(&pair[..1]).first()?, *header.named(&pair[1..]).first()?])
        });
        let has_default_names = DEFAULT_NAMES.iter().any(|pair| header.names[1..] == *pair);
        let is_numbered = header.width() == 3
            && header.has_row_numbers()
            && (has_default_names || reading.header == Some(true));
        // "Moves from a to b" is a title.
        let is_prose = header.separator == b' ' && header.width() > 2 && !header.fits();
        let Some([from, to]) = named.or(is_numbered.then_some([1, 2])).filter(|_| !is_prose) else {
            continue;
        };
        let is_target = |name: &&String| {
            name.trim_end_matches(|c| "0123456789_. ".contains(c)) == header.names[to]
        };
        if header.names.iter().filter(is_target).count() > 1 {
            let problem = "several columns hold what a move leaves; write a sum as `a -> b + c`";
            return Err(lines[header.place].error(problem));
        }
        return Ok(Some((header, [from, to])));
    }
    Ok(None)
}

/// Whether `title` may be a move or a list of options: its first word is a position, or half are.
pub fn may_hold_moves(title: &Line, is_position: impl Fn(&str) -> bool) -> bool {
    let first_cell =
        title.text.split([',', ';', '\t']).next().unwrap_or("").trim_matches(['"', ' ']);
    words(title).take(1).chain([first_cell]).any(&is_position)
        || 2 * words(title).filter(|word| is_position(word)).count() >= words(title).count().max(1)
}

/// Whether the first of `lines` is a title. It is an error if it may as well be a move.
fn is_title(lines: &[Line], is_adjacency: bool) -> Result<bool> {
    let (line, below) = (&lines[0], &lines[1..]);
    // The interval `[0, 3)` is a name.
    let opens = |open: &[char], close: &[char]| {
        line.text.matches(open).count() > line.text.matches(close).count()
    };
    if opens(&['[', '{'], &[']', '}']) && opens(&OPENING, &CLOSING) && !line.text.starts_with('"') {
        let problem = "a bracket stays open, as in JSON, a dictionary or a program's source";
        return Err(line.error(format_args!("{problem}; {WAY_IN}")));
    }
    let used: HashSet<&str> = below.iter().flat_map(words).collect();
    let is_caption = regex!(r"(?i)^((game|graph|figure|table|example) \d+|u\W+v)$")
        .is_match(line.content())
        && !words(line).take(1).any(|word| used.contains(word));
    if has_arrow(line)
        || below.is_empty()
        || !is_caption && may_hold_moves(line, |word| used.contains(word))
    {
        return Ok(false);
    }
    let may_be_move =
        fields(line.content(), separator_of(line.text, None)).is_ok_and(|names| names.len() <= 2);
    if !may_be_move && !is_adjacency {
        return Ok(has_word(line.text));
    }
    let spellings: HashSet<_> = used.iter().map(|word| spelling(word)).collect();
    if !is_caption && words(line).all(|word| spellings.contains(&spelling(word))) {
        return Ok(false);
    }
    let is_set_off = !line.is_right_above(below[0])
        || is_rule(below[0].text)
        || line.text.contains(' ') && below.iter().all(has_arrow)
        || line.text.ends_with(':') && !is_adjacency;
    if is_set_off && has_word(line.text) {
        return Ok(true);
    }
    let problem = "this line is unlike the others, so it may be a title; start a title with #";
    Err(line.needs(Setting::Header, problem))
}

/// Whether `text` has three letters in a row.
fn has_word(text: &str) -> bool {
    text.split(|c: char| !c.is_alphabetic()).any(|letters| letters.chars().count() >= 3)
}

/// Whether `word` has digits, capitals, other letters, a dot or a hyphen, and three letters in a
/// row.
fn spelling(word: &str) -> ([bool; 4], bool) {
    let is_small = |c: char| c.is_alphabetic() && !c.is_uppercase();
    let kinds: [fn(char) -> bool; 4] =
        [char::is_numeric, char::is_uppercase, is_small, |c| c == '.' || c == '-'];
    (kinds.map(|kind| word.contains(kind)), has_word(word))
}
