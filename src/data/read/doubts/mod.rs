//! Evidence in the trials that a file was read in the wrong codes, units or layout.

mod choices;
mod gaze;
mod ratings;
mod tally;

pub use gaze::counted_twice;
pub use ratings::about_ratings;

use crate::{
    data::{Doubt, DoubtKind, Mapping},
    trial::Dataset,
};
use std::fmt::Display;
use tally::Tallies;

/// A doubt, or a warning where too few trials bear it out.
pub enum Finding {
    Clear(Doubt),
    Slight(DoubtKind, String),
}

impl Finding {
    fn new(kind: DoubtKind, is_clear: bool, evidence: impl Display, cure: impl Display) -> Self {
        if is_clear {
            Self::Clear(kind.raise(evidence, cure))
        } else {
            Self::Slight(kind, format!("{evidence}; {cure}"))
        }
    }
}

/// What is suspect in `dataset`, which has some of the `all_trials` of its name. `place` says where a trial is in its file.
pub fn about(dataset: &Dataset, mapping: &Mapping, all_trials: usize, place: &dyn Fn(usize) -> String) -> Vec<Finding> {
    let tallies = Tallies::of(dataset, mapping);
    let findings = [
        gaze::time_unit(dataset, &tallies)
            .or_else(|| gaze::rt_unit(dataset, &tallies))
            .or_else(|| gaze::shares_as_times(dataset)),
        gaze::beyond_response(dataset, &tallies, place),
        gaze::unseen_item(dataset),
        gaze::totals_as_fixations(dataset),
        choices::against_ratings(dataset, &tallies, mapping),
        rare_set_size(dataset, all_trials, place),
    ];
    findings.into_iter().flatten().collect()
}

fn rare_set_size(dataset: &Dataset, all_trials: usize, place: &dyn Fn(usize) -> String) -> Option<Finding> {
    let (trials, items) = (dataset.trials().len(), dataset.items());
    let is_rare = trials * 20 < all_trials;
    (is_rare || trials == 1 && all_trials > 1).then(|| {
        let evidence =
            format!("{items} items are rated in only {trials} of the {all_trials} trials, first at {}", place(0));
        Finding::new(
            DoubtKind::SetSize,
            is_rare,
            evidence,
            "check that no rating is missing, or leave them out with `keep`",
        )
    })
}
