//! Values in formats that other programs and people read.

pub mod heaps;
pub mod latex;
mod mapped_npy;
pub mod tuples;

pub use mapped_npy::MappedNpy;
