//! A problem of the catalogue, a step at a time.

use crate::{errors::raised, relay::Relay};
use metamdp::{catalogue, cli::embedded};
use pyo3::prelude::*;
use std::ffi::OsString;

#[pyclass(frozen, module = "metamdp._native")]
pub struct Problem(catalogue::Problem);

#[pymethods]
impl Problem {
    #[new]
    fn new(arguments: Vec<OsString>, watch: &Bound<'_, PyAny>) -> PyResult<Self> {
        Relay::new().observe(watch, || embedded::problem(arguments)).map(Self)
    }

    fn prior(&self, py: Python<'_>) -> State {
        State(py.detach(|| self.0.prior()))
    }

    fn optimal_values(&self, watch: &Bound<'_, PyAny>) -> PyResult<OptimalValues> {
        Relay::new().observe(watch, || self.0.optimal_values()).map(OptimalValues)
    }

    /// The JSON and the text of the performance of `act`, which takes a state and gives an action.
    fn evaluate(&self, act: &Bound<'_, PyAny>, rollouts: u64, seed: u64) -> PyResult<(String, String)> {
        let relay = Relay::new();
        let ask = |state: &catalogue::State| act.call1((State(state.clone()),))?.extract::<usize>();
        let performance =
            self.0.evaluate_fn(&mut |state| ask(state).map_err(|cause| relay.keep(cause)), rollouts, seed);
        let performance = relay.raise(act.py()).and(performance.map_err(raised))?;
        Ok((serde_json::json!(performance).to_string(), performance.to_string()))
    }
}

#[pyclass(frozen, module = "metamdp._native")]
pub struct State(catalogue::State);

#[pymethods]
impl State {
    fn computations(&self) -> Vec<String> {
        self.0.computations()
    }

    fn expected_utilities(&self) -> Vec<f64> {
        self.0.expected_utilities()
    }

    fn stop_value(&self) -> f64 {
        self.0.stop_value()
    }

    fn costs(&self) -> Vec<Option<f64>> {
        self.0.costs()
    }

    fn features(&self) -> PyResult<Vec<(String, Vec<Option<f64>>)>> {
        self.0.features().map_err(raised)
    }

    fn after(&self, computation: usize, seed: u64) -> PyResult<Self> {
        self.0.after(computation, seed).map(Self).map_err(raised)
    }

    fn history(&self) -> Vec<(usize, u64)> {
        self.0.history().to_vec()
    }

    fn describe(&self) -> String {
        format!("{:?}", self.0)
    }
}

#[pyclass(frozen, module = "metamdp._native")]
pub struct OptimalValues(catalogue::OptimalValues);

#[pymethods]
impl OptimalValues {
    fn of(&self, state: &State) -> PyResult<Vec<f64>> {
        self.0.of(&state.0).map_err(raised)
    }
}
