//! When two of three items are alike, a look at one tells of the other, and fewer looks are needed.

use metamdp::{Batch, Correlated, Costs, PolicySearch, Worlds, evaluate, optimize};

fn main() -> metamdp::Result<()> {
    for correlation in [0.0, 0.9] {
        let covariance = [[1.0, correlation, 0.0], [correlation, 1.0, 0.0], [0.0, 0.0, 1.0]];
        let mdp = Correlated::new(&[0.0; 3], &covariance, 1.5, Costs::new(0.01, 0.02)?, 40)?;
        let policies = optimize(&mdp, PolicySearch::new(1).effort(0.1))?;
        let best = evaluate(&mdp, &policies[0], Worlds::Prior, Batch::new(20_000, 2))?;
        println!("Correlation {correlation}: reward {}, in {} fixations", best.reward, best.fixations);
    }
    Ok(())
}
