//! The vector loops of the subtraction engine.

mod planes;
mod products;
mod sums;

pub use planes::or_shifted;
pub use products::{COLUMNS, LINE, Line, SLICES, Sliced, add_options, options_as_bytes};
pub use sums::{
    BitPlane, MOST_CLASSES, SHEET, Sheet, ShortMoves, clear_aligned, clear_pairs, clear_shifted,
    is_open, take_in_order,
};

#[cfg(test)]
mod tests;
