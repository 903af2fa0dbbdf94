//! The vector loops of the engine for rules.

mod batches;
mod columns;
mod progressions;

pub use batches::{NO_OPTION, SetWords, look_up_places, mark_lanes, start_sums, xor_run};
pub use columns::{
    apply_to_column, apply_to_columns, apply_with_number, column_bound, column_extremes,
    count_nonzero, fill_ramp,
};
pub use progressions::{Progression, mark_progressions};

#[cfg(test)]
mod tests;
