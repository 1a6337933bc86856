//! `metamdp data`, and flags from a config file.

use crate::{
    CLEAN, Folder, HEADER,
    common::cli::{json, refuse, succeed},
    layouts::{EXPORT, TOOLBOX_FIXATIONS, TOOLBOX_TRIALS},
};
use serde_json::json;
use std::fs;

const EXPORT_CONFIG: &str = r#"subject-column = "Participant"
trial-column = "Round"
rating-columns = ["Liking L", "Liking R"]
choice-column = "Key"
choice-codes = ["f", "j"]
item-column = "AOI"
item-codes = ["Left", "Right"]
off-item-codes = ["blink"]
duration-column = "Dwell"
time-unit = "s"
keep = ["Phase!=practice"]
"#;

#[test]
fn the_summary_has_the_figures_and_the_exclusions() {
    let folder = Folder::new();
    let file = folder.file("study.csv", format!("{CLEAN}bob,1,NA,3,7,1,300\n"));
    let found = &json(&["data", &file, "--subjects"])["datasets"][0];
    let expected = json!({
        "layout": "clean", "subjects": 2, "trials": 3, "items": 2, "fixations": 5, "p_best_ties_excluded": 1.0,
        "mean_total_fixation_ms": 811.5, "excluded": { "missing_choice": 1 },
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&found[field], value, "{field}");
    }
    let [mean, sd] = ["rating_mean", "rating_sd"].map(|field| found[field].as_f64().unwrap());
    approx::assert_relative_eq!(mean, 17.5 / 6.0, epsilon = 1e-12);
    approx::assert_relative_eq!(sd * sd, (106.25 - 17.5 * 17.5 / 6.0) / 5.0, epsilon = 1e-12);
    assert_eq!(found["by_subject"][1]["subject"], "Zoë");
    assert_eq!(json(&["data", &file, "--trials", "even"])["datasets"][0]["trials"], 1);
    assert!(succeed(&["data", &file]).stderr.starts_with(b"warning: "));
}

#[test]
fn the_coding_is_echoed_and_the_clean_file_saved() {
    let folder = Folder::new();
    let [trials, gaze] = [folder.file("a.csv", TOOLBOX_TRIALS), folder.file("b.csv", TOOLBOX_FIXATIONS)];
    let output = succeed(&["data", &trials, "--fixations", &gaze, "--out", &folder.path("clean.csv")]);
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.contains("aDDM Toolbox") && text.contains("choice: -1 = item_left, 1 = item_right"), "{text}");
    let saved = fs::read_to_string(folder.path("clean.csv")).unwrap();
    let timed =
        CLEAN.lines().zip(["rt_ms", "900", "900", "600", "600", "1300"]).map(|(row, rt)| format!("{row},{rt}\n"));
    assert_eq!(saved, timed.collect::<String>());

    refuse(&["data", &trials, "--fixations", &gaze, "--out", &gaze], &["would be replaced"]);
    assert_eq!(fs::read_to_string(gaze).unwrap(), TOOLBOX_FIXATIONS);
}

#[test]
fn a_config_file_declares_a_mapping_and_the_command_line_wins() {
    let folder = Folder::new();
    let export = folder.file("export.csv", EXPORT);
    for text in [EXPORT_CONFIG.to_owned(), format!("\u{feff}sigma = 3\r\n[data]\r\n{EXPORT_CONFIG}")] {
        let config = folder.file("lab.toml", text);
        let read = |flags: &[&str]| json(&[&["data", &export, "--config", &config], flags].concat())["datasets"].take();
        assert_eq!(read(&[])[0]["mean_total_fixation_ms"], 811.5);
        assert_eq!(read(&[])[0]["choice_counts"], json!([1, 2]));
        assert_eq!(read(&["--choice-codes", "j,f"])[0]["choice_counts"], json!([2, 1]));
    }
}

#[test]
fn faults_in_a_config_file_name_it() {
    let folder = Folder::new();
    let file = folder.file("study.csv", CLEAN);
    for (text, words) in [
        ("time-units = 's'", "`time-units` is not a flag"),
        ("[data]\nsigma = 3", "is not a flag of data"),
        ("\ntime-unit = s", "line 2"),
        ("time-unit = 'hours'", "hours"),
        (&"#".repeat(2 << 20), "limit of 1 MB"),
    ] {
        refuse(&["data", &file, "--config", &folder.file("lab.toml", text)], &["lab.toml", words]);
    }
}

#[test]
fn bad_data_exits_with_two_and_saves_nothing() {
    let folder = Folder::new();
    let (file, out) = (folder.file("study.csv", format!("{HEADER}\na,1,2,3,7,1,NaN\n")), folder.path("clean.csv"));
    refuse(&["data", &file, "--out", &out], &["study.csv, line 2, column duration_ms"]);
    assert!(!fs::exists(out).unwrap());
    refuse(&["data"], &["name a file"]);
}

#[test]
fn a_flag_overrides_one_in_the_config_file_that_it_excludes() {
    let folder = Folder::new();
    let series = folder.file("series.csv", "x\n1\n2\n");
    let layers = |text: &str, flag: &str| {
        json(&["filter", &series, "--column=x", flag, "--config", &folder.file("lab.toml", text)])["layers"].take()
    };
    assert_eq!(layers("layers = 1", "--retention=0.9"), json!(null));
    assert_eq!(layers("retention = 0.9", "--layers=1"), 1);
}

#[test]
fn a_file_of_beliefs_has_a_limit() {
    let folder = Folder::new();
    let path = folder.path("beliefs.jsonl");
    fs::File::create(&path).unwrap().set_len(1 << 30).unwrap();
    refuse(&["voi", &path], &["beliefs.jsonl", "limit of 100 MB"]);
}

#[test]
fn keep_selects_among_the_trials_of_a_fit_and_a_mapping_does_not_apply() {
    let (folder, fit) = (Folder::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/1/fit-addm"));
    let config = folder.file("lab.toml", EXPORT_CONFIG);
    let trials = |flags: &[&str]| {
        let found = json(&[&["predict", "--fit", fit, "--repeats", "1", "--trials", "all"], flags].concat());
        found["datasets"][0]["human"]["trials"].as_u64().unwrap()
    };
    let (all, early) = (trials(&["--config", &config]), trials(&["--keep", "trial<=10"]));
    assert!(0 < early && early < all && early + trials(&["--keep", "trial>10"]) == all);
    refuse(&["predict", "--fit", fit, "--goal", "worst"], &["--goal", "no use on the trials of a fit"]);
}
