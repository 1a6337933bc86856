//! The one choice among a model's likelihoods.

use super::{
    Model,
    identity::Identity,
    likelihood::{Direct, Exact, GivenGaze, Outcomes, SEARCH_BUDGET, SEQUENCE, Scorer, Sequence, steps_of},
    parameter::{NON_DECISION, Parameter},
    settings::FitSettings,
    space::Space,
};
use crate::{
    error::{Error, Result},
    trial::{Dataset, Gaze, Trial},
};

/// What a quick job divides its simulations by.
const QUICK: usize = 5;
/// The trials, and the simulations of each, that fingerprint a model which has no identity of its own.
const FINGERPRINT_TRIALS: usize = 8;
const FINGERPRINT_SIMULATIONS: usize = 32;

/// One data set under one model.
pub(crate) struct Scoring<'a> {
    pub model: &'a dyn Model,
    pub dataset: &'a Dataset,
    /// The summary, with no trial added.
    pub outcomes: Outcomes,
    /// Whether the summary is of choice and time alone, once the gaze is known.
    pub is_given_gaze: bool,
    is_exact: bool,
}

impl<'a> Scoring<'a> {
    /// `values` are any that the model can take.
    pub fn new(model: &'a dyn Model, dataset: &'a Dataset, values: &[f64]) -> Self {
        // A trial's own likelihood says nothing of time-outs, and leaving them out would bias it.
        let is_exact =
            dataset.deadline_ms().is_none() && model.exact_log_likelihood(values, &dataset.trials()[0]).is_some();
        let is_given_gaze = model.roles(dataset).is_given_gaze;
        Self { model, dataset, outcomes: Outcomes::new(dataset, model.summary(dataset)), is_given_gaze, is_exact }
    }

    /// The scorer of this `method`, or else the one that the model prefers.
    pub fn scorer(&self, method: Option<&str>) -> Result<Box<dyn Scorer + 'a>> {
        if let Some(step_ms) = self.model.step_ms().filter(|_| method == Some(SEQUENCE)) {
            steps_of(self.dataset, step_ms)?;
        }
        let all = self.all();
        let names = Vec::from_iter(all.iter().map(|scorer| scorer.method())).join(", ");
        all.into_iter().find(|scorer| method.is_none_or(|method| scorer.method() == method)).ok_or_else(|| {
            let (method, name) = (method.unwrap_or_default(), self.dataset.name());
            Error::parameter("method", format!("is {method}, which cannot score {name} under this model; use {names}"))
        })
    }

    /// The preferred scorer of the summary, on which all models can be compared.
    pub fn summary_scorer(&self) -> Box<dyn Scorer + 'a> {
        self.all()
            .into_iter()
            .find(|scorer| scorer.cells().is_some() && !self.is_given_gaze)
            .unwrap_or_else(|| self.direct(self.is_given_gaze))
    }

    fn all(&self) -> Vec<Box<dyn Scorer + 'a>> {
        let (model, mut all) = (self.model, self.model.scorers(self.dataset, &self.outcomes));
        if self.is_exact {
            let log_likelihood = move |values: &[f64], trial: &Trial| model.exact_log_likelihood(values, trial);
            all.push(Box::new(Exact { trials: Vec::new(), log_likelihood }));
        }
        all.push(self.direct(self.model.roles(self.dataset).is_given_gaze));
        let step_ms = model.step_ms().filter(|_| self.dataset.gaze() == Gaze::Sequences);
        all.extend(step_ms.map(|step_ms| Box::new(Sequence::new(model, self.dataset, step_ms)) as _));
        all
    }

    fn direct(&self, is_given_gaze: bool) -> Box<dyn Scorer + 'a> {
        let Self { model, dataset, .. } = *self;
        let simulator = move |values: &[f64], seed| model.simulator(values, dataset, seed);
        match is_given_gaze {
            true => Box::new(GivenGaze::new(dataset, self.outcomes.clone(), simulator)),
            false => Box::new(Direct { dataset, outcomes: self.outcomes.clone(), simulator }),
        }
    }

    /// The model's own identity, or else the fingerprint of how it behaves.
    pub fn identity(&self) -> Result<Identity> {
        let identity = self.model.identity()?.map_or_else(|| self.fingerprint(), Ok)?;
        Ok(if self.model.parameters().iter().any(|own| own.name == NON_DECISION) { identity.timed() } else { identity })
    }

    fn fingerprint(&self) -> Result<Identity> {
        let values: Vec<f64> = self.model.parameters().iter().map(Parameter::off_centre).collect();
        let (simulator, mut numbers) = (self.model.simulator(&values, self.dataset, 0)?, values.clone());
        for (seed, real) in (0..).zip(self.dataset.trials().iter().take(FINGERPRINT_TRIALS)) {
            numbers.extend(self.model.exact_log_likelihood(&values, real));
            numbers.push(self.outcomes.cell(real)? as f64);
            simulator.simulate(real.ratings(), FINGERPRINT_SIMULATIONS, seed, &mut |trial| {
                numbers.extend([trial.choice() as f64, trial.fixations().len() as f64]);
                numbers.extend((0..trial.ratings().len()).map(|item| trial.dwell_ms(item)));
            })?;
        }
        Ok(Identity::default().with_fingerprint(numbers))
    }
}

/// The space that `settings` ask for, and each of `datasets` under `model`.
pub(super) fn prepare<'a>(
    model: &'a dyn Model,
    datasets: &'a [Dataset],
    settings: &FitSettings,
) -> Result<(Space, Vec<Scoring<'a>>)> {
    let space = Space::new(model, datasets, &settings.ranges, settings.widens())?;
    let scorings: Vec<_> = datasets.iter().map(|dataset| Scoring::new(model, dataset, &space.middle())).collect();
    let scorers = scorers(&scorings, settings)?;
    let swept = scorers[0].swept().filter(|&name| scorers.iter().all(|scorer| scorer.swept() == Some(name)));
    Ok((space.sweeping(swept), scorings))
}

/// For each data set, the scorer that a search with these `settings` climbs.
pub(super) fn scorers<'a>(scorings: &[Scoring<'a>], settings: &FitSettings) -> Result<Vec<Box<dyn Scorer + 'a>>> {
    scorings.iter().map(|scoring| Ok(settings.readied(scoring.scorer(settings.method.as_deref())?))).collect()
}

/// How many times the usual number of points all of `scorers` ask for.
pub(super) fn point_factor(scorers: &[Box<dyn Scorer + '_>]) -> usize {
    scorers.iter().map(|scorer| scorer.point_factor()).min().unwrap_or(1)
}

impl FitSettings {
    /// `scorer`, ready for the search. One that is the paper's, or whose simulations are given, keeps its precision.
    pub(super) fn readied<'a>(&self, mut scorer: Box<dyn Scorer + 'a>) -> Box<dyn Scorer + 'a> {
        if self.widens() && self.simulations.is_none() {
            scorer.expect_smoothing();
        }
        scorer
    }

    /// That of each point of a search.
    pub(super) fn precision(&self) -> Precision {
        Precision { simulations: self.simulations, quick: self.quick, budget: SEARCH_BUDGET }
    }
}

/// How precisely to simulate.
#[derive(Clone, Copy)]
pub(crate) struct Precision {
    /// The count that the user asked for.
    pub simulations: Option<usize>,
    pub quick: bool,
    /// The trials that there is time to simulate for one score of one data set.
    pub budget: usize,
}

impl Precision {
    /// The count for `scorer`, once it has its trials.
    pub fn count(self, scorer: &dyn Scorer) -> usize {
        let count = scorer.simulations(self.budget).div_ceil(if self.quick { QUICK } else { 1 });
        self.simulations.unwrap_or(count.max(scorer.fewest_simulations()))
    }
}
