//! The rows of a delimited text file, streamed, with the line that each starts on.

use super::{MAX_ROWS, Preview, Visit, too_many_rows};
use crate::{
    error::{Error, Result},
    observer::Progress,
};
use csv::ByteRecord;
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::{
    fs::File,
    io::{self, BufRead, BufReader, Cursor, Read},
    ops::ControlFlow,
    path::Path,
};

/// The header must lie within this many bytes of the start.
const HEAD_BYTES: u64 = 1 << 18;
const MAX_ROW_BYTES: usize = 1 << 22;

/// An open text file. It is read once, so it may be a pipe.
pub struct TextFile {
    head: Vec<u8>,
    rest: File,
    size: u64,
}

impl TextFile {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            let (mut head, rest) = (Vec::new(), File::open(path)?);
            (&rest).take(HEAD_BYTES).read_to_end(&mut head)?;
            Ok(Self { head, size: rest.metadata()?.len(), rest })
        };
        let file = open().map_err(|source| Error::read(path, source))?;
        // Later rows may be longer than the first ones, so only a clear excess is refused unread.
        let count = |end: u8| file.head.iter().filter(|&&byte| byte == end).count();
        let rows = count(b'\n').max(count(b'\r')) as f64 * file.size as f64 / HEAD_BYTES as f64;
        if rows > 1.5 * MAX_ROWS as f64 { Err(too_many_rows(path)) } else { Ok(file) }
    }

    /// Whether there is more to the file than [`preview`](Self::preview) sees.
    pub fn is_longer_than_head(&self) -> bool {
        self.head.len() as u64 == HEAD_BYTES
    }

    /// The first rows, as they are when split at `delimiter`.
    pub fn preview(&self, path: &Path, delimiter: u8) -> Preview {
        let mut preview = Preview::default();
        // The head may end within a quoted cell, and a true fault is met again when the rows are read.
        let _ = rows(&mut &self.head[..], path, delimiter, None, &mut |line, cells, _| Ok(preview.push(line, cells)));
        preview.is_cut = self.is_longer_than_head() && !preview.is_full();
        preview
    }

    pub fn for_each_row(self, path: &Path, delimiter: u8, visit: Visit) -> Result<()> {
        let progress = Progress::start("Reading", self.size);
        rows(&mut Cursor::new(self.head).chain(self.rest), path, delimiter, Some(&progress), visit)
    }
}

fn rows(bytes: &mut dyn Read, path: &Path, delimiter: u8, progress: Option<&Progress>, visit: Visit) -> Result<()> {
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    let lines = Lines { text: BufReader::with_capacity(1 << 16, text), last: b'\n', line: 0, row: RowSpan::default() };
    let mut csv = csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(lines);
    let (mut cells, mut unreported) = (ByteRecord::new(), 0);
    while csv.read_byte_record(&mut cells).map_err(|cause| Error::read(path, cause.into()))? {
        let RowSpan { first_line, bytes, met_end } = std::mem::take(&mut csv.get_mut().row);
        let line = first_line.unwrap_or(1);
        if bytes > MAX_ROW_BYTES {
            return Err(Error::TooLarge(format!(
                "{}, line {line}: the row is longer than the limit of 4 MB; check that the file is a table, and \
                 that each of its quotation marks is closed",
                path.display()
            )));
        }
        if met_end && cells.iter().next_back().is_some_and(|cell| cell.iter().copied().any(is_line_end)) {
            return Err(Error::Data(format!(
                "{}, line {line}: a quotation mark opens a cell that runs to the end of the file; close or remove it",
                path.display()
            )));
        }
        unreported += bytes as u64;
        if let Some(progress) = progress.filter(|_| unreported >= 1 << 20) {
            progress.advance(std::mem::take(&mut unreported))?;
        }
        if let ControlFlow::Break(()) = visit(line, &cells, &[])? {
            break;
        }
    }
    Ok(())
}

fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

/// What has been read of the current row.
#[derive(Default)]
struct RowSpan {
    first_line: Option<usize>,
    bytes: usize,
    met_end: bool,
}

/// Hands the CSV parser a line at a time and counts them, as an editor would. The parser's own count
/// misses lone carriage returns, and is off after a blank line.
struct Lines<R> {
    text: R,
    last: u8,
    line: usize,
    row: RowSpan,
}

impl<R: BufRead> Read for Lines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let ready = self.text.fill_buf()?;
        let ready = &ready[..ready.len().min(buffer.len())];
        let Some(&first) = ready.first().filter(|_| self.row.bytes <= MAX_ROW_BYTES) else {
            self.row.met_end = true;
            return Ok(0);
        };
        let length = ready.iter().copied().position(is_line_end).map_or(ready.len(), |end| end + 1);
        buffer[..length].copy_from_slice(&ready[..length]);
        self.line += usize::from(is_line_end(self.last) && (self.last, first) != (b'\r', b'\n'));
        if !is_line_end(first) {
            self.row.first_line.get_or_insert(self.line);
        }
        self.row.bytes += length;
        self.last = ready[length - 1];
        self.text.consume(length);
        Ok(length)
    }
}
