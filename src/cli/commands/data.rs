//! `metamdp data`.

use crate::{
    cli::{
        context::Context,
        flags::data::{DataFlags, TIME_UNITS},
    },
    data::{Mapping, Reading, write_trials},
    error::Result,
    files::{Cell, Guard, Table, write_copy},
    trial::{Dataset, Subset, TrialSummary},
};
use serde_json::{Value, json};
use std::path::PathBuf;

const EXAMPLES: &str = "Examples:
  metamdp data trials.csv --fixations fixations.csv --keep valid=1 --out clean.csv
  metamdp data export.csv --rating-columns left,right --choice-codes L,R --item-column aoi \\
      --item-codes 1,2 --off-item-codes 0 --duration-column time --time-unit s";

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
    let mut readings = flags.data.readings()?;
    if let Some(subset) = flags.data.subset().filter(|&subset| subset != Subset::All) {
        for reading in &mut readings {
            reading.dataset = reading.dataset.select(subset)?;
        }
    }
    let json =
        json!({ "datasets": readings.iter().map(|reading| to_json(reading, flags.subjects)).collect::<Vec<_>>() });
    let mut text: Vec<String> = readings.iter().map(|reading| to_text(reading, flags.subjects)).collect();
    if let Some(out) = &flags.out {
        let datasets: Vec<_> = readings.into_iter().map(|reading| reading.dataset).collect();
        write_copy(out, &flags.data.paths(), || write_trials(out, &datasets))?;
        text.push(format!("saved {}", out.display()));
    }
    context.show(json, text.join("\n"))
}

fn choice_counts(dataset: &Dataset) -> Vec<usize> {
    let mut counts = vec![0; dataset.items()];
    dataset.trials().iter().for_each(|trial| counts[trial.choice()] += 1);
    counts
}

/// The fields of `object`, then those of `summary`.
fn with_summary(mut object: Value, summary: TrialSummary) -> Value {
    if let (Some(fields), Value::Object(figures)) = (object.as_object_mut(), json!(summary)) {
        fields.extend(figures);
    }
    object
}

fn to_json(reading: &Reading, by_subject: bool) -> Value {
    let dataset = &reading.dataset;
    let subjects = dataset.by_subject();
    let described = json!({
        "name": dataset.name(),
        "files": reading.files.iter().map(|file| file.to_string_lossy()).collect::<Vec<_>>(),
        "layout": reading.layout,
        "mapping": reading.mapping,
        "warnings": reading.warnings,
        "excluded": reading.excluded,
        "filtered_rows": reading.filtered_rows,
        "off_item_rows": reading.off_item_rows,
        "subjects": subjects.len(),
        "items": dataset.items(),
        "rating_mean": dataset.rating_mean(),
        "rating_sd": dataset.rating_sd(),
        "choice_counts": choice_counts(dataset),
    });
    let mut json = with_summary(described, TrialSummary::of(dataset.trials()));
    if by_subject {
        let lines = subjects
            .into_iter()
            .map(|(name, trials)| with_summary(json!({ "subject": name }), TrialSummary::of(trials)));
        json["by_subject"] = lines.collect();
    }
    json
}

fn to_text(reading: &Reading, by_subject: bool) -> String {
    let Reading { dataset, mapping, .. } = reading;
    let summary = TrialSummary::of(dataset.trials());
    let files: Vec<_> = reading.files.iter().map(|file| file.display().to_string()).collect();
    let excluded: Vec<_> = reading.excluded.iter().map(|(reason, count)| format!("{count} for {reason}")).collect();
    let counts: Vec<_> = choice_counts(dataset).iter().map(usize::to_string).collect();
    let nonzero = |count: usize| if count > 0 { count.to_string() } else { String::new() };
    let number = |value: Option<f64>| Cell::from(value).to_string();

    let mut lines = vec![("files", abridge(&files)), ("layout", reading.layout.to_string())];
    lines.extend(coding(mapping));
    lines.extend([
        ("subjects", dataset.by_subject().len().to_string()),
        ("trials", summary.trials.to_string()),
        ("excluded trials", if excluded.is_empty() { "none".into() } else { excluded.join(", ") }),
        ("items", dataset.items().to_string()),
        ("fixations", format!("{} ({} a trial)", Cell::from(summary.fixations), Cell::from(summary.mean_fixations))),
        ("off-item rows dropped", nonzero(reading.off_item_rows)),
        ("rows dropped by --keep", nonzero(reading.filtered_rows)),
        ("rating mean, sd", format!("{}, {}", Cell::from(dataset.rating_mean()), Cell::from(dataset.rating_sd()))),
        ("choices of each item", counts.join(", ")),
        ("mean total fixation", format!("{} ms", Cell::from(summary.mean_total_fixation_ms))),
        ("P(best), ties excluded", number(summary.p_best_ties_excluded)),
        ("P(last fixated chosen)", number(summary.p_last_fixated_chosen)),
    ]);
    let lines =
        lines.iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| format!("  {name:<24}{value}\n"));
    let subjects = if by_subject { format!("\n{}", subject_table(dataset)) } else { String::new() };
    format!("{}\n{}{subjects}", dataset.name(), lines.collect::<String>())
}

/// The columns and codes that were used, in words.
fn coding(mapping: &Mapping) -> [(&'static str, String); 9] {
    let meaning = |columns: &[String], codes: &[String]| {
        let each = codes.iter().zip(&mapping.rating_columns).map(|(code, rating)| format!("{code} = {rating}"));
        match codes {
            [] => format!("{}: 1 marks the item", abridge(columns)),
            [first] if let Some(first) = first.strip_suffix("..") => {
                format!("{}: {first} = {}, and so on", columns[0], mapping.rating_columns[0])
            }
            _ => format!("{}: {}", columns[0], each.collect::<Vec<_>>().join(", ")),
        }
    };
    let key = [&mapping.subject_column, &mapping.block_column, &mapping.trial_column];
    let unit = TIME_UNITS.iter().find(|(_, unit)| Some(*unit) == mapping.time_unit).map_or("", |&(name, _)| name);
    [
        ("a trial is one", key.into_iter().flatten().cloned().collect::<Vec<_>>().join(", ")),
        ("ratings", abridge(&mapping.rating_columns)),
        ("choice", meaning(&mapping.choice_column, &mapping.choice_codes)),
        ("fixated item", meaning(&mapping.item_column, &mapping.item_codes)),
        ("off-item codes", mapping.off_item_codes.join(", ")),
        ("duration", format!("{}, in {unit}", mapping.duration_column.as_deref().unwrap_or_default())),
        ("order of fixations", mapping.order_column.clone().unwrap_or_else(|| "as in the file".into())),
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

fn subject_table(dataset: &Dataset) -> Table {
    let mut table =
        Table::new(["subject", "trials", "fixations a trial", "total fixation ms", "P(best)", "P(last fixated)"]);
    for (subject, trials) in dataset.by_subject() {
        let summary = TrialSummary::of(trials);
        table.push([
            subject.into(),
            summary.trials.into(),
            summary.mean_fixations.into(),
            summary.mean_total_fixation_ms.into(),
            summary.p_best_ties_excluded.into(),
            summary.p_last_fixated_chosen.into(),
        ]);
    }
    table
}
