//! Tasks in which the worse item is chosen.

use crate::{HEADER, Look, assert_reads_back, assert_refused, list, mapping, only, people, read_all, table};
use metamdp::data::Mapping;

fn goal(text: &str) -> Mapping {
    mapping(|mapping| mapping.goal = Some(text.into()))
}

/// The usual people, with every `nth` trial's ratings turned over and its frame "reject".
fn study(nth: i64) -> String {
    table(&format!("{HEADER},frame"), &people(120), |look| match look.id % nth {
        0 => format!("{},reject", Look { left: 10.0 - look.left, right: 10.0 - look.right, ..look }.clean()),
        _ => format!("{},choose", look.clean()),
    })
}

#[test]
fn mirrored_ratings_are_those_of_the_usual_task_and_are_saved_so() {
    for (nth, text, mirrored) in [(1, "worst", 120), (3, "worst:frame=reject", 40), (3, "worst:Frame!=choose", 40)] {
        let reading = only(read_all(study(nth), &[], &goal(text)));
        assert_eq!((reading.mirrored_trials, reading.mapping.rating_range), (mirrored, Some([1.0, 9.0])));
        assert_eq!(reading.dataset.keeping_conditions(&[""; 0]).trials(), people(120));
        assert_reads_back(&reading.dataset);
    }
}

#[test]
fn mirroring_what_needs_none_is_refused() {
    let plain = table(HEADER, &people(120), |look| look.clean());
    assert_refused(read_all(plain, &[], &goal("worst")), &["`goal` has mirrored the ratings"]);
    assert_refused(read_all(study(3), &[], &goal("worst:frame=rejekt")), &["selects no trial", "\"choose\""]);
    assert_refused(read_all(study(3), &[], &goal("worst:item=1")), &["the goal", "disagrees"]);
    assert_refused(read_all(study(3), &[], &goal("worse")), &["best, worst or worst:COLUMN=VALUE"]);
}

#[test]
fn the_range_can_be_declared_and_leaves_no_stray_digits() {
    let ratings = |range: Option<[f64; 2]>| {
        let declared = mapping(|mapping| (mapping.goal, mapping.rating_range) = (Some("worst".into()), range));
        let readings = read_all(format!("{HEADER}\na,1,1,0.1,0.7,1,300\na,2,2,0.9,0.3,2,300\n"), &[], &declared);
        readings.map(|readings| readings[0].dataset.trials()[0].ratings().to_vec())
    };
    assert_eq!((ratings(None).unwrap(), ratings(Some([-1.0, 1.0])).unwrap()), (vec![0.9, 0.3], vec![-0.1, -0.7]));
    assert_refused(ratings(Some([0.0, 0.5])), &["from 0.1 to 0.9"]);
}

#[test]
fn a_code_for_a_missing_rating_is_not_mirrored_out_of_sight() {
    let mut declared = goal("worst");
    let text = format!("{}p0,999,1,-999,4,1,300,reject\n", study(1));
    assert_refused(read_all(&text, &[], &declared), &["a rating is -999"]);
    declared.keep = list("value_1!=-999");
    assert_eq!(only(read_all(&text, &[], &declared)).mapping.rating_range, Some([1.0, 9.0]));
}
