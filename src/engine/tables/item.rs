//! The tables of one kind of item: how the shape of each of its beliefs is found.

use super::{
    layer::{Layer, Source},
    memory::Memory,
    pilot::{Pilot, WALKS, Walk},
    probe::{Place, Probe},
    shape::{Curves, Shape, Standing, Texture},
    survey,
};
use std::sync::{Mutex, OnceLock, PoisonError};

/// Beliefs with a higher count are integrated, unless they are remembered.
const MAX_COUNTS: usize = 4096;

/// How the shapes of an item's beliefs are found.
enum Method {
    /// One for each count.
    ByCount(Vec<OnceLock<Option<Curves>>>),
    /// One for each belief.
    Remembered(Memory),
    /// Interpolated for each count, and failing that remembered where beliefs recur.
    Layered(Layers),
}

struct Layers {
    layers: Vec<OnceLock<Layer>>,
    /// The walks, at the highest count so far, and that count.
    frontier: Mutex<(Vec<Box<dyn Walk>>, usize)>,
    /// The knots that all the layers may have.
    knots: f64,
    memory: Memory,
}

pub struct ItemTables {
    pub pilot: Pilot,
    texture: Texture,
    prior: (Place, Option<Curves>, u64),
    method: Method,
    /// The most that the curves of a pilot's belief may take.
    curve_bytes: usize,
    /// Whether a belief is known by the one before it and its place.
    is_known_by_step: bool,
}

impl ItemTables {
    /// Tables of at most so many `bytes`, for the beliefs that follow from `prior` by fewer samples than `counts`.
    pub fn new(prior: &dyn Probe, pilot: Pilot, counts: usize, bytes: usize) -> Self {
        let (texture, key) = (survey::texture(prior, &pilot), prior.fingerprint());
        let curves = Curves::fit(prior, texture);
        // Later beliefs can take more pieces than the prior, but seldom many more.
        let curve_bytes = 2 * curves.as_ref().map_or(0, Curves::bytes).max(1500);
        let each = curve_bytes + 2 * size_of::<Curves>();
        let method = if survey::count_settles_shape(&pilot, counts) {
            Method::ByCount(empty(counts.min(MAX_COUNTS).min(bytes / each)))
        } else if texture.has_few_outcomes && !texture.has_discrete_values {
            // Fitting a smooth cdf costs no more than integrating it, so nothing is lost if a belief never recurs.
            Method::Remembered(Memory::new(bytes, texture))
        } else {
            let knots = bytes / 3 * 2 / each;
            let layers = empty(counts.min(MAX_COUNTS).min(knots / 24));
            Method::Layered(Layers {
                layers,
                frontier: Mutex::default(),
                knots: knots as f64,
                memory: Memory::new(bytes / 3, texture),
            })
        };
        let may_step = texture.has_few_outcomes && !matches!(method, Method::ByCount(_));
        let is_known_by_step = may_step && survey::steps_settle_beliefs(key, &pilot, counts);
        Self { is_known_by_step, prior: (prior.place(), curves, key), curve_bytes, pilot, texture, method }
    }

    /// Sets `standing` to that of the prior.
    #[inline(always)]
    pub fn restart<'t>(&'t self, standing: &mut Standing<'t>) {
        let (place, curves, key) = &self.prior;
        (standing.place, standing.key) = (*place, *key);
        standing.keep(curves.as_ref());
    }

    pub fn prior(&self) -> Standing<'_> {
        let mut standing = Standing::at(self.prior.0);
        self.restart(&mut standing);
        standing
    }

    /// Moves `standing` on to `belief`, which is at `place` after `count` samples. It must be the standing before
    /// the last of them, or have no key.
    #[inline(always)]
    pub fn follow<'t>(&'t self, standing: &mut Standing<'t>, belief: &dyn Probe, place: Place, count: usize) {
        let before = Some(std::mem::take(&mut standing.key)).filter(|&key| self.is_known_by_step && key != 0);
        standing.place = place;
        match &self.method {
            Method::Remembered(memory) => memory.recall(standing, belief, before),
            _ if !place.is_resolved() => standing.keep(None),
            Method::ByCount(all) => {
                let fitted = all.get(count).map(|curves| curves.get_or_init(|| self.source(count).curves(0)));
                standing.keep(fitted.and_then(Option::as_ref));
            }
            Method::Layered(layers) => layers.follow(self.source(count), standing, belief, before),
        }
    }

    #[inline(always)]
    fn source(&self, count: usize) -> Source<'_> {
        Source { pilot: &self.pilot, texture: self.texture, count, bytes: self.curve_bytes }
    }

    /// Whether most beliefs after `count` samples are likely to have a shape.
    pub fn covers(&self, count: usize) -> bool {
        let Method::Layered(layers) = &self.method else { return true };
        layers.layer(self.source(count)).is_some_and(|layer| layer.has_knots() || layer.beliefs_recur)
    }
}

fn empty<T>(count: usize) -> Vec<OnceLock<T>> {
    (0..count).map(|_| OnceLock::new()).collect()
}

impl Layers {
    fn follow<'t>(&'t self, source: Source<'_>, standing: &mut Standing<'t>, belief: &dyn Probe, before: Option<u64>) {
        let Some(layer) = self.layer(source) else { return standing.keep(None) };
        match layer.blend(source, standing.place) {
            Some(blend) => standing.shape = Shape::Blended(blend),
            None if layer.beliefs_recur => self.memory.recall(standing, belief, before),
            None => standing.keep(None),
        }
    }

    #[inline]
    fn layer(&self, source: Source<'_>) -> Option<&Layer> {
        Some(self.layers.get(source.count)?.get_or_init(|| {
            // Early counts are met most, and their shapes vary most.
            let share = |count: usize| (count as f64 + 16.0).recip();
            let knots = self.knots * share(source.count) / (0..self.layers.len()).map(share).sum::<f64>();
            Layer::new(source, &self.places(source), knots as usize)
        }))
    }

    /// Where each walk is after the count of `source`. Layers are mostly wanted in order, so walks seldom start anew.
    fn places(&self, Source { pilot, count, .. }: Source<'_>) -> Vec<Option<Place>> {
        let (walks, reached) = &mut *self.frontier.lock().unwrap_or_else(PoisonError::into_inner);
        if walks.is_empty() || *reached > count {
            (*walks, *reached) = ((0..WALKS).map(|number| pilot.walk(number, 0)).collect(), 0);
        }
        let steps = count - std::mem::replace(reached, count);
        let advance = |walk: &mut Box<dyn Walk>| {
            (0..steps).for_each(|_| walk.step());
            walk.belief().map(Probe::place)
        };
        walks.iter_mut().map(advance).collect()
    }
}
