//! The rules at work: each engine computes the value of one heap after another, as the mex of its
//! options. The *mex* of a set is the least natural number that is not in it.

mod general;
mod mask;
mod method;
mod past;
mod planes;
mod splitting;
mod step;
mod taking;
mod words;

pub use mask::Rare;
pub use method::Method;
pub use past::{Past, read_as};
pub use step::Engine;
