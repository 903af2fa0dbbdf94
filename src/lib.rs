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
//! | get its values, its period or a table on disk | [`Sequence`] |
//! | get the values of a rule with coordinates | [`Lattice`] |
//! | take a game, a table or a file of values, as the user names it | [`Subject`] |
//! | stream many values, or hold them in little memory | [`Chunks`], [`Array`] |
//! | search for a period for a time, with a checkpoint | [`PeriodSearch`] and [`Job`] |
//! | summarise, count or compare values | [`Tallying`], [`Counting`], [`Comparing`] |
//! | list the losing heaps, the rare ones or the records | [`Listing`] |
//! | write values in another format | [`Export`] |
//! | learn what a game or a file is, or check a table | [`Info`], [`Verification`] |
//! | find the periods of a family of games | [`Sweep`] |
//! | find who wins a sum, and how | [`Sum`], or [`Referee`] for many and for tuples |
//! | study misère play | [`Misere`], [`QuotientSearch`] |
//! | solve a game of your own | [`ImpartialGame`] and [`Solver`], or [`Graph`] |
//! | limit, watch or cancel the work | [`Options`], [`Progress`], [`Forecast`] |
//!
//! Every question about values is asked in one way: make it with `new`, set what you need, and
//! `run` it on a [`Source`] and a range of heaps. `docs/library.md` is the guide.
//!
//! Results that the command prints as JSON implement `serde::Serialize`, with the same keys.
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
pub use base::forecast::Forecast;
pub use base::progress::Progress;
pub use files::subject::Subject;
pub use files::text::Reading;
pub use game::{Game, Position};
pub use generator::options::{EngineChoice, Options};
pub use generator::period::{Period, Status};
pub use generator::sequence::{Chunks, Job, Lattice, PeriodSearch, Sequence, Source, Unsigned};
pub use tools::array::Array;
pub use tools::compare::{Comparing, Comparison};
pub use tools::export::{Export, Format};
pub use tools::graph::Graph;
pub use tools::info::Info;
pub use tools::list::{Listing, Select};
pub use tools::misere::{Misere, Quotient, QuotientSearch};
pub use tools::play::{Referee, Sum};
#[cfg(feature = "plot")]
pub use tools::plot::Plot;
pub use tools::solution::{Move, Solution};
pub use tools::solver::{ImpartialGame, Solver};
pub use tools::stats::{Counting, Stats, Tallying};
pub use tools::sweep::{Shard, Sweep, SweepBuilder, SweepRow};
pub use tools::verify::Verification;

/// The types of results that a program reads, and seldom has to name.
pub mod reports {
    pub use crate::base::forecast::ProgressReport;
    pub use crate::base::progress::SavedWork;
    pub use crate::generator::sequence::{Chunk, PeriodReport};
    pub use crate::tools::export::Exported;
    pub use crate::tools::info::{GameInfo, StoredInfo};
    pub use crate::tools::list::{HeapList, Listed};
    pub use crate::tools::misere::{Genus, Presentation, QuotientStatus};
    pub use crate::tools::play::{OptionList, ValuedOption};
    #[cfg(feature = "plot")]
    pub use crate::tools::plot::PlottedSweep;
    pub use crate::tools::stats::{Count, RareHeaps};
    pub use crate::tools::sweep::{SweepInfo, SweepSummary};
}

/// For the `grundy` command and the Python module alone, as are the hidden methods. Nothing here is
/// promised to stay.
#[doc(hidden)]
pub mod frontend {
    pub use crate::tools::sweep::Ledger;

    pub use crate::base::number::{parse_count, parse_heap};
    pub use crate::files::guard::Guarded;
    pub use crate::files::subject::TableFile;
    pub use crate::tools::timings::{TimingRatios, Timings};
}

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct TheGuidesExamples;
