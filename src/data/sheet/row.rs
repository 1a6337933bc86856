//! The cells of one row, and errors that say where a cell is.

use super::{
    Header,
    cell::{is_failed_formula, is_missing, label, parse_number},
    excerpt, quoted, unquote,
    workbook::{RECALCULATE, Stored},
};
use crate::{
    data::DecimalMark,
    error::{Error, HUGE, Result},
};
use csv::ByteRecord;
use std::{
    cell::{Cell, OnceCell},
    fmt::Display,
};

/// One row below the header.
pub struct Row<'a> {
    pub header: &'a Header,
    pub line: usize,
    pub(super) cells: &'a ByteRecord,
    /// How a workbook holds each cell; empty for text.
    pub(super) stored: &'a [Stored],
    pub(super) marks: &'a Marks,
    /// The columns of the subject and the trial, which errors quote.
    pub(super) identity: [Option<usize>; 2],
}

impl<'a> Row<'a> {
    pub fn bytes(&self, column: usize) -> &'a [u8] {
        self.cells.get(column).unwrap_or_default()
    }

    fn untrimmed(&self, column: usize) -> Result<&'a str> {
        if self.stored.get(column) == Some(&Stored::Uncalculated) {
            return Err(self.fault(column, format_args!("the cell is a formula without a stored value; {RECALCULATE}")));
        }
        str::from_utf8(self.bytes(column))
            .map_err(|_| self.fault(column, "the text is not Unicode; save the file as \"CSV UTF-8\""))
    }

    pub fn text(&self, column: usize) -> Result<&'a str> {
        self.untrimmed(column).map(|cell| unquote(cell.trim()))
    }

    pub fn label(&self, column: usize) -> Result<&'a str> {
        let cell = self.untrimmed(column)?;
        Ok(label(if cell.starts_with(" \"") { unquote(cell.trim()) } else { cell }))
    }

    pub fn is_blank(&self, column: usize) -> bool {
        self.bytes(column).trim_ascii().is_empty()
    }

    pub fn is_missing(&self, column: usize) -> bool {
        self.digits(column).is_none() && self.text(column).is_ok_and(|cell| is_missing(cell) || cell == "None")
    }

    /// Whether the cell is missing, and not by a formula: a lookup that failed says nothing of what was shown or seen.
    pub fn is_gap(&self, column: usize) -> bool {
        let is_formula = || self.stored.get(column) == Some(&Stored::FormulaAtBlank);
        self.is_missing(column) && !is_formula() && !self.text(column).is_ok_and(is_failed_formula)
    }

    /// The cell's value if it is a few digits and nothing else. Most cells are, and this spares them decoding.
    pub fn digits(&self, column: usize) -> Option<u32> {
        let cell = Some(self.bytes(column).trim_ascii()).filter(|cell| (1..=9).contains(&cell.len()))?;
        cell.iter().try_fold(0, |value, &byte| Some(10 * value + char::from(byte).to_digit(10)?))
    }

    /// The cell as a finite number. `what` it should be is for the error.
    pub fn number(&self, column: usize, what: &str) -> Result<f64> {
        self.number_in(column, what, "")
    }

    /// As [`number`](Self::number), where `35%` is 0.35.
    pub fn proportion(&self, column: usize, what: &str) -> Result<f64> {
        match self.bytes(column).trim_ascii().ends_with(b"%") {
            true => Ok(self.number_in(column, what, "%")? / 100.0),
            false => self.number(column, what),
        }
    }

    fn number_in(&self, column: usize, what: &str, unit: &str) -> Result<f64> {
        let stored = self.stored.get(column).copied().unwrap_or(Stored::Text);
        if stored == Stored::FormulaAtZero {
            self.marks.formula_at_zero.get_or_init(|| self.place(column));
        }
        if let Some(whole) = self.digits(column) {
            self.marks.has_whole_numbers[column].set(true);
            return Ok(whole.into());
        }
        let cell = self.text(column)?;
        let cell = cell.strip_suffix(unit).unwrap_or(cell).trim_end();
        // A stored number was never spelled, so it neither follows a decimal mark nor shows one.
        let is_spelled = stored == Stored::Text;
        let number = parse_number(cell, self.marks.declared.filter(|_| is_spelled));
        let Some(number) = number.filter(|number| number.value.abs() <= HUGE) else {
            return Err(
                self.fault(column, format_args!("{what} must be a finite number, but is {}", self.quote(column)))
            );
        };
        match number.mark {
            _ if !is_spelled => {}
            None => self.marks.has_whole_numbers[column].set(true),
            Some(mark) if !number.is_ambiguous => self.marks.is_seen[mark as usize].set(true),
            Some(mark) => {
                let describe =
                    || format!("{}: {cell} may have a decimal mark or a thousands separator", self.place(column));
                self.marks.doubts[column][mark as usize].get_or_init(describe);
            }
        }
        Ok(number.value)
    }

    /// The cell as an error shows it.
    pub fn quote(&self, column: usize) -> String {
        match String::from_utf8_lossy(self.bytes(column)).trim() {
            "" if self.stored.get(column) == Some(&Stored::FormulaAtBlank) => "a formula without a stored value".into(),
            "" => "blank".into(),
            cell => quoted(cell),
        }
    }

    /// Where the cell is, and whose.
    pub fn place(&self, column: usize) -> String {
        let show = |(role, column): (&str, Option<usize>)| {
            Some(format!("{role} {}", excerpt(label(&String::from_utf8_lossy(self.bytes(column?))))))
        };
        let whose: Vec<_> = ["subject", "trial"].into_iter().zip(self.identity).filter_map(show).collect();
        let place = self.header.place(self.line, column);
        if whose.is_empty() { place } else { format!("{place} ({})", whose.join(", ")) }
    }

    pub fn fault(&self, column: usize, problem: impl Display) -> Error {
        Error::Data(format!("{}: {problem}", self.place(column)))
    }
}

/// What a file's numbers have shown of its decimal mark. A number such as `1,234` is read as a decimal,
/// and the file is refused at its end unless other numbers bear that out.
pub(super) struct Marks {
    declared: Option<DecimalMark>,
    is_seen: [Cell<bool>; 2],
    has_whole_numbers: Vec<Cell<bool>>,
    /// The first ambiguous number of each column, by mark.
    doubts: Vec<[OnceCell<String>; 2]>,
    /// The place of the first number that was read from a formula whose value is 0.
    pub formula_at_zero: OnceCell<String>,
}

impl Marks {
    pub fn new(declared: Option<DecimalMark>, columns: usize) -> Self {
        Self {
            declared,
            is_seen: Default::default(),
            has_whole_numbers: vec![Cell::default(); columns],
            doubts: vec![Default::default(); columns],
            formula_at_zero: OnceCell::new(),
        }
    }

    /// The first number that remains ambiguous. `expects_points` is for files that locales with decimal
    /// commas do not write.
    pub fn doubt(&self, expects_points: bool) -> Option<&String> {
        let [points, commas] = [DecimalMark::Point, DecimalMark::Comma].map(|mark| self.is_seen[mark as usize].get());
        let mut columns = self.doubts.iter().zip(&self.has_whole_numbers).filter(|_| self.declared.is_none());
        columns.find_map(|(doubts, has_whole_numbers)| {
            // 1.234 below 850 may well be 1234; among numbers like itself it is a decimal.
            let doubts_point = commas || !(points || expects_points) && has_whole_numbers.get();
            let point = doubts[DecimalMark::Point as usize].get().filter(|_| doubts_point);
            point.or(doubts[DecimalMark::Comma as usize].get().filter(|_| points || !commas))
        })
    }
}
