//! Graphs, whose positions are names here.

use std::path::PathBuf;

use grundy::Reading;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::errors::exception;
use crate::work::{Limits, to_json};

#[pyclass(frozen, module = "grundy._native")]
pub struct Graph(grundy::Graph);

#[pymethods]
impl Graph {
    /// Each of the `moves` is a position, a count of parts, and those parts. Positions are places
    /// in `names`.
    #[staticmethod]
    fn build(
        py: Python,
        names: Vec<String>,
        moves: PyReadonlyArray1<u32>,
        limits: Limits,
    ) -> PyResult<Self> {
        let numbers = moves.as_slice()?.to_vec();
        limits.run(py, move |options| {
            let name = |&place: &u32| names[place as usize].as_str();
            let mut rest = numbers.as_slice();
            let moves = std::iter::from_fn(|| {
                let ([from, count], later) = rest.split_first_chunk()?;
                let parts;
                (parts, rest) = later.split_at(*count as usize);
                Some((name(from), parts.iter().map(name).collect::<Vec<_>>()))
            });
            grundy::Graph::from_moves(names.iter().map(String::as_str), moves, options).map(Self)
        })
    }

    #[staticmethod]
    fn read(
        py: Python,
        path: PathBuf,
        header: Option<bool>,
        adjacency: bool,
        limits: Limits,
    ) -> PyResult<Self> {
        let reading = Reading::default().header(header).adjacency(adjacency);
        limits.run(py, move |options| grundy::Graph::read(&path, &reading, options).map(Self))
    }

    fn names(&self) -> Vec<&str> {
        self.0.values().map(|(name, _)| name).collect()
    }

    /// In the order of the names.
    fn values<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<u64>> {
        self.0.values().map(|(_, value)| value).collect::<Vec<_>>().into_pyarray(py)
    }

    fn value(&self, name: &str) -> Option<u64> {
        self.0.value(name)
    }

    fn solve(&self, sum: Vec<String>, most_moves: usize) -> PyResult<String> {
        Ok(to_json(&self.0.solve(&sum, most_moves).map_err(exception)?))
    }
}
