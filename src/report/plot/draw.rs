//! Drawing figures with plotters.

use super::{
    Figure, Panel, Series,
    axis::Scale,
    series::{Mark, Point},
};
use maud::{PreEscaped, html};
use plotters::{
    coord::Shift,
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<Scale, Scale>>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// Lengths are in tenths of a pixel, because plotters rounds every coordinate to a whole number.
const PIXEL: i32 = 10;
const PANEL_WIDTH: i32 = 3200;
const PANEL_HEIGHT: i32 = 2550;
const TEXT: i32 = 120;
const TICK_TEXT: i32 = 110;
const ROW: i32 = 200;
const MARGIN: i32 = 80;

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
const INK: RGBColor = RGBColor(0x22, 0x22, 0x22);
const GREY: RGBColor = RGBColor(0x80, 0x80, 0x80);
const GRID: RGBColor = RGBColor(0xec, 0xec, 0xec);

pub(super) fn figure(figure: &Figure) -> String {
    let columns = figure.columns.clamp(1, figure.panels.len().max(1));
    let rows = figure.panels.len().div_ceil(columns).max(1);
    let width = PANEL_WIDTH * columns as i32;
    let legend = Legend::of(&figure.panels);
    let places = legend.places(width);
    let title_height = if figure.title.is_empty() { 0 } else { ROW + MARGIN };
    let heading_height = title_height + places.last().map_or(0, |place| place.1 + ROW / 2);
    svg(&figure.title, (width, heading_height + PANEL_HEIGHT * rows as i32), |area| {
        let (heading, body) = area.split_vertically(heading_height);
        write(&heading, &figure.title, (width / 2, ROW - 40), width - 2 * MARGIN, font(150, FontStyle::Bold))?;
        legend.draw(&heading.margin(title_height, 0, 0, 0), &places)?;
        let cells = body.split_evenly((rows, columns));
        figure.panels.iter().zip(&cells).try_for_each(|(each, cell)| panel(cell, each, &legend))
    })
}

/// An SVG document of this size that holds what `draw` draws.
fn svg(title: &str, (width, height): (i32, i32), draw: impl FnOnce(&Area) -> Drawn) -> String {
    let mut drawing = String::new();
    let area = SVGBackend::with_string(&mut drawing, (width as u32, height as u32)).into_drawing_area();
    area.fill(&WHITE).and_then(|()| draw(&area)).expect("drawing into a string cannot fail");
    drop(area);
    let document = html! {
        svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label=(title) stroke-linejoin="round"
            width=(width / PIXEL) height=(height / PIXEL) viewBox={ "0 0 " (width) " " (height) } {
            (PreEscaped(drawing))
        }
    };
    // XML has no way to write most control characters, even escaped.
    document.into_string().replace(|letter: char| letter.is_control() && letter != '\n', " ")
}

/// Centred text. plotters divides sizes by 1.24 on their way to SVG.
fn font(size: i32, style: FontStyle) -> TextStyle<'static> {
    let font = FontDesc::new(FontFamily::Name("Helvetica, Arial, sans-serif"), 1.24 * f64::from(size), style);
    font.color(&INK).pos(Pos::new(HPos::Center, VPos::Center))
}

/// A generous guess, since only the viewer knows the font.
fn text_width(text: &str, size: i32) -> i32 {
    let percent = |letter| match letter {
        ' ' | 'f' | 'i' | 'j' | 'l' | 'r' | 't' | '(' | ')' | ',' | '.' | ':' => 35,
        'a'..='z' | '0'..='9' | '−' => 60,
        'A'..='Z' => 75,
        _ => 100,
    };
    text.chars().take(1000).map(percent).sum::<i32>() * size / 100
}

/// Writes `text` in at most `room`: a little smaller if it must be, and then cut short.
fn write(area: &Area, text: &str, at: (i32, i32), room: i32, mut style: TextStyle) -> Drawn {
    let wanted = (style.font.get_size() / 1.24) as i32;
    let size = (wanted * room / text_width(text, wanted).max(1)).clamp(wanted * 3 / 4, wanted);
    style.font = style.font.resize(1.24 * f64::from(size));
    let mut ends = text.char_indices().map(|(end, _)| end);
    match ends.find(|&end| text_width(&text[..end], size) > room - size) {
        Some(end) if text_width(text, size) > room => area.draw_text(&format!("{}…", &text[..end]), &style, at),
        _ => area.draw_text(text, &style, at),
    }
}

/// The named series of a figure, in order of first appearance.
struct Legend<'a> {
    entries: Vec<Entry<'a>>,
}

struct Entry<'a> {
    name: &'a str,
    colour: RGBColor,
    marks: Vec<Mark>,
}

impl<'a> Legend<'a> {
    const KEY_WIDTH: i32 = 240;

    fn of(panels: &'a [Panel]) -> Self {
        let mut entries: Vec<Entry> = Vec::new();
        for series in panels.iter().flat_map(|panel| &panel.series).filter(|series| !series.name.is_empty()) {
            match entries.iter_mut().find(|entry| entry.name == series.name) {
                Some(entry) if entry.marks.contains(&series.mark) => {}
                Some(entry) => entry.marks.push(series.mark),
                None => {
                    let coloured = entries.iter().filter(|entry| entry.colour != BLACK).count();
                    let colour = if series.is_black { BLACK } else { PALETTE[coloured % PALETTE.len()] };
                    entries.push(Entry { name: &series.name, colour, marks: vec![series.mark] });
                }
            }
        }
        Self { entries }
    }

    fn colour(&self, series: &Series) -> RGBColor {
        let entry = self.entries.iter().find(|entry| entry.name == series.name);
        if series.is_black { BLACK } else { entry.map_or(GREY, |entry| entry.colour) }
    }

    /// Where each entry starts, in centred rows of at most `width`.
    fn places(&self, width: i32) -> Vec<(i32, i32)> {
        let mut rows: Vec<Vec<i32>> = Vec::new();
        for entry in &self.entries {
            let length = (Self::KEY_WIDTH + 2 * MARGIN + text_width(entry.name, TEXT)).min(width - 2 * MARGIN);
            match rows.last_mut() {
                Some(row) if row.iter().sum::<i32>() + length <= width - 2 * MARGIN => row.push(length),
                _ => rows.push(vec![length]),
            }
        }
        let mut places = Vec::new();
        for (index, row) in (0..).zip(rows) {
            let mut left = (width - row.iter().sum::<i32>()) / 2;
            for length in row {
                places.push((left, index * ROW + ROW * 2 / 3));
                left += length;
            }
        }
        places
    }

    fn draw(&self, area: &Area, places: &[(i32, i32)]) -> Drawn {
        for (&Entry { name, colour, ref marks }, &(left, y)) in self.entries.iter().zip(places) {
            let (middle, right) = (left + Self::KEY_WIDTH / 2, left + Self::KEY_WIDTH);
            let line = |from, to, width| area.draw(&PathElement::new([from, to], colour.stroke_width(width)));
            for mark in marks {
                match mark {
                    Mark::Line => line((left, y), (right, y), 20)?,
                    Mark::Dashes => [left, right - 95].into_iter().try_for_each(|x| line((x, y), (x + 95, y), 13))?,
                    Mark::Band => {
                        area.draw(&Rectangle::new([(left, y - 50), (right, y + 50)], colour.mix(0.16).filled()))?;
                        line((left, y), (right, y), 18)?;
                    }
                    Mark::Intervals => {
                        line((middle, y - 65), (middle, y + 65), 12)?;
                        area.draw(&Circle::new((middle, y), 27, colour.filled()))?;
                    }
                    Mark::Scatter => area.draw(&Circle::new((middle, y), 22, colour.mix(0.6).filled()))?,
                }
            }
            let style = font(TEXT, FontStyle::Normal).pos(Pos::new(HPos::Left, VPos::Center));
            write(area, name, (right + 50, y), area.dim_in_pixel().0 as i32 - right - 50 - MARGIN, style)?;
        }
        Ok(())
    }
}

fn panel(area: &Area, panel: &Panel, legend: &Legend) -> Drawn {
    let points = || panel.series.iter().flat_map(|series| &series.points).filter(|point| place(panel, point).is_some());
    let x = panel.x.scale(points().map(|point| point.x), 0.05);
    let y = panel.y.scale(points().flat_map(|point| [point.y, point.low, point.high]), 0.04);
    let mut chart = axes(area, panel, (x, y), 170)?;
    if points().next().is_none() {
        let style = font(TEXT, FontStyle::Italic).color(&GREY);
        area.draw_text("no data", &style, (PANEL_WIDTH / 2 + ROW, PANEL_HEIGHT / 2 - MARGIN))?;
    }
    // Shading goes first, so that it dims no line.
    for series in panel.series.iter().filter(|series| series.mark == Mark::Band) {
        let runs = series.points.split(|point| interval(panel, point).is_none());
        let outline = |run: &[Point]| -> Vec<_> {
            let intervals = || run.iter().filter_map(|point| interval(panel, point));
            intervals().map(|ends| ends[0]).chain(intervals().rev().map(|ends| ends[1])).collect()
        };
        chart.draw_series(runs.map(|run| Polygon::new(outline(run), legend.colour(series).mix(0.16))))?;
    }
    // Black is for data, which no model should hide.
    let (black, coloured): (Vec<_>, Vec<_>) = panel.series.iter().partition(|series| series.is_black);
    coloured.into_iter().chain(black).try_for_each(|series| marks(&mut chart, panel, series, legend.colour(series)))
}

/// Draws the title, the axes and their labels, with a margin of `right` beyond the plot.
fn axes<'a, 'b>(
    area: &'a Area<'b>,
    panel: &Panel,
    (x, y): (Scale, Scale),
    right: i32,
) -> Result<Chart<'a, 'b>, DrawingAreaErrorKind<std::io::Error>> {
    let widest = |scale: &Scale| scale.labels().map(|label| text_width(label, TICK_TEXT)).max().unwrap_or(0);
    let (left, top, bottom) = (ROW + 110 + widest(&y).clamp(260, 900), 290, 440);
    let (width, height) = (PANEL_WIDTH - left - right, PANEL_HEIGHT - top - bottom);
    let (middle, room) = (left + width / 2, width + 2 * right.min(left) - MARGIN);
    let crowded = TICK_TEXT * width / ((widest(&x) + 50) * x.labels().count() as i32).max(1);
    let plain = || font(TEXT, FontStyle::Normal);
    write(area, &panel.title, (middle, 160), room * 93 / 100, font(TEXT, FontStyle::Bold))?;
    write(area, &panel.x.label, (middle, PANEL_HEIGHT - 140), room, plain())?;
    write(
        area,
        &panel.y.label,
        (130, top + height / 2),
        height + 2 * ROW,
        plain().transform(FontTransform::Rotate270),
    )?;

    let mut builder = ChartBuilder::on(area);
    builder.margin_top(top).margin_right(right).x_label_area_size(bottom).y_label_area_size(left);
    let mut chart = builder.build_cartesian_2d(x, y)?;
    let mut mesh = chart.configure_mesh();
    mesh.disable_x_mesh().bold_line_style(GRID.stroke_width(8)).axis_style(INK.stroke_width(9));
    mesh.x_label_style(font(crowded.clamp(70, TICK_TEXT), FontStyle::Normal));
    mesh.y_label_style(font(TICK_TEXT, FontStyle::Normal)).set_all_tick_mark_size(35).draw()?;
    Ok(chart)
}

fn place(panel: &Panel, point: &Point) -> Option<(f64, f64)> {
    panel.x.position(point.x).zip(panel.y.position(point.y))
}

/// The ends of a point's interval. One that a logarithmic axis cannot show runs to its edge.
fn interval(panel: &Panel, point: &Point) -> Option<[(f64, f64); 2]> {
    let (x, _) = place(panel, point)?;
    let low = panel.y.position(point.low).or((point.low <= 0.0).then_some(f64::NEG_INFINITY))?;
    Some([(x, low), (x, panel.y.position(point.high)?)])
}

fn marks(chart: &mut Chart, panel: &Panel, series: &Series, colour: RGBColor) -> Drawn {
    let places = |points: &[Point]| -> Vec<_> { points.iter().filter_map(|point| place(panel, point)).collect() };
    let dots = |points, radius: i32, opacity| {
        places(points).into_iter().map(move |at| Circle::new(at, radius, colour.mix(opacity).filled()))
    };
    match series.mark {
        Mark::Scatter if series.points.len() > 200 => drop(chart.draw_series(dots(&series.points, 15, 0.35))?),
        Mark::Scatter => drop(chart.draw_series(dots(&series.points, 22, 0.6))?),
        Mark::Intervals => {
            let bars = series.points.iter().filter_map(|point| interval(panel, point));
            chart.draw_series(bars.map(|ends| PathElement::new(ends, colour.stroke_width(12))))?;
            chart.draw_series(dots(&series.points, 27, 1.0))?;
        }
        Mark::Line | Mark::Band | Mark::Dashes => {
            for run in series.points.split(|point| place(panel, point).is_none()) {
                match (run.len(), series.mark) {
                    (0 | 1, _) => chart.draw_series(dots(run, 18, 1.0))?,
                    (_, Mark::Dashes) => {
                        chart.draw_series(DashedLineSeries::new(places(run), 60, 45, colour.stroke_width(13)))?
                    }
                    _ => chart.draw_series(LineSeries::new(places(run), colour.stroke_width(19)))?,
                };
            }
        }
    }
    Ok(())
}
