//! The vector loops of the engine for rules.

mod columns;
mod gangs;
mod progressions;

pub use columns::{
    add_coordinates, apply_to_column, apply_to_columns, apply_with_number, column_bound,
    column_extremes, count_nonzero, fill_ramp,
};
pub use gangs::{GANG, NO_OPTION, SetWords, look_up_places, mark_lanes, start_sums, xor_run};
pub use progressions::{Progression, mark_progressions, xor_progression};
