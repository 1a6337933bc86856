//! An item that needs only a prior and a likelihood, each a table.

use crate::{
    error::{Error, Result, finite, within},
    item::{FiniteItem, ItemBelief, numeric::gain},
    math::argmax::{Leaders, maximum},
    rng::SimRng,
};
use std::{fmt, sync::Arc};

/// The most values of a [`Table`], and the most observations.
pub const MAX_TABLE_SIDE: usize = 512;
/// How far given chances may be from summing to 1.
const ROUNDING: f64 = 1e-6;
/// Logs are kept as multiples of one over this, so that their sums are exact and a belief does not depend on
/// the order of its observations. Otherwise rounding would break the ties between items.
const LN_STEPS: f64 = (1_u64 << 42) as f64;
/// A value that is this many powers of e behind has no chance for now, which avoids slow subnormal numbers.
const HOPELESS: f64 = 300.0;

/// An item with finitely many possible values and observations, whose belief is the chance of each value.
/// Observations are numbered from 0. A true value between two of the values mixes their likelihoods.
///
/// Clones share everything, and an update takes time in proportion to the number of values.
///
/// ```
/// use metamdp::{Costs, ItemBelief, Selection, Table, exact};
/// let coin = Table::new(&[0.25, 0.75], &[0.5, 0.5], &[[0.75, 0.25], [0.25, 0.75]])?;
/// assert!((coin.update(1).mean() - 0.625).abs() < 1e-12);
/// let mdp = Selection::new(vec![coin; 2], Costs::new(0.01, 0.0)?, 20)?;
/// println!("the optimum is {}", exact::solve(&mdp)?.value());
/// # Ok::<(), metamdp::Error>(())
/// ```
#[derive(Clone)]
pub struct Table {
    likelihood: Arc<Likelihood>,
    /// The chance of each value; then the chance of each or a lower one; then the log of each chance, less the highest.
    columns: Arc<[f64]>,
    mean: f64,
    spread: f64,
    /// The sum of a random tag for the table and one for each observation so far.
    key: u128,
}

struct Likelihood {
    /// In rising order.
    values: Vec<f64>,
    observations: Vec<Observation>,
    /// For each value, the chance of each observation or an earlier one.
    cumulative: Vec<Vec<f64>>,
}

/// The chance of one observation under each value.
struct Observation {
    chances: Vec<f64>,
    ln_chances: Vec<f64>,
    tag: u128,
}

impl Table {
    /// The item that has each of up to 512 `values` with the chance in `prior`. Each row of `likelihood` is one
    /// value's chances of each of up to 512 observations. The prior and each row must sum to 1.
    pub fn new(values: &[f64], prior: &[f64], likelihood: &[impl AsRef<[f64]>]) -> Result<Self> {
        within("the number of values", values.len(), 1..=MAX_TABLE_SIDE)?;
        for (name, part, given) in [("prior", "chance", prior.len()), ("likelihood", "row", likelihood.len())] {
            if given != values.len() {
                let problem = format!("must have a {part} for each of the {} values, but has {given}", values.len());
                return Err(Error::parameter(name, problem));
            }
        }
        let observations = within("the number of observations", likelihood[0].as_ref().len(), 1..=MAX_TABLE_SIDE)?;
        let row = |(index, row): (usize, &[f64])| {
            let name = format!("row {} of the likelihood", index + 1);
            if row.len() != observations {
                return Err(Error::parameter(name, format!("has {} chances, but row 1 has {observations}", row.len())));
            }
            distribution(&name, row)
        };
        let rows = likelihood.iter().map(AsRef::as_ref).enumerate().map(row).collect::<Result<Vec<_>>>()?;
        Self::sorted(values, &distribution("prior", prior)?, &rows)
    }

    /// The item whose `values` have chances in proportion to `prior(value)`, and whose `observations` have
    /// chances in proportion to `likelihood(value, observation)`. So densities on a grid will do.
    ///
    /// ```
    /// use metamdp::{ItemBelief, Table};
    /// // A logistic response to a value with a Laplace prior.
    /// let values: Vec<f64> = (-50..=50).map(|tenths| f64::from(tenths) / 10.0).collect();
    /// let item = Table::from_fn(&values, 2, |value| (-value.abs()).exp(), |value, yes| (value * yes as f64).exp())?;
    /// assert!(item.update(1).mean() > 0.5);
    /// # Ok::<(), metamdp::Error>(())
    /// ```
    pub fn from_fn(
        values: &[f64],
        observations: usize,
        prior: impl Fn(f64) -> f64,
        likelihood: impl Fn(f64, usize) -> f64,
    ) -> Result<Self> {
        within("the number of values", values.len(), 1..=MAX_TABLE_SIDE)?;
        let observations = 0..within("observations", observations, 1..=MAX_TABLE_SIDE)?;
        let row = |&value: &f64| {
            let weights: Vec<f64> = observations.clone().map(|observation| likelihood(value, observation)).collect();
            shares(&format!("the likelihood of the value {value:?}"), &weights)
        };
        let rows = values.iter().map(row).collect::<Result<Vec<_>>>()?;
        Self::sorted(values, &shares("prior", &Vec::from_iter(values.iter().copied().map(prior)))?, &rows)
    }

    fn sorted(values: &[f64], prior: &[f64], rows: &[Vec<f64>]) -> Result<Self> {
        values.iter().try_for_each(|&value| finite("values", value).map(drop))?;
        let mut order: Vec<usize> = (0..values.len()).collect();
        order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
        if let Some(pair) = order.windows(2).find(|pair| values[pair[0]] == values[pair[1]]) {
            return Err(Error::parameter("values", format!("must all differ, but {:?} comes twice", values[pair[0]])));
        }
        let in_order = |of: &dyn Fn(usize) -> f64| order.iter().map(|&index| of(index)).collect::<Vec<_>>();
        let ln = |chance: f64| (chance.ln() * LN_STEPS).round() / LN_STEPS;
        let observation = |observation: usize| {
            let chances = in_order(&|index| rows[index][observation]);
            Observation { ln_chances: chances.iter().copied().map(ln).collect(), tag: tag(0, &chances), chances }
        };
        let observations: Vec<Observation> = (0..rows[0].len()).map(observation).collect();
        let (values, ln_prior) = (in_order(&|index| values[index]), in_order(&|index| ln(prior[index])));
        let table = observations.iter().fold(tag(1, &values), |table, observation| tag(table, &observation.chances));
        let cumulative = order.iter().map(|&index| running_sums(&rows[index]).collect()).collect();
        let likelihood = Arc::new(Likelihood { values, observations, cumulative });
        Ok(Self::believing(&likelihood, ln_prior.iter().copied(), tag(table, &ln_prior)))
    }

    /// The belief with these log chances, up to a constant, of which one at least is finite.
    fn believing(likelihood: &Arc<Likelihood>, ln_chances: impl Iterator<Item = f64> + Clone, key: u128) -> Self {
        let (values, top) = (&likelihood.values, maximum(ln_chances.clone()));
        let mut columns: Arc<[f64]> = std::iter::repeat_n(0.0, 3 * values.len()).collect();
        let (chances, rest) = Arc::make_mut(&mut columns).split_at_mut(values.len());
        let (cumulative, logs) = rest.split_at_mut(values.len());
        let mut total = 0.0;
        for (index, ln_chance) in ln_chances.enumerate() {
            logs[index] = ln_chance - top;
            chances[index] = if logs[index] > -HOPELESS { logs[index].exp() } else { 0.0 };
            total += chances[index];
            cumulative[index] = total;
        }
        chances.iter_mut().chain(cumulative).for_each(|chance| *chance /= total);
        let mean = dot(chances, values).clamp(values[0], values[values.len() - 1]);
        let variance: f64 = chances.iter().zip(values).map(|(chance, value)| chance * (value - mean).powi(2)).sum();
        Self { likelihood: Arc::clone(likelihood), columns, mean, spread: variance.sqrt(), key }
    }

    /// The belief after these `observations`; an error if one does not exist, or cannot follow the others.
    pub fn after(&self, observations: &[usize]) -> Result<Self> {
        observations.iter().try_fold(self.clone(), |belief, &observation| {
            let next = belief.update(within("observations", observation, 0..=self.likelihood.observations.len() - 1)?);
            if next.key == belief.key {
                return Err(Error::parameter(
                    "observations",
                    format!("include {observation}, which no value left can give"),
                ));
            }
            Ok(next)
        })
    }

    /// The possible values, in rising order.
    pub fn values(&self) -> &[f64] {
        &self.likelihood.values
    }

    /// The chance of each of the [`values`](Self::values).
    pub fn chances(&self) -> &[f64] {
        self.column(0)
    }

    fn column(&self, index: usize) -> &[f64] {
        &self.columns[index * self.values().len()..][..self.values().len()]
    }

    /// The rows on either side of `value`, and the share of the second.
    fn rows_around(&self, value: f64) -> ([usize; 2], f64) {
        let values = self.values();
        let above = values.partition_point(|&other| other < value).min(values.len() - 1);
        let below = above.saturating_sub(1);
        let share = if above == below { 1.0 } else { (value - values[below]) / (values[above] - values[below]) };
        ([below, above], share.min(1.0))
    }
}

fn dot(first: &[f64], second: &[f64]) -> f64 {
    first.iter().zip(second).map(|(a, b)| a * b).sum()
}

fn running_sums(chances: &[f64]) -> impl Iterator<Item = f64> {
    chances.iter().scan(0.0, |sum, chance| {
        *sum += chance;
        Some(*sum)
    })
}

/// The position that a uniform number draws from these `cumulative` chances.
fn draw(cumulative: &[f64], rng: &mut SimRng) -> usize {
    let mark = rng.uniform() * cumulative[cumulative.len() - 1];
    cumulative.partition_point(|&sum| sum < mark)
}

/// A hash of `numbers` that is the same in every release, and too long to collide.
fn tag(seed: u128, numbers: &[f64]) -> u128 {
    let half = |seed: u64| numbers.iter().fold(seed, |hash, number| SimRng::subseed(hash, number.to_bits()));
    u128::from(half(!(seed >> 64) as u64)) << 64 | u128::from(half(seed as u64))
}

/// `weights` as shares of their sum.
fn shares(name: &str, weights: &[f64]) -> Result<Vec<f64>> {
    if let Some(weight) = weights.iter().find(|weight| !(0.0..f64::INFINITY).contains(*weight)) {
        return Err(Error::parameter(name, format!("must hold finite chances of at least 0, but has {weight:?}")));
    }
    match weights.iter().sum::<f64>() {
        total if total > 0.0 && total.is_finite() => Ok(weights.iter().map(|weight| weight / total).collect()),
        total => Err(Error::parameter(name, format!("must have a finite sum above 0, but sums to {total}"))),
    }
}

fn distribution(name: &str, chances: &[f64]) -> Result<Vec<f64>> {
    let (shares, total) = (shares(name, chances)?, chances.iter().sum::<f64>());
    if (total - 1.0).abs() > ROUNDING {
        return Err(Error::parameter(name, format!("must sum to 1 (within 1e-6), but sums to {:?}", total as f32)));
    }
    Ok(shares)
}

impl ItemBelief for Table {
    type Observation = usize;
    type Nuisance = ();

    fn mean(&self) -> f64 {
        self.mean
    }

    fn spread(&self) -> f64 {
        self.spread
    }

    fn cdf(&self, x: f64) -> f64 {
        self.values().partition_point(|&value| value <= x).checked_sub(1).map_or(0.0, |index| self.column(1)[index])
    }

    fn support(&self) -> (f64, f64) {
        (self.values()[0], self.values()[self.values().len() - 1])
    }

    /// An observation that the belief rules out, as a true value between two others can give, changes nothing.
    fn update(&self, observation: usize) -> Self {
        let Some(observation) = self.likelihood.observations.get(observation) else { return self.clone() };
        let ln_chances = self.column(2).iter().zip(&observation.ln_chances).map(|(before, evidence)| before + evidence);
        if !ln_chances.clone().any(f64::is_finite) {
            return self.clone();
        }
        Self::believing(&self.likelihood, ln_chances, self.key.wrapping_add(observation.tag))
    }

    fn average(&self, f: impl Fn(usize) -> f64) -> f64 {
        self.observations().map(|(observation, chance)| chance * f(observation)).sum()
    }

    fn sample_value(&self, rng: &mut SimRng) -> f64 {
        self.values()[draw(self.column(1), rng)]
    }

    fn sample_nuisance(&self, _value: f64, _rng: &mut SimRng) {}

    fn sample_observation(&self, value: f64, (): &(), rng: &mut SimRng) -> usize {
        let (rows, share) = self.rows_around(value);
        draw(&self.likelihood.cumulative[rows[usize::from(share == 1.0 || rng.uniform() < share)]], rng)
    }

    fn ln_density(&self, &observation: &usize, value: f64) -> Option<f64> {
        let ([below, above], share) = self.rows_around(value);
        let mix = |of: &Observation| (1.0 - share) * of.chances[below] + share * of.chances[above];
        Some(self.likelihood.observations.get(observation).map_or(0.0, mix).ln())
    }

    fn voi_myopic(&self, rival: f64) -> f64 {
        let side = if self.mean > rival { -1.0 } else { 1.0 };
        let stake = |(chance, value): (&f64, &f64)| chance * side * (value - rival);
        let stakes: Vec<f64> = self.chances().iter().zip(self.values()).map(stake).collect();
        self.likelihood.observations.iter().map(|observation| dot(&stakes, &observation.chances).max(0.0)).sum()
    }

    fn voi_item(&self, rival: f64) -> f64 {
        self.chances().iter().zip(self.values()).map(|(chance, &value)| chance * gain(self.mean, value, rival)).sum()
    }

    /// The area in which the leader is below a level and another item above it, which is a sum of rectangles.
    fn voi_full(items: &[Self]) -> f64 {
        let leader = Leaders::of(items.iter().map(Self::mean)).leader;
        let is_new = |index: &usize| *index == 0 || items[*index].values() != items[index - 1].values();
        let mut levels: Vec<f64> =
            (0..items.len()).filter(is_new).flat_map(|index| items[index].values()).copied().collect();
        levels.sort_by(f64::total_cmp);
        let rectangle = |pair: &[f64]| {
            let others = items.iter().enumerate().filter(|&(index, _)| index != leader);
            let all_below: f64 = others.map(|(_, item)| item.cdf(pair[0])).product();
            (pair[1] - pair[0]) * items[leader].cdf(pair[0]) * (1.0 - all_below)
        };
        levels.windows(2).map(rectangle).fold(0.0, |sum, area| sum + area)
    }
}

impl FiniteItem for Table {
    type Key = u128;

    fn observations(&self) -> impl Iterator<Item = (usize, f64)> {
        let chances = self.likelihood.observations.iter().map(|observation| dot(self.chances(), &observation.chances));
        chances.enumerate().filter(|&(_, chance)| chance > 0.0)
    }

    fn key(&self) -> u128 {
        self.key
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Table");
        if self.values().len() <= 8 {
            return fields.field("values", &self.values()).field("chances", &self.chances()).finish();
        }
        fields.field("mean", &self.mean).field("spread", &self.spread).finish_non_exhaustive()
    }
}
