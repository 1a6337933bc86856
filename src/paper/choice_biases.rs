//! Figures B and C: the aDDM's choice biases beside people's.

use crate::{
    behaviour::addm::{Parameters, every_combination},
    error::{Error, Result},
    fit::{Model, Parameter},
    people::{AddmModel, simulated_dataset},
    report::{Figure, Measure, Study},
    rng::SimRng,
    trial::{Dataset, Subset, simulate_like},
};

const MEASURES: [&str; 4] = ["last_fixated_chosen", "advantage_before_last", "choice_by_time", "first_fixated_chosen"];

/// The widest gap between two items' ratings that Krajbich, Armel & Rangel (2010) simulate.
const MAX_GAP: f64 = 5.0;

/// Figure B for two `items`, and C for three: on the `trials` of the one data set of that size among `people`, or else
/// on simulated ones.
pub fn choice_biases(
    items: usize,
    people: Option<Vec<Dataset>>,
    trials: Subset,
    quick: bool,
    seed: u64,
) -> Result<Figure> {
    let [of_data, of_trials, of_bootstrap] = [0, 1, 2].map(|part| SimRng::subseed(seed, part));
    let letter = if items == 2 { 'b' } else { 'c' };
    let study = match people {
        Some(datasets) => Study::new(of_this_size(datasets, items, letter)?.select(trials)?),
        None => Study::of_simulated(simulated_dataset(items, of_data)?.select(trials)?),
    };
    let model = AddmModel::new(&[], Subset::All);
    let default = |own: &Parameter| own.default.ok_or_else(|| Error::Data(own.note.clone().unwrap_or_default()));
    let values =
        model.parameters_for(std::slice::from_ref(study.people())).iter().map(default).collect::<Result<Vec<_>>>()?;
    let addm = model.simulator(&values, study.people(), 0)?;
    // The gap is in the units that `d` is.
    let max_gap = MAX_GAP * Parameters::PUBLISHED.d() / values[0];
    let design = every_combination(study.people(), (items == 2).then_some(max_gap))?;
    let repeats = if quick { 30_000_usize } else { 300_000 }.div_ceil(design.trials().len());
    let title = format!("Figure {}: the aDDM beside {}", letter.to_ascii_uppercase(), study.people().name());
    let study = study.with_simulated("aDDM (published)", simulate_like(&addm, &design, repeats, of_trials)?)?;
    let measures = MEASURES.into_iter().map(Measure::named).collect::<Result<Vec<_>>>()?;
    Ok(study.figure(title, measures, of_bootstrap).columns(2))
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
