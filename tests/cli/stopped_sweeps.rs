//! Sweeps that are stopped or killed.  Officers, 0.6, and Grundy's game do not end.

use serde_json::json;

use super::Desk;
use super::signals::{start, stop_when};

fn rows_in(desk: &Desk, file: &str) -> Option<u64> {
    let info = desk.run(&format!("info {file} --json"));
    serde_json::from_str::<serde_json::Value>(&info.stdout).ok()?["rows"].as_u64()
}

fn results(csv: &[u8]) -> Vec<Vec<String>> {
    let rows = csv::Reader::from_reader(csv).into_records().map(Result::unwrap);
    rows.map(|row| row.iter().take(5).map(String::from).collect()).collect()
}

#[test]
fn finished_games_behind_a_slow_one_survive_a_kill() {
    let desk = Desk::new();
    // The quick games are before the slow one in its worker's claim, behind it, and cousins of each
    // other.
    let sweep = "sweep subsets:1..6 0.6 0.77 0.4 0.07 subsets:2..7 --time 1h -j 2 -o s.csv";
    stop_when(&desk, sweep, "KILL", || rows_in(&desk, "s.csv") == Some(129));
    let info = desk.json("info s.csv");
    assert_eq!(
        [&info["rows"], &info["summary"]["proved"], &info["finished"]],
        [&json!(129), &json!(129), &json!(false)]
    );
    assert_eq!(results(&desk.read("s.csv")).len(), 63);

    // The slow game has had its hour, so the next run ends it at once.
    stop_when(&desk, sweep, "KILL", || desk.path("s.csv.work/0.37.state").exists());
    for entry in
        std::fs::read_dir(desk.path("s.csv.work")).unwrap().map(|entry| entry.unwrap().path())
    {
        let content = std::fs::read_to_string(&entry).unwrap_or_default();
        match entry.extension().and_then(|extension| extension.to_str()) {
            Some("seconds") => std::fs::write(entry, "3600\n").unwrap(),
            // Only a row that is not searched again keeps this mark.
            Some("csv") => {
                std::fs::write(entry, content.replace("0.77,proved,71,", "0.77,proved,72,"))
                    .unwrap()
            }
            _ => {}
        }
    }
    assert!(desk.run(sweep).stderr.starts_with("130 games: 129 solved"));
    let whole = desk
        .ok("sweep subsets:1..6 0.6 0.77 0.4 0.07 subsets:2..7")
        .replace("0.77,proved,71,", "0.77,proved,72,");
    assert_eq!(results(&desk.read("s.csv")), results(whole.as_bytes()));
    assert!(!desk.path("s.csv.work").exists());
}

#[test]
fn a_long_game_goes_on_from_its_own_checkpoint() {
    let desk = Desk::new();
    let sweep = "sweep grundy 0.77 --time 1h -j 2 -o s.csv";
    let state = "s.csv.work/row-0.state";
    let (signal, said) = stop_when(&desk, sweep, "TERM", || desk.path(state).exists());
    assert!(
        signal == Some(15) && said.contains("1 of 2 games are saved in s.csv and s.csv.work"),
        "{said}"
    );
    desk.refuses(&sweep.replace("1h", "2h"), "another sweep");

    let reached = desk.json(&format!("info {state}"))["last_heap"].as_u64().unwrap();
    desk.write("s.csv.work/row-0.seconds", "3600\n");
    let row: serde_json::Value =
        serde_json::from_str(desk.ok(&format!("{sweep} --json")).lines().next().unwrap()).unwrap();
    assert!(
        reached > 1000 && row["last_heap"].as_u64() >= Some(reached / 2),
        "{row} after {reached}"
    );
}

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[test]
fn without_locks_the_later_of_two_sweeps_has_the_file_to_itself() {
    let desk = Desk::new();
    let sweep = "sweep subsets:1..15 -j 1 -o s.csv";
    super::systems::without(&[libc::SYS_flock], libc::ENOSYS, || {
        // Nobody reads the first run's output, so it stalls with most of its rows still to come.
        let mut first = start(&desk, &format!("{sweep} --json"));
        first.wait_until(|| rows_in(&desk, "s.csv") > Some(0));
        first.send("STOP");
        desk.ok(sweep);
        first.send("CONT");
        std::io::copy(first.0.stdout.as_mut().unwrap(), &mut std::io::sink()).unwrap();
        assert_eq!(first.0.wait().unwrap().code(), Some(2));
    });
    assert!(desk.read("s.csv") == desk.ok("sweep subsets:1..15").as_bytes());
}

#[test]
fn a_sweep_whose_file_is_overwritten_or_deleted_fails() {
    for is_deleted in [false, true] {
        let desk = Desk::new();
        let mut run = start(&desk, "sweep subsets:1..15 -j 1 -o s.csv --json");
        run.wait_until(|| rows_in(&desk, "s.csv") > Some(0));
        run.send("STOP");
        match is_deleted {
            true => std::fs::remove_file(desk.path("s.csv")).unwrap(),
            false => desk.write("s.csv", "notes"),
        }
        run.send("CONT");
        std::io::copy(run.0.stdout.as_mut().unwrap(), &mut std::io::sink()).unwrap();
        assert_eq!(run.0.wait().unwrap().code(), Some(2));
    }
}
