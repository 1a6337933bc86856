//! Keeping users' text as text, wherever it is shown.

use std::borrow::Cow;

/// `text` with each character that would steer a terminal written out, as in `\u001b`. JSON stays valid.
pub fn printable(text: &str) -> Cow<'_, str> {
    escaped(text, |letter| steers(letter) && !matches!(letter, '\n' | '\t'))
}

/// As [`printable`], for text that must stay on its line and in its column.
pub(super) fn on_one_line(text: &str) -> Cow<'_, str> {
    escaped(text, steers)
}

/// A document without the characters that XML or HTML has no way to write, even escaped.
#[cfg(feature = "report")]
pub(crate) fn valid_markup(document: &str) -> String {
    let is_noncharacter = |letter| matches!(letter, '\u{fdd0}'..='\u{fdef}') || letter as u32 & 0xfffe == 0xfffe;
    let valid = |letter: char| match letter {
        '\n' => letter,
        _ if letter.is_control() => ' ',
        _ if is_noncharacter(letter) || steers(letter) => char::REPLACEMENT_CHARACTER,
        _ => letter,
    };
    document.chars().map(valid).collect()
}

/// Control characters, and those that break a line or reverse what follows.
fn steers(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escaped(text: &str, is_unsafe: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&is_unsafe) {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len());
    for letter in text.chars() {
        if is_unsafe(letter) { safe.push_str(&format!("\\u{:04x}", letter as u32)) } else { safe.push(letter) }
    }
    safe.into()
}
