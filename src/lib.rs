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
//! | name a game, or give its rule | [`Game`] |
//! | learn what a game or a file is | [`Info`] |
//! | get its values, its period or a table on disk | [`Sequence`] |
//! | hold many values in little memory | [`Array`] |
//! | take a game, a table or a file of values, as the user names it | [`Subject`] |
//! | search for a period for a time, with a checkpoint | [`PeriodSearch`] and [`Job`] |
//! | summarise, count or compare values | [`Stats`], [`Counting`], [`Comparison`] |
//! | list the losing heaps, the rare ones or the records | [`Listing`] |
//! | write values in another format, or check a table | [`Export`], [`Verification`] |
//! | find the periods of a family of games | [`Sweep`] |
//! | find who wins a sum of heaps, and how | [`Sum`], or [`Referee`] for many |
//! | get the values of a rule with coordinates | [`Lattice`], [`LatticeStats`], and [`Referee`] for a [`Position`] |
//! | solve a game of your own | [`ImpartialGame`] and [`Solver`], or [`Graph`] |
//! | limit, watch or cancel the work | [`Options`], [`Forecast`] |
//!
//! Results implement `serde::Serialize`, with the keys that the command prints as JSON.
//!
//! The default `cli` feature builds the `grundy` command. A library can turn it off, and loses only
//! `Plot`, which the `plot` feature brings back.

#[cfg(target_endian = "big")]
compile_error!("grundy maps little-endian tables directly, and needs a little-endian CPU");

mod base;
mod files;
mod game;
mod generator;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
mod tools;

pub use base::error::{Error, Setting};
pub use base::forecast::{Forecast, ProgressReport};
pub use base::number::{parse_count, parse_heap};
pub use base::progress::{Progress, SavedWork};
pub use files::subject::{Subject, TableFile};
pub use files::text::Reading;
pub use game::{Game, Position};
pub use generator::engine::Lattice;
pub use generator::options::{EngineChoice, Options};
pub use generator::period::{Period, Status};
pub use generator::sequence::{Job, PeriodReport, PeriodSearch, Sequence, Source};
pub use tools::array::Array;
pub use tools::compare::Comparison;
pub use tools::export::{Export, Exported, Format};
pub use tools::graph::Graph;
pub use tools::info::{GameInfo, Info, StoredInfo};
pub use tools::list::{HeapList, Listed, Listing, Select};
pub use tools::play::{Referee, Sum};
#[cfg(feature = "plot")]
pub use tools::plot::{Plot, PlottedSweep};
pub use tools::solution::{Move, Solution};
pub use tools::solver::{ImpartialGame, Solver};
pub use tools::stats::{Count, Counting, LatticeStats, RareHeaps, Stats};
pub use tools::sweep::{FamilyOptions, Shard, Sweep, SweepInfo, SweepRow, SweepSummary};
pub use tools::verify::Verification;
