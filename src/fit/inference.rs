//! From trials to estimates: a search, and the estimator that reads its table.

use super::{
    points::{Rows, Tabled},
    posterior::{Effort, Emulated, Posterior},
    result::{Inferred, ParameterEstimate},
    search::{BestPoints, Searcher},
    space::Space,
};
use crate::error::Result;

/// What a search leaves for its estimator.
pub(super) enum Evidence {
    /// The whole table, and whether the search settled.
    Table {
        points: Vec<Rows>,
        has_settled: bool,
    },
    Best(BestPoints),
}

impl Evidence {
    /// Runs the search, and shows `each` point.
    pub fn gather(searcher: &Searcher<'_>, mut each: impl FnMut(&Rows)) -> Result<Self> {
        let Searcher { settings, space, objective, .. } = *searcher;
        let evidence = if settings.takes_best_points() {
            let mut best = BestPoints::new(settings.planned_rows(space), objective.columns());
            searcher.sobol(|scored| {
                best.add(&scored);
                each(&scored.into_rows(space));
            })?;
            Self::Best(best)
        } else {
            let searched = searcher.run()?;
            searched.points.iter().for_each(each);
            Self::Table { points: searched.points, has_settled: searched.has_settled }
        };
        searcher.workspace.map_or(Ok(()), |workspace| workspace.end_rounds()).map(|()| evidence)
    }

    /// The estimates of one analysis, and the posterior that they came from, if any.
    pub fn infer(
        &self,
        tabled: &Tabled<'_>,
        space: &Space,
        effort: Effort,
        seed: u64,
    ) -> Result<(Inferred, Option<Posterior>)> {
        match self {
            _ if space.axes() == 0 => Ok((Inferred::fixed(space), None)),
            Self::Best(best) => {
                let estimate =
                    |(index, one)| ParameterEstimate::of_best(one, best.moments(tabled.columns[0].start, index));
                let parameters = space.parameters.iter().enumerate().map(estimate).collect();
                Ok((Inferred { parameters, ..Inferred::default() }, None))
            }
            Self::Table { points, .. } => {
                let posterior = Emulated::new(tabled, points, space).posterior(effort, seed)?;
                let chains = effort.is_thorough.then_some(effort.chains);
                Ok((Inferred::new(&posterior, tabled.analysis, space, chains), Some(posterior)))
            }
        }
    }

    /// What a user should know of the search.
    pub fn note(&self, space: &Space) -> Option<String> {
        match self {
            Self::Table { points, .. } if space.axes() > 0 && points.len() < super::posterior::enough_points(space) => {
                Some("So few points cannot show a peak, and the errors are mostly those of the ranges; give more `points`.".into())
            }
            Self::Table { has_settled: false, .. } => {
                Some("The search had not settled at its last round, so the errors may be too small; give more `points`.".into())
            }
            _ => None,
        }
    }
}
