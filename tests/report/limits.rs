//! Long work shows its progress and stays small, and text stays text.

use crate::{common::paper_model, dataset, page::checked_page, random_people, trial};
use metamdp::{
    Agent, Bmps, Error, Gaze, RatingScale, Trial,
    data::{Table, printable, write_traces},
    observer::{Observer, Progress, Status, observe},
    report::{Measure, Report, Study, summarise_repeats},
};
use std::{
    collections::HashSet,
    fs,
    sync::{Arc, Mutex},
};

/// Notes all that it is told, and cancels once it has been informed of anything.
#[derive(Default)]
struct Listener {
    shares: Mutex<Vec<(String, f64)>>,
    news: Mutex<Vec<String>>,
}

impl Observer for Listener {
    fn progress(&self, status: Status<'_>) {
        self.shares.lock().unwrap().push((status.task.into(), status.share));
    }

    fn inform(&self, message: &str) {
        self.news.lock().unwrap().push(message.into());
    }

    fn is_cancelled(&self) -> bool {
        !self.news.lock().unwrap().is_empty()
    }
}

#[test]
fn averages_are_over_all_repeats_and_hold_few_at_a_time() {
    let design = dataset(vec![trial(&[1.0, 2.0], 0, &[]); 1000]);
    let (mut batches, mut seeds) = (Vec::new(), HashSet::new());
    let summary = summarise_repeats(&design, 120, 1, |repeats, seed| {
        batches.push(repeats);
        seeds.insert(seed);
        let number = batches.len();
        Ok(dataset(vec![trial(&[1.0, 2.0], usize::from(number == 1), &[(0, 120.0 * number as f64)]); 1000 * repeats]))
    });
    let summary = summary.unwrap();
    assert_eq!((batches, seeds.len()), (vec![50, 50, 20], 3));
    assert_eq!((summary.trials, summary.mean_total_fixation_ms), (120_000, 50.0 + 100.0 + 60.0));
    assert_eq!(summary.p_best_ties_excluded, Some(50.0 / 120.0));
    assert!(matches!(summarise_repeats(&design, 120, 1, |_, _| Err(Error::Cancelled)), Err(Error::Cancelled)));
}

#[test]
fn a_report_shows_its_progress_to_the_end() {
    let (listener, folder) = (Arc::new(Listener::default()), tempfile::tempdir().unwrap());
    observe(listener.clone(), || Report::new([Study::new(random_people(2, 2))]).save(&folder, 1)).unwrap();
    let shares = listener.shares.lock().unwrap();
    for task in ["Drawing", "Saving"] {
        let own: Vec<f64> = shares.iter().filter(|(name, _)| name == task).map(|&(_, share)| share).collect();
        assert!(own.len() > 20 && own.iter().any(|&share| share < 0.1) && own.contains(&1.0), "{task}: {own:?}");
    }
}

#[test]
fn a_part_speaks_for_a_task_whose_first_step_is_long() {
    let listener = Arc::new(Listener::default());
    let work = || {
        let (whole, part) = (Progress::start("Fitting", 4), Progress::start("Searching", 10));
        part.advance(1)?;
        std::thread::sleep(std::time::Duration::from_secs(2));
        part.advance(1).and_then(|()| whole.advance(1)).and_then(|()| part.advance(1))
    };
    observe(listener.clone(), work).unwrap();
    let shares = listener.shares.lock().unwrap();
    let percents: Vec<_> = shares.iter().map(|(task, share)| (task.as_str(), (100.0 * share).round())).collect();
    assert!(percents.ends_with(&[("Fitting (step 1 of 4): Searching", 20.0), ("Fitting", 25.0), ("Fitting", 25.0)]));
}

#[test]
fn large_traces_state_their_size_before_they_are_written() {
    let (people, folder) = (random_people(2, 4), tempfile::tempdir().unwrap());
    let policy = Bmps::new([0.21, 0.1, 0.69], 0.082, 364.0).unwrap();
    let agent = Agent::new(paper_model(2), vec![policy], 100.0, RatingScale::of(&people, 1.0).unwrap()).unwrap();
    let [small, large] = ["small.csv", "large.csv"].map(|name| folder.path().join(name));
    let many = dataset(people.trials().iter().cycle().take(1000 * people.trials().len()).cloned());
    write_traces(&small, &[(&agent, &people)], 1).unwrap();

    let listener = Arc::new(Listener::default());
    assert!(matches!(observe(listener.clone(), || write_traces(&large, &[(&agent, &many)], 1)), Err(Error::Cancelled)));
    let news = listener.news.lock().unwrap().concat();
    let stated: f64 = news.split("about ").nth(1).and_then(|size| size.strip_suffix(" MB")).unwrap().parse().unwrap();
    let ratio = stated * 1e6 / (1000 * small.metadata().unwrap().len()) as f64;
    assert!((0.7..1.4).contains(&ratio) && !large.exists(), "{news}: {ratio}");
}

#[test]
fn tables_align_by_display_width_and_hold_no_control_characters() {
    let mut table = Table::new(["id", "n"]);
    ["被験者", "e\u{301}", "\u{1b}[2J", "a\nb"].into_iter().for_each(|id| table.push([id.into(), 1_usize.into()]));
    let lines = ["id         n", "被験者     1", "e\u{301}          1", "\\u001b[2J  1", "a\\u000ab   1"];
    assert_eq!(table.to_string().lines().collect::<Vec<_>>(), lines);

    let id = "\u{9b}2J\u{202e}\u{7f}";
    let shown = printable(&serde_json::json!(id).to_string()).into_owned();
    assert!(shown.is_ascii() && serde_json::from_str::<String>(&shown).unwrap() == id, "{shown}");
}

#[test]
#[cfg(feature = "cli")]
fn an_error_shows_an_escape_character_as_text() {
    crate::common::cli::refuse(&["data", "no\u{1b}[2Jfile.csv"], &["no\\u001b[2Jfile.csv"]);
}

#[test]
fn no_name_makes_a_page_or_a_figure_invalid() {
    const INVALID: [char; 6] = ['\u{ffff}', '\u{fffe}', '\u{1ffff}', '\u{fdd0}', '\u{1b}', '\u{9b}'];
    let (name, folder) = (format!("a{}b", String::from_iter(INVALID)), tempfile::tempdir().unwrap());
    let people = dataset(random_people(2, 1).trials().iter().map(|trial| trial.clone().labelled(&*name, trial.id())));
    Report::new([Study::new(people.renamed(&name))]).with_note(&name).save(&folder, 1).unwrap();
    for file in ["index.html", "overview.svg", "1-a-b/choice.svg", "1-a-b/subjects/1-a-b.svg"] {
        let text = fs::read_to_string(folder.path().join(file)).unwrap();
        assert!(!text.contains(INVALID) && text.contains("a\u{fffd}"), "{file}");
    }
}

#[test]
fn totals_and_shares_give_what_sequences_do_and_name_the_rest() {
    let timed = |trial: &Trial| trial.clone().with_rt_ms(trial.total_fixation_ms()).unwrap();
    let people = dataset(random_people(3, 1).trials().iter().map(timed));
    let of_shares = [
        "choice",
        "response_time",
        "response_time_by_difficulty",
        "response_time_by_mean_rating",
        "time_share",
        "choice_by_time",
    ];
    let of_totals = [&of_shares[..], &["total_time", "time_by_difficulty", "time_by_mean_rating"]].concat();
    for (gaze, kept) in [(Gaze::Totals, &of_totals[..]), (Gaze::Shares, &of_shares)] {
        let (reduced, folder) = (people.clone().reduced_to(gaze).unwrap(), tempfile::tempdir().unwrap());
        let study = Study::new(reduced.clone()).with_simulated("Model", people.clone()).unwrap();
        Report::new([study]).save(&folder, 1).unwrap();
        let page = checked_page(folder.path());
        let named = page.split("left out of these measures: ").nth(1).unwrap().split('.').next().unwrap();
        for measure in Measure::all() {
            let (name, is_kept) = (measure.name(), kept.contains(&measure.name()));
            assert_eq!(page.contains(&format!("/{name}.svg")), is_kept, "{name}");
            assert_eq!(named.split(", ").any(|named| named == name), !is_kept, "{name}");
            let numbers = |trial| Vec::from_iter(measure.observations(trial).into_iter().flat_map(<[f64; 2]>::from));
            for (own, full) in reduced.trials().iter().zip(people.trials()).filter(|_| is_kept) {
                approx::assert_abs_diff_eq!(numbers(own)[..], numbers(full)[..], epsilon = 1e-9);
            }
        }
    }
}

#[test]
fn a_model_that_is_given_the_gaze_is_not_drawn_as_predicting_it() {
    let people = random_people(2, 1);
    let study = Study::new(people.clone()).with_simulated("Copy", people).unwrap().given_gaze(true);
    let is_observed = |row: &str| row.starts_with("Copy") && !row.ends_with(" 0");
    let is_drawn = |name| Measure::named(name).unwrap().table(&study, 1).to_string().lines().any(is_observed);
    assert!(is_drawn("choice_by_time") && !is_drawn("time_share"));
}
