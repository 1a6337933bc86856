//! `metamdp data`.

use crate::{
    cli::{
        context::Context,
        flags::data::{DataFlags, TIME_UNITS},
        spelling::respell,
    },
    data::{Mapping, Reading, TimeUnit, write_trials},
    error::Result,
    files::{Cell, Guard, Table, write_copy},
    observer::warn,
    trial::{Dataset, Gaze, Subset, TrialSummary},
};
use serde_json::{Value, json};
use std::path::PathBuf;

const EXAMPLES: &str = "Examples:
  metamdp data trials.csv --fixations fixations.csv --keep valid=1 --out clean.csv
  metamdp data export.csv --rating-columns left,right --choice-codes L,R --item-column aoi \\
      --item-codes 1,2 --off-item-codes 0 --duration-column time --time-unit s
  metamdp data subjects/*.csv --pool --duration-column onset,offset --time-unit ms --choice-codes 1,2 --item-codes 1,2";

/// Show what was read from files of trials, and how
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// Add a line for each subject
    #[arg(long)]
    subjects: bool,
    /// Save the trials in the clean layout
    #[arg(long, value_name = "CLEAN.csv")]
    out: Option<PathBuf>,
    #[command(flatten)]
    data: DataFlags,
}

pub fn outputs(flags: &Flags) -> Guard {
    Guard::new().files(&flags.out)
}

pub fn run(flags: &Flags, context: &Context) -> Result<()> {
    let mut readings = flags.data.inspect()?;
    readings.iter().flat_map(warnings).for_each(warn);
    if let Some(subset) = flags.data.subset().filter(|&subset| subset != Subset::All) {
        for reading in &mut readings {
            reading.dataset = reading.dataset.select(subset)?;
        }
    }
    let figures: Vec<_> = readings.iter().map(|reading| Figures::of(&reading.dataset, flags.subjects)).collect();
    let described = || readings.iter().zip(&figures);
    let json = json!({ "datasets": described().map(|(reading, own)| to_json(reading, own)).collect::<Vec<_>>() });
    let mut text: Vec<String> = described().map(|(reading, own)| to_text(reading, own)).collect();
    if let Some(out) = &flags.out {
        let datasets: Vec<_> = readings.into_iter().map(|reading| reading.dataset).collect();
        write_copy(out, &flags.data.paths(), || write_trials(out, &datasets))?;
        text.push(format!("saved {}", out.display()));
    }
    context.show(json, text.join("\n"))
}

/// The warnings, and then the doubts, which this command alone lets pass.
fn warnings(reading: &Reading) -> impl Iterator<Item = String> {
    reading.warnings.iter().chain(reading.doubts.iter().map(|doubt| &doubt.message)).map(|message| respell(message))
}

/// The time on the items, which shares do not tell.
fn total_ms(summary: &TrialSummary, gaze: Gaze) -> Option<f64> {
    (gaze != Gaze::Shares).then_some(summary.mean_total_fixation_ms)
}

/// What both kinds of output show, each of which takes a pass over the trials.
struct Figures {
    summary: TrialSummary,
    subjects: usize,
    /// Each subject's summary, if they were asked for.
    by_subject: Option<Vec<(String, TrialSummary)>>,
    rating_mean: f64,
    rating_sd: f64,
    choice_counts: Vec<usize>,
}

impl Figures {
    fn of(dataset: &Dataset, by_subject: bool) -> Self {
        let (subjects, mut choice_counts) = (dataset.by_subject(), vec![0; dataset.items()]);
        dataset.trials().iter().for_each(|trial| choice_counts[trial.choice()] += 1);
        let summarise = |(name, trials): (&str, Vec<_>)| (name.to_owned(), TrialSummary::of(trials));
        Self {
            summary: TrialSummary::of(dataset.trials()),
            subjects: subjects.len(),
            by_subject: by_subject.then(|| subjects.into_iter().map(summarise).collect()),
            rating_mean: dataset.rating_mean(),
            rating_sd: dataset.rating_sd(),
            choice_counts,
        }
    }
}

/// The fields of `object`, then those of `summary`.
fn with_summary(mut object: Value, summary: TrialSummary, gaze: Gaze) -> Value {
    if let (Some(fields), Value::Object(figures)) = (object.as_object_mut(), json!(summary)) {
        fields.extend(figures);
    }
    object["mean_total_fixation_ms"] = json!(total_ms(&summary, gaze));
    object
}

fn to_json(reading: &Reading, figures: &Figures) -> Value {
    let dataset = &reading.dataset;
    let described = json!({
        "name": dataset.name(),
        "files": reading.files.iter().map(|file| file.to_string_lossy()).collect::<Vec<_>>(),
        "layout": reading.layout,
        "mapping": reading.mapping,
        "gaze": dataset.gaze(),
        "warnings": warnings(reading).collect::<Vec<_>>(),
        "doubts": reading.doubts.iter().map(|doubt| doubt.kind).collect::<Vec<_>>(),
        "excluded": reading.excluded,
        "filtered_rows": reading.filtered_rows,
        "off_item_rows": reading.off_item_rows,
        "mirrored_trials": reading.mirrored_trials,
        "deadline_ms": dataset.deadline_ms(),
        "time_outs": dataset.time_outs().len(),
        "subjects": figures.subjects,
        "items": dataset.items(),
        "rating_mean": figures.rating_mean,
        "rating_sd": figures.rating_sd,
        "choice_counts": figures.choice_counts,
    });
    let mut json = with_summary(described, figures.summary, dataset.gaze());
    if let Some(subjects) = &figures.by_subject {
        let lines =
            subjects.iter().map(|(name, summary)| with_summary(json!({ "subject": name }), *summary, dataset.gaze()));
        json["by_subject"] = lines.collect();
    }
    json
}

fn to_text(reading: &Reading, figures: &Figures) -> String {
    let Reading { dataset, mapping, .. } = reading;
    let summary = figures.summary;
    let files: Vec<_> = reading.files.iter().map(|file| file.display().to_string()).collect();
    let excluded: Vec<_> = reading.excluded.iter().map(|(reason, count)| format!("{count} for {reason}")).collect();
    let counts: Vec<_> = figures.choice_counts.iter().map(usize::to_string).collect();
    let nonzero = |count: usize| if count > 0 { count.to_string() } else { String::new() };
    let shown =
        |value: Option<f64>, unit: &str| value.map(|value| format!("{}{unit}", Cell::from(value))).unwrap_or_default();
    let doubts: Vec<_> = reading.doubts.iter().map(|doubt| doubt.kind.to_string()).collect();
    let fixations = summary.fixations.map(|all| format!("{all} ({})", shown(summary.mean_fixations, " a trial")));
    let time_outs = dataset.deadline_ms().map(|deadline| format!("{}, at {deadline} ms", dataset.time_outs().len()));
    let mirrored = mapping
        .rating_range
        .map(|[lowest, highest]| format!("in {} trials, within {lowest} to {highest}", reading.mirrored_trials));

    let mut lines = vec![
        ("files", abridge(&files)),
        ("sheet", mapping.sheet.clone().unwrap_or_default()),
        ("layout", reading.layout.to_string()),
        ("gaze", dataset.gaze().to_string()),
    ];
    lines.extend(coding(mapping));
    lines.extend([
        ("ratings mirrored", mirrored.unwrap_or_default()),
        ("subjects", figures.subjects.to_string()),
        ("trials", summary.trials.to_string()),
        ("time-outs", time_outs.unwrap_or_default()),
        ("excluded trials", if excluded.is_empty() { "none".into() } else { respell(&excluded.join(", ")) }),
        ("items", dataset.items().to_string()),
        ("fixations", fixations.unwrap_or_default()),
        ("off-item rows dropped", nonzero(reading.off_item_rows)),
        ("rows dropped by --keep", nonzero(reading.filtered_rows)),
        ("rating mean, sd", format!("{}, {}", Cell::from(figures.rating_mean), Cell::from(figures.rating_sd))),
        ("choices of each item", counts.join(", ")),
        ("mean total fixation", shown(total_ms(&summary, dataset.gaze()), " ms")),
        ("mean response time", shown(summary.mean_rt_ms, " ms")),
        ("P(best), ties excluded", shown(summary.p_best_ties_excluded, "")),
        ("P(last fixated chosen)", shown(summary.p_last_fixated_chosen, "")),
        ("doubts to settle", doubts.join(", ")),
    ]);
    let lines =
        lines.iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| format!("  {name:<24}{value}\n"));
    let subjects = figures.by_subject.as_ref().map(|subjects| format!("\n{}", subject_table(subjects, dataset.gaze())));
    let subjects = subjects.unwrap_or_default();
    format!("{}\n{}{subjects}", dataset.name(), lines.collect::<String>())
}

/// The columns and codes that were used, in words.
fn coding(mapping: &Mapping) -> Vec<(&'static str, String)> {
    let meaning = |columns: &[String], codes: &[String]| {
        let each = codes.iter().zip(&mapping.rating_columns).map(|(code, rating)| format!("{code} = {rating}"));
        match codes {
            _ if columns.is_empty() => String::new(),
            [] => format!("{}: 1 marks the item", abridge(columns)),
            [first] if let Some(first) = first.strip_suffix("..") => {
                format!("{}: {first} = {}, and so on", columns[0], mapping.rating_columns[0])
            }
            _ => format!("{}: {}", columns[0], each.collect::<Vec<_>>().join(", ")),
        }
    };
    let subject = mapping.subject_column.as_deref().unwrap_or("file");
    let key = [Some(subject), mapping.block_column.as_deref(), Some(mapping.trial_column.as_deref().unwrap_or("row"))];
    let timed = |columns: Option<String>, unit: Option<TimeUnit>| {
        let unit = TIME_UNITS.iter().find(|(_, own)| Some(*own) == unit).map_or("", |&(name, _)| name);
        columns.filter(|columns| !columns.is_empty()).map(|columns| format!("{columns}, in {unit}")).unwrap_or_default()
    };
    let order = mapping.duration_column.as_ref().filter(|_| !mapping.totals).map(|duration| {
        let start = duration.split_once(',').map(|(start, _)| start);
        mapping.order_column.as_deref().or(start).unwrap_or("as in the file").to_owned()
    });
    vec![
        ("a trial is one", key.into_iter().flatten().collect::<Vec<_>>().join(", ")),
        ("ratings", abridge(&mapping.rating_columns)),
        ("absent codes", mapping.absent_codes.join(", ")),
        ("choice", meaning(&mapping.choice_column, &mapping.choice_codes)),
        ("fixated item", meaning(&mapping.item_column, &mapping.item_codes)),
        ("off-item codes", mapping.off_item_codes.join(", ")),
        ("duration", timed(mapping.duration_column.clone(), mapping.time_unit)),
        ("order of fixations", order.unwrap_or_default()),
        ("dwell times", timed(Some(abridge(&mapping.dwell_columns)), mapping.time_unit)),
        ("shares", abridge(&mapping.share_columns)),
        ("response time", timed(mapping.rt_column.clone(), mapping.rt_unit)),
        ("conditions", mapping.condition_columns.join(", ")),
        ("rows kept", mapping.keep.join(", ")),
    ]
}

fn abridge(names: &[String]) -> String {
    match names {
        [first, second, _, _, .., last] => format!("{first}, {second}, ..., {last} ({} in all)", names.len()),
        _ => names.join(", "),
    }
}

fn subject_table(subjects: &[(String, TrialSummary)], gaze: Gaze) -> Table {
    let mut table = Table::new([
        "subject",
        "trials",
        "fixations a trial",
        "total fixation ms",
        "rt ms",
        "P(best)",
        "P(last fixated)",
    ]);
    for (subject, summary) in subjects {
        table.push([
            subject.as_str().into(),
            summary.trials.into(),
            summary.mean_fixations.into(),
            total_ms(summary, gaze).into(),
            summary.mean_rt_ms.into(),
            summary.p_best_ties_excluded.into(),
            summary.p_last_fixated_chosen.into(),
        ]);
    }
    table
}
