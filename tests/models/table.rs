//! The model that is only a prior and a likelihood.

use crate::{
    common::assert_agrees,
    laws::{among, assert_held},
};
use approx::assert_abs_diff_eq;
use metamdp::{
    Bernoulli, Estimate, FiniteItem, ItemBelief, MAX_TABLE_SIDE, Selection, SimRng, Table, exact,
    laws::{self, Cases},
};

fn coin() -> Table {
    Table::new(&[0.25, 0.75], &[0.5, 0.5], &[[0.75, 0.25], [0.25, 0.75]]).unwrap()
}

/// Values out of order, one that cannot be, a rare one, and an observation that settles everything.
fn awkward() -> Table {
    let rows = [[0.1, 0.4, 0.5], [0.9, 0.1, 0.0], [0.3, 0.3, 0.4], [0.0, 1.0, 0.0]];
    Table::new(&[40.0, -2.0, 7.0, 0.5], &[1e-9, 0.6, 0.0, 0.4 - 1e-9], &rows).unwrap()
}

fn uniform_coin(values: usize) -> Table {
    let values: Vec<f64> = (0..values).map(|index| (index as f64 + 0.5) / values as f64).collect();
    Table::from_fn(&values, 2, |_| 1.0, |value, heads| if heads == 1 { value } else { 1.0 - value }).unwrap()
}

#[test]
fn tables_obey_the_laws() {
    assert_held(laws::check_finite(&among(vec![coin(); 3]), Cases::new(48, 1)));
    assert_held(laws::check_finite(&among([awkward(), coin()]), Cases::new(48, 1)));
    assert_held(laws::check(&among(vec![uniform_coin(MAX_TABLE_SIDE); 2]), Cases::new(8, 1)));
}

#[test]
fn a_fine_table_of_coins_has_the_bernoulli_optimum() {
    let costs = among([coin()]).costs()[0];
    let table = exact::solve(&Selection::new(vec![uniform_coin(400); 2], costs, 10).unwrap()).unwrap();
    let beta = exact::solve(&Selection::new(vec![Bernoulli::UNIFORM; 2], costs, 10).unwrap()).unwrap();
    assert_abs_diff_eq!(table.value(), beta.value(), epsilon = 1e-5);
    assert_eq!(table.beliefs(), beta.beliefs());
}

#[test]
fn the_order_of_observations_does_not_matter_however_many_there_are() {
    let after = |observations: &[usize]| observations.iter().fold(coin(), |belief, &next| belief.update(next));
    let (blocked, mixed) = (after(&[[0; 1500], [1; 1500]].concat()), after(&[1, 0].repeat(1500)));
    assert_eq!((blocked.chances(), blocked.key()), (&[0.5; 2][..], mixed.key()));
    assert_ne!(blocked.key(), coin().key());
    assert_ne!(coin().key(), uniform_coin(3).key());
}

#[test]
fn a_value_between_two_mixes_their_rows() {
    let (coin, rng) = (coin(), &mut SimRng::new(1));
    for value in [0.25, 0.35, 0.75] {
        let heads = Estimate::of((0..20_000).map(|_| coin.sample_observation(value, &(), rng) as f64));
        assert_agrees("heads", heads, Estimate::new(value, 0.0));
        assert_abs_diff_eq!(coin.ln_density(&1, value).unwrap(), value.ln(), epsilon = 1e-12);
    }
    let sure = Table::new(&[0.0, 1.0], &[0.5, 0.5], &[[1.0, 0.0], [0.0, 1.0]]).unwrap().update(1);
    assert_eq!(sure.update(0).chances(), [0.0, 1.0]);
}

#[test]
fn a_faulty_table_is_refused_by_row() {
    let (even, rows): ([f64; 2], [&[f64]; 2]) = ([0.5; 2], [&[0.5; 2]; 2]);
    for (table, words) in [
        (Table::new(&[0.0, 1.0], &even, &[even, [0.5, 0.4]]), "row 2 of the likelihood must sum to 1"),
        (Table::new(&[0.0, 1.0], &even, &[[1.5, -0.5], even]), "row 1 of the likelihood must hold"),
        (Table::new(&[0.0, 1.0], &even, &[rows[0], &[1.0]]), "row 2 of the likelihood has 1"),
        (Table::new(&[0.0, 1.0], &[1.0, 1.0], &rows), "prior must sum to 1"),
        (Table::new(&[0.0, 1.0, 2.0], &even, &rows), "each of the 3 values"),
        (Table::new(&[1.0, 1.0], &even, &rows), "1.0 comes twice"),
        (Table::new(&[1.0, f64::NAN], &even, &rows), "values must be a finite"),
        (Table::from_fn(&[0.0; 513], 2, |_| 1.0, |_, _| 1.0), "from 1 to 512"),
        (Table::from_fn(&[0.0, 1.0], 2, |_| 1.0, |value, _| value), "the likelihood of the value 0.0"),
    ] {
        let message = table.unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
#[cfg(feature = "data")]
fn a_file_is_read_as_editors_save_it() {
    let read = |bytes: &[u8]| {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        Table::read(&file).map(|table| table.key()).map_err(|error| error.to_string())
    };
    let text =
        "\u{feff}{\"values\": [0.75, 0.25], \"prior\": [0.5, 0.5],\r\n\"likelihood\": [[0.25, 0.75], [0.75, 0.25]]}";
    assert_eq!(read(text.as_bytes()), Ok(coin().key()));
    assert_eq!(read(&Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes))), Ok(coin().key()));
    assert!(read(text.replace("prior", "priors").as_bytes()).unwrap_err().contains("missing field"));
    assert!(read(text.replace("[0.75, 0.25]]", "[0.7, 0.25]]").as_bytes()).unwrap_err().contains("row 2"));
}
