//! What people bring and take away: the readers of their files, and the formats to export.
//!
//! A reader has a closed list of forms. The head of the file chooses one, and every token of the
//! file must then fit it. Otherwise the file is refused with the line, the cause and the way in.

pub mod export;
pub mod games;
pub mod graph;
pub mod guard;
pub mod moves;
mod npy;
mod numbers;
pub mod positions;
pub mod results;
pub mod subject;
pub mod text;
pub mod values;
