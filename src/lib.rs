//! Sprague-Grundy values of impartial games: fast tables, proved periods and winning moves.
//!
//! ```
//! use grundy::{Game, Sequence, Sum};
//!
//! let kayles: Game = "0.77".parse()?;
//! let mut values = Sequence::new(&kayles);
//! assert_eq!(values.values(0..=4)?, [0, 1, 2, 3, 1]);
//!
//! let period = values.period(1000)?.unwrap();
//! assert_eq!((period.preperiod, period.period, period.proof().is_some()), (71, 12, true));
//!
//! let solution = Sum::new().with(&kayles, 10u64.pow(18)).solve(1)?;
//! assert_eq!(solution.moves[0].to, [1, 999_999_999_999_999_997]);
//! # Ok::<(), grundy::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | name a heap game | [`Game`] |
//! | get its values, its period or a table on disk | [`Sequence`] |
//! | find who wins a sum of heaps, and how | [`Sum`] |
//! | solve a game of your own | [`ImpartialGame`] and [`Solver`] |
//!
//! The default `cli` feature builds the `grundy` command. A library can turn it off.

// Some of what the driver offers serves the command line only.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(target_endian = "big")]
compile_error!("grundy maps little-endian tables directly, and needs a little-endian CPU");

#[cfg(feature = "cli")]
mod cli;
mod engine;
mod error;
#[cfg(feature = "cli")]
mod graph;
mod input;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod internals;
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
