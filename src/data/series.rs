//! Reading one column of numbers.

use super::{
    Mapping,
    read::{Filter, Test},
    sheet::Sheet,
};
use crate::error::{Error, Result};
use std::path::Path;

/// The numbers in the `column` of a CSV or `.xlsx` file, in order. A gap or a word among them is an error
/// that names its line. Of the `mapping`, only `keep`, `decimal_mark` and `sheet` apply.
pub fn read_series(path: impl AsRef<Path>, column: &str, mapping: &Mapping) -> Result<Vec<f64>> {
    let path = path.as_ref();
    let mut sheet = Sheet::open(path, mapping.sheet.as_deref(), |header| usize::from(header.has(column)))?;
    sheet.decimal_mark = mapping.decimal_mark;
    let header = &sheet.header;
    let position = header
        .find(column)?
        .ok_or_else(|| header.fault(format!("no column is called {column}. {}", header.describe())))?;
    let tests: Vec<Test> = mapping.keep.iter().map(|test| Test::parse(test)).collect::<Result<_>>()?;
    tests.iter().try_for_each(|test| test.check(header))?;
    let filter = Filter::new(&tests, header)?;
    // In a file of one column, an empty row is a missing number.
    let stands_alone = header.names.iter().filter(|name| !name.is_empty()).count() == 1;

    let (mut series, mut last_line) = (Vec::new(), header.line);
    sheet.for_each_row(|row| {
        let next = std::mem::replace(&mut last_line, row.line) + 1;
        if stands_alone && next < row.line {
            let problem = "the series has a gap; fill it in or remove the line";
            return Err(Error::Data(format!("{}, line {next}, column {column}: {problem}", path.display())));
        }
        if filter.keeps(row)? {
            series.push(row.number(position, "each step of the series")?);
        }
        Ok(())
    })?;
    if series.is_empty() {
        let wanted = if tests.is_empty() { "below its header" } else { "that pass --keep" };
        return Err(Error::Data(format!("{} has no rows {wanted}", path.display())));
    }
    Ok(series)
}
