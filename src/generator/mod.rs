//! The main job: from a game's rules to its values, its period and its table on disk.

pub mod engine;
pub mod options;
pub mod period;
pub mod sequence;
pub mod store;
pub mod vector;
