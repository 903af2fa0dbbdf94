//! The `console` examples in the documentation are run, and print what they show.

use super::{Desk, project_file};

/// `...` in the shown output stands for any text.
fn fits(printed: &str, shown: &str) -> bool {
    let Some((start, rest)) = shown.split_once("...") else { return printed == shown };
    printed.strip_prefix(start).is_some_and(|printed| {
        (0..=printed.len()).any(|at| printed.get(at..).is_some_and(|tail| fits(tail, rest)))
    })
}

fn printed_by(desk: &Desk, command: &str) -> String {
    let (program, arguments) = match command.split_once(' ') {
        Some(("grundy", arguments)) => (env!("CARGO_BIN_EXE_grundy"), arguments),
        Some(("grundy-check", arguments)) => (env!("CARGO_BIN_EXE_grundy-check"), arguments),
        _ => panic!("the examples cannot run {command}"),
    };
    let output = desk.command_of(program, arguments).output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

fn run_examples(page: &str) {
    let (desk, text) = (Desk::new(), std::fs::read_to_string(project_file(page)).unwrap());
    let blocks = text.split("```console").skip(1).map(|block| block.split("\n```").next().unwrap());
    let examples: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    assert!(!examples.is_empty(), "{page}");
    for example in examples {
        let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
        if let Some(file) = command.strip_prefix("cat ") {
            desk.write(file, shown);
            continue;
        }
        let printed = printed_by(&desk, command);
        assert!(fits(printed.trim_end(), shown.trim_end()), "{page}: {command} printed\n{printed}");
    }
}

#[test]
fn readme() {
    run_examples("README.md");
}

#[test]
fn guide() {
    run_examples("docs/guide.md");
}

#[test]
fn commands() {
    run_examples("docs/commands.md");
}

#[test]
fn cousins() {
    run_examples("docs/cousins.md");
}

#[test]
fn rules() {
    run_examples("docs/rules.md");
}
