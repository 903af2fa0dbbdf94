//! Ending with a message at a limit that the library cannot see coming: one of the system's, or
//! `--time` while an input is read.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use signal_hook::low_level;

use super::output::note;

const ERROR_STATUS: i32 = 2;
/// Reading may outlast `--time` by this much, so that even no time at all is enough for a small
/// input.
const READING_GRACE: Duration = Duration::from_secs(1);
const TIMER_STACK: usize = 64 << 10;

/// Makes running into one of the system's limits an error like any other.
pub fn report_system_limits() {
    #[cfg(unix)]
    {
        use std::sync::Arc;
        use std::sync::atomic::AtomicBool;

        use signal_hook::consts::{SIGABRT, SIGXFSZ};
        use signal_hook::flag;

        // A file that outgrows its limit then fails to be written.
        let _ = flag::register(SIGXFSZ, Arc::default());
        // When an allocation fails, Rust says so and aborts. The files survive that as they do a
        // kill.
        let always = Arc::new(AtomicBool::new(true));
        let _ = flag::register_conditional_shutdown(SIGABRT, ERROR_STATUS, always);
    }
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        // Rust panics in a thread that has started, and finds no memory for the stack of its signal
        // handlers.
        if panic
            .payload()
            .downcast_ref::<String>()
            .is_some_and(|message| message.contains("alternative stack"))
        {
            fail("the system has no memory for another thread\nhint: lower -j");
        }
        usual_hook(panic);
    }));
}

/// Runs `read`, which has nothing to save, and ends the process if that outlasts `time`.
/// Also returns what is left of the time.
pub fn read_within<T>(time: Option<Duration>, read: impl FnOnce() -> T) -> (T, Option<Duration>) {
    let Some(time) = time else { return (read(), None) };
    let start = Instant::now();
    let (_reading, finished) = mpsc::channel::<()>();
    let timer = move || {
        if finished.recv_timeout(time.saturating_add(READING_GRACE))
            == Err(RecvTimeoutError::Timeout)
        {
            fail("the time ran out while the game was being read\nhint: raise --time");
        }
    };
    // The reading can go on without a timer.
    let _ = std::thread::Builder::new().stack_size(TIMER_STACK).spawn(timer);
    let outcome = read();
    (outcome, Some(time.saturating_sub(start.elapsed())))
}

fn fail(problem: &str) -> ! {
    note(format_args!("error: {problem}"));
    low_level::exit(ERROR_STATUS)
}
