//! From the ways that people write a game to its rules.

use super::{
    AllBut, Code, Digit, Game, MoveSet, Named, Rule, Rules, Run, Subtraction, names, rule,
};
use crate::base::error::{Error, Result, invalid};
use crate::base::number::{parse_heap, to_ascii};
use crate::base::show::excerpt;

const MAX_DIGITS: usize = 100_000;
const MAX_SET_ITEMS: usize = 10_000_000;

/// Reads the files that notations name.
pub trait Files {
    /// The set of `sub:@FILE`.
    fn set(&self, path: &str) -> Result<MoveSet>;

    /// The first `characters` of the file of `rule:@FILE`, and what messages call the file.
    fn text(&self, path: &str, characters: usize) -> Result<(String, String)>;
}

/// Reads any notation or name.
pub fn parse(typed: &str, files: &dyn Files) -> Result<Game> {
    let typed = typed.trim();
    if Rule::is_meant_by(typed) {
        return parse_rule(typed, files);
    }
    if let Some(slice) = parse_slice(typed, |whole| parse(whole, files)) {
        return slice;
    }
    // A path keeps its letter case and its characters.
    if let Some((kind, path)) = typed.split_once(['@', '＠'])
        && let Some((make, "")) = set_kind(to_ascii(kind).to_lowercase().trim())
    {
        return Ok(make(files.set(path.trim())?)?.read_from(path.trim()));
    }
    parse_text(to_ascii(typed).to_lowercase().trim())
}

fn parse_rule(typed: &str, files: &dyn Files) -> Result<Game> {
    let is_header = |start: &str| {
        to_ascii(start).split_once(':').is_some_and(|(_, rest)| rest.trim().is_empty())
    };
    match typed.split_once(['@', '＠']).filter(|(start, _)| is_header(start)) {
        Some((header, path)) => {
            // One character more shows that a file is too long.
            let (text, name) = files.text(path.trim(), rule::MOST_CHARACTERS + 1)?;
            Ok(own_game(Rule::parse_file(header, &name, &text)?).read_from(path.trim()))
        }
        None => Rule::parse(typed).map(own_game),
    }
}

fn own_game(rule: Rule) -> Game {
    Game::new(Rules::Own(rule.into()))
}

/// `None` unless `text` starts with `along(...):` or `antidiagonals:`.
fn parse_slice(text: &str, whole: impl FnOnce(&str) -> Result<Game>) -> Option<Result<Game>> {
    let (order, rest) = text.split_once(':').filter(|_| text.starts_with(['a', 'A']))?;
    let order = order.trim_end().to_lowercase();
    let coordinates = order.strip_prefix("along");
    // A slice has no coordinates, and this keeps the recursion shallow.
    let is_nested =
        ["along", "anti"].iter().any(|word| rest.trim_start().to_lowercase().starts_with(word));
    (!is_nested && (coordinates.is_some() || order == "antidiagonals")).then(|| {
        let whole = whole(rest.trim_start())?;
        coordinates.map_or_else(|| whole.antidiagonals(), |coordinates| whole.along(coordinates))
    })
}

/// Reads a notation that names no file.
fn parse_alone(text: &str) -> Result<Game> {
    if Rule::is_meant_by(text) {
        return Rule::parse(text).map(own_game);
    }
    parse_slice(text, parse_alone).unwrap_or_else(|| parse_text(&text.to_lowercase()))
}

/// What a table or a checkpoint calls a game: its canonical notation, and after that of a rule its
/// twin as a comment, for a reader that knows no rules.
pub fn stored(game: &Game) -> String {
    game.twin().map_or_else(|| game.to_string(), |twin| format!("{game} # {twin}"))
}

/// Reads that or the canonical notation alone, which is of a game on heaps.
pub fn parse_stored(bytes: &[u8]) -> Option<Game> {
    let text = str::from_utf8(bytes).ok()?;
    let (canonical, _) = text.split_once(" # ").unwrap_or((text, ""));
    let game = parse_alone(canonical).ok().filter(|game| game.dimensions() == 1)?;
    (game.to_string() == text || stored(&game) == text).then_some(game)
}

pub(super) fn parse_text(text: &str) -> Result<Game> {
    if let Some((name, notation)) = names::look_up(text) {
        return parse_alone(notation).map(|game| game.called(name));
    }
    if let Some((make, items)) = set_kind(text) {
        return make(parse_set(items)?);
    }
    let shown = excerpt(text);
    match text.split_once('.') {
        _ if text.is_empty() => {
            invalid!("no game given; try 0.77, sub:1,3,4 or a name such as kayles")
        }
        _ if text.starts_with(['{', '[', '(']) => subtraction(parse_set(text)?),
        None if text.bytes().all(|byte| byte.is_ascii_digit()) => {
            let leading =
                if matches!(text, "0" | "4" | "8") { format!("{text}.0, ") } else { String::new() };
            invalid!(
                "{shown} is ambiguous; write {leading}0.{shown} for a code, or sub:{shown} for a \
                 subtraction set"
            )
        }
        Some((before, after))
            if !after.starts_with('.') && !text.contains(',') && is_before_dot(before) =>
        {
            parse_code(before, after).map_err(|error| match error {
                Error::Invalid(problem) => {
                    Error::Invalid(format!("in the code {shown}, {problem}"))
                }
                other => other,
            })
        }
        _ if text.starts_with(|c: char| c.is_ascii_digit()) && text.contains(',') => {
            match text.strip_prefix("0,") {
                Some(digits) if !digits.contains(',') => {
                    invalid!("a code is written with a dot: 0.{}", excerpt(digits))
                }
                _ => subtraction(parse_set(text)?),
            }
        }
        _ if parse_set(text).is_ok() => {
            invalid!(
                "{shown} is not a game; for a subtraction set write sub:{}",
                shown.replace(", ", ",").replace(' ', ",")
            )
        }
        _ => {
            let sets = Named::PLAIN.iter().map(|(name, _)| format!("sub:{name}"));
            match names::nearest(text, names::games().map(String::from).chain(sets)) {
                Some(name) => invalid!("no game is called '{shown}'; did you mean {name}?"),
                None => invalid!(
                    "'{shown}' is not a game; try a code (0.77), a set (sub:1,3,4) or a name \
                     (kayles)"
                ),
            }
        }
    }
}

fn is_before_dot(text: &str) -> bool {
    let digits = text.trim_end_matches('!');
    digits == "c" || digits.bytes().all(|byte| byte.is_ascii_digit())
}

fn parse_code(before: &str, after: &str) -> Result<Game> {
    if after.len() > 2 * MAX_DIGITS
        || after.matches(|c: char| c.is_ascii_hexdigit()).count() > MAX_DIGITS
    {
        return Err(Error::Limit(format!("a code may have at most {MAX_DIGITS} digits")));
    }
    let mut prefix = parse_digits(if before.is_empty() { "0" } else { before })?;
    if prefix.len() != 1 || prefix[0].bits() % 4 != 0 {
        invalid!("the digit before the dot takes no token, so it must be 0, 4, 8 or C");
    }
    if before.is_empty() && after.is_empty() {
        invalid!("there is no digit");
    }
    let block = if let Some(digits) = after.strip_suffix("...") {
        let digits = parse_digits(digits)?;
        prefix.extend(&digits);
        match digits[..] {
            [.., before, last] if before == last && !ends_in_longer_block(&digits) => vec![last],
            _ => invalid!(
                "it is unclear what the dots repeat; put that in brackets, as in 0.[12] or 0.6[1]"
            ),
        }
    } else if let Some((digits, block)) = after.split_once(['[', '(']) {
        let Some(block) = block.strip_suffix([']', ')']) else {
            invalid!("the repeating block must close the code, as in 0.6[1]")
        };
        prefix.extend(parse_digits(digits)?);
        parse_digits(block)?
    } else {
        prefix.extend(parse_digits(after)?);
        vec![Digit::default()]
    };
    if block.is_empty() {
        invalid!("there is no digit to repeat");
    }
    Ok(Game::new(Rules::Code(Code::new(prefix, block))))
}

/// Whether a reader could take the end for a repeating block of unlike digits, as in `0.122122...`.
fn ends_in_longer_block(digits: &[Digit]) -> bool {
    const LONGEST_NOTICED: usize = 100;
    (2..=LONGEST_NOTICED.min(digits.len() / 2)).any(|len| {
        let (earlier, block) = digits.split_at(digits.len() - len);
        earlier.ends_with(block) && block.iter().any(|&digit| digit != block[0])
    })
}

fn parse_digits(text: &str) -> Result<Vec<Digit>> {
    let mut digits = Vec::new();
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let Some(bits) = character.to_digit(16) else {
            invalid!("'{}' is not a digit (0 to 9, A to F)", character.escape_debug())
        };
        digits.push(Digit::new(bits as u8, characters.next_if_eq(&'!').is_some()));
    }
    Ok(digits)
}

type MakeGame = fn(MoveSet) -> Result<Game>;

/// Splits off a prefix such as `sub:`, `S=` or the `S` of `S(1,3,4)`.
fn set_kind(text: &str) -> Option<(MakeGame, &str)> {
    let (word, rest) = text.split_at(text.find([':', '=', '(', '{', '['])?);
    let make: MakeGame = match word.trim() {
        "s" | "sub" | "subtraction" => subtraction,
        "allbut" | "all-but" => all_but,
        _ => return None,
    };
    Some((make, rest.strip_prefix([':', '=']).unwrap_or(rest)))
}

pub(super) fn subtraction(set: MoveSet) -> Result<Game> {
    Ok(Game::new(Rules::Subtraction(Subtraction(set))))
}

fn all_but(set: MoveSet) -> Result<Game> {
    if set.largest().is_none() {
        invalid!("an all-but game forbids finitely many moves, so it cannot name an infinite set");
    }
    Ok(Game::new(Rules::AllBut(AllBut(set))))
}

pub fn parse_set(text: &str) -> Result<MoveSet> {
    let mut inner = text.trim();
    while let Some(peeled) = ["()", "{}", "[]"]
        .iter()
        .find_map(|pair| inner.strip_prefix(&pair[..1])?.strip_suffix(&pair[1..]))
    {
        inner = peeled.trim();
    }
    let mut items = Items::default();
    items.add_list(inner)?;
    items.finish()
}

/// The members of a set, as they are read.
#[derive(Default)]
pub struct Items {
    numbers: Vec<Run>,
    names: Vec<Named>,
}

impl Items {
    fn is_empty(&self) -> bool {
        self.numbers.is_empty() && self.names.is_empty()
    }

    /// The numbers and ranges, in the order in which they were added.
    pub fn numbers(&self) -> &[Run] {
        &self.numbers
    }

    fn add_list(&mut self, list: &str) -> Result<()> {
        let list = list.split_whitespace().collect::<Vec<_>>().join(" ");
        let list = list.replace(" ..", "..").replace(".. ", "..").replace(" - ", "-");
        list.split([',', ';', ' '])
            .filter(|item| !item.is_empty())
            .try_for_each(|item| self.add(item))
    }

    pub fn add(&mut self, item: &str) -> Result<()> {
        if self.numbers.len() >= MAX_SET_ITEMS {
            return Err(Error::Limit(format!(
                "a set may list at most {MAX_SET_ITEMS} numbers and ranges"
            )));
        }
        if item.starts_with(|c: char| c.is_alphabetic()) {
            self.names.push(parse_name(item)?);
            return Ok(());
        }
        if item.len() == 3 && item.starts_with('0') {
            invalid!(
                "'{item}' looks like a group of thousands, but a comma separates moves; write \
                 1000 or 1_000"
            );
        }
        if item.starts_with('.') || item.ends_with("..") {
            invalid!("a range needs both its ends, as in 3..14");
        }
        // In 2^31-1 the hyphen subtracts.
        let hyphenated = || {
            item.split_once('-')
                .filter(|(first, _)| !first.is_empty() && !first.contains(['^', '*']))
        };
        let (first, last) = item.split_once("..").or_else(hyphenated).unwrap_or((item, item));
        let first = parse_heap(first)?;
        let last = parse_heap(last.trim_start_matches(['=', '.']))?;
        if first == 0 {
            invalid!("a move takes at least one token, so 0 cannot be in the set");
        }
        if first > last {
            invalid!("the range {} runs backwards; write {last}..{first}", excerpt(item));
        }
        self.numbers.push(Run { first, last });
        Ok(())
    }

    pub fn finish(self) -> Result<MoveSet> {
        if self.is_empty() {
            invalid!("the set is empty; list its moves, as in sub:1,3,4");
        }
        Ok(MoveSet::new(self.numbers, self.names))
    }
}

fn parse_name(item: &str) -> Result<Named> {
    if let Some(base) = item.strip_prefix("powers") {
        return match base.strip_prefix(':').map(parse_heap) {
            Some(Ok(base @ 2..)) => Ok(Named::Powers(base)),
            _ => invalid!("powers need a base of 2 or more, as in sub:powers:2"),
        };
    }
    if let Some(&(_, named)) = Named::PLAIN.iter().find(|(name, _)| *name == item) {
        return Ok(named);
    }
    let known = || Named::PLAIN.iter().map(|&(name, _)| name).chain(["powers:2"]);
    match names::nearest(item, known()) {
        Some(name) => invalid!("no set is called '{}'; did you mean {name}?", excerpt(item)),
        None => {
            invalid!(
                "'{}' is neither a number nor one of {}",
                excerpt(item),
                known().collect::<Vec<_>>().join(", ")
            )
        }
    }
}
