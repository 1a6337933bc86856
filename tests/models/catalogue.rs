//! The published problems by name: their optima, laws, pictures and refusals.

use crate::common::{assert_agrees, cli, estimate, number, reference};
use approx::assert_abs_diff_eq;
use metamdp::{
    Bernoulli, Error, Estimate, Stopping,
    catalogue::{self, MODELS, Methods, Options, PolicyName, Problem, SETTINGS, Settings},
    laws::{self, Cases},
    observer::{self, Observer, Status},
};
use serde_json::{Value, json};
use std::{
    fs,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

fn problem(name: &str, settings: Value) -> Problem {
    catalogue::model(name, &serde_json::from_value(settings).unwrap()).unwrap()
}

/// Each model, small enough to solve at once.
fn small_problems() -> [Problem; 7] {
    [
        problem("stopping", json!({ "prior_alpha": 0.7 })),
        problem("tornado", json!({ "items": 3, "max_samples": 5, "sample_cost": 0.01, "switch_cost": 0.02 })),
        problem("tree", json!({ "branching": [2, 2], "rewards": [[-1, 2], [-5, 0.1, 4]], "sample_cost": 0.2 })),
        problem(
            "tree",
            json!({ "branching": [2, 1, 2], "rewards": [-3, 3], "forward_only": true, "sample_cost": 0.3 }),
        ),
        problem(
            "gambles",
            json!({ "items": 2, "probabilities": [0.7, 0.3], "rewards": [-1, 0, 4], "switch_cost": 0.1 }),
        ),
        problem("recall", json!({ "max_samples": 40 })),
        problem("gaussian", json!({ "prior_mean": [0, 0.3], "unattended": 0.3, "max_samples": 20 })),
    ]
}

#[test]
fn solve_gives_the_reference_values() {
    for line in reference("catalogue_optima.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let value = number(&cli::json(&words(&format!("solve {}", case["flags"].as_str().unwrap())))["value"]);
        assert!((value - number(&case["value"])).abs() <= number(&case["tolerance"]), "{value} for {line}");
    }
}

#[test]
fn the_authors_own_figures_are_met() {
    let tree = problem("tree", json!({ "branching": [2, 2, 2], "rewards": [-1, 1], "sample_cost": 0.1 }));
    assert_abs_diff_eq!(tree.solve().unwrap().value, 1.4458984375, epsilon = 1e-12);
    let coins = problem("bernoulli", json!({ "items": 5, "max_samples": 25, "sample_cost": 0.01, "switch_cost": 0 }));
    assert_abs_diff_eq!(coins.solve().unwrap().value, 0.6894554583417463, epsilon = 1e-12);
}

#[test]
fn each_optimal_policy_earns_its_value() {
    for problem in small_problems() {
        let earned = problem.evaluate(&PolicyName::Optimal.into(), &[], Options::new(1).rollouts(20_000)).unwrap();
        assert_agrees(&problem.to_string(), earned.reward, Estimate::new(problem.solve().unwrap().value, 0.0));
    }
}

#[test]
fn each_model_obeys_its_laws() {
    let others = [problem("gambles", json!({ "items": 4 })), problem("gaussian", json!({ "unattended": 0.1 }))];
    for problem in small_problems().into_iter().chain(others) {
        let checked = problem.check(Cases::new(32, 1)).unwrap();
        assert!(checked.held && checked.laws.len() >= 10, "{problem}\n{checked}");
    }
}

#[test]
fn a_move_too_rare_to_be_drawn_raises_no_false_alarm() {
    let checked = problem("gambles", json!({})).check(Cases::new(128, 1)).unwrap();
    assert!(checked.held, "{checked}");
}

#[test]
fn benchmark_gives_shares_of_the_bound_where_there_is_no_optimum() {
    let results = cli::json(&words("benchmark --items 36 --policy optimal,index --rollouts 20000 --seed 1"));
    let (bound, index) = (number(&results["upper_bound"]), &results["policies"][0]);
    assert_abs_diff_eq!(number(&index["share_of_bound"]), estimate(&index["reward"]).mean / bound);
    assert!(results["optimum"].is_null() && number(&index["share_of_bound"]) > 0.96, "{results}");
}

#[test]
fn an_exhaustive_check_is_a_proof() {
    let flags = "check --model tree --branching 2,1 --rewards=-1,0,2 --exhaustive --seed 1";
    let results = cli::json(&words(flags));
    let proved: Vec<_> = results["laws"].as_array().unwrap().iter().filter(|law| law["proved"] == true).collect();
    assert!(proved.len() >= 8 && proved.iter().all(|law| law["cases"] == 256), "{results}");
    assert!(String::from_utf8(cli::succeed(&words(flags)).stdout).unwrap().contains("proved for this model"));
}

#[test]
fn bmps_weighs_the_outcomes_of_gambles_too() {
    let flags = "--model gambles --items 3 --probabilities 0.6,0.4 --rewards=-3,3 --sample-cost 0.1 --seed 1";
    let found = cli::json(&words(&format!("optimize {flags} --effort 0.02 --rollouts 5000")));
    assert!(found["best"]["weights"].as_object().unwrap().keys().eq(["myopic", "item", "full", "outcome", "cost"]));
    let (reward, optimum) = (estimate(&found["best"]["reward"]), cli::json(&words(&format!("solve {flags}"))));
    assert!(reward.mean + 4.0 * reward.se > 0.97 * number(&optimum["value"]));
}

#[test]
fn a_model_prints_as_the_flags_that_give_it() {
    assert_eq!(
        problem("gaussian", json!({ "sigma": [2.6, 2.6], "prior_sd": 1, "unattended": 0 })).to_string(),
        "--model gaussian --items 2 --sigma 2.6 --sample-cost 0.00373 --switch-cost 0.00995 --max-samples 199"
    );
    for problem in small_problems() {
        let solved = cli::json(&words(&format!("solve {problem}")));
        assert_eq!(number(&solved["value"]), problem.solve().unwrap().value, "{problem}");
    }
    for model in MODELS {
        assert!(model.settings.iter().all(|(name, _)| SETTINGS.iter().any(|setting| setting.name == *name)));
    }
}

#[test]
fn a_config_file_gives_rewards_once_or_for_each_depth() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tree.toml");
    for (rewards, flags) in [("[-1, 8]", "--rewards=-1,8"), ("[[-1, 1], [-8, 8]]", "--rewards -1,1 --rewards -8,8")] {
        fs::write(&path, format!("model = 'tree'\nbranching = [2, 1]\nrewards = {rewards}\n")).unwrap();
        let typed = cli::json(&words(&format!("solve --model tree --branching 2,1 {flags}")));
        assert_eq!(cli::json(&["solve", "--config", path.to_str().unwrap()]), typed);
    }
}

#[test]
fn refusals_are_in_the_models_own_terms() {
    for (line, expected) in [
        ("solve --model tree --items 3", &["--items", "tree", "--branching"][..]),
        ("solve --model tree --sigma 3", &["--sigma", "tree"]),
        ("solve --model stopping --switch-cost 1", &["--switch-cost", "stopping"]),
        ("solve --model bernoulli --unattended 0.1", &["--unattended"]),
        ("solve --model tree --branching 5,2,2", &["estimated", "--branching", "--max-beliefs"]),
        ("solve --model tree --max-beliefs 1000", &["limit for an exact answer is 1000"]),
        ("solve --model tree --branching 20,20", &["--branching", "nodes"]),
        ("solve --model tree --branching 2,1.5", &["--branching", "whole"]),
        ("solve --model tree --rewards 1,2 --rewards 3,4", &["--rewards", "3 depths"]),
        ("solve --model tree --sample-cost -1", &["--sample-cost"]),
        ("solve --model tornado --items 30 --max-samples 50", &["estimated", "--max-samples"]),
        ("solve --model gambles", &["normal", "--rewards"]),
        ("solve --model gambles --rewards=-3,-1,1,3", &["estimated", "--probabilities"]),
        ("solve --model gambles --probabilities 0.5,0.4", &["--probabilities", "sum to 1"]),
        ("solve --model recall --sigma 1,2", &["--sigma", "one number"]),
        ("solve --unattended 0.2", &["--unattended", "--items"]),
        ("solve --unattended 2", &["--unattended"]),
        ("evaluate --model tree --policy thompson", &["--policy", "bmps"]),
        ("evaluate --model tree --values 1,2", &["--values", "tree"]),
        ("evaluate --model gambles --values 1,2", &["--values", "24 payoffs"]),
        ("check --model recall --exhaustive", &["--exhaustive"]),
    ] {
        cli::refuse(&words(line), expected);
    }
    let errors = [
        catalogue::model("forest", &Settings::new()),
        catalogue::model("tornado", &Settings::new().with("items", 2.5)),
        catalogue::model("gambles", &Settings::new().with("rewards", [1.0, 2.0]).with("prior_sd", 2.0)),
    ];
    for (error, expected) in errors.into_iter().zip(["stopping", "whole number", "`prior_sd`"]) {
        assert!(error.unwrap_err().to_string().contains(expected));
    }
}

#[test]
fn the_map_shows_the_boundary_of_the_optimum() {
    let map = problem("stopping", json!({})).map(&PolicyName::Myopic.into(), Options::new(1).rollouts(2000)).unwrap();
    let goes_on = |policy, samples, lead: f64| {
        let mut cells = map.cells.iter().filter(|cell| (cell.policy, cell.samples) == (policy, samples));
        cells.find(|cell| (cell.height - lead).abs() <= map.cell_size.1 / 2.0).unwrap().p_sample
    };
    // One more flip cannot change the call after one head, but two can.
    assert_eq!([goes_on(PolicyName::Myopic, 1.0, 1.0), goes_on(PolicyName::Optimal, 1.0, 1.0)], [0.0, 1.0]);
    assert_eq!([goes_on(PolicyName::Myopic, 2.0, 0.0), goes_on(PolicyName::Optimal, 4.0, 4.0)], [1.0, 0.0]);
}

#[test]
fn map_and_sweep_save_their_pictures_and_spare_other_files() {
    let folder = tempfile::tempdir().unwrap();
    let run = |line: &str| cli::json(&[&words(line)[..], &["--out", folder.path().to_str().unwrap()]].concat());
    let sweep = "sweep --model stopping --over sample-cost=0.001:0.1 --points 3 --policy optimal,myopic --rollouts 500";
    let points = run(sweep)["points"].clone();
    for (point, (cost, optimum)) in [(0.001, 0.47030846335933585), (0.01, 0.40494663854780133)].into_iter().enumerate()
    {
        assert_eq!(number(&points[point]["value"]), cost);
        assert_abs_diff_eq!(number(&points[point]["optimum"]["value"]), optimum, epsilon = 1e-12);
    }
    assert_eq!(fs::read_to_string(folder.path().join("sweep.csv")).unwrap().lines().count(), 7);
    assert!(fs::read_to_string(folder.path().join("sweep.svg")).unwrap().contains("myopic"));

    let map = "map --model recall --max-samples 20 --policy myopic --rollouts 200";
    fs::write(folder.path().join("map.csv"), "mine").unwrap();
    cli::refuse(&[&words(map)[..], &["--out", folder.path().to_str().unwrap()]].concat(), &["map.csv"]);
    fs::remove_file(folder.path().join("map.csv")).unwrap();
    assert_eq!(run(map)["policies"], json!(["myopic", "optimal"]));
    assert!(fs::read_to_string(folder.path().join("map.svg")).unwrap().contains("Progress of the search"));
}

#[test]
fn a_model_of_ones_own_is_swept() {
    let own =
        |heads| Ok(Methods::new(Stopping::new(Bernoulli::new(heads, 1.0)?, 0.1, 5)?, laws::check_mdp).finite().into());
    let sweep =
        catalogue::sweep("heads", &[9.0, 1.0], &own, &[PolicyName::Optimal], None, Options::new(1).rollouts(100));
    let optima: Vec<f64> = sweep.unwrap().points.iter().map(|point| point.benchmark.optimum.unwrap().value).collect();
    assert_abs_diff_eq!(optima[..], [1.0 / 3.0 - 0.1, 0.8], epsilon = 1e-12);
}

/// Cancels the work once it has reported progress.
#[derive(Default)]
struct Impatient(AtomicBool);

impl Observer for Impatient {
    fn progress(&self, _: Status<'_>) {
        self.0.store(true, Relaxed);
    }

    fn is_cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }
}

#[test]
fn long_tasks_report_progress_and_can_be_cancelled() {
    let is_cancelled = |task: &(dyn Fn() -> metamdp::Result<()> + Sync)| {
        matches!(observer::observe(Arc::new(Impatient::default()), task), Err(Error::Cancelled))
    };
    for name in ["gaussian", "bernoulli", "tree", "recall"] {
        let problem = problem(name, json!({}));
        assert!(is_cancelled(&|| problem.solve().map(drop)), "solving {name}");
        assert!(is_cancelled(&|| problem.check(Cases::new(1_000_000, 1)).map(drop)), "checking {name}");
    }
    let (stopping, long) = (problem("stopping", json!({})), problem("stopping", json!({ "max_samples": 2000 })));
    assert!(is_cancelled(&|| long.solve().map(drop)));
    assert!(is_cancelled(&|| stopping.benchmark(&[], None, Options::new(1)).map(drop)));
}
