//! Files that would give a wrong result as declared, and sound ones that look a little like them.

use crate::{HEADER, Look, assert_refused, doubts, list, mapping, only, people, read, read_all, table};
use metamdp::data::{DoubtKind::*, Mapping, TimeUnit as Unit};

fn study(extra: &str, row: impl Fn(Look) -> String) -> String {
    table(&format!("{HEADER}{extra}"), &people(160), row)
}

fn undeclared(contents: String) -> Vec<metamdp::data::DoubtKind> {
    doubts(&contents, &Mapping::default())
}

#[test]
fn the_library_refuses_a_doubt_unless_it_is_accepted() {
    let in_seconds = study("", |look| Look { ms: look.ms / 1000.0, ..look }.clean());
    assert_refused(read(&in_seconds), &["median fixation lasts 0.4", "`time_unit` s", "`accept` time-unit"]);
    assert_refused(read_all(&in_seconds, &[], &mapping(|mapping| mapping.accept = vec![Goal])), &["time-unit"]);
    assert!(
        read_all(&in_seconds, &[], &mapping(|mapping| mapping.accept = vec!["time-unit".parse().unwrap()])).is_ok()
    );
    let reading = only(read_all(&in_seconds, &[], &mapping(|mapping| mapping.time_unit = Some(Unit::Seconds))));
    assert_eq!((reading.dataset.trials(), reading.warnings), (&people(160)[..], vec![]));
}

#[test]
fn one_subject_or_session_in_another_unit() {
    for factor in [1e-3, 1e3] {
        let scaled =
            |look: Look, is_off: bool| Look { ms: if is_off { look.ms * factor } else { look.ms }, ..look }.clean();
        assert_refused(read(study("", |look| scaled(look, look.subject == "p2"))), &["subject \"p2\"", "time-unit"]);
        let sessions = study(",day", |look| format!("{},{}", scaled(look, look.id % 5 == 0), look.id % 5));
        assert_refused(read(sessions), &["day is \"0\"", "time-unit"]);
    }
}

#[test]
fn one_subjects_response_times_in_another_unit() {
    for (factor, kind) in [(1e3, TimeUnit), (1e-3, ExcessGaze)] {
        let rt = |look: Look| if look.subject == "p2" { look.rt * factor } else { look.rt };
        assert_eq!(undeclared(study(",rt", |look| format!("{},{}", look.clean(), rt(look)))), [kind]);
    }
}

#[test]
fn choices_at_chance_or_reversed() {
    assert_eq!(undeclared(study("", |look| Look { choice: 1 + look.id as usize % 2, ..look }.clean())), [Choices]);
    let reversed =
        |look: Look, is_off: bool| Look { choice: if is_off { 3 - look.choice } else { look.choice }, ..look }.clean();
    assert_refused(read(study("", |look| reversed(look, true))), &["`goal` worst;", "`choice_codes`"]);
    assert_refused(read(study("", |look| reversed(look, look.subject == "p1"))), &["`goal` 'worst:subject=p1'"]);
    for every in [2, 8] {
        let framed =
            study(",avoid", |look| format!("{},{}", reversed(look, look.id % every == 0), look.id % every == 0));
        assert_refused(read(framed), &["`goal` 'worst:avoid=true'"]);
    }
}

#[test]
fn a_column_that_records_errors_is_no_goal() {
    let is_right = |look: Look| u8::from((look.choice == 1) == (look.left > look.right));
    for (name, trials) in [("correct", 100), ("richtig", 2000)] {
        let scored =
            table(&format!("{HEADER},{name}"), &people(trials), |look| format!("{},{}", look.clean(), is_right(look)));
        assert_eq!(undeclared(scored), [], "{name}");
    }
}

#[test]
fn codes_among_the_ratings() {
    for code in [-999.0, -99.0, 99.0, 9999.0] {
        let once = study("", |look| Look { left: if look.id == 5 { code } else { look.left }, ..look }.clean());
        assert_eq!(undeclared(once), [MissingRating], "{code}");
    }
    assert_eq!(
        undeclared(study("", |look| Look { left: 11.0 * look.left, right: 11.0 * look.right, ..look }.clean())),
        []
    );
    // A filler of 0 is known only by never being seen.
    let padded = study(",value_3", |look| format!("{},0", look.clean()));
    assert_eq!(undeclared(padded.clone()), [EmptySlot]);
    assert_eq!(
        only(read_all(padded, &[], &mapping(|mapping| mapping.absent_codes = list("0")))).dataset.trials(),
        people(160)
    );
}

#[test]
fn a_rating_that_is_missing_now_and_then() {
    let third = |look: Look| if look.id == 3 { String::new() } else { "0.5".into() };
    let rows = study(",value_3", |look| {
        format!("{},{}", Look { item: if look.id == 9 { 3 } else { look.item }, ..look }.clean(), third(look))
    });
    assert_eq!(undeclared(rows), [SetSize]);
    assert_refused(
        read(study(",value_3", |look| format!("{},#N/A", look.clean()))),
        &["line 2, column value_3", "#N/A"],
    );
}

#[test]
fn time_that_is_counted_twice() {
    let both_eyes = |look: Look, row: &dyn Fn(Look) -> String| {
        format!("{}\n{}", row(look), row(Look { ms: look.ms + 3.0, onset: look.onset + 2.0, ..look }))
    };
    assert_eq!(undeclared(study("", |look| both_eyes(look, &|look| look.clean()))), [ExcessGaze]);
    let of_one =
        study("", |look| if look.subject == "p1" { both_eyes(look, &|look| look.clean()) } else { look.clean() });
    assert_eq!(undeclared(of_one), [ExcessGaze]);
    // Ends in place of durations show only against the response time.
    assert_eq!(
        undeclared(study(",rt", |look| format!("{},{}", Look { ms: look.onset + look.ms, ..look }.clean(), look.rt))),
        [ExcessGaze]
    );

    let timed = |look: Look| format!("{},{},{}", look.clean(), look.onset, look.onset + look.ms);
    let by_ends = mapping(|mapping| {
        (mapping.duration_column, mapping.time_unit) = (Some("on,off".into()), Some(Unit::Milliseconds))
    });
    assert_eq!(doubts(&study(",on,off", timed), &by_ends), []);
    let unlike_eyes =
        study(",on,off", |look| format!("{}\n{}", timed(look), timed(Look { ms: 0.8 * look.ms, ..look })));
    assert_refused(read_all(unlike_eyes, &[], &by_ends), &["line 3", "overlaps", "excess-gaze"]);
}

#[test]
fn rows_that_are_samples_or_parts_of_a_look_add_up() {
    let samples = study("", |look| vec![Look { ms: 50.0, ..look }.clean(); (look.ms / 50.0) as usize].join("\n"));
    assert_eq!(undeclared(samples), []);
    let halves =
        study(",rt", |look| vec![format!("{},{}", Look { ms: look.ms / 2.0, ..look }.clean(), look.rt); 2].join("\n"));
    assert_eq!(undeclared(halves), []);
}

#[test]
fn rows_sorted_by_item_have_lost_their_order() {
    let text = study(",onset", |look| format!("{},{}", look.clean(), look.onset));
    let mut lines: Vec<_> = text.lines().collect();
    lines[1..].sort_by_key(|line| std::cmp::Reverse(line.split(',').nth(5)));
    assert_eq!(undeclared(lines.join("\n")), [Totals]);
    assert_eq!(doubts(&lines.join("\n"), &mapping(|mapping| mapping.order_column = Some("onset".into()))), []);
}

#[test]
fn items_that_are_counted_from_zero() {
    let from_zero = study("", |look| Look { item: look.item - 1, ..look }.clean());
    assert_eq!(doubts(&from_zero, &mapping(|mapping| mapping.off_item_codes = list("0"))), [UnseenItem]);
}
