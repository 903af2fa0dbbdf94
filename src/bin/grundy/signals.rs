//! Signals that ask the run to stop.
//!
//! A signal cancels the work, which saves what it has. The run then says what was saved, and dies
//! of the signal, so that a shell's loop ends too. Work that waits for input or for a reader never
//! sees the signal, so a watchdog thread ends the run in its place.

use std::ffi::c_int;
use std::io::Write;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, mpsc};
use std::time::Duration;

use grundy::Progress;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

/// The watchdog looks this often.
const LOOK_INTERVAL: Duration = Duration::from_millis(100);
/// It ends a run that has been stuck for this many looks in a row, or a few if nothing can be lost.
const STUCK_LOOKS: u32 = 8;
const STUCK_LOOKS_WITHOUT_FILES: u32 = 2;
/// A SIGINT that comes sooner after the first is a copy of it, such as `timeout` sends.
const LOOKS_UNTIL_IMPATIENT: u32 = 4;
const SMALL_STACK: usize = 64 << 10;

/// The signal that cancelled the work, or 0.
static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
/// Whether the run has work to save, or files to clear away.
static MUST_WIND_UP: AtomicBool = AtomicBool::new(false);
/// The threads that are writing to standard output or standard error.
static PRINTING: AtomicUsize = AtomicUsize::new(0);

/// From now on a signal sets the flag that is returned. A second SIGINT ends the run at once.
pub fn catch(progress: &Progress) -> Arc<AtomicBool> {
    let cancel = Arc::<AtomicBool>::default();
    let progress = progress.clone();
    let is_impatient = Arc::<AtomicBool>::default();
    let impatience = Arc::clone(&is_impatient);
    let watchdog = move || {
        wait_until_stuck(&impatience);
        say_interrupted(&progress);
        die_if_signalled();
    };
    // Without a watchdog or a handler the signal ends the process, which the files survive too.
    if std::thread::Builder::new().stack_size(SMALL_STACK).spawn(watchdog).is_ok() {
        for signal in stopping_signals() {
            if signal == SIGINT {
                let _ = flag::register_conditional_default(signal, Arc::clone(&is_impatient));
            }
            let _ = flag::register_usize(signal, Arc::clone(&RECEIVED), signal as usize);
            let _ = flag::register(signal, Arc::clone(&cancel));
        }
    }
    cancel
}

/// From now on a signal leaves the run all the time that it needs, unless it is stuck in printing.
pub fn allow_winding_up() {
    MUST_WIND_UP.store(true, Ordering::SeqCst);
}

pub fn was_signalled() -> bool {
    RECEIVED.load(Ordering::SeqCst) != 0
}

/// Runs `print`, which may wait for a reader for ever.
pub fn while_printing<T>(print: impl FnOnce() -> T) -> T {
    PRINTING.fetch_add(1, Ordering::SeqCst);
    let outcome = print();
    PRINTING.fetch_sub(1, Ordering::SeqCst);
    outcome
}

/// Also sets `is_impatient`, a moment after the first signal.
fn wait_until_stuck(is_impatient: &AtomicBool) {
    let mut stuck_looks = 0;
    let mut looks_since_signal = 0;
    loop {
        std::thread::park_timeout(LOOK_INTERVAL);
        looks_since_signal += u32::from(was_signalled());
        is_impatient.store(looks_since_signal >= LOOKS_UNTIL_IMPATIENT, Ordering::SeqCst);
        let has_files = MUST_WIND_UP.load(Ordering::SeqCst);
        let is_winding_up = has_files && PRINTING.load(Ordering::SeqCst) == 0;
        stuck_looks = if was_signalled() && !is_winding_up { stuck_looks + 1 } else { 0 };
        if stuck_looks >= if has_files { STUCK_LOOKS } else { STUCK_LOOKS_WITHOUT_FILES } {
            return;
        }
    }
}

/// Says what was saved, unless standard error has no reader either.
pub fn say_interrupted(progress: &Progress) {
    let saved = match progress.saved() {
        None => "Nothing new was saved.".into(),
        Some(saved) if saved.can_be_resumed => {
            format!("{}. The same command goes on from there.", saved.description)
        }
        Some(saved) => format!("{}.", saved.description),
    };
    let (printed, has_printed) = mpsc::channel();
    let print = move || printed.send(writeln!(std::io::stderr(), "Interrupted. {saved}"));
    if std::thread::Builder::new().stack_size(SMALL_STACK).spawn(print).is_ok() {
        let _ = has_printed.recv_timeout(STUCK_LOOKS * LOOK_INTERVAL);
    }
}

/// Ends the process as the signal would have, if one came. Standard output is not flushed, since
/// that might wait.
pub fn die_if_signalled() {
    let signal = RECEIVED.load(Ordering::SeqCst) as c_int;
    if signal == 0 {
        return;
    }
    // The first process of a container cannot die of its own signal.
    if cfg!(unix) && std::process::id() != 1 {
        let _ = low_level::emulate_default_handler(signal);
    }
    low_level::exit(128 + signal);
}

/// A signal that the run was started to ignore, as by `nohup`, stays ignored.
#[cfg(unix)]
fn stopping_signals() -> Vec<c_int> {
    use std::io::{IsTerminal, stderr, stdout};

    use signal_hook::consts::SIGHUP;

    let ignored = ignored_signals();
    let is_ignored = |signal: c_int| match ignored {
        Some(mask) => mask >> (signal - 1) & 1 == 1,
        // `nohup` takes both streams off the terminal.
        None => signal == SIGHUP && !stdout().is_terminal() && !stderr().is_terminal(),
    };
    [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| !is_ignored(signal)).collect()
}

#[cfg(not(unix))]
fn stopping_signals() -> Vec<c_int> {
    vec![SIGINT, SIGTERM]
}

/// A bit for each signal that this process ignores. Only Linux tells.
#[cfg(unix)]
fn ignored_signals() -> Option<u128> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    u128::from_str_radix(mask.trim(), 16).ok()
}
