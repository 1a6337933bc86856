//! Reading one column of numbers.

use super::{
    DoubtKind, Mapping,
    doubt::refuse,
    keep::{Filter, Test, settle},
    sheet::{Row, Sheet, fold},
};
use crate::{
    error::{Error, Result},
    observer::warn,
};
use std::path::Path;

/// The numbers in the `column` of a text file or a workbook, in order. A gap, a word or a row of totals among them is
/// an error that names its line. Of the `mapping`, only `keep`, `accept`, `decimal_mark` and `sheet` apply.
pub fn read_series(path: impl AsRef<Path>, column: &str, mapping: &Mapping) -> Result<Vec<f64>> {
    let (path, tests) = (path.as_ref(), Test::parse_all(&mapping.keep)?);
    let series = settle(&tests.iter().collect::<Vec<_>>(), || read(path, column, mapping, &tests))?;
    let unmatched = tests.iter().filter_map(Test::unmatched);
    if series.is_empty() {
        let wanted = if tests.is_empty() { "below its header" } else { "that pass `keep`" };
        let hints: String = unmatched.map(|hint| format!(": {hint}")).collect();
        return Err(Error::Data(format!("{} has no rows {wanted}{hints}", path.display())));
    }
    unmatched.for_each(warn);
    Ok(series)
}

fn read(path: &Path, column: &str, mapping: &Mapping, tests: &[Test]) -> Result<Vec<f64>> {
    let sheet = Sheet::open(path, mapping, &|header| usize::from(header.has(column)))?;
    let header = sheet.header.clone();
    let position = header
        .find(column)?
        .ok_or_else(|| header.fault(format!("no column is called {column}. {}", header.describe())))?;
    for test in tests {
        if !test.is_on_rows(&[&header])? {
            return Err(Error::parameter("keep", "tests a total fixation time, which a series does not have"));
        }
    }
    let filter = Filter::new(tests, &header)?;
    // In a file of one column, an empty row is a missing number.
    let stands_alone = header.names.iter().filter(|name| !name.is_empty()).count() == 1;

    let (mut series, mut last_line, mut last_step) = (Vec::new(), header.line, 0);
    let mut labels = vec![RowLabels::default(); header.names.len()];
    sheet.for_each_row(&mut |row| {
        let next = std::mem::replace(&mut last_line, row.line) + 1;
        if stands_alone && next < row.line {
            let problem = "the series has a gap; fill it in or remove the line";
            return Err(Error::Data(format!("{}: {problem}", header.place(next, position))));
        }
        if filter.keeps(row)? {
            series.push(row.number(position, "each step of the series")?);
            last_step = row.line;
            labels.iter_mut().enumerate().for_each(|(column, labels)| labels.add(row, column));
        }
        Ok(())
    })?;

    let is_set_apart = labels.iter().any(|labels| labels.sets_last_apart(series.len()));
    let summary = labels.iter().find_map(RowLabels::summary).or_else(|| {
        let what = sums_up(&series, is_set_apart)?;
        Some(format!("{}: the last number is the {what} of those above it", header.place(last_step, position)))
    });
    let cure = "it is no step of the series, so remove the row or leave it out with `keep`";
    let doubt = summary.map(|evidence| DoubtKind::TotalRow.raise(evidence, cure));
    refuse(doubt.iter().filter(|doubt| !mapping.accept.contains(&doubt.kind))).map(|()| series)
}

/// What one column says of the rows, which may mark some as summaries of the others.
#[derive(Clone, Default)]
struct RowLabels {
    /// The cells that start with a digit, as numbers and dates do, and the others.
    numbered: usize,
    worded: usize,
    is_last_numbered: bool,
    /// The cells that are words such as "Total", and the first of them.
    summaries: usize,
    first_summary: Option<String>,
    has_row_after_summary: bool,
}

impl RowLabels {
    fn add(&mut self, row: &Row, column: usize) {
        self.is_last_numbered = row.bytes(column).trim_ascii().first().is_some_and(u8::is_ascii_digit);
        if !self.is_last_numbered && row.text(column).is_ok_and(is_summary_word) {
            self.summaries += 1;
            let describe = || format!("{}: {} marks a summary of other rows", row.place(column), row.quote(column));
            self.first_summary.get_or_insert_with(describe);
            return;
        }
        self.has_row_after_summary |= self.summaries > 0;
        *(if self.is_last_numbered { &mut self.numbered } else { &mut self.worded }) += 1;
    }

    /// The first summary, unless such words are only categories, as "average" is beside "easy" and "hard".
    fn summary(&self) -> Option<String> {
        let is_footer = !self.has_row_after_summary && self.summaries <= 5;
        let stands_out = self.summaries < self.numbered + self.worded && (is_footer || self.worded == 0);
        self.first_summary.clone().filter(|_| stands_out)
    }

    fn sets_last_apart(&self, rows: usize) -> bool {
        !self.is_last_numbered && self.numbered + 1 == rows
    }
}

fn is_summary_word(cell: &str) -> bool {
    const WORDS: &str = "total totals subtotal grandtotal sum overall mean average avg median sd stdev min max count \
                         summe gesamt mittelwert somme moyenne suma promedio totaal totale 合計 合计";
    let word: String = fold(cell).chars().filter(|symbol| symbol.is_alphanumeric()).collect();
    WORDS.split_whitespace().any(|known| known == word)
}

/// Whether the last number is the sum or the mean of the others, where that can hardly be chance.
fn sums_up(series: &[f64], is_set_apart: bool) -> Option<&'static str> {
    let (&last, steps) = series.split_last().filter(|(_, steps)| steps.len() >= 3)?;
    let sum: f64 = steps.iter().sum();
    let towers = steps.iter().all(|step| 2.0 * step.abs() < last.abs());
    let is_last = |value: f64, rounding: f64| (last - value).abs() <= rounding * value.abs();
    match is_set_apart {
        true if is_last(sum, 5e-3) => Some("sum"),
        true if is_last(sum / steps.len() as f64, 5e-3) => Some("mean"),
        false if towers && is_last(sum, 1e-6) => Some("sum"),
        _ => None,
    }
}
