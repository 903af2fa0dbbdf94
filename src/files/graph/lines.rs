//! The lines of a graph below its top: moves and positions, lists of options, or a table's rows.

use super::board::BoardBuilder;
use super::contest::Contest;
use super::doubts::{Doubt, Doubts, mark, marks_in};
use super::fields::{
    Field, fields, find_outside, plain_move, separator_of, split_at_arrow, split_outside,
};
use super::names::Id;
use super::top::{GraphTop, may_hold_moves};
use crate::base::error::{Error, Result, Setting, invalid};
use crate::files::text::{Header, Input, Line, Reading, is_lost_number, is_separator, regex};

/// What a line takes in memory for each of its bytes, if its names are short.
const MEMORY_PER_BYTE: u64 = 16;
/// After a number, as in `12 moves`, these sum a graph up.
const TOTALS: [&str; 7] = ["moves", "edges", "positions", "nodes", "vertices", "states", "heaps"];

pub fn read(
    mut input: Input,
    head: &[Line],
    reading: &Reading,
    board: &mut BoardBuilder,
) -> Result<()> {
    let Some(&first) = head.first() else { return Ok(()) };
    let top = GraphTop::of(head, reading)?;
    let arrows = head.iter().filter_map(|line| split_at_arrow(line.content()).ok()?);
    let mut reader = MoveReader {
        board,
        doubts: Doubts::default(),
        contest: Contest::new(reading.header.is_none()),
        arrow_naming: arrows.map(|(from, _)| marks_in(from.0)).reduce(|all, marks| all & marks),
        separator: None,
        trusts_quotes: !top.has_header || !reading.adjacency,
    };
    if let Some((header, columns)) = &top.table {
        reader.add_table(input, header, *columns)?;
    } else {
        let above = head[..top.titles + usize::from(top.has_header)].last();
        input.skip_to(above.map_or(0, |line| line.number + 1))?;
        let budget = input.budget.clone();
        input.each_line(|line| {
            budget.check_scratch(line.text.len() as u64 * MEMORY_PER_BYTE, "a line of the file")?;
            if reading.adjacency && !line.is_blank() {
                reader.add_options(line)
            } else {
                reader.add_line(line)
            }
        })?;
    }
    let MoveReader { board, doubts, contest, .. } = reader;
    doubts.check(first, board)?;
    if let Some(title) =
        head[..top.titles].iter().find(|title| may_hold_moves(title, |name| board.has(name)))
    {
        let problem = "this may be a title, or hold moves; start a title with #";
        return Err(title.needs(Setting::Header, problem));
    }
    if let Some(number) = contest.counting_line() {
        let problem = "this may be a move, or count positions and moves as in a contest's input; \
                       of such an input, keep one line of counts and its moves";
        return Err(Line { number, ..first }.needs(Setting::Header, problem));
    }
    if let [positions, ref others @ ..] = top.counts[..] {
        let moves = board.moves();
        if !reading.adjacency && !others.contains(&(moves as u64)) {
            return Err(first.error(format!(
                "this does not count the {moves} moves below; keep only the moves"
            )));
        }
        board.announced = Some(positions);
    }
    Ok(())
}

struct MoveReader<'a, 'b> {
    board: &'a mut BoardBuilder<'b>,
    doubts: Doubts,
    contest: Contest,
    /// The marks that the name before each of the first arrows has, if there are arrows.
    arrow_naming: Option<u16>,
    /// That of the first move which has one other than spaces.
    separator: Option<char>,
    /// Whether a name in quotes is beyond doubt. A spreadsheet quotes a cell that lists options.
    trusts_quotes: bool,
}

impl MoveReader<'_, '_> {
    #[inline]
    fn position(&mut self, line: Line, field: Field, is_target: bool) -> Result<Id> {
        let name = field.name()?;
        if !field.is_quoted() || !self.trusts_quotes {
            self.doubts.note_name(line, &name, is_target);
        }
        self.board.position(&name)
    }

    /// Adds a position, and a move to each of its `options`.
    #[inline]
    fn add_moves(&mut self, line: Line, from: Field, options: &[Field]) -> Result<()> {
        if options.is_empty()
            && from.0.contains(|c: char| !c.is_alphanumeric() && c != '_')
            && !from.is_quoted()
        {
            self.doubts.note(line, Doubt::Lone, from.0);
        }
        let from = self.position(line, from, false)?;
        options.iter().try_for_each(|&to| {
            let to = self.position(line, to, true)?;
            self.board.add_move(from, &[to])
        })
    }

    #[inline]
    fn add_line(&mut self, line: Line) -> Result<()> {
        match plain_move(line.text) {
            Some((from, '>', to)) => {
                self.contest.may_fit = false;
                return self.add_moves(line, Field(from), &[Field(to)]);
            }
            Some((from, separator, to)) => {
                return self.add_fields(line, &[Field(from), Field(to)], separator);
            }
            None if line.is_blank() => return check_comment(line.raw.trim(), self.board),
            None => {}
        }
        let text = line.content();
        if let Some((from, sum)) = split_at_arrow(text)? {
            return self.add_arrow(line, from, sum);
        }
        let separator = separator_of(line.text, self.separator);
        match fields(text, separator)?[..] {
            [_] if text.starts_with(separator) => {
                invalid!("the position that the move is from is missing")
            }
            // networkx ends each line with the edge's data.
            [from, to, Field(data)] if data == "{}" || data.starts_with("{'") => {
                self.add_fields(line, &[from, to], separator)
            }
            ref fields => self.add_fields(line, fields, separator),
        }
    }

    fn add_arrow(&mut self, line: Line, from: Field, sum: &str) -> Result<()> {
        self.contest.may_fit = false;
        let may_be_labelled = |name: &str| {
            name.starts_with(|c: char| !"\"([{".contains(c))
                && name.contains([' ', '\t', '.', '[', ':'])
                && !name.contains('+')
        };
        let source = self.position(line, from, false)?;
        if self.doubts.has_room(Doubt::Label)
            && let Some(name) = [from.0, sum].into_iter().find(|name| may_be_labelled(name))
        {
            self.doubts.note(line, Doubt::Label, name);
        }
        if !sum.is_empty() && !sum.contains('+') {
            let target = self.position(line, Field(sum), true)?;
            return self.board.add_move(source, &[target]);
        }
        let parts = split_outside(sum, |c| c == '+').filter(|_| !sum.is_empty());
        let parts =
            parts.map(|part| self.position(line, part, true)).collect::<Result<Vec<_>>>()?;
        self.board.add_move(source, &parts)
    }

    /// Adds a line without an arrow, which was cut at `separator`.
    #[inline]
    fn add_fields(&mut self, line: Line, fields: &[Field], separator: char) -> Result<()> {
        let is_bare = !fields.iter().any(|field| field.is_quoted());
        // Where the names beside arrows are like `1,2`, such a line is a position.
        if is_bare
            && self
                .arrow_naming
                .is_some_and(|marks| marks & mark(separator) != 0 || self.board.has(line.content()))
        {
            return self.add_moves(line, Field(line.content()), &[]);
        }
        match *fields {
            [lone] => self.contest.note(line.number, lone.0, None),
            [from, to] if TOTALS.contains(&to.0) && from.0.parse::<u64>().is_ok() => {
                invalid!(
                    "this may be a move, or a remark; write a move with `->`, and a remark after #"
                )
            }
            [from, to] if !from.0.ends_with(':') => {
                self.contest.note(line.number, from.0, Some(to.0));
                self.separator = self.separator.or((separator != ' ').then_some(separator));
                if is_bare && separator != '\t' && self.doubts.has_room(Doubt::Pair) {
                    self.doubts.note(line, Doubt::Pair, line.content());
                }
            }
            _ => {
                fields.iter().try_for_each(|field| field.name().map(drop))?;
                let problem =
                    "a move is `a b`, and a move to a sum is `a -> b + c`; this is neither";
                return Err(Error::needs(Setting::Adjacency, problem));
            }
        }
        self.add_moves(line, fields[0], &fields[1..])
    }

    /// Adds `a b c`, `a: b c` or `a -> b, c`.
    fn add_options(&mut self, line: Line) -> Result<()> {
        let text = line.content();
        let colons = || find_outside(text, |c| c == ':');
        let spaced = colons().find(|&at| text[at + 1..].chars().next().is_none_or(is_separator));
        let (label, list) = match (split_at_arrow(text)?, spaced) {
            (Some((from, list)), _) => (Some(from), list),
            (None, Some(at)) => (Some(Field(text[..at].trim())), text[at + 1..].trim()),
            (None, None) if colons().count() == 1 && !self.board.has(text) => {
                invalid!("this colon may end a position, or be in a name; add a space, or quotes")
            }
            (None, None) => (None, text),
        };
        let mut names = fields(list, separator_of(list, None))?;
        let is_in_sum = |name: &Field| {
            name.0 == "+" || label.is_some() && !name.is_quoted() && name.0.contains('+')
        };
        if names.iter().any(is_in_sum) {
            invalid!("this + may make a sum, which a list of options cannot hold");
        }
        if matches!(names[..], [_, Field("|" | "&" | "or"), _, ..]) && label.is_some() {
            invalid!("only commas or spaces separate options");
        }
        names.splice(..0, label);
        let Some((&from, options)) = names.split_first() else { invalid!("a name is missing") };
        self.add_moves(line, from, options)
    }

    /// Programs quote any cell, so in a table quotes settle no doubt.
    fn add_table(&mut self, input: Input, header: &Header, columns: [usize; 2]) -> Result<()> {
        let [from_name, to_name] = columns.map(|place| &header.names[place]);
        let mut rows = header.rows(input)?;
        while let Some(row) = rows.next_row()? {
            let (line, [from, to]) = (row.line, columns.map(|place| row.cell(place)));
            if from.is_empty() || is_lost_number(from) && !to.is_empty() && !self.board.has(from) {
                return Err(line.error("the position that the move is from is missing"));
            } else if from.eq_ignore_ascii_case(from_name) && to.eq_ignore_ascii_case(to_name) {
                return Err(line.error("the header is repeated; delete this line"));
            } else if row.cells.len() == 1
                && from.contains(is_separator)
                && !line.raw.starts_with('"')
            {
                return Err(line.error("this row lacks the header's separator"));
            }
            self.doubts.note_name(line, from, false);
            let from = self.board.position(from)?;
            if !to.is_empty() {
                self.doubts.note_name(line, to, true);
                let to = self.board.position(to)?;
                self.board.add_move(from, &[to])?;
            }
        }
        Ok(())
    }
}

/// `#1 -> #2` and `#.# ..#` are likelier moves than comments.
fn check_comment(text: &str, board: &BoardBuilder) -> Result<()> {
    // That format lists each position as a number and a label, and then has this line.
    let moves = board.moves();
    if text == "#" && moves > 1 && board.positions() == 2 * moves && board.has("1") {
        invalid!("the Trivial Graph Format is not read; keep only the moves below this line");
    }
    if text.starts_with('#')
        && regex!(r"^#+[^#\s,;][^\s,;]*(\s*->\s*|[\s,;]+)[^\s,;]*#[^\s,;]*$").is_match(text)
    {
        invalid!("this # may start a comment, or a name; add a space, or quote the name");
    }
    Ok(())
}
