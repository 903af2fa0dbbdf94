//! Graphviz's language, by the grammar at <https://graphviz.org/doc/info/lang.html>. It streams.
//!
//! Of the crates for it, `dot-parser` is under the GPL, and `graphviz-rust` holds a whole file as a
//! tree and knows neither `a -> {b c}` nor unquoted names beyond ASCII.

use std::collections::{BTreeSet, HashMap};

use super::board::BoardBuilder;
use super::dot_tokens::DotToken::{self, Arrow, End, Keyword, Mark, Name};
use super::dot_tokens::next_token;
use super::names::Id;
use crate::base::error::{Error, Result, invalid};
use crate::base::show::excerpt;
use crate::files::text::{Input, TextLine};

/// Subgraphs may nest this deep, which bounds the parser's stack.
const MOST_DEPTH: usize = 100;
/// What an end of an arrow takes in memory beside its name, and what each of its members does.
const BYTES_PER_END: usize = 256;
const BYTES_PER_MEMBER: usize = 16;

/// Whether `lines` start like `strict digraph name {`. An undirected `graph` counts, so that it is
/// refused.
pub fn is_graphviz(lines: &[TextLine]) -> bool {
    let Ok(mut start) = Input::of_lines(lines) else { return false };
    let tokens: Vec<DotToken> =
        std::iter::from_fn(|| next_token(&mut start).ok()).take(4).collect();
    match tokens.strip_prefix(&[Keyword("strict")]).unwrap_or(&tokens) {
        [Keyword("digraph" | "graph"), Mark(b'{'), ..]
        | [Keyword("digraph" | "graph"), _, Mark(b'{' | b'+'), ..] => true,
        // A comment may be longer than the head.
        _ => tokens.is_empty() && lines.first().is_some_and(|line| line.text.starts_with("/*")),
    }
}

pub fn read(input: Input, board: &mut BoardBuilder) -> Result<()> {
    let mut parser = DotParser { input, board, next: End, depth: 0 };
    parser.graph().map_err(|error| parser.input.line(parser.input.number).locate(error))
}

#[derive(Default)]
struct Subgraph {
    /// The whole graph keeps none.
    members: BTreeSet<Id>,
    /// Those right inside it that have a name. Naming one again adds to it.
    named: HashMap<String, Subgraph>,
}

/// What stands at one end of an arrow.
enum Endpoint {
    Positions(Vec<Id>),
    /// Its members are those that it has when the statement ends.
    Named(String),
}

struct DotParser<'a, 'b> {
    input: Input,
    board: &'a mut BoardBuilder<'b>,
    next: DotToken,
    depth: usize,
}

impl DotParser<'_, '_> {
    fn advance(&mut self) -> Result<DotToken> {
        Ok(std::mem::replace(&mut self.next, next_token(&mut self.input)?))
    }

    fn skip(&mut self, token: DotToken) -> Result<bool> {
        Ok(self.next == token && self.advance().map(|_| true)?)
    }

    fn optional_name(&mut self) -> Result<Option<String>> {
        matches!(self.next, Name { .. }).then(|| self.name()).transpose()
    }

    fn name(&mut self) -> Result<String> {
        let Name { text, is_quoted } = &mut self.next else { return Err(self.missing_name()) };
        let (mut text, is_quoted) = (std::mem::take(text), *is_quoted);
        self.advance()?;
        while is_quoted && self.skip(Mark(b'+'))? {
            let Name { text: more, is_quoted: true } = self.advance()? else {
                invalid!("`+` joins quoted text")
            };
            text += &more;
            self.input.budget.check_scratch(text.len() as u64, "a name")?;
        }
        Ok(text)
    }

    fn missing_name(&self) -> Error {
        Error::Invalid(match self.next {
            End => "the graph's `}` is missing, so the file may be cut short".into(),
            _ => "a name is missing; one that is a keyword, or has a mark, needs quotes".into(),
        })
    }

    fn graph(&mut self) -> Result<()> {
        self.advance()?;
        self.skip(Keyword("strict"))?;
        if !self.skip(Keyword("digraph"))? {
            invalid!("moves have a direction, so this should be a `digraph`");
        }
        self.optional_name()?;
        self.body(&mut Subgraph::default())?;
        self.skip(Mark(b';'))?;
        if self.next != End {
            invalid!("the file goes on after its graph, and should hold one");
        }
        Ok(())
    }

    /// Statements in braces.
    fn body(&mut self, graph: &mut Subgraph) -> Result<()> {
        if !self.skip(Mark(b'{'))? || self.depth > MOST_DEPTH {
            invalid!("statements should follow in braces, which may nest {MOST_DEPTH} deep");
        }
        self.depth += 1;
        while !self.skip(Mark(b'}'))? {
            match self.next {
                Mark(b';') => _ = self.advance()?,
                Keyword(keyword @ ("graph" | "node" | "edge")) => {
                    self.advance()?;
                    if self.next != Mark(b'[') {
                        invalid!("`{keyword}` is a keyword; put such a name in quotes");
                    }
                    self.attributes(keyword == "edge")?;
                }
                _ => self.statement(graph)?,
            }
        }
        self.depth -= 1;
        Ok(())
    }

    /// A setting, or endpoints with arrows between them.
    fn statement(&mut self, graph: &mut Subgraph) -> Result<()> {
        let first_name = self.optional_name()?;
        if first_name.is_some() && self.skip(Mark(b'='))? {
            return self.name().map(drop);
        }
        let bytes_before = self.board.reader_bytes;
        let mut endpoints = vec![self.endpoint(first_name, graph)?];
        while self.skip(Arrow)? {
            let name = self.optional_name()?;
            endpoints.push(self.endpoint(name, graph)?);
        }
        self.attributes(endpoints.len() > 1)?;
        // Beyond this statement, only subgraphs that are open or have a name hold anything.
        if endpoints.iter().all(|end| matches!(end, Endpoint::Positions(_))) && self.depth == 1 {
            self.board.reader_bytes = bytes_before;
        }
        let members = |end: &Endpoint| match end {
            Endpoint::Positions(positions) => positions.clone(),
            Endpoint::Named(name) => graph.named[name].members.iter().copied().collect(),
        };
        for pair in endpoints.windows(2) {
            let targets = members(&pair[1]);
            for from in members(&pair[0]) {
                targets.iter().try_for_each(|&to| self.board.add_move(from, &[to]))?;
            }
        }
        Ok(())
    }

    /// Positions, if their `first_name` has been read, and else a subgraph.
    fn endpoint(&mut self, first_name: Option<String>, graph: &mut Subgraph) -> Result<Endpoint> {
        let (mut name, mut inner) = (None, Subgraph::default());
        let new_members: Vec<Id> = if let Some(first) = first_name {
            self.positions(first)?
        } else if self.next == Mark(b'{') || self.next == Keyword("subgraph") {
            name = if self.skip(Keyword("subgraph"))? { self.optional_name()? } else { None };
            inner = name.as_ref().and_then(|name| graph.named.remove(name)).unwrap_or(inner);
            let earlier = std::mem::take(&mut inner.members);
            self.body(&mut inner)?;
            std::mem::replace(&mut inner.members, earlier).into_iter().collect()
        } else {
            return Err(self.missing_name());
        };
        graph.members.extend(new_members.iter().filter(|_| self.depth > 1));
        self.board.reader_bytes += BYTES_PER_END + BYTES_PER_MEMBER * new_members.len();
        let Some(name) = name else { return Ok(Endpoint::Positions(new_members)) };
        self.board.reader_bytes += name.len();
        inner.members.extend(new_members);
        graph.named.insert(name.clone(), inner);
        Ok(Endpoint::Named(name))
    }

    /// Beyond the grammar, Graphviz takes several positions with commas between them.
    fn positions(&mut self, mut name: String) -> Result<Vec<Id>> {
        let mut positions = Vec::new();
        loop {
            positions.push(self.board.position(&name)?);
            self.board.reader_bytes += 2 * size_of::<Id>();
            // A port only says where the arrow is drawn.
            while self.skip(Mark(b':'))? {
                self.name()?;
            }
            if !self.skip(Mark(b','))? {
                return Ok(positions);
            }
            let is_number = name.parse::<i64>().is_ok();
            name = self.name()?;
            if is_number && name.parse::<i64>().is_ok() && (self.depth == 1 || self.next == Arrow) {
                invalid!("a name like 1,2 needs quotes, and several numbers need braces");
            }
        }
    }

    fn attributes(&mut self, of_arrow: bool) -> Result<()> {
        while self.skip(Mark(b'['))? {
            while !self.skip(Mark(b']'))? {
                let key = self.name()?;
                let value = if self.skip(Mark(b'='))? { self.name()? } else { String::new() };
                let hides_move = key == "dir" && !matches!(&*value, "forward" | "")
                    || key == "style" && value.contains("invis");
                if of_arrow && hides_move {
                    let value = excerpt(&value);
                    invalid!("with {key}={value}, the picture shows other moves than the arrows");
                }
                _ = self.skip(Mark(b','))? || self.skip(Mark(b';'))?;
            }
        }
        Ok(())
    }
}
