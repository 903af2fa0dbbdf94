//! `list`, `info`, `compare --shift`, LaTeX, progress and pictures.

use serde_json::json;

use super::Desk;

fn text(desk: &Desk, name: &str) -> String {
    String::from_utf8(desk.read(name)).unwrap()
}

#[test]
fn a_list_is_a_b_file_or_json() {
    let desk = Desk::new();
    assert_eq!(desk.ok("list sub:squares --value 0 --first 3 --offset 0"), "0 0\n1 2\n2 5\n");
    assert_eq!(desk.json("list kayles --value 9 -n 1e18"), json!({"game": "0.77", "heaps": []}));
    assert_eq!(
        desk.json("list 0.6 -n 30000 --rare -o r.txt"),
        json!({"game": "0.6", "count": 1584, "path": "r.txt"})
    );
    assert!(text(&desk, "r.txt").ends_with("\n1584 20627\n"));
    desk.ok("list kayles --records -n 4 -o r.json");
    assert_eq!(text(&desk, "r.json"), "{\"game\":\"0.77\",\"heaps\":[0,1,2,3]}\n");
    desk.refuses("list kayles --value 1", "-n");
    desk.refuses("list kayles --rare --first 3", "-n");
    desk.refuses("list kayles -n 5", "--value");
    desk.refuses("list sub:1,3 -n 5 --rare", "only a code");
}

#[test]
fn a_list_comes_from_a_table_or_a_file_of_values() {
    let desk = Desk::new();
    desk.ok("table kayles -n 500 -o t.grundy");
    assert_eq!(desk.ok("list t.grundy --value 8"), desk.ok("list kayles --value 8 -n 500"));
    assert_eq!(
        desk.ok("list t.grundy --value 8 -n 9000"),
        desk.ok("list kayles --value 8 -n 9000")
    );
    desk.ok("table kayles --from 4 -n 30 -o b.txt");
    assert_eq!(
        desk.json("list b.txt --records"),
        json!({"game": null, "heaps": [4, 5, 11, 15, 27]})
    );
    desk.refuses("list b.txt --rare", "file of values");
    desk.refuses("list b.txt --records -o b.txt", "--force");
    desk.refuses("list kayles --value 0 -n 5 -o t.grundy --force", "native table");
}

#[test]
fn info_tells_games_and_files_apart() {
    let desk = Desk::new();
    let has = |file: &str, expected: serde_json::Value| {
        let info = desk.json(&format!("info {file}"));
        expected
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(key, value)| assert_eq!(info.get(key), Some(value), "{file}"));
        assert!(!desk.ok(&format!("info {file}")).is_empty());
    };
    has("0.6", json!({"kind": "game", "names": ["officers"], "standard": "0.37", "shift": 1}));
    has(
        "grundy",
        json!({"game": "4!.0", "names": ["grundy", "grundys-game"],
               "standard": null, "shift": null}),
    );
    assert!(desk.ok("info 0.007").contains("heap m + 2"));
    desk.ok("table kayles -n 5000 -o t.grundy");
    has(
        "t.grundy",
        json!({"kind": "table", "last_heap": 5000,
               "preperiod": 71, "period": 12, "proof": "guy-smith"}),
    );
    desk.ok("stats 0.6 -n 700 --checkpoint s.state");
    has(
        "s.state",
        json!({"kind": "checkpoint", "game": "0.6", "last_heap": 700,
               "period": null, "task": "stats"}),
    );
    desk.ok("period sub:2,5,7 --outcomes --checkpoint o.state");
    has("o.state", json!({"kind": "checkpoint", "outcomes": true, "task": "outcome-period"}));
    desk.ok("table kayles --from 3 -n 9 -o b.txt");
    has("b.txt", json!({"kind": "values", "game": null, "from": 3, "last_heap": 9}));
    desk.ok("sweep 0.?? -n 300 --shard 1/3 -o s.csv");
    has(
        "s.csv",
        json!({"kind": "sweep", "game": null, "rows": 21, "family_size": 64, "shard": "1/3"}),
    );
    let rows = desk.read("s.csv");
    desk.write("s.csv", &rows[..rows.len() - 9]);
    has("s.csv", json!({"rows": 20, "shard_size": 21}));
}

#[test]
fn info_counts_the_rare_heaps_of_a_checkpoint() {
    let desk = Desk::new();
    // The first holds every value, and the second has dropped most.
    for limits in ["-n 30000", "-n 2e6 --memory 8M"] {
        desk.run(&format!("period officers {limits} --checkpoint c.state"));
        let info = desk.json("info c.state");
        assert_eq!((&info["rare_heaps"], &info["last_rare"]), (&1583.into(), &20627.into()));
        assert_eq!(info["max_value"], desk.json(&format!("stats officers {limits}"))["max_value"]);
    }
}

#[test]
fn info_believes_no_damaged_checkpoint() {
    let desk = Desk::new();
    desk.ok("period kayles --checkpoint c.state");
    let whole = desk.read("c.state");
    for place in (8..whole.len()).step_by(23) {
        let mut damaged = whole.clone();
        damaged[place] ^= 4;
        desk.write("c.state", damaged);
        desk.refuses("info c.state", "damaged");
    }
}

#[test]
fn a_shift_moves_the_first_side() {
    let desk = Desk::new();
    assert_eq!(desk.json("compare 0.4 0.137 --shift 2 -n 1e18")["equal"], true);
    let unequal = desk.json("compare 0.4 0.137 --shift 1 -n 1e18");
    assert_eq!((&unequal["heap"], &unequal["values"]), (&json!(1), &json!([0, 1])));
    assert_eq!(desk.json("compare kayles kayles --shift 12 -n 99")["heap"], 0);
    desk.ok("table 0.07 --from 5 -n 100 -o a.txt");
    let shared = desk.json("compare a.txt 0.137 --shift 1");
    assert_eq!(
        [&shared["equal"], &shared["from"], &shared["last_heap"]],
        [&json!(true), &json!(4), &json!(99)]
    );
    desk.refuses("compare a.txt 0.137 --shift 101", "no heap in common");
    desk.refuses("compare nim nim --shift 2^63-1 -n 1", "2^63-1");
}

#[test]
fn latex_has_the_exceptions_in_bold_and_is_read_back() {
    let desk = Desk::new();
    let bold_heaps = |arguments: &str| -> Vec<u64> {
        let table = desk.ok(&format!("table {arguments} --format latex"));
        let rows = table.lines().filter_map(|row| row.split_once(" & ")).skip(1);
        let cells = rows
            .flat_map(|(first, cells)| (first.parse::<u64>().unwrap()..).zip(cells.split(" & ")));
        cells.filter(|(_, cell)| cell.contains("textbf")).map(|(heap, _)| heap).collect()
    };
    assert_eq!(bold_heaps("kayles -n 100"), [0, 3, 6, 9, 11, 15, 18, 21, 22, 28, 34, 39, 57, 70]);
    assert_eq!(bold_heaps("dawsons-chess --from 15 -n 33 --columns 5"), [16, 17, 31]);
    assert_eq!(bold_heaps("kayles --from 1000 -n 1010"), [0; 0]);
    desk.ok("table kayles --from 7 -n 100 -o k.tex");
    assert_eq!(desk.ok("table k.tex"), desk.ok("table kayles --from 7 -n 100"));
    assert!(desk.ok("table k.tex --format latex").contains("no proved period"));
    let whole = text(&desk, "k.tex");
    desk.write("k.tex", whole.replace(r"\end{tabular}", ""));
    desk.refuses("table k.tex", "cut short");
    desk.write("k.tex", whole.replacen(" & 2", "", 3));
    desk.refuses("table k.tex", "line");
}

#[test]
fn stats_stops_at_its_time_and_goes_on() {
    let desk = Desk::new();
    let stopped =
        desk.run("stats 0.007 -n 1e9 --time 0.3s --progress 0.05s --json --checkpoint c.state");
    assert_eq!(stopped.status, 1, "{}", stopped.stderr);
    let stats: serde_json::Value = serde_json::from_str(&stopped.stdout).unwrap();
    assert_eq!(
        stats,
        desk.json(&format!("stats 0.007 -n {} --checkpoint c.state", stats["last_heap"]))
    );
    for line in stopped.stderr.lines().filter(|line| line.starts_with('{')) {
        let report: serde_json::Value = serde_json::from_str(line).unwrap();
        assert!(
            report["done"].as_u64() <= stats["last_heap"].as_u64().map(|heap| heap + 1),
            "{line}"
        );
    }
    assert_eq!(desk.json("stats kayles -n 1000 --time 1h")["last_heap"], 1000);
    assert_eq!(desk.run("stats 0.6 --time 0.01s").status, 0);
}

#[test]
fn progress_is_logged_without_a_terminal() {
    use std::io::{BufRead, BufReader};

    let desk = Desk::new();
    let mut command = desk.command("stats 0.007 -n 1e9 --time 1m --progress 0.02s -j 1");
    let mut child = command.stderr(std::process::Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let parts = [" heaps, ", "/s, ", " rare, largest value ", ", memory ", " left"];
    let has_all = lines.any(|line| parts.iter().all(|part| line.contains(part)));
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(has_all);
    assert!(desk.run("info nim --progress 1s").stderr.contains("no effect"));
    desk.refuses("stats nim -n 5 --progress 0s", "10ms");
}

#[test]
fn a_small_table_is_drawn_as_points_under_any_title() {
    let desk = Desk::new();
    let picture = desk.ok("plot sub:squares -n 999 --title 'a<b & </text>' -o -");
    assert_eq!(picture.matches("<circle").count(), 1000);
    assert!(
        ["heap n", "value G(n)", "a&lt;b &amp; &lt;/text&gt;"]
            .iter()
            .all(|label| picture.contains(label))
    );
    assert!(!desk.ok("plot nim -n 0 --title '' -o -").contains("Grundy values"));
}

#[test]
fn a_sweep_is_drawn_by_its_columns() {
    let desk = Desk::new();
    desk.ok("sweep 0.?? -n 1000 -o s.csv");
    let shown = desk.json("plot s.csv -o s.svg");
    assert_eq!(
        [&shown["x"], &shown["y"], &shown["rows"]],
        [&json!("preperiod"), &json!("period"), &json!(64)]
    );
    assert_eq!(
        shown["shown"],
        text(&desk, "s.csv").lines().filter(|row| !row.contains(",none,")).count() - 1
    );
    desk.refuses("plot s.csv --x size -o s.svg", "no column size");
    desk.refuses("plot s.csv --x proof -o s.svg", "line 2");
    desk.ok("sweep sub:{a},{b} --for 'a in 1..6' --for 'b in a+1..7' -o m.csv");
    let shown = desk.json("plot m.csv -o m.svg");
    assert_eq!([&shown["x"], &shown["y"], &shown["color"]], ["a", "b", "period"]);
    assert!(text(&desk, "m.svg").contains("The period for each a and b, 21 games"));
}
