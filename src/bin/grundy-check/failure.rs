//! The two ways in which a file is not confirmed.

pub enum Failure {
    /// Something that the file states is false.
    False(String),
    /// The file cannot be read or checked. It may still be true.
    Error(String),
}

pub type Result<T> = std::result::Result<T, Failure>;

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Self::Error(error.to_string())
    }
}

/// `require!(condition, False, "why")` returns that kind of failure unless the condition holds.
macro_rules! require {
    ($condition:expr, $kind:ident, $($message:tt)+) => {
        if !$condition {
            fail!($kind, $($message)+);
        }
    };
}

macro_rules! fail {
    ($kind:ident, $($message:tt)+) => {
        return Err($crate::failure::Failure::$kind(format!($($message)+)))
    };
}

/// Every length that comes from a file passes through here before memory is taken for it.
pub fn fit_in_memory(values: u64) -> Result<usize> {
    require!(
        values <= 1 << 31,
        Error,
        "the check needs {values} values in memory at once, and the limit is 2^31"
    );
    Ok(values as usize)
}
