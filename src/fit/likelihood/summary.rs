//! Reducing a trial to one of a few cells, whose frequencies simulation can estimate.

use crate::{
    math::stats::quantile,
    trial::{Dataset, Gaze, Trial},
};

/// Sorts trials into cells. The likelihood of a trial is the chance of its cell, given its ratings.
pub trait Summary: Send + Sync {
    /// The number of cells.
    fn cells(&self) -> usize;

    /// The cell of `trial`, below [`cells`](Self::cells).
    fn cell(&self, trial: &Trial) -> usize;
}

/// The most items whose shares of the time all enter the summary.
pub(crate) const MAX_RANKED_ITEMS: usize = 3;

/// The bins of a response time. Under fifths, the open last one leaves a fit's slow tail free, and its mean far off.
/// They are equally full, so that lapses favour no time.
const RESPONSE_TIME_BINS: usize = 20;

/// The summary of Callaway, Rangel & Griffiths (2021), and its fixed-size form for four or more items.
///
/// | | Up to three items | Four or more |
/// |---|---|---|
/// | The chosen item | its rank by rating, ties in position order | items rated above it: 0, 1, 2 or 3, more |
/// | Fixations | at most 1, 2, 3, 4, more | terciles |
/// | Total fixation time | quintiles | quintiles |
/// | Shares of that time | quintiles, for each item but the worst | terciles, for the chosen item |
///
/// A bin includes its lower edge. Quantiles that tie give one edge, and so fewer cells. Totals and shares have
/// no number of fixations, and for shares the time is the response time, in twentieths.
#[derive(Clone, Debug, PartialEq)]
pub struct Bins {
    choice: Edges,
    fixations: Edges,
    time: Edges,
    shares: Vec<Edges>,
}

impl Bins {
    /// The bins whose edges are quantiles of all trials in `dataset`.
    pub fn of(dataset: &Dataset) -> Self {
        let quantiles = |bins, measure: &dyn Fn(&Trial) -> f64| Edges::at_quantiles(bins, dataset.trials(), measure);
        let time_bins = if dataset.gaze() == Gaze::Shares { RESPONSE_TIME_BINS } else { 5 };
        let (items, time) = (dataset.items(), quantiles(time_bins, &Trial::total_fixation_ms));
        let counted = |edges| if dataset.gaze() == Gaze::Sequences { edges } else { Edges(Vec::new()) };
        if items > MAX_RANKED_ITEMS {
            return Self {
                choice: Edges::of_ranks(items),
                fixations: counted(quantiles(3, &|trial| trial.fixations().len() as f64)),
                time,
                shares: vec![quantiles(3, &|trial| share_of(trial, trial.choice()))],
            };
        }
        Self {
            choice: Edges::of_ranks(items),
            fixations: counted(Edges(vec![2.0, 3.0, 4.0, 5.0])),
            time,
            shares: (0..items - 1).map(|rank| quantiles(5, &|trial| share_of(trial, ranking(trial)[rank]))).collect(),
        }
    }

    /// The edges between the bins of the number of fixations.
    pub fn fixation_edges(&self) -> &[f64] {
        &self.fixations.0
    }

    /// The edges between the bins of total fixation time, in ms.
    pub fn time_edges(&self) -> &[f64] {
        &self.time.0
    }

    /// The edges between the bins of each share of the time, best-rated item first.
    pub fn share_edges(&self) -> impl Iterator<Item = &[f64]> {
        self.shares.iter().map(|edges| &edges.0[..])
    }

    /// The part of a cell that does not depend on which item is which.
    pub(crate) fn pace(&self, fixations: usize, total_ms: f64) -> usize {
        self.time.refine(self.fixations.refine(0, fixations as f64), total_ms)
    }

    /// The cell at this `pace`, given the chosen item's rank and the binned items' shares.
    pub(crate) fn cell_at(&self, pace: usize, chosen_rank: usize, shares: impl Iterator<Item = f64>) -> usize {
        let cell = self.choice.refine(pace, chosen_rank as f64);
        self.shares.iter().zip(shares).fold(cell, |cell, (edges, share)| edges.refine(cell, share))
    }
}

impl Summary for Bins {
    fn cells(&self) -> usize {
        [&self.choice, &self.fixations, &self.time].into_iter().chain(&self.shares).map(Edges::bins).product()
    }

    fn cell(&self, trial: &Trial) -> usize {
        let pace = self.pace(trial.fixations().len(), trial.total_fixation_ms());
        let (ratings, choice) = (trial.ratings(), trial.choice());
        if ratings.len() > MAX_RANKED_ITEMS {
            let above = ratings.iter().filter(|&&rating| rating > ratings[choice]).count();
            return self.cell_at(pace, above, std::iter::once(share_of(trial, choice)));
        }
        self.cell_at(pace, rank(ratings, choice), ranking(trial).into_iter().map(|item| share_of(trial, item)))
    }
}

/// A trial with no fixation has shares of 0.
pub(crate) fn share(dwell_ms: f64, total_ms: f64) -> f64 {
    if total_ms > 0.0 { dwell_ms / total_ms } else { 0.0 }
}

fn share_of(trial: &Trial, item: usize) -> f64 {
    share(trial.dwell_ms(item), trial.total_fixation_ms())
}

/// The place of `item` among the ratings, highest first and ties in position order.
pub(super) fn rank(ratings: &[f64], item: usize) -> usize {
    let is_ahead =
        |&(other, &rating): &(usize, &f64)| rating > ratings[item] || (rating == ratings[item] && other < item);
    ratings.iter().enumerate().filter(is_ahead).count()
}

/// The item at each rank.
fn ranking(trial: &Trial) -> [usize; MAX_RANKED_ITEMS] {
    let mut items = [0; MAX_RANKED_ITEMS];
    (0..trial.ratings().len()).for_each(|item| items[rank(trial.ratings(), item)] = item);
    items
}

/// The increasing numbers at which one bin ends and the next begins.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Edges(Vec<f64>);

impl Edges {
    /// The first rank, the second, the next two and the rest.
    pub fn of_ranks(items: usize) -> Self {
        Self([1.0, 2.0, 4.0].into_iter().filter(|&rank| rank < items as f64).collect())
    }

    pub fn at_quantiles(bins: usize, trials: &[Trial], measure: impl Fn(&Trial) -> f64) -> Self {
        let mut values: Vec<f64> = trials.iter().map(measure).collect();
        values.sort_by(f64::total_cmp);
        let mut edges: Vec<f64> = (1..bins).map(|bin| quantile(&values, bin as f64 / bins as f64)).collect();
        edges.dedup();
        Self(edges)
    }

    pub fn bins(&self) -> usize {
        self.0.len() + 1
    }

    /// Splits `cell` by the bin of `value`.
    pub fn refine(&self, cell: usize, value: f64) -> usize {
        cell * self.bins() + self.0.iter().filter(|&&edge| edge <= value).count()
    }
}
