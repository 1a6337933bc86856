//! Simulating the studies of a recovery.

use super::{
    cohort::Cohort,
    truth::{KINDS, Truths},
};
use crate::{
    error::Result,
    fit::{
        layout::{Contrast, active_in},
        scoring::Scoring,
        space::Space,
    },
    rng::SimRng,
    trial::{Dataset, Simulator, simulate_by_group},
};
use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

/// A simulator that the first study to need it makes, and that others wait for.
type Shared = Mutex<Option<Arc<dyn Simulator>>>;

pub(super) struct Studies {
    pub cohort: Cohort,
    pub truths: Truths,
    /// The distinct sets of contrasts that change values, and for each data set each trial's.
    patterns: Vec<Vec<usize>>,
    pattern_of: Vec<Vec<usize>>,
    /// For each kind of subject, data set and pattern.
    kinds: Vec<Shared>,
    /// The most searches for policies that alike subjects take turns among.
    searches: usize,
    seed: u64,
}

impl Studies {
    pub fn new(cohort: Cohort, truths: Truths, contrasts: &[Contrast], searches: usize, seed: u64) -> Result<Self> {
        let levels: Vec<_> = contrasts.iter().map(|one| [&*one.column, &*one.level, &*one.reference]).collect();
        let (mut patterns, mut pattern_of) = (Vec::<Vec<usize>>::new(), Vec::new());
        for dataset in &cohort.datasets {
            let number = |mut active: Vec<usize>| {
                active.retain(|&contrast| truths.matters(contrast));
                patterns.iter().position(|known| *known == active).unwrap_or_else(|| {
                    patterns.push(active);
                    patterns.len() - 1
                })
            };
            pattern_of.push(active_in(dataset, &levels)?.into_iter().map(number).collect());
        }
        let kinds = (0..KINDS * cohort.datasets.len() * patterns.len()).map(|_| Shared::default()).collect();
        Ok(Self { cohort, truths, patterns, pattern_of, kinds, searches, seed })
    }

    /// Each trial of the cohort, simulated once at the truth of one `study`.
    pub fn simulate(&self, study: usize, scorings: &[Scoring<'_>], space: &Space) -> Result<Vec<Dataset>> {
        let (state, seed) = (self.truths.of_study(study, space), SimRng::subseed(self.seed, study as u64));
        let subjects = Vec::from_iter((0..self.cohort.subjects).map(|own| self.truths.of_subject(study, &state, own)));
        let in_dataset = |(index, Scoring { model, dataset, .. }): (usize, &Scoring<'_>)| {
            let [of_policies, of_trials] = [0, 1].map(|part| SimRng::subseed(seed, 2 * index as u64 + part));
            let turns = if self.truths.subjects_differ() {
                usize::MAX
            } else {
                model.searches(dataset).clamp(1, self.searches)
            };
            let (mut simulators, mut numbers, mut simulator_of) = (Vec::new(), HashMap::new(), Vec::new());
            for (&subject, &pattern) in self.cohort.subject_of[index].iter().zip(&self.pattern_of[index]) {
                let (kind, state) = (subjects[subject].0 % turns, &subjects[subject].1);
                let number = *numbers.entry((kind, pattern)).or_insert(simulators.len());
                simulator_of.push(Some(number));
                if number < simulators.len() {
                    continue;
                }
                // A subject's conditions share a seed, so that the luck of their searches is no effect.
                let values = self.truths.values(state, &self.patterns[pattern], space);
                let make = |seed: u64| model.simulator(&values, dataset, seed.wrapping_add(kind as u64)).map(Arc::from);
                simulators.push(match self.truths.have_kinds() {
                    true => self
                        .of_kind((kind * scorings.len() + index) * self.patterns.len() + pattern, || make(self.seed))?,
                    false => make(of_policies)?,
                });
            }
            simulate_by_group(&simulators, &simulator_of, &self.cohort.datasets[index], 1, of_trials)
        };
        scorings.iter().enumerate().map(in_dataset).collect()
    }

    fn of_kind(&self, slot: usize, make: impl FnOnce() -> Result<Arc<dyn Simulator>>) -> Result<Arc<dyn Simulator>> {
        let mut shared = self.kinds[slot].lock().unwrap_or_else(PoisonError::into_inner);
        let simulator = shared.clone().map_or_else(make, Ok)?;
        Ok(shared.insert(simulator).clone())
    }
}
