//! Keeping a second writer away from a file, without keeping readers out.
//!
//! On Unix that is `flock`, which readers ignore. A lock on Windows would shut out readers too, so
//! there the file is opened in a mode that shares it with readers only. A file system without locks
//! is written unlocked.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind};
use std::ops::Deref;
use std::path::Path;

use same_file::Handle;

use crate::base::error::{At, Error, Result};

/// A file that is replaced this often, each time between opening and locking, has a busy writer.
const MOST_ATTEMPTS: usize = 100;

/// A file that has no other writer, where the file system can see to that.
pub struct Locked(File);

impl Deref for Locked {
    type Target = File;

    fn deref(&self) -> &File {
        &self.0
    }
}

impl Drop for Locked {
    /// Closing would not do: a process that was forked meanwhile has the file open too.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

/// Opens and locks `path`, and makes sure that the name still leads to the locked file. Messages
/// call it `shown`. `None` if there is no such file.
pub fn lock(path: &Path, shown: &Path) -> Result<Option<Locked>> {
    match lock_named(path, File::options(), shown) {
        Err(Error::Io { source, .. }) if source.kind() == ErrorKind::NotFound => Ok(None),
        locked => locked.map(Some),
    }
}

/// Like [`lock`], but makes the file if there is none.
pub fn lock_or_create(path: &Path, shown: &Path) -> Result<Locked> {
    lock_named(path, File::options().create(true).truncate(false).clone(), shown)
}

/// Like [`lock`], for a file that must be made by this call.
pub fn lock_new(path: &Path, shown: &Path) -> Result<Locked> {
    lock_named(path, File::options().create_new(true).clone(), shown)
}

fn lock_named(path: &Path, mut options: OpenOptions, shown: &Path) -> Result<Locked> {
    options.read(true).write(true);
    for _ in 0..MOST_ATTEMPTS {
        let file = match open_alone(path, &mut options) {
            Err(error)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::AlreadyExists) =>
            {
                break;
            }
            opened => Locked(opened.at(shown)?),
        };
        if is_named(&file, path)? {
            return Ok(file);
        }
    }
    Err(second_writer(shown))
}

/// Whether `path` leads to `file`.
pub fn is_named(file: &File, path: &Path) -> Result<bool> {
    let held = file.try_clone().and_then(Handle::from_file).at(path)?;
    Ok(Handle::from_path(path).is_ok_and(|named| named == held))
}

/// Whether a file that [`lock`] gave really is locked.
pub fn is_locked(file: &File) -> bool {
    // `flock` gives a lock to its holder again.
    cfg!(windows) || file.try_lock().is_ok()
}

/// Makes sure that no other file has taken the name of `file`. That shows a second writer where no
/// lock does.
pub fn check_not_replaced(file: &File, path: &Path) -> Result<()> {
    if path.exists() && !is_named(file, path)? {
        let problem = "another process has replaced the file; give each run a file of its own";
        return Err(io::Error::other(problem)).at(path);
    }
    Ok(())
}

/// Likewise, and that `file` still has some name. What is written to one without is lost.
pub fn check_still_kept(file: &File, path: &Path) -> Result<()> {
    check_not_replaced(file, path)?;
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::nlink(&file.metadata().at(path)?) == 0 {
        return Err(io::Error::other("the file was deleted while it was being written")).at(path);
    }
    Ok(())
}

pub fn second_writer(path: &Path) -> Error {
    Error::Refused(format!(
        "another process is writing {}; wait for it, or choose another file",
        path.display()
    ))
}

/// Opens a file. The error is [`ErrorKind::WouldBlock`] if it has a writer.
#[cfg(not(windows))]
fn open_alone(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    let file = options.open(path)?;
    match file.try_lock().map_err(io::Error::from) {
        Err(error) if !super::disk::is_unsupported(&error) => Err(error),
        _ => Ok(file),
    }
}

#[cfg(windows)]
fn open_alone(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    use std::os::windows::fs::OpenOptionsExt;

    const FILE_SHARE_READ: u32 = 1;
    /// This also allows renaming.
    const FILE_SHARE_DELETE: u32 = 4;
    const ERROR_SHARING_VIOLATION: i32 = 32;

    options.share_mode(FILE_SHARE_READ | FILE_SHARE_DELETE);
    match options.open(path) {
        Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => {
            Err(ErrorKind::WouldBlock.into())
        }
        opened => opened,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A clone of the handle is what a forked child has.
    #[test]
    fn a_lock_ends_although_the_file_stays_open() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("t");
        let first = lock_or_create(&path, &path).unwrap();
        let _inherited = cfg!(unix).then(|| first.try_clone().unwrap());
        assert!(matches!(lock(&path, &path), Err(Error::Refused(_))));
        drop(first);
        assert!(lock(&path, &path).unwrap().is_some());
    }
}
