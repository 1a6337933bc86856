//! The one place where an engine is chosen.

use crate::{
    error::{Error, Result},
    mdp::{Engine, Offer},
};

/// The engine that is to run.
pub(crate) struct Choice<R> {
    /// Never [`Engine::Auto`].
    pub engine: Engine,
    /// Why, as clauses.
    pub reason: String,
    pub runner: R,
}

/// Takes the first of the `offers` that suits the `wanted` engine and does not decline, or else `reference`.
pub(crate) fn choose<R>(wanted: Engine, offers: Vec<Offer<'_, R>>, reference: impl FnOnce() -> R) -> Result<Choice<R>> {
    let plainly = |reason| Ok(Choice { engine: Engine::Reference, reason, runner: reference() });
    if wanted == Engine::Reference {
        return plainly("it was asked for".into());
    }
    let mut clauses = Vec::new();
    for Offer { engine, merit, start } in offers {
        if wanted != Engine::Auto && wanted != engine {
            continue;
        }
        match start() {
            Ok(runner) => {
                clauses.insert(0, merit.into());
                return Ok(Choice { engine, reason: clauses.join("; "), runner });
            }
            Err(Error::Unsupported(why)) => clauses.push(format!("{engine} cannot run here, because {why}")),
            Err(error) => return Err(error),
        }
    }
    let declined = (!clauses.is_empty()).then(|| clauses.join("; "));
    if wanted == Engine::Auto {
        return plainly(declined.unwrap_or_else(|| "neither the model nor the policy offers another".into()));
    }
    let why = declined.unwrap_or_else(|| format!("{wanted} is offered by neither the model nor the policy"));
    Err(Error::parameter("engine", format!("{why}; use auto or reference")))
}
