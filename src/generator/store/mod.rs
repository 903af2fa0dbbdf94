//! What the generator keeps on disk: native tables and checkpoints, safe from a crash.

pub mod checkpoint;
pub mod disk;
mod lock;
mod replace;
pub mod table;

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub use disk::{check_space, is_same_file};
pub use lock::{
    Locked, check_not_replaced, check_still_kept, is_locked, lock, lock_or_create, second_writer,
};
pub use replace::{Replacement, unique_number};

/// Whether `path` is a plain file of the format that has this `magic`.
fn starts_with(path: &Path, magic: &[u8; 8]) -> bool {
    let mut start = [0; 8];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *magic
}
