//! Tests that select rows and trials.

use crate::{HEADER, assert_refused, mapping, only, read, read_all};
use metamdp::{
    Dataset, Result,
    data::{Reading, keep_trials},
};

fn study() -> String {
    let rows = "1,1,2,3,7,2,300,400,a\n1,2,2,3,7,2,900,1000,b\n2,3,2,3,7,1,200,2000,\"a,b\"\n2,3,2,3,7,2,1500,2000,\"a,b\"\n3,4,2,3,7,2,50,NA,c";
    format!("{HEADER},rt_ms,group\n{rows}\n")
}

fn keep(tests: &[&str]) -> Result<Vec<Reading>> {
    read_all(study(), &[], &mapping(|mapping| mapping.keep = tests.iter().map(|&test| test.into()).collect()))
}

fn ids(dataset: &Dataset) -> Vec<i64> {
    dataset.trials().iter().map(|trial| trial.id()).collect()
}

#[test]
fn files_and_trials_in_memory_are_selected_alike() {
    let whole = [only(read(study())).dataset];
    for (tests, expected) in [
        (&["subject=1,3"][..], &[1, 2, 4][..]),
        (&["subject!=1, 3"], &[3]),
        (&["subject=1", "Subject=2", "trial>1"], &[2, 3]),
        (&["group=a,c"], &[1, 4]),
        (&["group=a,b"], &[3]),
        (&["group!=a,b"], &[1, 2, 4]),
        (&["rt_ms<=1000"], &[1, 2]),
        (&["rt_ms<1000"], &[1]),
        (&["total_fixation_ms>=300", "total_fixation_ms<1600"], &[1, 2]),
    ] {
        let reading = only(keep(tests));
        assert_eq!((ids(&reading.dataset), reading.warnings), (expected.to_vec(), vec![]), "{tests:?}");
        assert_eq!(ids(&keep_trials(&whole, tests).unwrap()[0]), expected, "{tests:?}");
    }
    assert_refused(keep_trials(&whole, &["mood=low"]), &["mood", "group"]);
    assert_refused(keep_trials(&whole, &["group>1"]), &["with a number"]);
    assert_refused(keep_trials(&whole, &["group=z"]), &["no trial", "\"a\", \"b\""]);
}

#[test]
fn a_comparison_on_durations_drops_rows() {
    let reading = only(keep(&["duration_ms>250"]));
    assert_eq!((ids(&reading.dataset), reading.filtered_rows), (vec![1, 2, 3], 1));
}

#[test]
fn a_value_that_no_row_has_draws_a_warning_with_those_that_occur() {
    for test in ["group!=d", "group=a,d"] {
        let warnings = only(keep(&[test])).warnings;
        assert!(
            warnings[0].contains("names \"d\"") && warnings[0].ends_with("\"a\", \"b\", \"a,b\", \"c\""),
            "{warnings:?}"
        );
    }
}

#[test]
fn comparisons_need_numbers() {
    assert_refused(keep(&["group>1"]), &["line 2, column group", "must be a finite number"]);
    assert_refused(keep(&["rt_ms<slow"]), &["plain number"]);
    assert_refused(keep(&["rt_ms<1,500"]), &["plain number"]);
    assert_refused(keep(&["total<1500"]), &["total_fixation_ms"]);
}
