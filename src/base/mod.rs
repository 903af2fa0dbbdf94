//! What every other module builds on: errors, numbers, values, and what a run may use.

pub mod budget;
pub mod cancel;

pub mod deadline;
pub mod error;
pub mod forecast;
pub mod machine;
pub mod number;
pub mod progress;
pub mod setters;
pub mod shares;
pub mod show;
pub mod values;
