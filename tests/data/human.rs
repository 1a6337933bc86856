//! Five published data sets, against readings made independently in `expected.json` beside them.

use crate::{
    Folder,
    common::{cli::json, human_data, number},
};
use approx::assert_abs_diff_eq;
use metamdp::data::{Mapping, read_files, read_trials};
use serde_json::Value;
use std::collections::HashMap;

const BINARY: &str = "krajbich2010_binary/data.csv";
const TWO_FILES: [&str; 2] =
    ["addmjl_two_file/Krajbich2010_behavior.csv", "addmjl_two_file/Krajbich2010_fixations.csv"];
const ANGLES: [&str; 2] = ["tavares_blank_codes/expdata.csv", "tavares_blank_codes/fixations.csv"];

/// What `metamdp data` says of a trials file and the fixation files after it.
fn describe(files: &[impl AsRef<str>], flags: &[&str]) -> Value {
    let paths: Vec<_> = files.iter().map(|name| human_data(name.as_ref()).display().to_string()).collect();
    let mut arguments = vec!["data", &paths[0]];
    arguments.extend(paths[1..].iter().flat_map(|path| ["--fixations", path]));
    json(&[&arguments, flags].concat())["datasets"][0].take()
}

fn expected(name: &str) -> Value {
    serde_json::from_slice::<Value>(&std::fs::read(human_data("expected.json")).unwrap()).unwrap()[name].take()
}

/// Checks the files, and then the clean file that is made from them.
fn assert_reads(files: &[impl AsRef<str>], expected: &Value) -> Value {
    let folder = Folder::new();
    let clean = folder.path("clean.csv");
    let found = describe(files, &["--out", &clean]);
    for found in [&found, &json(&["data", &clean])["datasets"][0]] {
        for count in ["subjects", "trials", "items", "fixations", "choice_counts"] {
            assert_eq!(found[count], expected[count], "{count}");
        }
        for figure in ["rating_mean", "rating_sd", "mean_total_fixation_ms", "p_best_ties_excluded"] {
            assert_abs_diff_eq!(number(&found[figure]), number(&expected[figure]), epsilon = 5e-7);
        }
        assert_eq!(found["excluded"], serde_json::json!({}));
    }
    assert_eq!(found["off_item_rows"], expected["off_item_rows"]);
    found
}

#[test]
#[ignore = "needs the human data"]
fn data_sets_of_ratings_are_read_rightly_and_without_a_warning() {
    let gazes = (0..10).map(|subject| format!("thomas_9_items/sub-{subject}_setsize-9_desc-gazes.csv"));
    let thomas: Vec<_> = ["thomas_9_items/setsize-9_desc-data.csv".into()].into_iter().chain(gazes).collect();
    for (name, files) in [
        ("krajbich2010_binary", vec![BINARY.into()]),
        ("krajbich2011_trinary", vec!["krajbich2011_trinary/data.csv".into()]),
        ("addmjl_two_file", TWO_FILES.map(String::from).into()),
        ("thomas_9_items", thomas),
    ] {
        let expected = expected(name);
        assert_eq!(assert_reads(&files, &expected)["warnings"], serde_json::json!([]), "{name}");
        if let Some(even) = expected.get("even_trials") {
            assert_eq!(&describe(&files, &["--trials", "even"])["trials"], even);
        }
    }
}

#[test]
#[ignore = "needs the human data"]
fn angles_read_as_ratings_draw_a_warning() {
    let mut expected = expected("tavares_blank_codes");
    for (figure, value) in expected["if_angles_read_as_ratings"].take().as_object().unwrap() {
        expected[figure] = value.clone();
    }
    let warnings = assert_reads(&ANGLES, &expected)["warnings"].to_string();
    assert!(warnings.contains("best-rated item is chosen in 48.8%"), "{warnings}");

    let valid = describe(&ANGLES, &["--keep", "valid=1"]);
    assert_eq!(valid["trials"], expected["valid_column"]["1"]);
    assert_eq!(valid["excluded"]["filtered"], expected["valid_column"]["0"]);
}

#[test]
#[ignore = "needs the human data"]
fn two_layouts_of_the_same_trials_agree() {
    let whole = read_trials(human_data(BINARY)).unwrap().remove(0);
    let by_name: HashMap<_, _> = whole.trials().iter().map(|trial| ((trial.subject(), trial.id()), trial)).collect();
    let [trials, fixations] = TWO_FILES.map(|name| [human_data(name)]);
    let part = read_files(&trials, &fixations, &Mapping::default()).unwrap().remove(0).dataset;
    assert_eq!(part.trials().len(), 978);
    for trial in part.trials() {
        let same = by_name[&(trial.subject(), trial.id())];
        assert_eq!((trial.choice(), trial.ratings()), (same.choice(), same.ratings()));
    }
}
