//! Files: native tables and checkpoints, formats to export, and the files that people bring.

pub mod checkpoint;
pub mod disk;
pub mod export;
pub mod export_rows;
pub mod game_files;
mod guard;
pub mod import;
pub mod latex;
mod lock;
mod mapped_npy;
pub mod move_files;
mod replace;
pub mod table;

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub use disk::check_space;
pub use guard::{Guarded, is_same_file};
pub use lock::{check_sole_writer, lock};
pub use mapped_npy::MappedNpy;
pub use replace::Replacement;

/// Whether `path` is a plain file of the format that has this `magic`.
fn starts_with(path: &Path, magic: &[u8; 8]) -> bool {
    let mut start = [0; 8];
    path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *magic
}
