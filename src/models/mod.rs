//! The built-in metalevel MDPs and item beliefs.

mod bernoulli;
mod correlated;
mod costs;
mod gaussian;
mod memo;
mod normal_inverse_gamma;
mod selection;
mod tree;

pub use bernoulli::Bernoulli;
pub use correlated::{Correlated, CorrelatedBelief, MAX_CORRELATED_ITEMS};
pub use costs::Costs;
pub use gaussian::Gaussian;
pub use normal_inverse_gamma::NormalInverseGamma;
pub use selection::{MAX_SAMPLES, Sample, Selection, SelectionBelief, SelectionKey, SelectionWorld};
pub use tree::{PlanningTree, Reveal, TreeBelief, TreeKey};
