//! Tables in workbooks.

use crate::{CLEAN, Folder, HEADER, assert_refused, mapping, only, trials};
use metamdp::{
    Result,
    data::{DecimalMark, Mapping, Reading, read_files},
};
use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet};

/// A sheet with the table away from its corner. A cell such as `=A1|5` is a formula with its stored value.
fn sheet(name: &str, table: &str) -> Worksheet {
    let mut sheet = Worksheet::new();
    sheet.set_name(name).unwrap().set_formula_result_default("");
    for (row, line) in (2..).zip(table.lines()) {
        for (column, cell) in (1..).zip(line.split(',')) {
            match (cell.parse::<f64>(), cell.split_once('|')) {
                (Ok(number), _) => sheet.write(row, column, number).unwrap(),
                (_, Some((formula, value))) => {
                    sheet.write(row, column, Formula::new(formula).set_result(value)).unwrap()
                }
                _ => sheet.write(row, column, cell).unwrap(),
            };
        }
    }
    sheet
}

/// Reads the sheets from a file whose name does not say that it is a workbook.
fn read(sheets: impl IntoIterator<Item = Worksheet>, mapping: &Mapping) -> Result<Vec<Reading>> {
    let mut book = Workbook::new();
    sheets.into_iter().for_each(|sheet| book.push_worksheet(sheet));
    read_files(&[Folder::new().file("study.dat", book.save_to_buffer().unwrap())], &[], mapping)
}

fn named(name: &str) -> Mapping {
    mapping(|mapping| mapping.sheet = Some(name.into()))
}

#[test]
fn the_sheet_with_the_columns_is_read_and_named() {
    let (any, faulty) = (Mapping::default(), CLEAN.replace("450", "slow"));
    let reading = only(read([sheet("Notes", "Run in May"), sheet("Data", CLEAN)], &any));
    assert_eq!((reading.dataset.trials(), reading.mapping.sheet.as_deref()), (&trials()[..], Some("Data")));
    assert_refused(read([sheet("Data", &faulty)], &any), &["study.dat, line 5, column duration_ms, sheet Data"]);

    let waves = || [sheet("Wave 1", &faulty), sheet("Wave 2", CLEAN)];
    assert_refused(read(waves(), &any), &["Wave 1", "Wave 2", "`sheet`"]);
    assert_refused(read(waves(), &named("Wave 3")), &["it has Wave 1, Wave 2"]);
    assert_eq!(only(read(waves(), &named("wave 2"))).dataset.trials(), trials());
}

#[test]
fn a_hidden_sheet_is_read_only_by_name() {
    let book = |visible: &str| {
        let mut old = sheet("Old", &format!("{HEADER},rating1,parcode\nx,9,2,3,7,2,300,,\n"));
        old.set_hidden(true);
        [sheet("New", visible), old]
    };
    assert_eq!(only(read(book(CLEAN), &Mapping::default())).dataset.trials(), trials());
    assert_eq!(only(read(book(CLEAN), &named("Old"))).dataset.trials()[0].id(), 9);
    assert_refused(read(book("Run in May"), &Mapping::default()), &["hidden sheet Old"]);
}

#[test]
fn a_formula_that_failed_or_never_ran_removes_no_item() {
    let third = |cell: &str| {
        let rows: String = (1..=3).map(|id| format!("a,{id},2,3,7,2,300,{cell}\n")).collect();
        read([sheet("Data", &format!("{HEADER},value_3\n{rows}"))], &Mapping::default())
    };
    assert_eq!(only(third("=2+3|5")).dataset.trials()[0].ratings(), [3.0, 7.0, 5.0]);
    for (cell, cause) in [("=2+3|", "without a stored value"), ("=NA()|#N/A", "#N/A"), ("=2+3|0", "has the value 0")] {
        assert_refused(third(cell), &["line 4, column value_3", cause]);
    }
}

#[test]
fn a_stored_number_has_no_decimal_mark() {
    let commas = mapping(|mapping| mapping.decimal_mark = Some(DecimalMark::Comma));
    let mut data = sheet("Data", &format!("{HEADER}\na,1,2,1.234,7.5,2,300\n"));
    data.write(3, 7, "1.234,5").unwrap();
    let dataset = only(read([data], &commas)).dataset;
    assert_eq!((dataset.trials()[0].ratings(), dataset.trials()[0].dwell_ms(1)), (&[1.234, 7.5][..], 1234.5));
}

#[test]
fn cells_far_to_the_right_change_nothing() {
    let mut data = sheet("Data", CLEAN);
    data.write(2, 9000, "note").unwrap();
    for row in 3..8 {
        data.write(row, 9000, "x").unwrap().write(row, 12_000, row).unwrap();
        data.write_blank(row, 16_383, &Format::new().set_bold()).unwrap();
    }
    let expected: Vec<_> = trials().into_iter().map(|trial| trial.with_conditions(["x"])).collect();
    assert_eq!(only(read([data], &Mapping::default())).dataset.trials(), expected);
}
