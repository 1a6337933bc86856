//! Watching and cancelling batches and searches.

use crate::common::paper_model;
use metamdp::{
    Batch, Bmps, Error, Optimizer, PolicySearch, Result, Worlds, evaluate,
    observer::{Observer, Progress, Status, observe_on},
    optimize,
};
use std::sync::{Arc, Mutex};

/// Notes every report, and cancels after so many.
struct Log {
    reports: Mutex<Vec<(String, f64)>>,
    patience: usize,
}

impl Observer for Log {
    fn progress(&self, status: Status<'_>) {
        self.reports.lock().unwrap().push((status.task.into(), status.share));
    }

    fn is_cancelled(&self) -> bool {
        self.reports.lock().unwrap().len() >= self.patience
    }
}

fn watch(patience: usize, work: impl FnOnce() -> Result<()> + Send) -> (Result<()>, Vec<(String, f64)>) {
    let log = Arc::new(Log { reports: Mutex::default(), patience });
    let result = observe_on(1, log.clone(), work);
    (result, log.reports.lock().unwrap().clone())
}

fn search(optimizer: Optimizer) -> Result<()> {
    optimize(&paper_model(2), PolicySearch::new(1).optimizer(optimizer).effort(0.02)).map(drop)
}

fn simulate() -> Result<()> {
    evaluate(&paper_model(2), &Bmps::myopic(364.0)?, Worlds::Prior, Batch::new(30_000, 1)).map(drop)
}

#[test]
fn each_job_is_one_task_that_runs_to_its_end_and_can_be_cancelled() {
    let jobs: [fn() -> Result<()>; 3] = [|| search(Optimizer::Race), || search(Optimizer::Ucb), simulate];
    for job in jobs {
        let (result, reports) = watch(usize::MAX, job);
        result.unwrap();
        assert!(reports.windows(2).all(|pair| pair[0].0 == pair[1].0 && pair[0].1 < pair[1].1));
        assert_eq!(reports.last().unwrap().1, 1.0);

        let (result, reports) = watch(3, job);
        assert!(matches!(result, Err(Error::Cancelled)) && reports.len() == 3, "{reports:?}");
    }
}

#[test]
fn a_search_within_a_larger_task_reports_nothing() {
    let (_, reports) = watch(usize::MAX, || {
        let outer = Progress::start("Fitting", 1);
        search(Optimizer::Race)?;
        outer.advance(1)
    });
    assert_eq!(reports, [("Fitting".into(), 1.0)]);
}
