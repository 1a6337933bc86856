//! From ratings to values.

use super::Dataset;
use crate::error::{Result, finite, positive};

/// How a rating becomes a true value in the units of the agent's prior: `(rating − origin) / unit`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RatingScale {
    origin: f64,
    unit: f64,
}

impl RatingScale {
    /// Ratings are the values.
    pub const IDENTITY: Self = Self { origin: 0.0, unit: 1.0 };

    /// The scale on which the rating `origin` is worth 0, and `origin + unit` is worth 1.
    pub fn new(origin: f64, unit: f64) -> Result<Self> {
        Ok(Self { origin: finite("origin", origin)?, unit: positive("unit", unit)? })
    }

    /// The paper's scale: standard deviations of the ratings in `dataset` above `prior_bias` times their
    /// mean, as [`Dataset::rating_scale`] gives the two. At 1 the agent's prior is unbiased; at 0 it expects a
    /// rating of 0.
    pub fn of(dataset: &Dataset, prior_bias: f64) -> Result<Self> {
        let Self { origin: mean, unit } = dataset.rating_scale()?;
        Ok(Self { origin: finite("prior_bias", prior_bias)? * mean, unit })
    }

    /// The rating that is worth 0.
    pub fn origin(&self) -> f64 {
        self.origin
    }

    /// The difference of ratings that is worth 1.
    pub fn unit(&self) -> f64 {
        self.unit
    }

    /// What an item with this rating is worth.
    pub fn value(&self, rating: f64) -> f64 {
        (rating - self.origin) / self.unit
    }
}
