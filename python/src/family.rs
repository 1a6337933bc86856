//! Models of people whose items a Python function makes.

use crate::relay::Relay;
use metamdp::{
    Table,
    fit::{OptimalSampling, Parameter, Values},
    job::Registry,
    observer::Observer,
};
use pyo3::prelude::*;
use std::sync::Arc;

/// What is read of a `metamdp.Family`.
#[derive(FromPyObject)]
pub struct Family {
    name: String,
    parameters: Vec<Declared>,
    /// Takes the parameters' values in order, and gives the arguments of a table.
    #[pyo3(attribute("_numbers"))]
    numbers: Py<PyAny>,
}

/// What is read of a `metamdp.Parameter`.
#[derive(FromPyObject)]
struct Declared {
    name: String,
    low: f64,
    high: f64,
    limits: Option<[f64; 2]>,
    default: Option<f64>,
    meaning: String,
}

impl From<Declared> for Parameter {
    fn from(Declared { name, low, high, limits, default, meaning }: Declared) -> Self {
        let parameter = default.into_iter().fold(Self::new(name, low, high).with_meaning(meaning), Self::with_default);
        limits.into_iter().fold(parameter, |parameter, [lowest, highest]| parameter.with_limits(lowest, highest))
    }
}

/// The built-in models and these `families`, whose exceptions `relay` keeps.
pub fn registry(families: Vec<Family>, relay: &Arc<Relay>) -> Registry {
    families.into_iter().fold(Registry::default(), |registry, Family { name, parameters, numbers }| {
        let (own, relay) = (parameters.len(), Arc::clone(relay));
        let prior = move |values: &Values| {
            if relay.is_cancelled() {
                return Err(metamdp::Error::Cancelled);
            }
            let called = Python::attach(|py| numbers.bind(py).call1((values[..own].to_vec(),))?.extract());
            let (values, prior, likelihood): (Vec<f64>, Vec<f64>, Vec<Vec<f64>>) =
                called.map_err(|exception| relay.keep(exception))?;
            Table::new(&values, &prior, &likelihood)
        };
        registry.with(OptimalSampling::of(name, parameters.into_iter().map(Parameter::from), prior))
    })
}
