//! Figure E: BMPS beside the optimum in the Bernoulli model, over a grid of costs.

use crate::{
    error::Result,
    exact::bernoulli_value,
    files::{Cell, Table, load_json, save_json},
    math::stats::Estimate,
    models::{Bernoulli, Costs, Selection},
    optimize::{Optimizer, PolicySearch, optimize, race},
    report::{Figure, Panel, Series},
    rng::SimRng,
    workspace::{Round, Workspace},
};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

const ITEMS: usize = 3;
const MAX_SAMPLES: usize = 75;
const LOG_SAMPLE_COSTS: [f64; 7] = [-9.0, -8.0, -7.0, -6.0, -5.0, -4.0, -3.0];

/// The work of Figure E. As in the paper's figure, the first look pays the switch cost.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct CostGrid {
    /// The seed of all random numbers.
    pub seed: u64,
    /// Whether to draw two of the ten switch costs, with a tenth of the search.
    pub quick: bool,
    /// The search for policies.
    #[serde(default)]
    pub optimizer: Optimizer,
}

/// The rewards at one pair of costs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GridCell {
    sample_cost: f64,
    /// What a sample of another item costs, in samples of the same one.
    switch_multiple: f64,
    optimum: f64,
    best: Estimate,
    top_80: Estimate,
    /// That of each of the 80. Format 1 has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    single: Vec<f64>,
}

/// What Figure E shows.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GridRewards {
    /// A row of sample costs for each switch cost.
    pub cells: Vec<GridCell>,
}

impl CostGrid {
    fn multiples(&self) -> Vec<f64> {
        (1..=10).step_by(if self.quick { 9 } else { 1 }).map(f64::from).collect()
    }

    fn cells(&self) -> usize {
        self.multiples().len() * LOG_SAMPLE_COSTS.len()
    }

    fn rewards(&self, cell: usize) -> Result<GridCell> {
        let sample_cost = LOG_SAMPLE_COSTS[cell % LOG_SAMPLE_COSTS.len()].exp();
        let switch_multiple = self.multiples()[cell / LOG_SAMPLE_COSTS.len()];
        let costs = Costs::new(sample_cost, (switch_multiple - 1.0) * sample_cost)?.charge_first_look(true);
        let mdp = Selection::new(vec![Bernoulli::UNIFORM; ITEMS], costs, MAX_SAMPLES)?;
        let search = |part: u64, effort: f64| {
            let seed = SimRng::subseed(SimRng::subseed(self.seed, cell as u64), part);
            PolicySearch::new(seed).optimizer(self.optimizer).effort(if self.quick { 0.1 * effort } else { effort })
        };
        let top = optimize(&mdp, search(0, 1.0))?;
        let best = top[race(&mdp, &top, search(1, 0.5).keep(1))?[0].index];
        // A race of one is a fresh evaluation, by the race's low-variance score.
        let reward = |policy, part, effort| Ok(race(&mdp, &[policy], search(part, effort))?[0].reward);
        let each = (3..).zip(&top).map(|(part, &policy)| reward(policy, part, 0.1)).collect::<Result<Vec<_>>>()?;
        let [means, variances] =
            [|one: &Estimate| one.mean, |one: &Estimate| one.se * one.se].map(|of| each.iter().map(of).sum::<f64>());
        let top_80 = Estimate::new(means / top.len() as f64, variances.sqrt() / top.len() as f64);
        Ok(GridCell {
            sample_cost,
            switch_multiple,
            optimum: bernoulli_value(&mdp)?.value,
            best: reward(best, 2, 2.0)?,
            top_80,
            single: each.iter().map(|reward| reward.mean).collect(),
        })
    }

    /// Whether a [`run`](Self::run) has ended in `workspace`.
    pub fn is_finished(workspace: &Workspace) -> bool {
        saved_file(workspace).is_some_and(|path| path.exists())
    }

    /// Does whatever is left, and saves the rewards.
    pub fn run(&self, workspace: &Workspace) -> Result<GridRewards> {
        let mut rewards = GridRewards { cells: Vec::new() };
        match saved_file(workspace) {
            Some(path) if path.exists() => rewards = load_json(path)?,
            path => {
                workspace.begin("Simulating", self.cells());
                workspace.run_round(
                    &Round::from(self.cells()),
                    |cell| self.rewards(cell),
                    |one| rewards.cells.push(one),
                )?;
                workspace.end_rounds()?;
                path.map_or(Ok(()), |path| save_json(path, &rewards))?;
            }
        }
        workspace.tidy().map(|()| rewards)
    }
}

fn saved_file(workspace: &Workspace) -> Option<PathBuf> {
    workspace.path().map(|folder| folder.join("cells.json"))
}

impl GridRewards {
    /// The lowest share of the optimum that the best policy earns, and that the top 80 do.
    pub fn lowest_shares(&self) -> [f64; 2] {
        let lowest = |of: fn(&GridCell) -> Estimate| {
            self.cells.iter().map(|cell| of(cell).mean / cell.optimum).fold(f64::INFINITY, f64::min)
        };
        [lowest(|cell| cell.best), lowest(|cell| cell.top_80)]
    }

    /// A row a cell.
    pub fn table(&self) -> Table {
        table(&self.cells)
    }

    /// Figure E.
    pub fn figure(&self) -> Figure {
        figure(&self.cells)
    }
}

fn table(cells: &[GridCell]) -> Table {
    let mut table = Table::new([
        "sample_cost",
        "switch_multiple",
        "optimum",
        "best",
        "best_se",
        "best_share",
        "top_80",
        "top_80_se",
        "top_80_share",
    ]);
    for &GridCell { sample_cost, switch_multiple, optimum, best, top_80, .. } in cells {
        let figures = [best, top_80].into_iter().flat_map(|reward| [reward.mean, reward.se, reward.mean / optimum]);
        table.push([sample_cost, switch_multiple, optimum].into_iter().chain(figures).map(Cell::from));
    }
    table
}

fn figure(cells: &[GridCell]) -> Figure {
    let rewards = |row: &[GridCell]| {
        let line =
            |name, of: fn(&GridCell) -> f64| Series::line(name, row.iter().map(|cell| (cell.sample_cost, of(cell))));
        Panel::new(format!("Switching costs ×{}", row[0].switch_multiple), "Sample cost", "Reward")
            .log_x()
            .y_including([0.5, 0.75])
            .with(Series::scatter(
                "Single policies",
                row.iter().flat_map(|cell| cell.single.iter().map(|&own| (cell.sample_cost, own))),
            ))
            .with(line("Optimum", |cell| cell.optimum).black())
            .with(line("Top 80 BMPS policies", |cell| cell.top_80.mean))
            .with(line("Best BMPS policy", |cell| cell.best.mean))
    };
    let shares = |name, of: fn(&GridCell) -> Estimate| {
        let points = cells.iter().map(|cell| (cell.sample_cost, 100.0 * of(cell).mean / cell.optimum));
        let panel = Panel::new(name, "Sample cost", "Share of the optimum (%)").log_x().y_including([96.0, 100.0]);
        panel.with(Series::scatter(name, points))
    };
    let shares = [shares("Top 80 BMPS policies", |cell| cell.top_80), shares("Best BMPS policy", |cell| cell.best)];
    let panels = cells.chunks(LOG_SAMPLE_COSTS.len()).map(rewards).chain(shares);
    Figure::new("Figure E: BMPS beside the optimum, for three Bernoulli items", panels).columns(4)
}
