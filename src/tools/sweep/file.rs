//! Taking a sweep's file over, to go on.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::reader::{RowFile, whole_lines_len};
use super::settings::Settings;
use super::{SweepRow, SweepSummary};
use crate::base::error::{At, Error, Result};
use crate::generator::store::{Locked, lock_or_create};

/// Locks the file, and reads the rows that it has, which must be of a sweep with these
/// `settings`. A last line without its line break is not yet a row.
pub fn claim(
    path: &Path,
    settings: &Settings,
    summary: &mut SweepSummary,
) -> Result<(Locked, RowFile)> {
    let file = lock_or_create(path, path)?;
    let rows = RowFile::of_start(path, whole_lines_len(path).at(path)?).read_all(summary)?;
    if !rows.has_header() && !is_start_of_header(path).at(path)? {
        return Err(rows.not_a_sweep());
    }
    if let Some(difference) = rows.settings.and_then(|found| found.difference(settings)) {
        return Err(Error::Refused(format!(
            "{} is from another sweep: its {difference}; use its settings, or choose another file",
            path.display()
        )));
    }
    Ok((file, rows))
}

/// Whether what follows the last line break is what a sweep that was stopped in its header
/// leaves.
fn is_start_of_header(path: &Path) -> io::Result<bool> {
    let header = SweepRow::header([]) + ",";
    let mut rest = Vec::new();
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(whole_lines_len(path)?))?;
    file.take(header.len() as u64).read_to_end(&mut rest)?;
    Ok(header.as_bytes().starts_with(rest.trim_ascii()))
}

/// Leaves the file at `path` ready for the next row of a sweep, and adds the rows that it has to
/// `summary`.
pub fn resume(
    path: &Path,
    settings: &Settings,
    variables: &[String],
    summary: &mut SweepSummary,
) -> Result<(File, Option<Locked>)> {
    let (mut file, lock, has_header) = if path.exists() && !path.is_file() {
        // A device or a pipe is written as it is.
        (File::create(path).at(path)?, None, false)
    } else {
        let (lock, rows) = claim(path, settings, summary)?;
        let mut file = lock.try_clone().at(path)?;
        rows.check_own_layout(variables)?;
        whole_lines_len(path).and_then(|len| file.set_len(len)).at(path)?;
        file.seek(SeekFrom::End(0)).at(path)?;
        (file, Some(lock), rows.has_header())
    };
    if !has_header {
        file.write_all((SweepRow::header(variables) + "\n").as_bytes()).at(path)?;
    }
    Ok((file, lock))
}
