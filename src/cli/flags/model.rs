//! MODEL: which metalevel MDP to work on.

use crate::{
    error::{Error, Result},
    item::ItemBelief,
    models::{Bernoulli, Correlated, Costs, Gaussian, NormalInverseGamma, Selection},
    observer::warn,
    trial::MAX_ITEMS,
};
use clap::ValueEnum;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum ModelName {
    /// Gaussian values, and Gaussian samples of known noise
    Gaussian,
    /// Values from 0 to 1, and samples that are coin flips
    Bernoulli,
    /// Gaussian samples whose noise is unknown too
    NormalInverseGamma,
    /// Jointly Gaussian values, so that a sample of one item tells of the others
    CorrelatedGaussian,
}

impl fmt::Display for ModelName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.pad(value.get_name()))
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Model (X,.. is one number for all items, or one for each)")]
pub struct ModelFlags {
    /// The family of beliefs
    #[arg(long, value_enum, default_value = "gaussian")]
    pub model: ModelName,
    /// The number of items, up to 1,000 (200 if correlated) [default: 3, or as many as a list gives]
    #[arg(long, value_name = "N")]
    items: Option<usize>,
    /// The standard deviation of a sample about the item's value [default: 2.6]
    #[arg(long, value_name = "X,..", value_delimiter = ',')]
    sigma: Vec<f64>,
    /// The cost of every sample [default: 0.00373]
    #[arg(long, value_name = "X,..", value_delimiter = ',')]
    sample_cost: Vec<f64>,
    /// The further cost of sampling another item than the last [default: 0.00995]
    #[arg(long, value_name = "X,..", value_delimiter = ',')]
    switch_cost: Vec<f64>,
    /// Make the first sample pay the switch cost too
    #[arg(long)]
    charge_first_look: bool,
    /// The most samples in an episode [default: 199; 75 for bernoulli]
    #[arg(long, value_name = "N")]
    max_samples: Option<usize>,
    /// The prior mean of the value, except for bernoulli [default: 0]
    #[arg(long, value_name = "X,..", value_delimiter = ',', allow_hyphen_values = true)]
    prior_mean: Vec<f64>,
    /// The prior standard deviation of a Gaussian value [default: 1]
    #[arg(long, value_name = "X,..", value_delimiter = ',')]
    prior_sd: Vec<f64>,
    /// Prior successes for bernoulli [default: 1]; the variance's shape for normal-inverse-gamma [default: 3]
    #[arg(long, value_name = "X,..", value_delimiter = ',')]
    prior_alpha: Vec<f64>,
    /// Prior failures for bernoulli [default: 1]; the variance's scale for normal-inverse-gamma [default: 2 sigma²]
    #[arg(long, value_name = "X,..", value_delimiter = ',')]
    prior_beta: Vec<f64>,
    /// How many samples the prior mean is worth, for normal-inverse-gamma [default: sigma²]
    #[arg(long, value_name = "X,..", value_delimiter = ',')]
    prior_kappa: Vec<f64>,
    /// The prior correlation of every two values, for correlated-gaussian [default: 0.5]
    #[arg(long, value_name = "X")]
    correlation: Option<f64>,
    /// The whole prior covariance instead, row after row
    #[arg(long, value_name = "a,b,..", value_delimiter = ',', conflicts_with_all = ["correlation", "prior_sd"])]
    covariance: Vec<f64>,
}

/// A built-in model.
pub enum Model {
    Gaussian(Selection<Gaussian>),
    Bernoulli(Selection<Bernoulli>),
    NormalInverseGamma(Selection<NormalInverseGamma>),
    Correlated(Correlated),
}

/// Evaluates `$body`, which may be generic over the model, with `$mdp` bound to the MDP in `$model`.
macro_rules! with_model {
    ($model:expr, $mdp:ident => $body:expr) => {
        match $model {
            $crate::cli::flags::model::Model::Gaussian($mdp) => $body,
            $crate::cli::flags::model::Model::Bernoulli($mdp) => $body,
            $crate::cli::flags::model::Model::NormalInverseGamma($mdp) => $body,
            $crate::cli::flags::model::Model::Correlated($mdp) => $body,
        }
    };
}
pub(crate) use with_model;

/// A flag that is a number for each item.
struct List<'a> {
    name: &'static str,
    given: &'a [f64],
    /// `None` if the model has no such parameter, or derives it from others.
    default: Option<f64>,
    applies: bool,
}

impl ModelFlags {
    pub fn build(&self) -> Result<Model> {
        self.check_flags_suit_the_model()?;
        let items = 0..self.items()?;
        let gaussian = |item| {
            let sd = self.of("prior_sd", item);
            if !(1e-25..=1e25).contains(&sd) {
                return Err(Error::parameter("prior_sd", format!("must be from 1e-25 to 1e25, but is {sd:?}")));
            }
            Gaussian::new(self.of("prior_mean", item), sd.powi(-2), self.of("sigma", item)).map_err(as_prior_flag)
        };
        let costs = |item| {
            let costs = Costs::new(self.of("sample_cost", item), self.of("switch_cost", item))?;
            Ok(costs.charge_first_look(self.charge_first_look))
        };
        let costs: Vec<Costs> = items.clone().map(costs).collect::<Result<_>>()?;
        let gaussians: Vec<Gaussian> = items.map(gaussian).collect::<Result<_>>()?;
        let bernoulli = |item| Bernoulli::new(self.of("prior_alpha", item), self.of("prior_beta", item));
        // By default the value has variance 1 and a sample's variance is sigma² on average, as for a Gaussian item.
        let unknown_noise = |item: usize| {
            let variance = gaussians[item].sigma().powi(2);
            let kappa = entry(&self.prior_kappa, item).unwrap_or(variance);
            let beta = entry(&self.prior_beta, item).unwrap_or(2.0 * variance);
            NormalInverseGamma::new(gaussians[item].mean(), kappa, self.of("prior_alpha", item), beta)
        };
        Ok(match self.model {
            ModelName::Gaussian => Model::Gaussian(self.selection(|item| Ok(gaussians[item]), &costs)?),
            ModelName::Bernoulli => Model::Bernoulli(self.selection(bernoulli, &costs)?),
            ModelName::NormalInverseGamma => Model::NormalInverseGamma(self.selection(unknown_noise, &costs)?),
            ModelName::CorrelatedGaussian => Model::Correlated(self.correlated(&gaussians, &costs)?),
        })
    }

    /// The flags that give this model, with the defaults spelled out: equal for equal settings.
    pub fn describe(&self) -> String {
        let mut flags = vec![format!("--model {} --items {}", self.model, self.items().unwrap_or_default())];
        let joined = |values: &[f64]| values.iter().map(f64::to_string).collect::<Vec<_>>().join(",");
        for List { name, given, default, .. } in self.lists().into_iter().filter(|list| list.applies) {
            let mut values = if given.is_empty() { default.as_slice() } else { given };
            if values.iter().all(|&value| value == values[0]) {
                values = &values[..values.len().min(1)];
            }
            if !(values.is_empty() || name.starts_with("prior") && values == default.as_slice()) {
                flags.push(format!("--{} {}", name.replace('_', "-"), joined(values)));
            }
        }
        match self.model {
            ModelName::CorrelatedGaussian if self.covariance.is_empty() => {
                flags.push(format!("--correlation {}", self.correlation()));
            }
            ModelName::CorrelatedGaussian => flags.push(format!("--covariance {}", joined(&self.covariance))),
            _ => {}
        }
        flags.extend(self.charge_first_look.then(|| "--charge-first-look".into()));
        format!("{} --max-samples {}", flags.join(" "), self.max_samples())
    }

    fn lists(&self) -> [List<'_>; 8] {
        let (coins, unknown_noise) = (self.model == ModelName::Bernoulli, self.model == ModelName::NormalInverseGamma);
        let list = |name, given, default, applies| List { name, given, default, applies };
        [
            list("sigma", &self.sigma[..], Some(2.6), !coins),
            list("sample_cost", &self.sample_cost, Some(0.00373), true),
            list("switch_cost", &self.switch_cost, Some(0.00995), true),
            list("prior_mean", &self.prior_mean, Some(0.0), !coins),
            list("prior_sd", &self.prior_sd, Some(1.0), !coins && !unknown_noise),
            list("prior_alpha", &self.prior_alpha, Some(if coins { 1.0 } else { 3.0 }), coins || unknown_noise),
            list("prior_beta", &self.prior_beta, coins.then_some(1.0), coins || unknown_noise),
            list("prior_kappa", &self.prior_kappa, None, unknown_noise),
        ]
    }

    /// What the list flag called `name` gives `item`.
    fn of(&self, name: &str, item: usize) -> f64 {
        let list = self.lists().into_iter().find(|list| list.name == name);
        list.and_then(|list| entry(list.given, item).or(list.default)).unwrap_or(f64::NAN)
    }

    fn items(&self) -> Result<usize> {
        let lengths = self.lists().map(|list| (list.name, list.given.len()));
        let implied = lengths.iter().map(|&(_, length)| length).find(|&length| length > 1);
        let of_covariance = Some(self.covariance.len().isqrt()).filter(|&items| items > 0);
        let items = self.items.or(implied).or(of_covariance).unwrap_or(3);
        if !(1..=MAX_ITEMS).contains(&items) {
            return Err(Error::parameter("items", format!("must be from 1 to {MAX_ITEMS}, but is {items}")));
        }
        match lengths.into_iter().find(|&(_, length)| length > 1 && length != items) {
            Some((name, length)) => Err(Error::parameter(
                name,
                format!("must be one number, or one for each of the {items} items, but has {length}"),
            )),
            None => Ok(items),
        }
    }

    fn max_samples(&self) -> usize {
        self.max_samples.unwrap_or(if self.model == ModelName::Bernoulli { 75 } else { 199 })
    }

    fn correlation(&self) -> f64 {
        self.correlation.unwrap_or(0.5)
    }

    fn check_flags_suit_the_model(&self) -> Result<()> {
        let independent = self.model != ModelName::CorrelatedGaussian;
        let lists = self.lists().map(|list| (list.name, !list.applies && !list.given.is_empty()));
        let joint = [("correlation", self.correlation.is_some()), ("covariance", !self.covariance.is_empty())];
        let misplaced = lists.into_iter().chain(joint.map(|(name, given)| (name, given && independent)));
        for (name, _) in misplaced.filter(|&(_, misplaced)| misplaced) {
            let problem = format!("is no parameter of --model {}", self.model);
            // One config file may well serve several models, and sigma is in most.
            if name != "sigma" {
                return Err(Error::parameter(name, format!("{problem}; drop it, or choose another model")));
            }
            warn(format_args!("--sigma {problem}, and is ignored"));
        }
        Ok(())
    }

    fn selection<I: ItemBelief>(&self, prior: impl Fn(usize) -> Result<I>, costs: &[Costs]) -> Result<Selection<I>> {
        let priors = (0..costs.len()).map(prior).collect::<Result<_>>().map_err(as_prior_flag)?;
        Selection::new(priors, costs[0], self.max_samples())?.with_item_costs(costs)
    }

    fn correlated(&self, marginals: &[Gaussian], costs: &[Costs]) -> Result<Correlated> {
        let [means, sigmas] = [Gaussian::mean, Gaussian::sigma].map(|of| marginals.iter().map(of).collect::<Vec<_>>());
        let mdp = Correlated::new(&means, &self.covariance(marginals.len())?, sigmas[0], costs[0], self.max_samples())?;
        mdp.with_item_sigmas(&sigmas)?.with_item_costs(costs)
    }

    fn covariance(&self, items: usize) -> Result<Vec<Vec<f64>>> {
        if self.covariance.len() == items * items {
            return Ok(self.covariance.chunks(items).map(<[f64]>::to_vec).collect());
        }
        if !self.covariance.is_empty() {
            let problem = format!("must be {items} rows of {items} numbers, but has {} in all", self.covariance.len());
            return Err(Error::parameter("covariance", problem));
        }
        let (correlation, lowest) = (self.correlation(), -1.0 / (items.max(2) - 1) as f64);
        if !(lowest..=1.0).contains(&correlation) {
            let problem = format!(
                "must be from {lowest} to 1 for the covariance of {items} items to be positive semi-definite, \
                 but is {correlation}"
            );
            return Err(Error::parameter("correlation", problem));
        }
        let sds: Vec<f64> = (0..items).map(|item| self.of("prior_sd", item)).collect();
        let row = |i: usize| (0..items).map(|j| sds[i] * sds[j] * if i == j { 1.0 } else { correlation }).collect();
        Ok((0..items).map(row).collect())
    }
}

/// The entry for `item` of a list that has one for each item, or one for all.
fn entry(list: &[f64], item: usize) -> Option<f64> {
    list.get(item).or(list.first()).copied()
}

/// An item's `mean` is the command line's `--prior-mean`, and so on.
fn as_prior_flag(error: Error) -> Error {
    match error {
        Error::Parameter { name, problem, .. } if name != "sigma" => Error::parameter(format!("prior_{name}"), problem),
        other => other,
    }
}
