//! The same trials, as different labs keep them.

use crate::{CLEAN, Folder, HEADER, Look, assert_refused, list, mapping, only, people, read, read_all, table, trial};
use metamdp::{
    Trial,
    data::{DoubtKind, Exclusion, Mapping, TimeUnit, read_files},
};

fn declared(declare: impl FnOnce(&mut Mapping)) -> Mapping {
    mapping(|mapping| {
        (mapping.choice_codes, mapping.item_codes) = (list("1,2"), list("1,2"));
        declare(mapping);
    })
}

/// Saves a file for each subject of the usual people, under the name that `name` makes of theirs.
fn a_file_each(folder: &Folder, name: fn(&str) -> String, header: &str, row: fn(Look) -> String) -> Vec<String> {
    let save = |own: &[Trial]| folder.file(&name(own[0].subject()), table(header, own, row));
    people(40).chunk_by(|one, next| one.subject() == next.subject()).map(save).collect()
}

#[test]
fn pooled_files_are_named_after_their_subjects() {
    let (folder, pool) = (Folder::new(), mapping(|mapping| mapping.pool = true));
    let row = |look: Look| look.clean().split_once(',').unwrap().1.to_owned();
    let files = a_file_each(&folder, |subject| format!("{subject}.csv"), &HEADER[8..], row);
    assert_eq!(only(read_files(&files, &[], &pool)).dataset.trials(), people(40));
    let some = mapping(|mapping| (mapping.pool, mapping.keep) = (true, vec!["subject!=p0,p1".into()]));
    assert_eq!(only(read_files(&files, &[], &some)).dataset.trials(), &people(40)[20..]);
    assert_refused(read_files(&files, &[], &Mapping::default()), &["no column subject", "`pool`"]);
}

#[test]
fn pooled_fixation_files_find_their_subjects_in_any_order() {
    let (folder, pool) = (Folder::new(), declared(|mapping| mapping.pool = true));
    let choices = |Look { id, choice, left, right, .. }: Look| format!("{id},{choice},{left},{right}");
    let trials =
        a_file_each(&folder, |subject| format!("sub-{subject}_beh.csv"), "trial,choice,value_1,value_2", choices);
    let looks = |Look { id, item, ms, .. }: Look| format!("{id},{item},{ms}");
    let mut gaze = a_file_each(&folder, |subject| format!("eyes_{subject}.csv"), "trial,item,duration_ms", looks);
    gaze.reverse();
    let expected: Vec<_> = people(40)
        .into_iter()
        .map(|own| own.clone().labelled(format!("sub-{}_beh", own.subject()), own.id()))
        .collect();
    assert_eq!(only(read_files(&trials, &gaze, &pool)).dataset.trials(), expected);
    assert_eq!(
        only(read_files(&trials, &gaze[..1], &pool)).excluded,
        [(Exclusion::SubjectWithoutFixations, 30)].into()
    );
    let stray = [folder.file("eyes_pilot.csv", "trial,item,duration_ms\n1,1,300\n")];
    assert_refused(read_files(&trials, &stray, &pool), &["eyes_pilot.csv", "whose fixations"]);
}

#[test]
fn pooled_files_may_differ_in_their_columns_but_never_share_a_trial() {
    let (folder, mut pool) = (Folder::new(), mapping(|mapping| mapping.pool = true));
    let other = "Mood,duration_ms,item,value_2,value_1,choice,trial,subject\nlow,300,2,7,3,2,1,ann\n";
    let files = [folder.file("monday.csv", CLEAN), folder.file("friday.csv", other)];
    assert_refused(read_files(&files, &[], &pool), &["friday.csv, line 2", "monday.csv has this trial too"]);
    pool.accept = vec![DoubtKind::RepeatedTrials];
    let dataset = only(read_files(&files, &[], &pool)).dataset;
    assert_eq!(dataset.trials()[0], crate::trials().remove(0).with_conditions([""]));
    assert_eq!(dataset.trials()[3], trial("ann", 1, &[3.0, 7.0], 1, &[(1, 300.0)]).with_conditions(["low"]));
}

#[test]
fn text_ids_take_their_numbers_or_else_their_places() {
    let ids = |labels: &str| {
        let rows: String = labels.split(' ').map(|label| format!("a,{label},2,3,7,2,300\n")).collect();
        read(format!("{HEADER}\n{rows}")).map(|read| read[0].dataset.trials().iter().map(Trial::id).collect::<Vec<_>>())
    };
    assert_eq!(ids("Trial007 Trial002 trial002 b2_t10.png").unwrap(), [7, 2, 10]);
    assert_eq!(ids("b1_t7 b1_t8 b2_t7").unwrap(), [1, 2, 3]);
    assert_eq!(ids("pear fig").unwrap(), [1, 2]);
    assert_refused(ids("1 2 practice"), &["line 4", "\"practice\"", "`keep`"]);
    assert_refused(ids("T1 NA"), &["line 3, column trial"]);
}

#[test]
fn starts_and_ends_give_the_durations_and_the_order() {
    let row =
        |look: Look| format!("{},{},{}", look.clean(), (look.onset + 7e6) / 1e3, (look.onset + look.ms + 7e6) / 1e3);
    let text = table(&format!("{},unused,start,end", &HEADER[..41]), &people(40), row);
    let mut lines: Vec<_> = text.lines().collect();
    lines[1..].reverse();
    let read = |columns: &str| {
        let times = (Some(columns.into()), Some(TimeUnit::Seconds));
        read_all(lines.join("\n"), &[], &declared(|mapping| (mapping.duration_column, mapping.time_unit) = times))
    };
    assert!(only(read("start,end")).dataset.trials().iter().rev().eq(&people(40)));
    assert_refused(read("end,start"), &["line 2", "before its start"]);
}

#[test]
fn an_item_may_have_several_areas() {
    let read = |areas: &str, codes: &str| {
        let rows: String = areas.split(' ').map(|area| format!("a,1,2,3,7,{area},100\n")).collect();
        let declared =
            declared(|mapping| (mapping.item_codes, mapping.off_item_codes) = (list(codes), list("*blink*")));
        read_all(format!("{HEADER}\n{rows}"), &[], &declared).map(|read| read[0].dataset.trials()[0].dwell_times_ms())
    };
    assert_eq!(read("1 2.0 3 a_blink 1", "1|2,3|4").unwrap(), [300.0, 100.0]);
    assert_eq!(read("price_L PIC_l pic_R x", "*_L,*_R|x").unwrap(), [200.0, 200.0]);
    assert_refused(read("A_B", "A*,*B"), &["fits both"]);
    assert_refused(read("C_1", "A_*,B_*"), &["\"C_1\" is not among"]);
    assert_refused(read("1", "1|2,2|3"), &["must differ"]);
}

#[test]
fn empty_positions_are_counted_past() {
    let text = |looked: usize| format!("{HEADER},value_3\na,1,3,,4,{looked},300,8\na,1,3,,4,3,200,8\n");
    assert_eq!(only(read(text(2))).dataset.trials(), [trial("a", 1, &[4.0, 8.0], 1, &[(0, 300.0), (1, 200.0)])]);
    assert_refused(read(text(1)), &["line 2, column item", "`absent_codes` NA"]);
    let reading = only(read_all(text(1), &[], &mapping(|mapping| mapping.absent_codes = list("NA"))));
    assert_eq!((reading.dataset.trials()[0].total_fixation_ms(), reading.off_item_rows), (200.0, 1));
}

#[test]
fn only_the_clean_layout_has_choices_without_a_look() {
    let text = format!("{HEADER}\na,1,2,3,7,2,300\na,2,2,3,7,,\na,3,2,3,7,0,300\n");
    let reading = only(read_all(&text, &[], &mapping(|mapping| mapping.off_item_codes = list("0"))));
    assert_eq!((reading.dataset.trials().len(), reading.excluded), (2, [(Exclusion::WithoutFixations, 1)].into()));
    let renamed = declared(|mapping| (mapping.item_column, mapping.off_item_codes) = (list("aoi"), list("0")));
    assert_eq!(
        only(read_all(text.replace("item", "aoi"), &[], &renamed)).excluded,
        [(Exclusion::WithoutFixations, 2)].into()
    );
}

#[test]
fn response_times_have_a_unit_of_their_own() {
    let rt = |cells: [&str; 2]| {
        let reading = only(read(format!("{HEADER},RT\na,1,2,3,7,1,300,{}\na,1,2,3,7,2,450,{}\n", cells[0], cells[1])));
        (reading.dataset.trials()[0].rt_ms(), reading.warnings.len())
    };
    for cells in [["1001", "1001"], ["1.001", "1.001"], ["1001000", ""], ["NA", "1001"]] {
        assert_eq!(rt(cells), (Some(1001.0), 0), "{cells:?}");
    }
    assert_eq!([rt(["fast", "fast"]), rt(["500", "1000"])], [(None, 1); 2]);
}
