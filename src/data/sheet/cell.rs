//! The ways in which people and programs spell a number, a gap or a label.

use crate::{data::DecimalMark, files::table::spreadsheet_text};
use std::borrow::Cow;
use unicode_normalization::UnicodeNormalization;

/// Whether a trimmed cell stands for no value.
pub fn is_missing(cell: &str) -> bool {
    ["", "NA", "NaN", ".", "N/A", "#N/A", "<NA>", "null"].iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// Whether a trimmed cell is what a spreadsheet shows for a formula that failed.
pub fn is_failed_formula(cell: &str) -> bool {
    cell.starts_with('#') && (cell.ends_with(['!', '?']) || cell.eq_ignore_ascii_case("#N/A"))
}

/// `text` with each accented letter spelled one way. macOS spells them otherwise than other systems do.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect::<String>().into() }
}

/// A number, with what its spelling says about the file's decimal mark.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spelled {
    pub value: f64,
    /// The decimal mark by which it was read, if that matters.
    pub mark: Option<DecimalMark>,
    /// Whether that mark could separate thousands instead, as in `1,234`.
    pub is_ambiguous: bool,
}

/// Reads a finite number. A lone comma or point marks decimals, unless the other is `declared` to.
pub fn parse_number(cell: &str, declared: Option<DecimalMark>) -> Option<Spelled> {
    if declared != Some(DecimalMark::Comma)
        && let Ok(value) = cell.parse::<f64>()
    {
        let mark = cell.contains('.').then_some(DecimalMark::Point);
        return value.is_finite().then(|| Spelled { value, mark, is_ambiguous: could_be_thousands(cell) });
    }
    let cell = cell.replace('\u{2212}', "-");
    let read_by = |mark: DecimalMark| {
        let (whole, fraction) = cell.split_once(mark.symbol()).unwrap_or((&cell, ""));
        let point = if fraction.is_empty() { "" } else { "." };
        let value: f64 = format!("{}{point}{fraction}", without_thousands(whole)?).parse().ok()?;
        (value.is_finite() && declared.is_none_or(|declared| declared == mark)).then_some(value)
    };
    let (first, second) = match cell.contains(',') {
        true => (DecimalMark::Comma, DecimalMark::Point),
        false => (DecimalMark::Point, DecimalMark::Comma),
    };
    let (value, mark) = [first, second].into_iter().find_map(|mark| Some((read_by(mark)?, mark)))?;
    Some(Spelled { value, mark: cell.contains([',', '.']).then_some(mark), is_ambiguous: could_be_thousands(&cell) })
}

const SEPARATORS: [char; 7] = [',', '.', ' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}'];

/// The whole part of a number without its separators, which must be all alike and three digits apart.
fn without_thousands(whole: &str) -> Option<Cow<'_, str>> {
    let Some(separator) = whole.chars().find(|symbol| SEPARATORS.contains(symbol)) else { return Some(whole.into()) };
    let mut groups = whole.trim_start_matches(['-', '+']).split(separator);
    let leads = groups.next().is_some_and(is_leading_group);
    (leads && groups.all(|group| group.len() == 3 && is_digits(group))).then(|| whole.replace(separator, "").into())
}

fn could_be_thousands(cell: &str) -> bool {
    let digits = cell.trim_start_matches(['-', '+']);
    match digits.as_bytes() {
        [lead @ .., b',' | b'.', _, _, _] => {
            is_leading_group(&digits[..lead.len()]) && is_digits(&digits[lead.len() + 1..])
        }
        _ => false,
    }
}

fn is_leading_group(digits: &str) -> bool {
    digits.len() <= 3 && is_digits(digits) && !digits.starts_with('0')
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The label in a cell, such as a subject's: without padding, and `10` for the `10.0` that pandas writes.
/// Undoes [`escape`].
pub fn label(cell: &str) -> &str {
    match cell.trim_start().strip_prefix('\'') {
        Some(escaped) if needs_escape(escaped) || escaped.starts_with('-') => escaped,
        _ => tidy(cell),
    }
}

fn tidy(cell: &str) -> &str {
    let cell = cell.trim();
    match cell.split_once(['.', ',']) {
        Some((whole, zeros))
            if is_digits(whole.strip_prefix('-').unwrap_or(whole)) && matches!(zeros, "0" | "00" | "000000") =>
        {
            whole
        }
        _ => cell,
    }
}

fn needs_escape(label: &str) -> bool {
    label.is_empty() || tidy(label) != label || spreadsheet_text(label) != label
}

/// A label as any table has it, or after an apostrophe if reading would otherwise tidy it.
pub fn escape(text: &str) -> Cow<'_, str> {
    if needs_escape(text) { format!("'{text}").into() } else { text.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_locales_write_them() {
        let read = |cell| parse_number(cell, None).map(|number| (number.value, number.is_ambiguous));
        for cell in ["1234.5", "1234,5", "1,234.5", "1.234,5", "1 234,5", "1\u{202f}234,5", "1'234.5", "1,2345E+03"] {
            assert_eq!(read(cell), Some((1234.5, false)), "{cell}");
        }
        assert_eq!(read("\u{2212}0,125"), Some((-0.125, false)));
        assert_eq!(read("1,234,567"), Some((1_234_567.0, false)));
        assert_eq!([read("1,234"), read("1.234")], [Some((1.234, true)); 2]);
        for cell in ["", "NaN", "inf", "1e999", "1,2,3", "12 34", "1.2,3", "3 ms", "é.234", ",", "1,234.5,6"] {
            assert_eq!(read(cell), None, "{cell}");
        }
    }

    #[test]
    fn a_declared_mark_makes_the_other_a_separator() {
        let read = |cell, mark| parse_number(cell, Some(mark)).map(|number| number.value);
        assert_eq!(read("1,234", DecimalMark::Point), Some(1234.0));
        assert_eq!(read("1.234", DecimalMark::Comma), Some(1234.0));
        assert_eq!(read("1,234", DecimalMark::Comma), Some(1.234));
        assert_eq!([read("1,5", DecimalMark::Point), read("1.5", DecimalMark::Comma)], [None; 2]);
    }
}
