//! The box of parameter values that a search moves in.

use super::{Model, Parameter, optimal_sampling::PRIOR_BIAS, summary::MAX_RANKED_ITEMS};
use crate::{
    error::{Error, Result, finite, within},
    fit::model::Token,
    trial::Dataset,
};

/// The most points in a search: the length of the Sobol sequence.
pub(super) const MAX_POINTS: usize = 65_536;

/// The most parameters that are not fixed.
const MAX_FREE: usize = 12;

/// Settings that are scored on the same simulations: one, or several that differ in the swept parameter.
pub(super) type Point = Vec<Vec<f64>>;

pub(super) struct Space {
    pub parameters: Vec<Parameter>,
    /// The parameter along each axis of the box.
    pub free: Vec<usize>,
    /// The axis along which further values cost next to nothing.
    pub swept: Option<usize>,
}

impl Space {
    /// The model's own ranges, but for those in `ranges`.
    pub fn new(model: &dyn Model, datasets: &[Dataset], ranges: &[Parameter]) -> Result<Self> {
        let mut parameters = model.parameters();
        for range in ranges {
            let Some(place) = parameters.iter().position(|known| known.name == range.name) else {
                let names: Vec<&str> = parameters.iter().map(|known| &*known.name).collect();
                let (name, names) = (&range.name, names.join(", "));
                return Err(Error::Unsupported(format!("the model has no parameter `{name}`; it has {names}")));
            };
            parameters[place] = range.clone();
        }
        for Parameter { name, low, high } in &parameters {
            let name = format!("the range of {name}");
            if finite(&name, *low)? > finite(&name, *high)? {
                return Err(Error::parameter(name, format!("must start with its lower end, but is {low} to {high}")));
            }
        }
        let free: Vec<usize> = (0..parameters.len()).filter(|&index| parameters[index].is_free()).collect();
        within("free parameters", free.len(), 0..=MAX_FREE)?;
        within("data sets", datasets.len(), 1..=usize::MAX)?;

        let reweighted = model.as_optimal_sampling(Token).is_some()
            && datasets.iter().all(|dataset| (2..=MAX_RANKED_ITEMS).contains(&dataset.items()));
        let swept = free.iter().position(|&index| index == PRIOR_BIAS).filter(|_| reweighted && free.len() > 1);
        let space = Self { parameters, free, swept };
        for (dataset, end) in datasets.iter().flat_map(|dataset| [(dataset, 0.0), (dataset, 1.0)]) {
            model.check(&space.evenly(&vec![end; space.axes()]), dataset).map_err(|error| match error {
                Error::Parameter { name, problem } if space.parameters.iter().any(|known| known.name == name) => {
                    Error::parameter(format!("the range or fixed value of {name}"), problem)
                }
                other => other,
            })?;
        }
        Ok(space)
    }

    pub fn axes(&self) -> usize {
        self.free.len()
    }

    /// The values at a `position` in the unit cube, spaced evenly.
    pub fn evenly(&self, position: &[f64]) -> Vec<f64> {
        self.values(position, |Parameter { low, high, .. }, x| low + (high - low) * x)
    }

    /// The values at a `position` in the unit cube, where positive parameters are spaced by ratio. Ridges
    /// of a likelihood, such as a cost traded against noise, are straighter that way.
    pub fn by_ratio(&self, position: &[f64]) -> Vec<f64> {
        self.values(
            position,
            |&Parameter { low, high, .. }, x| {
                if low > 0.0 { low * (high / low).powf(x) } else { low + (high - low) * x }
            },
        )
    }

    /// The inverse of [`by_ratio`](Self::by_ratio).
    pub fn position_by_ratio(&self, values: &[f64]) -> Vec<f64> {
        let along = |&index: &usize| {
            let (Parameter { low, high, .. }, value) = (&self.parameters[index], values[index]);
            if *low > 0.0 { (value / low).ln() / (high / low).ln() } else { (value - low) / (high - low) }
        };
        self.free.iter().map(along).collect()
    }

    /// Number `index` of a Sobol sequence in the unit cube, scrambled by `seed`.
    pub fn sobol(&self, index: usize, seed: u64) -> Vec<f64> {
        (0..self.axes() as u32).map(|axis| f64::from(sobol_burley::sample(index as u32, axis, seed as u32))).collect()
    }

    /// `position`, moved along the swept axis to each place that `places` gives for its own.
    pub fn sweep<I: IntoIterator<Item = f64>>(&self, position: &[f64], places: impl Fn(f64) -> I) -> Vec<Vec<f64>> {
        let Some(axis) = self.swept else { return vec![position.to_vec()] };
        let moved = |place: f64| [&position[..axis], &[place], &position[axis + 1..]].concat();
        places(position[axis]).into_iter().map(moved).collect()
    }

    fn values(&self, position: &[f64], along: impl Fn(&Parameter, f64) -> f64) -> Vec<f64> {
        let mut values: Vec<f64> = self.parameters.iter().map(|parameter| parameter.low).collect();
        for (&index, &x) in self.free.iter().zip(position) {
            let parameter = &self.parameters[index];
            values[index] =
                if x >= 1.0 { parameter.high } else { along(parameter, x).clamp(parameter.low, parameter.high) };
        }
        values
    }
}

/// A built-in model's `values`, if there is one for each of its parameters.
pub(super) fn values_of<const COUNT: usize>(values: &[f64]) -> Result<[f64; COUNT]> {
    let problem = |_| format!("must have one entry for each of the {COUNT} parameters, but has {}", values.len());
    values.try_into().map_err(problem).map_err(|problem| Error::parameter("values", problem))
}
