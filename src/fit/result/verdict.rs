//! Whether a fit can be believed, and what to beware of in it.

use super::{Fit, ParameterEstimate, Side};
use crate::{
    files::Cell,
    fit::{
        layout::{MIN_SUBJECTS, MIN_TRIALS, Resampled},
        likelihood::{MAX_EPSILON, Score},
        posterior::{MAX_R_HAT, MIN_ESS},
    },
};
use std::collections::BTreeMap;

/// With fewer trials than this, a group's estimates carry a warning.
const FEW_TRIALS: usize = 200;
/// The most groups that a warning names.
const NAMED: usize = 5;

/// The warning for a group that was fitted apart, to so many `trials`.
pub(crate) fn group_warning(trials: usize) -> Option<String> {
    match trials {
        ..MIN_TRIALS => Some(format!("not fitted: fewer than {MIN_TRIALS} trials to fit")),
        MIN_TRIALS..FEW_TRIALS => Some(format!("noisy estimates: fewer than {FEW_TRIALS} trials to fit")),
        _ => None,
    }
}

/// Whether the model explains these trials no better than chance, or only by calling half of them lapses.
fn has_failed(score: &Score) -> bool {
    score.log_likelihood <= score.baseline || score.epsilon > MAX_EPSILON - 1e-3
}

impl Fit {
    /// Whether the chains of a hierarchical fit agree, and are long enough. Any other fit needs none.
    pub fn has_converged(&self) -> bool {
        self.sampled().all(ParameterEstimate::has_converged)
    }

    /// Why the estimates should not be used, if so. It is the first thing to tell a user.
    pub fn failure(&self) -> Option<String> {
        let scores = || self.groups.iter().flat_map(|group| &group.datasets).filter_map(|own| Some((own, own.train?)));
        let failed: Vec<_> = scores().filter(|(_, score)| has_failed(score)).collect();
        if let Some((worst, score)) = failed.first().filter(|_| 2 * failed.len() >= scores().count()) {
            let [fitted, chance, lapses] = [score.log_likelihood, score.baseline, score.epsilon].map(Cell::from);
            return Some(format!(
                "The fit failed: the model does not describe {} (log-likelihood {fitted}, at chance {chance}; lapse \
                 share {lapses}, at most {MAX_EPSILON}). Do not use its estimates. Check the unit of time, `goal` and \
                 any fixed values.",
                worst.name
            ));
        }
        let r_hat = self.sampled().filter_map(|estimate| estimate.r_hat).fold(1.0, f64::max);
        let ess = self.sampled().filter_map(|estimate| estimate.ess).fold(f64::INFINITY, f64::min);
        (!self.has_converged()).then(|| {
            format!(
                "The fit did not converge: R-hat is up to {r_hat:.3} (at most {MAX_R_HAT} is wanted), and the effective \
                 sample size down to {ess:.0} (at least {MIN_ESS}). Its draws are kept; resume it with `extend` for more."
            )
        })
    }

    /// What else a user should know. Each is given once, however many groups it concerns.
    pub fn warnings(&self) -> Vec<String> {
        let mut doubts: BTreeMap<String, Vec<String>> = BTreeMap::new();
        let is_one_subject = self.settings.grouping().is_by_subject();
        for group in &self.groups {
            let estimates = group.estimates.iter().filter(|_| self.population.is_none());
            let is_failure = self.groups.len() > 1
                && group.datasets.iter().filter_map(|own| own.train).any(|score| has_failed(&score));
            let has_few = group.resampled == Some(Resampled::Trials) && !is_one_subject;
            let own = [
                group.warning.clone(),
                is_failure.then(|| "the model describes the trials little better than chance".into()),
                has_few.then(|| {
                    format!(
                        "with under {MIN_SUBJECTS} subjects, errors resample trials, and hold only for those subjects"
                    )
                }),
            ];
            for doubt in own.into_iter().flatten().chain(estimates.filter_map(one_sided)) {
                doubts.entry(doubt).or_default().push(group.group.to_string());
            }
        }
        let named = doubts.into_iter().map(|(doubt, groups)| match groups.len() {
            _ if self.groups.len() == 1 => doubt,
            ..=NAMED => format!("{doubt} ({})", groups.join(", ")),
            count => format!("{doubt} ({count} of {} groups; see estimates.csv)", self.groups.len()),
        });
        self.population.iter().flat_map(|population| &population.estimates).filter_map(one_sided).chain(named).collect()
    }

    /// Every estimate that has chains of its own.
    fn sampled(&self) -> impl Iterator<Item = &ParameterEstimate> {
        let population = self.population.iter().flat_map(|all| all.estimates.iter().chain(&all.between_subjects));
        population.chain(self.effects.iter().flat_map(|one| one.between_subjects.iter().chain([&one.difference])))
    }
}

fn one_sided(estimate: &ParameterEstimate) -> Option<String> {
    let name = &estimate.name;
    estimate.at_bound.then(|| match estimate.unbounded {
        Some(Side::Below) => format!("{name} is one-sided: the data bound it only from above"),
        Some(Side::Above) => format!("{name} is one-sided: the data bound it only from below"),
        Some(Side::Both) => format!("the data bound {name} on neither side"),
        None => format!("{name} is at or near a bound of its range"),
    })
}
