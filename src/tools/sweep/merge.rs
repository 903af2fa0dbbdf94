//! Joining the shards of a sweep into the file that one machine would have written.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::reader::{ExtraColumn, RowFile};
use super::settings::Settings;
use super::{Shard, Sweep, SweepRow, SweepSummary};
use crate::base::error::{At, Error, Result, Visit, invalid, with_visitor};
use crate::generator::store::{Replacement, is_same_file};

/// Rows held in all while merging.
const BUFFERED_ROWS: usize = 1 << 14;
/// Missing shards that a message names.
const MOST_NAMED: usize = 20;

impl Sweep {
    /// Joins the files of all the shards of one sweep. `visit` is given the rows in the family's
    /// order, and they are also written to `output`, which must be new or of the same sweep, and
    /// none of the shards.
    ///
    /// A column that was added to any shard is kept, after the sweep's own. A shard that is
    /// missing, repeated, unfinished or from another sweep is an error.
    pub fn merge<E: From<Error> + Send>(
        shards: &[PathBuf],
        output: Option<&Path>,
        visit: impl FnMut(&[SweepRow]) -> Result<(), E> + Send,
    ) -> Result<SweepSummary, E> {
        with_visitor(visit, |visit| {
            let mut summary = SweepSummary::default();
            if let Some(path) =
                output.filter(|path| shards.iter().any(|shard| is_same_file(shard, path)))
            {
                return Err(Error::Refused(format!(
                    "{} is one of the shards; choose another file",
                    path.display()
                )));
            }
            let shards = Shards::check(shards, &mut summary)?;
            match output {
                Some(path) => shards.merge_into(path, visit)?,
                None => shards.merge(visit)?,
            }
            Ok(summary)
        })
    }
}

/// Every shard of one sweep, whole and once.
struct Shards {
    paths: Vec<PathBuf>,
    merged: Settings,
    /// Those of any shard.
    columns: Vec<ExtraColumn>,
}

impl Shards {
    fn check(paths: &[PathBuf], summary: &mut SweepSummary) -> Result<Self> {
        let mut by_number = BTreeMap::new();
        let mut first = None;
        let mut columns = None;
        for path in paths {
            let file = RowFile::new(path).read_all(summary)?;
            let RowFile { settings: Some(settings), rows, .. } = file else { continue };
            let shard = settings.shard;
            let name = path.display();
            let (common, first_path) = first.get_or_insert((settings, path));
            common.shard.number = shard.number;
            if let Some(difference) = settings.difference(common) {
                invalid!(
                    "{name} is from another sweep than {}: its {difference}",
                    first_path.display()
                );
            }
            add_columns(columns.get_or_insert_with(|| file.extra.clone()), file.extra);
            if let Some(other) = by_number.insert(shard.number, path.clone()) {
                invalid!(
                    "shard {shard} is repeated, in {} and {name}; give each shard once",
                    other.display()
                );
            }
            let all = settings.rows();
            if rows < all {
                invalid!(
                    "shard {shard} in {name} has {rows} of its {all} rows; run it again to finish \
                     it"
                );
            }
        }
        let Some((common, ..)) = first else {
            invalid!("the files hold no rows; run the shards first")
        };
        // Shards beyond the family's size have no rows.
        let missing = (0..common.shard.count.min(common.family_size))
            .filter(|number| !by_number.contains_key(number));
        let missing: Vec<_> = missing
            .take(MOST_NAMED)
            .map(|number| Shard { number, ..common.shard }.to_string())
            .collect();
        if !missing.is_empty() {
            invalid!("missing shard {}; give the file of every shard", missing.join(", "));
        }
        Ok(Self {
            paths: by_number.into_values().collect(),
            merged: Settings { shard: Shard::default(), ..common },
            columns: columns.unwrap_or_default(),
        })
    }

    fn merge_into(&self, path: &Path, visit: Visit<SweepRow>) -> Result<()> {
        // An earlier file stays locked until it is replaced, and must be of the same sweep.
        let claim = || super::file::claim(path, &self.merged, &mut SweepSummary::default());
        let earlier = path.is_file().then(claim).transpose()?;
        if earlier.as_ref().is_some_and(|(_, rows)| !rows.has_header())
            && path.metadata().at(path)?.len() > 0
        {
            return Err(Error::Refused(format!(
                "{} holds notes; choose another file",
                path.display()
            )));
        }
        let replacement = Replacement::new(path)?;
        let mut needs_header = true;
        self.merge(&mut |rows| {
            SweepRow::write_csv(rows, std::mem::take(&mut needs_header), replacement.file())
                .at(path)
                .and_then(|()| visit(rows))
        })?;
        replacement.publish().map(drop)
    }

    /// The shards take turns, as they did when the family was dealt out to them.
    fn merge(&self, visit: Visit<SweepRow>) -> Result<()> {
        let files = self.paths.iter().map(|path| RowFile::new(path).with_columns(&self.columns));
        let mut files = files.collect::<Result<Vec<_>>>()?;
        let shards = files.len();
        let depth = (BUFFERED_ROWS / shards).max(1);
        loop {
            let mut queues = files
                .iter_mut()
                .map(|file| file.read(depth).map(Vec::into_iter))
                .collect::<Result<Vec<_>>>()?;
            let in_turn = (0..).map_while(|turn| queues[turn % shards].next());
            let rows: Vec<_> =
                in_turn.map(|row| SweepRow { settings: self.merged, ..row }).collect();
            if rows.is_empty() {
                return Ok(());
            }
            visit(&rows)?;
        }
    }
}

/// Adds the columns of a shard to those of the `earlier` ones. A loop is in every shard.
fn add_columns(earlier: &mut Vec<ExtraColumn>, own: Vec<ExtraColumn>) {
    for column in earlier.iter_mut() {
        column.may_be_loop &= own.iter().any(|own| own.is_same(column) && own.may_be_loop);
    }
    for mut column in own {
        if !earlier.iter().any(|known| known.is_same(&column)) {
            column.may_be_loop = false;
            earlier.push(column);
        }
    }
}
