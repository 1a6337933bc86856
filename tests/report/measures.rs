//! Each measure on trials worked out by hand, and the bins and intervals of their tables.

use crate::{dataset, random_people, trial};
use approx::{assert_abs_diff_eq, assert_relative_eq};
use metamdp::{
    SimRng, Trial,
    data::{Cell, Table},
    report::{Measure, Study},
};

type Pairs = &'static [(i32, i32)];

fn observations(name: &str, trial: &Trial) -> Vec<(f64, f64)> {
    Measure::named(name).unwrap().observations(trial)
}

#[test]
fn every_measure_gives_what_was_worked_out_by_hand() {
    let trials = [
        trial(&[5.0, 3.0], 0, &[(1, 200.0), (0, 450.0), (1, 100.0)]),
        trial(&[2.0, 8.0, 4.0], 1, &[(0, 100.0), (1, 300.0), (2, 200.0), (0, 150.0), (1, 250.0)]),
        trial(&[3.0, 3.0, 9.0], 2, &[(2, 120.0), (0, 80.0), (2, 200.0)]),
    ];
    #[rustfmt::skip]
    let expected: [(&str, [Pairs; 3]); 17] = [
        ("choice", [&[(2, 1)], &[(-4, 0)], &[(-3, 0)]]),
        ("total_time", [&[(750, 1)], &[(1000, 1)], &[(400, 1)]]),
        ("time_by_difficulty", [&[(2, 750)], &[(5, 1000)], &[(6, 400)]]),
        ("fixation_count", [&[(3, 1)], &[(5, 1)], &[(3, 1)]]),
        ("fixations_by_difficulty", [&[(2, 3)], &[(5, 5)], &[(6, 3)]]),
        ("duration_by_position", [
            &[(1, 200), (2, 450), (7, 100)],
            &[(1, 100), (2, 300), (3, 200), (4, 150), (7, 250)],
            &[(1, 120), (2, 80), (7, 200)],
        ]),
        ("target_time", [&[(-200, 1), (-250, 1)], &[(-50, 1), (-200, 1), (-150, 1), (75, 1)], &[(-60, 1), (80, 1)]]),
        ("target_time_over_alternative", [&[], &[(0, 1), (-100, 1), (-200, 1), (100, 1)], &[(0, 1), (120, 1)]]),
        ("more_seen_next", [&[], &[(100, 0), (200, 0), (100, 1)], &[(120, 1)]]),
        ("first_duration", [&[(3, 200)], &[(2, 100)], &[(9, 120)]]),
        ("worst_over_time", [
            &[(50, 1), (150, 1), (250, 0), (350, 0), (450, 0), (550, 0), (650, 1)],
            &[(50, 1), (150, 0), (250, 0), (350, 0), (450, 0), (550, 0), (650, 1), (750, 0), (850, 0), (950, 0)],
            &[],
        ]),
        ("fourth_returns", [&[], &[(-6, 1)], &[]]),
        ("third_returns", [&[], &[(2, 0)], &[(9, 1)]]),
        ("last_fixated_chosen", [&[(-2, 0)], &[(5, 1)], &[(6, 1)]]),
        ("choice_by_time", [&[(150, 1)], &[(-125, 0)], &[(-80, 0)]]),
        ("first_fixated_chosen", [&[(200, 0)], &[(100, 0)], &[(120, 1)]]),
        ("advantage_before_last", [&[(100, 250)], &[(250, 75)], &[(200, 80)]]),
    ];
    for (name, by_trial) in expected {
        for (trial, pairs) in trials.iter().zip(by_trial) {
            let pairs: Vec<(f64, f64)> = pairs.iter().map(|&(x, y)| (x.into(), y.into())).collect();
            assert_eq!(observations(name, trial), pairs, "{name}");
        }
    }
    let fractions = [
        ("time_by_mean_rating", [(4.0, 750.0), (14.0 / 3.0, 1000.0), (5.0, 400.0)]),
        ("time_share", [(2.0, 0.6), (-4.0, 0.25), (-3.0, 0.2)]),
    ];
    for (name, pairs) in fractions {
        assert_eq!(trials.each_ref().map(|trial| observations(name, trial)), pairs.map(|pair| [pair]), "{name}");
    }
    let timed = trials[0].clone().with_rt_ms(900.0).unwrap();
    let of_time = [("", (900.0, 1.0)), ("_by_difficulty", (2.0, 900.0)), ("_by_mean_rating", (4.0, 900.0))];
    for (name, pair) in of_time.map(|(end, pair)| (format!("response_time{end}"), pair)) {
        assert_eq!([observations(&name, &timed), observations(&name, &trials[0])], [vec![pair], vec![]], "{name}");
    }
    assert_eq!(expected.len() + fractions.len() + of_time.len(), Measure::all().count());
}

#[test]
fn fixations_after_the_fifth_are_pooled_until_the_final_one() {
    let looks: Vec<_> = (0..9).map(|index| (index % 2, 100.0)).collect();
    let positions = observations("duration_by_position", &trial(&[1.0, 2.0], 0, &looks));
    assert_eq!(Vec::from_iter(positions.iter().map(|pair| pair.0 as u8)), [1, 2, 3, 4, 5, 6, 6, 6, 7]);
}

#[test]
fn among_many_items_each_takes_the_place_of_the_left() {
    let many = trial(&[0.0, 3.0, 6.0, 3.0], 2, &[(0, 100.0), (1, 100.0), (0, 100.0)]);
    assert_eq!(observations("choice", &many), [(-4.0, 0.0), (0.0, 0.0), (4.0, 1.0), (0.0, 0.0)]);
    assert_eq!(observations("third_returns", &many), []);
}

#[test]
fn an_unknown_measure_is_refused_with_the_known_ones() {
    assert!(Measure::named("choise").unwrap_err().to_string().contains("choice, total_time"));
}

/// The columns x, y, low, high and observations of one series, with NaN for an empty cell.
pub fn rows(table: &Table, series: &str) -> Vec<[f64; 5]> {
    let number = |cell: &Cell| if let Cell::Number(number) = *cell { number } else { f64::NAN };
    let own = table.rows().iter().filter(|row| row[0] == series.into());
    own.map(|row| std::array::from_fn(|column| number(&row[column + 1]))).collect()
}

fn table(name: &str, study: &Study) -> Table {
    Measure::named(name).unwrap().table(study, 1)
}

#[test]
fn a_table_has_means_in_the_bins_of_the_people_and_nothing_in_an_empty_bin() {
    let choices = |pairs: &[(f64, usize)]| dataset(pairs.iter().map(|&(gap, choice)| trial(&[gap, 0.0], choice, &[])));
    let people = choices(&[(-1.0, 1), (-1.0, 1), (-1.0, 1), (-1.0, 0), (1.0, 0), (2.0, 0), (2.0, 1)]);
    let study = Study::new(people).with_simulated("model", choices(&[(0.0, 0), (9.0, 1)])).unwrap();
    let table = table("choice", &study);
    let shown =
        |series| Vec::from_iter(rows(&table, series).iter().map(|row| format!("{} {} {}", row[0], row[1], row[4])));
    assert_eq!(shown("People"), ["-1 0.25 4", "0 NaN 0", "1 1 1", "2 0.5 2"]);
    assert_eq!(shown("model"), ["-1 NaN 0", "0 1 1", "1 NaN 0", "2 NaN 0"]);
    assert!(rows(&table, "People")[2][2].is_nan(), "one trial gives no interval");
}

#[test]
fn bins_cover_the_middle_of_a_density_that_is_per_second() {
    let people = dataset((0..4000).map(|index| trial(&[1.0, 2.0], 0, &[(0, 1000.0 + f64::from(index))])));
    let bins = rows(&table("total_time", &Study::new(people)), "People");
    let covered: f64 = bins.iter().map(|bin| bin[4]).sum();
    assert!((3800.0..4000.0).contains(&covered), "{covered}");
    bins[..bins.len() - 1].iter().for_each(|bin| assert_abs_diff_eq!(bin[1], 0.25, epsilon = 1e-12));
}

#[test]
fn intervals_resample_subjects_where_there_are_enough_and_otherwise_trials() {
    // Half of all trials choose left, and with several subjects each always chooses the same side.
    for (subjects, units) in [(100, 100.0), (1, 400.0)] {
        let each = |index: usize| trial(&[1.0, 1.0], index % 2, &[]).labelled((index % subjects).to_string(), 0);
        let [_, y, low, high, _] = rows(&table("choice", &Study::new(dataset((0..400).map(each)))), "People")[0];
        assert_eq!(y, 0.5);
        assert_relative_eq!(high - low, 2.0 * 1.96 * 0.5 / f64::sqrt(units), max_relative = 0.12);
    }
}

#[test]
fn ratings_of_any_size_fill_their_bins() {
    let mut rng = SimRng::new(1);
    for (offset, scale) in [(0.0, 1e-6), (1e6, 1.0), (-50.0, 1e9)] {
        let people =
            dataset((0..500).map(|_| trial(&[rng.normal(), rng.normal()].map(|z| offset + scale * z), 0, &[])));
        for name in ["choice", "time_by_mean_rating"] {
            let bins = rows(&table(name, &Study::new(people.clone())), "People");
            assert!((8..=13).contains(&bins.len()), "{name} at {scale}: {} bins", bins.len());
            assert!(bins.iter().map(|bin| bin[4]).sum::<f64>() >= 475.0);
        }
    }
}

#[test]
fn a_study_refuses_a_name_twice_and_another_set_size() {
    let study = || Study::new(random_people(2, 1));
    assert!(study().with_simulated("People", random_people(2, 1)).is_err());
    assert!(study().with_simulated("model", random_people(3, 1)).unwrap_err().to_string().contains("3 items"));
}
