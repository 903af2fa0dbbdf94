//! Runs that are stopped from outside. They wait for files and never for the clock.

use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use super::Desk;

/// A run that is killed if its test fails.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

impl Running {
    pub fn wait_until(&mut self, is_ready: impl Fn() -> bool) {
        while !is_ready() {
            assert!(self.0.try_wait().unwrap().is_none(), "grundy ended by itself");
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    }

    /// A bit for each signal, from this line of the process's status.
    fn signals(&self, line: &str) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.0.id())).unwrap();
        let mask = status.lines().find_map(|text| text.strip_prefix(line)).unwrap();
        u64::from_str_radix(mask.trim(), 16).unwrap()
    }

    pub fn send(&self, signal: &str) {
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -{signal} {}", self.0.id())])
                .status()
                .unwrap()
                .success()
        );
    }

    /// Returns the signal that the run died of, and what it said.
    pub fn stop(mut self, signal: &str) -> (Option<i32>, String) {
        self.send(signal);
        let mut said = String::new();
        self.0.stderr.take().unwrap().read_to_string(&mut said).unwrap();
        (self.0.wait().unwrap().signal(), said)
    }
}

/// Starts a run through `env`, whose `option` sets how signals are treated.
fn start_with(desk: &Desk, option: &str, arguments: &str) -> Running {
    let program = env!("CARGO_BIN_EXE_grundy");
    let mut command = desk.command_of("env", &format!("{option} '{program}' {arguments}"));
    Running(
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap(),
    )
}

pub fn start(desk: &Desk, arguments: &str) -> Running {
    start_with(desk, "--default-signal", arguments)
}

pub fn stop_when(
    desk: &Desk,
    arguments: &str,
    signal: &str,
    is_ready: impl Fn() -> bool,
) -> (Option<i32>, String) {
    let mut run = start(desk, arguments);
    run.wait_until(is_ready);
    run.stop(signal)
}

#[test]
fn a_signal_that_was_ignored_stays_so() {
    let desk = Desk::new();
    let mut run =
        start_with(&desk, "--ignore-signal=HUP,INT", "stats 0.6 -n 1e15 --checkpoint c.state");
    run.wait_until(|| desk.path("c.state").exists());
    run.send("HUP");
    run.send("INT");
    assert_eq!(run.signals("SigIgn:") & 0b11, 0b11);
    assert_eq!(run.stop("TERM").0, Some(15));
}

#[test]
fn one_signal_ends_a_run_that_waits_for_a_reader() {
    let desk = Desk::new();
    let mut run = start(&desk, "sweep subsets:1..20 -j 1 --json -o s.csv");
    run.0.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    // With one thread, a sweep sleeps only when the pipe is full.
    let stat = format!("/proc/{}/stat", run.0.id());
    run.wait_until(|| std::fs::read_to_string(&stat).unwrap().contains(") S "));
    let (signal, said) = run.stop("TERM");
    assert!(signal == Some(15) && desk.read("s.csv").ends_with(b"\n"), "{said}");
}

#[test]
fn a_signal_saves_the_checkpoint_and_then_kills() {
    let desk = Desk::new();
    for (name, number) in [("HUP", 1), ("INT", 2), ("TERM", 15)] {
        let stats = format!("stats 0.6 --checkpoint {name}");
        let (signal, said) =
            stop_when(&desk, &format!("{stats} -n 1e15"), name, || desk.path(name).exists());
        let reached = desk.json(&format!("info {name}"))["last_heap"].as_u64().unwrap();
        assert!(
            signal == Some(number)
                && said.contains(&format!("{name} holds the work up to heap {reached}.")),
            "{said}"
        );
        let further = format!("-n {}", reached + 100_000);
        assert_eq!(
            desk.json(&format!("{stats} {further}")),
            desk.json(&format!("stats 0.6 {further}"))
        );
    }
}

#[test]
fn a_run_that_saves_nothing_says_so() {
    let desk = Desk::new();
    desk.write("t.txt", "old");
    for arguments in [
        "table 0.6 -n 1e8 -o t.txt",
        "stats 0.6 -n 1e15",
        "solve nim -",
        "plot 0.6 -n 1e12 -o p.svg",
    ] {
        let mut run = start(&desk, arguments);
        // The handler of SIGHUP is the last to be set.
        while run.signals("SigCgt:") & 1 == 0 {
            assert!(run.0.try_wait().unwrap().is_none(), "{arguments}");
        }
        assert_eq!(
            run.stop("INT"),
            (Some(2), "Interrupted. Nothing new was saved.\n".into()),
            "{arguments}"
        );
    }
    assert!(desk.read("t.txt") == b"old" && std::fs::read_dir(desk.path("")).unwrap().count() == 1);
}

#[test]
fn a_stopped_list_keeps_its_lines_and_loses_no_older_file() {
    let desk = Desk::new();
    let all = desk.ok("list 0.6 --value 0 -n 1000");
    let has_all =
        || std::fs::read(desk.path(".l.txt.partial")).is_ok_and(|lines| lines == all.as_bytes());
    for (old, kept) in [(None, "l.txt"), (Some("1 0\n"), "l.txt"), (Some("notes\n"), "l.txt.part")]
    {
        old.iter().for_each(|old| desk.write("l.txt", old));
        let (_, said) = stop_when(&desk, "list 0.6 --value 0 --first 99 -o l.txt", "INT", has_all);
        assert!(said.contains(&format!("{kept} has the first 14 ")), "{said}");
        assert_eq!(desk.read(kept), all.as_bytes());
    }
    assert_eq!(desk.read("l.txt"), b"notes\n");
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
        stop_when(&desk, "table 0.6 -n 1e8 -o t.grundy -j 1", "KILL", || stored() > 20_000).0,
        Some(9)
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
