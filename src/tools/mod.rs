//! The questions that users ask, each with a typed result.

pub mod array;
pub mod compare;
pub mod export;
pub mod graph;
pub mod info;
pub mod list;
pub mod misere;
pub mod play;
#[cfg(feature = "plot")]
pub mod plot;
pub mod solution;
pub mod solver;
pub mod stats;
pub mod sweep;
pub mod timings;
pub mod verify;
