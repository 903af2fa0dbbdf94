//! Replacing a file in one step, so that a reader or a crash sees the old one or the new one.

use std::ffi::OsString;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};

use std::path::{Path, PathBuf};

use super::disk;
use super::lock::{Locked, is_locked, lock_or_create};
use crate::base::error::{At, Error, Result};

/// A locked file beside its target. Unless it is published, it is removed.
///
/// Where there are locks its name is always the same, so a killed run leaves one stray file at
/// most, which the next reuses.
pub struct Replacement {
    target: PathBuf,
    /// It is dropped first, so that the name goes while the file is still locked.
    partial: Unpublished,
    file: Locked,
}

/// The name of a file that is to be removed, unless it is taken away.
struct Unpublished(Option<PathBuf>);

impl Drop for Unpublished {
    fn drop(&mut self) {
        if let Some(partial) = &self.0 {
            // Nothing more can be done about a stray file that cannot be removed.
            let _ = fs::remove_file(partial);
        }
    }
}

impl Replacement {
    pub fn new(path: &Path) -> Result<Self> {
        let replacement = Self::beside(path, ".partial")?;
        if !is_locked(&replacement.file) {
            return Self::with_own_name(path);
        }
        replacement.file.set_len(0).at(path)?;
        Ok(replacement)
    }

    /// One that needs no lock. Two runs that shared a name would mix their bytes in one file.
    pub fn with_own_name(path: &Path) -> Result<Self> {
        Self::beside(path, &format!(".{:08x}.partial", unique_number()))
    }

    fn beside(path: &Path, ending: &str) -> Result<Self> {
        // A link keeps pointing at the file, which is replaced where it lies.
        let target = if path.is_symlink() { fs::canonicalize(path).at(path)? } else { path.into() };
        if target.file_name().is_none() || target.exists() && !target.is_file() {
            return Err(Error::Refused(format!(
                "{} is not a regular file; name a file to write",
                path.display()
            )));
        }
        let partial = hidden_beside(&target, ending);
        let file = lock_or_create(&partial, path)?;
        Ok(Self { target, partial: Unpublished(Some(partial)), file })
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    /// Syncs the file, and gives it the target's name. It stays locked while the result is held.
    pub fn publish(self) -> Result<Locked> {
        let target = self.target.clone();
        self.publish_as(&target)
    }

    /// Likewise, under another name in the target's folder.
    pub fn publish_as(mut self, target: &Path) -> Result<Locked> {
        if let Ok(old) = fs::metadata(target) {
            disk::unless_denied(self.file.set_permissions(old.permissions())).at(target)?;
        }
        disk::sync_all(&self.file).at(target)?;
        if let Some(partial) = &self.partial.0 {
            fs::rename(partial, target).at(target)?;
        }
        self.partial.0 = None;
        disk::sync_name(target).at(target)?;
        Ok(self.file)
    }

    pub fn target(&self) -> &Path {
        &self.target
    }
}

/// A number that no other run is likely to have, on any machine.
pub fn unique_number() -> u32 {
    RandomState::new().hash_one(std::process::id()) as u32
}

/// `.NAME` and `ending`, in the folder of `target`.
fn hidden_beside(target: &Path, ending: &str) -> PathBuf {
    let mut name = OsString::from(".");
    name.push(target.file_name().unwrap_or_default());
    name.push(ending);
    target.with_file_name(name)
}
