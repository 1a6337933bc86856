//! Figure A: parameter recovery from all the trials, and from one subject's worth of each data set.

use super::Flags;
use crate::{
    cli::{context::Context, jobs::Job, predictor::BuiltIn},
    error::Result,
    fit::{Design, FitSettings, OptimalSampling, Recovering, RecoverySettings, simulated_dataset},
    trial::Dataset,
};

/// The trials that one subject of the paper has to fit.
const TRIALS_A_SUBJECT: usize = 50;

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let folder = Job::figure_folder(&flags.out, 'a', flags.quick);
    let seed = Job::seed_for(&folder, context)?;
    let datasets = if flags.data.is_given() {
        flags.data.read()?
    } else {
        vec![simulated_dataset(2, seed)?, simulated_dataset(3, seed)?]
    };
    let of_one_subject = |(index, dataset): (usize, &Dataset)| {
        Design::new(format!("{TRIALS_A_SUBJECT} trials of {} items", dataset.items()))
            .dataset(index)
            .trials(TRIALS_A_SUBJECT)
    };
    let designs = [Design::new("all trials")].into_iter().chain(datasets.iter().enumerate().map(of_one_subject));
    let (truths, points) = if flags.quick { (32, 96) } else { (1024, 1024) };
    let points = flags.points.unwrap_or(points);
    let settings = flags.data.subset().into_iter().fold(FitSettings::new(seed), FitSettings::trials);
    let settings = RecoverySettings::new(truths, settings.points(points).quick(flags.quick)).designs(designs);
    let model = BuiltIn::OptimalSampling(OptimalSampling::new());
    let record = Recovering::new(model.model(), &datasets, settings)?.record();
    Job::FigureA { model, record }.run(&folder, &datasets, &flags.data.paths(), &flags.division)?.show(context)
}
