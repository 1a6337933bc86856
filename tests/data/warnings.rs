//! Files that can be read, but may not mean what they seem to.

use crate::{
    CLEAN, HEADER,
    layouts::{TOOLBOX_FIXATIONS, TOOLBOX_TRIALS},
    list, mapping, only, read, read_all, trials,
};
use crate::{people, table};
use metamdp::data::{Exclusion, Mapping, Reading};

/// Asserts one warning for each of `words`, in order.
#[track_caller]
fn assert_warns(reading: &Reading, words: &[&str]) {
    let warnings = &reading.warnings;
    assert_eq!(warnings.len(), words.len(), "{warnings:?}");
    assert!(warnings.iter().zip(words).all(|(warning, words)| warning.contains(words)), "{warnings:?}");
}

/// 200 trials in which the second item is the better, with one look at the chosen item.
fn study(choice: fn(usize) -> usize, duration: &str) -> String {
    let rows = (0..200).map(|id| format!("a,{id},{0},3,7,{0},{duration}\n", choice(id)));
    format!("{HEADER}\n{}", rows.collect::<String>())
}

fn mostly_right(id: usize) -> usize {
    if id.is_multiple_of(4) { 1 } else { 2 }
}

#[test]
fn swapped_item_codes() {
    let sound = study(mostly_right, "300");
    assert_warns(&only(read(&sound)), &[]);
    assert_warns(&only(read_all(&sound, &[], &mapping(|mapping| mapping.item_codes = list("2,1")))), &["`item_codes`"]);
}

#[test]
fn a_few_trials_give_a_warning_where_many_would_raise_a_doubt() {
    assert_warns(&only(read(format!("{HEADER}\na,1,2,3,7,2,0.3\n"))), &["`time_unit` s"]);
    assert_warns(&only(read(format!("{HEADER}\na,1,1,3,7,1,300\n"))), &["best-rated item is chosen in 0.0%"]);
}

#[test]
fn a_missing_choice_excludes_the_trial_whatever_else_its_rows_hold() {
    for choice in ["", "NA", ".", "-999", "NaN", "None", "timeout"] {
        let reading = only(read(format!("{CLEAN}bob,1,{choice},3,7,1,-999\nbob,1,{choice},3,7,9,\n")));
        assert_eq!(reading.dataset.trials(), trials());
        assert_eq!(reading.excluded, [(Exclusion::MissingChoice, 1)].into());
        assert_warns(&reading, &["left out 1 trial for a missing choice"]);
    }
}

#[test]
fn other_marks_of_a_time_out() {
    assert_warns(&only(read(format!("{CLEAN}bob,1,2,3,7,2,0\n"))), &["1 fixation of zero duration"]);
    let reading = read_all(format!("{TOOLBOX_TRIALS}ann,3,0,1,3,7\n"), &[TOOLBOX_FIXATIONS], &Mapping::default());
    assert_warns(&only(reading), &["zero or negative in 1 trial", "left out 1 trial for having no look"]);
}

#[test]
fn a_lone_smaller_set_may_be_a_missing_rating() {
    let text = "subject,trial,choice,value_1,value_2,value_3,item,duration_ms
a,1,3,1,2,8,3,400\na,2,3,1,2,8,3,400\na,3,2,3,7,,2,300\n";
    assert_warns(&read(text).unwrap()[1], &["line 4; check that no rating is missing"]);
}

#[test]
fn subjects_whose_names_barely_differ() {
    for name in ["Ann", "ann."] {
        assert_warns(&only(read(format!("{CLEAN}{name},1,2,3,7,2,300\n"))), &[&format!("\"ann\" and \"{name}\"")]);
    }
}

#[test]
fn a_slip_in_a_condition() {
    let study = |is_slip: fn(i64, f64) -> bool| {
        let frame = |id, onset| if is_slip(id, onset) { "Gain" } else { "gain" };
        only(read(table(&format!("{HEADER},frame"), &people(40), |look| {
            format!("{},{}", look.clean(), frame(look.id, look.onset))
        })))
    };
    assert_warns(
        &study(|id, onset| id == 3 && onset > 200.0),
        &["column frame (subject p0, trial 3): the column is no condition"],
    );
    assert_warns(&study(|id, _| id == 3), &["\"gain\" and \"Gain\" count as two values of frame"]);
    assert_warns(&study(|_, onset| onset > 200.0), &[]);
}
