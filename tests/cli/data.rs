//! Samples of the files in `data/` are computed again.

use std::collections::HashMap;

use fastrand::Rng;
use serde_json::Value;

use super::{Desk, project_file};

type Row = HashMap<String, String>;

const PERIOD: [&str; 3] = ["status", "preperiod", "period"];

fn rows(name: &str) -> Vec<Row> {
    csv::Reader::from_path(project_file("data").join(name))
        .unwrap()
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

fn number(row: &Row, column: &str) -> u64 {
    row[column].parse().unwrap()
}

fn is_proved(row: &Row) -> bool {
    row["status"] == "proved"
}

fn sample<'a>(
    rows: &'a [Row],
    count: usize,
    rng: &mut Rng,
    is_wanted: impl Fn(&Row) -> bool,
) -> Vec<&'a Row> {
    let chosen = rng.choose_multiple(rows.iter().filter(|row| is_wanted(row)), count);
    assert_eq!(chosen.len(), count);
    chosen
}

fn assert_listed(found: &Value, row: &Row, columns: &[&str]) {
    for &column in columns {
        let cell = found[column].to_string().replace("null", "").replace('"', "");
        assert_eq!(cell, row[column], "{column} of {}", row["game"]);
    }
}

/// `stats` counts heap 0 among the rare heaps, and the files do not.
fn assert_rare_heaps(stats: &Value, row: &Row) {
    assert_eq!(stats["rare"]["count"], number(row, "rare_heaps") + 1, "{}", row["game"]);
    assert_eq!(stats["rare"]["last"], number(row, "last_rare"), "{}", row["game"]);
}

/// `period` searches the code itself, where the atlas may have searched a cousin.
fn search(desk: &Desk, row: &Row, last_heap: u64) -> Value {
    desk.json(&format!("period {} -n {last_heap}", row["game"]))
}

#[test]
fn solved_octal_games_are_as_listed() {
    let (desk, mut rng) = (Desk::new(), Rng::with_seed(1));
    for (name, games) in [("octal-3.csv", 1024), ("octal-4.csv", 8192)] {
        let rows = rows(name);
        assert_eq!(rows.len(), games);
        for row in
            sample(&rows, 40, &mut rng, |row| is_proved(row) && number(row, "last_heap") <= 200_000)
        {
            assert_listed(&search(&desk, row, 200_000), row, &PERIOD);
        }
    }
}

#[test]
fn open_octal_games_are_as_listed() {
    let (desk, rows) = (Desk::new(), rows("octal-4.csv"));
    assert!(rows.iter().all(|row| is_proved(row) || number(row, "last_heap") >= 200_000));
    let is_wanted =
        |row: &Row| !is_proved(row) && number(row, "last_heap") == 200_000 && row["shift"] != "0";
    for row in sample(&rows, 2, &mut Rng::with_seed(2), is_wanted) {
        assert_listed(&search(&desk, row, 200_000), row, &PERIOD);
        let stats = desk.json(&format!("stats {} -n 200000", row["game"]));
        assert_listed(&stats, row, &["max_value"]);
        assert_rare_heaps(&stats, row);
    }
}

#[test]
fn cousins_agree_with_each_other() {
    let (desk, rows) = (Desk::new(), rows("octal-4.csv"));
    let by_game: HashMap<_, _> = rows.iter().map(|row| (&row["game"], row)).collect();
    for row in rows.iter().filter(|row| !row["like"].is_empty()) {
        let cousin = by_game[&row["like"]];
        for column in ["standard", "status", "period"] {
            assert_eq!(row[column], cousin[column], "{column} of {}", row["game"]);
        }
        // A period that starts among the dead heaps of the shift may start earlier still.
        if is_proved(row) && number(cousin, "preperiod") > number(cousin, "shift") {
            let start_in_form = |row| number(row, "preperiod") - number(row, "shift");
            assert_eq!(start_in_form(row), start_in_form(cousin), "{}", row["game"]);
        }
    }
    for row in sample(&rows, 20, &mut Rng::with_seed(3), |row| !row["like"].is_empty()) {
        let compared = desk.json(&format!(
            "compare {} {} --shift {} -n 500",
            row["game"], row["standard"], row["shift"]
        ));
        assert_eq!(compared["equal"], true, "{}", row["game"]);
    }
    assert!(self::rows("octal-3.csv").iter().all(|row| row == by_game[&row["game"]]));
}

#[test]
fn hunted_games_are_as_listed() {
    let (desk, hunted, atlas) = (Desk::new(), rows("hunt.csv"), rows("octal-4.csv"));
    for row in &hunted {
        let listed = atlas.iter().find(|listed| listed["game"] == row["game"]).unwrap();
        assert_eq!(
            PERIOD.map(|column| &row[column]),
            PERIOD.map(|column| &listed[column]),
            "{}",
            row["game"]
        );
        assert!(is_proved(row) || row["last_heap"] == listed["last_heap"], "{}", row["game"]);
    }
    for row in
        sample(&hunted, 4, &mut Rng::with_seed(4), |row| number(row, "last_heap") < 3_000_000)
    {
        assert_listed(&search(&desk, row, 3_000_000), row, &PERIOD);
        assert_listed(
            &desk.json(&format!("stats {} -n {}", row["game"], row["last_heap"])),
            row,
            &["max_value"],
        );
    }
}

#[test]
fn a_hunt_that_found_no_period_is_carried_over_to_every_cousin() {
    let (desk, atlas) = (Desk::new(), rows("octal-4.csv"));
    let last_heap_in_form = |row| number(row, "last_heap") - number(row, "shift");
    for hunted in rows("hunt.csv").iter().filter(|row| !is_proved(row)) {
        let listed = atlas.iter().find(|listed| listed["game"] == hunted["game"]).unwrap();
        for cousin in atlas.iter().filter(|row| row["standard"] == listed["standard"]) {
            assert_eq!(last_heap_in_form(cousin), last_heap_in_form(listed), "{}", cousin["game"]);
            assert_eq!(cousin["max_value"], hunted["max_value"], "{}", cousin["game"]);
            if number(cousin, "last_rare") < 20_000 {
                assert_rare_heaps(
                    &desk.json(&format!("stats {} -n 20000", cousin["game"])),
                    cousin,
                );
            }
        }
    }
}

/// The tables of `data/README.md` whose first heading is `first`, as rows by their headings.
fn shown_rows(first: &str) -> Vec<Row> {
    let page = std::fs::read_to_string(project_file("data/README.md")).unwrap().replace('`', "");
    let cells = |line: &str| {
        line.trim_matches('|').split('|').map(|cell| cell.trim().to_owned()).collect::<Vec<_>>()
    };
    let mut shown = Vec::new();
    for table in page.split("\n\n").filter(|block| block.starts_with(&format!("| {first} |"))) {
        let headings = cells(table.lines().next().unwrap());
        shown.extend(
            table
                .lines()
                .skip(2)
                .map(|line| headings.iter().cloned().zip(cells(line)).collect::<Row>()),
        );
    }
    assert!(!shown.is_empty(), "{first}");
    shown
}

#[test]
fn the_page_shows_what_the_files_hold() {
    for shown in shown_rows("File") {
        let rows = rows(&shown["File"]);
        let counts = [rows.len(), rows.iter().filter(|row| is_proved(row)).count()];
        assert_eq!(
            counts.map(|count| count as u64),
            ["Rows", "Solved"].map(|column| number(&shown, column))
        );
    }
    let (hunted, atlas) = (rows("hunt.csv"), rows("octal-4.csv"));
    for shown in shown_rows("game") {
        let listed = hunted.iter().chain(&atlas).find(|row| row["game"] == shown["game"]).unwrap();
        assert!(shown.iter().all(|(column, cell)| listed[column] == *cell), "{shown:?}");
    }
}

#[test]
fn the_page_counts_the_open_forms_of_each_pass() {
    let atlas = rows("octal-4.csv");
    let open = atlas.iter().filter(|row| !is_proved(row));
    let depths: HashMap<_, _> =
        open.map(|row| (&row["standard"], number(row, "last_heap"))).collect();
    // A cousin of a hunted game may end a few heaps before the round figure.
    let passes =
        [200_000, 1_000_000, 20_000_000, 250_000_000, 10_000_000_000, 100_000_000_000 - 10];
    let mut counts = passes.map(|_| 0);
    for depth in depths.values() {
        counts[passes.iter().rposition(|last_heap| last_heap <= depth).unwrap()] += 1;
    }
    let shown = shown_rows("Pass");
    assert_eq!(
        shown
            .iter()
            .map(|row| number(row, "Open forms whose search ends here"))
            .collect::<Vec<_>>(),
        counts
    );
}

#[test]
fn the_page_counts_the_hexadecimal_games_of_each_status() {
    let rows = rows("hexadecimal-3.csv");
    for shown in shown_rows("status") {
        let proof = shown["proof"].split(',').next().unwrap();
        let count = rows
            .iter()
            .filter(|row| row["status"] == shown["status"] && row["proof"] == proof)
            .count();
        assert_eq!(count as u64, number(&shown, "Codes"), "{shown:?}");
    }
}

#[test]
fn hexadecimal_games_are_as_listed() {
    let (desk, rows, mut rng) = (Desk::new(), rows("hexadecimal-3.csv"), Rng::with_seed(5));
    assert_eq!(rows.len(), 16 * 16 * 16 - 8 * 8 * 8);
    for (status, count) in [("proved", 30), ("observed", 2), ("none", 4)] {
        for row in sample(&rows, count, &mut rng, |row| row["status"] == status) {
            let last_heap = if number(row, "last_heap") > 10_000 { 40_000 } else { 10_000 };
            assert_listed(
                &search(&desk, row, last_heap),
                row,
                &["status", "preperiod", "period", "saltus"],
            );
        }
    }
}

#[test]
fn the_longest_subtraction_periods_are_as_listed() {
    let (desk, listed) = (Desk::new(), rows("subtraction.csv"));
    assert_eq!(listed.len(), 22);
    for (flag, kind) in [("", "value"), ("--outcomes", "outcome")] {
        let [game, period] = ["game", "period"].map(|column| format!("{kind}_{column}"));
        for row in &listed {
            assert_eq!(
                desk.json(&format!("period {} {flag}", row[&game]))["period"].to_string(),
                row[&period]
            );
        }
        let sweep = desk.ok(&format!("sweep subsets:1..10 --json {flag}"));
        let periods = sweep.lines().map(|line| {
            serde_json::from_str::<serde_json::Value>(line).unwrap()["period"].as_u64()
        });
        assert_eq!(
            periods.max().flatten(),
            listed[..10].iter().map(|row| number(row, &period)).max()
        );
    }
}

#[test]
fn misere_quotients_are_as_listed() {
    let (desk, rows, mut rng) = (Desk::new(), rows("misere-4.csv"), Rng::with_seed(7));
    for shown in shown_rows("Code") {
        let row = rows.iter().find(|row| row["game"] == shown["Code"]).unwrap();
        for column in ["Order", "Losing", "Period", "Preperiod"] {
            assert_eq!(row[&column.to_lowercase()], shown[column], "{}", row["game"]);
        }
    }
    let is_small = |row: &Row| number(row, "order") < 600 && number(row, "last_heap") < 20_000;
    let solved = sample(&rows, 40, &mut rng, |row| is_proved(row) && is_small(row));
    let open = sample(&rows, 20, &mut rng, |row| !is_proved(row) && is_small(row));
    for row in solved.into_iter().chain(open) {
        let found =
            desk.json(&format!("quotient {} -n {} -o q.json", row["game"], row["last_heap"]));
        assert_listed(&found, row, &["preperiod", "period", "order", "losing"]);
        assert_eq!(desk.check("q.json").1["period_confirmed"], is_proved(row), "{}", row["game"]);
    }
}
