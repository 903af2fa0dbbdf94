//! The vector loops of the subtraction engine.

mod planes;
mod products;
mod sums;

pub use planes::or_shifted;
pub use products::{
    BatchBits, PRODUCT_BATCH_HEAPS, ROW_VALUES, SLICES, Sliced, add_options, options_as_bytes,
};
pub use sums::{
    BitPlane, MOST_CLASSES, SIEVE_BATCH_HEAPS, ShortMoves, SieveBatch, clear_aligned, clear_pairs,
    clear_shifted, is_open, take_in_order,
};

#[cfg(test)]
mod tests;
