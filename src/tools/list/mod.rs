//! Lists of heaps: those of one value, the rare ones, and the records.

mod criterion;
mod output;
mod periodic;
mod scan;
#[cfg(test)]
mod tests;

use std::io::{self, Seek, SeekFrom, Write};
use std::ops::{Range, RangeBounds};
use std::path::{Path, PathBuf};

use crate::base::error::{At, Error, Result, invalid};
use crate::base::number::MAX_HEAP;
use crate::base::setters::setters;
use crate::files::guard::{Guarded, is_stream, open_stream};
use crate::game::Game;
use crate::generator::sequence::{Selection, Source, Wanted};
use crate::tools::export::serialize_path;
use crate::tools::stats;
use criterion::Criterion;
use output::{Collector, ListWriter};

/// Which heaps a [`Listing`] gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Select {
    /// Those that have this value. The losing heaps have the value 0.
    Value(u64),
    /// Those that are rare under the mask that [`Stats`](crate::Stats) finds up to the last heap.
    Rare,
    /// Those whose value exceeds that of every smaller heap.
    Records,
}

/// A way to list heaps, in ascending order. Of a rule with coordinates, the range of heaps bounds
/// every coordinate.
///
/// ```
/// use grundy::{Listing, Select, Sequence};
///
/// let mut squares = Sequence::new(&"sub:squares".parse()?);
/// let losing = Listing::new(Select::Value(0)).most(6).run(&mut squares, ..)?;
/// assert_eq!(losing.heaps, [0, 2, 5, 7, 10, 12]);
/// # Ok::<(), grundy::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Listing {
    /// Which heaps.
    pub select: Select,
    /// Stop after this many. Then a list of values or of records needs no last heap.
    pub most: Option<u64>,
    /// The index of the first line of a b-file. The default is 1.
    pub first_index: u64,
    /// Write JSON with `game` and `heaps`, and not a b-file.
    pub json: bool,
    /// As [`Export::force`](crate::Export::force).
    pub force: bool,
}

/// The heaps that a [`Listing`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HeapList {
    /// `None` for a file of values.
    pub game: Option<Game>,
    /// In ascending order. With coordinates, those of each position in turn.
    pub heaps: Vec<u64>,
}

impl HeapList {
    /// The coordinates of each position. A heap has one.
    pub fn positions(&self) -> impl Iterator<Item = &[u64]> {
        self.heaps.chunks(self.game.as_ref().map_or(1, Game::dimensions))
    }
}

/// What a file holds after [`Listing::save`].
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Listed {
    /// `None` if the values came from a file of values.
    pub game: Option<Game>,
    /// The number of heaps.
    pub count: u64,
    /// The file.
    #[serde(serialize_with = "serialize_path")]
    pub path: PathBuf,
}

impl Listing {
    /// All such heaps, with the default settings.
    pub fn new(select: Select) -> Self {
        Self { select, most: None, first_index: 1, json: false, force: false }
    }

    setters!(most: impl Into<Option<u64>>, first_index: u64, json: bool, force: bool);

    /// Lists those among `heaps`. A proved period ends a list that has no more.
    pub fn run(&self, source: &mut dyn Source, heaps: impl RangeBounds<u64>) -> Result<HeapList> {
        let range = self.range(source, heaps)?;
        let budget = source.budget().clone();
        let selection = source.select(range)?;
        let mut all = Vec::new();
        self.find(source, &selection, &mut |found| {
            budget.make_room(&mut all, found.len() * selection.axes.len(), "the list of heaps")?;
            found.iter().for_each(|&place| all.extend(selection.position(place).coordinates()));
            Ok(())
        })?;
        Ok(HeapList { game: source.known_game().cloned(), heaps: all })
    }

    /// Writes the list to a stream, as it is found, and returns its length.
    pub fn write(
        &self,
        source: &mut dyn Source,
        heaps: impl RangeBounds<u64>,
        mut out: impl Write,
    ) -> Result<u64> {
        let heaps = self.range(source, heaps)?;
        self.encode(source, heaps, &mut out, "the output".as_ref())
    }

    /// Writes the list to a file, which it replaces as [`Export::save`](crate::Export::save) does.
    ///
    /// If the work is cancelled or fails, what it found is kept: at `path`, unless that would lose
    /// what a file there holds, and else under that name and `.part`.
    pub fn save(
        &self,
        source: &mut dyn Source,
        heaps: impl RangeBounds<u64>,
        path: &Path,
    ) -> Result<Listed> {
        let heaps = self.range(source, heaps)?;
        let game = source.known_game().cloned();
        let listed = |count| Listed { game, count, path: path.into() };
        if is_stream(path) {
            return self.encode(source, heaps, &mut open_stream(path)?, path).map(listed);
        }
        let output = Guarded::new(path, source.input_file(), self.force)?;
        let mut file = output.file();
        let mut writer = self.writer(source, &mut file).at(path)?;
        let Err(cause) = self.find_into(&mut writer, source, heaps, path) else {
            let count = writer.finish().at(path)?;
            return output.publish().map(|()| listed(count));
        };
        // A full disk may have cut the last line short.
        let whole = writer.roll_back();
        let cut = output.file().set_len(whole).and_then(|()| output.file().seek(SeekFrom::End(0)));
        if let Ok(count @ 1..) = cut.and_then(|_| writer.finish()) {
            let kept = output.keep_unfinished()?;
            source
                .budget()
                .note_saved(format!("{} has the first {count} of the list", kept.display()), false);
        }
        Err(cause)
    }

    fn range(&self, source: &dyn Source, heaps: impl RangeBounds<u64>) -> Result<Range<u64>> {
        if self.select == Select::Rare {
            check_has_rare_heaps(source)?;
        }
        let wanted = Wanted::new(heaps)?;
        let offered = wanted.offered_by(source);
        let ends_by_count = self.most.is_some()
            && self.select != Select::Rare
            && source.dimensions() == 1
            && !source.has_condition();
        if offered.end == u64::MAX && ends_by_count {
            Ok(offered.start..MAX_HEAP + 1)
        } else {
            wanted.of(source)
        }
    }

    fn encode(
        &self,
        source: &mut dyn Source,
        heaps: Range<u64>,
        out: &mut dyn Write,
        name: &Path,
    ) -> Result<u64> {
        let mut writer = self.writer(source, out).at(name)?;
        self.find_into(&mut writer, source, heaps, name)?;
        writer.finish().at(name)
    }

    fn writer<'a>(
        &self,
        source: &dyn Source,
        out: &'a mut dyn Write,
    ) -> io::Result<ListWriter<'a>> {
        match self.json {
            true => ListWriter::json(out, source.known_game()),
            false => Ok(ListWriter::b_file(out, self.first_index)),
        }
    }

    fn find_into(
        &self,
        writer: &mut ListWriter,
        source: &mut dyn Source,
        heaps: Range<u64>,
        name: &Path,
    ) -> Result<()> {
        let selection = source.select(heaps)?;
        self.find(source, &selection, &mut |found| {
            writer.write(found.iter().map(|&place| selection.position(place))).at(name)
        })
    }

    /// Gives `visit` the places of the positions, some at a time.
    fn find(
        &self,
        source: &mut dyn Source,
        selection: &Selection,
        visit: &mut dyn FnMut(&[u64]) -> Result<()>,
    ) -> Result<()> {
        let heaps = selection.places.clone();
        let mut sink = Collector::new(self.most, source.budget().clone(), visit);
        let first_of_all = source.stored_heaps().map_or(0, |stored| stored.start).min(heaps.start);
        match self.select {
            Select::Value(value) => match (value == 0).then(|| source.outcomes_alone()).flatten() {
                Some(mut outcomes) => {
                    scan::list(&mut *outcomes, Criterion::Value(0), heaps, &mut sink)
                }
                None => scan::list(source, Criterion::Value(value), heaps, &mut sink),
            },
            Select::Records => {
                let earlier = stats::tally(source, first_of_all..heaps.start, 0)?;
                let largest = (heaps.start > first_of_all).then(|| earlier.largest().value);
                scan::list(source, Criterion::Above(largest), heaps, &mut sink)
            }
            Select::Rare => {
                let (criterion, end) = rare_heaps(source, first_of_all..heaps.end)?;
                scan::list(source, criterion, heaps.start..end, &mut sink)
            }
        }
    }
}

fn check_has_rare_heaps(source: &dyn Source) -> Result<&Game> {
    source.check_has_all("a list of the rare heaps")?;
    match source.known_game() {
        _ if source.is_misere() => invalid!("misère values have no rare heaps"),
        Some(game) if stats::has_masks(game) => Ok(game),
        Some(_) => invalid!(
            "only a code has rare heaps, and only if the most heaps that a move leaves is two"
        ),
        None => {
            invalid!("which heaps are rare depends on the rules, and a file of values has none")
        }
    }
}

/// What tells the rare ones of `heaps`, and the heap after the last of them.
fn rare_heaps(source: &mut dyn Source, heaps: Range<u64>) -> Result<(Criterion, u64)> {
    let game = check_has_rare_heaps(source)?.clone();
    let tally = stats::tally(source, heaps, stats::LARGEST_COUNTED)?;
    let Some((mask, _)) = tally.counts().and_then(|counts| stats::best_mask(&game, counts)) else {
        return Err(Error::Limit(
            "a mask is chosen only for values up to 2^20; ask for fewer heaps".into(),
        ));
    };
    Ok((Criterion::Rare(mask), tally.last_rare(mask).map_or(0, |last| last + 1)))
}
