//! The parts of the tables that no episode shows on its own.

use super::{
    likeness::{Likeness, full_voi},
    memory::Memory,
    probe::Place,
    shape::{Curves, Shape, Standing, Texture},
};
use crate::{
    item::ItemBelief,
    models::{Bernoulli, NormalInverseGamma},
    rng::SimRng,
};
use fearless_simd::{Level, Simd, dispatch, f32x16, prelude::*};

const COINS: Texture = Texture { has_few_outcomes: true, has_discrete_values: false };

fn bounds_hold<S: Simd, I: ItemBelief>(simd: S, pair: [I; 2], texture: Texture) {
    let splat = |value: f32| f32x16::splat(simd, value);
    let like = |item: &I| {
        let (Likeness { sd, skew, error }, spread) =
            (Curves::fit(item, texture).unwrap().likeness, item.spread() as f32);
        Likeness { sd: splat(sd * spread), skew: splat(skew), error: splat(error * spread) }
    };
    let [estimate, error] = full_voi(pair.each_ref().map(like), splat((pair[1].mean() - pair[0].mean()) as f32));
    let exact = I::voi_full(&pair) as f32;
    assert!((estimate[0] - exact).abs() <= error[0], "{pair:?}: {} ± {} misses {exact}", estimate[0], error[0]);
}

#[test]
fn the_quick_bounds_on_two_items_hold() {
    let rng = &mut SimRng::new(1);
    for _ in 0..150 {
        let coins =
            [(); 2].map(|()| Bernoulli::new((2.0 * rng.normal()).exp() + 0.2, 20.0 * rng.uniform() + 0.2).unwrap());
        let students =
            [(); 2].map(|()| NormalInverseGamma::new(rng.normal(), 1.0, 0.8 + 9.0 * rng.uniform(), 2.0).unwrap());
        dispatch!(Level::new(), simd => bounds_hold(simd, coins, COINS));
        dispatch!(Level::new(), simd => bounds_hold(simd, students, Texture { has_few_outcomes: false, ..COINS }));
    }
}

#[test]
fn a_full_memory_keeps_no_more_and_gives_the_same_curves() {
    let (ample, tight) = (Memory::new(100_000_000, COINS), Memory::new(400_000, COINS));
    let mut kept = [0; 2];
    for (successes, failures) in (1..=25).flat_map(|successes| (1..=25).map(move |failures| (successes, failures))) {
        let coin = Bernoulli::new(successes.into(), failures.into()).unwrap();
        let [first, second] = [(&ample, 0), (&tight, 1)].map(|(memory, which)| {
            let mut standing = Standing::at(Place::of(&coin));
            memory.recall(&mut standing, &coin, Some(1));
            kept[which] += usize::from(matches!(standing.shape, Shape::Kept(_)));
            (standing.features(0.45).unwrap(), standing.key)
        });
        assert_eq!(first, second);
    }
    assert!(kept[0] == 625 && (1..200).contains(&kept[1]), "{kept:?}");
}
