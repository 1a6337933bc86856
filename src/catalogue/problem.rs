//! A model of any type, and the tasks on it.

use super::{
    Best, Checked, Entry, Optimized, Options, Performance, PolicyChoice, PolicyName, Settings, Value,
    tasks::{Order, Tasks, Team},
};
use crate::{
    engine::{Batch, Engine, Evaluation},
    error::{Error, Result, within},
    exact::{self, MAX_BELIEFS, Optimum},
    laws::Cases,
    math::stats::Estimate,
    observer::Progress,
    policy::GREEDY,
};
use std::{fmt, path::Path, sync::Arc};

/// Rollouts for each budget that is tried, and about how many are.
const PILOT_ROLLOUTS: u64 = 5000;
const PILOTS: u64 = 20;

/// A model of any type, ready to be solved, searched, checked and drawn. [`model`](super::model) gives a built-in
/// one, and [`Methods`](super::Methods) your own. It prints as its flags, and clones share the model.
#[derive(Clone)]
pub struct Problem {
    pub(super) tasks: Arc<dyn Tasks>,
    description: String,
    /// A built-in model's entry, with the settings that were given and with all of them.
    recipe: Option<(&'static Entry, Settings, Settings)>,
    max_beliefs: usize,
}

impl Problem {
    pub(super) fn new(tasks: Arc<dyn Tasks>, description: &str) -> Self {
        Self { tasks, description: description.into(), recipe: None, max_beliefs: MAX_BELIEFS }
    }

    pub(super) fn built_in(entry: &'static Entry, given: &Settings) -> Result<Self> {
        let given = entry.checked(given)?;
        let all = entry.completed(&given)?;
        let problem = (entry.build)(&all)?.named(entry.describe(&all));
        Ok(Self { recipe: Some((entry, given, all)), ..problem })
    }

    /// The same problem under this `description`, which titles its figures and its saved policies.
    #[must_use]
    pub fn named(self, description: impl Into<String>) -> Self {
        Self { description: description.into(), ..self }
    }

    /// The same problem with another limit than [`MAX_BELIEFS`] on backward induction and exact evaluation.
    #[must_use]
    pub fn max_beliefs(self, max_beliefs: usize) -> Self {
        Self { max_beliefs, ..self }
    }

    /// A title for its figures: what a built-in model is, or else its description.
    pub fn title(&self) -> String {
        self.settings().map_or(self.description.as_str(), |(entry, _)| entry.about).into()
    }

    /// A built-in model's entry, and the value of each of its settings.
    pub fn settings(&self) -> Option<(&'static Entry, &Settings)> {
        self.recipe.as_ref().map(|(entry, _, all)| (*entry, all))
    }

    /// The same built-in model, with the setting of this `name` at `value`.
    pub fn with(&self, name: &str, value: impl Into<Value>) -> Result<Self> {
        let (entry, given, _) =
            self.recipe.as_ref().ok_or_else(|| Error::parameter(name, "is no setting of this model"))?;
        entry.setting(name)?;
        Ok(Self::built_in(entry, &given.clone().with(name, value))?.max_beliefs(self.max_beliefs))
    }

    /// The policies that serve this kind of model. Some may still find this one too large.
    pub fn policies(&self) -> impl Iterator<Item = PolicyName> {
        PolicyName::ALL.iter().map(|policy| policy.0).filter(|&name| self.tasks.offers(name))
    }

    /// The highest reward that any policy can earn.
    pub fn solve(&self) -> Result<Optimum> {
        self.tasks.optimum(self.max_beliefs)
    }

    /// A reward that no policy exceeds, if the model has such a bound.
    pub fn upper_bound(&self) -> Result<Option<f64>> {
        self.tasks.upper_bound().transpose()
    }

    /// Tests the model against its laws, on so many `cases`.
    pub fn check(&self, cases: Cases) -> Result<Checked> {
        self.tasks.check(cases, false)
    }

    /// Tests a finite model's laws in every belief that it can reach, as [`laws::prove`](crate::laws::prove) does.
    pub fn prove(&self, cases: Cases) -> Result<Checked> {
        self.tasks.check(cases, true)
    }

    /// Measures a policy by simulation, with the options' true `values`, or with values from the prior if there
    /// are none. By default it takes 1,000,000 episodes on the SIMD engine, and 100,000 on others.
    pub fn evaluate(&self, choice: &PolicyChoice, values: &[f64], options: Options) -> Result<Performance> {
        // Bad values are reported before any solver runs.
        self.simulate(
            &self.team(&PolicyName::Myopic.into(), options)?.1,
            values,
            Options { engine: Engine::Reference, ..options.rollouts(1) },
        )?;
        let (choice, team) = self.team(choice, options)?;
        let Evaluation { reward, samples, fixations, choice_probability, engine, engine_reason } =
            self.simulate(&team, values, options)?;
        let (policy, engine) = (describe(&choice, &team), engine.to_string());
        Ok(Performance { policy, engine, engine_reason, reward, samples, fixations, choice_probability })
    }

    /// Measures a policy on a finite model by summing over every outcome.
    pub fn evaluate_exactly(&self, choice: &PolicyChoice, options: Options) -> Result<Performance> {
        // A model that is not finite says so before any search.
        let first = if self.tasks.is_finite() { choice } else { &PolicyName::Myopic.into() };
        let (choice, team) = self.team(first, options)?;
        let all = self.tasks.sum(&team, self.max_beliefs)?;
        let mean = |of: &dyn Fn(&exact::Evaluation) -> f64| {
            Estimate::new(all.iter().map(of).sum::<f64>() / all.len() as f64, 0.0)
        };
        let chosen = |option: usize| mean(&|one| one.choice_probability[option]);
        Ok(Performance {
            policy: describe(&choice, &team),
            engine: "exact".into(),
            engine_reason: "it was asked for".into(),
            reward: mean(&|one| one.reward),
            samples: mean(&|one| one.samples),
            fixations: mean(&|one| one.fixations),
            choice_probability: (0..all[0].choice_probability.len()).map(chosen).collect(),
        })
    }

    /// Finds the 80 near-optimal BMPS policies, greedy unless there is a `beta`, and measures them afresh. They are
    /// saved first if there is a file, `out`, for them.
    pub fn optimize(&self, beta: Option<f64>, out: Option<&Path>, options: Options) -> Result<Optimized> {
        let team = self.tasks.search(beta.unwrap_or(GREEDY), out, self.order(options)?)?;
        let Evaluation { reward, samples, fixations, engine, engine_reason, .. } =
            self.simulate(&team, &[], options)?;
        let weights = team.weights[0].clone();
        let first = PolicyChoice { beta, weights: vec![weights.numbers()], ..PolicyName::Bmps.into() };
        let first = self.simulate(&self.team(&first, options)?.1, &[], options)?;
        let best = Best { weights, reward: first.reward, samples: first.samples, fixations: first.fixations };
        Ok(Optimized { engine, engine_reason, reward, samples, fixations, best, policies: team.weights })
    }

    fn order(&self, options: Options) -> Result<Order<'_>> {
        within("rollouts", options.rollouts.unwrap_or(1), 1..=Batch::MAX_ROLLOUTS)?;
        within("effort", options.effort, 0.01..=1000.0)?;
        Ok(Order { options, max_beliefs: self.max_beliefs, description: &self.description })
    }

    pub(super) fn check_choice(&self, choice: &PolicyChoice) -> Result<()> {
        if self.tasks.offers(choice.policy) {
            return choice.check();
        }
        let names: Vec<String> = self.policies().map(|name| name.to_string()).collect();
        Err(Error::parameter(
            "policy",
            format!("{} does not serve this model; use one of {}", choice.policy, names.join(", ")),
        ))
    }

    /// The policies that `choice` stands for, and that choice with its budget settled.
    pub(super) fn team(&self, choice: &PolicyChoice, options: Options) -> Result<(PolicyChoice, Team)> {
        self.check_choice(choice)?;
        let (order, mut choice) = (self.order(options)?, choice.clone());
        if choice.policy.has_budget() && choice.budget.is_none() {
            choice.budget = Some(self.best_budget(choice.policy, order)?);
        }
        let team = self.tasks.team(&choice, order)?;
        Ok((choice, team))
    }

    /// The budget that earns most in pilot runs. Budgets grow by about a quarter, until four in a row do no better.
    fn best_budget(&self, name: PolicyName, order: Order<'_>) -> Result<usize> {
        let step = if name == PolicyName::Equal { self.tasks.items() } else { 1 };
        let (progress, batch) =
            (Progress::start("Trying budgets", PILOTS), Batch::new(PILOT_ROLLOUTS, order.options.tuning_seed()));
        let (mut best, mut misses, mut budget) = ((0, f64::NEG_INFINITY), 0, 0);
        while misses < 4 {
            let team = self.tasks.team(&PolicyChoice { budget: Some(budget), ..name.into() }, order)?;
            let reward = self.tasks.simulate(&team, &[], batch)?.reward.mean;
            (best, misses) = if reward > best.1 { ((budget, reward), 0) } else { (best, misses + 1) };
            budget = (budget + 1 + budget / 4).next_multiple_of(step);
            progress.advance(1)?;
        }
        Ok(best.0)
    }

    pub(super) fn simulate(&self, team: &Team, values: &[f64], options: Options) -> Result<Evaluation> {
        let run = |rollouts| {
            self.tasks.simulate(team, values, Batch::new(rollouts, options.measuring_seed()).engine(options.engine))
        };
        // Enough for a reward to about three decimals, in seconds.
        let default = || run(1).map(|one| if one.engine == Engine::Simd { 1_000_000 } else { 100_000 });
        run(options.rollouts.map_or_else(default, Ok)?)
    }
}

fn describe(choice: &PolicyChoice, team: &Team) -> String {
    match (choice.budget, &team.weights[..]) {
        (Some(budget), _) => format!("{} with a budget of {budget}", choice.policy),
        (None, []) => choice.policy.to_string(),
        (None, [only]) => {
            let mut weights: Vec<_> = only.numbers().iter().map(|weight| format!("{weight:.4}")).collect();
            let cost = weights.pop().unwrap_or_default();
            format!("bmps with weights {} and {cost}", weights.join(", "))
        }
        (None, several) => format!("{} bmps policies in turn", several.len()),
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.description)
    }
}

impl fmt::Debug for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Problem").field(&self.description).finish()
    }
}
