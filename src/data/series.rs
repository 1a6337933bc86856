//! Reading one column of numbers.

use super::sheet::Sheet;
use crate::{Error, Result};
use std::path::Path;

/// The numbers in the `column` of a CSV or `.xlsx` file, in order. A gap or a word among them is an error
/// that names its line.
pub fn read_series(path: impl AsRef<Path>, column: &str) -> Result<Vec<f64>> {
    let path = path.as_ref();
    let mut sheet = Sheet::open(path, None, |header| usize::from(header.has(column)))?;
    sheet.ambiguity_cure = "save the column with decimal points and no thousands separators";
    let header = &sheet.header;
    let position = header
        .find(column)?
        .ok_or_else(|| header.fault(format!("no column is called {column}. {}", header.describe())))?;
    // In a file of one column, an empty row is a missing number.
    let stands_alone = header.names.len() == 1;

    let (mut series, mut last_line) = (Vec::new(), None);
    sheet.for_each_row(|row| {
        if let Some(gap) =
            last_line.replace(row.line).map(|last| last + 1).filter(|&next| stands_alone && next < row.line)
        {
            let problem = "the series has a gap; fill it in or remove the line";
            return Err(Error::Data(format!("{}, line {gap}, column {column}: {problem}", path.display())));
        }
        series.push(row.number(position, "each step of the series")?);
        Ok(())
    })?;
    if series.is_empty() {
        return Err(Error::Data(format!("{} has no rows below its header", path.display())));
    }
    Ok(series)
}
