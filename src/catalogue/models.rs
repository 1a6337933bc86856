//! The built-in models: their settings, and what serves each.

use super::{AnyPolicy, Entry, Methods, PolicyName, Problem, Settings, Tuning, methods::solved, settings::is_count};
use crate::{
    error::{Error, Result, within},
    exact::{
        self, BernoulliOptimum, Blinkered, GaussianOptimum, Optimum, RecallOptimum, SelectionOptimum, UnattendedOptimum,
    },
    item::{FiniteItem, ItemBelief},
    laws::{self, Cases},
    mdp::MetalevelMdp,
    models::{
        Bernoulli, Correlated, Costs, Gambles, Gaussian, NormalInverseGamma, PlanningTree, Recall, Selection, Stopping,
        Table, Tornado, Unattended,
    },
    policy::GREEDY,
};

/// The fit of Callaway, Rangel & Griffiths (2021).
const ITEMS: (&str, &[f64]) = ("items", &[3.0]);
const SIGMA: (&str, &[f64]) = ("sigma", &[2.6]);
const SAMPLE_COST: (&str, &[f64]) = ("sample_cost", &[0.00373]);
const SWITCH_COST: (&str, &[f64]) = ("switch_cost", &[0.00995]);
const PRIOR_MEAN: (&str, &[f64]) = ("prior_mean", &[0.0]);
const PRIOR_SD: (&str, &[f64]) = ("prior_sd", &[1.0]);
const FIRST_LOOK: (&str, &[f64]) = ("charge_first_look", &[]);
const MAX_SAMPLES: (&str, &[f64]) = ("max_samples", &[199.0]);

/// The accuracy of full VOI for more than three correlated items, which is a quasi-Monte Carlo estimate.
const QUASI_MONTE_CARLO: f64 = 0.01;
/// The most chances in all the beliefs of one table item after its last sample, for them to be listed.
const MAX_CHANCES: f64 = 1e7;

/// Every built-in model, the default first.
#[rustfmt::skip]
pub const MODELS: &[Entry] = &[
    Entry {
        name: "gaussian",
        about: "Gaussian values, and Gaussian samples of known noise",
        settings: &[
            ITEMS, SIGMA, SAMPLE_COST, SWITCH_COST, PRIOR_MEAN, PRIOR_SD, ("unattended", &[0.0]), FIRST_LOOK,
            MAX_SAMPLES,
        ],
        build: gaussian,
    },
    Entry {
        name: "bernoulli",
        about: "Values from 0 to 1, and samples that are coin flips",
        settings: &[
            ITEMS, SAMPLE_COST, SWITCH_COST, ("prior_alpha", &[1.0]), ("prior_beta", &[1.0]), FIRST_LOOK,
            ("max_samples", &[75.0]),
        ],
        build: bernoulli,
    },
    Entry {
        name: "normal-inverse-gamma",
        about: "Gaussian samples whose noise is unknown too",
        settings: &[
            ITEMS, SIGMA, SAMPLE_COST, SWITCH_COST, PRIOR_MEAN, ("prior_alpha", &[3.0]), ("prior_beta", &[]),
            ("prior_kappa", &[]), FIRST_LOOK, MAX_SAMPLES,
        ],
        build: normal_inverse_gamma,
    },
    Entry {
        name: "correlated-gaussian",
        about: "Jointly Gaussian values, so that a sample of one item tells of the others",
        settings: &[
            ITEMS, SIGMA, SAMPLE_COST, SWITCH_COST, PRIOR_MEAN, PRIOR_SD, ("correlation", &[0.5]), ("covariance", &[]),
            FIRST_LOOK, MAX_SAMPLES,
        ],
        build: correlated,
    },
    Entry {
        name: "table",
        about: "Items whose prior and likelihood are read from a file",
        settings: &[("table", &[]), ITEMS, SAMPLE_COST, SWITCH_COST, FIRST_LOOK, MAX_SAMPLES],
        build: table,
    },
    Entry {
        name: "stopping",
        about: "When to stop flipping one coin and call it",
        settings: &[("sample_cost", &[0.01]), ("prior_alpha", &[1.0]), ("prior_beta", &[1.0]), ("max_samples", &[29.0])],
        build: stopping,
    },
    Entry {
        name: "tornado",
        about: "Which cities to evacuate, after a few simulations of a storm",
        settings: &[
            ("items", &[10.0]), ("sample_cost", &[0.0]), ("switch_cost", &[0.0]), ("prior_alpha", &[0.1]),
            ("prior_beta", &[0.9]), FIRST_LOOK, ("max_samples", &[12.0]),
        ],
        build: tornado,
    },
    Entry {
        name: "tree",
        about: "Planning a path through a tree of hidden rewards",
        settings: &[
            ("branching", &[3.0, 1.0, 2.0]), ("rewards", &[-10.0, -5.0, 5.0, 10.0]), ("forward_only", &[]),
            ("sample_cost", &[1.0]),
        ],
        build: tree,
    },
    Entry {
        name: "gambles",
        about: "Choosing among gambles whose payoffs are hidden",
        settings: &[
            ("items", &[6.0]), ("probabilities", &[0.4, 0.3, 0.2, 0.1]), ("rewards", &[]), PRIOR_MEAN, PRIOR_SD,
            ("sample_cost", &[0.02]), ("switch_cost", &[0.0]), FIRST_LOOK,
        ],
        build: gambles,
    },
    Entry {
        name: "recall",
        about: "How long to search one's memory before giving up",
        settings: &[
            ("sigma", &[0.139]), ("sample_cost", &[0.014]), ("prior_mean", &[-0.002]), ("prior_sd", &[0.186]),
            ("max_samples", &[150.0]),
        ],
        build: recall,
    },
];

/// Looks up one item's settings.
type Of<'a> = &'a dyn Fn(&str) -> f64;

/// An item's `mean` is the setting `prior_mean`, and so on.
fn as_prior(error: Error) -> Error {
    match error {
        Error::Parameter { name, problem, .. } if ["mean", "sd", "alpha", "beta", "kappa"].contains(&&*name) => {
            Error::parameter(format!("prior_{name}"), problem)
        }
        other => other,
    }
}

fn normal(mean: f64, sd: f64, sigma: f64) -> Result<Gaussian> {
    Gaussian::new(mean, within("prior_sd", sd, 1e-25..=1e25)?.powi(-2), sigma).map_err(as_prior)
}

fn gaussian_item(of: Of<'_>) -> Result<Gaussian> {
    normal(of("prior_mean"), of("prior_sd"), of("sigma"))
}

fn coin(of: Of<'_>) -> Result<Bernoulli> {
    Bernoulli::new(of("prior_alpha"), of("prior_beta")).map_err(as_prior)
}

fn item_costs(settings: &Settings) -> Result<Vec<Costs>> {
    settings.each_item(|of| costs([of("sample_cost"), of("switch_cost")], settings.is_on("charge_first_look")))
}

/// The sample and switch cost of a model whose items all have the same.
fn shared_costs(settings: &Settings) -> Result<[f64; 2]> {
    Ok([settings.number("sample_cost")?, settings.number("switch_cost")?])
}

fn costs([sample_cost, switch_cost]: [f64; 2], first_look: bool) -> Result<Costs> {
    Ok(Costs::new(sample_cost, switch_cost)?.charge_first_look(first_look))
}

fn selection<I: ItemBelief>(settings: &Settings, prior: impl Fn(Of<'_>) -> Result<I>) -> Result<Selection<I>> {
    let costs = item_costs(settings)?;
    Selection::new(settings.each_item(prior)?, costs[0], settings.count("max_samples")?)?.with_item_costs(&costs)
}

fn gaussian(settings: &Settings) -> Result<Problem> {
    let (mdp, share) =
        (selection(settings, gaussian_item)?, within("unattended", settings.number("unattended")?, 0.0..=1.0)?);
    if share > 0.0 && mdp.priors().len() > 1 {
        let methods = Methods::new(Unattended::new(mdp, share)?, laws::check_mdp).sampling().thompson();
        return Ok(methods.optimal(|mdp, beta, _| solved!(UnattendedOptimum::new(mdp)?, beta)).into());
    }
    let methods = Methods::selection(mdp, laws::check_gaussian)
        .optimal(|mdp, beta, _| match GaussianOptimum::new(mdp) {
            Err(Error::Unsupported(_)) if mdp.priors().len() == 2 => solved!(SelectionOptimum::new(mdp)?, beta),
            of_alike => solved!(of_alike?, beta),
        })
        .optimum(|mdp, _| match exact::gaussian_value(mdp) {
            Err(Error::Unsupported(_)) if mdp.priors().len() == 2 => exact::selection_value(mdp),
            of_alike => of_alike,
        })
        .policy(PolicyName::Blinkered, |mdp, Tuning { beta, .. }| match Blinkered::gaussian(mdp) {
            Err(Error::Unsupported(_)) => Ok(Box::new(Blinkered::new(mdp)?.softmax(beta)?)),
            of_alike => Ok(Box::new(of_alike?.softmax(beta)?)),
        });
    Ok(methods.into())
}

/// Backward induction over every belief or, for two items that have too many, over a lattice.
fn finite_optimum<I: FiniteItem>(
    mdp: &Selection<I>,
    beta: f64,
    max_beliefs: usize,
) -> Result<(AnyPolicy<Selection<I>>, Optimum)> {
    match exact::solve_within(mdp, max_beliefs) {
        Err(Error::TooLarge(_)) if mdp.priors().len() == 2 => solved!(SelectionOptimum::new(mdp)?, beta),
        whole => solved!(whole?, beta),
    }
}

/// The generic solvers take what the dense one cannot: more items, or unlike ones.
fn bernoulli(settings: &Settings) -> Result<Problem> {
    let methods = Methods::selection(selection(settings, coin)?, laws::check_finite)
        .finite()
        .optimal(|mdp, beta, max_beliefs| match BernoulliOptimum::new(mdp) {
            Err(Error::Unsupported(_)) => finite_optimum(mdp, beta, max_beliefs),
            dense => solved!(dense?, beta),
        })
        .optimum(|mdp, max_beliefs| match exact::bernoulli_value(mdp) {
            Err(Error::Unsupported(_)) => Ok(finite_optimum(mdp, GREEDY, max_beliefs)?.1),
            dense => dense,
        })
        .policy(PolicyName::Blinkered, |mdp, Tuning { beta, .. }| Ok(Box::new(Blinkered::finite(mdp)?.softmax(beta)?)));
    Ok(methods.into())
}

fn table(settings: &Settings) -> Result<Problem> {
    let missing = || Error::parameter("table", "must name a JSON file of values, prior and likelihood");
    let item = Table::read(settings.file("table").ok_or_else(missing)?)?;
    let methods = Methods::selection(selection(settings, |_| Ok(item.clone()))?, laws::check_finite).finite();
    let methods = methods.optimal(|mdp, beta, max_beliefs| {
        // Each belief holds a chance for every value, so memory may run out long before the limit on beliefs.
        let (item, samples) = (&mdp.priors()[0], mdp.max_samples() as f64);
        let beliefs: f64 = (1..item.observations().count()).map(|kinds| 1.0 + samples / kinds as f64).product();
        match beliefs * item.values().len() as f64 <= MAX_CHANCES {
            true => finite_optimum(mdp, beta, max_beliefs),
            false => solved!(SelectionOptimum::new(mdp)?, beta),
        }
    });
    Ok(methods.into())
}

/// By default the value has variance 1 and a sample's variance is sigma² on average, as for a Gaussian item.
fn normal_inverse_gamma(settings: &Settings) -> Result<Problem> {
    let prior = |of: Of<'_>| {
        let variance = Gaussian::standard(of("sigma"))?.sigma().powi(2);
        let given_or = |name, default| if settings.get(name).is_some() { of(name) } else { default };
        let (kappa, beta) = (given_or("prior_kappa", variance), given_or("prior_beta", 2.0 * variance));
        NormalInverseGamma::new(of("prior_mean"), kappa, of("prior_alpha"), beta).map_err(as_prior)
    };
    Ok(Methods::selection(selection(settings, prior)?, laws::check).into())
}

fn correlated(settings: &Settings) -> Result<Problem> {
    let (costs, noises) = (item_costs(settings)?, settings.each_item(|of| normal(of("prior_mean"), 1.0, of("sigma")))?);
    let [means, sigmas] = [Gaussian::mean, Gaussian::sigma].map(|of| noises.iter().map(of).collect::<Vec<_>>());
    let mdp = Correlated::new(&means, &covariance(settings)?, sigmas[0], costs[0], settings.count("max_samples")?)?;
    let laws = |mdp: &Correlated, cases: Cases| {
        laws::check_mdp(mdp, if mdp.sigmas().len() > 3 { cases.tolerance(QUASI_MONTE_CARLO) } else { cases })
    };
    Ok(Methods::new(mdp.with_item_sigmas(&sigmas)?.with_item_costs(&costs)?, laws).sampling().thompson().into())
}

fn covariance(settings: &Settings) -> Result<Vec<Vec<f64>>> {
    let (items, given) = (settings.count("items")?, settings.list("covariance"));
    if given.len() == items * items {
        return Ok(given.chunks(items).map(<[f64]>::to_vec).collect());
    }
    if !given.is_empty() {
        let problem = format!("must be {items} rows of {items} numbers, but has {} in all", given.len());
        return Err(Error::parameter("covariance", problem));
    }
    let (correlation, lowest) = (settings.number("correlation")?, -1.0 / (items.max(2) - 1) as f64);
    if !(lowest..=1.0).contains(&correlation) {
        let problem = format!(
            "must be from {lowest} to 1 for the covariance of {items} items to be positive semi-definite, \
             but is {correlation}"
        );
        return Err(Error::parameter("correlation", problem));
    }
    let sds = settings.each_item(|of| within("prior_sd", of("prior_sd"), 1e-25..=1e25))?;
    let row = |i: usize| (0..items).map(|j| sds[i] * sds[j] * if i == j { 1.0 } else { correlation }).collect();
    Ok((0..items).map(row).collect())
}

fn stopping(settings: &Settings) -> Result<Problem> {
    let prior = Bernoulli::new(settings.number("prior_alpha")?, settings.number("prior_beta")?).map_err(as_prior)?;
    let limit = settings.count("max_samples")?;
    let methods =
        Methods::finite_at([settings.number("sample_cost")?], move |[cost]| Stopping::new(prior, cost, limit))?;
    Ok(methods
        .sampling()
        .height("Heads less tails, with the prior's", |_, belief| belief.coin().alpha() - belief.coin().beta())
        .into())
}

fn tornado(settings: &Settings) -> Result<Problem> {
    let (given, first_look) = (shared_costs(settings)?, settings.is_on("charge_first_look"));
    let (priors, limit) = (settings.each_item(coin)?, settings.count("max_samples")?);
    let methods =
        Methods::finite_at(given, move |given| Tornado::new(priors.clone(), costs(given, first_look)?, limit))?;
    Ok(methods.sampling().height("Stop value", Tornado::stop_value).into())
}

fn tree(settings: &Settings) -> Result<Problem> {
    let (branching, rewards, forward_only) =
        (settings.list("branching"), settings.lists("rewards"), settings.is_on("forward_only"));
    if let Some(fraction) = branching.iter().find(|&&children| !is_count(children)) {
        return Err(Error::parameter("branching", format!("must be whole numbers of children, but has {fraction}")));
    }
    if ![1, branching.len()].contains(&rewards.len()) {
        let (depths, given) = (branching.len(), rewards.len());
        let problem =
            format!("must be given once, or once for each of the {depths} depths, but is given {given} times");
        return Err(Error::parameter("rewards", problem));
    }
    let levels: Vec<_> =
        branching.iter().map(|&children| children as usize).zip(rewards.iter().cloned().cycle()).collect();
    let in_these_terms = |error| match error {
        Error::Parameter { name, problem, .. } => match name.as_str() {
            "cost" => Error::parameter("sample_cost", problem),
            "rewards" => Error::parameter(name, problem),
            "rewards of a level" => Error::parameter("rewards", format!("for one depth {problem} in number")),
            _ => Error::parameter("branching", format!("gives a number of {name} that {problem}")),
        },
        other => other,
    };
    let tree = move |[cost]: [f64; 1]| {
        Ok(PlanningTree::new(&levels, cost).map_err(in_these_terms)?.forward_only(forward_only))
    };
    Ok(Methods::finite_at([settings.number("sample_cost")?], tree)?.into())
}

fn gambles(settings: &Settings) -> Result<Problem> {
    let (given, first_look) = (shared_costs(settings)?, settings.is_on("charge_first_look"));
    let (items, chances) = (settings.count("items")?, settings.list("probabilities").to_vec());
    match settings.lists("rewards") {
        [] => {
            let (mean, sd) = (settings.number("prior_mean")?, settings.number("prior_sd")?);
            let mdp = Gambles::normal(items, &chances, mean, sd, costs(given, first_look)?).map_err(as_prior)?;
            Ok(Methods::new(mdp, laws::check_mdp)
                .unsolved("its payoffs are normal, unless `rewards` lists them")
                .into())
        }
        [rewards] => {
            let rewards = rewards.clone();
            Ok(Methods::finite_at(given, move |given| {
                Gambles::listed(items, &chances, &rewards, costs(given, first_look)?)
            })?
            .into())
        }
        several => {
            Err(Error::parameter("rewards", format!("must be one list for all payoffs, but is {}", several.len())))
        }
    }
}

fn recall(settings: &Settings) -> Result<Problem> {
    let strength = normal(settings.number("prior_mean")?, settings.number("prior_sd")?, settings.number("sigma")?)?;
    let mdp =
        Recall::new(strength, settings.number("sample_cost")?, settings.count("max_samples")?).map_err(as_prior)?;
    let laws = |mdp: &Recall, cases| {
        let at = |cost| Ok(RecallOptimum::new(&Recall::new(mdp.prior(), cost, mdp.max_samples())?)?.optimum());
        Ok(laws::check_mdp(mdp, cases)?.and(laws::check_costs(mdp, &[("sample cost", mdp.sample_cost(), &at)])?))
    };
    let methods = Methods::new(mdp, laws).optimal(|mdp, beta, _| solved!(RecallOptimum::new(mdp)?, beta));
    Ok(methods.height("Progress of the search", |_, belief| belief.progress()).into())
}
