//! Parameter recovery: fitting trials that were simulated at known values.

use super::{
    Fingerprint, FitSettings, Model, Record, Search,
    fitting::{MIN_TRIALS, SHARED_POINTS},
    likelihood::checked_simulations,
    recovery_result::{RECOVERY_FILE, RecoveredDesign, Recovery},
    scorer::{Observed, Scorer, Study},
    sobol::SobolSearch,
    space::{MAX_POINTS, Space},
};
use crate::{
    error::{Error, Result, within},
    files::load_json,
    rng::SimRng,
    trial::{Dataset, simulate_like},
    workspace::Workspace,
};
use serde::{Deserialize, Serialize};

const QUICK_POINTS: usize = 256;
/// The most simulated trials over all truths and designs.
const MAX_TRIALS: usize = 100_000_000;

/// Which of the trials one simulated experiment has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Design {
    name: String,
    dataset: Option<usize>,
    trials: Option<usize>,
}

impl Design {
    /// All the trials that would be fitted, in every data set.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), dataset: None, trials: None }
    }

    /// Only the data set at this position.
    #[must_use]
    pub fn dataset(self, dataset: usize) -> Self {
        Self { dataset: Some(dataset), ..self }
    }

    /// Only so many trials of each data set, spread evenly over it.
    #[must_use]
    pub fn trials(self, trials: usize) -> Self {
        Self { trials: Some(trials), ..self }
    }

    /// The design's positions among the `available` trials of the data set at `index`.
    fn positions(&self, index: usize, available: usize) -> impl ExactSizeIterator<Item = usize> {
        let count = if self.dataset.is_none_or(|only| only == index) { self.trials.unwrap_or(available) } else { 0 };
        (0..count).map(move |step| step * available / count)
    }
}

/// The settings of a [`Recovering`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecoverySettings {
    truths: usize,
    designs: Vec<Design>,
    #[serde(flatten)]
    fit: FitSettings,
}

impl RecoverySettings {
    /// So many true settings, up to 65,536, spread over the ranges of `fit`. Each is recovered by a Sobol
    /// search on the summary likelihood, so that all share the same simulations.
    pub fn new(truths: usize, fit: FitSettings) -> Self {
        Self { truths, designs: vec![Design::new("all trials")], fit }
    }

    /// Sets the designs to recover from. They share the truths and their simulated trials.
    #[must_use]
    pub fn designs(self, designs: impl IntoIterator<Item = Design>) -> Self {
        Self { designs: designs.into_iter().collect(), ..self }
    }

    /// The seed of all random numbers.
    pub fn seed(&self) -> u64 {
        self.fit.seed
    }
}

/// A parameter recovery, checked and ready to run. The data sets give the ratings, the number of trials
/// and the edges of the summary's bins.
pub struct Recovering<'a> {
    settings: RecoverySettings,
    space: Space,
    studies: Vec<Study<'a>>,
    /// The trials of each data set that would be fitted.
    fitted: Vec<Dataset>,
}

impl<'a> Recovering<'a> {
    /// Checks everything that can be checked before the work.
    pub fn new(model: &'a dyn Model, datasets: &'a [Dataset], settings: RecoverySettings) -> Result<Self> {
        let RecoverySettings { truths, designs, fit } = settings;
        let space = Space::new(model, datasets, &fit.ranges)?;
        if space.axes() == 0 || fit.by.is_some() || fit.separate || fit.search == Some(Search::Adaptive) {
            let wanted = "recovery needs a free parameter and one joint Sobol fit; ask for groups as designs";
            return Err(Error::Unsupported(wanted.into()));
        }
        fit.simulations.map(checked_simulations).transpose()?;
        let points = fit.points.unwrap_or(if fit.quick { QUICK_POINTS } else { SHARED_POINTS });
        let points = Some(within("points", points, 1..=MAX_POINTS)?);
        let fitted = datasets.iter().map(|dataset| dataset.select(fit.trials)).collect::<Result<Vec<_>>>()?;
        let fit = FitSettings { search: Some(Search::Sobol), points, ranges: space.parameters.clone(), ..fit };
        let settings = RecoverySettings { truths: within("truths", truths, 3..=MAX_POINTS)?, designs, fit };
        let studies = datasets.iter().map(|dataset| Study::new(model, dataset)).collect();
        let recovering = Self { settings, space, studies, fitted };
        recovering.check_designs().map(|()| recovering)
    }

    /// What to [open](Workspace::open) a folder with, so that it refuses other settings and data.
    pub fn record(&self) -> Record<RecoverySettings> {
        let datasets = self.studies.iter().map(|study| Fingerprint::of(study.dataset)).collect();
        Record { settings: self.settings.clone(), datasets }
    }

    /// The number of truths. Every run and every shard needs them all, each as a task.
    pub fn truths(&self) -> usize {
        self.settings.truths
    }

    /// The further tasks, which shards divide among them.
    pub fn shared_tasks(&self) -> usize {
        self.settings.fit.points.unwrap_or(1)
    }

    /// Whether a [`run`](Self::run) has ended in `workspace`.
    pub fn is_finished(workspace: &Workspace) -> bool {
        workspace.path().is_some_and(|folder| folder.join(RECOVERY_FILE).exists())
    }

    /// Recovers. In a folder it goes on from whatever was done before, and ends by saving `recovery.json`,
    /// `recovery.csv` and `estimates.csv`.
    pub fn run(&self, workspace: &Workspace) -> Result<Recovery> {
        if let Some(folder) = workspace.path().filter(|_| Self::is_finished(workspace)) {
            return workspace.tidy().and_then(|()| load_json(folder.join(RECOVERY_FILE)));
        }
        let estimates = self.search(&self.scorer(workspace)?).run(workspace, drop)?;
        let truths: Vec<Vec<f64>> = (0..self.truths()).map(|truth| self.truth(truth)).collect();
        let recovered = |(index, design): (usize, &Design)| {
            let estimates = estimates.iter().skip(index).step_by(self.settings.designs.len());
            RecoveredDesign::new(&design.name, self.trials_in(design), &self.space, &truths, &Vec::from_iter(estimates))
        };
        let recovery = Recovery { designs: self.settings.designs.iter().enumerate().map(recovered).collect() };
        workspace.path().map_or(Ok(()), |folder| recovery.save(folder))?;
        workspace.tidy().map(|()| recovery)
    }

    /// Scores the workspace's shard of the Sobol points, for a later [`run`](Self::run) to find.
    pub fn run_shard(&self, workspace: &Workspace) -> Result<()> {
        self.search(&self.scorer(workspace)?).run_shard(workspace)
    }

    fn check_designs(&self) -> Result<()> {
        for design in &self.settings.designs {
            within("dataset", design.dataset.unwrap_or(0), 0..=self.fitted.len() - 1)?;
            for (index, dataset) in self.fitted.iter().enumerate() {
                let available = dataset.trials().len();
                within("trial_count", design.positions(index, available).len(), 0..=available)?;
            }
            within("trial_count", self.trials_in(design), MIN_TRIALS..=MAX_TRIALS)?;
        }
        within("designs", self.settings.designs.len(), 1..=100)?;
        let trials: usize = self.settings.designs.iter().map(|design| self.trials_in(design)).sum();
        within("truths", self.truths(), 3..=(MAX_TRIALS / trials).max(3)).map(drop)
    }

    fn trials_in(&self, design: &Design) -> usize {
        self.fitted.iter().enumerate().map(|(index, all)| design.positions(index, all.trials().len()).len()).sum()
    }

    fn search<'s>(&'s self, scorer: &'s Scorer<'s>) -> SobolSearch<'s> {
        let seed = SimRng::subseed(self.settings.seed(), 0);
        SobolSearch { space: &self.space, scorer, points: self.shared_tasks(), seed }
    }

    /// The truths come from a Sobol sequence that is scrambled independently of the search's.
    fn truth(&self, truth: usize) -> Vec<f64> {
        self.space.evenly(&self.space.sobol(truth, SimRng::subseed(self.settings.seed(), 1)))
    }

    /// For each data set, the cell of each trial when it is simulated once at a truth, with policies of its own.
    fn simulate(&self, truth: usize) -> Result<Vec<Vec<usize>>> {
        let seed = SimRng::subseed(SimRng::subseed(self.settings.seed(), 2), truth as u64);
        let cells = |(index, (study, design)): (u64, (&Study<'_>, &Dataset))| {
            let [of_policies, of_trials] = [0, 1].map(|part| SimRng::subseed(seed, 2 * index + part));
            let simulator = study.model.simulator(&self.truth(truth), study.dataset, of_policies)?;
            simulate_like(&simulator, design, 1, of_trials)?
                .trials()
                .iter()
                .map(|trial| study.outcomes.cell(trial))
                .collect()
        };
        (0..).zip(self.studies.iter().zip(&self.fitted)).map(cells).collect()
    }

    /// The objective, with a group for each truth and then each design.
    fn scorer(&self, workspace: &Workspace) -> Result<Scorer<'_>> {
        let (mut studies, mut sets) = (Vec::new(), Vec::new());
        for (study, design) in self.studies.iter().zip(&self.fitted) {
            let mut study = study.blank();
            sets.push(Vec::from_iter(design.trials().iter().map(|trial| study.outcomes.add_ratings(trial.ratings()))));
            studies.push((study, Vec::new()));
        }
        let mut groups = 0;
        let add_truth = |cells: Vec<Vec<usize>>| {
            for design in &self.settings.designs {
                for (index, (((study, observed), sets), cells)) in studies.iter_mut().zip(&sets).zip(&cells).enumerate()
                {
                    let outcome = |position: usize| study.outcomes.add_cell(sets[position], cells[position]);
                    let outcomes: Vec<usize> = design.positions(index, cells.len()).map(outcome).collect();
                    observed.extend((!outcomes.is_empty()).then_some((groups, Observed::Outcomes(outcomes))));
                }
                groups += 1;
            }
        };
        workspace.run("truth", 0..self.truths(), |truth| self.simulate(truth), add_truth)?;
        Ok(Scorer { settings: &self.settings.fit, groups, studies })
    }
}
