//! Drawing figures with plotters.

use super::{
    Figure, Panel, Series,
    axis::Scale,
    legend::Legend,
    series::{Ink, Mark, Point},
    style::{Area, Drawn, GREY, GRID, INK, MARGIN, PIXEL, ROW, TEXT, TICK_TEXT, font, heat, text_width, write},
};
use crate::files::text::valid_markup;
use maud::{PreEscaped, html};
use plotters::prelude::*;

type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<Scale, Scale>>;

const PANEL_WIDTH: i32 = 3200;
const PANEL_HEIGHT: i32 = 2550;
/// The space above and below a panel's plot.
const TOP: i32 = 290;
const BOTTOM: i32 = 440;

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

pub(super) fn lone_panel(lone: &Panel) -> String {
    let description = format!("{}: {} against {}", lone.title, lone.y.label, lone.x.label);
    svg(&description, (PANEL_WIDTH, PANEL_HEIGHT), |area| panel(area, lone, &Legend::of(std::slice::from_ref(lone))))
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
    valid_markup(&document.into_string())
}

fn panel(area: &Area, panel: &Panel, legend: &Legend) -> Drawn {
    if let Some(series @ &Series { mark: Mark::Tiles(width, height), .. }) = panel.series.first() {
        return heat_map(area, panel, series, (width, height));
    }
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
    let (black, coloured): (Vec<_>, Vec<_>) = panel.series.iter().partition(|series| series.ink == Ink::Black);
    coloured.into_iter().chain(black).try_for_each(|series| marks(&mut chart, panel, series, legend.colour(series)))
}

fn heat_map(area: &Area, panel: &Panel, series: &Series, (width, height): (f64, f64)) -> Drawn {
    let corners = |point: &Point| [-0.5, 0.5].map(|side| (point.x + side * width, point.y + side * height));
    let extent = || series.points.iter().flat_map(corners);
    let scales = (panel.x.scale(extent().map(|at| at.0), 0.01), panel.y.scale(extent().map(|at| at.1), 0.01));
    // An outline of the same colour hides the seams between neighbours.
    let styles = |value| [heat(value).filled(), heat(value).stroke_width(6)];
    let tiles =
        series.points.iter().flat_map(|point| styles(point.value).map(|style| Rectangle::new(corners(point), style)));
    axes(area, panel, scales, 640)?.draw_series(tiles)?;

    let (left, length) = (PANEL_WIDTH - 560, PANEL_HEIGHT - TOP - BOTTOM);
    let level = |percent: i32| TOP + length - length * percent / 100;
    for percent in (0..100).step_by(2) {
        let strip = [(left, level(percent)), (left + 100, TOP)];
        area.draw(&Rectangle::new(strip, heat(f64::from(percent + 1) / 100.0).filled()))?;
    }
    for (percent, label) in [(0, "0"), (50, "0.5"), (100, "1")] {
        area.draw_text(label, &font(TICK_TEXT, FontStyle::Normal), (left + 210, level(percent)))?;
    }
    let upright = font(TEXT, FontStyle::Normal).transform(FontTransform::Rotate270);
    write(area, &series.name, (left + 410, level(50)), length, upright)
}

/// Draws the title, the axes and their labels, with a margin of `right` beyond the plot.
fn axes<'a, 'b>(
    area: &'a Area<'b>,
    panel: &Panel,
    (x, y): (Scale, Scale),
    right: i32,
) -> Result<Chart<'a, 'b>, DrawingAreaErrorKind<std::io::Error>> {
    let widest = |scale: &Scale| scale.labels().map(|label| text_width(label, TICK_TEXT)).max().unwrap_or(0);
    let left = ROW + 110 + widest(&y).clamp(260, 900);
    let (width, height) = (PANEL_WIDTH - left - right, PANEL_HEIGHT - TOP - BOTTOM);
    let (middle, room) = (left + width / 2, width + 2 * right.min(left) - MARGIN);
    let crowded = TICK_TEXT * width / ((widest(&x) + 50) * x.labels().count() as i32).max(1);
    let plain = || font(TEXT, FontStyle::Normal);
    write(area, &panel.title, (middle, 160), room * 93 / 100, font(TEXT, FontStyle::Bold))?;
    write(area, &panel.x.label, (middle, PANEL_HEIGHT - 140), room, plain())?;
    write(
        area,
        &panel.y.label,
        (130, TOP + height / 2),
        height + 2 * ROW,
        plain().transform(FontTransform::Rotate270),
    )?;

    let mut builder = ChartBuilder::on(area);
    builder.margin_top(TOP).margin_right(right).x_label_area_size(BOTTOM).y_label_area_size(left);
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

/// The ends of a point's interval.
fn interval(panel: &Panel, point: &Point) -> Option<[(f64, f64); 2]> {
    let (x, _) = place(panel, point)?;
    Some([(x, panel.y.position(point.low)?), (x, panel.y.position(point.high)?)])
}

fn marks(chart: &mut Chart, panel: &Panel, series: &Series, colour: RGBColor) -> Drawn {
    let places = |points: &[Point]| -> Vec<_> { points.iter().filter_map(|point| place(panel, point)).collect() };
    let dots = |points, radius: i32, opacity| {
        places(points).into_iter().map(move |at| Circle::new(at, radius, colour.mix(opacity).filled()))
    };
    match series.mark {
        Mark::Tiles(..) => {}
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
