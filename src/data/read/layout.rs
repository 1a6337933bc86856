//! The layouts that are known by their column names.

use crate::data::{
    Mapping, TimeUnit,
    sheet::{Header, header::key},
};
use serde::Serialize;
use std::fmt;

/// The arrangement of a file's columns and codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Layout {
    /// What [`write_trials`](crate::data::write_trials) writes.
    Clean,
    /// What it writes for dwell totals.
    CleanTotals,
    /// What it writes for gaze shares.
    CleanShares,
    /// Krajbich, Armel & Rangel (2010).
    Krajbich2010,
    /// Krajbich & Rangel (2011).
    Krajbich2011,
    /// The aDDM Toolbox and ADDM.jl.
    AddmToolbox,
    /// Thomas, Molter & Krajbich (2021).
    Thomas2021,
    /// GLAMbox, which holds gaze shares.
    Glambox,
    /// Any other, as the user's [`Mapping`] declares it.
    Declared,
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Clean => "metamdp's clean layout",
            Self::CleanTotals => "metamdp's clean layout of dwell totals",
            Self::CleanShares => "metamdp's clean layout of gaze shares",
            Self::Glambox => "GLAMbox",
            Self::Krajbich2010 => "Krajbich, Armel & Rangel (2010)",
            Self::Krajbich2011 => "Krajbich & Rangel (2011)",
            Self::AddmToolbox => "aDDM Toolbox and ADDM.jl",
            Self::Thomas2021 => "Thomas, Molter & Krajbich (2021)",
            Self::Declared => "as declared",
        })
    }
}

fn list(words: &str) -> Vec<String> {
    words.split_whitespace().map(String::from).collect()
}

impl Layout {
    /// Those of sequences come first, and win where a file holds totals too.
    pub(super) const KNOWN: [Self; 8] = [
        Self::Clean,
        Self::Krajbich2010,
        Self::Krajbich2011,
        Self::AddmToolbox,
        Self::Thomas2021,
        Self::CleanTotals,
        Self::CleanShares,
        Self::Glambox,
    ];

    pub(super) fn is_clean(self) -> bool {
        matches!(self, Self::Clean | Self::CleanTotals | Self::CleanShares)
    }

    /// The layout's own columns and codes.
    pub(super) fn mapping(self) -> Mapping {
        let clean = Mapping {
            subject_column: Some("subject".into()),
            trial_column: Some("trial".into()),
            rating_columns: list("value_*"),
            choice_column: list("choice"),
            item_column: list("item"),
            duration_column: Some("duration_ms".into()),
            ..Mapping::default()
        };
        let known = Mapping { time_unit: Some(TimeUnit::Milliseconds), ..clean.clone() };
        let wide = Mapping { item_column: Vec::new(), duration_column: None, ..clean.clone() };
        let clean_wide = Mapping { block_column: Some("occurrence".into()), choice_codes: list("1.."), ..wide.clone() };
        match self {
            Self::Declared => clean,
            Self::CleanTotals => Mapping { dwell_columns: list("dwell_ms_*"), ..clean_wide },
            Self::CleanShares => Mapping { share_columns: list("share_*"), ..clean_wide },
            Self::Glambox => Mapping {
                rating_columns: list("item_value_*"),
                choice_codes: list("0.."),
                share_columns: list("gaze_*"),
                ..wide
            },
            Self::Clean => Mapping {
                block_column: Some("occurrence".into()),
                choice_codes: list("1.."),
                item_codes: list("1.."),
                ..known
            },
            Self::Krajbich2010 => Mapping {
                rating_columns: list("leftrating rightrating"),
                choice_codes: list("1 0"),
                item_column: list("roi"),
                item_codes: list("1 2"),
                duration_column: Some("event_duration".into()),
                order_column: Some("fix_num".into()),
                ..known
            },
            Self::Krajbich2011 => Mapping {
                rating_columns: list("rating1 rating2 rating3"),
                choice_column: list("choice1 choice2 choice3"),
                item_column: list("leftroi middleroi rightroi"),
                duration_column: Some("eventduration".into()),
                order_column: Some("fix_num".into()),
                ..known
            },
            Self::AddmToolbox => Mapping {
                subject_column: Some("parcode".into()),
                rating_columns: list("item_left item_right"),
                choice_codes: list("-1 1"),
                item_column: list("fix_item"),
                item_codes: list("1 2"),
                off_item_codes: list("other NA"),
                duration_column: Some("fix_time".into()),
                ..known
            },
            Self::Thomas2021 => Mapping {
                block_column: Some("setsize".into()),
                rating_columns: list("item_value_*"),
                choice_codes: list("0.."),
                item_codes: list("0.."),
                duration_column: Some("dur".into()),
                order_column: Some("gaze_num".into()),
                ..known
            },
        }
    }

    /// Whether the column with this key records the subject's response or is derived from other columns.
    /// Simulated trials copy conditions, so such a column must not be taken for one.
    pub(super) fn is_bookkeeping(self, column: &str) -> bool {
        let names = match self {
            Self::Clean | Self::CleanTotals | Self::CleanShares => "occurrence",
            Self::Krajbich2010 => "rt computed_rt num_fixations rev_fix_num temp corr_fix_duration",
            Self::Krajbich2011 => "rt roirating chosenrating num_fixations rev_fix_num",
            Self::AddmToolbox | Self::Glambox | Self::Declared => "rt",
            Self::Thomas2021 => {
                "setsize rt rt_choice_indication best_chosen best_seen_chosen longest_chosen gaze_count \
                 returning_gaze_count seen_items_count gaze_onset cumulative_gaze stimulus"
            }
        };
        let stem = column.trim_end_matches(|symbol: char| symbol.is_ascii_digit());
        names.split_whitespace().any(|name| key(name) == stem)
    }

    fn has_all(self, names: &[String], header: &Header) -> bool {
        // The codes count as the columns do, so columns that count from elsewhere are another layout.
        let first = usize::from(self.is_clean());
        names.iter().all(|name| match name.strip_suffix('*') {
            Some(stem) => header.numbered(stem).first().is_some_and(|&(number, _)| number == first),
            None => header.has(name),
        })
    }

    /// Whether a table of trials has this layout's ratings and choice.
    pub(super) fn has_trials(self, header: &Header) -> bool {
        let Mapping { rating_columns, choice_column, .. } = self.mapping();
        self.has_all(&rating_columns, header) && self.has_all(&choice_column, header)
    }

    pub(super) fn has_gaze(self, header: &Header) -> bool {
        let own = self.mapping();
        own.fixation_columns().all(|name| header.has(name)) && self.has_all(own.summed_columns(), header)
    }

    /// The known layout whose ratings, choice and gaze a table of `trials` and any table of its `fixations` have.
    pub(super) fn of(declared: &Mapping, trials: &Header, fixations: Option<&Header>) -> Self {
        let may_be_wide = fixations.is_none() && !declared.declares_looks();
        let fits = |layout: &Self| {
            (may_be_wide || layout.mapping().summed_columns().is_empty())
                && layout.has_gaze(fixations.unwrap_or(trials))
                && layout.has_trials(trials)
        };
        Self::KNOWN.into_iter().filter(|_| declared.summed_columns().is_empty()).find(fits).unwrap_or(Self::Declared)
    }

    /// What the user `declared`, completed from this layout. A layout's codes and unit hold for its own
    /// columns only.
    pub(super) fn complete(self, declared: &Mapping, trials: &Header, fixations: &Header) -> Mapping {
        let (mut own, declared) = (self.mapping(), declared.clone());
        if !declared.summed_columns().is_empty() {
            (own.item_column, own.duration_column) = (Vec::new(), None);
            // Numbered ratings tell how choices are counted, whatever the columns of gaze are called.
            if let Some(known) = [Self::Clean, Self::Glambox].into_iter().find(|known| known.has_trials(trials)) {
                Mapping { rating_columns: own.rating_columns, choice_codes: own.choice_codes, .. } = known.mapping();
            }
        }
        let or = |declared: Vec<String>, own: Vec<String>| if declared.is_empty() { own } else { declared };
        let is_own = |declared: &[String], own: &[String]| {
            declared.is_empty() || declared.iter().map(|name| key(name)).eq(own.iter().map(|name| key(name)))
        };
        let only_if = |holds: bool, codes: Vec<String>| if holds { codes } else { Vec::new() };
        let own_choice = is_own(&declared.choice_column, &own.choice_column);
        let own_item = is_own(&declared.item_column, &own.item_column);
        let own_duration = is_own(declared.duration_column.as_slice(), own.duration_column.as_slice());

        let duration_column = declared.duration_column.or(own.duration_column);
        let dwell_columns = or(declared.dwell_columns, own.dwell_columns);
        let says_ms = duration_column.as_deref().is_some_and(|name| key(name) == "durationms")
            || dwell_columns.first().is_some_and(|name| key(name).starts_with("dwellms"));
        let is_there = |name: &&str| trials.find(name).is_ok_and(|found| found.is_some());
        let rt_column = declared.rt_column.or_else(|| ["rt_ms", "rt"].into_iter().find(is_there).map(String::from));
        let share_columns = or(declared.share_columns, own.share_columns);
        // Beside shares, the response times are the only times that a unit can be meant for.
        let rt_unit = (declared.rt_unit.or(declared.time_unit.filter(|_| !share_columns.is_empty())))
            .or(rt_column.as_deref().filter(|name| key(name) == "rtms").map(|_| TimeUnit::Milliseconds));
        let expand = |names: Vec<String>, header: &Header| -> Vec<String> {
            let each = |name: String| match name.strip_suffix('*').map(|stem| header.numbered(stem)) {
                Some(found) if !found.is_empty() => found.into_iter().map(|(_, name)| name.to_owned()).collect(),
                _ => vec![name],
            };
            names.into_iter().flat_map(each).collect()
        };
        Mapping {
            subject_column: declared.subject_column.or(own.subject_column),
            trial_column: declared.trial_column.or(own.trial_column),
            block_column: declared
                .block_column
                .or(own.block_column.filter(|name| trials.has(name) && fixations.has(name))),
            rating_columns: expand(or(declared.rating_columns, own.rating_columns), trials),
            choice_column: expand(or(declared.choice_column, own.choice_column), trials),
            choice_codes: or(declared.choice_codes, only_if(own_choice, own.choice_codes)),
            item_column: expand(or(declared.item_column, own.item_column), fixations),
            item_codes: or(declared.item_codes, only_if(own_item, own.item_codes)),
            off_item_codes: or(declared.off_item_codes, only_if(own_item, own.off_item_codes)),
            duration_column,
            dwell_columns: expand(dwell_columns, trials),
            share_columns: expand(share_columns, trials),
            rt_column,
            rt_unit,
            time_unit: (declared.time_unit.or(own.time_unit.filter(|_| own_duration)))
                .or(says_ms.then_some(TimeUnit::Milliseconds)),
            order_column: declared.order_column.or(own.order_column.filter(|name| fixations.has(name))),
            ..declared
        }
    }
}
