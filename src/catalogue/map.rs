//! Where a policy samples and where it stops, beside the optimum.

use super::{
    Options, PolicyChoice, PolicyName, Problem,
    benchmark::if_possible,
    tasks::{Team, Visit},
};
use crate::{
    error::{Error, Result, within},
    files::{Guard, Table, write_atomically},
    math::stats::quantile,
    observer::{Progress, warn},
    parallel,
    report::{Figure, Panel, Series},
    rng::SimRng,
};
use serde::Serialize;
use std::{collections::BTreeMap, path::Path};

/// The episodes behind a map, by default and at most, and those that size its axes.
const ROLLOUTS: u64 = 10_000;
const MAX_ROLLOUTS: u64 = 10_000_000;
const PILOT: u64 = 400;
/// The most steps that are followed, and the most cells along each axis.
const MAX_STEPS: usize = 2000;
const COLUMNS: usize = 60;
const ROWS: f64 = 40.0;
/// A cell is drawn if so many beliefs fell in it.
const MIN_VISITS: f64 = 5.0;
/// Which item is sampled is drawn if one was in so many.
const MIN_LOOKS: f64 = 20.0;

/// What policies do in the beliefs that their episodes reach, by the samples so far and one more figure.
///
/// Episodes are made to go on where the policies stop, so that the map shows both sides of the boundary.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PolicyMap {
    /// The policy, and then the optimal one if the model can be solved.
    pub policies: Vec<PolicyName>,
    /// The name of the figure.
    pub height: &'static str,
    /// The size of a cell, in samples and in that figure.
    pub cell_size: (f64, f64),
    /// The cells that were visited, once for each policy.
    pub cells: Vec<MapCell>,
}

/// What one policy does in one cell of a [`PolicyMap`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MapCell {
    /// The policy.
    pub policy: PolicyName,
    /// The samples so far, at the cell's centre.
    pub samples: f64,
    /// The map's figure there.
    pub height: f64,
    /// The beliefs that fell in it.
    pub visits: u64,
    /// The share of them in which the policy goes on.
    pub p_sample: f64,
    /// The share of those in which it looks at the leading item, where computations look at options.
    pub p_leader: Option<f64>,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    visits: u64,
    samples: u64,
    looks: u64,
    looks_at_leader: u64,
}

/// Cells centred on multiples of their height from `origin`, and on runs of `width` steps.
struct Cells {
    steps: usize,
    width: usize,
    origin: f64,
    height: f64,
    range: (f64, f64),
}

impl Cells {
    /// Cells for the steps in which nearly all of the `pilot` episodes end, and for the heights at which a
    /// policy goes on, with a margin in which none does.
    fn covering(pilot: &[Vec<Visit>]) -> Option<Self> {
        let sorted = |mut values: Vec<f64>| {
            values.sort_by(f64::total_cmp);
            values
        };
        let own_steps =
            |visits: &Vec<Visit>| visits.iter().take_while(|visit| visit.actions[0].is_some()).count() as f64;
        let steps = (1.25 * quantile(&sorted(pilot.iter().map(own_steps).collect()), 0.98)) as usize + 3;
        let visits = || pilot.iter().flat_map(|visits| visits.iter().take(steps));
        let (origin, heights) = (visits().next()?.height, sorted(visits().map(|visit| visit.height).collect()));
        let inner = sorted(
            visits().filter(|visit| visit.actions.iter().any(Option::is_some)).map(|visit| visit.height).collect(),
        );
        let ([lowest, highest], [low, high]) =
            ([0.002, 0.998].map(|at| quantile(&heights, at)), [0.002, 0.998].map(|at| quantile(&inner, at)));
        let margin = if high > low { 0.4 * (high - low) } else { f64::INFINITY };
        let range = (lowest.max(low - margin), highest.min(high + margin));
        // Heights that lie on a coarse lattice get a row each.
        let span = Some(range.1 - range.0).filter(|&span| span > 0.0).unwrap_or(1.0);
        let gaps = heights.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 1e-9 * span);
        let gap = gaps.reduce(f64::min).unwrap_or(span);
        Some(Self { steps, width: steps.div_ceil(COLUMNS), origin, height: gap * (span / ROWS / gap).ceil(), range })
    }

    fn of(&self, step: usize, height: f64) -> Option<(usize, i64)> {
        let is_inside = (self.range.0 - self.height..=self.range.1 + self.height).contains(&height);
        is_inside.then(|| (step / self.width, ((height - self.origin) / self.height + 0.5 + 1e-9).floor() as i64))
    }
}

impl Problem {
    /// Maps the policy of this `choice` and the optimal one, on 10,000 episodes by default. Where the model cannot
    /// be solved, the policy is mapped alone, with a warning.
    pub fn map(&self, choice: &PolicyChoice, options: Options) -> Result<PolicyMap> {
        let rollouts = within("rollouts", options.rollouts.unwrap_or(ROLLOUTS), 1..=MAX_ROLLOUTS)?;
        let (mut policies, mut teams) = (vec![choice.policy], vec![self.team(choice, options)?.1]);
        if choice.policy != PolicyName::Optimal {
            match if_possible(self.team(&PolicyName::Optimal.into(), options))? {
                Ok((_, optimal)) => {
                    policies.push(PolicyName::Optimal);
                    teams.push(optimal);
                }
                Err(why) => warn(format_args!("the optimum is left out: {why}")),
            }
        }
        let progress = Progress::start("Mapping", PILOT + rollouts);
        // The teams lead in turn, so each episode's actions start with its leader's.
        let episodes = |episodes: std::ops::Range<u64>, steps| -> Result<Vec<Vec<Visit>>> {
            let episode = |episode: u64| {
                let order: Vec<&Team> =
                    teams.iter().cycle().skip(episode as usize % teams.len()).take(teams.len()).collect();
                progress.advance(1)?;
                self.tasks.wander(&order, steps, &mut SimRng::stream(options.measuring_seed(), episode))
            };
            parallel::try_map(episodes, episode)
        };
        let cells = Cells::covering(&episodes(0..PILOT, MAX_STEPS)?)
            .ok_or_else(|| Error::Unsupported("this model offers no computation, so there is nothing to map".into()))?;
        let mut tallies = BTreeMap::<_, Tally>::new();
        for first in (0..rollouts).step_by(PILOT as usize) {
            for (episode, visits) in (first as usize..).zip(episodes(first..rollouts.min(first + PILOT), cells.steps)?)
            {
                for (step, Visit { height, actions }) in visits.into_iter().enumerate() {
                    let Some(cell) = cells.of(step, height) else { continue };
                    for (turn, action) in actions.into_iter().enumerate() {
                        tallies.entry(((episode + turn) % teams.len(), cell)).or_default().add(action);
                    }
                }
            }
        }
        let cell = |((team, (column, row)), tally): ((usize, (usize, i64)), Tally)| MapCell {
            policy: policies[team],
            samples: (column * cells.width) as f64 + 0.5 * (cells.width - 1) as f64,
            height: cells.origin + row as f64 * cells.height,
            visits: tally.visits,
            p_sample: tally.samples as f64 / tally.visits as f64,
            p_leader: (tally.looks > 0).then(|| tally.looks_at_leader as f64 / tally.looks as f64),
        };
        let (cell_size, cells) = ((cells.width as f64, cells.height), tallies.into_iter().map(cell).collect());
        Ok(PolicyMap { policies, height: self.tasks.height_name(), cell_size, cells })
    }
}

impl Tally {
    fn add(&mut self, action: Option<Option<bool>>) {
        self.visits += 1;
        self.samples += u64::from(action.is_some());
        self.looks += u64::from(action.flatten().is_some());
        self.looks_at_leader += u64::from(action == Some(Some(true)));
    }
}

impl PolicyMap {
    /// A row for each policy and cell.
    pub fn table(&self) -> Table {
        let mut table = Table::new(["policy", "samples", "height", "visits", "p_sample", "p_leader"]);
        for &MapCell { policy, samples, height, visits, p_sample, p_leader } in &self.cells {
            let visits = visits as f64;
            table.push([
                policy.to_string().into(),
                samples.into(),
                height.into(),
                visits.into(),
                p_sample.into(),
                p_leader.into(),
            ]);
        }
        table
    }

    /// A column for each policy: where it goes on and, if it looks at options, where at the leading one.
    pub fn figure(&self, title: &str) -> Figure {
        let drawn = || self.cells.iter().filter(|cell| cell.visits as f64 >= MIN_VISITS);
        let row = |name: &'static str, of: fn(&MapCell) -> Option<f64>| {
            self.policies.iter().filter(move |_| drawn().any(|cell| of(cell).is_some())).map(move |&policy| {
                let own = drawn().filter(|cell| cell.policy == policy);
                let tiles = own.filter_map(|cell| Some((cell.samples, cell.height, of(cell)?)));
                Panel::new(policy.to_string(), "Samples so far", self.height)
                    .y_including(drawn().map(|cell| cell.height))
                    .with(Series::tiles(name, self.cell_size, tiles))
            })
        };
        let panels = row("P(sample again)", |cell| Some(cell.p_sample))
            .chain(row("P(sample is of the leader)", |cell| {
                cell.p_leader.filter(|_| cell.p_sample * cell.visits as f64 >= MIN_LOOKS)
            }));
        Figure::new(title, panels).columns(2)
    }

    /// The guard on what [`save`](Self::save) writes.
    pub fn guard(folder: impl AsRef<Path>) -> Guard {
        Guard::new().folder(folder, ["map.svg", "map.csv"])
    }

    /// Saves the figure under this `title` as `map.svg`, and the table as `map.csv`, in `folder`.
    pub fn save(&self, folder: impl AsRef<Path>, title: &str) -> Result<()> {
        let svg = self.figure(title).to_svg();
        write_atomically(folder.as_ref().join("map.svg"), |file| file.write_all(svg.as_bytes()))?;
        self.table().save_csv(folder.as_ref().join("map.csv"))
    }
}
