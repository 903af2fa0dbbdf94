//! Joining the shards of a sweep into the file that one machine would have written.

use std::collections::BTreeMap;
use std::path::PathBuf;

use csv::StringRecord;

use super::{RowFile, Settings, Shard, Summary};
use crate::error::{Result, invalid};

/// Rows held in all while merging.
const BUFFERED_ROWS: usize = 1 << 14;

/// Every shard of one sweep, whole and once.
pub struct Shards {
    paths: Vec<PathBuf>,
    pub merged: Settings,
}

impl Shards {
    pub fn check(paths: &[PathBuf], summary: &mut Summary) -> Result<Self> {
        let (mut by_number, mut first) = (BTreeMap::new(), None::<(Settings, &PathBuf)>);
        for path in paths {
            let RowFile { settings: Some(settings), rows, .. } = RowFile::scan(path, summary)? else { continue };
            let (shard, name) = (settings.shard, path.display());
            let (common, first_path) = first.get_or_insert_with(|| (settings.clone(), path));
            common.shard.number = shard.number;
            if let Some(difference) = settings.difference(common) {
                invalid!("{name} is from another sweep than {}: its {difference}", first_path.display());
            }
            if let Some(other) = by_number.insert(shard.number, path.clone()) {
                invalid!("shard {shard} is repeated, in {} and {name}; give each shard once", other.display());
            }
            if rows < settings.rows() {
                invalid!(
                    "shard {shard} in {name} has {rows} of its {} rows; run it again to finish it",
                    settings.rows()
                );
            }
        }
        let Some((common, _)) = first else { invalid!("the files hold no rows; run the shards first") };
        // Shards beyond the family's size have no rows.
        let missing = (0..common.shard.count.min(common.family_size)).filter(|number| !by_number.contains_key(number));
        let missing: Vec<_> = missing.take(20).map(|number| Shard { number, ..common.shard }.to_string()).collect();
        if !missing.is_empty() {
            invalid!("missing shard {}; give the file of every shard", missing.join(", "));
        }
        Ok(Self { paths: by_number.into_values().collect(), merged: Settings { shard: Shard::WHOLE, ..common } })
    }

    /// Hands `emit` all the rows in the family's order, some at a time.
    pub fn merge(&self, emit: &mut dyn FnMut(&[StringRecord]) -> Result<()>) -> Result<()> {
        let mut files: Vec<_> = self.paths.iter().map(|path| RowFile::new(path)).collect();
        let depth = (BUFFERED_ROWS / files.len()).max(1);
        loop {
            let mut queues =
                files.iter_mut().map(|file| file.read(depth).map(Vec::into_iter)).collect::<Result<Vec<_>>>()?;
            let shards = queues.len();
            let rows: Vec<_> =
                (0..).map_while(|turn| queues[turn % shards].next()).map(|row| self.merged.stamp(row)).collect();
            if rows.is_empty() {
                return Ok(());
            }
            emit(&rows)?;
        }
    }
}
