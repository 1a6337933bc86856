//! Gauss-Legendre rules and adaptive Gauss-Kronrod integration.

use std::f64::consts::PI;

/// The nodes, in falling order, and weights of the Gauss-Legendre rule on [−1, 1].
pub(crate) fn gauss_legendre(points: usize) -> Vec<(f64, f64)> {
    let n = points as f64;
    let polynomial_and_slope = |x: f64| {
        let (previous, value) = (1..=points)
            .map(|k| k as f64)
            .fold((0.0, 1.0), |(previous, value), k| (value, ((2.0 * k - 1.0) * x * value - (k - 1.0) * previous) / k));
        (value, n * (x * value - previous) / (x * x - 1.0))
    };
    let node = |index: usize| {
        let mut x = (PI * (index as f64 + 0.75) / (n + 0.5)).cos();
        for _ in 0..6 {
            let (value, slope) = polynomial_and_slope(x);
            x -= value / slope;
        }
        (x, 2.0 / ((1.0 - x * x) * polynomial_and_slope(x).1.powi(2)))
    };
    (0..points).map(node).collect()
}

/// The integral of `f` from `low` to `high` by a fixed `rule` on [−1, 1].
pub(crate) fn fixed(rule: &[(f64, f64)], low: f64, high: f64, f: impl Fn(f64) -> f64) -> f64 {
    let (centre, radius) = (0.5 * (low + high), 0.5 * (high - low));
    radius * rule.iter().map(|&(node, weight)| weight * f(centre + radius * node)).sum::<f64>()
}

/// The 15-point Kronrod rule and its embedded Gauss rule: node, Kronrod weight, Gauss weight.
const KRONROD: [(f64, f64, f64); 7] = [
    (0.991_455_371_120_812_6, 0.022_935_322_010_529_224, 0.0),
    (0.949_107_912_342_758_5, 0.063_092_092_629_978_56, 0.129_484_966_168_869_7),
    (0.864_864_423_359_769_1, 0.104_790_010_322_250_19, 0.0),
    (0.741_531_185_599_394_5, 0.140_653_259_715_525_92, 0.279_705_391_489_276_64),
    (0.586_087_235_467_691_1, 0.169_004_726_639_267_9, 0.0),
    (0.405_845_151_377_397_2, 0.190_350_578_064_785_42, 0.381_830_050_505_118_9),
    (0.207_784_955_007_898_48, 0.204_432_940_075_298_89, 0.0),
];
const KRONROD_CENTRE: (f64, f64) = (0.209_482_141_084_727_82, 0.417_959_183_673_469_4);

/// The most halvings of one interval, in depth and in all, so that a noisy integrand ends too.
const MAX_DEPTH: u32 = 50;
const MAX_HALVINGS: u32 = 2000;

/// The integral of `f` over a finite interval, halving each piece until its error is below `tolerance`.
pub(crate) fn integrate(f: &impl Fn(f64) -> f64, low: f64, high: f64, tolerance: f64) -> f64 {
    refine(f, (low, high), tolerance, 0, &mut { MAX_HALVINGS })
}

fn refine(f: &impl Fn(f64) -> f64, (low, high): (f64, f64), tolerance: f64, depth: u32, halvings: &mut u32) -> f64 {
    let (centre, radius) = (0.5 * (low + high), 0.5 * (high - low));
    let middle = f(centre);
    let (mut kronrod, mut gauss) = (KRONROD_CENTRE.0 * middle, KRONROD_CENTRE.1 * middle);
    for (node, kronrod_weight, gauss_weight) in KRONROD {
        let pair = f(centre - radius * node) + f(centre + radius * node);
        kronrod += kronrod_weight * pair;
        gauss += gauss_weight * pair;
    }
    if (radius * (kronrod - gauss)).abs() > tolerance && depth < MAX_DEPTH && *halvings > 0 {
        *halvings -= 1;
        let lower = refine(f, (low, centre), tolerance, depth + 1, halvings);
        return lower + refine(f, (centre, high), tolerance, depth + 1, halvings);
    }
    radius * kronrod
}

/// The integral of `f` between `start` and infinity in the direction of `scale`, which is about
/// the distance over which `f` fades.
pub(crate) fn integrate_tail(f: &impl Fn(f64) -> f64, start: f64, scale: f64, tolerance: f64) -> f64 {
    integrate(&|t: f64| f(start + scale * (1.0 - t) / t) * scale.abs() / (t * t), 0.0, 1.0, tolerance)
}

#[cfg(test)]
mod tests {
    use super::*;
    use approx::assert_relative_eq;

    #[test]
    fn rules_integrate_what_they_should() {
        assert_relative_eq!(fixed(&gauss_legendre(5), 0.0, 2.0, |x| x.powi(9)), 102.4, max_relative = 1e-14);
        assert_relative_eq!(integrate(&f64::sqrt, 0.0, 1.0, 1e-13), 2.0 / 3.0, max_relative = 1e-12);
        assert_relative_eq!(integrate_tail(&f64::exp, 0.0, -1.0, 1e-13), 1.0, max_relative = 1e-12);
    }
}
