//! The rows of an Excel workbook's sheets, streamed.

use super::Preview;
use crate::error::{Error, Result};
use calamine::{Data, Reader, SheetType, Xlsx, XlsxError};
use csv::ByteRecord;
use std::{fs::File, io::BufReader, path::Path};

/// Excel's own limit.
const MAX_COLUMNS: u32 = 16_384;

pub struct Workbook(Box<Xlsx<BufReader<File>>>);

impl Workbook {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|source| Error::read(path, source))?;
        Xlsx::new(BufReader::new(file)).map(|book| Self(book.into())).map_err(|cause| malformed(path, cause))
    }

    pub fn sheet_names(&self) -> Vec<String> {
        let sheets = self.0.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
        sheets.map(|sheet| sheet.name.clone()).collect()
    }

    pub fn preview(&mut self, path: &Path, sheet: &str) -> Result<Preview> {
        let mut preview = Preview::default();
        self.for_each_row(path, sheet, |line, cells| Ok(preview.push(line, cells)))?;
        Ok(preview)
    }

    pub fn for_each_row(&mut self, path: &Path, sheet: &str, mut visit: impl super::Visit) -> Result<()> {
        let mut reader = self.0.worksheet_cells_reader(sheet).map_err(|cause| malformed(path, cause))?;
        let (mut line, mut cells) = (0, ByteRecord::new());
        while let Some(cell) = reader.next_cell().map_err(|cause| malformed(path, cause))? {
            let (row, column) = cell.get_position();
            if row as usize + 1 != line {
                if visit(line, &cells)?.is_break() {
                    return Ok(());
                }
                line = row as usize + 1;
                cells.clear();
            }
            if column >= MAX_COLUMNS || (column as usize) < cells.len() {
                return Err(malformed(path, XlsxError::Unexpected("a cell is out of place")));
            }
            (cells.len()..column as usize).for_each(|_| cells.push_field(b""));
            cells.push_field(text(cell.get_value().clone().into()).as_bytes());
        }
        visit(line, &cells).map(drop)
    }
}

fn text(cell: Data) -> String {
    match cell {
        // Stored as a count of days, which must not pass for a rating or a duration.
        Data::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
        other => other.to_string(),
    }
}

fn malformed(path: &Path, cause: XlsxError) -> Error {
    Error::Data(format!("{} is not a readable .xlsx workbook ({cause}); save it again, or as CSV", path.display()))
}
