//! The native table: its format, its reader and its writer.

mod appender;
mod blocks;
mod claim;
mod commit;
mod format;
pub mod map;
mod reader;
mod sink;
mod writer;

pub use claim::Claim;
pub use format::is_table;
pub use reader::Table;
pub use sink::reserve;
pub use writer::Writer;

#[cfg(test)]
mod tests;
