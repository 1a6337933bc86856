//! From models and data sets to a report.

use super::{Predictor, Registry};
use crate::{
    error::{Error, Result},
    files::Table,
    fit::{ModelRequest, Simulators},
    observer::{Progress, warn},
    report::{Report, Study},
    rng::SimRng,
    trial::{Dataset, Subset},
};
use std::collections::BTreeMap;

/// Some models, and which trials to draw them beside.
pub struct Reporter {
    /// Each model, with its name in the legends.
    pub models: Vec<(String, Predictor)>,
    /// The trials.
    pub trials: Subset,
    /// Whether simulated trials stand in for people's.
    pub is_simulated: bool,
}

impl Registry {
    /// Every model that is drawn without a fit, at its defaults for `datasets` and with a name for the legends.
    pub fn at_defaults(&self, datasets: &[Dataset]) -> Result<Vec<(String, Predictor)>> {
        let request = ModelRequest { datasets, ..ModelRequest::default() };
        let named = |name| {
            let model = self.model(Some(name), &request)?;
            let values = if Self::default().families().any(|built_in| built_in.name() == name) {
                "published"
            } else {
                "defaults"
            };
            Ok((format!("{} ({values})", model.title()), Predictor::at(model, BTreeMap::new(), self)?))
        };
        self.families().filter(|family| family.is_drawn_unfitted()).map(|family| family.name()).map(named).collect()
    }
}

impl Reporter {
    /// Simulates the models. One that cannot take a data set is left out of it, with a note.
    pub fn report(&self, datasets: &[Dataset], seed: u64) -> Result<Report> {
        let failure = |(name, model): &(String, Predictor)| Some(format!("{name}: {}", model.fit()?.failure()?));
        let mut notes = Vec::from_iter(self.models.iter().filter_map(failure));
        notes.push(match self.trials {
            Subset::Even => "Trials with even ids.".to_owned(),
            Subset::Odd => "Trials with odd ids.".to_owned(),
            _ => "All trials.".to_owned(),
        });
        for (name, model) in &self.models {
            datasets.iter().try_for_each(|dataset| model.values(dataset).map(drop))?;
            notes.extend(model.notes(datasets).iter().map(|note| format!("{name}: {note}")));
        }
        let (mut studies, progress) =
            (Vec::new(), Progress::start("Simulating", (datasets.len() * self.models.len()) as u64));
        for (index, dataset) in (0..).zip(datasets) {
            let trials = dataset.select(self.trials)?;
            let mut study = if self.is_simulated { Study::of_simulated(trials) } else { Study::new(trials) };
            for (name, model) in &self.models {
                match self.add(study.clone(), name, model, dataset, SimRng::subseed(seed, index)) {
                    Ok(longer) => study = longer,
                    Err(why @ (Error::Data(_) | Error::Unsupported(_) | Error::TooLarge(_))) => {
                        let note = format!("{name} is left out of {}: {why}.", dataset.name());
                        warn(&note);
                        notes.push(note);
                    }
                    Err(error) => return Err(error),
                }
                progress.advance(1)?;
            }
            studies.push(study);
        }
        let with_values = |report: Report, (name, model): &(String, Predictor)| match model.fit() {
            Some(fit) => Ok(report.with_fit(name, fit)),
            None => Ok(report.with_estimates(name, values_table(model, datasets)?)),
        };
        let mut report = self
            .models
            .iter()
            .try_fold(notes.into_iter().fold(Report::new(studies), Report::with_note), with_values)?;
        drop(progress);
        for (name, model) in &self.models {
            for study in datasets.iter().enumerate() {
                model.add_sequences(&mut report, name, study, self.trials, SimRng::subseed(seed, study.0 as u64))?;
            }
        }
        Ok(report)
    }

    fn add(&self, study: Study, name: &str, model: &Predictor, dataset: &Dataset, seed: u64) -> Result<Study> {
        // A model that shows its beliefs searches for its policies once, for its trials and for their map.
        let tracer = model.tracer(dataset, seed)?;
        let simulators = match &tracer {
            Some(tracer) => Simulators::of(&**tracer, dataset, study.people())?,
            None => model.simulators(dataset, self.trials, 1, seed)?,
        };
        let simulated = simulators.simulate(study.repeats(), SimRng::subseed(seed, 0))?;
        let study = study.with_simulated(name, simulated)?.given_gaze(model.model().roles(dataset).is_given_gaze);
        match &tracer {
            Some(tracer) => study.with_policy(name, &**tracer, seed),
            None => Ok(study),
        }
    }
}

/// A row a parameter, with a column for each data set if their values differ.
fn values_table(model: &Predictor, datasets: &[Dataset]) -> Result<Table> {
    let mut all =
        datasets.iter().map(|dataset| Ok((dataset.name(), model.values(dataset)?))).collect::<Result<Vec<_>>>()?;
    if all.iter().all(|own| own.1 == all[0].1) {
        all = Vec::from_iter(all.pop().map(|(_, values)| ("value", values)));
    }
    let mut table = Table::new(["parameter"].into_iter().chain(all.iter().map(|own| own.0)));
    for (index, (name, _)) in all.iter().take(1).flat_map(|own| own.1.pairs()).enumerate() {
        table.push([name.into()].into_iter().chain(all.iter().map(|own| own.1[index].into())));
    }
    Ok(table)
}
