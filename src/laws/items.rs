//! The laws of an [`ItemBelief`]. Its samplers are tested on bounded quantities, and all else by integration,
//! so heavy tails raise no false alarm.

use super::{
    at_most,
    compare::averages,
    equal,
    law::{Examiner, Law, Ruling},
    simulated::{FULL_FALLS, MARTINGALE, MYOPIC},
};
use crate::{
    item::{ItemBelief, numeric},
    mdp::Voi,
    models::{Sample, Selection, SelectionBelief},
    rng::SimRng,
};

const DRAWS: usize = 20_000;
/// Places to look at, in spreads from the middle.
const OFFSETS: [f64; 3] = [-1.0, 0.0, 1.0];

type Of<'a, I> = Examiner<'a, Selection<I>>;

/// One item of a belief, under examination.
struct Subject<'a, I> {
    item: &'a I,
    /// The best other mean, or its own if it is alone.
    rival: f64,
    /// The errors allowed in a value, and in a probability.
    slack: f64,
    tolerance: f64,
    rng: SimRng,
}

pub(super) fn laws<I: ItemBelief>() -> Vec<Law<'static, Selection<I>>> {
    let of_each = |name, methods, test: fn(Subject<'_, I>) -> Ruling| {
        Law::new(name, methods, move |examiner: &Of<'_, I>, belief: &SelectionBelief<I>| {
            examiner.each_computation(belief, |Sample(index)| {
                let (item, slack, tolerance) =
                    (&belief.items()[index], examiner.slack(belief), examiner.cases.tolerance);
                let rival = if belief.items().len() == 1 { item.mean() } else { belief.rival(index) };
                test(Subject { item, rival, slack, tolerance, rng: examiner.rng() })
            })
        })
    };
    vec![
        of_each("the cdf rises from 0 to 1, and agrees with the mean", "`cdf`, `mean` and `support`", cdf_has_the_mean),
        of_each(MARTINGALE, "`update`, `average` and `mean`", mean_is_a_martingale),
        of_each(
            "the average updated cdf is the cdf, as by Bayes' rule",
            "`update`, `average` and `cdf`",
            cdf_is_a_martingale,
        ),
        of_each(MYOPIC, "`voi_myopic`", myopic_is_the_rise),
        of_each("n-sample VOI is the expected rise from n samples", "`voi_samples`", two_samples_are_the_rise).costly(),
        of_each("item VOI is what the cdf gives", "`voi_item` and `cdf`", item_voi_follows_the_cdf),
        of_each("sampled values follow the cdf", "`sample_value` and `cdf`", values_follow_the_cdf).of_sampler(),
        of_each(
            "observations in a sampled world follow the predictive distribution",
            "`sample_observation`, `sample_nuisance`, `sample_value` and `average`",
            observations_follow,
        )
        .of_sampler(),
        of_each(
            "updated beliefs are calibrated to the true value",
            "`update`, `sample_observation` and `sample_nuisance`",
            updates_are_calibrated,
        )
        .costly(),
        Law::new("full VOI is what the cdfs give", "`voi_full` and `cdf`", full_follows_the_cdfs),
        Law::new(FULL_FALLS, "`voi_full`, `voi_myopic`, `update` and `average`", full_falls_by_myopic).costly(),
        Law::new("relabelling the items changes nothing", "`voi_full`", labels_do_not_matter),
    ]
}

/// The widest spread, unless tails are so heavy that they barely have a mean. Their area is then read from the
/// power of their fall, and the rounding of that power counts with the square of the area.
pub(super) fn scale<I: ItemBelief>(mdp: &Selection<I>, belief: &SelectionBelief<I>) -> f64 {
    let widest = belief.items().iter().map(I::spread).fold(0.0, f64::max);
    let alone = belief.items().len() == 1;
    let area = |(index, item): (usize, &I)| {
        if alone { item.voi_item(item.mean()) } else { mdp.voi_item(belief, Sample(index)) }
    };
    let largest = belief.items().iter().enumerate().map(area).fold(0.0, f64::max);
    if largest > 1e3 * widest && widest > 0.0 { 1e-6 * largest * (largest / widest) } else { widest }
}

fn levels(item: &impl ItemBelief) -> [f64; 3] {
    OFFSETS.map(|offset| item.mean() + offset * item.spread())
}

/// About the most probability that rounding the values of `item` can move.
fn rounding(item: &impl ItemBelief) -> f64 {
    4.0 * f64::EPSILON * item.mean().abs() / item.spread().max(f64::MIN_POSITIVE)
}

fn cdf_has_the_mean<I: ItemBelief>(Subject { item, slack, .. }: Subject<'_, I>) -> Ruling {
    let [low, middle, high] = levels(item).map(|level| item.cdf(level));
    let chain = [
        ("zero", 0.0),
        ("the cdf below the mean", low),
        ("the cdf at the mean", middle),
        ("the cdf above the mean", high),
        ("one", 1.0),
    ];
    chain.windows(2).try_for_each(|pair| at_most(pair[0], pair[1], 0.0))?;
    let of_cdf = item.mean() + numeric::excess(item, item.mean()) - numeric::shortfall(item, item.mean());
    equal(("the mean of the cdf", of_cdf), ("the mean", item.mean()), slack)
}

fn mean_is_a_martingale<I: ItemBelief>(Subject { item, slack, tolerance, .. }: Subject<'_, I>) -> Ruling {
    equal(("the total probability in `average`", item.average(|_| 1.0)), ("certainty", 1.0), tolerance)?;
    let drift = item.average(|observation| item.update(observation).mean() - item.mean());
    equal(("the average next mean", item.mean() + drift), ("the mean", item.mean()), slack)
}

fn cdf_is_a_martingale<I: ItemBelief>(Subject { item, tolerance, .. }: Subject<'_, I>) -> Ruling {
    levels(item).into_iter().try_for_each(|level| {
        let after = item.average(|observation| item.update(observation).cdf(level));
        equal(
            (&format!("the average next cdf at {level}"), after),
            ("the cdf", item.cdf(level)),
            tolerance + rounding(item),
        )
    })
}

/// The expected rise in the higher of the mean and `rival` from one sample, plus `later` of the belief after it.
fn rise<I: ItemBelief>(item: &I, rival: f64, later: impl Fn(&I) -> f64) -> f64 {
    item.average(|observation| {
        let next = item.update(observation);
        numeric::gain(item.mean(), next.mean(), rival) + later(&next)
    })
}

fn myopic_is_the_rise<I: ItemBelief>(Subject { item, rival, slack, .. }: Subject<'_, I>) -> Ruling {
    equal(("myopic VOI", item.voi_myopic(rival)), ("the expected rise", rise(item, rival, |_| 0.0)), slack)
}

fn two_samples_are_the_rise<I: ItemBelief>(Subject { item, rival, slack, .. }: Subject<'_, I>) -> Ruling {
    let one = item.voi_samples(rival, 1).unwrap_or_else(|| item.voi_myopic(rival));
    equal(("1-sample VOI", one), ("myopic VOI", item.voi_myopic(rival)), slack)?;
    item.voi_samples(rival, 2).map_or(Ok(()), |two| {
        equal(("2-sample VOI", two), ("the expected rise", rise(item, rival, |next| next.voi_myopic(rival))), slack)
    })
}

fn item_voi_follows_the_cdf<I: ItemBelief>(Subject { item, rival, slack, .. }: Subject<'_, I>) -> Ruling {
    equal(("item VOI", item.voi_item(rival)), ("the integral of the cdf", numeric::voi_item(item, rival)), slack)
}

fn values_follow_the_cdf<I: ItemBelief>(Subject { item, mut rng, .. }: Subject<'_, I>) -> Ruling {
    let values: Vec<f64> = (0..DRAWS).map(|_| item.sample_value(&mut rng)).collect();
    levels(item).into_iter().try_for_each(|level| {
        let below: Vec<f64> = values.iter().map(|&value| f64::from(value <= level)).collect();
        averages(
            &format!("the share of values up to {level}"),
            &below,
            ("the cdf", item.cdf(level)),
            1.0,
            rounding(item),
        )
    })
}

/// True values, each with the belief after one observation of it.
fn sampled<I: ItemBelief>(item: &I, rng: &mut SimRng) -> Vec<(f64, I)> {
    let draw = |_| {
        let value = item.sample_value(rng);
        let nuisance = item.sample_nuisance(value, rng);
        (value, item.update(item.sample_observation(value, &nuisance, rng)))
    };
    (0..DRAWS).map(draw).collect()
}

/// A smooth step from 0 to 1 in the mean of the next belief, at `offset` typical moves from the present mean.
fn step<I: ItemBelief>(item: &I, offset: f64) -> impl Fn(&I) -> f64 {
    let typical = item.average(|observation| (item.update(observation).mean() - item.mean()).abs()).max(1e-300);
    move |next| 0.5 + 0.5 * (2.0 * ((next.mean() - item.mean()) / typical - offset)).tanh()
}

fn observations_follow<I: ItemBelief>(Subject { item, mut rng, .. }: Subject<'_, I>) -> Ruling {
    let sampled = sampled(item, &mut rng);
    OFFSETS.into_iter().try_for_each(|offset| {
        let step = step(item, offset);
        let name = format!("the smoothed share of moves in the mean above {offset} typical ones");
        let expected = ("its predictive probability", item.average(|observation| step(&item.update(observation))));
        averages(&name, &Vec::from_iter(sampled.iter().map(|(_, next)| step(next))), expected, 1.0, rounding(item))
    })
}

fn updates_are_calibrated<I: ItemBelief>(Subject { item, mut rng, .. }: Subject<'_, I>) -> Ruling {
    let (has_risen, level) = (step(item, 0.0), item.mean());
    let surprise = |(value, next): &(f64, I)| (has_risen(next) - 0.5) * (f64::from(*value <= level) - next.cdf(level));
    let surprises: Vec<f64> = sampled(item, &mut rng).iter().map(surprise).collect();
    averages(
        "the covariance of the update with the error of its cdf",
        &surprises,
        ("calibration", 0.0),
        1.0,
        rounding(item),
    )
}

fn full_follows_the_cdfs<I: ItemBelief>(examiner: &Of<'_, I>, belief: &SelectionBelief<I>) -> Ruling {
    let of_cdfs = ("the integral of the cdfs", numeric::voi_full(belief.items()));
    equal(("full VOI", examiner.mdp.voi_full(belief)), of_cdfs, examiner.slack(belief))
}

/// An integral of integrals, so one item stands for all.
fn full_falls_by_myopic<I: ItemBelief>(examiner: &Of<'_, I>, belief: &SelectionBelief<I>) -> Ruling {
    let (mdp, index) = (examiner.mdp, belief.samples() % belief.items().len());
    let after = belief.items()[index].average(|observation| {
        let mut next = belief.clone();
        next.observe(index, observation);
        mdp.voi_full(&next)
    });
    let expected = ("full less myopic VOI", mdp.voi_full(belief) - mdp.voi_myopic(belief, Sample(index)));
    equal((&format!("the average full VOI after {:?}", Sample(index)), after), expected, examiner.slack(belief))
}

fn labels_do_not_matter<I: ItemBelief>(examiner: &Of<'_, I>, belief: &SelectionBelief<I>) -> Ruling {
    let (mdp, slack, last) = (examiner.mdp, examiner.slack(belief), belief.items().len() - 1);
    let reversed = SelectionBelief::new(belief.items().iter().rev().cloned().collect());
    equal(("full VOI", mdp.voi_full(belief)), ("that of the reversed items", mdp.voi_full(&reversed)), slack)?;
    examiner.each_computation(belief, |sample| {
        [("myopic VOI", Selection::voi_myopic as fn(_, _, _) -> f64), ("item VOI", Selection::voi_item)]
            .into_iter()
            .try_for_each(|(name, voi)| {
                let mirrored = ("that among the reversed items", voi(mdp, &reversed, Sample(last - sample.0)));
                equal((name, voi(mdp, belief, sample)), mirrored, slack)
            })
    })
}
