//! The optimum when only one item can be sampled, against a rival that is known.

use super::{
    grid::{Grid, Kernel, Span},
    problem,
};
use crate::{
    error::Result,
    models::{Gaussian, Selection},
};

/// In the problem's units.
const SPACING: f64 = 0.01;

/// What sampling the item is worth above stopping, before that sample's cost.
pub(in crate::exact) struct OneItemGains {
    unit: f64,
    by_count: Vec<Grid>,
}

impl OneItemGains {
    pub fn new(mdp: &Selection<Gaussian>) -> Result<Self> {
        let problem = problem(mdp, 2)?;
        let (unit, column) = (problem.unit(), Span::default());
        let cost = (problem.costs.sample_cost() / unit) as f32;
        let (mut value, mut by_count) = (Grid::from_fn(column, column, |_, _| 0.0), Vec::new());
        for count in (0..problem.max_samples).rev() {
            let gain = value.before_sample(&Kernel::new(problem.move_sd(count), SPACING));
            value =
                Grid::from_fn(gain.leads, column, |lead, _| (gain.at(lead, 0) - cost).max(0.0)).trimmed(1e-9, |x| x);
            by_count.push(gain);
        }
        by_count.reverse();
        Ok(Self { unit, by_count })
    }

    /// After `count` samples, with this `lead` over the rival.
    pub fn of(&self, count: usize, lead: f64) -> f64 {
        self.by_count.get(count).map_or(0.0, |gain| self.unit * gain.between(lead / (SPACING * self.unit), 0.0))
    }
}
