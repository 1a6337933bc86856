//! A problem a step at a time, for programs that cannot name its types.

use super::{Methods, Options, Performance, PolicyChoice, PolicyName, Problem, tasks::Team};
use crate::{
    engine::Batch,
    error::{Error, Result, within},
    math::{argmax::maximum, stats::Moments},
    mdp::{Action, Belief, Computation, Voi},
    rng::SimRng,
};
use std::{fmt, sync::Arc};

/// A belief of some [`Problem`]. Its actions are numbered once for all beliefs: the computations from 0, and then
/// stopping. Clones are cheap.
///
/// ```
/// use metamdp::catalogue::{self, Settings};
/// let problem = catalogue::model("tornado", &Settings::new().with("items", 2_usize).with("max_samples", 5_usize))?;
/// let (prior, optimal) = (problem.prior(), problem.optimal_values()?);
/// assert!((optimal.of(&prior)?[0] - problem.solve()?.value).abs() < 1e-12);
/// assert_ne!(prior.after(0, 1)?.expected_utilities(), prior.expected_utilities());
/// # Ok::<(), metamdp::Error>(())
/// ```
#[derive(Clone)]
pub struct State {
    point: Arc<dyn Point>,
    history: Arc<[(usize, u64)]>,
}

impl State {
    /// A name for each computation of the problem.
    pub fn computations(&self) -> Vec<String> {
        self.point.computations()
    }

    /// The expected utility of each option.
    pub fn expected_utilities(&self) -> Vec<f64> {
        self.point.expected_utilities()
    }

    /// What stopping now is worth.
    pub fn stop_value(&self) -> f64 {
        self.point.stop_value()
    }

    /// The cost of each computation; `None` if it is not on offer.
    pub fn costs(&self) -> Vec<Option<f64>> {
        self.point.costs()
    }

    /// Each feature that BMPS weighs, with its value for each computation on offer.
    pub fn features(&self) -> Result<Vec<(String, Vec<Option<f64>>)>> {
        self.point.features()
    }

    /// The belief after `computation`, whose outcome is drawn from this belief on the random numbers of `seed`.
    pub fn after(&self, computation: usize, seed: u64) -> Result<Self> {
        Ok(self.step(computation, seed)?.0)
    }

    /// The arguments of each [`after`](Self::after) that led here from the prior.
    pub fn history(&self) -> &[(usize, u64)] {
        &self.history
    }

    /// The next belief, what it cost, and the item that was looked at.
    fn step(&self, computation: usize, seed: u64) -> Result<(Self, f64, Option<usize>)> {
        let Step { next, cost, item } = self.point.after(computation, &mut SimRng::new(seed))?;
        let history = self.history.iter().copied().chain([(computation, seed)]).collect();
        Ok((Self { point: next, history }, cost, item))
    }
}

impl fmt::Debug for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.point.describe())
    }
}

/// What each action is worth in any belief of a problem, to an agent that then acts optimally.
pub struct OptimalValues {
    /// Every solver offers a softmax of its action values, from whose odds they follow.
    softmax: Team,
    beta: f64,
}

impl OptimalValues {
    /// The value of each action in `state`: minus infinity if it is not on offer. The dense Bernoulli solver keeps
    /// them in single precision.
    pub fn of(&self, state: &State) -> Result<Vec<f64>> {
        let unknown = || Error::Unsupported("the solver has no values for this belief; solve its own model".into());
        let (chances, stop_value) = (state.point.chances(&self.softmax).ok_or_else(unknown)?, state.stop_value());
        let of_stopping = chances[chances.len() - 1];
        Ok(chances.iter().map(|chance| stop_value + (chance / of_stopping).ln() / self.beta).collect())
    }
}

impl Problem {
    /// The belief that every episode starts in.
    pub fn prior(&self) -> State {
        State { point: Arc::clone(&self.tasks).prior(), history: Arc::default() }
    }

    /// Solves the problem, for the values of its actions.
    pub fn optimal_values(&self) -> Result<OptimalValues> {
        // On this scale the odds stay near 1, where they keep their digits.
        let prior = self.prior();
        let stakes = prior.features()?.into_iter().flat_map(|feature| feature.1).chain(prior.costs()).flatten();
        let beta = 1.0 / maximum(stakes.chain([1e-30]));
        let choice = PolicyChoice { beta: Some(beta), ..PolicyName::Optimal.into() };
        Ok(OptimalValues { softmax: self.team(&choice, Options::default())?.1, beta })
    }

    /// Measures the policy that takes the action that `act` gives, over so many `rollouts` on this thread.
    pub fn evaluate_fn(
        &self,
        act: &mut dyn FnMut(&State) -> Result<usize>,
        rollouts: u64,
        seed: u64,
    ) -> Result<Performance> {
        let prior = self.prior();
        let (stop, mut choices) = (prior.costs().len(), vec![0.0; prior.expected_utilities().len()]);
        let mut moments = [Moments::default(); 3];
        for episode in 0..within("rollouts", rollouts, 1..=Batch::MAX_ROLLOUTS)? {
            let (rng, mut state, mut focus) = (&mut SimRng::stream(seed, episode), prior.clone(), None);
            let [mut paid, mut fixations] = [0.0; 2];
            while state.costs().iter().any(Option::is_some) {
                let Some(computation) = Some(act(&state)?).filter(|&action| action != stop) else { break };
                let (next, cost, item) = state.step(computation, rng.index(usize::MAX) as u64)?;
                fixations += f64::from(item.is_some_and(|item| focus.replace(item) != Some(item)));
                (state, paid) = (next, paid + cost);
            }
            choices[state.point.choose(rng)] += 1.0;
            let figures = [state.stop_value() - paid, state.history.len() as f64, fixations];
            moments.iter_mut().zip(figures).for_each(|(all, figure)| all.merge([figure].into_iter().collect()));
        }
        let [reward, samples, fixations] = moments.map(|moments| moments.estimate());
        let share = |&count: &f64| Moments::of_successes(count, rollouts as f64).estimate();
        Ok(Performance {
            policy: "a function".into(),
            engine: "reference".into(),
            engine_reason: "the function is asked at every step".into(),
            reward,
            samples,
            fixations,
            choice_probability: choices.iter().map(share).collect(),
        })
    }
}

/// A computation that was taken.
pub(super) struct Step {
    next: Arc<dyn Point>,
    cost: f64,
    item: Option<usize>,
}

/// The part of a [`State`] that is compiled for each model.
pub(super) trait Point: Send + Sync {
    fn describe(&self) -> String;
    fn computations(&self) -> Vec<String>;
    fn expected_utilities(&self) -> Vec<f64>;
    fn stop_value(&self) -> f64;
    fn choose(&self, rng: &mut SimRng) -> usize;
    fn costs(&self) -> Vec<Option<f64>>;
    fn features(&self) -> Result<Vec<(String, Vec<Option<f64>>)>>;
    fn after(&self, computation: usize, rng: &mut SimRng) -> Result<Step>;
    /// The chance that the first policy of `team` takes each action.
    fn chances(&self, team: &Team) -> Option<Vec<f64>>;
}

pub(super) struct At<M: Voi> {
    methods: Arc<Methods<M>>,
    all: Arc<Vec<M::Computation>>,
    belief: M::Belief,
}

impl<M: Voi> At<M> {
    pub fn prior(methods: Arc<Methods<M>>) -> Self {
        // Some computations are on offer only after others, so each is taken once to find them all.
        let (mdp, rng, mut all) = (&methods.mdp, &mut SimRng::new(0), Vec::new());
        let mut belief = mdp.initial_belief();
        let world = belief.sample_world(rng);
        for taken in 0.. {
            let offered = Vec::from_iter(mdp.computations(&belief));
            for computation in &offered {
                if !all.contains(computation) {
                    all.push(*computation);
                }
            }
            let Some(&next) = all.get(taken).filter(|next| offered.contains(next)) else { break };
            mdp.transition(&mut belief, next, &world, rng);
        }
        Self { belief: mdp.initial_belief(), all: Arc::new(all), methods }
    }

    /// Each computation of the problem, if it is on offer.
    fn offered(&self) -> Vec<Option<M::Computation>> {
        let offered = Vec::from_iter(self.methods.mdp.computations(&self.belief));
        self.all.iter().map(|computation| offered.contains(computation).then_some(*computation)).collect()
    }
}

impl<M: Voi> Point for At<M> {
    fn describe(&self) -> String {
        format!("{:?}", self.belief)
    }

    fn computations(&self) -> Vec<String> {
        self.all.iter().map(|computation| format!("{computation:?}")).collect()
    }

    fn expected_utilities(&self) -> Vec<f64> {
        self.belief.expected_utilities().collect()
    }

    fn stop_value(&self) -> f64 {
        self.methods.mdp.stop_value(&self.belief)
    }

    fn choose(&self, rng: &mut SimRng) -> usize {
        self.methods.mdp.choose(&self.belief, rng)
    }

    fn costs(&self) -> Vec<Option<f64>> {
        self.offered().into_iter().map(|offered| Some(self.methods.mdp.cost(&self.belief, offered?))).collect()
    }

    fn features(&self) -> Result<Vec<(String, Vec<Option<f64>>)>> {
        let (mdp, offered, mut all) = (&self.methods.mdp, self.offered(), Vec::new());
        let features = mdp.features();
        for (name, feature) in features.names().zip(features.iter()) {
            let mut values = Vec::new();
            for computation in &offered {
                values.push(computation.map(|computation| feature.of(mdp, &self.belief, computation)).transpose()?);
            }
            all.push((name.to_owned(), values));
        }
        Ok(all)
    }

    fn after(&self, number: usize, rng: &mut SimRng) -> Result<Step> {
        let computation = self.offered().get(number).copied().flatten().ok_or_else(|| {
            Error::parameter("action", format!("{number} is no computation that is on offer; take one that has a cost"))
        })?;
        let (mdp, mut belief, world) = (&self.methods.mdp, self.belief.clone(), self.belief.sample_world(rng));
        mdp.transition(&mut belief, computation, &world, rng);
        let next = Arc::new(Self { methods: Arc::clone(&self.methods), all: Arc::clone(&self.all), belief });
        Ok(Step { next, cost: mdp.cost(&self.belief, computation), item: computation.item() })
    }

    fn chances(&self, team: &Team) -> Option<Vec<f64>> {
        let chances = match self.methods.mdp.computations(&self.belief).next() {
            Some(_) => team.policies::<M>().first()?.probabilities(&self.methods.mdp, &self.belief)?,
            None => vec![(Action::Stop, 1.0)],
        };
        let chance = |action| chances.iter().find(|known| known.0 == action).map_or(0.0, |known| known.1);
        Some(self.all.iter().copied().map(Action::Compute).chain([Action::Stop]).map(chance).collect())
    }
}
