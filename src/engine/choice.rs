//! The one place where the engine is chosen.

use super::{Engine, Worlds, batch::same_options};
use crate::{
    engine::simd::{Obstacle, Problem, Truth},
    error::{Error, Result},
    item::ItemBelief,
    mdp::MetalevelMdp,
    models::{Gaussian, Selection, SelectionBelief, SelectionWorld},
    policies::Bmps,
    policy::{Policy, Token},
};
use std::any::Any;

const OTHER_MODEL: Obstacle = "it serves only Gaussian items";
const OTHER_POLICY: Obstacle = "it serves only BMPS policies";

/// The problem for the SIMD engine to run, or `None` if the reference engine is to.
pub(super) fn simd_problem<M: MetalevelMdp, P: Policy<M>>(
    mdp: &M,
    policies: &[P],
    worlds: Worlds<'_, M>,
    engine: Engine,
) -> Result<Option<Problem>> {
    let problem = match as_gaussian(mdp, worlds) {
        None => Err(OTHER_MODEL),
        Some((mdp, truths)) => {
            same_options(truths.len(), mdp.priors().len())?;
            let policies: Option<Vec<&Bmps>> = policies.iter().map(|policy| cast(policy.as_any(Token)?)).collect();
            policies.ok_or(OTHER_POLICY).and_then(|policies| Problem::new(mdp, &policies, &truths))
        }
    };
    match (engine, problem) {
        (Engine::Simd, Err(obstacle)) => {
            Err(Error::parameter("engine", format!("simd cannot run here, because {obstacle}; use auto or reference")))
        }
        (Engine::Reference, _) | (_, Err(_)) => Ok(None),
        (_, Ok(problem)) => Ok(Some(problem)),
    }
}

/// The model and the truth about each item, if they are Gaussian.
fn as_gaussian<'a, M: MetalevelMdp>(
    mdp: &'a M,
    worlds: Worlds<'_, M>,
) -> Option<(&'a Selection<Gaussian>, Vec<Truth>)> {
    let drawn = |items: &[Gaussian]| items.iter().map(|item| Truth { mean: item.mean(), sd: item.spread() }).collect();
    let given = |values: &[f64]| values.iter().map(|&mean| Truth { mean, sd: 0.0 }).collect();
    let mdp: &Selection<Gaussian> = cast(mdp)?;
    let truths = match worlds {
        Worlds::Prior => drawn(mdp.priors()),
        Worlds::DrawnFrom(belief) => drawn(cast::<SelectionBelief<Gaussian>>(belief)?.items()),
        Worlds::Fixed(world) => given(cast::<SelectionWorld<Gaussian>>(world)?.values()),
        Worlds::Values(values) => given(values),
    };
    Some((mdp, truths))
}

fn cast<T: Any>(value: &dyn Any) -> Option<&T> {
    value.downcast_ref()
}
