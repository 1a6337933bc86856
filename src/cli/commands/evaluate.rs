//! `metamdp evaluate`.

use crate::{
    cli::{
        context::Context,
        flags::{
            model::{ModelFlags, with_model},
            search::{SearchFlags, default_rollouts, rollout_count},
        },
        policies::{AnyPolicy, PolicyName, Solvable, best_budget, named},
    },
    engine::{Batch, Worlds, evaluate_mixture},
    error::{Error, Result},
    files::{PolicyFile, Table},
    math::stats::Estimate,
    mdp::{Features, MetalevelMdp},
    observer::warn,
    optimize::optimize_over,
    policies::{Bmps, Weighted},
    policy::GREEDY,
    rng::SimRng,
};
use serde_json::json;
use std::path::{Path, PathBuf};

/// Measure one policy's reward, samples, fixations and choices
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp evaluate --items 2 --policy bmps --weights 0.21,0.1,0.69,0.082 --beta 364")]
pub struct Flags {
    /// The policy
    #[arg(long, value_enum, default_value = "bmps")]
    policy: PolicyName,
    /// The weights of bmps; all but the cost sum to 1 [default: the best that a search finds]
    #[arg(long, value_name = "myopic,item,full,cost", value_delimiter = ',', allow_hyphen_values = true)]
    weights: Vec<f64>,
    /// Follow in turn the policies that `metamdp optimize --out` saved
    #[arg(long, value_name = "FILE", conflicts_with = "weights")]
    policies: Option<PathBuf>,
    /// The inverse temperature of a softmax over actions [default: greedy, or as saved]
    #[arg(long, value_name = "B")]
    beta: Option<f64>,
    /// The samples that thompson, top-two, equal and random take [default: the best in pilot runs]
    #[arg(long, value_name = "N")]
    budget: Option<usize>,
    /// The items' true values [default: drawn from the prior]
    #[arg(long, value_name = "a,b,..", value_delimiter = ',', allow_hyphen_values = true)]
    values: Vec<f64>,
    /// The number of episodes [default: 1,000,000 on the SIMD engine, else 100,000]
    #[arg(long, value_name = "N", value_parser = rollout_count())]
    rollouts: Option<u64>,
    /// Sum over every outcome instead of sampling, for a finite model
    #[arg(long, conflicts_with_all = ["values", "rollouts"])]
    exact: bool,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    model: ModelFlags,
}

/// The reward, samples and fixations, and then how often each item is chosen.
struct Figures {
    engine: String,
    engine_reason: String,
    means: [Estimate; 3],
    choices: Vec<Estimate>,
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    flags.check_flags_suit_the_policy()?;
    let (policy, Figures { engine, engine_reason, means, choices }) = with_model!(&flags.model.build()?, mdp => {
        let (description, policies) = flags.build(mdp, context)?;
        (description, if flags.exact { exactly(mdp, &policies)? } else { flags.by_rollouts(mdp, &policies, context)? })
    });
    let mut table = Table::new(["", "mean"]);
    let names = ["reward", "samples", "fixations"].map(String::from);
    let names = names.into_iter().chain((1..).map(|item: usize| format!("P(item {item} chosen)")));
    names.zip(means.iter().chain(&choices)).for_each(|(name, &figure)| table.push([name.into(), figure.into()]));
    let [reward, samples, fixations] = means;
    let json = json!({
        "policy": policy,
        "engine": engine,
        "engine_reason": engine_reason,
        "reward": reward,
        "samples": samples,
        "fixations": fixations,
        "choice_probability": choices,
    });
    context.show(json, format_args!("{policy}, on the {engine} engine ({engine_reason})\n\n{table}"))
}

fn exactly<M: Solvable>(mdp: &M, policies: &[AnyPolicy<M>]) -> Result<Figures> {
    let all = policies.iter().map(|policy| mdp.evaluate_exactly(policy)).collect::<Result<Vec<_>>>()?;
    let mean = |of: &dyn Fn(&crate::exact::Evaluation) -> f64| {
        Estimate::new(all.iter().map(of).sum::<f64>() / all.len() as f64, 0.0)
    };
    Ok(Figures {
        engine: "exact".into(),
        engine_reason: "it was asked for".into(),
        means: [mean(&|one| one.reward), mean(&|one| one.samples), mean(&|one| one.fixations)],
        choices: (0..mdp.costs().len()).map(|item| mean(&|one| one.choice_probability[item])).collect(),
    })
}

impl Flags {
    fn check_flags_suit_the_policy(&self) -> Result<()> {
        let (is_bmps, has_budget) = (self.policy == PolicyName::Bmps, self.policy.has_budget());
        let misplaced = [
            ("weights", !self.weights.is_empty() && !is_bmps),
            ("policies", self.policies.is_some() && !is_bmps),
            ("beta", self.beta.is_some() && has_budget),
            ("budget", self.budget.is_some() && !has_budget),
        ];
        misplaced.into_iter().find(|&(_, is_misplaced)| is_misplaced).map_or(Ok(()), |(name, _)| {
            Err(Error::parameter(name, format!("does not apply to --policy {}; leave it out", self.policy)))
        })
    }

    /// The policies to follow in turn, and a few words on them.
    fn build<M: Solvable>(&self, mdp: &M, context: &Context) -> Result<(String, Vec<AnyPolicy<M>>)> {
        let (name, beta, seed) = (self.policy, self.beta.unwrap_or(GREEDY), || SimRng::subseed(context.seed(), 0));
        if name.has_budget() {
            let budget = self.budget.map_or_else(|| best_budget(mdp, name, seed()), Ok)?;
            return Ok((format!("{name} with a budget of {budget}"), vec![named(mdp, name, beta, budget)?]));
        }
        if name != PolicyName::Bmps {
            return Ok((name.to_string(), vec![named(mdp, name, beta, 0)?]));
        }
        let features = mdp.features();
        let policies = match (&self.policies, &self.weights[..]) {
            (Some(path), _) => self.saved(path, &features)?,
            (None, [weights @ .., cost]) => vec![Bmps::over(&features, weights, *cost, beta)?],
            (None, []) => optimize_over(mdp, &features, self.search.search(beta, seed()).keep(1))?,
        };
        let description = match &policies[..] {
            [only] => {
                let weights: Vec<_> = only.named_weights().iter().map(|(_, weight)| format!("{weight:.4}")).collect();
                format!("bmps with weights {} and {:.4}", weights.join(", "), only.cost_weight())
            }
            _ => format!("{} bmps policies in turn", policies.len()),
        };
        Ok((description, policies.into_iter().map(|policy| Box::new(policy) as _).collect()))
    }

    fn saved<M: MetalevelMdp>(&self, path: &Path, features: &Features<M>) -> Result<Vec<Bmps<Weighted<M>>>> {
        let file = PolicyFile::load_over(path, features)?;
        if file.model() != self.model.describe() {
            warn(format_args!("the policies were found for another model: {}", file.model()));
        }
        file.policies().iter().map(|saved| saved.clone().at_beta(self.beta.unwrap_or(saved.beta()))).collect()
    }

    fn by_rollouts<M: Solvable>(&self, mdp: &M, policies: &[AnyPolicy<M>], context: &Context) -> Result<Figures> {
        let worlds = if self.values.is_empty() { Worlds::Prior } else { Worlds::Values(&self.values) };
        let batch = |rollouts| Batch::new(rollouts, SimRng::subseed(context.seed(), 1)).engine(self.search.engine());
        let run = |rollouts| evaluate_mixture(mdp, policies, worlds, batch(rollouts));
        let all = run(self.rollouts.map_or_else(|| run(1).map(|one| default_rollouts(one.engine)), Ok)?)?;
        let means = [all.reward, all.samples, all.fixations];
        Ok(Figures {
            engine: all.engine.to_string(),
            engine_reason: all.engine_reason,
            means,
            choices: all.choice_probability,
        })
    }
}
