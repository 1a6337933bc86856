//! Evidence, which only the crate's own fits can ask for.

use super::{Block, Detail, Engine, Runner, Worlds, in_turn};
use crate::{
    math::stats::Estimate,
    models::{Bernoulli, Costs, Selection},
    policies::Bmps,
};

#[test]
fn reweighted_episodes_are_like_those_with_given_values() {
    let mdp = Selection::new(vec![Bernoulli::UNIFORM; 2], Costs::new(0.004, 0.01).unwrap(), 12).unwrap();
    let (policies, values) = ([Bmps::new([0.3, 0.2, 0.5], 0.02, 200.0).unwrap()], [0.2, 0.5, 0.9]);
    let mean = |worlds, engine, detail, measure: &(dyn Fn(&Block, usize) -> f64 + Sync)| {
        let (runner, mut all) = (Runner::new(&mdp, &policies, worlds, engine, detail).unwrap(), Vec::new());
        let each =
            |_, block: Block| Vec::from_iter((0..block.episodes.len()).map(|position| measure(&block, position)));
        runner.run(1, 20_000, in_turn(1, 1), each, |part| all.extend(part)).unwrap();
        Estimate::of(all)
    };
    let looks = |block: &Block, position| block.looks_of(position).iter().filter(|&&item| item == 1).count() as f64;
    let direct = mean(Worlds::Values(&[0.2, 0.9]), Engine::Reference, Detail::Looks, &looks);
    let weighed = |block: &Block, position| {
        let weight = |(ln, value): (&[f64], usize)| 3.0 * ln[value].exp() / ln.iter().map(|ln| ln.exp()).sum::<f64>();
        looks(block, position) * block.evidence_of(position).chunks(3).zip([0, 2]).map(weight).product::<f64>()
    };
    for engine in [Engine::Reference, Engine::Tables] {
        let reweighted = mean(Worlds::Among(&values), engine, Detail::Evidence(&values), &weighed);
        assert!(reweighted.standard_errors_from(direct) < 4.0, "{engine}: {reweighted}, directly {direct}");
    }
}
