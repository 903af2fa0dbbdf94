//! What the kernels share. A *kernel* is an inner loop, which lies beside its engine. Each is
//! written once, in safe code over `fearless_simd`'s vectors, and compiled for every instruction
//! set that [`Platform`] can detect.

mod bit_planes;
mod folds;
mod histogram;
mod platform;

pub use bit_planes::{BitSlices, list_ones, write_slices};
pub use folds::{largest, present_values, weighted_sum};
pub use histogram::count_bytes;
pub(crate) use platform::kernel;
pub use platform::{Platform, load};

#[cfg(test)]
pub mod tests;
