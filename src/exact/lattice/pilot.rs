//! Simulated histories of one item, which show where its beliefs lie and supply one for each node.

use crate::{
    engine::tables::probe::draw_truth, error::Result, item::ItemBelief, math::argmax::maximum, mdp::checked,
    observer::Progress, parallel, rng::SimRng,
};

const HISTORIES: u64 = 8192;
/// The spacing of a lattice that is not refined, and of one that has levels of spread too, in units.
const SPACING: f64 = 0.04;
pub(super) const SPACING_WITH_SPREAD: f64 = 0.12;
/// How far the spreads at one count may stray from a curve through the means, in prior spreads,
/// for count and mean to be taken to settle the belief.
const SCATTER: f64 = 3e-4;
/// First samples that go beyond every history and are worth this many prior spreads cannot be checked by
/// simulation.
const UNSEEN: f64 = 1e-3;

/// The most beliefs of a layer in which each has its own node.
pub(super) fn exact_width(spacing: f64) -> usize {
    (8.0 / spacing).round() as usize
}

/// The belief after one observation of the `truth`; an error if the model gives no number for it.
pub(super) fn observe<I: ItemBelief>(belief: &I, truth: &(f64, I::Nuisance), rng: &mut SimRng) -> Result<I> {
    let value = checked("`sample_value`", truth.0, belief)?;
    let next = belief.update(belief.sample_observation(value, &truth.1, rng));
    for (method, value) in [("`mean`", next.mean()), ("`spread`", next.spread())] {
        checked(method, value, &format_args!("{next:?}, which `update` made from {belief:?}"))?;
    }
    Ok(next)
}

struct History<I: ItemBelief> {
    belief: I,
    truth: (f64, I::Nuisance),
    rng: SimRng,
}

/// Where one history stands.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub mean: f64,
    pub spread: f64,
    history: usize,
}

/// The same histories every time, a sample at a time.
pub(super) struct Pilot<I: ItemBelief>(Vec<History<I>>);

impl<I: ItemBelief> Pilot<I> {
    pub fn new(prior: &I) -> Self {
        let start = |index| {
            let mut rng = SimRng::stream(0, index);
            History { belief: prior.clone(), truth: draw_truth(prior, &mut rng), rng }
        };
        Self((0..HISTORIES).map(start).collect())
    }

    /// Takes a sample in each history, and gives their points in order of mean.
    pub fn advance(&mut self) -> Result<Vec<Point>> {
        let step = |(history, History { belief, truth, rng }): (usize, &mut History<I>)| {
            *belief = observe(belief, truth, rng)?;
            Ok(Point { mean: belief.mean(), spread: belief.spread(), history })
        };
        let points: Vec<Result<Point>> =
            parallel::map_by(parallel::Grain::AtLeast(512), self.0.iter_mut().enumerate(), step);
        points.into_iter().collect::<Result<_>>().map(in_order)
    }

    pub fn belief(&self, point: Point) -> I {
        self.0[point.history].belief.clone()
    }
}

fn in_order(mut points: Vec<Point>) -> Vec<Point> {
    points.sort_unstable_by(|a, b| a.mean.total_cmp(&b.mean));
    points
}

/// What the histories of an item show.
#[derive(Clone, Copy, Debug)]
pub(super) struct Survey {
    /// The prior mean, and about how far the mean moves from it in all.
    pub centre: f64,
    pub unit: f64,
    /// The lowest and highest mean that was seen, and the support.
    range: (f64, f64),
    support: (f64, f64),
    pub spread_varies: bool,
    pub has_unseen_tails: bool,
}

impl Survey {
    pub fn new<I: ItemBelief>(prior: &I, max_samples: usize) -> Result<Self> {
        let (centre, spread, mut pilot) = (prior.mean(), prior.spread(), Pilot::new(prior));
        let (mut range, mut scatters, mut moved) = ((centre, centre), Vec::new(), 0.0);
        let progress = Progress::start("Surveying the beliefs", max_samples as u64);
        for _ in 0..max_samples {
            let points = pilot.advance()?;
            range = (range.0.min(points[0].mean), range.1.max(points[points.len() - 1].mean));
            moved = points.iter().map(|point| (point.mean - centre).abs()).sum::<f64>() / points.len() as f64;
            scatters.push(scatter(&points, 1e-6 * spread));
            progress.advance(1)?;
        }
        let unit = [(1.25 * moved).min(spread), moved, spread].into_iter().find(|&unit| unit > 0.0).unwrap_or(1.0);
        Ok(Self {
            centre,
            unit,
            range,
            support: prior.support(),
            spread_varies: maximum(scatters.into_iter()) > SCATTER * spread,
            has_unseen_tails: prior.voi_myopic(range.0) + prior.voi_myopic(range.1) > UNSEEN * spread,
        })
    }

    pub fn usual_spacing(&self) -> f64 {
        if self.spread_varies { SPACING_WITH_SPREAD } else { SPACING }
    }

    /// Means that cover all that were seen. They are `spacing` units apart at the centre, and thin out in the
    /// tails until each is half as far again as the last.
    pub fn axis(&self, spacing: f64) -> Vec<f64> {
        let side = |sign: f64, end: f64| {
            let next = move |&units: &f64| {
                let step = (spacing * (1.0 + 0.25 * units * units)).min(spacing + 0.5 * units);
                (units * self.unit <= sign * (end - self.centre)).then_some(units + step)
            };
            let mean =
                move |units: f64| (self.centre + sign * units * self.unit).max(self.support.0).min(self.support.1);
            std::iter::successors(Some(0.0), next).map(mean)
        };
        let mut means: Vec<f64> = side(-1.0, self.range.0).chain(side(1.0, self.range.1)).collect();
        means.sort_by(f64::total_cmp);
        means.dedup_by(|later, earlier| *later - *earlier <= 1e-6 * self.unit);
        means
    }
}

/// How far a point's spread lies from the line between its neighbours', typically.
fn scatter(points: &[Point], rounding: f64) -> f64 {
    let residual = |three: &[Point]| {
        let share = (three[1].mean - three[0].mean) / (three[2].mean - three[0].mean).max(f64::MIN_POSITIVE);
        (three[0].spread + share * (three[2].spread - three[0].spread) - three[1].spread).abs()
    };
    // Rounding would sort beliefs of one mean by their kind, and hide that they differ; so take turns among them.
    let mut mixed = points.to_vec();
    let is_tied = |a: &Point, b: &Point| b.mean - a.mean <= 1e-9 * a.spread;
    for tied in mixed.chunk_by_mut(is_tied) {
        let mean = tied[0].mean;
        tied.sort_unstable_by_key(|point| point.history);
        tied.iter_mut().for_each(|point| point.mean = mean);
    }
    // Copies would hide it too, where there are too many beliefs for each to have a node.
    let mut distinct = mixed.clone();
    distinct.dedup_by(|a, b| (a.mean - b.mean).abs() + (a.spread - b.spread).abs() <= rounding);
    if distinct.len() <= exact_width(SPACING) {
        return mixed.windows(3).map(residual).sum::<f64>() / mixed.len() as f64;
    }
    // The median, since the curve itself bends between the few beliefs of a sparse stretch.
    let mut residuals: Vec<f64> = distinct.windows(3).map(residual).collect();
    *residuals.select_nth_unstable_by(distinct.len() / 2, f64::total_cmp).1
}
