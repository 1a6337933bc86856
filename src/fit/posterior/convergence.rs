//! Whether chains agree, and what they are worth: the rank-normalised split R-hat and bulk effective sample size
//! of Vehtari, Gelman, Simpson, Carpenter & Bürkner (2021).

use crate::math::stats::{Moments, quantile};
use statrs::distribution::{ContinuousCDF, Normal};

/// Chains have converged if R-hat is at most this, and the effective sample size at least this.
pub(crate) const MAX_R_HAT: f64 = 1.01;
pub(crate) const MIN_ESS: f64 = 400.0;
/// What stands for the R-hat of chains that never moved.
const STUCK: f64 = 1e6;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Convergence {
    pub r_hat: f64,
    pub ess: f64,
}

impl Convergence {
    /// That of one quantity's `draws`, which are so many `chains` one after another.
    pub fn of(draws: &[f64], chains: usize) -> Self {
        let mut sorted = draws.to_vec();
        sorted.sort_by(f64::total_cmp);
        let median = quantile(&sorted, 0.5);
        let [bulk, tails] = [draws.to_vec(), draws.iter().map(|draw| (draw - median).abs()).collect()];
        let [bulk, tails] = [bulk, tails].map(|draws| Halves::new(&normal_scores(&draws), chains));
        Self { r_hat: bulk.r_hat().max(tails.r_hat()), ess: bulk.effective_size() }
    }

    /// With a margin, since widening the draws mixes their coordinates a little.
    pub fn is_safely_reached(self) -> bool {
        self.r_hat - 1.0 <= 0.75 * (MAX_R_HAT - 1.0) && 0.75 * self.ess >= MIN_ESS
    }
}

/// Each draw as the normal quantile of its rank. Ties share their ranks.
fn normal_scores(draws: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..draws.len()).collect();
    order.sort_by(|&a, &b| draws[a].total_cmp(&draws[b]));
    let (mut scores, mut below) = (vec![0.0; draws.len()], 0.0);
    for tied in order.chunk_by(|&a, &b| draws[a] == draws[b]) {
        let rank = below + 0.5 * (tied.len() + 1) as f64;
        let score = Normal::standard().inverse_cdf((rank - 0.375) / (draws.len() as f64 + 0.25));
        tied.iter().for_each(|&at| scores[at] = score);
        below += tied.len() as f64;
    }
    scores
}

/// Half chains, each about its own mean.
struct Halves {
    centred: Vec<Vec<f64>>,
    within: f64,
    /// The variance of the quantity, within and between them.
    whole: f64,
}

impl Halves {
    fn new(draws: &[f64], chains: usize) -> Self {
        let (length, half) = (draws.len() / chains, draws.len() / chains / 2);
        let halves: Vec<&[f64]> =
            draws.chunks(length).flat_map(|chain| [&chain[..half], &chain[length - half..]]).collect();
        let moments: Vec<Moments> = halves.iter().map(|half| half.iter().copied().collect()).collect();
        let within = moments.iter().map(Moments::variance).sum::<f64>() / moments.len() as f64;
        let between = moments.iter().map(|half| half.mean).collect::<Moments>().variance();
        let centred = halves.iter().zip(&moments).map(|(half, own)| half.iter().map(|x| x - own.mean).collect());
        Self { centred: centred.collect(), within, whole: within * (half - 1) as f64 / half as f64 + between }
    }

    fn r_hat(&self) -> f64 {
        (self.whole / self.within).sqrt().min(STUCK)
    }

    /// By Geyer's initial monotone sequence of autocorrelations.
    fn effective_size(&self) -> f64 {
        let (length, count) = (self.centred[0].len(), (self.centred.len() * self.centred[0].len()) as f64);
        let correlation = |lag: usize| {
            let products = self.centred.iter().flat_map(|half| half.iter().zip(&half[lag..]).map(|(a, b)| a * b));
            if lag == 0 { 1.0 } else { 1.0 - (self.within - products.sum::<f64>() / count) / self.whole }
        };
        let pairs = (0..length / 2).map(|pair| correlation(2 * pair) + correlation(2 * pair + 1));
        let falling = pairs.take_while(|&pair| pair > 0.0).scan(f64::INFINITY, |lowest, pair| {
            *lowest = lowest.min(pair);
            Some(*lowest)
        });
        if self.whole > 0.0 { count / (2.0 * falling.sum::<f64>() - 1.0).max(1.0 / count.log10()) } else { 1.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rng::SimRng;
    use approx::assert_relative_eq;

    fn autoregressive(persistence: f64, count: usize) -> Vec<f64> {
        let (rng, mut x) = (&mut SimRng::new(1), 0.0);
        let next = |_| {
            x = persistence * x + rng.normal();
            x
        };
        (0..count).map(next).collect()
    }

    #[test]
    fn the_effective_size_of_an_autoregression_is_its_closed_form() {
        let convergence = Convergence::of(&autoregressive(0.6, 40_000), 4);
        assert_relative_eq!(convergence.ess, 40_000.0 * 0.4 / 1.6, max_relative = 0.1);
        assert!(convergence.is_safely_reached());
    }

    #[test]
    fn a_chain_that_lies_apart_or_spreads_wider_is_noticed() {
        for change in [|x: f64| x + 0.5, |x: f64| 2.0 * x] {
            let mut draws = autoregressive(0.0, 4000);
            draws[..1000].iter_mut().for_each(|x| *x = change(*x));
            assert!(Convergence::of(&draws, 4).r_hat > MAX_R_HAT);
        }
    }
}
