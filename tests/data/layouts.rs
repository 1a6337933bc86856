//! The known layouts, and declared ones.

use crate::{CLEAN, Folder, HEADER, assert_refused, list, mapping, only, read, read_all, trial, trials};
use metamdp::{
    Trial,
    data::{Exclusion, Layout, Mapping, TimeUnit, read_files},
};

pub const TOOLBOX_TRIALS: &str = "parcode,trial,rt,choice,item_left,item_right
ann,1,900,1,3,7
ann,2,600,-1,5,1
Zoë,1,1300,1,-2.5,4
";

pub const TOOLBOX_FIXATIONS: &str = "parcode,trial,fix_time,fix_item
ann,1,100,1
ann,1,40,0
ann,1,200,1
ann,1,450,2
ann,2,200,2
ann,2,30,3
ann,2,250.5,1
Zoë,1,1234,2
";

/// An eye tracker's export, with a practice trial and a blink.
pub const EXPORT: &str = "Participant;Round;Phase;Liking L;Liking R;Key;AOI;Dwell
ann;warm-up;practice;;;f;Left;0,2
ann;1;main;3;7;j;Left;0,3
ann;1;main;3;7;j;blink;0,08
ann;1;main;3;7;j;Right;0,45
ann;2;main;5;1;f;Right;0,2
ann;2;main;5;1;F;left;0,2505
Zoë;1;main;-2,5;4;j;Right;1,234
";

/// The [`trials`] with the response times of the files here.
fn timed_trials() -> Vec<Trial> {
    trials().into_iter().zip([900.0, 600.0, 1300.0]).map(|(trial, rt)| trial.with_rt_ms(rt).unwrap()).collect()
}

fn export_mapping() -> Mapping {
    mapping(|mapping| {
        mapping.subject_column = Some("participant".into());
        mapping.trial_column = Some("round".into());
        mapping.rating_columns = list("liking_l,liking_r");
        (mapping.choice_column, mapping.choice_codes) = (list("key"), list("f,j"));
        (mapping.item_column, mapping.item_codes) = (list("aoi"), list("left,right"));
        mapping.off_item_codes = list("blink");
        (mapping.duration_column, mapping.time_unit) = (Some("dwell".into()), Some(TimeUnit::Seconds));
        mapping.keep = list("phase!=practice");
    })
}

#[test]
fn the_clean_layout() {
    let reading = only(read(CLEAN));
    assert_eq!((reading.layout, reading.dataset.trials()), (Layout::Clean, &trials()[..]));
    assert_eq!(reading.dataset.name(), "study");
    assert!(reading.warnings.is_empty() && reading.excluded.is_empty(), "{reading:?}");
}

#[test]
fn in_krajbich_2010_a_choice_of_one_is_left() {
    let reading = only(read(
        "  ,subject,trial,fix_num,event_duration,leftrating,rightrating,rt   ,choice,roi
0 ,ann ,1.0 ,2.0 ,450.0 ,3.0  ,7.0 ,900.0  ,0.0 ,2.0
1 ,ann ,1.0 ,1.0 ,300.0 ,3.0  ,7.0 ,900.0  ,0.0 ,1.0
2 ,ann ,2.0 ,1.0 ,200.0 ,5.0  ,1.0 ,600.0  ,1.0 ,2.0
3 ,ann ,2.0 ,2.0 ,250.5 ,5.0  ,1.0 ,600.0  ,1.0 ,1.0
4 ,Zoë ,1.0 ,1.0 ,1234  ,-2.5 ,4.0 ,1300.0 ,0.0 ,2.0
      ",
    ));
    assert_eq!((reading.layout, reading.dataset.trials()), (Layout::Krajbich2010, &timed_trials()[..]));
}

#[test]
fn in_krajbich_2011_each_item_has_a_column() {
    let header =
        "trial,rating1,rating2,rating3,subject,eventduration,choice1,choice2,choice3,leftroi,middleroi,rightroi";
    let reading = only(read(format!("{header}\n4,2,9,5,77,300,0,1,0,0,0,1\n4,2,9,5,77,500,0,1,0,0,1,0\n")));
    assert_eq!(reading.layout, Layout::Krajbich2011);
    assert_eq!(reading.dataset.trials(), [trial("77", 4, &[2.0, 9.0, 5.0], 1, &[(2, 300.0), (1, 500.0)])]);
    assert_refused(read(format!("{header}\n4,2,9,5,77,300,1,1,0,0,0,1\n")), &["line 2, column choice2", "both 1"]);
}

#[test]
fn in_the_toolbox_a_choice_of_one_is_right_and_gaps_count_for_no_item() {
    let reading = only(read_all(TOOLBOX_TRIALS, &[TOOLBOX_FIXATIONS], &Mapping::default()));
    assert_eq!((reading.layout, reading.dataset.trials()), (Layout::AddmToolbox, &timed_trials()[..]));
    assert_eq!(reading.off_item_rows, 2);
}

#[test]
fn in_thomas_2021_items_count_from_zero_and_each_subject_has_a_file() {
    let reading = only(read_all(
        "setsize,subject,trial,choice,item_value_0,cumulative_gaze_0,item_value_1,cumulative_gaze_1
2,ann,1,1,3,0.3,7,0.5\n2,ann,2,0,5,0.4,1,0.3\n2,Zoë,1,1,-2.5,0,4,0.9\n2,untracked,1,1,0,0,4,0\n",
        &[
            "subject,setsize,trial,item,dur\nZoë,2,1,1,1234\n",
            "subject,setsize,trial,item,dur\nann,2,1,0,300\nann,2,1,1,450\nann,2,2,1,200\nann,2,2,0,250.5\n",
        ],
        &Mapping::default(),
    ));
    assert_eq!((reading.layout, reading.dataset.trials()), (Layout::Thomas2021, &trials()[..]));
    assert_eq!(reading.excluded, [(Exclusion::SubjectWithoutFixations, 1)].into());
}

#[test]
fn any_other_layout_can_be_declared() {
    let reading = only(read_all(EXPORT, &[], &export_mapping()));
    let expected: Vec<_> = trials().into_iter().map(|trial| trial.with_conditions(["main"])).collect();
    assert_eq!((reading.layout, reading.dataset.trials()), (Layout::Declared, &expected[..]));
}

#[test]
fn codes_and_units_are_never_guessed() {
    let mut undeclared = export_mapping();
    (undeclared.choice_codes, undeclared.item_codes, undeclared.time_unit) = (vec![], vec![], None);
    assert_refused(read_all(EXPORT, &[], &undeclared), &["`choice_codes`", "`item_codes`", "`time_unit`"]);

    // A layout's codes belong to its own column.
    let other_column = mapping(|mapping| mapping.choice_column = list("trial"));
    assert_refused(read_all(CLEAN, &[], &other_column), &["`choice_codes`"]);
    let repeated = mapping(|mapping| mapping.choice_codes = list("1,1.0"));
    assert_refused(read_all(CLEAN, &[], &repeated), &["choice_codes must differ"]);
}

#[test]
fn a_filter_counts_what_it_drops() {
    let text = format!("{HEADER},valid\na,1,2,3,7,2,300,1\na,1,2,3,7,1,9,0\na,2,1,5,1,1,200,0\na,3,1,5,1,1,250,1.0\n");
    let reading = only(read_all(&text, &[], &mapping(|mapping| mapping.keep = list("valid=1"))));
    let kept: Vec<_> = reading.dataset.trials().iter().map(|trial| (trial.id(), trial.total_fixation_ms())).collect();
    assert_eq!(kept, [(1, 300.0), (3, 250.0)]);
    assert_eq!((reading.excluded, reading.filtered_rows), ([(Exclusion::Filtered, 1)].into(), 1));

    for (test, words) in [("vaild=1", "vaild"), ("valid", "COLUMN=VALUE"), ("valid=7", "all were left out")] {
        assert_refused(read_all(&text, &[], &mapping(|mapping| mapping.keep = list(test))), &[words]);
    }
}

#[test]
fn columns_that_are_constant_within_trials_are_conditions() {
    let text = format!("{HEADER},pupil,hunger\na,1,2,3,7,1,300,4.1,high\na,1,2,3,7,2,450,4.3,high\na,2,1,5,1,,,,low\n");
    let dataset = only(read(&text)).dataset;
    assert_eq!(dataset.condition_names(), ["hunger"]);
    assert_eq!(dataset.trials()[1], trial("a", 2, &[5.0, 1.0], 0, &[]).with_conditions(["low"]));
    let varying = mapping(|mapping| mapping.condition_columns = list("pupil"));
    assert_refused(read_all(&text, &[], &varying), &["line 3, column pupil", "disagrees with line 2"]);
}

#[test]
fn trial_ids_may_start_again_in_each_block() {
    let text = format!("{HEADER},run\na,1,2,3,7,2,300,A\na,1,1,5,1,1,200,B\n");
    assert_refused(read(&text), &["line 3", "`block_column`"]);
    let reading = only(read_all(&text, &[], &mapping(|mapping| mapping.block_column = Some("run".into()))));
    assert_eq!(reading.dataset.trials()[1], trial("a", 1, &[5.0, 1.0], 0, &[(0, 200.0)]).with_conditions(["B"]));
}

#[test]
fn there_may_be_many_items_and_some_that_nobody_chose() {
    let each = |cell: fn(u32) -> String| (1..=36).rev().map(cell).collect::<Vec<_>>().join(",");
    let (names, ratings) = (each(|item| format!("value_{item}")), each(|item| item.to_string()));
    let reading = only(read(format!("subject,trial,choice,item,duration_ms,{names}\na,1,36,10,300,{ratings}\n")));
    let expected: Vec<f64> = (1..=36).map(f64::from).collect();
    assert_eq!(reading.dataset.trials(), [trial("a", 1, &expected, 35, &[(9, 300.0)])]);
}

#[test]
fn each_set_size_is_a_data_set() {
    let header = "subject,trial,choice,value_1,value_2,value_3,item,duration_ms";
    let readings = read(format!("{header}\na,1,2,3,7,,2,300\na,2,3,1,2,8,3,400\na,3,1,6,0,NA,1,500\n")).unwrap();
    let shapes: Vec<_> = readings.iter().map(|one| (one.dataset.name(), one.dataset.trials().len())).collect();
    assert_eq!(shapes, [("study_2_items", 2), ("study_3_items", 1)]);
    assert_refused(read(format!("{header}\na,1,3,3,7,,2,300\n")), &["line 2, column choice", "ratings for only 2"]);
}

#[test]
fn each_file_is_a_data_set_and_only_one_takes_the_fixation_files() {
    let folder = Folder::new();
    let [clean, first, second] = [("a.csv", CLEAN), ("b.csv", TOOLBOX_TRIALS), ("c.csv", TOOLBOX_TRIALS)]
        .map(|(name, text)| folder.file(name, text));
    let gaze = folder.file("gaze.csv", TOOLBOX_FIXATIONS);
    let read = |files: &[&String]| read_files(files, &[&gaze], &Mapping::default());
    let readings = read(&[&clean, &first]).unwrap();
    let found: Vec<_> = readings.iter().map(|one| (one.dataset.name(), one.dataset.trials())).collect();
    assert_eq!(found, [("a", &trials()[..]), ("b", &timed_trials()[..])]);
    assert_refused(read(&[&first, &second]), &["serves one trials file"]);
    assert_refused(read(&[&clean, &clean]), &["given twice"]);
}
