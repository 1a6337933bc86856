//! Sizes, colours and text.

use plotters::{
    coord::Shift,
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

pub(super) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub(super) type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// Lengths are in tenths of a pixel, because plotters rounds every coordinate to a whole number.
pub(super) const PIXEL: i32 = 10;
pub(super) const TEXT: i32 = 120;
pub(super) const TICK_TEXT: i32 = 110;
pub(super) const ROW: i32 = 200;
pub(super) const MARGIN: i32 = 80;

/// Okabe and Ito's colours, the faintest last.
const PALETTE: [RGBColor; 7] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0xf0, 0xe4, 0x42),
];
pub(super) const INK: RGBColor = RGBColor(0x22, 0x22, 0x22);
pub(super) const GREY: RGBColor = RGBColor(0x80, 0x80, 0x80);
pub(super) const GRID: RGBColor = RGBColor(0xec, 0xec, 0xec);

pub(super) fn palette(index: usize) -> RGBColor {
    PALETTE[index % PALETTE.len()]
}

pub(crate) fn css_colour(index: usize) -> String {
    let RGBColor(red, green, blue) = palette(index);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// From pale yellow at 0 to dark blue at 1, darkening all the way so that it reads without colour.
pub(super) fn heat(probability: f64) -> RGBColor {
    let [red, green, blue] =
        [[255.0, 65.0, 8.0], [247.0, 182.0, 29.0], [188.0, 196.0, 88.0]].map(|[low, middle, high]| {
            let end = if probability < 0.5 { low } else { high };
            (middle + (end - middle) * (2.0 * probability - 1.0).abs()) as u8
        });
    RGBColor(red, green, blue)
}

/// Centred text. plotters divides sizes by 1.24 on their way to SVG.
pub(super) fn font(size: i32, style: FontStyle) -> TextStyle<'static> {
    let font = FontDesc::new(FontFamily::Name("Helvetica, Arial, sans-serif"), 1.24 * f64::from(size), style);
    font.color(&INK).pos(Pos::new(HPos::Center, VPos::Center))
}

/// A generous guess, since only the viewer knows the font.
pub(super) fn text_width(text: &str, size: i32) -> i32 {
    let percent = |letter| match letter {
        ' ' | 'f' | 'i' | 'j' | 'l' | 'r' | 't' | '(' | ')' | ',' | '.' | ':' => 35,
        'a'..='z' | '0'..='9' | '−' => 60,
        'A'..='Z' => 75,
        _ => 100,
    };
    text.chars().take(1000).map(percent).sum::<i32>() * size / 100
}

/// Writes `text` in at most `room`: a little smaller if it must be, and then cut short.
pub(super) fn write(area: &Area, text: &str, at: (i32, i32), room: i32, mut style: TextStyle) -> Drawn {
    let wanted = (style.font.get_size() / 1.24) as i32;
    let size = (wanted * room / text_width(text, wanted).max(1)).clamp(wanted * 3 / 4, wanted);
    style.font = style.font.resize(1.24 * f64::from(size));
    let mut ends = text.char_indices().map(|(end, _)| end);
    match ends.find(|&end| text_width(&text[..end], size) > room - size) {
        Some(end) if text_width(text, size) > room => area.draw_text(&format!("{}…", &text[..end]), &style, at),
        _ => area.draw_text(text, &style, at),
    }
}
