//! Why a command failed, and which flag may help. The library's errors name none.

use std::fmt;
use std::io::{self, ErrorKind};

use grundy::{Error, Setting};

pub type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Debug)]
pub enum Failure {
    Library {
        error: Error,
        hint: Option<&'static str>,
    },
    /// Arguments that make no sense together.
    Usage(String),
    /// Standard output could not be written.
    Output(io::Error),
}

/// Returns early with a [`Failure::Usage`] built like `format!`.
macro_rules! usage {
    ($($message:tt)*) => { return Err(super::failure::Failure::Usage(format!($($message)*))) };
}
pub(super) use usage;

impl Failure {
    /// An error with a hint that only its command can give.
    pub fn hinted(error: Error, hint: &'static str) -> Self {
        Self::Library { error, hint: Some(hint) }
    }

    pub fn is_interruption(&self) -> bool {
        matches!(self, Self::Library { error: Error::Interrupted, .. })
    }

    pub fn is_closed_pipe(&self) -> bool {
        match self {
            Self::Output(source) | Self::Library { error: Error::Io { source, .. }, .. } => {
                source.kind() == ErrorKind::BrokenPipe
            }
            _ => false,
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let hint = match &error {
            Error::Memory { needed, allowed, .. } if needed <= allowed => Some(
                "the system gave less memory than is allowed; raise its limit, or lower --memory",
            ),
            Error::Memory { .. } => Some("raise --memory, or ask for less"),
            Error::Needs { setting, .. } => hint_for(*setting),
            Error::OutOfTime => hint_for(Setting::Time),
            _ => None,
        };
        Self::Library { error, hint }
    }
}

fn hint_for(setting: Setting) -> Option<&'static str> {
    match setting {
        Setting::LastHeap => Some("give the last heap with -n, as in -n 1000"),
        Setting::FirstHeap => Some("lower --from, or raise -n"),
        Setting::Force => Some("--force replaces it"),
        Setting::Time => Some("raise --time"),
        Setting::Guess => Some("--guess answers from it, without proof; or raise --time"),
        Setting::Loops => Some("add one with --for, as in --for 'a in 1..9'"),
        Setting::Modulus => Some("--mod M gives the counts modulo M"),
        Setting::Header => Some(
            "--header says that the first line is a header, and --no-header that every line is a \
             move",
        ),
        Setting::Adjacency => {
            Some("--adjacency reads each line as a position and then all its options")
        }
        Setting::Column => {
            Some("name the columns in a header, such as heap,value; --column NAME picks the values")
        }
        Setting::Offset => Some("--offset K says that the first value is that of heap K"),
        _ => None,
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Library { error, hint: None } => write!(f, "{error}"),
            Self::Library { error, hint: Some(hint) } => write!(f, "{error}\nhint: {hint}"),
            Self::Usage(problem) => write!(f, "{problem}"),
            Self::Output(source) => write!(f, "standard output: {source}"),
        }
    }
}

impl std::error::Error for Failure {}
