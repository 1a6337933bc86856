//! The policies that need no solver.

mod bmps;
pub(crate) mod softmax;

pub use bmps::Bmps;
