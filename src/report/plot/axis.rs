//! Axes: a finite range that holds the data, with round ticks.

use plotters::coord::{
    ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter},
    types::RangedCoordf64,
};
use std::ops::Range;

/// The most round ticks on an axis.
const TICKS: usize = 7;
/// The largest size of number drawn, so that the width of any range is finite.
const LARGEST: f64 = 1e300;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Axis {
    pub label: String,
    pub logarithmic: bool,
    pub included: Vec<f64>,
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    pub fn new(label: String) -> Self {
        Self { label, logarithmic: false, included: Vec::new(), ticks: Vec::new() }
    }

    /// Where `value` lies along the axis, if it can be drawn.
    pub fn position(&self, value: f64) -> Option<f64> {
        Some(if self.logarithmic { value.log10() } else { value }).filter(|position| position.abs() <= LARGEST)
    }

    /// The range that holds `values`, with this share of its width as a margin on each side.
    pub fn scale(&self, values: impl Iterator<Item = f64>, margin: f64) -> Scale {
        let values = values.chain(self.included.iter().copied()).chain(self.ticks.iter().map(|tick| tick.0));
        let extremes = values.filter_map(|value| self.position(value)).map(|position| (position, position));
        let (low, high) = extremes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0));
        let size = low.abs().max(high.abs());
        let margin = match high - low {
            width if width > (1e-9 * size).max(1e-100) => margin * width,
            _ if size > 1e-100 => 0.5 * size,
            _ => 1.0,
        };
        let range = low - margin..high + margin;
        let ticks = if !self.ticks.is_empty() {
            self.ticks.iter().filter_map(|(value, label)| Some((self.position(*value)?, label.clone()))).collect()
        } else if self.logarithmic {
            logarithmic_ticks(&range)
        } else {
            round_numbers(range.clone()).into_iter().map(|value| (value, label(value))).collect()
        };
        Scale { range, ticks }
    }
}

fn round_numbers(range: Range<f64>) -> Vec<f64> {
    let step = (range.end - range.start) / TICKS as f64;
    let power = 10f64.powf(step.log10().floor());
    let step = power * [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= step).unwrap_or(10.0);
    let multiples = (0..=TICKS).map(|index| ((range.start / step).ceil() + index as f64) * step);
    multiples.filter(|&value| value <= range.end).collect()
}

/// Powers of ten where there are enough of them, then their doubles and halves, then round numbers.
fn logarithmic_ticks(range: &Range<f64>) -> Vec<(f64, String)> {
    let powers = range.start.floor() as i32..=range.end.ceil() as i32;
    let stride = powers.clone().count().div_ceil(TICKS + 1) as i32;
    let multiples = |factors: &[f64]| -> Vec<f64> {
        let powers = powers.clone().filter(|power| power % stride == 0);
        let values = powers.flat_map(|power| factors.iter().map(move |factor| factor * 10f64.powi(power)));
        values.filter(|value| range.contains(&value.log10())).collect()
    };
    let candidates = [multiples(&[1.0]), multiples(&[1.0, 3.0]), multiples(&[1.0, 2.0, 5.0])];
    let values = candidates
        .into_iter()
        .find(|values| values.len() >= 3)
        .unwrap_or_else(|| round_numbers(10f64.powf(range.start)..10f64.powf(range.end).min(LARGEST)));
    values.into_iter().map(|value| (value.log10(), label(value))).filter(|tick| tick.0.is_finite()).collect()
}

/// The shortest form of a round number, with a true minus sign.
fn label(value: f64) -> String {
    let value = format!("{value:.11e}").parse().unwrap_or(value) + 0.0;
    let is_plain = value == 0.0 || (1e-4..1e6).contains(&value.abs());
    if is_plain { format!("{value}") } else { format!("{value:e}") }.replace('-', "−")
}

/// A range of positions and its labelled ticks, as plotters wants them.
pub(super) struct Scale {
    range: Range<f64>,
    ticks: Vec<(f64, String)>,
}

impl Scale {
    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.ticks.iter().map(|tick| tick.1.as_str())
    }
}

impl Ranged for Scale {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, position: &f64, pixels: (i32, i32)) -> i32 {
        RangedCoordf64::from(self.range()).map(position, pixels)
    }

    fn key_points<Hint: KeyPointHint>(&self, _: Hint) -> Vec<f64> {
        self.ticks.iter().map(|tick| tick.0).collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Scale {
    fn format_ext(&self, position: &f64) -> String {
        self.ticks.iter().find(|tick| tick.0 == *position).map(|tick| tick.1.clone()).unwrap_or_default()
    }
}
