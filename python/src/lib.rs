//! `grundy._native`, the private half of the Python module.
//!
//! The package in `python/grundy` checks the arguments, and is all that users see. This half calls
//! the library's public API without the GIL. Arrays cross as they are, and other results as the
//! JSON that the command prints.

mod arrays;
mod errors;
mod graph;
mod play;
mod quotient;
mod scope;
mod solver;
mod source;
mod sweep;
mod work;

use pyo3::prelude::*;

/// The bytes that work may take if it is given no limit.
#[pyfunction]
fn usual_memory() -> u64 {
    grundy::Options::default().memory_limit()
}

/// Its locks are taken only under the GIL, which is what makes a fork safe.
#[pymodule(gil_used = true)]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("Error", module.py().get_type::<errors::Error>())?;
    module.add_class::<graph::Graph>()?;
    module.add_class::<quotient::Quotient>()?;
    module.add_class::<source::Source>()?;
    module.add_class::<sweep::Sweep>()?;
    module.add_class::<sweep::Ledger>()?;
    module.add_function(wrap_pyfunction!(solver::evaluate, module)?)?;
    module.add_function(wrap_pyfunction!(play::solve, module)?)?;
    module.add_function(wrap_pyfunction!(usual_memory, module)?)
}
