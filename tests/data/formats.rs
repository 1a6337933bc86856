//! Files of trials that earlier releases wrote must still open. Never rewrite one; add a new folder.

use crate::{Folder, HEADER, trial};
use metamdp::data::{read_saved, read_trials};

/// Simulated trials, with a repeated id and a trial without fixations put in.
#[test]
fn trials_in_format_1_open() {
    let datasets = read_trials(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/1/trials.csv")).unwrap();
    let shapes: Vec<_> = datasets.iter().map(|one| (one.name(), one.items(), one.trials().len())).collect();
    assert_eq!(shapes, [("binary", 2, 7), ("trinary", 3, 9)]);

    let (binary, trinary) = (datasets[0].trials(), datasets[1].trials());
    assert_eq!(binary[0], trial("s01", 1, &[3.0, 7.0], 1, &[(1, 400.0)]));
    assert_eq!(binary[3], trial("s01", 1, &[3.0, 7.0], 1, &[(1, 200.0)]));
    assert_eq!(binary[6], trial("s02", 4, &[9.0, 1.0], 0, &[]));
    assert_eq!(datasets[1].condition_names(), ["hunger"]);
    let looks = [(2, 200.0), (1, 100.0)];
    assert_eq!(trinary[7], trial("=1+1", 2, &[-2.0, 9.0, 5.0], 1, &looks).with_conditions(["low"]));
}

#[test]
fn the_copies_in_jobs_of_format_1_raise_no_doubt() {
    for job in ["fit", "fit-addm", "recovery", "unfinished-fit"] {
        let path = format!("{}/tests/formats/1/{job}/trials-1.csv", env!("CARGO_MANIFEST_DIR"));
        assert_eq!(read_trials(&path).unwrap().pop(), read_saved(&path, |_| true).unwrap(), "{job}");
    }
}

/// Format 1 gave no meaning to these names, and told the spellings of an accent apart.
#[test]
fn a_copy_in_format_1_keeps_its_conditions_and_subjects() {
    let (folder, rows) = (Folder::new(), "Zoë,1,2,3,-999,2,300,900,soon\nZoe\u{308},1,2,3,7,2,300,800,late\n");
    let path = folder.file("trials-1.csv", format!("{HEADER},rt,choice_deadline_ms\n{rows}"));
    let copy = read_saved(path, |copy| copy.condition_names().len() == 2).unwrap().unwrap();
    assert_eq!(
        copy.trials()[1],
        trial("Zoe\u{308}", 1, &[3.0, 7.0], 1, &[(1, 300.0)]).with_conditions(["800", "late"])
    );
}
