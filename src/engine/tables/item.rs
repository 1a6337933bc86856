//! The tables of one kind of item: how the shape of each of its beliefs is found.

use super::{
    layer::{KNOT_BYTES, Layer, Source},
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
    /// Whether a belief is known by the one before it and its place.
    is_known_by_step: bool,
}

impl ItemTables {
    /// Tables of at most so many `bytes`, for the beliefs that follow from `prior` by fewer samples than `counts`.
    pub fn new(prior: &dyn Probe, pilot: Pilot, counts: usize, bytes: usize) -> Self {
        let (texture, key) = (survey::texture(prior, &pilot), prior.fingerprint());
        let method = if survey::count_settles_shape(&pilot, counts) {
            Method::ByCount(empty(counts.min(MAX_COUNTS).min(bytes / KNOT_BYTES)))
        } else if texture.has_few_outcomes && !texture.has_discrete_values {
            // Fitting a smooth cdf costs no more than integrating it, so nothing is lost if a belief never recurs.
            Method::Remembered(Memory::new(bytes, texture))
        } else {
            let knots = bytes / 3 * 2 / KNOT_BYTES;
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
        Self { is_known_by_step, prior: (prior.place(), Curves::fit(prior, texture), key), pilot, texture, method }
    }

    pub fn prior(&self) -> Standing<'_> {
        let (place, curves, key) = &self.prior;
        Standing::new(*place, curves.as_ref().map_or(Shape::Unknown, Shape::Kept), *key)
    }

    /// The standing of `belief`, which is at `place` after `count` samples. `before` is the key of the standing
    /// that it follows, or 0.
    #[inline]
    pub fn standing(&self, belief: &dyn Probe, place: Place, count: usize, before: u64) -> Standing<'_> {
        let source = Source { pilot: &self.pilot, texture: self.texture, count };
        let before = (self.is_known_by_step && before != 0).then_some(before);
        let shape = match &self.method {
            Method::Remembered(memory) => return memory.standing(belief, place, before),
            _ if !place.is_resolved() => None,
            Method::ByCount(all) => {
                all.get(count).and_then(|curves| curves.get_or_init(|| source.curves(0)).as_ref()).map(Shape::Kept)
            }
            Method::Layered(layers) => {
                let layer = layers.layer(source);
                let blend = layer.and_then(|layer| layer.blend(source, place));
                if blend.is_none() && layer.is_some_and(|layer| layer.beliefs_recur) {
                    return layers.memory.standing(belief, place, before);
                }
                blend.map(Shape::Blended)
            }
        };
        Standing::new(place, shape.unwrap_or(Shape::Unknown), 0)
    }

    /// Whether most beliefs after `count` samples are likely to have a shape.
    pub fn covers(&self, count: usize) -> bool {
        let Method::Layered(layers) = &self.method else { return true };
        let source = Source { pilot: &self.pilot, texture: self.texture, count };
        layers.layer(source).is_some_and(|layer| layer.has_knots() || layer.beliefs_recur)
    }
}

fn empty<T>(count: usize) -> Vec<OnceLock<T>> {
    (0..count).map(|_| OnceLock::new()).collect()
}

impl Layers {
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
