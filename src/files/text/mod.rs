//! Text files as people save them. Every reader of such a file starts here.
//!
//! A reader works in two steps. It looks at the [`Head`] of its [`Input`] and decides which shape
//! the file has. Then it takes the lines one by one and holds each to that shape. A file that fits
//! no shape, or two, is refused.

mod cells;
mod decode;
mod grid;
mod header;
mod input;
mod line;
pub mod lists;

pub use cells::{Splitter, separator_of};
pub use grid::{Grid, has_index_column};
pub use header::Header;
pub use input::{Head, Input, is_standard_input, open};
pub use line::{Line, is_lost_number, is_separator, unquoted_matches};

/// How to read a file, where the file does not say.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Reading {
    /// The first heap of a file that lists values only. The default is 0.
    pub offset: Option<u64>,
    /// The name of the column that holds the values, in a table with a header.
    pub column: Option<String>,
    /// Whether the first line of a graph is a header, such as a contest's counts of positions and
    /// moves.
    pub header: Option<bool>,
    /// Whether each line of a graph is a position and then all its options.
    pub adjacency: bool,
}
