//! What one trial contributes to each measure, as `(x, y)` pairs. A distribution has no use for `y`.

use crate::{
    math::argmax::Leaders,
    trial::{Fixation, Trial},
};

type Observations = Vec<(f64, f64)>;

/// The position given to a final fixation, after the first five and "later".
pub(super) const FINAL: f64 = 7.0;
/// The time between readings of where the eyes are, and the most readings in a trial.
pub(crate) const READING_MS: f64 = 100.0;
const MAX_READINGS: usize = 1000;

/// An item's value less the mean of the others'.
fn relative(values: &[f64], item: usize) -> f64 {
    relatives(values)(item)
}

/// As [`relative`], for many items at the cost of one.
fn relatives(values: &[f64]) -> impl Fn(usize) -> f64 {
    let sum: f64 = values.iter().sum();
    move |item| values[item] - (sum - values[item]) / (values.len() - 1) as f64
}

fn best_relative_rating(trial: &Trial) -> f64 {
    relative(&trial.ratings, Leaders::of(trial.ratings.iter().copied()).leader)
}

fn mean_rating(trial: &Trial) -> f64 {
    trial.ratings.iter().sum::<f64>() / trial.ratings.len() as f64
}

/// The time spent on each of the trial's items during `fixations`.
fn dwell(trial: &Trial, fixations: &[Fixation]) -> Vec<f64> {
    let mut times = vec![0.0; trial.ratings.len()];
    fixations.iter().for_each(|fixation| times[fixation.item] += fixation.duration_ms);
    times
}

/// Observes the left item or, among too many for one to be "left", each item.
fn of_left(trial: &Trial, observe: impl Fn(usize) -> (f64, f64)) -> Observations {
    (0..if trial.ratings.len() > 3 { trial.ratings.len() } else { 1 }).map(observe).collect()
}

/// Observes each move of the eyes, given the time on each item so far and the items left and reached.
fn of_moves(trial: &Trial, observe: impl Fn(&[f64], usize, usize) -> Option<(f64, f64)>) -> Observations {
    let mut times = dwell(trial, &[]);
    let each = |pair: &[Fixation]| {
        times[pair[0].item] += pair[0].duration_ms;
        observe(&times, pair[0].item, pair[1].item)
    };
    trial.fixations.windows(2).filter_map(each).collect()
}

/// With three items, the time on the target of a move less that on the only other possible target.
fn advantage_over_alternative(times: &[f64], from: usize, to: usize) -> f64 {
    times[to] - times[3 - from - to]
}

pub(super) fn choice(trial: &Trial) -> Observations {
    let rating = relatives(&trial.ratings);
    of_left(trial, |item| (rating(item), f64::from(trial.choice == item)))
}

pub(super) fn total_time(trial: &Trial) -> Observations {
    vec![(trial.total_fixation_ms(), 1.0)]
}

pub(super) fn time_by_difficulty(trial: &Trial) -> Observations {
    vec![(best_relative_rating(trial), trial.total_fixation_ms())]
}

pub(super) fn time_by_mean_rating(trial: &Trial) -> Observations {
    vec![(mean_rating(trial), trial.total_fixation_ms())]
}

pub(super) fn response_time(trial: &Trial) -> Observations {
    Vec::from_iter(trial.rt_ms().map(|time| (time, 1.0)))
}

pub(super) fn response_time_by_difficulty(trial: &Trial) -> Observations {
    Vec::from_iter(trial.rt_ms().map(|time| (best_relative_rating(trial), time)))
}

pub(super) fn response_time_by_mean_rating(trial: &Trial) -> Observations {
    Vec::from_iter(trial.rt_ms().map(|time| (mean_rating(trial), time)))
}

pub(super) fn fixation_count(trial: &Trial) -> Observations {
    vec![(trial.fixations.len() as f64, 1.0)]
}

pub(super) fn fixations_by_difficulty(trial: &Trial) -> Observations {
    vec![(best_relative_rating(trial), trial.fixations.len() as f64)]
}

pub(super) fn duration_by_position(trial: &Trial) -> Observations {
    let position = |number: usize| if number == trial.fixations.len() { FINAL } else { number.min(6) as f64 };
    (1..).zip(&trial.fixations).map(|(number, fixation)| (position(number), fixation.duration_ms)).collect()
}

pub(super) fn target_time(trial: &Trial) -> Observations {
    of_moves(trial, |times, _, to| Some((relative(times, to), 1.0)))
}

pub(super) fn target_time_over_alternative(trial: &Trial) -> Observations {
    of_moves(trial, |times, from, to| Some((advantage_over_alternative(times, from, to), 1.0)))
}

pub(super) fn more_seen_next(trial: &Trial) -> Observations {
    of_moves(trial, |times, from, to| {
        let advantage = advantage_over_alternative(times, from, to);
        (advantage != 0.0).then(|| (advantage.abs(), f64::from(advantage > 0.0)))
    })
}

pub(super) fn time_share(trial: &Trial) -> Observations {
    let (times, total) = (trial.dwell_times_ms(), trial.total_fixation_ms());
    let rating = relatives(&trial.ratings);
    of_left(trial, |item| (rating(item), times[item] / total))
}

pub(super) fn first_duration(trial: &Trial) -> Observations {
    trial.fixations.iter().take(1).map(|first| (trial.ratings[first.item], first.duration_ms)).collect()
}

pub(super) fn worst_over_time(trial: &Trial) -> Observations {
    let Leaders { leader: worst, best, second } = Leaders::of(trial.ratings.iter().map(|rating| -rating));
    let mut readings = (0..MAX_READINGS).map(|index| READING_MS * (index as f64 + 0.5)).peekable();
    let (mut end, mut observations) = (0.0, Vec::new());
    for fixation in trial.fixations.iter().filter(|_| best > second) {
        end += fixation.duration_ms;
        while let Some(time) = readings.next_if(|&time| time < end) {
            observations.push((time, f64::from(fixation.item == worst)));
        }
    }
    observations
}

pub(super) fn fourth_returns(trial: &Trial) -> Observations {
    match trial.fixations[..] {
        [first, second, third, fourth, ..] if third.item != first.item => {
            vec![(trial.ratings[first.item] - trial.ratings[second.item], f64::from(fourth.item == first.item))]
        }
        _ => Vec::new(),
    }
}

pub(super) fn third_returns(trial: &Trial) -> Observations {
    let [first, _, third, ..] = trial.fixations[..] else { return Vec::new() };
    vec![(trial.ratings[first.item], f64::from(third.item == first.item))]
}

pub(super) fn last_fixated_chosen(trial: &Trial) -> Observations {
    let Some(last) = trial.fixations.last() else { return Vec::new() };
    vec![(relative(&trial.ratings, last.item), f64::from(last.item == trial.choice))]
}

pub(super) fn choice_by_time(trial: &Trial) -> Observations {
    let times = trial.dwell_times_ms();
    let time = relatives(&times);
    of_left(trial, |item| (time(item), f64::from(trial.choice == item)))
}

pub(super) fn first_fixated_chosen(trial: &Trial) -> Observations {
    trial.fixations.iter().take(1).map(|first| (first.duration_ms, f64::from(first.item == trial.choice))).collect()
}

pub(super) fn advantage_before_last(trial: &Trial) -> Observations {
    let Some((last, earlier @ [_, ..])) = trial.fixations.split_last() else { return Vec::new() };
    vec![(last.duration_ms, relative(&dwell(trial, earlier), trial.choice))]
}
