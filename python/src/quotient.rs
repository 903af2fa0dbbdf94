//! A misère quotient, which is kept for its presentation and its certificate.

use std::path::PathBuf;
use std::time::Duration;

use grundy::{Game, QuotientSearch};
use pyo3::prelude::*;

use crate::errors::exception;
use crate::scope::Heaps;
use crate::work::{Limits, to_json};

#[pyclass(frozen, module = "grundy._native")]
pub struct Quotient(grundy::Quotient);

impl Quotient {
    pub fn search(
        py: Python,
        game: Game,
        heaps: Heaps,
        time: Option<Duration>,
        limits: Limits,
    ) -> PyResult<Self> {
        let search = QuotientSearch::new().time(time);
        limits.run(py, move |options| search.run(&game, heaps, options).map(Self))
    }
}

#[pymethods]
impl Quotient {
    fn summary(&self) -> String {
        to_json(&self.0)
    }

    fn presentation(&self, py: Python) -> String {
        py.detach(|| to_json(&self.0.presentation()))
    }

    fn save(&self, py: Python, path: PathBuf, force: bool) -> PyResult<()> {
        py.detach(|| self.0.save(&path, force)).map_err(exception)
    }
}
