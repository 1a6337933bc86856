//! Figure E: BMPS beside the optimum in the Bernoulli model.

use super::Flags;
use crate::{
    cli::{
        context::Context,
        jobs::{CostGrid, Job},
    },
    error::Result,
};

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let folder = Job::figure_folder(&flags.out, 'e', flags.quick);
    let grid = CostGrid { seed: Job::seed_for(&folder, context)?, quick: flags.quick };
    Job::FigureE(grid).run(&folder, &[], &[], &flags.division)?.show(context)
}
