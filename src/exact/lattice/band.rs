//! Values for pairs of nodes, which are 0 unless the two means are close.

use super::{
    layer::{Layer, Place},
    step::Step,
};

/// A row for each node of one item, over the nodes of its rival. Only the stretch that matters is kept.
#[derive(Default)]
pub(super) struct Band {
    /// Each row's first column, and its end in `values`.
    rows: Vec<(u32, u32)>,
    values: Vec<f32>,
}

/// How values are kept.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    /// The value that is kept as 1, since an `f32` has not the range for every model.
    pub unit: f64,
    /// Less than this many units is not kept at the end of a row.
    floor: f32,
}

impl Scale {
    /// A gain that is well below the `sample_cost` changes no decision.
    pub fn new(unit: f64, sample_cost: f64) -> Self {
        Self { unit, floor: (0.02 * sample_cost / unit).clamp(1e-6, 1e-3) as f32 }
    }

    pub fn keep(self, value: f64) -> f32 {
        (value / self.unit) as f32
    }
}

impl Band {
    pub fn cells(&self) -> usize {
        self.values.len() + 2 * self.rows.len()
    }

    /// The first column of a row, and its values from there on.
    pub fn row(&self, row: usize) -> (usize, &[f32]) {
        let Some(&(first, end)) = self.rows.get(row) else { return (0, &[]) };
        let start = if row == 0 { 0 } else { self.rows[row - 1].1 };
        (first as usize, &self.values[start as usize..end as usize])
    }

    pub fn at(&self, row: usize, column: usize) -> f32 {
        let (first, values) = self.row(row);
        values.get(column.wrapping_sub(first)).copied().unwrap_or(0.0)
    }

    /// What a sample of the item of the rows is worth above stopping, given the values that come `later`.
    pub fn before_sample(own: &Layer, steps: &[Step], rival: &Layer, later: &Self, scale: Scale) -> Self {
        let (mut band, mut sums) = (Self::default(), vec![0.0; rival.nodes()]);
        band.rows.reserve_exact(steps.len());
        for (node, step) in steps.iter().enumerate() {
            let (mut low, mut high) = add_myopic(&mut sums, own.mean_of(node), &step.means, rival, scale);
            for &(next, chance) in &step.nodes {
                let (first, values) = later.row(next as usize);
                if !values.is_empty() {
                    (low, high) = (low.min(first), high.max(first + values.len()));
                    sums[first..].iter_mut().zip(values).for_each(|(sum, value)| *sum += chance * value);
                }
            }
            let touched = &mut sums[low.min(high)..high];
            let start = touched.iter().position(|&sum| sum > scale.floor).unwrap_or(0);
            let end = touched.iter().rposition(|&sum| sum > scale.floor).map_or(0, |last| last + 1);
            band.values.extend_from_slice(&touched[start..end]);
            band.rows.push(((low + start) as u32, band.values.len() as u32));
            touched.fill(0.0);
        }
        band.values.shrink_to_fit();
        band
    }

    /// The best of stopping, sampling the item of the rows at the cost `stay`, and sampling its rival at the
    /// cost `switch`. These are the gains of the first, and `of_rival` has rows and columns the other way round.
    pub fn best(&self, stay: f32, of_rival: &Self, switch: f32) -> Self {
        let mut spans = vec![(u32::MAX, 0); self.rows.len()];
        let mut widen = |row: usize, column: usize| {
            spans[row] = (spans[row].0.min(column as u32), spans[row].1.max(column as u32 + 1));
        };
        self.above(stay, |row, column, _| widen(row, column));
        of_rival.above(switch, |column, row, _| widen(row, column));
        let mut end = 0;
        for span in &mut spans {
            end += span.1.saturating_sub(span.0);
            *span = (span.0.min(span.1), end);
        }
        let mut values = vec![0.0; end as usize];
        let mut raise = |row: usize, column: usize, value: f32| {
            let start = if row == 0 { 0 } else { spans[row - 1].1 };
            let best = &mut values[(start + column as u32 - spans[row].0) as usize];
            *best = value.max(*best);
        };
        self.above(stay, &mut raise);
        of_rival.above(switch, |column, row, value| raise(row, column, value));
        Self { rows: spans, values }
    }

    /// Shows `visit` the row, column and excess of each value above `cost`.
    fn above(&self, cost: f32, mut visit: impl FnMut(usize, usize, f32)) {
        for row in 0..self.rows.len() {
            let (first, values) = self.row(row);
            for (column, &value) in (first..).zip(values) {
                if value > cost {
                    visit(row, column, value - cost);
                }
            }
        }
    }

    /// The value for two beliefs that may lie between nodes, or beyond them.
    pub fn between(&self, own: &Place, rival: &Place, scale: Scale) -> f64 {
        let of_row = |(row, share): (usize, f64)| {
            share * rival.nodes().map(|(column, part)| part * f64::from(self.at(row, column))).sum::<f64>()
        };
        let mixed = scale.unit * own.nodes().map(of_row).sum::<f64>();
        // A gain peaks where the means tie, and mixing cuts that peak off. It is smooth once the stop value is
        // added, as far as there is anything left to learn.
        let pairs =
            own.columns.into_iter().flat_map(|own| rival.columns.map(|rival| (own.0 - rival.0, own.1 * rival.1)));
        let (gap, distance) =
            pairs.fold((0.0, 0.0), |sums, (gap, share)| (sums.0 + share * gap, sums.1 + share * gap.abs()));
        let peak = (0.5 * (distance - f64::abs(gap))).min(mixed);
        (mixed + peak - 0.5 * ((own.mean - rival.mean).abs() - f64::abs(gap)).max(0.0)).max(0.0)
    }
}

/// Adds the gain from a move of `mean` to `outcomes` against each node of the `rival`, and gives the range of
/// nodes that it reaches.
fn add_myopic(sums: &mut [f32], mean: f64, outcomes: &[(f64, f64)], rival: &Layer, scale: Scale) -> (usize, usize) {
    let rank = |level: f64| rival.means.partition_point(|&rival| rival < level);
    let [low, high] = [outcomes[0].0, outcomes[outcomes.len() - 1].0].map(rank);
    if low == high {
        return (sums.len(), 0);
    }
    let mut add = |column: usize, gain: f64| sums[column * rival.levels..][..rival.levels].fill(scale.keep(gain));
    let middle = low + rival.means[low..high].partition_point(|&rival| rival < mean);
    // From each end inwards, the probability beyond the rival and its moment only grow.
    let (mut rest, mut chance, mut moment) = (outcomes, 0.0, 0.0);
    for column in low..middle {
        while let Some((outcome, others)) = rest.split_first().filter(|(outcome, _)| outcome.0 < rival.means[column]) {
            (rest, chance, moment) = (others, chance + outcome.1, moment + outcome.1 * (mean - outcome.0));
        }
        add(column, moment - chance * (mean - rival.means[column]));
    }
    let (mut rest, mut chance, mut moment) = (outcomes, 0.0, 0.0);
    for column in (middle..high).rev() {
        while let Some((outcome, others)) = rest.split_last().filter(|(outcome, _)| outcome.0 > rival.means[column]) {
            (rest, chance, moment) = (others, chance + outcome.1, moment + outcome.1 * (outcome.0 - mean));
        }
        add(column, moment - chance * (rival.means[column] - mean));
    }
    (low * rival.levels, high * rival.levels)
}
