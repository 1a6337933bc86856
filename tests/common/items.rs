//! Four item models as users write them: with no closed form for any VOI feature.

#[path = "../../examples/gamma_poisson/model.rs"]
mod gamma_poisson;

pub use gamma_poisson::GammaPoisson;
use metamdp::{ItemBelief, SimRng, expectation};
use statrs::function::{beta::beta_reg, gamma::gamma_ur, gamma::ln_gamma};

/// Counts, as in the tutorial. The spread is 1.4.
pub fn counts() -> GammaPoisson {
    GammaPoisson { shape: 2.0, rate: 1.0 }
}

/// Waiting times. The spread is 1.
pub fn waiting() -> Waiting {
    Waiting { shape: 6.0, scale: 10.0 }
}

/// Star ratings. The spread is 0.58.
pub fn stars() -> Stars {
    Stars([1.0; 5])
}

/// Heavy tails: the value is Student with three degrees of freedom, and a scale of 0.7.
pub fn heavy_tails() -> HeavyTails {
    HeavyTails { mean: 0.0, kappa: 4.0, alpha: 1.5, beta: 3.0 }
}

/// Samples are exponential, and their mean is believed to be InverseGamma(`shape`, `scale`).
#[derive(Clone, Copy, Debug)]
pub struct Waiting {
    pub shape: f64,
    pub scale: f64,
}

impl ItemBelief for Waiting {
    type Observation = f64;
    type Nuisance = ();

    fn mean(&self) -> f64 {
        self.scale / (self.shape - 1.0)
    }

    fn spread(&self) -> f64 {
        self.mean() / (self.shape - 2.0).sqrt()
    }

    fn cdf(&self, x: f64) -> f64 {
        if x > 0.0 { gamma_ur(self.shape, self.scale / x) } else { 0.0 }
    }

    fn support(&self) -> (f64, f64) {
        (0.0, f64::INFINITY)
    }

    fn update(&self, wait: f64) -> Self {
        Self { shape: self.shape + 1.0, scale: self.scale + wait }
    }

    fn average(&self, f: impl Fn(f64) -> f64) -> f64 {
        let lomax = |wait: f64| self.shape / self.scale * (1.0 + wait / self.scale).powf(-self.shape - 1.0);
        expectation(lomax, self.support(), self.mean(), self.mean(), f)
    }

    fn sample_value(&self, rng: &mut SimRng) -> f64 {
        rng.gamma(self.shape, self.scale).recip()
    }

    fn sample_nuisance(&self, _value: f64, _rng: &mut SimRng) {}

    fn sample_observation(&self, value: f64, (): &(), rng: &mut SimRng) -> f64 {
        -value * rng.uniform().ln()
    }
}

/// Samples are ratings of 0 to 4 stars, whose chances have a Dirichlet belief with these whole counts. The value
/// is the mean rating.
#[derive(Clone, Copy, Debug)]
pub struct Stars(pub [f64; 5]);

impl Stars {
    fn total(&self) -> f64 {
        self.0.iter().sum()
    }

    fn moment(&self, power: i32) -> f64 {
        (0..5).map(|stars| self.0[stars] * (stars as f64).powi(power)).sum::<f64>() / self.total()
    }

    fn chances(&self, rng: &mut SimRng) -> [f64; 5] {
        let draws = self.0.map(|count| rng.gamma(count, 1.0));
        let total: f64 = draws.iter().sum();
        draws.map(|draw| draw / total)
    }

    /// Chances with a mean of `value`, made by rescaling those below and above it, and their log importance weight.
    fn propose(&self, value: f64, rng: &mut SimRng) -> ([f64; 5], f64) {
        let (chances, side) = (self.chances(rng), |stars: usize| usize::from(stars as f64 > value));
        let [mut counts, mut mass, mut pull] = [[0.0; 2]; 3];
        for stars in 0..5 {
            counts[side(stars)] += self.0[stars];
            mass[side(stars)] += chances[stars];
            pull[side(stars)] += chances[stars] * (stars as f64 - value).abs();
        }
        let [below, above] = [pull[0] / mass[0], pull[1] / mass[1]];
        let shares = [above, below].map(|distance| distance / (below + above));
        let ln_weight = (0..2).map(|side| (counts[side] - 1.0) * shares[side].ln()).sum::<f64>() - (below + above).ln();
        (std::array::from_fn(|stars| chances[stars] / mass[side(stars)] * shares[side(stars)]), ln_weight)
    }
}

impl ItemBelief for Stars {
    type Observation = usize;
    /// The chance of each rating.
    type Nuisance = [f64; 5];

    fn mean(&self) -> f64 {
        self.moment(1)
    }

    fn spread(&self) -> f64 {
        ((self.moment(2) - self.mean().powi(2)) / (self.total() + 1.0)).sqrt()
    }

    /// Each count is an exponential wait as long as its rating is far from `x`. The value is below `x` if the waits
    /// above it are over before those below it.
    fn cdf(&self, x: f64) -> f64 {
        if x <= 0.0 || x >= 4.0 {
            return f64::from(x > 0.0);
        }
        let (split, distance) = (x as usize + 1, |stars: usize| (stars as f64 - x).abs());
        let mut wins = vec![1.0; self.0[..split].iter().sum::<f64>() as usize];
        for above in (split..5).flat_map(|stars| std::iter::repeat_n(stars, self.0[stars] as usize)) {
            let (mut rest, mut last) = (wins.iter_mut(), 0.0);
            for below in 0..split {
                let ends_first = distance(below) / (distance(below) + distance(above));
                for win in rest.by_ref().take(self.0[below] as usize) {
                    *win = ends_first * *win + (1.0 - ends_first) * last;
                    last = *win;
                }
            }
        }
        wins[wins.len() - 1]
    }

    fn support(&self) -> (f64, f64) {
        (0.0, 4.0)
    }

    fn update(&self, stars: usize) -> Self {
        let mut next = *self;
        next.0[stars] += 1.0;
        next
    }

    fn average(&self, f: impl Fn(usize) -> f64) -> f64 {
        (0..5).map(|stars| self.0[stars] * f(stars)).sum::<f64>() / self.total()
    }

    fn sample_value(&self, rng: &mut SimRng) -> f64 {
        Self(self.chances(rng)).mean()
    }

    fn sample_truth(&self, rng: &mut SimRng) -> Option<(f64, [f64; 5])> {
        let chances = self.chances(rng);
        Some((Self(chances).mean(), chances))
    }

    /// One of 32 proposals, picked by its weight.
    fn sample_nuisance(&self, value: f64, rng: &mut SimRng) -> [f64; 5] {
        let value = value.clamp(1e-9, 4.0 - 1e-9);
        let with_gumbel_noise = |_| {
            let (chances, ln_weight) = self.propose(value, rng);
            (chances, ln_weight - (-rng.uniform().ln()).ln())
        };
        (0..32).map(with_gumbel_noise).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0
    }

    fn sample_observation(&self, _value: f64, chances: &[f64; 5], rng: &mut SimRng) -> usize {
        let (mark, mut below) = (rng.uniform(), 0.0);
        let is_passed = |chance: &f64| {
            below += chance;
            usize::from(below < mark)
        };
        chances[..4].iter().map(is_passed).sum()
    }
}

/// Samples are Gaussian with an unknown variance, so that both they and the value are believed to be Student.
#[derive(Clone, Copy, Debug)]
pub struct HeavyTails {
    pub mean: f64,
    pub kappa: f64,
    pub alpha: f64,
    pub beta: f64,
}

impl ItemBelief for HeavyTails {
    type Observation = f64;
    /// The standard deviation of a sample.
    type Nuisance = f64;

    fn mean(&self) -> f64 {
        self.mean
    }

    fn spread(&self) -> f64 {
        (self.beta / (self.alpha * self.kappa)).sqrt()
    }

    fn cdf(&self, x: f64) -> f64 {
        let t = (x - self.mean) / self.spread();
        let tail = 0.5 * beta_reg(self.alpha, 0.5, 1.0 / (1.0 + 0.5 * t * t / self.alpha));
        if t > 0.0 { 1.0 - tail } else { tail }
    }

    fn update(&self, sample: f64) -> Self {
        let (surprise, kappa) = (sample - self.mean, self.kappa + 1.0);
        let beta = self.beta + 0.5 * self.kappa * surprise * surprise / kappa;
        Self { mean: self.mean + surprise / kappa, kappa, alpha: self.alpha + 0.5, beta }
    }

    fn average(&self, f: impl Fn(f64) -> f64) -> f64 {
        let peak =
            (ln_gamma(self.alpha + 0.5) - ln_gamma(self.alpha)).exp() / (std::f64::consts::TAU * self.alpha).sqrt();
        let student = |t: f64| peak * (1.0 + 0.5 * t * t / self.alpha).powf(-self.alpha - 0.5);
        let scale = self.spread() * (self.kappa + 1.0).sqrt();
        expectation(student, (f64::NEG_INFINITY, f64::INFINITY), 0.0, 1.0, |t| f(self.mean + scale * t))
    }

    fn sample_value(&self, rng: &mut SimRng) -> f64 {
        self.mean + rng.normal() / (self.kappa * rng.gamma(self.alpha, self.beta)).sqrt()
    }

    fn sample_nuisance(&self, value: f64, rng: &mut SimRng) -> f64 {
        rng.gamma(self.alpha + 0.5, self.beta + 0.5 * self.kappa * (value - self.mean).powi(2)).sqrt().recip()
    }

    fn sample_observation(&self, value: f64, sigma: &f64, rng: &mut SimRng) -> f64 {
        value + sigma * rng.normal()
    }
}
