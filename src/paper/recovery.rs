//! Figure A: parameter recovery from all the trials, and from one subject's worth of each data set.

use crate::{
    error::Result,
    fit::{Design, Estimator, FitSettings, RecoverySettings},
    people::simulated_dataset,
    trial::Dataset,
};

/// The name of the model that Figure A recovers.
pub const RECOVERED_MODEL: &str = "optimal-sampling";
/// The trials that one subject of the paper has to fit.
const TRIALS_A_SUBJECT: usize = 50;

/// Simulated data sets of two and three items, for Figure A without people's.
pub fn recovery_data(seed: u64) -> Result<Vec<Dataset>> {
    [2, 3].into_iter().map(|items| simulated_dataset(items, seed)).collect()
}

/// The designs of Figure A, fitted by the paper's estimator on so many Sobol `points`.
pub fn recovery_settings(
    datasets: &[Dataset],
    fit: FitSettings,
    points: Option<usize>,
    quick: bool,
) -> RecoverySettings {
    let of_one_subject = |(index, dataset): (usize, &Dataset)| {
        Design::new(format!("{TRIALS_A_SUBJECT} trials of {} items", dataset.items()))
            .dataset(index)
            .trials(TRIALS_A_SUBJECT)
    };
    let designs = [Design::new("all trials")].into_iter().chain(datasets.iter().enumerate().map(of_one_subject));
    let (truths, default) = if quick { (32, 96) } else { (1024, 1024) };
    let fit = fit.estimator(Estimator::BestPoints).points(points.unwrap_or(default)).quick(quick);
    RecoverySettings::new(truths, fit).designs(designs)
}
