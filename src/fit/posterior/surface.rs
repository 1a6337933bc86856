//! The scores within a focus, as a polynomial in the position plus a quadratic in the [`Modes`] of behaviour.

use super::{
    basis::{Basis, MAX_TERMS},
    focus::Focus,
    modes::{MAX_MODE_TERMS, Modes},
    regression::{Family, Observed, Regression, Weight, effective_points},
};
use crate::fit::{
    points::{Row, Rows},
    space::Space,
};
use nalgebra::DMatrix;
use std::ops::Range;

/// Rows that count for less are left out.
const NEGLIGIBLE: f64 = 0.003;
/// How much smaller the terms of each degree are expected to be than those of the last.
const DECAY: f64 = 0.3;

/// Room for the terms at one position.
pub(super) const ROOM: usize = MAX_TERMS + MAX_MODE_TERMS;

/// For each row of each point, the score that decides its relevance.
pub(super) type Heights = Vec<Vec<f64>>;

pub(super) struct Surface {
    pub basis: Basis,
    /// Exact scores have none.
    modes: Option<Modes>,
    /// Of the total, and then of each of its columns.
    pub regression: Regression,
    /// How far the score of a point among the best lies from the surface: its noise, and the luck that its modes show.
    pub scatter: f64,
}

impl Surface {
    /// The one that falls as the density of the focus does, for points too few to show more.
    pub fn vague(columns: usize, space: &Space) -> Self {
        let basis = Basis::supported(space.axes(), space.axes(), 0.0, 0);
        let mut coefficients = DMatrix::zeros(basis.len(), 1 + columns);
        coefficients.view_mut((basis.of_degree(2).start, 0), (space.axes(), 1)).fill(-std::f64::consts::FRAC_1_SQRT_2);
        Self { basis, modes: None, regression: Regression::given(coefficients), scatter: 0.0 }
    }

    /// Follows the total of `columns`; `None` if the points cannot show it.
    pub fn new(
        points: &[Rows],
        heights: &Heights,
        columns: &Range<usize>,
        focus: &Focus,
        space: &Space,
    ) -> Option<Self> {
        let (rows, weights) = relevant(points, heights, columns, focus);
        let count = effective_points(&weights);
        let basis = Basis::supported(space.axes(), space.costly_axes(), count, focus.reach.fine_terms);
        let mut standard = vec![0.0; space.axes()];
        let mut terms = by_row(&rows, basis.len(), |row, terms| {
            focus.cloud.standardise(&row.position, &mut standard);
            basis.fill(&standard, terms);
        });
        let fine = |(degree, terms)| Family { terms, sd: DECAY.powi(degree as i32 - 2), widest: 1.0 };
        let mut families = Vec::from_iter(basis.families(space.swept).map(fine));

        let found = sketches(&rows).and_then(|all| Modes::new(all, &terms, &families, &weights, space.axes()));
        if let Some((modes, values)) = &found {
            terms.resize_vertically_mut(basis.len() + modes.terms(), 0.0);
            terms.rows_mut(basis.len(), modes.count()).copy_from(values);
            terms
                .as_mut_slice()
                .chunks_mut(basis.len() + modes.terms())
                .for_each(|all| modes.complete(&mut all[basis.len()..]));
            // The sum of squares stands in for both, as far as the scores allow.
            let bends = [basis.of_degree(2).collect(), modes.products(basis.len())];
            families.extend(bends.map(|terms| Family { terms, sd: DECAY, widest: f64::INFINITY }));
        }

        let targets = by_row(&rows, 1 + columns.len(), |row, targets| {
            targets[0] = row.total(columns);
            targets[1..].copy_from_slice(&row.scores[columns.clone()]);
        });
        let observed =
            Observed { weights: &weights, terms: &terms, targets: &targets, leading: 1, scale: focus.temperature };
        let regression = Regression::new(&observed, &families)?;
        let surface = Self { basis, modes: found.map(|(modes, _)| modes), scatter: regression.noise, regression };
        Some(Self { scatter: surface.scatter.hypot(surface.luck(terms, &weights)), ..surface })
    }

    /// How far the rows' scores move because their own modes, which are among their `terms`, are not the expected.
    fn luck(&self, mut terms: DMatrix<f64>, weights: &[Weight]) -> f64 {
        let square = |(terms, row): (&mut [f64], &Weight)| {
            let own = self.value_at(terms);
            self.expect_modes(terms);
            row.weight * (own - self.value_at(terms)).powi(2)
        };
        let squares: f64 = terms.as_mut_slice().chunks_mut(self.len()).zip(weights).map(square).sum();
        (squares / weights.iter().map(|row| row.relevance).sum::<f64>()).sqrt()
    }

    /// The number of terms.
    pub fn len(&self) -> usize {
        self.regression.coefficients.nrows()
    }

    /// Writes the terms at a position that is so many `standard` deviations from the centre of the focus.
    pub fn fill(&self, standard: &[f64], terms: &mut [f64]) {
        self.basis.fill(standard, terms);
        self.expect_modes(terms);
    }

    fn expect_modes(&self, terms: &mut [f64]) {
        let (polynomial, rest) = terms.split_at_mut(self.basis.len());
        self.modes.iter().for_each(|modes| modes.fill(polynomial, rest));
    }

    pub fn value_at(&self, terms: &[f64]) -> f64 {
        self.regression.value_at(terms, 0)
    }

    /// Its standard error there, roughly. Where points are lacking it is the modes that are in doubt, and a cubic shows
    /// that at a fraction of the cost.
    pub fn error_at(&self, terms: &[f64]) -> f64 {
        let of_modes = |modes: &Modes| modes.regression.error_at(&terms[..self.basis.of_degree(3).end]);
        self.scatter * self.modes.as_ref().map_or_else(|| self.regression.error_at(terms), of_modes)
    }

    /// Adds to each point's column of `pulls` how far its noise moved some estimates. A unit of score at each of some
    /// draws, which have these `terms`, moves them by a column of `moves`.
    pub fn add_pulls(&self, moves: &DMatrix<f64>, terms: &DMatrix<f64>, pulls: &mut DMatrix<f64>) {
        self.regression.add_pulls(0, &(moves * terms.transpose()), pulls);
        let Some(modes) = &self.modes else { return };
        let (first, polynomial) = (self.basis.len(), terms.rows(0, self.basis.len()).transpose());
        let coefficients = &self.regression.coefficients.as_slice()[first..self.len()];
        for (mode, slopes) in
            modes.slopes(coefficients, &terms.rows(first, modes.count()).into_owned()).row_iter().enumerate()
        {
            let mut moves = moves.clone();
            moves.column_iter_mut().zip(&slopes).for_each(|(mut own, slope)| own *= *slope);
            modes.regression.add_pulls(mode, &(moves * &polynomial), pulls);
        }
    }
}

/// The rows that count, and how much.
fn relevant<'a>(
    points: &'a [Rows],
    heights: &Heights,
    columns: &Range<usize>,
    focus: &Focus,
) -> (Vec<&'a Row>, Vec<Weight>) {
    let of_point = |(point, (rows, heights)): (usize, (&'a Rows, &Vec<f64>))| {
        Vec::from_iter(rows.iter().zip(heights).map(|(row, &height)| {
            let relevance = focus.relevance(&row.position, height);
            (row, Weight { point, relevance, weight: relevance / focus.noisiness(row.total(columns)).powi(2) })
        }))
    };
    points.iter().zip(heights).enumerate().flat_map(of_point).filter(|(_, own)| own.relevance > NEGLIGIBLE).unzip()
}

/// A column of so many numbers for each of `rows`, which `fill` writes.
fn by_row(rows: &[&Row], size: usize, mut fill: impl FnMut(&Row, &mut [f64])) -> DMatrix<f64> {
    let mut numbers = DMatrix::zeros(size, rows.len());
    rows.iter().zip(numbers.as_mut_slice().chunks_mut(size)).for_each(|(row, own)| fill(row, own));
    numbers
}

/// The sketches of `rows`, if all have one.
fn sketches(rows: &[&Row]) -> Option<DMatrix<f64>> {
    let size = rows.iter().map(|row| row.sketch.len()).min().filter(|&size| size > 0)?;
    Some(by_row(rows, size, |row, own| own.iter_mut().zip(&row.sketch).for_each(|(own, &number)| *own = number.into())))
}
