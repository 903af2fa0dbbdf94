//! Values on disk: the native format with its reader and writer, other formats to export, and
//! sequence files to import.

mod appender;
mod commit;
#[cfg(feature = "cli")]
pub mod export;
mod format;
#[cfg(feature = "cli")]
pub mod import;
mod map;
mod reader;
mod replace;
#[cfg(feature = "cli")]
pub mod verify;
mod writer;

pub use format::is_table;
pub use reader::Table;
pub use replace::{Replacement, lock};
pub use writer::{Writer, check_space};

#[cfg(all(test, feature = "cli"))]
mod tests;
