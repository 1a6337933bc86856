//! The saved report: its page, its files, and each subject's slopes.

use crate::{common::paper_model, dataset, random_people, trial};
use approx::{assert_abs_diff_eq, assert_relative_eq};
use metamdp::{
    Action, Agent, Dataset, Gaussian, Policy, RatingScale, Sample, Selection, SelectionBelief, SimRng, Trial,
    addm::{Addm, FixationProcess, Parameters},
    report::{Measure, Report, Study},
};
use std::{fs, path::Path};
use tempfile::TempDir;

fn with_addm(people: Dataset) -> Study {
    let addm = Addm::new(Parameters::PUBLISHED, FixationProcess::of(&people).unwrap());
    let simulated = metamdp::simulate_like(&addm, &people, 5, 1).unwrap();
    Study::new(people).with_simulated("aDDM", simulated).unwrap()
}

/// Saves the report and gives its page, once every file that the page links to has been found sound.
fn save(report: Report) -> (TempDir, String) {
    let folder = tempfile::tempdir().unwrap();
    report.save(folder.path(), 1).unwrap();
    let page = checked_page(folder.path());
    (folder, page)
}

pub fn checked_page(folder: &Path) -> String {
    let read = |name: &str| {
        let text = fs::read_to_string(folder.join(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"));
        let mut words = text.split(|letter: char| !letter.is_alphanumeric());
        assert!(!words.any(|word| ["NaN", "inf"].contains(&word)), "{name} holds something that is not a number");
        let is_inert = name.ends_with(".csv") || !(text.contains("<script") || text.contains(" src="));
        assert!(is_inert, "{name} runs or loads something");
        text
    };
    let page = read("index.html");
    for link in page.split("href=\"").skip(1).map(|rest| rest.split('"').next().unwrap()) {
        match link.strip_prefix('#') {
            Some(anchor) => assert!(page.contains(&format!("id=\"{anchor}\"")), "{link}"),
            None => drop(read(link)),
        }
    }
    page
}

fn csv(folder: &TempDir, name: &str) -> Vec<Vec<String>> {
    let mut reader = csv::Reader::from_path(folder.path().join(name)).unwrap();
    reader.records().map(|row| row.unwrap().iter().map(String::from).collect()).collect()
}

#[test]
fn each_data_set_has_the_panels_that_apply_to_it() {
    let (folder, page) = save(Report::new([2, 3, 6].map(|items| with_addm(random_people(items, 2)))));
    let panels = |study: usize| {
        Measure::all().filter(|measure| page.contains(&format!("{study}-made-up/{}.svg", measure.name()))).count()
    };
    assert_eq!([1, 2, 3].map(panels), [15, 19, 15]);
    assert_eq!(page.matches("<details>").count(), 6);
    assert!(!page.contains("no data"));
    assert!(csv(&folder, "2-made-up/third_returns.csv").iter().any(|row| row[1] == "aDDM"));
}

#[test]
fn names_stay_text_and_out_of_paths() {
    let rename = |(index, trial): (usize, &Trial)| {
        trial.clone().labelled(["<script>", "../../=x", "=1+1", "被験者\u{7}"][index % 4], index as i64)
    };
    let trials = random_people(2, 2).trials().iter().enumerate().map(rename).collect();
    let study = with_addm(Dataset::new("<script>&\"", trials).unwrap());
    let study = study.with_simulated("<script>", random_people(2, 1)).unwrap();
    let (folder, page) = save(Report::new([study]).with_title("<script>").with_note("<script>"));
    assert!(page.contains("Subject &lt;script&gt;") && page.contains("Subject 被験者"));
    assert_eq!(fs::read_dir(folder.path().join("1-script/subjects")).unwrap().count(), 8);
    assert!(csv(&folder, "1-script/slopes.csv").iter().any(|row| row[0] == "'=1+1"));
}

#[test]
fn the_least_data_still_give_a_page() {
    let brief = dataset([trial(&[1.0, 2.0], 0, &[(0, 5.0)])]);
    let blind = dataset(vec![trial(&[1.0, 1.0, 1.0], 0, &[]); 30]);
    let lone = dataset([trial(&[1.0], 0, &[(0, 1e9)])]);
    let (_, page) = save(Report::new([with_addm(brief), Study::new(blind), Study::new(lone)]));
    assert!(page.contains("No subject has enough trials") && page.contains("1-made-up/total_time.svg"));
    assert!(page.contains("2-made-up/choice.svg") && !page.contains("2-made-up/first_duration.svg"));
}

#[test]
fn the_page_is_the_same_on_any_number_of_threads() {
    let page = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| save(Report::new([with_addm(random_people(3, 3))])).1)
    };
    assert!(page(1) == page(3));
}

/// Each subject's slope on `measure`, with the ends of its interval.
fn slopes(folder: &TempDir, measure: &str) -> Vec<[f64; 3]> {
    let rows = csv(folder, "1-made-up/slopes.csv").into_iter().filter(|row| row[1] == measure);
    rows.map(|row| [3, 4, 5].map(|column| row[column].parse().unwrap())).collect()
}

#[test]
fn with_many_trials_slopes_are_those_of_the_textbook() {
    // At gaps of 0 and 2, left is chosen in 200 and 300 of 400 trials, which take 900 and 700 ms, ± 100.
    let each = |index: usize| {
        let (gap, side) = ((index / 400 * 2) as f64, (index % 2) as f64);
        let chose_right = index % 4 >= if gap == 0.0 { 2 } else { 3 };
        trial(&[gap, 0.0], chose_right.into(), &[(0, 800.0 - 100.0 * gap + 200.0 * side)])
    };
    let (folder, _) = save(Report::new([Study::new(dataset((0..800).map(each)))]));
    let log_odds_se = f64::sqrt(2.0 / 200.0 + 1.0 / 300.0 + 1.0 / 100.0);
    let expected =
        [("choice", f64::ln(3.0) / 2.0, log_odds_se / 2.0), ("time_by_difficulty", -100.0, 100.0 / f64::sqrt(800.0))];
    for (measure, slope, se) in expected {
        let [mean, low, high] = slopes(&folder, measure)[0];
        assert_relative_eq!(mean, slope, max_relative = 0.003);
        assert_relative_eq!(high - low, 2.0 * 1.96 * se, max_relative = 0.003);
    }
}

#[test]
fn a_real_effect_is_counted_in_every_subject_and_an_absent_one_in_half() {
    let mut rng = SimRng::new(1);
    let each = |index: usize| {
        let ratings = [rng.normal(), rng.normal()];
        let look = (0, 1000.0 + 100.0 * rng.normal());
        trial(&ratings, (ratings[1] > ratings[0]).into(), &[look]).labelled((index / 30).to_string(), 0)
    };
    let (folder, page) = save(Report::new([Study::new(dataset((0..30 * 400).map(each)))]));
    let effects = csv(&folder, "1-made-up/effects.csv");
    let counts = |measure: &str| {
        let row = effects.iter().find(|row| row[0] == measure).unwrap();
        [3, 4, 5].map(|column| row[column].parse::<f64>().unwrap())
    };
    assert_eq!(counts("choice"), [400.0; 3]);
    assert_abs_diff_eq!(counts("time_by_difficulty")[1], 200.0, epsilon = 40.0);
    let misses = slopes(&folder, "time_by_difficulty").iter().filter(|[_, low, high]| low * high > 0.0).count();
    assert!((8..=37).contains(&misses), "{misses} of 400 intervals miss 0");
    assert!(page.contains("Only the first 100 subjects"));
}

/// Samples the leader 20 times.
struct Loyal;

impl Policy<Selection<Gaussian>> for Loyal {
    fn act(&self, _: &Selection<Gaussian>, belief: &SelectionBelief<Gaussian>, _: &mut SimRng) -> Action<Sample> {
        if belief.samples() < 20 { Action::Compute(Sample(belief.leader())) } else { Action::Stop }
    }
}

#[test]
fn the_policy_map_shows_which_beliefs_are_sampled() {
    let people = random_people(2, 1);
    let agent = Agent::new(paper_model(2), vec![Loyal], 100.0, RatingScale::of(&people, 1.0).unwrap()).unwrap();
    let (folder, _) = save(Report::new([Study::new(people).with_policy("Loyal", &agent, 1).unwrap()]));
    let tiles = csv(&folder, "1-made-up/policy-1-loyal.csv");
    assert!(tiles.len() > 50);
    for row in tiles {
        let [relative_mean, precision, sampled] = [2, 3, 6].map(|column| row[column].parse::<f64>().unwrap());
        assert!((1.0..4.0).contains(&precision), "{row:?}");
        assert!(relative_mean.abs() < 1e-6 || sampled == f64::from(relative_mean > 0.0), "{row:?}");
    }
}

#[test]
fn the_summary_has_the_shares_of_items_seen_and_of_looks_that_return() {
    let looks = [(0, 100.0), (1, 100.0), (0, 100.0), (2, 100.0)];
    let (_, page) = save(Report::new([Study::new(dataset([trial(&[1.0; 5], 0, &looks)]))]));
    let cells: Vec<&str> = page.split("</td>").filter_map(|cell| cell.rsplit('>').next()).collect();
    assert!(cells.windows(3).any(|cells| cells == ["4.00", "0.600", "0.250"]), "{cells:?}");
}
