//! Files that people bring: each gives the result of its clean form, or is refused with its line
//! and the cause.

mod generated;
mod graphs;
mod moves;
mod properties;
mod values;

use grundy::internals::exercise_reader;

/// Checks that each of `files` gives the `expected` result, and lists all that do not.
#[track_caller]
fn all_give(reader: &str, expected: &str, files: &[&str]) {
    let outcomes = files.iter().map(|file| (file, exercise_reader(reader, file.as_bytes())));
    let wrong =
        outcomes.filter(|(_, outcome)| !outcome.as_ref().is_ok_and(|result| result == expected));
    let wrong: Vec<String> =
        wrong.map(|(file, outcome)| format!("{file:?} gives {outcome:?}")).collect();
    assert!(wrong.is_empty(), "expected {expected}\n{}", wrong.join("\n"));
}

/// Checks that each file is refused, with a message that holds its hint.
#[track_caller]
fn all_refused(reader: &str, files: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (file, hint) in files {
        match exercise_reader(reader, file.as_bytes()) {
            Err(error) if error.to_string().contains(hint) => {}
            outcome => wrong
                .push(format!("{file:?} should be refused with '{hint}', and gives {outcome:?}")),
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}
