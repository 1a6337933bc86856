//! The little that must be compiled for each model. All else works through this trait.

use super::{
    AnyPolicy, Checked, CheckedLaw, Methods, Options, PolicyChoice, PolicyName, Tuning, Weights,
    state::{At, Point},
};
use crate::{
    engine::{Batch, Evaluation, Worlds, evaluate_mixture},
    error::{Error, Result},
    exact::{self, Optimum},
    files::PolicyFile,
    laws::{Cases, Finding, Verdict},
    math::argmax::maximum,
    mdp::{Action, Belief, Computation, Voi},
    observer::warn,
    optimize::optimize_over,
    policies::{Bmps, Weighted},
    policy::GREEDY,
    rng::SimRng,
};
use std::{any::Any, path::Path, sync::Arc};

/// What is asked of a model, besides the choice of policy.
#[derive(Clone, Copy)]
pub(super) struct Order<'a> {
    pub options: Options,
    pub max_beliefs: usize,
    /// The model, as saved policies name it.
    pub description: &'a str,
}

/// Policies of some model, to be followed in turn.
pub(super) struct Team {
    /// A `Vec<AnyPolicy<M>>`.
    policies: Box<dyn Any + Send + Sync>,
    /// Present for the optimal policy.
    pub optimum: Option<Optimum>,
    /// Present for BMPS.
    pub weights: Vec<Weights>,
}

/// A belief on the way, and what each of some teams does in it.
pub(super) struct Visit {
    pub height: f64,
    /// `None` for stopping, and otherwise whether the computation looks at a leading option, if it looks at one.
    pub actions: Vec<Option<Option<bool>>>,
}

pub(super) trait Tasks: Send + Sync {
    fn offers(&self, name: PolicyName) -> bool;

    fn items(&self) -> usize;

    fn height_name(&self) -> &'static str;

    fn optimum(&self, max_beliefs: usize) -> Result<Optimum>;

    fn upper_bound(&self) -> Option<Result<f64>>;

    /// `choice` must be on offer, with its budget if it has one.
    fn team(&self, choice: &PolicyChoice, order: Order<'_>) -> Result<Team>;

    /// The best BMPS policies, which are saved if there is a file for them.
    fn search(&self, beta: f64, out: Option<&Path>, order: Order<'_>) -> Result<Team>;

    fn simulate(&self, team: &Team, values: &[f64], batch: Batch) -> Result<Evaluation>;

    fn is_finite(&self) -> bool;

    fn sum(&self, team: &Team, max_beliefs: usize) -> Result<Vec<exact::Evaluation>>;

    /// An episode of up to so many `steps` that follows the first of `teams`, and goes on where that stops.
    fn wander(&self, teams: &[&Team], steps: usize, rng: &mut SimRng) -> Result<Vec<Visit>>;

    fn check(&self, cases: Cases, is_exhaustive: bool) -> Result<Checked>;

    fn prior(self: Arc<Self>) -> Arc<dyn Point>;
}

impl Team {
    fn of<M: Voi>(policies: Vec<AnyPolicy<M>>) -> Self {
        Self { policies: Box::new(policies), optimum: None, weights: Vec::new() }
    }

    fn of_bmps<M: Voi>(policies: Vec<Bmps<Weighted<M>>>) -> Self {
        let weights =
            policies.iter().map(|policy| Weights::new(policy.named_weights(), policy.cost_weight())).collect();
        Self { weights, ..Self::of::<M>(policies.into_iter().map(|policy| Box::new(policy) as _).collect()) }
    }

    pub fn policies<M: Voi>(&self) -> &[AnyPolicy<M>] {
        self.policies.downcast_ref::<Vec<_>>().map_or(&[], Vec::as_slice)
    }
}

fn not_finite(setting: &str) -> Error {
    Error::parameter(setting, "needs a model with finitely many outcomes, such as bernoulli or tree; leave it out")
}

impl<M: Voi> Methods<M> {
    fn solved(&self, beta: f64, max_beliefs: usize) -> Result<(AnyPolicy<M>, Optimum)> {
        let why =
            format!("this model has no exact solver: {}; `optimize` finds near-optimal policies for it", self.unsolved);
        self.optimal.ok_or(Error::Unsupported(why))?(&self.mdp, beta, max_beliefs)
    }

    fn bmps(&self, choice: &PolicyChoice, order: Order<'_>) -> Result<Vec<Bmps<Weighted<M>>>> {
        let (features, beta) = (self.mdp.features(), choice.beta.unwrap_or(GREEDY));
        if let Some(path) = &choice.policies {
            let file = PolicyFile::load_over(path, &features)?;
            if file.model() != order.description {
                warn(format_args!("the policies were found for another model: {}", file.model()));
            }
            return file
                .policies()
                .iter()
                .map(|saved| saved.clone().at_beta(choice.beta.unwrap_or(saved.beta())))
                .collect();
        }
        if choice.weights.is_empty() {
            return optimize_over(&self.mdp, &features, order.options.search(beta).keep(1));
        }
        let given = |weights: &Vec<f64>| {
            let (&cost, weights) = weights.split_last().unwrap_or((&0.0, &[]));
            Bmps::over(&features, weights, cost, beta)
        };
        choice.weights.iter().map(given).collect()
    }
}

impl<M: Voi> Tasks for Methods<M> {
    fn offers(&self, name: PolicyName) -> bool {
        matches!(name, PolicyName::Optimal | PolicyName::Bmps) || self.policies.iter().any(|policy| policy.0 == name)
    }

    fn items(&self) -> usize {
        self.items.unwrap_or(1)
    }

    fn height_name(&self) -> &'static str {
        self.height_name
    }

    fn optimum(&self, max_beliefs: usize) -> Result<Optimum> {
        self.optimum.map_or_else(|| Ok(self.solved(GREEDY, max_beliefs)?.1), |value| value(&self.mdp, max_beliefs))
    }

    fn upper_bound(&self) -> Option<Result<f64>> {
        self.upper_bound.map(|bound| bound(&self.mdp))
    }

    fn team(&self, choice: &PolicyChoice, order: Order<'_>) -> Result<Team> {
        let (beta, budget) = (choice.beta.unwrap_or(GREEDY), choice.budget.unwrap_or(0));
        Ok(match self.policies.iter().find(|policy| policy.0 == choice.policy) {
            Some((_, make)) => {
                Team::of(vec![make(&self.mdp, Tuning { beta, budget, seed: order.options.tuning_seed() })?])
            }
            None if choice.policy == PolicyName::Bmps => Team::of_bmps(self.bmps(choice, order)?),
            None => {
                let (policy, optimum) = self.solved(beta, order.max_beliefs)?;
                Team { optimum: Some(optimum), ..Team::of(vec![policy]) }
            }
        })
    }

    fn search(&self, beta: f64, out: Option<&Path>, order: Order<'_>) -> Result<Team> {
        let policies = optimize_over(&self.mdp, &self.mdp.features(), order.options.search(beta))?;
        out.map(|path| PolicyFile::new(order.description, policies.clone()).save(path)).transpose()?;
        Ok(Team::of_bmps(policies))
    }

    fn simulate(&self, team: &Team, values: &[f64], batch: Batch) -> Result<Evaluation> {
        let worlds = if values.is_empty() { Worlds::Prior } else { Worlds::Values(values) };
        evaluate_mixture(&self.mdp, team.policies::<M>(), worlds, batch)
    }

    fn is_finite(&self) -> bool {
        self.exact.is_some()
    }

    fn sum(&self, team: &Team, max_beliefs: usize) -> Result<Vec<exact::Evaluation>> {
        let evaluate = self.exact.as_ref().ok_or_else(|| not_finite("exact"))?.evaluate;
        team.policies::<M>().iter().map(|policy| evaluate(&self.mdp, &**policy, max_beliefs)).collect()
    }

    fn wander(&self, teams: &[&Team], steps: usize, rng: &mut SimRng) -> Result<Vec<Visit>> {
        let (mdp, mut belief, mut visits) = (&self.mdp, self.mdp.initial_belief(), Vec::new());
        let (world, member) = (belief.sample_world(rng), rng.index(usize::MAX));
        while visits.len() < steps {
            let Some(any) = mdp.computations(&belief).nth(rng.index(mdp.computations(&belief).count())) else { break };
            let act = |team: &&Team| {
                let policies = team.policies::<M>();
                let action = policies[member % policies.len()].try_act(mdp, &belief, rng)?;
                Ok(if let Action::Compute(computation) = action { Some(computation) } else { None })
            };
            let taken = teams.iter().map(act).collect::<Result<Vec<_>>>()?;
            let best = maximum(belief.expected_utilities());
            let is_on_leader = |computation: M::Computation| {
                let item = computation.item().filter(|_| M::HAS_FIXED_OPTIONS && self.items != Some(1))?;
                Some(belief.expected_utilities().nth(item)? == best)
            };
            let actions = taken.iter().map(|taken| taken.map(is_on_leader)).collect();
            visits.push(Visit { height: (self.height)(mdp, &belief), actions });
            mdp.transition(&mut belief, taken.into_iter().flatten().next().unwrap_or(any), &world, rng);
        }
        Ok(visits)
    }

    fn prior(self: Arc<Self>) -> Arc<dyn Point> {
        Arc::new(At::prior(self))
    }

    fn check(&self, cases: Cases, is_exhaustive: bool) -> Result<Checked> {
        let findings = match &self.exact {
            _ if !is_exhaustive => (self.laws)(&self.mdp, cases)?,
            Some(exact) => (exact.prove)(&self.mdp, cases)?,
            None => return Err(not_finite("exhaustive")),
        };
        let checked = |finding @ Finding { law, methods, verdict, .. }: &Finding<M::Belief>| {
            let law = CheckedLaw::held(law, finding.to_string());
            match verdict {
                Verdict::Held { cases, .. } => CheckedLaw { cases: Some(*cases as usize), ..law },
                Verdict::Proved { beliefs } => CheckedLaw { cases: Some(*beliefs), proved: true, ..law },
                Verdict::Failed { counterexample, reason } => CheckedLaw {
                    held: false,
                    reason: Some(reason.clone()),
                    methods: Some(methods),
                    belief: Some(format!("{:?}", counterexample.belief)),
                    history: Some(counterexample.history.0.clone()),
                    ..law
                },
            }
        };
        Ok(Checked { held: findings.all_held(), laws: findings.laws().iter().map(checked).collect() })
    }
}

impl<M: Voi> From<Methods<M>> for super::Problem {
    fn from(methods: Methods<M>) -> Self {
        Self::new(Arc::new(methods), std::any::type_name::<M>())
    }
}
