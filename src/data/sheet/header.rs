//! The names of a table's columns.

use super::{
    cell::{composed, escape},
    excerpt, unquote,
};
use crate::{
    error::{Error, Result},
    trial::letters,
};
use csv::ByteRecord;
use std::path::PathBuf;

/// A column's name as it is compared: `Value 1` is `value_1`. After an apostrophe a name is taken to the
/// letter, so that a condition can share its name with a column of the clean layout.
pub fn key(name: &str) -> String {
    let letters = letters(&composed(name));
    if letters.is_empty() || name.starts_with('\'') { name.to_owned() } else { letters }
}

/// Splits a key such as `value12` at its number.
pub fn numbered(key: &str) -> Option<(&str, usize)> {
    let stem = key.trim_end_matches(|symbol: char| symbol.is_ascii_digit());
    Some((stem, key[stem.len()..].parse().ok()?))
}

/// The header of a table.
#[derive(Clone, Default)]
pub struct Header {
    pub path: PathBuf,
    /// Where in a workbook the table is.
    pub sheet: Option<String>,
    pub line: usize,
    /// Whether it was taken for want of a row that names a wanted column.
    pub is_guess: bool,
    pub cells: ByteRecord,
    pub names: Vec<String>,
    pub keys: Vec<String>,
    /// What every row has in a last column, which the file lacks.
    pub constant: Option<String>,
}

impl Header {
    pub fn new(path: PathBuf, line: usize, cells: ByteRecord) -> Self {
        let name = |cell: &[u8]| match String::from_utf8_lossy(cell).trim_start() {
            escaped if escaped.starts_with('\'') => (escaped[1..].to_owned(), key(escaped)),
            plain => (unquote(plain.trim()).to_owned(), key(plain.trim())),
        };
        let (names, keys) = cells.iter().map(name).unzip();
        Self { path, sheet: None, line, is_guess: false, cells, names, keys, constant: None }
    }

    /// Adds a column in which every row has the same `label`.
    pub fn add_constant(&mut self, name: &str, label: &str) {
        self.names.push(name.into());
        self.keys.push(key(name));
        self.constant = Some(escape(label).into());
    }

    /// The same header with only these columns.
    pub fn narrowed(self, columns: &[usize]) -> Self {
        let cells = columns.iter().map(|&column| &self.cells[column]).collect();
        Self { sheet: self.sheet, is_guess: self.is_guess, ..Self::new(self.path, self.line, cells) }
    }

    pub fn has(&self, name: &str) -> bool {
        !self.matching(name).is_empty()
    }

    fn matching(&self, name: &str) -> Vec<usize> {
        let key = key(name);
        (0..self.keys.len()).filter(|&column| !key.is_empty() && self.keys[column] == key).collect()
    }

    /// The column called `name`, if there is one; an error if there are several.
    pub fn find(&self, name: &str) -> Result<Option<usize>> {
        match self.matching(name)[..] {
            [first, second, ..] => Err(self.fault(format!(
                "columns {} and {} are both called {name}; rename or remove one",
                first + 1,
                second + 1
            ))),
            ref found => Ok(found.first().copied()),
        }
    }

    /// The number and name of each column that is called `stem` and then a number, lowest first.
    pub fn numbered(&self, stem: &str) -> Vec<(usize, &str)> {
        let stem = key(stem);
        let number = |key: &str| numbered(key).filter(|(own, _)| *own == stem).map(|(_, number)| number);
        let columns = self.keys.iter().zip(&self.names);
        let mut found: Vec<_> = columns.filter_map(|(key, name)| Some((number(key)?, name.as_str()))).collect();
        found.sort_unstable();
        found
    }

    /// Where a cell is, for a message.
    pub fn place(&self, line: usize, column: usize) -> String {
        format!("{}, line {line}, column {}{}", self.path.display(), excerpt(&self.names[column]), self.in_sheet())
    }

    fn in_sheet(&self) -> String {
        self.sheet.as_ref().map_or_else(String::new, |sheet| format!(", sheet {}", excerpt(sheet)))
    }

    pub fn fault(&self, problem: impl std::fmt::Display) -> Error {
        Error::Data(format!("{}{}: {problem}", self.path.display(), self.in_sheet()))
    }

    /// A sentence that tells the user which row was taken for the header.
    pub fn describe(&self) -> String {
        let names: Vec<_> = self.names.iter().filter(|name| !name.is_empty()).map(|name| excerpt(name)).collect();
        let more = if names.len() > 30 { ", ..." } else { "" };
        let limit = if self.is_guess { " (none is sought beyond 100 rows or 256 kB)" } else { "" };
        format!("Its header{limit}, on line {}, has: {}{more}", self.line, names[..names.len().min(30)].join(", "))
    }
}
