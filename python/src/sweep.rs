//! A sweep that runs ahead of its reader.

use std::sync::Mutex;
use std::time::Duration;

use pyo3::prelude::*;

use crate::errors::{Error, exception};
use crate::work::{Limits, Work, run, to_json};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    families: Vec<String>,
    size: Option<u64>,
    unproved: bool,
    loops: Vec<String>,
    conditions: Vec<String>,
    max_heap: Option<u64>,
    time: Option<Duration>,
    outcomes: bool,
    shard: String,
}

#[pyclass(frozen, module = "grundy._native")]
pub struct Sweep(Mutex<Work<String>>);

#[pymethods]
impl Sweep {
    /// Reads the families, so that a bad one is an error at once, and starts the work.
    #[staticmethod]
    fn start(py: Python, settings: Settings, limits: Limits) -> PyResult<Self> {
        let builder = grundy::Sweep::builder(&settings.families)
            .size(settings.size)
            .unproved(settings.unproved)
            .loops(settings.loops)
            .conditions(settings.conditions)
            .last_heap(settings.max_heap)
            .time(settings.time)
            .outcomes(settings.outcomes)
            .shard(settings.shard.parse().map_err(exception)?);
        let sweep = run(py, limits.options(), None, |options| builder.build(options))?;
        let work = Work::start(py, limits.options(), limits.progress, move |options, results| {
            let swept = sweep.run(options, |rows| {
                let with_variables: Vec<_> = rows.iter().map(|row| (row, &row.variables)).collect();
                results.give(to_json(&with_variables))
            });
            swept.map(drop)
        })?;
        Ok(Self(Mutex::new(work)))
    }

    /// The next rows, each with its variables. `None` after the last.
    fn next_rows(&self, py: Python) -> PyResult<Option<String>> {
        self.0
            .try_lock()
            .map_err(|_| Error::new_err("another call is reading this sweep"))?
            .next(py)
    }
}
