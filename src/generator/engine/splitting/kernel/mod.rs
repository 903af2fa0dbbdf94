//! The vector loops of the dense and the sparse method.

mod hits;
mod matches;
mod packing;
mod probes;
mod screen;
mod strike;
mod targets;

pub use matches::{Packed, last_match};
pub use packing::LaneMask;
pub use probes::{LANES, ProbeGroup, clear_hits};
pub use screen::{CHUNK, Columns, Layer, Screened, Tile, screen_pairs};
pub use strike::{ACROSS, Lane, MISSING, Marks, find_split, strike_across, strike_each};
pub use targets::{Coverage, MARKS_A_WORD, Quota, Targets, merge_marks};

#[cfg(test)]
mod tests;
