//! Signs in the rows that time is counted more than once: by both eyes, or by every sample of a fixation.

use super::{draft::Draft, gaze::to_ms};
use crate::data::Mapping;

#[derive(Default)]
struct Count {
    pairs: usize,
    suspect: usize,
    first_suspect: Option<String>,
    /// Pairs on different areas, and those of them that last as long as each other all the same.
    switches: usize,
    alike_switches: usize,
}

impl Count {
    /// Where the first suspect pair is, if there are too many for chance. Rows that all last as long are samples or
    /// bins of time, and add up rightly.
    fn verdict(&self) -> Option<(String, f64)> {
        let is_clear =
            self.suspect >= 8 && self.suspect * 10 >= self.pairs * 4 && self.alike_switches * 2 <= self.switches;
        Some((self.first_suspect.as_ref().filter(|_| is_clear)?.clone(), self.suspect as f64 / self.pairs as f64))
    }
}

/// Pairs of neighbouring looks, counted for everyone and for the subject at hand.
#[derive(Default)]
pub struct Pairs {
    all: Count,
    subject: u32,
    own: Count,
    found: Option<(String, f64)>,
}

impl Pairs {
    fn add(&mut self, subject: u32, is_suspect: bool, switch: Option<bool>, place: &dyn Fn() -> String) {
        if std::mem::replace(&mut self.subject, subject) != subject {
            let own = std::mem::take(&mut self.own);
            self.found = self.found.take().or_else(|| own.verdict());
        }
        for count in [&mut self.all, &mut self.own] {
            count.pairs += 1;
            count.switches += usize::from(switch.is_some());
            count.alike_switches += usize::from(switch == Some(true));
            count.suspect += usize::from(is_suspect);
            if is_suspect {
                count.first_suspect.get_or_insert_with(place);
            }
        }
    }

    /// Counts two rows, which are suspect if they are on the same area for nearly the same time.
    pub fn add_rows(&mut self, subject: u32, is_same_area: bool, [one, next]: [f64; 2], place: &dyn Fn() -> String) {
        let are_alike = (one - next).abs() <= 0.05 * one;
        self.add(subject, is_same_area && are_alike && one >= 40.0, (!is_same_area).then_some(are_alike), place);
    }

    /// Counts the sorted looks of `draft`, of which one is suspect if it starts before the last is half over.
    pub fn add_onsets(&mut self, draft: &Draft, mapping: &Mapping, place: &dyn Fn(u32) -> String) {
        let ([(first, _), .., (last, _)], [earlier @ .., _]) = (&draft.order[..], &draft.looks[..]) else { return };
        // An order that spans far less than the durations do is a count, or is in another unit.
        let is_time = 4.0 * to_ms(mapping, last - first) >= earlier.iter().map(|look| look.duration_ms).sum();
        let has_starts = mapping.order_column.is_none();
        for (look, [(onset, _), (next, line)]) in earlier.iter().zip(draft.order.array_windows()) {
            let overlaps = (has_starts || is_time) && to_ms(mapping, next - onset) < look.duration_ms / 2.0;
            self.add(draft.key.subject, overlaps, None, &|| place(*line));
        }
    }

    /// The place of the first suspect pair and the share of such, if the evidence is clear.
    pub fn verdict(&self) -> Option<(String, f64)> {
        self.all.verdict().or_else(|| self.found.clone()).or_else(|| self.own.verdict())
    }
}
