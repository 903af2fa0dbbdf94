//! `grundy sweep`

use super::Desk;

fn games(csv: &str) -> Vec<String> {
    csv.lines().skip(1).map(|row| row.split(",proved").next().unwrap().trim_matches('"').to_string()).collect()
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
    assert!(desk.ok("sweep 0.?? subsets:1..9 -n 2000 -j 1") == desk.ok("sweep 0.?? subsets:1..9 -n 2000 -j 5"));
    assert_eq!(desk.json("sweep 4.0")["game"], "4.0");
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
fn shards_merge_into_the_whole() {
    let desk = Desk::new();
    (0..3).for_each(|shard| _ = desk.ok(&format!("sweep subsets:1..7 --shard {shard}/3 -o {shard}.csv")));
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
fn tables_are_written_for_every_game() {
    let desk = Desk::new();
    let sweep = "sweep 0.6 kayles 0.77 sub:2,3 -n 3000 --outcomes -o s.csv";
    desk.ok(sweep);
    let rows = String::from_utf8(desk.read("s.csv")).unwrap();
    desk.write("s.csv", &rows[..rows.rfind("0.77").unwrap()]);
    desk.ok(&format!("{sweep} --tables tables"));
    for (file, game) in [("0.6", "0.6"), ("0.77", "0.77"), ("sub_2,3", "sub:2,3")] {
        assert!(desk.ok(&format!("table tables/{file}.grundy")) == desk.ok(&format!("table {game} -n 3000")));
    }
}
