//! What a job's folder records of it.

use super::{FitSettings, fingerprint::Fingerprint, identity::Identity};
use crate::{
    error::{Error, Result},
    trial::{Dataset, RatingScale},
    workspace::{JobSettings, Workspace},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// Everything that decides a job's result: its model, the settings `S` with every default filled in, and its data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record<S> {
    /// The model. A folder that the library wrote in format 1 has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<Identity>,
    /// The settings.
    pub settings: S,
    /// The data.
    pub datasets: Vec<Fingerprint>,
    /// The scale of each data set's ratings. Format 1 has none, and always took the ratings' own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rating_scales: Vec<Option<SavedScale>>,
}

/// The mean and standard deviation by which ratings were standardised.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SavedScale {
    /// The mean.
    pub mean: f64,
    /// The standard deviation.
    pub sd: f64,
}

impl SavedScale {
    /// That of `dataset`; `None` if its ratings never vary.
    pub(crate) fn of(dataset: &Dataset) -> Option<Self> {
        dataset.rating_scale().ok().map(|scale| Self { mean: scale.origin(), sd: scale.unit() })
    }

    pub(crate) fn pin(self, dataset: Dataset) -> Result<Dataset> {
        Ok(dataset.with_rating_scale(RatingScale::new(self.mean, self.sd)?))
    }
}

impl<S> Record<S> {
    pub(super) fn new(model: &Identity, settings: S, datasets: &[Dataset]) -> Self {
        Self {
            model: Some(model.clone()),
            settings,
            datasets: datasets.iter().map(Fingerprint::of).collect(),
            rating_scales: datasets.iter().map(SavedScale::of).collect(),
        }
    }
}

/// The settings of a job that fits.
pub trait Fits: Clone + PartialEq + Serialize + DeserializeOwned {
    /// The settings of its fits.
    fn fit(&self) -> &FitSettings;

    /// Whether the settings of `other` are these, its fits' apart.
    fn is_otherwise(&self, _other: &Self) -> bool {
        true
    }
}

impl Fits for FitSettings {
    fn fit(&self) -> &FitSettings {
        self
    }
}

impl<S: Fits> Record<S> {
    /// The settings with which format 1 began this job in `workspace`, if it did; an error if the folder is another
    /// model's.
    pub(super) fn earlier(&self, workspace: &Workspace) -> Result<Option<S>> {
        // A caller may have opened the folder with a record of their own making.
        let saved = workspace.path().and_then(|folder| Some((folder, Workspace::settings::<Self>(folder).ok()??)));
        match saved {
            Some((folder, saved)) if !self.has_model_of(&saved) => Err(Error::Data(format!(
                "{} holds a run of another model, or of this one before it was changed; use another folder",
                folder.display()
            ))),
            saved => Ok(saved.map(|(_, saved)| saved.settings).filter(|settings| settings.fit().is_format_1())),
        }
    }

    fn has_model_of(&self, other: &Self) -> bool {
        self.model.iter().zip(&other.model).all(|(own, other)| own.agrees_with(other))
    }
}

impl<S: Fits> JobSettings for Record<S> {
    fn continues(&self, earlier: &Self) -> bool {
        self.settings.fit().continues(earlier.settings.fit())
            && self.settings.is_otherwise(&earlier.settings)
            && self.datasets.iter().map(|own| &own.sha256).eq(earlier.datasets.iter().map(|old| &old.sha256))
            && self.has_model_of(earlier)
    }
}
