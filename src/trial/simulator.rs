//! Models as fitting and reporting see them.

use super::{Dataset, Trial, dataset::positions_by_key};
use crate::{
    error::{Error, Result, within},
    parallel,
    rng::SimRng,
};
use std::sync::Arc;

/// The most items, over all trials, that one simulated data set may hold in memory.
const MAX_SIMULATED_ITEMS: usize = 20_000_000;

/// Anything that yields choices and fixations: a metalevel [`Agent`](crate::Agent), the aDDM, your own.
/// Usable as `dyn Simulator`.
pub trait Simulator: Send + Sync {
    /// Simulates `count` trials on items with these ratings, lending each to `each` in an order fixed by `seed`.
    fn simulate(&self, ratings: &[f64], count: usize, seed: u64, each: &mut dyn FnMut(&Trial)) -> Result<()>;

    /// Simulates each trial of `design` in turn, `repeats` times. They all have the same ratings, which is all that
    /// most models take from them; one that is given each trial's gaze takes it here.
    fn answer(&self, design: &[&Trial], repeats: usize, seed: u64, each: &mut dyn FnMut(&Trial)) -> Result<()> {
        design.first().map_or(Ok(()), |first| self.simulate(first.ratings(), design.len() * repeats, seed, each))
    }
}

macro_rules! forward_simulator {
    ($($pointer:ty),*) => {$(
        impl<S: Simulator + ?Sized> Simulator for $pointer {
            fn simulate(&self, ratings: &[f64], count: usize, seed: u64, each: &mut dyn FnMut(&Trial)) -> Result<()> {
                (**self).simulate(ratings, count, seed, each)
            }

            fn answer(&self, design: &[&Trial], repeats: usize, seed: u64, each: &mut dyn FnMut(&Trial)) -> Result<()> {
                (**self).answer(design, repeats, seed, each)
            }
        }
    )*};
}

forward_simulator!(&S, Box<S>, Arc<S>);

/// Simulates each trial of `design` `repeats` times, keeping its subject, ratings and conditions.
///
/// The first repeat keeps the trial's id. Each later one adds an even number beyond the ids so far, so
/// ids stay distinct and a trial's repeats stay in its half.
pub fn simulate_like(simulator: &dyn Simulator, design: &Dataset, repeats: usize, seed: u64) -> Result<Dataset> {
    simulate_by_group(&[simulator], &vec![Some(0); design.trials().len()], design, repeats, seed)
}

/// As [`simulate_like`], with the simulator that `simulator_of` gives each trial. Trials with none are left out.
pub(crate) fn simulate_by_group(
    simulators: &[impl Simulator],
    simulator_of: &[Option<usize>],
    design: &Dataset,
    repeats: usize,
    seed: u64,
) -> Result<Dataset> {
    let originals = design.trials();
    within("repeats", repeats, 1..=(MAX_SIMULATED_ITEMS / (originals.len() * design.items())).max(1))?;
    let (lowest, highest) =
        originals.iter().fold((i64::MAX, i64::MIN), |(low, high), trial| (low.min(trial.id), high.max(trial.id)));
    let stride = (highest.wrapping_sub(lowest) | 1).wrapping_add(1);

    // Trials with equal ratings are simulated together, which keeps the SIMD lanes full.
    let bits = |trial: &Trial| trial.ratings.iter().map(|rating| rating.to_bits()).collect::<Vec<_>>();
    let groups = positions_by_key(simulator_of.iter().zip(originals.iter().map(bits)));
    let simulate_group = |(index, group): (usize, &Vec<usize>)| {
        let Some(simulator) = simulator_of[group[0]].map(|own| &simulators[own]) else { return Ok(Vec::new()) };
        let mut slots = group.iter().flat_map(|&position| (0..repeats).map(move |repeat| (repeat, position)));
        let (mut simulated, count) = (Vec::new(), group.len() * repeats);
        let alike = Vec::from_iter(group.iter().map(|&position| &originals[position]));
        simulator.answer(&alike, repeats, SimRng::subseed(seed, index as u64), &mut |trial| {
            simulated.extend(slots.next().map(|(repeat, position)| {
                let Trial { subject, id, conditions, .. } = &originals[position];
                let id = id.wrapping_add(stride.wrapping_mul(repeat as i64));
                (
                    (repeat, position),
                    Trial { subject: subject.clone(), id, conditions: conditions.clone(), ..trial.clone() },
                )
            }));
        })?;
        if simulated.len() < count {
            return Err(Error::Model(format!("the simulator gave {} trials when asked for {count}", simulated.len())));
        }
        Ok(simulated)
    };
    let groups = parallel::try_map(groups.iter().enumerate(), simulate_group)?;
    let mut simulated: Vec<_> = groups.into_iter().flatten().collect();
    simulated.sort_unstable_by_key(|&(slot, _)| slot);
    design.with_trials(simulated.into_iter().map(|(_, trial)| trial).collect())
}
