//! Named features of a computation, for a policy to weigh.

use super::{MetalevelMdp, Voi, checked};
use crate::error::{Error, Result, within};
use std::{fmt, sync::Arc};

/// The names of the features that every [`Voi`] model has.
pub(crate) const VOI_NAMES: [&str; 3] = ["myopic", "item", "full"];

/// The most features of one policy.
const MAX_FEATURES: usize = 16;

type OfComputation<M> = dyn Fn(&M, &<M as MetalevelMdp>::Belief, <M as MetalevelMdp>::Computation) -> f64 + Send + Sync;

/// The features that a [`Bmps`](crate::Bmps) policy weighs. Each estimates, in units of utility and free of costs,
/// what a computation is worth.
///
/// ```
/// use metamdp::{Bernoulli, Features, Selection, Voi};
/// let features = Features::<Selection<Bernoulli>>::voi()
///     .with("five_samples", |mdp, belief, sample| mdp.voi_samples(belief, sample, 5).unwrap_or(0.0));
/// assert!(features.names().eq(["myopic", "item", "full", "five_samples"]));
/// ```
pub struct Features<M: MetalevelMdp> {
    list: Vec<Arc<Feature<M>>>,
    is_symmetric: bool,
}

pub(crate) struct Feature<M: MetalevelMdp> {
    name: String,
    /// What an error calls it.
    quantity: String,
    pub measure: Measure<M>,
}

pub(crate) enum Measure<M: MetalevelMdp> {
    OfComputation(Box<OfComputation<M>>),
    /// Full VOI is the same for every computation, and has cheap bounds.
    Full {
        value: fn(&M, &M::Belief) -> f64,
        bounds: fn(&M, &M::Belief) -> (f64, f64),
    },
}

impl<M: MetalevelMdp> Feature<M> {
    /// Its value, or an error if that is no number.
    pub fn of(&self, mdp: &M, belief: &M::Belief, computation: M::Computation) -> Result<f64> {
        let value = match &self.measure {
            Measure::OfComputation(measure) => measure(mdp, belief, computation),
            Measure::Full { value, .. } => value(mdp, belief),
        };
        checked(&self.quantity, value, belief)
    }
}

impl<M: Voi> Features<M> {
    /// Myopic, item and full VOI, named `myopic`, `item` and `full`.
    pub fn voi() -> Self {
        let measures = [
            Measure::OfComputation(Box::new(M::voi_myopic)),
            Measure::OfComputation(Box::new(M::voi_item)),
            Measure::Full { value: M::voi_full, bounds: M::voi_full_bounds },
        ];
        let named =
            |(name, measure): (&str, _)| Feature { name: name.into(), quantity: format!("{name} VOI"), measure };
        Self { list: VOI_NAMES.into_iter().zip(measures).map(named).map(Arc::new).collect(), is_symmetric: true }
    }
}

impl<M: MetalevelMdp> Features<M> {
    /// No features yet.
    pub fn none() -> Self {
        Self { list: Vec::new(), is_symmetric: true }
    }

    /// These features and one more, of up to 16. Saved policies know it by its `name`.
    #[must_use]
    pub fn with(
        mut self,
        name: impl Into<String>,
        measure: impl Fn(&M, &M::Belief, M::Computation) -> f64 + Send + Sync + 'static,
    ) -> Self {
        let (name, measure) = (name.into(), Measure::OfComputation(Box::new(measure)));
        self.list.push(Arc::new(Feature { quantity: format!("feature {name:?}"), name, measure }));
        Self { is_symmetric: false, ..self }
    }

    /// Declares that the features so far ignore labels, so that exact evaluation may merge symmetric beliefs.
    #[must_use]
    pub fn symmetric(self) -> Self {
        Self { is_symmetric: true, ..self }
    }

    /// The names, in the order that weights are given in.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.list.iter().map(|feature| feature.name.as_str())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Feature<M>> {
        self.list.iter().map(Arc::as_ref)
    }

    pub(crate) fn is_symmetric(&self) -> bool {
        self.is_symmetric
    }

    /// Whether these are VOI's three and no others.
    pub(crate) fn are_voi(&self) -> bool {
        matches!(&self.list[..], [_, _, last] if matches!(last.measure, Measure::Full { .. }))
    }

    /// Refuses names that a saved policy could not tell apart.
    pub(crate) fn check(&self) -> Result<()> {
        within("the number of features", self.list.len(), 1..=MAX_FEATURES)?;
        let is_taken = |&(index, name): &(usize, &str)| {
            ["cost", "beta"].contains(&name) || self.names().take(index).any(|earlier| earlier == name)
        };
        self.names().enumerate().find(is_taken).map_or(Ok(()), |(_, name)| {
            let problem = format!("must have names unlike one another, \"cost\" and \"beta\"; rename {name:?}");
            Err(Error::parameter("features", problem))
        })
    }
}

impl<M: MetalevelMdp> Clone for Features<M> {
    fn clone(&self) -> Self {
        Self { list: self.list.clone(), is_symmetric: self.is_symmetric }
    }
}

impl<M: MetalevelMdp> fmt::Debug for Features<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.names()).finish()
    }
}
