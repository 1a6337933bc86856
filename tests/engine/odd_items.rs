//! Items whose shapes are harder to tabulate.

use metamdp::{Gaussian, ItemBelief, SimRng, expectation};

const EVERYWHERE: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);

fn bell(x: f64, sd: f64) -> f64 {
    (-0.5 * (x / sd).powi(2)).exp() / (sd * std::f64::consts::TAU.sqrt())
}

/// A belief over a few values, whose samples have Gaussian noise or, with this chance, five times as much. Without
/// such outliers the count and the mean settle the belief; with them nothing short does.
#[derive(Clone, Copy, Debug)]
pub struct Levels {
    chances: [f64; 4],
    outliers: f64,
}

impl Levels {
    const VALUES: [f64; 4] = [-1.5, -0.25, 0.5, 2.0];

    pub fn new(outliers: f64) -> Self {
        Self { chances: [0.2, 0.4, 0.3, 0.1], outliers }
    }

    fn joint(&self, sample: f64) -> [f64; 4] {
        let likelihood = |noise| (1.0 - self.outliers) * bell(noise, 2.0) + self.outliers * bell(noise, 10.0);
        std::array::from_fn(|at| self.chances[at] * likelihood(sample - Self::VALUES[at]))
    }

    fn expect(&self, f: impl Fn(f64) -> f64) -> f64 {
        Self::VALUES.iter().zip(self.chances).map(|(&value, chance)| chance * f(value)).sum()
    }
}

impl ItemBelief for Levels {
    type Observation = f64;
    type Nuisance = ();

    fn mean(&self) -> f64 {
        self.expect(|value| value)
    }

    fn spread(&self) -> f64 {
        let mean = self.mean();
        self.expect(|value| (value - mean).powi(2)).sqrt()
    }

    fn cdf(&self, x: f64) -> f64 {
        self.expect(|value| f64::from(value <= x))
    }

    fn support(&self) -> (f64, f64) {
        (-1.5, 2.0)
    }

    fn update(&self, sample: f64) -> Self {
        let joint = self.joint(sample);
        Self { chances: joint.map(|chance| chance / joint.iter().sum::<f64>()), ..*self }
    }

    fn average(&self, f: impl Fn(f64) -> f64) -> f64 {
        expectation(|sample| self.joint(sample).iter().sum(), EVERYWHERE, self.mean(), 2.5, f)
    }

    fn sample_value(&self, rng: &mut SimRng) -> f64 {
        let mark = rng.uniform();
        Self::VALUES.into_iter().find(|&value| self.cdf(value) >= mark).unwrap_or(2.0)
    }

    fn sample_nuisance(&self, _value: f64, _rng: &mut SimRng) {}

    fn sample_observation(&self, value: f64, (): &(), rng: &mut SimRng) -> f64 {
        value + rng.normal() * if rng.uniform() < self.outliers { 10.0 } else { 2.0 }
    }

    fn voi_item(&self, rival: f64) -> f64 {
        (self.expect(|value| value.max(rival)) - self.mean().max(rival)).max(0.0)
    }
}

/// A mixture of two Gaussians, with Gaussian samples: its shape changes with its mean.
#[derive(Clone, Copy, Debug)]
pub struct TwoHumps([(f64, Gaussian); 2]);

impl TwoHumps {
    pub fn new() -> Self {
        Self([(0.7, -0.4), (0.3, 1.0)].map(|(share, mean)| (share, Gaussian::new(mean, 2.0, 2.0).unwrap())))
    }

    fn expect(&self, f: impl Fn(&Gaussian) -> f64) -> f64 {
        self.0.iter().map(|(share, hump)| share * f(hump)).sum()
    }

    fn predicts(hump: &Gaussian, sample: f64) -> f64 {
        bell(sample - hump.mean(), (hump.precision().recip() + 4.0).sqrt())
    }
}

impl ItemBelief for TwoHumps {
    type Observation = f64;
    type Nuisance = ();

    fn mean(&self) -> f64 {
        self.expect(Gaussian::mean)
    }

    fn spread(&self) -> f64 {
        self.expect(|hump| hump.precision().recip() + (hump.mean() - self.mean()).powi(2)).sqrt()
    }

    fn cdf(&self, x: f64) -> f64 {
        self.expect(|hump| hump.cdf(x))
    }

    fn update(&self, sample: f64) -> Self {
        let joint = self.0.map(|(share, hump)| (share * Self::predicts(&hump, sample), hump.update(sample)));
        Self(joint.map(|(share, hump)| (share / (joint[0].0 + joint[1].0), hump)))
    }

    fn average(&self, f: impl Fn(f64) -> f64) -> f64 {
        expectation(|sample| self.expect(|hump| Self::predicts(hump, sample)), EVERYWHERE, self.mean(), 2.2, f)
    }

    fn sample_value(&self, rng: &mut SimRng) -> f64 {
        self.0[usize::from(rng.uniform() > self.0[0].0)].1.sample_value(rng)
    }

    fn sample_nuisance(&self, _value: f64, _rng: &mut SimRng) {}

    fn sample_observation(&self, value: f64, (): &(), rng: &mut SimRng) -> f64 {
        value + 2.0 * rng.normal()
    }
}

/// A Gaussian item, one of whose methods gives NaN once its mean has passed 0.3.
#[derive(Clone, Copy, Debug)]
pub struct Brittle(pub Gaussian, pub &'static str);

impl Brittle {
    fn or_nan(&self, method: &str, value: f64) -> f64 {
        if method == self.1 && self.0.mean() > 0.3 { f64::NAN } else { value }
    }
}

impl ItemBelief for Brittle {
    type Observation = f64;
    type Nuisance = ();

    fn mean(&self) -> f64 {
        self.0.mean()
    }

    fn spread(&self) -> f64 {
        self.or_nan("spread", self.0.spread())
    }

    fn cdf(&self, x: f64) -> f64 {
        self.or_nan("cdf", self.0.cdf(x))
    }

    fn update(&self, sample: f64) -> Self {
        Self(self.0.update(sample), self.1)
    }

    fn average(&self, f: impl Fn(f64) -> f64) -> f64 {
        self.or_nan("average", self.0.average(f))
    }

    fn sample_value(&self, rng: &mut SimRng) -> f64 {
        self.0.sample_value(rng)
    }

    fn sample_nuisance(&self, _value: f64, _rng: &mut SimRng) {}

    fn sample_observation(&self, value: f64, (): &(), rng: &mut SimRng) -> f64 {
        self.or_nan("sample_observation", self.0.sample_observation(value, &(), rng))
    }
}
