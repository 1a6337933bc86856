//! From a table of scores to draws of the parameters.
//!
//! Each block of trials gets an [`Emulator`] of its log-likelihood. It smooths away the noise of the points, and the
//! luck of their policy searches. Pooled and hierarchical posteriors are sampled on the emulators alone.

mod basis;
mod cloud;
mod convergence;
mod emulator;
mod focus;
mod hierarchy;
mod modes;
mod pooled;
mod regression;
mod subject;
mod surface;
mod walk;
mod widening;

pub(crate) use basis::terms;
pub(crate) use convergence::{Convergence, MAX_R_HAT, MIN_ESS};
pub(crate) use emulator::Emulator;
pub(crate) use focus::enough_points;
pub(crate) use widening::caution;

use super::{
    layout::{Block, Resampled},
    points::{Rows, Tabled},
    space::Space,
};
use crate::{error::Result, observer::Progress, parallel, rng::SimRng};
use hierarchy::{Chain, Draw, Hierarchy, populations, states_of};
use nalgebra::DMatrix;
use pooled::{Pooled, Purpose};
use std::collections::BTreeSet;
use walk::normals;
use widening::Pulls;

/// The sweeps between a hierarchy's draws at first, and the most that they double to while the chains disagree.
const SWEEPS: usize = 8;
const MAX_SWEEPS: usize = 128;
/// One in so many of a subject's points is at their summit.
const SUMMIT_TURN: usize = 3;
const BLUR_DRAWS: usize = 500;

/// How much to sample.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    pub chains: usize,
    /// The draws of each chain.
    pub draws: usize,
    /// Whether the draws will be kept, and so should converge and come with each subject's scores.
    pub is_thorough: bool,
}

/// Draws from the posterior of one analysis. In each matrix a column is a draw, and chain follows chain.
pub(crate) struct Posterior {
    /// A state, and in a hierarchy its spreads, with every source of error.
    pub draws: DMatrix<f64>,
    /// The same before they were widened, whose tails are the likelihood's own.
    pub plain: DMatrix<f64>,
    /// The coordinates of the state that have a spread.
    pub varying: Vec<usize>,
    /// In a hierarchy, each subject's.
    pub subjects: Vec<SubjectPosterior>,
    /// A row for each subject, of its log-likelihood; none unless thorough, and subjects are what is resampled.
    pub subject_scores: Option<DMatrix<f64>>,
}

pub(crate) struct SubjectPosterior {
    pub states: DMatrix<f64>,
    /// The mean state given only the subject's own trials.
    pub unpooled: Vec<f64>,
    /// The contrasts between subjects that apply to this one.
    pub between: Vec<usize>,
}

/// An analysis, with an emulator for each of its blocks.
pub(crate) struct Emulated<'a> {
    tabled: &'a Tabled<'a>,
    space: &'a Space,
    emulators: Vec<Emulator>,
    points: usize,
}

impl<'a> Emulated<'a> {
    pub fn new(tabled: &'a Tabled<'a>, points: &[Rows], space: &'a Space) -> Self {
        Self { tabled, space, emulators: Emulator::of_blocks(tabled, points, space), points: points.len() }
    }

    fn pooled(&self) -> Pooled<'_> {
        let analysis = self.tabled.analysis;
        Pooled {
            space: self.space,
            contrasts: &analysis.contrasts,
            blocks: &analysis.blocks,
            emulators: &self.emulators,
        }
    }

    /// For each block, so many positions that are worth scoring next, as columns.
    ///
    /// A subject of a hierarchy is explored with the [crowd](Hierarchy::crowd) as their prior. That would hide a
    /// peak far from it, so they also have turns at their own summit.
    pub fn explore(&self, count: usize, mut rng: SimRng) -> Result<Vec<DMatrix<f64>>> {
        let hierarchy = self.tabled.analysis.is_hierarchical.then(|| Hierarchy::new(self.pooled()));
        let crowd = hierarchy.as_ref().map(|hierarchy| hierarchy.crowd(rng.clone())).transpose()?;
        let explore = |own: Pooled<'_>| {
            let states = own.draw(count, Purpose::Exploring(crowd.as_ref()), &mut rng);
            let places = |(block, emulator): (_, &Emulator)| {
                let mut places = own.places(block, &states);
                for mut place in places.column_iter_mut().step_by(SUMMIT_TURN).filter(|_| crowd.is_some()) {
                    place.copy_from(&emulator.summit().position(&normals(place.len(), &mut rng)));
                }
                places
            };
            Vec::from_iter(own.blocks.iter().zip(own.emulators).map(places))
        };
        Ok(hierarchy
            .map_or(vec![self.pooled()], |hierarchy| hierarchy.subjects)
            .into_iter()
            .flat_map(explore)
            .collect())
    }

    /// For each block, whether most of its `places` from [`explore`](Self::explore) lie beyond its points.
    pub fn strays(&self, places: &[DMatrix<f64>]) -> Vec<bool> {
        let strays = |(emulator, places): (&Emulator, &DMatrix<f64>)| {
            2 * places.as_slice().chunks(places.nrows()).filter(|place| !emulator.covers(place)).count()
                > places.ncols()
        };
        self.emulators.iter().zip(places).map(strays).collect()
    }

    /// How far the points, and not the data, limit the pooled estimates: the largest ratio of their variances.
    pub fn blur(&self, seed: u64) -> f64 {
        let pooled = self.pooled();
        let draws = pooled.draw(BLUR_DRAWS, Purpose::Estimating(self.temperature()), &mut SimRng::new(seed));
        let pulls = self.pulls_on(&draws, |_, _, _| ());
        let axes = (0..self.space.axes()).chain(pooled.contrasts.iter().map(|contrast| contrast.axis));
        pulls.blur(axes.map(|axis| self.emulators[0].cloud().width(axis)), self.estimated_means())
    }

    /// That of a pooled posterior.
    fn temperature(&self) -> f64 {
        self.emulators.iter().map(Emulator::resolving_temperature).fold(1.0, f64::max)
    }

    /// The pulls on `draws` of a pooled posterior. `each` block is shown, with its emulator and its terms at the draws.
    fn pulls_on(&self, draws: &DMatrix<f64>, mut each: impl FnMut(&Block, &Emulator, DMatrix<f64>)) -> Pulls {
        let (pooled, mut pulls) =
            (self.pooled(), Pulls::on(draws, self.tabled.analysis.clusters.len(), self.points, self.temperature()));
        for (block, emulator) in pooled.blocks.iter().zip(&self.emulators) {
            let terms = emulator.terms(&pooled.places(block, draws));
            pulls.add(emulator, &terms, block.clusters.keys().copied());
            each(block, emulator, terms);
        }
        pulls
    }

    /// The means that the clusters are spread around: one, and another for each level between subjects.
    fn estimated_means(&self) -> usize {
        let between = self.tabled.analysis.contrasts.iter().filter(|contrast| !contrast.is_within);
        1 + BTreeSet::from_iter(between.map(|contrast| (&contrast.column, &contrast.level))).len()
    }

    pub fn posterior(&self, effort: Effort, seed: u64) -> Result<Posterior> {
        if self.tabled.analysis.is_hierarchical {
            self.of_population(effort, seed)
        } else {
            Ok(self.of_pool(effort, seed))
        }
    }

    fn of_pool(&self, effort: Effort, seed: u64) -> Posterior {
        let (pooled, analysis) = (self.pooled(), self.tabled.analysis);
        let purpose = Purpose::Estimating(self.temperature());
        let chain = |chain| Vec::from(pooled.draw(effort.draws, purpose, &mut SimRng::stream(seed, chain as u64)).data);
        let numbers = parallel::map(0..effort.chains, chain).concat();
        let plain =
            DMatrix::from_vec(self.space.axes() + pooled.contrasts.len(), effort.chains * effort.draws, numbers);

        let has_scores = effort.is_thorough && analysis.resampled == Resampled::Subjects;
        let mut subject_scores = has_scores.then(|| DMatrix::zeros(analysis.clusters.len(), plain.ncols()));
        let pulls = self.pulls_on(&plain, |block, emulator, terms| {
            if let Some(scores) = &mut subject_scores {
                for (own, &cluster) in (emulator.parts().transpose() * terms).row_iter().zip(block.clusters.keys()) {
                    scores.set_row(cluster, &(scores.row(cluster) + own));
                }
            }
        });
        Posterior {
            draws: pulls.widened(&plain, self.estimated_means()),
            plain,
            varying: Vec::new(),
            subjects: Vec::new(),
            subject_scores,
        }
    }

    fn of_population(&self, effort: Effort, seed: u64) -> Result<Posterior> {
        let hierarchy = Hierarchy::new(self.pooled());
        let progress = Progress::start("Warming up", (effort.chains * hierarchy.warm_up()) as u64);
        let start = |chain: usize| hierarchy.chain(SimRng::stream(seed, chain as u64), &progress);
        let mut chains = parallel::try_map(0..effort.chains, start)?;
        drop(progress);
        let draws = converged_draws(&mut chains, effort)?;
        let plain = populations(&draws);

        let mut pulls = Pulls::on(&plain, 1, self.points, 1.0);
        for (emulator, places) in self.emulators.iter().zip(hierarchy.places(&draws)) {
            pulls.add(emulator, &emulator.terms(&places), std::iter::empty());
        }
        let mut widened = pulls.widened(&plain, 0);
        widened.rows_range_mut(hierarchy.means()..).apply(|spread| *spread = spread.abs());

        let subject = |(index, own): (usize, &Pooled<'_>)| {
            let unpooled =
                own.draw(200, Purpose::Estimating(1.0), &mut SimRng::stream(seed, (effort.chains + index) as u64));
            let states = states_of(index, &draws);
            let states = states.select_columns(&Vec::from_iter((0..states.ncols()).step_by(effort.chains)));
            let between = own.blocks[0].active.iter().copied().filter(|&at| !own.contrasts[at].is_within).collect();
            SubjectPosterior { states, unpooled: unpooled.column_mean().data.into(), between }
        };
        let wanted = if effort.is_thorough { &hierarchy.subjects[..] } else { &[] };
        let subjects = parallel::map(wanted.iter().enumerate(), subject);
        let subject_scores = effort.is_thorough.then(|| {
            let of_chain = |(chain, draws): (&mut Chain<'_>, &[Draw])| {
                Vec::from_iter(draws.iter().flat_map(|draw| chain.subject_scores(draw)))
            };
            let scores = parallel::map(chains.iter_mut().zip(draws.chunks(effort.draws)), of_chain).concat();
            DMatrix::from_vec(hierarchy.subjects.len(), draws.len(), scores)
        });
        Ok(Posterior { draws: widened, plain, varying: hierarchy.varying.clone(), subjects, subject_scores })
    }
}

/// Runs the `chains` for twice as long, and keeps every other draw, until they agree or patience ends.
fn converged_draws(chains: &mut [Chain<'_>], effort: Effort) -> Result<Vec<Draw>> {
    let (mut kept, mut sweeps) = (vec![Vec::new(); chains.len()], SWEEPS);
    loop {
        let draws = effort.draws - kept[0].len().div_ceil(2);
        let progress = &Progress::start("Sampling", (chains.len() * draws * sweeps) as u64);
        parallel::try_map(chains.iter_mut().zip(&mut kept), |(chain, kept)| {
            *kept = std::mem::take(kept).into_iter().step_by(2).collect();
            chain.run(draws, sweeps, progress).map(|draws| kept.extend(draws))
        })?;
        let has_converged = |coordinate: usize| {
            let values = Vec::from_iter(kept.iter().flatten().map(|draw| draw.population[coordinate]));
            Convergence::of(&values, chains.len()).is_safely_reached()
        };
        if !effort.is_thorough || sweeps >= MAX_SWEEPS || (0..kept[0][0].population.len()).all(has_converged) {
            return Ok(kept.into_iter().flatten().collect());
        }
        sweeps *= 2;
    }
}
