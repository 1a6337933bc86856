//! Every policy's reward and samples, as one setting varies.

use super::{Benchmark, Entrant, Form, Options, PolicyName, Problem, benchmark::entrants};
use crate::{
    error::{Error, Result, finite, within},
    files::{Cell, Guard, Table, write_atomically},
    math::stats::Estimate,
    observer::Progress,
    report::{Figure, Panel, Series},
};
use serde::Serialize;
use std::{fmt, path::Path};

/// The episodes for each policy at each value, by default.
const ROLLOUTS: u64 = 20_000;
const MAX_POINTS: usize = 1000;
/// Values that span this factor or more are spaced and drawn by their logarithms.
const WIDE: f64 = 10.0;
/// The colours that can be told apart. Further policies are dashed.
const COLOURS: usize = 6;

/// A [`Benchmark`] at each of several values of a setting.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Sweep {
    /// The setting's name.
    pub setting: String,
    /// The results, by rising value.
    pub points: Vec<SweepPoint>,
}

/// One value of a [`Sweep`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SweepPoint {
    /// The value.
    pub value: f64,
    /// The policies at it.
    #[serde(flatten)]
    pub benchmark: Benchmark,
}

fn is_wide(low: f64, high: f64) -> bool {
    low > 0.0 && high >= WIDE * low
}

/// Benchmarks `policies`, as [`Problem::benchmark`] does, on the `problem` at each of the `values` of some
/// `setting`. Each takes 20,000 episodes by default, on the same random numbers.
pub fn sweep(
    setting: &str,
    values: &[f64],
    problem: &dyn Fn(f64) -> Result<Problem>,
    policies: &[PolicyName],
    beta: Option<f64>,
    options: Options,
) -> Result<Sweep> {
    let mut values = values.iter().map(|&value| finite(setting, value)).collect::<Result<Vec<_>>>()?;
    values.sort_by(f64::total_cmp);
    values.dedup();
    within("points", values.len(), 1..=MAX_POINTS)?;
    // A bad value is reported before any work.
    let problems = values.iter().map(|&value| problem(value)).collect::<Result<Vec<_>>>()?;
    let progress = Progress::start("Sweeping", (values.len() * entrants(policies).count()) as u64);
    let options = options.rollouts(options.rollouts.unwrap_or(ROLLOUTS));
    let point = |(value, problem): (f64, Problem)| {
        Ok(SweepPoint { value, benchmark: problem.compete(policies, beta, options, &progress)? })
    };
    Ok(Sweep { setting: setting.into(), points: values.into_iter().zip(problems).map(point).collect::<Result<_>>()? })
}

impl Problem {
    /// [`sweep`] over one of a built-in model's settings.
    pub fn sweep(
        &self,
        setting: &str,
        values: &[f64],
        policies: &[PolicyName],
        beta: Option<f64>,
        options: Options,
    ) -> Result<Sweep> {
        sweep(setting, values, &|value| self.with(setting, value), policies, beta, options)
    }

    /// So many `points` of a `setting` from `low` to `high`: by equal factors if they span a factor of ten or
    /// more, and whole if the setting is a count.
    pub fn spaced(&self, setting: &str, low: f64, high: f64, points: usize) -> Result<Vec<f64>> {
        let form = self.settings().map(|(entry, _)| entry.setting(setting)).transpose()?.map(|setting| setting.form);
        if finite(setting, low)? >= finite(setting, high)? {
            return Err(Error::parameter(setting, format!("must be swept from low to high, not from {low} to {high}")));
        }
        let last = within("points", points, 2..=MAX_POINTS)? - 1;
        let inner = (1..last).map(|point| {
            let share = point as f64 / last as f64;
            let value = if is_wide(low, high) { low * (high / low).powf(share) } else { low + (high - low) * share };
            // Without the rounding error, which would show in every table.
            if form == Some(Form::Count) { value.round() } else { format!("{value:.11e}").parse().unwrap_or(value) }
        });
        Ok([low].into_iter().chain(inner).chain([high]).collect())
    }
}

impl Sweep {
    /// The policies that took part at any value.
    fn policies(&self) -> impl Iterator<Item = PolicyName> {
        entrants(&[]).filter(|&name| self.points.iter().any(|point| point.entrant(name).is_some()))
    }

    /// A row for each value and policy.
    pub fn table(&self) -> Table {
        let columns = ["policy", "reward", "reward_se", "samples", "samples_se", "fixations", "fixations_se", "budget"];
        let mut table =
            Table::new([self.setting.as_str()].into_iter().chain(columns).chain(["optimum", "upper_bound"]));
        for SweepPoint { value, benchmark } in &self.points {
            for Entrant { policy, budget, reward, samples, fixations, .. } in &benchmark.policies {
                let means =
                    [reward, samples, fixations].into_iter().flat_map(|mean| [mean.mean, mean.se].map(Cell::from));
                let rest = [
                    (*budget).into(),
                    benchmark.optimum.map(|optimum| optimum.value).into(),
                    benchmark.upper_bound.into(),
                ];
                table.push([(*value).into(), policy.to_string().into()].into_iter().chain(means).chain(rest));
            }
        }
        table
    }

    /// Reward and samples against the setting.
    pub fn figure(&self, title: &str) -> Figure {
        let panel = |title: &str, of: fn(&Entrant) -> Estimate| {
            let panel = Panel::new(title, self.setting.replace('_', " "), title);
            let is_wide =
                self.points.first().zip(self.points.last()).is_some_and(|(low, high)| is_wide(low.value, high.value));
            let panel = if is_wide { panel.log_x() } else { panel };
            let mut colours = 0..;
            self.policies().fold(panel, |panel, name| {
                let mean = |point: &SweepPoint| point.entrant(name).map_or(f64::NAN, |entrant| of(entrant).mean);
                let points = self.points.iter().map(|point| (point.value, mean(point)));
                panel.with(match (name != PolicyName::Optimal).then(|| colours.next()).flatten() {
                    None => Series::line(name.to_string(), points).black(),
                    Some(colour @ ..COLOURS) => Series::line(name.to_string(), points).coloured(colour),
                    Some(colour) => Series::dashed(name.to_string(), points).coloured(colour % COLOURS),
                })
            })
        };
        let mut rewards = panel("Reward", |entrant| entrant.reward);
        if self.points.iter().any(|point| point.benchmark.optimum.is_none() && point.benchmark.upper_bound.is_some()) {
            let bounds = self.points.iter().map(|point| (point.value, point.benchmark.upper_bound.unwrap_or(f64::NAN)));
            rewards = rewards.with(Series::dashed("upper bound", bounds).black());
        }
        Figure::new(title, [rewards, panel("Samples", |entrant| entrant.samples)])
    }

    /// The guard on what [`save`](Self::save) writes.
    pub fn guard(folder: impl AsRef<Path>) -> Guard {
        Guard::new().folder(folder, ["sweep.svg", "sweep.csv"])
    }

    /// Saves the figure under this `title` as `sweep.svg`, and the table as `sweep.csv`, in `folder`.
    pub fn save(&self, folder: impl AsRef<Path>, title: &str) -> Result<()> {
        let svg = self.figure(title).to_svg();
        write_atomically(folder.as_ref().join("sweep.svg"), |file| file.write_all(svg.as_bytes()))?;
        self.table().save_csv(folder.as_ref().join("sweep.csv"))
    }
}

/// Shows each policy's reward at each value.
impl fmt::Display for Sweep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values = self.points.iter().map(|point| Cell::from(point.value).to_string());
        let mut table = Table::new([format!("reward at {}", self.setting)].into_iter().chain(values));
        for name in self.policies() {
            let rewards = self.points.iter().map(|point| point.entrant(name).map(|entrant| entrant.reward.mean).into());
            table.push([name.to_string().into()].into_iter().chain(rewards));
        }
        table.fmt(f)
    }
}

impl SweepPoint {
    fn entrant(&self, name: PolicyName) -> Option<&Entrant> {
        self.benchmark.policies.iter().find(|entrant| entrant.policy == name)
    }
}
