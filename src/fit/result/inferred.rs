//! A posterior in the parameters' own units.

use super::estimate::{Effect, ParameterEstimate, flat_sides};
use crate::fit::{
    layout::{Analysis, Contrast},
    posterior::{Convergence, Posterior, SubjectPosterior},
    space::Space,
};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

/// Draws of some quantities. Chain follows chain, and all are of one length.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Draws {
    /// The number of chains.
    pub chains: usize,
    /// The name of each quantity.
    pub names: Vec<String>,
    /// Each quantity's draws.
    pub values: Vec<Vec<f32>>,
}

impl Draws {
    /// The draws of the quantity `name`.
    pub fn of(&self, name: &str) -> Option<&[f32]> {
        self.names.iter().position(|known| known == name).map(|at| &self.values[at][..])
    }
}

/// What one analysis found.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Inferred {
    /// Every parameter, fixed ones too.
    pub parameters: Vec<ParameterEstimate>,
    pub effects: Vec<Effect>,
    pub between_subjects: Vec<ParameterEstimate>,
    /// Of the parameters and then the effects.
    pub covariance: Vec<Vec<f64>>,
    pub subjects: Vec<InferredSubject>,
    pub draws: Option<Draws>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct InferredSubject {
    pub parameters: Vec<ParameterEstimate>,
    pub shifts: Vec<f64>,
    pub unpooled: Vec<f64>,
}

/// One quantity, with its draws.
type Drawn = (ParameterEstimate, Vec<f64>);

impl Inferred {
    /// The draws are kept if their number of `chains` is given.
    pub fn new(posterior: &Posterior, analysis: &Analysis, space: &Space, chains: Option<usize>) -> Self {
        let Posterior { draws, plain, varying, .. } = posterior;
        let (axes, means) = (space.axes(), space.axes() + analysis.contrasts.len());
        let checked = |(estimate, values): Drawn, at: usize| {
            let convergence =
                chains.filter(|_| analysis.is_hierarchical).map(|all| Convergence::of(&row(draws, at), all));
            (estimate.checked(convergence), values)
        };
        let parameter = |axis| checked(along(space, axis, &row(draws, axis), flat_sides(&row(plain, axis))), axis);
        let parameters: Vec<Drawn> = (0..axes).map(parameter).collect();
        let effect = |(at, contrast)| checked(difference(space, contrast, draws, at), at);
        let differences: Vec<Drawn> = (axes..).zip(&analysis.contrasts).map(effect).collect();
        let spread = |(at, &of): (usize, &usize)| {
            let (axis, name) = match of.checked_sub(axes) {
                Some(contrast) => (analysis.contrasts[contrast].axis, &differences[contrast].0.name),
                None => (of, &parameters[of].0.name),
            };
            let values = Vec::from_iter(draws.row(at).iter().map(|spread| spread * space.width(axis)));
            checked((ParameterEstimate::of_draws(name.clone(), mean(&values), &values), values), at)
        };
        let spreads: Vec<Drawn> = (means..).zip(varying).map(spread).collect();

        let effect = |((at, contrast), (difference, _)): ((usize, &Contrast), &Drawn)| Effect {
            parameter: space.parameter(contrast.axis).name.clone(),
            column: contrast.column.clone(),
            level: contrast.level.clone(),
            reference: contrast.reference.clone(),
            difference: difference.clone(),
            shift: draws.row(at).mean() * space.width(contrast.axis),
            between_subjects: varying.iter().position(|&of| of == at).map(|spread| spreads[spread].0.clone()),
        };
        let named = |(estimate, values): &Drawn, suffix: &str| {
            (format!("{}{suffix}", estimate.name), Vec::from_iter(values.iter().map(|&value| value as f32)))
        };
        let kept = parameters.iter().chain(&differences).map(|drawn| named(drawn, ""));
        let (names, values) = kept.chain(spreads.iter().map(|drawn| named(drawn, "_between_subjects"))).unzip();
        Self {
            effects: (axes..).zip(&analysis.contrasts).zip(&differences).map(effect).collect(),
            between_subjects: spreads.iter().take(axes).map(|spread| spread.0.clone()).collect(),
            covariance: covariance(space, &parameters, &differences),
            subjects: posterior.subjects.iter().map(|subject| InferredSubject::new(subject, analysis, space)).collect(),
            draws: chains.map(|chains| Draws { chains, names, values }),
            parameters: with_fixed(space, parameters.into_iter().map(|drawn| drawn.0)),
        }
    }

    /// Where nothing was left to estimate.
    pub fn fixed(space: &Space) -> Self {
        Self { parameters: with_fixed(space, std::iter::empty()), ..Self::default() }
    }
}

impl InferredSubject {
    fn new(subject: &SubjectPosterior, analysis: &Analysis, space: &Space) -> Self {
        let SubjectPosterior { states, unpooled, between } = subject;
        // An effect between subjects is part of who this one is.
        let own = |axis: usize, state: &dyn Fn(usize) -> f64| {
            let shifts = between.iter().filter(|&&contrast| analysis.contrasts[contrast].axis == axis);
            state(axis) + shifts.map(|contrast| state(space.axes() + contrast)).sum::<f64>()
        };
        let parameter = |axis: usize| {
            let coordinates = Vec::from_iter(states.column_iter().map(|state| own(axis, &|at| state[at])));
            along(space, axis, &coordinates, [false; 2]).0
        };
        let shift = |(at, contrast): (usize, &Contrast)| match contrast.is_within {
            true => states.row(at).mean() * space.width(contrast.axis),
            false => 0.0,
        };
        Self {
            parameters: with_fixed(space, (0..space.axes()).map(parameter)),
            shifts: (space.axes()..).zip(&analysis.contrasts).map(shift).collect(),
            unpooled: space.values(&Vec::from_iter((0..space.axes()).map(|axis| own(axis, &|at| unpooled[at])))),
        }
    }
}

fn row(matrix: &DMatrix<f64>, at: usize) -> Vec<f64> {
    matrix.row(at).iter().copied().collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn along(space: &Space, axis: usize, coordinates: &[f64], flat: [bool; 2]) -> Drawn {
    let (parameter, values) =
        (space.parameter(axis), Vec::from_iter(coordinates.iter().map(|&at| space.value(axis, at))));
    let estimate = ParameterEstimate::of_draws(parameter.name.clone(), space.value(axis, mean(coordinates)), &values);
    (estimate.within(parameter, flat), values)
}

/// That made by `contrast`, whose shift is the coordinate `at` of `draws`.
fn difference(space: &Space, contrast: &Contrast, draws: &DMatrix<f64>, at: usize) -> Drawn {
    let of = |base: f64, shift: f64| space.value(contrast.axis, base + shift) - space.value(contrast.axis, base);
    let values = Vec::from_iter(draws.column_iter().map(|draw| of(draw[contrast.axis], draw[at])));
    let estimate = of(draws.row(contrast.axis).mean(), draws.row(at).mean());
    (ParameterEstimate::of_draws(contrast.label(space), estimate, &values), values)
}

/// The estimates of the `free` parameters, with the fixed ones in their places.
fn with_fixed(space: &Space, mut free: impl Iterator<Item = ParameterEstimate>) -> Vec<ParameterEstimate> {
    let estimates = space.parameters.iter().filter_map(|parameter| match parameter.is_free() {
        true => free.next(),
        false => Some(ParameterEstimate::normal(parameter, parameter.low, 0.0, 0.0)),
    });
    estimates.collect()
}

fn covariance(space: &Space, parameters: &[Drawn], differences: &[Drawn]) -> Vec<Vec<f64>> {
    let mut centred = DMatrix::zeros(space.parameters.len() + differences.len(), parameters[0].1.len());
    let rows = space.free.iter().copied().chain(space.parameters.len()..);
    for (at, (_, values)) in rows.zip(parameters.iter().chain(differences)) {
        let mean = mean(values);
        centred.row_mut(at).iter_mut().zip(values).for_each(|(entry, value)| *entry = value - mean);
    }
    let covariance = &centred * centred.transpose() / (centred.ncols() - 1) as f64;
    (0..covariance.nrows()).map(|at| row(&covariance, at)).collect()
}
