//! What `fit`, `recover` and `power` share: the ranges, the kind of fit, and the size of the search.

use crate::{
    error::{Error, Result},
    fit::{Estimator, FitSettings, Search},
    trial::Subset,
};

#[derive(Clone, Copy, clap::ValueEnum)]
enum SearchName {
    /// Rounds of points drawn from the posterior so far
    Adaptive,
    /// The paper's: Sobol points alone, within the ranges
    Sobol,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum EstimatorName {
    /// The posterior under a smooth emulator of the scores
    Posterior,
    /// The paper's: the mean of the best 30 Sobol points, which is biased
    BestPoints,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Fit")]
pub struct FittingFlags {
    /// Give subjects parameters of their own, normal around the population's
    #[arg(long)]
    pub hierarchical: bool,
    /// Let one parameter differ by the levels of a condition, as in sample_cost=phase; can be repeated
    #[arg(long, value_name = "NAME=COLUMN", value_parser = parse_varied)]
    vary: Vec<(String, String)>,
    /// Hold a parameter at a value, as in beta=364
    #[arg(long, value_name = "NAME=X", value_parser = parse_number)]
    fix: Vec<(String, f64)>,
    /// Keep a parameter within a range, as in sigma=1:8 [default: the model's, which widens as the data need]
    #[arg(long, value_name = "NAME=LOW:HIGH", value_parser = parse_range)]
    range: Vec<(String, f64, f64)>,
    /// The likelihood to climb, such as reweight, direct, first-passage or sequence [default: the model's best]
    #[arg(long, value_name = "NAME")]
    method: Option<String>,
    /// Where to score the data [default: adaptive]
    #[arg(long, value_enum)]
    search: Option<SearchName>,
    /// How to turn scores into estimates [default: posterior]
    #[arg(long, value_enum)]
    estimator: Option<EstimatorName>,
    /// The points to try, up to 65,536 [default: adaptive, by the free parameters and groups; sobol 10,000, or 512
    /// where groups or truths share them]
    #[arg(long, value_name = "N")]
    points: Option<usize>,
    /// Simulated trials for each set of ratings at each point, or for sequences the particles of a trial [default:
    /// 50,000 where a bank is reweighted; 512 to 2,048 particles]
    #[arg(long, visible_alias = "particles", value_name = "N")]
    simulations: Option<usize>,
    /// A first look: fewer points, and fewer simulations at each
    #[arg(long)]
    pub quick: bool,
}

impl FittingFlags {
    pub fn settings(&self, trials: Subset, seed: u64) -> Result<FitSettings> {
        refuse_repeats("fix", self.fix.iter().map(|own| &own.0))?;
        refuse_repeats("range", self.range.iter().map(|own| &own.0))?;
        let mut settings = FitSettings::new(seed).trials(trials).quick(self.quick).hierarchical(self.hierarchical);
        for (name, low, high) in &self.range {
            if let Some((_, value)) =
                self.fix.iter().find(|(fixed, value)| fixed == name && !(low..=high).contains(&value))
            {
                return Err(Error::parameter(
                    "fix",
                    format!("holds {name} at {value}, outside its `range` of {low} to {high}; give one"),
                ));
            }
            settings = settings.range(name, *low, *high);
        }
        let search = self.search.map(|search| match search {
            SearchName::Adaptive => Search::Adaptive,
            SearchName::Sobol => Search::Sobol,
        });
        let estimator = self.estimator.map(|estimator| match estimator {
            EstimatorName::Posterior => Estimator::Posterior,
            EstimatorName::BestPoints => Estimator::BestPoints,
        });
        settings = self.fix.iter().fold(settings, |settings, (name, value)| settings.fix(name, *value));
        settings = self.vary.iter().fold(settings, |settings, (name, column)| settings.vary(name, column));
        settings = self.method.iter().fold(search.into_iter().fold(settings, FitSettings::search), FitSettings::method);
        settings = self
            .points
            .into_iter()
            .fold(estimator.into_iter().fold(settings, FitSettings::estimator), FitSettings::points);
        Ok(self.simulations.into_iter().fold(settings, FitSettings::simulations))
    }
}

pub fn refuse_repeats<'a>(flag: &str, mut names: impl Iterator<Item = &'a String>) -> Result<()> {
    let mut seen = std::collections::HashSet::new();
    names
        .find(|&name| !seen.insert(name))
        .map_or(Ok(()), |name| Err(Error::parameter(flag, format!("names {name} twice; give it once"))))
}

/// A parameter may be spelled as its flag is.
pub fn parameter_name(text: &str) -> String {
    text.trim().to_lowercase().replace('-', "_")
}

/// Splits `NAME=REST`.
fn named(text: &str) -> Option<(String, &str)> {
    text.split_once('=').map(|(name, rest)| (parameter_name(name), rest.trim()))
}

pub fn parse_number(text: &str) -> Result<(String, f64), &'static str> {
    named(text)
        .and_then(|(name, value)| Some((name, value.parse().ok()?)))
        .ok_or("give a name and a number, as in beta=364")
}

fn parse_varied(text: &str) -> Result<(String, String), &'static str> {
    named(text)
        .map(|(name, column)| (name, column.to_owned()))
        .ok_or("give a parameter and a column, as in sample_cost=phase")
}

fn parse_range(text: &str) -> Result<(String, f64, f64), &'static str> {
    let ends = |(name, range): (String, &str)| {
        let (low, high) = range.split_once(':')?;
        Some((name, low.trim().parse().ok()?, high.trim().parse().ok()?))
    };
    named(text).and_then(ends).ok_or("give a name and two numbers, as in sigma=1:8")
}
