//! Fixations drawn from people's.

use crate::{
    error::{Error, Result, positive, within},
    rng::SimRng,
    trial::{Dataset, Fixation, MAX_ITEMS, Trial},
};
use std::{collections::HashMap, sync::Arc};

/// A pool with fewer fixations gives way to a wider one.
const MIN_POOL: usize = 10;
/// Ratings are compared in whole steps, so many to their standard deviation, lest rounding part equal gaps.
const STEPS: f64 = 1e6;

/// The standard process: the spread of its log durations, a first fixation against a later one, and its pools' size.
const LOG_SD: f64 = 0.6;
const FIRST: f64 = 0.6;
const DRAWS: usize = 2000;

/// Where people look next and for how long, whatever the evidence. Clones share their pools.
///
/// | | Two items | More items |
/// |---|---|---|
/// | Target | The first by its frequency, then alternating | The first three given the positions so far; then given the rating ranks of the last two once all were seen, or else their positions |
/// | Duration | First or later, given the gap between the ratings | First, second or later, given the item's rating |
///
/// Final fixations give no durations, since the choice cuts them short. With under ten cases to draw from,
/// durations take in the nearest ratings or gaps, and targets depend on the last position only, or at
/// worst are uniform.
#[derive(Clone, Debug)]
pub struct FixationProcess(Arc<Pools>);

#[derive(Debug)]
struct Pools {
    items: usize,
    step: f64,
    targets: HashMap<Situation, Vec<usize>>,
    /// For first, second and later fixations: what each duration depends on, in order, with the duration.
    durations: [Vec<(f64, f64)>; 3],
}

/// What the next target depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Situation {
    Opening([Option<usize>; 2]),
    Positions([usize; 2]),
    /// The pool holds ranks too.
    Ranks([usize; 2]),
    LastPosition(usize),
}

impl FixationProcess {
    /// The process of the people in `dataset`, which needs two items or more, and some fixation.
    pub fn of(dataset: &Dataset) -> Result<Self> {
        dataset.require_sequences("the aDDM's process of fixations")?;
        let (name, items) = (dataset.name(), dataset.items());
        if items < 2 {
            return Err(Error::Data(format!("the aDDM compares two items or more, but {name} has one")));
        }
        let mut targets: HashMap<_, Vec<_>> = HashMap::new();
        let mut durations: [Vec<_>; 3] = Default::default();
        let (mut finals, step) = (Vec::new(), Some(dataset.rating_sd()).filter(|&sd| sd > 0.0).unwrap_or(1.0) / STEPS);
        for Trial { ratings, fixations, .. } in dataset.trials() {
            let mut gaze = Gaze::new(ratings);
            for (position, &Fixation { item, duration_ms }) in fixations.iter().enumerate() {
                for situation in gaze.situations() {
                    let target = if matches!(situation, Situation::Ranks(_)) { gaze.ranks[item] } else { item };
                    targets.entry(situation).or_default().push(target);
                }
                let pool = if position + 1 < fixations.len() { &mut durations[gaze.stage()] } else { &mut finals };
                pool.extend((duration_ms > 0.0).then(|| (duration_key(ratings, item, step), duration_ms)));
                gaze.move_to(item);
            }
        }
        targets.retain(|_, pool| pool.len() >= MIN_POOL);
        let widest = [durations.concat(), finals].into_iter().find(|pool| !pool.is_empty()).ok_or_else(|| {
            Error::Data(format!("the aDDM draws its fixations from the data, but {name} has none; add its fixations"))
        })?;
        for pool in &mut durations {
            if pool.len() < MIN_POOL {
                pool.clone_from(&widest);
            }
            pool.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        Ok(Self(Arc::new(Pools { items, step, targets, durations })))
    }

    /// The process for data that hold no fixations. Each look goes to any other item, and lasts a log-normal time
    /// with the median `fixation_ms` and a log standard deviation of 0.6. The first lasts 0.6 times as long.
    pub fn standard(items: usize, fixation_ms: f64) -> Result<Self> {
        let (median_ms, rng) = (positive("fixation_ms", fixation_ms)?, &mut SimRng::new(0));
        let factors =
            Vec::from_iter((0..DRAWS / 2).map(|_| (LOG_SD * rng.normal()).exp()).flat_map(|x| [x, x.recip()]));
        let durations = [FIRST, 1.0, 1.0].map(|size| factors.iter().map(|x| (0.0, size * median_ms * x)).collect());
        let items = within("items", items, 2..=MAX_ITEMS)?;
        Ok(Self(Arc::new(Pools { items, step: 1.0, targets: HashMap::new(), durations })))
    }

    /// The number of items in the trials that it came from.
    pub fn items(&self) -> usize {
        self.0.items
    }

    /// Fixations on items with these `ratings` that last `total_ms` in all.
    #[cfg(feature = "data")]
    pub(crate) fn draw(&self, ratings: &[f64], total_ms: f64, rng: &mut SimRng) -> Vec<Fixation> {
        let (mut scanner, mut left_ms, mut fixations) = (self.scanner(ratings), total_ms, Vec::new());
        while left_ms > 0.0 {
            let Fixation { item, duration_ms } = scanner.next(rng);
            fixations.push(Fixation::new(item, duration_ms.min(left_ms)));
            left_ms -= duration_ms;
        }
        fixations
    }

    /// The process for trials with these ratings, one for each item.
    pub(super) fn scanner(&self, ratings: &[f64]) -> Scanner<'_> {
        let pools =
            |item| self.0.durations.each_ref().map(|pool| nearest(pool, duration_key(ratings, item, self.0.step)));
        Scanner {
            targets: &self.0.targets,
            durations: (0..ratings.len()).map(pools).collect(),
            gaze: Gaze::new(ratings),
        }
    }
}

fn duration_key(ratings: &[f64], item: usize, step: f64) -> f64 {
    (if let [left, right] = ratings { (left - right).abs() } else { ratings[item] } / step).round()
}

/// The entries within the least distance of `key` that takes in enough of them.
fn nearest(pool: &[(f64, f64)], key: f64) -> &[(f64, f64)] {
    let middle = pool.partition_point(|entry| entry.0 < key);
    let neighbours = &pool[middle.saturating_sub(MIN_POOL)..pool.len().min(middle + MIN_POOL)];
    let mut distances: Vec<f64> = neighbours.iter().map(|entry| (entry.0 - key).abs()).collect();
    distances.sort_by(f64::total_cmp);
    // Keys that are equally far may be rounded two steps apart.
    let radius = distances[distances.len().min(MIN_POOL) - 1] + 2.0;
    &pool[pool.partition_point(|entry| key - entry.0 > radius)..pool.partition_point(|entry| entry.0 - key <= radius)]
}

/// Where the eyes have been in one trial.
#[derive(Clone)]
struct Gaze {
    /// The items from best to worst, ties in position order, and each item's place among them.
    order: Vec<usize>,
    ranks: Vec<usize>,
    seen: Vec<bool>,
    path: Vec<usize>,
}

impl Gaze {
    fn new(ratings: &[f64]) -> Self {
        let mut order: Vec<usize> = (0..ratings.len()).collect();
        order.sort_by(|&a, &b| ratings[b].total_cmp(&ratings[a]));
        let mut ranks = order.clone();
        order.iter().enumerate().for_each(|(rank, &item)| ranks[item] = rank);
        Self { order, ranks, seen: vec![false; ratings.len()], path: Vec::new() }
    }

    fn move_to(&mut self, item: usize) {
        self.seen[item] = true;
        self.path.push(item);
    }

    /// Which pool of durations the next fixation belongs to.
    fn stage(&self) -> usize {
        self.path.len().min(if self.seen.len() == 2 { 1 } else { 2 })
    }

    /// The present situation, then the wider one.
    fn situations(&self) -> impl Iterator<Item = Situation> + use<> {
        let narrow = match self.path[..] {
            [_, .., a, b] if self.seen.contains(&false) => Situation::Positions([a, b]),
            [_, .., a, b] => Situation::Ranks([self.ranks[a], self.ranks[b]]),
            _ => Situation::Opening([0, 1].map(|position| self.path.get(position).copied())),
        };
        std::iter::once(narrow).chain(self.path.last().copied().map(Situation::LastPosition))
    }
}

/// Draws the fixations of trials that share their ratings.
#[derive(Clone)]
pub(super) struct Scanner<'a> {
    targets: &'a HashMap<Situation, Vec<usize>>,
    durations: Vec<[&'a [(f64, f64)]; 3]>,
    gaze: Gaze,
}

impl Scanner<'_> {
    pub fn start_trial(&mut self) {
        self.gaze.path.clear();
        self.gaze.seen.fill(false);
    }

    pub fn next(&mut self, rng: &mut SimRng) -> Fixation {
        let item = self.target(rng);
        let pool = self.durations[item][self.gaze.stage()];
        self.gaze.move_to(item);
        Fixation::new(item, pool[rng.index(pool.len())].1)
    }

    fn target(&self, rng: &mut SimRng) -> usize {
        let (items, last) = (self.durations.len(), self.gaze.path.last());
        if let (2, Some(last)) = (items, last) {
            return 1 - last;
        }
        match self.gaze.situations().find_map(|situation| self.targets.get_key_value(&situation)) {
            Some((Situation::Ranks(_), pool)) => self.gaze.order[pool[rng.index(pool.len())]],
            Some((_, pool)) => pool[rng.index(pool.len())],
            None => match last {
                Some(last) => (last + 1 + rng.index(items - 1)) % items,
                None => rng.index(items),
            },
        }
    }
}
