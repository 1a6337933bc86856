//! A table in a file, as people and programs save one: CSV with any usual delimiter, or a workbook.

pub mod cell;
pub mod header;
mod row;
mod text;
mod workbook;

pub use header::Header;
pub use row::Row;

use super::DecimalMark;
use crate::error::{Error, Result};
use csv::ByteRecord;
use row::Marks;
use std::{cmp::Reverse, ops::ControlFlow, path::Path};
use text::TextFile;
use workbook::Workbook;

/// The most rows in a file, or in a trials file and its fixation files together.
pub const MAX_ROWS: usize = 30_000_000;

/// The header must be among this many rows that are not empty.
const PREVIEW_ROWS: usize = 100;

pub fn too_many_rows(path: &Path) -> Error {
    Error::TooLarge(format!(
        "{} goes beyond the limit of 30 million rows; if its rows are gaze samples, export fixations instead, \
         and otherwise split it by subject",
        path.display()
    ))
}

/// The extension of `path`, if it names a format that is not text.
pub fn binary_format(path: &Path) -> Option<&'static str> {
    let extension = path.extension()?;
    let formats = ["xlsx", "xlsm", "xls", "ods", "mat", "rds", "rdata", "dta", "sav", "edf", "parquet", "gz", "zip"];
    formats.into_iter().find(|format| extension.eq_ignore_ascii_case(format))
}

/// Takes each row with its line number.
trait Visit: FnMut(usize, &ByteRecord) -> Result<ControlFlow<()>> {}
impl<F: FnMut(usize, &ByteRecord) -> Result<ControlFlow<()>>> Visit for F {}

/// The first rows of a table, with their line numbers.
#[derive(Default)]
struct Preview(Vec<(usize, ByteRecord)>);

impl Preview {
    fn push(&mut self, line: usize, cells: &ByteRecord) -> ControlFlow<()> {
        if !is_blank(cells.as_slice()) {
            self.0.push((line, cells.clone()));
        }
        if self.0.len() < PREVIEW_ROWS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    /// The row most like a header, and its rank: first by `score`, and for want of that by its words.
    fn header(self, path: &Path, score: &impl Fn(&Header) -> usize) -> Option<((usize, usize), Header)> {
        let ranked = self.0.into_iter().map(|(line, cells)| {
            let header = Header::new(path.into(), line, cells);
            let words = header.keys.iter().filter(|key| key.starts_with(char::is_alphabetic)).count();
            ((score(&header), words), header)
        });
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort_by_key(|&(rank, _)| Reverse(rank));
        ranked.into_iter().next()
    }
}

fn is_blank(cell: &[u8]) -> bool {
    // 0x1a is the end-of-file mark of DOS programs.
    cell.iter().all(|&byte| byte.is_ascii_whitespace() || byte == 0x1a)
}

/// Takes off the quotation marks that a space after the delimiter hides from the CSV parser.
fn unquote(cell: &str) -> &str {
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
}

/// A user's text, short and printable enough for a message.
pub fn excerpt(text: &str) -> String {
    let printable = text.chars().map(|symbol| if symbol.is_control() { '\u{fffd}' } else { symbol });
    printable.take(40).chain(text.chars().nth(40).map(|_| '…')).collect()
}

enum Body {
    Text(TextFile, u8),
    Workbook(Workbook, String),
}

/// An open table whose header has been found.
pub struct Sheet {
    pub header: Header,
    /// The file's decimal mark, if the user declared it.
    pub decimal_mark: Option<DecimalMark>,
    /// The columns of the subject and the trial, for errors to quote.
    pub identity: Option<[usize; 2]>,
    body: Body,
}

impl Sheet {
    /// Opens a file at the row, and the delimiter or sheet, with the highest `score`: the number of wanted
    /// columns that it names.
    pub fn open(path: &Path, sheet: Option<&str>, score: impl Fn(&Header) -> usize) -> Result<Self> {
        let found = match binary_format(path) {
            None => Self::open_text(path, &score)?,
            Some("xlsx" | "xlsm") => Self::open_workbook(path, sheet, &score)?,
            Some(extension) => {
                let problem = format!(".{extension} files are not read; save the table as CSV or .xlsx");
                return Err(Error::Data(format!("{}: {problem}", path.display())));
            }
        };
        let (header, body) = found.ok_or_else(|| Error::Data(format!("{} is empty", path.display())))?;
        if header.cells.as_slice().contains(&0) {
            return Err(header.fault("this is not a table in text; save it as \"CSV UTF-8\" or .xlsx"));
        }
        Ok(Self { header, decimal_mark: None, identity: None, body })
    }

    fn open_text(path: &Path, score: &impl Fn(&Header) -> usize) -> Result<Option<(Header, Body)>> {
        let file = TextFile::open(path)?;
        let split_at = |delimiter| Some((file.preview(path, delimiter).header(path, score)?, delimiter));
        // The last wins a tie, so a lone column is not split at its decimal commas.
        let splits = (*b",\t;").into_iter().filter_map(split_at);
        let best = splits.max_by_key(|((rank, header), _)| (*rank, header.names.len()));
        Ok(best.map(|((_, header), delimiter)| (header, Body::Text(file, delimiter))))
    }

    fn open_workbook(
        path: &Path,
        wanted: Option<&str>,
        score: &impl Fn(&Header) -> usize,
    ) -> Result<Option<(Header, Body)>> {
        let mut book = Workbook::open(path)?;
        let names = book.sheet_names();
        let mut sheets = Vec::new();
        for name in names.iter().filter(|name| wanted.is_none_or(|wanted| name.eq_ignore_ascii_case(wanted))) {
            sheets.extend(book.preview(path, name)?.header(path, score).map(|(rank, header)| (rank.0, header, name)));
        }
        sheets.sort_by_key(|&(score, ..)| Reverse(score));
        match (&sheets[..], wanted) {
            ([], Some(wanted)) => Err(Error::parameter(
                "sheet",
                format!("is {wanted}, but {} has no such sheet with rows; it has {}", path.display(), names.join(", ")),
            )),
            ([(score, header, first), (rival, _, second), ..], _) if score == rival && *score > 0 => {
                Err(header
                    .fault(format!("the sheets {first} and {second} both have the columns; name one with --sheet")))
            }
            _ => Ok(sheets.into_iter().next().map(|(_, header, name)| (header, Body::Workbook(book, name.clone())))),
        }
    }

    /// Visits each row below the header, but for empty rows and the header's repeats in joined files.
    pub fn for_each_row(self, mut visit: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        let Self { header, decimal_mark, identity, body } = self;
        let marks = Marks::new(decimal_mark, header.names.len());
        let expects_points = matches!(body, Body::Workbook(..) | Body::Text(_, b','));
        let is_text = matches!(body, Body::Text(..));
        let (mut rows, mut width) = (0, header.names.len());
        let each = |line: usize, cells: &ByteRecord| {
            if line <= header.line || is_blank(cells.as_slice()) || *cells == header.cells {
                return Ok(ControlFlow::Continue(()));
            }
            rows += 1;
            if rows > MAX_ROWS {
                return Err(too_many_rows(&header.path));
            }
            // Some programs end every row with a delimiter. Any other extra cell has shifted its neighbours.
            if rows == 1 && cells.iter().skip(width).all(is_blank) {
                width = width.max(cells.len());
            }
            let mut extra = header.names.len()..cells.len();
            if is_text && (cells.len() > width || !extra.all(|column| is_blank(&cells[column]))) {
                return Err(Error::Data(format!(
                    "{}, line {line}: the row has {} cells, but the header has {}; a number or a name that holds \
                     the delimiter needs quotation marks",
                    header.path.display(),
                    cells.len(),
                    header.names.len()
                )));
            }
            visit(&Row { header: &header, line, cells, marks: &marks, identity }).map(ControlFlow::Continue)
        };
        match body {
            Body::Text(file, delimiter) => file.for_each_row(&header.path, delimiter, each)?,
            Body::Workbook(mut book, name) => book.for_each_row(&header.path, &name, each)?,
        }
        let cure = "say which marks decimals with --decimal-mark point or --decimal-mark comma";
        marks.doubt(expects_points).map_or(Ok(()), |doubt| Err(Error::Data(format!("{doubt}; {cure}"))))
    }
}
