//! One call from Python. The work runs on threads of its own, without the interpreter's lock, while the
//! caller's thread watches for Ctrl-C, shows progress, and runs the user's model.
//!
//! So a model runs where it was handed over, with that thread's CUDA device, autocast and debugger.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};

use nerode::{Budget, OracleError, RunOptions, Stop};
use pyo3::exceptions::{PyKeyboardInterrupt, PyRuntimeError};
use pyo3::prelude::*;

use crate::error::exception;
use crate::options::parse;

/// How often the caller's thread looks at signals and progress.
const TICK: Duration = Duration::from_millis(50);
/// As on the main thread of the command line.
const STACK_BYTES: usize = 8 << 20;

type Task = Box<dyn FnOnce(Python<'_>) -> PyResult<()> + Send>;
/// The phase, the amount done, the total and the unit.
type Progress = (String, u64, Option<u64>, String);

enum Message {
    Run(Task),
    /// The work has ended.
    Wake,
}

/// The way from a job's threads to the caller's.
#[derive(Clone)]
pub struct Caller(mpsc::Sender<Message>);

impl Caller {
    /// Runs `task` on the caller's thread. If it raises, the session takes the exception, and to the job
    /// this looks like an interruption.
    pub fn call<T: Send + 'static>(
        &self,
        task: impl FnOnce(Python<'_>) -> PyResult<T> + Send + 'static,
    ) -> Result<T, OracleError> {
        let (reply, answer) = mpsc::sync_channel(1);
        let task = move |py: Python<'_>| task(py).map(|value| drop(reply.send(value)));
        drop(self.0.send(Message::Run(Box::new(task))));
        answer.recv().map_err(|_| OracleError::Stopped(Stop::Interrupted))
    }
}

#[pyclass(frozen, module = "nerode._native")]
pub struct Session {
    budget: Budget,
    /// Its own, since rayon's global pool does not survive a fork.
    pool: rayon::ThreadPool,
    caller: Caller,
    /// Taken away when a job is left to end by itself, so that its questions fail.
    inbox: Mutex<Option<mpsc::Receiver<Message>>>,
    latest: Arc<Mutex<Option<Progress>>>,
    listener: Option<Py<PyAny>>,
    interrupted: AtomicBool,
}

#[pymethods]
impl Session {
    /// `options` are the job's `threads` and `time_limit`.
    #[new]
    fn new(options: &str, listener: Option<Py<PyAny>>) -> PyResult<Self> {
        let run: RunOptions = parse(options)?;
        let (latest, (sender, inbox)) = (Arc::new(Mutex::new(None)), mpsc::channel());
        let mut budget = run.limited(&Budget::default()).map_err(exception)?;
        if listener.is_some() {
            let latest = latest.clone();
            budget = budget.with_listener(move |nerode::Progress { phase, done, total, unit }| {
                *lock(&latest) = Some((phase.to_owned(), done, total, unit.to_owned()));
            });
        }
        // A job with a number of threads starts them itself.
        let threads = if run.threads.is_some() { 1 } else { 0 };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
        Ok(Self {
            budget,
            pool: pool.map_err(|error| PyRuntimeError::new_err(error.to_string()))?,
            caller: Caller(sender),
            inbox: Mutex::new(Some(inbox)),
            latest,
            listener,
            interrupted: AtomicBool::new(false),
        })
    }

    /// Whether Ctrl-C was pressed.
    #[getter]
    fn interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    /// Whether the time is up, or Ctrl-C was pressed.
    #[getter]
    fn stopped(&self) -> bool {
        self.budget.check().is_err()
    }

    /// Asks the job to finish with what it has, as Ctrl-C does.
    fn interrupt(&self) {
        self.interrupted.store(true, Ordering::Relaxed);
        self.budget.canceller().cancel();
    }
}

impl Session {
    pub fn caller(&self) -> Caller {
        self.caller.clone()
    }

    /// Runs `work` to its end, or until a second Ctrl-C.
    pub fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Budget) -> nerode::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let inbox = lock(&self.inbox).take();
        let mut inbox =
            inbox.ok_or_else(|| PyRuntimeError::new_err("the session is in use, or has ended"))?;
        let (budget, caller, (finish, finished)) = (self.budget.clone(), self.caller(), mpsc::channel());
        self.pool.spawn(move || {
            drop(finish.send(catch_unwind(AssertUnwindSafe(|| work(&budget)))));
            drop(caller.0.send(Message::Wake));
        });
        let (mut failure, mut shown) = (None, Instant::now());
        let outcome = loop {
            let waiting = &mut inbox;
            let step = match py.detach(move || waiting.recv_timeout(TICK)) {
                Ok(Message::Wake) => break finished.recv().expect("the outcome is sent first"),
                Ok(Message::Run(task)) if failure.is_none() => task(py),
                _ => Ok(()),
            };
            match step.and_then(|()| self.attend(py, &mut shown)) {
                Ok(()) => {}
                Err(error) if !error.is_instance_of::<PyKeyboardInterrupt>(py) => {
                    self.budget.canceller().cancel();
                    failure.get_or_insert(error);
                }
                Err(error) if self.interrupted() => return Err(error),
                Err(_) => self.interrupt(),
            }
        };
        *lock(&self.inbox) = Some(inbox);
        match (failure, outcome.unwrap_or_else(|panic| resume_unwind(panic))) {
            (Some(failure), _) => Err(failure),
            (None, Err(_)) if self.interrupted() => Err(PyKeyboardInterrupt::new_err(())),
            (None, outcome) => outcome.map_err(exception),
        }
    }

    /// Runs the handlers of signals, and passes on the latest progress once a tick.
    fn attend(&self, py: Python<'_>, shown: &mut Instant) -> PyResult<()> {
        py.check_signals()?;
        let Some(listener) = self.listener.as_ref().filter(|_| shown.elapsed() >= TICK) else {
            return Ok(());
        };
        *shown = Instant::now();
        let progress = lock(&self.latest).take();
        progress.map_or(Ok(()), |progress| listener.call1(py, progress).map(drop))
    }
}

/// No panic can leave these values half changed.
pub fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
