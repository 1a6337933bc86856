//! A new sampling model from scratch: `model.rs` is all that it takes to get policies and trials.

mod model;

use metamdp::{
    Agent, Batch, Costs, PolicySearch, RatingScale, Selection, Simulator, Thompson, Worlds, evaluate, optimize,
};
use model::GammaPoisson;

fn main() -> metamdp::Result<()> {
    let mdp = Selection::new(vec![GammaPoisson { shape: 2.0, rate: 1.0 }; 3], Costs::new(0.03, 0.03)?, 50)?;
    let policies = optimize(&mdp, PolicySearch::new(1).effort(0.05))?;

    let batch = Batch::new(5000, 2);
    println!("BMPS earns {}", evaluate(&mdp, &policies[0], Worlds::Prior, batch)?.reward);
    println!("Thompson sampling earns {}", evaluate(&mdp, &Thompson::new(8), Worlds::Prior, batch)?.reward);

    let agent = Agent::new(mdp, policies, 100.0, RatingScale::IDENTITY)?;
    agent.simulate(&[1.0, 2.5, 3.0], 3, 3, &mut |trial| {
        let looks: Vec<_> = trial.fixations().iter().map(|look| (look.item + 1, look.duration_ms)).collect();
        println!("Chose item {} after these (item, ms): {looks:?}", trial.choice() + 1);
    })
}
