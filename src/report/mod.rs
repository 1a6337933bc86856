//! Behavioural measures, plots and the HTML report.

mod plot;

pub use plot::{Figure, Panel, Series};
