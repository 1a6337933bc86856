//! The panels of a model that follows people's own fixations.

use super::{Card, Report, file_name};
use crate::{
    behaviour::sequence::{Forecast, Moment, Steps},
    report::{Panel, Series},
};

const SECTION: &str = "Whole trials";
const FIXATIONS: [&str; 3] = ["First fixation", "Second fixation", "Later fixations"];
/// The oldest fixation that is drawn, in steps, and the fewest steps behind a point.
const AGES: usize = 15;
const MIN_STEPS: f64 = 15.0;
/// The most items whose beliefs are drawn.
const ITEMS: usize = 4;

/// Whether an action was taken in a step, and the chance that the model gave it.
type Event = fn(&Forecast) -> (bool, f64);

impl Report {
    pub(crate) fn note(&mut self, note: String) {
        self.notes.push(note);
    }

    /// Adds the `forecasts` of `model` for steps of the study with this `number`, and its beliefs in some `examples`.
    pub(crate) fn add_sequences(
        &mut self,
        model: &str,
        number: usize,
        forecasts: &[Forecast],
        examples: &[(Steps<'_>, Vec<Moment>)],
    ) {
        let (Some(colour), Some((first, _))) = (self.models.iter().position(|own| own == model), examples.first())
        else {
            return;
        };
        let (people, dataset) = (self.studies[number].label, self.studies[number].people().name());
        let chances = |label: &str, event: Event| {
            let panel = |(fixation, title): (usize, &str)| {
                let points = by_age(forecasts, fixation, event, first.step_ms());
                let predicted = Series::line(model, points.iter().map(|point| (point.age_ms, point.predicted)));
                let observed = Series::intervals(people, points.iter().map(Point::interval));
                Panel::new(title, "Age of the fixation (ms)", label)
                    .with(predicted.coloured(colour))
                    .with(observed.black())
            };
            let panels = Vec::from_iter((1..).zip(FIXATIONS).map(panel));
            let all = Vec::from_iter(panels.iter().flat_map(Panel::y_values).chain([0.0]));
            Vec::from_iter(panels.into_iter().map(|panel| panel.y_including(all.clone())))
        };
        let rows = [
            (
                "beliefs",
                "beliefs along a person's fixations",
                "Each line is the mean of the belief about an item, given the whole trial, and its band is our doubt \
                 about that mean (one standard deviation). Bars above are the fixations. In order of first look, items \
                 are blue, orange, green and pink; any later ones are not drawn.",
                Vec::from_iter(examples.iter().map(|(steps, moments)| beliefs(*steps, moments))),
            ),
            (
                "switch",
                "the chance to switch",
                "How often people moved to another item in a step, with 95% intervals over steps, and the chance that \
                 the model gave that from the trial so far. On up to 1,000 trials.",
                chances("P(switch in this step)", |own| (own.step.switches(), own.p_switch)),
            ),
            (
                "stop",
                "the chance to stop",
                "The same for stopping to choose.",
                chances("P(stop in this step)", |own| (own.step.stops, own.p_stop)),
            ),
        ];
        let folder = format!("{}/sequences-{}", file_name(number, dataset), file_name(colour, model));
        let cards = rows.map(|(name, title, caption, panels)| {
            let panels = (1..).zip(panels).map(|(place, panel)| (format!("{folder}-{name}-{place}"), panel)).collect();
            (SECTION, Card { title: format!("{model} on {dataset}: {title}"), caption, panels })
        });
        self.cards.extend(cards);
    }
}

struct Point {
    age_ms: f64,
    steps: f64,
    observed: f64,
    predicted: f64,
}

impl Point {
    /// The observed share with Wilson's interval.
    fn interval(&self) -> (f64, f64, f64, f64) {
        let (share, pull) = (self.observed, 1.96_f64.powi(2) / self.steps);
        let (middle, reach) = (share + 0.5 * pull, (pull * (share * (1.0 - share) + 0.25 * pull)).sqrt());
        (self.age_ms, share, (middle - reach) / (1.0 + pull), (middle + reach) / (1.0 + pull))
    }
}

/// An `event` at each age of the fixation with this number; the last number stands for all later ones too.
fn by_age(forecasts: &[Forecast], fixation: usize, event: Event, step_ms: f64) -> Vec<Point> {
    let mut sums = [[0.0; 3]; AGES];
    for forecast in forecasts.iter().filter(|own| own.step.fixations.min(FIXATIONS.len()) == fixation) {
        let (Some(sum), (happened, chance)) = (sums.get_mut(forecast.step.age - 1), event(forecast)) else { continue };
        *sum = [sum[0] + 1.0, sum[1] + f64::from(happened), sum[2] + chance];
    }
    let point = |(age, [steps, observed, predicted]): (u32, [f64; 3])| Point {
        age_ms: f64::from(age) * step_ms,
        steps,
        observed: observed / steps,
        predicted: predicted / steps,
    };
    (1..).zip(sums).map(point).filter(|point| point.steps >= MIN_STEPS).collect()
}

fn beliefs(steps: Steps<'_>, moments: &[Moment]) -> Panel {
    let (trial, mut items) = (steps.trial, Vec::new());
    for fixation in trial.fixations() {
        items.extend((items.len() < ITEMS && !items.contains(&fixation.item)).then_some(fixation.item));
    }
    let band = |item: usize| {
        moments.iter().map(move |moment| {
            let own = moment.items[item];
            (moment.step.time_ms, own.mean, own.mean - own.mean_sd, own.mean + own.mean_sd)
        })
    };
    let extent = items.iter().flat_map(|&item| band(item));
    let (low, high) = extent.fold((f64::MAX, f64::MIN), |(low, high), point| (low.min(point.2), high.max(point.3)));
    let (level, thickness) = (high + 0.1 * (high - low), 0.025 * (high - low));
    let chosen = items.iter().position(|&item| item == trial.choice());
    let chosen = chosen.map_or("another", |place| ["blue", "orange", "green", "pink"][place]);
    let title = format!("{}, trial {}: chose {chosen}", trial.subject(), trial.id());
    let mut panel = Panel::new(title, "Fixation time (ms)", "Mean of the belief");
    for (colour, &item) in items.iter().enumerate() {
        let (mut start_ms, mut bars) = (0.0, Vec::new());
        for fixation in trial.fixations() {
            let ends = [start_ms, start_ms + fixation.duration_ms, f64::NAN];
            let bar = ends.map(|time_ms| (time_ms, level, level - thickness, level + thickness));
            bars.extend(bar.into_iter().filter(|_| fixation.item == item));
            start_ms = ends[1];
        }
        panel = panel.with(Series::band(format!("Item {}", item + 1), band(item)).coloured(colour));
        panel = panel.with(Series::band("", bars).coloured(colour));
    }
    panel
}
