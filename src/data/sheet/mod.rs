//! A table in a file, as people and programs save one: CSV with any usual delimiter, or a workbook.

pub mod cell;
pub mod header;
mod row;
mod text;
mod workbook;

pub use header::Header;
pub use row::Row;

use super::{DecimalMark, Mapping};
use crate::error::{Error, Result};
use csv::ByteRecord;
use row::Marks;
use std::{cmp::Reverse, ops::ControlFlow, path::Path};
use text::TextFile;
use workbook::{RECALCULATE, Stored, Workbook};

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

/// Takes each row with its line number and, in a workbook, how each cell is stored.
type Visit<'a> = &'a mut dyn FnMut(usize, &ByteRecord, &[Stored]) -> Result<ControlFlow<()>>;

/// The number of wanted columns that a header names.
pub type Score<'a> = &'a dyn Fn(&Header) -> usize;

/// The first rows of a table, with their line numbers.
#[derive(Default)]
struct Preview {
    rows: Vec<(usize, ByteRecord)>,
    /// Whether the last row may go on beyond what was read.
    is_cut: bool,
}

/// A row that may be the header.
struct Candidate {
    header: Header,
    /// Its score, and for want of that its words.
    rank: (usize, usize),
    is_cut: bool,
    is_among_text: bool,
}

impl Preview {
    fn push(&mut self, line: usize, cells: &ByteRecord) -> ControlFlow<()> {
        if !is_blank(cells.as_slice()) {
            self.rows.push((line, cells.clone()));
        }
        if self.is_full() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn is_full(&self) -> bool {
        self.rows.len() >= PREVIEW_ROWS
    }

    /// The row most like a header.
    fn header(self, path: &Path, score: Score) -> Option<Candidate> {
        let cut_line = self.rows.last().filter(|_| self.is_cut).map(|&(line, _)| line);
        let is_among_text = self.rows.iter().all(|(_, cells)| !cells.as_slice().contains(&0));
        let candidates = self.rows.into_iter().map(|(line, cells)| {
            let mut header = Header::new(path.into(), line, cells);
            let words = header.keys.iter().filter(|key| key.starts_with(char::is_alphabetic)).count();
            let rank = (score(&header), words);
            header.is_guess = rank.0 == 0;
            Candidate { header, rank, is_cut: cut_line == Some(line), is_among_text }
        });
        candidates.min_by_key(|candidate| Reverse(candidate.rank))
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

/// A word as it is compared, whatever its case and the spelling of its accents.
pub fn fold(word: &str) -> String {
    cell::composed(word).to_lowercase()
}

/// A user's text, short and printable enough for a message.
pub fn excerpt(text: &str) -> String {
    let printable = text.chars().map(|symbol| if symbol.is_control() { '\u{fffd}' } else { symbol });
    printable.take(40).chain(text.chars().nth(40).map(|_| '…')).collect()
}

/// A user's text within a message.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", excerpt(text))
}

enum Body {
    /// A file and its delimiter.
    Text(TextFile, u8),
    /// A workbook, and where in its sheet the header's columns are.
    Workbook(Workbook, Vec<usize>),
}

/// An open table whose header has been found.
pub struct Sheet {
    pub header: Header,
    /// The columns of the subject and the trial, for errors to quote.
    pub identity: [Option<usize>; 2],
    decimal_mark: Option<DecimalMark>,
    body: Body,
}

impl Sheet {
    /// Opens a file at the row, and the delimiter or sheet, with the highest `score`. Of the `mapping`, only `sheet`
    /// and `decimal_mark` apply.
    pub fn open(path: &Path, mapping: &Mapping, score: Score) -> Result<Self> {
        let text = TextFile::open(path)?;
        let (header, body) = match Workbook::open(path) {
            Some(book) => Self::open_workbook(book, path, mapping.sheet.as_deref(), score)?,
            None => Self::open_text(text, path, score)?,
        };
        Ok(Self { header, decimal_mark: mapping.decimal_mark, identity: [None; 2], body })
    }

    fn open_text(file: TextFile, path: &Path, score: Score) -> Result<(Header, Body)> {
        let split_at = |delimiter| Some((file.preview(path, delimiter).header(path, score)?, delimiter));
        // The last wins a tie, so a lone column is not split at its decimal commas.
        let splits = (*b",\t;").into_iter().filter_map(split_at);
        match splits.max_by_key(|(candidate, _)| (candidate.rank, candidate.header.names.len())) {
            Some((Candidate { header, is_among_text: false, .. }, _))
                if header.is_guess || header.cells.as_slice().contains(&0) =>
            {
                Err(header.fault(
                    "this is neither text nor a workbook that is whole and has no password; save the table as \
                     \"CSV UTF-8\" or .xlsx",
                ))
            }
            Some((Candidate { header, is_cut: false, .. }, delimiter)) => Ok((header, Body::Text(file, delimiter))),
            _ if file.is_longer_than_head() => Err(Error::TooLarge(format!(
                "{}: no header ends within the limit of 256 kB; check that the file is a table, and remove columns \
                 or text that it does not need",
                path.display()
            ))),
            _ => Err(Error::Data(format!("{} is empty", path.display()))),
        }
    }

    fn open_workbook(mut book: Workbook, path: &Path, wanted: Option<&str>, score: Score) -> Result<(Header, Body)> {
        let all = book.sheets();
        let is_wanted = |name: &str| wanted.is_none_or(|wanted| fold(name) == fold(wanted));
        let (mut visible, mut hidden) = (Vec::new(), Vec::new());
        for (name, is_visible) in all.iter().filter(|(name, _)| is_wanted(name)) {
            let found = book.preview(path, name)?.header(path, score).map(|found| (found.rank.0, found.header, name));
            (if *is_visible || wanted.is_some() { &mut visible } else { &mut hidden }).extend(found);
        }
        visible.sort_by_key(|&(score, ..)| Reverse(score));
        let refuse = |problem: String| Err(Error::Data(format!("{}: {problem}", path.display())));
        let best = visible.first().map_or(0, |&(score, ..)| score);
        if let Some((.., name)) = hidden.iter().find(|(score, ..)| best == 0 && *score > 0) {
            return refuse(format!("only the hidden sheet {name} has the columns; to read it, name it with `sheet`"));
        }
        if let [(_, _, first), (rival, _, second), ..] = &visible[..]
            && (*rival == best && best > 0)
        {
            return refuse(format!("the sheets {first} and {second} both have the columns; name one with `sheet`"));
        }
        let Some((_, header, name)) = visible.into_iter().next() else {
            let Some(wanted) = wanted else { return refuse("the workbook is empty".into()) };
            let names: Vec<_> = all.iter().map(|(name, _)| &**name).collect();
            let problem = format!("{} has no such sheet with rows; it has {}", path.display(), names.join(", "));
            return Err(Error::parameter("sheet", format!("is {wanted}, but {problem}")));
        };
        // A wide gap between columns would cost time in every row. Near the table's start, columns keep their numbers.
        let is_needed = |&column: &usize| column < 64 || !header.names[column].is_empty();
        let columns: Vec<usize> = (0..header.names.len()).filter(is_needed).collect();
        Ok((Header { sheet: Some(name.clone()), ..header.narrowed(&columns) }, Body::Workbook(book, columns)))
    }

    /// Visits each row below the header, but for empty rows and the header's repeats in joined files.
    pub fn for_each_row(self, visit: &mut dyn FnMut(&Row) -> Result<()>) -> Result<()> {
        let Self { header, decimal_mark, identity, body } = self;
        let marks = Marks::new(decimal_mark, header.names.len());
        let expects_points = matches!(body, Body::Workbook(..) | Body::Text(_, b','));
        let is_text = matches!(body, Body::Text(..));
        let named = header.cells.len();
        let (mut rows, mut width, mut extended) = (0, named, ByteRecord::new());
        let each = &mut |line: usize, cells: &ByteRecord, stored: &[Stored]| {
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
            let mut extra = named..cells.len();
            if is_text && (cells.len() > width || !extra.all(|column| is_blank(&cells[column]))) {
                return Err(Error::Data(format!(
                    "{}, line {line}: the row has {} cells, but the header has {named}; a number or a name that holds \
                     the delimiter needs quotation marks",
                    header.path.display(),
                    cells.len()
                )));
            }
            let cells = header.constant.as_ref().map_or(cells, |constant| {
                extended.clear();
                extended.extend((0..named).map(|column| cells.get(column).unwrap_or_default()));
                extended.push_field(constant.as_bytes());
                &extended
            });
            visit(&Row { header: &header, line, cells, stored, marks: &marks, identity }).map(ControlFlow::Continue)
        };
        match body {
            Body::Text(file, delimiter) => file.for_each_row(&header.path, delimiter, each)?,
            Body::Workbook(mut book, columns) => {
                let sheet = header.sheet.as_deref().unwrap_or_default();
                let formulas = book.for_each_row(&header.path, sheet, Some(&columns), each)?;
                if let Some(place) = marks.formula_at_zero.get().filter(|_| formulas.were_never_calculated()) {
                    let problem = "every formula in the sheet has the value 0, as before a first calculation";
                    return Err(Error::Data(format!("{place}: {problem}; {RECALCULATE}")));
                }
            }
        }
        let cure = "say which marks decimals with `decimal_mark` point or `decimal_mark` comma";
        marks.doubt(expects_points).map_or(Ok(()), |doubt| Err(Error::Data(format!("{doubt}; {cure}"))))
    }
}
