//! A fit from start to finish.

use super::{
    Identity, Model, Record, SavedScale,
    inference::Evidence,
    layout::{Analysis, Block, Layout, Member, Resampled},
    likelihood::Observation,
    points::Tabled,
    posterior::Effort,
    result::{Draws, FIT_FILE, Fit, GroupFit, Inferred, PointsTable, Population, group_warning, save_draws},
    scoring::{Scoring, point_factor, prepare, scorers},
    search::{Objective, Searcher},
    settings::{FitSettings, Search},
    space::Space,
};
use crate::{
    error::{Error, Result},
    files::save_json,
    observer::warn,
    rng::SimRng,
    trial::Dataset,
    workspace::Workspace,
};
use std::path::Path;

const CHAINS: usize = 4;
/// The draws of each chain by default, the most, and what extending a fit multiplies them by.
const DRAWS: usize = 1000;
const MAX_DRAWS: usize = 10_000;
const EXTENSION: usize = 4;
/// For a group that is one of many, whose draws are not kept.
const BRIEF: Effort = Effort { chains: 1, draws: 2000, is_thorough: false };

const POINTS_FILE: &str = "points.csv";
const SUBJECTS_FILE: &str = "subject_log_likelihood.csv";

/// The parts of a fit that have seeds of their own.
enum Part {
    Search,
    Posterior,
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
    model: &'a dyn Model,
    identity: Identity,
    datasets: &'a [Dataset],
    settings: FitSettings,
    space: Space,
    scorings: Vec<Scoring<'a>>,
    layout: Layout,
}

/// What a fit saves that its [`Fit`] does not hold.
struct Workings {
    points: PointsTable,
    subject_scores: Option<Draws>,
}

impl<'a> Fitting<'a> {
    /// Checks everything that can be checked before the search.
    pub fn new(model: &'a dyn Model, datasets: &'a [Dataset], settings: FitSettings) -> Result<Self> {
        let settings = settings.migrated();
        let (space, scorings) = prepare(model, datasets, &settings)?;
        if settings.grouping().by.is_none() && !settings.separate {
            datasets.iter().try_for_each(|dataset| dataset.select(settings.trials).map(drop))?;
        }
        if settings.hierarchical && space.axes() == 0 {
            return Err(Error::parameter("hierarchical", "needs a parameter that is not fixed"));
        }
        let layout = Layout::new(datasets, &settings, &space, |_, trial| settings.trials.contains(trial))?;
        let times = point_factor(&scorers(&scorings, &settings)?);
        let columns = layout.analyses.iter().map(Analysis::columns).sum();
        let settings = settings.planned(&space, [layout.blocks().count(), columns], times)?;
        settings.check_table(&space, columns)?;
        Ok(Self { model, identity: scorings[0].identity()?, datasets, settings, space, scorings, layout })
    }

    /// The same fit, recording its model under `name`.
    #[must_use]
    pub fn named(self, name: &str) -> Self {
        Self { identity: self.identity.named(name), ..self }
    }

    /// What to [open](Workspace::open) a folder with, so that it refuses another model, settings or data.
    pub fn record(&self) -> Record<FitSettings> {
        Record::new(&self.identity, self.settings.clone(), self.datasets)
    }

    /// Fits. In a folder it goes on from whatever was done before, and ends by saving `fit.json` and its tables.
    /// Within [`Workspace::until_round`], shards can divide each round of the search.
    pub fn run(&self, workspace: &Workspace) -> Result<Fit> {
        let earlier = self.record().earlier(workspace)?;
        let earlier = earlier.map(|settings| Self::new(self.model, self.datasets, settings)).transpose()?;
        match (workspace.path().filter(|_| Self::is_finished(workspace)), earlier) {
            (Some(folder), earlier) => earlier.as_ref().unwrap_or(self).restore(folder, workspace),
            (None, None) => self.finish(workspace, None),
            (None, Some(earlier)) => {
                if earlier.settings.search == Some(Search::Adaptive) {
                    warn(
                        "an earlier release began this fit by another search, so it is run again from its settings and data",
                    );
                }
                earlier.finish(workspace, None)
            }
        }
    }

    /// Gives the hierarchical fit that was finished in `workspace` four times its draws.
    pub fn extend(&self, workspace: &Workspace) -> Result<Fit> {
        self.record().earlier(workspace)?;
        let finished = workspace.path().map(Fit::load).transpose()?.filter(|fit| fit.population.is_some());
        match finished.map(|fit| fit.settings.draws.unwrap_or(DRAWS)) {
            None => Err(Error::parameter("extend", "serves a finished hierarchical fit; leave it out")),
            Some(MAX_DRAWS..) => Err(Error::parameter(
                "extend",
                format!("cannot go beyond {MAX_DRAWS} draws a chain; fix a parameter that the data say little of"),
            )),
            Some(draws) => self.finish(workspace, Some((EXTENSION * draws).min(MAX_DRAWS))),
        }
    }

    /// Whether a [`run`](Self::run) has ended in `workspace`.
    pub fn is_finished(workspace: &Workspace) -> bool {
        workspace.path().is_some_and(|folder| folder.join(FIT_FILE).exists())
    }

    fn seed(&self, part: Part) -> u64 {
        SimRng::subseed(self.settings.seed, part as u64)
    }

    fn finish(&self, workspace: &Workspace, draws: Option<usize>) -> Result<Fit> {
        let (fit, workings) = self.estimate(workspace, draws.or(self.settings.draws))?;
        let fit = fit.assessed(&self.scorings, self.settings.simulations, self.seed(Part::Assessment), workspace)?;
        let fit = fit.beside_baselines(self.model, self.datasets)?;
        if let Some(folder) = workspace.path() {
            workings.save(folder, |_| true)?;
            self.save_tables(&fit, folder, |_| true)?;
            save_json(folder.join(FIT_FILE), &fit)?;
        }
        Self::tidy(&fit, workspace).map(|()| fit)
    }

    /// The fit that was finished in `folder`, where any table that was deleted is written again.
    fn restore(&self, folder: &Path, workspace: &Workspace) -> Result<Fit> {
        let (mut fit, is_missing) = (Fit::load(folder)?, |name: &str| !folder.join(name).exists());
        if fit.rating_scales.is_empty() {
            fit.rating_scales = self.datasets.iter().map(SavedScale::of).collect();
        }
        self.save_tables(&fit, folder, is_missing)?;
        let has_subjects = fit.draws.is_some() && self.layout.analyses[0].resampled == Resampled::Subjects;
        if is_missing(POINTS_FILE) && fit.settings.is_format_1() && self.settings.search == Some(Search::Adaptive) {
            warn(format_args!("{POINTS_FILE} came from the search of an earlier release, and cannot be written again"));
        } else if is_missing(POINTS_FILE) || (has_subjects && is_missing(SUBJECTS_FILE)) {
            self.estimate(workspace, fit.settings.draws)?.1.save(folder, is_missing)?;
        }
        Self::tidy(&fit, workspace).map(|()| fit)
    }

    /// The points of a fit that has not converged are kept, so that extending it needs no new search.
    fn tidy(fit: &Fit, workspace: &Workspace) -> Result<()> {
        if fit.has_converged() { workspace.tidy() } else { Ok(()) }
    }

    /// The fit, with no scores yet.
    fn estimate(&self, workspace: &Workspace, draws: Option<usize>) -> Result<(Fit, Workings)> {
        let (space, settings) = (&self.space, &self.settings);
        let mut objective = Objective::new(space, scorers(&self.scorings, settings)?, settings.precision());
        let add = |analysis| {
            objective.add(analysis, &mut |scorer, place, outcomes| {
                scorer.add(Observation::at(&self.datasets[place.dataset], place.position)).map(|own| outcomes.push(own))
            })
        };
        let guides = self.layout.analyses.iter().map(add).collect::<Result<Vec<Tabled<'_>>>>()?;
        let labelled = guides
            .iter()
            .flat_map(|one| one.analysis.blocks.iter().map(|block| self.label(block)).zip(one.columns.clone()));
        let mut points = PointsTable::new(&space.parameters, labelled.collect());
        let seed = SimRng::subseed(self.seed(Part::Search), 0);
        let searcher =
            Searcher { space, settings, objective: &objective, guides: &guides, seed, workspace: Some(workspace) };
        workspace.begin("Searching", settings.planned_points());
        let evidence = Evidence::gather(&searcher, |rows| points.push(rows))?;
        workspace.end_stage();

        let infer = |number: usize, effort| {
            evidence.infer(&guides[number], space, effort, SimRng::subseed(self.seed(Part::Posterior), number as u64))
        };
        let (mut inferred, mut subject_scores) = (Vec::new(), None);
        if guides.len() == 1 {
            let (only, posterior) =
                infer(0, Effort { chains: CHAINS, draws: draws.unwrap_or(DRAWS), is_thorough: true })?;
            subject_scores = posterior.and_then(|posterior| posterior.subject_scores).map(|scores| Draws {
                chains: CHAINS,
                names: self.subjects(),
                values: scores.row_iter().map(|row| row.iter().map(|&score| score as f32).collect()).collect(),
            });
            inferred.push(only);
        } else {
            workspace.begin("Sampling", guides.len());
            workspace.run(
                "posterior",
                0..guides.len(),
                |number| Ok(infer(number, BRIEF)?.0),
                |own| inferred.push(own),
            )?;
        }
        let mut fit = self.gathered(inferred);
        fit.settings.draws = draws;
        fit.notes = space.notes.iter().cloned().chain(evidence.note(space)).collect();
        Ok((fit, Workings { points, subject_scores }))
    }

    fn label(&self, block: &Block) -> String {
        let contrasts = block.active.iter().map(|&contrast| &self.layout.analyses[0].contrasts[contrast]);
        let levels =
            std::collections::BTreeSet::from_iter(contrasts.map(|one| format!(" {}={}", one.column, one.level)));
        self.layout.members[block.member].group.to_string() + &String::from_iter(levels)
    }

    /// The names of the subjects of the only analysis.
    fn subjects(&self) -> Vec<String> {
        let name = |member: &Member| match (self.datasets, &member.group.value) {
            ([_], Some(subject)) => subject.clone(),
            _ => member.group.to_string(),
        };
        match self.settings.hierarchical {
            true => self.layout.members.iter().filter(|member| member.is_fitted).map(name).collect(),
            false => self.layout.analyses[0].clusters.clone(),
        }
    }

    fn gathered(&self, mut inferred: Vec<Inferred>) -> Fit {
        let (effects, draws) = (inferred[0].effects.clone(), inferred[0].draws.take());
        let hierarchy = self.settings.hierarchical.then(|| inferred.remove(0));
        let mut subjects = hierarchy.iter().flat_map(|all| all.subjects.iter().cloned());
        let mut apart = inferred.into_iter().zip(&self.layout.analyses);
        let group = |Member { group, trials, is_fitted, .. }: &Member| {
            let unfitted = GroupFit {
                group: group.clone(),
                trials: *trials,
                warning: group_warning(*trials),
                ..GroupFit::default()
            };
            if let Some(own) = is_fitted.then(|| subjects.next()).flatten() {
                return GroupFit {
                    estimates: own.parameters,
                    shifts: own.shifts,
                    unpooled: own.unpooled,
                    warning: None,
                    ..unfitted
                };
            }
            let Some((own, analysis)) = is_fitted.then(|| apart.next()).flatten() else { return unfitted };
            let resampled = (!own.covariance.is_empty()).then_some(analysis.resampled);
            GroupFit { estimates: own.parameters, covariance: own.covariance, resampled, ..unfitted }
        };
        let groups = self.layout.members.iter().map(group).collect();
        let population = hierarchy.map(|Inferred { parameters, between_subjects, covariance, .. }| Population {
            estimates: parameters,
            between_subjects,
            covariance,
        });
        let Record { model, settings, datasets, rating_scales } = self.record();
        let (notes, trial_log_likelihoods) = (Vec::new(), Vec::new());
        Fit {
            model,
            settings,
            datasets,
            rating_scales,
            population,
            effects,
            notes,
            groups,
            trial_log_likelihoods,
            draws,
        }
    }

    fn save_tables(&self, fit: &Fit, folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<()> {
        let path = |name: &str| is_wanted(name).then(|| folder.join(name));
        path("estimates.csv").map_or(Ok(()), |path| fit.estimates_table().save_csv(path))?;
        path("log_likelihood.csv").map_or(Ok(()), |path| fit.trials_table(self.datasets)?.save_csv(path))?;
        path("draws.csv").zip(fit.draws.as_ref()).map_or(Ok(()), |(path, draws)| save_draws(path, draws))
    }
}

impl Workings {
    fn save(&self, folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<()> {
        let path = |name: &str| is_wanted(name).then(|| folder.join(name));
        path(POINTS_FILE).map_or(Ok(()), |path| self.points.table.save_csv(path))?;
        path(SUBJECTS_FILE).zip(self.subject_scores.as_ref()).map_or(Ok(()), |(path, scores)| save_draws(path, scores))
    }
}
