//! `solve`, `evaluate`, `optimize`, `benchmark`, and figures D and E.

use crate::common::{assert_agrees, cli, estimate, number};
use approx::assert_abs_diff_eq;
use std::fs;

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

#[test]
fn solve_and_exact_evaluation_agree() {
    for model in ["--model bernoulli --max-samples 12", "--model bernoulli --items 4 --max-samples 5"] {
        let solved = cli::json(&words(&format!("solve {model}")));
        let evaluated = cli::json(&words(&format!("evaluate {model} --policy optimal --exact")));
        assert_abs_diff_eq!(number(&evaluated["reward"]["mean"]), number(&solved["value"]), epsilon = 1e-9);
        assert_eq!([&solved["error"], &evaluated["reward"]["se"]].map(number), [0.0; 2]);
    }
    let gaussian = cli::json(&words("solve --items 2"));
    assert_abs_diff_eq!(number(&gaussian["value"]), 0.390317, epsilon = 2e-4);
    assert!(number(&gaussian["error"]) > 0.0);
}

#[test]
fn evaluate_names_its_engine_and_takes_values() {
    let flags = "evaluate --items 2 --weights 0.21,0.1,0.69,0.082 --beta 364 --values=-1,1 --rollouts 5000 --seed 1";
    let [fast, plain] = ["auto", "reference"].map(|engine| cli::json(&words(&format!("{flags} --engine {engine}"))));
    assert_eq!([&fast["engine"], &plain["engine"]], ["simd", "reference"]);
    assert_agrees("samples", estimate(&fast["samples"]), estimate(&plain["samples"]));
    assert!(number(&fast["choice_probability"][1]["mean"]) > 0.9);
}

#[test]
fn saved_policies_earn_what_the_search_reported() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("policies.json");
    let run = |flags: &str| cli::json(&[&words(flags), &[path.to_str().unwrap()][..]].concat());
    let found = run("optimize --items 2 --beta 364 --seed 1 --rollouts 100000 --effort 0.2 --out");
    let loaded = run("evaluate --items 2 --seed 1 --rollouts 100000 --policies");
    assert_eq!(found["reward"], loaded["reward"]);
}

#[test]
fn benchmark_sets_every_policy_under_the_optimum() {
    let results = cli::json(&words("benchmark --items 2 --max-samples 30 --rollouts 10000 --seed 1"));
    let (policies, optimum) = (results["policies"].as_array().unwrap(), number(&results["optimum"]["value"]));
    assert_eq!(policies.len(), 12);
    for policy in policies {
        let reward = estimate(&policy["reward"]);
        assert!(0.1 < reward.mean && reward.mean < optimum + 4.0 * reward.se, "{policy}");
        assert_abs_diff_eq!(number(&policy["share_of_optimum"]), reward.mean / optimum, epsilon = 1e-12);
    }
}

#[test]
fn solve_serves_two_items_of_every_kind() {
    let solve = |model: &str| cli::json(&words(&format!("solve --items 2 --max-samples 3 {model}")));
    let [alike, nearly] = ["--sigma 2.6", "--sigma 2.6,2.6000001"].map(solve);
    assert_abs_diff_eq!(number(&alike["value"]), number(&nearly["value"]), epsilon = number(&nearly["error"]));
    let unknown_noise = solve("--model normal-inverse-gamma --prior-alpha 1000 --prior-beta 6760");
    assert_abs_diff_eq!(number(&unknown_noise["value"]), number(&alike["value"]), epsilon = 1.5e-3);
    assert_eq!(solve("--model normal-inverse-gamma")["is_lower_bound"], true);
}

#[test]
fn every_model_command_takes_a_table() {
    let folder = tempfile::tempdir().unwrap();
    let [table, beliefs] = ["coin.json", "beliefs.jsonl"].map(|name| folder.path().join(name).display().to_string());
    fs::write(&table, r#"{"values": [0.25, 0.75], "prior": [0.5, 0.5], "likelihood": [[0.75, 0.25], [0.25, 0.75]]}"#)
        .unwrap();
    let model = ["--model", "table", "--table", &table];
    let run =
        |line: &str| cli::json(&[&words(line)[..], &model, &words("--items 2 --sample-cost 0.01 --seed 1")].concat());
    // One sample moves a mean by 1/8, and pays if that is upwards.
    assert_abs_diff_eq!(number(&run("solve --max-samples 1")["value"]), 0.5 + 0.0625 - 0.01, epsilon = 1e-12);
    let [whole, on_a_lattice] = ["solve --max-samples 20", "solve --max-samples 20 --max-beliefs 10"].map(run);
    assert_abs_diff_eq!(number(&whole["value"]), number(&on_a_lattice["value"]), epsilon = 1e-6);
    let earned = run("evaluate --max-samples 20 --policy tournament --exact");
    assert_abs_diff_eq!(number(&earned["reward"]["mean"]), number(&whole["value"]), epsilon = 1e-6);
    assert_eq!(run("check --max-samples 20 --cases 16")["held"], true);
    let benchmark = run("benchmark --max-samples 8 --rollouts 2000 --effort 0.02");
    assert!(
        benchmark["left_out"].as_array().unwrap().iter().all(|entry| entry["policy"] == "look-ahead"),
        "{benchmark}"
    );

    fs::write(&beliefs, r#"{"observations": [[1, 0], []]}"#).unwrap();
    assert_abs_diff_eq!(number(&cli::json(&[&["voi", &beliefs], &model[..]].concat())["full"]), 0.125, epsilon = 1e-12);
    fs::write(&beliefs, r#"{"observations": [[2], []]}"#).unwrap();
    cli::refuse(&[&["voi", &beliefs], &model[..]].concat(), &["line 1", "from 0 to 1"]);
}

#[test]
fn bad_input_names_the_flag() {
    for (line, expected) in [
        ("evaluate --sample-cost -1", "--sample-cost"),
        ("evaluate --sigma 0", "--sigma"),
        ("evaluate --policy myopic --beta 1e-300", "1e-50"),
        ("evaluate --sigma NaN", "--sigma"),
        ("evaluate --weights 0.5,0.5,0.5,0", "--weights"),
        ("evaluate --weights 0.5,0.5", "--weights"),
        ("evaluate --policy myopic --values 1,2", "--values"),
        ("evaluate --items 1001", "--items"),
        ("evaluate --policy myopic --rollouts 0", "--rollouts"),
        ("evaluate --policy myopic --exact", "--exact"),
        ("evaluate --policy thompson --beta 3", "--beta"),
        ("evaluate --policy pairwise --model correlated-gaussian", "--policy"),
        ("evaluate --policies missing.json", "missing.json"),
        ("solve --items 4", "--items"),
        ("solve --max-samples 5000", "--max-samples"),
        ("solve --model bernoulli --max-samples 1000", "--max-samples"),
        ("solve --model bernoulli --items 30", "estimated"),
        ("solve --model normal-inverse-gamma", "--items to 2"),
        ("solve --model correlated-gaussian", "no exact solver"),
        ("solve --model table", "--table"),
    ] {
        cli::refuse(&words(line), &[expected]);
    }
}

#[test]
fn figure_d_rises_from_myopic_towards_full_voi() {
    let folder = tempfile::tempdir().unwrap();
    cli::succeed(&["reproduce", "d", "--quick", "--seed", "1", "--out", folder.path().to_str().unwrap()]);
    let table = fs::read_to_string(folder.path().join("figure-d.csv")).unwrap();
    let series = |name: &str| -> Vec<f64> {
        table
            .lines()
            .filter(|line| line.contains(name))
            .map(|line| line.split(',').nth(3).unwrap().parse().unwrap())
            .collect()
    };
    let (curve, full) = (series("BMPS"), series("Full VOI")[0]);
    assert_abs_diff_eq!(full, 1.5 / std::f64::consts::PI.sqrt(), epsilon = 1e-12);
    assert_abs_diff_eq!(curve[1], series("Myopic VOI")[0], epsilon = 1e-12);
    assert!(curve.is_sorted() && (0.9 * full..full).contains(&curve[199]));
}

#[test]
#[ignore = "solves 14 problems at the paper's size, twice"]
fn figure_e_is_the_same_from_shards() {
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let [whole, sharded] = folders.each_ref().map(|folder| folder.path().to_str().unwrap());
    let flags = words("reproduce e --quick --seed 1 --out");
    let results = cli::json(&[&flags[..], &[whole]].concat());
    assert!((0.97..1.0).contains(&number(&results["lowest_share"]["best"])), "{results}");
    for shard in ["1/2", "2/2"] {
        cli::succeed(&[&flags[..], &[sharded, "--shard", shard]].concat());
    }
    cli::succeed(&["merge", sharded]);
    for file in ["figure-e.svg", "figure-e-cells.csv"] {
        let [first, second] = folders.each_ref().map(|folder| fs::read(folder.path().join(file)).unwrap());
        assert_eq!(first, second);
    }
}
