//! Optimal sampling as users choose it, by name and options.

use super::{
    ItemFamily, OptimalSampling, SamplingPolicy, Settings,
    sequences::{LAPSE, parse_weights},
    unattended::UNATTENDED,
};
use crate::{
    error::{Error, Result},
    fit::{Family, Identity, ModelOption, ModelRequest, SEQUENCE, SharedModel},
    people::scales::length_ms,
    trial::{Dataset, Gaze},
};
use std::sync::Arc;

/// Trials of fewer samples are too short for them, and should have at least the second number.
const FEW_SAMPLES: [f64; 2] = [10.0, 20.0];

impl<F: ItemFamily> Family for OptimalSampling<F> {
    fn name(&self) -> &str {
        self.items.name()
    }

    fn title(&self) -> &str {
        self.items.title()
    }

    fn description(&self) -> &str {
        "Fixations as near-optimal sampling of the items' values"
    }

    fn options(&self) -> Vec<ModelOption> {
        vec![
            ModelOption::new(
                "policy",
                "The policy, as a softmax at beta: the 80 best of a search, the two-item optimum for the leader and \
                 each rival, the exact optimum, or an index for many items [default: bmps]",
                &["bmps", "pairwise", "optimal", "index"],
            ),
            ModelOption::new(
                "optimizer",
                "How to search for BMPS policies; ucb is the paper's way [default: race]",
                &["race", "ucb"],
            ),
            ModelOption::new("weights", "One BMPS policy, in place of a search", &["myopic,item,full,cost"]),
            ModelOption::new(
                "engine",
                "The code that runs episodes [default: auto, the fastest that can]",
                &["auto", "reference"],
            ),
            ModelOption::new(
                "sample_ms",
                "How long a sample takes [default: 100, or less for fast trials without fixations]",
                &[],
            ),
            ModelOption::new(
                "max_samples",
                "The most samples in a trial [default: 199, or more if over 1% of trials would reach that; for sequences, if any would]",
                &[],
            ),
        ]
    }

    fn optional_parameters(&self) -> Vec<&str> {
        [LAPSE].into_iter().chain(self.has_gaussian_items().then_some(UNATTENDED)).collect()
    }

    fn build(&self, request: &ModelRequest<'_>) -> Result<SharedModel> {
        let own = self.settings;
        let is_for_sequences = own.is_for_sequences || request.method.as_deref() == Some(SEQUENCE);
        let settings = Settings {
            policy: request.option("policy")?.unwrap_or(own.policy),
            optimizer: request.option("optimizer")?.unwrap_or(own.optimizer),
            engine: request.option("engine")?.unwrap_or(own.engine),
            sample_ms: request
                .option("sample_ms")?
                .unwrap_or_else(|| suited_sample_ms(own.sample_ms, request.datasets)),
            max_samples: request.option("max_samples")?.or(own.max_samples),
            weights: request.options.get("weights").map(|text| parse_weights(text)).transpose()?.or(own.weights),
            lapse: own.lapse || is_for_sequences || request.names(LAPSE),
            is_for_sequences,
            unattended: request.names(UNATTENDED) && self.has_gaussian_items(),
            ..own
        };
        if settings.policy != SamplingPolicy::Bmps && request.options.contains_key("optimizer") {
            return Err(Error::parameter(
                "optimizer",
                "searches for BMPS policies, and this `policy` is solved; leave it out",
            ));
        }
        if settings.weights.is_some()
            && (settings.policy != SamplingPolicy::Bmps || request.options.contains_key("optimizer"))
        {
            return Err(Error::parameter("weights", "give the policy itself; leave out `policy` and `optimizer`"));
        }
        let mut model = Self { items: self.items.clone(), settings };
        request.datasets.iter().try_for_each(|dataset| model.check_room(dataset))?;
        // The limit is settled once, so that a fit keeps it on any part of its data.
        let limits = request.datasets.iter().map(|dataset| model.sample_limit(dataset)).collect::<Result<Vec<_>>>()?;
        model.settings.max_samples = limits.into_iter().max().or(settings.max_samples);
        Ok(Arc::new(model))
    }

    fn restore(&self, identity: &Identity) -> Result<SharedModel> {
        Ok(Arc::new(Self { items: self.items.clone(), settings: identity.settings()? }))
    }
}

/// The `usual` length of a sample, or a half, a quarter and so on of it. A few samples can split the gaze in only a
/// few ways, which totals and shares do not keep to.
fn suited_sample_ms(usual: f64, datasets: &[Dataset]) -> f64 {
    let summed = datasets.iter().filter(|dataset| dataset.gaze() != Gaze::Sequences);
    match summed.map(|dataset| length_ms(dataset, 0.5) / usual).reduce(f64::max) {
        Some(samples) if samples > 0.0 && samples < FEW_SAMPLES[0] => {
            usual / (FEW_SAMPLES[1] / samples).log2().ceil().exp2()
        }
        _ => usual,
    }
}
