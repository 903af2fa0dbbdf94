//! Keeping a second writer away from a file, without keeping readers out.
//!
//! On Unix that is `flock`, which readers ignore. A lock on Windows would shut out readers too, so
//! there the file is opened in a mode that shares it with readers only. A file system without locks
//! is written unlocked.

use std::fs::File;
use std::io::{self, ErrorKind, Seek};
use std::path::Path;

use same_file::Handle;

use crate::base::error::{At, Error, Result};

/// A file that is replaced this often, each time between opening and locking, has a busy writer.
const MOST_ATTEMPTS: usize = 100;

/// Opens and locks `path`, and makes sure that the name still leads to the locked file.
/// Messages call it `shown`.
pub fn lock(path: &Path, create: bool, shown: &Path) -> Result<Option<File>> {
    for _ in 0..MOST_ATTEMPTS {
        let file = match open_alone(path, create) {
            Err(error) if error.kind() == ErrorKind::NotFound && !create => return Ok(None),
            Err(error) if error.kind() == ErrorKind::WouldBlock => break,
            opened => opened.at(shown)?,
        };
        let locked = file.try_clone().and_then(Handle::from_file).at(shown)?;
        if Handle::from_path(path).is_ok_and(|named| named == locked) {
            return Ok(Some(file));
        }
    }
    Err(second_writer(shown))
}

/// Whether a file that [`lock`] gave really is locked.
pub fn is_locked(file: &File) -> bool {
    // `flock` gives a lock to its holder again.
    cfg!(windows) || file.try_lock().is_ok()
}

/// Makes sure that a file which is only appended to ends where this process stopped writing.
/// That shows a second writer where no lock does.
pub fn check_sole_writer(mut file: &File, path: &Path) -> Result<()> {
    let metadata = file.metadata().at(path)?;
    if metadata.is_file() && metadata.len() != file.stream_position().at(path)? {
        return Err(second_writer(path));
    }
    Ok(())
}

fn second_writer(path: &Path) -> Error {
    Error::Refused(format!(
        "another process is writing {}; wait for it, or choose another file",
        path.display()
    ))
}

/// Opens a file to read and write. The error is [`ErrorKind::WouldBlock`] if it has a writer.
#[cfg(not(windows))]
fn open_alone(path: &Path, create: bool) -> io::Result<File> {
    let file = File::options().read(true).write(true).create(create).truncate(false).open(path)?;
    match file.try_lock().map_err(io::Error::from) {
        Err(error) if !super::disk::is_unsupported(&error) => Err(error),
        _ => Ok(file),
    }
}

#[cfg(windows)]
fn open_alone(path: &Path, create: bool) -> io::Result<File> {
    use std::os::windows::fs::OpenOptionsExt;

    const FILE_SHARE_READ: u32 = 1;
    /// This also allows renaming.
    const FILE_SHARE_DELETE: u32 = 4;
    const ERROR_SHARING_VIOLATION: i32 = 32;

    let mut options = File::options();
    options
        .read(true)
        .write(true)
        .create(create)
        .truncate(false)
        .share_mode(FILE_SHARE_READ | FILE_SHARE_DELETE);
    match options.open(path) {
        Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => {
            Err(ErrorKind::WouldBlock.into())
        }
        opened => opened,
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_second_writer_shows_without_a_lock() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("rows");
        let mut first = File::create(&path).unwrap();
        first.write_all(b"row").unwrap();
        check_sole_writer(&first, &path).unwrap();
        File::options().append(true).open(&path).unwrap().write_all(b"row").unwrap();
        assert!(matches!(check_sole_writer(&first, &path), Err(Error::Refused(_))));
    }
}
