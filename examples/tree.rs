//! Planning, where a computation reveals a node's reward: the same solver and search serve it.

use metamdp::{Bmps, GREEDY, PlanningTree, PolicySearch, exact, optimize};

fn main() -> metamdp::Result<()> {
    // Three first steps, each leading to two ends, where more is at stake.
    let tree = PlanningTree::new(&[(3, [-2.0, 2.0]), (2, [-8.0, 8.0])], 1.0)?;
    let optimum = exact::solve(&tree)?;
    println!("The optimum over {} beliefs is {:.3}", optimum.beliefs(), optimum.value());

    let best = optimize(&tree, PolicySearch::new(1).effort(0.1))?[0];
    for (name, policy) in [("BMPS", best), ("The myopic policy", Bmps::myopic(GREEDY)?)] {
        let exact::Evaluation { reward, samples, .. } = exact::evaluate(&tree, &policy)?;
        println!("{name} earns {reward:.3} in {samples:.2} looks");
    }
    Ok(())
}
