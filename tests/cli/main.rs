//! The command line, as users and scripts see it.

mod bench;
mod brought;
mod checker;
mod checkpoints;
mod data;
mod defaults;
mod files;
mod graphs;
mod manual;
mod misere;
mod overwriting;
mod rules;
#[cfg(target_os = "linux")]
mod signals;
#[cfg(target_os = "linux")]
mod stopped_sweeps;
mod sweeps;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod systems;
mod tools;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

/// An empty folder to run commands in.
struct Desk(tempfile::TempDir);

struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// `arguments` are split as a shell would, and may end in `< FILE`.
    fn command(&self, arguments: &str) -> Command {
        self.command_of(env!("CARGO_BIN_EXE_grundy"), arguments)
    }

    fn command_of(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        let redirected =
            arguments.rsplit_once(" < ").filter(|(_, file)| !file.contains([' ', '\'']));
        let (arguments, input) =
            redirected.map_or((arguments, None), |(words, file)| (words, Some(file)));
        command.args(shlex::split(arguments).unwrap()).current_dir(self.0.path());
        input
            .into_iter()
            .for_each(|file| _ = command.stdin(fs::File::open(self.path(file)).unwrap()));
        command
    }

    fn run(&self, arguments: &str) -> Outcome {
        let output = self.command(arguments).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert!(!stderr.contains("panicked"), "grundy {arguments}: {stderr}");
        Outcome { status: output.status.code().unwrap(), stdout, stderr }
    }

    fn ok(&self, arguments: &str) -> String {
        let outcome = self.run(arguments);
        assert_eq!(outcome.status, 0, "grundy {arguments}: {}", outcome.stderr);
        outcome.stdout
    }

    fn json(&self, arguments: &str) -> Value {
        let outcome = self.run(&format!("--json {arguments}"));
        serde_json::from_str(&outcome.stdout)
            .unwrap_or_else(|_| panic!("grundy {arguments}: {}", outcome.stderr))
    }

    /// Runs `grundy-check --json`, and returns its status and its report.
    fn check(&self, arguments: &str) -> (i32, Value) {
        let mut command = self.command_of(env!("CARGO_BIN_EXE_grundy-check"), arguments);
        let output = command.arg("--json").output().unwrap();
        (output.status.code().unwrap(), serde_json::from_slice(&output.stdout).unwrap())
    }

    fn refuses(&self, arguments: &str, hint: &str) {
        let outcome = self.run(arguments);
        assert!(
            outcome.status == 2 && outcome.stderr.contains(hint),
            "grundy {arguments}: {} {}",
            outcome.status,
            outcome.stderr
        );
    }
}

#[test]
fn a_file_in_the_wrong_place_is_named_for_what_it_is() {
    let desk = Desk::new();

    desk.write("moves.txt", "1\n");
    desk.refuses("table rule:moves.txt -n 5", "rule:@FILE");
    desk.refuses("table sub:moves.txt -n 5", "sub:@FILE");
}

#[test]
fn bad_requests_name_the_cause_and_write_nothing() {
    let desk = Desk::new();
    for (arguments, hint) in [
        ("table 1 3 4 -n 5", "sub:1,3,4"),
        ("table kayles", "-n"),
        ("table kayles -n 1.5", "whole number"),
        ("table kayles -n 2^63", "2^63-1"),
        ("table kayles -n 5 --from 9 -o t.txt", "--from"),
        ("table kayles -n 5 --from 1 -o t.grundy", "heap 0"),
        ("table kayles -n 1e18 -o t.grundy", "disk space"),
        ("table kayles -n 5 -o no/t.grundy", "no/t.grundy"),
        ("table missing.grundy", "missing.grundy"),
        ("table sub:fibonacci -n 1e8 --memory 8M -o t.csv", "--memory"),
        ("stats sub:1..10^9,10^10 -n 1e9 --memory 8M", "--memory"),
        ("stats kayles -n 5 -j 1,2", "bench"),
        ("solve nim 100,200", "spaces"),
        ("solve nim", "no heaps"),
        ("solve 3 5 7", "name a game"),
        ("solve kayles 12 nim 5", "a + stands before"),
        ("sweep 'sub:1,{a}'", "--for"),
        ("sweep sub:1,a,b --for 'a in 2..4' --for 'b in 5..6'", "{a}"),
        ("solve nim 3 + 4.5e6 5", "heap or a game"),
        ("solve kayles 1e18 --moves 1e6 --memory 8M", "--memory"),
        ("sweep sub:2,3000001 -n 1e7 --memory 4M", "sub:2,3000001"),
        ("solve 0.6 1e18 --time 0.1s", "out of reach"),
        ("count nim --heaps 1e9 -n 1000", "--mod"),
        ("compare nim kayles", "-n"),
        ("plot kayles -n 5 -o t.gif", "FILE.png"),
        ("sweep 'sub:?'", "sub"),
        ("sweep 0.7 --shard 2/2", "I/K"),
    ] {
        desk.refuses(arguments, hint);
    }
    assert_eq!(fs::read_dir(desk.path("")).unwrap().count(), 0);
}

#[test]
fn engines_and_threads_print_the_same() {
    let desk = Desk::new();
    for command in [
        "table 0.161 -n 6000",
        "stats sub:primes -n 6000 --json",
        "solve 0.3F 90 + sub:3..14 77 --json",
    ] {
        let expected = desk.ok(&format!("{command} --engine reference"));
        for options in ["-j 1", "-j 7", "--engine portable"] {
            assert!(desk.ok(&format!("{command} {options}")) == expected, "{command} {options}");
        }
    }
}

#[test]
fn only_a_proof_exits_with_zero() {
    let desk = Desk::new();
    for (arguments, status, word) in [
        ("kayles", 0, "proved"),
        ("0.F6 -n 1900", 1, "observed"),
        ("0.6 -n 5000", 1, "none"),
        ("0.16 -n 800 --outcomes", 1, "observed"),
    ] {
        assert_eq!(desk.run(&format!("period {arguments}")).status, status, "{arguments}");
        assert_eq!(desk.json(&format!("period {arguments}"))["status"], word, "{arguments}");
    }
    assert_eq!(
        desk.json("period 0.137 --exceptions")["exceptions"],
        serde_json::json!([0, 14, 16, 17, 31, 34, 51])
    );
    assert_eq!(desk.json("period lasker --exceptions")["exceptions"], serde_json::json!([0]));
    assert_eq!(desk.json("solve sub:powers:2 1e18 --moves 0")["proved"], true);
}

#[test]
fn a_code_with_an_e_is_a_game_after_a_plus() {
    let desk = Desk::new();
    for code in ["0.E4", "0.e4", "4.E1", "0.3E3"] {
        let alone = desk.json(&format!("solve {code} 5"))["value"].clone();
        assert_eq!(
            desk.json(&format!("solve nim 3 + {code} 5"))["values"],
            serde_json::json!([3, alone]),
            "{code}"
        );
    }
    assert_eq!(desk.json("solve 0.E1 5 + 0.E4 5")["values"], serde_json::json!([4, 4]));
    assert_eq!(desk.json("solve nim 3 + 1.5e1 5")["values"], serde_json::json!([3, 15, 5]));
}

#[test]
fn positions_stream_from_standard_input() {
    let desk = Desk::new();
    desk.write("positions", "\u{feff}5 12\r\n\r\n# a comment\r\n2\t4 7\r\n10^18 1");
    assert_eq!(desk.ok("solve sub:2,5 - < positions"), "second\nfirst\nsecond\n");
    desk.write("positions", "1 2\n3 x\n");
    desk.refuses("solve nim - < positions", "line 2");
}

#[test]
fn a_position_is_answered_before_the_next_arrives() {
    use std::io::{BufRead, BufReader, Write};
    use std::process::Stdio;

    let desk = Desk::new();
    let mut child =
        desk.command("solve nim -").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (position, answer) in [("5\n", "first"), ("3 3 # é\r", "second"), ("\n1 2\n\n", "first")] {
        child.stdin.as_mut().unwrap().write_all(position.as_bytes()).unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), answer);
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn every_command_has_help_with_examples() {
    let desk = Desk::new();
    for command in [
        "table",
        "period",
        "stats",
        "list",
        "info",
        "solve",
        "count",
        "graph",
        "compare",
        "verify",
        "sweep",
        "plot",
        "bench",
        "options",
        "genus",
        "quotient",
        "completions",
    ] {
        assert!(
            desk.ok(&format!("{command} --help")).contains(&format!("grundy {command} ")),
            "{command}"
        );
        assert!(desk.ok("completions bash").contains(command));
    }
}
