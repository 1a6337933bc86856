//! A fourth BMPS feature: what a run of five samples is worth.

use metamdp::{Bernoulli, Costs, Features, PolicySearch, Selection, Voi, data::PolicyFile, exact, optimize_over};

fn main() -> metamdp::Result<()> {
    let mdp = Selection::new(vec![Bernoulli::UNIFORM; 2], Costs::new(0.003, 0.01)?, 20)?;
    let features = Features::<Selection<Bernoulli>>::voi()
        .with("five_samples", |mdp, belief, sample| mdp.voi_samples(belief, sample, 5).unwrap_or(0.0));
    let policies = optimize_over(&mdp, &features, PolicySearch::new(1).beta(2000.0).effort(0.2))?;

    let path = std::env::temp_dir().join("fourth-feature.json");
    PolicyFile::new("two coins", policies).save(&path)?;
    let best = PolicyFile::load_over(&path, &features)?.policies()[0].clone();
    println!("{:.3?} earns {:.5}", best.named_weights(), exact::reward(&mdp, &best)?);
    println!("The optimum is {:.5}", exact::solve(&mdp)?.value());
    Ok(())
}
