//! Graphviz's language, as far as it says which moves there are. It streams, and never recurses.
//!
//! Of the crates for it, `dot-parser` is under the GPL, and `graphviz-rust` holds a whole file as a
//! tree and knows neither `a -> {b c}` nor unquoted names beyond ASCII.

use super::builder::Builder;
use crate::base::error::{Result, invalid};
use crate::base::show::excerpt;
use crate::files::text::Input;

/// Groups in braces may nest this deep.
const DEEPEST: usize = 100;

#[derive(PartialEq)]
enum Token {
    /// A name, and whether it is bare, and so may be a keyword.
    Name(String, bool),
    Arrow,
    Mark(char),
    End,
}

impl Token {
    fn is(&self, keyword: &str) -> bool {
        matches!(self, Self::Name(name, true) if name.eq_ignore_ascii_case(keyword))
    }
}

/// Whether the text starts like `strict digraph name {`. An undirected `graph` counts, so that it
/// is refused.
pub fn is_graphviz(start: &str) -> bool {
    let mut input = Input::new(String::new(), Box::new(std::io::Cursor::new(start.to_owned())));
    let mut tokens = std::iter::from_fn(|| next_token(&mut input).ok())
        .take(4)
        .skip_while(|token| token.is("strict"));
    let has_keyword = tokens.next().is_some_and(|token| token.is("digraph") || token.is("graph"));
    has_keyword && tokens.take(2).any(|token| token == Token::Mark('{'))
}

pub fn read(input: &mut Input, builder: &mut Builder) -> Result<()> {
    let mut parser = Parser { input, builder, next: Token::End, groups: Vec::new(), sources: None };
    parser.read_file().map_err(|error| parser.input.place().locate(error))
}

/// A pair of braces that is open.
#[derive(Default)]
struct Group {
    /// The positions named inside. The outermost group keeps none.
    members: Vec<String>,
    /// The positions before the arrow that points at the group, if one does.
    sources: Option<Vec<String>>,
}

struct Parser<'a, 'b> {
    input: &'a mut Input,
    builder: &'a mut Builder<'b>,
    next: Token,
    groups: Vec<Group>,
    /// The positions before the arrow that has just been read.
    sources: Option<Vec<String>>,
}

impl Parser<'_, '_> {
    fn advance(&mut self) -> Result<Token> {
        Ok(std::mem::replace(&mut self.next, next_token(self.input)?))
    }

    fn skip(&mut self, token: Token) -> Result<bool> {
        Ok(self.next == token && self.advance().map(|_| true)?)
    }

    fn name(&mut self) -> Result<String> {
        match self.advance()? {
            Token::Name(name, _) => Ok(name),
            _ => invalid!("a name is missing"),
        }
    }

    fn read_file(&mut self) -> Result<()> {
        self.advance()?;
        while !self.skip(Token::Mark('{'))? {
            let token = self.advance()?;
            if token.is("graph") && !matches!(self.next, Token::End) || token == Token::End {
                invalid!("moves have a direction, so this should be a `digraph`");
            }
            if token.is("digraph") && matches!(self.next, Token::Name(..)) {
                self.advance()?;
            }
        }
        self.groups.push(Group::default());
        while !self.groups.is_empty() {
            self.step()?;
        }
        self.skip(Token::Mark(';'))?;
        if self.next != Token::End {
            invalid!("the file goes on after its graph, and should hold one");
        }
        Ok(())
    }

    /// Reads a setting, a position, or a brace.
    fn step(&mut self) -> Result<()> {
        let token = self.advance()?;
        let follows_arrow = self.sources.is_some();
        match token {
            Token::Mark('{') => self.open_group(),
            _ if token.is("subgraph") => self.open_subgraph(),
            Token::Name(..)
                if ["graph", "node", "edge"].iter().any(|keyword| token.is(keyword)) =>
            {
                if follows_arrow || self.next != Token::Mark('[') {
                    invalid!("`graph`, `node` and `edge` are keywords; put such a name in quotes");
                }
                self.attributes(token.is("edge"))
            }
            Token::Name(..) if !follows_arrow && self.skip(Token::Mark('='))? => {
                self.name().map(drop)
            }
            Token::Name(name, _) => self.position(name),
            _ if follows_arrow => invalid!("a name is missing after `->`"),
            Token::Mark('}') => self.close_group(),
            Token::Mark(';') => Ok(()),
            Token::End => invalid!("the graph's `}}` is missing, so the file may be cut short"),
            Token::Arrow => invalid!("a name is missing before `->`"),
            Token::Mark(mark) => {
                invalid!("`{mark}` cannot stand here; put a name that holds it in quotes")
            }
        }
    }

    fn position(&mut self, name: String) -> Result<()> {
        let mut names = vec![name];
        loop {
            // A port only says where the arrow is drawn.
            while self.skip(Token::Mark(':'))? {
                self.name()?;
            }
            if !self.skip(Token::Mark(','))? {
                break;
            }
            names.push(self.name()?);
        }
        if self.sources.is_none() {
            names.iter().try_for_each(|name| self.builder.add_position(name))?;
        }
        self.end_point(names)
    }

    fn open_subgraph(&mut self) -> Result<()> {
        if matches!(self.next, Token::Name(..)) && self.sources.is_none() {
            self.advance()?;
        }
        if !self.skip(Token::Mark('{'))? {
            invalid!("the positions of this subgraph should follow it, in braces");
        }
        self.open_group()
    }

    fn open_group(&mut self) -> Result<()> {
        if self.groups.len() > DEEPEST {
            invalid!("braces may nest {DEEPEST} deep");
        }
        self.groups.push(Group { members: Vec::new(), sources: self.sources.take() });
        Ok(())
    }

    fn close_group(&mut self) -> Result<()> {
        let Group { mut members, sources } = self.groups.pop().unwrap_or_default();
        if self.groups.is_empty() {
            return Ok(());
        }
        let mut seen = std::collections::HashSet::new();
        members.retain(|name| seen.insert(name.clone()));
        self.sources = sources;
        self.end_point(members)
    }

    /// Adds the moves that an arrow before `names` stands for, and reads what follows them.
    fn end_point(&mut self, names: Vec<String>) -> Result<()> {
        let sources = self.sources.take();
        sources.iter().flatten().try_for_each(|from| self.builder.add_options(from, &names))?;
        if let [_, .., group] = &mut self.groups[..] {
            group.members.extend(names.iter().cloned());
        }
        if self.skip(Token::Arrow)? {
            self.sources = Some(names);
            return Ok(());
        }
        self.attributes(sources.is_some())
    }

    fn attributes(&mut self, of_arrow: bool) -> Result<()> {
        while self.skip(Token::Mark('['))? {
            while !self.skip(Token::Mark(']'))? {
                let key = self.name()?;
                let value = if self.skip(Token::Mark('='))? { self.name()? } else { String::new() };
                if of_arrow
                    && (key == "dir" && value != "forward"
                        || key == "style" && value.contains("invis"))
                {
                    invalid!(
                        "with {key}={}, the picture shows other moves than the arrows say",
                        excerpt(&value)
                    );
                }
                let _ = self.skip(Token::Mark(','))? || self.skip(Token::Mark(';'))?;
            }
        }
        Ok(())
    }
}

fn next_token(input: &mut Input) -> Result<Token> {
    loop {
        let Some(first) = input.next_char_if(|_| true)? else { return Ok(Token::End) };
        let mut is_next =
            |wanted: char| input.next_char_if(|c| c == wanted).map(|next| next.is_some());
        match first {
            _ if first.is_whitespace() => {}
            '-' if is_next('>')? => return Ok(Token::Arrow),
            '-' if is_next('-')? => invalid!("a move has a direction; write `->`"),
            '/' if is_next('*')? => skip_block_comment(input)?,
            '/' if is_next('/')? => _ = input.next_verbatim_line()?,
            // Three backticks are the fence of a block of code.
            '#' | '`' => _ = input.next_verbatim_line()?,
            '"' => return quoted(input),
            '<' => return html(input),
            _ if first == '-' || is_in_name(first) => return bare(first, input),
            _ => return Ok(Token::Mark(first)),
        }
    }
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '.' || !c.is_ascii() && !c.is_whitespace()
}

fn bare(first: char, input: &mut Input) -> Result<Token> {
    let mut name = String::from(first);
    while let Some(c) = input.next_char_if(is_in_name)? {
        name.push(c);
    }
    // Graphviz would cut `a-b` or `a#1` in two, and `1,2` is likelier one name than two.
    let is_cut = match input.peek_char()? {
        Some('#') => true,
        Some('-') => !input.start_of_rest(2)?.ends_with(['>', '-']),
        Some(',') => {
            first.is_ascii_digit()
                && input.start_of_rest(2)?.ends_with(|c: char| c.is_ascii_digit())
        }
        _ => false,
    };
    if is_cut {
        invalid!("the name that starts with '{}' needs quotes", excerpt(&name));
    }
    Ok(Token::Name(name, true))
}

fn next_within(input: &mut Input, what: &str) -> Result<char> {
    let Some(c) = input.next_char_if(|_| true)? else { invalid!("{what} is not closed") };
    Ok(c)
}

fn quoted(input: &mut Input) -> Result<Token> {
    let mut name = String::new();
    loop {
        match next_within(input, "a quote")? {
            '"' => return Ok(Token::Name(name, false)),
            '\\' => match next_within(input, "a quote")? {
                '"' => name.push('"'),
                '\n' => {}
                other => name.extend(['\\', other]),
            },
            other => name.push(other),
        }
    }
}

fn html(input: &mut Input) -> Result<Token> {
    let mut name = String::new();
    let mut depth = 1usize;
    loop {
        let c = next_within(input, "a `<`")?;
        depth = depth + usize::from(c == '<') - usize::from(c == '>');
        if depth == 0 {
            return Ok(Token::Name(name, false));
        }
        name.push(c);
    }
}

fn skip_block_comment(input: &mut Input) -> Result<()> {
    while next_within(input, "a comment")? != '*' || input.next_char_if(|c| c == '/')?.is_none() {}
    Ok(())
}
