//! Running means and their standard errors.

use std::fmt;

/// A mean with its standard error, which is 0 for an exact figure.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "data", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Estimate {
    /// The estimate itself.
    pub mean: f64,
    /// Its standard error.
    pub se: f64,
}

impl Estimate {
    /// An estimate with this standard error.
    pub fn new(mean: f64, se: f64) -> Self {
        Self { mean, se }
    }

    /// The mean of independent `values`; 0 ± 0 if there are none.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        values.into_iter().collect::<Moments>().estimate()
    }

    /// How many combined standard errors lie between this and an independent estimate.
    pub fn standard_errors_from(self, other: Self) -> f64 {
        if self.mean == other.mean { 0.0 } else { (self.mean - other.mean).abs() / self.se.hypot(other.se) }
    }
}

/// Shows `mean ± se`, to the precision asked for or to the first two digits of the error.
impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let of_error = if self.se > 0.0 { (1.0 - self.se.log10().floor()).clamp(0.0, 12.0) as usize } else { 6 };
        let digits = f.precision().unwrap_or(of_error);
        write!(f, "{:.digits$}", self.mean)?;
        if self.se > 0.0 { write!(f, " ± {:.digits$}", self.se) } else { Ok(()) }
    }
}

/// The count, mean and spread of a stream of numbers, in constant memory.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Moments {
    pub count: f64,
    pub mean: f64,
    squares: f64,
}

impl Moments {
    /// The moments of `successes` ones among `count` ones and zeros.
    pub fn of_successes(successes: f64, count: f64) -> Self {
        let mean = successes / count.max(1.0);
        Self { count, mean, squares: successes * (1.0 - mean) }
    }

    /// The moments of `count` copies of `value`.
    #[cfg(feature = "data")]
    pub fn repeated(value: f64, count: usize) -> Self {
        Self { count: count as f64, mean: value, squares: 0.0 }
    }

    /// Chan's rule for pooling two groups.
    pub fn merge(&mut self, other: Self) {
        let count = self.count + other.count;
        let (step, share) = (other.mean - self.mean, other.count / count.max(1.0));
        self.squares += other.squares + step * step * self.count * share;
        self.mean += step * share;
        self.count = count;
    }

    /// The variance with n − 1 in the denominator; 0 for fewer than two numbers.
    pub fn variance(&self) -> f64 {
        self.squares / (self.count - 1.0).max(1.0)
    }

    pub fn estimate(&self) -> Estimate {
        Estimate { mean: self.mean, se: (self.variance() / self.count.max(1.0)).sqrt() }
    }
}

impl FromIterator<f64> for Moments {
    /// Sums about the first number, which avoids both cancellation and a division for each.
    fn from_iter<T: IntoIterator<Item = f64>>(values: T) -> Self {
        let mut values = values.into_iter();
        let Some(origin) = values.next() else { return Self::default() };
        let (count, sum, squares) = values.fold((1.0, 0.0, 0.0), |(count, sum, squares), value| {
            (count + 1.0, sum + (value - origin), squares + (value - origin).powi(2))
        });
        Self { count, mean: origin + sum / count, squares: (squares - sum * sum / count).max(0.0) }
    }
}

/// The log of the sum of the numbers that have these `logs`.
pub(crate) fn log_sum_exp(logs: &[f64]) -> f64 {
    let top = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    top + logs.iter().filter(|&log| top - log < 40.0).map(|log| (log - top).exp()).sum::<f64>().ln()
}

/// The quantile of `sorted` values by linear interpolation (R's type 7); NaN if there are none.
pub(crate) fn quantile(sorted: &[f64], probability: f64) -> f64 {
    let Some(last) = sorted.len().checked_sub(1) else { return f64::NAN };
    let position = probability * last as f64;
    let below = (position as usize).min(last);
    sorted[below] + (position - below as f64) * (sorted[(below + 1).min(last)] - sorted[below])
}

#[cfg(test)]
mod tests {
    use super::*;
    use approx::assert_relative_eq;

    #[test]
    fn merged_groups_equal_the_whole() {
        let mut merged: Moments = [1e9 + 1.0, 1e9 + 2.0].into_iter().collect();
        merged.merge([1e9 + 4.0, 1e9 + 9.0].into_iter().collect());
        assert_relative_eq!(merged.mean, 1e9 + 4.0);
        assert_relative_eq!(merged.variance(), 38.0 / 3.0);
    }
}
