//! `metamdp._native`: the library's command line and catalogue, for the Python package to build on.

mod errors;
mod family;
mod problem;
mod relay;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use crate::{
        errors::raised,
        family::{Family, registry},
        relay::Relay,
    };
    use metamdp::{
        Table,
        cli::{self, embedded},
        job::{self, Outcome, Predictor, Registry},
        observer::warn,
    };
    use pyo3::{exceptions::PyBaseException, prelude::*};
    use std::{collections::HashMap, ffi::OsString, path::PathBuf};

    #[pymodule_export]
    use crate::{
        errors::{InputError, ModelError},
        problem::{OptimalValues, Problem, State},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `metamdp` command, and gives its exit code.
    #[pyfunction]
    fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| cli::exit_code(Registry::default(), arguments))
    }

    /// Sets the words by which Slurm's nodes start that command.
    #[pyfunction]
    fn set_program(words: Vec<OsString>) {
        embedded::set_program(words);
    }

    /// The flags of every command, as JSON.
    #[pyfunction]
    fn commands(families: Vec<Family>) -> String {
        embedded::commands(&registry(families, &Relay::new())).to_string()
    }

    /// Runs a command, and gives its JSON, its text and any error.
    #[pyfunction]
    fn call(
        arguments: Vec<OsString>,
        families: Vec<Family>,
        names: HashMap<PathBuf, String>,
        watch: &Bound<'_, PyAny>,
    ) -> PyResult<(String, String, Option<Py<PyBaseException>>)> {
        let relay = Relay::new();
        let registry = registry(families, &relay);
        let answer = relay.run(watch, || embedded::call(registry, arguments, names, relay.clone()))?;
        Ok((answer.json, answer.text, answer.error.map(|error| raised(error).into_value(watch.py()))))
    }

    /// The JSON and the text of the finished fit in a folder, which is only read.
    #[pyfunction]
    fn load(folder: PathBuf, families: Vec<Family>, watch: &Bound<'_, PyAny>) -> PyResult<(String, String)> {
        let relay = Relay::new();
        let registry = registry(families, &relay);
        relay.observe(watch, || {
            let predictor = Predictor::load(&folder, &registry)?;
            let fit = predictor.fit().ok_or_else(|| metamdp::Error::Data("the folder holds no fit".into()))?;
            fit.warnings().iter().for_each(warn);
            let model = predictor.model().name().to_owned();
            let outcome = Outcome::Fit { fit: Box::new(fit.clone()), model, folder: None };
            let mut json = outcome.to_json();
            json["seed"] = job::earlier_seed(&folder)?.into();
            Ok((json.to_string(), outcome.to_string()))
        })
    }

    /// Refuses numbers that make no table.
    #[pyfunction]
    fn check_table(values: Vec<f64>, prior: Vec<f64>, likelihood: Vec<Vec<f64>>) -> PyResult<()> {
        Table::new(&values, &prior, &likelihood).map(drop).map_err(raised)
    }
}
