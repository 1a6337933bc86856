//! The markup of the report. maud escapes every name that came from a user.

use super::{Card, Cohort, Report};
use crate::{
    files::{Cell, Table},
    parallel,
    report::{
        Panel, Study,
        measure::MIN_SUBJECTS,
        plot::css_colour,
        subjects::{self, MAX_DRAWN, Prevalence},
    },
    trial::{Gaze, Trial, TrialSummary},
};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use std::collections::BTreeSet;

pub(super) fn page(report: &Report, groups: &[(&str, Vec<Card>)], cohorts: &[Cohort], seed: u64) -> Markup {
    let names: Vec<&str> = report.studies.iter().map(|study| study.people().name()).collect();
    let sections = ["Data"].into_iter().chain((!report.estimates.is_empty()).then_some("Estimates"));
    let sections = sections.chain(groups.iter().map(|group| group.0)).chain(["Subjects"]);
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (report.title) ": " (names.join(", ")) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                header {
                    h1 { (report.title) }
                    @for note in &report.notes { p { (note) } }
                    @for note in report.studies.iter().flat_map(Study::omissions) { p { (note) } }
                    p.aside {
                        "Bars are 95% bootstrap intervals over subjects, or over trials where there are fewer than "
                        (MIN_SUBJECTS) " subjects. Bins cover the middle 95% of the people's values."
                        @if report.studies.iter().any(|study| study.people().items() > 3) {
                            " Beyond three items, a measure of the left item takes each item in turn."
                        }
                    }
                    nav { @for name in sections { a href={ "#" (anchor(name)) } { (name) } } }
                }
                (legend(report))
                main {
                    (section("Data", html! {
                        (table(&designs(&report.studies), 1))
                        (table(&behaviour(&report.studies), 2))
                    }))
                    @if !report.estimates.is_empty() {
                        (section("Estimates", html! { .estimates {
                            @for (model, estimates) in &report.estimates { div { h3 { (model) } (table(estimates, 1)) } }
                        } }))
                    }
                    @for (name, cards) in groups {
                        (section(name, html! { .panels { @for each in cards { (card(each)) } } }))
                    }
                    (section("Subjects", html! {
                        p.aside {
                            "Each subject's trials, and each model's simulations of them, get a Bayesian linear or \
                             logistic fit. A subject shows an effect if the posterior mean slope has its sign, and \
                             shows it credibly if the whole 95% interval has. A model's column is the share of \
                             subjects whose simulations show it. In the panels, dots are the person's \
                             binned means and bands are 95% credible intervals."
                        }
                        @for each in cohorts { (cohort(each)) }
                    }))
                }
                footer.aside { "metamdp " (env!("CARGO_PKG_VERSION")) ", seed " (seed) }
            }
        }
    }
}

fn anchor(name: &str) -> String {
    name.to_lowercase().replace(' ', "-")
}

fn section(name: &str, contents: Markup) -> Markup {
    html! { section id=(anchor(name)) { h2 { (name) } (contents) } }
}

fn legend(report: &Report) -> Markup {
    let labels: BTreeSet<&str> = report.studies.iter().map(|study| study.label).collect();
    html! {
        .legend {
            @for label in labels { span { i.dot {} (label) } }
            @for (index, model) in report.models.iter().enumerate() {
                span { i style={ "background:" (css_colour(index)) } {} (model) }
            }
        }
    }
}

fn downloads(path: &str) -> Markup {
    html! { span.files { a href={ (path) ".svg" } { "SVG" } " " a href={ (path) ".csv" } { "CSV" } } }
}

fn drawing(panel: &Panel) -> Markup {
    PreEscaped(panel.to_svg())
}

fn card(card: &Card) -> Markup {
    html! {
        figure style={ "--panels:" (card.panels.len()) } {
            figcaption { h3 { (card.title) } p.aside { (card.caption) } }
            .panels { @for (path, panel) in &card.panels { .panel { (drawing(panel)) (downloads(path)) } } }
        }
    }
}

/// A table whose first `names` columns are set to the left.
fn table(table: &Table, names: usize) -> Markup {
    html! {
        .scroll { table {
            thead { tr { @for (index, name) in table.columns().iter().enumerate() { th.name[index < names] { (name) } } } }
            tbody { @for row in table.rows() {
                tr { @for (index, cell) in row.iter().enumerate() { td.name[index < names] { (cell) } } }
            } }
        } }
    }
}

fn designs(studies: &[Study]) -> Table {
    let mut table = Table::new(["Data set", "Subjects", "Trials", "Items", "Mean rating", "SD of ratings"]);
    for people in studies.iter().map(Study::people) {
        let counts = [people.by_subject().len(), people.trials().len(), people.items()].map(Cell::from);
        let ratings = [people.rating_mean(), people.rating_sd()].map(Cell::from);
        table.push([people.name().into()].into_iter().chain(counts).chain(ratings));
    }
    table
}

fn behaviour(studies: &[Study]) -> Table {
    let rounded = |value: Option<f64>, digits: usize| Cell::from(value.map(|value| format!("{value:.digits$}")));
    let columns = [
        "Data set",
        "",
        "Response time (ms)",
        "Total fixation time (ms)",
        "Fixations",
        "Items seen",
        "Looks that return",
        "P(best chosen)",
        "P(last fixated chosen)",
    ];
    let mut table = Table::new(columns);
    for study in studies {
        for (name, trials) in study.series() {
            let summary = TrialSummary::of(trials.trials());
            let seen: usize = trials.trials().iter().map(items_seen).sum();
            table.push([
                if name == study.label { study.people().name() } else { "" }.into(),
                name.into(),
                rounded(summary.mean_rt_ms, 0),
                rounded((trials.gaze() != Gaze::Shares).then_some(summary.mean_total_fixation_ms), 0),
                rounded(summary.mean_fixations, 2),
                rounded(Some(seen as f64 / (summary.trials * trials.items()) as f64), 3),
                rounded(summary.fixations.filter(|&all| all > 0).map(|all| 1.0 - seen as f64 / all as f64), 3),
                rounded(summary.p_best_ties_excluded, 3),
                rounded(summary.p_last_fixated_chosen, 3),
            ]);
        }
    }
    table
}

fn items_seen(trial: &Trial) -> usize {
    match trial.sequence() {
        Some(fixations) => BTreeSet::from_iter(fixations.iter().map(|fixation| fixation.item)).len(),
        None => trial.dwell_times_ms().into_iter().filter(|&time| time > 0.0).count(),
    }
}

fn effects(cohort: &Cohort) -> Table {
    let share = |part: usize, count: &Prevalence| {
        Cell::from((count.fitted > 0).then(|| format!("{:.0}%", 100.0 * part as f64 / count.fitted as f64)))
    };
    let columns = ["Effect", "Subjects", "Showing it", "Credibly"];
    let mut table = Table::new(columns.into_iter().chain(cohort.study.names().skip(1)));
    for (_, claim, counts) in subjects::effects(&cohort.subjects) {
        let people = &counts[0];
        let cells = [claim.into(), people.fitted.into(), share(people.showing, people), share(people.credibly, people)];
        table.push(cells.into_iter().chain(counts[1..].iter().map(|count| share(count.showing, count))));
    }
    table
}

fn cohort(cohort: &Cohort) -> Markup {
    let subject = |(path, subject): (String, &subjects::Subject)| {
        html! {
            details {
                summary { "Subject " (subject.name) }
                p.aside { "Trials: " (subject.trials) " " (downloads(&path)) }
                .panels { @for panel in &subject.panels { .panel { (drawing(panel)) } } }
            }
        }
    };
    let (effects, subjects) = (effects(cohort), parallel::map(cohort.drawn(), subject));
    html! {
        h3.cohort { (cohort.study.people().name()) }
        @if effects.rows().is_empty() {
            p.aside { "No subject has enough trials for a fit." }
        } @else {
            (table(&effects, 1))
            p.aside {
                "As CSV: " a href={ (cohort.folder) "/effects.csv" } { "these counts" } " and "
                a href={ (cohort.folder) "/slopes.csv" } { "every slope" } "."
                @if cohort.subjects.len() > MAX_DRAWN { " Only the first " (MAX_DRAWN) " subjects are drawn." }
            }
        }
        .subjects { @for each in subjects { (each) } }
    }
}
