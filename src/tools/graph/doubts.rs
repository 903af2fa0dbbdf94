//! Names that may be something else than they seem. Only the whole graph can tell, so they are
//! judged at its end.

use super::builder::Builder;
use super::entry::split_outside_brackets;
use crate::base::error::{Result, invalid};
use crate::base::show::excerpt;
use crate::files::text::Line;
use crate::files::text::lists::{CLOSING, OPENING};

/// A file with more doubts of one kind has a way of naming, and is judged by the first of them.
const MOST_KEPT: usize = 1 << 10;
/// Each of this many moves is held against each other.
const MOST_ARROWS: usize = 1 << 9;
/// Characters that part the options of a position, or set off a label, in other notations.
const MARKS: [char; 6] = [' ', ',', ';', '|', '&', ':'];
/// In a set of marks, the bit for a name in brackets, such as `[b, c]`.
const BRACKETED: u8 = 1 << MARKS.len();

/// The bit of a separator in a set of marks, or 0.
pub fn mark(c: char) -> u8 {
    MARKS.iter().position(|&mark| mark == c).map_or(0, |place| 1 << place)
}

/// The marks that `name` has outside brackets.
pub fn marks_in(name: &str) -> u8 {
    let mut marks = if name.starts_with(OPENING) { BRACKETED } else { 0 };
    let mut depth = 0usize;
    for byte in name.bytes() {
        let (own, step) = MARK_AND_DEPTH[usize::from(byte)];
        depth = depth.saturating_add_signed(step.into());
        marks |= if depth == 0 { own } else { 0 };
    }
    marks
}

/// For each byte, its [`mark`] and what it adds to the depth of brackets.
static MARK_AND_DEPTH: [(u8, i8); 256] = {
    let mut table = [(0, 0); 256];
    let mut place = 0;
    while place < MARKS.len() {
        table[MARKS[place] as usize].0 = 1 << place;
        table[OPENING[place % OPENING.len()] as usize].1 = 1;
        table[CLOSING[place % CLOSING.len()] as usize].1 = -1;
        place += 1;
    }
    table
};

/// Texts, each with its line.
#[derive(Default)]
struct Kept(Vec<(usize, String)>);

impl Kept {
    fn has_room(&self) -> bool {
        self.0.len() < MOST_KEPT
    }

    fn keep(&mut self, line: Line, text: &str) {
        if self.has_room() {
            self.0.push((line.number, text.into()));
        }
    }

    /// Refuses the first text that has a `problem`.
    fn check(&self, file: Line, problem: impl Fn(&str) -> Option<&'static str>) -> Result<()> {
        match self.0.iter().find_map(|(number, text)| Some((*number, text, problem(text)?))) {
            Some((number, text, problem)) => {
                Err(Line { number, ..file }.error(format!("'{}' {problem}", excerpt(text))))
            }
            None => Ok(()),
        }
    }
}

#[derive(Default)]
pub struct Doubts {
    /// The marks in the names that moves are from. These belong to the file's way of naming.
    naming: u8,
    /// What a move leaves, where it has other marks.
    targets: Kept,
    /// Names that may be spelled in two ways.
    spellings: Kept,
    /// Lines without an arrow that were read as a move.
    pairs: Kept,
    /// How many such lines there were, in doubt or not.
    pair_count: usize,
    /// The first moves with an arrow, whose names may carry a bullet or a label.
    arrows: Vec<Arrow>,
}

struct Arrow {
    line: usize,
    from: String,
    to: String,
}

impl Arrow {
    /// Whether this move would start at `to` if one of the two names lost a label, as in `1. b` or
    /// `b[x]`. In a list of heaps such as `2,1` no number is a label.
    fn may_start_at(&self, to: &str) -> bool {
        let is_edge = |c: char| !c.is_alphanumeric();
        let is_heaps = |name: &str| name.chars().all(|c| c.is_ascii_digit() || ", _".contains(c));
        self.from
            .strip_suffix(to)
            .is_some_and(|label| label.ends_with(is_edge) && !is_heaps(&self.from))
            || to
                .strip_prefix(&self.from)
                .is_some_and(|label| label.starts_with(is_edge) && !is_heaps(to))
    }
}

impl Doubts {
    /// Notes an unquoted name that a move is from, or that has a line of its own.
    pub fn note_source(&mut self, line: Line, name: &str) -> Result<()> {
        if name.ends_with([',', ';']) {
            invalid!("'{}' ends with a separator; put the name in quotes", excerpt(name));
        }
        self.naming |= marks_in(name);
        self.note_name(line, name)
    }

    /// Notes an unquoted name that a move leaves.
    pub fn note_target(&mut self, line: Line, name: &str) -> Result<()> {
        let has_remark = name.as_bytes().windows(3).any(|three| three == b" //");
        if name.ends_with(']') && name.contains('=') && name.contains(" [") || has_remark {
            invalid!(
                "attributes and // are read only inside `digraph {{ }}`; start a comment with #"
            );
        }
        if marks_in(name) & !self.naming != 0 {
            self.targets.keep(line, name);
        }
        self.note_name(line, name)
    }

    fn note_name(&mut self, line: Line, name: &str) -> Result<()> {
        if matches!(name, "{" | "}")
            || name.starts_with("{'") && name.contains(':')
            || name.starts_with("{\"")
        {
            invalid!("this looks like part of a program's data; write each move as `a -> b`");
        }
        let has_spaced_comma = || name.as_bytes().windows(2).any(|pair| pair == b", ");
        if self.spellings.has_room()
            && (has_spaced_comma() || name.ends_with(".0") || name.starts_with('\''))
        {
            self.spellings.keep(line, name);
        }
        Ok(())
    }

    /// Notes that a line without an arrow was cut in two at `separator`.
    pub fn note_pair(&mut self, line: Line, separator: u8) {
        self.pair_count += 1;
        if mark(separator.into()) != 0 && !line.text.contains('"') {
            self.pairs.keep(line, line.content());
        }
    }

    /// Whether further lines without an arrow would tell nothing new.
    pub fn knows_pairs(&self) -> bool {
        self.pair_count >= MOST_KEPT
    }

    /// Notes a move with an arrow, with any quotes around its names.
    pub fn note_arrow(&mut self, line: Line, from: &str, to: &str) {
        if self.arrows.len() < MOST_ARROWS && !line.text.contains('"') {
            self.arrows.push(Arrow { line: line.number, from: from.into(), to: to.into() });
        }
    }

    /// Labels on the names cut a game into single moves.
    fn check_labels(&self, file: Line, graph: &Builder) -> Result<()> {
        if self.arrows.is_empty() || graph.has_two_moves_in_a_row() {
            return Ok(());
        }
        let mut moves = self.arrows.iter().filter(|arrow| !arrow.may_start_at(&arrow.to));
        let follows =
            |later| self.arrows.iter().find(|earlier| Arrow::may_start_at(later, &earlier.to));
        let Some((later, earlier)) = moves.find_map(|later| Some((later, follows(later)?))) else {
            return Ok(());
        };
        Err(Line { number: later.line, ..file }.error(format_args!(
            "'{}' may be the position '{}' of line {}; delete bullets and labels, or put the \
             names in quotes",
            excerpt(&later.from),
            excerpt(&earlier.to),
            earlier.line
        )))
    }

    /// `file` is any line of the file.
    pub fn check(&self, file: Line, graph: &Builder) -> Result<()> {
        self.pairs.check(file, |text| {
            let separator = mark(crate::files::text::separator_of(text).into());
            (separator & self.naming != 0 || graph.has(text)).then_some(
                "may be a move, or one name; write the move with `->`, or put the name in quotes",
            )
        })?;
        self.targets.check(file, |name| {
            self.may_be_options(name, graph).then_some(
                "may be one name, or several positions; give each move its own line, or put the \
                 name in quotes",
            )
        })?;
        self.spellings.check(file, |name| {
            let others = [
                &name.replace(", ", ","),
                name.strip_suffix(".0").unwrap_or(name),
                name.trim_matches('\''),
            ];
            let has_twin = others.iter().any(|&other| other != name && graph.has(other));
            has_twin.then_some(
                "may be another spelling of a position; spell the two alike, or put this one in \
                 quotes",
            )
        })?;
        self.check_labels(file, graph)
    }

    fn may_be_options(&self, name: &str, graph: &Builder) -> bool {
        let foreign = marks_in(name) & !self.naming;
        if foreign & BRACKETED != 0 {
            let mut pieces =
                name.split(|c| mark(c) != 0 || OPENING.contains(&c) || CLOSING.contains(&c));
            return name.len() == 2
                || pieces.any(|piece| graph.has(piece.trim_matches(['\'', '"'])));
        }
        let is_position =
            |piece: &str| graph.has(piece.trim_matches(|c| mark(c) != 0).trim_matches('"'));
        foreign != 0 && split_outside_brackets(name, |c| mark(c) & foreign != 0).any(is_position)
    }
}
