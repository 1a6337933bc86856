//! The colour of each series, and the key to them.

use super::{
    Panel, Series,
    series::{Ink, Mark},
    style::{Area, Drawn, GREY, MARGIN, ROW, TEXT, font, palette, text_width, write},
};
use plotters::{
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

/// The named series of a figure, in order of first appearance.
pub(super) struct Legend<'a> {
    entries: Vec<Entry<'a>>,
}

struct Entry<'a> {
    name: &'a str,
    colour: RGBColor,
    marks: Vec<Mark>,
}

impl<'a> Legend<'a> {
    const KEY_WIDTH: i32 = 240;

    pub fn of(panels: &'a [Panel]) -> Self {
        let mut entries: Vec<Entry> = Vec::new();
        for series in
            panels.iter().flat_map(|panel| &panel.series).filter(|series| !series.name.is_empty() && !series.is_tiled())
        {
            match entries.iter_mut().find(|entry| entry.name == series.name) {
                Some(entry) if entry.marks.contains(&series.mark) => {}
                Some(entry) => entry.marks.push(series.mark),
                None => {
                    let coloured = entries.iter().filter(|entry| entry.colour != BLACK).count();
                    let colour = own_colour(series).unwrap_or(palette(coloured));
                    entries.push(Entry { name: &series.name, colour, marks: vec![series.mark] });
                }
            }
        }
        Self { entries }
    }

    pub fn colour(&self, series: &Series) -> RGBColor {
        let entry = self.entries.iter().find(|entry| entry.name == series.name);
        own_colour(series).or(entry.map(|entry| entry.colour)).unwrap_or(GREY)
    }

    /// Where each entry starts, in centred rows of at most `width`.
    pub fn places(&self, width: i32) -> Vec<(i32, i32)> {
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

    pub fn draw(&self, area: &Area, places: &[(i32, i32)]) -> Drawn {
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
                    Mark::Tiles(..) => {}
                }
            }
            let style = font(TEXT, FontStyle::Normal).pos(Pos::new(HPos::Left, VPos::Center));
            write(area, name, (right + 50, y), area.dim_in_pixel().0 as i32 - right - 50 - MARGIN, style)?;
        }
        Ok(())
    }
}

fn own_colour(series: &Series) -> Option<RGBColor> {
    match series.ink {
        Ink::ByName => None,
        Ink::Black => Some(BLACK),
        Ink::Palette(index) => Some(palette(index)),
    }
}
