//! Work in progress.

#[cfg(target_endian = "big")]
compile_error!("grundy maps little-endian tables directly, and needs a little-endian CPU");

#[cfg(feature = "cli")]
mod cli;
mod engine;
mod error;
#[cfg(feature = "cli")]
mod graph;
mod input;
mod number;
mod period;
mod play;
#[cfg(feature = "cli")]
mod plot;
mod rules;
mod sequence;
#[cfg(feature = "cli")]
mod stats;
#[cfg(feature = "cli")]
mod sweep;
mod table;
mod values;

pub use error::Error;
pub use period::Period;
pub use play::{ImpartialGame, Move, Solution, Solver, Sum};
pub use rules::Game;
pub use sequence::{Options, Sequence};

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run_command_line;
