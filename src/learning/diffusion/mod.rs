//! The Normal-Inverse-Gamma diffusion model (NIGDM): choices and times from sampling two beliefs.

mod evidence;
mod fit;
mod walk;
mod wiener;

pub use fit::{LikelihoodBound, ThresholdFit};
pub use wiener::Wiener;

use crate::{
    error::{Error, Result, positive, within},
    models::NormalInverseGamma,
    rng::SimRng,
};
use evidence::{Evidence, Term};
use rayon::prelude::*;

/// How far a Gaussian random walk overshoots a distant threshold, in standard deviations of a step.
const OVERSHOOT: f64 = 0.5826;
/// The longest that a simulated decision may be expected to take, and a whole simulation.
const MAX_SAMPLES: f64 = 1e8;
const MAX_TOTAL_SAMPLES: f64 = 1e11;

/// A choice between two actions, and how long it took.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decision {
    choice: usize,
    time: f64,
}

impl Decision {
    /// Action 0 or 1, chosen after a positive `time`, counted in samples.
    pub fn new(choice: usize, time: f64) -> Result<Self> {
        Ok(Self { choice: within("choice", choice, 0..=1)?, time: positive("time", time)? })
    }

    /// The action chosen: 0 or 1.
    pub fn choice(&self) -> usize {
        self.choice
    }

    /// The number of samples taken.
    pub fn time(&self) -> f64 {
        self.time
    }
}

/// What a diffusion does on average.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// The probability of choosing each action.
    pub choice_probability: [f64; 2],
    /// The mean time of a decision, whichever the choice.
    pub mean_time: f64,
}

/// An agent that draws a variance for each of two actions, then sums differences between draws of their
/// values until the sum reaches a threshold. As the threshold goes to 0 this is Thompson sampling.
///
/// ```
/// use metamdp::{NormalInverseGamma, learning::Diffusion};
/// let beliefs = [NormalInverseGamma::new(0.2, 4.0, 3.0, 2.0)?, NormalInverseGamma::new(0.0, 2.0, 3.0, 2.0)?];
/// let model = Diffusion::new(10.0)?;
/// assert!((model.predict(&beliefs).mean_time - 51.13).abs() < 0.01);
///
/// let trials: Vec<_> = model.simulate(&beliefs, 300, 1)?.into_iter().map(|decision| (beliefs, decision)).collect();
/// let fit = Diffusion::new(1.0)?.fit_threshold(&trials, 100, 2)?;
/// assert!((fit.threshold.mean - 10.0).abs() < 4.0 * fit.threshold.se);
/// # Ok::<(), metamdp::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Diffusion {
    threshold: f64,
    start: f64,
    enriched: bool,
    overshoot: bool,
}

impl Diffusion {
    /// The plain process, which starts at 0 and chooses action 0 at `threshold` or action 1 at −`threshold`.
    pub fn new(threshold: f64) -> Result<Self> {
        Ok(Self { threshold: positive("threshold", threshold)?, start: 0.0, enriched: false, overshoot: true })
    }

    /// The process that starts with this much evidence for action 0.
    pub fn start(self, start: f64) -> Result<Self> {
        Ok(Self { start: wiener::between_thresholds(start, self.threshold)?, ..self })
    }

    /// Whether each draw has its [`gain`](super::gain) added, so that the mean drift is the difference
    /// in mean plus VPI. Off by default.
    #[must_use]
    pub fn enriched(self, enriched: bool) -> Self {
        Self { enriched, ..self }
    }

    /// Whether the Wiener approximation moves its thresholds out by the distance that whole samples
    /// overshoot them. On by default; turn it off to model evidence that flows continuously.
    #[must_use]
    pub fn overshoot(self, overshoot: bool) -> Self {
        Self { overshoot, ..self }
    }

    /// Simulates one decision, sample by sample. Refuses one expected to take over 100 million samples.
    pub fn decide(&self, beliefs: &[NormalInverseGamma; 2], rng: &mut SimRng) -> Result<Decision> {
        let (evidence, _) = Evidence::draw(beliefs, self.enriched, rng);
        let from_the_middle = Wiener { start: 0.0, ..self.wiener(&evidence.terms()) };
        self.check_length(from_the_middle.predict().mean_time, MAX_SAMPLES)?;
        let (mut sum, mut time) = (0.0, 0.0);
        while sum < self.threshold - self.start && sum > -self.threshold - self.start {
            sum += evidence.sample(rng);
            time += 1.0;
        }
        Ok(Decision { choice: usize::from(sum < 0.0), time })
    }

    /// Simulates up to ten million `decisions`. One seed gives the same ones on any number of threads.
    pub fn simulate(&self, beliefs: &[NormalInverseGamma; 2], decisions: usize, seed: u64) -> Result<Vec<Decision>> {
        within("decisions", decisions, 1..=10_000_000)?;
        self.check_length(decisions as f64 * self.predict(beliefs).mean_time, MAX_TOTAL_SAMPLES)?;
        (0..decisions as u64)
            .into_par_iter()
            .map(|index| self.decide(beliefs, &mut SimRng::stream(seed, index)))
            .collect()
    }

    /// The Wiener approximation's choice probabilities and mean time, averaged over the variances.
    pub fn predict(&self, beliefs: &[NormalInverseGamma; 2]) -> Prediction {
        let [first, second, mean_time] = self.average(beliefs, |wiener| {
            let Prediction { choice_probability: [first, second], mean_time } = wiener.predict();
            [first, second, mean_time]
        });
        Prediction { choice_probability: [first, second], mean_time }
    }

    /// The Wiener approximation's density of `decision`, averaged over the variances.
    pub fn density(&self, beliefs: &[NormalInverseGamma; 2], decision: Decision) -> f64 {
        self.average(beliefs, |wiener| [wiener.density(decision)])[0]
    }

    fn check_length(&self, samples: f64, limit: f64) -> Result<()> {
        if samples <= limit {
            return Ok(());
        }
        Err(Error::TooLarge(format!(
            "a threshold of {} would take about {samples:.1e} samples to simulate, and the limit is {limit:e}; \
             lower it, or use the Wiener approximation",
            self.threshold
        )))
    }

    /// The process whose increments have the mean and variance of a sample.
    fn wiener(&self, [first, second]: &[Term; 2]) -> Wiener {
        let variance = first.variance + second.variance;
        let margin = if self.overshoot { OVERSHOOT * variance.sqrt() } else { 0.0 };
        Wiener { drift: first.drift + second.drift, variance, threshold: self.threshold + margin, start: self.start }
    }

    /// Averages `f` over both variances by quadrature, and over the leader if the means are equal.
    fn average<const N: usize>(&self, beliefs: &[NormalInverseGamma; 2], f: impl Fn(Wiener) -> [f64; N]) -> [f64; N] {
        let leads = |&action: &usize| beliefs[action].mean >= beliefs[1 - action].mean;
        let leaders: Vec<_> = if self.enriched { (0..2).filter(leads).map(Some).collect() } else { vec![None] };
        let (mut sums, mut total) = ([0.0; N], 0.0);
        for leader in leaders {
            // An action's term depends on its own variance alone.
            let [firsts, seconds] = [0, 1].map(|action| {
                let term = |gamma| Evidence::new(beliefs, [gamma; 2], leader).terms()[action];
                gamma_nodes(beliefs[action].alpha).map(|(gamma, weight)| (term(gamma), weight)).collect::<Vec<_>>()
            });
            for &(first, first_weight) in &firsts {
                for &(second, second_weight) in &seconds {
                    let weight = first_weight * second_weight;
                    let values = f(self.wiener(&[first, second]));
                    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
                    total += weight;
                }
            }
        }
        sums.map(|sum| sum / total)
    }
}

/// Nodes for Gamma(`alpha`, 1), evenly spaced in the logarithm, with weights in proportion. They follow
/// the width of the distribution, where a fixed grid would step over a narrow one.
fn gamma_nodes(alpha: f64) -> impl Iterator<Item = (f64, f64)> {
    let spacing = (0.4 / alpha.sqrt()).min(0.18);
    let node = move |index: i32| {
        let offset = spacing * f64::from(index);
        (alpha * offset.exp(), (alpha * (offset - offset.exp_m1())).exp())
    };
    let counts = |node: &(f64, f64)| node.1 > 1e-16;
    (0..).map(node).take_while(counts).chain((1..).map(move |index| node(-index)).take_while(counts))
}
