//! `grundy sweep`

use super::{Desk, project_file};

fn games(csv: &str) -> Vec<String> {
    csv.lines()
        .skip(1)
        .map(|row| row.split(",proved").next().unwrap().trim_matches('"').to_string())
        .collect()
}

#[test]
fn families_come_in_order() {
    let desk = Desk::new();
    assert_eq!(
        games(&desk.ok("sweep subsets:1..3")),
        ["sub:1", "sub:1,2", "sub:1..3", "sub:1,3", "sub:2", "sub:2,3", "sub:3"]
    );
    assert_eq!(
        games(&desk.ok("sweep subsets:2,3,5,9 --size 3 nim")),
        ["sub:2,3,5", "sub:2,3,9", "sub:2,5,9", "sub:3,5,9", "0.[3]"]
    );
    assert_eq!(games(&desk.ok("sweep 0.0?1 -n 400"))[..3], ["0.001", "0.011", "0.021"]);
    assert!(
        desk.ok("sweep 0.?? subsets:1..9 -n 2000 -j 1")
            == desk.ok("sweep 0.?? subsets:1..9 -n 2000 -j 5")
    );
    assert_eq!(desk.json("sweep 4.0")["game"], "4.0");
    assert!(desk.run("sweep 4.0").stderr.starts_with("1 game: 1 solved"));
}

#[test]
fn a_sweep_goes_on_from_any_cut() {
    let (desk, sweep) = (Desk::new(), "sweep subsets:1..5 0.? -n 500 -o s.csv");
    desk.ok(sweep);
    let whole = desk.read("s.csv");
    for cut in (0..whole.len()).step_by(131) {
        desk.write("s.csv", &whole[..cut]);
        assert!(desk.run(sweep).stderr.starts_with("39 games: 38 solved"));
        assert!(desk.read("s.csv") == whole, "cut at {cut}");
    }
    desk.refuses("sweep subsets:1..5 0.? -n 501 -o s.csv", "heap_limit");
    desk.refuses("sweep subsets:1..5 4.? -n 500 -o s.csv", "family_id");
    assert!(desk.read("s.csv") == whole);
}

#[test]
fn seconds_are_a_last_column_that_is_resumed_and_merged() {
    let (desk, sweep) = (Desk::new(), "sweep 0.{a}? --for 'a in 1..2' -n 500");
    for shard in 0..2 {
        let (timed, name) =
            (format!("{sweep} --shard {shard}/2 --seconds"), format!("{shard}.csv"));
        desk.write(&name, &desk.ok(&timed).as_bytes()[..500]);
        desk.refuses(&format!("{sweep} --shard {shard}/2 -o {name}"), "begun with the seconds");
        desk.ok(&format!("{timed} -o {name}"));
    }
    let merged = desk.ok("sweep --merge 0.csv 1.csv");
    let (plain, seconds): (Vec<_>, Vec<_>) =
        merged.lines().map(|line| line.rsplit_once(',').unwrap()).unzip();
    assert_eq!(plain, desk.ok(sweep).lines().collect::<Vec<_>>());
    assert_eq!(seconds[0], "seconds");
    assert!(seconds[1..].iter().all(|cell| cell.parse::<f64>().is_ok_and(|time| time >= 0.0)));

    let row: serde_json::Value = desk.ok("sweep kayles --seconds --json").parse().unwrap();
    assert!(row["seconds"].is_f64());
    desk.refuses("sweep 0.{seconds} --for 'seconds in 1..2' --seconds", "another name");
}

#[test]
fn shards_merge_into_the_whole() {
    let desk = Desk::new();
    (0..3).for_each(|shard| {
        _ = desk.ok(&format!("sweep subsets:1..7 --shard {shard}/3 -o {shard}.csv"))
    });
    assert!(desk.ok("sweep --merge 2.csv 0.csv 1.csv") == desk.ok("sweep subsets:1..7"));
    desk.refuses("sweep --merge 0.csv 2.csv", "missing shard 1/3");
    desk.refuses("sweep --merge 0.csv 1.csv 2.csv 1.csv", "shard 1/3 is repeated");
    desk.ok("sweep subsets:1..7 --outcomes --shard 1/3 -o other.csv");
    desk.refuses("sweep --merge 0.csv other.csv 2.csv", "sequence is 'outcomes'");
    desk.refuses("sweep --merge 0.csv 1.csv 2.csv -o other.csv", "another sweep");
    desk.write("1.csv", &desk.read("1.csv")[..900]);
    desk.refuses("sweep --merge 0.csv 1.csv 2.csv -o all.csv", "run it again");
    assert!(!desk.path("all.csv").exists());
}

#[test]
fn shards_that_were_saved_again_merge_or_are_refused() {
    let desk = Desk::new();
    let whole = desk.ok("sweep 0.? -n 500");
    desk.ok("sweep 0.? -n 500 --shard 1/2 -o 1.csv");
    let shard = desk.ok("sweep 0.? -n 500 --shard 0/2");
    let numbered: String =
        shard.lines().enumerate().map(|(row, line)| format!("{row},{line}\n")).collect();
    let utf16 =
        "\u{feff}".encode_utf16().chain(shard.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let as_text = [
        shard.replace('\n', "\r\n").trim_end().to_string(),
        numbered[1..].replace(",54,34,", ",54.0,34.0,").replace(",,", ",NA,"),
        shard.replace(',', ";"),
    ];
    for saved in [utf16].into_iter().chain(as_text.map(String::into_bytes)) {
        desk.write("0.csv", saved);
        assert_eq!(desk.ok("sweep --merge 0.csv 1.csv"), whole);
    }
    desk.refuses("sweep 0.? -n 500 --shard 0/2 -o 0.csv", "another layout");
    for (cell, changed) in [
        ("guy-smith", "guy smith"),
        ("0.0,", "0,"),
        ("0/2", "Feb-00"),
        (",500,", ",5E+02,"),
        (",54,34,", ",54,,"),
    ] {
        desk.write("0.csv", shard.replace(cell, changed));
        desk.refuses("sweep --merge 0.csv 1.csv", "0.csv, line");
    }
}

#[test]
fn tables_are_written_for_every_game() {
    let desk = Desk::new();
    let sweep = "sweep 0.6 kayles 0.77 sub:2,3 -n 3000 --outcomes -o s.csv";
    desk.ok(sweep);
    let rows = String::from_utf8(desk.read("s.csv")).unwrap();
    desk.write("s.csv", &rows[..rows.rfind("0.77").unwrap()]);
    desk.ok(&format!("{sweep} --tables tables"));
    for (file, game) in [("0.6", "0.6"), ("0.77", "0.77"), ("sub_2,3", "sub:2,3")] {
        assert!(
            desk.ok(&format!("table tables/{file}.grundy"))
                == desk.ok(&format!("table {game} -n 3000"))
        );
    }
}

fn copy_fixture(desk: &Desk, name: &str) {
    desk.write(name, std::fs::read(project_file("tests/fixtures").join(name)).unwrap());
}

/// The columns that do not depend on how far a search went: the result, and what identifies the
/// run.
fn lasting_columns(csv: &[u8]) -> Vec<Vec<String>> {
    let rows = csv::Reader::from_reader(csv).into_records().map(Result::unwrap);
    rows.map(|row| (0..5).chain(10..17).map(|column| row[column].to_string()).collect()).collect()
}

/// A `family_id` is stored in people's files, so it never changes. Never make these files again.
#[test]
fn a_sweep_of_version_1_goes_on() {
    let desk = Desk::new();
    copy_fixture(&desk, "half-sweep-v1.csv");
    desk.write("games.txt", "kayles\nS(2,5,7)\n4!.0\n");
    let half = desk.read("half-sweep-v1.csv");
    let sweep = "sweep 0.1? subsets:1..4 sub:primes @games.txt -n 300 --time 90s";
    desk.ok(&format!("{sweep} -o half-sweep-v1.csv"));
    let whole = desk.read("half-sweep-v1.csv");
    assert!(whole.starts_with(&half));
    assert_eq!((lasting_columns(&half).len(), lasting_columns(&whole).len()), (15, 27));
    assert_eq!(lasting_columns(&whole), lasting_columns(desk.ok(sweep).as_bytes()));
}

#[test]
fn shards_of_version_1_merge_with_each_other_and_with_new_ones() {
    let desk = Desk::new();
    copy_fixture(&desk, "shard-0-v1.csv");
    copy_fixture(&desk, "shard-1-v1.csv");
    let sweep = "sweep subsets:2..6 0.?7 --size 2 --outcomes -n 200";
    desk.ok(&format!("{sweep} --shard 1/2 -o shard-1.csv"));
    let whole = lasting_columns(desk.ok(sweep).as_bytes());
    for second in ["shard-1-v1.csv", "shard-1.csv"] {
        assert_eq!(
            lasting_columns(desk.ok(&format!("sweep --merge shard-0-v1.csv {second}")).as_bytes()),
            whole
        );
    }
}

#[test]
fn x_is_any_hexadecimal_digit() {
    let desk = Desk::new();
    let rows = desk.ok("sweep 0.?X -n 20");
    let games: Vec<_> = rows.lines().skip(1).map(|row| row.split(',').next().unwrap()).collect();
    assert_eq!((games.len(), games[15], games[16], games[127]), (128, "0.0F", "0.1", "0.7F"));
}

#[test]
fn unproved_games_are_taken_further() {
    let desk = Desk::new();
    desk.ok("sweep kayles 0.156 sub:1,3,4 -n 1000 -o s.csv");
    assert_eq!(games(&desk.ok("sweep @s.csv")), ["0.77", "0.156", "sub:1,3,4"]);
    desk.ok("sweep @s.csv --unproved -o t.csv");
    assert_eq!(games(&String::from_utf8(desk.read("t.csv")).unwrap()), ["0.156"]);
    assert_eq!(desk.ok("sweep @t.csv --unproved").lines().count(), 1);
    for (name, all, open) in [("octal-3.csv", 1024, 257), ("subtraction.csv", 34, 0)] {
        desk.write(name, std::fs::read(project_file("data").join(name)).unwrap());
        assert_eq!(desk.ok(&format!("sweep @{name} -n 0")).lines().count(), 1 + all);
        assert_eq!(desk.ok(&format!("sweep @{name} -n 0 --unproved")).lines().count(), 1 + open);
    }
    desk.write("games.txt", "0.77\n0.6\n");
    desk.refuses("sweep @games.txt --unproved", "status");
    desk.write("games.csv", "game,status\n0.77,proved\n0.6,solved?\n");
    desk.refuses("sweep @games.csv --unproved", "line 3");
    desk.refuses("sweep 0.?? --unproved", "earlier sweep");
}

#[test]
fn a_template_is_filled_in_for_each_turn() {
    let desk = Desk::new();
    let rows = desk.ok("sweep {{x},{6/x}} 0.{x}? --for 'x in -1..2' --for 'k in [6/x]' --if \
                        'k<6' --if 'x > 0' -n 50");
    let rows: Vec<_> = rows.lines().collect();
    assert!(rows[0].ends_with(",sequence,x,k") && rows.len() == 10);
    assert!(
        rows[1].starts_with("\"sub:2,3\",")
            && rows[9].starts_with("0.27,")
            && rows[9].ends_with(",values,2,3")
    );
    assert_eq!(desk.json("sweep sub:{a} --for 'a in [5]'")["a"], 5);
    desk.refuses("sweep sub:{a} --for 'a in 0..3'", "with a = 0, a move takes at least one token");
    desk.refuses("sweep sub:1{a} --for 'a in [-3]'", "negative");
    desk.refuses("sweep sub:{b} --for 'a in 1..3'", "'b' has no value");
    desk.refuses("sweep sub:{a} --for 'a in 1..3' --if 'c > 1'", "'c' has no value");
    desk.refuses("sweep sub:{a} --for 'a in 1..3' --if 'a > 3'", "no game");
    desk.refuses("sweep sub:{period} --for 'period in 1..3'", "another name");
    desk.refuses("sweep sub:1 --if '1 > 0'", "--for");
}

#[test]
fn a_template_is_resumed_merged_and_taken_further() {
    let desk = Desk::new();
    let sweep = "sweep sub:{x},{code} --for 'x in 1..4' --for 'code in x+1..6'";
    let whole = desk.ok(sweep);
    for cut in (0..whole.len()).step_by(71) {
        desk.write("s.csv", &whole[..cut]);
        desk.ok(&format!("{sweep} -o s.csv"));
        assert!(desk.read("s.csv") == whole.as_bytes(), "cut at {cut}");
    }
    desk.refuses("sweep sub:{a},{b} --for 'a in 1..4' --for 'b in a+1..6' -o s.csv", "family_id");
    (0..2).for_each(|shard| _ = desk.ok(&format!("{sweep} --shard {shard}/2 -o {shard}.csv")));
    desk.ok("sweep --merge 1.csv 0.csv -o all.csv");
    assert!(desk.read("all.csv") == whole.as_bytes());
    assert_eq!(games(&desk.ok("sweep @all.csv")), games(&whole));
}

#[test]
fn a_time_lifts_the_limit_on_heaps() {
    let desk = Desk::new();
    desk.ok("sweep 0.56 0.77 -o first.csv");
    let further = "sweep @first.csv --unproved --time 1h -o further.csv";
    let row = desk.json(further);
    assert!(row["preperiod"] == 326_640 && row["heap_limit"].is_null(), "{row}");
    assert!(desk.run(further).stderr.starts_with("1 game: 1 solved"));
    desk.refuses("sweep 0.77 --time 1s --tables tables", "-n");
}

#[test]
fn a_game_that_outgrows_its_share_goes_on_alone() {
    let desk = Desk::new();
    let sweep = "sweep 0.7 sub:2,3000001 0.77 sub:3,3000001 0.07 -n 7e6";
    desk.refuses(&format!("{sweep} -j 1 --memory 4M"), "sub:2,3000001");
    assert_eq!(games(&desk.ok(&format!("{sweep} -j 16 --memory 64M"))).len(), 5);
}

#[test]
fn a_template_keeps_to_the_memory() {
    let desk = Desk::new();
    desk.refuses("sweep sub:{a} --for 'a in 1..10^6' --memory 4M", "--memory");
    let last = desk.json(
        "sweep subsets:1..{a} --size 1 --for 'a in 1..1500' --memory 4M --shard 1125749/1125750",
    );
    assert!(last["game"] == "sub:1500" && last["a"] == 1500, "{last}");
}
