//! A user's model has what a built-in one has.

use crate::{
    common::items::{GammaPoisson, counts},
    glancing::{Glancer, Glancing},
    study::glances,
};
use metamdp::{
    Dataset, Error, Result, Simulator, Subset,
    data::Workspace,
    fit::{FitSettings, Fitting, Model, ModelRequest, OptimalSampling, Parameter, SamplingPolicy, simulated_design},
    job::{Division, Job, Outcome, Predictor, Registry},
    observer::{Observer, Status, observe},
    simulate_like,
};
use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

/// The example's model, with a change that only its behaviour shows.
struct Hasty;

impl Model for Hasty {
    fn parameters(&self) -> Vec<Parameter> {
        Glancing.parameters()
    }

    fn simulator(&self, values: &[f64], _: &Dataset, _: u64) -> Result<Box<dyn Simulator>> {
        Ok(Box::new(Glancer { noise: values[0], threshold: 0.9 * values[1] }))
    }
}

fn quick() -> FitSettings {
    FitSettings::new(1).quick(true).simulations(100)
}

#[test]
fn a_folder_never_returns_another_models_fit() {
    let (datasets, folder) = ([glances(2, 2, 1)], tempfile::tempdir().unwrap());
    let run = |model: &dyn Model, name: &str, settings: FitSettings| {
        let fitting = Fitting::new(model, &datasets, settings)?;
        fitting.run(&Workspace::open(folder.path().join(name), &fitting.record(), None)?)
    };
    assert_eq!(run(&Glancing, "own", quick()).unwrap(), run(&Glancing, "own", quick()).unwrap());
    assert!(run(&Hasty, "own", quick()).unwrap_err().to_string().contains("model.fingerprint"));

    let model = OptimalSampling::new().effort(0.01);
    let fixed = model.parameters().iter().fold(quick(), |settings, own| settings.fix(&own.name, own.default.unwrap()));
    run(&model, "built-in", fixed.clone()).unwrap();
    assert!(
        run(&model.policy(SamplingPolicy::Pairwise), "built-in", fixed)
            .unwrap_err()
            .to_string()
            .contains("model.policy")
    );
}

/// Cancels at the first sign of progress.
struct Impatient(AtomicBool);

impl Observer for Impatient {
    fn progress(&self, _: Status<'_>) {
        self.0.store(true, Ordering::Relaxed);
    }

    fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

#[test]
fn a_registered_models_job_can_be_cancelled_and_resumed_from_its_folder() {
    let (datasets, folder) = ([glances(2, 2, 1)], tempfile::tempdir().unwrap());
    let registry = Registry::default().with_model("glancing", "", Glancing);
    let job = Job::fit(registry.model(None, &ModelRequest::default()).unwrap(), &datasets, quick(), &[]).unwrap();
    let cancelled =
        observe(Arc::new(Impatient(AtomicBool::new(false))), || job.run(Some(folder.path()), &Division::Whole));
    assert!(matches!(cancelled, Err(Error::Cancelled)));

    let resumed = Job::open(folder.path(), &registry).unwrap().run(Some(folder.path()), &Division::Whole).unwrap();
    assert!(matches!(&resumed, Outcome::Fit { model, .. } if model == "glancing"));
    assert_eq!(resumed.to_json(), job.run(None, &Division::Whole).unwrap().to_json());
    Predictor::load(folder.path(), &registry).unwrap().predict(&datasets[0], Subset::Odd, Some(1), 1).unwrap();
    for other in [Registry::default(), Registry::default().with_model("glancing", "", Hasty)] {
        assert!(Predictor::load(folder.path(), &other).err().unwrap().to_string().contains("glancing"));
    }
}

#[test]
fn reweighting_serves_any_item_that_gives_its_density() {
    use metamdp::fit::{DatasetLikelihood, LikelihoodSettings};
    let model = OptimalSampling::of("coins", [], |_| {
        metamdp::Table::new(&[0.2, 0.5, 0.8], &[0.3, 0.4, 0.3], &[[0.8, 0.2], [0.5, 0.5], [0.2, 0.8]])
    });
    let (model, values) = (model.effort(0.01).max_samples(12), [0.02, 0.02, 100.0, 0.8]);
    let design = simulated_design(2, 1)
        .unwrap()
        .filtered(|trial| trial.id() <= 4 && trial.ratings().iter().all(|own| own % 3.0 == 0.0))
        .unwrap();
    let dataset = simulate_like(&model.simulator(&values, &design, 1).unwrap(), &design, 10, 2).unwrap();
    let [reweighted, direct] = ["reweight", "direct"].map(|method| {
        let settings =
            LikelihoodSettings { method: Some(method.into()), simulations: Some(3000), ..Default::default() };
        DatasetLikelihood::new(&model, &values, &dataset, &settings, 3).unwrap()
    });
    let gap = (reweighted.log_likelihood - direct.log_likelihood).abs();
    assert!(
        gap < 4.0 * reweighted.se.hypot(direct.se) && direct.log_likelihood > direct.baseline.unwrap() + 100.0,
        "{reweighted:?} {direct:?}"
    );
}

#[test]
fn ratings_map_into_the_support_of_any_item() {
    let shape = Parameter::new("shape", 1.0, 8.0);
    let model =
        OptimalSampling::of("counts", [shape], |values| Ok(GammaPoisson { shape: values.named("shape")?, ..counts() }));
    let (model, design) = (model.effort(0.01).max_samples(5), glances(2, 1, 1));
    let agent = model.tracer(&[1.0, 0.05, 0.05, 100.0, 1.0], &design, 1).unwrap().unwrap();
    let mut values = Vec::new();
    let trial = metamdp::Trial::new(&[0.0, design.rating_mean() + design.rating_sd()], 0, []).unwrap();
    agent
        .trace(&trial, 0, &mut metamdp::SimRng::new(1), &mut |items| {
            values = items.iter().map(|item| item.value).collect()
        })
        .unwrap();
    // The prior has mean and spread 1, and nothing below 0.
    approx::assert_relative_eq!(values[..], [0.05, 2.0][..], max_relative = 1e-9);
}
