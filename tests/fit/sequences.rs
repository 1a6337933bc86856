//! The particle filter, the baselines, and the aDDM's decisions.

use crate::common::{assert_agrees, items::counts};
use approx::assert_abs_diff_eq;
use metamdp::{
    Agent, Bmps, Costs, Engine, Estimate, Fixation, GREEDY, Gaussian, ItemBelief, RatingScale, Selection, SimRng,
    Simulator, TimeOut, Tracer, Trial,
    addm::Parameters,
    sequence::{Given, Habits, ParticleFilter, Steps},
};

fn agent<I: ItemBelief>(
    prior: I,
    items: usize,
    max_samples: usize,
    beta: f64,
    lapse: f64,
) -> Agent<Selection<I>, Bmps> {
    let mdp = Selection::new(vec![prior; items], Costs::new(0.004, 0.012).unwrap(), max_samples).unwrap();
    let policies = [([0.2, 0.1, 0.7], 0.12), ([0.5, 0.4, 0.1], 0.03), ([1.0, 0.0, 0.0], 0.0)];
    let policies = policies.map(|(weights, cost)| Bmps::new(weights, cost, beta).unwrap());
    Agent::new(mdp, policies.to_vec(), 100.0, RatingScale::IDENTITY).unwrap().lapsing(lapse).unwrap()
}

fn gaussian(items: usize, beta: f64, lapse: f64) -> Agent<Selection<Gaussian>, Bmps> {
    agent(Gaussian::standard(2.5).unwrap(), items, 199, beta, lapse)
}

fn trial(ratings: &[f64], choice: usize, looks: &[(usize, f64)]) -> Trial {
    Trial::new(ratings, choice, looks.iter().map(|&(item, duration_ms)| Fixation::new(item, duration_ms))).unwrap()
}

fn score(filter: &ParticleFilter, trial: &Trial, particles: usize, seed: u64) -> Estimate {
    let score = filter.score(filter.steps(trial).unwrap(), particles, seed).unwrap();
    assert_abs_diff_eq!(score.gaze + score.decision, score.log_likelihood, epsilon = 1e-9);
    Estimate::new(score.log_likelihood, score.se)
}

/// Every trial of two items that has up to so many samples.
fn every_trial(ratings: &[f64], samples: usize) -> Vec<Trial> {
    let sequences = (0..=samples).flat_map(|length| (0..1_usize << length).map(move |bits| (length, bits)));
    let looks = sequences.map(|(length, bits)| Vec::from_iter((0..length).map(|at| ((bits >> at) & 1, 100.0))));
    looks.flat_map(|looks| [0, 1].map(|choice| trial(ratings, choice, &looks))).collect()
}

fn assert_matches_simulation<I: ItemBelief>(agent: Agent<Selection<I>, Bmps>, ratings: &[f64], particles: usize) {
    let (trials, runs) = (every_trial(ratings, agent.mdp().max_samples()), 10 * particles);
    let mut hits = vec![0.0; trials.len()];
    let mut count = |one: &Trial| hits[trials.iter().position(|known| known == one).unwrap()] += 1.0;
    agent.simulate(ratings, runs, 1, &mut count).unwrap();
    let (filter, mut total) = (ParticleFilter::new(agent).unwrap(), Estimate::default());
    for ((seed, trial), hits) in (0..).zip(&trials).zip(hits) {
        let log = score(&filter, trial, particles, seed);
        let chance = Estimate::new(log.mean.exp(), log.se * log.mean.exp());
        let simulated = Estimate::new(hits / runs as f64, (chance.mean / runs as f64).sqrt());
        assert_agrees(&format!("{trial:?}"), chance, simulated);
        total = Estimate::new(total.mean + chance.mean, total.se.hypot(chance.se));
    }
    assert!(total.se < 0.03);
    assert_agrees("the sum", total, Estimate::new(1.0, 0.0));
}

#[test]
fn the_chances_of_all_trials_sum_to_one_and_match_simulation() {
    let prior = Gaussian::standard(1.5).unwrap();
    assert_matches_simulation(agent(prior, 2, 3, 8.0, 0.2), &[0.5, -0.4], 8192);
    assert_matches_simulation(agent(prior, 2, 2, GREEDY, 0.2), &[0.5, -0.4], 4096);
    assert_matches_simulation(agent(prior, 2, 2, 8.0, 0.0), &[0.5, -0.4], 2048);
}

#[test]
fn so_do_those_of_a_users_own_item() {
    assert_matches_simulation(agent(counts(), 2, 2, 4.0, 0.2), &[2.5, 1.0], 512);
}

#[test]
fn the_vector_kernel_agrees_with_the_plain_filter() {
    for (items, particles) in [(1, 1024), (2, 2048), (3, 2048), (5, 512)] {
        let ratings = &[0.8, -0.3, 0.4, 0.0, -1.0][..items];
        let trial = trial(ratings, 0, &[(items - 1, 200.0), (items / 2, 100.0), (0, 300.0)]);
        let [fast, plain] = [Engine::Auto, Engine::Reference]
            .map(|engine| ParticleFilter::new(gaussian(items, 40.0, 0.02).engine(engine)).unwrap());
        assert_eq!([fast.engine(), plain.engine()], [Engine::Simd, Engine::Reference]);
        let [ours, theirs] = [&fast, &plain].map(|filter| score(filter, &trial, particles, 1));
        assert_agrees(&format!("{items} items"), ours, theirs);

        // Before any sample all particles of a policy agree, so only the arithmetic differs.
        let [ours, theirs] =
            [&fast, &plain].map(|filter| filter.beliefs(fast.steps(&trial).unwrap(), Given::Past, 96, 1).unwrap());
        assert_abs_diff_eq!(ours[0].p_stop, theirs[0].p_stop, epsilon = 1e-3);
        assert_abs_diff_eq!(ours[0].items[0].voc.unwrap(), theirs[0].items[0].voc.unwrap(), epsilon = 1e-4);
        assert_abs_diff_eq!(ours[6].items[0].precision, theirs[6].items[0].precision, epsilon = 1e-5);
    }
}

#[test]
fn the_stated_error_is_the_spread_over_seeds() {
    let filter = ParticleFilter::new(gaussian(2, 250.0, 0.02)).unwrap();
    let trial = trial(&[0.8, 0.6], 1, &[(1, 400.0), (0, 600.0), (1, 700.0)]);
    let scores = Vec::from_iter((0..150).map(|seed| score(&filter, &trial, 512, seed)));
    let mean = Estimate::of(scores.iter().map(|own| own.mean));
    let stated = Estimate::of(scores.iter().map(|own| own.se * own.se)).mean.sqrt();
    assert_abs_diff_eq!(mean.se * 150.0_f64.sqrt() / stated, 1.0, epsilon = 0.2);
    assert_agrees("the mean of rough scores", mean, score(&filter, &trial, 65_536, 0));
}

#[test]
fn the_doubt_about_each_mean_is_calibrated() {
    let agent = gaussian(2, 250.0, 0.02);
    let (filter, mut squares) = (ParticleFilter::new(agent.clone()).unwrap(), [Vec::new(), Vec::new()]);
    let mut doubts = [0.0; 2];
    for number in 0..300 {
        let (rng, mut truths) = (&mut SimRng::stream(1, number as u64), Vec::new());
        let design = trial(&[rng.normal(), rng.normal()], 0, &[]);
        let trial =
            agent.trace(&design, number, rng, &mut |items| truths.push([items[0].mean, items[1].mean])).unwrap();
        for (kind, given) in [Given::WholeTrial, Given::Past].into_iter().enumerate() {
            let moments = filter.beliefs(filter.steps(&trial).unwrap(), given, 768, number as u64).unwrap();
            assert_eq!(moments.len(), truths.len());
            let pairs = moments.iter().zip(&truths).flat_map(|(moment, truth)| moment.items.iter().zip(truth));
            let (known, doubted): (Vec<_>, Vec<_>) = pairs.partition(|(item, _)| item.mean_sd == 0.0);
            assert!(known.iter().all(|(item, truth)| item.mean == **truth));
            doubts[kind] += doubted.iter().map(|(item, _)| item.mean_sd).sum::<f64>();
            let errors = doubted.iter().map(|(item, truth)| ((item.mean - **truth) / item.mean_sd).powi(2));
            squares[kind].extend((!doubted.is_empty()).then(|| Estimate::of(errors).mean));
        }
    }
    for squares in squares {
        let square = Estimate::of(squares);
        assert!(square.se < 0.1, "{square}");
        assert_agrees("the mean square of standardised errors", square, Estimate::new(1.0, 0.0));
    }
    assert!(doubts[0] < 0.9 * doubts[1], "{doubts:?}");
}

#[test]
fn causal_beliefs_know_nothing_of_what_follows() {
    let filter = ParticleFilter::new(gaussian(2, 250.0, 0.02)).unwrap();
    let trials = [trial(&[0.5, 0.0], 0, &[(0, 400.0)]), trial(&[0.5, 0.0], 1, &[(0, 400.0), (1, 900.0)])];
    let [short, long] = trials.map(|one| filter.beliefs(filter.steps(&one).unwrap(), Given::Past, 256, 1).unwrap());
    assert!(short.iter().zip(&long).all(|(a, b)| (a.p_stop, &a.items) == (b.p_stop, &b.items)));
}

#[test]
fn steps_keep_the_trials_own_clock() {
    let trial = trial(&[0.0, 0.0], 0, &[(1, 18.0), (0, 250.0), (1, 140.0)]);
    let steps = Vec::from_iter(Steps::of(&trial, 100.0).unwrap().iter());
    assert!(steps.iter().map(|step| step.look).eq([Some(1), Some(0), Some(0), Some(0), Some(1), None]));
    assert!(steps.iter().map(|step| step.time_ms.round()).eq([0.0, 18.0, 101.0, 185.0, 268.0, 408.0]));
    assert!(steps.iter().map(|step| (step.fixations, step.age)).eq([(0, 0), (1, 1), (2, 1), (2, 2), (2, 3), (3, 1)]));
}

#[test]
fn a_time_out_is_as_likely_as_all_the_ways_to_end_it() {
    let filter = ParticleFilter::new(agent(Gaussian::standard(1.5).unwrap(), 2, 2, 8.0, 0.2)).unwrap();
    let late = TimeOut::new(&[0.5, -0.4], [Fixation::new(1, 100.0)]).unwrap();
    let survived = filter.score(Steps::of_time_out(&late, 100.0).unwrap(), 96 * 64, 1).unwrap();
    let mut endings = every_trial(&[0.5, -0.4], 2);
    endings.retain(|one| one.fixations().first().is_some_and(|first| first.item == 1));
    let total: f64 = (0..).zip(&endings).map(|(seed, one)| score(&filter, one, 16_384, seed).mean.exp()).sum();
    assert_abs_diff_eq!(survived.log_likelihood, total.ln(), epsilon = 0.02);
}

#[test]
fn the_baselines_count_what_people_did() {
    let trials = [trial(&[0.0; 3], 2, &[(0, 200.0), (2, 100.0)]), trial(&[0.0; 3], 0, &[(1, 100.0)])];
    let steps = || trials.iter().map(|one| Steps::of(one, 100.0).unwrap());
    let scores = Habits::of(steps()).score(steps());
    // Both first looks are 1 in 3, and the one switch has two places to go.
    let looks = 1.0 / 9.0 / 2.0;
    assert_abs_diff_eq!(scores.memoryless.gaze, f64::ln(looks / 4.0), epsilon = 1e-12);
    assert_abs_diff_eq!(scores.memoryless.decision, f64::ln(1.0 / 16.0 / 9.0), epsilon = 1e-12);
    assert_abs_diff_eq!(scores.by_age.gaze, f64::ln(looks), epsilon = 1e-12);
    assert_abs_diff_eq!(scores.by_age.decision, f64::ln(1.0 / 4.0 / 2.0 / 4.0), epsilon = 1e-12);
    let unseen = trial(&[0.0; 3], 0, &[]);
    assert!(Habits::for_others(steps()).score([Steps::of(&unseen, 100.0).unwrap()]).by_age.decision.is_finite());
}

#[test]
fn the_addms_decisions_are_a_distribution_that_follows_its_density() {
    let (parameters, ratings) = (Parameters::new(0.0004, 0.3, 0.03).unwrap(), [6.0, 3.0]);
    let ended = |steps: usize, choice| {
        let looks = Vec::from_iter((0..steps).map(|step| ((step / 4) % 2, 100.0)));
        trial(&ratings, choice, &looks)
    };
    let chance =
        |one: &Trial, lapse| parameters.decision_log_likelihood(Steps::of(one, 100.0).unwrap(), lapse).unwrap().exp();
    let total: f64 = (0..80).flat_map(|steps| [0, 1].map(|choice| chance(&ended(steps, choice), 0.05))).sum();
    assert_abs_diff_eq!(total, 1.0, epsilon = 1e-3);
    for choice in [0, 1] {
        let halfway = trial(&ratings, choice, &[(0, 400.0), (1, 400.0), (0, 250.0)]);
        let density = parameters.log_likelihood(&halfway).unwrap().exp();
        assert_abs_diff_eq!(chance(&ended(11, choice), 0.0) / (0.1 * density), 1.0, epsilon = 0.02);
    }
}
