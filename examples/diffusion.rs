//! The diffusion model: its Wiener approximation, the recovery of its threshold, and how far it follows VPI.

use metamdp::{
    Estimate, NormalInverseGamma, Result, SimRng,
    learning::{ActionRule, Decision, Diffusion},
};

type Pair = [NormalInverseGamma; 2];

fn main() -> Result<()> {
    let beliefs = [NormalInverseGamma::new(0.2, 4.0, 3.0, 2.0)?, NormalInverseGamma::new(0.0, 2.0, 3.0, 2.0)?];
    let rng = &mut SimRng::new(1);
    let pairs = (0..100_000).map(|_| random_pair(rng)).collect::<Result<Vec<_>>>()?;
    for (process, enriched) in [("plain", false), ("enriched", true)] {
        for threshold in [0.1, 1.0, 10.0] {
            println!("{process}, threshold {threshold}");
            let model = Diffusion::new(threshold)?.enriched(enriched);
            approximate(model, &beliefs)?;
            recover(model, &pairs[..1000], rng)?;
            compare_with_vpi(model, &pairs, rng)?;
        }
    }
    Ok(())
}

/// Action 0 leads by up to 1, and each belief is worth from 0.25 to 16 observations.
fn random_pair(rng: &mut SimRng) -> Result<Pair> {
    let lead = rng.uniform();
    let mut belief = |mean| NormalInverseGamma::new(mean, 0.25 * 64f64.powf(rng.uniform()), 3.0, 2.0);
    Ok([belief(lead)?, belief(0.0)?])
}

fn approximate(model: Diffusion, beliefs: &Pair) -> Result<()> {
    let decisions = model.simulate(beliefs, 100_000, 1)?;
    let first = Estimate::of(decisions.iter().map(|decision| f64::from(decision.choice() == 0)));
    let time = Estimate::of(decisions.iter().map(Decision::time));
    let wiener = model.predict(beliefs);
    println!("  P(action 0)      simulated {first:.3}, Wiener {:.3}", wiener.choice_probability[0]);
    println!("  mean time        simulated {time:.2}, Wiener {:.2}", wiener.mean_time);
    Ok(())
}

fn recover(model: Diffusion, pairs: &[Pair], rng: &mut SimRng) -> Result<()> {
    let trials = pairs.iter().map(|pair| Ok((*pair, model.decide(pair, rng)?))).collect::<Result<Vec<_>>>()?;
    let fit = |draws| model.fit_threshold(&trials, draws, 1).map(|fit| fit.threshold);
    println!("  fitted           {:.3} with 1 draw, {:.3} with 100", fit(1)?, fit(100)?);
    Ok(())
}

fn compare_with_vpi(model: Diffusion, pairs: &[Pair], rng: &mut SimRng) -> Result<()> {
    let (mut overall, mut exploring) = (Vec::new(), Vec::new());
    for pair in pairs {
        let favoured = ActionRule::Vpi.choose(pair, rng);
        let agrees = f64::from(model.decide(pair, rng)?.choice() == favoured);
        overall.push(agrees);
        exploring.extend((favoured == 1).then_some(agrees));
    }
    println!("  agrees with VPI  {:.3}, and {:.3} where VPI explores", Estimate::of(overall), Estimate::of(exploring));
    Ok(())
}
