//! Estimates against the truths that they were recovered from.

use super::{Figure, Panel, Series};
use crate::fit::{RecoveredDesign, RecoveredParameter, Recovery};
use statrs::statistics::Statistics;

/// A row of scatter plots for each design of a parameter recovery, a panel a parameter.
pub fn recovery_figure(recovery: &Recovery) -> Figure {
    let panels = recovery
        .designs
        .iter()
        .flat_map(|design| design.parameters.iter().chain(&design.effects).map(move |one| panel(design, one)));
    let columns = recovery.designs.first().map_or(1, |design| design.parameters.len() + design.effects.len());
    Figure::new("Parameter recovery", panels).columns(columns)
}

/// The share of studies that found each effect, against their number of subjects.
pub fn power_figure(recovery: &Recovery) -> Figure {
    let mut powers = Vec::from_iter(recovery.powers());
    powers.sort_by_key(|&(design, effect, _)| (effect, design.subjects));
    let sizes = || recovery.designs.iter().filter_map(|design| design.subjects);
    let ends = sizes().min().into_iter().chain(sizes().max()).map(|subjects| (subjects as f64, 0.8));
    let mut panel = Panel::new("", "Subjects", "Share of studies that find the effect").y_including([0.0, 1.0]);
    for effect in powers.chunk_by(|a, b| a.1 == b.1) {
        let points = || {
            effect.iter().map(|(design, _, power)| (design.subjects.unwrap_or(0) as f64, power.mean, 1.96 * power.se))
        };
        let intervals = points()
            .map(|(subjects, power, reach)| (subjects, power, (power - reach).max(0.0), (power + reach).min(1.0)));
        let name = effect[0].1.split('[').next().unwrap_or_default().replace('_', " ");
        panel = panel
            .with(Series::line(&name, points().map(|point| (point.0, point.1))))
            .with(Series::intervals(name, intervals));
    }
    Figure::new("Power", [panel.with(Series::dashed("80%", ends).black())])
}

fn panel(design: &RecoveredDesign, recovered: &RecoveredParameter) -> Panel {
    let RecoveredParameter { parameter, truths, estimates, correlation, .. } = recovered;
    let (name, ends) = (parameter.name.replace('_', " "), [parameter.low, parameter.high]);
    if ends[0] == ends[1] {
        let studies = (1..).map(f64::from).zip(estimates.iter().copied());
        let truth = [1.0, estimates.len() as f64].map(|study| (study, ends[0]));
        let panel = Panel::new(&design.name, "Study", format!("Estimated {name}")).with(Series::scatter("", studies));
        return panel.with(Series::dashed("perfect recovery", truth).black());
    }
    let slope = truths.covariance(estimates) / truths.variance();
    let trend = ends.map(|truth| (truth, estimates.mean() + slope * (truth - truths.mean())));
    let correlation = correlation.map_or(String::new(), |correlation| format!(", r = {correlation:.2}"));
    Panel::new(format!("{}{correlation}", design.name), format!("True {name}"), format!("Estimated {name}"))
        .with(Series::scatter("", truths.iter().copied().zip(estimates.iter().copied())))
        .with(Series::dashed("perfect recovery", ends.map(|end| (end, end))).black())
        .with(Series::line("linear trend", trend))
}
