//! What a person believed in each step of a trial.

use super::{
    ParticleFilter, Step, Steps,
    pass::{FAMILIES, Pass},
};
use crate::{engine::particles::Quantity, error::Result};

/// The most particles times steps whose ancestry is kept for one trial.
const MAX_ANCESTRY: usize = 30_000_000;

/// What is known of a trial when a belief in it is inferred.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Given {
    /// Every look, the stop and the choice.
    #[default]
    WholeTrial,
    /// Only the looks before that step.
    Past,
}

/// One step of a trial, with the beliefs in it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Moment {
    /// The step.
    pub step: Step,
    /// The chance of stopping that those beliefs give, lapses included.
    pub p_stop: f64,
    /// Each item.
    pub items: Vec<ItemMoment>,
}

/// The belief about one item, on average over the samples that the person may have had.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ItemMoment {
    /// Its mean.
    pub mean: f64,
    /// Our doubt about that mean, as a standard deviation.
    pub mean_sd: f64,
    /// The person's own certainty: one over the square of the belief's spread.
    pub precision: f64,
    /// The value of sampling the item, over stopping; `None` at the sample limit, or if the policy has none.
    pub voc: Option<f64>,
}

/// What the model expects in one step, given the looks before it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Forecast {
    /// The step, with what the person did.
    pub step: Step,
    /// The chance of stopping.
    pub p_stop: f64,
    /// The chance of looking at an item that is not in focus.
    pub p_switch: f64,
}

impl ParticleFilter {
    /// The beliefs in every step of a trial.
    pub fn beliefs(&self, steps: Steps<'_>, given: Given, particles: usize, seed: u64) -> Result<Vec<Moment>> {
        let mut moments = Vec::new();
        if given == Given::Past {
            // No pilot, which would let the future into the number of particles.
            let mut pass = Pass::new(self, steps, self.checked(steps, particles)?, seed)?;
            pass.follow(&mut |pass, step| moments.push(self.moment(pass, step, None)))?;
            return Ok(moments);
        }
        // The same pass is made twice, which takes far less memory than keeping every belief of the first.
        let most = (MAX_ANCESTRY / steps.samples().saturating_add(1)).max(1).next_multiple_of(FAMILIES);
        let count = self.allot(steps, particles, seed)?.0.min(most);
        let weights = self.hindsight(steps, count, seed)?;
        Pass::new(self, steps, count, seed)?.follow(&mut |pass, step| {
            let weights = &weights[pass.resamplings];
            moments.push(self.moment(pass, step, Some(weights)));
        })?;
        Ok(moments)
    }

    /// The chances to stop and to switch in every step of a trial.
    pub fn forecasts(&self, steps: Steps<'_>, particles: usize, seed: u64) -> Result<Vec<Forecast>> {
        let mut forecasts = Vec::new();
        Pass::new(self, steps, self.checked(steps, particles)?, seed)?.follow(&mut |pass, step| {
            let p_stop = self.p_stop(pass, None);
            let focus = step.focus.filter(|_| !pass.is_at_limit());
            let p_stay = focus.map_or(0.0, |item| self.with_lapses(pass.average(Quantity::Look(item), None)));
            forecasts.push(Forecast { step, p_stop, p_switch: (1.0 - p_stop - p_stay).max(0.0) });
        })?;
        Ok(forecasts)
    }

    /// Before each resampling and at the end, the share of the final weight that descends from each particle.
    fn hindsight(&self, steps: Steps<'_>, count: usize, seed: u64) -> Result<Vec<Vec<f64>>> {
        let mut pass = Pass::new(self, steps, count, seed)?;
        pass.ancestry = Some(Vec::new());
        pass.follow(&mut |_, _| {})?;
        let mut weights = vec![Vec::from_iter(pass.weights.iter().map(|weight| weight / pass.total))];
        for parents in pass.ancestry.into_iter().flatten().rev() {
            let mut earlier = vec![0.0; count];
            for (&parent, weight) in parents.iter().zip(&weights[weights.len() - 1]) {
                earlier[parent as usize] += weight;
            }
            weights.push(earlier);
        }
        weights.reverse();
        Ok(weights)
    }

    fn moment(&self, pass: &mut Pass<'_>, step: Step, weights: Option<&[f64]>) -> Moment {
        let p_stop = self.p_stop(pass, weights);
        let item = |item| {
            let (mean, mean_sd) = pass.average_and_sd(Quantity::Mean(item), weights);
            let voc = (!pass.is_at_limit()).then(|| pass.average(Quantity::Voc(item), weights));
            let precision = pass.average(Quantity::Precision(item), weights);
            ItemMoment { mean, mean_sd, precision, voc: voc.filter(|voc| !voc.is_nan()) }
        };
        Moment { step, p_stop, items: (0..self.items).map(item).collect() }
    }

    fn p_stop(&self, pass: &mut Pass<'_>, weights: Option<&[f64]>) -> f64 {
        if pass.is_at_limit() { 1.0 } else { self.with_lapses(pass.average(Quantity::Stop, weights)) }
    }

    fn with_lapses(&self, chance: f64) -> f64 {
        (1.0 - self.lapse) * chance + self.lapse / (self.items + 1) as f64
    }
}
