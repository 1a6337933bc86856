//! Figures: panels of series, saved as SVG with their numbers as CSV.

mod axis;
mod draw;
mod legend;
mod series;
mod style;

pub use series::Series;
pub(super) use style::css_colour;

use crate::{
    error::Result,
    files::{Cell, Table, write_atomically},
};
use axis::Axis;
use std::path::Path;

/// One pair of axes and what is drawn on them. The axes grow to hold every series.
#[derive(Clone, Debug, PartialEq)]
pub struct Panel {
    title: String,
    x: Axis,
    y: Axis,
    series: Vec<Series>,
}

impl Panel {
    /// An empty panel. Put the units in the labels.
    pub fn new(title: impl Into<String>, x_label: impl Into<String>, y_label: impl Into<String>) -> Self {
        Self { title: title.into(), x: Axis::new(x_label.into()), y: Axis::new(y_label.into()), series: Vec::new() }
    }

    /// The same panel, with `series` drawn over the earlier ones.
    #[must_use]
    pub fn with(mut self, series: Series) -> Self {
        self.series.push(series);
        self
    }

    /// The same panel on a logarithmic x axis, which leaves out what is not positive.
    #[must_use]
    pub fn log_x(mut self) -> Self {
        self.x.logarithmic = true;
        self
    }

    /// The same panel on a logarithmic y axis, which leaves out what is not positive.
    #[must_use]
    pub fn log_y(mut self) -> Self {
        self.y.logarithmic = true;
        self
    }

    /// The same panel, with a y axis that reaches at least these `values`.
    #[must_use]
    pub fn y_including(mut self, values: impl IntoIterator<Item = f64>) -> Self {
        self.y.included.extend(values);
        self
    }

    /// The same panel, with these ticks and their labels in place of round numbers on the x axis.
    #[must_use]
    pub fn x_ticks(mut self, ticks: impl IntoIterator<Item = (f64, impl Into<String>)>) -> Self {
        self.x.ticks = ticks.into_iter().map(|(at, label)| (at, label.into())).collect();
        self
    }

    /// The panel alone, for a page that has its own legend.
    pub(super) fn to_svg(&self) -> String {
        draw::lone_panel(self)
    }

    /// Every y and end of an interval.
    pub(super) fn y_values(&self) -> impl Iterator<Item = f64> {
        self.series.iter().flat_map(|series| &series.points).flat_map(|point| [point.y, point.low, point.high])
    }
}

/// A grid of panels under one title and legend.
///
/// Series of one name share a colour and a legend entry; a series whose name is empty has no entry.
/// The colours are Okabe and Ito's, which colour-blind readers can tell apart. A number that is NaN
/// or infinite is not drawn.
///
/// ```
/// use metamdp::report::{Figure, Panel, Series};
/// let panel = Panel::new("Three items", "Sample cost", "Reward")
///     .log_x()
///     .with(Series::line("optimum", [(0.001, 0.72), (0.01, 0.63)]))
///     .with(Series::intervals("BMPS", [(0.001, 0.71, 0.70, 0.72), (0.01, 0.62, 0.61, 0.63)]));
/// let figure = Figure::new("Reward against cost", [panel]);
/// assert!(figure.to_svg().contains("Sample cost"));
/// assert_eq!(figure.table().rows().len(), 4);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    title: String,
    panels: Vec<Panel>,
    columns: usize,
}

impl Figure {
    /// A figure of these panels, up to three in a row. The title may be empty.
    pub fn new(title: impl Into<String>, panels: impl IntoIterator<Item = Panel>) -> Self {
        Self { title: title.into(), panels: panels.into_iter().collect(), columns: 3 }
    }

    /// The same figure, with up to `columns` panels in a row.
    #[must_use]
    pub fn columns(self, columns: usize) -> Self {
        Self { columns, ..self }
    }

    /// The figure as an SVG document.
    pub fn to_svg(&self) -> String {
        draw::figure(self)
    }

    /// The numbers drawn: a row a point, under `panel`, `series`, `x`, `y`, `low` and `high`.
    pub fn table(&self) -> Table {
        let is_tiled = self.panels.iter().flat_map(|panel| &panel.series).any(Series::is_tiled);
        let mut table =
            Table::new(["panel", "series", "x", "y", "low", "high"].into_iter().chain(is_tiled.then_some("value")));
        for panel in &self.panels {
            for series in &panel.series {
                for point in &series.points {
                    let names = [panel.title.as_str(), series.name.as_str()].map(Cell::from);
                    let numbers = [point.x, point.y, point.low, point.high, point.value].map(Cell::from);
                    table.push(names.into_iter().chain(numbers));
                }
            }
        }
        table
    }

    /// Saves `name.svg` and `name.csv` in `folder`, which is made if need be.
    pub fn save(&self, folder: impl AsRef<Path>, name: &str) -> Result<()> {
        let path = |extension| folder.as_ref().join(format!("{name}.{extension}"));
        write_atomically(path("svg"), |file| file.write_all(self.to_svg().as_bytes()))?;
        self.table().save_csv(path("csv"))
    }
}
