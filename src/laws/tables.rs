//! The laws that hold the tabulated engine to the exact features.

use super::{
    Findings, equal,
    law::{Examiner, Law, Ruling},
};
use crate::{
    engine::{Batch, Engine, Worlds, evaluate, tables::ACCURACY},
    error::{Error, Result},
    item::ItemBelief,
    math::argmax::maximum,
    mdp::{MetalevelMdp, Voi},
    models::{Sample, Selection, SelectionBelief},
    policies::Bmps,
};

/// Episodes on the reference engine are dear, so they are few, short and among few items.
const EPISODES: u64 = 150;
const MAX_SAMPLES: usize = 10;
const MAX_ITEMS: usize = 3;
/// A true law strays this many standard errors once in 25 million tries.
const STANDARD_ERRORS: f64 = 5.5;

const NEAR: &str = "each tabulated feature is within 2e-4 of the spread of the exact one";
const ALIKE: &str = "episodes on the tables are like those on the reference engine";
const METHODS: &str = "`cdf` and `average`, and failing that use `Engine::Reference`";

/// Adds these laws to the `findings`, if the model has tables.
pub(super) fn examine<I: ItemBelief>(
    examiner: &Examiner<'_, Selection<I>>,
    findings: Findings<SelectionBelief<I>>,
) -> Result<Findings<SelectionBelief<I>>> {
    let mdp = examiner.mdp;
    let alike = match mdp.tables().and_then(|_| episodes_are_alike(mdp, examiner.cases.seed)) {
        Err(Error::Unsupported(_)) => return Ok(findings),
        ruling => Findings::of_prior(mdp, ALIKE, METHODS, ruling?),
    };
    Ok(findings.and(examiner.examine(vec![Law::new(NEAR, METHODS, features_are_near)])?).and(alike))
}

fn features_are_near<I: ItemBelief>(examiner: &Examiner<'_, Selection<I>>, belief: &SelectionBelief<I>) -> Ruling {
    let (mdp, items) = (examiner.mdp, belief.items());
    let tables = mdp.tables().map_err(|error| error.to_string())?;
    let is_used = belief.samples() < mdp.max_samples();
    let Some(tabulated) = is_used.then(|| tables.features(items, belief.counts())).flatten() else { return Ok(()) };
    let near = |name: &str, tabulated: f64, exact: f64, spread: f64| {
        equal(
            (&format!("tabulated {name} VOI"), tabulated),
            ("the exact one", exact),
            ACCURACY * spread + examiner.slack(belief),
        )
    };
    examiner.each_computation(belief, |sample @ Sample(item)| {
        let ([myopic, of_item], spread) = (tabulated.items[item], items[item].spread());
        near("myopic", myopic, mdp.voi_myopic(belief, sample), spread)?;
        near("item", of_item, mdp.voi_item(belief, sample), spread)
    })?;
    near("full", tabulated.full, mdp.voi_full(belief), maximum(items.iter().map(I::spread)))
}

fn episodes_are_alike<I: ItemBelief>(mdp: &Selection<I>, seed: u64) -> Result<Ruling> {
    let items = mdp.priors().len().min(MAX_ITEMS);
    let short = Selection::new(mdp.priors()[..items].to_vec(), mdp.costs()[0], mdp.max_samples().min(MAX_SAMPLES))?;
    let short = short.with_item_costs(&mdp.costs()[..items])?;
    short.tables()?;
    // A policy that weighs every feature, and often stops before the limit.
    let stakes = short.voi_full(&short.initial_belief()).max(0.01 * maximum(short.priors().iter().map(I::spread)));
    let policy = Bmps::new([0.3, 0.3, 0.4], 0.35 * stakes, 40.0 / stakes)?;
    let run = |engine, episodes| evaluate(&short, &policy, Worlds::Prior, Batch::new(episodes, seed).engine(engine));
    let (fast, plain) = match (run(Engine::Tables, 20 * EPISODES), run(Engine::Reference, EPISODES)) {
        (Err(Error::Model(fault)), _) | (_, Err(Error::Model(fault))) => return Ok(Err(fault)),
        (fast, plain) => (fast?, plain?),
    };
    let measures = [
        ("reward", fast.reward, plain.reward),
        ("samples", fast.samples, plain.samples),
        ("fixations", fast.fixations, plain.fixations),
    ];
    Ok(measures.into_iter().try_for_each(|(name, fast, plain)| {
        // The few plain episodes may miss the rare ones that make the variance, so the many have a say in it.
        let noise = fast.se.hypot(plain.se.max(fast.se * 20.0_f64.sqrt()));
        let unseen = if name == "reward" { stakes } else { MAX_SAMPLES as f64 } / EPISODES as f64;
        equal(
            (&format!("the mean of {name} on the tables"), fast.mean),
            ("that on the reference engine", plain.mean),
            STANDARD_ERRORS * noise + unseen,
        )
    }))
}
