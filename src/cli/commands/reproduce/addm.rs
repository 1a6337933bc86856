//! Figures B and C: the aDDM's choice biases beside people's.

use super::Flags;
use crate::{
    behaviour::addm::{Addm, FixationProcess, Parameters, every_combination},
    cli::context::Context,
    error::{Error, Result},
    fit::simulated_dataset,
    report::{Measure, Study},
    rng::SimRng,
    trial::{Dataset, simulate_like},
};

const MEASURES: [&str; 4] = ["last_fixated_chosen", "advantage_before_last", "choice_by_time", "first_fixated_chosen"];

/// The widest gap between two items' ratings that Krajbich, Armel & Rangel (2010) simulate.
const MAX_GAP: f64 = 5.0;

pub fn run(items: usize, flags: &Flags, context: &Context) -> Result<()> {
    let [of_data, of_trials, of_bootstrap] = [0, 1, 2].map(|part| SimRng::subseed(context.seed(), part));
    let letter = if items == 2 { 'b' } else { 'c' };
    let study = if flags.data.is_given() {
        Study::new(of_this_size(flags.data.read()?, items, letter)?.select(flags.data.subset().unwrap_or_default())?)
    } else {
        Study::of_simulated(simulated_dataset(items, of_data)?)
    };
    let addm = Addm::new(Parameters::PUBLISHED, FixationProcess::of(study.people())?);
    let design = every_combination(study.people(), (items == 2).then_some(MAX_GAP))?;
    let repeats = if flags.quick { 30_000_usize } else { 300_000 }.div_ceil(design.trials().len());
    let title = format!("Figure {}: the aDDM beside {}", letter.to_ascii_uppercase(), study.people().name());
    let study = study.with_simulated("aDDM (published)", simulate_like(&addm, &design, repeats, of_trials)?)?;
    let measures = MEASURES.into_iter().map(Measure::named).collect::<Result<Vec<_>>>()?;
    flags.save(&study.figure(title, measures, of_bootstrap).columns(2), letter, "", context)
}

fn of_this_size(mut datasets: Vec<Dataset>, items: usize, letter: char) -> Result<Dataset> {
    datasets.retain(|dataset| dataset.items() == items);
    match <[Dataset; 1]>::try_from(datasets) {
        Ok([only]) => Ok(only),
        Err(found) => Err(Error::Data(format!(
            "figure {letter} needs one data set of {items} items, and the files hold {}; name one such file",
            found.len()
        ))),
    }
}
