//! The library's solver over a Python function. Positions are numbers here.

use std::sync::{Arc, Mutex};

use grundy::ImpartialGame;
use pyo3::prelude::*;

use crate::errors::{Error, exception};
use crate::work::lock;

/// The function is held only during a call, so that Python's collector can see every cycle of
/// references.
#[derive(Default)]
struct Call {
    options: Option<Py<PyAny>>,
    failure: Option<PyErr>,
}

#[derive(Clone, Default)]
struct Callback(Arc<Mutex<Call>>);

impl ImpartialGame for Callback {
    type Position = u64;

    fn options(&self, &position: &u64) -> Vec<Vec<u64>> {
        let call = &mut *lock(&self.0);
        let Some(options) = &call.options else { return Vec::new() };
        Python::attach(|py| options.bind(py).call1((position,))?.extract()).unwrap_or_else(
            |error| {
                call.failure = Some(error);
                // A cycle makes the solver stop at once, and forget every position that it had not
                // finished.
                vec![vec![position]]
            },
        )
    }
}

#[pyclass(frozen, module = "grundy._native")]
pub struct Solver {
    solver: Mutex<grundy::Solver<Callback>>,
    callback: Callback,
}

#[pymethods]
impl Solver {
    #[new]
    fn new() -> Self {
        let callback = Callback::default();
        Self { solver: Mutex::new(grundy::Solver::new(callback.clone())), callback }
    }

    fn value(&self, position: u64, options: Py<PyAny>) -> PyResult<u64> {
        let in_use =
            |_| Error::new_err("this solver is in use, by another thread or by its own function");
        let mut solver = self.solver.try_lock().map_err(in_use)?;
        lock(&self.callback.0).options = Some(options);
        let value = solver.value(&position);
        let call = std::mem::take(&mut *lock(&self.callback.0));
        call.failure.map_or_else(|| value.map_err(exception), Err)
    }
}
