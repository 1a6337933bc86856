//! The Gaussian tables, as the vector engine reads them.

use super::{Gains, PairGains, Standing, pair::Lookups};
use crate::{
    engine::simd::{
        ItemLanes, LaneGains, Prior, Solved,
        column::{CAPACITY, Column, Groups},
    },
    error::Error,
    exact::solved::SolvedSelection,
    item::ItemBelief,
    mdp::{Engine, MetalevelMdp, Offer, Request},
    models::{Gaussian, Selection},
    policies::softmax::Softmax,
};
use fearless_simd::prelude::*;
use std::any::Any;

/// How a policy values a sample.
#[derive(Clone, Copy)]
pub(in crate::exact) enum Rule<'a> {
    ThreeItems(&'a Gains),
    Pairwise(&'a PairGains),
    Tournament(&'a PairGains),
}

struct Reader<'a> {
    rule: Rule<'a>,
    /// The lanes' unit of value.
    sigma: f64,
    /// What it costs to turn to another contest, in that unit.
    to_open: f32,
}

/// The leader's contests with its rivals, which are the other items in order.
#[derive(Default)]
struct Contests {
    leader: Column<u32>,
    mean: Column<f32>,
    count: Column<f32>,
    /// For each rival, the gains from sampling it and from sampling the leader.
    gains: Vec<[Column<f32>; 2]>,
    lookups: Lookups,
}

impl<'a> Rule<'a> {
    /// The engine for a policy that acts on this rule by `softmax`.
    pub fn offer<I: ItemBelief>(
        self,
        softmax: Softmax,
        solved: &'a SolvedSelection<I>,
        mdp: &'a Selection<I>,
        request: Request<'a, Selection<I>>,
    ) -> Offer<'a> {
        Offer::new(Engine::Simd, "it reads the policy's table for many episodes at once", move || {
            solved.check(mdp, &mdp.initial_belief())?;
            let first: Option<&Gaussian> = (&mdp.priors()[0] as &dyn Any).downcast_ref();
            let sigma = first.ok_or_else(|| Error::Unsupported("the items are not Gaussian".into()))?.sigma();
            let to_open = (mdp.costs()[0].of(1, Some(0)) / sigma) as f32;
            let describe = |item: &I| Prior { mean: item.mean(), precision: item.spread().powi(-2), sigma };
            let reader = Reader { rule: self, sigma, to_open };
            Ok(Box::new(Solved::new(mdp.item_request(request), describe, softmax.beta(), reader)?) as _)
        })
    }
}

impl LaneGains for Reader<'_> {
    type Scratch = Contests;

    #[inline(always)]
    fn fill<S: Simd>(
        &self,
        groups: Groups<S>,
        items: &[ItemLanes],
        contests: &mut Contests,
        gains: &mut [Column<f32>],
    ) {
        let (table, to_open) = match self.rule {
            Rule::ThreeItems(table) => return self.of_three(table, groups.lanes(), items, gains),
            Rule::Pairwise(table) => (table, f32::INFINITY),
            Rule::Tournament(table) => (table, self.to_open),
        };
        contests.find_leader(groups, items);
        contests.hold(groups, items, table, self.sigma);
        contests.settle(groups, to_open, gains);
    }
}

impl Reader<'_> {
    /// The table is far larger than any cache, so all its places are found first, and their reads overlap.
    fn of_three(&self, table: &Gains, lanes: usize, items: &[ItemLanes], gains: &mut [Column<f32>]) {
        let mut places = Vec::with_capacity(lanes);
        for lane in 0..lanes.min(CAPACITY) {
            let standing = |item: usize| Standing {
                count: items[item].count[lane] as i32 as usize,
                mean: f64::from(items[item].mean[lane]) * self.sigma,
            };
            let [a, b, c] = [standing(0), standing(1), standing(2)];
            places.push([table.around(a, [b, c]), table.around(b, [a, c]), table.around(c, [a, b])]);
        }
        let unit = table.resolution / self.sigma;
        for (lane, places) in places.iter().enumerate() {
            for (item, place) in places.iter().enumerate() {
                gains[item][lane] = place.as_ref().map_or(0.0, |corners| (unit * corners.value()) as f32);
            }
        }
    }
}

impl Contests {
    #[inline(always)]
    fn find_leader<S: Simd>(&mut self, groups: Groups<S>, items: &[ItemLanes]) {
        for at in groups {
            let (mut leader, mut mean, mut count) = (at.splat(0_u32), items[0].mean.get(at), items[0].count.get(at));
            for (index, item) in items.iter().enumerate().skip(1) {
                let leads = item.mean.get(at).simd_gt(mean);
                (leader, count) =
                    (leads.select(at.splat(index as u32), leader), leads.select(item.count.get(at), count));
                mean = mean.max(item.mean.get(at));
            }
            self.leader.set(at, leader);
            self.mean.set(at, mean);
            self.count.set(at, count);
        }
    }

    #[inline(always)]
    fn hold<S: Simd>(&mut self, groups: Groups<S>, items: &[ItemLanes], table: &PairGains, sigma: f64) {
        self.gains.resize_with(items.len() - 1, Default::default);
        for (rival, gains) in self.gains.iter_mut().enumerate() {
            for at in groups {
                let (is_before, before, after) =
                    (self.leader.get(at).simd_gt(rival as u32), &items[rival], &items[rival + 1]);
                let lead = is_before.select(before.mean.get(at), after.mean.get(at)) - self.mean.get(at);
                let counts = [is_before.select(before.count.get(at), after.count.get(at)), self.count.get(at)];
                self.lookups.ask(at, table, counts, lead * sigma as f32);
            }
            self.lookups.answer(groups, table, sigma, gains);
        }
    }

    /// A sample is worth its own contest, plus the best other one less the cost `to_open` that.
    #[inline(always)]
    fn settle<S: Simd>(&self, groups: Groups<S>, to_open: f32, gains: &mut [Column<f32>]) {
        for at in groups {
            let (leader, zero) = (self.leader.get(at), at.splat(0.0_f32));
            let [mut best, mut second, mut of_leader] = [zero; 3];
            for [own, other] in &self.gains {
                let worth = own.get(at).max(other.get(at)) - to_open;
                (best, second) = (best.max(worth), second.max(best.min(worth)));
            }
            let mut of_last = zero;
            for (rival, [own, other]) in self.gains.iter().enumerate() {
                let later = (own.get(at).max(other.get(at)) - to_open).simd_eq(best).select(second, best);
                gains[rival].set(at, leader.simd_gt(rival as u32).select(own.get(at) + later, of_last));
                (of_last, of_leader) = (own.get(at) + later, of_leader.max(other.get(at) + later));
            }
            gains[self.gains.len()].set(at, of_last);
            for (item, gain) in gains.iter_mut().enumerate() {
                gain.set(at, leader.simd_eq(item as u32).select(of_leader, gain.get(at)));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        exact::{
            GaussianOptimum, Pairwise, Tournament,
            gaussian::{problem, refine},
        },
        item::Costs,
        models::{Sample, SelectionBelief},
        rng::SimRng,
    };
    use approx::assert_abs_diff_eq;
    use fearless_simd::{Level, dispatch};

    const SIGMA: f64 = 2.0;

    fn model(items: usize) -> Selection<Gaussian> {
        Selection::new(vec![Gaussian::standard(SIGMA).unwrap(); items], Costs::new(0.004, 0.01).unwrap(), 12).unwrap()
    }

    fn agrees(
        rule: Rule<'_>,
        mdp: &Selection<Gaussian>,
        plain: impl Fn(&SelectionBelief<Gaussian>) -> Vec<(Sample, f64)>,
    ) {
        let (items, rng) = (mdp.priors().len(), &mut SimRng::new(1));
        let (mut lanes, mut gains) = (vec![ItemLanes::default(); items], vec![Column::default(); items]);
        let mut beliefs = vec![mdp.initial_belief(); CAPACITY];
        for (lane, belief) in beliefs.iter_mut().enumerate() {
            (0..items)
                .chain((0..lane % 7).map(|step| step * lane % items))
                .for_each(|item| belief.observe(item, SIGMA * rng.normal()));
            for (own, (item, &count)) in lanes.iter_mut().zip(belief.items().iter().zip(belief.counts())) {
                (own.mean[lane], own.count[lane]) = ((item.mean() / SIGMA) as f32, count as f32);
            }
        }
        let (reader, contests) =
            (Reader { rule, sigma: SIGMA, to_open: (0.014 / SIGMA) as f32 }, &mut Contests::default());
        dispatch!(Level::new(), simd => reader.fill(Groups::new(simd, 0..CAPACITY), &lanes, contests, &mut gains));
        for (lane, belief) in beliefs.iter().enumerate() {
            for (sample, advantage) in plain(belief) {
                assert_abs_diff_eq!(
                    SIGMA * f64::from(gains[sample.0][lane]),
                    advantage + mdp.cost(belief, sample),
                    epsilon = 1e-6
                );
            }
        }
    }

    #[test]
    fn the_lanes_gains_are_the_policies_own() {
        let (pair, three) = (PairGains::new(&model(2)).unwrap(), model(3));
        let (pairwise, tournament) = (Pairwise::new(&three).unwrap(), Tournament::new(&three).unwrap());
        for mdp in [2, 3, 5].map(model) {
            agrees(Rule::Pairwise(&pair), &mdp, |belief| pairwise.advantages(&mdp, belief).collect());
            agrees(Rule::Tournament(&pair), &mdp, |belief| tournament.advantages(&mdp, belief).collect());
        }
        let (table, optimal) =
            (refine(&problem(&three, 3).unwrap(), &[0.0; 3], true).unwrap().1, GaussianOptimum::new(&three).unwrap());
        agrees(Rule::ThreeItems(&table), &three, |belief| optimal.advantages(&three, belief).collect());
    }
}
