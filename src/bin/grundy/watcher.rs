//! Progress on standard error: a bar, or a line for a log. A thread of its own shows it from the
//! library's counters.

use std::io::{self, Write};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use grundy::reports::ProgressReport;
use grundy::{Forecast, Progress};
use indicatif::{ProgressBar, ProgressStyle};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::output::{note, rounded};

/// The counters are read this often at least. Work that ends sooner shows no bar.
const INTERVAL: Duration = Duration::from_millis(200);

/// Shows progress until it is dropped. The default one shows nothing.
#[derive(Default)]
pub struct Watcher(Option<(Sender<()>, JoinHandle<()>)>);

impl Watcher {
    /// A bar that clears itself.
    pub fn bar(progress: &Progress, unit: &'static str) -> Self {
        let mut bar = None;
        Self::start(progress, INTERVAL, move |report| {
            let bar = bar.get_or_insert_with(|| new_bar(report.total));
            let time = report
                .seconds_left
                .map_or_else(|| format!("{} so far", duration(report.seconds)), time_left);
            let parts = [Some(unit.into()), report.per_second.map(rate), Some(time)];
            bar.set_message(joined(parts));
            bar.set_position(report.done);
            // At the end of the line, the echo of Ctrl-C would wrap, and the bar could not be
            // cleared.
            let _ = io::stderr().write_all(b"\r");
        })
    }

    /// A line at each `interval`, as text or as JSON.
    pub fn log(progress: &Progress, unit: &'static str, interval: Duration, json: bool) -> Self {
        Self::start(progress, interval, move |report| {
            let line = Line { report, memory: resident_memory() };
            note(if json {
                serde_json::to_string(&line).unwrap_or_default()
            } else {
                line.text(unit)
            });
        })
    }

    fn start(
        progress: &Progress,
        interval: Duration,
        mut show: impl FnMut(ProgressReport) + Send + 'static,
    ) -> Self {
        let (stop, stopped) = mpsc::channel();
        let mut forecast = Forecast::new(progress);
        let start = Instant::now();
        let watch = move || {
            let mut due = interval;
            // The forecast gains from looks between those that are shown.
            let wait =
                |due: Duration| due.saturating_sub(start.elapsed()).min(INTERVAL).min(interval / 4);
            while stopped.recv_timeout(wait(due)) == Err(RecvTimeoutError::Timeout) {
                let report = forecast.look();
                if start.elapsed() >= due {
                    show(report);
                    // A process that was suspended does not make up for the lines that it missed.
                    due = due
                        .saturating_add(interval)
                        .max(start.elapsed().saturating_add(interval / 2));
                }
            }
        };
        // The work can go on unwatched.
        Self(std::thread::Builder::new().spawn(watch).ok().map(|thread| (stop, thread)))
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

/// A bar is cleared when it is dropped.
fn new_bar(total: Option<u64>) -> ProgressBar {
    let template =
        if total.is_some() { "{wide_bar} {human_pos} {msg}" } else { "{human_pos} {msg}" };
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    total.map_or_else(ProgressBar::no_length, ProgressBar::new).with_style(style)
}

#[derive(serde::Serialize)]
struct Line {
    #[serde(flatten)]
    report: ProgressReport,
    /// In bytes.
    memory: Option<u64>,
}

impl Line {
    fn text(&self, unit: &str) -> String {
        let report = &self.report;
        let of_total = report.total.map_or_else(String::new, |total| format!(" of {total}"));
        joined([
            Some(format!("{}: {}{of_total} {unit}", duration(report.seconds), report.done)),
            report.per_second.map(rate),
            report.rare_heaps.map(|count| format!("{count} rare")),
            report.max_value.map(|value| format!("largest value {value}")),
            self.memory.map(|bytes| format!("memory {}M", bytes.div_ceil(1 << 20))),
            report.seconds_left.map(time_left),
        ])
    }
}

fn resident_memory() -> Option<u64> {
    let process = sysinfo::get_current_pid().ok()?;
    let mut system = System::new();
    let memory_alone = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[process]), false, memory_alone);
    system.process(process).map(sysinfo::Process::memory)
}

fn joined(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn rate(per_second: f64) -> String {
    format!("{}/s", rounded(per_second))
}

fn time_left(seconds: f64) -> String {
    format!("{} left", duration(seconds))
}

/// A time in its two largest units.
fn duration(seconds: f64) -> String {
    const HOUR: u64 = 3600;
    const DAY: u64 = 24 * HOUR;
    const YEAR: u64 = 365 * DAY;
    let whole = seconds as u64;
    match whole {
        ..60 => format!("{seconds:.1}s"),
        60..HOUR => format!("{}m {:02}s", whole / 60, whole % 60),
        HOUR..DAY => format!("{}h {:02}m", whole / HOUR, whole % HOUR / 60),
        DAY..YEAR => format!("{}d {:02}h", whole / DAY, whole % DAY / HOUR),
        YEAR.. => format!("{} years", rounded(seconds / YEAR as f64)),
    }
}
