//! What a sweep's file holds.

use std::path::Path;

use super::reader::RowFile;
use super::work_folder::WorkFolder;
use super::{Shard, SweepSummary};
use crate::base::error::{Error, Result};
use crate::game::Game;

/// What a sweep's file holds. The settings are `None` until it has a row.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct SweepInfo {
    /// Every other kind of [`Info`](crate::Info) has this key.
    game: Option<Game>,
    /// The number of finished games, with those that wait in the work folder.
    pub rows: u64,
    /// Whether the file has all its rows.
    #[serde(rename = "finished")]
    pub is_finished: bool,
    /// The number of games in all the shards.
    pub family_size: Option<u64>,
    /// The file's part of them.
    pub shard: Option<Shard>,
    /// The number of rows that the file has when it is finished.
    pub shard_size: Option<u64>,
    /// The heap after which a game was given up, if there was one.
    pub heap_limit: Option<u64>,
    /// Whether the periods are those of wins and losses.
    pub outcomes: Option<bool>,
    /// Whether the rows are of misère quotients.
    pub misere: Option<bool>,
    /// What the rows say.
    pub summary: SweepSummary,
}

impl SweepInfo {
    /// `None` unless the file starts as a sweep's does.
    pub(crate) fn of(path: &Path) -> Result<Option<Self>> {
        let (file, mut summary) = match RowFile::scan_in_use(path) {
            Err(Error::Refused(_)) => return Ok(None),
            scanned => scanned?,
        };
        let folder = WorkFolder::of(path);
        let settings = file.settings.or_else(|| folder.settings());
        if let Some(settings) = settings {
            folder.rows_from(file.rows, settings).for_each(|(_, row)| summary.add_row(&row));
        }
        Ok(file.has_header().then(|| Self {
            game: None,
            rows: summary.games(),
            is_finished: settings.is_some_and(|settings| file.rows == settings.rows()),
            family_size: settings.map(|settings| settings.family_size),
            shard: settings.map(|settings| settings.shard),
            shard_size: settings.map(|settings| settings.rows()),
            heap_limit: settings.and_then(|settings| settings.heap_limit),
            outcomes: settings.map(|settings| settings.outcomes),
            misere: settings.map(|settings| settings.misere),
            summary,
        }))
    }
}
