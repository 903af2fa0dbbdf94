//! Arguments that several commands share: games, and ranges of heaps.

use std::ops::Bound;
use std::path::Path;

use grundy::frontend::parse_heap;
use grundy::{Game, Reading, Setting, Subject};

use super::context::Context;
use super::failure::{Result, usage};
use super::output::{short, warn};

#[derive(clap::Args)]
pub struct GameArgument {
    /// A notation (0.137, sub:1,3,4), a name (kayles), a rule, a .grundy file, a checkpoint or a
    /// file of values
    // Several words are taken, so that a set which the shell has split gets a helpful error.
    #[arg(value_name = "GAME", required = true)]
    words: Vec<String>,
    #[command(flatten)]
    file: ValuesFile,
}

impl GameArgument {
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
        Ok(subject)
    }

    /// Whether any flag says how to read a file of values.
    pub fn has_reading(&self) -> bool {
        self.file.offset.is_some() || self.file.column.is_some()
    }

    /// What a result calls the game, or else the file that was given.
    pub fn name(&self, game: Option<&Game>) -> String {
        game.map_or_else(|| self.text(), short)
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

#[derive(clap::Args)]
pub struct HeapRange {
    /// The last heap, like 1000, 1e7 or 2^20
    #[arg(short = 'n', long, value_name = "N", value_parser = parse_heap)]
    max_heap: Option<u64>,
    /// The first heap [default: 0]
    #[arg(long, value_name = "A", value_parser = parse_heap)]
    pub from: Option<u64>,
}

impl HeapRange {
    pub fn bounds(&self) -> (Bound<u64>, Bound<u64>) {
        (inclusive(self.from), inclusive(self.max_heap))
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
