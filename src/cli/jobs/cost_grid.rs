//! BMPS beside the optimum in the Bernoulli model, over a grid of costs.

use super::{Outcome, Work};
use crate::{
    error::Result,
    exact::bernoulli_value,
    files::{Cell, Table, load_json, save_json},
    math::stats::Estimate,
    models::{Bernoulli, Costs, Selection},
    optimize::{PolicySearch, optimize, race},
    report::{Figure, Panel, Series},
    rng::SimRng,
    workspace::{Shard, Workspace},
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::path::{Path, PathBuf};

const ITEMS: usize = 3;
const MAX_SAMPLES: usize = 75;
const LOG_SAMPLE_COSTS: [f64; 7] = [-9.0, -8.0, -7.0, -6.0, -5.0, -4.0, -3.0];

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct CostGrid {
    pub seed: u64,
    pub quick: bool,
}

/// The rewards at one pair of costs.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Rewards {
    sample_cost: f64,
    /// What a sample of another item costs, in samples of the same one.
    switch_multiple: f64,
    optimum: f64,
    best: Estimate,
    top_80: Estimate,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    cells: Vec<Rewards>,
}

impl CostGrid {
    fn multiples(&self) -> Vec<f64> {
        (1..=10).step_by(if self.quick { 9 } else { 1 }).map(f64::from).collect()
    }

    fn cells(&self) -> usize {
        self.multiples().len() * LOG_SAMPLE_COSTS.len()
    }

    fn rewards(&self, cell: usize) -> Result<Rewards> {
        let sample_cost = LOG_SAMPLE_COSTS[cell % LOG_SAMPLE_COSTS.len()].exp();
        let switch_multiple = self.multiples()[cell / LOG_SAMPLE_COSTS.len()];
        let costs = Costs::new(sample_cost, (switch_multiple - 1.0) * sample_cost)?.charge_first_look(true);
        let mdp = Selection::new(vec![Bernoulli::UNIFORM; ITEMS], costs, MAX_SAMPLES)?;
        let search = |part: u64, effort: f64| {
            let seed = SimRng::subseed(SimRng::subseed(self.seed, cell as u64), part);
            PolicySearch::new(seed).effort(if self.quick { 0.1 * effort } else { effort })
        };
        let top = optimize(&mdp, search(0, 1.0))?;
        let best = top[race(&mdp, &top, search(1, 0.5).keep(1))?[0].index];
        // A race of one is a fresh evaluation, by the race's low-variance score.
        let reward = |policy, part, effort| Ok(race(&mdp, &[policy], search(part, effort))?[0].reward);
        let each = (3..).zip(&top).map(|(part, &policy)| reward(policy, part, 0.1)).collect::<Result<Vec<_>>>()?;
        let [means, variances] =
            [|one: &Estimate| one.mean, |one: &Estimate| one.se * one.se].map(|of| each.iter().map(of).sum::<f64>());
        let top_80 = Estimate::new(means / top.len() as f64, variances.sqrt() / top.len() as f64);
        Ok(Rewards {
            sample_cost,
            switch_multiple,
            optimum: bernoulli_value(&mdp)?.value,
            best: reward(best, 2, 2.0)?,
            top_80,
        })
    }
}

fn saved_file(workspace: &Workspace) -> Option<PathBuf> {
    workspace.path().map(|folder| folder.join("cells.json"))
}

impl Work for CostGrid {
    fn shared_tasks(&self) -> Result<usize> {
        Ok(self.cells())
    }

    fn tasks(&self, shard: Option<Shard>) -> Result<usize> {
        Ok(shard.map_or(self.cells(), |shard| shard.tasks(self.cells()).count()))
    }

    fn is_finished(&self, workspace: &Workspace) -> bool {
        saved_file(workspace).is_some_and(|path| path.exists())
    }

    fn run_shard(&self, workspace: &Workspace) -> Result<()> {
        workspace.run_shard(self.cells(), |cell| self.rewards(cell))
    }

    fn finish(&self, workspace: &Workspace, out: &Path) -> Result<Outcome> {
        let mut saved = Saved { cells: Vec::new() };
        match saved_file(workspace) {
            Some(path) if path.exists() => saved = load_json(path)?,
            path => {
                workspace.run(
                    Workspace::SHARED,
                    0..self.cells(),
                    |cell| self.rewards(cell),
                    |one| saved.cells.push(one),
                )?;
                path.map_or(Ok(()), |path| save_json(path, &saved))?;
            }
        }
        workspace.tidy()?;
        let (cells, table) = (&saved.cells, table(&saved.cells));
        figure(cells).save(out, "figure-e")?;
        table.save_csv(out.join("figure-e-cells.csv"))?;
        let lowest = |of: fn(&Rewards) -> Estimate| {
            cells.iter().map(|cell| of(cell).mean / cell.optimum).fold(f64::INFINITY, f64::min)
        };
        let (best, top_80) = (lowest(|cell| cell.best), lowest(|cell| cell.top_80));
        let text = format!(
            "{table}\nAt worst, the best policy earns {:.1}% of the optimum and the top 80 earn {:.1}%.\nSaved {}",
            100.0 * best,
            100.0 * top_80,
            out.join("figure-e.svg").display()
        );
        let json = json!({ "figure": out.join("figure-e.svg"), "lowest_share": { "best": best, "top_80": top_80 }, "cells": cells });
        Ok(Outcome { json, text })
    }
}

fn table(cells: &[Rewards]) -> Table {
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
    for &Rewards { sample_cost, switch_multiple, optimum, best, top_80 } in cells {
        let figures = [best, top_80].into_iter().flat_map(|reward| [reward.mean, reward.se, reward.mean / optimum]);
        table.push([sample_cost, switch_multiple, optimum].into_iter().chain(figures).map(Cell::from));
    }
    table
}

fn figure(cells: &[Rewards]) -> Figure {
    let rewards = |row: &[Rewards]| {
        let line =
            |name, of: fn(&Rewards) -> f64| Series::line(name, row.iter().map(|cell| (cell.sample_cost, of(cell))));
        Panel::new(format!("Switching costs ×{}", row[0].switch_multiple), "Sample cost", "Reward")
            .log_x()
            .y_including([0.5, 0.75])
            .with(line("Optimum", |cell| cell.optimum).black())
            .with(line("Top 80 BMPS policies", |cell| cell.top_80.mean))
            .with(line("Best BMPS policy", |cell| cell.best.mean))
    };
    let shares = |name, of: fn(&Rewards) -> Estimate| {
        let points = cells.iter().map(|cell| (cell.sample_cost, 100.0 * of(cell).mean / cell.optimum));
        let panel = Panel::new(name, "Sample cost", "Share of the optimum (%)").log_x().y_including([96.0, 100.0]);
        panel.with(Series::scatter(name, points))
    };
    let shares = [shares("Top 80 BMPS policies", |cell| cell.top_80), shares("Best BMPS policy", |cell| cell.best)];
    let panels = cells.chunks(LOG_SAMPLE_COSTS.len()).map(rewards).chain(shares);
    Figure::new("Figure E: BMPS beside the optimum, for three Bernoulli items", panels).columns(4)
}
