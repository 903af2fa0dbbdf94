//! The period of every game of a family, across threads, as rows in the family's order.
//!
//! To follow a run, read `builder`, `run`, `pool`, `worker` and `delivery`, in that order.

mod builder;
mod cousins;
mod delivery;
mod families;
mod file;
mod file_name;
mod finding;
mod info;
mod ledger;
mod merge;
mod pool;
mod reader;
#[cfg(feature = "plot")]
mod results;
mod row;
mod run;
mod schedule;
mod search;
mod settings;
mod summary;
mod template;
#[cfg(test)]
mod tests;
mod work_folder;
mod worker;

pub use builder::SweepBuilder;
pub use info::SweepInfo;
pub use ledger::Ledger;
#[cfg(feature = "internals")]
pub(crate) use reader::RowFile;
#[cfg(feature = "plot")]
pub use results::Results;
pub use row::SweepRow;
pub use run::Sweep;
pub use settings::Shard;
pub use summary::SweepSummary;
