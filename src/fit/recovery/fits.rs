//! Fitting the studies of a recovery. Each gives what every analysis of every design inferred, and after them may
//! come one large study that is made of them all.

use super::{Part, Recovering};
use crate::{
    error::Result,
    fit::{
        inference::Evidence,
        layout::Analysis,
        likelihood::{Observation, censoring_ms},
        points::Tabled,
        posterior::Effort,
        result::Inferred,
        scoring::{Scoring, scorers},
        search::{Objective, Searcher},
    },
    observer::Progress,
    rng::SimRng,
    trial::{Dataset, TimeOut},
    workspace::{Round, Workspace},
};

/// Enough draws to place the ends of an interval within a tenth of the error.
const EFFORT: Effort = Effort { chains: 1, draws: 1000, is_thorough: false };
/// The most trials in the large study.
const LARGE_STUDY: usize = 200_000;

impl Recovering<'_> {
    /// Scores the cells of all studies on one table of points.
    pub(super) fn fit_together(&self, workspace: &Workspace) -> Result<Vec<Vec<Inferred>>> {
        workspace.await_round(&self.settings.fit.first_round())?;
        let (mut cells, pooled) = (Vec::new(), self.pooled_analyses());
        workspace.begin("Simulating the studies", self.truths());
        workspace.run("truth", 0..self.truths(), |study| self.cells(study), |own| cells.push(own))?;
        let scorers = self.scorings.iter().map(|scoring| self.settings.fit.readied(scoring.summary_scorer())).collect();
        let mut objective = Objective::new(&self.space, scorers, self.settings.fit.precision());
        let mut add = |analysis, studies: &[Vec<Vec<usize>>]| {
            objective.add(analysis, &mut |scorer, place, outcomes| {
                let ratings = self.studies.cohort.datasets[place.dataset].trials()[place.position].ratings();
                let observed = studies
                    .iter()
                    .map(|cells| Observation::Cell { ratings, cell: cells[place.dataset][place.position] });
                observed.into_iter().try_for_each(|one| scorer.add(one).map(|outcome| outcomes.push(outcome)))
            })
        };
        let mut tabled = Vec::new();
        for (study, analysis) in
            cells.chunks(1).flat_map(|study| self.analyses().map(move |analysis| (study, analysis)))
        {
            tabled.push(add(analysis, study)?);
        }
        let guides = tabled.len();
        for analysis in &pooled {
            tabled.push(add(analysis, &cells[..self.studies_in_large()])?);
        }
        workspace.begin("Searching", self.settings.fit.planned_points());
        let evidence = self.search(&objective, &tabled[..guides], self.seed(Part::Search), Some(workspace))?;

        let (studies, mut fits) = (Vec::from_iter(tabled.chunks(self.analyses().count())), Vec::new());
        workspace.begin("Fitting the studies", studies.len());
        workspace.run(
            "fit",
            0..studies.len(),
            |study| self.infer(&evidence, studies[study], study),
            |own| fits.push(own),
        )?;
        Ok(fits)
    }

    /// Gives each study a search of its own, since a likelihood of single trials has nothing to share.
    pub(super) fn fit_apart(&self, workspace: &Workspace) -> Result<Vec<Vec<Inferred>>> {
        let pooled = self.pooled_analyses();
        let fit = |study: usize| {
            let (studies, analyses) = match study < self.truths() {
                true => (study..study + 1, Vec::from_iter(self.analyses())),
                false => (0..self.studies_in_large(), pooled.iter().collect()),
            };
            let simulated = studies.map(|study| self.studies.simulate(study, &self.scorings, &self.space));
            let simulated = simulated.collect::<Result<Vec<Vec<Dataset>>>>()?;
            let deadlines: Vec<_> = self.datasets.iter().map(censoring_ms).collect();
            let mut objective = Objective::new(
                &self.space,
                scorers(&self.scorings, &self.settings.fit)?,
                self.settings.fit.precision(),
            );
            let add = |analysis| {
                objective.add(analysis, &mut |scorer, place, outcomes| {
                    for trial in simulated.iter().map(|study| &study[place.dataset].trials()[place.position]) {
                        let late = deadlines[place.dataset].and_then(|deadline_ms| TimeOut::of(trial, deadline_ms));
                        outcomes
                            .push(scorer.add(late.as_ref().map_or(Observation::Choice(trial), Observation::TimeOut))?);
                    }
                    Ok(())
                })
            };
            let tabled = analyses.into_iter().map(add).collect::<Result<Vec<_>>>()?;
            let seed = SimRng::subseed(self.seed(Part::Search), study as u64);
            self.infer(&self.search(&objective, &tabled, seed, None)?, &tabled, study)
        };
        let (mut fits, studies) = (Vec::new(), self.truths() + usize::from(self.needs_large_study()));
        workspace.begin("Fitting the studies", studies);
        workspace.run_round(&Round::new("study", 0..studies), fit, |own| fits.push(own))?;
        workspace.end_rounds().map(|()| fits)
    }

    fn analyses(&self) -> impl Iterator<Item = &Analysis> {
        self.layouts.iter().flat_map(|layout| &layout.analyses)
    }

    /// Those of the large study, if there is one.
    fn pooled_analyses(&self) -> Vec<Analysis> {
        self.analyses().filter(|_| self.needs_large_study()).map(Analysis::unclustered).collect()
    }

    fn studies_in_large(&self) -> usize {
        let trials: usize = self.studies.cohort.datasets.iter().map(|dataset| dataset.trials().len()).sum();
        LARGE_STUDY.div_ceil(trials).min(self.truths())
    }

    /// For each data set, the cell of each trial of one `study`.
    fn cells(&self, study: usize) -> Result<Vec<Vec<usize>>> {
        let simulated = self.studies.simulate(study, &self.scorings, &self.space)?;
        let cells = |(own, scoring): (&Dataset, &Scoring<'_>)| {
            own.trials().iter().map(|trial| scoring.outcomes.cell(trial)).collect()
        };
        simulated.iter().zip(&self.scorings).map(cells).collect()
    }

    fn search(
        &self,
        objective: &Objective<'_>,
        guides: &[Tabled<'_>],
        seed: u64,
        workspace: Option<&Workspace>,
    ) -> Result<Evidence> {
        let searcher =
            Searcher { space: &self.space, settings: &self.settings.fit, objective, guides, seed, workspace };
        Evidence::gather(&searcher, |_| ())
    }

    fn infer(&self, evidence: &Evidence, analyses: &[Tabled<'_>], study: usize) -> Result<Vec<Inferred>> {
        let (seed, progress) =
            (SimRng::subseed(self.seed(Part::Posterior), study as u64), Progress::start("Fitting", 1));
        let infer = |(index, tabled)| {
            progress.advance(0)?;
            Ok(evidence.infer(tabled, &self.space, EFFORT, SimRng::subseed(seed, index))?.0)
        };
        (0..).zip(analyses).map(infer).collect()
    }
}
