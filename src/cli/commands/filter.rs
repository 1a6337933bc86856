//! `metamdp filter`.

use crate::{
    cli::{
        context::Context,
        flags::{
            data::SheetFlags,
            forgetting::{Layers, PriorFlags, as_flags, layers_and_retention},
        },
    },
    data::read_series,
    error::{Error, Result},
    files::{Cell, Guard, Table, write_atomically},
    item::ItemBelief,
    learning::{Filter, FilterSettings, FilterStep, Forgetting},
    models::NormalInverseGamma,
    observer::warn,
    report::{Figure, Panel, Series},
};
use serde::Serialize;
use serde_json::Value;
use std::path::{Path, PathBuf};

const MAX_STEPS: usize = 1_000_000;
/// The most steps shown from each end of a series.
const SHOWN: usize = 25;
/// A plot keeps a few steps from each of so many stretches of the series.
const STRETCHES: usize = 1000;

/// Track the level of a series, learning how much of its past to forget
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp filter examples/simulated_rewards.csv --column reward --out filtered")]
pub struct Flags {
    /// A CSV or .xlsx file with a row for each step, in order, up to a million
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// The column that holds the series
    #[arg(long, value_name = "NAME")]
    column: String,
    /// The layers of adaptive forgetting
    #[arg(long, value_name = "N", default_value = "2")]
    layers: Layers,
    /// Keep this fixed share of the past at each step instead; 1 never forgets
    #[arg(long, value_name = "W", conflicts_with = "layers")]
    retention: Option<f64>,
    /// Save every step as steps.csv, and a plot as steps.svg, in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    sheet: SheetFlags,
    #[command(flatten)]
    priors: PriorFlags,
}

#[derive(Serialize)]
struct Step {
    /// From 1.
    #[serde(rename = "step")]
    number: usize,
    value: f64,
    mean: f64,
    sd: f64,
    sigma: f64,
    forgetting: f64,
    elbo: f64,
    #[serde(skip)]
    converged: bool,
}

/// What `--json` prints. As a [`Value`], a million steps would take a gigabyte.
#[derive(Serialize)]
struct Document<'a> {
    column: &'a str,
    layers: Option<usize>,
    retention: Option<f64>,
    priors: Value,
    elbo: f64,
    steps: &'a [Step],
}

pub fn outputs(flags: &Flags) -> Guard {
    flags.out.iter().fold(Guard::new(), |guard, out| guard.folder(out, ["steps.csv", "steps.svg"]))
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let settings = flags.priors.settings(flags.retention.map_or(flags.layers.into(), Forgetting::Fixed))?;
    let series = read_series(&flags.file, &flags.column, &flags.sheet.clone().into())?;
    let (steps, prior) = track(flags, settings, &series)?;
    warn_of_unsuited_prior(&series, prior);
    if let Some(step) = steps.iter().find(|step| !step.converged) {
        warn(format_args!("the variational search did not settle at step {}, and kept its best point", step.number));
    }
    if let Some(folder) = &flags.out {
        save(flags, &steps, folder)?;
    }

    let elbo: f64 = steps.iter().map(|step| step.elbo).sum();
    if context.wants_json() {
        let (layers, retention) = layers_and_retention(settings.forgetting);
        let priors = flags.priors.json(prior);
        let document = Document { column: &flags.column, layers, retention, priors, elbo, steps: &steps };
        return context.write(&|out| {
            serde_json::to_writer_pretty(&mut *out, &document)?;
            writeln!(out)
        });
    }
    let is_shown = |step: &&Step| step.number <= SHOWN || step.number + SHOWN > steps.len();
    let mut text = table(steps.iter().filter(is_shown)).to_string();
    if steps.len() > 2 * SHOWN {
        text += &format!("(the first and last {SHOWN} of {} steps; --out and --json give all)\n", steps.len());
    }
    context.print(format_args!(
        "{text}\nprior: {}\nforgetting: {}; elbo in all: {elbo:.2}",
        as_flags(prior),
        settings.forgetting
    ))
}

/// Each step, and the prior that the series settled.
fn track(flags: &Flags, settings: FilterSettings, series: &[f64]) -> Result<(Vec<Step>, NormalInverseGamma)> {
    let (file, length) = (flags.file.display(), series.len());
    if length > MAX_STEPS {
        return Err(Error::TooLarge(format!("{file} has {length} steps, and the limit is a million; split it")));
    }
    let mut steps = Vec::with_capacity(length);
    let keep = |FilterStep { mean, sd, sigma, forgetting, elbo, converged, .. }| {
        let (number, value) = (steps.len() + 1, series[steps.len()]);
        steps.push(Step { number, value, mean, sd, sigma, forgetting, elbo, converged });
    };
    match Filter::track(settings, flags.priors.open(), series, keep) {
        Err(Error::Data(cause)) => Err(Error::Data(format!("{file}, column {}: {cause}", flags.column))),
        prior => Ok((steps, prior?)),
    }
}

fn table<'a>(steps: impl IntoIterator<Item = &'a Step>) -> Table {
    let mut table = Table::new(["step", "value", "mean", "sd", "sigma", "forgetting", "elbo"]);
    for &Step { number, value, mean, sd, sigma, forgetting, elbo, .. } in steps {
        table.push([number as f64, value, mean, sd, sigma, forgetting, elbo].map(Cell::from));
    }
    table
}

/// Forgetting mixes the prior back in at every step, so a prior in the wrong units never washes out.
fn warn_of_unsuited_prior(series: &[f64], prior: NormalInverseGamma) {
    let median = |mut values: Vec<f64>| {
        let middle = values.len() / 2;
        *values.select_nth_unstable_by(middle, f64::total_cmp).1
    };
    if series.len() < 10 {
        return;
    }
    let level = median(series.to_vec());
    // For Gaussian noise, the median square of a step is 0.91 of the variance; outliers and changes barely move it.
    let variance = median(series.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).collect()) / 0.91;
    let expected = (prior.beta() + 0.5 * prior.kappa().min(1.0) * (level - prior.mean()).powi(2)) / prior.alpha();
    if variance > 0.0 && !(0.01..100.0).contains(&(expected / variance)) {
        let [level, noise, beta] = [level, variance.sqrt(), variance * (prior.alpha() - 1.0).max(0.5)].map(Cell::from);
        warn(format_args!(
            "the prior does not suit a series near {level} with noise of about {noise}, which distorts the \
             uncertainty and the forgetting; try --prior-mean={level} --prior-beta={beta}"
        ));
    }
}

fn save(flags: &Flags, steps: &[Step], folder: &Path) -> Result<()> {
    table(steps).save_csv(folder.join("steps.csv"))?;
    write_atomically(folder.join("steps.svg"), |file| file.write_all(figure(&flags.column, steps).to_svg().as_bytes()))
}

fn figure(column: &str, steps: &[Step]) -> Figure {
    let drawn: Vec<&Step> = steps.chunks(steps.len().div_ceil(STRETCHES)).flat_map(extremes).collect();
    let points = |of: fn(&Step) -> f64| drawn.iter().map(move |step| (step.number as f64, of(step)));
    let band =
        drawn.iter().map(|&&Step { number, mean, sd, .. }| (number as f64, mean, mean - 2.0 * sd, mean + 2.0 * sd));
    let level = Panel::new("Level", "Step", column)
        .with(Series::scatter("", points(|step| step.value)))
        .with(Series::band("mean ± 2 sd", band));
    let uncertainty = Panel::new("Uncertainty", "Step", "Standard deviation")
        .y_including([0.0])
        .with(Series::line("sd of the level", points(|step| step.sd)))
        .with(Series::line("sigma of the noise", points(|step| step.sigma)));
    let forgetting = Panel::new("Forgetting", "Step", "Share of the past dropped")
        .y_including([0.0])
        .with(Series::line("forgetting", points(|step| step.forgetting)));
    Figure::new("", [level, uncertainty, forgetting])
}

/// The steps of a stretch that a plot must not miss: its lowest, its highest, and the one that forgot most.
fn extremes(stretch: &[Step]) -> Vec<&Step> {
    let measures: [fn(&Step) -> f64; 3] = [|step| -step.value, |step| step.value, |step| step.forgetting];
    let highest = |of: fn(&Step) -> f64| stretch.iter().max_by(|a, b| of(a).total_cmp(&of(b)));
    let mut kept: Vec<&Step> = measures.into_iter().filter_map(highest).collect();
    kept.sort_by_key(|step| step.number);
    kept.dedup_by_key(|step| step.number);
    kept
}
