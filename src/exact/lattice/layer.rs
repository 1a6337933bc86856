//! The nodes that stand for an item's beliefs after so many samples.

use super::pilot::Point;

/// The quantiles of spread, among beliefs of about one mean, that have a node.
const LEVELS: [f64; 5] = [0.02, 0.2, 0.5, 0.8, 0.98];
/// The fewest points from which those quantiles are taken.
const NEIGHBOURS: usize = 64;

/// A column of nodes for each of some means, with a node for each level of spread. Nodes are numbered column
/// by column.
pub(super) struct Layer {
    /// In rising order.
    pub means: Vec<f64>,
    pub levels: usize,
    /// Each node's spread, if there are several levels.
    spreads: Vec<f64>,
    /// Whether every belief that was seen has a column at its very mean.
    pub is_exact: bool,
}

/// A belief, as a mixture of the nodes around it.
pub(super) struct Place {
    pub mean: f64,
    /// The means of the columns on either side, with their shares.
    pub columns: [(f64, f64); 2],
    nodes: [(usize, f64); 4],
}

impl Place {
    pub fn nodes(&self) -> impl Iterator<Item = (usize, f64)> {
        self.nodes.into_iter().filter(|&(_, share)| share > 0.0)
    }
}

/// The positions of the rising `points` on either side of `value`, with the shares that average to it. Beyond
/// the ends it is the outermost point.
pub(super) fn bracket(points: &[f64], value: f64) -> [(usize, f64); 2] {
    let above = points.partition_point(|&point| point <= value);
    let (below, above) = (above.saturating_sub(1), above.min(points.len() - 1));
    let share = if below == above { 0.0 } else { (value - points[below]) / (points[above] - points[below]) };
    [(below, 1.0 - share), (above, share)]
}

impl Layer {
    /// One node for each of the `means`.
    pub fn of_means(means: Vec<f64>) -> Self {
        Self { means, levels: 1, spreads: Vec::new(), is_exact: false }
    }

    /// A column for each mean among the `points`, as far as they differ by more than `rounding`, and the point of
    /// each node; `None` if that takes more nodes than the `limit`.
    pub fn exact(points: &[Point], rounding: f64, limit: usize, spread_varies: bool) -> Option<(Self, Vec<Point>)> {
        let columns: Vec<&[Point]> = points.chunk_by(|a, b| b.mean - a.mean <= rounding).take(limit + 1).collect();
        let means = columns.iter().map(|column| column[0].mean).collect();
        let is_mixed =
            |column: &&[Point]| column.iter().any(|point| (point.spread - column[0].spread).abs() > 1e3 * rounding);
        let (layer, chosen) = match spread_varies && columns.iter().any(is_mixed) {
            true => Self::with_levels(means, columns.into_iter()),
            false => (Self::of_means(means), columns.iter().map(|column| column[0]).collect()),
        };
        (layer.nodes() <= limit).then_some((Self { is_exact: true, ..layer }, chosen))
    }

    /// Nodes at these `means`, and for each the one of the `points` that is most like it.
    pub fn around(means: &[f64], points: &[Point], spread_varies: bool) -> (Self, Vec<Point>) {
        let rank = |mean: f64| points.partition_point(|point| point.mean < mean);
        if !spread_varies {
            let nearest = |&mean: &f64| {
                let [below, above] =
                    [rank(mean).saturating_sub(1), rank(mean).min(points.len() - 1)].map(|at| points[at]);
                if mean - below.mean < above.mean - mean { below } else { above }
            };
            return (Self::of_means(means.to_vec()), means.iter().map(nearest).collect());
        }
        let column = |column: usize| {
            let [low, high] = [column.saturating_sub(1), (column + 1).min(means.len() - 1)]
                .map(|neighbour| rank(0.5 * (means[neighbour] + means[column])));
            let size = (high - low).max(NEIGHBOURS);
            &points[((low + high).saturating_sub(size) / 2).min(points.len() - size)..][..size]
        };
        Self::with_levels(means.to_vec(), (0..means.len()).map(column))
    }

    /// A column at each of the `means`, whose levels are taken from its points.
    fn with_levels<'a>(means: Vec<f64>, columns: impl Iterator<Item = &'a [Point]>) -> (Self, Vec<Point>) {
        let levels = |column: &[Point]| {
            let mut column = column.to_vec();
            column.sort_unstable_by(|a, b| a.spread.total_cmp(&b.spread));
            LEVELS.map(|quantile| column[(quantile * column.len() as f64) as usize])
        };
        let chosen: Vec<Point> = columns.flat_map(levels).collect();
        let spreads = chosen.iter().map(|point| point.spread).collect();
        (Self { levels: LEVELS.len(), spreads, ..Self::of_means(means) }, chosen)
    }

    pub fn nodes(&self) -> usize {
        self.means.len() * self.levels
    }

    pub fn mean_of(&self, node: usize) -> f64 {
        self.means[node / self.levels]
    }

    pub fn place(&self, mean: f64, spread: f64) -> Place {
        let columns = bracket(&self.means, mean);
        let [[a, b], [c, d]] = columns.map(|(column, share)| {
            let first = column * self.levels;
            let levels = self.spreads.get(first..first + self.levels).map(|spreads| bracket(spreads, spread));
            levels.unwrap_or([(0, 1.0), (0, 0.0)]).map(|(level, part)| (first + level, share * part))
        });
        Place { mean, columns: columns.map(|(column, share)| (self.means[column], share)), nodes: [a, b, c, d] }
    }

    /// The level of a belief, as a fraction.
    pub fn level(&self, mean: f64, spread: f64) -> f64 {
        self.place(mean, spread).nodes().map(|(node, share)| share * (node % self.levels) as f64).sum()
    }
}
