//! The models that jobs and the command line know by name.

use crate::{
    error::{Error, Result},
    fit::{Delayed, Family, Identity, Model, ModelRequest, NON_DECISION, Parameter, SharedModel},
    people::{AddmModel, Glam, OptimalSampling},
    trial::{Dataset, Gaze, Subset},
};
use std::{collections::HashSet, ops::Deref, sync::Arc};

/// Named kinds of model. The default has the built-in ones, and the one added last serves where none is named.
#[derive(Clone)]
pub struct Registry {
    /// The default first.
    families: Vec<Arc<dyn Family>>,
}

/// A model from a [`Registry`].
#[derive(Clone)]
pub struct NamedModel {
    family: Arc<dyn Family>,
    model: SharedModel,
}

/// A family of one.
struct Only {
    name: String,
    description: String,
    model: SharedModel,
}

impl Default for Registry {
    fn default() -> Self {
        Self { families: Vec::new() }
            .with(Glam::default())
            .with(AddmModel::new(&[], Subset::All))
            .with(OptimalSampling::new())
    }
}

impl Registry {
    /// Adds a `family`, in place of any other of its name.
    #[must_use]
    pub fn with(mut self, family: impl Family + 'static) -> Self {
        self.families.retain(|known| known.name() != family.name());
        self.families.insert(0, Arc::new(family));
        self
    }

    /// Adds a `model` that has no options, under a `name` and a line of help.
    #[must_use]
    pub fn with_model(self, name: &str, description: &str, model: impl Model + Send + 'static) -> Self {
        self.with(Only { name: name.into(), description: description.into(), model: Arc::new(model) })
    }

    /// Every family, the default first.
    pub fn families(&self) -> impl Iterator<Item = &dyn Family> {
        self.families.iter().map(|family| &**family)
    }

    /// Every parameter that a model of `family` can have.
    pub fn parameters_of(family: &dyn Family) -> Vec<Parameter> {
        let named = family.optional_parameters().into_iter().map(String::from).collect();
        family.build(&ModelRequest { named, ..ModelRequest::default() }).map_or(Vec::new(), |model| model.parameters())
    }

    /// The model of the family `name`, or of the default one, that `request` asks for.
    pub fn model(&self, name: Option<&str>, request: &ModelRequest<'_>) -> Result<NamedModel> {
        let family = name.map_or(Ok(&self.families[0]), |name| self.family(name))?;
        Self::check_names(&**family)?;
        match request.options.keys().find(|&given| family.options().iter().all(|own| own.name != *given)) {
            Some(foreign) => Err(self.misplaced(foreign)),
            None => {
                let model = family.build(request)?;
                // Shares come with no time on the items, so the rest of a response time cannot be measured.
                let hides_it =
                    |dataset: &Dataset| dataset.gaze() == Gaze::Shares && !model.roles(dataset).is_given_gaze;
                let is_timed = request.names(NON_DECISION) || request.datasets.iter().any(hides_it);
                Ok(NamedModel::new(family, model, is_timed))
            }
        }
    }

    /// The model that a job saved.
    pub fn restore(&self, identity: Option<&Identity>) -> Result<NamedModel> {
        let named = identity.and_then(|identity| Some((identity, identity.name()?)));
        let (identity, name) =
            named.ok_or_else(|| Error::Data("the job names no model; open it from the program that made it".into()))?;
        let family = self.family(name).map_err(|_| {
            Error::Data(format!(
                "the job is of the model {name}, which this program lacks; use the program that made it"
            ))
        })?;
        Ok(NamedModel::new(family, family.restore(identity)?, identity.is_timed()))
    }

    /// The error for an option or parameter that the chosen model lacks.
    pub(crate) fn misplaced(&self, name: &str) -> Error {
        let has = |family: &&dyn Family| {
            family.options().iter().any(|own| own.name == name)
                || Self::parameters_of(*family).iter().any(|own| own.name == name)
        };
        match self.families().find(has) {
            Some(owner) => Error::parameter(
                name,
                format!("belongs to another model; leave it out, or use `model` {}", owner.name()),
            ),
            None => Error::parameter(name, "belongs to no model; leave it out"),
        }
    }

    /// Values are found by name, so of two parameters that share one, the second would never count.
    fn check_names(family: &dyn Family) -> Result<()> {
        let mut seen = HashSet::new();
        match Self::parameters_of(family).into_iter().find(|own| !seen.insert(own.name.clone())) {
            Some(Parameter { name, .. }) => {
                Err(Error::Unsupported(format!("{} has two parameters called {name}; rename its own", family.name())))
            }
            None => Ok(()),
        }
    }

    fn family(&self, name: &str) -> Result<&Arc<dyn Family>> {
        self.families.iter().find(|family| family.name() == name).ok_or_else(|| {
            let known = Vec::from_iter(self.families().map(Family::name)).join(", ");
            Error::parameter("model", format!("must be one of {known}, but is {name}"))
        })
    }
}

impl NamedModel {
    /// `model`, with a non-decision time if it `is_timed` and has none of its own.
    fn new(family: &Arc<dyn Family>, model: SharedModel, is_timed: bool) -> Self {
        let lacks_it = is_timed && model.parameters().iter().all(|own| own.name != NON_DECISION);
        Self { family: family.clone(), model: if lacks_it { Arc::new(Delayed::new(model)) } else { model } }
    }

    /// Its name in flags and files.
    pub fn name(&self) -> &str {
        self.family.name()
    }

    /// Its name in a figure.
    pub fn title(&self) -> &str {
        self.family.title()
    }
}

impl Deref for NamedModel {
    type Target = dyn Model;

    fn deref(&self) -> &Self::Target {
        &*self.model
    }
}

impl Family for Only {
    fn name(&self) -> &str {
        &self.name
    }

    fn description(&self) -> &str {
        &self.description
    }

    fn build(&self, _: &ModelRequest<'_>) -> Result<SharedModel> {
        Ok(self.model.clone())
    }

    fn restore(&self, _: &Identity) -> Result<SharedModel> {
        Ok(self.model.clone())
    }
}
