//! Equal bins that suit the values in them.

/// Runs of equally many points of a lattice, so that whole ratings fill every bin alike.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct EqualBins {
    /// The first lattice point of the first bin, and the distance to the next.
    start: f64,
    step: f64,
    points: f64,
    pub count: usize,
}

impl EqualBins {
    pub fn whole_numbers(first: usize, count: usize) -> Self {
        Self { start: first as f64, step: 1.0, points: 1.0, count }
    }

    /// `about` so many bins over the middle 95% of `values`, one centred on 0 if that lies inside.
    /// They follow the `lattice` (a point and the step), or else any that the values lie on.
    pub fn covering(mut values: Vec<f64>, about: usize, lattice: Option<(f64, f64)>) -> Option<Self> {
        values.sort_unstable_by(f64::total_cmp);
        let tail = values.len() / 40;
        let middle = &values[tail..values.len() - tail];
        let (&low, &high) = middle.first().zip(middle.last())?;
        let is_signed = low < 0.0 && high > 0.0;
        let (origin, step) = lattice.unwrap_or_else(|| {
            let origin = if is_signed { 0.0 } else { low };
            (origin, natural_step(middle, origin))
        });
        let [first, last] = [low, high].map(|value| nearest((value - origin) / step));
        let share = (last - first + 1.0) / about as f64;
        let (points, start) = if is_signed {
            let odd = 2.0 * (share / 2.0).floor() + 1.0;
            (odd, odd * nearest(first / odd) - (odd - 1.0) / 2.0)
        } else {
            (share.ceil(), first)
        };
        Some(Self { start: origin + start * step, step, points, count: ((last - start) / points) as usize + 1 })
    }

    /// The bin that holds `value`, if any does.
    pub fn index(&self, value: f64) -> Option<usize> {
        let index = (nearest((value - self.start) / self.step) / self.points).floor();
        (0.0..self.count as f64).contains(&index).then_some(index as usize)
    }

    pub fn centre(&self, index: usize) -> f64 {
        self.start + self.step * (self.points * index as f64 + (self.points - 1.0) / 2.0)
    }

    pub fn width(&self) -> f64 {
        self.step * self.points
    }
}

/// Rounds halves up on both sides of 0, so that they too fill every bin alike.
fn nearest(value: f64) -> f64 {
    (value + 0.5).floor()
}

/// The step of the lattice through `origin` that `sorted` values lie on, or a fine one if there is none.
fn natural_step(sorted: &[f64], origin: f64) -> f64 {
    let (low, high) = (sorted[0], sorted[sorted.len() - 1]);
    let noise = 1e-9 * low.abs().max(high.abs()).max(1e-50);
    let gaps = sorted.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > noise);
    let Some(gap) = gaps.reduce(f64::min) else { return 1.0 };
    let fits = |step: &f64| sorted.iter().map(|value| (value - origin) / step).all(|at| (at - at.round()).abs() < 1e-6);
    let candidates = (1..=6).map(|parts| gap / f64::from(parts));
    candidates.filter(|step| 1000.0 * step >= high - low).find(fits).unwrap_or((high - low) / 1000.0)
}
