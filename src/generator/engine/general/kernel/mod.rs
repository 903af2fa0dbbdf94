//! The vector loops of the engine for any code.

mod bands;
mod pairs;

pub use bands::{
    BAND_VALUES, BATCH_HEAPS, Band, BandBatch, BandPart, BandRow, BatchSet, ROW_GROWTH, Take,
    Triples, add_xored, is_full, transposed,
};
pub use pairs::{PairMarker, PairValues, WORD_VALUES};
