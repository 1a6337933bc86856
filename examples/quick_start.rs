//! Find near-optimal policies for a choice between two items, and set them beside the exact optimum.

use metamdp::{Batch, Costs, Gaussian, PolicySearch, Selection, Worlds, evaluate, exact, optimize};

fn main() -> metamdp::Result<()> {
    let mdp = Selection::new(vec![Gaussian::standard(2.6)?; 2], Costs::new(0.00373, 0.00995)?, 199)?;
    let policies = optimize(&mdp, PolicySearch::new(1))?;
    let best = evaluate(&mdp, &policies[0], Worlds::Prior, Batch::new(1_000_000, 2))?;
    println!("BMPS earns {} in {} samples", best.reward, best.samples);
    println!("The optimum is {:.4}", exact::gaussian_value(&mdp)?.value);
    Ok(())
}
