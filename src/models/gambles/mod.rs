//! Choosing among gambles whose payoffs are hidden, as in the Mouselab task (Krueger et al., 2024).

mod payoffs;

pub use payoffs::{ListedPayoffs, NormalPayoffs, Payoffs};

use super::{Costs, memo::Memo, tree::sort_blocks};
use crate::{
    error::{Error, Result, finite, within},
    math::argmax::{Leaders, maximum},
    mdp::{Belief, Combination, Computation, Features, Finite, Layout, MetalevelMdp, Parts, Voi},
    rng::SimRng,
};
use std::{fmt, sync::Arc};

const MAX_GAMBLES: usize = 100;
const MAX_OUTCOMES: usize = 32;

/// The metalevel MDP in which each computation reveals what one gamble pays in one outcome, and stopping takes
/// the gamble with the highest expected payoff. Item VOI is the value of learning all of one gamble's payoffs.
///
/// ```
/// use metamdp::{Costs, Gambles, exact};
/// let mdp = Gambles::listed(3, &[0.6, 0.3, 0.1], &[-3.0, -1.0, 1.0, 3.0], Costs::new(0.1, 0.0)?)?;
/// assert!((exact::solve(&mdp)?.value() - 0.9421875).abs() < 1e-9);
/// # Ok::<(), metamdp::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Gambles<P> {
    table: Arc<Table<P>>,
    prior: GamblesBelief<P>,
    costs: Costs,
}

#[derive(Debug)]
struct Table<P> {
    probabilities: Vec<f64>,
    payoffs: P,
}

/// A look at one payoff.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Click {
    /// The gamble, counted from 0.
    pub gamble: usize,
    /// The outcome, counted from 0.
    pub outcome: usize,
}

impl Computation for Click {
    fn item(self) -> Option<usize> {
        Some(self.gamble)
    }
}

/// The state of some [`Gambles`]: the payoffs seen so far.
pub struct GamblesBelief<P> {
    table: Arc<Table<P>>,
    /// Gamble after gamble.
    seen: Vec<Option<f64>>,
    gambles: Vec<Standing>,
    leaders: Leaders,
    focus: Option<usize>,
    outcome_vois: Vec<Memo>,
    full: Memo,
}

#[derive(Clone)]
struct Standing {
    mean: f64,
    /// A bit for each outcome whose payoff is not seen.
    hidden: u32,
    voi: Memo,
}

/// The [`Finite::Key`] of some [`Gambles`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct GamblesKey(Vec<u8>);

impl Gambles<NormalPayoffs> {
    /// So many `items`, up to 100, over up to 32 outcomes with these `probabilities`. Each payoff is normal
    /// with this `mean` and `sd`. A switch is a click on another gamble than the last.
    pub fn normal(items: usize, probabilities: &[f64], mean: f64, sd: f64, costs: Costs) -> Result<Self> {
        Self::new(items, probabilities, costs, |probabilities| NormalPayoffs::new(probabilities, mean, sd))
    }
}

impl Gambles<ListedPayoffs> {
    /// As [`normal`](Gambles::normal), with each payoff equally likely to be any of `rewards`.
    pub fn listed(items: usize, probabilities: &[f64], rewards: &[f64], costs: Costs) -> Result<Self> {
        Self::new(items, probabilities, costs, |probabilities| ListedPayoffs::new(probabilities, rewards))
    }

    /// The position of each payoff of `gamble` among the rewards, or their number if it is hidden.
    fn labels(belief: &GamblesBelief<ListedPayoffs>, gamble: usize) -> impl Iterator<Item = u8> {
        let rewards = &belief.table.payoffs.rewards;
        belief.payoffs(gamble).iter().map(|&seen| rewards.iter().take_while(|&&it| Some(it) != seen).count() as u8)
    }
}

impl<P: Payoffs> Gambles<P> {
    /// As [`normal`](Gambles::normal), with the `payoffs` that are made from the checked probabilities.
    pub fn new(
        items: usize,
        probabilities: &[f64],
        costs: Costs,
        payoffs: impl FnOnce(&[f64]) -> Result<P>,
    ) -> Result<Self> {
        let (items, outcomes, total) =
            (within("items", items, 1..=MAX_GAMBLES)?, probabilities.len(), probabilities.iter().sum::<f64>());
        if !(outcomes <= MAX_OUTCOMES
            && probabilities.iter().all(|&chance| chance >= 0.0)
            && (total - 1.0).abs() <= 1e-6)
        {
            let wanted = format!("must be 1 to {MAX_OUTCOMES} numbers of at least 0 that sum to 1");
            return Err(Error::parameter(
                "probabilities",
                format!("{wanted}, but the {outcomes} given sum to {total}"),
            ));
        }
        let table = Arc::new(Table { probabilities: probabilities.to_vec(), payoffs: payoffs(probabilities)? });
        let gambles = vec![table.standing(&vec![None; outcomes]); items];
        let prior = GamblesBelief {
            table: table.clone(),
            seen: vec![None; items * outcomes],
            leaders: Leaders::of(gambles.iter().map(|gamble| gamble.mean)),
            gambles,
            focus: None,
            outcome_vois: vec![Memo::default(); outcomes],
            full: Memo::default(),
        };
        let mdp = Self { table, prior, costs };
        // Every episode starts from a copy of the prior, so these are computed once for all of them.
        (0..outcomes).for_each(|outcome| _ = mdp.voi_outcome(&mdp.prior, Click { gamble: 0, outcome }));
        mdp.voi_full(&mdp.prior);
        Ok(mdp)
    }

    /// The gain expected from learning what every gamble pays in the outcome of `click`.
    pub fn voi_outcome(&self, belief: &GamblesBelief<P>, click: Click) -> f64 {
        belief.outcome_vois[click.outcome].get(|| belief.joint_gain(1 << click.outcome))
    }
}

impl<P: Payoffs> Table<P> {
    fn standing(&self, seen: &[Option<f64>]) -> Standing {
        let mean = self.payoffs.mean();
        Standing {
            // As a move from the mean, so that gambles of which nothing is seen tie exactly.
            mean: mean
                + seen.iter().zip(&self.probabilities).map(|(x, p)| x.map_or(0.0, |x| p * (x - mean))).sum::<f64>(),
            hidden: seen.iter().rev().fold(0, |bits, payoff| bits << 1 | u32::from(payoff.is_none())),
            voi: Memo::default(),
        }
    }
}

impl<P> GamblesBelief<P> {
    /// What `gamble` pays in each outcome, where that has been revealed.
    pub fn payoffs(&self, gamble: usize) -> &[Option<f64>] {
        &self.seen[gamble * self.outcome_vois.len()..][..self.outcome_vois.len()]
    }
}

impl<P: Payoffs> GamblesBelief<P> {
    fn reveal(&mut self, Click { gamble, outcome }: Click, payoff: f64) {
        self.seen[gamble * self.outcome_vois.len() + outcome] = Some(payoff);
        self.gambles[gamble] = self.table.standing(self.payoffs(gamble));
        let before = std::mem::replace(&mut self.leaders, Leaders::of(self.gambles.iter().map(|gamble| gamble.mean)));
        for (other, standing) in self.gambles.iter_mut().enumerate() {
            if before.rival(other) != self.leaders.rival(other) {
                standing.voi = Memo::default();
            }
        }
        self.outcome_vois.fill_with(Memo::default);
        (self.focus, self.full) = (Some(gamble), Memo::default());
    }

    /// The gain from revealing these `outcomes` of `gamble`. Nothing is worth learning about an only gamble.
    fn gain(&self, gamble: usize, outcomes: u32) -> f64 {
        let Standing { mean, hidden, .. } = self.gambles[gamble];
        if self.gambles.len() == 1 {
            0.0
        } else {
            self.table.payoffs.gain(mean - self.leaders.rival(gamble), hidden & outcomes)
        }
    }

    fn joint_gain(&self, outcomes: u32) -> f64 {
        let gambles = self.gambles.iter().map(|gamble| (gamble.mean - self.leaders.best, gamble.hidden & outcomes));
        if self.gambles.len() == 1 { 0.0 } else { self.table.payoffs.joint_gain(gambles) }
    }

    fn voi(&self, gamble: usize) -> f64 {
        self.gambles[gamble].voi.get(|| self.gain(gamble, u32::MAX))
    }
}

impl<P> Clone for GamblesBelief<P> {
    fn clone(&self) -> Self {
        Self {
            table: self.table.clone(),
            seen: self.seen.clone(),
            gambles: self.gambles.clone(),
            outcome_vois: self.outcome_vois.clone(),
            full: self.full.clone(),
            ..*self
        }
    }
}

impl<P> fmt::Debug for GamblesBelief<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let payoffs: Vec<_> = (0..self.gambles.len()).map(|gamble| self.payoffs(gamble)).collect();
        f.debug_struct("GamblesBelief").field("payoffs", &payoffs).field("focus", &self.focus).finish()
    }
}

impl<P: Payoffs> Belief for GamblesBelief<P> {
    /// Every payoff, gamble after gamble.
    type World = Vec<f64>;

    fn expected_utilities(&self) -> impl Iterator<Item = f64> {
        self.gambles.iter().map(|gamble| gamble.mean)
    }

    fn sample_world(&self, rng: &mut SimRng) -> Vec<f64> {
        self.seen.iter().map(|seen| seen.unwrap_or_else(|| self.table.payoffs.draw(rng))).collect()
    }

    /// Takes every payoff, since a gamble's expected payoff does not settle them.
    fn sample_world_given(&self, values: &[f64], _: &mut SimRng) -> Result<Vec<f64>> {
        if values.len() != self.seen.len() {
            let (wanted, given) = (self.seen.len(), values.len());
            return Err(Error::parameter(
                "values",
                format!("must be all {wanted} payoffs, gamble after gamble, but has {given}"),
            ));
        }
        values.iter().map(|&payoff| finite("values", payoff)).collect()
    }
}

impl<P: Payoffs> MetalevelMdp for Gambles<P> {
    type Belief = GamblesBelief<P>;
    type Computation = Click;

    fn initial_belief(&self) -> Self::Belief {
        self.prior.clone()
    }

    fn computations(&self, belief: &Self::Belief) -> impl Iterator<Item = Click> {
        let outcomes = belief.outcome_vois.len();
        belief.gambles.iter().enumerate().flat_map(move |(gamble, standing)| {
            (0..outcomes)
                .filter(|outcome| standing.hidden >> outcome & 1 == 1)
                .map(move |outcome| Click { gamble, outcome })
        })
    }

    fn cost(&self, belief: &Self::Belief, click: Click) -> f64 {
        self.costs.of(click.gamble, belief.focus)
    }

    fn transition(&self, belief: &mut Self::Belief, click: Click, world: &Vec<f64>, _: &mut SimRng) {
        belief.reveal(click, world[click.gamble * self.table.probabilities.len() + click.outcome]);
    }

    fn utility(&self, world: &Vec<f64>, gamble: usize) -> f64 {
        let (probabilities, mean) = (&self.table.probabilities, self.table.payoffs.mean());
        mean + world[gamble * probabilities.len()..].iter().zip(probabilities).map(|(x, p)| p * (x - mean)).sum::<f64>()
    }
}

impl<P: Payoffs> Voi for Gambles<P> {
    fn voi_myopic(&self, belief: &Self::Belief, click: Click) -> f64 {
        belief.gain(click.gamble, 1 << click.outcome)
    }

    fn voi_item(&self, belief: &Self::Belief, click: Click) -> f64 {
        belief.voi(click.gamble)
    }

    fn voi_full(&self, belief: &Self::Belief) -> f64 {
        belief.full.get(|| belief.joint_gain(u32::MAX))
    }

    /// VOI's three, and [`outcome`](Self::voi_outcome).
    fn features(&self) -> Features<Self> {
        Features::voi().with("outcome", Self::voi_outcome).symmetric()
    }

    /// The best payoff exceeds the highest mean by no more than all the gambles' excesses over that mean together.
    fn voi_full_bounds(&self, belief: &Self::Belief) -> (f64, f64) {
        let (gambles, leader) = (0..belief.gambles.len(), belief.leaders.leader);
        let others: f64 = gambles.clone().filter(|&gamble| gamble != leader).map(|gamble| belief.voi(gamble)).sum();
        let upside = self.table.payoffs.gain(0.0, belief.gambles[leader].hidden);
        (maximum(gambles.map(|gamble| belief.voi(gamble))), upside + others)
    }
}

impl Finite for Gambles<ListedPayoffs> {
    type Key = GamblesKey;

    const SIZES: &'static str = "`items`, or the number of `probabilities` or `rewards`";

    fn outcomes(&self, belief: &Self::Belief, click: Click) -> impl Iterator<Item = (Self::Belief, f64)> {
        let rewards = &self.table.payoffs.rewards;
        rewards.iter().map(move |&payoff| {
            let mut next = belief.clone();
            next.reveal(click, payoff);
            (next, 1.0 / rewards.len() as f64)
        })
    }

    fn key(&self, belief: &Self::Belief) -> GamblesKey {
        let is_in_focus = |gamble| u8::from(self.costs.switch_cost() > 0.0 && belief.focus == Some(gamble));
        let row = |gamble| Self::labels(belief, gamble).chain([is_in_focus(gamble)]);
        GamblesKey((0..belief.gambles.len()).flat_map(row).collect())
    }

    fn symmetric_key(&self, belief: &Self::Belief) -> GamblesKey {
        let mut key = self.key(belief);
        sort_blocks(&mut key.0, belief.outcome_vois.len() + 1);
        key
    }

    fn parts(&self) -> Option<&dyn Parts<Self::Belief, Click, GamblesKey>> {
        Some(self)
    }
}

impl Parts<GamblesBelief<ListedPayoffs>, Click, GamblesKey> for Gambles<ListedPayoffs> {
    fn count(&self) -> usize {
        self.prior.gambles.len()
    }

    fn layout(&self) -> Layout {
        Layout { parts: vec![self.costs.of_part(0); self.count()], combination: Combination::Highest, limit: None }
    }

    fn part_of(&self, click: Click) -> usize {
        click.gamble
    }

    fn part_key(&self, belief: &GamblesBelief<ListedPayoffs>, gamble: usize) -> GamblesKey {
        GamblesKey(Self::labels(belief, gamble).collect())
    }

    fn part_value(&self, belief: &GamblesBelief<ListedPayoffs>, gamble: usize) -> f64 {
        belief.gambles[gamble].mean
    }

    fn focus(&self, belief: &GamblesBelief<ListedPayoffs>) -> Option<usize> {
        belief.focus
    }
}
