//! The games of a sweep: its families, one after another.

use std::path::Path;

use super::template::{Template, Turns};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result, Setting, invalid};
use crate::files::games::{Keep, read_games};
use crate::game::{Family, Game};
use crate::generator::store::table::{Table, is_table};

/// How the text of a family is read.
#[derive(Clone, Debug)]
pub struct FamilyOptions {
    /// Keep only the subsets of this many moves.
    pub size: Option<u64>,
    pub keep: Keep,
    pub budget: Budget,
}

#[derive(Clone, Debug)]
pub struct Families {
    parts: Vec<Part>,
    /// The index of each part's first game, and then the number of games.
    starts: Vec<u64>,
    turns: Option<Turns>,
    options: FamilyOptions,
    bytes: u64,
}

#[derive(Clone, Debug)]
enum Part {
    Plain(Family),
    Template(Template),
}

impl Families {
    pub fn new(
        texts: &[String],
        loops: &[String],
        conditions: &[String],
        mut options: FamilyOptions,
    ) -> Result<Self> {
        if options.size.is_some() && !texts.iter().any(|text| Family::names_subsets(text)) {
            invalid!("a size goes with a family of subsets, such as subsets:1..15");
        }
        if options.keep != Keep::All && !texts.iter().any(|text| listing_file(text).is_some()) {
            invalid!(
                "the unproved games are those of an earlier sweep; name its file, as in @octal.csv"
            );
        }
        let budget = &options.budget;
        let turns = Turns::new(loops, conditions, budget)?;
        let mut bytes = turns.as_ref().map_or(0, Turns::bytes);
        let mut parts = Vec::new();
        for text in texts {
            let part = match &turns {
                Some(turns) => {
                    Template::new(text, turns, &|text| read_family(text, &options), budget)
                        .map(Part::Template)?
                }
                None => read_family(text, &options)
                    .map(Part::Plain)
                    .map_err(|error| blame_missing_loops(text, error))?,
            };
            bytes += part.bytes();
            budget.check_scratch(bytes, "the games of the sweep")?;
            parts.push(part);
        }
        // Games are made again long after these options have served.
        options.budget.cancel = Default::default();
        let mut starts = vec![0];
        for part in &parts {
            starts.push(part.len().saturating_add(starts[starts.len() - 1]));
        }
        Ok(Self { parts, starts, turns, options, bytes })
    }

    /// About the memory that these take.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn len(&self) -> u64 {
        self.starts[self.parts.len()]
    }

    /// The checksum of the families' identities. It is stored in people's files, and must never
    /// change.
    pub fn id(&self) -> u32 {
        let mut checksum = crc32fast::Hasher::new();
        for (place, part) in self.parts.iter().enumerate() {
            checksum.update(if place > 0 { b"\n" } else { b"" });
            match part {
                Part::Plain(family) => {
                    family.identity(&mut |text| checksum.update(text.as_bytes()))
                }
                Part::Template(template) => checksum.update(template.identity().as_bytes()),
            }
        }
        checksum.finalize()
    }

    /// The names of the loops.
    pub fn variables(&self) -> &[String] {
        self.turns.as_ref().map_or(&[], Turns::names)
    }

    pub fn are_subsets(&self) -> bool {
        self.parts.iter().all(|part| matches!(part, Part::Plain(family) if family.is_subsets()))
    }

    pub fn game(&self, index: u64) -> Result<Game> {
        match self.locate(index) {
            Some((Part::Plain(family), index)) => family.game(index),
            Some((Part::Template(template), index)) => {
                template.game(index, &|text| read_family(text, &self.options))
            }
            None => {
                Err(Error::Limit("the families have fewer games than the sweep has rows".into()))
            }
        }
    }

    /// The value of each of the [`Self::variables`] for a game.
    pub fn values(&self, index: u64) -> &[i64] {
        match self.locate(index) {
            Some((Part::Template(template), index)) => template.values(index),
            Some((Part::Plain(_), _)) | None => &[],
        }
    }

    /// The part that a game is in, and its index there.
    fn locate(&self, index: u64) -> Option<(&Part, u64)> {
        let place = self.starts.partition_point(|&start| start <= index) - 1;
        Some((self.parts.get(place)?, index - self.starts[place]))
    }
}

impl Part {
    fn len(&self) -> u64 {
        match self {
            Self::Plain(family) => family.len(),
            Self::Template(template) => template.len(),
        }
    }

    fn bytes(&self) -> u64 {
        match self {
            Self::Plain(family) => family.bytes(),
            Self::Template(template) => template.bytes(),
        }
    }
}

/// A set's own braces come first, so any later ones were meant for an expression.
fn blame_missing_loops(text: &str, error: Error) -> Error {
    let is_template = text
        .match_indices('{')
        .any(|(at, _)| !matches!(text[..at].trim_end().chars().last(), None | Some(':')));
    match error {
        Error::Invalid(_) if is_template => {
            Error::needs(Setting::Loops, "braces in a family stand for a value of a loop")
        }
        other => other,
    }
}

fn listing_file(text: &str) -> Option<&Path> {
    text.trim().strip_prefix('@').map(Path::new)
}

fn read_family(text: &str, options: &FamilyOptions) -> Result<Family> {
    if let Some(path) = listing_file(text) {
        let games = read_games(path, options.keep, &options.budget)?;
        // It is no mistake that an earlier sweep has left no game open.
        return if options.keep != Keep::All && games.is_empty() {
            Ok(Family::empty())
        } else {
            Family::list(text, games)
        };
    }
    let path = Path::new(text);
    match Family::parse(text, options.size, &|text| Game::from_argument(text, &options.budget)) {
        Err(_) if is_table(path) => Family::list(text, vec![Table::open(path)?.game().clone()]),
        Err(_) if path.is_file() => {
            invalid!("{text} is a file; for the games that it lists, write @{text}")
        }
        parsed => parsed,
    }
}
