//! Watching long work: its progress, its warnings, and a way to cancel it.
//!
//! ```
//! use metamdp::{Costs, Error, Gaussian, PolicySearch, Selection, observer, optimize};
//!
//! struct Impatient;
//!
//! impl observer::Observer for Impatient {
//!     fn is_cancelled(&self) -> bool {
//!         true
//!     }
//! }
//!
//! let mdp = Selection::new(vec![Gaussian::standard(2.6)?; 2], Costs::new(0.00373, 0.00995)?, 199)?;
//! let search = observer::observe(std::sync::Arc::new(Impatient), || optimize(&mdp, PolicySearch::new(1)));
//! assert!(matches!(search, Err(Error::Cancelled)));
//! # Ok::<(), Error>(())
//! ```

use crate::error::{Error, Result};
use std::{
    cell::OnceCell,
    fmt::Display,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

/// Whoever waits for the work. The methods are called often and from any thread, so they should be quick.
pub trait Observer: Send + Sync + 'static {
    /// The work has got further. A part of a task is reported only while the task has been at its first step for two seconds.
    fn progress(&self, _status: Status<'_>) {}

    /// The task that was last reported is over.
    fn task_ended(&self) {}

    /// Something that the user should know before trusting the result.
    fn warn(&self, _message: &str) {}

    /// Something that the user may like to know before waiting, such as the size of a large file.
    fn inform(&self, _message: &str) {}

    /// Whether the work should stop, with [`Error::Cancelled`]. A job in a folder can be resumed afterwards.
    fn is_cancelled(&self) -> bool {
        false
    }
}

/// How far a task has got.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Status<'a> {
    /// What is being done, such as "Simulating".
    pub task: &'a str,
    /// The share that is done, from 0 to 1.
    pub share: f64,
    /// The rest, at the pace so far.
    pub time_left: Duration,
}

/// Does `work` under the eyes of `observer`, on as many threads as rayon would use here.
pub fn observe<T: Send>(observer: Arc<dyn Observer>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    observe_on(rayon::current_num_threads(), observer, work)
}

/// As [`observe`], on so many `threads`, or one a core if that is 0.
pub fn observe_on<T: Send>(
    threads: usize,
    observer: Arc<dyn Observer>,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    // The work gets threads of its own, so that all of it finds its observer and no other work does.
    let watch = Arc::new(Watch { observer, task: Mutex::new(None), has_part: AtomicBool::new(false) });
    let introduce = move |_| WATCH.with(|own| drop(own.set(watch.clone())));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK).start_handler(introduce).build();
    pool.map_err(|cause| Error::parameter("threads", format!("cannot be started ({cause}); use fewer")))?.install(work)
}

/// The bytes of a thread's stack: those of a main thread, where unobserved work runs.
const STACK: usize = 8 << 20;

struct Watch {
    observer: Arc<dyn Observer>,
    /// The outermost task, and whether one of its parts may speak for it.
    task: Mutex<Option<Arc<Count>>>,
    has_part: AtomicBool,
}

impl Watch {
    fn task(&self) -> MutexGuard<'_, Option<Arc<Count>>> {
        self.task.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

thread_local! {
    static WATCH: OnceCell<Arc<Watch>> = const { OnceCell::new() };
}

fn watch() -> Option<Arc<Watch>> {
    WATCH.with(|watch| watch.get().cloned())
}

/// Tells the observer, if there is one, of something that the user should know.
pub fn warn(message: impl Display) {
    if let Some(watch) = watch() {
        watch.observer.warn(&message.to_string());
    }
}

/// Tells the observer, if there is one, of something that the user may like to know.
pub fn inform(message: impl Display) {
    if let Some(watch) = watch() {
        watch.observer.inform(&message.to_string());
    }
}

/// How long a task may be silent before its parts speak for it.
const PATIENCE: Duration = Duration::from_secs(2);

struct Count {
    task: String,
    steps: u64,
    done: AtomicU64,
    skipped: AtomicU64,
    start: Instant,
}

impl Count {
    /// `None` until a step has shown the pace.
    fn status(&self) -> Option<Status<'_>> {
        let done = Some(self.done.load(Relaxed)).filter(|&done| done > 0)?;
        let left = self.steps.saturating_sub(done + self.skipped.load(Relaxed)) as f64;
        let time_left = Duration::try_from_secs_f64(self.start.elapsed().as_secs_f64() * left / done as f64);
        let share = 1.0 - left / self.steps.max(1) as f64;
        Some(Status { task: &self.task, share, time_left: time_left.unwrap_or(Duration::MAX) })
    }
}

/// The count of a task's steps, which ends the task when dropped. Only the outermost task is reported, unless its
/// first step is long; any can be cancelled.
pub struct Progress {
    count: Arc<Count>,
    watch: Option<Arc<Watch>>,
    rank: Rank,
}

enum Rank {
    Outermost,
    /// The one part, at any time, that speaks for this outermost task.
    Part(Arc<Count>),
    Silent,
}

impl Progress {
    /// Starts a `task` of so many `steps`, which should take about as long as one another.
    pub fn start(task: impl Into<String>, steps: u64) -> Self {
        let (watch, [done, skipped]) = (watch(), [0, 0].map(AtomicU64::new));
        let count = Arc::new(Count { task: task.into(), steps, done, skipped, start: Instant::now() });
        let rank = watch.as_ref().map_or(Rank::Silent, |watch| match &mut *watch.task() {
            Some(_) if watch.has_part.swap(true, Relaxed) => Rank::Silent,
            Some(outermost) => Rank::Part(outermost.clone()),
            none => {
                *none = Some(count.clone());
                Rank::Outermost
            }
        });
        Self { count, watch, rank }
    }

    /// Counts so many `steps` as done; an error if the work is to stop.
    pub fn advance(&self, steps: u64) -> Result<()> {
        let Some(watch) = &self.watch else { return Ok(()) };
        match &self.rank {
            Rank::Outermost if steps > 0 => {
                self.count.done.fetch_add(steps, Relaxed);
                self.count.status().into_iter().for_each(|status| watch.observer.progress(status));
            }
            Rank::Part(whole) => {
                self.count.done.fetch_add(steps, Relaxed);
                if whole.start.elapsed() >= PATIENCE {
                    let task = format!("{} (step 1 of {}): {}", whole.task, whole.steps, self.count.task);
                    let own = || self.count.status().map(|status| Status { task: &task, ..status });
                    whole.status().or_else(own).into_iter().for_each(|status| watch.observer.progress(status));
                }
            }
            _ => {}
        }
        if watch.observer.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Counts `steps` that an earlier run did, and that say nothing of the pace.
    pub fn skip(&self, steps: u64) {
        self.count.skipped.fetch_add(steps, Relaxed);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        match (&self.watch, &self.rank) {
            (Some(watch), Rank::Outermost) => {
                watch.observer.task_ended();
                *watch.task() = None;
            }
            (Some(watch), Rank::Part(_)) => watch.has_part.store(false, Relaxed),
            _ => {}
        }
    }
}
