//! Reading, writing and syncing files, where operating systems and file systems differ.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use same_file::Handle;

use crate::base::error::{Error, Result};
use crate::base::show::Bytes;

/// Reads as much of `buffer` as the file holds from `offset` on.
pub fn read_at(file: &File, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        #[cfg(unix)]
        let read = std::os::unix::fs::FileExt::read_at(
            file,
            &mut buffer[filled..],
            offset + filled as u64,
        );
        #[cfg(windows)]
        let read = std::os::windows::fs::FileExt::seek_read(
            file,
            &mut buffer[filled..],
            offset + filled as u64,
        );
        match read {
            Ok(0) => break,
            Ok(read) => filled += read,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}

/// Writes without relying on the file's position, which another thread may move.
pub fn write_at(file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
    let mut done = 0;
    while done < bytes.len() {
        #[cfg(unix)]
        let written =
            std::os::unix::fs::FileExt::write_at(file, &bytes[done..], offset + done as u64);
        #[cfg(windows)]
        let written =
            std::os::windows::fs::FileExt::seek_write(file, &bytes[done..], offset + done as u64);
        match written {
            Ok(0) => return Err(ErrorKind::WriteZero.into()),
            Ok(written) => done += written,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// Whether the file system lacks the call that failed.
pub fn is_unsupported(error: &io::Error) -> bool {
    #[cfg(unix)]
    if let Some(number) = rustix::io::Errno::from_io_error(error) {
        use rustix::io::Errno;
        return [
            Errno::NOSYS,
            Errno::NOTSUP,
            Errno::OPNOTSUPP,
            Errno::NOLCK,
            Errno::NOTTY,
            Errno::INVAL,
        ]
        .contains(&number);
    }
    error.kind() == ErrorKind::Unsupported
}

/// Waits until the disk has the file's data.
pub fn sync(file: &File) -> io::Result<()> {
    or_plain_sync(file.sync_data(), file)
}

/// Likewise, with its permissions and times.
pub fn sync_all(file: &File) -> io::Result<()> {
    or_plain_sync(file.sync_all(), file)
}

/// On macOS Rust syncs with `F_FULLFSYNC`, which network shares refuse. They do take `fsync`.
#[cfg(unix)]
fn or_plain_sync(outcome: io::Result<()>, file: &File) -> io::Result<()> {
    match outcome {
        Err(error) if is_unsupported(&error) => Ok(rustix::fs::fsync(file)?),
        outcome => outcome,
    }
}

#[cfg(not(unix))]
fn or_plain_sync(outcome: io::Result<()>, _: &File) -> io::Result<()> {
    outcome
}

/// Makes a new name survive a power loss, where a folder can be synced. On Windows it cannot.
pub fn sync_name(path: &Path) -> io::Result<()> {
    if cfg!(windows) {
        return Ok(());
    }
    unless_denied(File::open(folder_of(path)).and_then(|folder| sync_all(&folder)))
}

/// Forgives a step that is only a nicety, if the file system lacks or forbids it.
pub fn unless_denied(outcome: io::Result<()>) -> io::Result<()> {
    match outcome {
        Err(error) if is_unsupported(&error) || error.kind() == ErrorKind::PermissionDenied => {
            Ok(())
        }
        outcome => outcome,
    }
}

/// Refuses to start on `bytes` more at `path` if its disk lacks the room.
pub fn check_space(path: &Path, bytes: u64) -> Result<()> {
    let real = path.canonicalize().unwrap_or_else(|_| path.into());
    // Some network file systems do not tell their size. Then a write will say when they are full.
    let space = fs4::statvfs(folder_of(&real)).ok().filter(|space| space.total_space() > 0);
    match space.map(|space| space.available_space()) {
        Some(free) if free < bytes => Err(Error::Limit(format!(
            "{} needs at least {} of disk space, and {} is free; make room, or ask for fewer heaps",
            path.display(),
            Bytes(bytes),
            Bytes(free)
        ))),
        _ => Ok(()),
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether `input`, which is `-` for standard input, is the regular file at `path` under any name.
pub fn is_same_file(input: &Path, path: &Path) -> bool {
    if !path.is_file() {
        return false;
    }
    if input == Path::new("-") {
        return Handle::stdin()
            .is_ok_and(|stdin| Handle::from_path(path).is_ok_and(|named| named == stdin));
    }
    // Opening a pipe again would wait for a writer.
    input.is_file() && same_file::is_same_file(input, path).unwrap_or(false)
}
