//! What `fit` and `recover` share: the model, its ranges, and the size of the search.

use super::parameters::BehaviourFlags;
use crate::{
    cli::predictor::BuiltIn,
    error::Result,
    fit::FitSettings,
    trial::{Dataset, Subset},
};

#[derive(clap::Args)]
#[command(next_help_heading = "Search")]
pub struct FittingFlags {
    /// Hold a parameter at a value, as in beta=364
    #[arg(long, value_name = "NAME=X", value_parser = parse_fixed)]
    fix: Vec<(String, f64)>,
    /// Seek a parameter in another range, as in sigma=1:8
    #[arg(long, value_name = "NAME=LOW:HIGH", value_parser = parse_range)]
    range: Vec<(String, f64, f64)>,
    /// The points to try, up to 65,536 [default: adaptive up to 240; sobol 10,000, or 512 where groups or truths
    /// share them]
    #[arg(long, value_name = "N")]
    points: Option<usize>,
    /// Simulated trials for each set of ratings at each point [default: 50,000 where a bank is reweighted]
    #[arg(long, value_name = "N")]
    simulations: Option<usize>,
    /// A first look: fewer points, and fewer simulations at each
    #[arg(long)]
    pub quick: bool,
    #[command(flatten)]
    behaviour: BehaviourFlags,
}

impl FittingFlags {
    pub fn model(&self, datasets: &[Dataset], trials: Subset) -> Result<BuiltIn> {
        self.behaviour.build(datasets, trials)
    }

    pub fn settings(&self, trials: Subset, seed: u64) -> FitSettings {
        let settings = FitSettings::new(seed).trials(trials).quick(self.quick);
        let settings = self.points.into_iter().fold(settings, FitSettings::points);
        let settings = self.simulations.into_iter().fold(settings, FitSettings::simulations);
        let settings =
            self.range.iter().fold(settings, |settings, (name, low, high)| settings.range(name, *low, *high));
        self.fix.iter().fold(settings, |settings, (name, value)| settings.fix(name, *value))
    }
}

/// Splits `NAME=REST`. A parameter may be spelled as its flag is.
fn named(text: &str) -> Option<(String, &str)> {
    text.split_once('=').map(|(name, rest)| (name.trim().to_lowercase().replace('-', "_"), rest))
}

fn parse_fixed(text: &str) -> Result<(String, f64), &'static str> {
    let parsed = named(text).and_then(|(name, value)| Some((name, value.trim().parse().ok()?)));
    parsed.ok_or("give a name and a number, as in beta=364")
}

fn parse_range(text: &str) -> Result<(String, f64, f64), &'static str> {
    let ends = |(name, range): (String, &str)| {
        let (low, high) = range.split_once(':')?;
        Some((name, low.trim().parse().ok()?, high.trim().parse().ok()?))
    };
    named(text).and_then(ends).ok_or("give a name and two numbers, as in sigma=1:8")
}
