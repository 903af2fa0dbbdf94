//! Machines that lack something: a system call, or memory.

use std::collections::BTreeMap;
use std::process::{Command, Output};

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use super::Desk;

/// Runs `test` on a thread of its own, on which and in whose children these system calls fail with
/// `error`.
pub fn without(calls: &[i64], error: i32, test: impl FnOnce() + Send) {
    let rules = BTreeMap::from_iter(calls.iter().map(|&call| (call, Vec::new())));
    let cpu = std::env::consts::ARCH.try_into().unwrap();
    let filter =
        SeccompFilter::new(rules, SeccompAction::Allow, SeccompAction::Errno(error as u32), cpu)
            .unwrap();
    let program = BpfProgram::try_from(filter).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            seccompiler::apply_filter(&program).unwrap();
            test();
        });
    });
}

#[test]
fn files_are_written_without_locks_or_reserved_space() {
    let all = [libc::SYS_flock, libc::SYS_fallocate, libc::SYS_statfs];
    for (calls, error) in
        [(&all[..1], libc::ENOLCK), (&all[1..2], libc::EOPNOTSUPP), (&all[..], libc::ENOSYS)]
    {
        let desk = Desk::new();
        without(calls, error, || {
            for last_heap in [100, 70_000, 200_000] {
                desk.ok(&format!("table nim -n {last_heap} -o t.grundy"));
            }
            desk.ok("table nim -n 1 -o t.txt");
            desk.ok("stats kayles -n 50 --checkpoint c.state");
            assert_eq!(
                desk.json("stats kayles -n 99 --checkpoint c.state"),
                desk.json("stats kayles -n 99")
            );
            desk.ok("sweep 0.? -n 99 -o s.csv");
            desk.ok("sweep --merge s.csv -o all.csv");
        });
        assert!(desk.ok("table t.grundy") == desk.ok("table nim -n 200000"));
        assert_eq!(desk.read("t.txt"), b"0 0\n1 1\n");
        assert_eq!(desk.read("all.csv"), desk.ok("sweep 0.? -n 99").as_bytes());
        assert_eq!(std::fs::read_dir(desk.path("")).unwrap().count(), 5, "no partial file is left");
    }
}

#[test]
fn a_thread_that_cannot_start_is_a_message() {
    let desk = Desk::new();
    let output = under_limit_of(12, &desk, "stats kayles -n 9 -j 16 --memory 1G");
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("lower -j"), "{output:?}");
}

/// Runs with 24 MiB of private memory.
fn under_limit(desk: &Desk, arguments: &str) -> Output {
    under_limit_of(24, desk, arguments)
}

fn under_limit_of(mebibytes: u64, desk: &Desk, arguments: &str) -> Output {
    let script = format!("ulimit -d {} && exec \"$0\" {arguments}", mebibytes << 10);
    Command::new("sh")
        .args(["-c", &script, env!("CARGO_BIN_EXE_grundy")])
        .current_dir(desk.path(""))
        .output()
        .unwrap()
}

/// Each input would take more than the system gives, so a reader must stop by itself.
#[test]
fn large_inputs_stay_within_the_memory() {
    let desk = Desk::new();
    let lines = |count: usize, line: fn(usize) -> String| (2..count).map(line).collect::<String>();
    desk.write("games", lines(200_000, |n| format!("sub:1,{n}\n")));
    desk.write("moves", lines(2_000_000, |n| format!("{n}\n")));
    desk.write("chain", lines(1_000_000, |n| format!("p{n} p{}\n", n + 1)));
    desk.write("digits", "1".repeat(30 << 20));
    desk.write("sum", "7 ".repeat(900_000));
    desk.write("cells", format!("heap,value\n0,0\n1,1{}", ",".repeat(1_900_000)));
    desk.write("json", format!("{{\"values\": [[{}", "0,".repeat(2 << 20)));
    desk.write("dot", format!("digraph {{ {}", "a->".repeat(1 << 20)));
    for command in [
        "sweep @games",
        "table sub:@moves -n 9",
        "table sub:@digits -n 9",
        "info digits",
        "solve nim - < sum",
        "table cells",
        "graph chain",
        "graph digits",
        "graph sum --adjacency",
        "graph dot",
    ] {
        let output = under_limit(&desk, &format!("-j 1 --memory 8M {command}"));
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(message.contains("is allowed") && message.len() < 300, "{command}: {message}");
    }
    let nested = under_limit(&desk, "table json -j 1 --memory 8M");
    assert!(String::from_utf8_lossy(&nested.stderr).contains("expected a JSON number"));
    // What is not kept costs nothing.
    desk.write("values", format!("{{\"values\": [{}0]}}", "0,                ".repeat(1 << 19)));
    assert!(under_limit(&desk, "info values -j 1 --memory 8M").status.success());
}

#[test]
fn a_failed_allocation_is_a_message() {
    let desk = Desk::new();
    // The game tree grows by plain allocations, which `--memory` allows and the system does not.
    let output = under_limit(&desk, "solve 0.137 200 150 --misere -j 1 --memory 4G");
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("memory"), "{output:?}");
}

#[test]
fn the_usual_memory_heeds_ulimit() {
    let desk = Desk::new();
    let output = under_limit(&desk, "sweep 0.? -n 99 -j 200");
    assert_eq!(output.stdout, desk.ok("sweep 0.? -n 99").as_bytes(), "{output:?}");
}

#[test]
fn a_list_keeps_its_whole_lines_when_the_disk_is_full() {
    let desk = Desk::new();
    let script = "ulimit -f 400 && exec \"$0\" list sub:1 --value 0 -n 1e7 -o l.txt";
    let output = desk
        .command_of("sh", &format!("-c '{script}' '{}'", env!("CARGO_BIN_EXE_grundy")))
        .output()
        .unwrap();
    let kept = desk.read("l.txt");
    let count = kept.iter().filter(|&&byte| byte == b'\n').count();
    assert!(
        String::from_utf8_lossy(&output.stderr).contains(&format!("first {count} ")),
        "{output:?}"
    );
    assert!(
        count > 0 && kept == desk.ok(&format!("list sub:1 --value 0 --first {count}")).as_bytes()
    );
}
