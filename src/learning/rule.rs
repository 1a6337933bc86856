//! The Gain, its expectation, and the rules that choose an action.

use crate::{
    item::{ItemBelief, numeric},
    math::argmax::{Leaders, argmax},
    rng::SimRng,
};
use std::fmt;

/// The Gain from learning that `action` is truly worth `value`: how far the leader falls below the
/// runner-up, or how far any other action rises above the leader. `None` if there is no such action.
///
/// Of actions with equal means, the first counts as the leader.
pub fn gain<I: ItemBelief>(beliefs: &[I], action: usize, value: f64) -> Option<f64> {
    let leaders = Leaders::of(beliefs.iter().map(I::mean));
    let side = if action == leaders.leader { f64::INFINITY } else { f64::NEG_INFINITY };
    (action < beliefs.len()).then(|| numeric::gain(side, value, leaders.rival(action)))
}

/// Each action's value of perfect information: its expected [`gain`], which is its
/// [item VOI](ItemBelief::voi_item) against the best other action.
///
/// ```
/// use metamdp::{NormalInverseGamma, learning::vpi};
/// let known = NormalInverseGamma::new(1.0, 4.0, 3.0, 2.0)?;
/// let vague = NormalInverseGamma::new(0.5, 1.0, 2.0, 2.0)?;
/// let bonus = vpi(&[known, vague]);
/// assert!((bonus[0] - 0.0407).abs() < 1e-4 && (bonus[1] - 0.2957).abs() < 1e-4);
/// # Ok::<(), metamdp::Error>(())
/// ```
pub fn vpi<I: ItemBelief>(beliefs: &[I]) -> Vec<f64> {
    bonuses(beliefs).collect()
}

fn bonuses<I: ItemBelief>(beliefs: &[I]) -> impl Iterator<Item = f64> {
    let leaders = Leaders::of(beliefs.iter().map(I::mean));
    let bonus = move |(action, belief): (usize, &I)| belief.voi_item(leaders.rival(action));
    beliefs.iter().enumerate().map(move |entry| if beliefs.len() > 1 { bonus(entry) } else { 0.0 })
}

/// How an agent turns beliefs into an action. Ties are broken at random.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ActionRule {
    /// The highest mean.
    Greedy,
    /// The highest of one draw from each belief.
    Thompson,
    /// The highest mean plus [`vpi`] (Dearden, Friedman & Russell, 1998).
    Vpi,
    /// The highest mean plus [`Filter::volatility_vpi`](super::Filter::volatility_vpi). Only an adaptive
    /// filter is unsure how much to forget; on any other beliefs this is [`Vpi`](Self::Vpi).
    VolatilityVpi,
}

impl ActionRule {
    /// The action to take; 0 if there are no beliefs.
    pub fn choose<I: ItemBelief>(self, beliefs: &[I], rng: &mut SimRng) -> usize {
        match self {
            Self::Greedy => argmax(beliefs.iter().map(I::mean), rng),
            Self::Thompson => {
                let draws: Vec<f64> = beliefs.iter().map(|belief| belief.sample_value(rng)).collect();
                argmax(draws.into_iter(), rng)
            }
            Self::Vpi | Self::VolatilityVpi => {
                argmax(beliefs.iter().zip(bonuses(beliefs)).map(|(belief, bonus)| belief.mean() + bonus), rng)
            }
        }
    }
}

impl fmt::Display for ActionRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Greedy => "greedy",
            Self::Thompson => "thompson",
            Self::Vpi => "vpi",
            Self::VolatilityVpi => "volatility-vpi",
        })
    }
}
