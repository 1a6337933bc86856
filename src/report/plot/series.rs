//! What a panel draws.

/// A point, with NaN for what it does not have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Point {
    pub x: f64,
    pub y: f64,
    pub low: f64,
    pub high: f64,
    /// The probability that a tile shows.
    pub value: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mark {
    Line,
    Dashes,
    Band,
    Intervals,
    Scatter,
    /// A heat map of cells with this width and height.
    Tiles(f64, f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ink {
    /// The colour that the figure gives to the series' name.
    ByName,
    Black,
    Palette(usize),
}

/// Named points, and how to mark them.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    pub(super) name: String,
    pub(super) mark: Mark,
    pub(super) points: Vec<Point>,
    pub(super) ink: Ink,
}

impl Series {
    /// A line through `(x, y)` points, broken at any that cannot be drawn.
    pub fn line(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::plain(name, Mark::Line, points)
    }

    /// A dashed [`line`](Self::line), for a bound or a reference.
    pub fn dashed(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::plain(name, Mark::Dashes, points)
    }

    /// A small translucent dot at each `(x, y)`.
    pub fn scatter(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::plain(name, Mark::Scatter, points)
    }

    /// A dot with an error bar at each `(x, y, low, high)`.
    pub fn intervals(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64, f64, f64)>) -> Self {
        Self::new(name, Mark::Intervals, points)
    }

    /// A line through `(x, y, low, high)` points, shaded from `low` to `high`.
    pub fn band(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64, f64, f64)>) -> Self {
        Self::new(name, Mark::Band, points)
    }

    /// The same series in black, the colour of people's data and of references.
    #[must_use]
    pub fn black(self) -> Self {
        Self { ink: Ink::Black, ..self }
    }

    /// The same series in this colour of the palette, whatever else its figure holds.
    pub(crate) fn coloured(self, index: usize) -> Self {
        Self { ink: Ink::Palette(index), ..self }
    }

    /// A heat map of `(x, y, probability)` cells of one size.
    pub(crate) fn tiles(name: &str, (width, height): (f64, f64), cells: impl Iterator<Item = (f64, f64, f64)>) -> Self {
        let points = cells.map(|(x, y, value)| Point { x, y, low: f64::NAN, high: f64::NAN, value }).collect();
        Self { name: name.into(), mark: Mark::Tiles(width, height), points, ink: Ink::ByName }
    }

    pub(super) fn is_tiled(&self) -> bool {
        matches!(self.mark, Mark::Tiles(..))
    }

    fn plain(name: impl Into<String>, mark: Mark, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(name, mark, points.into_iter().map(|(x, y)| (x, y, f64::NAN, f64::NAN)))
    }

    fn new(name: impl Into<String>, mark: Mark, points: impl IntoIterator<Item = (f64, f64, f64, f64)>) -> Self {
        let points = points.into_iter().map(|(x, y, low, high)| Point { x, y, low, high, value: f64::NAN }).collect();
        Self { name: name.into(), mark, points, ink: Ink::ByName }
    }
}
