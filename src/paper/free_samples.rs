//! Figure D: what the choice is worth after each free sample, between myopic and full VOI.

use crate::{
    engine::rollout_with,
    error::Result,
    math::stats::Estimate,
    mdp::{Action, Belief, MetalevelMdp, Voi},
    models::{Costs, Gaussian, Sample, Selection, SelectionBelief},
    optimize::{Optimizer, PolicySearch, optimize},
    parallel,
    people::SamplingParameters,
    policies::Bmps,
    policy::Policy,
    report::{Figure, Panel, Series},
    rng::SimRng,
};

const ITEMS: usize = 3;
const SAMPLES: usize = 199;

type Model = Selection<Gaussian>;

/// A policy that takes the computation it rates best, even if stopping rates higher.
struct Tireless(Bmps);

impl Policy<Model> for Tireless {
    fn act(&self, mdp: &Model, belief: &SelectionBelief<Gaussian>, _: &mut SimRng) -> Action<Sample> {
        let best = self.0.voc(mdp, belief).into_iter().flatten().max_by(|a, b| a.1.total_cmp(&b.1));
        best.map_or(Action::Stop, |(sample, _)| Action::Compute(sample))
    }
}

/// Figure D, and a line that gives its main values.
pub fn free_samples(optimizer: Optimizer, quick: bool, seed: u64) -> Result<(Figure, String)> {
    let SamplingParameters { sigma, sample_cost, switch_cost, .. } = SamplingParameters::PUBLISHED;
    let model = |costs| Selection::new(vec![Gaussian::standard(sigma)?; ITEMS], costs, SAMPLES);
    let [of_search, of_rollouts] = [0, 1].map(|part| SimRng::subseed(seed, part));
    let policy = optimize(
        &model(Costs::new(sample_cost, switch_cost)?)?,
        PolicySearch::new(of_search).optimizer(optimizer).keep(1),
    )?[0];
    let (mdp, policy) = (model(Costs::new(0.0, 0.0)?)?, Tireless(policy));
    let prior = mdp.initial_belief();

    // Adding up myopic VOI gives the same mean as the stop value, with far less noise.
    let curve = |episode: u64| {
        let (rng, mut values) = (&mut SimRng::stream(of_rollouts, episode), vec![mdp.stop_value(&prior)]);
        rollout_with(&mdp, &policy, &prior.sample_world(rng), rng, |belief, action| {
            let Action::Compute(sample) = action else { return };
            values.push(values[values.len() - 1] + mdp.voi_myopic(belief, sample));
        })?;
        Ok(values)
    };
    let episodes = if quick { 2000 } else { 20_000 };
    let curves = parallel::try_map(0..episodes, curve)?;
    let after = |samples: usize| Estimate::of(curves.iter().map(|values| values[samples]));
    let point = |samples: usize| {
        let Estimate { mean, se, .. } = after(samples);
        (samples as f64, mean, mean - 1.96 * se, mean + 1.96 * se)
    };
    let (myopic, full) = (mdp.voi_myopic(&prior, Sample(0)), mdp.voi_full(&prior));
    let level = |name, value| Series::dashed(name, [(0.0, value), (SAMPLES as f64, value)]);
    let panel = Panel::new("Three Gaussian items", "Free samples", "Value of the chosen item (prior SDs)")
        .with(level("Full VOI", full))
        .with(level("Myopic VOI", myopic))
        .with(Series::band("Best BMPS policy", (0..=SAMPLES).map(point)).black());
    let text = format!(
        "Myopic VOI is {myopic:.4}, {SAMPLES} samples are worth {}, and full VOI is {full:.4}\n",
        after(SAMPLES)
    );
    Ok((Figure::new("Figure D: the value of sampling", [panel]), text))
}
