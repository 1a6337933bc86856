//! A function of the differences between two or three means, on a lattice.

/// The lattice points from `low` to `high`, which include 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Span {
    pub low: i32,
    pub high: i32,
}

impl Span {
    pub fn widened(self, margin: i32) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }

    pub fn points(self) -> std::ops::Range<i32> {
        self.low..self.high + 1
    }

    /// Whether `inner` ends short of both ends.
    pub fn surrounds(self, inner: Self) -> bool {
        self.low < inner.low && inner.high < self.high
    }

    fn len(self) -> usize {
        (self.high - self.low + 1) as usize
    }

    /// The position of the nearest point to `point`.
    fn position(self, point: i32) -> usize {
        (point.min(self.high) - self.low).max(0) as usize
    }

    /// The positions on either side of `point`, and how far it is towards the second.
    #[inline]
    fn bracket(self, point: f64) -> ([usize; 2], f64) {
        let (offset, last) = (point - f64::from(self.low), f64::from(self.high - self.low));
        let offset = if offset > 0.0 { offset } else { 0.0 };
        let offset = if offset < last { offset } else { last };
        let below = offset as i32;
        ([below as usize, (below + 1).min(self.high - self.low) as usize], offset - f64::from(below))
    }

    /// The span without the points at each end that are `alike` the outermost one.
    fn trimmed(self, alike: impl Fn(i32, i32) -> bool) -> Self {
        let low = (self.low + 1..=0).take_while(|&point| alike(self.low, point)).last();
        let high = (0..self.high).rev().take_while(|&point| alike(self.high, point)).last();
        Self { low: low.unwrap_or(self.low), high: high.unwrap_or(self.high) }
    }
}

/// Values as one item sees them. A row is its *lead* over the better of its rivals; a column is the
/// *split*, the first rival's mean less the second's. With two items there is one column.
///
/// Beyond its edges a grid is constant: an item that trails far behind may as well trail by a little less.
#[derive(Clone, Debug)]
pub(super) struct Grid<T = f32> {
    pub leads: Span,
    pub splits: Span,
    values: Box<[T]>,
}

impl<T: Copy + Into<f64>> Grid<T> {
    pub fn at(&self, lead: i32, split: i32) -> T {
        self.values[self.leads.position(lead) * self.splits.len() + self.splits.position(split)]
    }

    /// Bilinear interpolation. The stop value has its kinks on lattice lines, so no cell straddles one.
    #[inline]
    pub fn between(&self, lead: f64, split: f64) -> f64 {
        self.around(lead, split).value()
    }

    /// Where the values around that place are, without reading them yet.
    #[inline(always)]
    pub fn around(&self, lead: f64, split: f64) -> Corners<'_, T> {
        let (([upper, lower], down), ([left, right], across)) = (self.leads.bracket(lead), self.splits.bracket(split));
        let at = |row: usize, column: usize| &self.values[row * self.splits.len() + column];
        Corners { values: [[at(upper, left), at(upper, right)], [at(lower, left), at(lower, right)]], down, across }
    }

    pub fn cells(&self) -> usize {
        self.values.len()
    }

    fn row(&self, lead: i32) -> &[T] {
        &self.values[self.leads.position(lead) * self.splits.len()..][..self.splits.len()]
    }
}

/// The four points of a [`Grid`] around a place, and how far it lies between them.
pub(super) struct Corners<'a, T> {
    values: [[&'a T; 2]; 2],
    down: f64,
    across: f64,
}

impl<T: Copy + Into<f64>> Corners<'_, T> {
    #[inline(always)]
    pub fn value(&self) -> f64 {
        let mix = |first: f64, second: f64, share: f64| first + (second - first) * share;
        let of_row = |[&left, &right]: [&T; 2]| mix(left.into(), right.into(), self.across);
        mix(of_row(self.values[0]), of_row(self.values[1]), self.down)
    }
}

impl Grid {
    pub fn from_fn(leads: Span, splits: Span, value: impl Fn(i32, i32) -> f32) -> Self {
        let mut values = Vec::with_capacity(leads.len() * splits.len());
        leads.points().for_each(|lead| values.extend(splits.points().map(|split| value(lead, split))));
        Self { leads, splits, values: values.into() }
    }

    /// The grid without the edges over which it is constant to within `tolerance`, each value converted.
    pub fn trimmed<T>(&self, tolerance: f32, convert: impl Fn(f32) -> T) -> Grid<T> {
        let close = |a: f32, b: f32| (a - b).abs() <= tolerance;
        let leads = self.leads.trimmed(|a, b| self.row(a).iter().zip(self.row(b)).all(|(&a, &b)| close(a, b)));
        let splits = self.splits.trimmed(|a, b| leads.points().all(|lead| close(self.at(lead, a), self.at(lead, b))));
        let mut values = Vec::with_capacity(leads.len() * splits.len());
        for lead in leads.points() {
            let kept = &self.row(lead)[self.splits.position(splits.low)..][..splits.len()];
            values.extend(kept.iter().map(|&value| convert(value)));
        }
        Grid { leads, splits, values: values.into() }
    }

    /// The average over the move that a sample makes in the lead, plus the rise in stop value from that move.
    pub fn before_sample(&self, kernel: &Kernel) -> Self {
        let (radius, width) = (kernel.weights.len() - 1, self.splits.len());
        let leads = self.leads.widened(radius as i32);
        let padding = 2 * radius * width;
        let mut padded = Vec::with_capacity(self.values.len() + 2 * padding);
        padded.extend(self.row(self.leads.low).iter().cycle().take(padding));
        padded.extend_from_slice(&self.values);
        padded.extend(self.row(self.leads.high).iter().cycle().take(padding));

        // Rows are contiguous, so a move of so many rows is one flat shift.
        let shifted = |rows: usize| &padded[rows * width..][..leads.len() * width];
        let mut values: Box<[f32]> = shifted(radius).iter().map(|value| kernel.weights[0] * value).collect();
        for (step, &weight) in kernel.weights.iter().enumerate().skip(1) {
            for ((value, below), above) in values.iter_mut().zip(shifted(radius - step)).zip(shifted(radius + step)) {
                *value += weight * (below + above);
            }
        }
        for lead in Span::default().widened(radius as i32).points() {
            let gain = kernel.gains[lead.unsigned_abs() as usize];
            values[leads.position(lead) * width..][..width].iter_mut().for_each(|value| *value += gain);
        }
        Self { leads, splits: self.splits, values }
    }
}

/// The move that one sample makes in a mean, on the lattice.
pub(super) struct Kernel {
    /// The probability of a move of 0, 1, 2… points, in either direction.
    weights: Vec<f32>,
    /// Myopic VOI at a gap of 0, 1, 2… points. It must come from these weights: the errors of the
    /// Gaussian formula would not cancel those of the lattice.
    gains: Vec<f32>,
}

impl Kernel {
    /// A bell of exactly the standard deviation `sd`, even if that is well below the `spacing`.
    pub fn new(sd: f64, spacing: f64) -> Self {
        let sd = sd / spacing;
        let steps = || (1..=(4.5 * sd).ceil().max(1.0) as usize).map(|step| step as f64);
        let bell = |step: f64| (-0.5 * (step / sd.max(0.5)).powi(2)).exp();
        let scale = sd * sd / steps().map(|step| 2.0 * step * step * bell(step)).sum::<f64>();
        let moves: Vec<f64> = steps().map(|step| scale * bell(step)).collect();
        let stays = 1.0 - 2.0 * moves.iter().sum::<f64>();
        let gain = |gap: usize| spacing * steps().zip(&moves[gap..]).map(|(past, weight)| past * weight).sum::<f64>();
        Self {
            weights: [stays].iter().chain(&moves).map(|&weight| weight as f32).collect(),
            gains: (0..=moves.len()).map(|gap| gain(gap) as f32).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use approx::assert_relative_eq;

    #[test]
    fn kernels_are_distributions_of_the_right_variance() {
        for sd in [0.01, 0.3, 0.6, 1.0, 7.7, 200.0] {
            let Kernel { weights, .. } = Kernel::new(sd * 0.1, 0.1);
            let moment = |power| (0..).zip(&weights).map(move |(step, &p)| f64::from(step).powi(power) * f64::from(p));
            assert!(weights.iter().all(|&weight| weight > 0.0));
            assert_relative_eq!(2.0 * moment(0).sum::<f64>() - f64::from(weights[0]), 1.0, max_relative = 1e-6);
            assert_relative_eq!(2.0 * moment(2).sum::<f64>(), sd * sd, max_relative = 1e-6);
        }
    }
}
