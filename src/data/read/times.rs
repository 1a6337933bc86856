//! The unit of the response times, and signs of a deadline.

use super::{draft::Draft, warnings::count};
use crate::{
    data::{Doubt, DoubtKind, Mapping, TimeUnit},
    trial::{Gaze, Trial},
};
use std::ops::RangeInclusive;

/// Where the median time of a choice can lie.
pub const PLAUSIBLE_TRIAL_MS: RangeInclusive<f64> = 60.0..=200_000.0;

/// The value below which `share` of the `values` lie.
pub fn quantile(values: impl Iterator<Item = f64>, share: f64) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    let position = (values.len().checked_sub(1)? as f64 * share) as usize;
    Some(*values.select_nth_unstable_by(position, f64::total_cmp).1)
}

/// The unit of the response times, if there are any, and a doubt if nothing settles it.
pub fn rt_unit(drafts: &[Draft], mapping: &Mapping) -> Option<(TimeUnit, Option<Doubt>)> {
    use TimeUnit::{Microseconds, Milliseconds, Seconds};
    let times = || drafts.iter().filter_map(|draft| draft.rt);
    if let Some(declared) = mapping.rt_unit {
        return times().next().map(|_| (declared, None));
    }
    let median = quantile(times(), 0.5)?;
    let fits = |unit: &TimeUnit| PLAUSIBLE_TRIAL_MS.contains(&unit.to_ms(median));
    // The unit of the durations comes first, since programs seldom mix two.
    let unit = mapping.time_unit.into_iter().chain([Milliseconds, Seconds, Microseconds]).find(fits);
    let is_open = mapping.gaze() == Gaze::Shares && fits(&Seconds) && fits(&Milliseconds);
    let doubt = is_open.then(|| {
        let evidence = format!("the median response time is {median}, which may be seconds or milliseconds");
        DoubtKind::TimeUnit.raise(evidence, "say which with `time_unit` s or `time_unit` ms")
    });
    Some((unit.or(mapping.time_unit).unwrap_or(Milliseconds), doubt))
}

/// A doubt if the `unanswered` trials all lasted about as long, and longer than most of the `answered` ones.
pub fn hidden_deadline(unanswered: &[Trial], answered: &[&[Trial]]) -> Option<Doubt> {
    let looking: fn(&Trial) -> Option<f64> = |trial| Some(trial.total_fixation_ms()).filter(|&total| total > 0.0);
    [("", Trial::rt_ms as fn(&_) -> _), (" of fixation", looking)].into_iter().find_map(|(of_what, measure)| {
        let times: Vec<f64> = unanswered.iter().filter_map(measure).collect();
        let typical = quantile(times.iter().copied(), 0.5)?;
        let is_near = |time: &f64| (time - typical).abs() <= 0.15 * typical;
        let piled = times.iter().copied().filter(is_near).count();
        if piled < 5 || piled * 3 < times.len() * 2 {
            return None;
        }
        let others = || answered.iter().copied().flatten().filter_map(measure);
        let is_the_end =
            typical >= 0.9 * quantile(others(), 0.9)? && others().filter(is_near).count() * 2 < others().count();
        is_the_end.then(|| {
            let of_all = count(unanswered.len(), "trial");
            let evidence =
                format!("{piled} of the {of_all} without a choice end near {typical:.0} ms{of_what}, as at a deadline");
            let cure = "leaving them out makes people seem faster, so give the time allowed with `deadline`";
            DoubtKind::Deadline.raise(evidence, cure)
        })
    })
}

/// A doubt if many choices came after the deadline.
pub fn broken_deadline(trials: &[Trial], deadline_ms: f64) -> Option<Doubt> {
    let is_late = |trial: &&Trial| trial.rt_ms().unwrap_or_else(|| trial.total_fixation_ms()) > 1.1 * deadline_ms;
    let late = trials.iter().filter(is_late).count();
    (late * 20 > trials.len()).then(|| {
        let evidence = format!("{late} of the {} choices came after the deadline of {deadline_ms} ms", trials.len());
        DoubtKind::Deadline.raise(evidence, "give `deadline` in milliseconds, and only for trials that had it")
    })
}
