//! Adaptive forgetting, and what doubt about it does to VPI.

use metamdp::{
    NormalInverseGamma, Result, SimRng,
    learning::{Filter, FilterSettings, Forgetting, vpi},
};

fn main() -> Result<()> {
    outlier_and_change()?;
    volatility()
}

/// Four ways to forget, on a simulated series with an outlier at step 21 and a change at step 41.
fn outlier_and_change() -> Result<()> {
    let mut rng = SimRng::new(1);
    let level = |step| if step == 21 || step > 40 { 5.0 } else { 0.0 };
    let series: Vec<f64> = (1..=80).map(|step| level(step) + 0.5 * rng.normal()).collect();

    let shown = [20, 21, 25, 40, 41, 50, 80];
    println!("mean (forgetting) at steps {shown:?}");
    for forgetting in [Forgetting::NONE, Forgetting::Fixed(0.9), Forgetting::OneLayer, Forgetting::TwoLayers] {
        let mut filter = Filter::new(FilterSettings::new(forgetting))?;
        let steps = series.iter().map(|&value| filter.observe(value)).collect::<Result<Vec<_>>>()?;
        let cells = shown.map(|step| format!("{:5.2} ({:.2})", steps[step - 1].mean, steps[step - 1].forgetting));
        println!("{forgetting:<14}{}", cells.join(" "));
    }
    Ok(())
}

/// After a surprise, doubt about how much to forget raises VPI, unless mean-field hides it.
fn volatility() -> Result<()> {
    let beliefs = [NormalInverseGamma::new(1.0, 20.0, 12.0, 11.0)?, NormalInverseGamma::new(0.5, 5.0, 4.0, 3.0)?];
    let mut settings = FilterSettings::new(Forgetting::OneLayer);
    settings.retention_prior = [4.5, 0.5];
    let mut filter = Filter::with_beliefs(settings, &beliefs)?;
    filter.observe_action(0, -4.0)?;

    println!("\nplain VPI                     {:.6?}", vpi(filter.beliefs()));
    println!("volatility-aware, mean-field  {:.6?}", filter.mean_field_vpi().vpi);
    println!("volatility-aware, joint       {:.6?}", filter.volatility_vpi().vpi);
    Ok(())
}
