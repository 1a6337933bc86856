//! The true values of simulated studies and of their subjects.
//!
//! They are *states*, as a posterior has them: a position, followed by a shift for each contrast.

use super::settings::People;
use crate::{
    error::{Error, Result, non_negative, positive},
    fit::{
        layout::Contrast,
        parameter::{Parameter, Scale, place_of},
        space::Space,
    },
    rng::SimRng,
};

/// The kinds of subject that all studies of one population draw from. Each costs a search for policies.
pub(super) const KINDS: usize = 128;
/// How much subjects differ in an effect, against how much they do in its parameter.
const EFFECT_SPREAD: f64 = 0.5;

pub(super) struct Truths {
    contrasts: Vec<Contrast>,
    /// The position of every study, if they share one.
    medians: Option<Vec<f64>>,
    ratios: Vec<f64>,
    /// The standard deviation between subjects of each coordinate of a state.
    pub spreads: Vec<f64>,
    /// Each kind's deviations, in those standard deviations.
    kinds: Vec<Vec<f64>>,
    seed: u64,
}

impl Truths {
    pub fn new(people: &People, contrasts: &[Contrast], space: &Space, seed: u64) -> Result<Self> {
        for name in people.medians.keys().chain(people.ratios.keys()) {
            place_of(&space.parameters, name)?;
        }
        let name = |axis: usize| &space.parameter(axis).name;
        let share = non_negative("spread", people.spread.unwrap_or(0.0))?;
        let spread = |axis: usize| {
            let default = match space.parameter(axis).scale() {
                Scale::Linear => 0.5 * share * space.width(axis),
                Scale::Log => share,
                Scale::Logit => 2.0 * share,
            };
            people.spreads.get(name(axis)).unwrap_or(&default) / space.width(axis)
        };
        let ratio =
            |contrast: &Contrast| positive("effect", people.ratios.get(name(contrast.axis)).copied().unwrap_or(1.0));
        let ratios = contrasts.iter().map(ratio).collect::<Result<Vec<_>>>()?;
        let effect_spread = |(contrast, &ratio): (&Contrast, &f64)| match people.effect_spreads.get(name(contrast.axis))
        {
            _ if !contrast.is_within || ratio == 1.0 => 0.0,
            Some(fitted) => fitted / space.width(contrast.axis),
            None => EFFECT_SPREAD * spread(contrast.axis),
        };
        let spreads: Vec<f64> =
            (0..space.axes()).map(spread).chain(contrasts.iter().zip(&ratios).map(effect_spread)).collect();

        let median = |(value, parameter): (f64, &Parameter)| {
            let [lowest, highest] = parameter.limits();
            people.medians.get(&parameter.name).map_or(value, |median| median.clamp(lowest, highest))
        };
        let medians = Vec::from_iter(space.middle().into_iter().zip(&space.parameters).map(median));
        let medians = (!people.medians.is_empty()).then(|| space.position(&medians));
        let kinds = balanced(spreads.len(), &mut SimRng::stream(seed, u64::MAX));
        let truths = Self { contrasts: contrasts.to_vec(), medians, ratios, spreads, kinds, seed };
        match truths.medians.is_some() && truths.shifts_beyond_limits(space) {
            true => Err(Error::parameter("effect", "takes its parameter beyond its limits; use a ratio nearer 1")),
            false => Ok(truths),
        }
    }

    pub fn subjects_differ(&self) -> bool {
        self.spreads.iter().any(|&spread| spread > 0.0)
    }

    /// Whether all studies are of one population whose subjects differ.
    pub fn have_kinds(&self) -> bool {
        self.medians.is_some() && self.subjects_differ()
    }

    /// Whether a contrast changes anyone's values.
    pub fn matters(&self, contrast: usize) -> bool {
        self.ratios[contrast] != 1.0
    }

    /// The state of one study. Studies follow a Sobol sequence over the ranges or, if their subjects stray from
    /// them, over the middle half of each.
    pub fn of_study(&self, study: usize, space: &Space) -> Vec<f64> {
        let place = space.sobol(study, self.seed);
        let position = match &self.medians {
            Some(medians) => medians.clone(),
            None if self.subjects_differ() => place.iter().map(|at| 0.5 * (at - 0.5)).collect(),
            None => space.position(&space.evenly(&place)),
        };
        let shift = |(contrast, &ratio): (&Contrast, &f64)| {
            let (parameter, value) =
                (space.parameter(contrast.axis), space.value(contrast.axis, position[contrast.axis]));
            let ([lowest, highest], scale) = (parameter.limits(), parameter.scale());
            (scale.place((ratio * value).clamp(lowest, highest)) - scale.place(value)) / space.width(contrast.axis)
        };
        let shifts: Vec<f64> = self.contrasts.iter().zip(&self.ratios).map(shift).collect();
        [position, shifts].concat()
    }

    /// The kind and the state of one subject of a `study` that is in `state`. Without kinds, each subject is their own.
    pub fn of_subject(&self, study: usize, state: &[f64], subject: usize) -> (usize, Vec<f64>) {
        let rng = &mut SimRng::stream(SimRng::subseed(self.seed, study as u64), subject as u64);
        let kind = if self.have_kinds() { rng.index(KINDS) } else { subject };
        let deviation = |at: usize| if self.have_kinds() { self.kinds[kind][at] } else { rng.normal() };
        (
            kind,
            (0..state.len())
                .map(deviation)
                .zip(state.iter().zip(&self.spreads))
                .map(|(z, (at, sd))| at + sd * z)
                .collect(),
        )
    }

    /// Every parameter's value in `state`, where these contrasts are `active`.
    pub fn values(&self, state: &[f64], active: &[usize], space: &Space) -> Vec<f64> {
        let mut position = state[..space.axes()].to_vec();
        active.iter().for_each(|&contrast| position[self.contrasts[contrast].axis] += state[space.axes() + contrast]);
        space.values(&position)
    }

    fn shifts_beyond_limits(&self, space: &Space) -> bool {
        let position = self.of_study(0, space);
        self.contrasts.iter().zip(&self.ratios).any(|(contrast, ratio)| {
            let [lowest, highest] = space.parameter(contrast.axis).limits();
            !(lowest..=highest).contains(&(ratio * space.value(contrast.axis, position[contrast.axis])))
        })
    }
}

/// Normal deviations for each kind, whose mean is exactly 0 and whose standard deviation exactly 1.
fn balanced(size: usize, rng: &mut SimRng) -> Vec<Vec<f64>> {
    let half: Vec<Vec<f64>> = (0..KINDS / 2).map(|_| (0..size).map(|_| rng.normal()).collect()).collect();
    let sd = |at: usize| (half.iter().map(|kind| kind[at].powi(2)).sum::<f64>() / half.len() as f64).sqrt();
    let pair = |kind: &Vec<f64>| [1.0, -1.0].map(|sign| (0..size).map(|at| sign * kind[at] / sd(at)).collect());
    half.iter().flat_map(pair).collect()
}
