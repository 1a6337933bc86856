//! A model with the solvers, policies and laws that serve it.

use super::PolicyName;
use crate::{
    error::{Error, Result},
    exact::{self, Blinkered, Index, Optimum, Pairwise, SelectionOptimum, Tournament},
    item::ItemBelief,
    laws::{self, Cases, Cost, Findings},
    math::argmax::Leaders,
    mdp::{Belief, Finite, MetalevelMdp, Voi},
    models::Selection,
    observer::warn,
    policies::{Bmps, EqualAllocation, LookAhead, Random, Sampling, Thompson},
    policy::{GREEDY, Policy},
};

/// Any policy for the model `M`.
pub type AnyPolicy<M> = Box<dyn Policy<M>>;

/// What a policy that is made by name may depend on.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Tuning {
    /// The inverse temperature.
    pub beta: f64,
    /// The samples of a policy that [has a budget](PolicyName::has_budget).
    pub budget: usize,
    /// The seed of any pilot runs.
    pub seed: u64,
}

type State<M> = <M as MetalevelMdp>::Belief;
type Make<M> = fn(&M, Tuning) -> Result<AnyPolicy<M>>;
type Solve<M> = fn(&M, f64, usize) -> Result<(AnyPolicy<M>, Optimum)>;
type Check<M> = fn(&M, Cases) -> Result<Findings<State<M>>>;
type Laws<M> = dyn Fn(&M, Cases) -> Result<Findings<State<M>>> + Send + Sync;

/// What only a [`Finite`] model can do.
pub(super) struct Exact<M: MetalevelMdp> {
    pub evaluate: fn(&M, &dyn Policy<M>, usize) -> Result<exact::Evaluation>,
    pub prove: Check<M>,
}

/// A model with all that serves it, on the way to a [`Problem`](super::Problem). The built-in models are made so.
///
/// ```
/// use metamdp::catalogue::{Methods, Problem};
/// use metamdp::{Bernoulli, Stopping, laws};
/// let mdp = Stopping::new(Bernoulli::new(2.0, 1.0)?, 0.01, 20)?;
/// let problem = Problem::from(Methods::new(mdp, laws::check_mdp).finite().sampling());
/// assert!(problem.solve()?.value > 1.0 / 3.0);
/// # Ok::<(), metamdp::Error>(())
/// ```
pub struct Methods<M: Voi> {
    pub(super) mdp: M,
    pub(super) laws: Box<Laws<M>>,
    pub(super) policies: Vec<(PolicyName, Make<M>)>,
    pub(super) optimal: Option<Solve<M>>,
    pub(super) optimum: Option<fn(&M, usize) -> Result<Optimum>>,
    pub(super) unsolved: &'static str,
    pub(super) upper_bound: Option<fn(&M) -> Result<f64>>,
    pub(super) exact: Option<Exact<M>>,
    /// The number of items, if computations sample them.
    pub(super) items: Option<usize>,
    pub(super) height_name: &'static str,
    pub(super) height: fn(&M, &M::Belief) -> f64,
}

/// A solver's policy at `beta`, with the optimum.
macro_rules! solved {
    ($solution:expr, $beta:expr) => {{
        let solution = $solution;
        Ok((Box::new(solution.softmax($beta)?), solution.optimum()))
    }};
}
pub(super) use solved;

impl<M: Voi> Methods<M> {
    /// `mdp` with BMPS, the myopic and the random policy, and these `laws`, such as [`laws::check_mdp`].
    pub fn new(mdp: M, laws: impl Fn(&M, Cases) -> Result<Findings<M::Belief>> + Send + Sync + 'static) -> Self {
        let is_a_pair = mdp.initial_belief().expected_utilities().count() == 2;
        let methods = Self {
            mdp,
            laws: Box::new(laws),
            policies: Vec::new(),
            optimal: None,
            optimum: None,
            unsolved: "its outcomes are not finitely many",
            upper_bound: None,
            exact: None,
            items: None,
            height_name: if is_a_pair { "Lead of the first option" } else { "Lead of the best option" },
            height: lead,
        };
        methods
            .policy(PolicyName::Myopic, |_, tuning| Ok(Box::new(Bmps::myopic(tuning.beta)?)))
            .policy(PolicyName::Random, |_, tuning| Ok(Box::new(Random::new(tuning.budget))))
    }

    /// With the policy of this `name`, as `make` makes it.
    #[must_use]
    pub fn policy(mut self, name: PolicyName, make: Make<M>) -> Self {
        self.policies.retain(|policy| policy.0 != name);
        self.policies.push((name, make));
        self
    }

    /// With a solver, which takes an inverse temperature and the most beliefs that it may visit.
    #[must_use]
    pub fn optimal(self, solve: Solve<M>) -> Self {
        Self { optimal: Some(solve), ..self }
    }

    /// With a cheaper way to the solver's value alone.
    #[must_use]
    pub fn optimum(self, value: fn(&M, usize) -> Result<Optimum>) -> Self {
        Self { optimum: Some(value), ..self }
    }

    /// With a clause on `why` the model has no solver.
    #[must_use]
    pub fn unsolved(self, why: &'static str) -> Self {
        Self { unsolved: why, ..self }
    }

    /// With a reward that no policy exceeds.
    #[must_use]
    pub fn upper_bound(self, bound: fn(&M) -> Result<f64>) -> Self {
        Self { upper_bound: Some(bound), ..self }
    }

    /// With the figure of a belief that a map draws upwards. By default it is the lead of the best option, or of
    /// the first of two.
    #[must_use]
    pub fn height(self, name: &'static str, height: fn(&M, &M::Belief) -> f64) -> Self {
        Self { height_name: name, height, ..self }
    }
}

fn lead<M: MetalevelMdp>(_: &M, belief: &M::Belief) -> f64 {
    let Leaders { leader, best, second } = Leaders::of(belief.expected_utilities());
    match (belief.expected_utilities().count(), leader) {
        (1, _) => best,
        (2, 1) => second - best,
        _ => best - second,
    }
}

impl<M: Voi + Finite> Methods<M> {
    /// With backward induction, exact evaluation, and proofs of the laws.
    #[must_use]
    pub fn finite(self) -> Self {
        let exact =
            Exact { evaluate: |mdp, policy, limit| exact::evaluate_within(mdp, policy, limit), prove: laws::prove };
        Self { exact: Some(exact), ..self }.optimal(|mdp, beta, limit| solved!(exact::solve_within(mdp, limit)?, beta))
    }

    /// The [finite](Self::finite) `model` at these `costs`, of a sample and then of a switch, with every law of
    /// such a model. The laws of its optimum are left out, with a warning, if it is too large to solve.
    pub fn finite_at<const N: usize>(
        costs: [f64; N],
        model: impl Fn([f64; N]) -> Result<M> + Send + Sync + 'static,
    ) -> Result<Self> {
        let mdp = model(costs)?;
        let of_optimum = move |mdp: &M, cases| {
            let optimum_at = |changed: usize, cost| {
                let costs = std::array::from_fn(|index| if index == changed { cost } else { costs[index] });
                Ok(exact::solve(&model(costs)?)?.optimum())
            };
            let (of_samples, of_switches) = (|cost| optimum_at(0, cost), |cost| optimum_at(1, cost));
            let mut varied: Vec<Cost<'_>> =
                Vec::from_iter(costs.first().map(|&cost| ("sample cost", cost, &of_samples as _)));
            varied
                .extend(costs.get(1).filter(|&&cost| cost > 0.0).map(|&cost| ("switch cost", cost, &of_switches as _)));
            Ok(laws::check_optimum(mdp, cases)?.and(laws::check_costs(mdp, &varied)?))
        };
        let laws = move |mdp: &M, cases| {
            let findings = laws::check_mdp(mdp, cases)?;
            Ok(findings.and(match of_optimum(mdp, cases) {
                Err(Error::TooLarge(why)) => {
                    warn(format_args!("the laws of the optimum are left out: {why}"));
                    laws::check_outcomes(mdp, cases)?
                }
                findings => findings?,
            }))
        };
        Ok(Self::new(mdp, laws).finite())
    }
}

impl<M: Sampling> Methods<M> {
    /// With equal allocation and, if the model has n-sample VOI, looking ahead.
    #[must_use]
    pub fn sampling(self) -> Self {
        let methods = Self { items: Some(self.mdp.costs().len()), ..self }
            .policy(PolicyName::Equal, |_, tuning| Ok(Box::new(EqualAllocation::new(tuning.budget))));
        match LookAhead::new(&methods.mdp, GREEDY) {
            Ok(_) => {
                methods.policy(PolicyName::LookAhead, |mdp, tuning| Ok(Box::new(LookAhead::new(mdp, tuning.beta)?)))
            }
            Err(_) => methods,
        }
    }

    /// With both forms of Thompson sampling, for a model whose options are its items.
    #[must_use]
    pub fn thompson(self) -> Self {
        self.policy(PolicyName::Thompson, |_, tuning| Ok(Box::new(Thompson::new(tuning.budget))))
            .policy(PolicyName::TopTwo, |_, tuning| Ok(Box::new(Thompson::top_two(tuning.budget))))
    }
}

impl<I: ItemBelief> Methods<Selection<I>> {
    /// `mdp` with all that serves a choice among any items, and these `laws`, such as [`laws::check`].
    pub fn selection(mdp: Selection<I>, laws: Check<Selection<I>>) -> Self {
        Self::new(mdp, laws)
            .sampling()
            .thompson()
            .upper_bound(exact::upper_bound)
            .policy(PolicyName::Index, |mdp, tuning| {
                Ok(Box::new(Index::new(mdp)?.tuned(mdp, tuning.seed)?.softmax(tuning.beta)?))
            })
            .optimal(|mdp, beta, _| solved!(SelectionOptimum::new(mdp)?, beta))
            .policy(PolicyName::Tournament, |mdp, tuning| Ok(Box::new(Tournament::new(mdp)?.softmax(tuning.beta)?)))
            .policy(PolicyName::Pairwise, |mdp, tuning| Ok(Box::new(Pairwise::new(mdp)?.softmax(tuning.beta)?)))
            .policy(PolicyName::Blinkered, |mdp, tuning| Ok(Box::new(Blinkered::new(mdp)?.softmax(tuning.beta)?)))
    }
}
