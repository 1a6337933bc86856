//! The attentional drift-diffusion model (aDDM) of Krajbich, Armel & Rangel (2010), and its form for
//! more items (Krajbich & Rangel, 2011).
//!
//! Each item gathers evidence at the rate `d` times its rating, discounted by `theta` while the eyes are
//! elsewhere, with noise of variance `sigma`²/2 a millisecond. The first to lead all others by 1 is
//! chosen. Fixations do not depend on the evidence: they are drawn from people's.
//!
//! ```
//! use metamdp::addm::{Addm, FixationProcess, Parameters};
//! use metamdp::{Dataset, Fixation, Trial, simulate_like};
//! let looks = [Fixation::new(0, 300.0), Fixation::new(1, 600.0), Fixation::new(0, 200.0)];
//! let people = Dataset::new("people", vec![Trial::new(&[6.0, 4.0], 0, looks)?])?;
//!
//! let model = Addm::new(Parameters::PUBLISHED, FixationProcess::of(&people)?);
//! assert_eq!(simulate_like(&model, &people, 100, 1)?.trials().len(), 100);
//! assert!(Parameters::PUBLISHED.log_likelihood(&people.trials()[0])?.is_finite());
//! # Ok::<(), metamdp::Error>(())
//! ```

mod closing;
mod decision;
mod design;
mod fixations;
mod leaps;
mod likelihood;
mod simulator;
mod sines;
mod walk;

pub use design::every_combination;
pub use fixations::FixationProcess;
pub use simulator::Addm;

use crate::error::{Result, finite, non_negative, within};

/// The aDDM's parameters, with time in milliseconds and the bound at 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parameters {
    d: f64,
    theta: f64,
    sigma: f64,
    eta: f64,
    collapse: f64,
    start: f64,
}

impl Parameters {
    /// The estimates of Krajbich, Armel & Rangel (2010), for ratings from 0 to 10.
    pub const PUBLISHED: Self = Self { d: 0.0002, theta: 0.3, sigma: 0.02, eta: 0.0, collapse: 0.0, start: 0.0 };

    /// Checks that `d` and `theta` are from 0 to 1, and `sigma` from 0.0001 to 10.
    pub fn new(d: f64, theta: f64, sigma: f64) -> Result<Self> {
        Self::for_ratings(d, theta, sigma, 1.0)
    }

    /// As [`new`](Self::new), for ratings that are spread `size` times as widely as the published ones.
    pub(crate) fn for_ratings(d: f64, theta: f64, sigma: f64, size: f64) -> Result<Self> {
        Ok(Self {
            d: within("d", d, 0.0..=size.recip().max(1.0))?,
            theta: within("theta", theta, 0.0..=1.0)?,
            sigma: within("sigma", sigma, 0.0001..=10.0)?,
            ..Self::PUBLISHED
        })
    }

    /// The same, where the fixated item counts as `eta` points of rating more.
    pub fn with_eta(self, eta: f64) -> Result<Self> {
        Ok(Self { eta: finite("eta", eta)?, ..self })
    }

    /// The same, where the bound falls steadily from 1, by `collapse` a second.
    pub fn with_collapse(self, collapse: f64) -> Result<Self> {
        Ok(Self { collapse: non_negative("collapse", collapse)?, ..self })
    }

    /// The same, where the first item has a lead of `start`, from −0.99 to 0.99, before any look.
    pub fn with_start(self, start: f64) -> Result<Self> {
        Ok(Self { start: within("start", start, -0.99..=0.99)?, ..self })
    }

    /// The evidence gained in a millisecond for each point of the fixated item's rating.
    pub fn d(&self) -> f64 {
        self.d
    }

    /// The weight of an item that is not fixated; at 1, attention has no effect.
    pub fn theta(&self) -> f64 {
        self.theta
    }

    /// The standard deviation, over one millisecond, of the noise in one item's lead over another.
    pub fn sigma(&self) -> f64 {
        self.sigma
    }

    /// The parameters at which continuous time ends trials as steps of 1 ms do at these. A step overshoots the bound,
    /// by 0.58 of its noise on average (Siegmund, 1979), which is as if the bound were that much further.
    #[must_use]
    pub fn in_continuous_time(self) -> Self {
        let bound = 1.0 + 0.5826 * self.sigma;
        let [d, sigma, collapse, start] = [self.d, self.sigma, self.collapse, self.start].map(|value| value / bound);
        Self { d, sigma, collapse, start, ..self }
    }

    /// The evidence that an item gains in a millisecond.
    fn drift(&self, rating: f64, is_fixated: bool) -> f64 {
        if is_fixated { self.d * (rating + self.eta) } else { self.d * rating * self.theta }
    }
}
