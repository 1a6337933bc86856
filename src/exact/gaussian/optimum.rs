//! The optimal policy for up to three Gaussian items.

use super::{Gains, Optimum, PairGains, Problem, Rule, SolvedSelection, problem, refine, rivals, solved, standing};
use crate::{
    error::{Error, Result},
    item::ItemBelief,
    mdp::{MetalevelMdp, Offer, Request},
    models::{Gaussian, Sample, Selection, SelectionBelief},
    policies::softmax::{Softmax, acts_on_advantages},
};
use std::sync::Arc;

/// The optimal policy for up to three [`Gaussian`] items that differ at most in their prior means.
///
/// The sample limit can be up to 2,000 for two items and 250 for three, whose tables take up to 4 GB.
/// Clones share the tables. For the value alone, [`gaussian_value`] needs far less memory.
///
/// ```
/// use metamdp::{Batch, Costs, Gaussian, Selection, Worlds, evaluate, exact::GaussianOptimum};
/// let mdp = Selection::new(vec![Gaussian::standard(2.6)?; 2], Costs::new(0.00373, 0.00995)?, 199)?;
/// let policy = GaussianOptimum::new(&mdp)?;
/// assert!((policy.optimum().value - 0.3903).abs() < 2e-4);
/// let noisy = evaluate(&mdp, &policy.softmax(364.0)?, Worlds::Prior, Batch::new(10_000, 1))?;
/// println!("the softmax form earns {}", noisy.reward);
/// # Ok::<(), metamdp::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct GaussianOptimum {
    optimum: Optimum,
    gains: Tables,
    solved: SolvedSelection<Gaussian>,
    softmax: Softmax,
}

#[derive(Clone, Debug)]
enum Tables {
    Two(PairGains),
    Three(Arc<Gains>),
}

/// The optimal expected reward of any model that [`GaussianOptimum`] serves, without keeping the policy.
pub fn gaussian_value(mdp: &Selection<Gaussian>) -> Result<Optimum> {
    Ok(solve(mdp, false)?.0)
}

fn solve(mdp: &Selection<Gaussian>, keeps_gains: bool) -> Result<(Optimum, Gains)> {
    let means: Vec<f64> = mdp.priors().iter().map(Gaussian::mean).collect();
    let problem = match means.len() {
        // Nothing is worth learning about an only item.
        1 => Problem { items: 2, prior: mdp.priors()[0], costs: mdp.costs()[0], max_samples: 0, unattended: 0.0 },
        items @ (2 | 3) => problem(mdp, items)?,
        items => {
            return Err(Error::TooLarge(format!(
                "the Gaussian optimum of {items} items would take some 1e{:.0} states; reduce `items` to 3, \
                 or use the tournament policy, which serves any number",
                log_states(items, mdp.max_samples())
            )));
        }
    };
    let (Optimum { value, error, .. }, gains) = refine(&problem, &means, keeps_gains)?;
    Ok((Optimum::new(mdp.stop_value(&mdp.initial_belief()) + value, error), gains))
}

/// The decimal logarithm of the states in a lattice: the sets of counts, times 30 points for each difference.
fn log_states(items: usize, max_samples: usize) -> f64 {
    let counts: f64 = (1..=items).map(|item| ((max_samples + item) as f64 / (item * item) as f64).log10()).sum();
    counts.max(0.0) + (items - 1) as f64 * 30_f64.log10()
}

impl GaussianOptimum {
    /// Solves `mdp`. The policy is greedy.
    pub fn new(mdp: &Selection<Gaussian>) -> Result<Self> {
        let (optimum, gains) = solve(mdp, true)?;
        let gains = if mdp.priors().len() == 3 { Tables::Three(Arc::new(gains)) } else { Tables::Two(gains.into()) };
        Ok(Self { optimum, gains, solved: solved(mdp), softmax: Softmax::GREEDY })
    }

    /// The policy that takes a softmax of the same advantages, at inverse temperature `beta`.
    pub fn softmax(&self, beta: f64) -> Result<Self> {
        Ok(Self { softmax: Softmax::new(beta)?, ..self.clone() })
    }

    /// The expected reward of the greedy policy, from the prior.
    pub fn optimum(&self) -> Optimum {
        self.optimum
    }

    /// How much more than stopping each sample earns, if all later actions are optimal.
    pub fn advantages(
        &self,
        mdp: &Selection<Gaussian>,
        belief: &SelectionBelief<Gaussian>,
    ) -> impl Iterator<Item = (Sample, f64)> {
        mdp.computations(belief).map(move |sample @ Sample(item)| {
            let (own, rivals) = (standing(belief, item), rivals(item, |rival| standing(belief, rival)));
            let gain = match &self.gains {
                Tables::Two(gains) => gains.of(own, rivals[0])[0],
                Tables::Three(gains) => gains.of(own, rivals),
            };
            (sample, gain - mdp.cost(belief, sample))
        })
    }
}

acts_on_advantages!(impl[] Policy<Selection<Gaussian>> for GaussianOptimum, checked by solved, with
    fn offers<'a>(&'a self, mdp: &'a Selection<Gaussian>, request: Request<'a, Selection<Gaussian>>) -> Vec<Offer<'a>> {
        let rule = match &self.gains {
            Tables::Two(gains) => Rule::Pairwise(gains),
            Tables::Three(gains) => Rule::ThreeItems(gains),
        };
        vec![rule.offer(self.softmax, &self.solved, mdp, request)]
    }
);
