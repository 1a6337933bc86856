//! From built-in models and data sets to a report.

use crate::{
    cli::{jobs::estimates_table, predictor::Predictor},
    error::{Error, Result},
    files::Table,
    observer::{Progress, warn},
    report::{Report, Study},
    rng::SimRng,
    trial::{Dataset, Subset},
};

pub struct Reporter {
    /// Each model, with its name in the legends.
    pub models: Vec<(String, Predictor)>,
    pub trials: Subset,
    /// Whether simulated trials stand in for people's.
    pub is_simulated: bool,
}

impl Reporter {
    pub fn report(&self, datasets: &[Dataset], seed: u64) -> Result<Report> {
        let mut notes = vec![match self.trials {
            Subset::Even => "Trials with even ids.".to_owned(),
            Subset::Odd => "Trials with odd ids.".to_owned(),
            _ => "All trials.".to_owned(),
        }];
        let (mut studies, progress) =
            (Vec::new(), Progress::start("Simulating", (datasets.len() * self.models.len()) as u64));
        for (index, dataset) in (0..).zip(datasets) {
            let trials = dataset.select(self.trials)?;
            let mut study = if self.is_simulated { Study::of_simulated(trials) } else { Study::new(trials) };
            for (name, model) in &self.models {
                let seed = SimRng::subseed(seed, index);
                match model.simulate_like(dataset, self.trials, study.repeats(), seed) {
                    Ok(simulated) => {
                        study = study.with_simulated(name, simulated)?;
                        if let Some(agent) = model.agent(dataset, seed)? {
                            study = study.with_policy(name, &agent, seed)?;
                        }
                    }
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
        let report = notes.into_iter().fold(Report::new(studies), Report::with_note);
        Ok(self.models.iter().fold(report, |report, (name, model)| report.with_estimates(name, estimates(model))))
    }
}

fn estimates(model: &Predictor) -> Table {
    model.fit().map(estimates_table).unwrap_or_else(|| {
        let mut table = Table::new(["parameter", "value"]);
        model.parameters().for_each(|(name, value)| table.push([name.into(), value.into()]));
        table
    })
}
