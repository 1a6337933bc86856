//! The built-in metalevel MDPs and item beliefs.

mod bernoulli;
mod correlated;
mod gaussian;
mod memo;
mod normal_inverse_gamma;
mod selection;
mod table;
mod tree;

pub use crate::item::{Costs, MAX_SAMPLES};
pub use bernoulli::Bernoulli;
pub use correlated::{Correlated, CorrelatedBelief, MAX_CORRELATED_ITEMS};
pub use gaussian::Gaussian;
pub use normal_inverse_gamma::NormalInverseGamma;
pub use selection::{Sample, Selection, SelectionBelief, SelectionKey, SelectionWorld};
pub use table::{MAX_TABLE_SIDE, Table};
pub use tree::{PlanningTree, Reveal, TreeBelief, TreeKey};
