//! The rows of a workbook's sheets, streamed where its format allows.

use super::{Preview, Visit};
use crate::{
    error::{Error, Result},
    observer::Progress,
};
use calamine::{Data, Reader, SheetType, SheetVisible, Sheets, open_workbook_auto_from_rs};
use csv::ByteRecord;
use std::{fmt::Display, fs::File, ops::ControlFlow, path::Path, sync::Arc};

/// Excel's own limit.
const MAX_COLUMNS: usize = 16_384;

pub const RECALCULATE: &str = "open the workbook in a spreadsheet program, recalculate it and save it";

/// How a workbook holds a cell.
#[derive(Clone, Copy, PartialEq)]
pub enum Stored {
    Text,
    Number,
    /// A formula whose value is 0, which is also what some libraries store without calculating.
    FormulaAtZero,
    /// A formula whose value is empty text, which others store.
    FormulaAtBlank,
    /// A formula without a value.
    Uncalculated,
}

/// The count of a sheet's formulas.
#[derive(Default)]
pub struct Formulas {
    all: usize,
    at_zero: usize,
}

impl Formulas {
    pub fn were_never_calculated(&self) -> bool {
        self.all >= 3 && self.at_zero == self.all
    }
}

pub struct Workbook(Box<Sheets<Arc<File>>>);

impl Workbook {
    /// The workbook at `path`, if its content is one.
    pub fn open(path: &Path) -> Option<Self> {
        // A workbook is read out of order, so none comes through a pipe.
        let file = path.is_file().then(|| File::open(path))?.ok()?;
        open_workbook_auto_from_rs(Arc::new(file)).ok().map(|book| Self(book.into()))
    }

    /// Each worksheet's name, and whether it is visible.
    pub fn sheets(&self) -> Vec<(String, bool)> {
        let sheets = self.0.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
        sheets.map(|sheet| (sheet.name.clone(), sheet.visible == SheetVisible::Visible)).collect()
    }

    pub fn preview(&mut self, path: &Path, sheet: &str) -> Result<Preview> {
        let mut preview = Preview::default();
        self.for_each_row(path, sheet, None, &mut |line, cells, _| Ok(preview.push(line, cells)))?;
        Ok(preview)
    }

    /// Visits the rows of `sheet`, which hold all of their cells or else those in `columns`.
    pub fn for_each_row(
        &mut self,
        path: &Path,
        sheet: &str,
        columns: Option<&[usize]>,
        visit: Visit,
    ) -> Result<Formulas> {
        let (cells, formulas) = (ByteRecord::new(), Formulas::default());
        let mut rows = Rows { path, columns, visit, line: 0, cells, stored: Vec::new(), formulas };
        let is_whole = match &mut *self.0 {
            Sheets::Xlsx(book) => {
                let mut reader = book.worksheet_cells_reader(sheet).map_err(|cause| malformed(path, cause))?;
                rows.gather(reader.dimensions().end.0, &mut || {
                    let cell = reader.next_cell_with_formula_metadata().map_err(|cause| malformed(path, cause))?;
                    Ok(cell.map(|cell| (cell.pos, cell.value.into(), cell.formula.is_some())))
                })?
            }
            // Only spreadsheet programs write this format, and they store every formula's value.
            Sheets::Xlsb(book) => {
                let mut reader = book.worksheet_cells_reader(sheet).map_err(|cause| malformed(path, cause))?;
                rows.gather(reader.dimensions().end.0, &mut || {
                    let cell = reader.next_cell().map_err(|cause| malformed(path, cause))?;
                    Ok(cell.map(|cell| (cell.get_position(), cell.get_value().clone().into(), false)))
                })?
            }
            book => {
                let values = book.worksheet_range(sheet).map_err(|cause| malformed(path, cause))?;
                let formulas = book.worksheet_formula(sheet).unwrap_or_default();
                let mut cells = std::collections::BTreeMap::new();
                let place = |start: Option<(u32, u32)>, row: usize, column: usize| {
                    start.map_or((0, 0), |(top, left)| (top + row as u32, left + column as u32))
                };
                for (row, column, value) in values.used_cells() {
                    cells.insert(place(values.start(), row, column), (value.clone(), false));
                }
                for (row, column, _) in formulas.used_cells() {
                    cells.entry(place(formulas.start(), row, column)).or_insert((Data::Empty, true)).1 = true;
                }
                let mut cells = cells.into_iter().map(|(position, (value, is_formula))| (position, value, is_formula));
                rows.gather(values.end().map_or(0, |(row, _)| row), &mut || Ok(cells.next()))?
            }
        };
        if is_whole {
            let _ = rows.flush()?;
        }
        Ok(rows.formulas)
    }
}

/// A cell's row and column, its value, and whether that is a formula's.
type Placed = ((u32, u32), Data, bool);

/// Gathers cells into rows.
struct Rows<'a, 'v> {
    path: &'a Path,
    columns: Option<&'a [usize]>,
    visit: Visit<'v>,
    line: usize,
    cells: ByteRecord,
    stored: Vec<Stored>,
    formulas: Formulas,
}

impl Rows<'_, '_> {
    /// Visits all rows but the last; `false` if the visitor has had enough.
    fn gather(&mut self, last_row: u32, next: &mut dyn FnMut() -> Result<Option<Placed>>) -> Result<bool> {
        let (progress, mut reported) = (Progress::start("Reading", last_row.into()), 0);
        while let Some(((row, column), value, is_formula)) = next()? {
            if value == Data::Empty && !is_formula {
                continue;
            }
            if row as usize + 1 != self.line {
                if self.flush()?.is_break() {
                    return Ok(false);
                }
                self.line = row as usize + 1;
            }
            if row.saturating_sub(reported) >= 4096 {
                progress.advance((row - std::mem::replace(&mut reported, row)).into())?;
            }
            self.put(column as usize, value, is_formula)?;
        }
        Ok(true)
    }

    fn put(&mut self, column: usize, value: Data, is_formula: bool) -> Result<()> {
        let stored = match value {
            Data::Empty => Stored::Uncalculated,
            Data::Float(0.0) | Data::Int(0) if is_formula => Stored::FormulaAtZero,
            Data::String(ref text) if is_formula && text.is_empty() => Stored::FormulaAtBlank,
            Data::Float(_) | Data::Int(_) => Stored::Number,
            _ => Stored::Text,
        };
        self.formulas.all += usize::from(is_formula);
        self.formulas.at_zero += usize::from(stored == Stored::FormulaAtZero);
        let Ok(column) = self.columns.map_or(Ok(column), |columns| columns.binary_search(&column)) else {
            return Ok(());
        };
        if column >= MAX_COLUMNS || column < self.cells.len() {
            return Err(malformed(self.path, "a cell is out of place"));
        }
        (self.cells.len()..column).for_each(|_| self.cells.push_field(b""));
        self.stored.resize(column, Stored::Text);
        self.cells.push_field(text(value).as_bytes());
        self.stored.push(stored);
        Ok(())
    }

    fn flush(&mut self) -> Result<ControlFlow<()>> {
        let flow = (self.visit)(self.line, &self.cells, &self.stored);
        self.cells.clear();
        self.stored.clear();
        flow
    }
}

fn text(cell: Data) -> String {
    match cell {
        // Stored as a count of days, which must not pass for a rating or a duration.
        Data::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
        // An uncalculated formula, which must not pass for a blank.
        Data::Empty => "=".into(),
        other => other.to_string(),
    }
}

fn malformed(path: &Path, cause: impl Display) -> Error {
    Error::Data(format!("{} is not a readable workbook ({cause}); save it again, or as CSV", path.display()))
}
