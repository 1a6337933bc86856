//! A policy of one's own, tuned by the race and set beside the optimum.

use metamdp::{
    Action, Batch, Costs, Gaussian, ItemBelief, Policy, PolicySearch, Sample, Selection, SelectionBelief, SimRng,
    Worlds, evaluate, exact, race,
};

/// Looks at each item in turn for so many samples, until one leads by a margin.
#[derive(Debug)]
struct TakeTurns {
    dwell: usize,
    margin: f64,
}

impl<I: ItemBelief> Policy<Selection<I>> for TakeTurns {
    fn act(&self, _: &Selection<I>, belief: &SelectionBelief<I>, _: &mut SimRng) -> Action<Sample> {
        let leader = &belief.items()[belief.leader()];
        if leader.mean() - belief.rival(belief.leader()) > self.margin * leader.spread().powi(2) {
            return Action::Stop;
        }
        Action::Compute(Sample(belief.samples() / self.dwell % belief.items().len()))
    }
}

fn main() -> metamdp::Result<()> {
    let mdp = Selection::new(vec![Gaussian::standard(2.6)?; 2], Costs::new(0.00373, 0.00995)?, 199)?;
    let with_dwell = |dwell| (1..=20).map(move |step| TakeTurns { dwell, margin: 0.1 * f64::from(step) });
    let candidates: Vec<TakeTurns> = (1..=12).flat_map(with_dwell).collect();
    let best = &candidates[race(&mdp, &candidates, PolicySearch::new(1).keep(1).effort(0.3))?[0].index];

    println!("{best:.1?} earns {}", evaluate(&mdp, best, Worlds::Prior, Batch::new(200_000, 2))?.reward);
    println!("The optimum is {:.4}", exact::gaussian_value(&mdp)?.value);
    Ok(())
}
