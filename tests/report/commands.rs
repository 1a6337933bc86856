//! `report`, `demo`, and figures B and C.

use crate::{
    common::{cli, number},
    dataset, random_people, trial,
};
use metamdp::data::write_trials;
use std::fs;

#[test]
fn a_report_draws_both_published_models_and_leaves_out_what_cannot_run() {
    let folder = tempfile::tempdir().unwrap();
    let [looks, blind, out] =
        ["looks.csv", "blind.csv", "out"].map(|name| folder.path().join(name).display().to_string());
    write_trials(&looks, &[random_people(2, 1)]).unwrap();
    let without_fixations =
        (0..6).map(|id| trial(&[f64::from(id), 2.5], usize::from(id < 3), &[]).labelled("<script>", id.into()));
    write_trials(&blind, &[dataset(without_fixations)]).unwrap();

    let warnings = cli::succeed(&["report", &looks, &blind, "--out", &out, "--seed", "1"]).stderr;
    assert!(String::from_utf8(warnings).unwrap().contains("warning: aDDM (published) is left out of blind"));
    let page = fs::read_to_string(format!("{out}/index.html")).unwrap();
    assert!(
        page.contains("Optimal sampling (published)") && page.contains("&lt;script&gt;") && !page.contains("<script>")
    );
    let numbers = fs::read_to_string(format!("{out}/1-looks/choice.csv")).unwrap();
    assert!(["People", "Optimal sampling", "aDDM"].iter().all(|series| numbers.contains(series)));
    cli::refuse(&["report", "--fit", &out, "--out", &out], &["no finished fit"]);
}

#[test]
fn figures_b_and_c_have_four_panels() {
    let folder = tempfile::tempdir().unwrap();
    for letter in ["b", "c"] {
        cli::succeed(&["reproduce", letter, "--quick", "--seed", "1", "--out", folder.path().to_str().unwrap()]);
        let numbers = fs::read_to_string(folder.path().join(format!("figure-{letter}.csv"))).unwrap();
        let mut panels: Vec<_> = numbers.lines().filter_map(|line| Some(line.split_once(",aDDM")?.0)).collect();
        panels.dedup();
        assert_eq!(panels.len(), 4, "{panels:?}");
    }
}

#[test]
#[ignore = "fits a model"]
fn the_demo_finds_the_true_values_and_ends_in_a_report() {
    let folder = tempfile::tempdir().unwrap();
    let results = cli::json(&["demo", "--seed", "1", "--out", folder.path().to_str().unwrap()]);
    for estimate in results["estimates"].as_object().unwrap().values() {
        assert!(
            (number(&estimate["mean"]) - number(&estimate["truth"])).abs() < 3.0 * number(&estimate["sd"]),
            "{results}"
        );
    }
    assert!(fs::read_to_string(results["report"].as_str().unwrap()).unwrap().contains("Simulated subjects"));
}
