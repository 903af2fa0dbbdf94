//! A graph with a move, a position or a list of options on each line, below titles or counts.

use super::contest::{Contest, announced_positions};
use super::doubts::{Mentions, Role, marks_in};
use super::fields::{
    WAY_IN, fields, find_outside, name_of, plain_move, split_at_arrow, split_outside,
};
use super::names::Id;
use crate::base::error::{Error, Result, Setting, invalid};
use crate::files::text::{
    CLOSING, Input, OPENING, Reading, TextLine, is_rule, is_separator, regex,
};

/// What a line takes in memory for each of its bytes, if its names are short.
const MEMORY_PER_BYTE: u64 = 16;
/// After a number, as in `12 moves`, these sum a graph up.
const TOTALS: [&str; 7] = ["moves", "edges", "positions", "nodes", "vertices", "states", "heaps"];

/// Returns the number of titles, which are among the first `top` lines of `head`.
pub fn read(
    mut input: Input,
    head: &[TextLine],
    top: usize,
    reading: &Reading,
    graph: &mut Mentions,
) -> Result<usize> {
    let is_undecided = reading.header.is_none();
    let most_titles = if is_undecided { top.min(head.len() - 1) } else { 0 };
    let mut titles = 0;
    while titles < most_titles
        && (titles > 0 && is_rule(head[titles].text) || is_title(&head[titles..], reading)?)
    {
        titles += 1;
    }
    let first = head[titles];
    if reading.header == Some(true) {
        input.skip_to(first.number + 1)?;
    } else if is_undecided && leaves_bracket_open(first.text) {
        let problem = "a bracket stays open, as in JSON, a dictionary or a program's source";
        return Err(first.error(format_args!("{problem}; {WAY_IN}")));
    } else if titles > 0 {
        input.skip_to(first.number)?;
    }
    let may_be_title = is_undecided
        && arrow_on(&first).is_none()
        && head.get(titles + 1).is_some_and(|second| !are_alike(first.text, second.text));
    let mut reader = MoveReader {
        graph,
        contest: Contest::new(is_undecided),
        arrow_sources: head.iter().filter_map(|line| Some(arrow_on(line)?.0)).collect(),
        first_names: 0,
        is_first_line_apart: true,
    };
    let budget = input.budget.clone();
    input.each_line(|line| {
        budget.check_scratch(line.text.len() as u64 * MEMORY_PER_BYTE, "a line of the file")?;
        reader.add_line(line, reading.adjacency)?;
        if line.number == first.number {
            reader.first_names = reader.graph.board.names.len() as Id;
        }
        Ok(())
    })?;
    if let Some(number) = reader.contest.counting_line() {
        let problem = "this may be a move, or count positions and moves as in a contest's input; \
                       of such an input, keep one line of counts and its moves";
        return Err(TextLine { number, ..first }.needs(Setting::Header, problem));
    } else if may_be_title && reader.is_first_line_apart {
        let problem = "no other line names what this one does, so it may be a title; start a title \
                       with #";
        return Err(first.needs(Setting::Header, problem));
    } else if reading.header == Some(true) {
        let moves = (!reading.adjacency).then_some(graph.board.moves() as u64);
        graph.board.announced = announced_positions(first, moves)?;
    }
    Ok(titles)
}

/// Whether two lines have no letters, or differ only in which letters and numbers they have.
fn are_alike(first: &str, second: &str) -> bool {
    let shape = |text| regex!(r"\d+").replace_all(text, "0").replace(char::is_alphabetic, "a");
    let [first, second] = [first, second].map(shape);
    first == second || !first.contains('a') && !second.contains('a')
}

/// The interval `[0, 3)` is a name.
fn leaves_bracket_open(text: &str) -> bool {
    let opens =
        |open: &[char], close: &[char]| text.matches(open).count() > text.matches(close).count();
    opens(&['[', '{'], &[']', '}']) && opens(&OPENING, &CLOSING) && !text.starts_with('"')
}

fn arrow_on<'a>(line: &TextLine<'a>) -> Option<(&'a str, &'a str)> {
    split_at_arrow(line.content()).ok()?
}

/// A title is in words. It has too many for a move, or is set off from moves that are not in words.
/// Only a rule under it shows that a line which could be a move is none.
fn is_title(lines: &[TextLine], reading: &Reading) -> Result<bool> {
    let (line, below) = (lines[0], lines[1]);
    let has_word = |line: TextLine| {
        line.text.split(|c: char| !c.is_alphabetic()).any(|word| word.chars().count() >= 3)
    };
    let width = fields(line.content()).map_or(usize::MAX, |(fields, _)| fields.len());
    let is_long = width > 2 && !reading.adjacency;
    let is_set_off = !line.is_right_above(below)
        || is_rule(below.text)
        || line.text.contains(' ') && arrow_on(&below).is_some();
    let is_move =
        arrow_on(&line).is_some() || line.text.contains("->") || line.text.contains(['{', '[']);
    let is_title = has_word(line) && !is_move && (is_long || is_set_off && !has_word(below));
    if is_title && !is_long && width > 1 && !is_rule(below.text) {
        let problem = "this may be a title, or hold a move; start a title with #";
        return Err(line.needs(Setting::Header, problem));
    }
    Ok(is_title)
}

struct MoveReader<'r, 'a, 'b> {
    graph: &'r mut Mentions<'a, 'b>,
    contest: Contest,
    /// The field before each of the first arrows.
    arrow_sources: Vec<&'r str>,
    /// How many positions the first line names, and whether no other line has named one of them.
    first_names: Id,
    is_first_line_apart: bool,
}

impl MoveReader<'_, '_, '_> {
    #[inline]
    fn position(&mut self, line: TextLine, field: &str, role: Role) -> Result<Id> {
        let role = if field.starts_with('"') { Role::Quoted } else { role };
        let id = self.graph.position(line, &name_of(field)?, role)?;
        self.is_first_line_apart &= id >= self.first_names;
        Ok(id)
    }

    /// Adds a position, and a move to each of its `options`.
    #[inline]
    fn add_moves(&mut self, line: TextLine, from: &str, options: &[&str]) -> Result<()> {
        let from = self.position(line, from, Role::Source)?;
        options.iter().try_for_each(|to| {
            let to = self.position(line, to, Role::Target)?;
            self.graph.board.add_move(from, &[to])
        })
    }

    #[inline]
    fn add_line(&mut self, line: TextLine, is_adjacency: bool) -> Result<()> {
        if let Some((fields, separator)) = plain_move(line.text).filter(|_| !is_adjacency) {
            return self.add_fields(line, &fields, separator);
        } else if line.is_blank() {
            return self.check_comment(line.raw.trim());
        }
        let (text, arrow) = (line.content(), split_at_arrow(line.content())?);
        match arrow {
            _ if is_adjacency => self.add_options(line, arrow),
            Some((from, sum)) => self.add_arrow(line, from, sum),
            None if line.raw.starts_with([',', ';']) => {
                invalid!("the position that the move is from is missing")
            }
            None => {
                let (mut fields, separator) = fields(text)?;
                // networkx ends each line with the edge's data.
                if matches!(fields[..], [_, _, data] if data == "{}" || data.starts_with("{'")) {
                    fields.pop();
                    self.contest.expect_move();
                }
                self.add_fields(line, &fields, separator)
            }
        }
    }

    fn add_arrow(&mut self, line: TextLine, from: &str, sum: &str) -> Result<()> {
        // A line with an arrow may be counted, but holds no counts.
        self.contest.note(line.number, "", Some(""));
        let may_be_labelled = |field: &str| {
            field.bytes().any(|byte| b" \t.[:".contains(&byte))
                && !field.starts_with(['"', '(', '[', '{'])
                && !field.contains('+')
        };
        if may_be_labelled(from) || may_be_labelled(sum) {
            self.graph.labelled_line.get_or_insert(line.number);
        }
        if !sum.is_empty() && !sum.contains('+') {
            return self.add_moves(line, from, &[sum]);
        }
        let from = self.position(line, from, Role::Source)?;
        let parts = split_outside(sum, |c| c == '+').filter(|_| !sum.is_empty());
        let parts: Result<Vec<Id>> = parts.map(|p| self.position(line, p, Role::Target)).collect();
        self.graph.board.add_move(from, &parts?)
    }

    /// Adds a line without an arrow, which was cut at `separator`.
    #[inline]
    fn add_fields(&mut self, line: TextLine, fields: &[&str], separator: char) -> Result<()> {
        let is_bare = !fields.iter().any(|field| field.starts_with('"'));
        // Where the names beside arrows are like `1,2`, such a line is a position.
        let has_separator = |source: &&str| marks_in(source).any(|mark| mark == separator);
        if is_bare
            && !self.arrow_sources.is_empty()
            && (self.arrow_sources.iter().all(has_separator)
                || self.graph.board.has(line.content()))
        {
            return self.add_moves(line, line.content(), &[]);
        }
        match *fields {
            [lone] => self.contest.note(line.number, lone, None),
            [from, to] if TOTALS.contains(&to) && from.parse::<u64>().is_ok() => {
                invalid!("this may be a move, or a remark; write `->`, or start a remark with #")
            }
            [from, to] if !from.ends_with(':') => {
                self.contest.note(line.number, from, Some(to));
                if is_bare && self.graph.cuts.iter().all(|cut| cut.0 != separator) {
                    self.graph.cuts.push((separator, line.number));
                }
            }
            _ => {
                fields.iter().try_for_each(|field| name_of(field).map(drop))?;
                let problem = "a move is `a b`, or `a -> b + c` to a sum; this is neither";
                return Err(Error::needs(Setting::Adjacency, problem));
            }
        }
        self.add_moves(line, fields[0], &fields[1..])
    }

    /// Adds `a b c`, `a: b c`, or `a -> b, c` which has been cut at its `arrow`.
    fn add_options(&mut self, line: TextLine, arrow: Option<(&str, &str)>) -> Result<()> {
        let text = line.content();
        let colons = || find_outside(text, |c| c == ':').map(|(at, _)| at);
        let spaced = colons().find(|&at| text[at + 1..].chars().next().is_none_or(is_separator));
        let labelled = arrow.or(spaced.map(|at| (text[..at].trim(), text[at + 1..].trim())));
        if labelled.is_none() && colons().count() == 1 && !self.graph.board.has(text) {
            invalid!("this colon may end a position, or be in a name; add a space, or quotes");
        }
        let (mut names, _) = fields(labelled.map_or(text, |(_, list)| list))?;
        let is_operator = |name: &&str| {
            let has_plus = !name.starts_with('"') && name.contains('+');
            matches!(*name, "+" | ">" | "<-")
                || labelled.is_some() && (has_plus || matches!(*name, "|" | "&" | "or"))
        };
        if names.iter().any(is_operator) {
            invalid!("only commas or spaces separate options, and no option can be a sum");
        }
        names.splice(..0, labelled.map(|(from, _)| from));
        let Some((from, options)) = names.split_first() else { invalid!("a name is missing") };
        self.add_moves(line, from, options)
    }

    /// `#1 -> #2` and `#.# ..#` are likelier moves than comments.
    fn check_comment(&self, text: &str) -> Result<()> {
        // That format lists each position as a number and a label, and then has this line.
        let board = &self.graph.board;
        if text == "#"
            && board.moves() > 1
            && board.names.len() == 2 * board.moves()
            && board.has("1")
        {
            invalid!("the Trivial Graph Format is not read; keep only the moves below this line");
        } else if regex!(r"^#+[^#\s,;][^\s,;]*(\s*->\s*|[\s,;]+)[^\s,;]*#[^\s,;]*$").is_match(text)
        {
            invalid!("this # may start a comment, or a name; add a space, or quote the name");
        }
        Ok(())
    }
}
