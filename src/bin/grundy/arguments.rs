//! Arguments that several commands share: games, and ranges of heaps.

use std::ops::Bound;
use std::path::Path;

use grundy::frontend::parse_heap;
use grundy::{Game, Misere, Options, Reading, Setting, Source, Subject};

use super::context::Context;
use super::failure::{Result, usage};
use super::output::{has_tuples, short, warn};

#[derive(clap::Args)]
pub struct GameArgument {
    /// A notation (0.137, sub:1,3,4), a name (kayles), a rule, a .grundy file, a checkpoint or a
    /// file of values
    // Several words are taken, so that a set which the shell has split gets a helpful error.
    #[arg(value_name = "GAME", required = true)]
    words: Vec<String>,
    #[command(flatten)]
    file: ValuesFile,
    #[command(flatten)]
    slice: SliceOptions,
}

impl GameArgument {
    pub fn words(&self) -> &[String] {
        &self.words
    }
    pub fn text(&self) -> String {
        self.words.join(" ")
    }

    pub fn open(&self, context: &Context) -> Result<Subject> {
        let subject = Subject::open(&self.text(), &self.file.reading(), &context.options);
        if let (Err(_), [game, number]) = (&subject, &self.words[..])
            && parse_heap(number).is_ok()
            && (game.parse::<Game>().is_ok() || Path::new(game).is_file())
        {
            usage!("the last heap goes after -n, as in: {} -n {number}", short(game));
        }
        let subject = subject?;
        self.file.warn_if_unheeded(&[&subject]);
        self.slice.of(subject, &context.options)
    }

    /// Whether any flag says how to read a file of values.
    pub fn has_reading(&self) -> bool {
        self.file.offset.is_some() || self.file.column.is_some()
    }

    /// What a result calls the game, or else the file that was given.
    pub fn name(&self, game: Option<&Game>) -> String {
        game.map_or_else(|| self.text(), Game::excerpt)
    }
}

/// The game that `words` name, for a command that needs its rules.
pub fn open_game(words: &[String], context: &Context) -> Result<Game> {
    let text = words.join(" ");
    match Subject::open(&text, &Reading::default(), &context.options)?.game() {
        Some(game) => Ok(game.clone()),
        None => usage!("{} lists values, and this needs the rules of a game", short(text)),
    }
}

/// The values of normal play, or those of misère play.
pub fn source_of(subject: Subject, misere: bool) -> Result<Box<dyn Source>> {
    Ok(if misere { Box::new(Misere::new(subject)?) } else { Box::new(subject) })
}

/// A sequence out of a rule with coordinates.
#[derive(clap::Args)]
pub struct SliceOptions {
    /// Of a rule with coordinates, the sequence of one position for each n, like '3, n'
    #[arg(long, value_name = "POSITION", allow_hyphen_values = true)]
    along: Option<String>,
    /// Likewise the sequence of (0,0), (0,1), (1,0), (0,2) and on, as the OEIS lists an array
    #[arg(long, conflicts_with = "along")]
    antidiagonals: bool,
}

impl SliceOptions {
    pub fn of(&self, subject: Subject, options: &Options) -> Result<Subject> {
        let slice = match (&self.along, subject.game()) {
            (None, _) if !self.antidiagonals => return Ok(subject),
            (_, None) => {
                usage!("a slice is of a rule with coordinates, and not of a file of values")
            }
            (Some(position), Some(game)) => game.along(position)?,
            (None, Some(game)) => game.antidiagonals()?,
        };
        Ok(options.subject(&slice))
    }
}

#[derive(clap::Args)]
pub struct Condition {
    /// Only the positions that meet this condition, like 'a <= b'; a heap is called n
    #[arg(long = "where", value_name = "CONDITION", allow_hyphen_values = true)]
    text: Option<String>,
}

impl Condition {
    pub fn on(&self, subject: Subject) -> Result<Subject> {
        let Some(condition) = &self.text else { return Ok(subject) };
        Ok(subject.only(condition)?)
    }

    /// To follow the heaps or the positions that a result is of.
    pub fn in_words(&self) -> String {
        self.text.as_ref().map_or_else(String::new, |text| format!(" where {}", short(text)))
    }
}

/// How to read a file of values.
#[derive(clap::Args)]
pub struct ValuesFile {
    /// The first heap of a file that lists values only [default: 0]
    #[arg(long, value_name = "K", value_parser = parse_heap)]
    offset: Option<u64>,
    /// The column of a file that holds the values
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
}

impl ValuesFile {
    pub fn reading(&self) -> Reading {
        Reading::default().offset(self.offset).column(self.column.clone())
    }

    pub fn warn_if_unheeded(&self, subjects: &[&Subject]) {
        let is_heeded = |setting| subjects.iter().any(|subject| subject.heeds(setting));
        if self.offset.is_some() && !is_heeded(Setting::Offset) {
            warn("--offset has no effect: it is for a file that lists values without their heaps");
        }
        if self.column.is_some() && !is_heeded(Setting::Column) {
            warn("--column has no effect: it is for a file of values with a header");
        }
    }
}

/// One number for the heap or for every coordinate, or one for each coordinate.
#[derive(Clone)]
pub struct Corner(Vec<u64>);

impl Corner {
    pub fn parse(text: &str) -> std::result::Result<Self, grundy::Error> {
        let sides = text.split(['x', 'X', '×']).map(|side| parse_heap(side.trim()));
        sides.collect::<std::result::Result<_, _>>().map(Self)
    }

    pub fn largest(&self) -> u64 {
        self.0.iter().fold(0, |largest, &side| side.max(largest))
    }

    fn sides(&self, dimensions: usize) -> Vec<u64> {
        if let [all] = self.0[..] { vec![all; dimensions] } else { self.0.clone() }
    }
}

#[derive(clap::Args)]
pub struct HeapRange {
    /// The last heap, like 1000, 1e7 or 2^20, or the last of each coordinate, like 10x4000
    #[arg(short = 'n', long, value_name = "N", value_parser = Corner::parse)]
    pub max_heap: Option<Corner>,
    /// The first heap, or the first of each coordinate [default: 0]
    #[arg(long, value_name = "A", value_parser = Corner::parse)]
    pub from: Option<Corner>,
}

impl HeapRange {
    fn is_box(&self) -> bool {
        self.max_heap.iter().chain(&self.from).any(|corner| corner.0.len() > 1)
    }

    /// Gives `subject` the bounds of each coordinate, if they differ.
    pub fn narrow(&self, subject: Subject) -> Result<Subject> {
        let Some(last) = self.max_heap.as_ref().filter(|_| self.is_box()) else {
            return Ok(subject);
        };
        let dimensions = subject.game().map_or(1, Game::dimensions);
        let first = self.from.clone().unwrap_or(Corner(vec![0]));
        Ok(subject.within(&first.sides(dimensions), &last.sides(dimensions))?)
    }

    /// For a subject that has been through [`Self::narrow`].
    pub fn bounds(&self) -> (Bound<u64>, Bound<u64>) {
        let bound = |corner: &Option<Corner>| {
            inclusive(corner.as_ref().filter(|_| !self.is_box()).map(Corner::largest))
        };
        (bound(&self.from), bound(&self.max_heap))
    }

    /// Such as `heaps 0 to 9`, for a result that has these as its least and largest coordinate.
    pub fn in_words(&self, game: Option<&Game>, first: u64, last: u64) -> String {
        let Some((game, corner)) = game.zip(self.max_heap.as_ref()).filter(|_| self.is_box())
        else {
            let unit = if has_tuples(game) { "coordinates" } else { "heaps" };
            return format!("{unit} {first} to {last}");
        };
        let firsts = self.from.clone().unwrap_or(Corner(vec![0])).sides(game.dimensions());
        let axes = game.coordinates().iter().zip(firsts).zip(corner.sides(game.dimensions()));
        let axes =
            axes.map(|((name, first), side)| format!("{name} = {first} to {}", side.min(last)));
        axes.collect::<Vec<_>>().join(", ")
    }
}

/// The heaps from the first on.
pub fn up_to(last_heap: Option<u64>) -> (Bound<u64>, Bound<u64>) {
    (Bound::Unbounded, inclusive(last_heap))
}

/// An end of a range, which is open if its flag was not given.
fn inclusive(heap: Option<u64>) -> Bound<u64> {
    heap.map_or(Bound::Unbounded, Bound::Included)
}
