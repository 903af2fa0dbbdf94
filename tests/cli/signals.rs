//! Runs that are stopped from outside. They wait for files and never for the clock.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use super::Desk;

/// A run that is killed if its test fails.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

impl Running {
    fn wait_until(&mut self, is_ready: impl Fn() -> bool) {
        while !is_ready() {
            assert!(self.0.try_wait().unwrap().is_none(), "grundy ended by itself");
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    }

    fn send(&self, signal: &str) {
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -{signal} {}", self.0.id())])
                .status()
                .unwrap()
                .success()
        );
    }

    fn stop(mut self, signal: &str) -> Option<i32> {
        self.send(signal);
        self.0.wait().unwrap().code()
    }
}

fn stop_when(
    desk: &Desk,
    arguments: &str,
    signal: &str,
    is_ready: impl Fn() -> bool,
) -> Option<i32> {
    let mut run = Running(
        desk.command(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap(),
    );
    run.wait_until(is_ready);
    run.stop(signal)
}

/// Starts a run that saves to `c.state`, through `env` with this option.
#[cfg(target_os = "linux")]
fn start_saving(desk: &Desk, option: &str) -> Running {
    let arguments = [
        option,
        env!("CARGO_BIN_EXE_grundy"),
        "stats",
        "0.6",
        "-n",
        "1e15",
        "--checkpoint",
        "c.state",
    ];
    let mut command = Command::new("env");
    let mut run = Running(
        command.args(arguments).current_dir(desk.path("")).stderr(Stdio::null()).spawn().unwrap(),
    );
    run.wait_until(|| desk.path("c.state").exists());
    run
}

#[cfg(target_os = "linux")]
#[test]
fn a_hangup_saves_the_checkpoint_unless_it_is_ignored() {
    let desk = Desk::new();
    assert_eq!(start_saving(&desk, "--default-signal=HUP").stop("HUP"), Some(129));
    assert_eq!(desk.json("stats 0.6 -n 3e6 --checkpoint c.state"), desk.json("stats 0.6 -n 3e6"));

    let desk = Desk::new();
    let run = start_saving(&desk, "--ignore-signal=HUP");
    let status = std::fs::read_to_string(format!("/proc/{}/status", run.0.id())).unwrap();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:")).unwrap();
    assert_eq!(
        u64::from_str_radix(ignored.trim(), 16).unwrap() & 1,
        1,
        "SIGHUP is no longer ignored"
    );
    run.send("HUP");
    assert_eq!(run.stop("TERM"), Some(143));
}

#[cfg(target_os = "linux")]
#[test]
fn one_signal_ends_a_run_that_waits_for_a_reader() {
    let desk = Desk::new();
    let mut run = Running(
        desk.command("sweep subsets:1..20 -j 1 --json -o s.csv")
            .stdout(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    std::io::Read::read_exact(run.0.stdout.as_mut().unwrap(), &mut [0]).unwrap();
    // With one thread, a sweep sleeps only when the pipe is full.
    let stat = format!("/proc/{}/stat", run.0.id());
    run.wait_until(|| std::fs::read_to_string(&stat).unwrap().contains(") S "));
    assert_eq!(run.stop("TERM"), Some(143));
    assert!(desk.read("s.csv").ends_with(b"\n"));
}

#[test]
fn a_signal_saves_the_checkpoint() {
    let desk = Desk::new();
    for (signal, status) in [("INT", 130), ("TERM", 143)] {
        let stats = format!("stats 0.6 --checkpoint {signal}");
        assert_eq!(
            stop_when(&desk, &format!("{stats} -n 1e15"), signal, || desk.path(signal).exists()),
            Some(status)
        );
        assert_eq!(desk.json(&format!("{stats} -n 3e6")), desk.json("stats 0.6 -n 3e6"));
    }
}

#[test]
fn a_killed_table_goes_on_and_is_readable_meanwhile() {
    let desk = Desk::new();
    let stored = || {
        Some(desk.run("verify t.grundy --sample 1 --json")).filter(|run| run.status != 2).map_or(
            0,
            |run| {
                assert_eq!(run.status, 0, "{}", run.stdout);
                serde_json::from_str::<serde_json::Value>(&run.stdout).unwrap()["last_heap"]
                    .as_u64()
                    .unwrap()
            },
        )
    };
    assert_eq!(
        stop_when(&desk, "table 0.6 -n 1e8 -o t.grundy -j 1", "KILL", || stored() > 20_000),
        None
    );
    let last_heap = stored() + 1000;
    desk.ok(&format!("table 0.6 -n {last_heap} -o t.grundy"));
    assert_eq!(desk.json("compare t.grundy 0.6")["last_heap"], last_heap);
    desk.ok("compare t.grundy 0.6");
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let desk = Desk::new();
    let mut child = desk
        .command("table kayles -n 1e15")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    assert_eq!(
        BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(),
        "0 0"
    );
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(141), &[][..]));
}
