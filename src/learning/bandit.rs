//! Stationary and switching bandits, and the regret of an agent that plays them.

use super::{ActionRule, Filter, FilterSettings, runs::average_runs};
use crate::{
    error::{Error, Result, finite, positive, within},
    item::ItemBelief,
    math::{
        argmax::maximum,
        stats::{Estimate, quantile},
    },
    rng::SimRng,
    trial::MAX_ITEMS,
};

const MAX_STEPS: usize = 100_000_000;
/// The most points on a curve of regret.
const CURVE_POINTS: usize = 1000;

/// Arms with hidden mean rewards, pulled one at a time.
///
/// ```
/// use metamdp::learning::{ActionRule, Bandit, FilterSettings, Forgetting};
/// let bandit = Bandit::new(&[-1.0, 0.0, 1.0], 1000)?.switch_every(200)?;
/// let regret = |forgetting| bandit.regret(ActionRule::Vpi, FilterSettings::new(forgetting), 1.0, 20, 1);
/// assert!(regret(Forgetting::Fixed(0.95))?.total.mean < regret(Forgetting::NONE)?.total.mean);
/// # Ok::<(), metamdp::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Bandit {
    means: Vec<f64>,
    steps: usize,
    switch_every: usize,
}

/// The expected reward lost by not always pulling the best arm.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Regret {
    /// The regret of a whole run.
    pub total: Estimate,
    /// The regret of the median run. It is far below the mean if a few runs lock onto a wrong arm.
    pub median: f64,
    /// The regret so far after so many steps: at every step, or at 1,000 of them in a longer run.
    pub curve: Vec<(usize, Estimate)>,
}

impl Bandit {
    /// A stationary bandit whose arms (2 to 1,000) have these `means`, played for up to 100 million `steps`.
    pub fn new(means: &[f64], steps: usize) -> Result<Self> {
        if !(2..=MAX_ITEMS).contains(&means.len()) {
            let problem = format!("must list from 2 to {MAX_ITEMS} arms, but lists {}", means.len());
            return Err(Error::parameter("means", problem));
        }
        let means = means.iter().map(|&mean| finite("means", mean)).collect::<Result<_>>()?;
        Ok(Self { means, steps: within("steps", steps, 1..=MAX_STEPS)?, switch_every: MAX_STEPS })
    }

    /// The bandit in which, after every so many `steps`, each arm takes the next arm's mean and the last
    /// takes the first's.
    pub fn switch_every(self, steps: usize) -> Result<Self> {
        Ok(Self { switch_every: within("switch_every", steps, 1..=MAX_STEPS)?, ..self })
    }

    /// The regret of following `rule` while a [`Filter`] learns from Gaussian rewards of standard
    /// deviation `sigma`. One seed gives the same result on any number of threads.
    pub fn regret(
        &self,
        rule: ActionRule,
        settings: FilterSettings,
        sigma: f64,
        runs: usize,
        seed: u64,
    ) -> Result<Regret> {
        let sigma = positive("sigma", sigma)?;
        let filter = Filter::with_beliefs(settings, &vec![settings.prior; self.means.len()])?;
        let choose = |filter: &Filter, rng: &mut SimRng| filter.choose(rule, rng);
        let learn = |filter: &mut Filter, arm, mean: f64, rng: &mut SimRng| {
            filter.learn(arm, mean + sigma * rng.normal());
        };
        self.play(&filter, choose, learn, runs, seed)
    }

    /// As [`regret`](Self::regret), for an agent that never forgets and whose beliefs, of any family,
    /// start at `prior`. Rewards are that family's observations, given the arm's mean and `nuisance`.
    pub fn regret_with_prior<I: ItemBelief>(
        &self,
        rule: ActionRule,
        prior: &I,
        nuisance: &I::Nuisance,
        runs: usize,
        seed: u64,
    ) -> Result<Regret> {
        let (lowest, highest) = prior.support();
        self.means.iter().try_for_each(|&mean| within("means", mean, lowest..=highest).map(drop))?;
        let choose = |beliefs: &Vec<I>, rng: &mut SimRng| rule.choose(beliefs, rng);
        let learn = |beliefs: &mut Vec<I>, arm: usize, mean, rng: &mut SimRng| {
            beliefs[arm] = beliefs[arm].update(prior.sample_observation(mean, nuisance, rng));
        };
        self.play(&vec![prior.clone(); self.means.len()], choose, learn, runs, seed)
    }

    fn play<Agent: Clone + Sync>(
        &self,
        novice: &Agent,
        choose: impl Fn(&Agent, &mut SimRng) -> usize + Sync,
        learn: impl Fn(&mut Agent, usize, f64, &mut SimRng) + Sync,
        runs: usize,
        seed: u64,
    ) -> Result<Regret> {
        let best = maximum(self.means.iter().copied());
        let points = self.steps.min(CURVE_POINTS);
        let step_at = |point: usize| point * self.steps / points;
        let run = |rng: &mut SimRng| {
            let (mut agent, mut regret) = (novice.clone(), 0.0);
            let play_up_to = |point: usize| {
                for step in step_at(point - 1)..step_at(point) {
                    let arm = choose(&agent, rng);
                    let mean = self.means[(arm + step / self.switch_every) % self.means.len()];
                    learn(&mut agent, arm, mean, rng);
                    regret += best - mean;
                }
                regret
            };
            (1..=points).map(play_up_to).collect()
        };
        let mut totals = Vec::new();
        let curve = average_runs(runs, self.steps, seed, run, |curve| totals.push(curve[points - 1]))?;
        totals.sort_by(f64::total_cmp);
        Ok(Regret {
            total: curve[points - 1],
            median: quantile(&totals, 0.5),
            curve: (1..=points).map(step_at).zip(curve).collect(),
        })
    }
}
