//! One column of numbers.

use crate::{Folder, assert_refused, list, mapping};
use metamdp::{
    Result,
    data::{DecimalMark, DoubtKind, Mapping, read_series},
};

fn read(text: &str, mapping: &Mapping) -> Result<Vec<f64>> {
    read_series(Folder::new().file("series.csv", text), "rt", mapping)
}

#[test]
fn a_lone_column_is_not_split_at_its_decimal_commas() {
    for text in ["rt\n1,5\n2\n", "RT\r\n1.5\r\n2\r\n\r\n", "rt,\n1.5,\n2,\n", "rt;\n1,5;\n2;\n"] {
        assert_eq!(read(text, &Mapping::default()).unwrap(), [1.5, 2.0], "{text:?}");
    }
}

#[test]
fn an_empty_row_in_a_lone_column_is_a_gap() {
    assert_refused(read("rt\n\n1\n2\n", &Mapping::default()), &["line 2", "gap"]);
    assert_refused(read("rt\n1\n\n2\n", &Mapping::default()), &["line 3", "gap"]);
}

#[test]
fn the_decimal_mark_can_be_declared() {
    let text = "rt\n850\n1,234\n";
    assert_refused(read(text, &Mapping::default()), &["line 3", "`decimal_mark`"]);
    let points = mapping(|mapping| mapping.decimal_mark = Some(DecimalMark::Point));
    assert_eq!(read(text, &points).unwrap(), [850.0, 1234.0]);
}

#[test]
fn one_subject_can_be_kept() {
    let keep = |test| read("who,rt\nann,1\nbob,NA\nann,3\n", &mapping(|mapping| mapping.keep = list(test)));
    assert_eq!(keep("who=ann").unwrap(), [1.0, 3.0]);
    assert_refused(keep("who=eve"), &["no rows that pass `keep`"]);
    assert_refused(keep("subject=ann"), &["the column subject, which it lacks"]);
}

#[test]
fn a_row_that_sums_up_the_others_is_no_step() {
    let days = "day,rt\n1,0.5\n2,1.5\n3,1\n4,0.25\n5,0.75\n";
    for footer in ["Total,4", "Mean:,0.8\nSD,0.48", ",4", "Yhteensä,4", "all,0.8", "Subtotal,4\n6,1"] {
        assert_refused(read(&format!("{days}{footer}\n"), &Mapping::default()), &["line 7", "`accept` total-row"]);
    }
    let summed = "rt\n0.5\n1.5\n1\n0.25\n0.75\n4\n";
    assert_refused(read(summed, &Mapping::default()), &["line 7", "sum"]);
    assert_eq!(read(summed, &mapping(|mapping| mapping.accept = vec![DoubtKind::TotalRow])).unwrap().len(), 6);
    assert_eq!(
        read(&format!("{days}Total,4\n"), &mapping(|mapping| mapping.keep = list("day!=Total"))).unwrap().len(),
        5
    );
    for sound in ["level,rt\neasy,1\naverage,2\nhard,3\naverage,2\n", "rt\n0\n1\n0\n0\n1\n", "rt\n1\n1\n2\n4\n8\n"] {
        assert!(read(sound, &Mapping::default()).is_ok(), "{sound}");
    }
}
