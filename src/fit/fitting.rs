//! A fit from start to finish.

use super::{
    Fingerprint, Fit, FitSettings, Group, GroupFit, Model, ParameterEstimate, Search,
    adaptive::AdaptiveSearch,
    assessment::Assessment,
    group::Grouping,
    likelihood::checked_simulations,
    result::FIT_FILE,
    scorer::{Observed, Scorer, Study},
    sobol::{self, SobolSearch},
    space::{MAX_POINTS, Point, Space},
    tables::PointsTable,
};
use crate::{
    error::{Error, Result, within},
    files::save_json,
    rng::SimRng,
    trial::{Dataset, Trial},
    workspace::Workspace,
};
use std::collections::HashMap;

/// The fewest trials that a group can be fitted to.
pub(super) const MIN_TRIALS: usize = 10;
/// With fewer trials than this, estimates carry a warning.
const FEW_TRIALS: usize = 200;
/// Sobol points for one group, as in the paper; for many groups; and in a quick fit.
const PAPER_POINTS: usize = 10_000;
pub(super) const SHARED_POINTS: usize = 512;
const QUICK_POINTS: usize = 128;
/// The most log-likelihoods in the table of points.
const MAX_SCORES: usize = 40_000_000;

/// The parts of a fit that have seeds of their own.
enum Part {
    Search,
    Points,
    Assessment,
}

/// A model, data and settings, checked and ready to fit.
///
/// ```no_run
/// use metamdp::data::Workspace;
/// use metamdp::fit::{FitSettings, Fitting, OptimalSampling, simulated_dataset};
/// let (model, datasets) = (OptimalSampling::new(), [simulated_dataset(2, 1)?]);
/// let fitting = Fitting::new(&model, &datasets, FitSettings::new(2).fix("beta", 364.0))?;
/// // In a folder the fit can be resumed, and is saved. `Workspace::in_memory()` keeps nothing.
/// let fit = fitting.run(&Workspace::open("fit", &fitting.record(), None)?)?;
/// println!("{}", fit.estimates_table());
/// # Ok::<(), metamdp::Error>(())
/// ```
pub struct Fitting<'a> {
    datasets: &'a [Dataset],
    settings: FitSettings,
    space: Space,
    studies: Vec<Study<'a>>,
    members: Vec<Member>,
}

/// What decides a job's result besides its model: the settings `S` with every default filled in, and the data.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Record<S> {
    /// The settings.
    pub settings: S,
    /// The data.
    pub datasets: Vec<Fingerprint>,
}

/// A group, with its trials.
struct Member {
    group: Group,
    /// Their positions in each data set.
    positions: Vec<Vec<usize>>,
    /// How many of them are to be fitted.
    trials: usize,
}

impl<'a> Fitting<'a> {
    /// Checks everything that can be checked before the search.
    pub fn new(model: &'a dyn Model, datasets: &'a [Dataset], settings: FitSettings) -> Result<Self> {
        let space = Space::new(model, datasets, &settings.ranges)?;
        let members = members(datasets, &settings)?;
        settings.simulations.map(checked_simulations).transpose()?;
        settings.points.map(|points| within("points", points, 1..=MAX_POINTS)).transpose()?;
        let search = settings.search.unwrap_or(if settings.by.is_some() { Search::Sobol } else { Search::Adaptive });
        let points = match search {
            _ if space.axes() == 0 => 1,
            Search::Adaptive => AdaptiveSearch::new(&space, settings.points, settings.quick).points().min(MAX_POINTS),
            Search::Sobol if settings.quick => settings.points.unwrap_or(QUICK_POINTS),
            Search::Sobol => {
                settings.points.unwrap_or(if settings.by.is_some() { SHARED_POINTS } else { PAPER_POINTS })
            }
        };
        let searches = if search == Search::Adaptive { members.len() } else { 1 };
        if searches * sobol::settings(&space, points) * members.len() > MAX_SCORES {
            return Err(Error::TooLarge(format!(
                "{points} points for {} groups make more than {MAX_SCORES} scores; use the Sobol search, \
                 or fewer points or groups",
                members.len()
            )));
        }
        // With nothing to search for, one Sobol point is the fixed values.
        let search = Some(if space.axes() == 0 { Search::Sobol } else { search });
        let settings = FitSettings { search, points: Some(points), ranges: space.parameters.clone(), ..settings };
        let studies = datasets.iter().map(|dataset| Study::new(model, dataset)).collect();
        Ok(Self { datasets, settings, space, studies, members })
    }

    /// What to [open](Workspace::open) a folder with, so that it refuses other settings and data.
    pub fn record(&self) -> Record<FitSettings> {
        Record { settings: self.settings.clone(), datasets: self.datasets.iter().map(Fingerprint::of).collect() }
    }

    /// The number of tasks in a whole [`run`](Self::run).
    pub fn tasks(&self) -> usize {
        let groups = self.fitted().len();
        groups + self.adaptive().map_or(self.points(), |search| groups * search.tasks())
    }

    /// Fits. In a folder it goes on from whatever was done before, and ends by saving `fit.json`,
    /// `estimates.csv`, `points.csv` and `log_likelihood.csv`.
    pub fn run(&self, workspace: &Workspace) -> Result<Fit> {
        if let Some(folder) = workspace.path().filter(|_| Self::is_finished(workspace)) {
            return workspace.tidy().and_then(|()| Fit::load(folder));
        }
        let fitted = self.fitted();
        let groups: Vec<&Group> = fitted.iter().map(|member| &member.group).collect();
        let mut points = PointsTable::new(&self.space.parameters, &groups);
        let estimates = match self.adaptive() {
            None => self.sobol(&self.scorer(&fitted)?).run(workspace, |scored| points.push(&scored, 0))?,
            Some(search) => (0..fitted.len())
                .map(|group| self.search_adaptively(search, group, workspace, &mut points))
                .collect::<Result<_>>()?,
        };
        let fit = self.assess(estimates, workspace)?;
        if let Some(folder) = workspace.path() {
            points.table.save_csv(folder.join("points.csv"))?;
            fit.estimates_table().save_csv(folder.join("estimates.csv"))?;
            fit.trials_table(self.datasets)?.save_csv(folder.join("log_likelihood.csv"))?;
            save_json(folder.join(FIT_FILE), &fit)?;
        }
        workspace.tidy().map(|()| fit)
    }

    /// Whether a [`run`](Self::run) has ended in `workspace`.
    pub fn is_finished(workspace: &Workspace) -> bool {
        workspace.path().is_some_and(|folder| folder.join(FIT_FILE).exists())
    }

    /// The tasks that shards divide among them; an error unless the search is Sobol.
    pub fn shared_tasks(&self) -> Result<usize> {
        match self.adaptive() {
            None => Ok(self.points()),
            Some(_) => {
                Err(Error::parameter("search", "must be sobol for shards, since adaptive points depend on each other"))
            }
        }
    }

    /// Scores the workspace's shard of the Sobol points, for a later [`run`](Self::run) to find.
    pub fn run_shard(&self, workspace: &Workspace) -> Result<()> {
        self.shared_tasks()?;
        self.sobol(&self.scorer(&self.fitted())?).run_shard(workspace)
    }

    fn points(&self) -> usize {
        self.settings.points.unwrap_or(1)
    }

    fn seed(&self, part: Part, index: usize) -> u64 {
        SimRng::subseed(SimRng::subseed(self.settings.seed, part as u64), index as u64)
    }

    fn fitted(&self) -> Vec<&Member> {
        self.members.iter().filter(|member| member.trials >= MIN_TRIALS).collect()
    }

    fn adaptive(&self) -> Option<AdaptiveSearch<'_>> {
        let FitSettings { search, points, quick, .. } = self.settings;
        (search == Some(Search::Adaptive)).then(|| AdaptiveSearch::new(&self.space, points, quick))
    }

    fn sobol<'s>(&'s self, scorer: &'s Scorer<'s>) -> SobolSearch<'s> {
        SobolSearch { space: &self.space, scorer, points: self.points(), seed: self.seed(Part::Search, 0) }
    }

    /// The objective for the trials of `members` that are to be fitted.
    fn scorer(&self, members: &[&Member]) -> Result<Scorer<'_>> {
        let middle = self.space.evenly(&vec![0.5; self.space.axes()]);
        let mut studies = Vec::new();
        for (index, study) in self.studies.iter().enumerate() {
            let (mut study, mut groups, all) = (study.blank(), Vec::new(), study.dataset.trials());
            let is_exact = study.model.exact_log_likelihood(&middle, &all[0]).is_some();
            for (group, member) in members.iter().enumerate() {
                let trials = member.positions[index].iter().map(|&position| &all[position]);
                let trials: Vec<&Trial> = trials.filter(|trial| self.settings.trials.contains(trial)).collect();
                if !trials.is_empty() {
                    let observed =
                        if is_exact { Observed::Trials(trials) } else { Observed::Outcomes(study.add(&trials)?) };
                    groups.push((group, observed));
                }
            }
            studies.push((study, groups));
        }
        Ok(Scorer { settings: &self.settings, groups: members.len(), studies })
    }

    fn search_adaptively(
        &self,
        search: AdaptiveSearch<'_>,
        group: usize,
        workspace: &Workspace,
        table: &mut PointsTable,
    ) -> Result<Vec<ParameterEstimate>> {
        let scorer = self.scorer(&self.fitted()[group..=group])?;
        let mut next = group * search.tasks();
        search.run(self.seed(Part::Search, group), &mut |points: Vec<Point>| {
            let (first, mut scored) = (next, Vec::new());
            next += points.len();
            let task = |index: usize| scorer.score(points[index - first].clone(), self.seed(Part::Points, index));
            workspace.run("round", first..next, task, |point| scored.push(point))?;
            scored.iter().for_each(|point| table.push(point, group));
            Ok(scored)
        })
    }

    /// Scores the `estimates` of each fitted group afresh, and gathers the results.
    fn assess(&self, estimates: Vec<Vec<ParameterEstimate>>, workspace: &Workspace) -> Result<Fit> {
        let (fitted, mut assessments) = (self.fitted(), Vec::new());
        let task = |group: usize| {
            let values: Vec<f64> = estimates[group].iter().map(|estimate| estimate.mean).collect();
            let in_study = |(index, (study, positions)): (usize, (&Study<'_>, &Vec<usize>))| {
                let seed = self.seed(Part::Assessment, group * self.studies.len() + index);
                let assess = || Assessment::new(study, positions, &values, &self.settings, fitted.len(), seed);
                (!positions.is_empty()).then(assess).transpose()
            };
            self.studies.iter().zip(&fitted[group].positions).enumerate().map(in_study).collect::<Result<Vec<_>>>()
        };
        workspace.run("assessment", 0..fitted.len(), task, |assessment| assessments.push(assessment))?;

        let mut trial_log_likelihoods: Vec<_> =
            self.datasets.iter().map(|all| vec![None; all.trials().len()]).collect();
        let mut results = estimates.into_iter().zip(assessments);
        let mut groups = Vec::new();
        for Member { group, trials, .. } in &self.members {
            let (estimates, assessments) =
                (*trials >= MIN_TRIALS).then(|| results.next()).flatten().unwrap_or_default();
            for (assessment, by_trial) in assessments.iter().zip(&mut trial_log_likelihoods) {
                let trials = assessment.iter().flat_map(|assessment| &assessment.trials);
                trials.for_each(|&(position, log_likelihood)| by_trial[position] = Some(log_likelihood));
            }
            let datasets = assessments.into_iter().flatten().map(|assessment| assessment.scores).collect();
            groups.push(GroupFit {
                group: group.clone(),
                trials: *trials,
                estimates,
                datasets,
                warning: warning(*trials),
            });
        }
        let Record { settings, datasets } = self.record();
        Ok(Fit { settings, datasets, groups, trial_log_likelihoods })
    }
}

fn warning(trials: usize) -> Option<String> {
    match trials {
        ..MIN_TRIALS => Some(format!("not fitted: fewer than {MIN_TRIALS} trials to fit")),
        MIN_TRIALS..FEW_TRIALS => Some(format!("noisy estimates: fewer than {FEW_TRIALS} trials to fit")),
        _ => None,
    }
}

/// The groups of a fit; an error if none has enough trials.
fn members(datasets: &[Dataset], settings: &FitSettings) -> Result<Vec<Member>> {
    let grouping = Grouping { by: settings.by.as_deref(), separate: settings.separate };
    let of_trials = datasets.iter().map(|dataset| grouping.of_trials(dataset.name(), dataset));
    let of_trials = of_trials.collect::<Result<Vec<_>>>()?;
    let groups = Grouping::distinct(&of_trials)?;
    let numbers: HashMap<&Group, usize> = groups.iter().zip(0..).collect();
    let empty = |group: &Group| Member { group: group.clone(), positions: vec![Vec::new(); datasets.len()], trials: 0 };
    let mut members: Vec<Member> = groups.iter().map(empty).collect();
    for (index, (dataset, of_trials)) in datasets.iter().zip(&of_trials).enumerate() {
        if settings.by.is_none() && !settings.separate {
            dataset.select(settings.trials)?;
        }
        for (position, (trial, group)) in dataset.trials().iter().zip(of_trials).enumerate() {
            let member = &mut members[numbers[group]];
            member.positions[index].push(position);
            member.trials += usize::from(settings.trials.contains(trial));
        }
    }
    match members.iter().map(|member| member.trials).max().unwrap_or(0) {
        most @ ..MIN_TRIALS => Err(Error::Data(format!(
            "too few trials: a fit needs {MIN_TRIALS}, and {} only {most} to fit; fit all trials rather than half, \
             or use more data",
            if members.len() == 1 { "the data have" } else { "the largest group has" }
        ))),
        _ => Ok(members),
    }
}
