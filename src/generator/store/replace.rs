//! Replacing a file in one step, so that a reader or a crash sees the old one or the new one. Only
//! some drives under Windows take two: see [`rename_over`].

use std::ffi::OsString;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};

use super::disk;
use super::lock::{Locked, is_named, lock, lock_new, second_writer};
use crate::base::error::{At, Error, Result};

/// A new file beside its target, named `.NAME.partial`. Unless it is published, it is removed.
///
/// The name is always the same, so a killed run leaves one stray file at most, which the next
/// removes. The file is always a new one, so it has one writer even where locks are missing, or
/// local to each machine. There a second run takes the name, and the first fails to publish.
pub struct Replacement {
    target: PathBuf,
    partial: PathBuf,
    /// `None` once it is published.
    file: Option<Locked>,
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
        if let Some(_stray) = lock(&partial, path)? {
            fs::remove_file(&partial).at(path)?;
        }
        Ok(Self { file: Some(lock_new(&partial, path)?), target, partial })
    }

    pub fn file(&self) -> &File {
        self.file.as_ref().expect("publishing ends a replacement")
    }

    pub fn target(&self) -> &Path {
        &self.target
    }

    /// Syncs the file, and gives it the target's name. It stays locked while the result is held.
    pub fn publish(self) -> Result<Locked> {
        let target = self.target.clone();
        self.publish_as(&target)
    }

    /// Likewise, under another name in the target's folder.
    pub fn publish_as(mut self, target: &Path) -> Result<Locked> {
        if let Ok(old) = fs::metadata(target) {
            disk::unless_denied(self.file().set_permissions(old.permissions())).at(target)?;
        }
        disk::sync_all(self.file()).at(target)?;
        // Under a name of its own, the file cannot be swapped between the last look and the
        // renaming.
        let own_name = hidden_beside(target, &format!(".{:08x}.partial", unique_number()));
        self.check_still_named(target)?;
        fs::rename(&self.partial, &own_name).at(target)?;
        self.partial = own_name;
        self.check_still_named(target)?;
        rename_over(&self.partial, target).at(target)?;
        disk::sync_name(target).at(target)?;
        Ok(self.file.take().expect("publishing ends a replacement"))
    }

    fn check_still_named(&self, target: &Path) -> Result<()> {
        if is_named(self.file(), &self.partial)? { Ok(()) } else { Err(second_writer(target)) }
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        if self.file.as_ref().is_some_and(|file| is_named(file, &self.partial).unwrap_or(false)) {
            // Nothing more can be done about a stray file that cannot be removed.
            let _ = fs::remove_file(&self.partial);
        }
    }
}

/// On FAT and on many network drives, Windows cannot replace a file that is open, as the old one
/// mostly is. But it can move that file aside. A crash in between leaves both under hidden names.
fn rename_over(new: &Path, target: &Path) -> io::Result<()> {
    match fs::rename(new, target) {
        Err(error) if cfg!(windows) && error.kind() == io::ErrorKind::PermissionDenied => {
            let aside = hidden_beside(target, &format!(".{:08x}.old", unique_number()));
            fs::rename(target, &aside).map_err(|_| error)?;
            let renamed = fs::rename(new, target);
            // Nothing more can be done if either of these fails.
            let _ = match renamed {
                Ok(()) => fs::remove_file(&aside),
                Err(_) => fs::rename(&aside, target),
            };
            renamed
        }
        renamed => renamed,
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

#[cfg(all(test, unix))]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn two_runs_never_share_a_file_although_no_lock_parts_them() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out");
        let first = Replacement::new(&path).unwrap();
        // As another machine sees it.
        first.file().unlock().unwrap();
        let second = Replacement::new(&path).unwrap();
        second.file().write_all(b"second").unwrap();
        first.file().write_all(b"first").unwrap();
        assert!(first.publish().is_err());
        second.publish().unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"second");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
