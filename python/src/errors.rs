//! The library's errors as Python exceptions. Each names the argument that may help.

use grundy::Setting;
use std::any::Any;
use std::io;
use std::path::Path;

use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(
    grundy,
    Error,
    PyValueError,
    "Input that makes no sense, or a request beyond a limit."
);

/// What the library returns.
pub type Outcome<T> = Result<T, grundy::Error>;

pub fn exception(error: grundy::Error) -> PyErr {
    let message = match hint(&error) {
        Some(hint) => format!("{error}; {hint}"),
        None => error.to_string(),
    };
    match error {
        grundy::Error::Io { path, source, .. } => os_error(&path, &source),
        grundy::Error::Damaged { .. } | grundy::Error::Refused(_) => PyOSError::new_err(message),
        grundy::Error::Needs { setting: Setting::Force, .. } => PyOSError::new_err(message),
        grundy::Error::Interrupted => PyKeyboardInterrupt::new_err(()),
        _ => Error::new_err(message),
    }
}

/// A panic would reach Python as an exception that `except Exception` does not catch.
pub fn internal_error(panic: &(dyn Any + Send)) -> PyErr {
    let message = panic
        .downcast_ref::<String>()
        .map(String::as_str)
        .or_else(|| panic.downcast_ref::<&str>().copied());
    PyRuntimeError::new_err(format!(
        "this is a bug in grundy: {}",
        message.unwrap_or("a thread panicked")
    ))
}

/// Python picks the subclass, such as `FileNotFoundError`, by the number. Windows has other numbers
/// than Python's.
fn os_error(path: &Path, source: &io::Error) -> PyErr {
    match source.raw_os_error().filter(|_| cfg!(unix)) {
        Some(number) => {
            let reason = source.to_string().replace(&format!(" (os error {number})"), "");
            PyOSError::new_err((number, reason, path.as_os_str().to_owned()))
        }
        None => io::Error::new(source.kind(), format!("{}: {source}", path.display())).into(),
    }
}

fn hint(error: &grundy::Error) -> Option<&'static str> {
    match error {
        grundy::Error::Memory { needed, allowed, .. } if needed <= allowed => {
            Some("the system gave less memory than is allowed")
        }
        grundy::Error::Memory { .. } => Some("raise memory=, or ask for less"),
        grundy::Error::Needs { setting, .. } => match *setting {
            Setting::LastHeap => Some("give max_heap"),
            Setting::FirstHeap => Some("lower min_heap, or raise max_heap"),
            Setting::Force => Some("force=True replaces it"),
            Setting::Time => Some("raise time="),
            Setting::Guess => {
                Some("guess=True lets grundy.solve answer from it, without proof; or raise time=")
            }
            Setting::Loops => Some("add one, as in loops=['a in 1..9']"),
            Setting::Modulus => Some("modulus=M gives the counts modulo M"),
            Setting::Header => Some(
                "header=True says that the first line is a header, and header=False that it is a \
                 move",
            ),
            Setting::Adjacency => {
                Some("adjacency=True reads each line as a position and then all its options")
            }
            Setting::Column => {
                Some("name the columns in a header, such as heap,value; column= picks the values")
            }
            Setting::Offset => Some("offset=K says that the first value is that of heap K"),
            _ => None,
        },
        _ => None,
    }
}
