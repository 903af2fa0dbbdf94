//! The one error type. Every message names the cause. None names a flag: that is for the command
//! line to add.

use std::io;
use std::path::{Path, PathBuf};

use super::show::Bytes;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a request failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A notation, number, input file or request that makes no sense.
    #[error("{0}")]
    Invalid(String),

    /// A request that is well formed but beyond a documented limit.
    #[error("{0}")]
    Limit(String),

    /// A file that was left alone: it holds something else, or another process is writing it.
    #[error("{0}")]
    Refused(String),

    /// A table or checkpoint that fails its checks.
    #[error("{} is damaged: {detail}", path.display())]
    #[non_exhaustive]
    Damaged {
        /// The damaged file.
        path: PathBuf,
        /// What is wrong, and what to do about it.
        detail: String,
    },

    /// The run needs more memory than it may take.
    #[error(
        "{purpose} needs about {} of memory, and {} is allowed",
        Bytes(*needed), Bytes(*allowed)
    )]
    #[non_exhaustive]
    Memory {
        /// What the memory is for.
        purpose: String,
        /// The bytes that would do.
        needed: u64,
        /// The bytes allowed.
        allowed: u64,
    },

    /// The operating system refused to read or write a file.
    #[error("{}: {source}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },

    /// The run was cancelled before it had an answer.
    #[error("interrupted")]
    Interrupted,

    /// The time that the work was given ended before it had an answer.
    #[error("the time ran out before the answer was known")]
    OutOfTime,

    /// A request that makes sense once one setting is given or changed.
    #[error("{problem}")]
    #[non_exhaustive]
    Needs {
        /// The setting.
        setting: Setting,
        /// Why it is needed.
        problem: String,
    },
}

/// What the caller can give or change to mend an [`Error::Needs`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Setting {
    /// The first heap of a range.
    FirstHeap,
    /// The last heap of a range or of a search.
    LastHeap,
    /// The time limit.
    Time,
    /// Leave to answer from a pattern that is only observed.
    Guess,
    /// Leave to replace a file that holds something else.
    Force,
    /// The loops of a template.
    Loops,
    /// The modulus of a count.
    Modulus,
    /// Whether the first line of a graph is a header.
    Header,
    /// Whether each line of a graph is a position and then all its options.
    Adjacency,
    /// The column of a file that holds the values.
    Column,
    /// The first heap of a file of values.
    Offset,
}

impl Error {
    pub(crate) fn needs(setting: Setting, problem: impl Into<String>) -> Self {
        Self::Needs { setting, problem: problem.into() }
    }

    pub(crate) fn damaged(path: &Path, detail: impl Into<String>) -> Self {
        Self::Damaged { path: path.into(), detail: detail.into() }
    }
}

/// Returns early with an [`Error::Invalid`] built like `format!`.
macro_rules! invalid {
    ($($message:tt)*) => { return Err($crate::base::error::Error::Invalid(format!($($message)*))) };
}
pub(crate) use invalid;

/// Names the file behind an I/O error.
pub(crate) trait At<T> {
    fn at(self, path: impl AsRef<Path>) -> Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|source| Error::Io { path: path.as_ref().into(), source })
    }
}

/// Runs `work` with a visitor whose errors are the caller's own. The first of them ends the work,
/// and is returned.
pub(crate) fn with_visitor<T, R, E: From<Error> + Send>(
    mut visit: impl FnMut(&[T]) -> Result<(), E> + Send,
    work: impl FnOnce(Visit<T>) -> Result<R>,
) -> Result<R, E> {
    let mut failure = None;
    let outcome = work(&mut |items| {
        visit(items).map_err(|error| {
            failure.get_or_insert(error);
            Error::Interrupted
        })
    });
    failure.map_or_else(|| outcome.map_err(E::from), Err)
}

/// Is given results in order, some at a time.
pub(crate) type Visit<'a, T> = &'a mut (dyn FnMut(&[T]) -> Result<()> + Send);
