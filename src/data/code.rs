//! Cells and declared values, as the two are compared.

use super::sheet::{
    Row,
    cell::{is_missing, parse_number},
    fold,
};
use crate::error::Result;

/// A value without its spelling: `1.0` is `1` and `TRUE`, and `Left` is `left`.
#[derive(Clone, Debug, PartialEq)]
pub enum Code {
    Missing,
    Number(f64),
    Word(String),
}

impl Code {
    pub fn new(text: &str) -> Self {
        let text = text.trim();
        match parse_number(text, None) {
            Some(number) => Self::Number(number.value),
            None if is_missing(text) => Self::Missing,
            None if text.eq_ignore_ascii_case("true") => Self::Number(1.0),
            None if text.eq_ignore_ascii_case("false") => Self::Number(0.0),
            None => Self::Word(fold(text)),
        }
    }

    pub fn at(row: &Row, column: usize) -> Result<Self> {
        match row.digits(column) {
            Some(whole) => Ok(Self::Number(whole.into())),
            None => row.text(column).map(Self::new),
        }
    }
}
