//! Writing out the values of a rule with coordinates.

use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::Path;

use super::{Export, Format};
use crate::base::error::{At, Result, invalid};
use crate::base::values::width_of;
use crate::files::export::MappedNpy;
use crate::files::export::heaps::{ExportLayout, decimal_len};
use crate::files::export::tuples::RowExporter;
use crate::files::guard::Guarded;
use crate::generator::engine::{TupleTable, Wavefront};
use crate::generator::sequence::{Lattice, Read};

impl Export {
    /// Writes the positions whose coordinates all lie in `range`, once they are all computed.
    pub(super) fn encode_cube(
        &self,
        lattice: &mut Lattice,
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
            Format::Json => |_, _| ExportLayout::Json,
            Format::Outcomes => |_, _| ExportLayout::Outcomes,
            Format::Npy => |largest, _| ExportLayout::Npy { width: width_of(largest) },
            Format::Grid => |largest, range| ExportLayout::Grid {
                columns: range.end - range.start,
                digits: decimal_len(largest.max(range.end - 1)),
            },
        };
        let budget = lattice.budget().clone();
        let cube = lattice.cube(range.clone())?;
        let largest = cube.rows().map(|(_, values)| values.max()).max().unwrap_or(0);
        let layout = layout_for(largest, &range);
        let mut exporter =
            RowExporter::new(BufWriter::new(out), layout, cube.game(), range).at(name)?;
        for (first, values) in cube.rows() {
            budget.check_stop()?;
            exporter.write(first, values).at(name)?;
        }
        exporter.finish().at(name)
    }

    /// Computes the positions up to `last` in a NumPy file, or else in memory if the file cannot be
    /// mapped.
    pub(super) fn save_mapped(&self, lattice: &mut Lattice, last: u64, path: &Path) -> Result<()> {
        let game = &lattice.game().clone();
        let corner = TupleTable::corner(game, last)?;
        let replacement = Guarded::new(path, game.file(), self.force)?;
        match MappedNpy::new(replacement.file(), path)? {
            Some(mut npy) => {
                let width =
                    Wavefront::new(TupleTable::rule_of(game)?, corner, &mut npy, lattice.setup())?
                        .finish()?;
                npy.finish(&vec![last + 1; game.dimensions()], width)?;
            }
            None => self.encode_cube(lattice, 0..last + 1, &mut replacement.file(), path)?,
        }
        replacement.publish()
    }
}
