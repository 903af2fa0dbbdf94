//! Writing out the values of a rule with coordinates, or of the positions that meet a condition.

use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::Path;

use super::{Export, Format};
use crate::base::error::{At, Result, invalid};
use crate::base::values::{Values, width_of};
use crate::files::export::MappedNpy;
use crate::files::export::heaps::{ExportLayout, decimal_len};
use crate::files::export::tuples::RowExporter;
use crate::files::guard::Guarded;
use crate::generator::engine::{TupleTable, Wavefront};
use crate::generator::sequence::{Lattice, Source};

impl Export {
    /// Writes the positions of `range`, once they are all computed.
    pub(super) fn encode_cuboid(
        &self,
        source: &mut dyn Source,
        range: Range<u64>,
        out: &mut dyn Write,
        name: &Path,
    ) -> Result<()> {
        let layout_for: fn(u64, &Range<u64>) -> ExportLayout = match self.format {
            Format::Grundy | Format::Latex => {
                invalid!(
                    "a rule with coordinates is written as text, csv, json, npy, grid or outcomes"
                )
            }
            Format::Text => |_, _| ExportLayout::Text,
            Format::Csv => |_, _| ExportLayout::Csv,
            Format::Json if source.is_misere() => |_, _| ExportLayout::Json { misere: true },
            Format::Json => |_, _| ExportLayout::Json { misere: false },
            Format::Outcomes => |_, _| ExportLayout::Outcomes,
            Format::Npy => |largest, _| ExportLayout::Npy { width: width_of(largest) },
            Format::Grid => |largest, range| ExportLayout::Grid {
                columns: range.end - range.start,
                digits: decimal_len(largest.max(range.end - 1)),
            },
        };
        let all = source.select(range)?;
        let row = all.axes[all.axes.len() - 1].clone();
        let mut largest = 0;
        source.each(all.places.clone(), &mut |_, values| {
            largest = largest.max(values.max());
            Ok(())
        })?;
        let (layout, axes) = (layout_for(largest, &row), all.axes.clone());
        let mut exporter =
            RowExporter::new(BufWriter::new(out), layout, source.known_game(), axes).at(name)?;
        let row_len = row.end - row.start;
        let mut gathered = Values::default();
        source.each(all.places.clone(), &mut |place, values| {
            // A lattice gives whole rows, and misère values come one by one.
            if values.len() as u64 == row_len {
                return exporter.write(all.position(place), values).at(name);
            }
            gathered.extend(values);
            if gathered.len() as u64 == row_len {
                let first = all.position(place - place % row_len);
                exporter.write(first, std::mem::take(&mut gathered).as_slice()).at(name)?;
            }
            Ok(())
        })?;
        exporter.finish().at(name)
    }

    /// Writes a line for each position of `range` that meets the source's condition.
    pub(super) fn encode_kept(
        &self,
        source: &mut dyn Source,
        range: Range<u64>,
        out: &mut dyn Write,
        name: &Path,
    ) -> Result<()> {
        let layout =
            if self.format == Format::Csv { ExportLayout::Csv } else { ExportLayout::Text };
        let kept = source.select(range)?;
        let mut exporter =
            RowExporter::new(BufWriter::new(out), layout, source.known_game(), kept.axes.clone())
                .at(name)?;
        source.each(kept.places.clone(), &mut |place, values| {
            exporter.write(kept.position(place), values).at(name)
        })?;
        exporter.finish().at(name)
    }

    /// Computes the positions in a NumPy file, or else in memory: if they do not start at the
    /// origin, or coordinates grow, or the file cannot be mapped.
    pub(super) fn save_mapped(
        &self,
        lattice: &mut Lattice,
        range: Range<u64>,
        path: &Path,
    ) -> Result<()> {
        let (game, selection) = (&lattice.game().clone(), lattice.selection(range.clone())?);
        let replacement = Guarded::new(path, game.file(), self.force)?;
        if selection.axes.iter().all(|axis| axis.start == 0)
            && let Some(mut npy) = MappedNpy::new(replacement.file(), path)?
            && let Some(width) = Wavefront::new(
                TupleTable::rule_of(game)?,
                selection.corner()?,
                &mut npy,
                lattice.setup(),
            )?
            .finish()?
        {
            let shape: Vec<_> = selection.axes.iter().map(|axis| axis.end).collect();
            npy.finish(&shape, width)?;
        } else {
            replacement.file().set_len(0).at(path)?;
            self.encode_cuboid(lattice, range, &mut replacement.file(), path)?;
        }
        replacement.publish()
    }
}
