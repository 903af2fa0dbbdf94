//! Writing values out, to a stream or a file, in any of the formats.

mod coordinates;

use std::io::{BufWriter, Write};
use std::ops::{Range, RangeBounds};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::base::error::{At, Result, invalid};
use crate::base::setters::setters;

use crate::base::values::width_of;
use crate::files::export::heaps::{ExportLayout, Exporter, decimal_len};
use crate::files::export::latex::Tabular;
use crate::files::guard::{Guarded, is_stream, open_stream};
use crate::game::Game;
use crate::generator::sequence::{Sequence, Source, Wanted, exceptions};
use crate::generator::store::check_space;
use crate::tools::stats;

const USUAL_COLUMNS: u64 = 20;
const MOST_COLUMNS: u64 = 100_000;
/// How long a period is looked for, to show its exceptions, and up to which heap at least.
const PROOF_TIME: Duration = Duration::from_secs(1);
const LEAST_SEARCHED: u64 = 1 << 20;

/// How values are written. `docs/commands.md` shows each format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// The native table, which [`Sequence::open`] reads. It is a file, and starts at heap 0.
    Grundy,
    /// A heap and its value on each line: an OEIS b-file.
    #[default]
    Text,
    /// The same under the header `heap,value`.
    Csv,
    /// An object with `game`, `from` and `values`.
    Json,
    /// A NumPy array of the narrowest unsigned type.
    Npy,
    /// Labelled rows of values.
    Grid,
    /// One line, with `L` for a losing heap and `W` for a winning one.
    Outcomes,
    /// The grid as a LaTeX `tabular`, with the exceptions to a proved period in bold.
    Latex,
}

/// A way to write values. Of a rule with coordinates, the range of heaps bounds every coordinate.
///
/// ```
/// use grundy::{Export, Format, Sequence};
///
/// let mut line = Vec::new();
/// let mut game = Sequence::new(&"sub:1,3,4".parse()?);
/// Export::new(Format::Outcomes).write(&mut game, 0..=8, &mut line)?;
/// assert_eq!(line, b"LWLWWWWLW\n");
/// # Ok::<(), grundy::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Export {
    /// The format.
    pub format: Format,
    /// Values in each row of a grid or a tabular. The default is one period if that is 2 to 40
    /// long, else 20.
    pub columns: Option<u64>,
    /// Replace a file that would be spared: see [`Self::save`].
    pub force: bool,
}

/// What a file holds after [`Export::save`].
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Exported {
    /// `None` if the values came from a file of values.
    pub game: Option<Game>,
    /// The first heap.
    #[serde(skip)]
    pub from: u64,
    /// The last heap. A native table is never shortened, so it may hold more than was asked for.
    pub last_heap: u64,
    /// The file.
    #[serde(serialize_with = "serialize_path")]
    pub path: PathBuf,
    /// Of a native table, the bytes of each value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<usize>,
    /// Of a native table, where its values start in the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<u64>,
}

/// Serde's own way fails on a name that is not Unicode.
pub(crate) fn serialize_path<S: serde::Serializer>(
    path: &Path,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

impl Exported {
    pub(crate) fn new(source: &dyn Source, heaps: Range<u64>, path: &Path) -> Self {
        let game = source.known_game().cloned();
        Self {
            game,
            from: heaps.start,
            last_heap: heaps.end - 1,
            path: path.into(),
            width: None,
            offset: None,
        }
    }
}

impl Export {
    /// This format, with the default settings.
    pub fn new(format: Format) -> Self {
        Self { format, ..Self::default() }
    }

    setters!(columns: impl Into<Option<u64>>, force: bool);

    /// Writes the values of `heaps` to a stream, as they are computed.
    pub fn write(
        &self,
        source: &mut dyn Source,
        heaps: impl RangeBounds<u64>,
        mut out: impl Write,
    ) -> Result<()> {
        let heaps = Wanted::new(heaps)?.of(source)?;
        self.encode(source, heaps, &mut out, "the output".as_ref())
    }

    /// Writes the values of `heaps` to a file. A native table is resumed, extended or repaired. Any
    /// other format replaces its file in one step, and never replaces a native table.
    ///
    /// Without [`Self::force`], a native table replaces nothing else, and the other formats spare a
    /// checkpoint, the output of a sweep, a read-only file, and the file that `source` was read
    /// from.
    pub fn save(
        &self,
        source: &mut dyn Source,
        heaps: impl RangeBounds<u64>,
        path: &Path,
    ) -> Result<Exported> {
        let heaps = Wanted::new(heaps)?.of(source)?;
        if self.format == Format::Grundy {
            return self.save_native(source, heaps, path);
        }
        if let Some(lattice) = source.lattice_mut()
            && self.format == Format::Npy
            && !is_stream(path)
        {
            return self
                .save_mapped(lattice, heaps.clone(), path)
                .map(|()| Exported::new(source, heaps, path));
        }
        let input = source.input_file().map(Path::to_path_buf);
        save_to(path, input.as_deref(), self.force, |out| {
            if !is_stream(path) && !source.has_condition() {
                check_space(path, heaps.end - heaps.start)?;
            }
            self.encode(source, heaps.clone(), out, path)
        })?;
        Ok(Exported::new(source, heaps, path))
    }

    fn save_native(
        &self,
        source: &mut dyn Source,
        heaps: Range<u64>,
        path: &Path,
    ) -> Result<Exported> {
        source.check_heaps("a native table")?;
        if source.is_misere() {
            invalid!("a native table holds the values of normal play; choose another format");
        }
        let Some(sequence) = source.sequence_mut() else {
            invalid!(
                "a native table names its game, and a file of values has none; choose another \
                 format"
            )
        };
        if heaps.start > 0 {
            invalid!("a native table always starts at heap 0");
        }
        let writer = sequence.store(path, heaps.end - 1, self.force)?;
        let exported = Exported::new(source, 0..writer.missing().end, path);
        Ok(Exported {
            width: Some(writer.width()),
            offset: Some(writer.values_offset()),
            ..exported
        })
    }

    fn encode(
        &self,
        source: &mut dyn Source,
        heaps: Range<u64>,
        out: &mut dyn Write,
        name: &Path,
    ) -> Result<()> {
        if matches!(self.format, Format::Text | Format::Csv) && source.has_condition() {
            return self.encode_kept(source, heaps, out, name);
        }
        source.check_has_all("a format other than text or CSV")?;
        if source.dimensions() > 1 {
            return self.encode_cuboid(source, heaps, out, name);
        }
        if self.format == Format::Outcomes
            && let Some(mut outcomes) = source.outcomes_alone()
        {
            return self.encode(&mut *outcomes, heaps, out, name);
        }
        if self.format == Format::Latex {
            return self.encode_latex(source, heaps, out, name);
        }
        let layout = self.layout(source, heaps.clone())?;
        let game = source.known_game().cloned();
        let mut exporter =
            Exporter::new(BufWriter::new(out), layout, game.as_ref(), heaps.clone()).at(name)?;
        source.each(heaps, &mut |_, values| exporter.write(values).at(name))?;
        exporter.finish().at(name)
    }

    fn encode_latex(
        &self,
        source: &mut dyn Source,
        heaps: Range<u64>,
        out: &mut dyn Write,
        name: &Path,
    ) -> Result<()> {
        // A proof can take twice the heaps that are shown, and often far more.
        let last_heap = (heaps.end.min(1 << 60) * 3).max(LEAST_SEARCHED);
        let proved = source
            .sequence_mut()
            .map_or(Ok(None), |sequence| sequence.look_for_proof(last_heap, PROOF_TIME))?;
        let bold = proved
            .map_or(Ok(Vec::new()), |proved| exceptions(source, proved, heaps.clone(), false))?;
        let subject = source.known_game().map_or_else(|| "These values".into(), Game::excerpt);
        let is_stated = source.sequence().and_then(Sequence::period_file).is_some();
        let comment = match proved {
            Some(stated) if is_stated => {
                format!("{subject}: {stated}, as its table states. The exceptions are in bold.")
            }
            Some(proved) => format!("{subject}: {proved}, proved. The exceptions are in bold."),
            None if source.is_misere() => format!("{subject}: misère values."),
            None => format!("{subject}: no proved period was found, so nothing is in bold."),
        };
        let columns = self.row_len(source)?;
        let mut tabular =
            Tabular::new(BufWriter::new(out), &comment, heaps.clone(), columns, bold).at(name)?;
        source.budget().announce(heaps.end);
        source.each(heaps, &mut |_, values| tabular.write(values).at(name))?;
        tabular.finish().at(name)
    }

    fn row_len(&self, source: &mut dyn Source) -> Result<u64> {
        match self.columns.map_or_else(|| usual_columns(source), Ok)? {
            columns @ 1..=MOST_COLUMNS => Ok(columns),
            _ => invalid!("a grid has 1 to {MOST_COLUMNS} columns"),
        }
    }

    /// Some formats must know the largest value first, which takes a pass of its own.
    fn layout(&self, source: &mut dyn Source, heaps: Range<u64>) -> Result<ExportLayout> {
        let largest = |source: &mut dyn Source| {
            stats::tally(source, heaps, 0).map(|tally| tally.largest().value)
        };
        Ok(match self.format {
            Format::Grundy => invalid!("a native table is a file, and cannot go to a stream"),
            Format::Latex => unreachable!("a tabular has a writer of its own"),
            Format::Text => ExportLayout::Text,
            Format::Csv => ExportLayout::Csv,
            Format::Json => ExportLayout::Json { misere: source.is_misere() },
            Format::Outcomes => ExportLayout::Outcomes,
            Format::Npy => ExportLayout::Npy { width: width_of(largest(source)?) },
            Format::Grid => {
                let largest = largest(source)?;
                let columns = self.row_len(source)?;
                ExportLayout::Grid { columns, digits: decimal_len(largest.max(columns - 1)) }
            }
        })
    }
}

/// Appends to a stream, or replaces a file in one step. `input` and `force` are as for
/// [`Guarded::new`].
fn save_to<T>(
    path: &Path,
    input: Option<&Path>,
    force: bool,
    write: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    if is_stream(path) {
        return write(&mut open_stream(path)?);
    }
    let replacement = Guarded::new(path, input, force)?;
    let written = write(&mut replacement.file())?;
    replacement.publish().map(|()| written)
}

/// One period, if a quick look proves one that fits a screen.
fn usual_columns(source: &mut dyn Source) -> Result<u64> {
    let Some(sequence) = source.sequence_mut() else { return Ok(USUAL_COLUMNS) };
    let proved = sequence.look_for_proof(2000, PROOF_TIME)?;
    Ok(proved
        .map(|proved| proved.period)
        .filter(|period| (2..=40).contains(period))
        .unwrap_or(USUAL_COLUMNS))
}
