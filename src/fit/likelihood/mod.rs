//! Likelihoods: the [`Scorer`] that every fit climbs, and those that any model can have.

mod cells;
mod classes;
mod direct;
mod exact;
mod given_gaze;
mod observation;
mod outcomes;
mod score;
mod scorer;
mod sequence;
pub(crate) mod summary;

pub use cells::Likelihood;
pub(crate) use cells::checked_simulations;
pub(crate) use direct::Direct;
pub(crate) use exact::Exact;
pub(crate) use given_gaze::GivenGaze;
pub use observation::Observation;
pub(crate) use observation::censoring_ms;
pub(crate) use outcomes::{FINAL_BUDGET, SEARCH_BUDGET, lag_ms};
pub use outcomes::{Outcomes, PAPER_SIMULATIONS};
pub use score::Score;
pub(crate) use score::{MAX_EPSILON, OutcomeScores};
pub use scorer::{Scorer, Simulation, log_frequencies};
pub use sequence::SEQUENCE;
pub(crate) use sequence::{Sequence, steps_of};
pub use summary::{Bins, Summary};
