//! A model's parameters, declared once. Flags, help, searches, tables and files follow from them.

use crate::error::{Error, Result};
use serde::{Deserialize, Serialize};
use std::{ops::Deref, sync::Arc};

/// The name that every model gives its non-decision time.
pub const NON_DECISION: &str = "non_decision_ms";

/// The scale on which a parameter is searched, on which subjects are normal, and on which effects add.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Scale {
    /// The value itself.
    Linear,
    /// Its natural logarithm, for a positive parameter.
    Log,
    /// Its log odds, for a parameter between 0 and 1.
    Logit,
}

impl Scale {
    /// Where `value` lies on the scale.
    pub fn place(self, value: f64) -> f64 {
        match self {
            Self::Linear => value,
            Self::Log => value.ln(),
            Self::Logit => (value / (1.0 - value)).ln(),
        }
    }

    /// The value at a `place` on the scale.
    pub fn value(self, place: f64) -> f64 {
        match self {
            Self::Linear => place,
            Self::Log => place.exp(),
            Self::Logit => 1.0 / (1.0 + (-place).exp()),
        }
    }
}

/// A parameter, with the range in which a search starts. It is fixed if the two ends are equal.
///
/// ```
/// use metamdp::fit::Parameter;
/// let noise = Parameter::new("noise", 1.0, 6.0).with_limits(0.1, 100.0).with_meaning("The noise of a glance");
/// assert_eq!(noise.default, Some(3.5));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name in flags, settings and results.
    pub name: String,
    /// The lower end of the range.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) limits: Option<[f64; 2]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) scale: Option<Scale>,
    /// What it stands for, as a line of help.
    #[serde(skip)]
    pub meaning: String,
    /// Its value where none is given or fitted; `None` if no value suits the data at hand.
    #[serde(skip)]
    pub default: Option<f64>,
    /// What a user should know about it, given the data at hand.
    #[serde(skip)]
    pub note: Option<String>,
}

impl Parameter {
    /// The parameter `name`, which stays from `low` to `high` and is halfway by default.
    pub fn new(name: impl Into<String>, low: f64, high: f64) -> Self {
        let (name, default) = (name.into(), Some(0.5 * (low + high)));
        Self { name, low, high, limits: None, scale: None, meaning: String::new(), default, note: None }
    }

    /// Lets a fit widen the range as far as these hard limits, where the data lead it.
    #[must_use]
    pub fn with_limits(self, lowest: f64, highest: f64) -> Self {
        Self { limits: Some([lowest, highest]), ..self }
    }

    /// Sets the [`scale`](Self::scale).
    #[must_use]
    pub fn with_scale(self, scale: Scale) -> Self {
        Self { scale: Some(scale), ..self }
    }

    /// Sets the line of help.
    #[must_use]
    pub fn with_meaning(self, meaning: impl Into<String>) -> Self {
        Self { meaning: meaning.into(), ..self }
    }

    /// Sets the default. With `None` a user must give a value, and is shown the note as the reason.
    #[must_use]
    pub fn with_default(self, default: impl Into<Option<f64>>) -> Self {
        Self { default: default.into(), ..self }
    }

    /// Sets the note, which is shown with a fit and wherever the default is used.
    #[must_use]
    pub fn with_note(self, note: impl Into<Option<String>>) -> Self {
        Self { note: note.into(), ..self }
    }

    /// Whether it has a range to search.
    pub fn is_free(&self) -> bool {
        self.low < self.high
    }

    /// The lowest and highest value that a fit may give it.
    pub fn limits(&self) -> [f64; 2] {
        self.limits.unwrap_or([self.low, self.high])
    }

    /// The scale that was set, if it can hold the limits. Otherwise it is log if they are positive, or linear.
    pub fn scale(&self) -> Scale {
        let holds = |scale: &Scale| self.limits().iter().all(|&limit| scale.place(limit).is_finite());
        self.scale.into_iter().chain([Scale::Log]).find(holds).unwrap_or(Scale::Linear)
    }

    /// `value`, moved by `shift` along the scale and kept within the limits.
    pub fn shifted(&self, value: f64, shift: f64) -> f64 {
        let (scale, [lowest, highest]) = (self.scale(), self.limits());
        if shift == 0.0 { value } else { scale.value(scale.place(value) + shift).max(lowest).min(highest) }
    }

    /// A value inside the range but off its middle, where a change to the model is less likely to cancel. Saved
    /// fingerprints depend on it.
    pub(crate) fn off_centre(&self) -> f64 {
        self.low + 0.37 * (self.high - self.low)
    }

    /// Only what a job saves of it.
    pub(crate) fn as_saved(&self) -> Self {
        Self { meaning: String::new(), default: None, note: None, ..self.clone() }
    }
}

/// The place of the parameter called `name`; an error that lists the others if there is none.
pub(crate) fn place_of(parameters: &[Parameter], name: &str) -> Result<usize> {
    parameters
        .iter()
        .position(|known| known.name == name)
        .ok_or_else(|| lacks(name, parameters.iter().map(|p| &p.name)))
}

fn lacks<'a>(name: &str, known: impl Iterator<Item = &'a String>) -> Error {
    let known: Vec<&str> = known.map(String::as_str).collect();
    Error::Unsupported(format!("the model has no parameter \"{name}\"; it has {}", known.join(", ")))
}

/// A value for each of a model's parameters, by name or, as a slice, in their order.
#[derive(Clone, Debug, PartialEq)]
pub struct Values {
    names: Arc<[String]>,
    numbers: Vec<f64>,
}

impl Values {
    /// These `numbers` for `parameters`; an error unless there is one for each.
    pub fn new(parameters: &[Parameter], numbers: &[f64]) -> Result<Self> {
        if parameters.len() != numbers.len() {
            let (wanted, given) = (parameters.len(), numbers.len());
            let problem = format!("must have one entry for each of the {wanted} parameters, but has {given}");
            return Err(Error::parameter("values", problem));
        }
        Ok(Self { names: parameters.iter().map(|known| known.name.clone()).collect(), numbers: numbers.to_vec() })
    }

    /// The value of the parameter `name`.
    pub fn named(&self, name: &str) -> Result<f64> {
        self.pairs().find(|pair| pair.0 == name).map(|pair| pair.1).ok_or_else(|| lacks(name, self.names.iter()))
    }

    /// Each name with its value.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, f64)> {
        self.names.iter().map(String::as_str).zip(self.numbers.iter().copied())
    }
}

impl Deref for Values {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        &self.numbers
    }
}
