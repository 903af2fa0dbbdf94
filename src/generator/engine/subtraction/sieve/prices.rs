//! When a plane is cheaper than a list.

use super::super::kernel::SIEVE_BATCH_HEAPS;
use super::super::tuning;
use crate::generator::vector::Platform;

/// The prices that depend on the width of a vector.
pub struct Prices {
    /// One number of a list, walked over a plane for one batch, without a shift of its own and with
    /// one.
    pub aligned: f64,
    pub shifted: f64,
}

impl Prices {
    pub fn on(platform: Platform) -> Self {
        // A load of 64 bytes always spans two cache lines, so it is not twice as good as one of 32.
        let loads = (SIEVE_BATCH_HEAPS / 8 / platform.vector_bytes()).max(12) as f64;
        Self {
            aligned: tuning::CYCLES_PER_ALIGNED_LOAD * loads,
            shifted: tuning::CYCLES_PER_SHIFTED_LOAD * loads,
        }
    }

    /// The share of its quotients that a class of heaps must fill for a plane to beat pairs.
    pub fn least_heap_density(&self) -> f64 {
        self.aligned / (tuning::CYCLES_PER_PAIR * SIEVE_BATCH_HEAPS as f64)
    }

    /// The same for a class of moves.
    pub fn least_move_density(&self) -> f64 {
        self.shifted / (tuning::CYCLES_PER_PAIR * SIEVE_BATCH_HEAPS as f64)
    }
}
