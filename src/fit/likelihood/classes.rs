//! Classes of trials with like ratings, which can share their simulations.
//!
//! A cell's chance given only the class is a likelihood of slightly less information, and so as unbiased as one given
//! the ratings themselves. It is simulated on the ratings of the class's own trials.

use crate::{math::stats::Moments, trial::Dataset};

/// The ranks whose distance below the best rating sets trials apart: those at which the summary bins the choice.
const RIVALS: [usize; 3] = [1, 2, 4];
/// Traits that differ by less than this share are equal but for rounding.
const ROUNDING: f64 = 1e-9;

/// The mean rating, and then those distances.
type Traits = [f64; 1 + RIVALS.len()];

/// A binary tree, whose every branch halves its trials along the trait in which they differ most.
pub(super) enum Classes {
    Leaf,
    Branch { along: usize, above: f64, halves: Box<[Self; 2]> },
}

impl Classes {
    /// At most 2^`depth` classes of the trials of `dataset`.
    pub fn of(dataset: &Dataset, depth: u32) -> Self {
        Self::among(
            &mut Vec::from_iter(dataset.trials().iter().map(|trial| traits(&highest_first(trial.ratings())))),
            depth,
        )
    }

    /// The number of the class of ratings that are `sorted` from the highest down.
    pub fn number(&self, sorted: &[f64]) -> u64 {
        let (traits, mut class, mut number) = (traits(sorted), self, 1);
        while let Self::Branch { along, above, halves } = class {
            let half = usize::from(traits[*along] > *above);
            (class, number) = (&halves[half], 2 * number + half as u64);
        }
        number
    }

    fn among(trials: &mut [Traits], depth: u32) -> Self {
        let variance = |along: usize| trials.iter().map(|traits| traits[along]).collect::<Moments>().variance();
        let along = (0..=RIVALS.len()).max_by(|&a, &b| variance(a).total_cmp(&variance(b))).unwrap_or(0);
        trials.sort_by(|a, b| a[along].total_cmp(&b[along]));
        let is_step =
            |&at: &usize| depth > 0 && trials[at][along] - trials[at - 1][along] > ROUNDING * trials[at][along].abs();
        let Some(cut) = (1..trials.len()).filter(is_step).min_by_key(|at| at.abs_diff(trials.len() / 2)) else {
            return Self::Leaf;
        };
        let (above, (lower, upper)) =
            (f64::midpoint(trials[cut - 1][along], trials[cut][along]), trials.split_at_mut(cut));
        Self::Branch { along, above, halves: Box::new([lower, upper].map(|half| Self::among(half, depth - 1))) }
    }
}

pub(super) fn highest_first(ratings: &[f64]) -> Vec<f64> {
    let mut sorted = ratings.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted.reverse();
    sorted
}

fn traits(sorted: &[f64]) -> Traits {
    let [second, third, fifth] = RIVALS.map(|rank| sorted.get(rank).map_or(0.0, |rival| sorted[0] - rival));
    [sorted.iter().sum::<f64>() / sorted.len() as f64, second, third, fifth]
}

#[cfg(test)]
mod tests {
    use crate::{
        error::Result,
        fit::likelihood::{Observation, Outcomes},
        rng::SimRng,
        trial::{Dataset, Fixation, Simulator, Trial},
    };
    use approx::assert_abs_diff_eq;

    /// Chooses the best item if it leads the first by more than 3, and so always lands in one cell.
    struct Picky;

    fn answer(ratings: &[f64]) -> Trial {
        let best = (0..ratings.len()).max_by(|&a, &b| ratings[a].total_cmp(&ratings[b])).unwrap();
        Trial::new(ratings, if ratings[best] - ratings[0] > 3.0 { best } else { 0 }, [Fixation::new(0, 100.0)]).unwrap()
    }

    impl Simulator for Picky {
        fn simulate(&self, ratings: &[f64], count: usize, _: u64, each: &mut dyn FnMut(&Trial)) -> Result<()> {
            (0..count).for_each(|_| each(&answer(ratings)));
            Ok(())
        }
    }

    #[test]
    fn a_class_has_the_mean_chances_of_its_own_trials_on_any_scale_of_ratings() {
        let rng = &mut SimRng::new(1);
        let trials = Vec::from_iter((0..640).map(|_| answer(&[(); 6].map(|()| 10.0 * rng.uniform()))));
        let pooled = |trials: Vec<Trial>| {
            let dataset = Dataset::new("six", trials).unwrap();
            let mut outcomes = Outcomes::new(&dataset, None);
            outcomes.pool_sets_of(&dataset);
            let add = |trial| outcomes.add(Observation::Choice(trial)).unwrap();
            (Vec::from_iter(dataset.trials().iter().map(add)), outcomes)
        };
        let (observed, outcomes) = pooled(trials.clone());
        assert_eq!(Vec::from_iter(outcomes.sets.iter().map(|set| set.trials)), [80; 8]);
        for (outcome, chance) in outcomes.simulate(&Picky, 160, 1).unwrap().into_iter().enumerate() {
            assert_abs_diff_eq!(chance, observed.iter().filter(|&&own| own == outcome).count() as f64 / 80.0);
        }

        let rescaled = |trial: &Trial| {
            let ratings = Vec::from_iter(trial.ratings().iter().map(|rating| 0.1 * rating - 50.0));
            Trial::new(&ratings, trial.choice(), trial.fixations().iter().copied()).unwrap()
        };
        assert_eq!(pooled(trials.iter().map(rescaled).collect()).0, observed);
    }
}
