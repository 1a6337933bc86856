//! The space of parameter values that a search moves in.
//!
//! A *position* has a coordinate for each free parameter: its distance from the middle of its range, on its
//! scale, in widths of that range. The prior is then the standard normal, cut off at the limits.

use super::{
    Model,
    parameter::{Parameter, Values, place_of},
};
use crate::{
    error::{Error, Result, finite, within},
    trial::Dataset,
};

/// The most points in a search: the length of the Sobol sequence.
pub(crate) const MAX_POINTS: usize = 65_536;

/// The most parameters that are not fixed.
pub(crate) const MAX_FREE: usize = 12;

pub(crate) struct Space {
    pub parameters: Vec<Parameter>,
    /// The parameter along each axis.
    pub free: Vec<usize>,
    /// The lowest and highest position along each axis.
    pub limits: Vec<[f64; 2]>,
    /// The axis along which further values cost next to nothing.
    pub swept: Option<usize>,
    /// What the model says of its parameters for these data.
    pub notes: Vec<String>,
}

impl Space {
    /// The model's own ranges, but for those in `ranges`. Unless they `widen`, all ranges are their own limits.
    pub fn new(model: &dyn Model, datasets: &[Dataset], ranges: &[Parameter], widen: bool) -> Result<Self> {
        within("data sets", datasets.len(), 1..=usize::MAX)?;
        let mut parameters = model.parameters_for(datasets);
        let notes =
            parameters.iter().filter_map(|parameter| parameter.note.clone()).chain(model.notes(datasets)).collect();
        for range in ranges {
            let place = place_of(&parameters, &range.name)?;
            parameters[place] = Parameter { scale: range.scale.or(parameters[place].scale), ..range.clone() };
        }
        for parameter in &mut parameters {
            *parameter = parameter.as_saved();
            parameter.limits = parameter.limits.filter(|_| widen && parameter.is_free());
            check_range(parameter)?;
        }
        let free: Vec<usize> = (0..parameters.len()).filter(|&index| parameters[index].is_free()).collect();
        within("free parameters", free.len(), 0..=MAX_FREE)?;
        for (dataset, end) in datasets.iter().flat_map(|dataset| [(dataset, 0), (dataset, 1)]) {
            let values: Vec<f64> = parameters.iter().map(|parameter| parameter.limits()[end]).collect();
            model.check(&values, dataset).map_err(|error| match error {
                Error::Parameter { name, problem } if parameters.iter().any(|known| known.name == name) => {
                    Error::parameter(format!("the range or fixed value of {name}"), problem)
                }
                other => other,
            })?;
        }
        let limits = |&index: &usize| parameters[index].limits().map(|limit| coordinate(&parameters[index], limit));
        Ok(Self { limits: free.iter().map(limits).collect(), parameters, free, swept: None, notes })
    }

    /// The same space, swept along the parameter `name` if that is one of several free ones.
    pub fn sweeping(self, name: Option<&str>) -> Self {
        let is_swept = |&index: &usize| Some(&*self.parameters[index].name) == name;
        Self { swept: self.free.iter().position(is_swept).filter(|_| self.axes() > 1), ..self }
    }

    pub fn axes(&self) -> usize {
        self.free.len()
    }

    /// The axes along which every step takes a point of its own.
    pub fn costly_axes(&self) -> usize {
        self.axes() - usize::from(self.swept.is_some())
    }

    pub fn parameter(&self, axis: usize) -> &Parameter {
        &self.parameters[self.free[axis]]
    }

    /// The width of the range along `axis`, on its scale.
    pub fn width(&self, axis: usize) -> f64 {
        ends(self.parameter(axis)).1
    }

    /// The value at `coordinate` along `axis`, or the limit that it lies beyond.
    pub fn value(&self, axis: usize, coordinate: f64) -> f64 {
        let (parameter, (middle, width)) = (self.parameter(axis), ends(self.parameter(axis)));
        match (self.limits[axis], parameter.limits()) {
            ([end, _], [lowest, _]) if coordinate <= end => lowest,
            ([_, end], [_, highest]) if coordinate >= end => highest,
            (_, [lowest, highest]) => parameter.scale().value(middle + width * coordinate).clamp(lowest, highest),
        }
    }

    /// Every parameter's value at `position`.
    pub fn values(&self, position: &[f64]) -> Vec<f64> {
        self.filled(|axis| self.value(axis, position[axis]))
    }

    /// Every parameter's value at a place in the unit cube of the ranges, spaced evenly whatever the scales.
    pub fn evenly(&self, place: &[f64]) -> Vec<f64> {
        self.filled(|axis| {
            let Parameter { low, high, .. } = *self.parameter(axis);
            if place[axis] >= 1.0 { high } else { (low + (high - low) * place[axis]).clamp(low, high) }
        })
    }

    /// The values in the middle of the ranges.
    pub fn middle(&self) -> Vec<f64> {
        self.values(&vec![0.0; self.axes()])
    }

    pub fn named(&self, values: &[f64]) -> Result<Values> {
        Values::new(&self.parameters, values)
    }

    /// The inverse of [`values`](Self::values).
    pub fn position(&self, values: &[f64]) -> Vec<f64> {
        self.free.iter().map(|&index| coordinate(&self.parameters[index], values[index])).collect()
    }

    pub fn contains(&self, position: &[f64]) -> bool {
        position.iter().zip(&self.limits).all(|(coordinate, [low, high])| (low..=high).contains(&coordinate))
    }

    /// Moves `position` to the nearest one within the limits.
    pub fn clamp(&self, position: &mut [f64]) {
        position.iter_mut().zip(&self.limits).for_each(|(at, &[low, high])| *at = at.clamp(low, high));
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

    fn filled(&self, along: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut values: Vec<f64> = self.parameters.iter().map(|parameter| parameter.low).collect();
        self.free.iter().enumerate().for_each(|(axis, &index)| values[index] = along(axis));
        values
    }
}

/// The middle and the width of the range, on the scale.
fn ends(parameter: &Parameter) -> (f64, f64) {
    let [low, high] = [parameter.low, parameter.high].map(|end| parameter.scale().place(end));
    (0.5 * (low + high), high - low)
}

fn coordinate(parameter: &Parameter, value: f64) -> f64 {
    let (middle, width) = ends(parameter);
    (parameter.scale().place(value) - middle) / width
}

fn check_range(parameter: &Parameter) -> Result<()> {
    let (name, [lowest, highest]) = (format!("the range of {}", parameter.name), parameter.limits());
    let (low, high) = (finite(&name, parameter.low)?, finite(&name, parameter.high)?);
    if low > high {
        return Err(Error::parameter(name, format!("must start with its lower end, but is {low} to {high}")));
    }
    if finite(&name, lowest)? > low || finite(&name, highest)? < high {
        return Err(Error::parameter(name, format!("must lie within its limits, {lowest} to {highest}")));
    }
    Ok(())
}
