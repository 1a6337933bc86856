//! The policies that need no solver.

mod bmps;
mod equal_allocation;
mod look_ahead;
mod random;
mod sampling;
pub(crate) mod softmax;
mod thompson;
pub(crate) mod weights;

pub use bmps::Bmps;
pub use equal_allocation::EqualAllocation;
pub use look_ahead::LookAhead;
pub use random::Random;
pub use sampling::Sampling;
pub use softmax::Softmax;
pub use thompson::Thompson;
pub use weights::Weighted;
