//! Test two claims about the value of information: one holds, and one gets a counterexample.

use metamdp::{
    Costs, Gaussian, Sample, Selection, Voi,
    laws::{Cases, at_most, claim, reachable},
};

fn main() -> metamdp::Result<()> {
    let mdp = Selection::new(vec![Gaussian::standard(2.0)?; 2], Costs::new(0.01, 0.0)?, 50)?;
    let voi = |belief: &_, samples| mdp.voi_samples(belief, Sample(0), samples).unwrap_or(f64::NAN);
    let cases = Cases::new(1000, 1);

    let rises = claim(reachable(&mdp, 30), cases, |case| voi(&case.belief, 1) <= voi(&case.belief, 2))?;
    println!("Two samples are worth at least as much as one: {rises}");

    let is_concave = claim(reachable(&mdp, 30), cases, |case| {
        let (one, two) = (voi(&case.belief, 1), voi(&case.belief, 2));
        at_most(("the second sample's worth", two - one), ("the first's", one), 0.0)
    })?;
    println!("Samples have diminishing returns: {is_concave}");
    if let Some(case) = is_concave.counterexample() {
        println!("Replayed, that is {:.3?}", case.history.replay(&mdp).items());
    }
    Ok(())
}
