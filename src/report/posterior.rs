//! A fit's uncertainty: its intervals, its subjects, its effects, pairs of its parameters, and its chains.

use super::{Panel, Series};
use crate::{
    fit::{Draws, Fit, GroupFit, Parameter, ParameterEstimate, Scale},
    math::stats::quantile,
};

const BINS: usize = 30;
/// The draws in a scatter plot, and of each chain in a trace.
const DOTS: usize = 300;
/// The most parameters whose pairs are drawn.
const PAIRED: usize = 6;
/// The most groups in a panel; of more, evenly spaced ones are drawn.
const GROUPS: usize = 120;

/// A row of panels, with what to call its files and what to say of it.
pub(super) struct Row {
    pub name: &'static str,
    pub title: &'static str,
    pub caption: &'static str,
    pub panels: Vec<Panel>,
}

/// The rows that `fit` has panels for.
pub(super) fn rows(fit: &Fit) -> Vec<Row> {
    let (estimates, draws) = (fit.estimates(), fit.draws.as_ref());
    let free = Vec::from_iter(fit.parameters().iter().enumerate().filter(|(_, parameter)| parameter.is_free()));
    let drawn = |name: &str| draws.and_then(|draws| draws.of(name));
    let of_parameter =
        |&(index, own): &(usize, &Parameter)| Some(density(&estimates[index], drawn(&own.name)?, own.scale()));
    let effects = fit.effects.iter().filter_map(|effect| {
        let panel = density(&effect.difference, drawn(&effect.difference.name)?, Scale::Linear);
        Some(panel.with(Series::dashed("no effect", [(0.0, 0.0), (0.0, 1.0)]).black()))
    });
    let paired = &free[..free.len().min(PAIRED)];
    let pairs = paired.iter().enumerate().flat_map(|(at, x)| paired[at + 1..].iter().map(move |y| (x.1, y.1)));
    let of_groups = |&(index, own): &(usize, &Parameter)| groups(fit, index, own, estimates[index].mean);
    let chains = draws.filter(|_| fit.population.is_some());
    let rows = [
        Row {
            name: "interval",
            title: "Intervals",
            caption: "Draws of each parameter. The dot is its estimate, and the line through it the 95% interval.",
            panels: free.iter().filter_map(of_parameter).collect(),
        },
        Row {
            name: "effect",
            title: "Effects",
            caption: "Draws of each difference from the first level, with its estimate and 95% interval. The dashes mark no effect.",
            panels: effects.collect(),
        },
        Row {
            name: "groups",
            title: if fit.population.is_some() { "Subjects and their shrinkage" } else { "Groups" },
            caption: "Each one's estimate and 95% interval, in order; the dashes are the estimate for all. In a hierarchical \
                      fit, coloured dots are what a subject's own trials suggest without the population.",
            panels: free.iter().filter(|_| fit.fitted_groups().count() > 1).map(of_groups).collect(),
        },
        Row {
            name: "pair",
            title: "Pairs of parameters",
            caption: "Draws of two parameters. Where they lean, the data tell the two apart less well than they fix a mix of them.",
            panels: pairs.filter_map(|(x, y)| Some(pair(x, drawn(&x.name)?, y, drawn(&y.name)?))).collect(),
        },
        Row {
            name: "chains",
            title: "Chains",
            caption: "Each colour is a chain. Chains that have converged cover one another, and have no trend.",
            panels: chains
                .iter()
                .flat_map(|draws| (0..draws.names.len()).map(|quantity| trace(draws, quantity)))
                .collect(),
        },
    ];
    rows.into_iter().filter(|row| !row.panels.is_empty()).collect()
}

fn label(name: &str) -> String {
    name.replace('_', " ")
}

fn density(estimate: &ParameterEstimate, draws: &[f32], scale: Scale) -> Panel {
    let scale = if scale == Scale::Log { scale } else { Scale::Linear };
    let mut places = Vec::from_iter(draws.iter().map(|&draw| scale.place(f64::from(draw))));
    places.sort_by(f64::total_cmp);
    let (low, high) = (quantile(&places, 0.002), quantile(&places, 0.998));
    let edge = |bin: usize| low + (high - low) * bin as f64 / BINS as f64;
    let count = |bin: usize| {
        (places.partition_point(|&at| at <= edge(bin + 1)) - places.partition_point(|&at| at < edge(bin))) as f64
    };
    let most = (0..BINS).map(count).fold(1.0, f64::max);
    let bins = (0..BINS).map(|bin| (scale.value(0.5 * (edge(bin) + edge(bin + 1))), count(bin) / most));
    // A one-sided interval runs to the edge of the draws.
    let ends =
        estimate.interval.into_iter().flatten().map(|end| (end.max(scale.value(low)).min(scale.value(high)), 0.05));
    let panel = Panel::new(label(&estimate.name), label(&estimate.name), "Density, against its peak")
        .with(Series::band("draws", bins.map(|(at, height)| (at, height, 0.0, height))))
        .with(Series::line("95% interval", ends).black())
        .with(Series::intervals("estimate", [(estimate.mean, 0.05, 0.05, 0.05)]).black());
    if scale == Scale::Log { panel.log_x() } else { panel }
}

fn groups(fit: &Fit, index: usize, parameter: &Parameter, overall: f64) -> Panel {
    let mut all: Vec<(&GroupFit, &ParameterEstimate)> =
        fit.fitted_groups().filter_map(|group| Some((group, group.estimates.get(index)?))).collect();
    all.sort_by(|a, b| a.1.mean.total_cmp(&b.1.mean));
    let ranked = || (1..).map(f64::from).zip(&all).step_by(all.len().div_ceil(GROUPS).max(1));
    let intervals = ranked().map(|(rank, (_, own))| {
        let [low, high] = own.interval.unwrap_or([own.mean - own.sd, own.mean + own.sd]);
        (rank, own.mean, low, high)
    });
    let alone = ranked().filter_map(|(rank, (group, _))| Some((rank, *group.unpooled.get(index)?)));
    let panel = Panel::new(label(&parameter.name), "Rank", label(&parameter.name))
        .with(Series::dashed("all", [(1.0, overall), (all.len() as f64, overall)]).black())
        .with(Series::intervals("estimate", intervals).black())
        .with(Series::intervals("own trials alone", alone.map(|(rank, own)| (rank, own, own, own))).coloured(1));
    if parameter.scale() == Scale::Log { panel.log_y() } else { panel }
}

fn pair(x: &Parameter, xs: &[f32], y: &Parameter, ys: &[f32]) -> Panel {
    let dots = xs.iter().zip(ys).step_by(xs.len().div_ceil(DOTS).max(1)).map(|(&x, &y)| (f64::from(x), f64::from(y)));
    let title = format!("{} and {}", label(&x.name), label(&y.name));
    Panel::new(title, label(&x.name), label(&y.name)).with(Series::scatter("draws", dots))
}

fn trace(draws: &Draws, quantity: usize) -> Panel {
    let (name, values) = (label(&draws.names[quantity]), &draws.values[quantity]);
    let with_chain = |panel: Panel, (chain, own): (usize, &[f32])| {
        let steps =
            (1..).map(f64::from).zip(own.iter().map(|&draw| f64::from(draw))).step_by(own.len().div_ceil(DOTS / 3));
        panel.with(Series::line(format!("chain {}", chain + 1), steps).coloured(chain))
    };
    values.chunks(values.len() / draws.chains).enumerate().fold(Panel::new(&name, "Draw", "Value"), with_chain)
}
