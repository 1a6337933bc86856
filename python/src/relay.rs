//! Long work without the GIL, while the calling thread shows its progress and listens for Ctrl-C.

use crate::errors::raised;
use metamdp::observer::{self, Observer, Status};
use pyo3::{exceptions::PyRuntimeError, prelude::*};
use std::{
    mem,
    sync::{
        Arc, Mutex, MutexGuard, OnceLock, PoisonError,
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

const TICK: Duration = Duration::from_millis(50);
/// The bytes of a main thread's stack.
const STACK: usize = 8 << 20;

#[derive(Default)]
pub struct Relay {
    news: Mutex<News>,
    /// The first exception, which cancels the work and is then raised again.
    exception: OnceLock<PyErr>,
}

/// What Python has yet to hear.
#[derive(Default)]
struct News {
    /// The task, the share that is done, and the seconds left.
    status: Option<(String, f64, f64)>,
    warnings: Vec<String>,
    notes: Vec<String>,
}

impl Relay {
    pub fn new() -> Arc<Self> {
        Arc::default()
    }

    /// Keeps an `exception` to raise, and gives the error that ends the work.
    pub fn keep(&self, exception: PyErr) -> metamdp::Error {
        self.exception.get_or_init(|| exception);
        metamdp::Error::Cancelled
    }

    /// Raises any exception that was kept.
    pub fn raise(&self, py: Python<'_>) -> PyResult<()> {
        self.exception.get().map_or(Ok(()), |exception| Err(exception.clone_ref(py)))
    }

    /// Does `work` on another thread, and calls `watch` with the news on this one.
    pub fn run<T: Send>(&self, watch: &Bound<'_, PyAny>, work: impl FnOnce() -> T + Send) -> PyResult<T> {
        let (py, watch) = (watch.py(), watch.as_unbound());
        let end = py.detach(|| {
            thread::scope(|scope| {
                let (working, ended) = mpsc::channel::<()>();
                let worker = thread::Builder::new().stack_size(STACK).spawn_scoped(scope, move || {
                    let _until_the_end = working;
                    work()
                })?;
                while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                    self.tell(watch);
                }
                self.tell(watch);
                worker.join().map_err(|_| PyRuntimeError::new_err("metamdp has a fault; please report this call"))
            })
        });
        self.raise(py).and(end)
    }

    /// As [`run`](Self::run), for work that has no observer yet.
    pub fn observe<T: Send>(
        self: &Arc<Self>,
        watch: &Bound<'_, PyAny>,
        work: impl FnOnce() -> metamdp::Result<T> + Send,
    ) -> PyResult<T> {
        self.run(watch, || observer::observe_on(0, self.clone(), work))?.map_err(raised)
    }

    fn tell(&self, watch: &Py<PyAny>) {
        let News { status, warnings, notes } = mem::take(&mut *self.news());
        Python::attach(|py| {
            if let Err(exception) = py.check_signals().and_then(|()| watch.call1(py, (status, warnings, notes))) {
                self.keep(exception);
            }
        });
    }

    fn news(&self) -> MutexGuard<'_, News> {
        self.news.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observer for Relay {
    fn progress(&self, status: Status<'_>) {
        self.news().status = Some((status.task.into(), status.share, status.time_left.as_secs_f64()));
    }

    fn warn(&self, message: &str) {
        self.news().warnings.push(message.into());
    }

    fn inform(&self, message: &str) {
        self.news().notes.push(message.into());
    }

    fn is_cancelled(&self) -> bool {
        self.exception.get().is_some()
    }
}
