//! Signals that ask the run to stop.
//!
//! Until they are caught they end the process at once. Afterwards they cancel the work, which saves
//! what it has. Work that waits for input or for a reader never sees that, so a watchdog thread
//! ends it.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Once};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

/// The watchdog looks this often. It ends a run that has been stuck for this many looks in a row.
const LOOK_INTERVAL: Duration = Duration::from_millis(100);
const STUCK_LOOKS: u32 = 8;
const WATCHDOG_STACK: usize = 64 << 10;

/// Whether the run has work to save, or files to clear away.
static MUST_WIND_UP: AtomicBool = AtomicBool::new(false);
/// The threads that are writing to standard output or standard error.
static PRINTING: AtomicUsize = AtomicUsize::new(0);

pub struct Signals {
    pub cancel: Arc<AtomicBool>,
    received: Arc<AtomicUsize>,
    catching: Once,
}

impl Signals {
    pub fn new() -> Self {
        Self { cancel: Arc::default(), received: Arc::default(), catching: Once::new() }
    }

    /// From now on a signal leaves the run all the time that it needs to wind up, unless it is
    /// stuck in printing.
    pub fn catch(&self) {
        MUST_WIND_UP.store(true, Ordering::SeqCst);
        self.catch_briefly();
    }

    /// From now on a signal leaves the run a moment to end by itself. A second SIGINT ends it at
    /// once.
    pub fn catch_briefly(&self) {
        self.catching.call_once(|| {
            // If a handler cannot be set, the signal ends the process, which the files survive too.
            let _ =
                flag::register_conditional_shutdown(SIGINT, 128 + SIGINT, Arc::clone(&self.cancel));
            for signal in [SIGINT, SIGTERM].into_iter().chain(hangup()) {
                let _ = flag::register_usize(signal, Arc::clone(&self.received), signal as usize);
                let _ = flag::register(signal, Arc::clone(&self.cancel));
            }
            let received = Arc::clone(&self.received);
            // The work can go on without a watchdog.
            let _ = std::thread::Builder::new()
                .stack_size(WATCHDOG_STACK)
                .spawn(move || end_if_stuck(&received));
        });
    }

    /// The signal that cancelled the work, or 0.
    pub fn received(&self) -> u8 {
        self.received.load(Ordering::SeqCst) as u8
    }
}

/// Runs `print`, which may wait for a reader for ever. Work is saved before its result is printed.
pub fn while_printing<T>(print: impl FnOnce() -> T) -> T {
    PRINTING.fetch_add(1, Ordering::SeqCst);
    let outcome = print();
    PRINTING.fetch_sub(1, Ordering::SeqCst);
    outcome
}

fn end_if_stuck(received: &AtomicUsize) {
    let mut stuck_looks = 0;
    while stuck_looks < STUCK_LOOKS {
        std::thread::sleep(LOOK_INTERVAL);
        let is_winding_up =
            MUST_WIND_UP.load(Ordering::SeqCst) && PRINTING.load(Ordering::SeqCst) == 0;
        let is_stuck = received.load(Ordering::SeqCst) != 0 && !is_winding_up;
        stuck_looks = if is_stuck { stuck_looks + 1 } else { 0 };
    }
    // The usual exit would flush standard output, and wait too.
    low_level::exit(128 + received.load(Ordering::SeqCst) as c_int);
}

/// SIGHUP, unless the run was started to outlive its terminal, as by `nohup`. A handler would undo
/// that.
#[cfg(unix)]
fn hangup() -> Option<c_int> {
    use std::io::{IsTerminal, stderr, stdout};

    use signal_hook::consts::SIGHUP;

    let is_ignored = match ignored_signals() {
        Some(mask) => mask >> (SIGHUP - 1) & 1 == 1,
        // `nohup` takes both streams off the terminal.
        None => !stdout().is_terminal() && !stderr().is_terminal(),
    };
    (!is_ignored).then_some(SIGHUP)
}

#[cfg(not(unix))]
fn hangup() -> Option<c_int> {
    None
}

/// A bit for each signal that this process ignores. Only Linux tells.
#[cfg(unix)]
fn ignored_signals() -> Option<u128> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    u128::from_str_radix(mask.trim(), 16).ok()
}
