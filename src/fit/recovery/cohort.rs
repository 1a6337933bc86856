//! The trials of a simulated study, which models answer afresh.

use super::settings::Design;
use crate::{
    error::{Result, within},
    rng::SimRng,
    trial::{Dataset, Subset, Trial},
};

/// The column that tells the two conditions of a simulated effect apart.
pub(super) const CONDITION: &str = "simulated_condition";
const MAX_SUBJECTS: usize = 1000;

/// The trials of the largest design.
pub(super) struct Cohort {
    pub datasets: Vec<Dataset>,
    /// For each data set, each trial's subject, numbered over all data sets.
    pub subject_of: Vec<Vec<usize>>,
    pub subjects: usize,
}

impl Cohort {
    /// The `trials` of `datasets`, or of as many of their subjects as `designs` want. If `is_split`, they alternate
    /// between two conditions.
    pub fn new(datasets: &[Dataset], trials: Subset, designs: &[Design], is_split: bool, seed: u64) -> Result<Self> {
        let fitted = |dataset: &Dataset| dataset.with_trials(dataset.select(trials)?.started().cloned().collect());
        let fitted = datasets.iter().map(fitted).collect::<Result<Vec<_>>>()?;
        let mut real = Vec::new();
        for (index, dataset) in fitted.iter().enumerate() {
            let mut subjects = dataset.group_by(Trial::subject);
            // Shuffled and dealt in proportion, so that the first few stand for all.
            SimRng::stream(seed, index as u64).shuffle(&mut subjects);
            let count = subjects.len() as f64;
            real.extend(subjects.into_iter().enumerate().map(|(rank, own)| (rank as f64 / count, index, own)));
        }
        real.sort_by(|a, b| a.0.total_cmp(&b.0));
        let most = designs.iter().filter_map(|design| design.subjects).max();
        let subjects = most.map_or(Ok(real.len()), |most| within("subjects", most, datasets.len()..=MAX_SUBJECTS))?;

        let mut members = vec![Vec::new(); fitted.len()];
        for (subject, (_, index, positions)) in real.iter().cycle().take(subjects).enumerate() {
            for (turn, &position) in positions.iter().enumerate() {
                let own = &fitted[*index].trials()[position];
                let conditions = own.conditions().chain(is_split.then_some(["1", "2"][turn % 2]));
                let trial = own.clone().labelled((subject + 1).to_string(), own.id()).with_conditions(conditions);
                members[*index].push(((subject / real.len(), position), subject, trial));
            }
        }
        let mut cohort = Self { datasets: Vec::new(), subject_of: Vec::new(), subjects };
        for (mut members, dataset) in members.into_iter().zip(&fitted) {
            members.sort_by_key(|member| member.0);
            let names = dataset.condition_names().iter().cloned().chain(is_split.then(|| CONDITION.into())).collect();
            let (subjects, trials) = members.into_iter().map(|(_, subject, trial)| (subject, trial)).unzip();
            cohort.datasets.push(Dataset::with_conditions(dataset.name(), names, trials)?);
            cohort.subject_of.push(subjects);
        }
        Ok(cohort)
    }

    /// For each data set, whether each trial is in `design`.
    pub fn within(&self, design: &Design) -> Result<Vec<Vec<bool>>> {
        within("dataset", design.dataset.unwrap_or(0), 0..=self.datasets.len() - 1)?;
        let subjects =
            within("subjects", design.subjects.unwrap_or(self.subjects), 1..=MAX_SUBJECTS.max(self.subjects))?;
        let mask = |(index, subject_of): (usize, &Vec<usize>)| {
            let is_in = |&at: &usize| design.dataset.is_none_or(|only| only == index) && subject_of[at] < subjects;
            let (available, mut mask) =
                (Vec::from_iter((0..subject_of.len()).filter(is_in)), vec![false; subject_of.len()]);
            let wanted = design.trials.filter(|_| !available.is_empty()).unwrap_or(available.len());
            let count = within("trial_count", wanted, 0..=available.len())?;
            (0..count).for_each(|step| mask[available[step * available.len() / count]] = true);
            Ok(mask)
        };
        self.subject_of.iter().enumerate().map(mask).collect()
    }
}
