//! Parameter recovery: fitting studies that were simulated at known values, as their real data would be.

mod cohort;
mod fits;
mod result;
mod settings;
mod studies;
mod truth;

pub use result::{RecoveredDesign, RecoveredParameter, Recovery};
pub use settings::{Design, RecoverySettings};

use super::{
    Identity, Model, Record,
    layout::{Analysis, Layout},
    result::Inferred,
    scoring::{Scoring, point_factor, prepare, scorers},
    settings::FitSettings,
    space::{MAX_POINTS, Space},
};
use crate::{
    error::{Error, Result, within},
    files::{load_json, save_json},
    rng::SimRng,
    trial::Dataset,
    workspace::Workspace,
};
use cohort::{CONDITION, Cohort};
use result::RECOVERY_FILE;
use studies::Studies;
use truth::Truths;

/// Sobol points, and in a quick recovery.
const SOBOL_POINTS: [usize; 2] = [512, 256];
/// The most searches for policies that alike subjects take turns among, and in a quick recovery.
const SEARCHES: [usize; 2] = [8, 2];
/// The most simulated trials over all truths and designs.
const MAX_TRIALS: usize = 100_000_000;

/// The parts of a recovery that have seeds of their own.
enum Part {
    Search,
    Truths,
    Trials,
    Cohort,
    Posterior,
}

/// A parameter recovery, checked and ready to run. The data sets give the ratings, the subjects, the number of
/// trials, any deadline, and the edges of the summary's bins.
pub struct Recovering<'a> {
    model: &'a dyn Model,
    identity: Identity,
    datasets: &'a [Dataset],
    settings: RecoverySettings,
    space: Space,
    scorings: Vec<Scoring<'a>>,
    studies: Studies,
    /// One for each design.
    layouts: Vec<Layout>,
    /// Whether the likelihood is a summary's, which all studies can score on the same simulations.
    is_shared: bool,
}

impl<'a> Recovering<'a> {
    /// Checks everything that can be checked before the work.
    pub fn new(model: &'a dyn Model, datasets: &'a [Dataset], settings: RecoverySettings) -> Result<Self> {
        let RecoverySettings { truths, designs, mut people, fit } = settings;
        let mut fit = fit.migrated();
        let (space, scorings) = prepare(model, datasets, &fit)?;
        if space.axes() == 0 || fit.separate || fit.by.as_ref().is_some_and(|by| !by.eq_ignore_ascii_case("subject")) {
            let wanted = "recovery needs a free parameter, and a fit that is pooled, by subject or hierarchical";
            return Err(Error::Unsupported(wanted.into()));
        }
        if fit.grouping().by.is_some() {
            people.get_or_insert_default().spread.get_or_insert(RecoverySettings::SPREAD);
        }
        if let Some(people) = people.as_mut().filter(|people| fit.grouping().by.is_none() && people.medians.is_empty())
        {
            // Where subjects differ, a pooled fit's truth is a very large study's, so all must be of one population.
            let defaults = model.parameters_for(datasets).into_iter().zip(space.middle());
            let defaults = defaults.map(|(parameter, middle)| (parameter.name, parameter.default.unwrap_or(middle)));
            people.medians.extend(defaults.filter(|_| people.spread.is_some_and(|spread| spread > 0.0)));
        }
        for name in people.iter().flat_map(|people| people.ratios.keys()) {
            if fit.vary.iter().all(|variation| variation.parameter != *name) {
                fit = fit.vary(name, CONDITION);
            }
        }

        let seed = |part: Part| SimRng::subseed(fit.seed, part as u64);
        let is_split = fit.vary.iter().any(|variation| variation.column == CONDITION);
        within("designs", designs.len(), 1..=100)?;
        let cohort = Cohort::new(datasets, fit.trials, &designs, is_split, seed(Part::Cohort))?;
        let layout = |design| {
            let is_in = cohort.within(design)?;
            Layout::new(&cohort.datasets, &fit, &space, |place, _| is_in[place.dataset][place.position])
        };
        let layouts = designs.iter().map(layout).collect::<Result<Vec<_>>>()?;
        let trials: usize = layouts.iter().flat_map(|layout| &layout.members).map(|member| member.trials).sum();
        within("truths", truths, 3..=(MAX_TRIALS / trials).clamp(3, MAX_POINTS))?;

        let contrasts = &layouts[0].analyses[0].contrasts;
        let true_values = Truths::new(&people.clone().unwrap_or_default(), contrasts, &space, seed(Part::Truths))?;
        let searches = if fit.takes_best_points() { 1 } else { SEARCHES[usize::from(fit.quick)] };
        let studies = Studies::new(cohort, true_values, contrasts, searches, seed(Part::Trials))?;
        let scorers = scorers(&scorings, &fit)?;
        let is_shared = fit.takes_best_points() || scorers.iter().any(|own| own.cells().is_some());
        let fit = planned(fit, &space, &layouts, if is_shared { truths } else { 1 }, point_factor(&scorers))?;
        let (identity, settings) = (scorings[0].identity()?, RecoverySettings { truths, designs, people, fit });
        Ok(Self { model, identity, datasets, settings, space, scorings, studies, layouts, is_shared })
    }

    /// The same recovery, recording its model under `name`.
    #[must_use]
    pub fn named(self, name: &str) -> Self {
        Self { identity: self.identity.named(name), ..self }
    }

    /// What to [open](Workspace::open) a folder with, so that it refuses another model, settings or data.
    pub fn record(&self) -> Record<RecoverySettings> {
        Record::new(&self.identity, self.settings.clone(), self.datasets)
    }

    /// The number of simulated studies.
    pub fn truths(&self) -> usize {
        self.settings.truths
    }

    /// Whether a [`run`](Self::run) has ended in `workspace`.
    pub fn is_finished(workspace: &Workspace) -> bool {
        workspace.path().is_some_and(|folder| folder.join(RECOVERY_FILE).exists())
    }

    /// Recovers. In a folder it goes on from whatever was done before, and ends by saving `recovery.json`,
    /// `recovery.csv` and `estimates.csv`.
    pub fn run(&self, workspace: &Workspace) -> Result<Recovery> {
        let earlier = self.record().earlier(workspace)?;
        let saved = workspace.path().filter(|_| Self::is_finished(workspace)).map(|folder| folder.join(RECOVERY_FILE));
        let recovery = match (&saved, earlier) {
            (Some(path), _) => load_json(path)?,
            (None, Some(settings)) => Self::new(self.model, self.datasets, settings)?.recover(workspace)?,
            (None, None) => self.recover(workspace)?,
        };
        if let Some(folder) = workspace.path() {
            recovery.save_tables(folder)?;
            saved.map_or_else(|| save_json(folder.join(RECOVERY_FILE), &recovery), |_| Ok(()))?;
        }
        workspace.tidy().map(|()| recovery)
    }

    fn seed(&self, part: Part) -> u64 {
        SimRng::subseed(self.settings.seed(), part as u64)
    }

    /// Whether the truth is what a pooled fit of a very large study finds.
    fn needs_large_study(&self) -> bool {
        self.settings.fit.grouping().by.is_none() && self.studies.truths.have_kinds()
    }

    fn recover(&self, workspace: &Workspace) -> Result<Recovery> {
        let mut fits = if self.is_shared { self.fit_together(workspace)? } else { self.fit_apart(workspace)? };
        let large = self.needs_large_study().then(|| fits.pop()).flatten();
        let mut first = 0;
        let recovered = |(design, layout): (&Design, &Layout)| {
            let own = first..first + layout.analyses.len();
            first = own.end;
            let studies: Vec<&[Inferred]> = fits.iter().map(|study| &study[own.clone()]).collect();
            self.recovered(design, layout, &studies, large.as_ref().map(|large| &large[own.start]))
        };
        Ok(Recovery { designs: self.settings.designs.iter().zip(&self.layouts).map(recovered).collect() })
    }

    /// Sets each study's `fits` of one design beside their truths, which are those of a `large` study if there is one.
    fn recovered(
        &self,
        design: &Design,
        layout: &Layout,
        fits: &[&[Inferred]],
        large: Option<&Inferred>,
    ) -> RecoveredDesign {
        let (space, truths, contrasts) = (&self.space, &self.studies.truths, &layout.analyses[0].contrasts);
        let mut cases = Vec::new();
        for (study, fits) in fits.iter().enumerate() {
            let state = truths.of_study(study, space);
            cases.extend(layout.analyses.iter().zip(*fits).map(|(analysis, inferred)| match self.settings.fit.by {
                Some(_) => (truths.of_subject(study, &state, self.subject_of(layout, analysis)).1, inferred),
                None => (state.clone(), inferred),
            }));
        }
        let parameter = |&index: &usize| {
            let truth =
                |state| large.map_or_else(|| truths.values(state, &[], space)[index], |all| all.parameters[index].mean);
            let pairs = Vec::from_iter(cases.iter().map(|(state, fit)| (truth(state), &fit.parameters[index])));
            RecoveredParameter::new(&space.parameters[index].name, &pairs, false)
        };
        let effect = |at: usize| {
            let index = space.free[contrasts[at].axis];
            let given = |state| truths.values(state, &[at], space)[index] - truths.values(state, &[], space)[index];
            let truth = |state| large.map_or_else(|| given(state), |all| all.effects[at].difference.mean);
            let pairs = Vec::from_iter(cases.iter().map(|(state, fit)| (truth(state), &fit.effects[at].difference)));
            RecoveredParameter::new(&contrasts[at].label(space), &pairs, true)
        };
        let spread = |axis: usize| {
            let truth = truths.spreads[axis] * space.width(axis);
            let pairs = Vec::from_iter(cases.iter().map(|(_, fit)| (truth, &fit.between_subjects[axis])));
            RecoveredParameter::new(&space.parameter(axis).name, &pairs, false)
        };
        RecoveredDesign {
            name: design.name.clone(),
            trials: layout.members.iter().map(|member| member.trials).sum(),
            subjects: design.subjects,
            parameters: space.free.iter().map(parameter).collect(),
            effects: (0..contrasts.len()).map(effect).collect(),
            between_subjects: (0..cases[0].1.between_subjects.len()).map(spread).collect(),
        }
    }

    /// The subject whose trials `analysis` has.
    fn subject_of(&self, layout: &Layout, analysis: &Analysis) -> usize {
        let place = layout.members[analysis.blocks[0].member].places[0];
        self.studies.cohort.subject_of[place.dataset][place.position]
    }
}

/// `fit` with its defaults filled in, for a search that so many `studies` share, with so many `times` the
/// usual points.
fn planned(
    mut fit: FitSettings,
    space: &Space,
    layouts: &[Layout],
    studies: usize,
    times: usize,
) -> Result<FitSettings> {
    if !fit.widens() {
        fit.points.get_or_insert(SOBOL_POINTS[usize::from(fit.quick)]);
    }
    let blocks = layouts.iter().flat_map(Layout::blocks).count();
    let columns: usize = layouts.iter().flat_map(|layout| &layout.analyses).map(Analysis::columns).sum();
    let fit = fit.planned(space, [studies * blocks, studies * columns], times)?;
    // The best points are kept as they come, with no table.
    fit.check_table(space, if fit.takes_best_points() { 1 } else { studies * columns }).map(|()| fit)
}
