//! What every command runs in: the global options, the thread pool and signals.

use std::io::{self, IsTerminal};
use std::path::Path;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use grundy::{EngineChoice, Options, Progress};

use super::failure::{Result, usage};
use super::output::{print, warn, with_stdout, write_json};
use super::signals;
use super::units::{parse_interval, parse_memory, parse_threads};
use super::watcher::Watcher;

/// A thread's stack, which counts as private memory.
const STACK: usize = 1 << 20;
/// No more threads are started than can each have this much memory.
const MEMORY_PER_THREAD: u64 = 4 << 20;
/// However few the cores, since a sweep may be meant to run this many games side by side.
const THREADS_ALWAYS_GRANTED: usize = 16;

#[derive(clap::Args)]
#[command(next_help_heading = "Options of every command")]
pub struct GlobalOptions {
    /// Threads to use [default: all cores]
    #[arg(short = 'j', long, global = true, value_name = "K", value_parser = parse_threads)]
    #[arg(value_delimiter = ',', num_args = 1)]
    threads: Vec<usize>,
    /// auto: the fastest code that this CPU runs; avx2: no more than AVX2; portable: no optional
    /// CPU feature; reference: the definition
    #[arg(long, global = true, default_value = "auto", hide_possible_values = true)]
    engine: Engine,
    /// Cap on private memory, like 256M or 4G [default: half of what the system allows]
    #[arg(long, global = true, value_name = "SIZE", value_parser = parse_memory)]
    memory: Option<u64>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
    /// Print a line of progress on stderr this often, like 30s or 10m, on a terminal or not
    #[arg(long, global = true, value_name = "T", value_parser = parse_interval)]
    progress: Option<Duration>,
    /// Show no progress bar and no closing message
    #[arg(short, long, global = true)]
    quiet: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Engine {
    Auto,
    Avx2,
    Portable,
    Reference,
}

impl Engine {
    fn choice(self) -> Result<EngineChoice> {
        Ok(match self {
            Self::Auto => EngineChoice::Auto,
            Self::Avx2 if EngineChoice::Avx2.kernel() == "avx2" => EngineChoice::Avx2,
            Self::Avx2 => usage!("this CPU has no AVX2; leave out --engine"),
            Self::Portable => EngineChoice::Portable,
            Self::Reference => EngineChoice::Reference,
        })
    }
}

pub struct Context {
    pub options: Options,
    pub json: bool,
    pub quiet: bool,
    /// All that `--threads` listed. Only `bench` takes several.
    pub thread_counts: Vec<usize>,
    progress: Progress,
    /// Between the lines of `--progress`.
    log_interval: Option<Duration>,
    was_watched: AtomicBool,
}

impl Context {
    pub fn new(global: GlobalOptions, progress: Progress) -> Result<Self> {
        let options = Options::new()
            .memory(global.memory)
            .engine(global.engine.choice()?)
            .progress(progress.clone())
            .cancel(signals::catch(&progress));
        let threads = start_pool(global.threads.last().copied(), options.memory_limit())?;
        let options = options.threads(threads);

        let GlobalOptions { json, quiet, threads: thread_counts, progress: log_interval, .. } =
            global;
        Ok(Self {
            options,
            json,
            quiet,
            thread_counts,
            progress,
            log_interval,
            was_watched: AtomicBool::new(false),
        })
    }

    /// From now on a signal leaves the run the time to save `file`, or to clear it away. The work
    /// must not wait for input. A device or a pipe has nothing to save, and may wait for a reader.
    pub fn will_write(&self, file: &Path) {
        if file.is_file() || file.is_dir() || !file.exists() {
            signals::allow_winding_up();
        }
    }

    /// Does `work`, and shows its progress in `unit`: as lines if those were asked for, or else on
    /// a terminal as a bar.
    pub fn watch<T>(&self, unit: &'static str, work: impl FnOnce() -> T) -> T {
        self.was_watched.store(true, Ordering::Relaxed);
        let _watcher = match self.log_interval {
            Some(interval) => Watcher::log(&self.progress, unit, interval, self.json),
            None if self.quiet || !io::stderr().is_terminal() => Watcher::default(),
            None => Watcher::bar(&self.progress, unit),
        };
        work()
    }

    /// Like [`Self::watch`], for work that prints as it goes. On a terminal that is sign of
    /// progress enough.
    pub fn watch_printing<T>(&self, unit: &'static str, work: impl FnOnce() -> T) -> T {
        if io::stdout().is_terminal() && self.log_interval.is_none() {
            work()
        } else {
            self.watch(unit, work)
        }
    }

    pub fn warn_if_unwatched(&self) {
        if self.log_interval.is_some() && !self.was_watched.load(Ordering::Relaxed) {
            warn("--progress has no effect on this command");
        }
    }

    /// Prints a result as JSON or as text.
    pub fn print(
        &self,
        result: &impl serde::Serialize,
        text: impl FnOnce() -> String,
    ) -> Result<()> {
        if self.json { with_stdout(|out| write_json(out, result)) } else { print(text()) }
    }
}

/// Starts the global pool, of which this thread is one, and returns its size.
fn start_pool(wanted: Option<usize>, memory: u64) -> Result<usize> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    // An idle thread searches the whole pool for work, so far too many would cost time.
    let most = (2 * cores).max(THREADS_ALWAYS_GRANTED);
    let affordable = (memory / MEMORY_PER_THREAD).max(1) as usize;
    let threads = wanted.unwrap_or(cores).min(most).min(affordable);
    match rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .stack_size(STACK)
        .use_current_thread()
        .build_global()
    {
        Ok(()) => Ok(threads),
        Err(error) => usage!("{threads} threads could not be started ({error}); lower -j"),
    }
}
