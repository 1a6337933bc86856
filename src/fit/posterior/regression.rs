//! A regression through noisy rows, whose finer terms shrink unless the rows support them.
//!
//! The rows of a point share most of their noise, so their mean and their differences are weighed apart. The two
//! noise levels and the spread of each family of coefficients maximise the evidence (MacKay, 1992).

use super::basis::MAX_TERMS;
use nalgebra::{DMatrix, DVector, DVectorView};

const ITERATIONS: usize = 5;
/// Targets that have no noise are still followed no closer than this share of their scale.
const FINEST: f64 = 1e-3;
/// The standard deviation of a coefficient that is in no family, in that scale.
const FREE: f64 = 1e3;

/// How much a row counts. The rows of a point are neighbours.
#[derive(Clone, Copy)]
pub(super) struct Weight {
    pub point: usize,
    /// How much of an observation it is, up to 1.
    pub relevance: f64,
    /// That, over the variance of its noise against the least.
    pub weight: f64,
}

/// How many points some rows amount to. Each counts as much as its most relevant row.
pub(super) fn effective_points(weights: &[Weight]) -> f64 {
    by_point(weights).map(|rows| rows.iter().map(|row| row.relevance).fold(0.0, f64::max)).sum()
}

fn by_point(weights: &[Weight]) -> impl Iterator<Item = &[Weight]> {
    weights.chunk_by(|a, b| a.point == b.point)
}

/// Terms whose coefficients should be alike in size.
pub(super) struct Family {
    pub terms: Vec<usize>,
    /// Their standard deviation at first, and at most, in the scale of the targets.
    pub sd: f64,
    pub widest: f64,
}

/// What is to be fitted. Each matrix has a column for each of the `weights`.
pub(super) struct Observed<'a> {
    pub weights: &'a [Weight],
    pub terms: &'a DMatrix<f64>,
    pub targets: &'a DMatrix<f64>,
    /// The first so many targets decide the shrinkage, and the rest only share it.
    pub leading: usize,
    /// About how much those vary.
    pub scale: f64,
}

/// One kind of noise: that of the points' means, or of the differences within points.
struct Stratum {
    /// A column of weighted terms for each observation.
    design: DMatrix<f64>,
    gram: DMatrix<f64>,
    /// A row of weighted targets for each.
    targets: DMatrix<f64>,
    moments: DMatrix<f64>,
    /// How many independent observations they amount to.
    count: f64,
    precision: f64,
    /// How many of them the coefficients have used up.
    spent: f64,
}

#[derive(Default)]
pub(super) struct Regression {
    /// A column for each target.
    pub coefficients: DMatrix<f64>,
    /// The noise of a point that counts fully, with whatever the terms cannot follow.
    pub noise: f64,
    /// Each point that was used, how far a unit of its residual moved the coefficients, and its leading residuals.
    points: Vec<usize>,
    influence: DMatrix<f32>,
    residuals: DMatrix<f64>,
    /// The lower triangle whose square is the covariance of the coefficients, in units of the noise.
    doubt: DMatrix<f32>,
}

impl Regression {
    /// One that rests on no point.
    pub fn given(coefficients: DMatrix<f64>) -> Self {
        let (influence, residuals) = (DMatrix::zeros(coefficients.nrows(), 0), DMatrix::zeros(0, 1));
        Self { coefficients, influence, residuals, ..Self::default() }
    }

    /// `None` if the rows cannot tell the terms apart. The first term is the constant.
    pub fn new(observed: &Observed<'_>, families: &[Family]) -> Option<Self> {
        let (&Observed { leading, scale, .. }, mut strata) = (observed, observed.strata());
        let mut priors = DVector::repeat(observed.terms.nrows(), (FREE * scale).powi(-2));
        priors[0] = 0.0;
        for family in families {
            family.terms.iter().for_each(|&term| priors[term] = (family.sd * scale).powi(-2));
        }
        let mut solution = Solution::new(&strata, &priors, leading)?;
        for _ in 0..ITERATIONS {
            let Solution { coefficients, covariance, .. } = &solution;
            strata.iter_mut().for_each(|stratum| stratum.learn(coefficients, covariance, FINEST * scale));
            for Family { terms, widest, .. } in families {
                let learnt: f64 = terms.iter().map(|&term| 1.0 - priors[term] * covariance[(term, term)]).sum();
                let squares: f64 = terms.iter().map(|&term| coefficients.row(term).norm_squared()).sum();
                let prior = (leading as f64 * learnt.max(1e-3) / squares).max((widest * scale).powi(-2)).min(1e8);
                terms.iter().for_each(|&term| priors[term] = prior);
            }
            solution = Solution::new(&strata, &priors, leading)?;
        }

        let ([means, differences], Solution { coefficients, covariance, root }) = (&strata, solution);
        Some(Self {
            noise: means.precision.sqrt().recip(),
            points: by_point(observed.weights).map(|rows| rows[0].point).collect(),
            // A fit bends towards its own points, so their residuals understate the noise.
            influence: (&covariance * &means.design * (means.precision * means.count / means.freedom())).cast(),
            residuals: means.residuals(&coefficients),
            coefficients: &covariance
                * (&means.moments * means.precision + &differences.moments * differences.precision),
            doubt: (root * means.precision.sqrt()).cast(),
        })
    }

    pub fn has_points(&self) -> bool {
        !self.points.is_empty()
    }

    /// The fitted `target` where the terms begin with these `terms`.
    pub fn value_at(&self, terms: &[f64], target: usize) -> f64 {
        let size = self.coefficients.nrows();
        self.coefficients.column(target).dot(&DVectorView::from_slice(terms, size))
    }

    /// The standard error, in units of the noise, of a target that is fitted with only these first `terms`.
    pub fn error_at(&self, terms: &[f64]) -> f64 {
        let (size, mut sums) = (terms.len().min(self.doubt.nrows()), [0.0_f32; MAX_TERMS]);
        for (index, &term) in terms[..size].iter().enumerate() {
            let column = &self.doubt.as_slice()[index * self.doubt.nrows()..][..size];
            (index..size).for_each(|row| sums[row] += term as f32 * column[row]);
        }
        f64::from(sums[..size].iter().map(|sum| sum * sum).sum::<f32>().sqrt())
    }

    /// Adds to each point's column of `pulls` how far its noise in one leading `target` moved some estimates, given
    /// their `leverage`: how far each coefficient of that target moves them.
    pub fn add_pulls(&self, target: usize, leverage: &DMatrix<f64>, pulls: &mut DMatrix<f64>) {
        for (at, pull) in (leverage * self.influence.map(f64::from)).column_iter().enumerate() {
            pulls.column_mut(self.points[at]).axpy(self.residuals[(at, target)], &pull, 1.0);
        }
    }
}

/// The coefficients of the leading targets, under one choice of priors and precisions.
struct Solution {
    coefficients: DMatrix<f64>,
    covariance: DMatrix<f64>,
    /// The inverse of the Cholesky factor of their information.
    root: DMatrix<f64>,
}

impl Solution {
    fn new([means, differences]: &[Stratum; 2], priors: &DVector<f64>, leading: usize) -> Option<Self> {
        let information = &means.gram * means.precision + &differences.gram * differences.precision;
        let factor = (information + DMatrix::from_diagonal(priors)).cholesky()?;
        let (size, mut root) = (priors.len(), DMatrix::identity(priors.len(), priors.len()));
        for at in 0..size {
            let corner = factor.l_dirty().view_range(at.., at..);
            corner.solve_lower_triangular_unchecked_mut(&mut root.view_range_mut(at.., at..=at));
        }
        let pull = |stratum: &Stratum| stratum.moments.columns(0, leading) * stratum.precision;
        Some(Self {
            coefficients: factor.solve(&(pull(means) + pull(differences))),
            covariance: root.transpose() * &root,
            root,
        })
    }
}

impl Observed<'_> {
    /// The means of the points, and the differences from them.
    fn strata(&self) -> [Stratum; 2] {
        let (points, rows): (f64, f64) =
            (effective_points(self.weights), self.weights.iter().map(|row| row.relevance).sum());
        let ([of_means, of_differences], [means, differences]) = (self.split(self.terms), self.split(self.targets));
        [
            Stratum::new(of_means, &means, points, self.scale),
            Stratum::new(of_differences, &differences, rows - points, self.scale),
        ]
    }

    /// The weighted mean of each point's columns of `numbers`, and their weighted differences from it.
    fn split(&self, numbers: &DMatrix<f64>) -> [DMatrix<f64>; 2] {
        let (mut means, mut differences, mut first) = (Vec::new(), Vec::new(), 0);
        for rows in by_point(self.weights) {
            let weights = DVector::from_iterator(rows.len(), rows.iter().map(|row| row.weight));
            let own = numbers.columns(first, rows.len());
            let mean = own * &weights / weights.sum();
            means.extend(&(&mean * (weights.norm_squared() / weights.sum()).sqrt()));
            for (row, weight) in own.column_iter().zip(&weights).filter(|_| rows.len() > 1) {
                differences.extend(&((row - &mean) * weight.sqrt()));
            }
            first += rows.len();
        }
        [means, differences].map(|all| DMatrix::from_vec(numbers.nrows(), all.len() / numbers.nrows(), all))
    }
}

impl Stratum {
    fn new(design: DMatrix<f64>, targets: &DMatrix<f64>, count: f64, scale: f64) -> Self {
        let (gram, targets) = (&design * design.transpose(), targets.transpose());
        Self {
            moments: &design * &targets,
            design,
            gram,
            targets,
            count,
            precision: (0.1 * scale).powi(-2),
            spent: 0.0,
        }
    }

    fn residuals(&self, coefficients: &DMatrix<f64>) -> DMatrix<f64> {
        self.targets.columns(0, coefficients.ncols()) - (coefficients.transpose() * &self.design).transpose()
    }

    fn freedom(&self) -> f64 {
        (self.count - self.spent).max(0.15 * self.count).max(1e-9)
    }

    fn learn(&mut self, coefficients: &DMatrix<f64>, covariance: &DMatrix<f64>, finest: f64) {
        self.spent = self.precision * covariance.dot(&self.gram);
        let squares = self.residuals(coefficients).norm_squared() / coefficients.ncols() as f64;
        self.precision = (self.freedom() / squares).min(finest.powi(-2));
    }
}
