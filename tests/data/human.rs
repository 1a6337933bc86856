//! Six published data sets, against readings made independently in `expected.json` beside them.

use crate::{
    Folder, Look,
    common::{cli::json, human_data, number},
    table,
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
        for figure in ["rating_mean", "rating_sd", "mean_total_fixation_ms", "mean_rt_ms", "p_best_ties_excluded"] {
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
fn angles_read_as_ratings_raise_a_doubt() {
    let mut expected = expected("tavares_blank_codes");
    for (figure, value) in expected["if_angles_read_as_ratings"].take().as_object().unwrap() {
        expected[figure] = value.clone();
    }
    let warnings = assert_reads(&ANGLES, &expected)["warnings"].to_string();
    assert!(
        warnings.contains("best-rated item is chosen in 48.8%") && warnings.contains("--accept choices"),
        "{warnings}"
    );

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

#[test]
#[ignore = "needs the human data"]
fn the_monkeys_shares_need_no_flags() {
    let folder = Folder::new();
    let clean = folder.path("clean.csv");
    for found in
        [&describe(&["monkey_gaze_shares/data.csv"], &["--out", &clean]), &json(&["data", &clean])["datasets"][0]]
    {
        assert_eq!((&found["gaze"], &found["subjects"], &found["trials"]), (&"shares".into(), &2.into(), &4057.into()));
        assert_eq!(found["warnings"], serde_json::json!([]));
        for (figure, value) in [("rating_mean", 3.00136), ("rating_sd", 1.29306), ("p_best_ties_excluded", 0.88834)] {
            assert_abs_diff_eq!(number(&found[figure]), value, epsilon = 5e-6);
        }
        assert_abs_diff_eq!(number(&found["mean_rt_ms"]), 715.5, epsilon = 0.05);
    }
}

/// A file a subject, text trial ids, ratings from 0 to 100, onsets and offsets. They are kept in `METAMDP_LAB`, if set.
#[test]
#[ignore = "needs the human data"]
fn the_binary_data_reads_the_same_as_a_lab_would_save_it() {
    let (plain, folder) = (read_trials(human_data(BINARY)).unwrap().remove(0), Folder::new());
    let lab = std::env::var("METAMDP_LAB").unwrap_or_else(|_| folder.path(""));
    let save = |(subject, trials): (&str, Vec<&metamdp::Trial>)| {
        let row = |Look { id, choice, left, right, item, ms, onset, .. }: Look| {
            let (side, area) = (["f", "j"][choice - 1], ["Left", "Right"][item - 1]);
            format!("Trial{id:03},{},{},{side},{area},{onset},{}", 10.0 * left, 10.0 * right, onset + ms)
        };
        let (path, trials) = (format!("{lab}/sub-{subject}.csv"), trials.into_iter().cloned().collect::<Vec<_>>());
        std::fs::write(&path, table("Trial,Liking L,Liking R,Key,AOI,Onset,Offset", &trials, row)).unwrap();
        path
    };
    let mut arguments: Vec<String> = plain.by_subject().into_iter().map(save).collect();
    let flags = "--pool --rating-columns liking_l,liking_r --choice-column key --choice-codes f,j --item-column aoi \
                 --item-codes left,right --duration-column onset,offset --time-unit ms --out";
    arguments.extend(flags.split_whitespace().map(String::from).chain([folder.path("clean.csv")]));
    let found = json(&["data"].into_iter().chain(arguments.iter().map(String::as_str)).collect::<Vec<_>>());
    assert_eq!(found["datasets"][0]["warnings"], serde_json::json!([]));

    let read = read_trials(folder.path("clean.csv")).unwrap().remove(0);
    assert_eq!(read.trials().len(), 3791);
    for (own, same) in read.trials().iter().zip(plain.trials()) {
        assert_eq!((own.subject(), own.id()), (&*format!("sub-{}", same.subject()), same.id()));
        assert_eq!((own.choice(), own.fixations()), (same.choice(), same.fixations()));
        assert!(own.ratings().iter().copied().eq(same.ratings().iter().map(|rating| 10.0 * rating)));
    }
}
