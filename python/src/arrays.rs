//! NumPy arrays, none of which is a copy: over memory that the library filled, or over a table's
//! mapping.

use std::io;

use grundy::Array;
use grundy::frontend::TableFile;
use memmap2::{MmapOptions, MmapRaw};
use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyDict;

pub fn owning(py: Python, array: Array) -> Bound<PyAny> {
    match array {
        Array::U8(values) => values.into_pyarray(py).into_any(),
        Array::U16(values) => values.into_pyarray(py).into_any(),
        Array::U32(values) => values.into_pyarray(py).into_any(),
        Array::U64(values) => values.into_pyarray(py).into_any(),
    }
}

/// The values of a table, for `numpy.asarray`. That keeps this as the array's base, so it lasts as
/// long as any view.
///
/// The mapping is raw: Rust never refers to its bytes, which another program could change.
#[pyclass(frozen, module = "grundy._native")]
pub struct Mapping {
    bytes: MmapRaw,
    width: usize,
}

impl Mapping {
    pub fn new(table: &TableFile, heaps: u64) -> io::Result<Self> {
        let len =
            usize::try_from(heaps.saturating_mul(table.width as u64)).map_err(io::Error::other)?;
        let bytes =
            MmapOptions::new().offset(table.offset).len(len).map_raw_read_only(&table.file)?;
        Ok(Self { bytes, width: table.width })
    }
}

#[pymethods]
impl Mapping {
    #[getter]
    fn __array_interface__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let is_read_only = true;
        let interface = PyDict::new(py);
        interface.set_item("version", 3)?;
        interface.set_item("shape", (self.bytes.len() / self.width,))?;
        interface.set_item("typestr", format!("<u{}", self.width))?;
        interface.set_item("data", (self.bytes.as_ptr() as usize, is_read_only))?;
        Ok(interface)
    }
}
