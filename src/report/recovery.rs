//! Estimates against the truths that they were recovered from.

use super::{Figure, Panel, Series};
use crate::fit::{RecoveredDesign, RecoveredParameter, Recovery};
use statrs::statistics::Statistics;

/// A row of scatter plots for each design of a parameter recovery, a panel a parameter.
pub fn recovery_figure(recovery: &Recovery) -> Figure {
    let panels = recovery.designs.iter().flat_map(|design| design.parameters.iter().map(move |one| panel(design, one)));
    let columns = recovery.designs.first().map_or(1, |design| design.parameters.len());
    Figure::new("Parameter recovery", panels).columns(columns)
}

fn panel(design: &RecoveredDesign, recovered: &RecoveredParameter) -> Panel {
    let RecoveredParameter { parameter, truths, estimates, correlation, .. } = recovered;
    let (name, ends) = (parameter.name.replace('_', " "), [parameter.low, parameter.high]);
    let slope = truths.covariance(estimates) / truths.variance();
    let trend = ends.map(|truth| (truth, estimates.mean() + slope * (truth - truths.mean())));
    let correlation = correlation.map_or(String::new(), |correlation| format!(", r = {correlation:.2}"));
    Panel::new(format!("{}{correlation}", design.name), format!("True {name}"), format!("Estimated {name}"))
        .with(Series::scatter("", truths.iter().copied().zip(estimates.iter().copied())))
        .with(Series::dashed("perfect recovery", ends.map(|end| (end, end))).black())
        .with(Series::line("linear trend", trend))
}
