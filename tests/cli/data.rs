//! Samples of the files in `data/` are computed again.

use super::{Desk, project_file};

fn rows(name: &str) -> Vec<csv::StringRecord> {
    csv::Reader::from_path(project_file("data").join(name)).unwrap().records().map(Result::unwrap).collect()
}

#[test]
fn octal_games_are_as_listed() {
    let (desk, mut rng) = (Desk::new(), fastrand::Rng::with_seed(1));
    for (name, games) in [("octal-3.csv", 1024), ("octal-4.csv", 8192)] {
        let mut rows = rows(name);
        assert_eq!(rows.len(), games);
        rows.retain(|row| row[5].parse::<u64>().unwrap() <= 40_000);
        rng.shuffle(&mut rows);
        for row in &rows[..40] {
            let found = desk.json(&format!("period {} -n {}", &row[0], &row[5]));
            let cells = ["status", "preperiod", "period"]
                .map(|key| found[key].to_string().replace("null", "").replace('"', ""));
            assert_eq!(cells, [&row[1], &row[2], &row[3]], "{}", &row[0]);
        }
    }
}

#[test]
fn the_longest_subtraction_periods_are_as_listed() {
    let (desk, listed) = (Desk::new(), rows("subtraction.csv"));
    assert_eq!(listed.len(), 22);
    for (flag, column) in [("", 1), ("--outcomes", 3)] {
        for row in &listed {
            assert_eq!(desk.json(&format!("period {} {flag}", &row[column + 1]))["period"].to_string(), row[column]);
        }
        let sweep = desk.ok(&format!("sweep subsets:1..10 --json {flag}"));
        let periods =
            sweep.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()["period"].as_u64());
        assert_eq!(periods.max().flatten(), listed[..10].iter().map(|row| row[column].parse().unwrap()).max());
    }
}
