//! What a user's text stands for: a game, a table, a checkpoint, or a file of values.

use std::fs::File;
use std::ops::{Range, RangeBounds, RangeInclusive};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use crate::base::budget::Budget;
use crate::base::error::{At, Result, Setting, invalid};
use crate::base::values::Slice;
use crate::files::text::Reading;
use crate::files::values::SequenceFile;
use crate::game::{Formula, Game, Rule};
use crate::generator::options::Options;
use crate::generator::sequence::{Lattice, Read, Selection, Sequence, Source, Wanted};
use crate::generator::store::checkpoint::is_checkpoint;
use crate::generator::store::table::is_table;

/// The values that a command line's GAME stands for: those of a notation or a name, of a native
/// table or a checkpoint, or of a file such as an OEIS b-file.
pub struct Subject {
    origin: Origin,
    condition: Option<Formula>,
    /// The positions that met it in the latest question.
    kept: Option<Selection>,
}

enum Origin {
    Heaps(Box<Sequence>),
    Tuples(Box<Lattice>),
    File(ListedValues),
}

/// A file of values as a source.
#[derive(Clone)]
struct ListedValues {
    name: String,
    file: Arc<SequenceFile>,
    budget: Budget,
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

impl Options {
    /// The values of any game, on heaps or with coordinates, under these options.
    pub fn subject(&self, game: &Game) -> Subject {
        if game.dimensions() == 1 { self.sequence(game).into() } else { self.lattice(game).into() }
    }
}

impl Subject {
    /// A notation wins over a file of the same name, and `-` is standard input.
    pub fn open(text: &str, reading: &Reading, options: &Options) -> Result<Self> {
        let path = Path::new(text);
        let extension =
            path.extension().and_then(|extension| extension.to_str()).unwrap_or("").to_lowercase();
        let looks_like_path = ["grundy", "txt", "csv", "tsv", "json", "npy"]
            .contains(&extension.as_str())
            || text.contains('/') && !text.starts_with("along");
        let sequence = match Game::from_argument(text, &options.budget()) {
            Ok(game) => return Ok(options.subject(&game)),
            Err(_)
                if path.exists()
                    && (extension == "grundy" || is_table(path) || is_checkpoint(path)) =>
            {
                Sequence::open(path, options)?
            }
            Err(_) if text == "-" || path.exists() && (looks_like_path || !path.is_dir()) => {
                let budget = options.budget();
                let file = Arc::new(SequenceFile::read(path, reading, &budget)?);
                return Ok(Self::of(Origin::File(ListedValues {
                    name: text.into(),
                    file,
                    budget,
                })));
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

    /// The values in the bytes of an `.npy` file.
    #[doc(hidden)]
    pub fn of_array(npy: Vec<u8>, reading: &Reading, options: &Options) -> Result<Self> {
        let (name, budget) = (String::from("the array"), options.budget());
        let bytes = Box::new(std::io::Cursor::new(npy));
        let file = Arc::new(SequenceFile::parse(name.clone(), bytes, reading, &budget)?);
        Ok(Self::of(Origin::File(ListedValues { name, file, budget })))
    }

    fn of(origin: Origin) -> Self {
        Self { origin, condition: None, kept: None }
    }

    /// As [`Lattice::within`]. It is an error for heaps, which a question's range bounds.
    pub fn within(self, first: &[u64], last: &[u64]) -> Result<Self> {
        let Origin::Tuples(lattice) = self.origin else {
            invalid!("a bound for each coordinate is for a rule with coordinates; give one number")
        };
        Ok(Self { origin: Origin::Tuples(Box::new(lattice.within(first, last)?)), ..self })
    }

    /// Only the positions that meet a `condition` on their coordinates, or on the heap n, are then
    /// listed, counted, summarised, or written as text or CSV. Other questions are errors.
    ///
    /// ```
    /// use grundy::{Listing, Options, Select};
    ///
    /// let mut half = Options::new().subject(&"wythoff".parse()?).only("a < b")?;
    /// assert_eq!(Listing::new(Select::Value(0)).run(&mut half, ..=7)?.heaps, [1, 2, 3, 5, 4, 7]);
    /// # Ok::<(), grundy::Error>(())
    /// ```
    pub fn only(self, condition: &str) -> Result<Self> {
        self.check_has_all("a second condition")?;
        let named = self.game().map(Game::coordinates).filter(|names| !names.is_empty());
        let names = named.map_or_else(|| vec!["n".into()], <[_]>::to_vec);
        Ok(Self { condition: Some(Formula::condition(condition, names)?), ..self })
    }

    fn keep(&mut self, all: Selection) -> Result<Selection> {
        let Some(condition) = &self.condition else { return Ok(all) };
        Ok(self.kept.insert(all.meeting(condition, self.budget())?).clone())
    }

    /// The same game, table or file of values under other options, with nothing computed. It opens
    /// no file again.
    #[doc(hidden)]
    pub fn afresh(&self, options: &Options) -> Result<Self> {
        Ok(match &self.origin {
            Origin::Heaps(sequence) => sequence.afresh(&options.setup())?.into(),
            Origin::Tuples(lattice) => options.lattice(lattice.game()).into(),
            Origin::File(file) => {
                Self::of(Origin::File(ListedValues { budget: options.budget(), ..file.clone() }))
            }
        })
    }

    /// The heaps that a table, a checkpoint or a file of values holds.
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
    #[doc(hidden)]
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
    #[doc(hidden)]
    pub fn heeds(&self, setting: Setting) -> bool {
        match (&self.origin, setting) {
            (Origin::File(ListedValues { file, .. }), Setting::Offset) => file.takes_offset,
            (Origin::File(ListedValues { file, .. }), Setting::Column) => file.takes_column,
            _ => false,
        }
    }

    /// The game. A file of values has none.
    pub fn game(&self) -> Option<&Game> {
        self.known_game()
    }

    /// The sequence of a game on heaps. It is an error for anything else.
    pub fn into_sequence(self) -> Result<Sequence> {
        self.check_heaps("a sequence of values")?;
        match self.origin {
            Origin::Heaps(sequence) => Ok(*sequence),
            _ => {
                let name = self.input_file().unwrap_or("it".as_ref()).display();
                invalid!("{name} lists values, and this needs the rules of a game")
            }
        }
    }

    fn source(&self) -> &dyn Read {
        match &self.origin {
            Origin::Heaps(sequence) => &**sequence,
            Origin::Tuples(lattice) => &**lattice,
            Origin::File(file) => file,
        }
    }

    fn source_mut(&mut self) -> &mut dyn Read {
        match &mut self.origin {
            Origin::Heaps(sequence) => &mut **sequence,
            Origin::Tuples(lattice) => &mut **lattice,
            Origin::File(file) => file,
        }
    }
}

impl From<Sequence> for Subject {
    fn from(sequence: Sequence) -> Self {
        Self::of(Origin::Heaps(Box::new(sequence)))
    }
}

impl From<Lattice> for Subject {
    fn from(lattice: Lattice) -> Self {
        Self::of(Origin::Tuples(Box::new(lattice)))
    }
}

impl Read for ListedValues {
    fn read(&mut self, heaps: Range<u64>) -> Result<Slice<'_>> {
        Ok(self.file.slice(heaps))
    }

    fn budget(&self) -> &Budget {
        &self.budget
    }

    fn known_game(&self) -> Option<&Game> {
        None
    }

    fn stored_heaps(&self) -> Option<Range<u64>> {
        Some(self.file.heaps())
    }

    fn input_file(&self) -> Option<&Path> {
        Some(self.name.as_ref())
    }
}

impl Source for Subject {}

impl Read for Subject {
    fn select(&mut self, range: Range<u64>) -> Result<Selection> {
        let all = self.source_mut().select(range)?;
        self.keep(all)
    }

    fn select_in_time(&mut self, range: Range<u64>, time: Duration) -> Result<Selection> {
        if self.has_condition() && !matches!(self.origin, Origin::Tuples(_)) {
            invalid!("heaps that meet a condition are counted to the last, and take no time limit");
        }
        let all = self.source_mut().select_in_time(range, time)?;
        self.keep(all)
    }

    fn read(&mut self, places: Range<u64>) -> Result<Slice<'_>> {
        let places = self.kept.as_ref().map_or(places.clone(), |kept| kept.among_all(places));
        self.source_mut().read(places)
    }

    fn has_condition(&self) -> bool {
        self.condition.is_some()
    }

    fn budget(&self) -> &Budget {
        self.source().budget()
    }

    fn known_game(&self) -> Option<&Game> {
        self.source().known_game()
    }

    fn stored_heaps(&self) -> Option<Range<u64>> {
        self.source().stored_heaps()
    }

    fn sequence(&self) -> Option<&Sequence> {
        self.source().sequence().filter(|_| !self.has_condition())
    }

    fn sequence_mut(&mut self) -> Option<&mut Sequence> {
        let has_all = !self.has_condition();
        self.source_mut().sequence_mut().filter(|_| has_all)
    }

    fn lattice_mut(&mut self) -> Option<&mut Lattice> {
        let has_all = !self.has_condition();
        self.source_mut().lattice_mut().filter(|_| has_all)
    }

    fn input_file(&self) -> Option<&Path> {
        self.source().input_file()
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
