//! An index policy for many items, and a bound on every policy. Both come from solving one item against an
//! outside option of known value.

mod kinds;
mod runner;

use super::solved::SolvedSelection;
use crate::{
    engine::{Batch, evaluate},
    error::{Error, Result, within},
    item::ItemBelief,
    math::argmax::{Leaders, maximum},
    mdp::{Action, Detail, Engine, MetalevelMdp, Offer, Request, Worlds},
    models::{Sample, Selection, SelectionBelief},
    observer::Progress,
    policies::Softmax,
    policy::{ActionProbabilities, GREEDY, Policy},
    rng::SimRng,
};
use kinds::{FAR, Kinds, Reach, edge};
use runner::Runner;
use std::{fmt, sync::Arc};

/// A pilot tries these values of s, then these of k, and then these changes to s, each on so many episodes.
const SHARES: [f64; 4] = [0.3, 0.5, 0.7, 0.9];
const PERSISTENCES: [f64; 5] = [0.0, 0.25, 0.5, 1.0, 1.5];
const NUDGES: [f64; 5] = [-0.1, -0.05, 0.0, 0.05, 0.1];
const PILOT_ROLLOUTS: u64 = 50_000;
/// Free samples would pay against any rival, and rank no item above another. So the policy takes a sample to
/// cost at least this share of its item's spread.
const LEAST_COST: f64 = 1e-4;

/// A reward that no policy exceeds, for any number of items of any kinds.
///
/// For any level r, the chosen mean is at most r plus every item's excess over r. So no policy earns more than
/// r plus what each item is worth above an outside option r when solved alone, and the best r is taken. Each
/// item's first look pays the switch cost there, so one is given back unless the very first is charged too.
///
/// ```
/// use metamdp::{Costs, Gaussian, Selection, exact};
/// let mdp = Selection::new(vec![Gaussian::standard(2.6)?; 36], Costs::new(0.00373, 0.00995)?, 199)?;
/// assert!((exact::upper_bound(&mdp)? - 1.2288).abs() < 1e-4);
/// # Ok::<(), metamdp::Error>(())
/// ```
pub fn upper_bound<I: ItemBelief>(mdp: &Selection<I>) -> Result<f64> {
    let (kinds, priors) = (Kinds::new(mdp, 0.0)?.0, mdp.priors());
    let bound = |level: f64| {
        level + priors.iter().enumerate().map(|(item, prior)| kinds.of(item).value_above(prior, level)).sum::<f64>()
    };
    let (best, widest) = (maximum(priors.iter().map(I::mean)), maximum(priors.iter().map(I::spread)));
    // The bound is convex in the level. It is flat far below the best mean if there is only one item.
    let (low, step) = (best - FAR * widest, 1e-4 * widest);
    let level = low + edge(2.0 * FAR * widest, |above| bound(low + above + step) < bound(low + above - step));
    let spared = mdp.costs().iter().filter(|costs| !costs.charges_first_look()).map(|costs| costs.switch_cost());
    Ok(bound(level) + spared.fold(0.0, f64::max))
}

/// A policy for many items of any kinds, which needs no search.
///
/// Solved alone against an outside option, an item is worth another sample while that option lies no more than g
/// above its mean, and no more than h below. The policy samples the item with the highest mean + g. It stops
/// instead if no sample of that item pays, or if its mean leads every rival's mean + s·g by its own h.
///
/// Having no switch to pay widens the g of the item in focus. Its index gains k times that much again, since to
/// leave an item is also to risk paying to come back, which the problem of one item does not see.
///
/// Gaussian items can have any prior means and up to 2,000 samples; others are solved as a
/// [`OneItem`](super::OneItem). If all are alike, it serves any number of them. Clones share the tables.
///
/// ```
/// use metamdp::{Batch, Costs, Gaussian, Selection, Worlds, evaluate, exact::Index};
/// let mdp = Selection::new(vec![Gaussian::standard(2.6)?; 36], Costs::new(0.00373, 0.00995)?, 199)?;
/// let policy = Index::new(&mdp)?.tuned(&mdp, 1)?;
/// assert!(evaluate(&mdp, &policy, Worlds::Prior, Batch::new(20_000, 2))?.reward.mean > 1.18);
/// # Ok::<(), metamdp::Error>(())
/// ```
#[derive(Clone)]
pub struct Index<I> {
    kinds: Arc<Kinds>,
    solved: SolvedSelection<I>,
    share: f64,
    persistence: f64,
    softmax: Softmax,
}

/// All that the policy needs to know of one item.
#[derive(Clone, Copy, Debug)]
struct Standing {
    mean: f64,
    reach: Reach,
    /// What its index gains for being in focus.
    bonus: f64,
}

impl Standing {
    #[inline]
    fn level(&self, share: f64) -> f64 {
        self.mean + if self.reach.above > 0.0 { share * self.reach.above } else { 0.0 }
    }

    #[inline]
    fn index(&self) -> f64 {
        self.level(1.0) + self.bonus
    }

    /// How far the item with the highest index is from being chosen, if its best rival stands at `rival_level`.
    #[inline]
    fn margin(&self, rival_level: f64) -> f64 {
        (rival_level + self.reach.below - self.mean).min(self.reach.above)
    }
}

impl<I: ItemBelief> Index<I> {
    /// The greedy policy for `mdp`, with s at 0.6 and k at 0.5.
    pub fn new(mdp: &Selection<I>) -> Result<Self> {
        let (kinds, solved) = Kinds::new(mdp, LEAST_COST)?;
        Ok(Self { kinds: Arc::new(kinds), solved, share: 0.6, persistence: 0.5, softmax: Softmax::GREEDY })
    }

    /// The same policy with s at `share`, from 0 to 1, and k at `persistence`, from 0 to 10.
    pub fn with(&self, share: f64, persistence: f64) -> Result<Self> {
        let (share, persistence) =
            (within("share", share, 0.0..=1.0)?, within("persistence", persistence, 0.0..=10.0)?);
        Ok(Self { share, persistence, ..self.clone() })
    }

    /// The same policy with the s, from 0.3 to 1, and the k, from 0 to 1.5, at which its greedy form earns
    /// most in a pilot on `mdp`.
    pub fn tuned(&self, mdp: &Selection<I>, seed: u64) -> Result<Self> {
        let progress =
            Progress::start("Tuning the index policy", (SHARES.len() + PERSISTENCES.len() + NUDGES.len()) as u64);
        let best = |candidates: &[(f64, f64)]| {
            let reward = |&(share, persistence): &(f64, f64)| {
                let greedy = Self { share, persistence, softmax: Softmax::GREEDY, ..self.clone() };
                let reward = evaluate(mdp, &greedy, Worlds::Prior, Batch::new(PILOT_ROLLOUTS, seed))?.reward.mean;
                progress.advance(1).map(|()| reward)
            };
            let rewards = candidates.iter().map(reward).collect::<Result<Vec<_>>>()?;
            Ok::<_, Error>(candidates[Leaders::of(rewards.into_iter()).leader])
        };
        let (share, _) = best(&SHARES.map(|share| (share, self.persistence)))?;
        let (_, persistence) = best(&PERSISTENCES.map(|persistence| (share, persistence)))?;
        let (share, _) = best(&NUDGES.map(|nudge| ((share + nudge).clamp(0.3, 1.0), persistence)))?;
        self.with(share, persistence)
    }

    /// The policy that takes a softmax of the same advantages, at inverse temperature `beta`.
    pub fn softmax(&self, beta: f64) -> Result<Self> {
        Ok(Self { softmax: Softmax::new(beta)?, ..self.clone() })
    }

    /// The share s of a rival's g that counts against stopping.
    pub fn share(&self) -> f64 {
        self.share
    }

    /// The factor k in the index of the item in focus.
    pub fn persistence(&self) -> f64 {
        self.persistence
    }

    /// Each item's index less the highest, plus how far the item with the highest is from being chosen. They are
    /// in units of value, and move smoothly with the costs and the noise, so the softmax can be fitted.
    pub fn advantages(&self, mdp: &Selection<I>, belief: &SelectionBelief<I>) -> impl Iterator<Item = (Sample, f64)> {
        let standing = |(item, own): (usize, &I)| match belief.focus() {
            Some(focus) if focus == item => self.in_focus(item, belief.counts()[item], own),
            focus => self.standing(
                item,
                belief.counts()[item],
                own,
                focus.is_some() || mdp.costs()[item].charges_first_look(),
            ),
        };
        let standings: Vec<Standing> = belief.items().iter().enumerate().map(standing).collect();
        let (top, levels) = (
            maximum(standings.iter().map(Standing::index)),
            Leaders::of(standings.iter().map(|it| it.level(self.share))),
        );
        let at_top = standings.iter().enumerate().filter(|(_, standing)| standing.index() == top);
        let margin = maximum(at_top.map(|(item, standing)| standing.margin(levels.rival(item))));
        let advantage = move |item: usize| {
            let standing = standings[item];
            if standing.index() == top { standing.margin(levels.rival(item)) } else { standing.index() - top + margin }
        };
        mdp.computations(belief).map(move |sample| (sample, advantage(sample.0)))
    }

    #[inline]
    fn standing(&self, item: usize, count: usize, belief: &I, pays_switch: bool) -> Standing {
        Standing { mean: belief.mean(), reach: self.kinds.of(item).reach(count, belief, pays_switch), bonus: 0.0 }
    }

    #[inline]
    fn in_focus(&self, item: usize, count: usize, belief: &I) -> Standing {
        let [within, without] = [false, true].map(|pays_switch| self.standing(item, count, belief, pays_switch));
        Standing { bonus: self.persistence * (within.index() - without.index()), ..within }
    }

    /// The highest index, and the highest mean + s·g, of all `standings` but that at `position`.
    #[inline]
    fn rivals(&self, standings: &[Standing], position: usize) -> (f64, f64) {
        // One instruction, where `f64::max` takes several to handle NaN.
        let higher = |a: f64, b: f64| if b > a { b } else { a };
        let rivals = standings[..position].iter().chain(&standings[position + 1..]);
        rivals.fold([f64::NEG_INFINITY; 2].into(), |(index, level), rival| {
            (higher(index, rival.index()), higher(level, rival.level(self.share)))
        })
    }
}

impl<I: ItemBelief> Policy<Selection<I>> for Index<I> {
    /// Stops where [`try_act`](Self::try_act) gives an error.
    fn act(&self, mdp: &Selection<I>, belief: &SelectionBelief<I>, rng: &mut SimRng) -> Action<Sample> {
        self.try_act(mdp, belief, rng).unwrap_or(Action::Stop)
    }

    fn try_act(&self, mdp: &Selection<I>, belief: &SelectionBelief<I>, rng: &mut SimRng) -> Result<Action<Sample>> {
        self.solved.check(mdp, belief)?;
        Ok(self.softmax.act(self.advantages(mdp, belief), rng))
    }

    fn probabilities(
        &self,
        mdp: &Selection<I>,
        belief: &SelectionBelief<I>,
    ) -> Option<ActionProbabilities<Selection<I>>> {
        self.solved.check(mdp, belief).ok()?;
        Some(self.softmax.probabilities(self.advantages(mdp, belief)))
    }

    fn values_of_computation(&self, mdp: &Selection<I>, belief: &SelectionBelief<I>) -> Option<Vec<(Sample, f64)>> {
        self.solved.check(mdp, belief).ok()?;
        Some(self.advantages(mdp, belief).collect())
    }

    fn is_symmetric(&self) -> bool {
        true
    }

    fn offers<'a>(&'a self, mdp: &'a Selection<I>, request: Request<'a, Selection<I>>) -> Vec<Offer<'a>> {
        vec![Offer::new(Engine::Own, "a step of the index policy touches only the sampled item", move || {
            if !(self.softmax.beta() == GREEDY
                && matches!((request.worlds, request.detail), (Worlds::Prior, Detail::Outcome)))
            {
                return Err(Error::Unsupported(
                    "it serves only the greedy policy's outcomes, on values from the prior".into(),
                ));
            }
            self.solved.check(mdp, &mdp.initial_belief())?;
            Ok(Box::new(Runner::new(self, mdp)) as _)
        })]
    }
}

impl<I> fmt::Debug for Index<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Index")
            .field("share", &self.share)
            .field("persistence", &self.persistence)
            .finish_non_exhaustive()
    }
}
