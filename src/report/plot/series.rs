//! What a panel draws.

/// A point, with NaN for the ends of an interval that it does not have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Point {
    pub x: f64,
    pub y: f64,
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mark {
    Line,
    Dashes,
    Band,
    Intervals,
    Scatter,
}

/// Named points, and how to mark them.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    pub(super) name: String,
    pub(super) mark: Mark,
    pub(super) points: Vec<Point>,
    pub(super) is_black: bool,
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
        Self { is_black: true, ..self }
    }

    fn plain(name: impl Into<String>, mark: Mark, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(name, mark, points.into_iter().map(|(x, y)| (x, y, f64::NAN, f64::NAN)))
    }

    fn new(name: impl Into<String>, mark: Mark, points: impl IntoIterator<Item = (f64, f64, f64, f64)>) -> Self {
        let points = points.into_iter().map(|(x, y, low, high)| Point { x, y, low, high }).collect();
        Self { name: name.into(), mark, points, is_black: false }
    }
}
