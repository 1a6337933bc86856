//! The aDDM and the measures on people's trials, which are not part of the project.

use crate::{
    common::{human_data, number, paper_model, reference_json},
    measures::rows,
};
use approx::{assert_abs_diff_eq, assert_relative_eq};
use metamdp::{
    Agent, Dataset, PolicySearch, RatingScale, Subset, TrialSummary,
    addm::{Addm, FixationProcess, Parameters},
    data::read_trials,
    optimize,
    report::{Measure, Study},
    simulate_like,
};

fn people(items: usize) -> Dataset {
    let file = if items == 2 { "krajbich2010_binary/data.csv" } else { "krajbich2011_trinary/data.csv" };
    read_trials(human_data(file)).unwrap().remove(0)
}

#[test]
#[ignore = "needs the human data in METAMDP_DATA"]
fn the_likelihood_of_each_reference_trial_is_right() {
    let (people, reference) = (people(2), reference_json("addm_likelihood.json"));
    let cases = reference["reference"].as_array().unwrap();
    assert_eq!(cases.len(), 30);
    for case in cases {
        let (subject, id) = (case["subject"].to_string(), case["trial"].as_i64().unwrap());
        let trial = people.trials().iter().find(|trial| trial.subject() == subject && trial.id() == id).unwrap();
        assert_abs_diff_eq!(
            Parameters::PUBLISHED.log_likelihood(trial).unwrap(),
            number(&case["logpdf"]),
            epsilon = 1e-4
        );
    }
}

#[test]
#[ignore = "needs the human data in METAMDP_DATA"]
fn simulations_agree_with_the_authors() {
    let reference = reference_json("addm_simulation.json");
    for (index, (items, tolerance)) in [(2, 0.02), (3, 0.03)].into_iter().enumerate() {
        let people = people(items);
        let addm = Addm::new(Parameters::PUBLISHED, FixationProcess::of(&people).unwrap());
        let simulated = simulate_like(&addm, &people.select(Subset::Odd).unwrap(), 200, 1).unwrap();
        let summary = TrialSummary::of(simulated.trials());
        let left = simulated.trials().iter().filter(|trial| trial.choice() == 0).count();
        for (name, measured) in [
            ("total_fixation_time_ms", summary.mean_total_fixation_ms),
            ("fixations", summary.mean_fixations.unwrap()),
            ("p_best_chosen_unique_best_only", summary.p_best_ties_excluded.unwrap()),
            ("p_last_fixated_chosen", summary.p_last_fixated_chosen.unwrap()),
            ("p_item1_chosen", left as f64 / summary.trials as f64),
        ] {
            let expected = number(&reference["datasets"][index]["addm"][name]["mean"]);
            println!("{items} items, {name}: {measured} against {expected}");
            assert_relative_eq!(measured, expected, max_relative = tolerance);
        }
    }
}

#[test]
#[ignore = "needs the human data in METAMDP_DATA"]
fn optimal_sampling_shows_the_patterns_of_the_paper_and_so_do_people() {
    let [two, three] = [2, 3].map(|items| {
        let (people, mdp) = (people(items), paper_model(items));
        let policies = optimize(&mdp, PolicySearch::new(1).beta(364.0).effort(0.25)).unwrap();
        let agent = Agent::new(mdp, policies, 100.0, RatingScale::of(&people, 0.581).unwrap()).unwrap();
        Study::new(people.select(Subset::Odd).unwrap()).with_model("model", &agent, 1).unwrap()
    });
    for series in ["model", "People"] {
        let curve = |name, study| rows(&Measure::named(name).unwrap().table(study, 1), series);
        let [of_two, of_three] = [&two, &three].map(|study| curve("duration_by_position", study));
        for position in 1..4 {
            assert!(of_two[position][1] > of_three[position][1], "{series}: fixations are longer with two items");
        }
        assert!(of_two[6][1] < of_two[2][1] && of_three[6][1] < of_three[4][1], "{series}: final fixations are short");
        let shares = curve("time_share", &three);
        assert!(shares[shares.len() - 2][1] > shares[1][1] + 0.03, "{series}: better items get more time");
        for (study, chance) in [(&two, 0.5), (&three, 1.0 / 3.0)] {
            let level = curve("last_fixated_chosen", study).into_iter().find(|bin| bin[0] == 0.0).unwrap();
            assert!(level[1] > chance + 0.05, "{series}: the last fixated of equal items is favoured");
        }
    }
}
