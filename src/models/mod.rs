//! The built-in metalevel MDPs and item beliefs.

mod bernoulli;
mod correlated;
mod gambles;
mod gaussian;
mod memo;
mod normal_inverse_gamma;
mod recall;
mod selection;
mod stopping;
mod table;
mod tornado;
mod tree;
mod unattended;

pub use crate::item::{Costs, MAX_SAMPLES};
pub use bernoulli::Bernoulli;
pub use correlated::{Correlated, CorrelatedBelief, MAX_CORRELATED_ITEMS};
pub use gambles::{Click, Gambles, GamblesBelief, GamblesKey, ListedPayoffs, NormalPayoffs, Payoffs};
pub use gaussian::Gaussian;
pub use normal_inverse_gamma::NormalInverseGamma;
pub(crate) use recall::Prospects;
pub use recall::{Recall, RecallBelief, RecallWorld};
pub use selection::{Sample, Selection, SelectionBelief, SelectionKey, SelectionWorld};
pub use stopping::{Stopping, StoppingBelief};
pub use table::{MAX_TABLE_SIDE, Table};
pub use tornado::{Tornado, TornadoBelief};
pub use tree::{PlanningTree, Reveal, TreeBelief, TreeKey};
pub use unattended::{Unattended, UnattendedBelief};
