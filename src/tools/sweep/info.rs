//! What a sweep's file holds.

use std::path::Path;

use super::reader::RowFile;
use super::{Shard, SweepSummary};
use crate::base::error::{Error, Result};
use crate::game::Game;

/// What a sweep's file holds. The settings are `None` until it has a row.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct SweepInfo {
    /// Every other kind of [`Info`](crate::Info) has this key.
    game: Option<Game>,
    /// The number of rows.
    pub rows: u64,
    /// The number of games in all the shards.
    pub family_size: Option<u64>,
    /// The file's part of them.
    pub shard: Option<Shard>,
    /// The number of rows that the file has when it is finished.
    pub shard_size: Option<u64>,
    /// The heap after which a game was given up.
    pub heap_limit: Option<u64>,
    /// Whether the periods are those of wins and losses.
    pub outcomes: Option<bool>,
    /// What the rows say.
    pub summary: SweepSummary,
}

impl SweepInfo {
    /// `None` unless the file starts as a sweep's does.
    pub(crate) fn of(path: &Path) -> Result<Option<Self>> {
        let (file, summary) = match RowFile::scan_in_use(path) {
            Err(Error::Refused(_)) => return Ok(None),
            scanned => scanned?,
        };
        let settings = file.settings;
        Ok(file.has_header().then(|| Self {
            game: None,
            rows: file.rows,
            family_size: settings.map(|settings| settings.family_size),
            shard: settings.map(|settings| settings.shard),
            shard_size: settings.map(|settings| settings.rows()),
            heap_limit: settings.map(|settings| settings.heap_limit),
            outcomes: settings.map(|settings| settings.outcomes),
            summary,
        }))
    }
}
