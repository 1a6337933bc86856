//! Whole jobs on named models: everything that the command line does with people's data.
//!
//! A [`Job`] lives in a folder that is enough to go on with it, on any machine. A [`Predictor`] is a model at given
//! or fitted values, and a [`Reporter`] draws some beside the people. An [`Observer`](crate::observer::Observer) sees
//! their progress, and can cancel them.
//!
//! ```no_run
//! use metamdp::fit::{FitSettings, ModelRequest};
//! use metamdp::job::{Division, Job, Registry};
//! let datasets = metamdp::data::read_trials("trials.csv")?;
//! let model = Registry::default().model(None, &ModelRequest { datasets: &datasets, ..Default::default() })?;
//! let job = Job::fit(model, &datasets, FitSettings::new(1).hierarchical(true), &[])?;
//! println!("{}", job.run(Some("fit".as_ref()), &Division::Whole)?);
//! # Ok::<(), metamdp::Error>(())
//! ```

mod comparison;
mod outcome;
mod predictor;
mod registry;
mod reporter;
mod saved;
mod sequences;
mod simulation;

pub use comparison::FitComparison;
pub use outcome::{Outcome, fit_json};
pub use predictor::{Prediction, Predictor};
pub use registry::{NamedModel, Registry};
pub use reporter::Reporter;
pub use saved::{earlier_seed, figure_folder, find, guard};
pub use sequences::{Follower, SequenceComparison, SequenceLikelihood, SequenceRow, write_beliefs};
pub use simulation::SimulationSettings;

use crate::{
    error::{Error, Result},
    fit::{
        Fingerprint, Fit, FitSettings, Fits, Fitting, Recovering, RecoverySettings,
        copies::{copy_path, save_copies},
    },
    paper::CostGrid,
    report::{Figure, power_figure, recovery_figure},
    trial::Dataset,
    workspace::{Reached, Shard, Slurm, Workspace},
};
use saved::Saved;
use std::path::{Path, PathBuf};

/// A fit, recovery, power analysis or long figure, checked and ready to run.
pub struct Job {
    saved: Saved,
    model: Option<NamedModel>,
    datasets: Vec<Dataset>,
    sources: Vec<PathBuf>,
}

/// Who does a job's work.
#[derive(Clone, Debug)]
pub enum Division {
    /// This process does all that is left.
    Whole,
    /// It does one share of the first unfinished round.
    Shard(Shard),
    /// Slurm does.
    Slurm(Slurm),
}

enum Work<'a> {
    Fit(Box<Fitting<'a>>),
    Recovery(Box<Recovering<'a>>),
    Grid(CostGrid),
}

impl Job {
    /// A fit of `model`. It keeps only the conditions that it uses, and those that `conditions` names.
    pub fn fit(model: NamedModel, datasets: &[Dataset], settings: FitSettings, conditions: &[String]) -> Result<Self> {
        let record =
            |datasets: &[Dataset]| Ok(Fitting::new(&*model, datasets, settings.clone())?.named(model.name()).record());
        Self::new(&model, datasets, &settings, conditions, &|datasets| record(datasets).map(Saved::Fit))
    }

    /// A recovery of `model`, which keeps conditions as a [`fit`](Self::fit) does.
    pub fn recovery(
        model: NamedModel,
        datasets: &[Dataset],
        settings: RecoverySettings,
        conditions: &[String],
    ) -> Result<Self> {
        let record = |datasets: &[Dataset]| {
            Ok(Recovering::new(&*model, datasets, settings.clone())?.named(model.name()).record())
        };
        Self::new(&model, datasets, settings.fit(), conditions, &|datasets| record(datasets).map(Saved::Recover))
    }

    /// The same recovery, whose outcome is how often it finds its effects.
    #[must_use]
    pub fn as_power(self) -> Self {
        let Saved::Recover(record) = self.saved else { return self };
        Self { saved: Saved::Power(record), ..self }
    }

    /// The same recovery, drawn as Figure A.
    #[must_use]
    pub fn as_figure_a(self) -> Self {
        let Saved::Recover(record) = self.saved else { return self };
        Self { saved: Saved::FigureA(record), ..self }
    }

    /// Figure E.
    pub fn figure_e(grid: CostGrid) -> Self {
        Self { saved: Saved::FigureE(grid), model: None, datasets: Vec::new(), sources: Vec::new() }
    }

    fn new(
        model: &NamedModel,
        datasets: &[Dataset],
        settings: &FitSettings,
        conditions: &[String],
        save: &dyn Fn(&[Dataset]) -> Result<Saved>,
    ) -> Result<Self> {
        let wanted = Vec::from_iter(settings.columns().chain(conditions.iter().map(String::as_str)));
        let kept = Vec::from_iter(datasets.iter().map(|dataset| dataset.keeping_conditions(&wanted)));
        // A refusal should list every column that the user could have named.
        let saved = save(&kept).map_err(|refusal| save(datasets).err().unwrap_or(refusal))?;
        Ok(Self { saved, model: Some(model.clone()), datasets: kept, sources: Vec::new() })
    }

    /// The same job, whose folder will be no more readable than any of the `sources` of its data.
    #[must_use]
    pub fn read_from(self, sources: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { sources: sources.into_iter().map(Into::into).collect(), ..self }
    }

    /// The job in `folder`, whose model `registry` must have.
    pub fn open(folder: &Path, registry: &Registry) -> Result<Self> {
        let saved = Saved::load(folder)?;
        let model = saved.model().map(|identity| registry.restore(identity)).transpose()?;
        Ok(Self { datasets: saved.datasets(folder)?, saved, model, sources: Vec::new() })
    }

    /// The seed of all its random numbers.
    pub fn seed(&self) -> u64 {
        self.saved.seed()
    }

    /// Its data, with the conditions that it keeps.
    pub fn datasets(&self) -> &[Dataset] {
        &self.datasets
    }

    /// Runs the job in `folder`, or the part of it that `division` asks for. Without a folder nothing is kept.
    pub fn run(&self, folder: Option<&Path>, division: &Division) -> Result<Outcome> {
        if let Some(earlier) = folder.map(|folder| self.earlier(folder)).transpose()?.flatten() {
            return earlier.run_as_saved(folder, division);
        }
        self.run_as_saved(folder, division)
    }

    /// Gathers the shards of the job in `folders` into `out`. If they have done its first round, it does what they
    /// have left; under Slurm, it submits the next round.
    pub fn merge(&self, folders: &[PathBuf], out: &Path) -> Result<Outcome> {
        let (work, sources) = (self.work()?, Vec::from_iter(folders.first().map(|first| copy_path(first, 0))));
        let workspace = self.open_folder(out, &sources, &Division::Whole)?;
        folders.iter().try_for_each(|folder| workspace.import::<Saved>(folder))?;
        if work.is_finished(&workspace) {
            return self.finish(&work, &workspace);
        }
        match workspace.until_round(|| self.finish(&work, &workspace))? {
            Reached::End(outcome) => Ok(outcome),
            Reached::Round(round) if round.is_first() || Slurm::is_merging() => {
                Slurm::go_on(workspace, round).map(Outcome::Submitted)
            }
            Reached::Round(_) => self.finish(&work, &workspace),
        }
    }

    /// Gives the hierarchical fit that was finished in `folder` four times its draws.
    pub fn extend(&self, folder: &Path) -> Result<Outcome> {
        let Work::Fit(fitting) = self.work()? else {
            return Err(Error::parameter("extend", "serves a finished hierarchical fit; leave it out"));
        };
        let fit = fitting.extend(&self.open_folder(folder, &self.sources, &Division::Whole)?)?;
        self.fitted(fit, Some(folder))
    }

    /// The outcome of a `fit`, whose policies are saved beside it if it is of sequences.
    fn fitted(&self, fit: Fit, folder: Option<&Path>) -> Result<Outcome> {
        if let Some((model, folder)) = self.model.as_ref().zip(folder).filter(|_| fit.is_of_sequences()) {
            Predictor::fitted(model.clone(), fit.clone(), self.datasets.clone()).save_policies(folder)?;
        }
        Ok(Outcome::Fit { fit: Box::new(fit), model: self.model_name(), folder: folder.map(Path::to_owned) })
    }

    fn run_as_saved(&self, folder: Option<&Path>, division: &Division) -> Result<Outcome> {
        let work = self.work()?;
        let workspace = match (folder, division) {
            (Some(folder), _) => self.open_folder(folder, &self.sources, division)?,
            (None, Division::Whole) => Workspace::in_memory(),
            (None, _) => return Err(Error::parameter("out", "is needed to divide a job; name a folder")),
        };
        let is_finished = work.is_finished(&workspace);
        let waiting =
            |shard, is_last| Outcome::Shard { shard, is_last, folder: folder.unwrap_or(Path::new("")).to_owned() };
        match division {
            &Division::Shard(shard) if is_finished => Ok(waiting(shard, true)),
            Division::Whole => self.finish(&work, &workspace),
            _ if is_finished => self.finish(&work, &workspace),
            _ => match (workspace.until_round(|| self.finish(&work, &workspace))?, division) {
                (Reached::Round(round), &Division::Shard(shard)) => Ok(waiting(shard, round.is_empty())),
                (Reached::Round(round), Division::Slurm(slurm)) => {
                    slurm.submit(workspace, round).map(Outcome::Submitted)
                }
                (Reached::End(outcome), _) => Ok(outcome),
                (Reached::Round(_), Division::Whole) => Err(Error::Cancelled),
            },
        }
    }

    /// This job as format 1 saved it in `folder`, with every column, if that is what the folder holds.
    fn earlier(&self, folder: &Path) -> Result<Option<Self>> {
        let Some(saved) = Workspace::settings::<Saved>(folder)?.filter(Saved::is_format_1) else { return Ok(None) };
        // If its copy of the data is gone, this job's may be that copy.
        let datasets = saved.datasets(folder).unwrap_or_else(|_| self.datasets.clone());
        let kept = |(old, own): (&Dataset, &Dataset)| Fingerprint::of(&old.keeping_conditions(own.condition_names()));
        let is_same = self.saved.continues(&saved, datasets.iter().zip(&self.datasets).map(kept).collect())
            && datasets
                .iter()
                .map(|old| old.rating_scale().ok())
                .eq(self.datasets.iter().map(|own| own.rating_scale().ok()));
        Ok((is_same && saved.has_data(&datasets)).then(|| Self {
            saved,
            model: self.model.clone(),
            datasets,
            sources: self.sources.clone(),
        }))
    }

    fn model_name(&self) -> String {
        self.model.as_ref().map_or(String::new(), |model| model.name().to_owned())
    }

    fn work(&self) -> Result<Work<'_>> {
        let (model, datasets) = (self.model.as_deref(), &self.datasets);
        let model = || model.ok_or_else(|| Error::Data("the job has no model".into()));
        Ok(match &self.saved {
            Saved::Fit(record) => Work::Fit(Box::new(
                Fitting::new(model()?, datasets, record.settings.clone())?.named(&self.model_name()),
            )),
            Saved::Recover(record) | Saved::Power(record) | Saved::FigureA(record) => Work::Recovery(Box::new(
                Recovering::new(model()?, datasets, record.settings.clone())?.named(&self.model_name()),
            )),
            Saved::FigureE(grid) => Work::Grid(*grid),
        })
    }

    fn open_folder(&self, folder: &Path, sources: &[PathBuf], division: &Division) -> Result<Workspace> {
        let workspace = match division {
            Division::Whole => Workspace::open(folder, &self.saved, None)?,
            Division::Shard(shard) => Workspace::open(folder, &self.saved, Some(*shard))?,
            Division::Slurm(_) => Workspace::open_to_submit(folder, &self.saved)?,
        };
        workspace.restrict_to(sources)?;
        save_copies(folder, &self.datasets).map(|()| workspace)
    }

    /// Does whatever is left, and saves the figures.
    fn finish(&self, work: &Work<'_>, workspace: &Workspace) -> Result<Outcome> {
        let out = workspace.path().map(|folder| self.saved.out(folder));
        let save = |figure: Figure, name: &str| {
            out.map(|out| figure.save(out, name).map(|()| out.join(name).with_extension("svg"))).transpose()
        };
        Ok(match work {
            Work::Fit(fitting) => self.fitted(fitting.run(workspace)?, out)?,
            Work::Recovery(recovering) => {
                let (recovery, studies) = (recovering.run(workspace)?, recovering.truths());
                match self.saved {
                    Saved::Power(_) => {
                        Outcome::Power { figure: save(power_figure(&recovery), "power")?, recovery, studies }
                    }
                    Saved::FigureA(_) => {
                        Outcome::Recovery { figure: save(recovery_figure(&recovery), "figure-a")?, recovery, studies }
                    }
                    _ => Outcome::Recovery { figure: save(recovery_figure(&recovery), "scatter")?, recovery, studies },
                }
            }
            Work::Grid(grid) => {
                let rewards = grid.run(workspace)?;
                out.map_or(Ok(()), |out| rewards.table().save_csv(out.join("figure-e-cells.csv")))?;
                Outcome::FigureE { figure: save(rewards.figure(), "figure-e")?, rewards }
            }
        })
    }
}

impl Work<'_> {
    fn is_finished(&self, workspace: &Workspace) -> bool {
        match self {
            Self::Fit(_) => Fitting::is_finished(workspace),
            Self::Recovery(_) => Recovering::is_finished(workspace),
            Self::Grid(_) => CostGrid::is_finished(workspace),
        }
    }
}
