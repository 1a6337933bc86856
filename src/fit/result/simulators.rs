//! Taking a fit to trials: which values each one gets, and simulating it at them.

use super::Fit;
use crate::{
    error::{Error, Result},
    fit::{Fingerprint, Model, SavedScale, layout::active_in, likelihood::censoring_ms, parameter::place_of},
    parallel,
    rng::SimRng,
    trial::{Dataset, Gaze, ResponseTimes, Simulator, Subset, simulate_by_group},
};
use std::collections::{BTreeMap, HashMap};

/// Trials of one data set that have the same values.
#[derive(Clone)]
pub(crate) struct Share {
    /// The fitted group that they belong to; `None` for subjects who are new to a hierarchical fit.
    pub group: Option<usize>,
    pub values: Vec<f64>,
    /// Their positions among the trials and time-outs.
    pub positions: Vec<usize>,
}

/// A design, with a simulator for each of its trials. Any search for policies is over, so it can be run often.
pub struct Simulators<'a> {
    /// Time-outs too, as trials.
    design: Dataset,
    /// The deadline, and the fixation time that it stands for.
    deadline_ms: Option<(f64, f64)>,
    /// What was recorded of the people.
    gaze: Gaze,
    response_times: Option<ResponseTimes>,
    simulators: Vec<Box<dyn Simulator + 'a>>,
    simulator_of: Vec<Option<usize>>,
}

impl<'a> Simulators<'a> {
    /// `model` at `values` for every trial of `design`, and for the people of `dataset`. Subjects take turns among
    /// so many `searches` for policies.
    pub fn at(
        model: &dyn Model,
        values: &[f64],
        dataset: &Dataset,
        design: &Dataset,
        searches: usize,
        seed: u64,
    ) -> Result<Self> {
        let all = Share { group: None, values: values.to_vec(), positions: (0..design.started().count()).collect() };
        Self::new(model, &[all], dataset, design, searches, seed)
    }

    fn new(
        model: &dyn Model,
        shares: &[Share],
        dataset: &Dataset,
        design: &Dataset,
        searches: usize,
        seed: u64,
    ) -> Result<Self> {
        let (mut own, turns, mut wanted) =
            (Self::empty(dataset, design)?, searches.div_ceil(shares.len()).max(1), Vec::new());
        let Self { design, simulator_of, .. } = &mut own;
        for share in shares {
            let (first, mut subjects) = (wanted.len(), HashMap::new());
            for &position in &share.positions {
                let next = subjects.len();
                simulator_of[position] =
                    Some(first + *subjects.entry(design.trials()[position].subject()).or_insert(next) % turns);
            }
            wanted.extend(std::iter::repeat_n(&share.values, turns.min(subjects.len())));
        }
        let simulator = |(index, values): (usize, &&Vec<f64>)| {
            model.simulator(values, dataset, SimRng::subseed(seed, 1 + index as u64))
        };
        let simulators = parallel::try_map(wanted.iter().enumerate(), simulator)?;
        Ok(Self { simulators, ..own })
    }

    /// One `simulator` for every trial of `design`, which is for the people of `dataset`.
    pub fn of(simulator: &'a dyn Simulator, dataset: &Dataset, design: &Dataset) -> Result<Self> {
        let own = Self::empty(dataset, design)?;
        Ok(Self { simulators: vec![Box::new(simulator)], simulator_of: vec![Some(0); own.simulator_of.len()], ..own })
    }

    fn empty(dataset: &Dataset, design: &Dataset) -> Result<Self> {
        let (deadline_ms, trials) =
            (design.deadline_ms().zip(censoring_ms(dataset)), Vec::from_iter(design.started().cloned()));
        Ok(Self {
            simulator_of: vec![None; trials.len()],
            design: design.with_trials(trials)?,
            deadline_ms,
            gaze: dataset.gaze(),
            response_times: ResponseTimes::of(dataset),
            simulators: Vec::new(),
        })
    }

    /// The trials that are simulated.
    pub fn design(&self) -> &Dataset {
        &self.design
    }

    /// Simulates each trial so many times, as [`simulate_like`](crate::simulate_like) does. Those that outlast
    /// the design's deadline are time-outs. They have response times if the people do, and no more of the gaze.
    pub fn simulate(&self, repeats: usize, seed: u64) -> Result<Dataset> {
        let simulated = simulate_by_group(&self.simulators, &self.simulator_of, &self.design, repeats, seed)?;
        let mut simulated = match self.deadline_ms {
            Some((deadline_ms, fixation_ms)) => simulated.cut_off(deadline_ms, fixation_ms)?,
            None => simulated,
        };
        if let Some(times) = self.response_times {
            simulated = times.added_to(simulated, SimRng::subseed(seed, u64::MAX));
        }
        let gaze = self.gaze.max(simulated.gaze());
        simulated.reduced_to(gaze)
    }
}

impl Fit {
    /// Simulates the trials of `dataset` in `subset` as [`simulate_like`](crate::simulate_like) does, each at
    /// its own group's estimates and on the fit's rating scale. Trials of a group that has none are left out.
    pub fn simulate_like(
        &self,
        model: &dyn Model,
        dataset: &Dataset,
        subset: Subset,
        repeats: usize,
        seed: u64,
    ) -> Result<Dataset> {
        self.simulators(model, dataset, subset, 1, seed)?.simulate(repeats, SimRng::subseed(seed, 0))
    }

    /// The simulators of [`simulate_like`](Self::simulate_like), with at least so many `searches` for policies.
    pub fn simulators(
        &self,
        model: &dyn Model,
        dataset: &Dataset,
        subset: Subset,
        searches: usize,
        seed: u64,
    ) -> Result<Simulators<'static>> {
        let name = self.place_of(dataset).map_or(dataset.name(), |known| &self.datasets[known].name);
        let dataset = self.scaled(dataset)?;
        let design = dataset.select(subset)?;
        let shares = self.shares(name, &design)?;
        if shares.is_empty() {
            return Err(Error::Data(format!("the fit is by group, and has none of the groups in {}", dataset.name())));
        }
        Simulators::new(model, &shares, &dataset, &design, searches, seed)
    }

    /// `dataset` on the rating scale that was fitted, unless it has one pinned. That is the scale of the fitted data
    /// set that it is, or is named as, or alone has its number of items; and otherwise that of all together.
    pub fn scaled(&self, dataset: &Dataset) -> Result<Dataset> {
        if dataset.has_pinned_scale() {
            return Ok(dataset.clone());
        }
        let (known, all) = (self.place_of(dataset), 0..self.datasets.len());
        if self.rating_scales.is_empty() && known.is_none() {
            return Err(Error::Data(format!(
                "this fit saved neither its rating scale nor its trials; pin their scale on {} with Dataset::with_rating_scale",
                dataset.name()
            )));
        }
        let alike = Vec::from_iter(all.clone().filter(|&at| self.datasets[at].items == dataset.items()));
        let sources = known.map_or(if alike.is_empty() { all.collect() } else { alike }, |known| vec![known]);
        let weighted = |&at: &usize| Some(((*self.rating_scales.get(at)?)?, self.datasets[at].trials as f64));
        match together(&Vec::from_iter(sources.iter().filter_map(weighted))) {
            Some(scale) => scale.pin(dataset.clone()),
            None => Ok(dataset.clone()),
        }
    }

    /// Each set of values that trials of `dataset` get, with their positions among its trials and time-outs.
    pub fn values_in(&self, dataset: &Dataset) -> Result<Vec<(Vec<f64>, Vec<usize>)>> {
        let name = self.place_of(dataset).map_or(dataset.name(), |known| &self.datasets[known].name);
        Ok(self.shares(name, dataset)?.into_iter().map(|share| (share.values, share.positions)).collect())
    }

    /// Which of the fitted data sets `dataset` is, by its trials or else its name.
    fn place_of(&self, dataset: &Dataset) -> Option<usize> {
        let own = Fingerprint::of(dataset);
        let same = self.datasets.iter().position(|known| known.has_trials_of(&own));
        let named = || self.datasets.iter().position(|known| known.name == own.name && known.items == own.items);
        same.or_else(named)
    }

    /// The trials of `dataset`, which goes by `name`, by the values that they get.
    pub(crate) fn shares(&self, name: &str, dataset: &Dataset) -> Result<Vec<Share>> {
        let fitted = self.groups.iter().enumerate().filter(|(_, fit)| fit.is_fitted());
        let numbers: HashMap<_, _> = fitted.map(|(number, fit)| (&fit.group, number)).collect();
        let levels: Vec<_> = self.effects.iter().map(|one| [&*one.column, &*one.level, &*one.reference]).collect();
        let trials = self.settings.grouping().of_trials(name, dataset)?.into_iter().zip(active_in(dataset, &levels)?);
        let mut positions: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (position, (group, active)) in trials.enumerate() {
            let group = numbers.get(&group).copied();
            if group.is_some() || self.population.is_some() {
                positions.entry((group, active)).or_default().push(position);
            }
        }
        let share = |((group, active), positions): ((Option<usize>, Vec<usize>), _)| {
            Ok(Share { group, values: self.values_of(group, &active)?, positions })
        };
        positions.into_iter().map(share).collect()
    }

    /// The values of a `group`, or of the population, where these effects are `active`.
    fn values_of(&self, group: Option<usize>, active: &[usize]) -> Result<Vec<f64>> {
        let own = group.map(|group| &self.groups[group]);
        let mut values = own.map_or_else(|| self.estimates().iter().map(|one| one.mean).collect(), |own| own.values());
        let mut shifts = vec![0.0; values.len()];
        for &effect in active {
            let shift = own.and_then(|own| own.shifts.get(effect)).unwrap_or(&self.effects[effect].shift);
            shifts[place_of(self.parameters(), &self.effects[effect].parameter)?] += shift;
        }
        for ((value, shift), parameter) in values.iter_mut().zip(shifts).zip(self.parameters()) {
            *value = parameter.shifted(*value, shift);
        }
        Ok(values)
    }
}

/// The scale of all the ratings behind some weighted `scales`.
fn together(scales: &[(SavedScale, f64)]) -> Option<SavedScale> {
    let total: f64 = scales.iter().map(|scale| scale.1).sum();
    let average =
        |of: &dyn Fn(&SavedScale) -> f64| scales.iter().map(|(scale, weight)| of(scale) * weight / total).sum::<f64>();
    let mean = average(&|scale| scale.mean);
    match scales {
        [] => None,
        [(only, _)] => Some(*only),
        _ => Some(SavedScale { mean, sd: average(&|scale| scale.sd.powi(2) + (scale.mean - mean).powi(2)).sqrt() }),
    }
}
