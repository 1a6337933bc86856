//! Full VOI of many correlated items.

use metamdp::{Correlated, Costs, Gaussian, ItemBelief, MetalevelMdp, SimRng, Voi};

/// Given one shared normal factor the items are independent, so an integral over it gives the right value.
fn by_the_factor(means: &[f64], loadings: &[f64], own: &[f64]) -> f64 {
    let leader = (0..means.len()).max_by(|&a, &b| means[a].total_cmp(&means[b])).unwrap();
    let given = |factor: f64| {
        let item = |i: usize| Gaussian::new(means[i] + loadings[i] * factor, own[i].powi(-2), 1.0).unwrap();
        let items: Vec<Gaussian> = (0..means.len()).map(item).collect();
        let best = items.iter().map(Gaussian::mean).fold(f64::MIN, f64::max);
        let density = (-0.5 * factor * factor).exp() / std::f64::consts::TAU.sqrt();
        density * (Gaussian::voi_full(&items) + best - items[leader].mean())
    };
    (-32..=32).map(|quarters| 0.25 * given(0.25 * f64::from(quarters))).sum()
}

#[test]
fn full_voi_is_within_a_hundredth_of_itself_however_far_one_item_leads() {
    let rng = &mut SimRng::new(1);
    for items in [4, 5, 9, 30] {
        for (lead, scatter) in [0.0, 1.0, 2.5, 4.0].into_iter().flat_map(|lead| [(lead, 0.03), (lead, 0.5)]) {
            let means: Vec<f64> = (0..items).map(|i| if i == 1 { lead } else { scatter * rng.normal() }).collect();
            let loadings: Vec<f64> =
                (0..items).map(|i| if i == 1 { -0.2 } else { 0.6 + scatter * rng.normal() }).collect();
            let own: Vec<f64> = (0..items).map(|_| 0.3 + 0.5 * rng.uniform()).collect();
            let entry = |i: usize, j: usize| loadings[i] * loadings[j] + if i == j { own[i] * own[i] } else { 0.0 };
            let covariance: Vec<Vec<f64>> = (0..items).map(|i| (0..items).map(|j| entry(i, j)).collect()).collect();
            let mdp = Correlated::new(&means, &covariance, 1.0, Costs::new(0.0, 0.0).unwrap(), 1).unwrap();
            let (full, right) = (mdp.voi_full(&mdp.initial_belief()), by_the_factor(&means, &loadings, &own));
            assert!((full / right - 1.0).abs() < 0.01, "{items} items, a lead of {lead}: {full:e}, not {right:e}");
        }
    }
}

#[test]
fn copies_of_an_item_add_nothing() {
    let full = |kinds: &[usize]| {
        let means: Vec<f64> = kinds.iter().map(|&kind| [3.0, 0.0, 0.1][kind]).collect();
        let rows: Vec<Vec<f64>> = kinds.iter().map(|a| kinds.iter().map(|b| f64::from(a == b)).collect()).collect();
        let mdp = Correlated::new(&means, &rows, 1.0, Costs::new(0.0, 0.0).unwrap(), 1).unwrap();
        mdp.voi_full(&mdp.initial_belief())
    };
    approx::assert_relative_eq!(full(&[1, 0, 2, 1, 0, 1, 2]), full(&[0, 1, 2]), max_relative = 0.01);
}
