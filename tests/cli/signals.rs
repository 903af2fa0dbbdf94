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

fn stop_when(desk: &Desk, arguments: &str, signal: &str, is_ready: impl Fn() -> bool) -> Option<i32> {
    let mut run = Running(desk.command(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    while !is_ready() {
        assert!(run.0.try_wait().unwrap().is_none(), "grundy {arguments} ended by itself");
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {}", run.0.id())]).status().unwrap().success());
    run.0.wait().unwrap().code()
}

#[test]
fn a_signal_saves_the_checkpoint() {
    let desk = Desk::new();
    for (signal, status) in [("INT", 130), ("TERM", 143)] {
        let stats = format!("stats 0.6 --checkpoint {signal}");
        assert_eq!(stop_when(&desk, &format!("{stats} -n 1e15"), signal, || desk.path(signal).exists()), Some(status));
        assert_eq!(desk.json(&format!("{stats} -n 3e6")), desk.json("stats 0.6 -n 3e6"));
    }
}

#[test]
fn a_killed_table_goes_on_and_is_readable_meanwhile() {
    let desk = Desk::new();
    let stored = || {
        Some(desk.run("verify t.grundy --sample 1 --json")).filter(|run| run.status != 2).map_or(0, |run| {
            assert_eq!(run.status, 0, "{}", run.stdout);
            serde_json::from_str::<serde_json::Value>(&run.stdout).unwrap()["last_heap"].as_u64().unwrap()
        })
    };
    assert_eq!(stop_when(&desk, "table 0.6 -n 1e8 -o t.grundy -j 1", "KILL", || stored() > 20_000), None);
    let last_heap = stored() + 1000;
    desk.ok(&format!("table 0.6 -n {last_heap} -o t.grundy"));
    assert_eq!(desk.json("compare t.grundy 0.6")["last_heap"], last_heap);
    desk.ok("compare t.grundy 0.6");
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let desk = Desk::new();
    let mut child = desk.command("table kayles -n 1e15").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "0 0");
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(141), &[][..]));
}
