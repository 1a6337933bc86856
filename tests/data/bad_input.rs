//! Errors that name the place, the cause and the cure.

use crate::{
    CLEAN, Folder, HEADER, assert_refused,
    layouts::{TOOLBOX_FIXATIONS, TOOLBOX_TRIALS},
    read, read_all,
};
use metamdp::data::{Mapping, read_trials};

/// Asserts that this `row`, as line 7 of the clean file, is refused for its `column`.
#[track_caller]
fn assert_row_refused(row: &str, column: &str, cause: &str) {
    assert_refused(read(format!("{CLEAN}{row}\n")), &[&format!("study.csv, line 7, column {column} ("), cause]);
}

#[test]
fn impossible_durations() {
    for cell in ["NaN", "inf", "-Infinity", "1e999", "", "NA", ".", "300ms"] {
        assert_row_refused(&format!("bob,4,2,3,7,1,{cell}"), "duration_ms", "(subject bob, trial 4): a duration must");
    }
    for cell in ["-5", "-999"] {
        assert_row_refused(&format!("bob,4,2,3,7,1,{cell}"), "duration_ms", "cannot be negative");
    }
}

#[test]
fn impossible_ratings_and_ids() {
    assert_row_refused("bob,4,2,inf,7,1,300", "value_1", "a rating must be a finite number");
    assert_row_refused("bob,4,1,3,NaN,1,300", "value_2", "a rating must be a finite number");
    assert_row_refused("bob,4.5,2,3,7,1,300", "trial", "whole number");
    assert_row_refused(",4,2,3,7,1,300", "subject", "blank");
}

#[test]
fn unknown_codes() {
    assert_row_refused("bob,4,0,3,7,1,300", "choice", "\"0\" is not among the choice codes (1 to 2)");
    assert_row_refused("bob,4,2,3,7,3,300", "item", "`off_item_codes`");
    assert_row_refused("bob,4,2,3,7,,300", "item", "a duration but no item");
}

#[test]
fn rows_that_disagree_about_their_trial() {
    assert_row_refused("ann,1,1,3,7,1,300", "choice", "disagrees with line 2");
    assert_row_refused("ann,1,NA,3,7,1,300", "choice", "disagrees with line 2");
    assert_row_refused("ann,2,1,5,2,2,300", "value_2", "disagrees with line 4");
}

#[test]
fn fixations_with_no_trial_or_given_twice() {
    let read = |fixations: &[&str]| read_all(TOOLBOX_TRIALS, fixations, &Mapping::default());
    let orphan = format!("{TOOLBOX_FIXATIONS}ann,3,100,1\n");
    assert_refused(read(&[&orphan]), &["gaze1.csv, line 10, column trial (subject ann, trial 3)", "no such trial"]);
    assert_refused(read(&[TOOLBOX_FIXATIONS; 2]), &["gaze2.csv, line 2", "give each file once"]);
}

#[test]
fn undeclared_totals_and_shares_are_told_their_settings() {
    for header in [
        "subject,trial,choice,value_1,value_2,dwell_1,dwell_2",
        "id,round,response,left,right,gaze_share_left,gaze_share_right",
    ] {
        assert_refused(read(format!("{header}\na,1,1,3,7,0.4,0.6\n")), &["`dwell_columns` or `share_columns`"]);
    }
}

#[test]
fn half_of_a_two_file_layout_is_told_what_it_lacks() {
    assert_refused(read(TOOLBOX_TRIALS), &["a fixation sequence is needed", "`fixations`"]);
    assert_refused(
        read_all(TOOLBOX_FIXATIONS, &[TOOLBOX_TRIALS], &Mapping::default()),
        &["name its trials file first"],
    );
}

#[test]
fn each_missing_column_is_named_with_its_flag() {
    let export = read("subject,trial,item,duration_ms\na,1,1,300\n");
    assert_refused(export, &["no column value_*", "`rating_columns`", "no column choice", "`choice_column`"]);
    assert_refused(read(CLEAN.replace("value_2", "value_3")), &["has value_3 but no value_2"]);
    assert_refused(read(format!("{HEADER},Choice\na,1,2,3,7,1,300,1\n")), &["columns 3 and 8 are both called"]);
}

#[test]
fn files_that_hold_no_table() {
    let folder = Folder::new();
    assert_refused(read(""), &["study.csv is empty"]);
    assert_refused(read(HEADER), &["no rows"]);
    assert_refused(read(CLEAN.replace("ann,2,1,5,1,2", "\"ann,2,1,5,1,2")), &["line 4", "quotation mark"]);
    assert_refused(read_trials(folder.path("absent.csv")), &["cannot read", "absent.csv"]);
    assert_refused(
        read_trials(folder.file("a.xlsx", b"PK\x03\x04\x14\0\0\0cut short")),
        &["neither text nor a workbook"],
    );
}

#[test]
fn files_beyond_the_limits() {
    let names: String = (3..=1001).map(|item| format!(",value_{item}")).collect();
    assert_refused(read(format!("{HEADER}{names}\n")), &["1001 rating columns", "limit is 1000"]);
    assert_refused(read(format!("{CLEAN}{}\n", "x".repeat(5 << 20))), &["line 7", "4 MB"]);

    let long_header = format!("{HEADER}{}\na,1,2,3,7,1,300\n", ",note".repeat(60_000));
    assert_refused(read(long_header), &["no header ends within the limit of 256 kB"]);
    assert_refused(read("x".repeat(5 << 20)), &["limit of 256 kB"]);

    // Only the start is written. The rest is a hole, which would be refused for another reason if it were read.
    let folder = Folder::new();
    let path = folder.file("huge.csv", format!("{HEADER}\n{}", "a,1,2,3,7,1,300\n".repeat(20_000)));
    std::fs::File::options().write(true).open(&path).unwrap().set_len(1 << 30).unwrap();
    assert_refused(read_trials(path), &["30 million rows"]);
}
