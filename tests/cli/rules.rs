//! Rules of one's own, in every command.

use serde_json::json;

use super::Desk;

const WYTHOFF: &str = "'rule(a, b): (a-k, b) for k in 1..a; (a, b-k) for k in 1..b; (a-k, b-k) \
                       for k in 1..min(a, b)'";
const HALVING: &str = "'rule: n-1; n/2, n/2, n/2 if n % 2 == 0'";

#[test]
fn tables_and_checkpoints_of_a_rule_are_resumed() {
    let desk = Desk::new();
    for rule in
        [HALVING, "'rule: n-k for k in 1..n; n/3, n/2'", "'rule: a, n-a for a in 1..n if 2*a < n'"]
    {
        desk.ok(&format!("table {rule} -n 300 -o t.grundy --force"));
        desk.ok(&format!("table {} -n 900 -o t.grundy", rule.to_uppercase().replace('-', " - ")));
        assert_eq!(
            desk.ok("table t.grundy"),
            desk.ok(&format!("table {rule} -n 900 --engine reference"))
        );
        assert_eq!(desk.json("verify t.grundy")["recomputed"], 100);
        desk.ok(&format!("stats {rule} -n 300 --checkpoint c.state"));
        assert_eq!(
            desk.json(&format!("stats {rule} -n 900 --checkpoint c.state")),
            desk.json("stats t.grundy")
        );
        std::fs::remove_file(desk.path("c.state")).unwrap();
    }
    desk.ok(&format!("table {HALVING} -n 300 -o t.grundy --force"));
    let (status, report) = desk.check("t.grundy");
    assert!(status == 2 && report["problem"].as_str().unwrap().contains("cannot check a rule"));
}

#[test]
fn a_twin_brings_its_proof_and_a_near_miss_has_none() {
    for (rule, twin, period) in
        [("n-1; n-2", "sub:1,2", 3), ("a, n-k-a for k in [1, 2] for a in 0..n-k", "0.77", 12)]
    {
        let (desk, twin) = (Desk::new(), json!(twin.parse::<grundy::Game>().unwrap()));
        assert_eq!(desk.json(&format!("info 'rule: {rule}'"))["same_as"], twin);
        let found = desk.json(&format!("period 'rule: {rule}' --checkpoint c.state"));
        assert_eq!((&found["status"], &found["period"]), (&json!("proved"), &json!(period)));
        let (status, report) = desk.check("c.state");
        assert_eq!((status, &report["game"], &report["period"]), (0, &twin, &json!(period)));
        assert!(report["not_checked"][0].as_str().unwrap().contains("is this game"));

        let near = desk.json(&format!("period 'rule: {rule} if n != 5000' -n 1000"));
        assert_eq!(near["status"], "observed", "{rule}");
    }
}

#[test]
fn a_twin_answers_far_heaps_but_hides_no_overflow() {
    let desk = Desk::new();
    let far = desk.json("solve 'rule: n-k for k in 1..min(n, 10^9)' 10^12");
    assert_eq!(far["moves"], desk.json("solve sub:1..10^9 10^12")["moves"]);
    desk.refuses("period 'rule: n-(16*k-15*k)+(2^60-6) for k in 2^60-5..2^60-3'", "overflow");
}

#[test]
fn a_cycle_is_shown_and_endless_play_meets_the_memory() {
    let desk = Desk::new();
    desk.refuses("solve 'rule(a, b): (b, a) if a != b' 1,2", "(1, 2) -> (2, 1) -> (1, 2)");
    for rule in ["n-1; n+1 if n == 4", "n+1; n-1", "n+1; n-k for k in 1..n", "n+1; n-500"] {
        desk.refuses(&format!("table 'rule: {rule}' -n 9"), "cycle");
    }
    for command in
        ["table 'rule: n+1' -n 3", "solve 'rule: n+1' 3", "solve 'rule(a, b): (a, b+1)' 1,1"]
    {
        desk.refuses(&format!("{command} --memory 8M"), "may never end");
    }
}

#[test]
fn the_cost_of_a_box_or_a_slice_follows_its_positions() {
    let desk = Desk::new();
    let row = desk.ok("table wythoff --along '3, n' -n 40000 --memory 32M");
    let solved = desk.json("solve wythoff 3,40000 --memory 32M");
    assert!(row.ends_with(&format!("\n40000 {}\n", solved["value"])));
    let losing = desk.json("list wythoff --value 0 -n 3x40000 --where 'a < b' --memory 32M");
    assert_eq!(losing["heaps"], json!([[1, 2], [3, 5]]));
}

#[test]
fn text_calls_a_game_by_its_name() {
    let desk = Desk::new();
    let text = desk.ok("solve nim 3 5 7");
    assert!(text.contains("nim") && !text.contains("0.[3]"), "{text}");
}

#[test]
fn a_rule_stays_text_in_a_sweep() {
    let desk = Desk::new();
    desk.ok("sweep 'rule: n-{a}; n/2 if n > 1' --for 'a in 1..2' -n 200 -o s.csv --tables tables");
    let saved = String::from_utf8(desk.read("s.csv")).unwrap();
    assert!(saved.contains("\n\"rule: n-1; n/2 if n > 1\","), "{saved}");
    assert_eq!(std::fs::read_dir(desk.path("tables")).unwrap().count(), 2);
    // A spreadsheet saves the file again without the quotes that it finds needless.
    desk.write("bare.csv", saved.replace('"', ""));
    for file in ["s.csv", "bare.csv"] {
        assert!(
            desk.ok(&format!("sweep @{file} -n 50")).contains("\n\"rule: n-2; n/2 if n > 1\","),
            "{file}"
        );
    }
    assert!(
        desk.ok("plot 'rule: n-1 if n < 5 && n & 1' -n 9 -o -").contains("n &lt; 5 and n &amp; 1")
    );
}

#[test]
fn a_rule_is_read_from_a_file_which_is_then_spared() {
    let desk = Desk::new();
    desk.write(
        "r.txt",
        "\u{feff}# A rook\r\n(x-k, y) for k in 1..x\r\n\r\n(x, y-k) for k in 1..y # down\r\n",
    );
    assert_eq!(desk.json("table 'rule(x, y):@r.txt' -n 1")["values"], json!([[0, 1], [1, 0]]));
    desk.refuses("table rule:@r.txt -n 1", "r.txt, line 2, column 2: 'x' has no value");
    desk.refuses("table 'rule(x, y):@r.txt' -n 1 -o r.txt --format npy", "was read from");
    desk.refuses("table 'rule: n/2 +' -n 1", "column 12");
    desk.write("long.txt", "n-1\n".repeat(30_000));
    desk.refuses("table rule:@long.txt -n 1", "100000 characters");
}

#[test]
fn every_format_has_the_same_positions() {
    let desk = Desk::new();
    let rule = "'rule(a, b, c): (a-1, b, c); (a, b-1, c); (a, b, c-k) for k in 1..c'";
    let table = |format: &str| desk.ok(&format!("table {rule} --from 1 -n 2 --format {format}"));
    assert_eq!(
        table("text"),
        "1 1 1 1\n1 1 2 2\n1 2 1 0\n1 2 2 3\n2 1 1 0\n2 1 2 3\n2 2 1 1\n2 2 2 2\n"
    );
    assert_eq!(table("csv"), format!("a,b,c,value\n{}", table("text").replace(' ', ",")));
    assert!(table("json").ends_with("\"from\":1,\"values\":[[[1,2],[0,3]],[[0,3],[1,2]]]}\n"));
    assert_eq!(table("grid"), "    | 1 2\n----+----\n1 1 | 1 2\n1 2 | 0 3\n2 1 | 0 3\n2 2 | 1 2\n");
    assert_eq!(table("outcomes"), "WW\nLW\nLW\nWW\n");
    desk.ok(&format!("table {rule} --from 1 -n 2 -o t.npy"));
    let npy = desk.read("t.npy");
    assert!(
        String::from_utf8_lossy(&npy).contains("'shape': (2, 2, 2)")
            && npy[128..] == [1, 2, 0, 3, 0, 3, 1, 2]
    );
    assert_eq!(
        desk.json(&format!("list {rule} --from 1 -n 2 --value 0"))["heaps"],
        json!([[1, 2, 1], [2, 1, 1]])
    );
    assert_eq!(
        desk.json(&format!("count {rule} --from 1 -n 2 --heaps 2 --ordered"))["losing"],
        "16"
    );
}

#[test]
fn a_mapped_table_widens_and_needs_no_memory() {
    let desk = Desk::new();
    let nim = "'rule(a, b): (a-k, b) for k in 1..min(a, 300); (a, b-1) if a < 0'";
    desk.refuses(&format!("stats {nim} -n 1200 --memory 4M"), "--memory");
    desk.ok(&format!("table {nim} -n 1200 --memory 4M -o t.npy"));
    let npy = desk.read("t.npy");
    assert!(
        String::from_utf8_lossy(&npy[..128])
            .contains("'<u2', 'fortran_order': False, 'shape': (1201, 1201)")
    );
    let expected = (0..=1200u16).flat_map(|a| (a % 301).to_le_bytes().repeat(1201));
    assert!(npy[128..].iter().copied().eq(expected));
}

#[test]
fn sums_mix_heaps_and_tuples() {
    let desk = Desk::new();
    let solved = desk.json(&format!("solve {WYTHOFF} 3,5 + '(1, 1)' + 1,3 5 + {HALVING} 3"));
    assert_eq!(solved["values"], json!([0, 2, 1, 1]));
    assert_eq!(solved["moves"][0], json!({"index": 0, "from": [3, 5], "to": [[3, 4]]}));
    desk.write("positions", "3,5\n(4, 1) 2, 2\n");
    assert_eq!(desk.ok(&format!("solve {WYTHOFF} - < positions")), "second\nfirst\n");
    // In misère play (0, 1) and (2, 2) lose, in place of (0, 0) and (1, 2).
    let moves = |position: &str| {
        desk.json(&format!("solve {WYTHOFF} {position} --misere"))["moves"].clone()
    };
    assert_eq!(moves("2,2"), json!([]));
    assert_eq!(moves("3,4"), json!([{"index": 0, "from": [3, 4], "to": [[0, 1]]}]));
}

#[test]
fn solving_needs_only_what_play_can_reach() {
    let desk = Desk::new();
    // Heap 3 divides by zero, and is no option of an even heap.
    assert_eq!(desk.json("solve 'rule: n-2 if 1/(n-3) + 9' 102")["value"], 1);
    desk.refuses("solve 'rule: n-2 if 1/(n-3) + 9' 101", "at heap 3");
    // Only the odd positions pass a limit.
    let long_loop = "'rule: n-2; n-1 if n%2 for k in 1..10^9'";
    assert_eq!(desk.json(&format!("solve {long_loop} 102"))["value"], 1);
    desk.refuses(&format!("solve {long_loop} 101"), "the limit is 10^8");
    let many_parts = "'rule(a, b): (a-2, b); (a, b-1); [(a-1, b) for k in 1..10^5] if a%2'";
    assert_eq!(desk.json(&format!("solve {many_parts} 20,21"))["value"], 1);
    // The play is 100,000 moves long.
    let deep = desk.json("solve 'rule: n - 10^13 if n != 1' 1.00001e18");
    assert_eq!((&deep["value"], &deep["proved"]), (&json!(1), &json!(true)));
    let halving = "'rule(a, b): (a/2, b) if a; (a, b/2) if b'";
    assert_eq!(
        desk.json(&format!("solve {halving} 2^62,2^61"))["moves"][1]["to"],
        json!([[1u64 << 62, 1u64 << 60]])
    );
    assert_eq!(desk.json("solve 'rule: n/2' 2^61 --misere")["winner"], "first");
    for unseen in ["n-1; n-2 if n != 1; n-10^9", "n-1; n-2 if n*n < 10^16"] {
        desk.refuses(&format!("solve 'rule: {unseen}' 2e9 --memory 16M --guess"), "out of reach");
    }
    let repeated = desk.json("solve 'rule: a, n-a for a in 1..n-1' 4");
    assert_eq!(
        repeated["moves"],
        json!([{"index": 0, "from": 4, "to": [1, 3]}, {"index": 0, "from": 4, "to": [2, 2]}])
    );
}

#[test]
fn time_ends_the_work_inside_a_rule() {
    let desk = Desk::new();
    let slow = "for k in 1..10^8 if is_prime(10^18 + k) == 2";
    desk.refuses(&format!("solve 'rule: n-1 {slow}' 5 --time 0.1s"), "--time");
    let stats = desk
        .run(&format!("stats 'rule(a, b): (a-1, b) if a+b > 6 {slow}' -n 50 --time 0.1s --json"));
    assert!(stats.status == 1 && stats.stdout.contains("\"last_heap\":"), "{}", stats.stderr);
}

#[test]
fn what_needs_heaps_refuses_coordinates_and_writes_nothing() {
    let desk = Desk::new();
    for (arguments, hint) in [
        ("table # -n 5 -o t.grundy", "a native table is for a game on heaps"),
        ("table # -n 5 -o t.tex", "is written as"),
        ("table # -n 1e9 -o t.npy", "2^48"),
        ("table # -n 1e7 -o t.npy", "disk space"),
        ("table # -n 1e5 --memory 1G", "--memory"),
        ("period # --checkpoint c.state", "2 coordinates"),
        ("stats # -n 5 --checkpoint c.state", "a checkpoint is for"),
        ("list # --value 0 --first 3", "-n"),
        ("compare # nim -n 5", "2 coordinates"),
        ("sweep # -o s.csv", "2 coordinates"),
        ("solve # 3", "like a,b"),
        ("plot 'rule(a, b, c): (a-1, b, c)' -n 5 -o t.png", "has 3"),
    ] {
        desk.refuses(&arguments.replace('#', WYTHOFF), hint);
    }
    assert_eq!(std::fs::read_dir(desk.path("")).unwrap().count(), 0);
}

#[test]
fn a_heat_map_marks_the_losing_positions() {
    // There are 9 up to 10, and the legend has one more dot.
    assert_eq!(
        Desk::new().ok(&format!("plot {WYTHOFF} -n 10 -o -")).matches("<circle").count(),
        10
    );
}
