//! Engines that come from outside the library.

use crate::common::{assert_agrees, items::stars, paper_model};
use metamdp::{
    Action, Batch, Belief, Block, BlockRunner, Engine, Episode, Error, Estimate, Evaluation, Gaussian, ItemBelief, Job,
    MetalevelMdp, Offer, Policy, Request, Result, Sample, Selection, SelectionBelief, SimRng, Worlds, evaluate,
};

type Model = Selection<Gaussian>;

/// Stops at once. Its own engine declines given values, and always chooses this option.
struct Hasty(usize);

impl Policy<Model> for Hasty {
    fn act(&self, _: &Model, _: &SelectionBelief<Gaussian>, _: &mut SimRng) -> Action<Sample> {
        Action::Stop
    }

    fn offers<'a>(&'a self, _: &'a Model, request: Request<'a, Model>) -> Vec<Offer<'a>> {
        vec![Offer::new(Engine::Own, "it does no work", move || match request.worlds {
            Worlds::Prior => Ok(Box::new(Self(self.0)) as _),
            _ => Err(Error::Unsupported("values are given".into())),
        })]
    }
}

impl BlockRunner for Hasty {
    fn run(&self, _: u64, jobs: &[Job]) -> Result<Block> {
        let (mut block, mut episode) = (Block::default(), Episode::default());
        episode.choice = self.0;
        block.episodes = vec![episode; jobs.len()];
        Ok(block)
    }
}

fn run(policy: Hasty, worlds: Worlds<'_, Model>, engine: Engine) -> Result<Evaluation> {
    evaluate(&paper_model(2), &Box::new(policy), worlds, Batch::new(200, 1).engine(engine))
}

#[test]
fn an_offer_is_taken_and_named() {
    let own = run(Hasty(1), Worlds::Prior, Engine::Auto).unwrap();
    assert_eq!(
        (own.engine, &*own.engine_reason, own.choice_probability[1].mean),
        (Engine::Own, "it does no work", 1.0)
    );
    let plain = run(Hasty(1), Worlds::Prior, Engine::Reference).unwrap();
    assert!(plain.engine == Engine::Reference && plain.choice_probability[1].mean < 0.7);
}

#[test]
fn an_offer_that_declines_says_why() {
    let (worlds, why) = (Worlds::Values(&[0.0, 1.0]), "own cannot run here, because values are given");
    let plain = run(Hasty(0), worlds, Engine::Auto).unwrap();
    assert!(plain.engine == Engine::Reference && plain.engine_reason.contains(why), "{plain:?}");
    assert!(run(Hasty(0), worlds, Engine::Own).unwrap_err().to_string().contains(why));
}

#[test]
fn a_runner_that_breaks_its_contract_is_an_error() {
    assert!(matches!(run(Hasty(2), Worlds::Prior, Engine::Auto), Err(Error::Model(_))));
}

#[test]
fn a_transition_is_weighed_for_the_item_that_it_samples() {
    let (mdp, rng) = (paper_model(2), &mut SimRng::new(1));
    let (mut belief, mut evidence) = (mdp.initial_belief(), [0.0; 4]);
    let world = belief.sample_world(rng);
    for _ in 0..3 {
        mdp.weigh_transition(&mut belief, Sample(1), &world, rng, &[0.0, 1.0], &mut evidence).unwrap();
    }
    // The likelihood is the posterior over the prior.
    let ln_odds = |item: Gaussian| item.precision() * (item.mean() - 0.5);
    approx::assert_relative_eq!(
        evidence[3] - evidence[2],
        ln_odds(belief.items()[1]) - ln_odds(mdp.priors()[1]),
        epsilon = 1e-12
    );
    assert!(mdp.can_weigh() && evidence[..2] == [0.0; 2]);
}

#[test]
fn a_nuisance_drawn_with_its_value_is_like_one_drawn_after_it() {
    let (item, rng) = (stars(), &mut SimRng::new(1));
    let together = Estimate::of((0..4000).map(|_| item.sample_truth(rng).unwrap().1[2]));
    let after = Estimate::of((0..4000).map(|_| item.sample_nuisance(item.sample_value(rng), rng)[2]));
    assert_agrees("the chance of two stars", together, after);
}
