//! `metamdp check`.

use crate::{
    cli::{
        context::Context,
        flags::model::{Model, ModelFlags},
    },
    error::{Error, Result},
    laws::{self, Cases, Finding, Findings, Verdict},
};
use serde_json::{Value, json};
use std::fmt::Debug;

/// The accuracy of full VOI for more than three correlated items, which is a quasi-Monte Carlo estimate.
const QUASI_MONTE_CARLO: f64 = 0.01;

/// Test a model against the laws that every metalevel MDP must obey
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp check --model bernoulli --items 2")]
pub struct Flags {
    /// The beliefs to try each law on; laws that simulate take one in 16
    #[arg(long, value_name = "N", default_value_t = 128)]
    cases: u32,
    #[command(flatten)]
    model: ModelFlags,
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let (model, cases) = (flags.model.build()?, Cases::new(flags.cases, context.seed()));
    match &model {
        Model::Gaussian(mdp) => show(&laws::check(mdp, cases)?, context),
        Model::Bernoulli(mdp) => show(&laws::check_finite(mdp, cases)?, context),
        Model::NormalInverseGamma(mdp) => show(&laws::check(mdp, cases)?, context),
        Model::Correlated(mdp) => {
            let cases = if mdp.sigmas().len() > 3 { cases.tolerance(QUASI_MONTE_CARLO) } else { cases };
            show(&laws::check_mdp(mdp, cases)?, context)
        }
    }
}

fn show<B: Debug>(findings: &Findings<B>, context: &Context) -> Result<()> {
    let entry = |Finding { law, verdict, .. }: &Finding<B>| match verdict {
        Verdict::Failed { counterexample, reason, .. } => {
            let (belief, history) = (format!("{:?}", counterexample.belief), &counterexample.history.0);
            json!({ "law": law, "held": false, "reason": reason, "belief": belief, "history": history })
        }
        Verdict::Held { cases, .. } => json!({ "law": law, "held": true, "cases": cases }),
    };
    let json = json!({ "held": findings.all_held(), "laws": findings.laws().iter().map(entry).collect::<Value>() });
    context.show(json, findings)?;
    match findings.failures().count() {
        0 => Ok(()),
        failures => Err(Error::Model(format!("{failures} of {} laws failed", findings.laws().len()))),
    }
}
