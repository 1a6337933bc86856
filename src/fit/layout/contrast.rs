//! The differences between conditions that a fit estimates, and whether the design can show them.

use super::group::Column;
use crate::{
    error::{Error, Result},
    fit::{parameter::place_of, settings::Variation, space::Space},
    trial::{Dataset, Trial},
};
use nalgebra::DMatrix;
use std::collections::{BTreeSet, HashMap, HashSet};

/// The most differences in one fit.
const MAX_CONTRASTS: usize = 24;
/// With fewer subjects, errors cannot be had from their differences.
pub(crate) const MIN_SUBJECTS: usize = 5;

/// How one parameter differs between one level of a column and the first.
#[derive(Clone, Debug)]
pub(crate) struct Contrast {
    pub axis: usize,
    pub column: String,
    pub level: String,
    pub reference: String,
    /// Whether any subject has trials at several levels of the column.
    pub is_within: bool,
}

/// A trial that is fitted, with the position of its data set.
pub(super) type Fitted<'a> = (usize, &'a Trial);

/// The contrasts that `variations` ask for among the `fitted` trials.
pub(super) fn contrasts(
    variations: &[Variation],
    space: &Space,
    datasets: &[Dataset],
    fitted: &[Fitted<'_>],
) -> Result<Vec<Contrast>> {
    let subjects: HashSet<_> = fitted.iter().map(|&(dataset, trial)| (dataset, trial.subject())).collect();
    let mut contrasts = Vec::new();
    for Variation { parameter, column } in variations {
        let refuse = |problem: &str| Err(Error::parameter("vary", format!("{parameter}={column} {problem}")));
        let place = place_of(&space.parameters, parameter)?;
        let Some(axis) = space.free.iter().position(|&free| free == place) else {
            return refuse("names a parameter that is fixed; free it, or leave this out");
        };
        let columns = datasets.iter().map(|dataset| Column::of(dataset, column, "vary")).collect::<Result<Vec<_>>>()?;
        let mut subjects_at: HashMap<&str, HashSet<_>> = HashMap::new();
        for &(dataset, trial) in fitted {
            subjects_at.entry(columns[dataset].value(trial)).or_default().insert((dataset, trial.subject()));
        }
        let levels = sorted(subjects_at.keys().copied().collect());
        let is_within = subjects_at.values().map(HashSet::len).sum::<usize>() > subjects.len();
        let lonely = levels.iter().find(|&level| subjects_at[level].len() == 1 && subjects.len() > 1);
        match (&levels[..], lonely) {
            ([only], _) => return refuse(&format!("has only the level \"{only}\" in the fitted trials; name another")),
            (_, Some(level)) => {
                return refuse(&format!(
                    "cannot be told from differences between subjects, since only one has the level \"{level}\"; \
                     use `hierarchical` or `by` for those, or a coarser column"
                ));
            }
            _ if !is_within && subjects.len() < MIN_SUBJECTS => {
                return refuse(&format!(
                    "cannot be told from differences between subjects, since each has one level and there are \
                     under {MIN_SUBJECTS}; add subjects"
                ));
            }
            _ if contrasts.len() + levels.len() - 1 > MAX_CONTRASTS => {
                let levels = levels.len();
                return refuse(&format!(
                    "has {levels} levels, and a fit has at most {MAX_CONTRASTS} effects; use a coarser column"
                ));
            }
            _ => {}
        }
        contrasts.extend(levels[1..].iter().map(|&level| Contrast {
            axis,
            column: column.clone(),
            level: level.to_owned(),
            reference: levels[0].to_owned(),
            is_within,
        }));
    }
    Ok(contrasts)
}

/// By value if all are numbers, and otherwise as text.
fn sorted(mut levels: Vec<&str>) -> Vec<&str> {
    levels.sort_unstable();
    let number = |level: &str| level.parse::<f64>().ok();
    if levels.iter().all(|level| number(level).is_some()) {
        levels.sort_by(|a, b| number(a).unwrap_or(0.0).total_cmp(&number(b).unwrap_or(0.0)));
    }
    levels
}

/// A column, one of its levels, and the level that it is set against.
pub(crate) type Level<'a> = [&'a str; 3];

/// For each trial and then each time-out of `dataset`, which of `levels` it is at; an error if it is at another.
pub(crate) fn active_in(dataset: &Dataset, levels: &[Level<'_>]) -> Result<Vec<Vec<usize>>> {
    let columns = levels.iter().map(|[column, ..]| Column::of(dataset, column, "vary")).collect::<Result<Vec<_>>>()?;
    let known: HashSet<_> = levels.iter().flat_map(|&[column, own, first]| [(column, own), (column, first)]).collect();
    let active = |trial| {
        let mut values = levels.iter().zip(&columns).map(|([name, ..], column)| (*name, column.value(trial)));
        match values.find(|value| !known.contains(value)) {
            Some((column, value)) => Err(Error::Data(format!(
                "{} has trials whose {column} is \"{value}\", a level that no fitted trial has; fit all trials, or \
                 leave those out with `keep`",
                dataset.name()
            ))),
            None => Ok((0..levels.len()).filter(|&at| columns[at].value(trial) == levels[at][1]).collect()),
        }
    };
    dataset.started().map(active).collect()
}

/// Refuses contrasts of one parameter that always go together in these `patterns` of active ones.
pub(super) fn check_separable(contrasts: &[Contrast], patterns: &BTreeSet<&[usize]>, space: &Space) -> Result<()> {
    let patterns: Vec<_> = patterns.iter().collect();
    for axis in 0..space.axes() {
        let own: Vec<usize> = (0..contrasts.len()).filter(|&at| contrasts[at].axis == axis).collect();
        let is_on = |row: usize, term: usize| term == own.len() || patterns[row].contains(&own[term]);
        let design = DMatrix::from_fn(patterns.len(), own.len() + 1, |row, term| f64::from(is_on(row, term)));
        // The Gram matrix holds whole numbers, so its determinant is 0 or at least 1.
        let pivots = design.tr_mul(&design).cholesky().map(|factor| factor.l().diagonal().min());
        if pivots.is_none_or(|pivot| pivot < 1e-4) {
            let columns = BTreeSet::from_iter(own.iter().map(|&at| &*contrasts[at].column));
            let (name, columns) = (&space.parameter(axis).name, Vec::from_iter(columns).join(" and "));
            let problem = format!("asks for effects of {columns} on {name} that always go together; leave one out");
            return Err(Error::parameter("vary", problem));
        }
    }
    Ok(())
}
