//! The library's errors as Python's exceptions.

use metamdp::Error;
use pyo3::{
    PyErr, create_exception,
    exceptions::{PyOSError, PyRuntimeError, PyValueError},
};

create_exception!(metamdp, InputError, PyValueError, "Bad input. The message names the cause and the cure.");
create_exception!(metamdp, ModelError, PyRuntimeError, "A model broke its contract, by giving NaN for instance.");

pub fn raised(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Write { .. } => PyOSError::new_err(message),
        Error::Model(_) => ModelError::new_err(message),
        _ => InputError::new_err(message),
    }
}
