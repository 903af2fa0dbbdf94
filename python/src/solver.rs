//! The values of a game that a Python function gives, without recursion.
//!
//! The library's solver would need a number for each position, which costs more than all the rest.
//! So this works on Python's own objects, with the values in a `dict`. A position has `None` there
//! while it waits for its options.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyList, PyString};

/// About what a small position takes, with its place on the stack.
const BYTES_PER_POSITION: usize = 512;
const BYTES_PER_WAITING_PART: usize = 16;
const MOVES_PER_CHECK: usize = 1 << 12;

type Object<'py> = Bound<'py, PyAny>;

/// A position that waits.
struct Frame<'py> {
    position: Object<'py>,
    /// Of each move, the xor of the parts that have been valued.
    options: Vec<usize>,
    /// The other parts, each with the place of its move. The next is last.
    waiting: Vec<(usize, Object<'py>)>,
}

struct Walk<'py> {
    options: Object<'py>,
    values: Bound<'py, PyDict>,
    complaint: Object<'py>,
    memory: usize,
    stack: Vec<Frame<'py>>,
    waiting_parts: usize,
}

/// The value of `position`, which is added to `values` with all that it needs.
/// `complaint(kind, position, given)` makes the exception for a fault of the game.
#[pyfunction]
pub fn evaluate<'py>(
    position: Object<'py>,
    options: Object<'py>,
    values: Bound<'py, PyDict>,
    memory: usize,
    complaint: Object<'py>,
) -> PyResult<usize> {
    let mut walk = Walk { options, values, complaint, memory, stack: Vec::new(), waiting_parts: 0 };
    let value = walk.value(position);
    // After an exception, these would pass for a cycle.
    for frame in &walk.stack {
        _ = walk.values.del_item(&frame.position);
    }
    value
}

impl<'py> Walk<'py> {
    fn value(&mut self, position: Object<'py>) -> PyResult<usize> {
        let mut value = self.known(&position)?;
        if value.is_none() {
            self.open(position)?;
        }
        while let Some(top) = self.stack.last() {
            let Some((option, part)) = top.waiting.last() else {
                value = Some(mex(&top.options));
                self.values.set_item(&top.position, value)?;
                self.stack.pop();
                continue;
            };
            let (option, known, place) = (*option, self.known(part)?, self.stack.len() - 1);
            if let Some(value) = known {
                self.stack[place].options[option] ^= value;
                self.stack[place].waiting.pop();
                self.waiting_parts -= 1;
            } else {
                self.open(part.clone())?;
            }
        }
        Ok(value.unwrap_or_default())
    }

    fn known(&self, position: &Object<'py>) -> PyResult<Option<usize>> {
        match self.values.get_item(position) {
            Ok(Some(value)) if value.is_none() => Err(self.fault("cycle", position, position)),
            Ok(value) => value.map(|value| value.extract()).transpose(),
            Err(error) if error.is_instance_of::<PyTypeError>(position.py()) => {
                Err(self.fault("position", position, position))
            }
            Err(error) => Err(error),
        }
    }

    /// Lists the moves at once, since the function may use its lists again.
    fn open(&mut self, position: Object<'py>) -> PyResult<()> {
        let py = position.py();
        let result = self.options.call1((&position,))?;
        let is_text = result.is_instance_of::<PyString>() || result.is_instance_of::<PyBytes>();
        let moves = match result.try_iter() {
            Ok(moves) if !is_text => moves,
            Err(error) if !error.is_instance_of::<PyTypeError>(py) => return Err(error),
            _ => return Err(self.fault("options", &position, &result)),
        };
        let mut frame = Frame { position, options: Vec::new(), waiting: Vec::new() };
        for (option, parts) in moves.enumerate() {
            let parts = parts?;
            // A tuple might be one position, or the parts of a sum.
            let Ok(parts) = parts.cast::<PyList>() else {
                return Err(self.fault("move", &frame.position, &parts));
            };
            let mut sum = 0;
            for part in parts {
                match self.known(&part)? {
                    Some(value) => sum ^= value,
                    None => frame.waiting.push((option, part)),
                }
            }
            frame.options.push(sum);
            if option.is_multiple_of(MOVES_PER_CHECK) {
                self.check_limits(&frame)?;
            }
        }
        frame.waiting.reverse();
        self.waiting_parts += frame.waiting.len();
        self.values.set_item(&frame.position, py.None())?;
        self.stack.push(frame);
        Ok(())
    }

    fn check_limits(&self, frame: &Frame<'py>) -> PyResult<()> {
        let parts = self.waiting_parts + frame.waiting.len() + frame.options.len();
        if self.values.len() * BYTES_PER_POSITION + parts * BYTES_PER_WAITING_PART > self.memory {
            return Err(self.fault("memory", &frame.position, &self.values));
        }
        frame.position.py().check_signals()
    }

    fn fault(&self, kind: &str, position: &Object<'py>, given: &Object<'py>) -> PyErr {
        self.complaint.call1((kind, position, given)).map_or_else(|error| error, PyErr::from_value)
    }
}

fn mex(values: &[usize]) -> usize {
    let mut is_taken = vec![false; values.len()];
    values.iter().filter(|&&value| value < values.len()).for_each(|&value| is_taken[value] = true);
    is_taken.iter().position(|&is_taken| !is_taken).unwrap_or(values.len())
}
