//! Families in which `{EXPRESSION}` stands for its value, in each turn of some loops.

use std::collections::HashMap;
use std::fmt::Write;
use std::sync::Arc;

use super::row::SweepRow;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result, Setting, invalid};
use crate::base::show::excerpt;
use crate::game::{Family, Formula, Game, Loops};

/// The turns that pass the conditions. Each is tried before the sweep starts, and its values are
/// kept.
const MOST_TURNS: usize = 10_000_000;

/// Reads the family that a template gives in one turn.
type ReadFamily<'a> = &'a dyn Fn(&str) -> Result<Family>;

/// The turns of some loops that pass their conditions.
#[derive(Clone, Debug)]
pub struct Turns {
    loops: Loops,
    /// The value of each name, turn after turn.
    values: Arc<Vec<i64>>,
}

impl Turns {
    /// `None` without loops.
    pub fn new(loops: &[String], conditions: &[String], budget: &Budget) -> Result<Option<Self>> {
        if loops.is_empty() && !conditions.is_empty() {
            return Err(Error::needs(
                Setting::Loops,
                "a condition needs a loop that gives its names their values",
            ));
        }
        if loops.is_empty() {
            return Ok(None);
        }
        let loops = nest(loops, conditions)?;
        if let Some(name) =
            loops.names().iter().find(|name| SweepRow::columns().any(|column| column == *name))
        {
            invalid!(
                "{name} is the name of a sweep's own column; choose another name for the loop"
            );
        }

        let mut values = Vec::new();
        loops.each(budget, |turn| {
            if values.len() == MOST_TURNS * turn.len() {
                return Err(Error::Limit(format!(
                    "a template may be filled in {MOST_TURNS} times at most; narrow it"
                )));
            }
            budget.make_room(&mut values, turn.len(), "the turns of the loops")?;
            values.extend_from_slice(turn);
            Ok(())
        })?;
        if values.is_empty() {
            invalid!("'{}' has no turn, so the family holds no game", excerpt(&loops.to_string()));
        }
        Ok(Some(Self { loops, values: Arc::new(values) }))
    }

    pub fn names(&self) -> &[String] {
        self.loops.names()
    }

    pub fn bytes(&self) -> u64 {
        size_of_val(&self.values[..]) as u64
    }

    fn all(&self) -> impl Iterator<Item = &[i64]> {
        self.values.chunks(self.names().len())
    }

    fn nth(&self, turn: usize) -> &[i64] {
        &self.values[turn * self.names().len()..][..self.names().len()]
    }

    /// Whether a loop's name is a word of `text`.
    fn are_named_in(&self, text: &str) -> bool {
        text.split(|c: char| !c.is_alphanumeric() && c != '_')
            .any(|word| self.names().iter().any(|name| name == word))
    }

    /// Says in which turn `error` arose.
    fn locate(&self, values: &[i64], error: Error) -> Error {
        let values: Vec<_> = self
            .names()
            .iter()
            .zip(values)
            .map(|(name, value)| format!("{name} = {value}"))
            .collect();
        match error {
            Error::Invalid(problem) => {
                Error::Invalid(format!("with {}, {problem}", values.join(", ")))
            }
            other => other,
        }
    }
}

/// Each condition goes right after the last loop that it names, so that it guards the loops within.
fn nest(texts: &[String], conditions: &[String]) -> Result<Loops> {
    let mut loops = Loops::default();
    let mut waiting: Vec<&String> = conditions.iter().collect();
    for text in texts {
        loops.add_for(text)?;
        waiting.retain(|condition| loops.add_if(condition).is_err());
    }
    waiting.into_iter().try_for_each(|condition| loops.add_if(condition))?;
    Ok(loops)
}

#[derive(Clone, Debug)]
enum TemplatePiece {
    Text(String),
    Value(Formula),
}

/// Only the innermost braces hold an expression, so that a set may keep its own: `{1,{a}}`.
fn pieces_of(mut text: &str, loops: &Loops) -> Result<Vec<TemplatePiece>> {
    let mut pieces = Vec::new();
    while let Some(close) = text.find('}') {
        match text[..close].rsplit_once('{') {
            Some((before, inside)) => pieces.extend([
                TemplatePiece::Text(before.into()),
                TemplatePiece::Value(loops.formula(inside)?),
            ]),
            None => pieces.push(TemplatePiece::Text(text[..=close].into())),
        }
        text = &text[close + 1..];
    }
    pieces.push(TemplatePiece::Text(text.into()));
    Ok(pieces)
}

#[derive(Clone, Debug)]
pub struct Template {
    pieces: Vec<TemplatePiece>,
    turns: Turns,
    /// The index of each turn's first game, and then the number of games.
    starts: Vec<u64>,
    /// By their turns, the families that were read from a file. Others are made again.
    kept: HashMap<usize, Family>,
    kept_bytes: u64,
    /// Of the values and the games of every turn.
    checksum: u32,
}

impl Template {
    pub fn new(text: &str, turns: &Turns, read: ReadFamily, budget: &Budget) -> Result<Self> {
        let pieces = pieces_of(text, &turns.loops)?;
        let mut template = Self {
            pieces,
            turns: turns.clone(),
            starts: vec![0],
            kept: HashMap::new(),
            kept_bytes: 0,
            checksum: 0,
        };
        let mut checksum = crc32fast::Hasher::new();
        for (turn, values) in turns.all().enumerate() {
            budget.check_stop()?;
            let filled = template.fill(values)?;
            let family = read(&filled).map_err(|error| match error {
                Error::Invalid(_) if !text.contains('{') && turns.are_named_in(text) => {
                    Error::Invalid(format!(
                        "in {}, a loop's name needs braces, as in {{{}}}",
                        excerpt(text),
                        turns.names()[0]
                    ))
                }
                other => turns.locate(values, other),
            })?;
            values.iter().for_each(|value| checksum.update(&value.to_le_bytes()));
            family.identity(&mut |text| checksum.update(text.as_bytes()));
            template.starts.push(template.len().saturating_add(family.len()));
            if filled.contains(['@', '＠']) {
                template.kept_bytes += family.bytes();
                template.kept.insert(turn, family);
            }
            budget.check_scratch(turns.bytes() + template.bytes(), "the games of the template")?;
        }
        Family::check_len(text, Some(template.len()))?;
        Ok(Self { checksum: checksum.finalize(), ..template })
    }

    fn fill(&self, values: &[i64]) -> Result<String> {
        let mut text = String::new();
        for piece in &self.pieces {
            match piece {
                TemplatePiece::Text(part) => text.push_str(part),
                TemplatePiece::Value(formula) => match formula.value(values)? {
                    value @ 0.. => _ = write!(text, "{value}"),
                    // After another number, its sign would read as the hyphen of a range.
                    value => {
                        let problem = format!(
                            "{{{}}} is {value}, which is negative",
                            excerpt(&formula.to_string())
                        );
                        return Err(self.turns.locate(values, Error::Invalid(problem)));
                    }
                },
            }
        }
        Ok(text)
    }

    pub fn len(&self) -> u64 {
        self.starts[self.starts.len() - 1]
    }

    /// About the memory that it takes beside its turns.
    pub fn bytes(&self) -> u64 {
        size_of_val(&self.starts[..]) as u64 + self.kept_bytes
    }

    /// As [`Family::identity`].
    pub fn identity(&self) -> String {
        format!("for {}: {:08x}", self.turns.names().join(", "), self.checksum)
    }

    fn turn_of(&self, index: u64) -> usize {
        self.starts.partition_point(|&start| start <= index) - 1
    }

    pub fn values(&self, index: u64) -> &[i64] {
        self.turns.nth(self.turn_of(index))
    }

    pub fn game(&self, index: u64, read: ReadFamily) -> Result<Game> {
        let turn = self.turn_of(index);
        match self.kept.get(&turn) {
            Some(family) => family.game(index - self.starts[turn]),
            None => read(&self.fill(self.turns.nth(turn))?)?.game(index - self.starts[turn]),
        }
    }
}
