//! The tabulated engine: BMPS on any items, with curves in place of integrals.
//!
//! BMPS needs two curves of each item's belief, myopic and item VOI against any rival; the slope of the second is
//! the cdf, which gives full VOI. Measured from the mean in spreads, those curves are the belief's shape, and
//! shapes repeat. A seeded pilot shows how: with the count alone, smoothly along the mean or the spread, or in
//! beliefs that recur exactly. A belief that none of these covers is integrated.
//!
//! Curves are fitted when first wanted. Each is a function of the prior or of its own belief, never of what was met
//! before, so results depend neither on threads nor on earlier work.

mod board;
mod curve;
mod episodes;
mod exact;
mod fit;
mod full;
mod item;
mod layer;
mod likeness;
mod memory;
mod pilot;
pub(crate) mod probe;
mod seat;
mod shape;
mod survey;
#[cfg(test)]
mod tests;

use crate::{
    error::{Error, Result},
    item::{ItemBelief, ItemRequest},
    math::argmax::Leaders,
    mdp::{Engine, Offer},
    observer::Progress,
};
use episodes::{Episodes, Policies};
use full::FullVoi;
use item::ItemTables;
use pilot::{Pilot, WALKS};
use probe::Probe;
use shape::Standing;
use std::{
    fmt,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

/// The most that a feature from the tables differs from the exact one, in spreads.
pub(crate) const ACCURACY: f64 = 2e-4;

/// What all of a model's tables may take. It leaves the allocator a margin below 200 MB.
const BYTES: usize = 170_000_000;

/// Where a model keeps its tables. They are built when first wanted, and shared with its clones.
#[derive(Clone, Default)]
pub(crate) struct Store {
    own: OnceLock<Tables>,
    /// The last that were built by any model that shares this.
    shared: Arc<Mutex<Option<Arc<Kinds>>>>,
}

/// The tables of each item of a model.
#[derive(Clone)]
pub(crate) struct Tables {
    kind_of: Vec<usize>,
    kinds: Arc<Kinds>,
}

/// The tables of each kind of item.
struct Kinds {
    tables: Vec<ItemTables>,
    /// All that they depend on: the identity of each kind, and the sample limit.
    made_for: (Vec<u64>, usize),
    /// Why they are of no use, if they are not.
    obstacle: Option<&'static str>,
}

/// Myopic and item VOI for each item, and full VOI.
pub(crate) struct Tabulated {
    #[cfg_attr(not(feature = "laws"), allow(dead_code, reason = "only the laws read it"))]
    pub items: Vec<[f64; 2]>,
    pub full: f64,
}

impl Store {
    /// An empty store, which takes this one's tables if they suit its model.
    pub fn sibling(&self) -> Self {
        Self { own: OnceLock::new(), shared: self.shared.clone() }
    }

    /// The offer of this engine, for the model whose store this is.
    pub fn offer<'a, I: ItemBelief>(&'a self, request: ItemRequest<'a, I>) -> Offer<'a> {
        Offer::new(Engine::Tables, "they stand in for the integrals of BMPS", move || {
            let policies = Policies::of(&request)?;
            let tables = self.tables(request.priors, request.max_samples)?;
            Ok(Box::new(Episodes::new(request, tables, policies)) as _)
        })
    }

    /// The tables of the model whose store this is; [`Error::Unsupported`] if it can have none.
    pub fn tables<I: ItemBelief>(&self, priors: &[I], max_samples: usize) -> Result<&Tables> {
        if priors.len() < 2 || max_samples == 0 {
            return Err(Error::Unsupported("there is nothing to learn".into()));
        }
        let tables = match self.own.get() {
            Some(tables) => tables,
            None => {
                let pilots = priors.iter().map(|prior| (prior as &dyn Probe, Pilot::new(prior))).collect();
                let built =
                    self.build(pilots, max_samples, &|| I::voi_full(&[priors[0].clone(), priors[0].clone()]))?;
                self.own.get_or_init(|| built)
            }
        };
        tables.kinds.obstacle.map_or(Ok(tables), |obstacle| Err(Error::Unsupported(obstacle.into())))
    }

    /// `full_of_two` gives the exact full VOI of two items like the first.
    fn build(
        &self,
        priors: Vec<(&dyn Probe, Pilot)>,
        max_samples: usize,
        full_of_two: &dyn Fn() -> f64,
    ) -> Result<Tables> {
        let (mut identities, mut firsts, mut kind_of) = (Vec::new(), Vec::new(), Vec::new());
        for (prior, pilot) in priors {
            let identity = identity(prior, &pilot, max_samples);
            kind_of.push(identities.iter().position(|&known| known == identity).unwrap_or_else(|| {
                identities.push(identity);
                firsts.push((prior, pilot));
                firsts.len() - 1
            }));
        }
        let (made_for, mut shared) =
            ((identities, max_samples), self.shared.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(kinds) = shared.clone().filter(|kinds| kinds.made_for == made_for) {
            return Ok(Tables { kind_of, kinds });
        }
        let (progress, bytes) = (Progress::start("Building tables", firsts.len() as u64), BYTES / firsts.len());
        let build = |(prior, pilot)| progress.advance(1).map(|()| ItemTables::new(prior, pilot, max_samples, bytes));
        let tables: Vec<ItemTables> = firsts.into_iter().map(build).collect::<Result<_>>()?;
        let obstacle = obstacle(&tables, max_samples, full_of_two());
        Ok(Tables { kind_of, kinds: shared.insert(Arc::new(Kinds { tables, made_for, obstacle })).clone() })
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

/// A number that only priors with the same future share.
fn identity(prior: &dyn Probe, pilot: &Pilot, max_samples: usize) -> u64 {
    let mut walk = pilot.walk(0, 0);
    (0..max_samples.min(16)).fold(prior.fingerprint(), |identity, _| {
        walk.step();
        walk.belief().map_or(identity, |belief| belief.place().mixed_into(identity))
    })
}

/// Why tables would be no faster than integrals, or would not agree with them. `full` is the exact full VOI of two
/// items of the first kind.
fn obstacle(kinds: &[ItemTables], max_samples: usize, full: f64) -> Option<&'static str> {
    if !kinds.iter().any(|kind| kind.prior().shape.is_known()) {
        return Some("no curve could be fitted to the prior");
    }
    if !kinds.iter().any(|kind| kind.covers(4.min(max_samples - 1))) {
        return Some("beliefs seldom recur, and their count with their mean or spread does not settle their shape");
    }
    let pair = [kinds[0].prior(), kinds[0].prior()];
    let is_full_right =
        tabulate(&pair).is_none_or(|of_pair| (of_pair.full - full).abs() <= ACCURACY * pair[0].place.spread);
    let is_right =
        |kind: &ItemTables| [0, 1, 4].into_iter().filter(|&count| count < max_samples).all(|count| agrees(kind, count));
    (!(is_full_right && kinds.iter().all(is_right)))
        .then_some("they disagree with the exact features; run `laws::check` on the model")
}

/// Whether the tables give the features of a belief that the pilot did not meet, if they give any.
fn agrees(kind: &ItemTables, count: usize) -> bool {
    let walk = kind.pilot.walk(WALKS + count, count);
    let Some(belief) = walk.belief() else { return true };
    let (place, standing) = (belief.place(), standing(kind, belief, count));
    let is_near = |rival| {
        let exact = [belief.myopic_against(rival), belief.item_against(rival)];
        standing
            .features(rival)
            .into_iter()
            .flatten()
            .zip(exact)
            .all(|(tabulated, exact)| (tabulated - exact).abs() <= ACCURACY * place.spread)
    };
    [-0.13, 0.71].map(|z| place.level(z)).into_iter().all(is_near)
}

fn standing<'t>(kind: &'t ItemTables, belief: &dyn Probe, count: usize) -> Standing<'t> {
    if count == 0 {
        return kind.prior();
    }
    let mut standing = Standing::at(belief.place());
    kind.follow(&mut standing, belief, belief.place(), count);
    standing
}

fn tabulate(items: &[Standing<'_>]) -> Option<Tabulated> {
    let leaders = Leaders::of(items.iter().map(|item| item.place.mean));
    let each =
        items.iter().enumerate().map(|(index, item)| item.features(leaders.rival(index))).collect::<Option<_>>()?;
    Some(Tabulated { items: each, full: FullVoi::default().narrow(items, leaders, None) })
}

impl Tables {
    #[inline]
    fn of(&self, item: usize) -> &ItemTables {
        &self.kinds.tables[self.kind_of[item]]
    }

    /// The features of `beliefs`, after so many samples of each; `None` if any of them would be integrated.
    #[cfg(feature = "laws")]
    pub fn features<I: ItemBelief>(&self, beliefs: &[I], counts: &[usize]) -> Option<Tabulated> {
        let of_item = |item: usize| standing(self.of(item), &beliefs[item], counts[item]);
        tabulate(&(0..beliefs.len()).map(of_item).collect::<Vec<_>>())
    }
}
