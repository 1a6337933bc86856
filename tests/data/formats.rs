//! Files of trials that earlier releases wrote must still open. Never rewrite one; add a new folder.

use crate::trial;
use metamdp::data::read_trials;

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
