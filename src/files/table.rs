//! Tables of results, as aligned text and as CSV.

use super::{text::on_one_line, write_atomically};
use crate::{error::Result, math::stats::Estimate};
use std::{borrow::Cow, fmt, io, path::Path};
use unicode_width::UnicodeWidthStr;

/// One entry of a [`Table`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cell {
    /// Nothing to report.
    Empty,
    /// Text, which stays text in a spreadsheet.
    Text(String),
    /// A number: rounded when shown, and in full in CSV.
    Number(f64),
}

impl From<f64> for Cell {
    fn from(number: f64) -> Self {
        if number.is_nan() { Self::Empty } else { Self::Number(number) }
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

/// As text, `mean ± se`. A table meant for CSV should give the two a column each.
impl From<Estimate> for Cell {
    fn from(estimate: Estimate) -> Self {
        Self::Text(estimate.to_string())
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

/// Shows whole numbers in full, and others to four significant digits or one decimal.
impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Empty => f.pad("-"),
            Self::Text(ref text) => f.pad(text),
            Self::Number(number) if number.fract() == 0.0 && number.abs() < 1e15 => f.pad(&(number + 0.0).to_string()),
            Self::Number(number) if (1e-5..1e15).contains(&number.abs()) => {
                f.pad(&format!("{number:.*}", (3.0 - number.abs().log10().floor()).max(1.0) as usize))
            }
            Self::Number(number) => f.pad(&format!("{number:.3e}")),
        }
    }
}

/// Rows under named columns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    columns: Vec<String>,
    rows: Vec<Vec<Cell>>,
}

impl Table {
    /// A table with no rows yet.
    pub fn new(columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { columns: columns.into_iter().map(Into::into).collect(), rows: Vec::new() }
    }

    /// Adds a row, cut or filled with empty cells to the number of columns.
    pub fn push(&mut self, row: impl IntoIterator<Item = Cell>) {
        self.rows.push(row.into_iter().chain(std::iter::repeat(Cell::Empty)).take(self.columns.len()).collect());
    }

    /// The names of the columns.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The rows, in the order added.
    pub fn rows(&self) -> &[Vec<Cell>] {
        &self.rows
    }

    /// Saves the table as CSV, with numbers at full precision.
    pub fn save_csv(&self, path: impl AsRef<Path>) -> Result<()> {
        write_atomically(path, |file| self.write_csv(file))
    }

    pub(crate) fn write_csv(&self, file: &mut dyn io::Write) -> io::Result<()> {
        let mut csv = csv::Writer::from_writer(file);
        csv.write_record(self.columns.iter().map(|name| spreadsheet_text(name).into_owned()))?;
        for row in &self.rows {
            csv.write_record(row.iter().map(|cell| match cell {
                Cell::Empty => String::new(),
                Cell::Text(text) => spreadsheet_text(text).into_owned(),
                Cell::Number(number) => number.to_string(),
            }))?;
        }
        csv.flush()
    }
}

/// Aligns the first column to the left and the others to the right.
impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header = self.columns.iter().map(|name| on_one_line(name).into_owned()).collect();
        let body =
            self.rows.iter().map(|row| row.iter().map(|cell| on_one_line(&cell.to_string()).into_owned()).collect());
        let lines: Vec<Vec<String>> = std::iter::once(header).chain(body).collect();
        let widest = |column: usize| lines.iter().map(|line| line[column].width()).max().unwrap_or(0).min(200);
        let widths: Vec<usize> = (0..self.columns.len()).map(widest).collect();
        for line in &lines {
            for (column, (text, &width)) in line.iter().zip(&widths).enumerate() {
                let gap = " ".repeat(width.saturating_sub(text.width()));
                if column == 0 { write!(f, "{text}{gap}")? } else { write!(f, "  {gap}{text}")? }
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula, and before text that starts
/// with one, so that a reader can always take the first off again. A negative number is no formula, and stays a
/// number for R and pandas.
pub(crate) fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_negative_number = text.strip_prefix('-').is_some_and(|size| size.splitn(2, '.').all(is_digits));
    let would_run = text.starts_with(['=', '+', '-', '@', '\t', '\r', '\'']) && !is_negative_number;
    if would_run { format!("'{text}").into() } else { text.into() }
}
