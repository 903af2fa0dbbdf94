//! Work in progress.

#[cfg(target_endian = "big")]
compile_error!("grundy maps little-endian tables directly, and needs a little-endian CPU");

#[cfg(feature = "cli")]
mod cli;
mod engine;
mod error;
mod input;
mod number;
mod period;
mod rules;
mod sequence;
#[cfg(feature = "cli")]
mod stats;
mod table;
mod values;

pub use error::Error;
pub use period::Period;
pub use rules::Game;
pub use sequence::{Options, Sequence};

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run_command_line;
