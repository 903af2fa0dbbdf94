//! Replacing a file in one step, so that a reader or a crash sees the old one or the new one.

use std::ffi::OsString;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::disk;
use super::lock::{is_locked, lock};
use crate::base::error::{At, Error, Result};

/// A locked file beside its target. Unless it is published, it is removed.
///
/// Where there are locks its name is always the same, so a killed run leaves one stray file at
/// most, which the next reuses.
pub struct Replacement {
    target: PathBuf,
    /// `None` once it is published.
    partial: Option<PathBuf>,
    file: File,
}

impl Replacement {
    pub fn new(path: &Path) -> Result<Self> {
        // A link keeps pointing at the file, which is replaced where it lies.
        let target = if path.is_symlink() { fs::canonicalize(path).at(path)? } else { path.into() };
        if target.file_name().is_none() || target.exists() && !target.is_file() {
            return Err(Error::Refused(format!(
                "{} is not a regular file; name a file to write",
                path.display()
            )));
        }
        let partial = hidden_beside(&target, ".partial");
        let file = lock(&partial, true, path)?.ok_or(ErrorKind::NotFound.into()).at(path)?;
        let replacement = Self { target, partial: Some(partial), file };
        if !is_locked(&replacement.file) {
            return Self::with_own_name(&replacement.target).at(path);
        }
        replacement.file.set_len(0).at(path)?;
        Ok(replacement)
    }

    /// Without a lock, two runs that shared a name would mix their values in one file.
    fn with_own_name(target: &Path) -> io::Result<Self> {
        let random = RandomState::new().hash_one(std::process::id()) as u32;
        let partial = hidden_beside(target, &format!(".{random:08x}.partial"));
        let file = File::create_new(&partial)?;
        Ok(Self { target: target.into(), partial: Some(partial), file })
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    /// Syncs the file, and gives it the target's name.
    pub fn publish(mut self) -> Result<()> {
        let target = &self.target;
        if let Ok(old) = fs::metadata(target) {
            disk::unless_denied(self.file.set_permissions(old.permissions())).at(target)?;
        }
        disk::sync_all(&self.file).at(target)?;
        if let Some(partial) = &self.partial {
            fs::rename(partial, target).at(target)?;
        }
        self.partial = None;
        disk::sync_name(target).at(target)
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        if let Some(partial) = &self.partial {
            // Nothing more can be done about a stray file that cannot be removed.
            let _ = fs::remove_file(partial);
        }
    }
}

/// `.NAME` and `ending`, in the folder of `target`.
fn hidden_beside(target: &Path, ending: &str) -> PathBuf {
    let mut name = OsString::from(".");
    name.push(target.file_name().unwrap_or_default());
    name.push(ending);
    target.with_file_name(name)
}
