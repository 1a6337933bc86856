//! The table that a search fills: the score of every cluster of trials at shared points.

use super::{layout::Analysis, space::Space};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Settings that are scored on the same simulations: one, or several that differ in the swept parameter.
pub(crate) type Point = Vec<Vec<f64>>;

/// A point with its log-likelihoods.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Scored {
    pub values: Point,
    /// For each setting of the point, each column's.
    pub log_likelihoods: Vec<Vec<f64>>,
    /// Each setting's sketch of what the model does there, unless nothing will use it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sketches: Vec<Vec<f32>>,
}

/// One setting of a point.
pub(crate) struct Row {
    pub values: Vec<f64>,
    pub position: Vec<f64>,
    pub scores: Vec<f64>,
    pub sketch: Vec<f32>,
}

impl Row {
    pub fn total(&self, columns: &Range<usize>) -> f64 {
        self.scores[columns.clone()].iter().sum()
    }
}

/// The rows of one point, which share their noise.
pub(crate) type Rows = Vec<Row>;

impl Scored {
    pub fn into_rows(self, space: &Space) -> Rows {
        let mut sketches = self.sketches.into_iter();
        let row = |(values, scores): (Vec<f64>, _)| Row {
            position: space.position(&values),
            values,
            scores,
            sketch: sketches.next().unwrap_or_default(),
        };
        self.values.into_iter().zip(self.log_likelihoods).map(row).collect()
    }
}

/// An analysis, with the columns of the table that each of its blocks has.
#[derive(Clone)]
pub(crate) struct Tabled<'a> {
    pub analysis: &'a Analysis,
    pub columns: Vec<Range<usize>>,
}
