//! For this crate's benchmarks and fuzzers. Nothing here is promised to stay.

mod fuzzing;
mod kernels;
mod trial;

pub use crate::generator::engine::Method;
pub use fuzzing::*;
pub use kernels::*;
pub use trial::Trial;
