//! Who shares which parameters: the trials of a fit, sorted into analyses, blocks and clusters.

mod contrast;
mod group;

pub(crate) use contrast::{Contrast, MIN_SUBJECTS, active_in};
pub use group::Group;
use group::{Grouping, SUBJECT};

use super::{
    settings::{Estimator, FitSettings},
    space::Space,
};
use crate::{
    error::{Error, Result},
    trial::{Dataset, Trial},
};
use contrast::{check_separable, contrasts};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// The fewest trials that a group can be fitted to.
pub(crate) const MIN_TRIALS: usize = 10;
/// The most groups in one fit, and the most subjects in a hierarchical one.
const MAX_GROUPS: usize = 5000;
const MAX_SUBJECTS: usize = 1000;
/// The batches that trials are dealt into where there are too few subjects to resample.
const BATCHES: usize = 40;

/// What the errors of an estimate treat as independent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Resampled {
    /// Subjects, so the errors hold for the population that they came from.
    Subjects,
    /// Trials, so the errors hold only for these subjects.
    Trials,
}

/// A trial or time-out: its data set, and its position among those started there.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub dataset: usize,
    pub position: usize,
}

/// A group, with its trials.
pub(crate) struct Member {
    pub group: Group,
    /// All of them, fitted or held out.
    pub places: Vec<Place>,
    /// How many of them are to be fitted.
    pub trials: usize,
    /// Whether that is enough.
    pub is_fitted: bool,
}

/// Fitted trials that have the same parameter values.
pub(crate) struct Block {
    /// The position of their group among the layout's members.
    pub member: usize,
    /// The contrasts that apply to them.
    pub active: Vec<usize>,
    /// Each cluster's trials. A cluster has one number in all blocks of an analysis.
    pub clusters: BTreeMap<usize, Vec<Place>>,
}

/// Blocks that are estimated together.
pub(crate) struct Analysis {
    pub contrasts: Vec<Contrast>,
    /// In a hierarchical analysis, each subject's blocks are neighbours.
    pub blocks: Vec<Block>,
    pub is_hierarchical: bool,
    pub resampled: Resampled,
    /// The name of each cluster. If there is only one, nothing is resampled.
    pub clusters: Vec<String>,
}

pub(crate) struct Layout {
    pub members: Vec<Member>,
    /// One for each member that is fitted, or one for all if the fit is hierarchical.
    pub analyses: Vec<Analysis>,
}

impl FitSettings {
    pub(crate) fn grouping(&self) -> Grouping<'_> {
        Grouping { by: if self.hierarchical { Some(SUBJECT) } else { self.by.as_deref() }, separate: self.separate }
    }
}

impl Layout {
    /// The layout of the trials that `is_fitted` selects; an error if nothing can be estimated from them.
    pub fn new(
        datasets: &[Dataset],
        settings: &FitSettings,
        space: &Space,
        is_fitted: impl Fn(Place, &Trial) -> bool,
    ) -> Result<Self> {
        check_combination(settings)?;
        let started: Vec<Vec<&Trial>> = datasets.iter().map(|dataset| dataset.started().collect()).collect();
        let trial = |place: Place| started[place.dataset][place.position];
        let is_fitted = |place: &Place| is_fitted(*place, trial(*place));
        let members = members(datasets, settings, is_fitted)?;
        let fitted = |member: &Member| Vec::from_iter(member.places.iter().copied().filter(is_fitted));

        let all: Vec<_> = members.iter().flat_map(fitted).map(|place| (place.dataset, trial(place))).collect();
        let contrasts = contrasts(&settings.vary, space, datasets, &all)?;
        let levels: Vec<_> = contrasts.iter().map(|one| [&*one.column, &*one.level, &*one.reference]).collect();
        let active = datasets.iter().map(|dataset| active_in(dataset, &levels)).collect::<Result<Vec<_>>>()?;

        let is_plain = settings.grouping().is_by_subject() || settings.estimator == Some(Estimator::BestPoints);
        let subject = |place: Place| match datasets {
            [_] => trial(place).subject().to_owned(),
            _ => format!("{} {}", datasets[place.dataset].name(), trial(place).subject()),
        };
        let analyse = |(number, member): (usize, &Member)| {
            let places = fitted(member);
            let (resampled, clusters, cluster_of) = clusters(&places, (!is_plain).then_some(&subject));
            let mut blocks: BTreeMap<&[usize], BTreeMap<usize, Vec<Place>>> = BTreeMap::new();
            for (&place, cluster) in places.iter().zip(cluster_of) {
                let block = blocks.entry(&active[place.dataset][place.position]).or_default();
                block.entry(cluster).or_default().push(place);
            }
            let block = |(active, clusters): (&[usize], _)| Block { member: number, active: active.to_vec(), clusters };
            let blocks = blocks.into_iter().map(block).collect();
            Analysis { contrasts: contrasts.clone(), blocks, is_hierarchical: false, resampled, clusters }
        };
        let mut analyses: Vec<_> = members.iter().enumerate().filter(|(_, one)| one.is_fitted).map(analyse).collect();
        if settings.hierarchical {
            analyses = vec![hierarchy(analyses, contrasts.clone())?];
        }
        if !contrasts.is_empty() {
            let patterns = BTreeSet::from_iter(analyses[0].blocks.iter().map(|block| &block.active[..]));
            check_separable(&contrasts, &patterns, space)?;
        }
        Ok(Self { members, analyses })
    }

    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.analyses.iter().flat_map(|analysis| &analysis.blocks)
    }
}

impl Analysis {
    /// The columns of scores that it needs: one for each cluster of each block.
    pub fn columns(&self) -> usize {
        self.blocks.iter().map(|block| block.clusters.len()).sum()
    }

    /// The same pooled analysis, with nothing resampled.
    pub fn unclustered(&self) -> Self {
        let block = |block: &Block| Block {
            member: block.member,
            active: block.active.clone(),
            clusters: [(0, block.clusters.values().flatten().copied().collect())].into(),
        };
        let (contrasts, blocks) = (self.contrasts.clone(), self.blocks.iter().map(block).collect());
        Self { contrasts, blocks, is_hierarchical: false, resampled: Resampled::Trials, clusters: vec![String::new()] }
    }
}

fn check_combination(settings: &FitSettings) -> Result<()> {
    let name = if settings.hierarchical { "hierarchical" } else { "vary" };
    if !settings.hierarchical && settings.vary.is_empty() {
        Ok(())
    } else if settings.by.is_some() || settings.separate {
        let problem = "fits all trials together; leave out `by` and `separate`. For effects within subjects who \
                       differ, give `hierarchical` with `vary`";
        Err(Error::parameter(name, problem))
    } else if settings.estimator == Some(Estimator::BestPoints) {
        Err(Error::parameter(name, "needs a posterior; leave out `estimator`"))
    } else {
        Ok(())
    }
}

/// The groups, in order of first appearance; an error if none has enough trials.
fn members(datasets: &[Dataset], settings: &FitSettings, is_fitted: impl Fn(&Place) -> bool) -> Result<Vec<Member>> {
    let (mut members, mut numbers) = (Vec::<Member>::new(), HashMap::new());
    for (index, dataset) in datasets.iter().enumerate() {
        for (position, group) in settings.grouping().of_trials(dataset.name(), dataset)?.into_iter().enumerate() {
            let number = *numbers.entry(group.clone()).or_insert(members.len());
            if number == members.len() {
                members.push(Member { group, places: Vec::new(), trials: 0, is_fitted: false });
            }
            let (member, place) = (&mut members[number], Place { dataset: index, position });
            member.places.push(place);
            member.trials += usize::from(is_fitted(&place));
            // In a hierarchy, the population supports a subject who has few trials.
            member.is_fitted = member.trials >= if settings.hierarchical { 1 } else { MIN_TRIALS };
        }
    }
    match members.iter().map(|member| member.trials).max().unwrap_or(0) {
        _ if members.len() > MAX_GROUPS && !settings.hierarchical => {
            let problem =
                format!("makes {} groups, and the limit is {MAX_GROUPS}; choose a coarser column", members.len());
            Err(Error::parameter("by", problem))
        }
        most @ ..MIN_TRIALS => Err(Error::Data(format!(
            "too few trials: a fit needs {MIN_TRIALS}, and {} only {most} to fit; fit all trials rather than half, \
             or use more data",
            if members.len() == 1 { "the data have" } else { "the largest group has" }
        ))),
        _ => Ok(members),
    }
}

/// What to resample, each cluster's name, and each place's cluster. Without `subject` there is one cluster.
fn clusters(places: &[Place], subject: Option<impl Fn(Place) -> String>) -> (Resampled, Vec<String>, Vec<usize>) {
    let Some(subject) = subject else { return (Resampled::Trials, vec![String::new()], vec![0; places.len()]) };
    let (mut names, mut numbers) = (Vec::new(), HashMap::new());
    let number = |&place: &Place| {
        *numbers.entry(subject(place)).or_insert_with_key(|name| {
            names.push(name.clone());
            names.len() - 1
        })
    };
    let of_places: Vec<usize> = places.iter().map(number).collect();
    if names.len() >= MIN_SUBJECTS {
        return (Resampled::Subjects, names, of_places);
    }
    let names = (1..=BATCHES.min(places.len())).map(|batch| format!("batch {batch}")).collect();
    (Resampled::Trials, names, (0..places.len()).map(|index| index % BATCHES).collect())
}

/// One analysis of all the `subjects`.
fn hierarchy(subjects: Vec<Analysis>, contrasts: Vec<Contrast>) -> Result<Analysis> {
    if !(2..=MAX_SUBJECTS).contains(&subjects.len()) {
        let problem =
            format!("needs from 2 to {MAX_SUBJECTS} subjects, but the data have {}; fit them pooled", subjects.len());
        return Err(Error::parameter("hierarchical", problem));
    }
    let blocks = subjects.into_iter().flat_map(|subject| subject.blocks).collect();
    Ok(Analysis { contrasts, blocks, is_hierarchical: true, resampled: Resampled::Subjects, clusters: Vec::new() })
}
