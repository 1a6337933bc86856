//! What is written reads back, and nothing that is read causes a panic.

use crate::{
    CLEAN, Folder, assert_refused, common,
    layouts::{TOOLBOX_FIXATIONS, TOOLBOX_TRIALS},
    read, read_all, trial, trials,
};
use metamdp::{
    Dataset, Gaze, Result, TimeOut, Trial,
    data::{Mapping, Reading, Table, inspect_files, read_saved, read_trials, write_trials},
};
use proptest::{
    collection::{btree_set, vec},
    prelude::*,
    sample::{Index, select},
};
use std::collections::BTreeMap;

/// Any text, and often such as a reader or a spreadsheet might take for something else.
fn label() -> impl Strategy<Value = String> {
    let awkward = "|NA|10.0|007|-3|=1+1|'|subject|Value 1|value_9|dataset|occurrence|rt|rt_ms|choice_deadline_ms|share_1|dwell_ms_1|None|#N/A|RT 2|choice| a|\"a\"| \"a\"";
    prop_oneof![select(awkward.split('|').map(String::from).collect::<Vec<_>>()), "[a0 ,;.'\"=@\t\r\n-]{0,4}", ".{0,6}"]
}

fn size() -> impl Strategy<Value = f64> {
    prop_oneof![0.0..1e4, (0..3000).prop_map(f64::from), Just(1.234), (-60.0..48.0).prop_map(|power| 10f64.powf(power))]
}

fn dataset() -> impl Strategy<Value = Dataset> {
    (1..6usize, btree_set(label().prop_map(|name| name.replace('\0', "")), 0..3)).prop_flat_map(|(items, names)| {
        let rating = (size(), any::<bool>()).prop_map(|(size, is_negative)| if is_negative { -size } else { size });
        let id = prop_oneof![0..2i64, any::<i64>()];
        let parts =
            (label(), id, vec(rating, items), 0..items, vec((0..items, size()), 0..4), vec(label(), names.len()));
        let any_trial = parts.prop_map(|(subject, id, ratings, choice, looks, conditions)| {
            trial(&subject, id, &ratings, choice, &looks).with_conditions(conditions)
        });
        vec(any_trial, 1..6)
            .prop_map(move |trials| Dataset::with_conditions("study", names.iter().cloned().collect(), trials).unwrap())
    })
}

fn with_sorted_conditions(dataset: &Dataset) -> Dataset {
    let mut names = dataset.condition_names().to_vec();
    names.sort();
    let sort = |trial: &Trial| {
        let by_name: BTreeMap<_, _> = dataset.condition_names().iter().zip(trial.conditions()).collect();
        trial.clone().with_conditions(by_name.into_values())
    };
    Dataset::with_conditions(dataset.name(), names, dataset.trials().iter().map(sort).collect()).unwrap()
}

/// `text` with stray bytes in place of some of its own.
fn damaged(text: &'static str) -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![any::<u8>(), select(&b",;\t\"\r\n-.e019 "[..])];
    vec((any::<Index>(), 0..3usize, vec(byte, 0..3)), 1..4).prop_map(move |edits| {
        let mut bytes = text.as_bytes().to_vec();
        for (at, length, stray) in edits {
            let start = at.index(bytes.len());
            bytes.splice(start..bytes.len().min(start + length), stray);
        }
        bytes
    })
}

/// Either the error names a file, or every trial is one that the library would let a user build.
fn assert_sound(outcome: Result<Vec<Reading>>) {
    let Ok(readings) = outcome.map_err(|error| assert!(error.to_string().contains(".csv"), "{error}")) else { return };
    for read in readings.iter().flat_map(|reading| reading.dataset.trials()) {
        let built = Trial::new(read.ratings(), read.choice(), read.fixations().iter().copied());
        assert_eq!(built.unwrap().fixations(), read.fixations());
    }
}

proptest! {
    #![proptest_config(common::seeded(500))]

    #[test]
    fn any_trials_survive_writing_and_reading(first in dataset(), second in proptest::option::of((dataset(), label()))) {
        let folder = Folder::new();
        let second = second.map(|(dataset, name)| dataset.renamed(format!("{name}2")));
        let datasets: Vec<_> = [first].into_iter().chain(second).collect();
        write_trials(folder.path("study.csv"), &datasets).unwrap();
        let readings = inspect_files(&[folder.path("study.csv")], &[], &Mapping::default()).unwrap();
        let read: Vec<_> = readings.into_iter().map(|reading| reading.dataset).collect();
        prop_assert_eq!(&read[0], &datasets[0]);
        prop_assert_eq!(read.iter().map(with_sorted_conditions).collect::<Vec<_>>(), datasets);
    }

    #[test]
    fn so_do_times_time_outs_totals_and_shares(
        all in dataset(),
        times in vec(proptest::option::of(1e-3..1e6), 6),
        answered in 1..6usize,
        gaze in select(vec![Gaze::Sequences, Gaze::Totals, Gaze::Shares]),
    ) {
        let (chosen, late) = all.trials().split_at(answered.min(all.trials().len()));
        let time = |(trial, rt): (&Trial, Option<f64>)| rt.map_or(trial.clone(), |rt| trial.clone().with_rt_ms(rt).unwrap());
        let time_out = |trial: &Trial| {
            let late = TimeOut::new(trial.ratings(), trial.fixations().to_vec()).unwrap();
            late.labelled(trial.subject(), trial.id()).with_conditions(trial.conditions())
        };
        let dataset = all.with_trials(chosen.iter().zip(times).map(time).collect()).unwrap();
        let dataset = dataset.with_deadline(2500.5, late.iter().map(time_out).collect()).unwrap().reduced_to(gaze).unwrap();
        let folder = Folder::new();
        write_trials(folder.path("study.csv"), std::slice::from_ref(&dataset)).unwrap();
        prop_assert_eq!(read_saved(folder.path("study.csv"), |_| true).unwrap(), Some(dataset));
    }

    #[test]
    fn arbitrary_bytes_never_cause_a_panic(
        noise in vec(any::<u8>(), 0..300),
        clean in damaged(CLEAN),
        choices in damaged(TOOLBOX_TRIALS),
        fixations in damaged(TOOLBOX_FIXATIONS),
    ) {
        assert_sound(read([CLEAN.as_bytes(), &noise].concat()));
        assert_sound(read(clean));
        assert_sound(read_all(choices, &[TOOLBOX_FIXATIONS], &Mapping::default()));
        assert_sound(read_all(TOOLBOX_TRIALS, &[&String::from_utf8_lossy(&fixations)], &Mapping::default()));
        prop_assert!(read(&noise).is_err());
        prop_assert!(read_trials(Folder::new().file("study.xlsx", &noise)).is_err());
    }
}

fn written(dataset: Dataset) -> String {
    let folder = Folder::new();
    write_trials(folder.path("study.csv"), &[dataset]).unwrap();
    std::fs::read_to_string(folder.path("study.csv")).unwrap()
}

#[test]
fn the_clean_layout_is_written_plainly() {
    assert_eq!(written(Dataset::new("study", trials()).unwrap()), CLEAN);
}

#[test]
fn a_formula_stays_text_in_a_spreadsheet() {
    let trials = vec![trial("=1+1", 1, &[-3.0, 7.0], 1, &[]).with_conditions(["@A1", "-2"])];
    let text = written(Dataset::with_conditions("study", vec!["+x".into(), "offset".into()], trials).unwrap());
    assert!(text.ends_with(",'+x,offset\n'=1+1,1,2,-3,7,,,'@A1,-2\n"), "{text}");
}

#[test]
fn what_would_not_read_back_is_not_saved() {
    let datasets = [Dataset::new("study", trials()).unwrap()];
    assert_refused(write_trials(Folder::new().path("study.xlsx"), &datasets), &["study.xlsx", "end its name in .csv"]);
    let trials = vec![trials().remove(0).with_conditions(["x"])];
    let datasets = [Dataset::with_conditions("study", vec!["a\0".into()], trials).unwrap()];
    assert_refused(write_trials(Folder::new().path("study.csv"), &datasets), &["rename it"]);
}

#[test]
fn a_subject_is_spelled_alike_in_trials_and_in_tables() {
    for (subject, cell) in [("-3", "-3"), ("-x", "'-x"), ("=1+1", "'=1+1"), ("007", "007")] {
        let (folder, mut table) = (Folder::new(), Table::new(["subject", "trials"]));
        table.push([subject.into(), 1usize.into()]);
        table.save_csv(folder.path("table.csv")).unwrap();
        let trials = written(Dataset::new("study", vec![trial(subject, 1, &[3.0, 7.0], 1, &[])]).unwrap());
        for text in [trials, std::fs::read_to_string(folder.path("table.csv")).unwrap()] {
            assert!(text.contains(&format!("\n{cell},1")), "{text}");
        }
    }
}
