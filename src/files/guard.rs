//! Which files an export or a picture may take the place of.
//!
//! Tables, checkpoints and sweeps need no such guard: each goes on from a file of its own kind, and
//! refuses any other.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};

use crate::base::error::{At, Error, Result, Setting};
use crate::generator::store::table::is_table;
use crate::generator::store::{Replacement, checkpoint, is_same_file, lock};

/// The bytes that are looked at to tell what a file is. Notes may stand above a sweep's header.
const START_LEN: u64 = 1 << 16;
/// How a sweep's header starts, without the separators and quotes that a spreadsheet may change.
const SWEEP_HEADER: &[u8] = b"gamestatuspreperiodperiodsaltus";

/// A replacement that spares files which hold work, or which the run was read from.
pub struct Guarded {
    replacement: Replacement,
    path: PathBuf,
    force: bool,
}

impl Guarded {
    /// `input` is the file that the run was read from. `force` gives up any file but a native
    /// table, or one in use.
    pub fn new(path: &Path, input: Option<&Path>, force: bool) -> Result<Self> {
        check_content(path, force)?;
        if !force && input.is_some_and(|input| is_same_file(input, path)) {
            return Err(needs_force(path, "the file that this run was read from"));
        }
        Ok(Self { replacement: Replacement::new(path)?, path: path.into(), force })
    }

    pub(crate) fn file(&self) -> &File {
        self.replacement.file()
    }

    /// Makes `bytes` the file's content.
    pub fn save(self, bytes: &[u8]) -> Result<()> {
        self.file().write_all(bytes).at(&self.path)?;
        self.publish()
    }

    pub(crate) fn publish(self) -> Result<()> {
        // Another run may have taken the name in the meantime.
        check_content(&self.path, self.force)?;
        self.replacement.publish().map(drop)
    }

    /// Keeps what unfinished work has written, and returns where. A file at the path is replaced
    /// only if it is the start of this one, so nothing is lost either way.
    pub fn keep_unfinished(self) -> Result<PathBuf> {
        let is_free =
            |path: &Path| !path.exists() || is_start_of(path, self.file()).unwrap_or(false);
        if is_free(&self.path) {
            let path = self.path.clone();
            return self.publish().map(|()| path);
        }
        let mut other = self.replacement.target().to_path_buf();
        while !is_free(&other) {
            other.as_mut_os_string().push(".part");
        }
        self.replacement.publish_as(&other).map(|_| other)
    }
}

pub fn open_stream(path: &Path) -> Result<File> {
    File::options().append(true).open(path).at(path)
}

/// Whether `path` is a device or a pipe, or names an open stream. The file behind such a stream may
/// be a log.
pub fn is_stream(path: &Path) -> bool {
    let is_open_stream =
        ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|name| path.starts_with(name));
    is_open_stream || path.exists() && !path.is_file() && !path.is_dir()
}

fn is_start_of(path: &Path, mut whole: &File) -> io::Result<bool> {
    whole.rewind()?;
    let mut whole = BufReader::new(whole).bytes();
    for byte in BufReader::new(File::open(path)?).bytes() {
        if whole.next().transpose()? != Some(byte?) {
            return Ok(false);
        }
    }
    Ok(true)
}

fn check_content(path: &Path, force: bool) -> Result<()> {
    if !path.is_file() {
        return Ok(());
    }
    if is_table(path) {
        let path = path.display();
        return Err(Error::Refused(format!(
            "{path} is a native table, which no other format replaces; choose another file"
        )));
    }
    // A run that is writing the file would go on into one that has lost its name.
    if let Err(in_use @ Error::Refused(_)) = lock(path, path) {
        return Err(in_use);
    }
    match reason_to_spare(path) {
        Some(what) if !force => Err(needs_force(path, what)),
        _ => Ok(()),
    }
}

/// What a message calls the file, if a run could go on from it or its owner has protected it.
fn reason_to_spare(path: &Path) -> Option<&'static str> {
    // Renaming over a file asks only for the folder's permission.
    if path.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
        return Some("read-only");
    }
    let mut start = Vec::new();
    if File::open(path).and_then(|file| file.take(START_LEN).read_to_end(&mut start)).is_err() {
        return Some("a file that cannot be read");
    }
    if start.starts_with(checkpoint::MAGIC) {
        return Some("a checkpoint");
    }
    start.retain(u8::is_ascii_alphabetic);
    start.make_ascii_lowercase();
    memchr::memmem::find(&start, SWEEP_HEADER).map(|_| "the output of a sweep")
}

fn needs_force(path: &Path, what: &str) -> Error {
    Error::needs(
        Setting::Force,
        format!("{} is {what}; choose another file, or force its replacement", path.display()),
    )
}
