use crate::common::{
    self,
    cli::{json, refuse, succeed},
};
use approx::assert_relative_eq;
use metamdp::Estimate;
use std::fs;
use tempfile::TempDir;

/// A folder that holds `series.csv`, whose column `x` has these `cells`, and the file's path.
fn series_file(cells: impl IntoIterator<Item = impl ToString>) -> (TempDir, String) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("series.csv").display().to_string();
    let rows = cells.into_iter().enumerate().map(|(index, cell)| format!("{index},{}\n", cell.to_string()));
    fs::write(&path, format!("time,x\n{}", rows.collect::<String>())).unwrap();
    (folder, path)
}

#[test]
fn filter_gives_the_reference_means() {
    let trace = common::reference_json("forgetting_trace.json");
    let (_folder, file) = series_file(common::numbers(&trace["observations"]));
    for (name, flags) in [
        ("two_layer", &[][..]),
        ("single_layer", &["--layers", "1"]),
        ("fixed_w_0.9", &["--retention", "0.9"]),
        ("no_forgetting", &["--retention", "1"]),
    ] {
        let output = json(&[&["filter", &file, "--column", "x", "--prior-mean=0", "--prior-beta=1"], flags].concat());
        for (index, expected) in trace[name].as_array().unwrap().iter().enumerate() {
            let step = &output["steps"][index];
            assert_eq!(step["step"], expected["step"]);
            assert_relative_eq!(common::number(&step["mean"]), common::number(&expected["m"]), epsilon = 1e-5);
        }
    }
}

#[test]
fn filter_saves_every_step_and_a_plot_but_never_over_its_input() {
    let (folder, file) = series_file((0..2500).map(|step| if step == 70 { 1e6 } else { f64::from(step % 3) }));
    let out = folder.path().to_str().unwrap();
    assert!(succeed(&["filter", &file, "--column", "x", "--out", out]).stdout.len() < 5000);
    let saved = format!("{out}/steps.csv");
    let csv = fs::read_to_string(&saved).unwrap();
    assert_eq!(csv.lines().count(), 2501);
    assert!(csv.lines().skip(1).flat_map(|line| line.split(',')).all(|cell| cell.parse::<f64>().unwrap().is_finite()));
    assert!(fs::read_to_string(format!("{out}/steps.svg")).unwrap().contains("1e6"));
    refuse(&["filter", &saved, "--column", "value", "--out", out], &["steps.csv", "would be replaced"]);
}

#[test]
fn filter_warns_of_a_given_prior_in_other_units() {
    let (_folder, file) = series_file((0..40).map(|step| 500 + step * step % 5));
    let warning = |flags: &[&str]| {
        String::from_utf8(succeed(&[&["filter", &file, "--column", "x"], flags].concat()).stderr).unwrap()
    };
    assert_eq!(warning(&[]), "");
    let first = warning(&["--prior-mean=0", "--prior-beta=1"]);
    assert!(first.starts_with("warning: the prior does not suit"), "{first}");
    assert_eq!(warning(&first.split_once("try ").unwrap().1.split_whitespace().collect::<Vec<_>>()), "");
}

#[test]
fn filter_prints_the_prior_that_the_series_gave() {
    let (_folder, file) = series_file((0..40).map(|step| 5e6 + 0.003 * f64::from(step * step % 7)));
    let flags = ["filter", &file, "--column", "x"];
    let text = String::from_utf8(succeed(&flags).stdout).unwrap();
    let printed: Vec<&str> = text.lines().find_map(|line| line.strip_prefix("prior: ")).unwrap().split(' ').collect();
    let [own, given] = [&[][..], &printed].map(|prior| json(&[&flags, prior].concat()));
    assert_relative_eq!(common::number(&own["priors"]["prior_mean"]), 5e6, epsilon = 0.012);
    let sigma = |output: &serde_json::Value| common::number(&output["steps"][39]["sigma"]);
    assert_relative_eq!(sigma(&own), sigma(&given), max_relative = 1e-4);
}

#[test]
fn bandit_has_the_same_regret_in_any_units() {
    let regret = |means, sigma| {
        let output = json(&["bandit", means, sigma, "--layers=2", "--rule=vpi", "--steps=300", "--runs=4", "--seed=1"]);
        common::number(&output["agents"][0]["switching"]["regret"]["mean"])
    };
    let usual = regret("--means=-1,0,1", "--sigma=1");
    assert_relative_eq!(regret("--means=49.99,50,50.01", "--sigma=0.01"), 0.01 * usual, max_relative = 1e-6);
}

#[test]
fn filter_names_what_is_wrong() {
    for cell in ["", "high", "NaN", "inf"] {
        let (_folder, file) = series_file(["1.5", "2", cell, "3"]);
        refuse(&["filter", &file, "--column", "x"], &["line 4"]);
    }
    let (_folder, file) = series_file([1, 2]);
    refuse(&["filter", &file, "--column", "y"], &["time", "x"]);
    refuse(&["filter", &file, "--column", "x", "--layers", "3"], &["--layers"]);
    refuse(&["filter", &file, "--column", "x", "--retention", "95"], &["--retention must be from 0 to 1"]);
    refuse(&["filter", &file, "--column", "x", "--retention-prior", "1"], &["--retention-prior takes two"]);
}

#[test]
fn bandit_reports_and_saves_each_agent() {
    let folder = TempDir::new().unwrap();
    let out = folder.path().to_str().unwrap();
    let output = json(&["bandit", "--retention", "0.95", "--rule", "thompson,vpi", "--seed", "1", "--out", out]);
    let vpi = &output["agents"][1];
    assert_eq!((&vpi["rule"], &vpi["retention"]), (&"vpi".into(), &0.95.into()));
    common::assert_agrees("regret", common::estimate(&vpi["switching"]["regret"]), Estimate::new(103.9, 1.1));

    let saved = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(saved("regret.csv").contains(&format!("switching,vpi,,0.95,{}", vpi["switching"]["regret"]["mean"])));
    assert_eq!(saved("curves.csv").lines().count(), 4001);
    assert!(saved("curves.svg").contains("thompson"));
}

#[test]
fn bandit_prints_the_same_bytes_on_any_number_of_threads() {
    let on = |threads| succeed(&["bandit", "--steps=30", "--runs=20", "--seed=1", "--json", threads]).stdout;
    assert_eq!(on("--threads=1"), on("--threads=3"));
}

#[test]
fn bandit_names_what_is_wrong() {
    refuse(&["bandit", "--prior-alpha", "0.5"], &["--prior-alpha must exceed 0.5", "no finite mean"]);
    refuse(&["bandit", "--means", "1"], &["--means must list from 2"]);
    refuse(&["bandit", "--means", "-1,NaN"], &["--means must be a finite"]);
    refuse(&["bandit", "--switch-every", "0"], &["--switch-every must be from 1"]);
    refuse(&["bandit", "--runs", "0"], &["--runs must be from 1"]);
    refuse(&["bandit", "--runs", "1000000", "--steps", "1000000"], &["ten billion"]);
}
