//! The one error type. Every message names the cause, and the remedy where there is one.

use std::io;
use std::path::{Path, PathBuf};

use crate::number::Bytes;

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
    #[error("{purpose} needs about {} of memory, and {} is allowed; raise --memory or ask for less", Bytes(*needed), Bytes(*allowed))]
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
}

impl Error {
    pub(crate) fn damaged(path: &Path, detail: impl Into<String>) -> Self {
        Self::Damaged { path: path.into(), detail: detail.into() }
    }
}

/// Returns early with an [`Error::Invalid`] built like `format!`.
macro_rules! invalid {
    ($($message:tt)*) => { return Err($crate::error::Error::Invalid(format!($($message)*))) };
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
