//! The vector loops of the engine for any code.

mod bands;
mod pairs;

pub use bands::{
    BAND, Band, Part, ROW_GROWTH, Row, STRIP, Strip, Take, Triples, add_xored, is_full, transposed,
};
pub use pairs::{PairMarker, PairValues, WORD};
