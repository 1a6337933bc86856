//! `metamdp benchmark`.

use crate::{
    cli::{
        context::Context,
        flags::{
            model::{ModelFlags, with_model},
            search::{SearchFlags, rollout_count},
        },
        policies::{AnyPolicy, PolicyName, Solvable, best_budget, named},
        spelling::describe,
    },
    engine::{Batch, Evaluation, Worlds, evaluate},
    error::{Error, Result},
    exact::Optimum,
    files::Table,
    observer::Progress,
    optimize::optimize,
    policy::GREEDY,
    rng::SimRng,
};
use clap::ValueEnum;
use serde_json::{Value, json};

/// Set every policy that suits a model beside the optimum
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp benchmark --items 2")]
pub struct Flags {
    /// Episodes for each policy
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = rollout_count())]
    rollouts: u64,
    /// The inverse temperature of the policies that can take a softmax [default: greedy]
    #[arg(long, value_name = "B")]
    beta: Option<f64>,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    model: ModelFlags,
}

struct Row {
    name: PolicyName,
    budget: Option<usize>,
    evaluation: Evaluation,
}

#[derive(Default)]
struct Results {
    optimum: Option<Optimum>,
    rows: Vec<Row>,
    /// The policies that cannot serve the model, and why.
    left_out: Vec<(PolicyName, String)>,
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let Results { optimum, rows, left_out } =
        with_model!(&flags.model.build()?, mdp => compete(mdp, flags, context.seed()))?;
    // A share of a reward that is not positive means nothing.
    let share = |row: &Row| optimum.filter(|best| best.value > 0.0).map(|best| row.evaluation.reward.mean / best.value);
    let mut table = Table::new(["policy", "reward", "share of optimum", "samples", "fixations", "budget"]);
    for row @ Row { name, budget, evaluation } in &rows {
        let (share, costs) =
            (share(row).map(|share| format!("{:.1}%", 100.0 * share)), [evaluation.samples, evaluation.fixations]);
        let [samples, fixations] = costs.map(|estimate| format!("{:.2}", estimate.mean).into());
        table.push([
            name.to_string().into(),
            evaluation.reward.into(),
            share.into(),
            samples,
            fixations,
            (*budget).into(),
        ]);
    }
    let entry = |row @ Row { name, budget, evaluation }: &Row| {
        json!({
            "policy": name.to_string(),
            "budget": budget,
            "reward": evaluation.reward,
            "share_of_optimum": share(row),
            "samples": evaluation.samples,
            "fixations": evaluation.fixations,
        })
    };
    let json = json!({
        "optimum": optimum.map(|optimum| json!({ "value": optimum.value, "error": optimum.error })),
        "policies": rows.iter().map(entry).collect::<Value>(),
        "left_out": left_out.iter().map(|(name, why)| json!({ "policy": name.to_string(), "reason": why })).collect::<Value>(),
    });
    let heading = optimum.map_or_else(String::new, |optimum| format!("The optimum is {:.5}\n\n", optimum.value));
    let notes: String = left_out.iter().map(|(name, why)| format!("\nLeft out {name}: {why}")).collect();
    context.show(json, format_args!("{heading}{table}{notes}"))
}

fn compete<M: Solvable>(mdp: &M, flags: &Flags, seed: u64) -> Result<Results> {
    let [of_search, of_rollouts] = [0, 1].map(|part| SimRng::subseed(seed, part));
    let (beta, batch) =
        (flags.beta.unwrap_or(GREEDY), Batch::new(flags.rollouts, of_rollouts).engine(flags.search.engine()));
    // A bad flag is reported before any solver runs.
    evaluate(mdp, &named(mdp, PolicyName::Myopic, beta, 0)?, Worlds::Prior, Batch::new(1, 0))?;
    let (mut results, names) = (Results::default(), PolicyName::value_variants());
    let progress = Progress::start("Evaluating", names.len() as u64);
    for &name in names {
        let budget = name.has_budget().then(|| best_budget(mdp, name, of_search)).transpose()?;
        let policy: Result<AnyPolicy<M>> = match name {
            PolicyName::Optimal => mdp.optimal(beta).map(|(policy, optimum)| {
                results.optimum = Some(optimum);
                policy
            }),
            PolicyName::Bmps => Ok(Box::new(optimize(mdp, flags.search.search(beta, of_search).keep(1))?[0])),
            _ => named(mdp, name, beta, budget.unwrap_or(0)),
        };
        match policy {
            Ok(policy) => {
                results.rows.push(Row { name, budget, evaluation: evaluate(mdp, &policy, Worlds::Prior, batch)? })
            }
            Err(Error::Parameter { .. }) => results.left_out.push((name, "it does not serve this model".into())),
            Err(why @ (Error::Unsupported(_) | Error::TooLarge(_))) => results.left_out.push((name, describe(&why))),
            Err(error) => return Err(error),
        }
        progress.advance(1)?;
    }
    Ok(results)
}
