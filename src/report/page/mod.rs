//! The report: one page, and the files of its figures.

mod html;
mod sequences;

use super::{
    Figure, Measure, Panel, Study,
    measure::GROUPS,
    posterior::{self, Row},
    subjects::{self, Subject},
};
use crate::{
    error::{Result, within},
    files::{Cell, Guard, Table, manifest::Manifest, text::valid_markup},
    fit::Fit,
    observer::{Progress, inform},
    parallel,
    trial::Dataset,
};
use std::path::{Path, PathBuf};

const PAGE: &str = "index.html";

/// A path inside the report's folder, and its contents.
type File = (String, Vec<u8>);

/// The measures of `overview.svg`.
const OVERVIEW: [&str; 4] = ["choice", "duration_by_position", "time_share", "last_fixated_chosen"];

/// A page that sets models beside people on every [`Measure`], for each data set and each subject.
///
/// ```no_run
/// use metamdp::addm::{Addm, FixationProcess, Parameters};
/// use metamdp::report::{Report, Study};
/// # fn report(people: metamdp::Dataset) -> metamdp::Result<()> {
/// let addm = Addm::new(Parameters::PUBLISHED, FixationProcess::of(&people)?);
/// let study = Study::new(people).with_model("aDDM", &addm, 1)?;
/// let page = Report::new([study]).save("report", 1)?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Report {
    title: String,
    studies: Vec<Study>,
    /// Every model of any study, in the order of the palette.
    models: Vec<String>,
    estimates: Vec<(String, Table)>,
    /// Figures of the fits, and of whatever else was added.
    cards: Vec<(&'static str, Card)>,
    notes: Vec<String>,
}

/// One figure of the page: a panel for each data set that has one, with its files' path less the extension.
#[derive(Clone, Debug)]
struct Card {
    title: String,
    caption: &'static str,
    panels: Vec<(String, Panel)>,
}

/// One data set's subjects.
struct Cohort<'a> {
    study: &'a Study,
    folder: &'a str,
    subjects: Vec<Subject<'a>>,
}

impl Report {
    /// A report with a column for each of `studies`. Models of one name share a colour.
    pub fn new(studies: impl IntoIterator<Item = Study>) -> Self {
        let (mut studies, mut models) = (Vec::from_iter(studies), Vec::new());
        for model in studies.iter_mut().flat_map(|study| &mut study.models) {
            model.colour = models.iter().position(|name| *name == model.name).unwrap_or(models.len());
            models.extend((model.colour == models.len()).then(|| model.name.clone()));
        }
        Self {
            title: "Choices and fixations".into(),
            studies,
            models,
            estimates: Vec::new(),
            cards: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// Sets the heading of the page and of its overview figure.
    #[must_use]
    pub fn with_title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Adds a table of a model's parameters.
    #[must_use]
    pub fn with_estimates(mut self, model: impl Into<String>, estimates: Table) -> Self {
        self.estimates.push((model.into(), estimates));
        self
    }

    /// Adds a fit's tables, its warnings, and figures of its uncertainty.
    #[must_use]
    pub fn with_fit(mut self, model: &str, fit: &Fit) -> Self {
        let folder = format!("fit-{}", file_name(self.estimates.len(), model));
        self.estimates.push((model.into(), fit.parameters_table()));
        self.estimates.extend(fit.effects_table().map(|table| (format!("{model}: effects"), table)));
        self.estimates.extend(fit.spreads_table().map(|table| (format!("{model}: subjects"), table)));
        self.notes.extend(fit.warnings().iter().chain(&fit.notes).map(|note| format!("{model}: {note}")));
        for Row { name, title, caption, panels } in posterior::rows(fit) {
            let panels =
                (1..).zip(panels).map(|(number, panel)| (format!("{folder}/{name}-{number}"), panel)).collect();
            self.cards
                .push(("Uncertainty", Card { title: format!("{model}: {}", title.to_lowercase()), caption, panels }));
        }
        self
    }

    /// Adds a line under the heading, to say for instance which trials these are.
    #[must_use]
    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// The guard on a report in `folder`, to check before the models are simulated.
    pub fn guard(folder: impl AsRef<Path>) -> Guard {
        Guard::new().folder(folder, [PAGE, "overview.svg", "overview.csv"])
    }

    /// As [`guard`](Self::guard), with the files of each of the report's `datasets` too.
    pub fn guard_for(folder: impl AsRef<Path>, datasets: &[Dataset]) -> Guard {
        let mut names = Vec::new();
        for (index, dataset) in datasets.iter().enumerate() {
            let own = file_name(index, dataset.name());
            let measures = Measure::all().map(|measure| format!("{own}/{}", measure.name()));
            let subjects = dataset.by_subject().into_iter().take(subjects::MAX_DRAWN).enumerate();
            let figures = measures.chain(subjects.map(|(index, (name, _))| subject_path(&own, index, name)));
            names.extend(figures.flat_map(|path| [format!("{path}.svg"), format!("{path}.csv")]));
            names.extend([format!("{own}/effects.csv"), format!("{own}/slopes.csv")]);
        }
        Self::guard(&folder).folder(folder, names)
    }

    /// Writes `index.html`, which needs no other file, and returns its path. Beside it go `overview.svg` and
    /// a folder for each data set, with every figure as SVG and CSV. `seed` fixes the bootstrap.
    ///
    /// The files of an earlier report there are removed. No other file is, and rather than replace one it refuses.
    pub fn save(&self, folder: impl AsRef<Path>, seed: u64) -> Result<PathBuf> {
        within("studies", self.studies.len(), 1..=100)?;
        let folder = folder.as_ref();
        Self::guard(folder).check()?;
        self.studies.iter().flat_map(Study::omissions).for_each(inform);
        let page = folder.join(PAGE);
        Manifest::of(folder).replace_run("report", &self.files(seed)?, links_of(&page)).map(|()| page)
    }

    fn files(&self, seed: u64) -> Result<Vec<File>> {
        let folders: Vec<String> =
            self.studies.iter().enumerate().map(|(index, study)| file_name(index, study.people().name())).collect();
        // Each trial is gone through once for each measure, and then once more for its subject.
        let (trials, measures) = (self.studies.iter().map(Study::size).sum::<u64>(), Measure::all().count() as u64);
        let progress = Progress::start("Drawing", 2 * trials * measures);
        let card = |measure| {
            let card = self.measure_card(measure, &folders, seed);
            progress.advance(trials).map(|()| card)
        };
        let groups = GROUPS.iter().map(|&(name, measures)| Ok((name, parallel::try_map(measures, card)?)));
        let mut groups: Vec<(&str, Vec<Card>)> = groups.collect::<Result<_>>()?;
        groups.push(("Policy", self.models_with_policies().map(|model| self.policy_card(model, &folders)).collect()));
        let added = self.cards.chunk_by(|a, b| a.0 == b.0);
        groups.extend(added.map(|cards| (cards[0].0, cards.iter().map(|card| card.1.clone()).collect())));
        groups.iter_mut().for_each(|group| group.1.retain(|card| !card.panels.is_empty()));
        groups.retain(|group| !group.1.is_empty());
        let cohorts =
            self.studies.iter().zip(&folders).map(|(study, folder)| {
                Ok(Cohort { study, folder, subjects: subjects::analyse(study, seed, &progress)? })
            });
        let cohorts: Vec<_> = cohorts.collect::<Result<_>>()?;

        let panels = groups.iter().flat_map(|group| &group.1).flat_map(|card| &card.panels);
        let mut files =
            Vec::from_iter(panels.flat_map(|(path, panel)| figure_files(path, &Figure::new("", [panel.clone()]))));
        files.extend(figure_files("overview", &self.overview(seed)));
        files.extend(cohorts.iter().flat_map(Cohort::files));
        files.push((PAGE.into(), valid_markup(&html::page(self, &groups, &cohorts, seed).into_string()).into()));
        Ok(files)
    }

    /// The panels of a measure, on one y axis where the data sets are comparable.
    fn measure_card(&self, measure: &Measure, folders: &[String], seed: u64) -> Card {
        let panels = self.studies.iter().zip(folders);
        let panels = panels
            .filter_map(|(study, folder)| Some((format!("{folder}/{}", measure.name()), measure.panel(study, seed)?)));
        let panels: Vec<_> = panels.collect();
        let all: Vec<f64> = panels.iter().flat_map(|(_, panel)| panel.y_values()).collect();
        let panels = panels.into_iter().map(|(path, panel)| (path, panel.y_including(all.clone()))).collect();
        Card { title: measure.title.into(), caption: measure.caption, panels }
    }

    fn models_with_policies(&self) -> impl Iterator<Item = (usize, &str)> {
        let mut seen = std::collections::HashSet::new();
        let names = self.studies.iter().flat_map(|study| &study.policies).map(|policy| policy.0.as_str());
        names.filter(move |name| seen.insert(*name)).enumerate()
    }

    fn policy_card(&self, (index, model): (usize, &str), folders: &[String]) -> Card {
        let panel = |(study, folder): (&Study, &String)| {
            let (_, panel) = study.policies.iter().find(|policy| policy.0 == model)?;
            Some((format!("{folder}/policy-{}", file_name(index, model)), panel.clone()))
        };
        Card {
            title: model.into(),
            caption: "When the model takes a sample, how often it is of an item with this belief: its mean less the \
                      mean of the others, and its precision. Rare beliefs are blank.",
            panels: self.studies.iter().zip(folders).filter_map(panel).collect(),
        }
    }

    fn overview(&self, seed: u64) -> Figure {
        let measures = || Measure::all().filter(|measure| OVERVIEW.contains(&measure.name()));
        let panels = self.studies.iter().flat_map(|study| measures().filter_map(|measure| measure.panel(study, seed)));
        Figure::new(&self.title, panels).columns(OVERVIEW.len())
    }
}

impl Cohort<'_> {
    /// The subjects that have panels, with their files' path less the extension.
    fn drawn(&self) -> impl Iterator<Item = (String, &Subject<'_>)> {
        let subjects = self.subjects.iter().take(subjects::MAX_DRAWN).enumerate();
        subjects.map(|(index, subject)| (subject_path(self.folder, index, subject.name), subject))
    }

    fn files(&self) -> Vec<File> {
        let figures = parallel::map(self.drawn(), |(path, subject)| {
            let title = format!("{}: subject {}", self.study.people().name(), subject.name);
            figure_files(&path, &Figure::new(title, subject.panels.clone()).columns(4))
        });
        let mut files: Vec<File> = figures.into_iter().flatten().collect();
        let mut effects = Table::new(["measure", "effect", "series", "subjects", "showing", "credibly"]);
        for (measure, claim, counts) in subjects::effects(&self.subjects) {
            for (series, count) in self.study.names().zip(counts) {
                let names = [measure.name(), claim, series].map(Cell::from);
                effects.push(names.into_iter().chain([count.fitted, count.showing, count.credibly].map(Cell::from)));
            }
        }
        files.push(table_file(&format!("{}/effects", self.folder), &effects));
        files.push(table_file(&format!("{}/slopes", self.folder), &subjects::slopes(self.study, &self.subjects)));
        files
    }
}

fn figure_files(path: &str, figure: &Figure) -> [File; 2] {
    [(format!("{path}.svg"), figure.to_svg().into()), table_file(path, &figure.table())]
}

fn table_file(path: &str, table: &Table) -> File {
    let mut bytes = Vec::new();
    table.write_csv(&mut bytes).expect("writing into memory cannot fail");
    (format!("{path}.csv"), bytes)
}

/// The files that an earlier `page` links to.
fn links_of(page: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(page).unwrap_or_default();
    text.split("<a href=\"").skip(1).filter_map(|rest| Some(rest.split_once('"')?.0.to_owned())).collect()
}

fn subject_path(folder: &str, index: usize, name: &str) -> String {
    format!("{folder}/subjects/{}", file_name(index, name))
}

/// A name that is safe in any path or link, and distinct for each `index`.
fn file_name(index: usize, name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name = words.fold((index + 1).to_string(), |name, word| name + "-" + word);
    name.to_lowercase().chars().take(48).collect()
}
