//! From a row's cells to its trial's gaze.

use super::{
    codes::{Coding, Target},
    columns::LookColumns,
    draft::{Draft, Key, column_of, line_of},
    excess::Pairs,
};
use crate::{
    data::{
        Doubt, DoubtKind, Mapping, TimeUnit,
        sheet::{MAX_ROWS, Row, too_many_rows},
    },
    error::{HUGE, Result},
    trial::{Fixation, Gaze, most_shares},
};

/// What the rows of gaze have shown, beyond each trial's own.
#[derive(Default)]
pub struct GazeRows {
    looks: usize,
    /// The trial of the last row if that was a look, and the cell that named its item.
    last: (Option<Key>, Vec<u8>),
    /// Neighbouring rows of one trial, and how many of them seem to hold the same fixation.
    pub repeats: Pairs,
    /// The looks at positions that were declared empty.
    pub looks_at_absent_items: usize,
    /// The first total or share that was missing beside others, and the number of such.
    pub gaps: Option<(String, usize)>,
    /// The first such share whose neighbours leave room for it.
    open_gap: Option<String>,
    /// Whether any item that was never seen has a total or share of 0.
    has_zeros: bool,
}

impl LookColumns {
    fn has_no_time(&self, row: &Row) -> bool {
        row.is_missing(self.duration) && self.start.is_none_or(|start| row.is_missing(start))
    }

    /// Whether the row has neither an item nor a time.
    pub fn are_blank(&self, row: &Row) -> bool {
        self.has_no_time(row) && self.item.iter().all(|&column| row.is_missing(column))
    }

    fn duration_ms(&self, row: &Row, mapping: &Mapping) -> Result<f64> {
        let Some(start) = self.start else { return milliseconds(row, self.duration, "a duration", mapping) };
        match row.number(self.duration, "a fixation's end")? - row.number(start, "a fixation's start")? {
            // To the nanosecond, so that the subtraction leaves no stray digits.
            duration @ 0.0.. => Ok((to_ms(mapping, duration).min(HUGE) * 1e6).round() / 1e6),
            _ => {
                let problem = format!(
                    "the fixation ends at {}, before its start at {}",
                    row.quote(self.duration),
                    row.quote(start)
                );
                Err(row.fault(self.duration, format!("{problem}; give `duration_column` the start, and then the end")))
            }
        }
    }
}

pub fn to_ms(mapping: &Mapping, time: f64) -> f64 {
    mapping.time_unit.unwrap_or(TimeUnit::Milliseconds).to_ms(time)
}

fn milliseconds(row: &Row, column: usize, what: &str, mapping: &Mapping) -> Result<f64> {
    non_negative(row, column, what, row.number(column, what)?).map(|time| to_ms(mapping, time))
}

fn non_negative(row: &Row, column: usize, what: &str, value: f64) -> Result<f64> {
    if value >= 0.0 {
        return Ok(value);
    }
    let cure = "correct it, or leave such rows out with `keep`";
    Err(row.fault(column, format!("{what} cannot be negative, but is {}; {cure}", row.quote(column))))
}

/// Counts the row, and has it `read` if it is wanted. The gaze of a trial without a choice may hold anything.
fn admit(draft: &mut Draft, is_kept: bool, read: impl FnOnce(&mut Draft) -> Result<()>) -> Result<()> {
    draft.gaze_rows.add(is_kept);
    draft.filtered_rows = draft.filtered_rows.saturating_add(u32::from(!is_kept));
    if !is_kept || !draft.trial_rows.kept || draft.is_garbled {
        return Ok(());
    }
    read(draft).or_else(|fault| {
        draft.is_garbled = true;
        if draft.has_choice() { Err(fault) } else { Ok(()) }
    })
}

impl GazeRows {
    /// Reads a row that is a fixation, or all of a trial's time on one item.
    pub fn add_look(
        &mut self,
        row: &Row,
        columns: &LookColumns,
        items: &Coding,
        mapping: &Mapping,
        draft: &mut Draft,
        is_kept: bool,
    ) -> Result<()> {
        if self.looks == MAX_ROWS {
            return Err(too_many_rows(&row.header.path));
        }
        admit(draft, is_kept, |draft| {
            let follows_look = self.last.0.take() == Some(draft.key);
            let item = match items.read(row, &columns.item)? {
                // Reports leave out the totals of items that were never seen.
                Target::Item(_) if mapping.totals && row.is_gap(columns.duration) => return Ok(()),
                Target::Item(item) => item,
                _ if columns.has_no_time(row) => return Ok(()),
                Target::Nothing => {
                    draft.off_item_rows = draft.off_item_rows.saturating_add(1);
                    return Ok(());
                }
                Target::Missing => {
                    let problem =
                        "the fixation has a duration but no item; if it was on none, add NA to `off_item_codes`";
                    return Err(row.fault(columns.item[0], problem));
                }
            };
            let (column, look) =
                (column_of(item, &columns.item), Fixation::new(item, columns.duration_ms(row, mapping)?));
            if mapping.totals && look.duration_ms == 0.0 || !self.is_on_item(item, row, column, draft)? {
                return Ok(());
            }
            if let Some(order) = columns.order {
                draft.order.push((row.number(order, "a fixation's order")?, line_of(row)));
            }
            if let Some(last) = draft.looks.last().filter(|_| follows_look) {
                let is_same_area = last.item == item && self.last.1 == row.bytes(column);
                self.repeats.add_rows(draft.key.subject, is_same_area, [last.duration_ms, look.duration_ms], &|| {
                    row.place(columns.duration)
                });
            }
            self.last.0 = Some(draft.key);
            row.bytes(column).clone_into(&mut self.last.1);
            self.looks += 1;
            draft.looks.push(look);
            Ok(())
        })
    }

    /// A doubt if a missing total or share seems to be lost, and not to mean that the item was never seen.
    pub fn doubt_about_gaps(&self) -> Option<Doubt> {
        let evidence = match (&self.open_gap, &self.gaps) {
            (Some(place), _) => format!("{place}: the share is missing, and the others add up to less than 1"),
            (_, Some((place, _))) if self.has_zeros => {
                format!("{place}: the gaze is missing, where other unseen items have 0")
            }
            _ => return None,
        };
        Some(
            DoubtKind::MissingGaze.raise(
                evidence,
                "it would count as 0, so fill it in or leave such trials out with `keep` 'COLUMN!=NA'",
            ),
        )
    }

    fn is_on_item(&mut self, item: usize, row: &Row, column: usize, draft: &mut Draft) -> Result<bool> {
        let has_item = draft.has_item(item, row, column)?;
        self.looks_at_absent_items += usize::from(!has_item);
        draft.off_item_rows = draft.off_item_rows.saturating_add(u32::from(!has_item));
        Ok(has_item)
    }

    /// Reads a row that holds each item's total or share.
    pub fn add_summed(
        &mut self,
        row: &Row,
        columns: &[usize],
        mapping: &Mapping,
        draft: &mut Draft,
        is_kept: bool,
    ) -> Result<()> {
        admit(draft, is_kept, |draft| {
            let are_shares = mapping.gaze() == Gaze::Shares;
            let (mut sum, mut gap, mut has_zero) = (0.0, None, false);
            for (item, &column) in columns.iter().enumerate() {
                if row.is_gap(column) {
                    gap = gap.or(draft.ratings[item].is_finite().then_some(column));
                    continue;
                }
                let amount = match are_shares {
                    true => non_negative(row, column, "a share", row.proportion(column, "a share")?)?,
                    false => milliseconds(row, column, "a dwell time", mapping)?,
                };
                sum += amount;
                has_zero |= amount == 0.0 && draft.ratings[item].is_finite();
                if are_shares && (amount > 1.0 + 1e-6 || sum > most_shares(columns.len())) {
                    let cure = "correct them, divide percentages by 100, or name times with `dwell_columns`";
                    let problem =
                        format!("shares cannot add up to more than 1, but {} takes them to {sum}", row.quote(column));
                    return Err(row.fault(column, format!("{problem}; {cure}")));
                }
                if amount > 0.0 && self.is_on_item(item, row, column, draft)? {
                    draft.looks.push(Fixation::new(item, amount));
                }
            }
            self.has_zeros |= has_zero && sum > 0.0;
            if let Some(column) = gap.filter(|_| sum > 0.0 && draft.has_choice()) {
                if are_shares && sum < 0.98 {
                    self.open_gap.get_or_insert_with(|| row.place(column));
                }
                self.gaps.get_or_insert_with(|| (row.place(column), 0)).1 += 1;
            }
            Ok(())
        })
    }
}
