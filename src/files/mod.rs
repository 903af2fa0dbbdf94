//! What people bring and take away: the readers of their files, and the formats to export.

pub mod export;
pub mod games;
pub mod guard;
pub mod moves;
pub mod positions;
pub mod subject;
pub mod text;
pub mod values;
