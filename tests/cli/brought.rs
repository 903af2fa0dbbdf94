//! Files of results that come back changed or unfinished, and slips on the command line.

use super::Desk;

/// `csv` with `change` made to the cells of each line, which is given its place. No cell may hold a
/// comma.
fn edited(csv: &str, change: impl Fn(usize, &mut Vec<String>)) -> String {
    let edit = |(place, line): (usize, &str)| {
        let mut cells: Vec<String> = line.split(',').map(String::from).collect();
        change(place, &mut cells);
        cells.join(",") + "\n"
    };
    csv.lines().enumerate().map(edit).collect()
}

fn with_column(csv: &str, name: &str, cell: impl Fn(usize) -> String) -> String {
    edited(csv, |place, cells| cells.push(if place == 0 { name.into() } else { cell(place) }))
}

#[test]
fn only_a_finished_sweep_says_which_games_are_open() {
    let desk = Desk::new();
    let whole = desk.ok("sweep 0.? -n 500");
    let ends: Vec<usize> = whole.match_indices('\n').map(|(at, _)| at + 1).collect();
    for (cut, hint) in [(ends[0], "no rows"), (ends[4], "4 of its 8"), (ends[8] - 4, "line 9")] {
        desk.write("part.csv", &whole[..cut]);
        desk.refuses("sweep @part.csv --unproved -n 9", hint);
    }
    desk.write("part.csv", &whole[..ends[4]]);
    assert_eq!(desk.ok("sweep @part.csv -n 9").lines().count(), 5);
    desk.ok("sweep 0.? -n 500 --shard 0/3 -o shard.csv");
    assert!(desk.ok("sweep @shard.csv --unproved -n 9").contains("\n0.6,"));

    desk.ok("sweep 0.? -n 500 --outcomes -o outcomes.csv");
    desk.refuses("sweep @outcomes.csv --unproved -n 9", "outcomes");
    assert!(desk.ok("sweep @outcomes.csv --unproved --outcomes -n 9").contains("\n0.6,"));
}

#[test]
fn a_merge_keeps_added_and_moved_columns() {
    let desk = Desk::new();
    let sweep = "sweep 0.{a}{b} --for 'a in 1..2' --for 'b in 1..2' -n 99";
    let whole = desk.ok(sweep);
    let [even, odd] = [0, 1].map(|shard| desk.ok(&format!("{sweep} --shard {shard}/2")));
    desk.write("0.csv", &even);
    desk.write("1.csv", edited(&odd, |_, cells| cells.reverse()));
    assert_eq!(desk.ok("sweep --merge 0.csv 1.csv"), whole);

    let note = "\"see # 3, \"\"x\"\"\"";
    let noted = with_column(&odd, "\"My note\"", |row| [note, "007"][row - 1].into());
    desk.write("1.csv", noted);
    let expected = with_column(&whole, "\"My note\"", |row| ["", note, "", "007"][row - 1].into());
    desk.ok("sweep --merge 0.csv 1.csv -o all.csv");
    assert_eq!(String::from_utf8(desk.read("all.csv")).unwrap(), expected);
    assert_eq!(desk.ok("sweep --merge all.csv"), expected);

    desk.write("1.csv", with_column(&odd, "a", |_| "5".into()));
    desk.refuses("sweep --merge 0.csv 1.csv", "two columns called a");
}

#[test]
fn a_plot_takes_no_added_column_for_a_loop() {
    let desk = Desk::new();
    for (sweep, axes) in [
        ("sweep 0.? -n 500", ["preperiod", "period"]),
        ("sweep 0.{a} --for 'a in 1..5' -n 500", ["a", "period"]),
        ("sweep 0.{a}? --for 'a in 1..3' -n 500", ["a", "period"]),
        ("sweep 0.{a}{b} --for 'a in 1..3' --for 'b in a..3' -n 500", ["a", "b"]),
    ] {
        let rows = desk.ok(sweep);
        let cells: [fn(usize) -> String; 3] =
            [|_| "seen".into(), |_| "1".into(), |row| (row * row % 7).to_string()];
        for cell in cells {
            desk.write("s.csv", with_column(&rows, "added", cell));
            let shown = desk.json("plot s.csv -o s.svg");
            assert_eq!([&shown["x"], &shown["y"]], axes, "{sweep}, with {}", cell(1));
        }
    }
}

#[test]
fn slips_get_their_cause() {
    let desk = Desk::new();
    desk.refuses("table kayles 20", "kayles -n 20");
    desk.refuses("period 0.77 1e6", "0.77 -n 1e6");
    assert!(desk.run("table kayles -n 5 -o t.h5").stderr.contains("written as text"));
    assert_eq!(desk.run("table kayles -n 5 -o t.txt").stderr, "");
}
