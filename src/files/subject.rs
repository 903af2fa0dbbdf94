//! What a user's text stands for: a game, a table, or a file of values.

use std::fs::File;
use std::ops::{Range, RangeBounds, RangeInclusive};
use std::path::Path;
use std::sync::Arc;

use crate::base::budget::Budget;
use crate::base::error::{At, Result, Setting, invalid};
use crate::base::values::Slice;
use crate::files::text::Reading;
use crate::files::values::SequenceFile;
use crate::game::{Game, Rule};
use crate::generator::options::Options;
use crate::generator::sequence::{Read, Sequence, Source, Wanted};
use crate::generator::store::checkpoint::is_checkpoint;
use crate::generator::store::table::is_table;

/// The values that a command line's GAME stands for: those of a notation or a name, of a native
/// table, or of a file such as an OEIS b-file.
pub struct Subject(Content);

enum Content {
    Game(Box<Sequence>),
    File { name: String, file: Arc<SequenceFile>, budget: Budget },
}

/// Where a native table keeps its values, for a caller that maps them.
///
/// This crate never changes or cuts off a value that a table has counted. Another program may.
#[derive(Debug)]
#[non_exhaustive]
pub struct TableFile {
    /// The file that was opened, whichever has its name now.
    pub file: File,
    /// Where the value of heap 0 starts.
    pub offset: u64,
    /// The bytes of each value, which is unsigned and little-endian.
    pub width: usize,
}

impl Subject {
    /// A notation wins over a file of the same name, and `-` is standard input.
    pub fn open(text: &str, reading: &Reading, options: &Options) -> Result<Self> {
        let path = Path::new(text);
        let extension =
            path.extension().and_then(|extension| extension.to_str()).unwrap_or("").to_lowercase();
        let looks_like_path = ["grundy", "txt", "csv", "tsv", "json", "npy"]
            .contains(&extension.as_str())
            || text.contains('/');
        let sequence = match Game::from_argument(text, &options.budget()) {
            Ok(game) => Sequence::with_options(&game, options),
            Err(_) if path.exists() && (extension == "grundy" || is_table(path)) => {
                Sequence::open(path, options)?
            }
            Err(_) if is_checkpoint(path) => {
                invalid!(
                    "{text} is a checkpoint; to go on from it, name its game and give the file as \
                     the checkpoint"
                )
            }
            Err(_) if text == "-" || path.exists() && (looks_like_path || !path.is_dir()) => {
                let budget = options.budget();
                let file = Arc::new(SequenceFile::read(path, reading, &budget)?);
                return Ok(Self(Content::File { name: text.into(), file, budget }));
            }
            Err(_)
                if text
                    .split_once(':')
                    .is_some_and(|(_, rest)| Path::new(rest.trim()).is_file()) =>
            {
                invalid!("a file of moves is named after an @, as in rule:@FILE or sub:@FILE")
            }
            Err(error) if looks_like_path && !text.contains('@') && !Rule::is_meant_by(text) => {
                return path.metadata().at(path).and(Err(error));
            }
            Err(error) => return Err(error),
        };
        Ok(sequence.into())
    }

    /// The same game, table or file of values under other options, with nothing computed. It opens
    /// no file again.
    pub fn with_options(&self, options: &Options) -> Result<Self> {
        Ok(match &self.0 {
            Content::Game(sequence) => match sequence.table() {
                Some(table) => Sequence::from_table(table.try_clone()?, &options.setup()).into(),
                None => Sequence::with_options(sequence.game(), options).into(),
            },
            Content::File { name, file, .. } => Self(Content::File {
                name: name.clone(),
                file: Arc::clone(file),
                budget: options.budget(),
            }),
        })
    }

    /// The heaps that a table or a file of values holds.
    pub fn heaps(&self) -> Option<RangeInclusive<u64>> {
        self.stored_heaps().map(|heaps| heaps.start..=heaps.end - 1)
    }

    /// Checks the checksums of `heaps` as the file is now. `None` unless this is a native table
    /// that holds them all.
    ///
    /// ```
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let path = folder.path().join("nim.grundy");
    /// use grundy::{Options, Sequence, Subject};
    ///
    /// Sequence::new(&"nim".parse()?).write_table(&path, 3)?;
    /// let table = Subject::from(Sequence::open(&path, &Options::default())?);
    /// let checked = table.checked_file(..)?.unwrap();
    /// assert_eq!(std::fs::read(&path).unwrap()[checked.offset as usize..], [0, 1, 2, 3]);
    /// assert!(table.checked_file(..=4)?.is_none());
    /// # Ok::<(), grundy::Error>(())
    /// ```
    pub fn checked_file(&self, heaps: impl RangeBounds<u64>) -> Result<Option<TableFile>> {
        let Some(table) = self.sequence().and_then(Sequence::table) else { return Ok(None) };
        let mut unchecked = Wanted::new(heaps)?.of(self)?;
        if unchecked.end > table.len() {
            return Ok(None);
        }
        // The table itself may answer from blocks that it read earlier.
        let mut table = table.try_clone()?;
        while !unchecked.is_empty() {
            self.budget().report(unchecked.start)?;
            unchecked.start += table.read(unchecked.clone())?.len() as u64;
        }
        let (file, offset, width) = table.into_file();
        Ok(Some(TableFile { file, offset, width }))
    }

    /// Whether the field of [`Reading`] with this name had a say. An `offset` has none if the file
    /// names its heaps.
    pub fn heeds(&self, setting: Setting) -> bool {
        match (&self.0, setting) {
            (Content::File { file, .. }, Setting::Offset) => file.takes_offset,
            (Content::File { file, .. }, Setting::Column) => file.takes_column,
            _ => false,
        }
    }

    /// The game. A file of values has none.
    pub fn game(&self) -> Option<&Game> {
        self.sequence().map(Sequence::game)
    }

    /// The game's sequence. It is an error for a file of values, which has no rules.
    pub fn into_sequence(self) -> Result<Sequence> {
        match self.0 {
            Content::Game(sequence) => Ok(*sequence),
            Content::File { name, .. } => {
                invalid!("{name} lists values, and this needs the rules of a game")
            }
        }
    }
}

impl From<Sequence> for Subject {
    fn from(sequence: Sequence) -> Self {
        Self(Content::Game(Box::new(sequence)))
    }
}

impl Source for Subject {}

impl Read for Subject {
    fn read(&mut self, heaps: Range<u64>) -> Result<Slice<'_>> {
        match &mut self.0 {
            Content::Game(sequence) => sequence.read(heaps),
            Content::File { file, .. } => Ok(file.slice(heaps)),
        }
    }

    fn budget(&self) -> &Budget {
        match &self.0 {
            Content::Game(sequence) => sequence.budget(),
            Content::File { budget, .. } => budget,
        }
    }

    fn stored_heaps(&self) -> Option<Range<u64>> {
        match &self.0 {
            Content::Game(sequence) => sequence.stored_heaps(),
            Content::File { file, .. } => Some(file.heaps()),
        }
    }

    fn sequence(&self) -> Option<&Sequence> {
        match &self.0 {
            Content::Game(sequence) => Some(sequence),
            Content::File { .. } => None,
        }
    }

    fn input_file(&self) -> Option<&Path> {
        match &self.0 {
            Content::Game(sequence) => sequence.input_file(),
            Content::File { name, .. } => Some(name.as_ref()),
        }
    }

    fn sequence_mut(&mut self) -> Option<&mut Sequence> {
        match &mut self.0 {
            Content::Game(sequence) => Some(sequence),
            Content::File { .. } => None,
        }
    }
}

impl std::fmt::Debug for Subject {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut subject = f.debug_struct("Subject");
        subject
            .field("game", &self.known_game())
            .field("stored", &self.stored_heaps())
            .finish_non_exhaustive()
    }
}
