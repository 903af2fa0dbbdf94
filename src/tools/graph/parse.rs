//! Reading a graph: Graphviz, or lines that are each held to the file's [`Shape`].

use super::builder::Builder;
use super::doubts::{Doubts, mark, marks_in};
use super::entry::{self, ARROW, Entry, is_total, plain_move, unquoted};
use super::shape::{Layout, Shape, is_remark};
use super::{Board, dot};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result, Setting, invalid};
use crate::base::show::excerpt;
use crate::files::text::{Input, Line, Reading, Splitter, unquoted_matches};

/// The graph, and whether it was read by lines, which is when `reading` has a say.
pub(super) fn read(input: Input, reading: &Reading, budget: &Budget) -> Result<(Board, bool)> {
    let mut input = input.within(budget);
    let mut builder = Builder::new(budget);
    let is_by_lines = !dot::is_graphviz(input.start()?);
    let mut announced = None;
    if is_by_lines {
        announced = read_lines(&mut input, reading, &mut builder)?;
    } else {
        dot::read(&mut input, &mut builder)?;
    }
    let board = builder.finish()?;
    if board.names.len() == 0 && announced.is_none() {
        invalid!("{} holds no position; write one move on each line, as in `a b`", input.name);
    }
    Ok((Board { announced, ..board }, is_by_lines))
}

/// Returns the number of positions that a contest's header announces.
fn read_lines(input: &mut Input, reading: &Reading, builder: &mut Builder) -> Result<Option<u64>> {
    let head = input.head()?;
    let shape = Shape::of(&head.lines(), reading)?;
    let mut reader = Reader {
        shape: &shape,
        builder,
        doubts: Doubts::default(),
        odd_position: None,
        interlude: None,
    };
    let mut splitter = Splitter::default();
    input.each_line(1, |line| reader.add(line, &mut splitter))?;
    reader.builder.flush()?;
    let first = Line { number: shape.first_line, ..input.place() };
    reader.doubts.check(first, reader.builder)?;
    if let (Some([_, moves]), Some(interlude)) = (shape.counts, reader.interlude)
        && interlude.starts_queries(
            moves.saturating_add(reading.header.is_none().into()),
            reader.builder.moves(),
        )
    {
        let counts = Line { number: shape.counts_line, ..first };
        return Err(counts.error(
            "this may count the moves, as in a contest's input; delete the queries below them",
        ));
    }
    if reading.header == Some(true) {
        return Ok(shape.counts.map(|[positions, _]| positions));
    }
    if let Some(number) =
        reader.odd_position.filter(|_| builder.moves() == 0 && reading.header.is_none())
    {
        return Err(
            Line { number, ..first }.error("no line holds a move; write each as `a b` or `a -> b`")
        );
    }
    check_first_line(&shape, first, builder).map(|()| None)
}

/// Refuses a first line that the rest of the graph shows may be no part of it.
fn check_first_line(shape: &Shape, first: Line, graph: &Builder) -> Result<()> {
    if let Some([positions, moves]) = shape.counts
        && moves.checked_add(1) == Some(graph.moves() as u64)
    {
        let problem = format!(
            "`{positions} {moves}` may be a move, or a header that counts positions and moves"
        );
        return Err(match shape.counts_line == first.number {
            true => first.needs(Setting::Header, problem),
            false => Line { number: shape.counts_line, ..first }
                .needs(Setting::Header, problem + "; delete the line above it"),
        });
    }
    match shape.possible_title {
        Some([names, unused]) if graph.moves() >= names && !graph.uses_again(unused, names - 1) => {
            Err(first.needs(
                Setting::Header,
                "no other move touches this line, so it may be a title; start a title with #",
            ))
        }
        _ => Ok(()),
    }
}

struct Reader<'a, 'b> {
    shape: &'a Shape,
    builder: &'a mut Builder<'b>,
    doubts: Doubts,
    /// The first line with a lone name like `a-b`, which may be a move in another notation.
    odd_position: Option<usize>,
    interlude: Option<Interlude>,
}

/// The first lone number below a line of counts. In a contest's input, it counts the queries or
/// tokens that follow.
#[derive(Clone, Copy)]
struct Interlude {
    moves_above: usize,
    number: usize,
}

impl Interlude {
    /// Whether it stands right after the `counted` moves, and counts the lines or the numbers in
    /// the rest of `all`.
    fn starts_queries(self, counted: u64, all: usize) -> bool {
        let below = all - self.moves_above;
        self.moves_above as u64 == counted
            && below > 0
            && (self.number == below || self.number == 2 * below)
    }
}

impl Reader<'_, '_> {
    #[inline]
    fn add(&mut self, line: Line, splitter: &mut Splitter) -> Result<()> {
        let Some((from, between, to)) = plain_move(line.text).filter(|_| line.comment.is_empty())
        else {
            return self.add_with_care(line, splitter);
        };
        // A line without an arrow may be in doubt, until enough of its kind have been noted.
        let is_pair = || {
            self.shape.is_plain
                && between.as_bytes() == [self.shape.separator]
                && self.doubts.knows_pairs()
        };
        match self.shape.layout {
            _ if line.number < self.shape.first_line => self.add_with_care(line, splitter),
            Layout::Moves if between == ARROW || is_pair() && !is_total(from, to) => {
                self.builder.add_plain_move(from, to)
            }
            Layout::Headed { is_reversed: false } if is_pair() => self.add_row(from, Some(to)),
            _ => self.add_with_care(line, splitter),
        }
    }

    fn add_with_care(&mut self, line: Line, splitter: &mut Splitter) -> Result<()> {
        let is_above = line.number < self.shape.first_line;
        if line.is_blank() || !is_above {
            entry::check_comment(line)?;
        }
        if is_above || line.is_blank() || is_remark(line.text) {
            return Ok(());
        }
        match self.shape.layout {
            Layout::Table { ref header, from, to } => {
                let cells = header.cells(splitter, line)?;
                self.add_row(cells[from], Some(cells[to]).filter(|to| !to.is_empty()))
            }
            Layout::Adjacency => self.add_options(line, splitter),
            Layout::Moves | Layout::Headed { .. } => {
                match Entry::of(line, self.shape.separator, splitter)? {
                    Entry::Arrow(from, sum) => self.add_sum(line, from, sum),
                    Entry::Fields(fields, separator) => self.add_fields(line, &fields, separator),
                }
            }
        }
    }

    /// Adds a row under a header.
    fn add_row(&mut self, from: &str, to: Option<&str>) -> Result<()> {
        let is_lost =
            |name: &str| matches!(name, "" | "NA" | "NaN" | "nan" | "N/A" | "#N/A" | "NULL");
        if is_lost(from) {
            invalid!("the position that the move is from is missing");
        }
        let are = |a: &str, b: &str| {
            from.eq_ignore_ascii_case(a) && to.is_some_and(|to| to.eq_ignore_ascii_case(b))
        };
        match to {
            _ if are("from", "to") || are("source", "target") => {
                invalid!("the header is repeated; delete this line")
            }
            Some(to) if is_lost(to) => {
                invalid!("{to} may be a position, or stand for no move; leave the cell empty")
            }
            Some(to) => self.builder.add_move(from, &[to]),
            None => self.builder.add_position(from),
        }
    }

    fn add_sum(&mut self, line: Line, from: &str, sum: &str) -> Result<()> {
        // Most moves leave one position, and need no list.
        match sum.is_empty() || sum.as_bytes().contains(&b'+') {
            true => self.add_parts(line, from, &mut entry::parts(sum).collect::<Vec<_>>()),
            false => self.add_parts(line, from, &mut [sum]),
        }
    }

    fn add_parts(&mut self, line: Line, from: &str, parts: &mut [&str]) -> Result<()> {
        self.note(line, from, parts)?;
        if let [to] = parts {
            self.doubts.note_arrow(line, from, to);
        }
        parts.iter_mut().for_each(|part| *part = unquoted(part));
        let from = unquoted(from);
        if from.is_empty() || parts.contains(&"") {
            invalid!("a name is missing beside `->` or `+`");
        }
        self.builder.add_move(from, parts)
    }

    /// Notes the doubts about those names that are not in quotes.
    fn note(&mut self, line: Line, from: &str, targets: &[&str]) -> Result<()> {
        if !is_quoted(from) {
            self.doubts.note_source(line, from)?;
        }
        targets
            .iter()
            .filter(|to| !is_quoted(to))
            .try_for_each(|to| self.doubts.note_target(line, to))
    }

    fn add_fields(&mut self, line: Line, fields: &[&str], separator: u8) -> Result<()> {
        let text = line.content();
        let has_quotes = text.contains('"');
        let is_one_name = marks_in(text) & self.shape.naming & mark(separator.into()) != 0
            && !has_quotes
            || self.shape.arrow_names.contains(text);
        let is_reversed = matches!(self.shape.layout, Layout::Headed { is_reversed: true });
        let (from, to) = match *fields {
            _ if is_one_name => (text, None),
            [_] if is_reversed && text.len() < line.text.len() => {
                invalid!("the position that the move is from is missing")
            }
            [lone] => (lone, None),
            [to, from] if is_reversed => (from, Some(to)),
            [from, to] if !from.ends_with(':') => (from, Some(to)),
            _ => {
                let problem =
                    "a move is `a b`, and a move to a sum is `a -> b + c`; this line is neither";
                return Err(Error::needs(Setting::Adjacency, problem));
            }
        };
        if to.is_none() && !from.chars().all(|c| c.is_alphanumeric() || c == '_') {
            self.odd_position.get_or_insert(line.number);
        }
        if !has_quotes && to.is_some_and(|to| is_total(from, to)) {
            invalid!(
                "this may be a move, or a remark on the graph; write a move with `->`, and start \
                 a remark with #"
            );
        }
        if to.is_some() {
            self.doubts.note_pair(line, separator);
        } else if self.shape.counts.is_some()
            && self.interlude.is_none()
            && line.number > self.shape.counts_line
        {
            self.builder.flush()?;
            self.interlude = from
                .parse()
                .ok()
                .map(|number| Interlude { moves_above: self.builder.moves(), number });
        }
        if !has_quotes {
            self.note(line, from, to.as_slice())?;
        }
        if matches!(self.shape.layout, Layout::Headed { .. }) {
            return self.add_row(from, to);
        }
        refuse_loose_list(text, fields)?;
        match to {
            Some(to) => self.builder.add_move(from, &[to]),
            None => self.builder.add_position(from),
        }
    }

    /// Adds `a b c`, `a: b c` or `a -> b, c`.
    fn add_options(&mut self, line: Line, splitter: &mut Splitter) -> Result<()> {
        let text = line.content();
        let colon = unquoted_matches(text, ":")
            .find(|&at| text[at + 1..].chars().next().is_none_or(char::is_whitespace));
        let (label, rest) = match (Entry::of(line, b' ', splitter), colon) {
            (Ok(Entry::Arrow(from, rest)), _) => (Some(from.to_string()), rest.to_string()),
            (_, Some(at)) => {
                (Some(text[..at].trim().to_string()), text[at + 1..].trim().to_string())
            }
            _ => (None, text.to_string()),
        };
        let Entry::Fields(fields, _) = Entry::of(Line { text: &rest, ..line }, b' ', splitter)?
        else {
            invalid!("a line has one position, so it has one `->`")
        };
        let names: Vec<&str> = label.as_deref().map(unquoted).into_iter().chain(fields).collect();
        let Some((from, options)) = names.split_first().filter(|(from, _)| !from.is_empty()) else {
            invalid!("the position that the moves are from is missing")
        };
        if let Some(sum) =
            options.iter().find(|name| name.contains('+') && (label.is_some() || name.len() == 1))
        {
            invalid!(
                "'{}' may be part of a sum, which a list of options cannot hold",
                excerpt(sum)
            );
        }
        if !text.contains('"') {
            refuse_loose_list(&rest, &names[usize::from(label.is_some())..])?;
            self.note(line, from, options)?;
        }
        self.builder.add_options(from, options)
    }
}

fn is_quoted(name: &str) -> bool {
    name.starts_with('"') && unquoted(name) != name
}

/// In `a b, c` the space may separate as the comma does. A spreadsheet puts no space after its
/// commas.
fn refuse_loose_list(text: &str, fields: &[&str]) -> Result<()> {
    let is_loose = (text.contains(", ") || text.contains("; ")) && !text.contains(['"', '\t']);
    match fields
        .iter()
        .find(|field| is_loose && fields.len() > 1 && marks_in(field) & mark(' ') != 0)
    {
        Some(field) => invalid!(
            "'{}' may be one name or several; put a name in quotes, or use `->`",
            excerpt(field)
        ),
        None => Ok(()),
    }
}
