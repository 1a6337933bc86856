//! `metamdp sweep`.

use crate::{
    catalogue::{Problem, Sweep},
    cli::{
        context::Context,
        flags::{
            model::ModelFlags,
            policy::FieldFlags,
            search::{SearchFlags, rollout_count},
        },
    },
    error::{Error, Result},
    files::Guard,
};
use serde_json::json;
use std::path::PathBuf;

/// Draw every policy's reward and samples as one setting of the model varies
#[derive(clap::Args)]
#[command(after_help = "Example:\n  metamdp sweep --model stopping --over sample-cost=0.001:0.1 --out sweep")]
pub struct Flags {
    /// The setting and its range, or SETTING=a,b,.. for those values
    #[arg(long, value_name = "SETTING=LOW:HIGH")]
    over: String,
    /// The values in a range, by equal factors if it spans a factor of ten or more
    #[arg(long, value_name = "N", default_value_t = 7)]
    points: usize,
    /// The folder for sweep.svg and sweep.csv
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Episodes for each policy and value [default: 20,000]
    #[arg(long, value_name = "N", value_parser = rollout_count())]
    rollouts: Option<u64>,
    #[command(flatten)]
    field: FieldFlags,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    model: ModelFlags,
}

pub fn outputs(flags: &Flags) -> Guard {
    Sweep::guard(&flags.out)
}

pub fn run(flags @ Flags { field, out, .. }: &Flags, context: &Context) -> Result<()> {
    let problem = flags.model.build()?;
    let (setting, values) = flags.values(&problem)?;
    let options = flags.search.options(context.seed(), flags.rollouts).effort(field.effort);
    let sweep = problem.sweep(&setting, &values, &field.policy, field.beta, options)?;
    sweep.save(out, &problem.title())?;
    context.show(json!(sweep), format_args!("{sweep}\nSaved sweep.svg and sweep.csv in {}", out.display()))
}

impl Flags {
    fn values(&self, problem: &Problem) -> Result<(String, Vec<f64>)> {
        let wanted = "must be SETTING=LOW:HIGH or SETTING=a,b,.., as in sample-cost=0.001:0.1";
        let malformed = || Error::parameter("over", format!("{wanted}, but is {:?}", self.over));
        let number = |text: &str| text.trim().parse::<f64>().map_err(|_| malformed());
        let (setting, values) = self.over.split_once('=').ok_or_else(malformed)?;
        let setting = setting.trim().replace('-', "_");
        let values = match values.split_once(':') {
            Some((low, high)) => problem.spaced(&setting, number(low)?, number(high)?, self.points)?,
            None => values.split(',').map(number).collect::<Result<_>>()?,
        };
        Ok((setting, values))
    }
}
