//! What all text files share: their lines, and tables under a header.

mod header;
mod input;
mod line;
mod table;

use crate::base::setters::setters;
pub use header::{TableHeader, column_name};
pub use input::{Input, is_standard_input, open};
pub use line::{
    CLOSING, OPENING, TextLine, is_lost_number, is_rule, is_separator, without_close_comment,
};
pub use table::{TableRow, TableRows};

/// The pattern that is written here, compiled at its first use.
macro_rules! regex {
    ($pattern:expr) => {{
        static COMPILED: std::sync::LazyLock<regex_lite::Regex> = std::sync::LazyLock::new(|| {
            regex_lite::Regex::new($pattern).expect("the pattern is a constant")
        });
        &*COMPILED
    }};
}
pub(super) use regex;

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

impl Reading {
    setters! {
        offset: impl Into<Option<u64>>,
        column: impl Into<Option<String>>,
        header: impl Into<Option<bool>>,
        adjacency: bool,
    }
}
