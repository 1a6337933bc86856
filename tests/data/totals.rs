//! Dwell totals and gaze shares.

use crate::{HEADER, assert_reads_back, assert_refused, list, mapping, only, people, read, read_all, table};
use metamdp::{
    Gaze, Trial,
    data::{Exclusion, Layout, Mapping, TimeUnit},
};

const GLAMBOX: &str = "subject,trial,rt,choice,item_value_0,item_value_1,gaze_0,gaze_1
0,0,1.25,1,2,5,0.25,0.75
0,1,0.8,0,3,2,0.25,0.25
";

fn in_dwell_columns() -> Mapping {
    mapping(|mapping| (mapping.dwell_columns, mapping.time_unit) = (list("left,right"), Some(TimeUnit::Seconds)))
}

#[test]
fn glambox_counts_from_zero_and_its_times_show_their_unit() {
    let expected = [
        Trial::from_shares(&[2.0, 5.0], 1, &[0.25, 0.75], 1250.0).unwrap().labelled("0", 0),
        Trial::from_shares(&[3.0, 2.0], 0, &[0.5, 0.5], 800.0).unwrap().labelled("0", 1),
    ];
    let in_ms = GLAMBOX.replace("1.25", "1250").replace("0.8", "800");
    let in_german = GLAMBOX.replace(',', ";").replace('.', ",");
    for text in [GLAMBOX.into(), in_ms, in_german, GLAMBOX.replace("0.25", "25%").replace("0.75", "75.0 %")] {
        let reading = only(read(&text));
        assert_eq!((reading.layout, reading.dataset.trials()), (Layout::Glambox, &expected[..]), "{text}");
        assert_reads_back(&reading.dataset);
    }
    let unclear = GLAMBOX.replace("1.25", "125").replace("0.8", "80");
    assert_refused(read(&unclear), &["seconds or milliseconds", "`time_unit`"]);
    let declared = only(read_all(&unclear, &[], &mapping(|mapping| mapping.time_unit = Some(TimeUnit::Seconds))));
    assert_eq!(declared.dataset.trials()[0].rt_ms(), Some(125_000.0));
}

#[test]
fn every_layout_of_totals_gives_what_the_sequences_reduce_to() {
    let sequences = table(HEADER, &people(40), |look| look.clean());
    let reduced = only(read_all(sequences, &[], &mapping(|mapping| mapping.reduce_to = Some(Gaze::Totals)))).dataset;
    assert_reads_back(&reduced);

    let (mut wide, mut long) = ("subject,trial,choice,value_1,value_2,left,right\n".to_owned(), format!("{HEADER}\n"));
    for trial in people(40) {
        let (ratings, dwell) = (trial.ratings(), trial.dwell_times_ms());
        let start = format!("{},{},{},{},{}", trial.subject(), trial.id(), trial.choice() + 1, ratings[0], ratings[1]);
        wide += &format!("{start},{},{}\n", dwell[0] / 1e3, dwell[1] / 1e3);
        long += &format!("{start},1,{}\n{start},2,{}\n", dwell[0], dwell[1]);
    }
    assert_eq!(only(read_all(wide, &[], &in_dwell_columns())).dataset, reduced);
    assert_eq!(only(read_all(long, &[], &mapping(|mapping| mapping.totals = true))).dataset, reduced);
}

#[test]
fn rows_without_ids_are_numbered_and_those_without_gaze_left_out() {
    let text = "subject,choice,value_1,value_2,left,right\na,2,3,7,0.3,0.5\na,2,3,7,0,0\nb,2,3,7,,\nb,2,3,7,,0.5\n";
    let reading = only(read_all(text, &[], &in_dwell_columns()));
    let found: Vec<_> = reading.dataset.trials().iter().map(|trial| (trial.id(), trial.dwell_times_ms())).collect();
    assert_eq!(found, [(1, vec![300.0, 500.0]), (4, vec![0.0, 500.0])]);
    assert_eq!(reading.excluded, [(Exclusion::WithoutFixations, 2)].into());
    assert!(reading.warnings[0].contains("line 5, column left"), "{:?}", reading.warnings);
}

#[test]
fn ids_may_start_again_but_a_row_may_not_be_repeated() {
    assert_eq!(only(read(format!("{GLAMBOX}0,1,0.9,0,3,2,0.5,0.5\n"))).dataset.trials().len(), 3);
    assert_refused(read(format!("{GLAMBOX}0,1,0.8,0,3,2,0.25,0.25\n")), &["line 4", "line 3 has this very trial"]);
}

#[test]
fn impossible_shares_and_times_name_their_row() {
    for (row, column, cause) in [
        ("0,2,1,1,2,5,25,75", "gaze_0", "divide percentages by 100"),
        ("0,2,1,1,2,5,0.6,0.6", "gaze_1", "more than 1"),
        ("0,2,1,1,2,5,-0.1,0.6", "gaze_0", "cannot be negative"),
        ("0,2,1,1,2,5,#DIV/0!,0.6", "gaze_0", "finite number"),
        ("0,2,1,1,2,5,,0.6", "gaze_0", "missing-gaze"),
        ("0,2,-1,1,2,5,0.4,0.6", "rt", "cannot be negative"),
        ("0,2,NA,1,2,5,0.4,0.6", "rt", "need a response time"),
    ] {
        assert_refused(read(format!("{GLAMBOX}{row}\n")), &[&format!("line 4, column {column} "), cause]);
    }
    let totals = |row: &str| {
        read_all(
            format!("subject,choice,value_1,value_2,left,right,rt\na,2,3,7,0.3,0.5,0.9\n{row}\n"),
            &[],
            &in_dwell_columns(),
        )
    };
    assert_refused(totals("a,2,3,7,-0.3,0.5,0.9"), &["line 3, column left", "cannot be negative"]);
    assert_refused(totals("a,2,3,7,0,0.5,0.9\na,2,3,7,,0.5,0.9"), &["line 4, column left", "missing-gaze"]);
    assert_refused(totals("a,2,3,7,0.8,0.5,0.9"), &["line 3", "1300 ms against 900 ms", "excess-gaze"]);
}

#[test]
fn times_in_the_wrong_unit_or_that_are_shares_are_doubted() {
    let study =
        |cells: &str| format!("subject,choice,value_1,value_2,left,right\n{}", format!("a,2,3,7,{cells}\n").repeat(8));
    assert_refused(read_all(study("300,500"), &[], &in_dwell_columns()), &["`time_unit` ms"]);
    assert_refused(read_all(study("0.3,0.7"), &[], &in_dwell_columns()), &["`share_columns`"]);
    assert_refused(
        read_all(study("3,7"), &[], &mapping(|mapping| mapping.dwell_columns = list("left,right"))),
        &["no time unit"],
    );
    assert_refused(
        read_all(study("3,7"), &[], &mapping(|mapping| mapping.share_columns = list("left,right"))),
        &["`rt_column`"],
    );
}

#[cfg(feature = "cli")]
#[test]
fn the_summary_names_the_kind_and_invents_nothing() {
    let folder = crate::Folder::new();
    let found = crate::common::cli::json(&["data", &folder.file("glam.csv", GLAMBOX)])["datasets"][0].take();
    assert_eq!((&found["gaze"], &found["mean_rt_ms"]), (&"shares".into(), &1025.0.into()));
    assert!(["fixations", "mean_fixations", "mean_total_fixation_ms"].iter().all(|figure| found[figure].is_null()));
}
