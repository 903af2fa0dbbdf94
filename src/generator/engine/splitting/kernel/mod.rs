//! The vector loops of the dense and the sparse method.

mod hits;
mod matches;
mod packing;
mod probes;
mod screen;
mod strike;
mod targets;
mod tile;

pub use matches::{Packed, keep_unmatched};
pub use packing::BatchMask;
pub use probes::{PROBE_BATCH_HEAPS, Probe, Stacked, clear_hits, make_view};
pub use screen::{Layer, SPAN_SPLITS, ScreenColumns, screen_pairs};
pub use strike::{
    MISSING, Marks, NarrowValue, TOTALS_PER_STRIKE, find_split, strike_across, strike_each,
};
pub use targets::{Coverage, MissingSet, Quota, Targets};
pub use tile::{Screened, Tile};

#[cfg(test)]
mod tests;
