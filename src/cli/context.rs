//! What every command runs in: the global options, the thread pool, signals and the progress bar.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Once};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::arguments::{parse_memory, parse_threads};
use crate::engine::Config;
use crate::engine::kernel::Platform;
use crate::error::{At, Error, Result};
use crate::sequence::{Options, Sequence};

/// A thread's stack, which counts as private memory.
const STACK: u64 = 1 << 20;
/// No more threads are started than can each have this much memory.
const MEMORY_A_THREAD: u64 = 4 << 20;
/// The bar is drawn this often, so work that ends sooner shows none.
const BAR_INTERVAL: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
#[command(next_help_heading = "Options of every command")]
pub struct GlobalOptions {
    /// Threads to use [default: all cores]
    #[arg(short = 'j', long, global = true, value_name = "K", value_parser = parse_threads, value_delimiter = ',', num_args = 1)]
    threads: Vec<usize>,
    /// auto: the fastest code that this CPU runs; portable: no optional CPU feature; reference: the definition
    #[arg(long, global = true, default_value = "auto", hide_possible_values = true)]
    engine: EngineChoice,
    /// Cap on private memory, like 256M or 4G [default: half of the machine's]
    #[arg(long, global = true, value_name = "SIZE", value_parser = parse_memory)]
    memory: Option<u64>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
    /// Show no progress
    #[arg(short, long, global = true)]
    quiet: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum EngineChoice {
    Auto,
    Portable,
    Reference,
}

pub struct Context {
    pub config: Config,
    pub json: bool,
    pub quiet: bool,
    /// All that `--threads` listed. Only `bench` takes several.
    pub thread_counts: Vec<usize>,
    signal: Arc<AtomicUsize>,
    catching: Once,
}

impl Context {
    pub fn new(options: GlobalOptions) -> Result<Self> {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let memory = Options { threads: Some(1), memory: options.memory }.config().memory;
        let threads =
            options.threads.last().copied().unwrap_or_else(cores).min((memory / MEMORY_A_THREAD).max(1) as usize);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK as usize).use_current_thread();
        pool.build_global()
            .map_err(|error| Error::Limit(format!("{threads} threads could not be started ({error}); lower -j")))?;
        // A file that outgrows its limit is then an error to report, and not the end of the process.
        #[cfg(unix)]
        let _ = flag::register(signal_hook::consts::SIGXFSZ, Arc::default());

        let platform = if options.engine == EngineChoice::Auto { Platform::fastest() } else { Platform::portable() };
        let config = Config {
            by_definition: options.engine == EngineChoice::Reference,
            ..Config::new(platform, threads, memory)
        };
        let GlobalOptions { json, quiet, threads: thread_counts, .. } = options;
        Ok(Self { config, json, quiet, thread_counts, signal: Arc::default(), catching: Once::new() })
    }

    /// From now on SIGINT and SIGTERM cancel the work, so that it can be saved. A second SIGINT ends it at once.
    pub fn catch_signals(&self) {
        self.catching.call_once(|| {
            // If a handler cannot be set, the signal ends the process, which the files survive too.
            let _ = flag::register_conditional_shutdown(SIGINT, 128 + SIGINT, Arc::clone(&self.config.cancelled));
            for signal in [SIGINT, SIGTERM] {
                let _ = flag::register_usize(signal, Arc::clone(&self.signal), signal as usize);
                let _ = flag::register(signal, Arc::clone(&self.config.cancelled));
            }
        });
    }

    /// The signal that cancelled the work.
    pub fn signal(&self) -> u8 {
        self.signal.load(Ordering::SeqCst) as u8
    }

    /// A bar for `total` of `unit`, if known. It is shown on a terminal only.
    pub fn bar(&self, total: Option<u64>, unit: &str) -> Bar {
        if self.quiet || !io::stderr().is_terminal() {
            return Bar(ProgressBar::hidden());
        }
        self.catch_signals();
        let (bar, template) = match total {
            Some(total) => {
                (ProgressBar::new(total), format!("{{wide_bar}} {{human_pos}} {unit}, {{rate}}, {{eta}} left"))
            }
            None => (ProgressBar::no_length(), format!("{{human_pos}} {unit}, {{rate}}, {{elapsed}} so far")),
        };
        let style = ProgressStyle::with_template(&template).unwrap_or_else(|_| ProgressStyle::default_bar());
        Bar(bar.with_style(style.with_key(
            "rate",
            |state: &indicatif::ProgressState, out: &mut dyn std::fmt::Write| {
                let _ = write!(out, "{}/s", rounded(state.per_sec()));
            },
        )))
    }

    /// Shows the progress of `sequence` until the bar is dropped.
    pub fn watch(&self, sequence: &mut Sequence, last_heap: Option<u64>) -> Bar {
        let bar = self.bar(last_heap, "heaps");
        sequence.report_to(Arc::new(bar.reporter()));
        bar
    }

    /// Prints a result as JSON or as text.
    pub fn print(&self, json: impl FnOnce() -> serde_json::Value, text: impl FnOnce() -> String) -> Result<()> {
        if self.json { print(json()) } else { print(text()) }
    }
}

/// A progress bar that clears itself.
pub struct Bar(ProgressBar);

impl Bar {
    pub fn reporter(&self) -> impl Fn(u64) + Send + Sync + use<> {
        let (bar, last_tick) = (self.0.clone(), AtomicU64::new(0));
        move |done| {
            if bar.is_hidden() || bar.is_finished() {
                return;
            }
            let tick = bar.elapsed().div_duration_f64(BAR_INTERVAL) as u64;
            if last_tick.fetch_max(tick, Ordering::Relaxed) < tick {
                // Work that was resumed did not happen in the last instant.
                let is_first = bar.position() == 0;
                bar.set_position(done);
                if is_first {
                    bar.reset_eta();
                }
                // At the end of the line, the echo of Ctrl-C would wrap, and the bar could not be cleared.
                let _ = io::stderr().write_all(b"\r");
            }
        }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

pub const STDOUT: &str = "standard output";

pub fn print(result: impl Display) -> Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    writeln!(out, "{result}").and_then(|()| out.flush()).at(STDOUT)
}

/// Three digits and a metric prefix.
pub fn rounded(number: f64) -> String {
    let (scale, prefix) = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")]
        .into_iter()
        .find(|&(scale, _)| number >= scale)
        .unwrap_or((1.0, ""));
    let number = number / scale;
    format!("{number:.*}{prefix}", usize::from(number < 100.0) + usize::from(number < 10.0))
}

/// A game's notation, cut short if it is a long one.
pub fn short_name(game: &crate::Game) -> String {
    crate::number::excerpt(&game.to_string())
}
