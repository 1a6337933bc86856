//! What the user sees on stderr while the work goes on: its progress and its warnings.

use crate::{
    files::text::printable,
    observer::{Observer, Status},
};
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use std::{
    fmt::Display,
    io::{self, IsTerminal, Write},
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

/// Work that ends sooner than this shows no progress.
const PATIENCE: Duration = Duration::from_secs(2);
/// The longest silence in a log.
const LONGEST_PAUSE: Duration = Duration::from_secs(300);
/// The steps of a full bar.
const FULL: u64 = 1000;

/// Shows a bar on a terminal, and elsewhere lines that come ever more slowly, so that a log stays short.
pub struct Terminal {
    start: Instant,
    shown: Mutex<Shown>,
}

struct Shown {
    bar: Option<ProgressBar>,
    /// The time since the start at which the next line is due.
    next_line: Duration,
}

impl Terminal {
    pub fn new() -> Self {
        Self { start: Instant::now(), shown: Mutex::new(Shown { bar: None, next_line: PATIENCE }) }
    }

    fn shown(&self) -> MutexGuard<'_, Shown> {
        self.shown.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observer for Terminal {
    fn progress(&self, Status { task, share, time_left }: Status<'_>) {
        let (elapsed, mut shown) = (self.start.elapsed(), self.shown());
        if elapsed < shown.next_line {
            return;
        }
        let message = format!("{task}: {:.0}%, about {} left", (100.0 * share).floor(), HumanDuration(time_left));
        if io::stderr().is_terminal() {
            let bar = shown.bar.get_or_insert_with(new_bar);
            bar.set_message(printable(&message).into_owned());
            bar.set_position((share * FULL as f64) as u64);
        } else {
            note(message);
            shown.next_line = elapsed + elapsed.min(LONGEST_PAUSE);
        }
    }

    fn task_ended(&self) {
        if let Some(bar) = self.shown().bar.take() {
            bar.finish_and_clear();
        }
    }

    fn warn(&self, message: &str) {
        self.inform(&format!("warning: {message}"));
    }

    fn inform(&self, message: &str) {
        let print = || note(super::spelling::respell(message));
        self.shown().bar.as_ref().map_or_else(print, |bar| bar.suspend(print));
    }
}

fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {msg}").unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(FULL).with_style(style)
}

/// Writes a line to stderr. If that fails there is nowhere left to say so.
pub fn note(line: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&line.to_string()));
}
