//! Trials that ran out of time.

use crate::{
    HEADER, Look, assert_reads_back, assert_refused, doubts, list, mapping, only, people, read, read_all, table,
};
use metamdp::{
    Gaze,
    data::{DoubtKind, Exclusion, Mapping},
};

const DEADLINE: f64 = 2000.0;

/// The usual people under the deadline, with `no_choice` for a choice where it came first.
fn study(header: &str, no_choice: &str) -> String {
    table(&format!("{HEADER},{header}"), &people(200), |look| {
        let Look { subject, id, left, right, item, ms, onset, rt, .. } = look;
        match (rt > DEADLINE, ms.min(DEADLINE - onset)) {
            (false, _) => format!("{},{rt}", look.clean()),
            (true, ms @ 1.0..) => format!("{subject},{id},{no_choice},{left},{right},{item},{ms},{DEADLINE}"),
            (true, _) => String::new(),
        }
    })
}

fn timed(deadline: f64) -> Mapping {
    mapping(|mapping| mapping.deadline = Some(deadline))
}

#[test]
fn missing_choices_that_pile_up_need_the_deadline() {
    assert_refused(read(study("rt", "NA")), &["end near 2000 ms", "`deadline`"]);
    assert_refused(read(study("note", "")), &["ms of fixation", "`accept` deadline"]);
    let scattered = table(HEADER, &people(200), |look| {
        Look { choice: if look.id % 5 == 0 { 0 } else { look.choice }, ..look }.clean()
    });
    assert_eq!(doubts(&scattered, &mapping(|mapping| mapping.no_choice_codes = list("0"))), []);
}

#[test]
fn time_outs_are_kept_and_read_back() {
    let late: Vec<_> = people(200).into_iter().filter(|trial| trial.total_fixation_ms() + 350.0 > DEADLINE).collect();
    let reading = only(read_all(study("rt", "None"), &[], &timed(DEADLINE)));
    let (dataset, first) = (&reading.dataset, &reading.dataset.time_outs()[0]);
    assert_eq!((dataset.time_outs().len(), dataset.trials().len()), (late.len(), 200 - late.len()));
    assert_eq!(
        (first.id(), first.ratings(), first.fixations()[0]),
        (late[0].id(), late[0].ratings(), late[0].fixations()[0])
    );
    assert!(reading.excluded.is_empty() && dataset.deadline_ms() == Some(DEADLINE));
    for gaze in [Gaze::Sequences, Gaze::Totals, Gaze::Shares] {
        assert_reads_back(&dataset.clone().reduced_to(gaze).unwrap());
    }
}

#[test]
fn a_deadline_that_the_times_contradict_is_doubted() {
    for deadline in [2.0, 20_000.0] {
        assert_eq!(doubts(&study("rt", "NA"), &timed(deadline)), [DoubtKind::Deadline], "{deadline}");
    }
    assert_refused(read_all(study("rt", "NA"), &[], &timed(-1.0)), &["deadline must be"]);
}

#[test]
fn a_trial_that_ended_early_is_no_time_out_and_garbled_gaze_is_none() {
    let text =
        format!("{HEADER},rt\na,1,2,3,7,2,300,500\na,2,NA,3,7,1,300,600\na,3,NA,3,7,1,300,-1\na,3,NA,3,7,2,-999,-1\n");
    let reading = only(read_all(text, &[], &timed(DEADLINE)));
    assert_eq!(reading.excluded, [(Exclusion::MissingChoice, 1)].into());
    assert_eq!(
        reading.dataset.time_outs().iter().map(|late| (late.id(), late.fixations().len())).collect::<Vec<_>>(),
        [(3, 0)]
    );
}
