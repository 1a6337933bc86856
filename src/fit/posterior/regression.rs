//! A polynomial through noisy scores, whose higher terms shrink unless the scores support them.
//!
//! The rows of a point share most of their noise, so their mean and their differences are weighed apart. The two
//! noise levels and the spread of each family of coefficients maximise the evidence (MacKay, 1992).

use super::{
    basis::{Basis, MAX_TERMS},
    focus::Focus,
};
use crate::fit::{
    points::{Row, Rows},
    space::Space,
};
use nalgebra::{DMatrix, DVector};
use std::ops::Range;

/// Rows that count for less are left out.
const NEGLIGIBLE: f64 = 0.003;
const ITERATIONS: usize = 5;
/// Scores that have no noise are still followed no closer than this share of the temperature.
const FINEST: f64 = 1e-3;

/// For each row of each point, the score that decides its relevance.
pub(super) type Heights = Vec<Vec<f64>>;

/// A row that counts.
struct Weighed<'a> {
    row: &'a Row,
    relevance: f64,
    /// Its relevance, over the variance of its noise against that of the best.
    weight: f64,
}

/// One kind of noise: that of the points' means, or of the differences within points.
struct Stratum {
    /// A column of weighted terms for each observation.
    design: DMatrix<f64>,
    gram: DMatrix<f64>,
    /// Each observation's weighted score in each of the table's columns, and in their total.
    scores: DMatrix<f64>,
    total: DVector<f64>,
    /// The point that each observation came from.
    points: Vec<usize>,
    /// How many independent observations they amount to.
    count: f64,
    precision: f64,
    /// How many of them the coefficients have used up.
    spent: f64,
}

/// The observations of a [`Stratum`], each as its terms and then its scores.
#[derive(Default)]
struct Gathered {
    numbers: Vec<f64>,
    points: Vec<usize>,
    count: f64,
}

pub(super) struct Regression {
    pub basis: Basis,
    /// The coefficients for the total, and for each of its columns.
    pub coefficients: DVector<f64>,
    pub parts: DMatrix<f64>,
    /// The noise of a point among the best, with whatever the polynomial cannot follow.
    pub noise: f64,
    /// Each point that was used, and a column for each that says how far its residuals moved the coefficients.
    pub points: Vec<usize>,
    pub errors: DMatrix<f64>,
    /// The upper Cholesky factor of the covariance of the coefficients.
    doubt: DMatrix<f32>,
}

impl Regression {
    /// The polynomial that falls as the density of the focus does, for points too few to show more.
    pub fn vague(columns: usize, space: &Space) -> Self {
        let basis = Basis::supported(space.axes(), space.axes(), 0.0);
        let mut coefficients = DVector::zeros(basis.len());
        coefficients.rows_mut(basis.of_degree(2).start, space.axes()).fill(-std::f64::consts::FRAC_1_SQRT_2);
        let (parts, errors) = (DMatrix::zeros(basis.len(), columns), DMatrix::zeros(basis.len(), 0));
        Self { basis, coefficients, parts, noise: 0.0, points: Vec::new(), errors, doubt: DMatrix::zeros(0, 0) }
    }

    pub fn new(points: &[Rows], heights: &Heights, columns: &Range<usize>, focus: &Focus, space: &Space) -> Self {
        let relevant =
            Vec::from_iter(points.iter().zip(heights).map(|(rows, own)| relevant_rows(rows, own, columns, focus)));
        let count = relevant.iter().map(|rows| most_relevance(rows)).sum();
        let basis = Basis::supported(space.axes(), space.costly_axes(), count);
        let mut strata = gather(&relevant, columns, focus, &basis).map(|all| Stratum::new(all, &basis, columns, focus));

        let scale = |degree: usize| focus.temperature * if degree > 2 { 0.3_f64.powi(degree as i32 - 2) } else { 1e3 };
        let mut priors = DVector::zeros(basis.len());
        (1..=basis.degree)
            .for_each(|degree| priors.rows_range_mut(basis.of_degree(degree)).fill(scale(degree).powi(-2)));
        let mut fitted = solve(&strata, &priors);
        for _ in 0..ITERATIONS {
            let Some((coefficients, covariance)) = &fitted else { break };
            strata.iter_mut().for_each(|stratum| stratum.learn(coefficients, covariance, FINEST * focus.temperature));
            for terms in basis.families(space.swept) {
                let learnt: f64 = terms.iter().map(|&term| 1.0 - priors[term] * covariance[(term, term)]).sum();
                let prior = learnt.max(1e-3) / terms.iter().map(|&term| coefficients[term].powi(2)).sum::<f64>();
                terms.iter().for_each(|&term| priors[term] = prior.clamp(focus.temperature.powi(-2), 1e8));
            }
            fitted = solve(&strata, &priors);
        }
        let Some((coefficients, covariance)) = fitted else { return Self::vague(columns.len(), space) };

        let (points, mut errors) = (strata[0].points.clone(), DMatrix::zeros(basis.len(), strata[0].points.len()));
        let mut parts = DMatrix::zeros(basis.len(), columns.len());
        for stratum in &strata {
            parts += &stratum.design * &stratum.scores * stratum.precision;
            // A fit bends towards its own points, so their residuals understate the noise.
            let pulls = stratum.residuals(&coefficients) * (stratum.precision * stratum.count / stratum.freedom());
            for ((terms, pull), point) in stratum.design.column_iter().zip(&pulls).zip(&stratum.points) {
                errors.column_mut(points.partition_point(|known| known < point)).axpy(*pull, &terms, 1.0);
            }
        }
        let noise = strata[0].precision.sqrt().recip();
        let (parts, errors) = (&covariance * parts, &covariance * errors);
        let doubt = covariance.cholesky().map_or(DMatrix::zeros(0, 0), |factor| factor.l().transpose().cast());
        Self { basis, coefficients, parts, noise, points, errors, doubt }
    }

    /// The polynomial where it has these `terms`.
    pub fn value_at(&self, terms: &[f64]) -> f64 {
        terms.iter().zip(self.coefficients.as_slice()).map(|(term, own)| term * own).sum()
    }

    /// Its standard error there.
    pub fn error_at(&self, terms: &[f64]) -> f64 {
        let (size, mut sums) = (self.doubt.nrows(), [0.0_f32; MAX_TERMS]);
        for (index, &term) in terms[..size].iter().enumerate() {
            let column = &self.doubt.as_slice()[index * size..][..=index];
            sums.iter_mut().zip(column).for_each(|(sum, entry)| *sum += term as f32 * entry);
        }
        f64::from(sums[..size].iter().map(|sum| sum * sum).sum::<f32>().sqrt())
    }
}

fn relevant_rows<'a>(rows: &'a Rows, heights: &[f64], columns: &Range<usize>, focus: &Focus) -> Vec<Weighed<'a>> {
    let weighed = |(row, &height): (&'a Row, _)| {
        let relevance = focus.relevance(&row.position, height);
        Weighed { row, relevance, weight: relevance / focus.noisiness(row.total(columns)).powi(2) }
    };
    rows.iter().zip(heights).map(weighed).filter(|own| own.relevance > NEGLIGIBLE).collect()
}

fn most_relevance(rows: &[Weighed<'_>]) -> f64 {
    rows.iter().map(|own| own.relevance).fold(0.0, f64::max)
}

/// The means of the points, and the differences from them.
fn gather(points: &[Vec<Weighed<'_>>], columns: &Range<usize>, focus: &Focus, basis: &Basis) -> [Gathered; 2] {
    let (mut means, mut differences) = (Gathered::default(), Gathered::default());
    let mut standard = vec![0.0; focus.cloud.centre.len()];
    for (point, rows) in points.iter().enumerate().filter(|(_, rows)| !rows.is_empty()) {
        let mut observed = DMatrix::zeros(basis.len() + columns.len(), rows.len());
        for (Weighed { row, .. }, numbers) in
            rows.iter().zip(observed.as_mut_slice().chunks_mut(basis.len() + columns.len()))
        {
            focus.cloud.standardise(&row.position, &mut standard);
            basis.fill(&standard, numbers);
            numbers[basis.len()..].copy_from_slice(&row.scores[columns.clone()]);
        }
        let weights = DVector::from_iterator(rows.len(), rows.iter().map(|own| own.weight));
        let (mean, most) = (&observed * &weights / weights.sum(), most_relevance(rows));
        means.numbers.extend(&(&mean * (weights.norm_squared() / weights.sum()).sqrt()));
        means.points.push(point);
        means.count += most;
        for (row, weight) in observed.column_iter().zip(&weights).filter(|_| rows.len() > 1) {
            differences.numbers.extend(&((row - &mean) * weight.sqrt()));
            differences.points.push(point);
        }
        differences.count += rows.iter().map(|own| own.relevance).sum::<f64>() - most;
    }
    [means, differences]
}

/// The coefficients and their covariance.
fn solve(strata: &[Stratum; 2], priors: &DVector<f64>) -> Option<(DVector<f64>, DMatrix<f64>)> {
    let [means, differences] = strata;
    let information = &means.gram * means.precision + &differences.gram * differences.precision;
    let factor = (information + DMatrix::from_diagonal(priors)).cholesky()?;
    let pull = |stratum: &Stratum| &stratum.design * &stratum.total * stratum.precision;
    Some((factor.solve(&(pull(means) + pull(differences))), factor.inverse()))
}

impl Stratum {
    fn new(
        Gathered { numbers, points, count }: Gathered,
        basis: &Basis,
        columns: &Range<usize>,
        focus: &Focus,
    ) -> Self {
        let all = DMatrix::from_vec(basis.len() + columns.len(), points.len(), numbers);
        let (design, scores) = (all.rows(0, basis.len()).into_owned(), all.rows_range(basis.len()..).transpose());
        let (gram, total) = (&design * design.transpose(), scores.column_sum());
        Self { design, gram, scores, total, points, count, precision: (0.1 * focus.temperature).powi(-2), spent: 0.0 }
    }

    fn residuals(&self, coefficients: &DVector<f64>) -> DVector<f64> {
        &self.total - self.design.tr_mul(coefficients)
    }

    fn freedom(&self) -> f64 {
        (self.count - self.spent).max(0.15 * self.count).max(1e-9)
    }

    fn learn(&mut self, coefficients: &DVector<f64>, covariance: &DMatrix<f64>, finest: f64) {
        self.spent = self.precision * covariance.dot(&self.gram);
        self.precision = (self.freedom() / self.residuals(coefficients).norm_squared()).min(finest.powi(-2));
    }
}
