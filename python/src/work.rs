//! Work that runs on other threads, while Python's thread waits for it without the GIL.
//!
//! Only the waiting thread touches Python. It wakes now and then to look for signals and to report
//! progress, and cancels the work if either raises an exception.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use grundy::{Forecast, Options, Progress};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::{Error, Outcome, exception, internal_error};

const SIGNAL_INTERVAL: Duration = Duration::from_millis(20);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
/// No more threads are started than can each have this much memory, as in the command.
const MEMORY_PER_THREAD: u64 = 4 << 20;
/// Work that gives many results pauses when this many wait to be taken.
const MOST_WAITING: usize = 64;

/// The pool of the latest work that ended, which spares a run of short calls the starting of
/// threads. It is locked only under the GIL, so never during a fork.
static IDLE_POOL: Mutex<Option<Pool>> = Mutex::new(None);

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn to_json(result: &impl serde::Serialize) -> String {
    serde_json::to_string(result).expect("the keys of a result are text")
}

/// The `threads`, `memory` and `progress` of a call. The callback takes JSON.
#[derive(FromPyObject)]
pub struct Limits {
    pub threads: Option<usize>,
    pub memory: Option<u64>,
    pub progress: Option<Py<PyAny>>,
}

impl Limits {
    /// Options that can be cancelled and watched.
    pub fn options(&self) -> Options {
        let options = Options::new()
            .memory(self.memory)
            .cancel(Arc::new(AtomicBool::new(false)))
            .progress(Progress::default());
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let affordable = (options.memory_limit() / MEMORY_PER_THREAD) as usize;
        options.threads(self.threads.unwrap_or_else(cores).min(affordable).max(1))
    }

    /// Does `work` within these limits.
    pub fn run<T: Send + 'static>(
        self,
        py: Python,
        work: impl FnOnce(&Options) -> Outcome<T> + Send + 'static,
    ) -> PyResult<T> {
        run(py, self.options(), self.progress, work)
    }
}

/// Does `work` under `options`, which came from [`Limits::options`].
pub fn run<T: Send + 'static>(
    py: Python,
    options: Options,
    callback: Option<Py<PyAny>>,
    work: impl FnOnce(&Options) -> Outcome<T> + Send + 'static,
) -> PyResult<T> {
    let mut started =
        Work::start(py, options, callback, |options, results| results.give(work(options)?))?;
    let result = started.next(py)?;
    started.next(py)?;
    result.ok_or_else(|| exception(grundy::Error::Interrupted))
}

/// Threads for one piece of work at a time. Rayon's global pool would hang in a forked child, which
/// has no threads.
struct Pool {
    threads: ThreadPool,
    process: u32,
}

impl Pool {
    fn take(_: Python, threads: usize) -> PyResult<Self> {
        let idle = lock(&IDLE_POOL).take();
        match idle {
            // Dropping it would wake threads that only the parent has.
            Some(pool) if pool.process != process::id() => std::mem::forget(pool),
            Some(pool) if pool.threads.current_num_threads() == threads => return Ok(pool),
            _ => {}
        }
        match ThreadPoolBuilder::new().num_threads(threads).build() {
            Ok(threads) => Ok(Self { threads, process: process::id() }),
            Err(error) => {
                Err(Error::new_err(format!("{threads} threads could not be started ({error})")))
            }
        }
    }

    fn give_back(self, _: Python) {
        *lock(&IDLE_POOL) = Some(self);
    }
}

enum Message<T> {
    Result(T),
    End(std::thread::Result<Outcome<()>>),
}

/// Where work puts its results.
pub struct Results<T>(SyncSender<Message<T>>);

impl<T> Results<T> {
    pub fn give(&self, result: T) -> Outcome<()> {
        self.0.send(Message::Result(result)).map_err(|_| grundy::Error::Interrupted)
    }
}

/// Work under way, with results of type `T`. Dropping it cancels the work.
pub struct Work<T> {
    /// `None` once the work has ended.
    running: Option<(Pool, Receiver<Message<T>>)>,
    cancel: Arc<AtomicBool>,
    forecast: Forecast,
    callback: Option<Py<PyAny>>,
    last_report: Instant,
}

impl<T: Send + 'static> Work<T> {
    pub fn start(
        py: Python,
        options: Options,
        callback: Option<Py<PyAny>>,
        work: impl FnOnce(&Options, &Results<T>) -> Outcome<()> + Send + 'static,
    ) -> PyResult<Self> {
        let pool = Pool::take(py, options.threads.unwrap_or(1))?;
        let cancel = options.cancel.clone().unwrap_or_default();
        let forecast = Forecast::new(&options.progress.clone().unwrap_or_default());
        let (sender, receiver) = sync_channel(MOST_WAITING);
        pool.threads.spawn(move || {
            let results = Results(sender);
            let outcome = catch_unwind(AssertUnwindSafe(|| work(&options, &results)));
            _ = results.0.send(Message::End(outcome));
        });
        Ok(Self {
            running: Some((pool, receiver)),
            cancel,
            forecast,
            callback,
            last_report: Instant::now(),
        })
    }

    /// The next result, or `None` if there are no more.
    pub fn next(&mut self, py: Python) -> PyResult<Option<T>> {
        if self.is_of_parent() {
            return Err(Error::new_err(
                "this work was started by the parent process; start it again in this one",
            ));
        }
        loop {
            match self.wait_briefly(py) {
                Some(Message::End(Ok(outcome))) => {
                    return outcome.map(|()| None).map_err(exception);
                }
                Some(Message::End(Err(panic))) => return Err(internal_error(&*panic)),
                message => {
                    if let Err(error) = py.check_signals().and_then(|()| self.report(py)) {
                        return self.stop(py).and(Err(error));
                    }
                    if let Some(Message::Result(result)) = message {
                        return Ok(Some(result));
                    }
                }
            }
        }
    }

    fn wait_briefly(&mut self, py: Python) -> Option<Message<T>> {
        let ended = Message::End(Ok(Ok(())));
        let Some((_, receiver)) = &mut self.running else { return Some(ended) };
        let message = match py.detach(move || receiver.recv_timeout(SIGNAL_INTERVAL)) {
            Ok(message) => message,
            Err(RecvTimeoutError::Timeout) => return None,
            Err(RecvTimeoutError::Disconnected) => ended,
        };
        if let Some((pool, _)) = self.running.take_if(|_| matches!(message, Message::End(_))) {
            pool.give_back(py);
        }
        Some(message)
    }

    fn report(&mut self, py: Python) -> PyResult<()> {
        if let Some(callback) =
            self.callback.as_ref().filter(|_| self.last_report.elapsed() >= PROGRESS_INTERVAL)
        {
            callback.call1(py, (to_json(&self.forecast.look()),))?;
            self.last_report = Instant::now();
        }
        Ok(())
    }

    /// Cancels the work, and waits until it has saved what it did. A second Ctrl-C ends the wait.
    pub fn stop(&mut self, py: Python) -> PyResult<()> {
        self.cancel.store(true, Ordering::Relaxed);
        while !self.is_of_parent() && !matches!(self.wait_briefly(py), Some(Message::End(_))) {
            py.check_signals()?;
        }
        Ok(())
    }
}

impl<T> Work<T> {
    fn is_of_parent(&self) -> bool {
        self.running.as_ref().is_some_and(|(pool, _)| pool.process != process::id())
    }
}

impl<T> Drop for Work<T> {
    fn drop(&mut self) {
        if self.is_of_parent() {
            // The parent's threads may have held a lock of the pool or the channel.
            std::mem::forget(self.running.take());
        } else if self.running.is_some() {
            self.cancel.store(true, Ordering::Relaxed);
        }
    }
}
