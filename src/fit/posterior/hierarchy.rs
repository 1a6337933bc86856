//! The posterior of a population whose subjects are normal around it.
//!
//! A *population* is a state, as in a pooled analysis, followed by the spread between subjects of each axis and of
//! each contrast within subjects.

use super::{
    cloud::Cloud,
    pooled::Pooled,
    subject::{Standing, Subject},
    walk::{Target, Walk},
};
use crate::{error::Result, observer::Progress, rng::SimRng};
use nalgebra::{DMatrix, DVector};

/// The standard deviation of a spread's half-normal prior, in widths of the range.
const SPREAD_PRIOR: f64 = 0.5;
/// The sweeps in each lesson of warming up, for every coordinate of the population.
const LESSONS: [usize; 6] = [10, 10, 20, 30, 50, 80];
/// The lessons and draws of the short chain that finds the crowd, and the sweeps between those draws.
const CROWD_LESSONS: usize = 3;
const CROWD_DRAWS: usize = 100;
const CROWD_SWEEPS: usize = 4;
/// How many times wider than their posterior the subjects are sought.
const CROWD_WIDTH: f64 = 1.3;
/// The ways to redraw a residue: the share of it that is kept, and the standard deviation of what is added. The wide
/// ones serve subjects whom the normal approximation suits badly.
const REDRAWS: [(f64, f64); 6] = [(0.0, 1.0), (0.0, 1.0), (0.0, 1.8), (0.7, 0.7), (1.0, 0.4), (1.0, 0.9)];
/// The chance that a subject tries a leap in a sweep.
const LEAP_CHANCE: f64 = 0.5;

/// The subjects of an analysis.
pub(super) struct Hierarchy<'a> {
    pub all: Pooled<'a>,
    pub subjects: Vec<Pooled<'a>>,
    /// The coordinates of the state that have a spread.
    pub varying: Vec<usize>,
}

/// One moment of a chain.
#[derive(Clone)]
pub(super) struct Draw {
    pub population: DVector<f64>,
    /// Each subject's state, as a column.
    pub subjects: DMatrix<f32>,
}

pub(super) struct Chain<'a> {
    walk: Walk,
    rng: SimRng,
    sampled: Sampled<'a>,
}

struct Sampled<'a> {
    population: DVector<f64>,
    /// The coordinates of the population before its spreads.
    means: usize,
    subjects: Vec<Subject<'a>>,
    residues: Vec<DVector<f64>>,
    standings: Vec<Standing>,
}

impl<'a> Hierarchy<'a> {
    pub fn new(all: Pooled<'a>) -> Self {
        let mut emulators = all.emulators;
        let subject = |blocks: &'a [_]| {
            let (own, rest) = emulators.split_at(blocks.len());
            emulators = rest;
            Pooled { blocks, emulators: own, ..all }
        };
        let subjects = all.blocks.chunk_by(|a, b| a.member == b.member).map(subject).collect();
        let within = (all.space.axes()..).zip(all.contrasts).filter(|(_, contrast)| contrast.is_within);
        Self { all, subjects, varying: (0..all.space.axes()).chain(within.map(|(at, _)| at)).collect() }
    }

    /// The coordinates of a population before its spreads.
    pub fn means(&self) -> usize {
        self.all.space.axes() + self.all.contrasts.len()
    }

    /// The sweeps that a chain takes to warm up.
    pub fn warm_up(&self) -> usize {
        self.sweeps_in(&LESSONS)
    }

    /// A chain that has warmed up from a start of its own. `progress` counts its sweeps.
    pub fn chain(&self, rng: SimRng, progress: &Progress) -> Result<Chain<'_>> {
        self.chain_after(&LESSONS, rng, progress)
    }

    /// Where the subjects may be, as a cloud of states. It is wider than their posterior, lest the points that are
    /// drawn from it, and so the next posterior, draw ever closer together.
    pub fn crowd(&self, rng: SimRng) -> Result<Cloud> {
        let lessons = &LESSONS[..CROWD_LESSONS];
        let progress = Progress::start("Exploring", (self.sweeps_in(lessons) + CROWD_DRAWS * CROWD_SWEEPS) as u64);
        let draws = self.chain_after(lessons, rng, &progress)?.run(CROWD_DRAWS, CROWD_SWEEPS, &progress)?;
        let states = draws.iter().flat_map(|draw| draw.subjects.iter().copied().map(f64::from));
        let states = DMatrix::from_iterator(self.means(), draws.len() * self.subjects.len(), states);
        Ok(Cloud::upright(states.column_mean(), &states.column_variance().map(|own| CROWD_WIDTH * own.sqrt())))
    }

    fn sweeps_in(&self, lessons: &[usize]) -> usize {
        lessons.iter().sum::<usize>() * (self.means() + self.varying.len())
    }

    fn chain_after(&self, lessons: &[usize], mut rng: SimRng, progress: &Progress) -> Result<Chain<'_>> {
        let (axes, means, size) = (self.all.space.axes(), self.means(), self.means() + self.varying.len());
        let centres: Vec<_> = self.all.emulators.iter().map(|emulator| emulator.cloud().centre.clone()).collect();
        let middle = DMatrix::from_columns(&centres).column_mean().resize_vertically(size, 0.0);
        let start =
            |at: usize, _| if at < means { middle[at] + 0.1 * rng.normal() } else { 0.03 + 0.3 * rng.uniform() };
        let population = DVector::from_fn(size, start);
        let widths = DVector::repeat(size, 0.2 / (self.subjects.len() as f64).sqrt());
        let walk = Walk::new(Cloud::upright(population.clone(), &widths));

        let subject =
            |own: &Pooled<'a>| Subject::new(*own, &self.varying, own.emulators.iter().map(|one| one.cloud().clone()));
        let (subjects, residues) =
            (self.subjects.iter().map(subject).collect(), vec![DVector::zeros(size - means); self.subjects.len()]);
        let mut chain =
            Chain { walk, rng, sampled: Sampled { population, means, subjects, residues, standings: Vec::new() } };
        chain.sampled.standings = chain.sampled.standings_in(&chain.sampled.population);
        for (lesson, sweeps) in lessons.iter().enumerate() {
            let draws = chain.run(sweeps * size / 2, 2, progress)?;
            let draws = &draws[draws.len() / 4..];
            chain.walk.learn(&populations(draws));
            if (1..lessons.len() - 1).contains(&lesson) {
                let floor = DMatrix::identity(axes, axes) * 1e-8;
                let cloud = |places| Cloud::weighted(&places, &DVector::repeat(draws.len(), 1.0), 0.02, &floor);
                let subject = |(index, own): (usize, &Pooled<'a>)| {
                    let states = states_of(index, draws);
                    Subject::new(*own, &self.varying, own.blocks.iter().map(|block| cloud(own.places(block, &states))))
                };
                chain.sampled.subjects = self.subjects.iter().enumerate().map(subject).collect();
                chain.sampled.keep_states();
            }
        }
        chain.walk.is_warming_up = false;
        Ok(chain)
    }

    /// The position of each block in each of `draws`, as columns.
    pub fn places<'d>(&'d self, draws: &'d [Draw]) -> impl Iterator<Item = DMatrix<f64>> + 'd {
        self.subjects.iter().enumerate().flat_map(move |(index, own)| {
            let states = states_of(index, draws);
            own.blocks.iter().map(move |block| {
                let mut places = own.places(block, &states);
                places.as_mut_slice().chunks_mut(own.space.axes()).for_each(|position| own.space.clamp(position));
                places
            })
        })
    }
}

/// The population in each of `draws`, as columns.
pub(super) fn populations(draws: &[Draw]) -> DMatrix<f64> {
    DMatrix::from_fn(draws[0].population.len(), draws.len(), |at, draw| draws[draw].population[at])
}

/// One subject's state in each of `draws`, as columns.
pub(super) fn states_of(subject: usize, draws: &[Draw]) -> DMatrix<f64> {
    DMatrix::from_fn(draws[0].subjects.nrows(), draws.len(), |at, draw| f64::from(draws[draw].subjects[(at, subject)]))
}

impl Chain<'_> {
    /// So many draws, with so many `sweeps` between them.
    pub fn run(&mut self, count: usize, sweeps: usize, progress: &Progress) -> Result<Vec<Draw>> {
        let draw = |_| {
            for _ in 0..sweeps {
                (0..2).for_each(|_| self.sampled.redraw_residues(&mut self.rng));
                self.sampled.redraw_population(&mut self.rng);
                (0..2).for_each(|_| self.walk.step(&mut self.sampled, &mut self.rng));
            }
            let Sampled { population, means, standings, .. } = &self.sampled;
            let subjects = DMatrix::from_fn(*means, standings.len(), |at, subject| standings[subject].state[at] as f32);
            progress.advance(sweeps as u64).map(|()| Draw { population: population.clone(), subjects })
        };
        (0..count).map(draw).collect()
    }

    /// The log-likelihood of each subject's trials given only the population of `draw`, as if the subject were new.
    pub fn subject_scores(&mut self, draw: &Draw) -> Vec<f64> {
        let states = draw.subjects.column_iter().map(|state| state.map(f64::from));
        let score = |(subject, state): (&Subject<'_>, _)| subject.score_as_new(&draw.population, &state, &mut self.rng);
        self.sampled.subjects.iter().zip(states).map(score).collect()
    }
}

impl Sampled<'_> {
    fn redraw_residues(&mut self, rng: &mut SimRng) {
        for ((subject, residue), standing) in self.subjects.iter().zip(&mut self.residues).zip(&mut self.standings) {
            let (kept, added) = REDRAWS[rng.index(REDRAWS.len())];
            let proposal = residue.map(|old| kept * old + added * rng.normal());
            // The standard normal, less the normal that this way of redrawing leaves as it is.
            let narrowing = 1.0 - (1.0 - kept * kept) / (added * added);
            let hurdle = rng.uniform().ln() + 0.5 * narrowing * (proposal.norm_squared() - residue.norm_squared());
            let proposed = subject.standing(&self.population, &proposal);
            if proposed.weight - standing.weight > hurdle {
                (*residue, *standing) = (proposal, proposed);
            }
        }
    }

    /// Lets some subjects leap, and draws the medians and spreads given their states. Neither needs an approximation to
    /// suit them.
    fn redraw_population(&mut self, rng: &mut SimRng) {
        let axes = self.subjects[0].own.space.axes();
        let crowd =
            Cloud::upright(self.population.rows(0, axes).into(), &self.population.rows(self.means, axes).into());
        for (subject, standing) in self.subjects.iter().zip(&mut self.standings) {
            if rng.uniform() < LEAP_CHANCE {
                subject.leap(&crowd, standing, rng);
            }
        }
        let count = self.standings.len() as f64;
        for (spread, &at) in (self.means..).zip(self.subjects[0].varying) {
            let (own, variance) = (|| self.standings.iter().map(|one| one.state[at]), self.population[spread].powi(2));
            let mean =
                (own().sum::<f64>() + (variance * (count + variance)).sqrt() * rng.normal()) / (count + variance);
            let squares: f64 = own().map(|own| (own - mean).powi(2)).sum();
            let proposal = squares / rng.gamma(0.5 * (count - 1.0), 0.5);
            if rng.uniform().ln() < 0.5 * (variance - proposal) / SPREAD_PRIOR.powi(2) {
                self.population[spread] = proposal.sqrt();
            }
            self.population[at] = mean;
        }
        self.keep_states();
    }

    /// Finds the residues that leave each subject where they are, after the population or the approximations change.
    fn keep_states(&mut self) {
        let residue =
            |(subject, standing): (&Subject<'_>, &Standing)| subject.residue(&self.population, &standing.state);
        self.residues = self.subjects.iter().zip(&self.standings).map(residue).collect();
        self.standings = self.standings_in(&self.population);
    }

    fn standings_in(&self, population: &DVector<f64>) -> Vec<Standing> {
        self.subjects
            .iter()
            .zip(&self.residues)
            .map(|(subject, residue)| subject.standing(population, residue))
            .collect()
    }

    fn density(&self, population: &DVector<f64>, standings: &[Standing]) -> f64 {
        let (means, spreads) = (population.rows(0, self.means), population.rows_range(self.means..));
        let prior = -0.5 * (means.norm_squared() + spreads.norm_squared() / SPREAD_PRIOR.powi(2));
        prior + standings.iter().map(|standing| standing.weight).sum::<f64>()
    }
}

impl Target for Sampled<'_> {
    fn here(&self) -> &DVector<f64> {
        &self.population
    }

    fn try_move(&mut self, there: DVector<f64>, hurdle: f64) -> bool {
        if there.as_slice()[self.means..].iter().any(|&spread| spread <= 0.0) {
            return false;
        }
        let standings = self.standings_in(&there);
        let moves = self.density(&there, &standings) - self.density(&self.population, &self.standings) > hurdle;
        if moves {
            (self.population, self.standings) = (there, standings);
        }
        moves
    }
}
